/* The CRAY T3D's machine files, against Oed's paper. */
#include "tests/support/program.h"

/* Table 4.2, to which the machine was fitted. */
TEST(the_t3d_reproduces_its_comms_figures) {
    csv table = results_of("machine: cray-t3d\nsweep: {workload: [comms1, comms2]}\n", "-q");
    assert_near(number_in(table, 0, "r_inf_MBps"), 106, 0.03);
    assert_near(number_in(table, 0, "n_half_bytes"), 161, 0.03);
    assert_near(number_in(table, 0, "t0_us"), 1.5, 0.03);
    assert_near(number_in(table, 1, "r_inf_MBps"), 188, 0.05);
    assert_near(number_in(table, 1, "n_half_bytes"), 250, 0.15);
    assert_near(number_in(table, 1, "t0_us"), 1.3, 0.15);
}

TEST(the_t3ds_rate_comes_from_its_packets_and_links) {
    csv table =
        results_of("machine: cray-t3d\nworkload: comms1\n", "--set machine.link.bandwidth=100MB/s");
    assert_near(number_in(table, 0, "r_inf_MBps"), 100 * 32 / 52.0, 0.01);
}

RUN_TESTS(cmocka_unit_test(the_t3d_reproduces_its_comms_figures),
          cmocka_unit_test(the_t3ds_rate_comes_from_its_packets_and_links))
