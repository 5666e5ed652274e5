/* Running a plan's jobs on its designs, as the variants of two studies: one at flow fidelity, and
 * one that checks the finalists and the front. */
#include "commands/plan/plan.h"

#include <math.h>
#include <string.h>

typedef struct {
    fw_design *design;
    size_t job;
    fw_condition condition;
    uint32_t ranks;
    bool is_flit;
} trial;

typedef struct {
    fw_context *context;
    fw_plan *plan;
    fw_store *store;
    const fw_run_options *options;
    FW_VECTOR(trial) trials;
    fw_tree *variants;
    fw_study study;
    fw_validation validation;
    fw_run_counts counts;
} batch;

static bool has_same(const fw_table *table, size_t a, size_t b, const char *column) {
    return strcmp(fw_table_text(table, a, column), fw_table_text(table, b, column)) == 0;
}

/* The row after the pool of host links that starts at `first`. Any other link stands alone. */
static size_t end_of_pool(const fw_table *links, size_t first) {
    size_t end = first + 1;
    if (strcmp(fw_table_text(links, first, "class"), fw_link_class_name(FW_LINK_HOST)) == 0)
        while (end < links->rows.count && has_same(links, first, end, "from") &&
               has_same(links, first, end, "to"))
            end++;
    return end;
}

/* A pool counts by its mean, as its first link is busy long before the pool is full. */
static void set_busiest_link(fw_arena *arena, const fw_table *links, fw_table *summary) {
    size_t busiest = 0;
    double most = 0;
    for (size_t first = 0, end = 0; first < links->rows.count; first = end) {
        end = end_of_pool(links, first);
        double mean = 0;
        for (size_t row = first; row < end; row++)
            mean += fw_table_number(links, row, "utilisation") / (double)(end - first);
        busiest = mean > most ? first : busiest;
        most = fmax(most, mean);
    }
    fw_table_set(arena, summary, "busiest_link_class",
                 fw_cell_text(fw_table_text(links, busiest, "class")));
    if (most == 0)
        return;
    fw_table_set(arena, summary, FW_COL_BUSIEST_LINK,
                 fw_cell_text(fw_format(arena, "%s to %s", fw_table_text(links, busiest, "from"),
                                        fw_table_text(links, busiest, "to"))));
    fw_table_set(arena, summary, FW_COL_BUSIEST_LINK_PERCENT, fw_cell_estimate(100 * most));
}

/* Keeps only the jobs' times and the class of the busiest link from a run's detail tables, as those
 * of thousands of runs would fill a disk. */
static void summarise(fw_arena *arena, fw_findings *findings) {
    size_t kept = 0;
    for (size_t i = 0; i < findings->details.count; i++) {
        const fw_table table = findings->details.items[i];
        if (strcmp(table.name, "jobs") == 0)
            findings->details.items[kept++] = table;
        if (strcmp(table.name, "links") != 0 || table.rows.count == 0)
            continue;
        set_busiest_link(arena, &table, &findings->summary);
    }
    findings->details.count = kept;
}

static const char *trial_name(const batch *b, const trial *t) {
    return fw_format(&b->context->arena, "%s running %s (%s%s)", t->design->name,
                     b->plan->jobs.items[t->job].name, fw_condition_rows[t->condition].key,
                     t->is_flit ? ", flit by flit" : "");
}

static void add_trial(batch *b, trial t, const fw_tree *machine, const fw_tree *workload) {
    fw_arena *arena = &b->context->arena;
    const fw_tree *fidelity = fw_plan_yaml(b->context, "%s", t.is_flit ? "flit" : "flow");
    fw_tree *variant = fw_tree_at(arena, fidelity, FW_MAP);
    fw_tree_add(arena, variant, "name", fw_scalar_at(arena, fidelity, trial_name(b, &t)));
    fw_tree_add(arena, variant, "machine", machine);
    fw_tree_add(arena, variant, "workload", workload);
    fw_tree_add(arena, variant, "fidelity", fidelity);
    b->variants = b->variants ? b->variants : fw_tree_at(arena, fidelity, FW_LIST);
    fw_tree_add(arena, b->variants, NULL, variant);
    FW_PUSH(arena, b->trials, t);
}

