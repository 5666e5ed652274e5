/* Commands, options and formats. */
#include "tests/support/program.h"

#include <jansson.h>

TEST(a_wrong_command_line_is_status_2_with_a_remedy) {
    static const char *const cases[][2] = {
        {"", "Usage"},
        {"runn", "'run'"},
        {"run", "needs a study"},
        {"run a b", "too many"},
        {"run absent.yaml", "cannot read absent.yaml"},
        {"run .", "cannot read ."},
        {"run --machine cray-t3d", "workload is missing"},
        {"run --frobnicate", "--help"},
        {"run x -j 0", "from 1"},
        {"run x --format xml", "table, csv, json"},
        {"list machine", "'machines'"},
        {"list -o x", "takes no --output"},
        {"example nothing", "switching"},
        {"plot .", "not a results folder"},
    };
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        outcome run = shell("flitwise %s", cases[i][0]);
        assert_contains(run.err, cases[i][1]);
        assert_int_equal(run.status, 2);
    }
}

TEST(help_version_and_lists_go_to_standard_output) {
    assert_contains(shell("flitwise run --help").out, "--set KEY=VALUE");
    assert_string_equal(shell("flitwise --version").out, "flitwise " FW_VERSION "\n");
    assert_contains(shell("flitwise list").out, "ncube-ten");
    assert_contains(shell("flitwise list routings").out, "dimension-order");
    assert_contains(shell("flitwise list workloads").out, "workload.pattern (uniform)");
    assert_contains(shell("flitwise list keys").out, "machine.link.bandwidth (required)");
    assert_string_equal(
        text_in(parse_csv(shell("flitwise list topologies --format csv").out), 0, "name"),
        "hypercube");
}

TEST(the_three_formats_hold_the_same_results) {
    const char *command =
        "flitwise run --machine ncube-ten --workload ring --set workload.size=0 -q -o out --format";
    outcome run = shell("%s csv", command);
    assert_string_equal(run.out, load("out/results.csv"));
    assert_string_equal(run.err, "");
    json_t *rows = json_loads(shell("%s json", command).out, 0, NULL);
    assert_exactly(json_number_value(json_object_get(json_array_get(rows, 0), "time_us")),
                   number_in(parse_csv(run.out), 0, "time_us"));
    assert_true(json_is_null(json_object_get(json_array_get(rows, 0), "tcomm_us")));
    json_decref(rows);
    assert_string_equal(shell("%s table", command).out, "status  time_us  tcomm_us  flit_hops\n"
                                                        "ok          351         -       1024\n");
}

TEST(output_that_cannot_be_written_is_a_failure) {
    assert_int_equal(shell("flitwise list keys >/dev/full").status, 1);
}

RUN_TESTS(cmocka_unit_test(a_wrong_command_line_is_status_2_with_a_remedy),
          cmocka_unit_test(help_version_and_lists_go_to_standard_output),
          cmocka_unit_test(the_three_formats_hold_the_same_results),
          cmocka_unit_test(output_that_cannot_be_written_is_a_failure))
