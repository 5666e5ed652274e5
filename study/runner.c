/* The worker pool. */
#include "study/runner.h"

#include "study/chrome_trace.h"
#include "study/formats.h"

#include <pthread.h>
#include <string.h>

enum { MOST_FAILURES_KEPT = 10 };

/* What is kept of a point until those before it have been recorded. */
typedef struct {
    fw_context context;
    fw_findings findings;
    bool finished;
} point_result;

typedef struct {
    fw_context *context;
    fw_survey *survey;
    fw_folder *folder;
    fw_outcome *outcome;
    point_result *results;
    /* The lock guards these, `finished`, and all that the pointers above lead to but the study. */
    pthread_mutex_t lock;
    size_t started, recorded;
    bool stopped;
} pool;

typedef struct {
    fw_study *study;
    size_t index;
    point_result *result;
} task;

static bool simulate(fw_context *context, void *argument) {
    const task *t = argument;
    fw_context *kept = &t->result->context;
    kept->arena.out_of_memory = context->arena.out_of_memory;
    const fw_point *point = fw_point_prepare(context, t->study, t->index);
    context->notices.count = 0; /* the survey has given these */
    if (point && fw_point_simulate(context, point, &kept->arena, &t->result->findings))
        fw_point_place_notices(context, point);
    else
        kept->failure.text = fw_format(&kept->arena, "%s", context->failure.text);
    for (size_t i = 0; !kept->failure.text && i < context->notices.count; i++) {
        const fw_remark *notice = &context->notices.items[i];
        FW_PUSH(&kept->arena, kept->notices,
                (fw_remark){.text = fw_format(&kept->arena, "%s", notice->text),
                            .place = fw_format(&kept->arena, "%s", notice->place)});
    }
    return true;
}

static void run_point(task t) {
    fw_context context = {0};
    if (!fw_protect(&context, simulate, &t)) {
        t.result->context.failure = context.failure;
        t.result->findings = (fw_findings){0};
    }
    t.result->context.status = context.status;
    fw_arena_free(&context.arena);
}

/* Appends a point's rows to a table, each after the point's swept keys. */
static void add_labelled(fw_arena *arena, fw_table *table, const pool *p, const fw_table *rows) {
    for (size_t row = 0; row < rows->rows.count; row++) {
        fw_table_add_row(arena, table);
        fw_table_copy(arena, table, &p->survey->labels, p->recorded);
        fw_table_keep(arena, table, rows, row);
    }
}

static bool record_details(fw_context *context, pool *p, point_result *result) {
    fw_arena *scratch = &result->context.arena;
    scratch->out_of_memory = context->arena.out_of_memory;
    for (size_t i = 0; i < result->findings.details.count; i++) {
        const fw_table *detail = &result->findings.details.items[i];
        if (detail->rows.count == 0)
            continue;
        FILE *stream =
            fw_folder_stream(context, p->folder, fw_format(scratch, "%s.csv", detail->name));
        if (!stream)
            return false;
        fw_table labelled = {0};
        fw_table_add_row(scratch, &labelled);
        fw_table_copy(scratch, &labelled, &p->survey->labels, p->recorded);
        for (size_t row = 0; row < detail->rows.count; row++) {
            fw_table_copy(scratch, &labelled, detail, row);
            fw_write_csv(stream, &labelled, row == 0 && ftell(stream) == 0);
        }
        for (size_t k = 0; k < p->outcome->details.count; k++)
            if (strcmp(detail->name, p->outcome->details.items[k].name) == 0)
                add_labelled(&context->arena, &p->outcome->details.items[k], p, detail);
    }
    return true;
}

static void record_row(fw_context *context, pool *p, const point_result *result) {
    fw_arena *arena = &context->arena;
    fw_outcome *outcome = p->outcome;
    fw_table_add_row(arena, &outcome->results);
    fw_table_copy(arena, &outcome->results, &p->survey->labels, p->recorded);
    fw_table_set(arena, &outcome->results, "status",
                 fw_cell_text(fw_status_name(result->context.status)));
    for (size_t i = 0; i < p->survey->measures.count; i++)
        fw_table_set(arena, &outcome->results, p->survey->measures.items[i], (fw_cell){0});
    fw_table_keep(arena, &outcome->results, &result->findings.summary, 0);
    fw_survey_pass_on(context, p->survey, result->context.notices.items,
                      result->context.notices.count);
    if (result->context.failure.text && outcome->failed++ < MOST_FAILURES_KEPT)
        FW_PUSH(arena, outcome->failures,
                fw_format(arena, "%s%s", fw_survey_point_name(arena, p->survey, p->recorded),
                          result->context.failure.text));
}

static bool record_finished(fw_context *context, void *argument) {
    pool *p = argument;
    for (; p->recorded < p->started && p->results[p->recorded].finished; p->recorded++) {
        point_result *result = &p->results[p->recorded];
        record_row(context, p, result);
        if (!record_details(context, p, result))
            return false;
        fw_arena_free(&result->context.arena);
    }
    return true;
}

static void *work(void *argument) {
    pool *p = argument;
    pthread_mutex_lock(&p->lock);
    while (!p->stopped && p->started < p->survey->study->points) {
        size_t index = p->started++;
        pthread_mutex_unlock(&p->lock);
        run_point((task){p->survey->study, index, &p->results[index]});
        pthread_mutex_lock(&p->lock);
        p->results[index].finished = true;
        p->stopped = p->stopped || !fw_protect(p->context, record_finished, p);
    }
    pthread_mutex_unlock(&p->lock);
    return NULL;
}

const fw_table *fw_outcome_table(const fw_outcome *outcome, const char *name) {
    for (size_t i = 0; i < outcome->details.count; i++)
        if (strcmp(outcome->details.items[i].name, name) == 0)
            return &outcome->details.items[i];
    return strcmp(outcome->results.name, name) == 0 ? &outcome->results : NULL;
}

bool fw_run_points(fw_context *context, fw_survey *survey, fw_folder *folder, size_t workers,
                   fw_outcome *outcome) {
    size_t points = survey->study->points;
    *outcome = (fw_outcome){.results.name = "results"};
    for (size_t i = 0; i < survey->figures.count; i++)
        if (!fw_outcome_table(outcome, survey->figures.items[i].table))
            FW_PUSH(&context->arena, outcome->details, (fw_table){survey->figures.items[i].table});
    fw_keep_traced_tables(&context->arena, survey, outcome);
    pool p = {context,
              survey,
              folder,
              outcome,
              FW_NEW(&context->arena, point_result, points),
              PTHREAD_MUTEX_INITIALIZER};
    /* This thread is one of the workers. If some cannot start, the others do their share. */
    size_t wanted = FW_MIN(workers, points) - 1;
    pthread_t *threads = FW_NEW(&context->arena, pthread_t, wanted);
    size_t running = 0;
    while (running < wanted && pthread_create(&threads[running], NULL, work, &p) == 0)
        running++;
    work(&p);
    for (size_t i = 0; i < running; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = p.recorded; i < p.started; i++)
        fw_arena_free(&p.results[i].context.arena);
    return !p.stopped;
}
