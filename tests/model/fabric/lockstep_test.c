/* Lockstep against the general path, in networks too large for the reference simulator. A bus so
 * fast that it takes no time turns lockstep off, and changes nothing else. */
#include "tests/support/program.h"

static void assert_same_without_lockstep(const char *topology, const char *router, double load) {
    static const char *const columns[] = {"accepted_load", "fairness", "flit_hops",
                                          "busiest_link_percent"};
    const char *study =
        fw_format(ARENA,
                  "machine:\n"
                  "  topology: {%s}\n"
                  "  link: {bandwidth: 16 GB/s, latency: 1 ns}\n"
                  "  router: {delay: 1 ns, virtual_channels: 2, buffer: 4 flits, %s}\n"
                  "  packet: {flit: 16 B, payload: 3 flits}\n"
                  "workload: {kind: traffic, load: %g, warmup: 10 ns, measure: 40 ns}\n",
                  topology, router, load);
    csv fast = results_of(study, "-q");
    csv general = results_of(study, "-q --set 'machine.host.bus_bandwidth=1e9 GB/s'");
    assert_true(number_in(fast, 0, "accepted_load") > load / 4);
    assert_string_equal(text_in(fast, 0, "latency_ns"), text_in(general, 0, "latency_ns"));
    for (size_t i = 0; i < FW_COUNT_OF(columns); i++)
        assert_string_equal(text_in(fast, 0, columns[i]), text_in(general, 0, columns[i]));
}

TEST(routers_in_several_blocks_move_as_on_the_general_path) {
    assert_same_without_lockstep("kind: torus, shape: [12, 10, 9]", "starvation_limit: 1", 0.1);
}

/* Names of 15 bits leave the arbiters three stamps, so those start again all the time. */
TEST(the_widest_router_moves_as_on_the_general_path) {
    assert_same_without_lockstep("kind: switch, nodes: 4100", "arbitration: round-robin-by-output",
                                 0.1);
}

RUN_TESTS(cmocka_unit_test(routers_in_several_blocks_move_as_on_the_general_path),
          cmocka_unit_test(the_widest_router_moves_as_on_the_general_path))
