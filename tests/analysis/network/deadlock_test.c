/* The proof's verdicts, against the literature and against itself. */
#include "study/point/point.h"
#include "tests/support/program.h"
#include "topologies/schemes.h"

static csv check(const char *topology, const char *options) {
    save("study.yaml",
         fw_format(ARENA, "machine: {topology: {kind: %s}, link: {bandwidth: 16 GB/s}}", topology));
    return parse_csv(shell("flitwise check study.yaml --format csv %s", options).out);
}

static const char dragonfly[] =
    "dragonfly, nodes_per_router: 2, routers_per_group: 4, global_links: 2";

/* From Dally and Towles, "Principles and Practices of Interconnection Networks", and from Kim and
 * others for the dragonfly. */
TEST(routings_need_the_virtual_channels_that_their_authors_give) {
    static const struct {
        const char *topology, *routing;
        int channels;
    } cases[] = {
        {"mesh, shape: [6, 6]", "dimension-order", 1},
        {"mesh, shape: [6, 6]", "negative-first", 1},
        {"mesh, shape: [6, 6]", "valiant", 2},
        {"mesh, shape: [6, 6]", "adaptive", 2},
        {"torus, shape: [6, 6]", "dimension-order", 2},
        {"torus, shape: [3, 3]", "dimension-order", 1},
        {"torus, shape: [6, 6]", "valiant", 4},
        {"torus, shape: [6, 6]", "adaptive", 3},
        {"torus, shape: [6, 6]", "up-down", 1},
        {"k-ary-n-tree, arity: 3, levels: 3", "adaptive", 1},
        {dragonfly, "minimal", 2},
        {dragonfly, "valiant", 3},
        {dragonfly, "ugal", 3},
        {dragonfly, "ugal-global", 3},
        {dragonfly, "progressive", 4},
        {dragonfly, "adaptive", 2},
        {"mesh, shape: [6, 6]", "o1turn", 2},
        {"mesh, shape: [6, 6]", "adaptive-o1turn", 2},
        {"hyperx, shape: [4, 4]", "o1turn", 2},
        {"express-mesh, shape: [6, 8]", "dimension-order", 1},
        {"express-mesh, shape: [6, 8]", "o1turn", 2},
        {"mesh, shape: [6, 6]", "romm", 2},
        {"mesh, shape: [6, 6]", "odd-even", 1},
        {"mesh, shape: [5, 4, 3]", "odd-even", 1},
        {"torus, shape: [6, 6]", "romm", 4},
        {"k-ary-n-tree, arity: 3, levels: 3", "ugal", 2},
    };
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        csv table = check(cases[i].topology,
                          fw_format(ARENA, "--set machine.routing=%s", cases[i].routing));
        assert_exactly(number_in(table, 0, "virtual_channels"), cases[i].channels);
        assert_string_equal(text_in(table, 0, "deadlock_free"), "yes");
    }
}

static fw_verdict verdict_of(const fw_topology *topology, const fw_routing *routing, fw_net net,
                             uint32_t channels) {
    routing = fw_join_legs(ARENA, routing, fw_leg_routing(topology, routing), &net);
    return fw_prove(ARENA,
                    (fw_routed_net){.net = &net, .routing = routing, .virtual_channels = channels},
                    FW_ANY_CYCLE)
        .verdict;
}

/* The schemes that only decide differently have the same channels as Valiant's. */
static void compare_with_reduced(const fw_machine *machine) {
    const fw_topology *topology = machine->topology;
    fw_net small = {.channels = 1, .channel_classes = 1};
    assert_true(topology->build(&scratch, topology->reduced(ARENA, &machine->net), &small));
    assert_in_range(small.routers, 1, FW_REDUCED_ROUTERS);
    for (const fw_routing *const *routing = topology->routings; *routing; routing++) {
        if ((*routing)->prepare || *routing == &fw_ugal || *routing == &fw_ugal_global)
            continue;
        for (uint32_t channels = 1; channels <= 5; channels++)
            assert_int_equal(verdict_of(topology, *routing, small, channels),
                             verdict_of(topology, *routing, machine->net, channels));
    }
}

TEST(a_reduced_instance_has_the_verdicts_of_the_full_walk) {
    save("study.yaml",
         "machine: {link: {bandwidth: 1 GB/s}}\n"
         "workload: traffic\n"
         "sweep:\n"
         "  machine.topology:\n"
         "    - {kind: hypercube, dimensions: 7}\n"
         "    - {kind: mesh, shape: [40]}\n"
         "    - {kind: mesh, shape: [9, 2, 8]}\n"
         "    - {kind: mesh, shape: [2, 3, 4, 3, 2]}\n"
         "    - {kind: torus, shape: [41]}\n"
         "    - {kind: torus, shape: [12, 11]}\n"
         "    - {kind: torus, shape: [3, 3, 3, 3]}\n"
         "    - {kind: torus, shape: [2, 2, 2, 2, 2]}\n"
         "    - {kind: torus, shape: [2, 3, 3, 2, 4]}\n"
         "    - {kind: torus, shape: [9, 2, 8], one_way: true}\n"
         "    - {kind: torus, shape: [2, 2, 2, 2, 2], one_way: true}\n"
         "    - {kind: fat-tree, nodes: 100, radix: 16, taper: 3}\n"
         "    - {kind: fat-tree, nodes: 200, radix: 10}\n"
         "    - {kind: k-ary-n-tree, arity: 2, levels: 6}\n"
         "    - {kind: dragonfly, nodes_per_router: 1, routers_per_group: 6, global_links: 3}\n"
         "    - {kind: dragonfly, nodes_per_router: 1, routers_per_group: 1, global_links: 30}\n"
         "    - {kind: dragonfly, nodes_per_router: 1, routers_per_group: 2, global_links: 20}\n"
         "    - {kind: dragonfly, nodes_per_router: 1, routers_per_group: 20, global_links: 1, "
         "groups: 1}\n"
         "    - {kind: dragonfly, nodes_per_router: 1, routers_per_group: 20, global_links: 1, "
         "groups: 4}\n"
         "    - {kind: dragonfly, nodes_per_router: 1, routers_per_group: 20, global_links: 1, "
         "groups: 2}\n"
         "    - {kind: dragonfly, nodes_per_router: 1, routers_per_group: 9, global_links: 8, "
         "groups: 5}\n");
    fw_study study;
    assert_true(fw_study_load(&scratch, "study.yaml", (fw_names){0}, &study));
    for (size_t i = 0; i < study.sweep.points; i++)
        compare_with_reduced(&fw_point_prepare(&scratch, &study, i)->machine);
}

