/* A hash for each flow, against spraying: one path for a pair, and what collisions cost. */
#include "model/fabric/selection.h"
#include "tests/support/machine.h"
#include "tests/support/program.h"

#include <math.h>

/* A full tree of two levels: each of its leaves has 8 nodes, and one link to each of 8 spines. */
enum { UPLINKS = 8, LEAVES = 16, NODES = LEAVES * UPLINKS, PACKET = 1000 };

#define TREE "kind: fat-tree, nodes: 128, radix: 16"

/* A packet takes a microsecond on a link. The routers have no head-of-line blocking. */
static const char *study_of(const char *topology, const char *routing, const char *workload) {
    return fw_format(ARENA,
                     "machine:\n"
                     "  topology: {%s}\n"
                     "  routing: %s\n"
                     "  link: {bandwidth: 1 GB/s}\n"
                     "  packet: {flit: 1000 B, phit: 1 B, payload: 1000 B}\n"
                     "  router: {virtual_output_queues: true, internal_speedup: 2}\n"
                     "workload: {kind: %s}\n",
                     topology, routing, workload);
}

static bool joins_routers(csv links, size_t row) {
    return strstr(text_in(links, row, "from"), "router") &&
           strstr(text_in(links, row, "to"), "router");
}

static uint32_t router_in(csv links, size_t row, const char *column) {
    return (uint32_t)strtoul(text_in(links, row, column) + strlen("router "), NULL, 10);
}

/* The links between routers that the last run used must be those of the walk, each with all bytes.
 */
static void assert_walk_carried(const fw_fabric_config *fabric, fw_idle_walk walk, double bytes) {
    csv links = parse_csv(load("out/links.csv"));
    size_t used = 0;
    for (size_t row = 0; row < row_count(links); row++)
        used += joins_routers(links, row);
    for (uint32_t from = walk.head.at.router; fw_walk_on(fabric, &walk);
         from = walk.head.at.router) {
        double carried = 0;
        for (size_t row = 0; row < row_count(links); row++)
            if (joins_routers(links, row) && router_in(links, row, "from") == from &&
                router_in(links, row, "to") == walk.head.at.router)
                carried += number_in(links, row, "bytes");
        assert_exactly(carried, bytes);
    }
    assert_int_equal(used, walk.head.hops);
    assert_false(walk.had_choice);
}

TEST(all_messages_of_a_pair_keep_the_path_of_the_idle_walk) {
    static const char *const topologies[] = {"kind: fat-tree, nodes: 128, radix: 8",
                                             "kind: fat-tree, nodes: 32, radix: 32, levels: 2",
                                             "kind: k-ary-n-tree, arity: 3, levels: 3",
                                             "kind: dragonfly-plus, leaves_per_group: 4, groups: 3",
                                             "kind: hyperx, shape: [6, 6], parallel_links: 3",
                                             "kind: torus, shape: [8, 6]"};
    const char *messages = "messages, send: [{from: 1, to: 26, size: 20 kB}, "
                           "{from: 1, to: 26, size: 3 MB, at: 1 ms}]";
    for (size_t i = 0; i < 2 * FW_COUNT_OF(topologies); i++) {
        const char *study = study_of(topologies[i / 2], "ecmp", messages);
        const fw_fabric_config *fabric = &machine_of(study)->fabric;
        results_of(study, "-q --set fidelity=%s", i % 2 ? "flow" : "flit");
        assert_walk_carried(fabric, fw_start_walk(fabric, 1, 26, 7), 3020000);
    }
}

static uint32_t top_switch(const fw_fabric_config *fabric, uint32_t source, uint32_t destination) {
    fw_idle_walk walk = fw_start_walk(fabric, source, destination, 0);
    assert_true(fw_walk_on(fabric, &walk) && fw_walk_on(fabric, &walk));
    return walk.head.at.router;
}

/* If both levels had one hash function, flows would reach only 4 of the 16 top switches. Each
 * should get 64 of the 1,024 flows between the halves, with a standard deviation of 7.7. */
