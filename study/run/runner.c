/* The thread pool that simulates a study's runs, costliest first, and stores each as it ends. */
#include "study/run/runner.h"

#include "model/base/cores.h"
#include "model/base/random.h"
#include "study/point/notices.h"
#include "study/run/curve_notices.h"
#include "study/run/reuse.h"
#include "study/run/run_key.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t run;
    uint64_t key;
    double cost;
} task;

typedef struct {
    fw_validation *validation;
    fw_store *store;
    bool searches; /* tasks search for the saturation load, in place of simulating the point */
    void (*summarise)(fw_arena *arena, fw_findings *findings); /* may be NULL */
    FW_VECTOR(task) tasks;
    double cost;
    size_t cores;
    const fw_meter *meter; /* may be NULL */
    /* The lock guards the rest, and the store. */
    pthread_mutex_t lock;
    fw_span *span;
    size_t workers, started, failed;
    int error;
} pool;

typedef struct {
    const pool *pool;
    size_t run;
    uint32_t threads;
    fw_text bytes;
    /* A study of one point also records its network map. The run is stored a second time without
     * the map, so that a sweep which grows from the study can reuse it. */
    uint64_t plain_key;
    fw_text plain_bytes;
} attempt;

static fw_text encode(fw_context *context, fw_findings findings) {
    bool failed = context->status > FW_SATURATED;
    fw_stored_run record = {.status = context->status,
                            .failure = failed ? context->failure.text : NULL,
                            .findings = findings};
    for (size_t i = 0; !failed && i < context->notices.count; i++)
        FW_PUSH(&context->arena, record.notices, context->notices.items[i]);
    return fw_stored_run_encode(&context->arena, &record);
}

static void encode_without_map(fw_context *context, attempt *a, fw_point point,
                               fw_findings findings) {
    fw_findings plain = {.summary = findings.summary};
    for (size_t i = 0; i < findings.details.count; i++)
        if (strcmp(findings.details.items[i].name, "network") != 0)
            FW_PUSH(&context->arena, plain.details, findings.details.items[i]);
    point.recording.network = false;
    a->plain_key = fw_point_key(&point);
    a->plain_bytes = encode(context, plain);
}

static bool simulate(fw_context *context, void *argument) {
    attempt *a = argument;
    const fw_validation *validation = a->pool->validation;
    fw_findings findings = {0};
    fw_point *point =
        fw_point_replicate(context, validation->study, a->run / validation->replications,
                           a->run % validation->replications);
    context->notices.count = 0; /* validation has given these notices */
    /* A real program has a process of its own to keep busy, and must not be run twice. */
    if (point)
        point->threads = a->threads = point->job.uses & FW_USES_MPI ? 1 : a->threads;
    if (point && a->pool->searches) {
        fw_table_add_row(&context->arena, &findings.summary);
        fw_table_set(&context->arena, &findings.summary, "load",
                     fw_cell_exact(fw_point_saturation(context, point)));
    } else if (point && fw_point_simulate(context, point, &context->arena, &findings)) {
        fw_point_place_notices(context, point);
    }
    if (findings.was_partitioned && context->status > FW_SATURATED)
        return false;
    if (a->pool->summarise)
        a->pool->summarise(&context->arena, &findings);
    if (point && point->recording.network && validation->study->sweep.points == 1)
        encode_without_map(context, a, *point, findings);
    a->bytes = encode(context, findings);
    return true;
}

static bool encode_failure(fw_context *context, void *argument) {
    attempt *a = argument;
    *a = (attempt){.bytes = encode(context, (fw_findings){0})};
    return true;
}

/* A task gets its share of the cores, so one that would outlast all the others uses several, unless
 * other programs are using them. */
static uint32_t threads_for(const pool *p, task t) {
    const double least_cost = 1e5; /* flits, which take longer than finding that out */
    double share = (double)p->cores * t.cost / p->cost + 0.25;
    return share < 2 || t.cost < least_cost ? 1
                                            : (uint32_t)fmin(share, (double)fw_count_idle_cores());
}

