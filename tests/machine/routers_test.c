/* Routers with speed-up, shared buffers and virtual output queues, in whole studies. */
#include "tests/support/program.h"

/* A flit takes 1 ns, and a packet is four of them. */
#define LINE                                        \
    "machine:\n"                                    \
    "  topology: {kind: mesh, shape: [3]}\n"        \
    "  link: {bandwidth: 16 GB/s, latency: 0 ns}\n" \
    "  packet: {payload: 4 flits}\n"                \
    "workload: {kind: messages, send: [{from: 0, to: 2, size: 160 kB}]}\nfigures: []\n"
enum { FLITS = 10000 };

static outcome on_line(const char *router, const char *options) {
    return run_study(LINE, fw_format(ARENA, "--set 'machine.router={%s}' %s", router, options));
}

TEST(a_key_that_the_others_leave_idle_gets_a_notice) {
    static const struct {
        const char *key, *idle, *at_work;
    } cases[] = {
        {"vc_iterations: 2", "", "vc_allocator: separable-input-first"},
        {"vc_allocator: separable-input-first", "virtual_output_queues: true", ""},
        {"switch_iterations: 2", "switch_allocator: wavefront", ""},
        {"switch_iterations: 2", "switch_allocator: maximum-size", ""},
        {"input_speedup: 2", "", "virtual_output_queues: true"},
        {"input_speedup: 2", "", "virtual_channels: 2"},
        {"sink_keeps_channel: true", "", "virtual_channels: 2"},
        {"output_buffer: 8 flits", "input_speedup: 2", "output_speedup: 2"},
        {"hold_switch: true", "hybrid_buffer: 4 flits", "hybrid_buffer: 3 flits"},
    };
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        const char *key = cases[i].key;
        const char *notice = fw_format(ARENA, "router.%.*s has no", (int)strcspn(key, ":"), key);
        const char *hybrid = "--set machine.switching=hybrid";
        assert_contains(on_line(fw_format(ARENA, "%s, %s", key, cases[i].idle), hybrid).err,
                        notice);
        outcome run = on_line(fw_format(ARENA, "%s, %s", key, cases[i].at_work), hybrid);
        assert_int_equal(run.status, 0);
        assert_lacks(run.err, notice);
    }
    assert_contains(on_line("input_speedup: 3, virtual_channels: 2", "").err,
                    "use only 2 crossbar ports");
    assert_contains(
        run_study("machine: {topology: {kind: switch, nodes: 1}, link: {bandwidth: 1 GB/s},"
                  " host: {processors: 2, shared_memory: {bandwidth: 1 GB/s}},"
                  " router: {virtual_output_queues: true}}\n"
                  "workload: {kind: ping-pong, between: [0, 0]}\nfigures: []\n",
                  "")
            .err,
        "virtual_output_queues has no effect: the machine is one node");
}

TEST(a_buffer_and_its_pool_fit_a_count_of_credits) {
    outcome run = on_line("buffer: 1073741824 flits, shared_buffer: 1073741824 flits", "");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "make one smaller");
    assert_int_equal(
        on_line("buffer: 1073741824 flits, shared_buffer: 1073741823 flits", "").status, 0);
}

/* The stream goes at this share of a link's rate at both fidelities, and gets a notice if that is
 * not all of it. */
static void assert_rate(const char *router, const char *options, double share) {
    for (int flow = 0; flow < 2; flow++) {
        outcome run = on_line(
            router, fw_format(ARENA, "%s --set fidelity=%s", options, flow ? "flow" : "flit"));
        assert_near(FLITS / (1000 * number_in(parse_csv(run.out), 0, "time_us")), share, 0.02);
        assert_int_equal(strstr(run.err, "does not cover") != NULL, share < 1);
    }
}

