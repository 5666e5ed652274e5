/* What each released version took and wrote, in a folder of its own. This version must take it all,
 * and write no fewer files and columns.
 *
 * In a version's folder, `commands.csv` has commands, `outputs.csv` each column of each table that
 * they wrote, `names.csv` all that `flitwise list` named, and `results` a results folder of
 * `line.yaml`. */
#include "tests/support/program.h"

static const char *const versions[] = {"1.0"};

static void copy_version(size_t index) {
    assert_int_equal(
        shell("rm -rf * && cp -r '" FLITWISE_SOURCE "/tests/kept/%s/.' .", versions[index]).status,
        0);
}

static void succeed(const char *arguments) {
    outcome run = shell("flitwise %s", arguments);
    if (run.status)
        fail_msg("flitwise %s: %s", arguments, run.err);
}

static bool has_column(const char *path, const char *column) {
    csv_line heading = parse_csv(load(path)).items[0];
    size_t i = 0;
    while (i < heading.count && strcmp(heading.items[i], column) != 0)
        i++;
    return i < heading.count;
}

TEST(the_commands_run_and_write_the_same_tables) {
    for (size_t v = 0; v < FW_COUNT_OF(versions); v++) {
        copy_version(v);
        shell("mkdir out");
        csv commands = parse_csv(load("commands.csv"));
        for (size_t i = 0; i < row_count(commands); i++)
            succeed(fw_format(ARENA, "%s --format csv >out/%s.csv",
                              text_in(commands, i, "arguments"), text_in(commands, i, "name")));
        csv outputs = parse_csv(load("outputs.csv"));
        assert_true(row_count(outputs) > 0);
        for (size_t i = 0; i < row_count(outputs); i++)
            if (!has_column(text_in(outputs, i, "file"), text_in(outputs, i, "column")))
                fail_msg("%s has lost %s", text_in(outputs, i, "file"),
                         text_in(outputs, i, "column"));
    }
}

TEST(every_name_and_key_is_still_there_with_its_default) {
    for (size_t v = 0; v < FW_COUNT_OF(versions); v++) {
        copy_version(v);
        shell(
            "for topic in $(cut -d, -f1 names.csv | uniq); do flitwise list $topic --format csv | "
            "cut -d, -f1,2 | sed \"s/^/$topic,/\"; done >now.csv");
        assert_contains(load("names.csv"), "machine.link.bandwidth");
        assert_string_equal(shell("grep -vxFf now.csv names.csv").out, "");
    }
}

TEST(a_results_folder_is_drawn_run_again_and_run_into) {
    for (size_t v = 0; v < FW_COUNT_OF(versions); v++) {
        copy_version(v);
        shell("rm results/*.png");
        succeed("plot results");
        assert_true(exists("results/time_us.png"));
        succeed("run results/study.yaml -o again");
        assert_exactly(number_in(parse_csv(load("again/results.csv")), 0, "time_us"), 0.411);
        succeed("run line.yaml -o results");
        assert_lacks(shell("ls results").out, "kept-");
    }
}

RUN_TESTS(cmocka_unit_test(the_commands_run_and_write_the_same_tables),
          cmocka_unit_test(every_name_and_key_is_still_there_with_its_default),
          cmocka_unit_test(a_results_folder_is_drawn_run_again_and_run_into))