TEST(switches_and_seeds_hash_independently) {
    const char *study = study_of("kind: k-ary-n-tree, arity: 4, levels: 3", "ecmp", "ping-pong");
    const fw_fabric_config *one = &machine_of(study)->fabric;
    const fw_fabric_config *other = &machine_of(fw_format(ARENA, "%sseed: 77\n", study))->fabric;
    uint32_t flows[48] = {0};
    uint32_t unmoved = 0;
    for (uint32_t pair = 0; pair < 1024; pair++) {
        uint32_t top = top_switch(one, pair / 32, 32 + pair % 32);
        flows[top]++;
        unmoved += top == top_switch(other, pair / 32, 32 + pair % 32);
    }
    for (uint32_t top = 32; top < 48; top++)
        assert_in_range(flows[top], 64 - 31, 64 + 31);
    assert_in_range(unmoved, 64 - 31, 64 + 31);
}

/* The expected share of a leaf's links up that get at least one of its flows, as bins get balls. */
static double share_in_use(double flows) {
    return 1 - pow(1 - 1.0 / UPLINKS, flows);
}

typedef struct {
    double measured, by_formula;
} shares;

/* The formula is applied to each leaf with the number of flows that leave it. */
static shares uplinks_in_use(const char *routing, int seeds) {
    const char *study = study_of(TREE, routing, "permutation, size: 32 kB");
    shares mean = {0};
    for (int seed = 1; seed <= seeds; seed++) {
        results_of(study, "-q --set seed=%d", seed);
        csv links = parse_csv(load("out/links.csv"));
        double flows[LEAVES] = {0};
        for (size_t row = 0; row < row_count(links); row++) {
            if (!joins_routers(links, row) || router_in(links, row, "from") >= LEAVES)
                continue;
            flows[router_in(links, row, "from")] += number_in(links, row, "bytes") / (32 * PACKET);
            mean.measured += 1.0 / (NODES * seeds);
        }
        for (size_t leaf = 0; leaf < LEAVES; leaf++)
            mean.by_formula += share_in_use(flows[leaf]) / (LEAVES * seeds);
    }
    return mean;
}

TEST(hashing_a_random_permutation_leaves_links_idle_as_balls_leave_bins_empty) {
    shares hashed = uplinks_in_use("ecmp", 12);
    assert_near(hashed.measured, hashed.by_formula, 0.05);
    assert_near(uplinks_in_use("random", 2).measured, 1, 1e-9);
}

/* The mean rate of the flows, as a share of a link's, when each leaf sends to the next. */
static double mean_rate(const char *routing, unsigned packets, const char *fidelity, int seeds) {
    const char *send = "";
    for (unsigned node = 0; node < NODES; node++)
        send = fw_format(ARENA, "%s{from: %u, to: %u, size: %u},", send, node,
                         (node + UPLINKS) % NODES, packets * PACKET);
    const char *study = study_of(TREE, routing, fw_format(ARENA, "messages, send: [%s]", send));
    double sum = 0;
    for (int seed = 1; seed <= seeds; seed++) {
        results_of(study, "-q --set seed=%d --set fidelity=%s", seed, fidelity);
        csv messages = parse_csv(load("out/messages.csv"));
        for (size_t row = 0; row < NODES; row++)
            sum += packets / number_in(messages, row, "received_us");
    }
    return sum / (NODES * seeds);
}

/* The flows that share a link up then share a link down, and meet no others. Each of j such flows
 * gets 1/j of the link, so the flows' mean rate is exactly the share of links in use. */
TEST(hashing_loses_the_rate_of_the_idle_links_and_spraying_recovers_it) {
    assert_near(mean_rate("ecmp", 256, "flit", 8), share_in_use(UPLINKS), 0.05);
    assert_near(mean_rate("ecmp", 100000, "flow", 8), share_in_use(UPLINKS), 0.05);
    assert_near(mean_rate("random", 2048, "flit", 1), 1, 0.05);
}

RUN_TESTS(
    cmocka_unit_test(all_messages_of_a_pair_keep_the_path_of_the_idle_walk),
    cmocka_unit_test(switches_and_seeds_hash_independently),
    cmocka_unit_test(hashing_a_random_permutation_leaves_links_idle_as_balls_leave_bins_empty),
    cmocka_unit_test(hashing_loses_the_rate_of_the_idle_links_and_spraying_recovers_it))