/* Runs the batch's trials as one study. Its notices are dropped, as they were given when the
 * machines and workloads were probed. */
static bool run_batch(batch *b, int64_t replications) {
    fw_context *context = b->context;
    fw_arena *arena = &context->arena;
    if (!b->trials.count)
        return true;
    const fw_tree *root = fw_plan_yaml(context, "{seed: %lld, replications: %lld, figures: []}",
                                       (long long)b->plan->settings.seed, (long long)replications);
    fw_tree *sweep = fw_tree_at(arena, root, FW_MAP);
    fw_tree_add(arena, sweep, "variants", b->variants);
    if (!fw_study_from_tree(context, fw_tree_with(arena, root, "sweep", sweep), (fw_names){0},
                            &b->study))
        return false;
    b->study.name = b->plan->name;
    b->study.additions = b->plan->probe.additions;
    b->study.nonce = fw_text_key("summarised");
    fw_run_options options = *b->options;
    options.summarise = summarise;
    b->study.cache.networks = b->plan->probe.cache.networks;
    size_t notices = context->notices.count;
    if (!fw_validate_study(context, &b->study, &b->validation) ||
        !fw_run_points(context, &b->validation, b->store, &options, &b->counts))
        return false;
    b->plan->probe.cache.networks = b->study.cache.networks;
    context->notices.count = notices;
    return true;
}

/* Among neighbours, a job's time is the geometric mean over its copies. */
static double time_of(const fw_plan *plan, const trial *t, const fw_findings *findings) {
    const fw_full_machine *among = plan->jobs.items[t->job].among;
    if (t->condition != FW_NEIGHBOURS || !among)
        return fw_table_number(&findings->summary, 0, FW_COL_TIME_US);
    double sum = 0;
    double copies = 0;
    for (size_t row = 0; row < among->jobs.count; row++) {
        if (among->jobs.items[row] != t->job)
            continue;
        sum += log(fw_table_number(findings->details.items, row, FW_COL_TIME_US));
        copies++;
    }
    return exp(sum / copies);
}

/* Reads a run from the store. A failed run has a time of NAN, and keeps its design from being
 * ranked. */
static bool read_run(batch *b, size_t run, fw_table *summary, double *time_us) {
    fw_arena *arena = &b->context->arena;
    const trial *t = &b->trials.items[run / b->validation.replications];
    fw_stored_run record;
    if (!fw_store_get(b->context, b->store, b->validation.runs.items[run].key, &record))
        return false;
    *summary = record.findings.summary;
    *time_us = record.failure ? NAN : time_of(b->plan, t, &record.findings);
    if (*time_us > 0)
        return true;
    *time_us = NAN;
    if (!t->design->why_unranked)
        FW_PUSH(arena, b->plan->failures,
                fw_format(arena, "%s: %s", trial_name(b, t),
                          record.failure ? record.failure : "the job takes no time"));
    t->design->why_unranked = "error";
    return true;
}

static void start_row(const batch *b, fw_table *table, const trial *t) {
    fw_arena *arena = &b->context->arena;
    fw_table_add_row(arena, table);
    fw_table_set(arena, table, "design", fw_cell_text(t->design->name));
    fw_table_set(arena, table, "job", fw_cell_text(b->plan->jobs.items[t->job].name));
    fw_table_set(arena, table, "ranks", fw_cell_exact(t->ranks));
}

