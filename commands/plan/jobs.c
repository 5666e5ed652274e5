/* The workloads that run a plan's jobs under each condition: packed, placed at random, among
 * neighbours, and with faults. */
#include "commands/plan/plan.h"
#include "study/point/cost.h"

#include <string.h>

enum { MOST_NEIGHBOURS = 255 };

static uint32_t nodes_used(fw_arena *arena, const fw_point *point) {
    const fw_program *program = &point->job.program;
    bool *used = FW_NEW(arena, bool, point->machine.platform.nodes);
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < program->ranks; used[program->nodes[rank++]] = true)
        count += !used[program->nodes[rank]];
    return count;
}

/* A halo that is given no shape would take that of each network, and so be another job on each. */
static const fw_tree *with_fixed_shape(fw_context *context, const fw_tree *workload,
                                       const fw_tree *resolved) {
    if (!fw_tree_get(resolved, "lattice") || fw_tree_get(workload, "lattice") ||
        fw_tree_get(workload, "grid") || fw_tree_get(workload, "dimensions"))
        return workload;
    return fw_tree_with(&context->arena, workload, "dimensions", fw_plan_yaml(context, "3"));
}

static const fw_point *probe_job(fw_context *context, fw_plan *plan, const fw_tree *workload) {
    return fw_plan_probe(context, plan, plan->designs.items[0].machine, workload, 0);
}

static bool read_job(fw_context *context, fw_plan *plan, const fw_job_settings *given) {
    fw_arena *arena = &context->arena;
    const fw_tree *workload = fw_long_form(arena, "workload", given->workload);
    const fw_point *point = probe_job(context, plan, workload);
    if (!point)
        return fw_plan_pass_refusal(context, plan);
    const char *kind = point->workload->about.name;
    if (!fw_is_among(FW_COL_TIME_US, point->workload->columns))
        return fw_refuse_at(context, workload,
                            "%s gives no time_us to rank designs by; use a workload that does, "
                            "such as halo, collective, permutation, nas or trace",
                            kind);
    fw_plan_pass_notices(context, plan);
    const fw_tree *resolved = fw_tree_get(point->resolved, "workload");
    fw_plan_job job = {.name = given->name ? given->name : kind,
                       .share = given->weight,
                       .workload = with_fixed_shape(context, workload, resolved),
                       .ranks = point->job.program.ranks,
                       .nodes = nodes_used(&plan->scratch.arena, point),
                       .is_placed = fw_tree_get(resolved, "placement")};
    job.can_share =
        job.is_placed && !point->workload->needs_whole_machine && job.nodes < plan->settings.nodes;
    for (size_t i = 0; i < plan->jobs.count; i++)
        if (strcmp(plan->jobs.items[i].name, job.name) == 0)
            job.name = fw_format(arena, "%s %zu", job.name, plan->jobs.count);
    if (!job.is_placed)
        fw_notify(
            context, NULL,
            "the job %s chooses its own nodes, so it is never placed at random or given neighbours",
            job.name);
    FW_PUSH(arena, plan->jobs, job);
    return true;
}

static const fw_tree *scattered(fw_context *context, const fw_plan_job *job, uint32_t ranks) {
    fw_arena *arena = &context->arena;
    if (!job->is_placed)
        return job->workload;
    const fw_tree *tree = fw_tree_with(arena, job->workload, "partition", NULL);
    return fw_merge(arena, "workload", fw_tree_with(arena, tree, "placement_file", NULL),
                    fw_plan_yaml(context, "{placement: random, ranks: %u}", ranks));
}

/* Fills the machine with job `first` and then the mix's jobs, round robin, while any fits. One such
 * run times all the jobs that are in it, so those that had none get this one. */
