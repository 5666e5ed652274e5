/* What must hold of every topology, with each of its routings. */
#include "study/point/point.h"
#include "tests/support/program.h"
#include "topologies/schemes.h"
#include "topologies/topologies.h"

typedef struct {
    const char *kind, *keys, *faults;
    bool local_detours;
} specimen;

static const specimen specimens[] = {
    {.kind = "hypercube", .keys = "dimensions: 4"},
    {.kind = "hypercube", .keys = "dimensions: 3", .faults = "links: [[0, 1]]"},
    {.kind = "mesh", .keys = "shape: [4, 4]"},
    {.kind = "mesh", .keys = "shape: [3, 2, 3]"},
    {.kind = "mesh", .keys = "shape: [4, 4]", .faults = "routers: [5]"},
    {.kind = "torus", .keys = "shape: [8]"},
    {.kind = "torus", .keys = "shape: [5, 4]"},
    {.kind = "torus", .keys = "shape: [3, 2, 3]"},
    {.kind = "torus", .keys = "shape: [5], one_way: true"},
    {.kind = "torus", .keys = "shape: [3, 4], one_way: true"},
    {.kind = "torus", .keys = "shape: [3, 4], one_way: true", .faults = "links: [[0, 1]]"},
    {.kind = "torus", .keys = "shape: [6, 4]", .faults = "links: [[1, 2]]"},
    {.kind = "torus", .keys = "shape: [5, 5]", .faults = "routers: [12], random_links: 2"},
    {.kind = "torus", .keys = "shape: [4, 3], nodes_per_router: 2, parallel_links: 2"},
    {.kind = "torus",
     .keys = "shape: [5], nodes_per_router: 3, parallel_links: 3",
     .faults = "random_links: 2"},
    {.kind = "hyperx", .keys = "shape: [3, 2], nodes_per_router: [2, 2], parallel_links: [1, 2]"},
    {.kind = "express-mesh", .keys = "shape: [4, 6]"},
    {.kind = "switch", .keys = "nodes: 6"},
    {.kind = "fat-tree", .keys = "nodes: 14, radix: 6"},
    {.kind = "fat-tree", .keys = "nodes: 29, radix: 6, taper: 2"},
    {.kind = "fat-tree", .keys = "nodes: 18, radix: 6", .faults = "random_links: 2"},
    {.kind = "k-ary-n-tree", .keys = "arity: 2, levels: 4"},
    {.kind = "dragonfly", .keys = "nodes_per_router: 2, routers_per_group: 2, global_links: 2"},
    {.kind = "dragonfly",
     .keys = "nodes_per_router: 1, routers_per_group: 3, global_links: 2, groups: 3"},
    {.kind = "dragonfly",
     .keys = "nodes_per_router: 1, routers_per_group: 3, global_links: 1",
     .faults = "random_links: 1"},
    {.kind = "dragonfly",
     .keys = "nodes_per_router: 2, routers_per_group: 4, global_links: 1",
     .local_detours = true},
    {.kind = "dragonfly",
     .keys = "nodes_per_router: 3, routers_per_group: 4, global_links: 1, groups: 2",
     .faults = "links: [[0, 1], [0, 2]], routers: [7]",
     .local_detours = true},
    {.kind = "dragonfly-plus", .keys = "leaves_per_group: 2, global_links: 2, groups: 4"},
    {.kind = "slim-fly", .keys = "q: 3, nodes_per_router: 2"},
    {.kind = "polar-fly", .keys = "q: 2, nodes_per_router: 3"},
    {.kind = "graph", .keys = "file: petersen.txt"},
    {.kind = "graph", .keys = "file: ladder.txt"},
};

static const char petersen[] = "0 1\n1 2\n2 3\n3 4\n4 0\n0 5\n1 6\n2 7\n3 8\n4 9\n"
                               "5 7\n7 9\n9 6\n6 8\n8 5\n";
static const char ladder[] = "0 1\n2 3\n4 5\n0 2\n2 4\n1 3\n3 5\n";

/* The study is also saved as study.yaml. */
typedef void trial(const char *study, const specimen *s);

/* The kinds of UGAL differ little, so specimens take turns with them, except for dragonflies. */
static bool is_skipped(const specimen *s, const fw_routing *routing) {
    const fw_routing *const kinds[] = {&fw_ugal, &fw_ugal_global, &fw_progressive};
    return fw_is_ugal(routing) && strcmp(s->kind, "dragonfly") != 0 &&
           routing != kinds[(size_t)(s - specimens) % FW_COUNT_OF(kinds)];
}