/* Simulates a task, and stores it. Called with the lock, which it gives up meanwhile. */
static void run_task(pool *p, task t, fw_meter *meter) {
    pthread_mutex_unlock(&p->lock);
    fw_context context = {.arena.meter = meter};
    FW_SPAN(span, &context.arena, .activity = "simulating", .total = t.cost, .step = t.cost);
    attempt a = {.pool = p, .run = t.run, .threads = threads_for(p, t)};
    bool encoded = fw_protect(&context, simulate, &a);
    /* Partitions take more memory, and cannot tell the state in which a run has failed. */
    if (!encoded && a.threads > 1) {
        fw_arena_free(&context.arena);
        context = (fw_context){.arena.meter = meter};
        a = (attempt){.pool = p, .run = t.run, .threads = 1};
        encoded = fw_protect(&context, simulate, &a);
    }
    if (!encoded) {
        fw_arena_free(&context.arena);
        encoded = fw_protect(&context, encode_failure, &a);
    }
    pthread_mutex_lock(&p->lock);
    if (!p->error)
        p->error = encoded ? fw_store_put(p->store, t.key, context.status, a.bytes) : ENOMEM;
    if (!p->error && a.plain_bytes.count)
        p->error = fw_store_put(p->store, a.plain_key, context.status, a.plain_bytes);
    p->failed += context.status > FW_SATURATED;
    pthread_mutex_unlock(&p->lock);
    fw_arena_free(&context.arena);
    pthread_mutex_lock(&p->lock);
}

static void *work(void *argument) {
    pool *p = argument;
    pthread_mutex_lock(&p->lock);
    size_t number = p->workers++;
    fw_meter *meter =
        p->meter && number < p->meter->worker_count ? &p->meter->workers[number] : NULL;
    while (!p->error && p->started < p->tasks.count) {
        task t = p->tasks.items[p->started++];
        run_task(p, t, meter);
        fw_span_finish_item(p->span, t.cost);
    }
    pthread_mutex_unlock(&p->lock);
    return NULL;
}

static int costliest_first(const void *a, const void *b) {
    const task *x = a;
    const task *y = b;
    return x->cost != y->cost ? (x->cost < y->cost) - (x->cost > y->cost)
                              : (x->run > y->run) - (x->run < y->run);
}

/* This thread is one of the workers. If some cannot start, the others do their share. */
static bool run_tasks(fw_context *context, pool *p, const fw_run_options *options) {
    if (p->tasks.count == 0)
        return true;
    qsort(p->tasks.items, p->tasks.count, sizeof(task), costliest_first);
    FW_SPAN(span, &context->arena, .activity = p->searches ? "searching" : "simulating",
            .total = p->cost, .items = p->tasks.count,
            .noun = p->searches                       ? "curves"
                    : p->validation->replications > 1 ? "runs"
                                                      : "points");
    p->span = span;
    p->cores = options->workers;
    p->meter = context->arena.meter;
    size_t wanted = FW_MIN(options->workers, p->tasks.count) - 1;
    pthread_t *threads = FW_NEW(&context->arena, pthread_t, wanted);
    size_t running = 0;
    while (running < wanted && pthread_create(&threads[running], NULL, work, p) == 0)
        running++;
    work(p);
    for (size_t i = 0; i < running; i++)
        pthread_join(threads[i], NULL);
    int error = fw_store_flush(p->store);
    p->error = p->error ? p->error : error;
    return !p->error || fw_fail(context, FW_ERROR,
                                "cannot store a point: %s. Those before it are kept, and the same "
                                "command goes on from there",
                                strerror(p->error));
}

static size_t unit_points(const fw_study *study) {
    return study->sweep.finds_loads ? FW_AUTO_LOADS : 1;
}

size_t fw_shard_units(const fw_study *study) {
    return study->sweep.points / unit_points(study);
}

/* Whether the run belongs to this shard. Units are dealt round robin, shifted by one in each round
 * so that no shard gets only one value of the last swept key. */
static bool is_in_shard(const fw_validation *validation, const fw_run_options *options,
                        size_t run) {
    size_t unit = run / validation->replications / unit_points(validation->study);
    return (unit + unit / options->shards) % options->shards == options->shard;
}

/* The key of a run in the store. A curve's search for saturation has a key derived from its first
 * run's. */
