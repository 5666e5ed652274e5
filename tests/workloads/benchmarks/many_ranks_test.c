/* The benchmarks of many ranks, and what every workload must do. */
#include "tests/support/program.h"
#include "workloads/workloads.h"

#define SWITCH \
    "machine: {topology: {kind: switch, nodes: 16}, link: {bandwidth: 1 GB/s, latency: 492 ns}}\n"

TEST(a_stream_is_limited_by_the_slower_of_processor_and_wire) {
    csv table = results_of(SWITCH "set: {machine.host.send_overhead: 2 us}\n"
                                  "workload: {kind: stream, window: 1000}\n"
                                  "sweep: {workload.size: [400, 4000]}\n",
                           "-q");
    assert_near(number_in(table, 0, "rate_MBps"), 200, 0.002);
    assert_near(number_in(table, 1, "rate_MBps"), 1000, 0.002);
}

TEST(a_shift_of_two_on_a_ring_shares_every_link) {
    csv table =
        results_of("machine: {topology: {kind: torus, shape: [8]}, link: {bandwidth: 1 GB/s}}\n"
                   "workload: {kind: shift, size: 1 MB}\n"
                   "sweep: {fidelity: [flit, flow], workload.offset: [1, 2]}\n",
                   "-q");
    assert_near(number_in(table, 0, "rate_MBps"), 1000, 0.001);
    /* Half at most, and less as worms block each other. */
    assert_in_range(number_in(table, 1, "rate_MBps"), 125, 500);
    for (size_t row = 0; row < 2; row++)
        assert_near(number_in(table, row + 2, "rate_MBps"), number_in(table, row, "rate_MBps"),
                    0.02);
}

TEST(comms3_stops_once_every_host_link_is_full) {
    csv table = results_of("machine: {topology: {kind: switch, nodes: 4}, link: {bandwidth: 1 "
                           "GB/s}}\nworkload: comms3\n",
                           "-q");
    assert_near(number_in(table, 0, "total_rate_MBps"), 4000, 0.01);
    assert_in_range(row_count(parse_csv(load("out/sizes.csv"))), 8, 12);
}

TEST(a_barrier_takes_a_round_for_each_doubling) {
    csv table =
        results_of(SWITCH "workload: synch1\nsweep: {workload.ranks: [2, 3, 4, 5, 16]}\n", "-q");
    const double rounds[] = {1, 2, 2, 3, 4};
    for (size_t row = 0; row < FW_COUNT_OF(rounds); row++)
        assert_near(number_in(table, row, "barriers_per_s"), 1e6 / 1.016 / rounds[row], 1e-7);
}

TEST(a_halo_sends_the_faces_of_its_lattice_and_can_hide_them) {
    const char *study =
        SWITCH "set: {machine.host.speed: 1 Gflop/s}\n"
               "workload: {kind: halo, lattice: [8, 8, 4, 16], site_size: 16 B, site_flops: 100}\n"
               "sweep: {workload.overlap: [false, true]}\n";
    csv table = results_of(study, "-q");
    /* Each rank has 4^4 sites, and six faces of 64. */
    assert_string_equal(text_in(table, 0, "grid"), "2x2x1x4");
    assert_exactly(number_in(table, 0, "p2p_bytes"), 16 * 6 * 1024);
    assert_exactly(number_in(table, 0, "time_us"), 25.6 + 6 * 1.024 + 1);
    assert_exactly(number_in(table, 1, "efficiency"), 1);
    assert_exactly(number_in(table, 1, "computing_percent"), 100);
    table = results_of(study, "--set workload.periodic=false");
    assert_exactly(number_in(table, 0, "p2p_messages"), 2 * (8 + 8 + 12));
    assert_contains(run_study(study, "--set 'workload.grid=[3, 1, 1, 1]'").err,
                    "8 sites cannot be shared evenly by the 3 ranks");
}

TEST(a_run_says_where_the_time_went) {
    save("study.yaml", SWITCH "set: {machine.host.send_overhead: 1 us}\nworkload: {kind: shift, "
                              "size: 1000 B, ranks: 2}\n");
    outcome run = shell("flitwise run study.yaml -o out");
    assert_contains(run.err, "0% computing, 33.2% overhead, 66.8% waiting; the busiest link, node "
                             "0 to router 0, is in use for 33.5%");
}

static bool has_ranks(const fw_plugin *workload) {
    for (const fw_param *row = workload->params.rows; row->key; row++)
        if (strcmp(row->key, "ranks") == 0)
            return true;
    return false;
}

TEST(every_workload_finishes_on_odd_rank_counts_or_names_those_that_would_do) {
    static const int counts[] = {1, 2, 3, 7, 12};
    for (const fw_plugin *const *workload = fw_workloads; *workload; workload++) {
        const char *name = (*workload)->name;
        for (size_t i = 0; has_ranks(*workload) && strcmp(name, "trace") != 0 &&
                           strcmp(name, "program") != 0 && i < 2 * FW_COUNT_OF(counts);
             i++) {
            outcome run = run_study(
                fw_format(ARENA,
                          SWITCH "workload: {kind: %s, ranks: %d%s}\nfidelity: %s\nfigures: []",
                          name, counts[i / 2], strcmp(name, "nas") == 0 ? ", kernel: mg" : "",
                          i % 2 ? "flow" : "flit"),
                "--set 'machine.io=[{name: disk, bandwidth: 1 GB/s}]'");
            if (run.status == 2)
                assert_contains(run.err, "ranks");
            else
                assert_string_equal(text_in(parse_csv(run.out), 0, "status"), "ok");
        }
    }
}

TEST(a_permutation_times_the_network_and_no_copy_to_oneself) {
    csv table = results_of(
        "machine:\n  topology: {kind: switch, nodes: 9}\n  link: {bandwidth: 1 GB/s}\n"
        "  host: {shared_memory: {bandwidth: 1 MB/s}}\nworkload: {kind: permutation, size: 16000}\n"
        "sweep: {workload.pattern: [random-permutation, transpose], seed: {from: 1, to: 8, step: "
        "1}}\n",
        "-q");
    for (size_t row = 0; row < row_count(table); row++)
        assert_exactly(number_in(table, row, "time_us"), 16.016);
}

RUN_TESTS(cmocka_unit_test(a_permutation_times_the_network_and_no_copy_to_oneself),
          cmocka_unit_test(a_stream_is_limited_by_the_slower_of_processor_and_wire),
          cmocka_unit_test(a_shift_of_two_on_a_ring_shares_every_link),
          cmocka_unit_test(comms3_stops_once_every_host_link_is_full),
          cmocka_unit_test(a_barrier_takes_a_round_for_each_doubling),
          cmocka_unit_test(a_halo_sends_the_faces_of_its_lattice_and_can_hide_them),
          cmocka_unit_test(a_run_says_where_the_time_went),
          cmocka_unit_test(every_workload_finishes_on_odd_rank_counts_or_names_those_that_would_do))