static bool take_run(batch *b, size_t run) {
    static const char *const kept[] = {FW_COL_WAITING_PERCENT,         FW_COL_BUSIEST_LINK,
                                       "busiest_link_class",           FW_COL_BUSIEST_LINK_PERCENT,
                                       FW_COL_GPU_UTILISATION_PERCENT, FW_COL_EXPOSED_TENSOR_US,
                                       FW_COL_EXPOSED_PIPELINE_US,     FW_COL_EXPOSED_DATA_US,
                                       FW_COL_EXPOSED_EXPERT_US,       NULL};
    fw_arena *arena = &b->context->arena;
    fw_plan *plan = b->plan;
    size_t seeds = b->validation.replications;
    const trial *t = &b->trials.items[run / seeds];
    fw_table summary;
    double time_us = NAN;
    if (!read_run(b, run, &summary, &time_us))
        return false;
    start_row(b, &plan->runs, t);
    fw_table_set(arena, &plan->runs, "condition",
                 fw_cell_text(fw_condition_rows[t->condition].key));
    fw_table_set(arena, &plan->runs, "seed",
                 fw_cell_exact((double)b->validation.runs.items[run].seed));
    fw_table_set(arena, &plan->runs, FW_COL_TIME_US, fw_cell_exact(time_us));
    if (isnan(time_us))
        return true;
    fw_table rest = fw_table_select(arena, &summary, kept);
    fw_table_copy(arena, &plan->runs, &rest, 0);
    fw_job_timing *timing = &t->design->timings[t->job][t->condition];
    if (run % seeds == 0)
        *timing = (fw_job_timing){
            .log_time = 0,
            .busiest_class = fw_table_text(&summary, 0, "busiest_link_class"),
            .busiest_percent = fw_table_number(&summary, 0, FW_COL_BUSIEST_LINK_PERCENT),
            .waiting_percent = fw_table_number(&summary, 0, FW_COL_WAITING_PERCENT)};
    timing->log_time += log(time_us) / (double)seeds;
    double part =
        plan->jobs.items[t->job].share * plan->settings.conditions[t->condition] * log(time_us);
    t->design->log_times[run % seeds] += part;
    t->design->log_time += part / (double)seeds;
    return true;
}

/* The design's machine with random link failures. A design that they disconnect, with any seed, is
 * not ranked. */
static const fw_tree *with_faults(fw_context *context, fw_plan *plan, fw_design *design) {
    enum { CABLES_A_FAILURE = 100 };
    fw_arena *arena = &context->arena;
    if (plan->settings.conditions[FW_FAULTS] == 0 || design->bill.cables == 0)
        return design->machine;
    long long count = plan->settings.failed_links == FW_AUTO
                          ? (design->bill.cables - 1) / CABLES_A_FAILURE + 1
                          : plan->settings.failed_links;
    const fw_tree *machine =
        fw_merge(arena, "machine", design->machine,
                 fw_plan_yaml(context, "{faults: {random_links: %lld}}", count));
    FW_SPAN(span, arena, .activity = "trying faults", .total = (double)plan->settings.replications,
            .items = (size_t)plan->settings.replications, .is_main = true);
    for (int64_t i = 0; i < plan->settings.replications && !design->why_unranked; i++) {
        fw_span_reach(span, (double)i);
        if (fw_plan_probe(context, plan, machine, NULL, (size_t)i))
            continue;
        design->why_unranked = "split-by-faults";
        fw_notify(context, NULL, "%s is not ranked. With %lld of its links failed, %s",
                  design->name, count, plan->scratch.failure.text);
    }
    return machine;
}

static void add_mix_on(batch *b, fw_design *d) {
    fw_arena *arena = &b->context->arena;
    fw_plan *plan = b->plan;
    const fw_tree *damaged = with_faults(b->context, plan, d);
    d->timings = fw_alloc(arena, plan->jobs.count, sizeof *d->timings);
    d->log_times = FW_NEW(arena, double, (size_t)plan->settings.replications);
    for (size_t job = 0; !d->why_unranked && job < plan->jobs.count; job++)
        for (fw_condition c = 0; c < FW_CONDITIONS; c++)
            if (plan->settings.conditions[c] > 0)
                add_trial(b,
                          (trial){.design = d,
                                  .job = job,
                                  .condition = c,
                                  .ranks = plan->jobs.items[job].ranks},
                          c == FW_FAULTS ? damaged : d->machine,
                          fw_job_workload(b->context, plan, job, c));
}

