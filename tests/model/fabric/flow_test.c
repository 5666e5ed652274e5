/* The flow engine, against formulas and against the flit engine. */
#include "tests/reference/random_case.h"
#include "tests/support/program.h"

/* The study's rows at flit fidelity, then the same at flow fidelity. */
static void compare(const char *machine, const char *workload, const char *sweep,
                    double mean_tolerance, double worst_tolerance) {
    csv table = results_of(
        fw_format(ARENA,
                  "machine: {%s}\nworkload: {kind: %s}\nsweep: {fidelity: [flit, flow], %s}\n",
                  machine, workload, sweep),
        "-q");
    size_t count = row_count(table) / 2;
    double sum = 0;
    for (size_t row = 0; row < count; row++) {
        double error =
            fabs(number_in(table, count + row, "time_us") - number_in(table, row, "time_us")) /
            fmax(number_in(table, row, "time_us"), 1e-9);
        if (error > worst_tolerance)
            fail_msg("row %zu of %s on %s is off by %g", row, workload, machine, error);
        sum += error;
    }
    if (sum / (double)count > mean_tolerance)
        fail_msg("%s on %s is off by %g on average", workload, machine, sum / (double)count);
}

TEST(without_contention_flow_is_within_2_percent_of_flit) {
    static const char *const machines[] = {
        "base: cray-t3d, router: {buffer: 4 flits}",
        "base: ncube-ten",
        "topology: {kind: torus, shape: [8, 8, 8]}, link: {bandwidth: 16 GB/s, latency: 1 ns}, "
        "router: {delay: 2 ns, routing_delay: 2 ns, buffer: 16 flits}, packet: {header: 10 B, "
        "payload: 128 B, phit: 4 B}",
        "topology: {kind: mesh, shape: [8, 8, 8]}, link: {bandwidth: 1 GB/s, latency: 300 ns}, "
        "links: {host: {bandwidth: 4 GB/s}}, router: {routing_delay: 40 ns, buffer: 20 flits}",
        "topology: {kind: fat-tree, nodes: 512, radix: 16}, link: {bandwidth: 1 GB/s, latency: 30 "
        "ns}, host: {bus_bandwidth: 700 MB/s, eager_limit: 1000}",
        "topology: {kind: dragonfly, nodes_per_router: 4, routers_per_group: 8, global_links: 2}, "
        "routing: ugal, link: {bandwidth: 1 GB/s}, links: {global: {latency: 500 ns}}"};
    for (size_t i = 0; i < FW_COUNT_OF(machines); i++) {
        const char *sweep = "machine.switching: [wormhole, cut-through, store-and-forward, "
                            "hybrid], workload.between: [[0, "
                            "1], [0, 83]], workload.size: [0, 17, 257, 1500, 20001]";
        compare(machines[i], "ping-pong", sweep, 0.01, 0.02);
    }
}

TEST(with_contention_flow_is_within_5_percent_on_average_and_15_at_worst) {
    static const char *const networks[] = {
        "{kind: torus, shape: [4, 4, 4]}",
        "{kind: fat-tree, nodes: 64, radix: 12, taper: 2}, routing: adaptive",
        ("{kind: dragonfly, nodes_per_router: 2, routers_per_group: 4, global_links: 2, groups: "
         "8}, "
         "routing: ugal")};
    for (size_t i = 0; i < FW_COUNT_OF(networks); i++) {
        const char *machine = fw_format(
            ARENA,
            "topology: %s, link: {bandwidth: 10 GB/s, latency: 50 ns}, router: {delay: 50 ns, "
            "virtual_channels: 4}, packet: {flit: 64 B, header: 32 B, payload: 480 B}",
            networks[i]);
        compare(
            machine, "permutation, size: 128 KiB",
            "workload.pattern: [transpose, bit-complement, bit-reverse, shuffle, tornado, shift]",
            0.05, 0.15);
        compare(machine, "collective, size: 2 KiB",
                "workload.operation: [broadcast, allreduce, gather, allgather, alltoall]", 0.05,
                0.15);
    }
}

