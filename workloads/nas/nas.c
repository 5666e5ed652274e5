/* The nas workload, for the NAS Parallel Benchmarks: its keys, its loop over iterations, and its
 * results. */
#include "workloads/nas/kernel.h"
#include "workloads/runtime/placement.h"
#include "workloads/workloads.h"

#include <math.h>
#include <string.h>

static const fw_nas_kernel *const kernels[FW_KERNELS] = {
    &fw_nas_ep, &fw_nas_mg, &fw_nas_cg, &fw_nas_ft, &fw_nas_is, &fw_nas_lu, &fw_nas_sp, &fw_nas_bt};
static const char *const kernel_names[] = {"ep", "mg", "cg", "ft", "is", "lu", "sp", "bt", NULL};
static const char *const class_names[] = {"S", "W", "A", "B", "C", NULL};

typedef struct {
    fw_placement placement;
    int64_t kernel, problem, iterations;
    bool compute;
    const char *traffic_class;
} nas_params;

static const fw_param rows[] = {
    {FW_KEY(nas_params, kernel, CHOICE, NULL), .choices = kernel_names,
     .help = "The NAS kernel to run."},
    {.key = "class",
     .kind = FW_PARAM_CHOICE,
     .offset = offsetof(nas_params, problem),
     .fallback = "S",
     .choices = class_names,
     .help = "The problem class. From the smallest, the classes are S, W, A, B and C."},
    {FW_KEY(nas_params, iterations, COUNT, "auto"), .min = 1, .max = 1e9,
     .help = "The number of iterations to simulate. Auto is the official number, and fewer shorten "
             "the run."},
    {FW_KEY(nas_params, compute, FLAG, "true"),
     .help =
         "Whether computation takes time, at machine.host.nas_speeds or else machine.host.speed."},
    FW_PLACEMENT_KEYS("the largest count that fits and that the kernel allows"),
    {FW_TRAFFIC_CLASS_KEY(nas_params)},
    {0},
};

typedef struct {
    enum { OPENING, ITERATING, ENDED } phase;
    uint32_t iteration, step;
} position;

typedef struct {
    const fw_nas_kernel *kernel;
    fw_nas_run run;
    position *positions;          /* by rank */
    fw_time loop_start, loop_end; /* when the last rank began and ended the loop */
    fw_loops loops;
} benchmark;

static void announce_step(benchmark *b, const position *at) {
    const fw_nas_run *run = &b->run;
    if (at->step == 0)
        fw_begin_iteration(&b->loops, FW_OUTER_LOOP, at->iteration, run->iterations);
    if (at->step - run->first_alike < run->alike)
        fw_begin_iteration(&b->loops, FW_INNER_LOOP, at->step - run->first_alike, run->alike);
}

/* The first step of all reads the clock, so it is not like the later ones. */
static void describe(void *state, fw_loop_level level, fw_snapshot *s) {
    benchmark *b = state;
    const fw_nas_run *run = &b->run;
    uint32_t usual = FW_MIN(run->iterations, run->problem->iterations - b->kernel->ends_apart);
    for (position *at = b->positions; at < b->positions + run->ranks && s->holds; at++) {
        uint32_t begun = at->iteration + (at->step > 0);
        uint32_t place = at->step - run->first_alike;
        fw_note_two(s, at->phase, begun > 0);
        if (level == FW_OUTER_LOOP) {
            fw_note(s, at->step);
            at->iteration =
                (uint32_t)fw_count_within(s, at->iteration, usual - FW_MIN(begun, usual));
        } else {
            fw_note_two(s, at->iteration, place < run->alike ? FW_NONE : at->step);
            at->step =
                (uint32_t)fw_count_within(s, at->step, run->alike - FW_MIN(place, run->alike));
        }
    }
}

static void restart(void *state) {
    benchmark *b = state;
    memset(b->positions, 0, b->run.ranks * sizeof *b->positions);
}

static void next(void *state, uint32_t rank, fw_time now, fw_arena *arena, fw_operations *out) {
    benchmark *b = state;
    position *at = &b->positions[rank];
    while (out->count == 0 && at->phase != ENDED) {
        fw_nas_turn turn = {.run = &b->run,
                            .rank = rank,
                            .is_last = b->kernel->ends_apart &&
                                       at->iteration + 1 == b->run.problem->iterations,
                            .arena = arena,
                            .out = out};
        if (at->phase == OPENING) {
            at->phase = ITERATING;
            if (b->kernel->open)
                b->kernel->open(&turn);
        } else if (at->iteration < b->run.iterations) {
            if (at->iteration == 0 && at->step == 0)
                b->loop_start = now;
            if (rank == 0)
                announce_step(b, at);
            b->kernel->step(&turn, at->step);
            at->step = (at->step + 1) % b->run.steps;
            at->iteration += at->step == 0;
        } else {
            at->phase = ENDED;
            b->loop_end = now;
            if (b->kernel->close)
                b->kernel->close(&turn);
        }
    }
}

/* The first legal count from `ranks` on, going up or down, or zero if there is none. */
static uint32_t nearest_legal(const nas_params *p, int64_t ranks, int direction) {
    const fw_nas_kernel *kernel = kernels[p->kernel];
    const fw_nas_class *problem = &kernel->classes[p->problem];
    if (direction < 0)
        ranks = FW_MIN(ranks, problem->most_ranks);
    for (; ranks >= 1 && ranks <= problem->most_ranks; ranks += direction)
        if (!kernel->allows || kernel->allows(problem, (uint32_t)ranks))
            return (uint32_t)ranks;
    return 0;
}

