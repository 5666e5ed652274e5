/* Failed links and routers. */
#include "tests/support/program.h"

static const char ring[] = "machine:\n"
                           "  topology: {kind: torus, shape: [8]}\n"
                           "  link: {bandwidth: 16 GB/s, latency: 9 ns}\n"
                           "workload: {kind: messages, send: [{from: 0, to: 1, size: 16}]}\n";

static const char torus[] =
    "machine: {topology: {kind: torus, shape: [8, 8]}, link: {bandwidth: 16 GB/s}}\n"
    "workload: {kind: traffic, load: 0.1, measure: 20 us}\n";

TEST(a_packet_goes_the_long_way_round_a_failed_link) {
    assert_exactly(number_in(results_of(ring, "-q"), 0, "time_us"), 3 * 0.010);
    csv table = results_of(ring, "--set 'machine.faults.links=[[1, 0]]'");
    assert_exactly(number_in(table, 0, "time_us"), 9 * 0.010);
}

TEST(a_split_network_is_refused_with_the_nodes_that_are_cut_off) {
    outcome run = run_study(ring, "--set 'machine.faults.links=[[0, 1], [2, 3]]'");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "unreachable: node 1, node 2;");
}

TEST(a_failed_router_takes_its_node_with_it) {
    outcome run = run_study(ring, "--set 'machine.faults.routers=[1]'");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "node 1");
    csv table = results_of(torus, "--set 'machine.faults.routers=[27]'");
    assert_near(number_in(table, 0, "accepted_load"), 0.1, 0.05);
    assert_lacks(load("out/links.csv"), " 27,");
}

TEST(one_failed_router_costs_less_than_half_the_throughput) {
    save("study.yaml", torus);
    csv table = parse_csv(
        shell("flitwise check study.yaml --format csv --set 'machine.faults.routers=[27]'").out);
    assert_exactly(number_in(table, 0, "nodes"), 63);
    assert_exactly(number_in(table, 0, "links"), 4 * 64 - 8);
    assert_true(number_in(table, 0, "throughput_bound") > 0.5);
}

TEST(routes_round_random_faults_are_safe_with_any_number_of_virtual_channels) {
    save("study.yaml",
         fw_format(ARENA,
                   "%ssweep:\n"
                   "  machine.faults: [{random_links: 6}, {random_links: 3, random_routers: 4}]\n"
                   "  machine.router.virtual_channels: [2, 3, 4, 6]\n"
                   "  seed: {from: 1, to: 10, step: 1}\n",
                   torus));
    csv table = parse_csv(shell("flitwise check study.yaml --format csv").out);
    assert_int_equal(row_count(table), 80);
    for (size_t row = 0; row < 80; row++) {
        assert_string_equal(text_in(table, row, "deadlock_free"), "yes");
        assert_exactly(number_in(table, row, "routers"), row < 40 ? 64 : 60);
    }
    assert_exactly(number_in(table, 0, "links"), 4 * 64 - 12);
}

TEST(a_fault_does_not_change_the_routing_elsewhere) {
    static const char *const cases[][2] = {
        {"{kind: k-ary-n-tree, arity: 4, levels: 3}, routing: d-mod-k", "transpose"},
        {"{kind: fat-tree, nodes: 128, radix: 32}, routing: adaptive", "uniform"},
        {"{kind: dragonfly, nodes_per_router: 2, routers_per_group: 4, global_links: 2}, routing: "
         "valiant",
         "shift"}};
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        csv table =
            results_of(fw_format(ARENA,
                                 "machine: {topology: %s, link: {bandwidth: 16 GB/s}, router: "
                                 "{virtual_channels: 8}}\n"
                                 "workload: {kind: traffic, pattern: %s, load: 1, measure: 4 us}\n"
                                 "sweep: {machine.faults.random_links: [0, 1]}\n",
                                 cases[i][0], cases[i][1]),
                       "-q");
        double kept = number_in(table, 1, "accepted_load") / number_in(table, 0, "accepted_load");
        assert_true(kept > 0.6 && kept < 1.05);
    }
}

TEST(the_bisection_finds_a_failed_link_anywhere_in_its_ring) {
    save("study.yaml",
         fw_format(ARENA, "%ssweep: {machine.faults.links: [[[0, 1]], [[3, 4]]]}", torus));
    csv table = parse_csv(shell("flitwise check study.yaml --format csv").out);
    for (size_t row = 0; row < 2; row++)
        assert_exactly(number_in(table, row, "bisection_GBps"), 30 * 16);
}

TEST(a_fault_that_names_nothing_is_refused) {
    static const char *const cases[][2] = {{"links=[[0, 2]]", "no working link joins"},
                                           {"routers=[8]", "router 8"},
                                           {"random_links=9", "working links is 8"},
                                           {"random_routers=8", "no node is left"}};
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        outcome run = run_study(ring, fw_format(ARENA, "--set 'machine.faults.%s'", cases[i][0]));
        assert_int_equal(run.status, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

RUN_TESTS(cmocka_unit_test(a_packet_goes_the_long_way_round_a_failed_link),
          cmocka_unit_test(a_split_network_is_refused_with_the_nodes_that_are_cut_off),
          cmocka_unit_test(a_failed_router_takes_its_node_with_it),
          cmocka_unit_test(one_failed_router_costs_less_than_half_the_throughput),
          cmocka_unit_test(routes_round_random_faults_are_safe_with_any_number_of_virtual_channels),
          cmocka_unit_test(a_fault_does_not_change_the_routing_elsewhere),
          cmocka_unit_test(the_bisection_finds_a_failed_link_anywhere_in_its_ring),
          cmocka_unit_test(a_fault_that_names_nothing_is_refused))
