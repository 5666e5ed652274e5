/* Figures and the report, with and without gnuplot. */
#include "tests/support/program.h"

TEST(without_gnuplot_a_run_succeeds_and_plot_draws_later) {
    outcome run = shell("PATH=/nowhere flitwise run --machine cray-t3d --workload comms1 -o out");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "gnuplot was not found");
    assert_true(exists("out/rate.gp") && !exists("out/rate.png"));
    assert_int_equal(shell("PATH=/nowhere flitwise plot out").status, 1);

    shell("sed -i 's/^set title.*/set title \"Edited\"/' out/rate.gp");
    run = shell("flitwise plot out");
    assert_int_equal(run.status, 0);
    assert_string_equal(run.err, "Figure: out/rate.png\nFigure: out/time.png\n");
    assert_contains(load("out/rate.svg"), "Edited");
    assert_contains(load("out/rate.svg"), "rate [MB/s]");
    assert_contains(load("out/rate.png"), "PNG");
    assert_contains(load("out/rate.pdf"), "%PDF");
}

TEST(a_figure_has_a_line_for_each_series_and_no_saturated_latency) {
    outcome run = run_study(
        "machine: {topology: {kind: mesh, shape: [6]}, link: {bandwidth: 1 GB/s}}\n"
        "workload: {kind: traffic, measure: 200 us}\n"
        "sweep: {machine.router.virtual_channels: [1, 2], workload.load: [0.2, 0.1, 0.95]}\n"
        "figures: [{x: offered_load, y: latency_ns, series: machine.router.virtual_channels}]\n",
        "");
    assert_contains(run.err, "Figure: out/latency_ns.png");
    const char *script = load("out/latency_ns.gp");
    assert_contains(script, fw_format(ARENA, "$line2 << END\n0.1 %s ",
                                      text_in(parse_csv(run.out), 4, "latency_ns")));
    assert_contains(script, "virtual_channels = 2");
    assert_lacks(script, "0.95 ");
}

TEST(a_users_text_stays_text) {
    outcome run =
        run_study("title: \"'a' `touch ran` $(touch ran) <script>\\nsystem('touch ran') @x \\\\\"\n"
                  "machine: cray-t3d\n"
                  "workload: ping-pong\n"
                  "sweep: {machine.description: ['=1+1', 'a,\"b\" %s %n']}\n",
                  "");
    assert_int_equal(run.status, 0);
    assert_false(exists("out/ran") || exists("ran"));
    assert_contains(load("out/time_us.svg"),
                    "'a' `touch ran` $(touch ran) &lt;script> system('touch ran') @x \\<");
    assert_contains(load("out/time_us.svg"), "%s %n");
    assert_lacks(load("out/report.html"), "<script>");
    assert_string_equal(text_in(parse_csv(run.out), 0, "machine.description"), "'=1+1");
    assert_string_equal(text_in(parse_csv(run.out), 1, "machine.description"), "a,\"b\" %s %n");
}

RUN_TESTS(cmocka_unit_test(without_gnuplot_a_run_succeeds_and_plot_draws_later),
          cmocka_unit_test(a_figure_has_a_line_for_each_series_and_no_saturated_latency),
          cmocka_unit_test(a_users_text_stays_text))