TEST(short_messages_into_one_node_arrive_one_after_the_other) {
    compare("topology: {kind: switch, nodes: 64}, link: {bandwidth: 10 GB/s, latency: 500 ns}, "
            "packet: {payload: 4 KiB}, host: {receive_overhead: 400 ns}",
            "collective, operation: gather, algorithm: linear",
            "workload.size: [1 KiB, 4 KiB, 8 KiB]", 0.02, 0.02);
}

TEST(many_sizes_are_as_exact_as_few) {
    const char *study = "machine: {topology: {kind: mesh, shape: [4]}, link: {bandwidth: 1 GB/s}, "
                        "packet: {payload: 4 KiB, header: 20 B}}\n"
                        "workload: {kind: comms1, between: [0, 3], sizes: {from: 1 B, to: 40 KB, "
                        "step: 101 B}}\nsweep: {fidelity: [flit, flow]}\n";
    results_of(study, "-q");
    csv sizes = parse_csv(load("out/sizes.csv"));
    for (size_t row = 0, half = row_count(sizes) / 2; row < half; row++)
        assert_near(number_in(sizes, half + row, "time_us"), number_in(sizes, row, "time_us"),
                    0.002);
}

TEST(time_is_linear_in_size_beyond_32_bits) {
    const char *study =
        "machine: {topology: {kind: switch, nodes: 2}, link: {bandwidth: 1 GB/s}, packet: {flit: 1 "
        "MiB, phit: 1 B, payload: 16 MiB}}\n"
        "workload: ping-pong\n"
        "sweep: {fidelity: [flit, flow], workload.size: [2147483647, 2147483648, 4294967297]}\n";
    csv table = results_of(study, "-q");
    for (size_t row = 0; row < row_count(table); row++)
        assert_exactly(1000 * number_in(table, row, "time_us"),
                       number_in(table, row, "workload.size [B]") + 1);
}

TEST(an_alltoall_is_slower_on_a_ring_and_twice_as_slow_at_half_the_rate) {
    csv table =
        results_of("machine: {packet: {flit: 256 B, payload: 1 KiB}}\n"
                   "workload: {kind: collective, operation: alltoall, size: 1 MiB}\n"
                   "sweep:\n"
                   "  fidelity: [flit, flow]\n"
                   "  machine.topology: [{kind: switch, nodes: 8}, {kind: torus, shape: [8]}]\n"
                   "  machine.link.bandwidth: [2 GB/s, 1 GB/s]\n",
                   "-q");
    for (size_t row = 0; row < 8; row += 2) {
        assert_near(number_in(table, row + 1, "time_us"), 2 * number_in(table, row, "time_us"),
                    0.01);
        assert_true(row % 4 ||
                    number_in(table, row + 2, "time_us") > 1.1 * number_in(table, row, "time_us"));
        assert_true(number_in(table, row, "busiest_link_percent") <= 100);
    }
    assert_contains(run_study("machine: cray-t3d\nworkload: {kind: collective, ranks: 1}", "").err,
                    "sends nothing");
}

TEST(a_small_buffer_on_a_long_link_limits_all_its_flows_together) {
    compare("topology: {kind: dragonfly, nodes_per_router: 4, routers_per_group: 1, global_links: "
            "1}, link: {bandwidth: 1 GB/s}, links: {global: {latency: 20 us, buffer: 64 flits}}",
            "permutation, pattern: shift", "workload.size: [64 KiB]", 0.05, 0.05);
}

/* Each message has the one virtual channel between the routers for its 16 ns, and keeps it on. */
TEST(messages_in_a_row_wait_for_what_the_one_before_keeps) {
    static const struct {
        const char *router;
        double each_ns;
    } cases[] = {{"release_delay: 500 ns", 16 + 500},
                 {"release_delay: 500 ns, virtual_channels: 4", (16 + 500) / 4.0},
                 {"wait_for_tail_credit: true", 16 + 100 + 16 + 100},
                 {"wait_for_tail_credit: true, release_delay: 68 ns", 16 + 100 + 16 + 100 + 68},
                 {"buffer: 2 flits", (16 + 100 + 16 + 100) / 2.0}};
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        csv table = results_of(
            fw_format(ARENA,
                      "machine: {topology: {kind: mesh, shape: [2]}, link: {bandwidth: 1 GB/s, "
                      "latency: 100 ns}, router: {%s}}\n"
                      "workload: {kind: stream, size: 16 B, window: 2000}\n"
                      "sweep: {fidelity: [flit, flow]}\n",
                      cases[i].router),
            "-q");
        for (size_t row = 0; row < 2; row++) {
            assert_near(1000 * number_in(table, row, "time_us"), cases[i].each_ns, 0.01);
            assert_true(number_in(table, row, "busiest_link_percent") <= 100);
        }
    }
}