/* A worm's credit loop is two latencies and two flit times: 20 ns. A packet's is 3 ns longer. */
TEST(a_shared_buffer_counts_towards_the_credit_loop) {
    const char *wire = "--set machine.link.latency=9ns";
    assert_rate("buffer: 4 flits", wire, 4.0 / 20);
    assert_rate("buffer: 4 flits, shared_buffer: 6 flits", wire, 10.0 / 20);
    assert_contains(on_line("buffer: 4 flits, shared_buffer: 6 flits", wire).err,
                    "about 8 GB/s; it would take 14 flits");
    assert_rate("buffer: 4 flits, shared_buffer: 16 flits", wire, 1);
    const char *whole = fw_format(ARENA, "%s --set machine.switching=cut-through", wire);
    assert_rate("buffer: 4 flits, shared_buffer: 8 flits", whole, 12.0 / 23);
    assert_rate("buffer: 4 flits, shared_buffer: 19 flits, virtual_output_queues: true", whole, 1);
    /* A head that may not borrow waits for the credit of the tail before it. */
    assert_rate("buffer: 1 flit, shared_buffer: 99 flits, virtual_output_queues: true", wire,
                4.0 / (20 + 3));
}

TEST(virtual_output_queues_route_a_streams_heads_side_by_side) {
    assert_near(number_in(parse_csv(on_line("routing_delay: 12 ns", "").out), 0, "time_us"),
                FLITS / 4.0 * (4 + 12) / 1000, 0.01);
    const char *queues = "routing_delay: 12 ns, virtual_output_queues: true";
    assert_rate(queues, "", 1);
    assert_rate(fw_format(ARENA, "%s, buffer: 8 flits", queues),
                "--set machine.switching=cut-through", 8.0 / (1 + 12 + 4));
    on_line(queues, "--set 'record.packet={from: 0, message: 0, index: 5}'");
    csv hops = parse_csv(load("out/hops.csv"));
    assert_int_equal(row_count(hops), 4);
    for (size_t row = 1; row < 4; row++)
        assert_true(number_in(hops, row, "waited_ns") == 0);
}

#define SWITCH                                      \
    "machine:\n"                                    \
    "  topology: {kind: switch, nodes: 16}\n"       \
    "  link: {bandwidth: 16 GB/s, latency: 0 ns}\n" \
    "  packet: {payload: 1 flit}\n"

/* McKeown, "The iSLIP Scheduling Algorithm for Input-Queued Switches". */
TEST(a_switch_with_virtual_output_queues_and_islip_carries_nearly_all_uniform_traffic) {
    csv table = results_of(
        SWITCH "  router: {virtual_output_queues: true, switch_allocator: separable-output-first}\n"
               "workload: {kind: traffic, load: 1}\n"
               "sweep: {machine.router.switch_iterations: [1, 4]}\n",
        "-q");
    for (size_t row = 0; row < 2; row++)
        assert_true(number_in(table, row, "accepted_load") > 0.98);
}

TEST(virtual_output_queues_that_are_still_filling_are_not_saturated) {
    csv table = results_of(
        SWITCH "  router: {virtual_output_queues: true, switch_allocator: separable-output-first}\n"
               "workload: {kind: traffic, load: 0.95}\n",
        "-q");
    assert_string_equal(text_in(table, 0, "status"), "ok");
    assert_near(number_in(table, 0, "accepted_load"), 0.95, 0.005);
}

TEST(a_verdict_of_saturation_that_rests_on_doubt_says_so) {
    const char *study = SWITCH "  router: {internal_speedup: 16, output_buffer: 1000 flits}\n"
                               "workload: {kind: traffic, load: 0.995}\nfigures: []\n";
    outcome run = run_study(study, "");
    assert_string_equal(text_in(parse_csv(run.out), 0, "status"), "saturated");
    assert_contains(run.err, "could not tell");
    assert_lacks(run_study(study, "--set machine.router.internal_speedup=1").err, "could not tell");
}

/* The first message shares one link with the second, and the next with the third. Unless its wait
 * there blocks the second, each gets half a link and takes twice as long as it would alone. */
static double flow_slowdown(const char *router) {
    results_of("machine: {topology: {kind: mesh, shape: [6]}, link: {bandwidth: 1 GB/s}}\n"
               "workload: {kind: messages, send: [{from: 0, to: 4, size: 1 MB},\n"
               "  {from: 1, to: 3, size: 1 MB}, {from: 3, to: 5, size: 1 MB}]}\nfidelity: flow\n",
               "-q --set 'machine.router={%s}'", router);
    return number_in(parse_csv(load("out/results.csv")), 0, "time_us") / 1000;
}

