/* Jumps over periods change no result, and save the work that they should.
 *
 * FLITWISE_TEST_STUDIES sets the number of random studies, and FLITWISE_TEST_SEED the first seed.
 */
#include "study/point/cost.h"
#include "tests/support/check.h"
#include "tests/support/hidden_counters.h"
#include "tests/support/invariants.h"
#include "tests/support/program.h"
#include "tests/support/random_study.h"
#include "workloads/workloads.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef FW_SANITIZED
enum { USUAL_STUDIES = 40 };
#else
enum { USUAL_STUDIES = 80 };
#endif
enum { MOST_FLITS = 300000, MOST_MESSAGES = 30000 };

static const fw_jumps all_jumps = {.in_messages = true, .in_loops = true};

typedef struct {
    trial trial;
    fw_jumps jumps;
    bool is_limited; /* a costly study is not simulated */
} run;

static bool simulate(fw_context *context, void *argument) {
    run *r = argument;
    fw_point *point = (fw_point *)prepare_random_study(context, (fw_names){0});
    if (!point || (r->is_limited && (fw_point_flits(point) > MOST_FLITS ||
                                     fw_point_messages(point) > MOST_MESSAGES)))
        return false;
    point->jumps = &r->jumps;
    r->trial.point = point;
    return fw_point_simulate(context, point, &context->arena, &r->trial.findings);
}

static bool runs_agree(fw_context *verdict, const run *a, const run *b) {
    return runs_are_equal(verdict, &a->trial, &b->trial) &&
           (a->trial.context.status != FW_OK ||
            hidden_counters(a->jumps.fabric) == hidden_counters(b->jumps.fabric) ||
            fw_fail(verdict, FW_ERROR, "the counts of tails or of messages differ"));
}

/* Runs the saved study with `jumps`, and then with none. Returns the work of the second run. */
static uint64_t compare(fw_jumps *jumps, bool is_limited, const char *study) {
    run runs[] = {{.trial.sets = {"jumps"}, .jumps = *jumps, .is_limited = is_limited},
                  {.trial.sets = {"no jumps", "no jumps"}}};
    fw_context verdict = {0};
    fw_protect(&runs[0].trial.context, simulate, &runs[0]);
    *jumps = runs[0].jumps;
    if (!is_limited && runs[0].trial.context.status != FW_OK)
        fail_msg("%s\n%s", study, runs[0].trial.context.failure.text);
    if (!is_limited || jumps->over_packets || jumps->over_iterations) {
        fw_protect(&runs[1].trial.context, simulate, &runs[1]);
        if (!runs_agree(&verdict, &runs[0], &runs[1])) {
            fputs(study, stderr);
            fail_msg("%s", verdict.failure.text);
        }
    }
    fw_arena_free(&runs[0].trial.context.arena);
    fw_arena_free(&runs[1].trial.context.arena);
    return runs[1].jumps.work;
}

static uint64_t setting(const char *name, uint64_t fallback) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : fallback;
}

/* Returns the share of the studies that have jumped in the way that `rules` invite. */
static double compare_random_studies(const fw_plugin *const *workloads, const grammar_rule *rules,
                                     bool counts_loops) {
    uint64_t first = setting("FLITWISE_TEST_SEED", 0);
    uint64_t count = setting("FLITWISE_TEST_STUDIES", USUAL_STUDIES);
    uint64_t jumped = 0;
    for (uint64_t seed = first; seed - first < count; seed++) {
        fw_arena arena = {0};
        const char *study = draw_study_among(&arena, seed, workloads, rules).text;
        fw_jumps jumps = all_jumps;
        jumps.is_eager = true;
        compare(&jumps, true, fw_format(&arena, "FLITWISE_TEST_SEED=%" PRIu64 "\n%s", seed, study));
        jumped += (counts_loops ? jumps.over_iterations : jumps.over_packets) > 0;
        fw_arena_free(&arena);
    }
    print_message("%" PRIu64 " of %" PRIu64 " studies jumped.\n", jumped, count);
    return (double)jumped / (double)count;
}

TEST(jumps_in_random_long_messages_change_no_result) {
    const fw_plugin *const workloads[] = {&fw_messages.about, &fw_ping_pong.about,
                                          &fw_comms2.about,   &fw_streaming.about,
                                          &fw_ring.about,     &fw_permutation.about,
                                          &fw_halo.about,     &fw_collective_benchmark.about,
                                          &fw_io.about,       NULL};
    const grammar_rule rules[] = {
        {"size", "<<1..300>|<5000..40000>|<5000..40000>|<40000..400000>> B"},
        {"sizes", "sizes: [<5000..20000> B, <20001..200000> B], "},
        {"placed_alone", "ranks: <2|2|3|4|$all_ranks>, $placement"},
        {0}};
    assert_true(compare_random_studies(workloads, rules, false) > 0.1);
}

