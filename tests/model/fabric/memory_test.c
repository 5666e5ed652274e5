/* The memory that a whole run takes, for each router or rank. */
#include "tests/support/program.h"

#include <sys/resource.h>

enum { NODES = 32 * 32 * 32 };

/* The system keeps only the largest peak among the children, so the runs must grow. */
static double bytes_a_node(const char *options) {
    results_of(
        "machine:\n"
        "  topology: {kind: torus, shape: [32, 32, 32]}\n"
        "  link: {bandwidth: 16 GB/s, latency: 1 ns}\n"
        "  router: {delay: 1 ns, routing_delay: 2 ns, virtual_channels: 4, buffer: 8 flits}\n"
        "  packet: {flit: 16 B, payload: 8 flits}\n"
        "workload: {kind: messages, send: [{from: 0, to: 1, size: 1 KiB}]}\n",
        "-q %s", options);
    struct rusage usage;
    assert_int_equal(getrusage(RUSAGE_CHILDREN, &usage), 0);
    return (double)usage.ru_maxrss * 1024 / NODES;
}

TEST(a_router_takes_at_most_3000_B_idle_and_4400_loaded_and_a_rank_7600) {
#ifdef FW_SANITIZED
    skip();
#endif
    assert_in_range(bytes_a_node(""), 1, 3000);
    assert_in_range(
        bytes_a_node(
            "--set 'workload={kind: traffic, load: 0.05, warmup: 100 ns, measure: 100 ns}'"),
        1, 4400);
    assert_in_range(bytes_a_node("--set fidelity=flow --set workload=halo"), 1, 7600);
}

RUN_TESTS(cmocka_unit_test(a_router_takes_at_most_3000_B_idle_and_4400_loaded_and_a_rank_7600))