static void add_mix(batch *b) {
    fw_plan *plan = b->plan;
    FW_SPAN(span, &b->context->arena, .activity = "trying faults",
            .total = (double)plan->designs.count, .items = plan->designs.count, .noun = "designs",
            .step = 1);
    for (size_t i = 0; i < plan->designs.count; i++) {
        add_mix_on(b, &plan->designs.items[i]);
        fw_span_finish_item(span, 0);
    }
    add_mix_on(b, &plan->perfect);
}

static bool run_mix(batch b, size_t *reused) {
    add_mix(&b);
    if (!run_batch(&b, b.plan->settings.replications))
        return false;
    *reused = b.counts.reused;
    for (size_t run = 0; run < b.validation.runs.count; run++)
        if (!take_run(&b, run))
            return false;
    return true;
}

/* Trials come in pairs, flow and then flit. `checked` is the share of the mix that has them. */
static bool take_spot_check(batch *b, size_t run, double checked) {
    fw_arena *arena = &b->context->arena;
    fw_table *table = &b->plan->spot_checks;
    const trial *t = &b->trials.items[run];
    fw_table summary;
    double flow_us = NAN;
    double flit_us = NAN;
    if (!read_run(b, run, &summary, &flow_us) || !read_run(b, run + 1, &summary, &flit_us))
        return false;
    start_row(b, table, t);
    fw_table_set(arena, table, "flow_us", fw_cell_exact(flow_us));
    fw_table_set(arena, table, "flit_us", fw_cell_exact(flit_us));
    fw_table_set(arena, table, "flit_gap_percent", fw_cell_estimate(100 * (flit_us / flow_us - 1)));
    t->design->is_checked = true;
    t->design->log_gap += b->plan->jobs.items[t->job].share / checked * log(flit_us / flow_us);
    return true;
}

static void note_reduction(fw_context *context, const fw_plan_job *job, fw_reduced_job reduced) {
    if (!reduced.workload)
        fw_notify(context, NULL,
                  "the job %s is too large to check at flit fidelity; raise spot_check_flits",
                  job->name);
    else if (reduced.ranks < job->ranks || reduced.keys)
        fw_notify(context, NULL,
                  "the job %s is checked at flit fidelity with %u of its %u ranks%s%s; raise "
                  "spot_check_flits for more",
                  job->name, reduced.ranks, job->ranks, reduced.keys ? ", as " : "",
                  reduced.keys ? reduced.keys : "");
}

static bool spot_check(batch b) {
    fw_plan *plan = b.plan;
    FW_VECTOR(size_t) chosen = {0};
    for (size_t i = 0; plan->settings.finalists && i < plan->designs.count; i++)
        if (fw_is_finalist(plan, &plan->designs.items[i]) ||
            fw_is_on_front(plan, &plan->designs.items[i]))
            FW_PUSH(&b.context->arena, chosen, i);
    double checked = 0;
    for (size_t job = 0; chosen.count && job < plan->jobs.count; job++) {
        fw_reduced_job reduced = fw_job_for_spot_check(b.context, plan, job);
        note_reduction(b.context, &plan->jobs.items[job], reduced);
        checked += reduced.workload ? plan->jobs.items[job].share : 0;
        for (size_t i = 0; reduced.workload && i < 2 * chosen.count; i++)
            add_trial(&b,
                      (trial){.design = &plan->designs.items[chosen.items[i / 2]],
                              .job = job,
                              .condition = FW_SCATTERED,
                              .ranks = reduced.ranks,
                              .is_flit = i % 2},
                      plan->designs.items[chosen.items[i / 2]].machine, reduced.workload);
    }
    if (!run_batch(&b, 1))
        return false;
    for (size_t run = 0; run < b.trials.count; run += 2)
        if (!take_spot_check(&b, run, checked))
            return false;
    return true;
}

bool fw_plan_simulate(fw_context *context, fw_plan *plan, fw_store *store,
                      const fw_run_options *options, size_t *reused) {
    const batch empty = {.context = context, .plan = plan, .store = store, .options = options};
    plan->runs.name = "runs";
    plan->spot_checks.name = "spot_checks";
    if (!run_mix(empty, reused))
        return false;
    fw_plan_rank(plan);
    if (!spot_check(empty))
        return false;
    fw_plan_rank(plan);
    return true;
}