static void try_specimen(trial *try, const fw_topology *topology, const specimen *s) {
    for (const fw_routing *const *routing = topology->routings; *routing; routing++) {
        if (is_skipped(s, *routing))
            continue;
        if (strstr(s->keys, "one_way") && strcmp((*routing)->about.name, "up-down") == 0)
            continue;
        /* It has no classes of virtual channels, so none are enough for a ring of five. */
        if (strstr(s->keys, "petersen") && strcmp((*routing)->about.name, "least-latency") == 0)
            continue;
        const char *study =
            fw_format(ARENA,
                      "machine:\n"
                      "  topology: {kind: %s, %s}\n"
                      "  routing: %s\n"
                      "  faults: {%s}\n"
                      "  link: {bandwidth: 16 GB/s}\n"
                      "  router: {buffer: 2 flits%s}\n"
                      "  packet: {payload: 4 flits}\n"
                      "workload: {kind: traffic, load: 1, measure: 2 us}\n",
                      s->kind, s->keys, (*routing)->about.name, s->faults ? s->faults : "",
                      s->local_detours && fw_is_ugal(*routing) ? ", local_detours: true" : "");
        save("study.yaml", study);
        try(study, s);
    }
}

static void try_all(trial *try) {
    save("petersen.txt", petersen);
    save("ladder.txt", ladder);
    for (const fw_plugin *const *topology = fw_topologies; *topology; topology++) {
        /* Its gateways need processors, so machine/clusters_test.c tries it with programs. */
        if (strcmp((*topology)->name, "multi-cluster") == 0)
            continue;
        size_t tried = 0;
        for (const specimen *s = specimens; s < specimens + FW_COUNT_OF(specimens); s++) {
            if (strcmp(s->kind, (*topology)->name) != 0)
                continue;
            try_specimen(try, (const fw_topology *)*topology, s);
            tried++;
        }
        if (!tried)
            fail_msg("the topology %s needs a specimen here", (*topology)->name);
    }
}

static const fw_machine *assemble(void) {
    fw_study *study = FW_NEW(ARENA, fw_study, 1);
    assert_true(fw_study_load(&scratch, "study.yaml", (fw_names){0}, study));
    const fw_point *point = fw_point_prepare(&scratch, study, 0);
    assert_non_null(point);
    return &point->machine;
}

static void count_links(const char *study, const specimen *s) {
    /* Where links go one way and none has failed, a router still has as many in as out. */
    bool one_way = strstr(s->keys, "one_way");
    if (one_way && s->faults)
        return;
    const fw_net *net = &assemble()->net;
    int *surplus = FW_NEW(ARENA, int, net->routers * net->routers);
    for (const fw_link *link = net->links; link < net->links + net->first_injection; link++) {
        if (link->type == FW_NONE)
            continue;
        assert_int_not_equal(link->from, link->to);
        surplus[link->from * net->routers + (one_way ? 0 : link->to)]++;
        surplus[link->to * net->routers + (one_way ? 0 : link->from)]--;
    }
    for (uint32_t pair = 0; pair < net->routers * net->routers; pair++)
        if (surplus[pair])
            fail_msg("links do not pair up in\n%s", study);
}

TEST(links_pair_up) {
    try_all(count_links);
}

static void walk_routes(const char *study, const specimen *s __attribute__((unused))) {
    const fw_fabric_config *fabric = &assemble()->fabric;
    fw_walk walk =
        fw_walk_create(ARENA, (fw_routed_net){.net = fabric->net,
                                              .routing = fabric->routing,
                                              .virtual_channels = fabric->virtual_channels,
                                              .local_detours = fabric->router.local_detours});
    for (uint32_t i = 0; i < fabric->net->endpoints * fw_legs_of(&walk.routed); i++) {
        uint32_t node = i % fabric->net->endpoints;
        if (fw_net_endpoint_works(fabric->net, node) &&
            !fw_walk_to(&walk, node, (fw_leg)(i / fabric->net->endpoints)))
            fail_msg("a route to node %u is lost in\n%s", node, study);
        for (size_t step = 0; step < walk.steps.count; step++)
            assert_in_range(walk.steps.items[step].virtual_channels, 1,
                            fw_first_channels(fabric->virtual_channels));
    }
}

TEST(every_route_arrives) {
    try_all(walk_routes);
}

/* Runs take such a routing's word, so it is held to the walk with the fewest virtual channels, and
 * with numbers that the classes do not divide. */
static void walk_ordered_channels(const char *study, const specimen *s __attribute__((unused))) {
    const fw_fabric_config *fabric = &assemble()->fabric;
    for (uint32_t more = 0; fabric->routing->orders_channels && more < 3; more++) {
        fw_routed_net routed = {.net = fabric->net,
                                .routing = fabric->routing,
                                .virtual_channels = fabric->net->channel_classes +
                                                    fabric->routing->further_classes + more,
                                .local_detours = fabric->router.local_detours};
        if (fw_prove(ARENA, routed, FW_SHORT_CYCLE).verdict != FW_DEADLOCK_FREE)
            fail_msg("%u virtual channels are not safe in\n%s", routed.virtual_channels, study);
    }
}

