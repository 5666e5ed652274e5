/* Runs a microbenchmark's step at each message size, times it, and chooses automatic sizes. */
#include "workloads/benchmarks/stopwatch.h"

#include "workloads/runtime/reach.h"
#include "workloads/workloads.h"

#include <gsl/gsl_statistics.h>
#include <math.h>
#include <string.h>

typedef struct {
    size_t size;
    int64_t steps;
} progress;

typedef struct {
    fw_benchmark benchmark;
    progress *ranks;
    fw_time *starts, *ends; /* by size */
    double *spent_us;       /* by size, summed over the ranks */
    double last_protocol;   /* the platform's if the sizes were given, and otherwise zero */
    size_t most_sizes;      /* before automatic ones are cut short */
    fw_loops loops;
} stopwatch;

/* Automatic sizes may always grow to USUAL_SIZE, and between two nodes they always do. They grow
 * further while a step has at most MOST_PACKETS packets, and a message at most an eighth of
 * that. */
enum { FIRST_SIZE = 8, USUAL_SIZE = 65536, MOST_PACKETS = 1 << 22, MOST_SIZES = 64 };
enum { SEND, PUT, GET };

const char *const fw_transfer_names[] = {"send", "put", "get", NULL};

void fw_push_transfers(const fw_benchmark *benchmark, uint32_t to, uint32_t from, uint32_t tag,
                       uint64_t bytes, fw_arena *arena, fw_operations *out) {
    if (from != FW_NONE && benchmark->transfer != PUT)
        FW_PUSH(arena, *out,
                (fw_operation){.kind = benchmark->transfer == GET ? FW_OP_GET : FW_OP_RECEIVE,
                               .peer = from,
                               .tag = tag,
                               .bytes = bytes});
    if (to != FW_NONE && benchmark->transfer != GET)
        FW_PUSH(arena, *out,
                (fw_operation){.kind = benchmark->transfer == PUT ? FW_OP_PUT : FW_OP_SEND,
                               .peer = to,
                               .tag = tag,
                               .bytes = bytes});
}

uint32_t fw_push_window(const fw_benchmark *benchmark, uint32_t rank, uint32_t window,
                        bool both_directions, uint64_t bytes, fw_arena *arena, fw_operations *out) {
    uint32_t pairs = benchmark->ranks / 2;
    bool is_first = rank < pairs;
    uint32_t peer = is_first ? rank + pairs : rank - pairs;
    for (uint32_t i = 0; (!is_first || both_directions) && i < window; i++)
        fw_push_transfers(benchmark, FW_NONE, peer, 0, bytes, arena, out);
    for (uint32_t i = 0; (is_first || both_directions) && i < window; i++)
        fw_push_transfers(benchmark, peer, FW_NONE, 0, bytes, arena, out);
    FW_PUSH(arena, *out, (fw_operation){.kind = FW_OP_WAIT});
    return peer;
}

void fw_shift(const fw_benchmark *benchmark, uint32_t rank, uint64_t bytes, fw_arena *arena,
              fw_operations *out) {
    uint32_t ranks = benchmark->ranks;
    uint32_t distance = benchmark->distance % ranks;
    fw_push_transfers(benchmark, (rank + distance) % ranks, (rank + ranks - distance) % ranks, 0,
                      bytes, arena, out);
    FW_PUSH(arena, *out, (fw_operation){.kind = FW_OP_WAIT});
}

void fw_double_until_level(fw_arena *arena, const fw_platform *platform, double senders,
                           fw_benchmark *benchmark) {
    fw_size_scales scales = platform->scales;
    double messages = fmax(senders * (senders + 1), 8);
    double largest = fmax(MOST_PACKETS * scales.payload / messages, USUAL_SIZE);
    largest = fmin(largest, fmax(scales.sure_room / senders, USUAL_SIZE));
    int64_t *sizes = FW_NEW(arena, int64_t, MOST_SIZES);
    size_t count = 0;
    for (int64_t size = FIRST_SIZE; (double)size <= fmin(largest, (double)platform->message_limit);
         size *= 2)
        sizes[count++] = size;
    benchmark->sizes = (fw_list){sizes, count};
    double settled =
        fmax(fmax(scales.last_protocol, scales.payload), senders > 1 ? 0 : USUAL_SIZE / 8.0);
    benchmark->level_from = fmin(settled, largest / 8);
    benchmark->ends_at_limit = largest >= (double)platform->message_limit;
}

