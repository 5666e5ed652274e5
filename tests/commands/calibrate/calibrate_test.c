/* Fitting logs, and calibrating machines on them. The logs are made from formulas, or from the
 * figures of real machines. */
#include "tests/support/program.h"
#include "tests/support/real_logs.h"

#include <stdlib.h>

/* Three protocols. The last has 12,000 MB/s. */
static double three_regimes(double bytes) {
    return bytes <= 128    ? 1.1 + bytes / 900
           : bytes <= 8192 ? 1.5 + bytes / 3000
                           : 7 + bytes / 12000;
}

static double one_regime(double bytes) {
    return 40 + bytes / 100;
}

static double in_memory(double bytes) {
    return 0.3 + bytes / (bytes <= 1 << 18 ? 9000 : 5000);
}

/* With noise of up to 1%, and `spike` times as slow at `spike_at`. */
static void save_log(const char *path, double (*time_us)(double), double largest, double spike_at,
                     double spike) {
    fw_text text = {0};
    fw_append(ARENA, &text, "# OSU MPI Latency Test v5.8\n# Size Latency (us)\n");
    for (int power = 0; ldexp(1, power) <= largest; power++) {
        double bytes = ldexp(1, power);
        fw_append(ARENA, &text, "%.0f %.3f\n", bytes,
                  time_us(bytes) * (1 + 0.01 * sin(7 * power)) * (bytes == spike_at ? spike : 1));
    }
    save(path, text.items);
}

static void save_stream(const char *path, double gap_us, double MBps) {
    fw_text text = {0};
    fw_append(ARENA, &text, "# OSU MPI Bandwidth Test v5.8\n# Size Bandwidth (MB/s)\n");
    for (int power = 0; power <= 22; power++)
        fw_append(ARENA, &text, "%.0f %.2f\n", ldexp(1, power),
                  fmin(ldexp(1, power) / gap_us, MBps));
    save(path, text.items);
}

static csv fit(const char *logs, const char *notice) {
    outcome run = shell("flitwise fit %s -o out --format csv", logs);
    assert_int_equal(run.status, 0);
    assert_contains(run.err, notice);
    return parse_csv(run.out);
}

TEST(t0_is_of_the_first_regime_and_r_inf_of_the_last) {
    save_log("log", three_regimes, 1 << 22, 0, 1);
    csv row = fit("log", "residuals.png");
    assert_near(number_in(row, 0, "t0_us"), 1.1, 0.01);
    assert_near(number_in(row, 0, "r_inf_MBps"), 12000, 0.01);
    assert_near(number_in(row, 0, "n_half_bytes"), 1.1 * 12000, 0.02);
    assert_near(number_in(row, 0, "half_rate_bytes"), 7 * 12000, 0.05);
    assert_true(number_in(row, 0, "max_error_percent") < 2);
    csv regimes = parse_csv(load("out/regimes.csv"));
    assert_int_equal(row_count(regimes), 3);
    assert_exactly(number_in(regimes, 2, "from_bytes"), 16384);
    assert_true(fabs(number_in(regimes, 1, "t0_us") - 1.5) < number_in(regimes, 1, "t0_ci_us"));
    assert_true(number_in(regimes, 1, "t0_ci_us") < 0.1);
}

TEST(noise_earns_no_regime) {
    save_log("log", one_regime, 1 << 22, 0, 1);
    assert_exactly(number_in(fit("log -q", ""), 0, "regimes"), 1);
}

TEST(a_single_outlier_is_named_and_moves_nothing) {
    static const double places[] = {1, 32, 256, 2048, 1 << 17, 1 << 21};
    for (size_t i = 0; i < FW_COUNT_OF(places); i++) {
        save_log("log", three_regimes, 1 << 22, places[i], i == 3 ? 0.6 : 1.6);
        csv row = fit("log", "single outliers");
        assert_string_equal(text_in(row, 0, "outliers"), fw_format(ARENA, "%.0f B", places[i]));
        assert_near(number_in(row, 0, "t0_us"), 1.1, 0.01);
        assert_near(number_in(row, 0, "r_inf_MBps"), 12000, 0.015);
    }
}