static uint64_t key_of(const fw_validation *validation, size_t run, bool searches) {
    return searches ? fw_hash(validation->runs.items[run].key, 1) : validation->runs.items[run].key;
}

static bool run_missing(fw_context *context, fw_validation *validation, fw_store *store,
                        const fw_run_options *options, bool searches, fw_run_counts *counts) {
    size_t step = searches ? FW_AUTO_LOADS * validation->replications : 1;
    for (size_t run = 0; run < validation->runs.count; run += step)
        fw_store_want(store, key_of(validation, run, searches));
    if (!fw_store_scan(context, store))
        return false;
    pool p = {.validation = validation,
              .store = store,
              .searches = searches,
              .summarise = options->summarise,
              .lock = PTHREAD_MUTEX_INITIALIZER};
    fw_map queued = {0};
    fw_reuse *reuse = fw_reuse_create(&context->arena, store);
    *counts = (fw_run_counts){0};
    for (size_t run = 0; run < validation->runs.count; run += step) {
        task t = {.run = run,
                  .key = key_of(validation, run, searches),
                  .cost = validation->runs.items[run].cost};
        if (!is_in_shard(validation, options, run))
            continue;
        bool stored = !options->fresh && fw_store_has(store, t.key) == FW_STORED &&
                      fw_run_is_reusable(reuse, t.key, !options->only_gathers);
        counts->reused += stored;
        if (stored || options->only_gathers || ++*fw_map_entry(&context->arena, &queued, t.key))
            continue;
        FW_PUSH(&context->arena, p.tasks, t);
        p.cost += t.cost;
    }
    if (!run_tasks(context, &p, options) || !fw_store_scan(context, store))
        return false;
    counts->failed = p.failed;
    return true;
}

/* Validates the study again with the saturation loads that have been found. Sets `lacking` if any
 * curve's is still unknown. */
static bool set_loads(fw_context *context, const fw_validation *searched, fw_store *store,
                      fw_validation *validation, bool *lacking) {
    for (size_t first = 0; first < searched->study->sweep.points; first += FW_AUTO_LOADS) {
        uint64_t key = key_of(searched, first * searched->replications, true);
        fw_stored_run record;
        if (fw_store_has(store, key) == FW_NOT_STORED) {
            *lacking = true;
            continue;
        }
        if (!fw_store_get(context, store, key, &record))
            return false;
        if (record.failure)
            fw_notify(context, NULL, "%sa curve's loads go up to 1, and not to saturation: %s",
                      fw_curve_name(&context->arena, searched->study, first), record.failure);
        double load = record.failure ? NAN : fw_table_get(&record.findings.summary, 0, 0).number;
        fw_study_set_loads(&context->arena, searched->study, first, load);
    }
    return fw_validate_study(context, searched->study, validation);
}

bool fw_run_points(fw_context *context, fw_validation *validation, fw_store *store,
                   const fw_run_options *options, fw_run_counts *counts) {
    fw_study *study = validation->study;
    const fw_validation searched = *validation;
    bool lacking = false;
    if (study->sweep.finds_loads &&
        (!run_missing(context, validation, store, options, true, counts) ||
         !set_loads(context, &searched, store, validation, &lacking)))
        return false;
    if (!run_missing(context, validation, store, options, false, counts))
        return false;
    /* Other shards may have found their loads meanwhile. */
    if (lacking && !set_loads(context, &searched, store, validation, &lacking))
        return false;
    for (size_t run = 0; run < validation->runs.count; run++)
        fw_store_want(store, validation->runs.items[run].key);
    if (study->sweep.finds_loads && !fw_store_scan(context, store))
        return false;
    fw_reuse *reuse = fw_reuse_create(&context->arena, store);
    for (size_t run = 0; run < validation->runs.count; run++)
        counts->missing +=
            fw_store_has(store, validation->runs.items[run].key) == FW_NOT_STORED ||
            ((options->only_gathers || !is_in_shard(validation, options, run)) &&
             !fw_run_is_reusable(reuse, validation->runs.items[run].key, false)) ||
            (study->sweep.finds_loads &&
             !(study->sweep.loads && study->sweep.loads[run / validation->replications]));
    return true;
}