static void give_neighbours(fw_context *context, fw_plan *plan, size_t first) {
    fw_arena *arena = &context->arena;
    const fw_tree *workload = fw_plan_yaml(context, "{kind: jobs, slowdowns: false}");
    fw_tree *list = fw_tree_at(arena, workload, FW_LIST);
    fw_full_machine *full = FW_NEW(arena, fw_full_machine, 1);
    int64_t left = plan->settings.nodes;
    for (size_t i = first, misses = 0;
         misses < plan->jobs.count && full->jobs.count <= MOST_NEIGHBOURS; i++) {
        const fw_plan_job *job = &plan->jobs.items[i % plan->jobs.count];
        misses = job->can_share && job->nodes <= left ? 0 : misses + 1;
        if (misses)
            continue;
        fw_tree_add(arena, list, NULL, scattered(context, job, job->ranks));
        FW_PUSH(arena, full->jobs, (uint32_t)(i % plan->jobs.count));
        left -= job->nodes;
    }
    full->workload = fw_tree_with(arena, workload, "jobs", list);
    for (size_t i = 0; full->jobs.count > 1 && i < full->jobs.count; i++) {
        fw_plan_job *job = &plan->jobs.items[full->jobs.items[i]];
        job->among = job->among ? job->among : full;
    }
}

bool fw_plan_read_jobs(fw_context *context, fw_plan *plan) {
    const fw_job_settings *given = plan->settings.jobs.items;
    double sum = 0;
    size_t count = plan->settings.jobs.count;
    FW_SPAN(span, &context->arena, .activity = "preparing", .total = (double)count, .items = count,
            .noun = "jobs");
    for (size_t i = 0; i < count; sum += given[i++].weight) {
        if (!read_job(context, plan, &given[i]))
            return false;
        fw_span_finish_item(span, 1);
    }
    for (size_t i = 0; i < plan->jobs.count; i++) {
        fw_plan_job *job = &plan->jobs.items[i];
        job->share /= sum;
        if (job->can_share && !job->among)
            give_neighbours(context, plan, i);
        if (job->is_placed && plan->settings.conditions[FW_NEIGHBOURS] > 0 && !job->among)
            fw_notify(context, NULL,
                      "the job %s leaves no room for another, so it has no neighbours", job->name);
    }
    return true;
}

const fw_tree *fw_job_workload(fw_context *context, const fw_plan *plan, size_t job,
                               fw_condition condition) {
    const fw_plan_job *own = &plan->jobs.items[job];
    if (condition == FW_NEIGHBOURS && own->among)
        return own->among->workload;
    return condition == FW_PACKED ? own->workload : scattered(context, own, own->ranks);
}

static bool is_small(fw_context *context, fw_plan *plan, const fw_tree *workload) {
    const fw_point *point = probe_job(context, plan, workload);
    return point && fw_point_flits(point) <= plan->settings.spot_check_flits;
}

/* Keeps the job's ranks and reduces its data, if its kind of workload can. */
static fw_reduced_job with_less_data(fw_context *context, fw_plan *plan, fw_reduced_job whole) {
    fw_arena *arena = &context->arena;
    const fw_point *point = probe_job(context, plan, whole.workload);
    fw_names steps = {0};
    for (const char *keys;
         point && point->workload->reduced &&
         (keys = point->workload->reduced(arena, point->job.program.state, (uint32_t)steps.count));)
        FW_PUSH(arena, steps, keys);
    for (size_t i = 0; i < steps.count; i++) {
        const fw_tree *workload = fw_merge(arena, "workload", whole.workload,
                                           fw_plan_yaml(context, "%s", steps.items[i]));
        if (is_small(context, plan, workload))
            return (fw_reduced_job){
                .workload = workload, .ranks = whole.ranks, .keys = steps.items[i]};
    }
    return (fw_reduced_job){0};
}

fw_reduced_job fw_job_for_spot_check(fw_context *context, fw_plan *plan, size_t job) {
    const fw_plan_job *own = &plan->jobs.items[job];
    uint32_t ranks = own->ranks;
    FW_SPAN(span, &context->arena, .activity = "preparing the spot checks");
    do {
        fw_reduced_job reduced = {.workload = scattered(context, own, ranks), .ranks = ranks};
        if (!is_small(context, plan, reduced.workload))
            reduced = with_less_data(context, plan, reduced);
        if (reduced.workload)
            return reduced;
    } while (own->is_placed && (ranks /= 2) > 1);
    return (fw_reduced_job){0};
}
