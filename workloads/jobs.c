/* The jobs workload: several programs side by side, each on nodes of its own. Each is also run
 * alone on the same nodes, which gives its slowdown, unless that is not wanted. */
#include "model/base/random.h"
#include "workloads/workloads.h"

#include <string.h>

enum { MOST_JOBS = 4096, MOST_WITH_COLUMNS = 4 };

typedef struct {
    fw_list jobs;
    bool slowdowns;
} jobs_params;

static const fw_param rows[] = {
    {FW_KEY(jobs_params, jobs, PLUGIN, NULL), .fewest = 1, .most = MOST_JOBS,
     .plugins = fw_workloads,
     .help = "The workloads, which start together. Each is placed on the nodes that the earlier "
             "ones have left free."},
    {FW_KEY(jobs_params, slowdowns, FLAG, "true"),
     .help = "Whether each job is also run alone, to give its slowdown. That doubles the work."},
    {0},
};

typedef struct {
    const fw_selection *jobs;
    size_t count;
    fw_program *parts;
    bool has_slowdowns;
} mix;

static const char *key_in_job(fw_arena *arena, const char *key, size_t index) {
    static const char start[] = "workload";
    if (!key || strncmp(key, start, strlen(start)) != 0)
        return key;
    return fw_format(arena, "workload.jobs.%zu%s", index, key + strlen(start));
}

/* Prepares a job and, unless `again` is NULL, a second copy of its program. */
static bool prepare_one(fw_context *context, const fw_selection *selection,
                        const fw_platform *platform, fw_job *one, fw_program *again) {
    const fw_workload *workload = (const fw_workload *)selection->plugin;
    if (workload->needs_whole_machine)
        return fw_refuse(
            context, "workload.kind",
            "%s needs the machine to itself, and cannot be one of several jobs; use another kind",
            workload->about.name);
    if (!fw_prepare_job(context, selection, platform, one))
        return false;
    if (!again)
        return true;
    size_t notices = context->notices.count;
    fw_job twin = {0};
    fw_prepare_job(context, selection, platform, &twin);
    context->notices.count = notices;
    *again = twin.program;
    return true;
}

static void take_nodes(const fw_program *program, bool *taken, uint32_t *left,
                       fw_platform *platform) {
    for (uint32_t rank = 0; rank < program->ranks; rank++)
        taken[program->nodes[rank]] = true;
    uint32_t count = 0;
    for (uint32_t i = 0; i < platform->working_count; i++)
        if (!taken[platform->working[i]])
            left[count++] = platform->working[i];
    platform->taken = taken;
    platform->working = left;
    platform->working_count = count;
}

static const char *slowdown_column(fw_arena *arena, size_t index) {
    return fw_format(arena, "job_%zu_slowdown", index);
}

static const char *const *name_columns(fw_arena *arena, size_t jobs) {
    fw_names columns = {0};
    for (const char *const *column = fw_jobs.columns; *column; column++)
        FW_PUSH(arena, columns, *column);
    for (size_t i = 0; jobs <= MOST_WITH_COLUMNS && i < jobs; i++)
        FW_PUSH(arena, columns, slowdown_column(arena, i));
    FW_PUSH(arena, columns, NULL);
    return columns.items;
}

