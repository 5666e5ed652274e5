/* The built-in machines and examples. */
#include "study/built_in.h"
#include "tests/support/program.h"

TEST(the_ncube_takes_350_us_and_2_us_a_byte_and_stores_at_each_hop) {
    csv table = results_of("machine: ncube-ten\nworkload: comms1\n", "-q");
    assert_near(number_in(table, 0, "t0_us"), 350, 0.01);
    assert_near(number_in(table, 0, "r_inf_MBps"), 0.5, 0.01);
    table = results_of(
        "machine: ncube-ten\nworkload: {kind: ping-pong, size: 512, between: [0, 1023]}\n", "-q");
    assert_exactly(number_in(table, 0, "time_us"), 350 + 512 + 10 * 512);
}

TEST(every_value_of_a_machine_says_where_it_is_from) {
    for (const char *const *name = fw_built_in_names(ARENA, "machines"); *name; name++) {
        outcome run = shell("flitwise example %s | grep -E '^[ a-z_-]+: *[^ #]' | "
                            "grep -vE '# (published|fitted|assumed)|^base:' | cut -d: -f1",
                            *name);
        assert_string_equal(run.out, "description\n");
    }
}

TEST(every_example_runs_without_a_notice_about_its_keys) {
    for (const char *const *name = fw_built_in_names(ARENA, "examples"); *name; name++) {
        const char *study = shell("flitwise example %s", *name).out;
        outcome run =
            run_study(study, strstr(study, "kind: traffic") ? "--set workload.measure=1us" : "");
        assert_lacks(run.err, strstr(study, "faults") ? "no effect" : "study.yaml:");
        assert_lacks(run.err, "left out");
        assert_lacks(run.err, "warning");
        assert_int_equal(run.status, strstr(study, "allow_deadlock") != NULL);
    }
}

RUN_TESTS(cmocka_unit_test(the_ncube_takes_350_us_and_2_us_a_byte_and_stores_at_each_hop),
          cmocka_unit_test(every_value_of_a_machine_says_where_it_is_from),
          cmocka_unit_test(every_example_runs_without_a_notice_about_its_keys))