TEST(flows_block_each_other_only_where_packets_would) {
    double blocked = flow_slowdown("virtual_channels: 2");
    assert_true(blocked > 2.1);
    assert_true(flow_slowdown("virtual_channels: 2, internal_speedup: 1.5") < blocked);
    assert_exactly(flow_slowdown("input_speedup: 2"), flow_slowdown(""));
    const char *const cures[] = {"virtual_output_queues: true", "internal_speedup: 2",
                                 "output_speedup: 2", "input_speedup: 2, virtual_channels: 2"};
    for (size_t i = 0; i < FW_COUNT_OF(cures); i++)
        assert_near(flow_slowdown(cures[i]), 2, 0.02);
}

/* A traffic point ends by draining its network, and fails if anything is left. */
TEST(overloaded_routers_with_every_feature_drain) {
    csv table = results_of(
        "machine:\n"
        "  link: {bandwidth: 16 GB/s, latency: 1 ns}\n"
        "  packet: {payload: 6 flits}\n"
        "  router:\n"
        "    {shared_buffer: 5 flits, input_speedup: 2, output_speedup: 2, internal_speedup: 1.5,\n"
        "     hold_switch: true, starvation_limit: 4, output_buffer: 3 flits,\n"
        "     traffic_classes: [{name: a, weight: 2}, {name: b}, {name: c, priority: 1}]}\n"
        "workload:\n"
        "  {kind: traffic, load: 1, warmup: 0 us, measure: 1 us, classes: [{traffic_class: a},\n"
        "   {traffic_class: b, pattern: shift}, {traffic_class: c, pattern: hotspot,\n"
        "    hotspot_fraction: 0.5, packet_size: 2 flits}]}\n"
        "sweep:\n"
        "  variants:\n"
        "    - {name: torus, machine.topology: {kind: torus, shape: [4, 4]}}\n"
        "    - {name: duato, machine.topology: {kind: torus, shape: [4, 4]},\n"
        "       machine.routing: adaptive}\n"
        "    - name: ugal\n"
        "      machine.routing: ugal\n"
        "      machine.topology:\n"
        "        {kind: dragonfly, nodes_per_router: 2, routers_per_group: 3, global_links: 1}\n"
        "  machine.router.virtual_output_queues: [false, true]\n"
        "  paired:\n"
        "    machine.switching: [wormhole, hybrid, cut-through]\n"
        "    machine.router.buffer: [1 flit, 3 flits, 6 flits]\n"
        "    machine.router.switch_allocator: [separable-output-first, wavefront, maximum-size]\n",
        "-q");
    assert_int_equal(row_count(table), 3 * 2 * 3);
    for (size_t row = 0; row < row_count(table); row++) {
        assert_string_equal(text_in(table, row, "status"), "saturated");
        for (int i = 0; i < 3; i++)
            assert_true(number_in(table, row, fw_format(ARENA, "class_%d_accepted_load", i)) > 0);
    }
}

RUN_TESTS(cmocka_unit_test(a_key_that_the_others_leave_idle_gets_a_notice),
          cmocka_unit_test(a_buffer_and_its_pool_fit_a_count_of_credits),
          cmocka_unit_test(a_shared_buffer_counts_towards_the_credit_loop),
          cmocka_unit_test(virtual_output_queues_route_a_streams_heads_side_by_side),
          cmocka_unit_test(
              a_switch_with_virtual_output_queues_and_islip_carries_nearly_all_uniform_traffic),
          cmocka_unit_test(virtual_output_queues_that_are_still_filling_are_not_saturated),
          cmocka_unit_test(a_verdict_of_saturation_that_rests_on_doubt_says_so),
          cmocka_unit_test(flows_block_each_other_only_where_packets_would),
          cmocka_unit_test(overloaded_routers_with_every_feature_drain))
