/* The built-in machines and examples. */
#include "study/built_in.h"
#include "tests/support/program.h"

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

RUN_TESTS(cmocka_unit_test(every_value_of_a_machine_says_where_it_is_from),
          cmocka_unit_test(every_example_runs_without_a_notice_about_its_keys))
