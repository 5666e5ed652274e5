/* How the flow engine's streams, scales and samples meet each other, against formulas. */
#include "tests/support/program.h"

#include "model/base/random.h"

/* Nodes 0 and 1 have one link of 1 GB/s to nodes 2 and 3. */
#define BOTTLENECK                                                                            \
    "machine: {topology: {kind: mesh, shape: [2], nodes_per_router: 2}, link: {bandwidth: 1 " \
    "GB/s}, switching: cut-through}\nfidelity: flow\n"

static const char *message(int from, double bytes, double at_us) {
    return fw_format(ARENA, "{from: %d, to: %d, size: %.0f B, at: %.0f us}, ", from, from + 2,
                     bytes, at_us);
}

static csv messages_of(const char *list) {
    results_of(fw_format(ARENA, BOTTLENECK "workload: {kind: messages, send: [%s]}\n", list), "-q");
    return parse_csv(load("out/messages.csv"));
}

static double most_link_bytes(void) {
    csv links = parse_csv(load("out/links.csv"));
    double most = 0;
    for (size_t row = 0; row < row_count(links); row++)
        most = FW_MAX(most, number_in(links, row, "bytes"));
    return most;
}

/* The short one is a stream or packets, in the long one's scale or in a finer one. */
TEST(two_messages_on_a_link_each_end_later_by_the_shorter_ones_time) {
    const double longer = 64e6;
    for (int halvings = 0; halvings <= 12; halvings += 2) {
        double shorter = longer / (1 << halvings);
        double at_us = halvings ? 1000 : 0;
        csv table = messages_of(
            fw_format(ARENA, "%s%s", message(0, longer, 0), message(1, shorter, at_us)));
        assert_near(number_in(table, 0, "received_us"), (longer + shorter) / 1000, 0.005);
        assert_near(number_in(table, 1, "received_us") - at_us, 2 * shorter / 1000, 0.1);
        assert_near(most_link_bytes(), longer + shorter, 1e-4);
    }
}

/* The short ones reserve the link, and then go as packets that are too few to join the long one. */
TEST(a_stream_is_delayed_once_by_the_packets_that_pass_it) {
    enum { SHORT_MESSAGES = 500 };
    const char *list = message(0, 8e6, 0);
    for (int i = 0; i < SHORT_MESSAGES; i++)
        list = fw_format(ARENA, "%s%s", list, message(1, 2048, 0));
    assert_near(number_in(messages_of(list), 0, "received_us"),
                (8e6 + SHORT_MESSAGES * 2048) / 1000, 0.005);
}

/* Each step has 10 ms. In steps 30 to 59 both nodes send, and in the others only the first. */
TEST(a_repeated_message_is_not_replayed_once_its_company_changes) {
    enum { STEPS = 90 };
    const char *list = "";
    for (int step = 0; step < STEPS; step++)
        list = fw_format(ARENA, "%s%s", list, message(0, 1e6, 1e4 * step));
    for (int step = 0; step < STEPS; step++)
        list = fw_format(ARENA, "%s%s", list,
                         message(1, 1e6, 1e4 * step + (step / 30 == 1 ? 0 : 5000)));
    csv table = messages_of(list);
    for (int step = 0; step < STEPS; step++)
        assert_near(number_in(table, (size_t)step, "received_us") - 1e4 * step,
                    step / 30 == 1 ? 2000 : 1000, 0.04);
    assert_near(most_link_bytes(), 2e6 * STEPS, 1e-4);
}

#define SIXTEEN_PAIRS                                                                          \
    "machine: {topology: {kind: mesh, shape: [2], nodes_per_router: 16}, link: {bandwidth: 1 " \
    "GB/s}, switching: cut-through}\nfidelity: flow\nworkload: {kind: messages, send: [%s]}\n"

static double last_arrival(csv table, size_t first, size_t count) {
    double last = 0;
    for (size_t row = first; row < first + count; row++)
        last = FW_MAX(last, number_in(table, row, "received_us"));
    return last;
}