TEST(a_lone_message_is_not_late_for_what_it_keeps) {
    compare("topology: {kind: mesh, shape: [4]}, link: {bandwidth: 1 GB/s, latency: 10 ns}, "
            "router: {release_delay: 5 us, virtual_channels: 3}",
            "ping-pong, between: [0, 3]", "workload.size: [8, 600, 5000, 100000]", 0.01, 0.02);
}

TEST(a_second_path_gains_no_more_than_the_nodes_link_allows) {
    const char *torus = "topology: {kind: torus, shape: [4, 4]}, routing: adaptive, link: "
                        "{bandwidth: 1 GB/s, latency: 100 ns}";
    compare(torus, "ping-pong, between: [0, 10]",
            "machine.router: [{release_delay: 2 us, virtual_channels: 4}, {buffer: 4 flits}], "
            "workload.size: [257, 512, 65536]",
            0.02, 0.1);
}

TEST(classes_of_virtual_channel_do_not_wait_for_each_others_credits) {
    compare("topology: {kind: dragonfly, nodes_per_router: 2, routers_per_group: 4, global_links: "
            "2, groups: 8}, routing: ugal, link: {bandwidth: 1 GB/s, latency: 100 ns}, router: "
            "{buffer: 4 flits}",
            "permutation, pattern: bit-reverse", "workload.size: [64 KiB]", 0.05, 0.05);
}

TEST(a_burst_that_fits_the_buffer_does_not_wait_for_credits) {
    compare("topology: {kind: mesh, shape: [2]}, link: {bandwidth: 1 GB/s, latency: 100 ns}, "
            "cables: [{between: [0, 1], latency: 1 ms, buffer: 64 flits}]",
            "stream, size: 8", "workload.window: [4, 64, 640]", 0.05, 0.05);
}

TEST(a_worm_that_waits_for_credits_keeps_the_links_ahead_of_it) {
    compare("topology: {kind: switch, nodes: 16}, link: {bandwidth: 1 GB/s, latency: 100 ns}, "
            "router: {buffer: 2 flits}, packet: {payload: 1 KiB}",
            "collective, operation: gather, algorithm: linear", "workload.size: [1 KiB, 8 KiB]",
            0.1, 0.1);
}

#define LONG_LINK "topology: {kind: mesh, shape: [2]}, link: {bandwidth: 1 GB/s, latency: 1 us}"

TEST(a_long_message_goes_at_the_rate_into_which_its_packets_settle) {
    compare(LONG_LINK, "ping-pong, size: 1 MiB",
            "machine.router: [{virtual_channels: 4, buffer: 40 flits}, {virtual_channels: 8, "
            "buffer: 20 flits}, {virtual_channels: 4, routing_delay: 100 ns, sink_credits: true}]",
            0.005, 0.005);
}

TEST(a_buffer_takes_whole_packets_unless_they_are_worms) {
    compare(LONG_LINK, "stream, size: 256, window: 256",
            "machine.switching: [cut-through, store-and-forward], machine.packet.header: [0, 16], "
            "machine.router.buffer: [24 flits, 32 flits, 40 flits]",
            0.005, 0.005);
    /* A packet of 256 B starts when the first 8 flits of the one before are credited. */
    outcome run = run_study("machine: {" LONG_LINK ", switching: cut-through, router: {buffer: 24 "
                            "flits}}\nworkload: ping-pong\nfigures: []\n",
                            "");
    assert_contains(run.err, fw_format(ARENA, "about %.1f", 256e3 / (8 * 16 + 1000 + 16 + 1000)));
}

TEST(a_fast_link_goes_no_faster_than_the_slow_ones_after_it) {
    compare("topology: {kind: torus, shape: [4], nodes_per_router: 4}, link: {bandwidth: 4 GB/s, "
            "latency: 20 ns}, links: {host: {bandwidth: 1 GB/s}}",
            "shift, offset: 4, size: 64 KiB", "machine.router.virtual_channels: [2, 16]", 0.01,
            0.01);
}

