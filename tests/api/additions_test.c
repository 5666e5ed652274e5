/* Topologies, routings and workloads that a program adds. */
#include "tests/support/program.h"

#include <flitwise.h>

typedef enum { SOUND, JUMPS, CIRCLES, GIVES_NOTHING, BAD_CLASS, LOOP, HUGE_ROUTER, NO_NODES } flaw;

static const char *build_ring(flitwise_network *network) {
    flaw wanted = *(const flaw *)network->data;
    uint32_t routers = (uint32_t)network->values[0];
    for (uint32_t router = 0; wanted != NO_NODES && router < routers; router++) {
        flitwise_attach(network, router);
        flitwise_connect(network, router, (router + 1) % routers);
    }
    if (wanted == LOOP || wanted == HUGE_ROUTER)
        flitwise_connect(network, 0, wanted == LOOP ? 0 : UINT32_MAX);
    return routers % 2 ? "it must be even" : NULL;
}

static size_t go_up(const flitwise_position *at, flitwise_hop *hops) {
    flaw wanted = *(const flaw *)at->data;
    uint32_t step = wanted == JUMPS                        ? 2
                    : wanted == CIRCLES && at->router == 3 ? at->routers - 1
                                                           : 1;
    hops[0] = (flitwise_hop){.next = (at->router + step) % at->routers,
                             .channel_class = wanted == BAD_CLASS ? 2 : at->router > at->target};
    return wanted != GIVES_NOTHING;
}

enum { PEER, SIZE, PAUSE };

static void relay(flitwise_rank *rank) {
    if (rank->step == 0 && rank->rank == 0) {
        flitwise_rank_compute(rank, rank->values[PAUSE]);
        flitwise_rank_send(rank, (uint32_t)rank->values[PEER], (uint64_t)rank->values[SIZE]);
    } else if (rank->step == 0 && rank->rank == 4) {
        flitwise_rank_receive(rank, 0);
        flitwise_rank_wait(rank);
    }
}

static void call_collective(flitwise_rank *rank) {
    if (rank->step == 0)
        flitwise_rank_collective(rank, *(const char **)rank->data, 1024);
}

/* On a mesh: any shorter way if it is free, and else dimension order. */
static size_t adapt(const flitwise_position *at, flitwise_hop *hops) {
    size_t count = 1;
    for (uint32_t i = 0, stride = 1; i < at->dimensions; stride *= at->shape[i++]) {
        uint32_t here = at->router / stride % at->shape[i];
        uint32_t there = at->target / stride % at->shape[i];
        if (here != there)
            hops[count++] =
                (flitwise_hop){.next = here < there ? at->router + stride : at->router - stride,
                               .channel_class = *(const flaw *)at->data != BAD_CLASS,
                               .optional = 1};
    }
    hops[0].next = hops[1].next;
    return count;
}

/* Up if there is a link, and else down all the way. */
static size_t turn_back(const flitwise_position *at, flitwise_hop *hops) {
    bool is_open = false;
    for (uint32_t i = 0; i < at->neighbour_count; i++)
        is_open |= !at->state && at->neighbours[i] == (at->router + 1) % at->routers;
    uint32_t next = (at->router + (is_open ? 1 : at->routers - 1)) % at->routers;
    hops[0] = (flitwise_hop){.next = next, .state = !is_open};
    return 1;
}

static void wait_for_ever(flitwise_rank *rank) {
    flitwise_rank_wait(rank);
}

static flaw given;
static const char *operation;
static const flitwise_key ring_keys[] = {
    {.name = "routers", .quantity = FLITWISE_COUNT, .fallback = NULL, .min = 2, .max = 100}, {0}};
static const flitwise_key relay_keys[] = {
    {.name = "peer", .quantity = FLITWISE_COUNT, .fallback = "4"},
    {.name = "size", .quantity = FLITWISE_SIZE, .fallback = "64 B"},
    {.name = "pause", .quantity = FLITWISE_TIME, .fallback = "0 ns"},
    {0}};
static const flitwise_topology ring = {
    .name = "loop", .keys = ring_keys, .build = build_ring, .data = &given};
