/* The ring test, which gives tcomm: the time to pass one 32-bit word to a neighbour. */
#include "workloads/stopwatch.h"
#include "workloads/workloads.h"

#include <inttypes.h>

enum { WORD_BYTES = 4 };

typedef struct {
    int64_t size, ranks, repeats;
} ring_params;

static const fw_param rows[] = {
    {FW_KEY(ring_params, size, SIZE, "512 B"), .max = FW_MOST_BYTES,
     .help = "What each rank sends to the next."},
    {FW_KEY(ring_params, ranks, COUNT, "auto"), .min = 1, .max = UINT32_MAX,
     .help = "How many take part, one on each node. Auto is all the nodes."},
    {FW_REPEATS_KEY(ring_params)},
    {0},
};

static bool prepare(fw_context *context, const void *untyped, const fw_platform *platform,
                    fw_job *job) {
    const ring_params *params = untyped;
    if (params->ranks > platform->working_count)
        return fw_refuse(context, "workload.ranks",
                         "a ring has one rank a node, so %" PRId64
                         " ranks do not fit on this network; use at most %u",
                         params->ranks, platform->working_count);
    uint32_t ranks = params->ranks == FW_AUTO ? platform->working_count : (uint32_t)params->ranks;
    uint32_t *nodes = FW_NEW(&context->arena, uint32_t, ranks);
    if (!platform->ring(&context->arena, platform, ranks, nodes))
        fw_notify(
            context, "workload.ranks",
            "no cycle of %u neighbours was found, so some step of the ring takes several hops",
            ranks);
    fw_benchmark benchmark = {fw_shift, ranks, nodes, {&params->size, 1}, params->repeats, params};
    return fw_stopwatch_prepare(context, platform, benchmark, "workload.size", job);
}

static void report(fw_arena *arena, const void *state, fw_findings *findings) {
    const ring_params *params = fw_stopwatch_benchmark(state)->params;
    double time_us = fw_stopwatch_step_us(state, 0);
    fw_table_set(arena, &findings->summary, "time_us", fw_cell_exact(time_us));
    fw_table_set(arena, &findings->summary, "tcomm_us",
                 fw_cell_estimate(time_us * WORD_BYTES / (double)params->size));
}

const fw_workload fw_ring = {
    {"ring",
     "Every rank sends to the next round a ring of neighbours, all at once.",
     {rows, sizeof(ring_params)}},
    (const char *const[]){"time_us", "tcomm_us", NULL},
    (const char *const[]){"tcomm_us", NULL},
    prepare,
    report,
};