TEST(the_routing_delays_of_classes_of_virtual_channel_overlap) {
    compare("topology: {kind: torus, shape: [4, 4]}, routing: valiant, link: {bandwidth: 1 GB/s, "
            "latency: 1 us}, router: {routing_delay: 100 ns}",
            "permutation, size: 64 KiB", "machine.packet.payload: [16, 256]", 0.2, 0.3);
}

TEST(a_put_gains_only_the_time_of_the_acknowledgements_that_it_goes_before) {
    compare("topology: {kind: dragonfly, nodes_per_router: 2, routers_per_group: 3, global_links: "
            "1, groups: 2}, routing: up-down, link: {bandwidth: 20 GB/s, latency: 1 ns}, links: "
            "{global: {bandwidth: 250 MB/s}}, router: {delay: 23 ns, reply_channels: true}, host: "
            "{channels: 2}",
            "halo, size: 256 B, periodic: true, transfer: put, placement: gray-code", "seed: [1]",
            0.02, 0.02);
}

static void send_all(fw_fabric *fabric, const fw_case *test, uint64_t seed, size_t round) {
    const fw_reference_message *messages = test->messages.items;
    for (size_t i = 0; i < test->messages.count; i++)
        fw_fabric_send(fabric, &(fw_outgoing){.source = messages[i].source,
                                              .destination = messages[i].destination,
                                              .bytes = messages[i].bytes << (seed + i) % 10,
                                              .token = round * test->messages.count + i,
                                              .kind = messages[i].kind,
                                              .is_control = messages[i].is_control,
                                              .in_series = i % 2,
                                              .repeats = seed % 3 ? 0 : (uint32_t)i % 9});
}

/* Counts each message's reports, and returns when the last was. */
static fw_time run_out(fw_fabric *fabric, fw_time now, int *reported) {
    while (fw_fabric_arbitrate(fabric), fw_fabric_next_time(fabric) != FW_NEVER) {
        assert_true(fw_fabric_next_time(fabric) >= now);
        const fw_reports *reports = fw_fabric_advance(fabric, now = fw_fabric_next_time(fabric));
        for (size_t i = 0; i < reports->count; i++)
            assert_int_equal(reported[reports->items[i].token]++,
                             reports->items[i].kind == FW_DELIVERED);
    }
    return now;
}

/* Some cases send their messages often enough to be replayed. */
TEST(on_random_networks_every_message_leaves_and_arrives_once_or_packets_deadlock) {
    enum { CASES = 600 };
    int deadlocks = 0;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        fw_context own = {0};
        const fw_case *test = fw_random_case(&own, seed);
        fw_fabric *fabric = fw_flow_engine.create(&own.arena, &test->config);
        size_t rounds = seed % 8 ? 1 : 14;
        int *reported = FW_NEW(&own.arena, int, rounds * test->messages.count);
        fw_time now = 0;
        for (size_t round = 0; round < rounds; round++) {
            fw_fabric_advance(fabric, now);
            send_all(fabric, test, seed, round);
            now = run_out(fabric, now, reported);
        }
        bool has_drained = fw_fabric_check_drained(&own, fabric);
        assert_int_equal(own.status, has_drained ? FW_OK : FW_DEADLOCK);
        deadlocks += !has_drained;
        for (size_t i = 0; has_drained && i < rounds * test->messages.count; i++)
            assert_int_equal(reported[i], 2);
        fw_arena_free(&own.arena);
    }
    assert_in_range(deadlocks, 0, CASES / 4);
}

#define SWITCH                                                                    \
    "machine: {topology: {kind: switch, nodes: 16}, link: {bandwidth: 1 GB/s}}\n" \
    "fidelity: flow\n"

TEST(the_link_into_a_hot_node_is_nearly_full_and_no_more) {
    csv table = results_of(SWITCH "workload: {kind: traffic, pattern: hotspot, load: 1, "
                                  "hotspot_fraction: 1, measure: 5 us}\n",
                           "-q");
    assert_near(number_in(table, 0, "busiest_link_percent"), 95, 5 / 95.0);
}