static bool set_ranks(fw_context *context, const nas_params *p, const fw_platform *platform,
                      fw_nas_run *run) {
    uint32_t wanted = fw_ranks_wanted(platform, &p->placement);
    run->ranks = nearest_legal(p, wanted, -1);
    if (run->ranks == wanted || p->placement.ranks == FW_AUTO)
        return true;
    uint32_t above = nearest_legal(p, wanted, 1);
    const char *rule = kernels[p->kernel]->rule;
    return fw_refuse(context, "workload.ranks",
                     "%s of class %s cannot run on %u ranks: the count must be at most %u%s%s; "
                     "use %u%s",
                     kernel_names[p->kernel], class_names[p->problem], wanted,
                     run->problem->most_ranks, rule ? ", and " : "", rule ? rule : "", run->ranks,
                     above ? fw_format(&context->arena, " or %u", above) : "");
}

static bool set_iterations(fw_context *context, const nas_params *p, fw_nas_run *run) {
    uint32_t official = run->iterations = run->problem->iterations;
    if (p->iterations == FW_AUTO)
        return true;
    if (official == 0)
        fw_no_effect(context, "workload.iterations", "this kernel does not iterate");
    else if (p->iterations > official)
        return fw_refuse(context, "workload.iterations",
                         "%s of class %s has %u iterations; use at most that many",
                         kernel_names[p->kernel], class_names[p->problem], official);
    else
        run->iterations = (uint32_t)p->iterations;
    return true;
}

static double speed_of(fw_context *context, const nas_params *p, const fw_compute_rates *rates) {
    if (!p->compute)
        return INFINITY;
    const char *name = kernel_names[p->kernel];
    const char *counted = kernels[p->kernel]->counted;
    double flops_each = counted ? kernels[p->kernel]->flops_each : 1;
    bool has_own = rates->kernels[p->kernel] != FW_AUTO;
    double speed = has_own ? rates->kernels[p->kernel] : rates->speed / flops_each;
    if (isinf(speed))
        fw_notify(context, "workload.compute",
                  "computation takes no time, as the speed is unlimited; set "
                  "machine.host.nas_speeds.%s or machine.host.speed, or workload.compute to false",
                  name);
    else if (counted && !has_own)
        fw_notify(context, "machine.host.speed",
                  "the operations of %s are %s, not flops, and each is assumed to take as long as "
                  "%g flops; for a measured rate, set machine.host.nas_speeds.%s",
                  name, counted, flops_each, name);
    return speed;
}

static const double *speeds_of(fw_context *context, const nas_params *p,
                               const fw_platform *platform, const uint32_t *nodes, uint32_t ranks) {
    double *speeds = FW_NEW(&context->arena, double, ranks);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        const fw_platform *home = fw_home_of(platform, nodes[rank]);
        speeds[rank] = rank && home == fw_home_of(platform, nodes[rank - 1])
                           ? speeds[rank - 1]
                           : speed_of(context, p, &home->rates);
    }
    return speeds;
}

static bool prepare(fw_context *context, const void *params, const fw_platform *platform,
                    fw_job *job) {
    const nas_params *p = params;
    benchmark *b = FW_NEW(&context->arena, benchmark, 1);
    fw_nas_run *run = &b->run;
    b->kernel = kernels[p->kernel];
    run->problem = &b->kernel->classes[p->problem];
    if (!set_ranks(context, p, platform, run) || !set_iterations(context, p, run))
        return false;
    const uint32_t *nodes = fw_place(context, platform, &p->placement, run->ranks);
    if (!nodes)
        return false;
    run->speeds = speeds_of(context, p, platform, nodes, run->ranks);
    job->nas_kernel = p->compute ? kernel_names[p->kernel] : NULL;
    b->kernel->plan(&context->arena, platform, run, job);
    b->positions = FW_NEW(&context->arena, position, run->ranks);
    job->uses |=
        FW_USES_SPEED | FW_USES_KERNELS | FW_USES_RULES | FW_USES_SWITCHES | FW_USES_COMBINING;
    b->loops = (fw_loops){.state = b,
                          .describe = describe,
                          .restart = restart,
                          .iterations = FW_MAX(run->iterations, run->alike)};
    job->program = (fw_program){
        .ranks = run->ranks, .nodes = nodes, .state = b, .next = next, .loops = &b->loops};
    return true;
}

static void report(fw_arena *arena, const void *state, fw_findings *findings) {
    const benchmark *b = state;
    const fw_nas_run *run = &b->run;
    double time = (double)findings->tallies->finish;
    double operations = run->opening_operations + run->iterations * run->iteration_operations;
    uint32_t left_out = run->problem->iterations - run->iterations;
    double rest = left_out ? (double)(b->loop_end - b->loop_start) * left_out / run->iterations : 0;
    fw_report_tally(arena, findings);
    fw_set_result(arena, findings, FW_COL_MOPS, fw_cell_estimate(operations / (time / FW_US)));
    fw_set_result(arena, findings, FW_COL_ITERATIONS, fw_cell_exact(run->iterations));
    fw_set_result(arena, findings, FW_COL_PROJECTED_TIME_US,
                  fw_cell_exact(round(time + rest) / FW_US));
}

const fw_workload fw_nas = {
    .about = {.name = "nas",
              .summary = "The timed section of a NAS Parallel Benchmark: its messages, and its "
                         "work as a delay.",
              .params = {.rows = rows, .size = sizeof(nas_params)}},
    .columns =
        (const char *const[]){FW_COL_TIME_US, FW_COL_P2P_MESSAGES, FW_COL_P2P_BYTES, FW_COL_MOPS,
                              FW_COL_ITERATIONS, FW_COL_PROJECTED_TIME_US, NULL},
    .drawn = (const char *const[]){FW_COL_TIME_US, NULL},
    .prepare = prepare,
    .report = report,
};
