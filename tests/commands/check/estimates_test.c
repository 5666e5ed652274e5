/* How `check` estimates the cost of a run. */
#include "commands/check/check.h"
#include "commands/check/probe.h"
#include "tests/workloads/program/support.h"

#include <math.h>

#define MACHINE "machine: {topology: {kind: torus, shape: [4, 4]}, link: {bandwidth: 1 GB/s}}\n"

static bool check_study(fw_context *context, void *checked) {
    fw_study study;
    return fw_study_load(context, "study.yaml", (fw_names){0}, &study) &&
           fw_check_study(context, &study, FW_NO_DOT, checked);
}

static size_t probes_of(const char *study) {
    save("study.yaml", study);
    fw_context context = {0};
    fw_checked checked = {0};
    if (!fw_protect(&context, check_study, &checked))
        fail_msg("%s", context.failure.text);
    fw_arena_free(&context.arena);
    return checked.probes;
}

TEST(a_slow_start_does_not_count_towards_the_pace) {
    const fw_probe_sample samples[] = {{.seconds = 1, .done = 0, .total = 100},
                                       {.seconds = 2, .done = 1, .total = 100},
                                       {.seconds = 4, .done = 11, .total = 100},
                                       {.seconds = 6, .done = 21, .total = 100}};
    assert_near(fw_extrapolate(samples, 4), 6 + 79 / 5.0, 1e-12);
    assert_true(isnan(fw_extrapolate(samples, 1)));
    assert_near(fw_extrapolate(samples, 2), 200, 1e-12);
}

TEST(few_points_of_a_sweep_are_probed) {
    assert_in_range(probes_of(MACHINE "workload: {kind: ring}\n"
                                      "sweep: {workload.size: {from: 8, to: 4000, step: 8}}\n"),
                    1, 32);
}

TEST(a_real_program_and_a_bare_machine_are_not_probed) {
    build(MPICC, "examples/mpi/sum", "sum");
    assert_int_equal(probes_of(MACHINE "workload: {kind: program, file: sum}\n"), 0);
    assert_int_equal(probes_of(MACHINE), 0);
}

/* The mean route of this torus has two hops, and the message takes one. */
TEST(flit_hops_are_those_of_the_workloads_own_routes) {
    const char *study =
        MACHINE "workload: {kind: messages, send: [{from: 0, to: 1, size: 8 KB}]}\n";
    csv ran = results_of(study, "-q");
    csv said = parse_csv(shell("flitwise check study.yaml --format csv").out);
    assert_near(number_in(said, 0, "estimated_flit_hops"), number_in(ran, 0, "flit_hops"), 0.05);
}

TEST(a_run_of_hours_is_stopped_and_leaves_no_file) {
    save("study.yaml", MACHINE "workload: {kind: traffic, load: 0.2, measure: 100 s}\n");
    const char *before = shell("ls -R").out;
    csv said = parse_csv(output_of(shell("flitwise check study.yaml --format csv")));
    assert_true(number_in(said, 0, "estimated_flit_hops") > 1e9);
    assert_string_equal(shell("ls -R").out, before);
}

RUN_TESTS(cmocka_unit_test(a_slow_start_does_not_count_towards_the_pace),
          cmocka_unit_test(few_points_of_a_sweep_are_probed),
          cmocka_unit_test(a_real_program_and_a_bare_machine_are_not_probed),
          cmocka_unit_test(flit_hops_are_those_of_the_workloads_own_routes),
          cmocka_unit_test(a_run_of_hours_is_stopped_and_leaves_no_file))
