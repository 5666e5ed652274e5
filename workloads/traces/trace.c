/* The workload that replays a trace. */
#include "workloads/traces/trace.h"

#include "workloads/collectives/algorithms.h"
#include "workloads/placement.h"
#include "workloads/workloads.h"

#include <errno.h>
#include <math.h>
#include <string.h>

typedef struct {
    fw_placement placement;
    fw_file file;
    bool compute;
} trace_params;

static const fw_param rows[] = {
    {FW_KEY(trace_params, file, STREAM, NULL),
     .help =
         "A Flitwise trace, a GOAL schedule, or a SimGrid time-independent trace or its index."},
    {FW_KEY(trace_params, compute, FLAG, "true"),
     .help = "False leaves out the trace's computation, and keeps its communication."},
    FW_PLACEMENT_KEYS("those of the trace"),
    {0},
};

static FILE *open_file(const char *path) {
    return fopen(path, "rb");
}

static const fw_trace *read_once(fw_context *context, const fw_platform *platform,
                                 const fw_file *file) {
    if (*file->digest)
        return *file->digest;
    FILE *stream = fw_unless_out_of_memory(&context->arena, open_file(file->path));
    if (!stream) {
        fw_set_failure(context, FW_BAD_INPUT, "workload.file", "cannot read %s: %s", file->path,
                       strerror(errno));
        return NULL;
    }
    fw_trace_reader reader = {{context},       file->lasting, FW_MOST_TRACE_RANKS,
                              FW_MOST_ACTIONS, open_file,     fw_count_processors(platform)};
    *file->digest = (void *)fw_read_trace(&reader, stream, file->path);
    fclose(stream);
    return *file->digest;
}

/* Each kind of collective counts as if all its calls were the mean one. */
static void estimate(const fw_platform *platform, const fw_trace *trace, fw_job *job) {
    job->messages = trace->messages;
    job->bytes = trace->bytes;
    job->uses = FW_USES_ONE_SIDED | (trace->has_flops ? FW_USES_SPEED : 0);
    for (fw_collective kind = 0; kind < FW_COLLECTIVES; kind++) {
        const fw_call_totals *totals = &trace->collectives[kind];
        if (totals->calls == 0)
            continue;
        double ranks = round(totals->members / totals->calls);
        double bytes = fmin(totals->bytes / totals->calls, 0x1p60 / ranks);
        fw_estimate_collective(platform, fw_collective_call(kind, 0, 0, (uint64_t)bytes, NULL),
                               (uint32_t)ranks, totals->calls / ranks, job);
    }
}

static bool prepare(fw_context *context, const void *untyped, const fw_platform *platform,
                    fw_job *job) {
    const trace_params *params = untyped;
    const fw_trace *trace = read_once(context, platform, &params->file);
    if (!trace)
        return false;
    if (params->placement.ranks != FW_AUTO && params->placement.ranks != trace->ranks)
        return fw_refuse(context, "workload.ranks",
                         "%s has %u rank%s, and a trace runs on no other number; leave out "
                         "workload.ranks",
                         params->file.path, trace->ranks, trace->ranks == 1 ? "" : "s");
    const uint32_t *nodes = fw_place(context, platform, &params->placement, trace->ranks);
    if (!nodes || !fw_check_size(context, platform, "workload.file", (int64_t)trace->largest))
        return false;
    if (trace->notice.text)
        FW_PUSH(&context->arena, context->notices, trace->notice);
    if (params->compute && trace->has_flops && fw_speed_is_unlimited(platform, nodes, trace->ranks))
        fw_notify(context, "workload.file",
                  "this trace's flops take no time, as machine.host.speed is unlimited; set that, "
                  "or set workload.compute to false");
    if (!trace->has_flops && !trace->has_timed_work)
        fw_no_effect(context, "workload.compute", "the trace has no computation");
    job->program = (trace->script ? fw_play_script : fw_play_schedule)(
        &context->arena, trace, (fw_pace){params->compute, platform, nodes});
    job->program.nodes = nodes;
    job->streamed = trace->key;
    estimate(platform, trace, job);
    return true;
}

static void report(fw_arena *arena, const void *state, fw_findings *findings) {
    (void)state;
    fw_report_tally(arena, findings);
}

const fw_workload fw_trace_replay = {
    {"trace",
     "Replays a program's recorded or written calls, from a file.",
     {rows, sizeof(trace_params)}},
    (const char *const[]){"time_us", "p2p_messages", "p2p_bytes", NULL},
    (const char *const[]){"time_us", NULL},
    prepare,
    report,
};