static const flitwise_routing upward = {
    .name = "upward", .route = go_up, .channel_classes = 2, .data = &given};
static const flitwise_workload relaying = {.name = "relay", .keys = relay_keys, .step = relay};
static const flitwise_workload calling = {
    .name = "call", .keys = NULL, .step = call_collective, .data = &operation};

static void free_study(void *study) {
    flitwise_free(study);
}

static flitwise_study *study_with(flaw wanted) {
    flitwise_study *study = flitwise_new();
    fw_close_with(ARENA, free_study, study);
    given = wanted;
    assert_false(
        flitwise_add_topology(study, &ring) || flitwise_add_routing(study, "loop", &upward) ||
        flitwise_add_routing(study, "torus", &upward) || flitwise_add_workload(study, &relaying) ||
        flitwise_add_workload(study, &calling) ||
        flitwise_load_text(study, "machine:\n"
                                  "  topology: {kind: loop, routers: 6}\n"
                                  "  routing: upward\n"
                                  "  link: {bandwidth: 1 GB/s, latency: 2 ns}\n"
                                  "  router: {delay: 3 ns}\n"
                                  "  packet: {flit: 4 B}\n"
                                  "workload: relay\n"
                                  "figures: []\n"));
    return study;
}

static double time_ns(flitwise_study *study) {
    if (flitwise_run(study, "out", 2))
        fail_msg("%s", flitwise_message(study));
    return 1000 * flitwise_number(study, 0, "time_us");
}

/* By the formula of docs/timing.md. */
static double lone_packet_ns(int links) {
    return links * (4 + 2) + (links - 1) * 3 + 60;
}

static void assert_fails(flitwise_study *study, flitwise_status status, const char *reason) {
    assert_int_equal(flitwise_run(study, NULL, 1), status);
    assert_contains(flitwise_message(study), reason);
}

TEST(a_packet_takes_the_way_that_the_routing_gives) {
    flitwise_study *study = study_with(SOUND);
    assert_exactly(time_ns(study), lone_packet_ns(6));
    flitwise_set(study, "fidelity", "flow");
    assert_exactly(time_ns(study), lone_packet_ns(6));
    flitwise_set(study, "machine.routing", "auto");
    assert_exactly(time_ns(study), lone_packet_ns(4));
    flitwise_set(study, "machine.faults.links", "[[4, 5]]");
    flitwise_set(study, "workload.pause", "1 us");
    assert_exactly(time_ns(study), 1000 + lone_packet_ns(6));

    study = study_with(SOUND);
    flitwise_set(study, "machine.topology", "{kind: torus, shape: [6]}");
    assert_exactly(time_ns(study), lone_packet_ns(6));
    assert_exactly(flitwise_number(study, 0, "p2p_bytes"), 64);
}

TEST(an_added_routing_is_proved_and_carries_traffic) {
    flitwise_study *study = study_with(SOUND);
    flitwise_set(study, "workload", "{kind: traffic, load: 0.1}");
    assert_int_equal(flitwise_run(study, NULL, 1), FLITWISE_OK);
    assert_near(flitwise_number(study, 0, "mean_hops"), 2.5, 0.02);
    flitwise_set(study, "machine.router.virtual_channels", "1");
    assert_fails(study, FLITWISE_BAD_INPUT, "can deadlock; use at least 2");
}

static size_t count_and_go_up(const flitwise_position *at, flitwise_hop *hops) {
    ++*(size_t *)at->data;
    hops[0] = (flitwise_hop){.next = (at->router + 1) % at->routers,
                             .channel_class = at->router > at->target};
    return 1;
}

/* A walk of a ring of 40 asks for 40 x 39 hops, and a point's one packet for far fewer. */
TEST(the_points_of_a_sweep_share_the_walk_of_an_added_routing) {
    static size_t calls;
    static const flitwise_routing counted = {
        .name = "counted", .route = count_and_go_up, .channel_classes = 2, .data = &calls};
    flitwise_study *study = study_with(SOUND);
    flitwise_add_routing(study, "loop", &counted);
    flitwise_set(study, "machine.routing", "counted");
    flitwise_set(study, "machine.topology.routers", "40");
    flitwise_set(study, "sweep.workload.size", "{from: 1, to: 20, step: 1}");
    assert_int_equal(flitwise_run(study, NULL, 1), FLITWISE_OK);
    assert_in_range(calls, 40 * 39, 10 * 40 * 39);
}

