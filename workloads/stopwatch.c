/* Timing repeated steps. */
#include "workloads/stopwatch.h"

typedef struct {
    size_t size;
    int64_t steps;
} progress;

typedef struct {
    fw_benchmark benchmark;
    progress *ranks;
    fw_time *starts, *ends; /* by size */
} stopwatch;

void fw_round_trip(uint32_t rank, uint32_t ranks, uint64_t bytes, fw_arena *arena,
                   fw_operations *out) {
    uint32_t peer = ranks - 1 - rank;
    FW_PUSH(arena, *out, (fw_operation){FW_OP_RECEIVE, peer});
    if (rank != 0)
        FW_PUSH(arena, *out, (fw_operation){FW_OP_WAIT});
    FW_PUSH(arena, *out, (fw_operation){FW_OP_SEND, peer, .bytes = bytes});
    FW_PUSH(arena, *out, (fw_operation){FW_OP_WAIT});
}

void fw_shift(uint32_t rank, uint32_t ranks, uint64_t bytes, fw_arena *arena, fw_operations *out) {
    FW_PUSH(arena, *out, (fw_operation){FW_OP_RECEIVE, (rank + ranks - 1) % ranks});
    FW_PUSH(arena, *out, (fw_operation){FW_OP_SEND, (rank + 1) % ranks, .bytes = bytes});
    FW_PUSH(arena, *out, (fw_operation){FW_OP_WAIT});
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
    if (at->steps++ == 0)
        watch->starts[at->size] = now;
    int64_t bytes = ((const int64_t *)benchmark->sizes.items)[at->size];
    benchmark->step(rank, benchmark->ranks, (uint64_t)bytes, arena, out);
}

bool fw_stopwatch_prepare(fw_context *context, const fw_platform *platform, fw_benchmark benchmark,
                          const char *sizes_key, fw_job *job) {
    const int64_t *sizes = benchmark.sizes.items;
    double messages = (double)benchmark.ranks * (double)benchmark.repeats;
    for (size_t i = 0; i < benchmark.sizes.count; i++) {
        if (!fw_check_size(context, platform, sizes_key, sizes[i]))
            return false;
        job->messages += messages;
        job->bytes += messages * (double)sizes[i];
    }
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

double fw_stopwatch_step_us(const void *state, size_t size) {
    const stopwatch *watch = state;
    return (double)(watch->ends[size] - watch->starts[size]) / FW_US /
           (double)watch->benchmark.repeats;
}