TEST(a_large_network_is_proved_by_symmetry_or_by_construction) {
    const char *large = "torus, shape: [28, 28, 28]";
    assert_string_equal(text_in(check(large, ""), 0, "deadlock_free"), "yes");
    outcome run = shell("flitwise run study.yaml -o out --workload ping-pong "
                        "--set machine.faults.random_links=1");
    assert_int_equal(run.status, 0);
    assert_null(strstr(run.err, "too large to be proved"));
    run = shell("flitwise run study.yaml -o express --workload ping-pong "
                "--set 'machine.topology={kind: express-mesh, shape: [128, 128]}'");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "too large to be proved");
    run = shell("flitwise run study.yaml -o out --workload ping-pong "
                "--set machine.router.virtual_channels=1");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "use at least 2");
}

TEST(can_deadlock_did_deadlock_and_saturated_are_three_verdicts) {
    const char *ring = "machine:\n"
                       "  topology: {kind: torus, shape: [4], one_way: true}\n"
                       "  link: {bandwidth: 1 GB/s}\n"
                       "  router: {virtual_channels: 1, buffer: 2 flits}\n"
                       "workload: {kind: traffic, load: 1}\n";
    outcome refused = run_study(ring, "");
    outcome checked = shell("flitwise check study.yaml --format csv");
    outcome drawn = shell("flitwise check study.yaml --dot cycle");
    outcome stuck = run_study(ring, "--set machine.allow_deadlock=true");
    assert_int_equal(refused.status, 2);
    assert_int_equal(checked.status, 1);
    assert_int_equal(stuck.status, 1);
    assert_string_equal(text_in(parse_csv(checked.out), 0, "deadlock_free"), "no");
    assert_string_equal(text_in(parse_csv(stuck.out), 0, "status"), "deadlock");
    assert_contains(checked.err, "can deadlock; use at least 2");
    for (int router = 0; router < 4; router++) {
        const char *link = fw_format(ARENA, "router %d -> router %d", router, (router + 1) % 4);
        assert_contains(refused.err, link);
        assert_contains(checked.err, link);
        assert_contains(stuck.err, link);
        assert_contains(drawn.out, fw_format(ARENA, "r%d -> r%d", router, (router + 1) % 4));
    }
    csv table = results_of(ring, "--set machine.router.virtual_channels=2");
    assert_string_equal(text_in(table, 0, "status"), "saturated");
}

TEST(a_dragonfly_under_its_worst_traffic_is_refused_or_drains) {
    static const struct {
        const char *routing;
        int needed;
    } cases[] = {{"minimal", 2}, {"valiant", 3}, {"ugal", 3}, {"shortest-path", 2}, {"up-down", 1}};
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        const char *study =
            fw_format(ARENA,
                      "machine: {topology: {kind: %s}, routing: %s, link: {bandwidth: 16 GB/s}}\n"
                      "workload: {kind: traffic, pattern: shift, load: 1, measure: 2 us}\n",
                      dragonfly, cases[i].routing);
        for (int channels = 1; channels <= 8; channels++) {
            outcome run = run_study(
                study, fw_format(ARENA, "--set machine.router.virtual_channels=%d", channels));
            assert_int_equal(run.status, channels < cases[i].needed ? 2 : 0);
            if (run.status) {
                assert_contains(run.err, fw_format(ARENA, "use at least %d", cases[i].needed));
                continue;
            }
            /* Eight nodes share the one link to the next group, unless they go round. */
            double accepted = number_in(parse_csv(run.out), 0, "accepted_load");
            if (i == 0)
                assert_near(accepted, 1.0 / 8, 0.02);
            assert_true(accepted > (i == 1 || i == 2 ? 1.5 / 8 : 0));
        }
    }
}

RUN_TESTS(cmocka_unit_test(routings_need_the_virtual_channels_that_their_authors_give),
          cmocka_unit_test(a_reduced_instance_has_the_verdicts_of_the_full_walk),
          cmocka_unit_test(a_large_network_is_proved_by_symmetry_or_by_construction),
          cmocka_unit_test(can_deadlock_did_deadlock_and_saturated_are_three_verdicts),
          cmocka_unit_test(a_dragonfly_under_its_worst_traffic_is_refused_or_drains))