TEST(optional_hops_adapt_on_the_grid_of_routers) {
    static const flitwise_routing duato = {.name = "duato",
                                           .route = adapt,
                                           .channel_classes = 2,
                                           .adaptive = 1,
                                           .has_optional = 1,
                                           .data = &given};
    flitwise_study *study = study_with(SOUND);
    flitwise_add_routing(study, "mesh", &duato);
    flitwise_set(study, "machine.routing", "duato");
    flitwise_set(study, "machine.topology", "{kind: mesh, shape: [4, 1, 2]}");
    flitwise_set(study, "workload", "{kind: traffic, load: 0.2}");
    flitwise_set(study, "sweep.fidelity", "[flit, flow]");
    flitwise_run(study, NULL, 2);
    assert_string_equal(flitwise_message(study), "");
    /* (k - 1/k) / 3 for each side k. */
    for (size_t row = 0; row < 2; row++)
        assert_near(flitwise_number(study, row, "mean_hops"), 1.25 + 0.5, 0.02);
    flitwise_set(study, "machine.router.virtual_channels", "1");
    assert_fails(study, FLITWISE_BAD_INPUT, "can deadlock; use at least 2");
    given = BAD_CLASS;
    assert_fails(study, FLITWISE_BAD_INPUT, "give each kind its own");
}

TEST(a_routing_sees_which_links_have_failed) {
    static const flitwise_routing turning = {.name = "turning", .route = turn_back};
    flitwise_study *study = study_with(SOUND);
    flitwise_add_routing(study, "loop", &turning);
    flitwise_set(study, "machine.routing", "turning");
    flitwise_set(study, "machine.faults.links", "[[1, 2]]");
    flitwise_set(study, "sweep.workload.size", "[64 B]");
    assert_exactly(time_ns(study), lone_packet_ns(6));
    assert_exactly(flitwise_number(study, 0, "workload.size"), 64);
}

TEST(added_collectives_take_as_long_as_the_built_in_benchmark) {
    const char *const names[] = {"barrier", "broadcast", "allreduce",
                                 "gather",  "alltoallv", "scan"};
    for (size_t i = 0; i < FW_COUNT_OF(names); i++) {
        flitwise_study *study = study_with(SOUND);
        operation = names[i];
        flitwise_set(study, "workload",
                     fw_format(ARENA, "{kind: collective, operation: %s, size: 1 KiB, ranks: 5}",
                               operation));
        double expected = time_ns(study);
        /* The folder has the run of the operation before, under the same settings. */
        flitwise_set(study, "workload", "{kind: call, ranks: 5}");
        assert_exactly(time_ns(study), expected);
    }
}

TEST(an_added_workload_can_be_one_of_several_jobs) {
    flitwise_study *study = study_with(SOUND);
    flitwise_set(study, "machine.topology.routers", "10");
    flitwise_set(study, "workload",
                 "{kind: jobs, jobs: [{kind: relay, ranks: 5}, {kind: relay, ranks: 5}]}");
    assert_exactly(time_ns(study), lone_packet_ns(6));
}

TEST(flaws_in_a_topology_or_routing_are_refused_by_name) {
    static const char *const reasons[] = {[JUMPS] =
                                              "upward routing gives a router that is no neighbour",
                                          [CIRCLES] = "can go round in a circle",
                                          [GIVES_NOTHING] = "gives no hop",
                                          [BAD_CLASS] = "channel class",
                                          [LOOP] = "connects router 0 to itself",
                                          [HUGE_ROUTER] = "passes the limit",
                                          [NO_NODES] = "attaches no node"};
    for (flaw wanted = JUMPS; wanted <= NO_NODES; wanted++)
        assert_fails(study_with(wanted), FLITWISE_BAD_INPUT, reasons[wanted]);
    flitwise_study *study = study_with(SOUND);
    flitwise_set(study, "machine.faults.links", "[[1, 2]]");
    assert_fails(study, FLITWISE_BAD_INPUT, "at router 1, in state 0");
    flitwise_set(study, "machine.topology.routers", "7");
    assert_fails(study, FLITWISE_BAD_INPUT, "this loop cannot be built: it must be even");
    flitwise_set(study, "machine.topology.routers", "102");
    assert_fails(study, FLITWISE_BAD_INPUT, "must be at most 100");
}

