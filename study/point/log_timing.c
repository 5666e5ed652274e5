/* Timing loops that measure a point in the way that the benchmark of an expected log does. */
#include "study/point/log_timing.h"

#include "model/base/map.h"
#include "study/point/cost.h"
#include "study/spec/selection.h"
#include "workloads/benchmarks/bus_bandwidth.h"
#include "workloads/benchmarks/timed_loop.h"
#include "workloads/collectives/estimate.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* A loop runs enough steps to send about this many flits or, at flow fidelity, messages, which
 * takes a fraction of a second. Long flows cost no more than short ones, but gain nothing from
 * being repeated either, so they count as a message for each LONG_FLOW bytes. */
#define LOOP_FLITS 1e6
#define LOOP_MESSAGES 5e4
#define LONG_FLOW 65536

#define TWO_WAY_STREAM "stream in both directions"

const char *const fw_logged_columns[] = {FW_COL_TIME_US, FW_COL_RATE_MBPS,
                                         FW_COL_BUS_BANDWIDTH_GBPS, NULL};

double fw_logged_figure(const char *column, double bytes, double bus_factor, double time_us) {
    if (strcmp(column, FW_COL_TIME_US) == 0)
        return time_us;
    return strcmp(column, FW_COL_RATE_MBPS) == 0 ? bytes / time_us
                                                 : fw_bus_GBps(bus_factor, bytes / time_us);
}

static bool is_named(const fw_tree *node, const char *name) {
    return node && node->text && strcasecmp(node->text, name) == 0;
}

const char *fw_benchmark_of(const fw_tree *workload) {
    const fw_tree *kind = fw_tree_get(workload, "kind");
    const fw_tree *operation = fw_tree_get(workload, "operation");
    const fw_tree *offset = fw_tree_get(workload, "offset");
    if (is_named(kind, "ping-pong") || is_named(kind, "comms1"))
        return "ping-pong";
    if (is_named(kind, "stream"))
        return is_named(fw_tree_get(workload, "directions"), "both") ? TWO_WAY_STREAM : "stream";
    if (is_named(kind, "shift"))
        return !offset || fw_amount(offset) == 1 ? "shift" : NULL;
    if (is_named(kind, "synch1"))
        return fw_collective_names[FW_BARRIER];
    for (size_t i = 0; is_named(kind, "collective") && i < FW_COLLECTIVES; i++)
        if (operation ? is_named(operation, fw_collective_names[i]) : i == FW_ALLREDUCE)
            return fw_collective_names[i];
    return NULL;
}

bool fw_is_of_benchmark(const fw_measured *measured, const char *benchmark) {
    const char *name = measured->name;
    if (measured->kind == FW_LOG_STREAM)
        name = measured->timing.both_directions ? TWO_WAY_STREAM : "stream";
    size_t length = strcspn(name, ",");
    return benchmark && measured->kind != FW_LOG_OTHER && strlen(benchmark) == length &&
           strncmp(name, benchmark, length) == 0;
}

uint32_t fw_nodes_used(fw_arena *arena, const fw_program *program) {
    fw_map used = {0};
    for (uint32_t rank = 0; rank < program->ranks; rank++)
        fw_map_entry(arena, &used, program->nodes[rank] + 1ULL);
    if (used.slots)
        fw_release(arena, used.slots);
    return (uint32_t)used.count;
}

const char *fw_timed_column(fw_arena *arena, fw_timing timing, const char *column) {
    if (timing.method == FW_TIMED_AS_WORKLOAD)
        return column;
    if (timing.method == FW_TIMED_UNTIL_REPLY)
        return timing.window ? fw_format(arena, "acknowledged_window_%u_%s", timing.window, column)
                             : fw_format(arena, "acknowledged_%s", column);
    return fw_format(arena, "rank_mean_%s%s%s", timing.back_to_back ? "back_to_back_" : "",
                     timing.root_rotates ? "rotating_root_" : "", column);
}

typedef struct {
    fw_timing timing;
    fw_timed_loop *loop; /* NULL if the workload's own run serves as its one step */
} timed_run;

/* A workload together with its timing loops, which run alone before it. */
typedef struct {
    const fw_workload *workload;
    fw_program own, loops;
    double bytes, bus_factor;
    FW_VECTOR(timed_run) timed;
    double own_runs; /* the loops' traffic, in runs of the workload */
} with_loops;

static bool gives(const with_loops *w, const char *column) {
    return fw_is_among(column, w->workload->columns) &&
           fw_logged_figure(column, w->bytes, w->bus_factor, 1) > 0;
}

static void report(fw_arena *arena, const void *state, fw_findings *findings) {
    const with_loops *w = state;
    w->workload->report(arena, w->own.state, findings);
    for (const timed_run *t = w->timed.items; t < w->timed.items + w->timed.count; t++) {
        double time_us = t->loop                  ? fw_timed_loop_us(t->loop)
                         : t->timing.back_to_back ? fw_stopwatch_step_us(w->own.state, 0)
                                                  : fw_stopwatch_rank_mean_us(w->own.state, 0);
        for (const char *const *column = fw_logged_columns; *column; column++)
            if (gives(w, *column))
                fw_set_result(
                    arena, findings, fw_timed_column(arena, t->timing, *column),
                    fw_cell_estimate(fw_logged_figure(*column, w->bytes, w->bus_factor, time_us)));
    }
}

