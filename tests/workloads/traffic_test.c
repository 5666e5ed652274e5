/* Synthetic traffic, against theory and against BookSim. */
#include "study/point.h"
#include "tests/support/program.h"

/* BookSim's input-queued router, with a cycle of 1 ns. */
#define MESH                                                                               \
    "machine:\n"                                                                           \
    "  topology: {kind: mesh, shape: [8, 8]}\n"                                            \
    "  link: {bandwidth: 16 GB/s, latency: 1 ns}\n"                                        \
    "  router: {delay: 1 ns, routing_delay: 2 ns, virtual_channels: 4, buffer: 8 flits}\n" \
    "  packet: {payload: 8 flits}\n"                                                       \
    "workload: {kind: traffic}\n"

static fw_traffic pattern_on(const char *pattern, const char *shape) {
    save("study.yaml", MESH);
    const char *sets[] = {fw_format(ARENA, "workload.pattern=%s", pattern),
                          fw_format(ARENA, "machine.topology.shape=%s", shape)};
    fw_study study;
    assert_true(fw_study_load(&scratch, "study.yaml", sets, 2, &study));
    return fw_point_prepare(&scratch, &study, 0)->job.traffic;
}

TEST(permutations_follow_their_definitions) {
    static const struct {
        const char *pattern, *shape;
        uint32_t source, destination;
    } cases[] = {
        {"transpose", "[8, 8]", 013, 031},      {"transpose", "[10, 10]", 27, 72},
        {"bit-complement", "[8, 8]", 013, 064}, {"bit-reverse", "[8, 8]", 013, 064},
        {"bit-reverse", "[4, 8]", 3, 24},       {"shuffle", "[8, 8]", 041, 003},
        {"tornado", "[8, 8]", 016, 041},        {"tornado", "[5, 3]", 4, 6},
        {"neighbor", "[8, 8]", 017, 020},
    };
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        fw_traffic traffic = pattern_on(cases[i].pattern, cases[i].shape);
        assert_int_equal(traffic.destination(traffic.state, cases[i].source, 0),
                         cases[i].destination);
    }
    fw_traffic random = pattern_on("random-permutation", "[8, 8]");
    uint64_t reached = 0;
    uint32_t moved = 0;
    for (uint32_t source = 0; source < 64; source++) {
        reached |= UINT64_C(1) << random.destination(random.state, source, 0);
        moved += random.destination(random.state, source, 0) != source;
    }
    assert_true(reached == UINT64_MAX && moved > 55);
}

TEST(a_pattern_that_does_not_fit_the_network_is_refused) {
    static const char *const cases[][3] = {{"bit-reverse", "[10,10]", "use 64 or 128 nodes"},
                                           {"shuffle", "[10,10]", "power of two"},
                                           {"transpose", "[4,8]", "use 25 or 36 nodes"}};
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        outcome run = run_study(
            MESH, fw_format(ARENA, "--set workload.pattern=%s --set 'machine.topology.shape=%s'",
                            cases[i][0], cases[i][1]));
        assert_int_equal(run.status, 2);
        assert_contains(run.err, cases[i][2]);
    }
}

TEST(a_hotspot_gets_its_share) {
    results_of(MESH, "--set 'machine.topology={kind: switch, nodes: 10}' --set 'workload={pattern: "
                     "hotspot, hotspots: [9], hotspot_fraction: 0.5}'");
    csv links = parse_csv(load("out/links.csv"));
    assert_string_equal(text_in(links, 19, "to"), "node 9");
    assert_near(number_in(links, 19, "utilisation"), 0.5 + 0.5 / 10, 0.02);
}

/* Karol, Hluchyj and Morgan, "Input Versus Output Queueing on a Space-Division Packet Switch". */
/* If the same input won every tie, the last would saturate at 0.71 of 2 ports, and 0.57 of 8. */
TEST(a_crossbar_carries_every_load_below_that_as_its_inputs_take_turns) {
    csv table = results_of(
        "machine: {topology: switch, link: {bandwidth: 1 GB/s}, packet: {payload: 1 flit}}\n"
        "workload: traffic\n"
        "sweep: {paired: {machine.topology.nodes: [2, 8], workload.load: [0.735, 0.6]}}\n",
        "-q");
    for (size_t row = 0; row < 2; row++)
        assert_string_equal(text_in(table, row, "status"), "ok");
}

TEST(a_crossbar_saturates_where_head_of_line_blocking_says) {
    csv table = results_of(
        "machine: {topology: switch, link: {bandwidth: 1 GB/s}, packet: {payload: 1 flit}}\n"
        "workload: {kind: traffic, load: 1}\n"
        "sweep: {machine.topology.nodes: [2, 4, 8, 16]}\n",
        "-q");
    const double expected[] = {0.7500, 0.6552, 0.6184, 0.6016};
    for (size_t row = 0; row < FW_COUNT_OF(expected); row++) {
        assert_string_equal(text_in(table, row, "status"), "saturated");
        assert_near(number_in(table, row, "accepted_load"), expected[row], 0.01);
    }
}

