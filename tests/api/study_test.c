/* Loading, setting, running and reading, through the public header alone. */
#include "tests/support/program.h"

#include <flitwise.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>

/* The lone packet of docs/timing.md. */
#define LINE                                       \
    "machine:\n"                                   \
    "  topology: {kind: mesh, shape: [5]}\n"       \
    "  link: {bandwidth: 1 GB/s, latency: 2 ns}\n" \
    "  router: {delay: 3 ns}\n"                    \
    "  packet: {flit: 4 B}\n"                      \
    "workload: {kind: messages, send: [{from: 0, to: 4, size: 64 B}]}\n"
#define WORMHOLE_US 0.111
#define STORED_US 0.411

static void free_study(void *study) {
    flitwise_free(study);
}

static flitwise_study *line(void) {
    flitwise_study *study = flitwise_new();
    fw_close_with(ARENA, free_study, study);
    assert_int_equal(flitwise_load_text(study, LINE), FLITWISE_OK);
    return study;
}

static double time_us(flitwise_study *study) {
    return flitwise_run(study, NULL, 1) == FLITWISE_OK ? flitwise_number(study, 0, "time_us") : -1;
}

TEST(a_key_can_be_set_replaced_and_taken_back) {
    flitwise_study *study = line();
    assert_exactly(time_us(study), WORMHOLE_US);
    assert_int_equal(flitwise_set(study, "machine.switching", "sideways"), FLITWISE_OK);
    assert_int_equal(flitwise_run(study, NULL, 1), FLITWISE_BAD_INPUT);
    assert_contains(flitwise_message(study), "cannot be 'sideways'");
    assert_int_equal(flitwise_rows(study), 0);
    flitwise_set(study, "Machine.Switching", "store-and-forward");
    assert_exactly(time_us(study), STORED_US);
    assert_string_equal(flitwise_message(study), "");
    flitwise_set(study, "machine.switching", NULL);
    assert_exactly(time_us(study), WORMHOLE_US);
    assert_int_equal(flitwise_set(study, "a=b", "c"), FLITWISE_BAD_INPUT);
}

TEST(a_folder_and_the_cells_are_those_of_the_program) {
    save("line.yaml", LINE "sweep: {machine.switching: [wormhole, store-and-forward]}\n");
    flitwise_study *study = line();
    assert_int_equal(flitwise_load(study, "line.yaml"), FLITWISE_OK);
    assert_int_equal(flitwise_run(study, "by library", 0), FLITWISE_OK);
    csv printed = parse_csv(shell("flitwise run line.yaml -o by-program --format csv").out);
    assert_int_equal(shell("diff -r -x .points -x '*.pdf' 'by library' by-program").status, 0);
    assert_int_equal(flitwise_rows(study), 2);
    size_t columns = 0;
    for (const char *name; (name = flitwise_column(study, columns)); columns++)
        assert_string_equal(flitwise_text(study, 1, name), text_in(printed, 1, name));
    assert_int_equal(columns, printed.items[0].count);
    assert_null(flitwise_text(study, 2, "status"));
    assert_null(flitwise_text(study, 0, "no such column"));
    assert_true(isnan(flitwise_number(study, 0, "status")));
}

TEST(without_a_folder_no_file_is_left) {
    shell("mkdir temporary");
    setenv("TMPDIR", "temporary", 1);
    assert_exactly(time_us(line()), WORMHOLE_US);
    assert_int_equal(shell("rmdir temporary").status, 0);
    flitwise_study *study = line();
    assert_int_equal(flitwise_run(study, NULL, 1), FLITWISE_FAILED);
    assert_contains(flitwise_message(study), "cannot make temporary/");
    unsetenv("TMPDIR");
}

TEST(a_failed_load_names_its_place_and_keeps_what_was_loaded) {
    flitwise_study *study = line();
    save("bad.yaml", "seed: 1\nseed: 2\n");
    assert_int_equal(flitwise_load(study, "bad.yaml"), FLITWISE_BAD_INPUT);
    assert_contains(flitwise_message(study), "bad.yaml:2:1: duplicate key");
    assert_int_equal(flitwise_load(study, NULL), FLITWISE_BAD_INPUT);
    assert_exactly(time_us(study), WORMHOLE_US);
}

TEST(a_missed_expectation_fails_and_leaves_the_results_and_notices) {
    flitwise_study *study = line();
    flitwise_set(study, "expect",
                 "[{column: time_us, value: 1, tolerance: 1%, source: x, basis: input}]");
    flitwise_set(study, "machine.router.clock", "2 GHz");
    assert_int_equal(flitwise_run(study, NULL, 1), FLITWISE_FAILED);
    assert_exactly(flitwise_number(study, 0, "time_us"), WORMHOLE_US);
    assert_contains(flitwise_notice(study, 0), "machine.router.clock has no effect");
    assert_null(flitwise_notice(study, 1));
}

TEST(a_study_can_be_made_of_sets_alone) {
    flitwise_study *study = flitwise_new();
    assert_int_equal(flitwise_run(study, NULL, 1), FLITWISE_BAD_INPUT);
    flitwise_set(study, "machine",
                 "{topology: {kind: switch, nodes: 2}, link: {bandwidth: 1 GB/s}}");
    flitwise_set(study, "workload", "{kind: ping-pong, size: 16 B}");
    assert_exactly(time_us(study), 0.032);
    flitwise_free(study);
}

static void *run_often(void *study) {
    for (int i = 0; i < 20; i++)
        flitwise_run(study, NULL, 2);
    return NULL;
}

TEST(studies_run_side_by_side_under_a_decimal_comma) {
    assert_int_equal(shell("localedef -i de_DE -f ISO-8859-1 ./comma").status, 0);
    setenv("LOCPATH", ".", 1);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    flitwise_study *studies[] = {line(), line()};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        flitwise_set(studies[i], "sweep.machine.link.latency",
                     i ? "[2.5 ns, 2 ns]" : "[2 ns, 1.5 ns]");
        assert_int_equal(pthread_create(&threads[i], NULL, run_often, studies[i]), 0);
    }
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
    unsetenv("LOCPATH");
    assert_string_equal(flitwise_text(studies[0], 1, "time_us"), "0.108");
    assert_string_equal(flitwise_text(studies[1], 0, "time_us"), "0.114");
}

RUN_TESTS(cmocka_unit_test(a_key_can_be_set_replaced_and_taken_back),
          cmocka_unit_test(a_folder_and_the_cells_are_those_of_the_program),
          cmocka_unit_test(without_a_folder_no_file_is_left),
          cmocka_unit_test(a_failed_load_names_its_place_and_keeps_what_was_loaded),
          cmocka_unit_test(a_missed_expectation_fails_and_leaves_the_results_and_notices),
          cmocka_unit_test(a_study_can_be_made_of_sets_alone),
          cmocka_unit_test(studies_run_side_by_side_under_a_decimal_comma))
