/* Timing repeated steps. */
#include "workloads/stopwatch.h"

#include "workloads/reach.h"
#include "workloads/workloads.h"

typedef struct {
    size_t size;
    int64_t steps;
} progress;

typedef struct {
    fw_benchmark benchmark;
    progress *ranks;
    fw_time *starts, *ends; /* by size */
} stopwatch;

enum { FIRST_SIZE = 8, LAST_SIZE = 65536, DEFAULT_SIZES = 14 };
enum { SEND, PUT, GET };

const char *const fw_transfer_names[] = {"send", "put", "get", NULL};

void fw_push_transfers(const fw_benchmark *benchmark, uint32_t to, uint32_t from, uint32_t tag,
                       uint64_t bytes, fw_arena *arena, fw_operations *out) {
    if (from != FW_NONE && benchmark->transfer != PUT)
        FW_PUSH(arena, *out,
                (fw_operation){benchmark->transfer == GET ? FW_OP_GET : FW_OP_RECEIVE, from, tag,
                               .bytes = bytes});
    if (to != FW_NONE && benchmark->transfer != GET)
        FW_PUSH(arena, *out,
                (fw_operation){benchmark->transfer == PUT ? FW_OP_PUT : FW_OP_SEND, to, tag,
                               .bytes = bytes});
}

void fw_shift(const fw_benchmark *benchmark, uint32_t rank, uint64_t bytes, fw_arena *arena,
              fw_operations *out) {
    uint32_t ranks = benchmark->ranks;
    uint32_t distance = benchmark->distance % ranks;
    fw_push_transfers(benchmark, (rank + distance) % ranks, (rank + ranks - distance) % ranks, 0,
                      bytes, arena, out);
    FW_PUSH(arena, *out, (fw_operation){FW_OP_WAIT});
}

fw_list fw_default_sizes(fw_arena *arena, const fw_platform *platform) {
    int64_t *sizes = FW_NEW(arena, int64_t, DEFAULT_SIZES);
    size_t count = 0;
    for (int64_t size = FIRST_SIZE; size <= FW_MIN(platform->message_limit, LAST_SIZE); size *= 2)
        sizes[count++] = size;
    return (fw_list){sizes, count};
}

static double rate_at(const stopwatch *watch, size_t size) {
    return (double)((const int64_t *)watch->benchmark.sizes.items)[size] /
           fw_stopwatch_step_us(watch, size);
}

/* Two sizes in a row have gained less than 1% each. */
static bool is_level(const stopwatch *watch, size_t done) {
    return done > 2 && rate_at(watch, done - 1) < 1.01 * rate_at(watch, done - 2) &&
           rate_at(watch, done - 2) < 1.01 * rate_at(watch, done - 3);
}

static void next(void *state, uint32_t rank, fw_time now, fw_arena *arena, fw_operations *out) {
    stopwatch *watch = state;
    const fw_benchmark *benchmark = &watch->benchmark;
    progress *at = &watch->ranks[rank];
    if (at->steps == benchmark->repeats) {
        watch->ends[at->size] = now;
        *at = (progress){at->size + 1, 0};
        if (at->size < benchmark->sizes.count)
            FW_PUSH(arena, *out, (fw_operation){FW_OP_SETTLE});
        return;
    }
    if (at->steps == 0 && benchmark->until_level && is_level(watch, at->size))
        watch->benchmark.sizes.count = at->size;
    if (at->size == benchmark->sizes.count)
        return;
    if (at->steps++ == 0)
        watch->starts[at->size] = now;
    int64_t bytes = ((const int64_t *)benchmark->sizes.items)[at->size];
    benchmark->step(benchmark, rank, (uint64_t)bytes, arena, out);
}

/* The messages of collectives are checked only as they are sent. */
static bool check_reach(fw_context *context, const fw_platform *platform,
                        const fw_benchmark *benchmark) {
    fw_reach reach = {&context->arena, platform};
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
    for (size_t i = 0; i < benchmark.sizes.count; i++) {
        if (messages > 0 && !fw_check_size(context, platform, sizes_key, sizes[i]))
            return false;
        job->messages += messages;
        job->bytes += messages * (double)sizes[i];
    }
    job->uses |= benchmark.transfer == SEND ? 0 : FW_USES_ONE_SIDED;
    fw_arena *arena = &context->arena;
    stopwatch *watch = FW_NEW(arena, stopwatch, 1);
    *watch = (stopwatch){benchmark, FW_NEW(arena, progress, benchmark.ranks),
                         FW_NEW(arena, fw_time, benchmark.sizes.count),
                         FW_NEW(arena, fw_time, benchmark.sizes.count)};
    job->program = (fw_program){benchmark.ranks, benchmark.nodes, watch, next};
    return true;
}

const fw_benchmark *fw_stopwatch_benchmark(const void *state) {
    return &((const stopwatch *)state)->benchmark;
}

fw_curve fw_stopwatch_curve(fw_arena *arena, const void *state, double bytes, double time) {
    fw_list sizes = fw_stopwatch_benchmark(state)->sizes;
    double *counted = FW_NEW(arena, double, sizes.count);
    double *times_us = FW_NEW(arena, double, sizes.count);
    for (size_t i = 0; i < sizes.count; i++) {
        counted[i] = bytes * (double)((const int64_t *)sizes.items)[i];
        times_us[i] = time * fw_stopwatch_step_us(state, i);
    }
    return (fw_curve){sizes.count, sizes.items, counted, times_us};
}

double fw_stopwatch_step_us(const void *state, size_t size) {
    const stopwatch *watch = state;
    return (double)(watch->ends[size] - watch->starts[size]) / FW_US /
           (double)watch->benchmark.repeats;
}

void fw_stopwatch_report_rate(fw_arena *arena, const void *state, fw_findings *findings) {
    fw_table_set(arena, &findings->summary, "time_us",
                 fw_cell_exact(fw_stopwatch_step_us(state, 0)));
    fw_table_set(arena, &findings->summary, "rate_MBps", fw_cell_estimate(rate_at(state, 0)));
}