TEST(a_log_that_stops_early_gives_no_r_inf) {
    save_log("log", three_regimes, 1 << 16, 0, 1);
    csv row = fit("log", "cannot give r_inf");
    assert_near(number_in(row, 0, "t0_us"), 1.1, 0.01);
    assert_true(isnan(number_in(row, 0, "r_inf_MBps")) && isnan(number_in(row, 0, "n_half_bytes")));
    assert_int_equal(shell("flitwise calibrate log --machine infiniband-hdr").status, 2);
}

TEST(shared_memory_is_suspected_only_where_it_is) {
    save_log("log", in_memory, 1 << 22, 0, 1);
    fit("log", "look like shared memory");
    save_log("log", three_regimes, 1 << 22, 0, 1);
    assert_lacks(shell("flitwise fit log -o out").err, "shared memory");
}

TEST(a_streams_rate_is_kept_apart) {
    save_log("log", three_regimes, 1 << 22, 0, 1);
    save_stream("stream", 0.2, 20000);
    csv row = fit("stream log", "");
    assert_near(number_in(row, 0, "r_inf_MBps"), 12000, 0.01);
    assert_near(number_in(row, 0, "stream_MBps"), 20000, 0.001);
    row = fit("stream", "no ping-pong");
    assert_string_equal(text_in(row, 0, "benchmark"), "stream");
    assert_true(isnan(number_in(row, 0, "t0_us")));
    assert_contains(shell("flitwise calibrate stream --machine infiniband-hdr").err,
                    "gives no latency");
}

TEST(a_log_of_both_directions_gives_the_rate_each_way) {
    fw_text text = {0};
    fw_append(ARENA, &text, "Passing data in both directions simultaneously.\n");
    for (int i = 0; i < 8; i++) {
        double bytes = ldexp(1024, i);
        double us = 2 + bytes / 1000;
        fw_append(ARENA, &text, "%d: %.0f bytes 20 times --> %.2f Mbps in %.2f usec\n", i, bytes,
                  2 * 8 * bytes / us * 1e6 / 0x1p20, us);
    }
    save("log", text.items);
    csv row = fit("log", "");
    assert_string_equal(text_in(row, 0, "benchmark"), "both directions");
    assert_near(number_in(row, 0, "r_inf_MBps"), 1000, 0.01);
}

static const char *calibrate(const char *arguments) {
    outcome run = shell("flitwise calibrate %s > site.yaml", arguments);
    assert_int_equal(run.status, 0);
    return run.err;
}

static void assert_reproduces(double (*time_us)(double), double tolerance) {
    csv table = results_of("machine: site.yaml\nworkload: ping-pong\nsweep: {workload.size: [1, "
                           "100, 1000, 8192, 50000, 1 MiB]}\n",
                           "-q");
    for (size_t row = 0; row < row_count(table); row++)
        assert_near(number_in(table, row, "time_us"),
                    time_us(number_in(table, row, "workload.size [B]")), tolerance);
}

TEST(a_calibrated_machine_reproduces_the_log_within_3_percent_on_any_base) {
    static const char *const bases[] = {"infiniband-ndr", "slingshot", "tpu-v4",
                                        "fast-ethernet-cluster"};
    save_log("log", three_regimes, 1 << 22, 512, 2);
    for (size_t i = 0; i < FW_COUNT_OF(bases); i++) {
        const char *notices = calibrate(fw_format(ARENA, "log --machine %s", bases[i]));
        assert_contains(notices, "512 B");
        check_contains(notices, "link.bandwidth of", i == 3, __FILE__, __LINE__);
        assert_reproduces(three_regimes, 0.03);
    }
    assert_string_equal(shell("grep -E '^[ a-z_-]+: *[^ #]|- ' site.yaml | grep -vE '# "
                              "(fitted|assumed)' | cut -d: -f1")
                            .out,
                        "description\n");
}