static double size_at(const fw_benchmark *benchmark, size_t size) {
    return (double)((const int64_t *)benchmark->sizes.items)[size];
}

static double rate_at(const stopwatch *watch, size_t size) {
    return size_at(&watch->benchmark, size) / fw_stopwatch_step_us(watch, size);
}

/* Whether the rate has levelled off: the last three sizes are past every change of protocol, and
 * their rates are within 2%. Under Hockney's model the last rate is then within 0.7% of r_inf. */
static bool is_level(const stopwatch *watch, size_t done) {
    if (done < 3 || size_at(&watch->benchmark, done - 3) <= watch->benchmark.level_from)
        return false;
    const double rates[] = {rate_at(watch, done - 3), rate_at(watch, done - 2),
                            rate_at(watch, done - 1)};
    return gsl_stats_max(rates, 1, 3) < 1.02 * gsl_stats_min(rates, 1, 3);
}

static void next(void *state, uint32_t rank, fw_time now, fw_arena *arena, fw_operations *out) {
    stopwatch *watch = state;
    const fw_benchmark *benchmark = &watch->benchmark;
    progress *at = &watch->ranks[rank];
    if (at->steps == benchmark->repeats) {
        watch->ends[at->size] = now;
        watch->spent_us[at->size] += (double)(now - watch->starts[at->size]) / FW_US;
        *at = (progress){.size = at->size + 1};
        if (at->size < benchmark->sizes.count)
            FW_PUSH(arena, *out, (fw_operation){.kind = FW_OP_SETTLE});
        return;
    }
    if (at->steps == 0 && benchmark->level_from > 0 && is_level(watch, at->size))
        watch->benchmark.sizes.count = at->size;
    if (at->size == benchmark->sizes.count)
        return;
    if (rank == 0)
        fw_begin_iteration(&watch->loops, FW_OUTER_LOOP, (uint64_t)at->steps,
                           (uint64_t)benchmark->repeats);
    if (at->steps++ == 0)
        watch->starts[at->size] = now;
    int64_t bytes = ((const int64_t *)benchmark->sizes.items)[at->size];
    benchmark->step(benchmark, rank, (uint64_t)bytes, arena, out);
}

static void describe(void *state, fw_loop_level level, fw_snapshot *s) {
    (void)level;
    stopwatch *watch = state;
    for (progress *at = watch->ranks; at < watch->ranks + watch->benchmark.ranks && s->holds;
         at++) {
        fw_note_two(s, (uint32_t)at->size, at->steps > 0);
        at->steps = (int64_t)fw_count_within(s, (uint64_t)at->steps,
                                             (uint64_t)(watch->benchmark.repeats - at->steps));
    }
}

static void restart(void *state) {
    stopwatch *watch = state;
    watch->benchmark.sizes.count = watch->most_sizes;
    memset(watch->ranks, 0, watch->benchmark.ranks * sizeof *watch->ranks);
    memset(watch->spent_us, 0, watch->most_sizes * sizeof *watch->spent_us);
}

bool fw_check_two_sizes(fw_context *context, fw_list sizes) {
    const int64_t *items = sizes.items;
    for (size_t i = 1; i < sizes.count; i++)
        if (items[i] != items[0])
            return true;
    return fw_refuse(
        context, "workload.sizes",
        "a fit needs at least two different sizes; list them in workload.sizes, or use "
        "ping-pong or collective for one size");
}

size_t fw_likely_sizes(const fw_benchmark *benchmark) {
    size_t count = benchmark->sizes.count;
    while (benchmark->level_from > 0 &&
           size_at(benchmark, count - 1) > fmax(8 * benchmark->level_from, USUAL_SIZE))
        count--;
    return count;
}

fw_list fw_default_sizes(fw_arena *arena, const fw_platform *platform) {
    fw_benchmark pair = {0};
    fw_double_until_level(arena, platform, 1, &pair);
    return (fw_list){pair.sizes.items, fw_likely_sizes(&pair)};
}

/* Holds a step's point-to-point messages to machine.reach. The messages of collectives are checked
 * only as they are sent. */
