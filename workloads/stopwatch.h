/* The frame of a microbenchmark. For each size in turn, all ranks start together on a quiet
 * network and repeat one step; the time runs until the last of them has finished. */
#ifndef FW_WORKLOADS_STOPWATCH_H
#define FW_WORKLOADS_STOPWATCH_H

#include "model/program/workload.h"

/* Pushes what `rank` does in one step. */
typedef void fw_step(uint32_t rank, uint32_t ranks, uint64_t bytes, fw_arena *arena,
                     fw_operations *out);

/* Rank 0 sends to rank 1, which sends as much back. */
fw_step fw_round_trip;
/* Every rank sends to the next and receives from the one before. */
fw_step fw_shift;

typedef struct {
    fw_step *step;
    uint32_t ranks;
    const uint32_t *nodes;
    fw_list sizes; /* of int64_t */
    int64_t repeats;
    const void *params; /* the benchmark's own */
} fw_benchmark;

/* The row of a `repeats` key. */
#define FW_REPEATS_KEY(type)           \
    FW_KEY(type, repeats, COUNT, "1"), \
        .min = 1, .max = 1e9,          \
        .help = "How many times in a row it is done. The time is their mean."

/* Makes the job's program, whose state is a stopwatch. `sizes_key` is blamed for a size that is
 * over the machine's limit. */
bool fw_stopwatch_prepare(fw_context *context, const fw_platform *platform, fw_benchmark benchmark,
                          const char *sizes_key, fw_job *job);

/* `state` is that of the program. */
const fw_benchmark *fw_stopwatch_benchmark(const void *state);
/* The mean time of a step at the size with this index. */
double fw_stopwatch_step_us(const void *state, size_t size);

#endif
