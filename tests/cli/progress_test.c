/* The meter, the forecast that is made from it, and the line that shows it. */
#include "study/run/forecast.h"
#include "tests/support/program.h"

static fw_forecast forecast_at(fw_meter *meter, double seconds) {
    fw_forecast forecast;
    assert_true(fw_forecast_work(meter, seconds, &forecast));
    return forecast;
}

TEST(the_time_left_is_the_work_left_at_the_pace_so_far) {
    fw_meter meter = {0};
    {
        FW_SPAN(span, &(fw_arena){.meter = &meter}, .activity = "counting", .total = 100);
        forecast_at(&meter, -100);
        fw_span_reach(span, 10);
        assert_true(isnan(forecast_at(&meter, 1).seconds_left));
        fw_span_reach(span, 40);
        assert_exactly(forecast_at(&meter, 4).seconds_left, 6);
        assert_exactly(forecast_at(&meter, 4).share, 0.4);
        fw_span_reach(span, 120);
        assert_true(isnan(forecast_at(&meter, 5).seconds_left));
    }
    assert_false(fw_forecast_work(&meter, 6, &(fw_forecast){0}));
}

TEST(the_time_of_one_step_is_not_given_as_that_of_the_whole) {
    fw_meter meter = {0};
    const fw_arena arena = {.meter = &meter};
    FW_SPAN(outer, &arena, .activity = "preparing", .total = 4, .items = 4);
    FW_SPAN(inner, &arena, .activity = "tables", .total = 10);
    fw_span_reach(inner, 2);
    forecast_at(&meter, 0);
    fw_span_reach(inner, 6);
    assert_ptr_equal(forecast_at(&meter, 2).part, inner);
    assert_exactly(forecast_at(&meter, 2).seconds_left, 2);
    fw_span_finish_item(outer, 1);
    assert_null(forecast_at(&meter, 3).part);
    assert_exactly(forecast_at(&meter, 3).seconds_left, 9);
}

TEST(the_slowest_worker_decides_once_every_task_has_begun) {
    fw_meter workers[2] = {0};
    fw_meter meter = {.workers = workers, .worker_count = 2};
    const fw_arena arenas[] = {{.meter = &workers[0]}, {.meter = &workers[1]}};
    FW_SPAN(pool, &(fw_arena){.meter = &meter}, .activity = "simulating", .total = 200,
            .items = 20);
    FW_SPAN(first, &arenas[0], .activity = "simulating", .total = 10, .step = 10);
    FW_SPAN(fast, &arenas[0], .activity = "simulating", .total = 1, .is_main = true);
    FW_SPAN(second, &arenas[1], .activity = "simulating", .total = 10, .step = 10);
    FW_SPAN(slow, &arenas[1], .activity = "simulating", .total = 1, .is_main = true);
    fw_span_reach(fast, 0.1);
    fw_span_reach(slow, 0.1);
    forecast_at(&meter, 0);
    fw_span_reach(fast, 0.7);
    fw_span_reach(slow, 0.3);
    assert_exactly(forecast_at(&meter, 1).seconds_left, (200.0 - 10) / 8);
    fw_span_set_total(pool, 20);
    assert_exactly(forecast_at(&meter, 1).seconds_left, 0.7 / 0.2);
}

static bool starve(fw_context *context, void *unused) {
    (void)unused;
    FW_SPAN(span, &context->arena, .activity = "starving");
    fw_out_of_memory(&context->arena);
}

TEST(a_want_of_memory_leaves_no_span_open) {
    fw_meter meter = {0};
    assert_false(fw_protect(&(fw_context){.arena.meter = &meter}, starve, NULL));
    assert_int_equal(meter.depth, 0);
}

/* What a command shows on a terminal until it first has these words. It is then interrupted. */
static const char *shown_until(const char *words, const char *arguments) {
    return shell(": >screen; { until grep -q '%s' screen || [ -e ended ]; do sleep 0.1; done; "
                 "printf '\\003'; } | { script -qfc '\"$FLITWISE\" %s' screen >/dev/null; touch "
                 "ended; }; rm ended; cat screen",
                 words, arguments)
        .out;
}

TEST(a_terminal_shows_the_time_left_of_a_lone_point_a_check_and_a_plan) {
    save("point.yaml", "machine: cray-t3d\nworkload: {kind: traffic, load: 0.05, measure: 1 s}\n");
    assert_contains(shown_until("% simulating, ", "run point.yaml"), " left");
    save("check.yaml", "machine: {topology: {kind: torus, shape: [64, 64]}, routing: up-down, "
                       "link: {bandwidth: 1 GB/s}}\nsweep: {machine.topology.shape: [[64, 64], "
                       "[64, 65], [64, 66], [64, 67], [64, 68], [64, 69]]}\n");
    assert_contains(shown_until("6 points, .* left", "check check.yaml"), "% ");
    shell("flitwise example plan >plan.yaml");
    assert_contains(shown_until(" left", "plan plan.yaml --set nodes=65536 --set budget=1e12 --set "
                                         "power.limit=1000000kW"),
                    " left");
}

TEST(the_meter_changes_no_result_and_shows_only_on_a_terminal) {
    save("study.yaml", "machine: cray-t3d\nworkload: {kind: halo, ranks: 27}\n"
                       "sweep: {workload.size: [1 KiB, 2 KiB, 4 KiB]}\nfigures: []\n");
    assert_lacks(shell("flitwise run study.yaml -o plain").err, "\033");
    assert_int_equal(shell("script -qec '\"$FLITWISE\" run study.yaml -o shown' screen </dev/null "
                           "&& diff -r -x .points plain shown")
                         .status,
                     0);
    assert_lacks(
        shell("script -qc '\"$FLITWISE\" run study.yaml -o quiet -q' screen </dev/null").out,
        "\033");
}

RUN_TESTS(cmocka_unit_test(the_time_left_is_the_work_left_at_the_pace_so_far),
          cmocka_unit_test(the_time_of_one_step_is_not_given_as_that_of_the_whole),
          cmocka_unit_test(the_slowest_worker_decides_once_every_task_has_begun),
          cmocka_unit_test(a_want_of_memory_leaves_no_span_open),
          cmocka_unit_test(a_terminal_shows_the_time_left_of_a_lone_point_a_check_and_a_plan),
          cmocka_unit_test(the_meter_changes_no_result_and_shows_only_on_a_terminal))