static bool check_reach(fw_context *context, const fw_platform *platform,
                        const fw_benchmark *benchmark) {
    fw_reach reach = {.arena = &context->arena, .platform = platform};
    fw_operations step = {0};
    for (uint32_t rank = 0; rank < benchmark->ranks; rank++, step.count = 0) {
        benchmark->step(benchmark, rank, 0, &context->arena, &step);
        for (size_t i = 0; i < step.count; i++)
            if (fw_takes_a_link(&step.items[i]))
                fw_reach_allows(&reach, benchmark->nodes[rank],
                                benchmark->nodes[step.items[i].peer]);
    }
    return !fw_reach_verdict(&reach) || fw_refuse(context, "workload", "%s", reach.fault);
}

bool fw_stopwatch_prepare(fw_context *context, const fw_platform *platform, fw_benchmark benchmark,
                          const char *sizes_key, fw_job *job) {
    if (platform->reach && !check_reach(context, platform, &benchmark))
        return false;
    const int64_t *sizes = benchmark.sizes.items;
    double messages = (double)benchmark.ranks * (double)benchmark.repeats * benchmark.messages;
    for (size_t i = 0; i < fw_likely_sizes(&benchmark); i++) {
        if (messages > 0 && !fw_check_size(context, platform, sizes_key, sizes[i]))
            return false;
        job->messages += messages;
        job->bytes += messages * (double)sizes[i];
    }
    job->uses |= benchmark.transfer == SEND ? 0 : FW_USES_ONE_SIDED;
    job->only_one_sided = benchmark.transfer != SEND;
    /* A collective may cut its size into smaller messages. */
    job->least_bytes = messages > 0 ? (uint64_t)sizes[0] : 0;
    for (size_t i = 1; i < benchmark.sizes.count; i++)
        job->least_bytes = FW_MIN(job->least_bytes, (uint64_t)sizes[i]);
    fw_arena *arena = &context->arena;
    stopwatch *watch = FW_NEW(arena, stopwatch, 1);
    *watch = (stopwatch){.benchmark = benchmark,
                         .ranks = FW_NEW(arena, progress, benchmark.ranks),
                         .starts = FW_NEW(arena, fw_time, benchmark.sizes.count),
                         .ends = FW_NEW(arena, fw_time, benchmark.sizes.count),
                         .spent_us = FW_NEW(arena, double, benchmark.sizes.count),
                         .most_sizes = benchmark.sizes.count,
                         .loops = {.state = watch,
                                   .describe = describe,
                                   .restart = restart,
                                   .iterations = (uint64_t)benchmark.repeats}};
    watch->last_protocol = benchmark.level_from > 0 ? 0 : platform->scales.last_protocol;
    job->program = (fw_program){.ranks = benchmark.ranks,
                                .nodes = benchmark.nodes,
                                .state = watch,
                                .next = next,
                                .loops = &watch->loops};
    return true;
}

const fw_benchmark *fw_stopwatch_benchmark(const void *state) {
    return &((const stopwatch *)state)->benchmark;
}

fw_curve fw_stopwatch_curve(fw_arena *arena, const void *state, double bytes, double time) {
    const fw_benchmark *benchmark = fw_stopwatch_benchmark(state);
    fw_list sizes = benchmark->sizes;
    double *counted = FW_NEW(arena, double, sizes.count);
    double *times_us = FW_NEW(arena, double, sizes.count);
    for (size_t i = 0; i < sizes.count; i++) {
        counted[i] = bytes * (double)((const int64_t *)sizes.items)[i];
        times_us[i] = time * fw_stopwatch_step_us(state, i);
    }
    return (fw_curve){.count = sizes.count,
                      .sizes = sizes.items,
                      .bytes = counted,
                      .times_us = times_us,
                      .last_protocol = bytes * ((const stopwatch *)state)->last_protocol,
                      .is_cut_short = benchmark->level_from > 0 && !benchmark->ends_at_limit &&
                                      !is_level(state, sizes.count)};
}

double fw_stopwatch_step_us(const void *state, size_t size) {
    const stopwatch *watch = state;
    return (double)(watch->ends[size] - watch->starts[size]) / FW_US /
           (double)watch->benchmark.repeats;
}

double fw_stopwatch_rank_mean_us(const void *state, size_t size) {
    const stopwatch *watch = state;
    return watch->spent_us[size] / watch->benchmark.ranks / (double)watch->benchmark.repeats;
}

void fw_stopwatch_report_rate(fw_arena *arena, const void *state, fw_findings *findings) {
    fw_set_result(arena, findings, FW_COL_TIME_US, fw_cell_exact(fw_stopwatch_step_us(state, 0)));
    fw_set_result(arena, findings, FW_COL_RATE_MBPS, fw_cell_estimate(rate_at(state, 0)));
}