/* How many steps the budget allows, if each sends `share` of the workload and `more` messages. */
static double affordable_steps(const fw_point *point, double share, double more) {
    if (point->settings.fidelity != FW_FLOW)
        return LOOP_FLITS / (share * fw_point_flits(point) + more + 1);
    return LOOP_MESSAGES /
           (share * (fw_point_messages(point) + point->job.bytes / LONG_FLOW) + more + 1);
}

/* Returns NULL for a step of flows so long that it does not matter how the ranks enter it. Flits
 * that start in perfect step may never contend, so they always get a loop. */
static fw_timed_loop *add_loop(fw_arena *arena, fw_point *point, with_loops *w, fw_timing timing) {
    const fw_benchmark *benchmark = fw_stopwatch_benchmark(w->own.state);
    const fw_tree *workload = fw_tree_get(point->resolved, "workload");
    double share = 1 / (double)benchmark->repeats; /* of the workload, that a step sends */
    fw_job barrier = {0};
    timing.back_to_back |= strcmp(fw_benchmark_of(workload), "barrier") == 0;
    if (timing.method == FW_TIMED_UNTIL_REPLY) {
        double own = fw_tree_get(workload, "window")->number;
        timing.window = timing.window ? timing.window : (uint32_t)own;
        share *= timing.window / own;
    } else if (point->settings.fidelity == FW_FLOW && benchmark->repeats == 1 &&
               affordable_steps(point, 1, 0) <= 1) {
        return NULL;
    } else {
        fw_estimate_collective(arena, &point->machine.platform,
                               fw_collective_call(FW_BARRIER, 0, 0, 0, NULL), benchmark->nodes,
                               benchmark->ranks, 1, &barrier);
        point->job.uses |= barrier.uses;
    }
    double steps = affordable_steps(point, share, barrier.messages);
    fw_timed_loop *loop = fw_timed_loop_create(arena, benchmark, timing, &steps, w->loops.state);
    w->loops = fw_timed_loop_program(loop);
    w->own_runs += steps * share;
    return loop;
}

static void next_of_own(void *state, uint32_t rank, fw_time now, fw_arena *arena,
                        fw_operations *out) {
    const with_loops *w = state;
    w->own.next(w->own.state, rank, now, arena, out);
}

static void wrap_workload(fw_arena *arena, fw_point *point, const with_loops *filled,
                          const char *const *columns) {
    with_loops *w = FW_NEW(arena, with_loops, 1);
    fw_workload *workload = FW_NEW(arena, fw_workload, 1);
    *w = *filled;
    *workload = *w->workload;
    workload->report = report;
    point->workload = workload;
    fw_job *job = &point->job;
    job->program.state = w;
    job->program.next = next_of_own;
    job->columns = columns;
    if (!w->loops.state)
        return;
    job->part_count = 1;
    job->parts = &w->own;
    job->alone = &w->loops;
    job->bytes *= 1 + w->own_runs;
    job->bytes_in_memory *= 1 + w->own_runs;
    job->messages *= 1 + w->own_runs;
    job->skipped_messages *= 1 + w->own_runs;
}

void fw_add_timed_loops(fw_arena *arena, fw_point *point) {
    const fw_tree *workload = fw_tree_get(point->resolved, "workload");
    const fw_tree *size = fw_tree_get(workload, "size");
    const char *benchmark = fw_benchmark_of(workload);
    const fw_log *logged = &point->study->cache.logged;
    if (!benchmark || !logged->count)
        return;
    with_loops w = {.workload = point->workload,
                    .own = point->job.program,
                    .bytes = size && strcmp(benchmark, "barrier") != 0 ? size->number : 0,
                    .bus_factor = fw_bus_factor(benchmark, point->job.program.ranks)};
    uint32_t nodes = fw_nodes_used(arena, &w.own);
    fw_names columns = {0};
    for (const char *const *own = point->workload->columns; *own; own++)
        FW_PUSH(arena, columns, *own);
    for (const fw_measured *m = logged->items; m < logged->items + logged->count; m++) {
        if (!fw_is_of_benchmark(m, benchmark) || m->timing.method == FW_TIMED_AS_WORKLOAD ||
            (m->ranks && m->ranks != w.own.ranks) || (m->nodes && m->nodes != nodes) ||
            !fw_log_point_at(m, w.bytes) ||
            fw_has_name(columns.items, columns.count,
                        fw_timed_column(arena, m->timing, FW_COL_TIME_US)))
            continue;
        for (const char *const *column = fw_logged_columns; *column; column++)
            if (gives(&w, *column))
                FW_PUSH(arena, columns, fw_timed_column(arena, m->timing, *column));
        timed_run t = {.timing = m->timing, .loop = add_loop(arena, point, &w, m->timing)};
        FW_PUSH(arena, w.timed, t);
    }
    FW_PUSH(arena, columns, NULL);
    if (w.timed.count)
        wrap_workload(arena, point, &w, columns.items);
}