TEST(flaws_in_a_workload_fail_its_point) {
    flitwise_study *study = study_with(SOUND);
    flitwise_set(study, "workload.peer", "6");
    assert_fails(study, FLITWISE_FAILED, "rank 0 of relay names rank 6");
    flitwise_set(study, "workload.peer", "3");
    assert_fails(study, FLITWISE_FAILED, "rank 4");
    assert_string_equal(flitwise_text(study, 0, "status"), "deadlock");
    flitwise_set(study, "workload.peer", NULL);
    flitwise_set(study, "machine.host.message_limit", "32 B");
    assert_fails(study, FLITWISE_FAILED, "the machine's limit is 32 B");
    flitwise_set(study, "workload", "call");
    operation = "alreduce";
    assert_fails(study, FLITWISE_FAILED, "did you mean 'allreduce'");
    static const flitwise_workload endless = {
        .name = "endless", .keys = NULL, .step = wait_for_ever};
    flitwise_add_workload(study, &endless);
    flitwise_set(study, "workload", "endless");
    assert_fails(study, FLITWISE_FAILED, "while no time passed");
}

TEST(names_that_clash_or_cannot_be_written_are_refused) {
    flitwise_study *study = study_with(SOUND);
    const flitwise_key ranks[] = {{.name = "ranks"}, {0}};
    const flitwise_key bare[] = {{.name = "pause", .quantity = FLITWISE_TIME, .fallback = "5"},
                                 {0}};
    const flitwise_status statuses[] = {
        flitwise_add_topology(study, &ring),
        flitwise_add_topology(
            study, &(flitwise_topology){.name = "torus", .keys = NULL, .build = build_ring}),
        flitwise_add_topology(
            study, &(flitwise_topology){.name = "My Ring", .keys = NULL, .build = build_ring}),
        flitwise_add_topology(study, &(flitwise_topology){.name = "unbuilt"}),
        flitwise_add_routing(study, "loop", &upward),
        flitwise_add_routing(study, "lop", &upward),
        flitwise_add_workload(study,
                              &(flitwise_workload){.name = "other", .keys = ranks, .step = relay}),
        flitwise_add_workload(study,
                              &(flitwise_workload){.name = "other", .keys = bare, .step = relay}),
        flitwise_add_routing(study, "loop", &(flitwise_routing){.name = "auto", .route = go_up}),
        flitwise_add_workload(study, NULL)};
    for (size_t i = 0; i < FW_COUNT_OF(statuses); i++)
        assert_int_equal(statuses[i], FLITWISE_BAD_INPUT);
    assert_exactly(time_ns(study), lone_packet_ns(6));
}

RUN_TESTS(cmocka_unit_test(a_packet_takes_the_way_that_the_routing_gives),
          cmocka_unit_test(an_added_routing_is_proved_and_carries_traffic),
          cmocka_unit_test(the_points_of_a_sweep_share_the_walk_of_an_added_routing),
          cmocka_unit_test(optional_hops_adapt_on_the_grid_of_routers),
          cmocka_unit_test(a_routing_sees_which_links_have_failed),
          cmocka_unit_test(added_collectives_take_as_long_as_the_built_in_benchmark),
          cmocka_unit_test(an_added_workload_can_be_one_of_several_jobs),
          cmocka_unit_test(flaws_in_a_topology_or_routing_are_refused_by_name),
          cmocka_unit_test(flaws_in_a_workload_fail_its_point),
          cmocka_unit_test(names_that_clash_or_cannot_be_written_are_refused))