/* A source whose packets of L flits come with probability load / L in each flit time is a
 * Geo/D/1 queue, which waits load (L - 1) / (2 (1 - load)) on average. */
TEST(a_lone_source_waits_as_queueing_theory_says) {
    csv table = results_of(MESH, "--set 'machine.topology={kind: switch, nodes: 1}' --set "
                                 "workload.load=0.6 --set machine.router.routing_delay=0ns");
    double expected = 2 * 2 + 1 + 7 + 0.6 * 7 / (2 * 0.4);
    assert_near(number_in(table, 0, "latency_ns"), expected, 0.01);
    assert_true(fabs(number_in(table, 0, "latency_ns") - expected) <
                2 * number_in(table, 0, "latency_ci_ns"));
}

/* The latencies were measured with BookSim 2; the first is its closed form, 5 H + L + 6. */
TEST(an_8x8_mesh_has_booksims_latencies) {
    csv table =
        results_of(MESH "sweep: {workload.load: [0.002, 0.075, 0.17, 0.265, 0.325]}\n", "-q");
    const double expected[] = {40.25, 41.92, 46.56, 55.08, 66.9};
    for (size_t row = 0; row < FW_COUNT_OF(expected); row++) {
        assert_near(number_in(table, row, "latency_ns"), expected[row], 0.05);
        assert_near(number_in(table, row, "mean_hops"), 5.25, 0.01);
    }
}

TEST(below_saturation_all_is_accepted_and_latency_rises) {
    csv table = results_of(MESH "sweep: {workload.load: [0.02, 0.1, 0.3, 0.5, 0.6, 0.8, 1]}\n",
                           "--set 'machine.topology.shape=[4, 4]'");
    for (size_t row = 0; row < 5; row++) {
        assert_string_equal(text_in(table, row, "status"), "ok");
        assert_near(number_in(table, row, "accepted_load"), number_in(table, row, "offered_load"),
                    0.015);
        assert_true(number_in(table, row, "latency_p99_ns") > number_in(table, row, "latency_ns"));
        assert_true(row == 0 ||
                    number_in(table, row, "latency_ns") > number_in(table, row - 1, "latency_ns"));
    }
    assert_string_equal(text_in(table, 5, "status"), "saturated");
    assert_string_equal(text_in(table, 6, "status"), "saturated");
}

TEST(overload_is_saturated_however_long_the_measurement) {
    csv table = results_of(MESH "sweep: {workload.measure: [10 ns, 2 us, 1 s]}\n",
                           "--set 'machine.topology={kind: torus, shape: [10, 10]}' --set "
                           "workload.load=1 --set machine.packet.payload=2flits");
    for (size_t row = 0; row < 3; row++) {
        assert_string_equal(text_in(table, row, "status"), "saturated");
        assert_string_equal(text_in(table, row, "latency_ns"), "");
        assert_near(number_in(table, row, "accepted_load"), number_in(table, 2, "accepted_load"),
                    0.05);
        assert_true(number_in(table, row, "accepted_load") < 8.0 / 10);
        assert_true(number_in(table, row, "flit_hops") < 2e7);
    }
}

TEST(no_load_is_no_latency) {
    csv table = results_of(MESH, "--set workload.load=0");
    assert_string_equal(text_in(table, 0, "status"), "ok");
    assert_string_equal(text_in(table, 0, "latency_ns"), "");
    assert_exactly(number_in(table, 0, "accepted_load"), 0);
}

TEST(a_slight_overload_of_one_link_is_saturation_even_in_a_short_measurement) {
    /* Under transpose, three nodes of a 4x4 mesh share a link. */
    csv table = results_of(MESH "sweep: {workload.load: [0.31, 0.34], seed: [1, 2, 3, 4]}\n",
                           "--set 'machine.topology.shape=[4, 4]' --set 'workload={pattern: "
                           "transpose, measure: 10 us}'");
    for (size_t row = 0; row < row_count(table); row++)
        assert_string_equal(text_in(table, row, "status"), row < 4 ? "ok" : "saturated");
}

RUN_TESTS(cmocka_unit_test(a_slight_overload_of_one_link_is_saturation_even_in_a_short_measurement),
          cmocka_unit_test(permutations_follow_their_definitions),
          cmocka_unit_test(a_pattern_that_does_not_fit_the_network_is_refused),
          cmocka_unit_test(a_hotspot_gets_its_share),
          cmocka_unit_test(a_crossbar_carries_every_load_below_that_as_its_inputs_take_turns),
          cmocka_unit_test(a_crossbar_saturates_where_head_of_line_blocking_says),
          cmocka_unit_test(a_lone_source_waits_as_queueing_theory_says),
          cmocka_unit_test(an_8x8_mesh_has_booksims_latencies),
          cmocka_unit_test(below_saturation_all_is_accepted_and_latency_rises),
          cmocka_unit_test(overload_is_saturated_however_long_the_measurement),
          cmocka_unit_test(no_load_is_no_latency))