TEST(a_base_that_is_a_file_and_its_sets_go_with_the_result) {
    save_log("log", one_regime, 1 << 20, 0, 1);
    save("my base.yaml",
         "topology: {kind: switch, nodes: 2}\nlink: {bandwidth: 1 GB/s, latency: 1 ms}\n");
    assert_contains(calibrate("log --machine 'my base.yaml' --set machine.topology.nodes=5"),
                    "delays are shortened");
    assert_reproduces(one_regime, 0.02);
    outcome run = shell("mkdir away && cp site.yaml away && cd away && flitwise check --machine "
                        "site.yaml --format csv");
    assert_exactly(number_in(parse_csv(run.out), 0, "nodes"), 5);
}

TEST(a_base_that_forwards_in_software_is_made_fast_enough) {
    save_log("log", one_regime, 1 << 20, 0, 1);
    assert_contains(calibrate("log --machine hypercluster"), "host.forwarding.bandwidth");
    assert_reproduces(one_regime, 0.03);
}

TEST(a_set_that_calibration_would_replace_is_refused) {
    save_log("log", one_regime, 1 << 16, 0, 1);
    calibrate("log --machine infiniband-hdr --set machine.router.delay=50ns");
    assert_contains(load("site.yaml"), "50ns");
    outcome run = shell(
        "flitwise calibrate log --machine infiniband-hdr --set machine.host.send_overhead=1us");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "calibration fits machine.host.send_overhead");
}

static void assert_comms1_agrees_with_fit(const char *log) {
    csv fitted = fit(log, "");
    csv simulated = results_of("machine: site.yaml\nworkload: comms1\n", "-q");
    assert_near(number_in(simulated, 0, "r_inf_MBps"), number_in(fitted, 0, "r_inf_MBps"), 0.01);
    assert_near(number_in(simulated, 0, "t0_us"), number_in(fitted, 0, "t0_us"), 0.03);
}

TEST(comms1_on_a_calibrated_machine_agrees_with_fit) {
    double (*const curves[])(double) = {three_regimes, one_regime, in_memory};
    for (size_t i = 0; i < FW_COUNT_OF(curves); i++) {
        save_log("log", curves[i], 1 << 22, 0, 1);
        calibrate("log --machine infiniband-hdr");
        assert_comms1_agrees_with_fit("log");
    }
}

TEST(a_log_without_short_messages_gives_no_t0_and_leaves_them_to_the_base) {
    static const char *const bases[] = {"infiniband-hdr", "myrinet-cluster"};
    const char *study = "workload: ping-pong\nsweep: {workload.size: [8, 64 KiB, 1 MiB]}\n";
    save_log("whole", three_regimes, 1 << 22, 0, 1);
    shell("sed 3,18d whole > log");
    csv row = fit("log", "cannot give t0");
    assert_true(isnan(number_in(row, 0, "t0_us")) && isnan(number_in(row, 0, "n_half_bytes")));
    for (size_t i = 0; i < FW_COUNT_OF(bases); i++) {
        assert_contains(calibrate(fw_format(ARENA, "log --machine %s", bases[i])),
                        "below 65536 B keep the base's costs");
        csv base = results_of(study, "-q --machine %s", bases[i]);
        csv site = results_of(study, "-q --machine site.yaml");
        assert_near(number_in(site, 0, "time_us"), number_in(base, 0, "time_us"), 0.05);
        assert_near(number_in(site, 1, "time_us"), three_regimes(1 << 16), 0.02);
        assert_near(number_in(site, 2, "time_us"), three_regimes(1 << 20), 0.02);
    }
}

static double falling(double bytes) {
    return 50 - bytes / 1e5;
}

TEST(a_poor_fit_is_noticed) {
    save_log("log", falling, 1 << 22, 0, 1);
    fit("log", "the regimes miss this ping-pong");
}