TEST(a_routing_that_orders_its_channels_has_no_cycle) {
    try_all(walk_ordered_channels);
}

static void overload(const char *study, const specimen *s __attribute__((unused))) {
    csv table = results_of(fw_format(ARENA,
                                     "%ssweep:\n"
                                     "  workload.pattern: [uniform, random-permutation]\n"
                                     "  machine.router.arbitration: [round-robin, oldest-first]\n",
                                     study),
                           "-q");
    for (size_t row = 0; row < row_count(table); row++)
        assert_true(number_in(table, row, "accepted_load") > 0);
    table = results_of(study, "-q --set machine.switching=cut-through "
                              "--set machine.router.buffer='4 flits'");
    assert_true(number_in(table, 0, "accepted_load") > 0);
}

TEST(what_is_proved_safe_drains_under_overload) {
    try_all(overload);
}

static size_t jammed;

static void jam(const char *study, const specimen *s) {
    if (s->faults || assemble()->fabric.virtual_channels == 1)
        return;
    const char *one = "--set machine.router.virtual_channels=1 --set 'figures=[]'";
    int status = run_study(study, one).status;
    /* Tables that spend virtual channels on balance choose other routes when there is only one. */
    if (status == 0 && assemble()->net.class_limit)
        return;
    assert_int_equal(status, 2);
    /* UGAL has Valiant's cycles, but on most small networks detours too seldom to close one. */
    const fw_routing *routing = assemble()->fabric.routing;
    if (fw_is_ugal(routing) &&
        (routing->detour == FW_DETOUR_IF_PATH_BUSY || strcmp(s->kind, "dragonfly") != 0))
        return;
    static const char *const patterns[] = {"random-permutation", "uniform", "tornado"};
    outcome run = {0};
    for (int seed = 1; seed <= 12 && run.status == 0; seed++)
        run = run_study(study, fw_format(ARENA,
                                         "%s --set machine.allow_deadlock=true --set seed=%d "
                                         "--set machine.router.detour_threshold=0 --set "
                                         "workload.measure=100us --set workload.pattern=%s",
                                         one, seed, patterns[seed % 3]));
    if (run.status != 1 || !strstr(run.out, "deadlock,"))
        fail_msg("refused, and yet it did not deadlock:\n%s%s", study, run.err);
    jammed++;
}

TEST(what_is_refused_can_be_made_to_deadlock) {
    try_all(jam);
    assert_true(jammed > 20);
}

static void pass_the_bound(const char *study, const specimen *s __attribute__((unused))) {
    static const char *const patterns[] = {"uniform", "random-permutation"};
    for (size_t i = 0; i < FW_COUNT_OF(patterns); i++) {
        const char *options = fw_format(ARENA,
                                        "-q --set workload.pattern=%s "
                                        "--set machine.router.buffer='16 flits'",
                                        patterns[i]);
        csv checked = parse_csv(shell("flitwise check study.yaml --format csv %s", options).out);
        double beyond = 1.05 * number_in(checked, 0, "throughput_bound");
        if (beyond > 1)
            continue;
        csv table = results_of(study, "%s --set workload.load=%.4f", options, beyond);
        if (strcmp(text_in(table, 0, "status"), "saturated") != 0)
            fail_msg("%s traffic at %g is not saturated in\n%s", patterns[i], beyond, study);
    }
}

TEST(no_unsaturated_point_passes_its_bound) {
    try_all(pass_the_bound);
}

TEST(every_topology_has_valiants_routing_ugal_and_an_adaptive_one) {
    static const char *const names[] = {"valiant", "ugal", "ugal-global", "progressive",
                                        "adaptive"};
    for (const fw_plugin *const *kind = fw_topologies; *kind; kind++)
        for (size_t i = 0; i < FW_COUNT_OF(names); i++)
            if (strcmp((*kind)->name, "multi-cluster") != 0 &&
                !fw_routing_named((const fw_topology *)*kind, names[i]))
                fail_msg("%s lacks %s", (*kind)->name, names[i]);
}

RUN_TESTS(cmocka_unit_test(every_topology_has_valiants_routing_ugal_and_an_adaptive_one),
          cmocka_unit_test(links_pair_up), cmocka_unit_test(every_route_arrives),
          cmocka_unit_test(a_routing_that_orders_its_channels_has_no_cycle),
          cmocka_unit_test(what_is_proved_safe_drains_under_overload),
          cmocka_unit_test(what_is_refused_can_be_made_to_deadlock),
          cmocka_unit_test(no_unsaturated_point_passes_its_bound))
