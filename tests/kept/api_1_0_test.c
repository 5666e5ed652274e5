/* A program written against flitwise.h 1.0. It calls every function, and fills in every struct by
 * position, so that no member can move. */
#include "tests/support/check.h"

#include <flitwise.h>

static const char *build(flitwise_network *network) {
    flitwise_connect(network, 0, 1);
    for (uint32_t node = 0; node < (uint32_t)network->values[0]; node++)
        flitwise_attach(network, node % 2);
    return network->data;
}

static size_t route(const flitwise_position *at, flitwise_hop *hops) {
    hops[0] = (flitwise_hop){at->neighbours[at->neighbour_count - 1], 0, at->state, 0};
    return at->router + at->target < at->routers &&
           at->shape[at->dimensions - 1] == at->values[0] && !at->data;
}

static void step(flitwise_rank *rank) {
    if (rank->step || rank->now > 0 || rank->data)
        return;
    flitwise_rank_compute(rank, rank->values[0]);
    flitwise_rank_receive(rank, rank->ranks - 1 - rank->rank);
    flitwise_rank_send(rank, rank->ranks - 1 - rank->rank, 16);
    flitwise_rank_wait(rank);
    flitwise_rank_collective(rank, "broadcast", 16);
}

TEST(it_still_runs) {
    static const flitwise_key nodes[] = {{"nodes", FLITWISE_COUNT, "2", 1, 8, "Help."}, {0}};
    static const flitwise_key pause[] = {{"pause", FLITWISE_TIME, NULL, 0, 0, NULL}, {0}};
    static const flitwise_topology topology = {"pair", nodes, build, NULL};
    static const flitwise_routing routing = {"across", route, 1, 0, 0, NULL};
    static const flitwise_workload workload = {"swap", pause, step, NULL};
    flitwise_study *study = flitwise_new();
    assert_non_null(flitwise_version());
    assert_int_equal(flitwise_load(study, "absent.yaml"), 2);
    assert_contains(flitwise_message(study), "absent.yaml");
    assert_false(
        flitwise_add_topology(study, &topology) || flitwise_add_routing(study, "pair", &routing) ||
        flitwise_add_workload(study, &workload) ||
        flitwise_load_text(
            study, "machine: {topology: pair, routing: across, link: {bandwidth: 1 GB/s}}") ||
        flitwise_set(study, "workload", "{kind: swap, pause: 1 us}") ||
        flitwise_run(study, NULL, 0));
    assert_int_equal(flitwise_rows(study), 1);
    assert_string_equal(flitwise_text(study, 0, flitwise_column(study, 0)), "ok");
    /* The pause, and then twice a flit over three links. */
    assert_exactly(flitwise_number(study, 0, "time_us"), 1 + 2 * 3 * 0.016);
    assert_null(flitwise_notice(study, 0));
    flitwise_free(study);
}

RUN_TESTS(cmocka_unit_test(it_still_runs))