TEST(a_stream_sets_the_wires_rate_and_the_processors_share) {
    save_log("log", three_regimes, 1 << 22, 0, 1);
    save_stream("stream", 0.2, 20000);
    calibrate("log stream --machine infiniband-ndr");
    assert_reproduces(three_regimes, 0.03);
    csv table = results_of("machine: site.yaml\nworkload: {kind: stream, window: 64}\nsweep: "
                           "{workload.size: [8, 256 KiB]}\nfidelity: flow\n",
                           "-q");
    assert_near(number_in(table, 0, "time_us"), 0.2, 0.1);
    assert_near(number_in(table, 1, "rate_MBps"), 20000, 0.05);
}

/* LogGP's o, with a break at 1 KiB that the ping-pong `three_regimes` does not have. */
static double overhead_us(double bytes) {
    return bytes <= 1024 ? 0.15 : 0.25 + bytes / 20000;
}

/* The time for each of 64 messages and a reply, on a link of 12,000 MB/s. */
static double logp_stream(double bytes) {
    double gap_us = fmax(bytes <= 8192 ? overhead_us(bytes) : 0, bytes / 12000);
    return (63 * gap_us + three_regimes(bytes) + three_regimes(4)) / 64;
}

TEST(a_ping_pong_and_a_stream_give_back_the_overhead_that_they_were_made_from) {
    save_log("log", three_regimes, 1 << 20, 0, 1);
    fw_text text = {0};
    fw_append(ARENA, &text, "# OSU MPI Bandwidth Test v5.8\n# Size Bandwidth (MB/s)\n");
    for (int bytes = 1; bytes <= 1 << 20; bytes *= 2)
        fw_append(ARENA, &text, "%d %.3f\n", bytes, bytes / logp_stream(bytes));
    save("stream", text.items);
    calibrate("log stream --machine infiniband-hdr");
    assert_reproduces(three_regimes, 0.03);
    csv table = results_of("machine: site.yaml\nworkload: {kind: stream, window: 1000}\nsweep: "
                           "{workload.size: [8, 700, 3000]}\nfidelity: flow\n",
                           "-q");
    for (size_t row = 0; row < 3; row++)
        assert_near(number_in(table, row, "time_us"),
                    overhead_us(number_in(table, row, "workload.size [B]")), 0.04);
}

TEST(a_stream_that_is_slower_than_the_ping_pong_is_met_too) {
    save_log("log", three_regimes, 1 << 20, 0, 1);
    save_stream("stream", 0.2, 7000);
    calibrate("log stream --machine infiniband-hdr");
    assert_reproduces(three_regimes, 0.03);
    csv table = results_of(
        "machine: site.yaml\nworkload: {kind: stream, size: 1 MiB}\nfidelity: flow\n", "-q");
    assert_near(number_in(table, 0, "rate_MBps"), 7000, 0.03);
}

static double percent_after(const char *text, const char *words) {
    assert_contains(text, words);
    return strtod(strstr(text, words) + strlen(words), NULL);
}

TEST(a_streams_error_is_stated_as_expect_finds_it) {
    save_log("log", three_regimes, 1 << 22, 0, 1);
    save_stream("stream", 0.2, 20000);
    double stated =
        percent_after(calibrate("log stream --machine infiniband-ndr"), "stream's mean error is ");
    save("study.yaml", "machine: site.yaml\nworkload: stream\nfidelity: flow\nfigures: []\n"
                       "expect: {log: stream, column: time_us, tolerance: 1000%}\n");
    csv summary = parse_csv(
        shell("flitwise run study.yaml -q -o out > table && cat out/comparison_summary.csv").out);
    assert_true(fabs(stated - number_in(summary, 0, "mean_error_percent")) < 0.1);
}