TEST(jumps_in_random_loops_change_no_result) {
    const fw_plugin *const workloads[] = {&fw_ping_pong.about,
                                          &fw_comms1.about,
                                          &fw_comms3.about,
                                          &fw_streaming.about,
                                          &fw_sendrecv_shift.about,
                                          &fw_permutation.about,
                                          &fw_halo.about,
                                          &fw_collective_benchmark.about,
                                          &fw_collective_benchmark.about,
                                          &fw_synch1.about,
                                          &fw_nas.about,
                                          NULL};
    const grammar_rule rules[] = {
        {"repeats", "repeats: <<8..40>|<40..300>>, "},
        {"vector", "<$size|$size|<5000..50000> B>"},
        {"placed_alone", "ranks: <2|3|4|4|$all_ranks>, $placement"},
        {"nas", "kernel: <mg|cg, iterations: <1..5>|ft|is|<lu|sp|bt>, iterations: <6..20>|lu>, "
                "<20%compute: false, >ranks: <1|4|4>, $placement"},
        {0}};
    assert_true(compare_random_studies(workloads, rules, true) > 0.1);
}

/* The share of a study's work that jumps leave to be simulated. */
static double share_simulated(const char *machine, const char *workload, fw_jumps *jumps) {
    const char *study = fw_format(ARENA, "machine: {%s}\nworkload: {%s}\n", machine, workload);
    save(RANDOM_STUDY_FILE, study);
    *jumps = all_jumps;
    uint64_t all = compare(jumps, false, study);
    return (double)jumps->work / (double)all;
}

#define TIMES                                     \
    "link: {bandwidth: 1 GB/s, latency: 13 ns}, " \
    "host: {send_overhead: 310 ns, receive_overhead: 170 ns, speed: 1 Gflop/s}"
#define TORUS                                  \
    "topology: {kind: torus, shape: [4, 4]}, " \
    "packet: {flit: 32 B, header: 8 B, payload: 56 B}, " TIMES

TEST(long_messages_are_mostly_skipped_under_every_switching) {
    const char *const switchings[] = {"wormhole", "cut-through", "store-and-forward", "hybrid"};
    const char *const workloads[] = {"kind: ping-pong, size: 1 MiB",
                                     "kind: ring, size: 256 KiB, ranks: 8"};
    fw_jumps jumps;
    for (size_t i = 0; i < FW_COUNT_OF(switchings); i++)
        for (size_t n = 0; n < FW_COUNT_OF(workloads); n++)
            assert_true(share_simulated(fw_format(ARENA, TORUS ", switching: %s", switchings[i]),
                                        workloads[n], &jumps) < 0.05);
}

TEST(repeats_are_mostly_skipped) {
    fw_jumps jumps;
    assert_true(share_simulated(TORUS, "kind: ping-pong, size: 8 B, repeats: 10000", &jumps) <
                0.05);
    assert_true(share_simulated("topology: {kind: switch, nodes: 16}, " TIMES,
                                "kind: synch1, repeats: 1000", &jumps) < 0.05);
}

TEST(the_inner_loop_of_cg_is_skipped_within_its_iterations) {
    fw_jumps jumps;
    assert_true(share_simulated("topology: {kind: switch, nodes: 16}, switching: cut-through, "
                                "packet: {flit: 512 B, payload: 4 KiB}, " TIMES,
                                "kind: nas, kernel: cg, class: S", &jumps) < 0.1);
    assert_true(jumps.over_iterations > 2);
}

TEST(routes_that_are_drawn_do_not_jump_and_their_search_costs_little) {
    fw_jumps jumps;
    assert_exactly(share_simulated(TORUS ", routing: valiant",
                                   "kind: ping-pong, size: 128 KiB, repeats: 10", &jumps),
                   1);
    assert_true(jumps.search_share < 0.03);
}

/* The long messages are striped and follow each other. The short ones leave by two adapters, and
 * reach one node together. */
TEST(a_tie_after_a_jump_has_the_run_made_again) {
    fw_jumps jumps;
    share_simulated(
        "topology: {kind: switch, nodes: 2}, link: {bandwidth: 1 GB/s}, "
        "packet: {flit: 32 B, header: 8 B, payload: 56 B}, "
        "host: {processors: 2, channels: 4, adapter: {per_rank: 2, stripe_size: 256 B}, "
        "shared_memory: {bandwidth: 1 GB/s}}",
        "kind: comms3, ranks: 3, sizes: [512 B, 8 B], repeats: 200", &jumps);
    assert_true(jumps.over_iterations > 0);
    assert_false(jumps.in_loops);
}

RUN_TESTS(cmocka_unit_test(jumps_in_random_long_messages_change_no_result),
          cmocka_unit_test(jumps_in_random_loops_change_no_result),
          cmocka_unit_test(long_messages_are_mostly_skipped_under_every_switching),
          cmocka_unit_test(repeats_are_mostly_skipped),
          cmocka_unit_test(the_inner_loop_of_cg_is_skipped_within_its_iterations),
          cmocka_unit_test(a_tie_after_a_jump_has_the_run_made_again),
          cmocka_unit_test(routes_that_are_drawn_do_not_jump_and_their_search_costs_little))