/* Eight nodes with links of 1 GB/s send 1 MB each over one link of 4 GB/s. Its far end forwards at
 * the nodes' rate times the speed-up, up to the link's own. */
TEST(speed_up_lets_a_fast_link_feed_several_slow_ones) {
    static const struct {
        const char *router;
        double gigabytes_a_second;
    } cases[] = {{"internal_speedup: 1", 1},
                 {"internal_speedup: 2", 2},
                 {"internal_speedup: 8", 4},
                 {"internal_speedup: 2, input_speedup: 2", 4}};
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        csv table = results_of(
            fw_format(ARENA,
                      "machine:\n"
                      "  topology: {kind: mesh, shape: [2], nodes_per_router: 8}\n"
                      "  link: {bandwidth: 4 GB/s}\n"
                      "  links: {host: {bandwidth: 1 GB/s}}\n"
                      "  router: {virtual_output_queues: true, virtual_channels: 8, %s}\n"
                      "workload: {kind: permutation, pattern: bit-complement, size: 1 MB}\n"
                      "sweep: {fidelity: [flit, flow]}\n",
                      cases[i].router),
            "-q");
        for (size_t row = 0; row < 2; row++)
            assert_near(number_in(table, row, "time_us"), 8000 / cases[i].gigabytes_a_second,
                        row ? 0.1 : 0.05);
    }
}

/* Eight nodes a router overload its single links to the others of its group. */
TEST(flows_take_the_local_detours_that_packets_do) {
    const char *machine = "base: slingshot, topology: {nodes_per_router: 8, routers_per_group: 8, "
                          "global_links: 0, groups: 1}";
    compare(machine, "permutation",
            "workload.size: [1 KiB, 32 KiB, 512 KiB], "
            "workload.pattern: [bit-complement, shuffle, random-permutation]",
            0.1, 0.15);
    compare(machine, "collective, operation: alltoall, ranks: 32",
            "workload.size: [1 KiB, 64 KiB], workload.algorithm: [pairwise, linear]", 0.1, 0.15);
}

RUN_TESTS(
    cmocka_unit_test(flows_take_the_local_detours_that_packets_do),
    cmocka_unit_test(speed_up_lets_a_fast_link_feed_several_slow_ones),
    cmocka_unit_test(without_contention_flow_is_within_2_percent_of_flit),
    cmocka_unit_test(with_contention_flow_is_within_5_percent_on_average_and_15_at_worst),
    cmocka_unit_test(short_messages_into_one_node_arrive_one_after_the_other),
    cmocka_unit_test(the_link_into_a_hot_node_is_nearly_full_and_no_more),
    cmocka_unit_test(many_sizes_are_as_exact_as_few),
    cmocka_unit_test(time_is_linear_in_size_beyond_32_bits),
    cmocka_unit_test(an_alltoall_is_slower_on_a_ring_and_twice_as_slow_at_half_the_rate),
    cmocka_unit_test(a_small_buffer_on_a_long_link_limits_all_its_flows_together),
    cmocka_unit_test(messages_in_a_row_wait_for_what_the_one_before_keeps),
    cmocka_unit_test(a_lone_message_is_not_late_for_what_it_keeps),
    cmocka_unit_test(a_second_path_gains_no_more_than_the_nodes_link_allows),
    cmocka_unit_test(classes_of_virtual_channel_do_not_wait_for_each_others_credits),
    cmocka_unit_test(a_burst_that_fits_the_buffer_does_not_wait_for_credits),
    cmocka_unit_test(a_worm_that_waits_for_credits_keeps_the_links_ahead_of_it),
    cmocka_unit_test(a_long_message_goes_at_the_rate_into_which_its_packets_settle),
    cmocka_unit_test(a_buffer_takes_whole_packets_unless_they_are_worms),
    cmocka_unit_test(a_fast_link_goes_no_faster_than_the_slow_ones_after_it),
    cmocka_unit_test(the_routing_delays_of_classes_of_virtual_channel_overlap),
    cmocka_unit_test(a_put_gains_only_the_time_of_the_acknowledgements_that_it_goes_before),
    cmocka_unit_test(on_random_networks_every_message_leaves_and_arrives_once_or_packets_deadlock))