TEST(a_replayed_step_takes_the_time_of_all_its_bytes_when_senders_come_and_go) {
    static const size_t senders[] = {4, 7, 3};
    enum { STEPS = 60, PHASE = 20 };
    fw_text list = {0};
    for (size_t step = 0; step < STEPS; step++)
        for (size_t node = 0; node < senders[step / PHASE]; node++)
            fw_append(ARENA, &list, "{from: %zu, to: %zu, size: 100 kB, at: %zu ms}, ", node,
                      node + 16, step);
    results_of(fw_format(ARENA, SIXTEEN_PAIRS, list.items), "-q");
    csv table = parse_csv(load("out/messages.csv"));
    for (size_t step = 0, row = 0; step < STEPS; step++) {
        size_t count = senders[step / PHASE];
        assert_near(last_arrival(table, row, count) - 1000.0 * (double)step, 100.0 * (double)count,
                    0.02);
        row += count;
    }
}

TEST(short_messages_from_one_node_get_a_ninth_of_a_link_beside_eight_long_ones) {
    enum { LONG = 8, SHORT = 30 };
    fw_text list = {0};
    for (int i = 0; i < LONG + SHORT; i++)
        fw_append(ARENA, &list, "{from: %d, to: %d, size: %s}, ", FW_MIN(i, LONG),
                  FW_MIN(i, LONG) + 16, i < LONG ? "2 MB" : "512 B");
    results_of(fw_format(ARENA, SIXTEEN_PAIRS, list.items), "-q");
    assert_near(last_arrival(parse_csv(load("out/messages.csv")), LONG, SHORT),
                (LONG + 1) * SHORT * 0.512, 0.02);
}

TEST(replays_load_the_links_that_their_packets_would_take) {
    csv table = results_of("machine: slingshot\nworkload: {kind: shift, size: 64 KiB, offset: 37, "
                           "placement: random, repeats: 100}\nsweep: {fidelity: [flit, flow]}\n",
                           "-q");
    assert_near(number_in(table, 1, "busiest_link_percent"),
                number_in(table, 0, "busiest_link_percent"), 0.15);
}

TEST(many_repeats_of_a_contended_step_take_what_they_do_at_flit_fidelity) {
    csv table = results_of(
        "machine: {topology: {kind: fat-tree, nodes: 32, radix: 12, taper: 2}, switching: "
        "cut-through, link: {bandwidth: 1 GB/s, latency: 50 ns}}\n"
        "workload: {kind: halo, size: 8 KiB, repeats: 60, placement: random}\n"
        "sweep: {machine.routing: [d-mod-k, adaptive], fidelity: [flit, flow]}\n",
        "-q");
    for (size_t row = 0; row < 4; row += 2) {
        assert_near(number_in(table, row + 1, "time_us"), number_in(table, row, "time_us"), 0.06);
        assert_near(number_in(table, row + 1, "busiest_link_percent"),
                    number_in(table, row, "busiest_link_percent"), 0.1);
    }
}

/* Its routes are chosen by load, so it goes as large packets and not as a stream. */
TEST(a_message_that_is_stored_and_forwarded_keeps_its_slowest_link_busy) {
    csv table = results_of(
        "machine: {topology: {kind: fat-tree, nodes: 16, radix: 8}, routing: adaptive, switching: "
        "store-and-forward, link: {bandwidth: 1 GB/s}, links: {host: {bandwidth: 400 MB/s}}, "
        "packet: {flit: 64 B}, router: {buffer: 64 flits, virtual_channels: 1}}\nfidelity: flow\n"
        "workload: {kind: ping-pong, between: [2, 7], size: 4 MB}\n",
        "-q");
    assert_near(number_in(table, 0, "time_us"), 4e6 / 400, 0.03);
}