static bool prepare(fw_context *context, const void *params, const fw_platform *whole,
                    fw_job *job) {
    static const char *const only_time[] = {FW_COL_TIME_US, NULL};
    fw_arena *arena = &context->arena;
    fw_list jobs = ((const jobs_params *)params)->jobs;
    mix *m = FW_NEW(arena, mix, 1);
    *m = (mix){.jobs = jobs.items,
               .count = jobs.count,
               .parts = FW_NEW(arena, fw_program, jobs.count),
               .has_slowdowns = ((const jobs_params *)params)->slowdowns};
    fw_program *alone = m->has_slowdowns ? FW_NEW(arena, fw_program, jobs.count) : NULL;
    double runs = alone ? 2 : 1;
    bool *taken = FW_NEW(arena, bool, whole->nodes + whole->io_nodes);
    uint32_t *left = FW_NEW(arena, uint32_t, whole->nodes);
    fw_platform platform = *whole;
    for (size_t i = 0; i < jobs.count; i++) {
        fw_job one = {0};
        size_t notice = context->notices.count;
        fw_platform *own = FW_NEW(arena, fw_platform, 1); /* a job may keep it */
        *own = platform;
        if (!prepare_one(context, &m->jobs[i], own, &one, alone ? &alone[i] : NULL)) {
            context->failure.key = key_in_job(arena, context->failure.key, i);
            return false;
        }
        for (; notice < context->notices.count; notice++)
            context->notices.items[notice].key =
                key_in_job(arena, context->notices.items[notice].key, i);
        m->parts[i] = one.program;
        job->uses |= one.uses;
        job->streamed = fw_hash(job->streamed, one.streamed);
        job->bytes += runs * one.bytes;
        job->bytes_in_memory += runs * one.bytes_in_memory;
        job->messages += runs * one.messages;
        job->skipped_messages += runs * one.skipped_messages;
        take_nodes(&one.program, taken, left, &platform);
    }
    *job = (fw_job){.program = {.state = m},
                    .bytes = job->bytes,
                    .messages = job->messages,
                    .skipped_messages = job->skipped_messages,
                    .part_count = jobs.count,
                    .parts = m->parts,
                    .alone = alone,
                    .columns = alone ? name_columns(arena, jobs.count) : only_time,
                    .uses = job->uses,
                    .streamed = job->streamed};
    return true;
}

static void report(fw_arena *arena, const void *state, fw_findings *findings) {
    const mix *m = state;
    fw_table table = {.name = "jobs"};
    fw_time last = 0;
    double sum = 0;
    double worst = 0;
    for (size_t i = 0; i < m->count; i++) {
        const fw_tally *tally = &findings->tallies[i];
        double slowdown =
            tally->finish_alone ? (double)tally->finish / (double)tally->finish_alone : 1;
        fw_table_add_row(arena, &table);
        fw_table_set(arena, &table, "job", fw_cell_exact((double)i));
        fw_table_set(arena, &table, "kind", fw_cell_text(m->jobs[i].plugin->name));
        fw_table_set(arena, &table, "ranks", fw_cell_exact(m->parts[i].ranks));
        fw_table_set(arena, &table, FW_COL_TIME_US, fw_cell_us(tally->finish));
        last = FW_MAX(last, tally->finish);
        if (!m->has_slowdowns)
            continue;
        fw_table_set(arena, &table, "alone_us", fw_cell_us(tally->finish_alone));
        fw_table_set(arena, &table, "slowdown", fw_cell_estimate(slowdown));
        if (m->count <= MOST_WITH_COLUMNS)
            fw_set_result(arena, findings, slowdown_column(arena, i), fw_cell_estimate(slowdown));
        sum += slowdown;
        worst = FW_MAX(worst, slowdown);
    }
    FW_PUSH(arena, findings->details, table);
    fw_set_result(arena, findings, FW_COL_TIME_US, fw_cell_us(last));
    if (!m->has_slowdowns)
        return;
    fw_set_result(arena, findings, FW_COL_MEAN_SLOWDOWN, fw_cell_estimate(sum / (double)m->count));
    fw_set_result(arena, findings, FW_COL_MAX_SLOWDOWN, fw_cell_estimate(worst));
}

const fw_workload fw_jobs = {
    .about = {.name = "jobs",
              .summary = "Several workloads at once, with each one's slowdown against running "
                         "alone on the same nodes.",
              .params = {.rows = rows, .size = sizeof(jobs_params)}},
    .columns =
        (const char *const[]){FW_COL_TIME_US, FW_COL_MEAN_SLOWDOWN, FW_COL_MAX_SLOWDOWN, NULL},
    .drawn = (const char *const[]){FW_COL_MAX_SLOWDOWN, NULL},
    .prepare = prepare,
    .report = report,
    .needs_whole_machine = true,
};
