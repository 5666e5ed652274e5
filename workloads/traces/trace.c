/* The trace workload, which replays a trace: its keys, and the checks of a trace against the
 * study. */
#include "workloads/traces/trace.h"

#include "workloads/collectives/estimate.h"
#include "workloads/runtime/placement.h"
#include "workloads/workloads.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    fw_placement placement;
    fw_file file;
    bool compute, allow_incomplete;
    const char *simgrid_version;
    const char *traffic_class;
} trace_params;

static const fw_param rows[] = {
    {FW_KEY(trace_params, file, STREAM, NULL),
     .help = "The file to replay: a Flitwise trace, the anchor file of an OTF2 archive, a GOAL "
             "schedule, or a SimGrid time-independent trace or its index."},
    {FW_KEY(trace_params, compute, FLAG, "true"),
     .help = "Whether the trace's computation takes time. If false, only its communication is "
             "replayed."},
    {FW_KEY(trace_params, allow_incomplete, FLAG, "false"),
     .help = "Whether to replay a recording that lacks some of its program's traffic. The results "
             "are then not the program's."},
    {FW_KEY(trace_params, simgrid_version, TEXT, "auto"),
     .help = "The version of SimGrid that recorded the trace, such as 3.25. With auto, a trace "
             "that is older than 3.30, or would mean something else if it were, is refused."},
    FW_PLACEMENT_KEYS("those of the trace"),
    {FW_TRAFFIC_CLASS_KEY(trace_params)},
    {0},
};

static FILE *open_file(const char *path) {
    return fopen(path, "rb");
}

/* Writes 332 for 3.32, and 0 for NULL. A third number, as in 3.22.4, makes no difference. */
static bool parse_version(fw_context *context, const char *text, uint32_t *version) {
    *version = 0;
    if (!text)
        return true;
    char *end = NULL;
    bool has_form =
        isdigit((unsigned char)text[0]) && text[1] == '.' && isdigit((unsigned char)text[2]);
    unsigned long minor = has_form ? strtoul(text + 2, &end, 10) : 0;
    if (!has_form || minor > 99 || (*end && *end != '.'))
        return fw_refuse(context, "workload.simgrid_version",
                         "expected a version such as 3.25 or 4.0, not '%.40s'", text);
    *version = 100 * (uint32_t)(text[0] - '0') + (uint32_t)minor;
    return *version >= FW_OLDEST_SIMGRID ||
           fw_refuse(context, "workload.simgrid_version",
                     "the traces of SimGrid %s cannot be replayed, as versions before 3.20 record "
                     "neither tags nor the request of a wait; record the program with a later one",
                     text);
}

static const fw_trace *read_once(fw_context *context, const fw_platform *platform,
                                 const fw_file *file, uint32_t simgrid_version) {
    if (*file->digest)
        return *file->digest;
    FILE *stream = fw_unless_out_of_memory(&context->arena, open_file(file->path));
    if (!stream) {
        fw_set_failure(context, FW_BAD_INPUT, "workload.file", "cannot read %s: %s", file->path,
                       strerror(errno));
        return NULL;
    }
    fw_trace_reader reader = {.lines.text.context = context,
                              .lasting = file->lasting,
                              .most_ranks = FW_MOST_TRACE_RANKS,
                              .most_actions = FW_MOST_ACTIONS,
                              .open = open_file,
                              .processors = fw_count_processors(platform),
                              .simgrid_version = simgrid_version};
    *file->digest = (void *)fw_read_trace(&reader, stream, file->path);
    fclose(stream);
    return *file->digest;
}

/* Each kind of collective counts as if all its calls were the mean one. */
static void estimate(fw_arena *arena, const fw_platform *platform, const fw_trace *trace,
                     fw_job *job) {
    job->messages = trace->messages;
    job->bytes = trace->bytes;
    job->uses = FW_USES_ONE_SIDED | (trace->has_flops ? FW_USES_SPEED : 0);
    for (fw_collective kind = 0; kind < FW_COLLECTIVES; kind++) {
        const fw_call_totals *totals = &trace->collectives[kind];
        if (totals->calls == 0)
            continue;
        double ranks = round(totals->members / totals->calls);
        double bytes = fmin(totals->bytes / totals->calls, 0x1p60 / ranks);
        fw_estimate_collective(arena, platform,
                               fw_collective_call(kind, 0, 0, (uint64_t)bytes, NULL), NULL,
                               (uint32_t)ranks, totals->calls / ranks, job);
    }
}

static bool check_whole(fw_context *context, const trace_params *params, const fw_trace *trace) {
    if (!trace->lacks) {
        fw_no_effect(context, "workload.allow_incomplete", "the trace names no call that it lacks");
        return true;
    }
    if (params->allow_incomplete) {
        fw_notify(context, "workload.allow_incomplete",
                  "these results are not the program's, as its trace lacks %s", trace->lacks);
        return true;
    }
    fw_set_failure(context, FW_BAD_INPUT, NULL,
                   "this trace lacks traffic of its program, as these calls were not recorded: %s. "
                   "Record a version of the program that does without them, or set "
                   "workload.allow_incomplete to replay the rest",
                   trace->lacks);
    context->failure.place = trace->lacks_place;
    return false;
}

static bool check_version(fw_context *context, const fw_trace *trace, uint32_t version) {
    if (!trace->is_simgrid)
        fw_no_effect(context, "workload.simgrid_version", "the trace is not SimGrid's");
    return !trace->is_simgrid || version == trace->simgrid_version ||
           fw_refuse(context, "workload.simgrid_version",
                     "this trace has another version elsewhere in the study; give it the same one "
                     "everywhere");
}

static bool prepare(fw_context *context, const void *untyped, const fw_platform *platform,
                    fw_job *job) {
    const trace_params *params = untyped;
    uint32_t version = 0;
    if (!parse_version(context, params->simgrid_version, &version))
        return false;
    const fw_trace *trace = read_once(context, platform, &params->file, version);
    if (!trace || !check_version(context, trace, version) || !check_whole(context, params, trace))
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
        &context->arena, trace,
        (fw_replay_options){.computes = params->compute, .platform = platform, .nodes = nodes});
    job->program.nodes = nodes;
    job->streamed = trace->key;
    estimate(&context->arena, platform, trace, job);
    return true;
}

static void report(fw_arena *arena, const void *state, fw_findings *findings) {
    (void)state;
    fw_report_tally(arena, findings);
}

const fw_workload fw_trace_replay = {
    .about = {.name = "trace",
              .summary = "Replays a program's recorded or written calls, from a file.",
              .params = {.rows = rows, .size = sizeof(trace_params)}},
    .columns = (const char *const[]){FW_COL_TIME_US, FW_COL_P2P_MESSAGES, FW_COL_P2P_BYTES, NULL},
    .drawn = (const char *const[]){FW_COL_TIME_US, NULL},
    .prepare = prepare,
    .report = report,
};
