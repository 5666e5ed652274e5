/* Fits and statistics, against sums worked by hand. */
#include "analysis/backlog.h"
#include "analysis/hockney.h"
#include "analysis/latencies.h"
#include "tests/support/check.h"

TEST(the_two_fits_minimise_different_errors) {
    const double bytes[] = {0, 1, 2};
    const double times[] = {1, 2, 4};
    fw_hockney ordinary = fw_hockney_fit(ARENA, bytes, times, 3, true);
    assert_near(ordinary.t0_us, 5.0 / 6, 1e-9);
    assert_near(ordinary.r_inf_MBps, 2.0 / 3, 1e-9);
    assert_near(ordinary.max_error_percent, 100.0 / 6, 1e-9);
    /* Weights of 16, 4 and 1 give 21 t0 + 6 s = 28 and 6 t0 + 8 s = 16. */
    fw_hockney relative = fw_hockney_fit(ARENA, bytes, times, 3, false);
    assert_near(relative.t0_us, 32.0 / 33, 1e-9);
    assert_near(relative.us_per_byte, 14.0 / 11, 1e-9);
}

TEST(latencies_give_their_mean_percentile_and_interval) {
    fw_latencies *latencies = fw_latencies_create(ARENA, 20000);
    for (fw_time i = 0; i < 20000; i++)
        fw_latencies_add(latencies, i, 1000 * (i + 1), (uint32_t)(i % 2));
    fw_latency_summary summary = fw_latencies_summary(latencies);
    assert_exactly(summary.mean, 1000 * 10000.5);
    assert_exactly(summary.mean_hops, 0.5);
    assert_near(summary.p99, 1000 * 19800.0, 0.004);
    /* These drift, so there are five batches. Means 4e6 apart have a variance of 40e12, and t(4) is
     * 2.776. */
    assert_true(summary.drifts);
    assert_near(summary.half_width, 2.776 * 1e6 * sqrt(40.0 / 5), 0.001);
}

static fw_backlog after_readings(double power) {
    fw_backlog backlog = {0};
    for (uint64_t created = 1000000; created <= 8000000; created *= 2)
        fw_backlog_read(&backlog, created,
                        created - (uint64_t)(50000 * pow((double)created / 1e6, power)));
    return backlog;
}

TEST(a_backlog_is_level_settling_or_growing) {
    assert_true(after_readings(0).level);
    assert_false(after_readings(0.5).level || after_readings(0.5).linear);
    assert_true(after_readings(1).linear);
}

RUN_TESTS(cmocka_unit_test(the_two_fits_minimise_different_errors),
          cmocka_unit_test(latencies_give_their_mean_percentile_and_interval),
          cmocka_unit_test(a_backlog_is_level_settling_or_growing))