/* Each job has half of a mesh, which minimal routes never leave. */
TEST(jobs_that_share_no_link_do_not_change_each_others_times_at_all) {
    static const char *const sizes[] = {"100 B", "3 KiB", "70 KiB", "5 MiB"};
    for (size_t i = 0; i < FW_COUNT_OF(sizes) * FW_COUNT_OF(sizes); i++) {
        csv table = results_of(
            fw_format(
                ARENA,
                "machine: {topology: {kind: mesh, shape: [4, 4]}, link: {bandwidth: 1 GB/s, "
                "latency: 30 ns}, packet: {flit: 64 B}, host: {eager_limit: 16 KiB}}\n"
                "fidelity: flow\nfigures: []\nworkload: {kind: jobs, jobs: [\n"
                "  {kind: collective, operation: alltoall, ranks: 8, size: %s, repeats: 11},\n"
                "  {kind: halo, dimensions: 3, ranks: 8, size: %s, repeats: 11}]}\n"
                "sweep: {machine.routing: [dimension-order, adaptive]}\n",
                sizes[i / FW_COUNT_OF(sizes)], sizes[i % FW_COUNT_OF(sizes)]),
            "-q");
        for (size_t row = 0; row < 2; row++) {
            assert_true(number_in(table, row, "job_0_slowdown") == 1);
            assert_true(number_in(table, row, "job_1_slowdown") == 1);
        }
    }
}

enum { KINDS = 8, ROUNDS = 12 };

/* Messages of 8 B to 512 KiB among eight nodes, each repeated every 300 us or so. */
static const char *drawn_messages(uint64_t seed, int first_node) {
    const char *list = "";
    for (uint64_t i = 0; i < (uint64_t)KINDS * ROUNDS; i++) {
        uint64_t kind = fw_hash(fw_hash(seed, (uint64_t)first_node), i % KINDS);
        int from = (int)(kind % 8);
        int to = (from + 1 + (int)(kind / 8 % 7)) % 8;
        int late_us = fw_hash(kind, i) % 2 ? (int)(fw_hash(i, kind) % 300) : 0;
        list = fw_format(ARENA, "%s{from: %d, to: %d, size: %d B, at: %d us}, ", list,
                         first_node + from, first_node + to, 8 << (kind / 56 % 17),
                         (int)(i / KINDS) * 300 + late_us);
    }
    return list;
}

static csv on_two_channels(const char *list, const char *more) {
    results_of(fw_format(ARENA,
                         "machine: {topology: {kind: mesh, shape: [4, 4]}, routing: adaptive, "
                         "link: {bandwidth: 1 GB/s, latency: 20 ns}, packet: {flit: 64 B}, host: "
                         "{channels: 2}}\nfidelity: flow\nfigures: []\n"
                         "workload: {kind: messages, send: [%s%s]}\n",
                         list, more),
               "-q");
    return parse_csv(load("out/messages.csv"));
}

TEST(messages_of_mixed_sizes_do_not_feel_those_in_the_other_half_of_a_mesh) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        csv alone = on_two_channels(drawn_messages(seed, 0), "");
        csv both = on_two_channels(drawn_messages(seed, 0), drawn_messages(seed, 8));
        for (size_t row = 0; row < row_count(alone); row++)
            assert_true(number_in(alone, row, "received_us") ==
                        number_in(both, row, "received_us"));
    }
}

RUN_TESTS(
    cmocka_unit_test(a_replayed_step_takes_the_time_of_all_its_bytes_when_senders_come_and_go),
    cmocka_unit_test(short_messages_from_one_node_get_a_ninth_of_a_link_beside_eight_long_ones),
    cmocka_unit_test(replays_load_the_links_that_their_packets_would_take),
    cmocka_unit_test(two_messages_on_a_link_each_end_later_by_the_shorter_ones_time),
    cmocka_unit_test(a_stream_is_delayed_once_by_the_packets_that_pass_it),
    cmocka_unit_test(a_repeated_message_is_not_replayed_once_its_company_changes),
    cmocka_unit_test(many_repeats_of_a_contended_step_take_what_they_do_at_flit_fidelity),
    cmocka_unit_test(a_message_that_is_stored_and_forwarded_keeps_its_slowest_link_busy),
    cmocka_unit_test(jobs_that_share_no_link_do_not_change_each_others_times_at_all),
    cmocka_unit_test(messages_of_mixed_sizes_do_not_feel_those_in_the_other_half_of_a_mesh))