/* The smallest latency and the rate at the largest size are read off the logs. */
TEST(real_logs_are_reproduced_within_4_percent_on_average_and_15_at_worst) {
    static const struct {
        const char *name;
        double least_us, largest, last_us;
    } logs[] = {{.name = "ib100-osu", .least_us = 0.97, .largest = 4194304, .last_us = 346.79},
                {.name = "ib100-imb", .least_us = 0.98, .largest = 4194304, .last_us = 348.15},
                {.name = "roce25", .least_us = 1.37, .largest = 4194304, .last_us = 1376.96},
                {.name = "slingshot", .least_us = 2.99, .largest = 4194304, .last_us = 181.46},
                {.name = "gce-ethernet", .least_us = 31.74, .largest = 4194304, .last_us = 3439.7},
                {.name = "lassen", .least_us = 1.16, .largest = 4194304, .last_us = 308.4},
                {.name = "azure", .least_us = 1.57, .largest = 4194304, .last_us = 176.8},
                {.name = "netpipe", .least_us = 27.6, .largest = 8388611, .last_us = 13895}};
    for (size_t i = 0; i < FW_COUNT_OF(logs); i++) {
        save("log", real_log(logs[i].name));
        const char *notices = calibrate("log --machine infiniband-hdr");
        assert_true(percent_after(notices, "machine is within ") <= 4 &&
                    percent_after(notices, "on average, and ") <= 15);
        csv table = results_of("machine: site.yaml\nworkload: ping-pong\n",
                               "-q --set 'sweep.workload.size=[1, %.0f]'", logs[i].largest);
        assert_near(number_in(table, 0, "time_us"), logs[i].least_us, 0.05);
        assert_near(number_in(table, 1, "time_us"), logs[i].last_us, 0.05);
        assert_comms1_agrees_with_fit("log");
    }
}

TEST(cables_between_switches_follow_a_slower_log_unless_they_are_set) {
    save_log("slow.out", one_regime, 1 << 22, 0, 1);
    outcome run = shell("flitwise calibrate slow.out --machine infiniband-hdr");
    assert_contains(run.err, "link.bandwidth is lowered");
    const char *cables = strstr(run.out, "\nlink:\n  bandwidth:");
    assert_non_null(cables);
    /* Headers add a little to the log's 100 MB/s. */
    assert_near(strtod(strstr(cables, "bandwidth:") + strlen("bandwidth:"), NULL), 100, 0.05);
    run = shell(
        "flitwise calibrate slow.out --machine infiniband-hdr --set machine.link.bandwidth=25GB/s");
    assert_lacks(run.err, "is lowered");
    assert_contains(run.out, "25GB/s");
}

RUN_TESTS(
    cmocka_unit_test(a_log_of_both_directions_gives_the_rate_each_way),
    cmocka_unit_test(cables_between_switches_follow_a_slower_log_unless_they_are_set),
    cmocka_unit_test(t0_is_of_the_first_regime_and_r_inf_of_the_last),
    cmocka_unit_test(noise_earns_no_regime),
    cmocka_unit_test(a_single_outlier_is_named_and_moves_nothing),
    cmocka_unit_test(a_log_that_stops_early_gives_no_r_inf),
    cmocka_unit_test(shared_memory_is_suspected_only_where_it_is),
    cmocka_unit_test(a_streams_rate_is_kept_apart),
    cmocka_unit_test(a_calibrated_machine_reproduces_the_log_within_3_percent_on_any_base),
    cmocka_unit_test(a_base_that_is_a_file_and_its_sets_go_with_the_result),
    cmocka_unit_test(a_base_that_forwards_in_software_is_made_fast_enough),
    cmocka_unit_test(a_set_that_calibration_would_replace_is_refused),
    cmocka_unit_test(comms1_on_a_calibrated_machine_agrees_with_fit),
    cmocka_unit_test(a_log_without_short_messages_gives_no_t0_and_leaves_them_to_the_base),
    cmocka_unit_test(a_poor_fit_is_noticed),
    cmocka_unit_test(a_stream_sets_the_wires_rate_and_the_processors_share),
    cmocka_unit_test(a_ping_pong_and_a_stream_give_back_the_overhead_that_they_were_made_from),
    cmocka_unit_test(a_stream_that_is_slower_than_the_ping_pong_is_met_too),
    cmocka_unit_test(a_streams_error_is_stated_as_expect_finds_it),
    cmocka_unit_test(real_logs_are_reproduced_within_4_percent_on_average_and_15_at_worst))
