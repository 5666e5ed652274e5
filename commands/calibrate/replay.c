/* Runs the benchmarks of a calibration directly on the hosts and the fabric. A fit needs thousands
 * of runs, so they leave out all that a study adds to one. */
#include "commands/calibrate/replay.h"

#include "model/base/cores.h"
#include "model/host/delivery/forwarder.h"
#include "workloads/benchmarks/timed_loop.h"
#include "workloads/collectives/estimate.h"
#include "workloads/runtime/runtime.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

/* A loop takes as many steps as send LOOP_MESSAGES, up to MOST_STEPS; or MOST_UNEVEN_STEPS, if
 * ranks can run ahead of each other or the root moves. A suite's own barriers, sums and replies
 * have at most BOOKKEEPING_BYTES. Setting a run up costs as much as SET_UP messages, and a step's
 * barriers as BARRIERS for each rank. */
enum {
    LOOP_MESSAGES = 1000,
    MOST_STEPS = 4,
    MOST_UNEVEN_STEPS = 32,
    BOOKKEEPING_BYTES = 8,
    SET_UP = 100,
    BARRIERS = 4
};

enum { MOST_WORKERS = 16 };

typedef struct {
    const fw_machine *machine;
    const fw_series *series;
    int64_t bytes;
    const uint32_t *nodes;
    fw_footprint *footprint;
    double steps, time_us;
} running;

static const uint32_t *nodes_of(fw_arena *arena, const fw_machine *machine, const fw_series *s) {
    uint32_t *nodes = FW_NEW(arena, uint32_t, s->ranks);
    for (uint32_t rank = 0; rank < s->ranks; rank++)
        nodes[rank] = machine->platform.working[rank / fw_ranks_a_node(s)];
    return nodes;
}

static double messages_in_a_step(fw_arena *arena, const fw_machine *machine, const fw_series *s,
                                 double bytes) {
    if (s->kind != FW_LOG_COLLECTIVE)
        return s->ranks * (s->kind == FW_LOG_STREAM ? s->timing.window / 2.0 : 1);
    fw_job job = {0};
    const uint32_t *nodes = nodes_of(arena, machine, s);
    fw_estimate_collective(arena, &machine->platform,
                           fw_collective_call(s->operation, 0, 0, (uint64_t)bytes, NULL), nodes,
                           s->ranks, 1, &job);
    fw_release(arena, nodes);
    return job.messages + job.skipped_messages;
}

static double steps_for(const fw_series *series, double messages) {
    return fmin(floor(LOOP_MESSAGES / messages),
                series->timing.root_rotates || series->kind == FW_LOG_SHIFT ? MOST_UNEVEN_STEPS
                                                                            : MOST_STEPS);
}

double fw_replay_cost(fw_arena *arena, const fw_machine *machine, const fw_series *series,
                      double bytes) {
    double messages = messages_in_a_step(arena, machine, series, bytes);
    return SET_UP + (messages + BARRIERS * series->ranks) * (1 + steps_for(series, messages));
}

static void round_trip(const fw_benchmark *benchmark, uint32_t rank, uint64_t bytes,
                       fw_arena *arena, fw_operations *out) {
    (void)benchmark;
    FW_PUSH(arena, *out, (fw_operation){.kind = FW_OP_RECEIVE, .peer = !rank, .blocking = rank});
    FW_PUSH(arena, *out,
            (fw_operation){.kind = FW_OP_SEND, .peer = !rank, .bytes = bytes, .blocking = true});
}

static void call(const fw_benchmark *benchmark, uint32_t rank, uint64_t bytes, fw_arena *arena,
                 fw_operations *out) {
    const fw_series *series = benchmark->params;
    FW_PUSH(arena, *out, fw_collective_call(series->operation, rank, 0, bytes, NULL));
}

static void count_sent(void *state, uint32_t id, uint32_t from, uint32_t to, uint64_t bytes,
                       fw_time now) {
    (void)id, (void)now;
    const running *r = state;
    if (bytes <= BOOKKEEPING_BYTES && r->bytes > INT64_C(8) * BOOKKEEPING_BYTES * r->series->ranks)
        return;
    struct fw_sent *sent = &r->footprint->of[r->nodes[from] == r->nodes[to]];
    sent->shortest = sent->messages > 0 ? FW_MIN(sent->shortest, bytes) : bytes;
    sent->longest = FW_MAX(sent->longest, bytes);
    double share = 1 / (r->steps * r->series->nodes);
    sent->messages += share;
    sent->bytes += share * (double)bytes;
}

static void ignore_work(void *state, uint32_t rank, fw_activity activity, fw_time now,
                        fw_time duration) {
    (void)state, (void)rank, (void)activity, (void)now, (void)duration;
}

static void ignore_event(void *state, uint32_t number, fw_time now) {
    (void)state, (void)number, (void)now;
}

static bool run_program(fw_context *context, running *r, const fw_program *program) {
    fw_arena *arena = &context->arena;
    const fw_machine *machine = r->machine;
    fw_fabric_config config = fw_program_fabric(arena, &machine->fabric, &machine->costs);
    fw_tally tally = {0};
    fw_platform platform = machine->platform;
    platform.collectives.skips_rounds &= !r->footprint; /* which counts messages one by one */
    fw_driver driver = fw_runtime_create(arena, &platform, program, 1, &tally);
    fw_rank_observer counter = {.state = r,
                                .busy = ignore_work,
                                .ended = ignore_event,
                                .sent = count_sent,
                                .arrived = ignore_event};
    return fw_run_ranks(context, fw_fabric_create(arena, &config), &machine->costs, &driver,
                        r->footprint ? &counter : NULL,
                        FW_NEW(arena, fw_rank_account, program->ranks), NULL);
}

static bool run(fw_context *context, void *argument) {
    running *r = argument;
    const fw_series *s = r->series;
    fw_arena *arena = &context->arena;
    r->nodes = nodes_of(arena, r->machine, s);
    fw_benchmark benchmark = {.step = s->kind == FW_LOG_PING_PONG    ? round_trip
                                      : s->kind == FW_LOG_COLLECTIVE ? call
                                                                     : fw_shift,
                              .ranks = s->ranks,
                              .nodes = r->nodes,
                              .sizes = {&r->bytes, 1},
                              .repeats = 1,
                              .params = s,
                              .distance = 1};
    if (s->timing.method == FW_TIMED_AS_WORKLOAD) {
        fw_job job = {0};
        if (!fw_stopwatch_prepare(context, &r->machine->platform, benchmark, NULL, &job) ||
            !run_program(context, r, &job.program))
            return false;
        r->time_us =
            fw_stopwatch_step_us(job.program.state, 0) / (1 + (s->kind == FW_LOG_PING_PONG));
        return true;
    }
    r->steps = steps_for(s, messages_in_a_step(arena, r->machine, s, (double)r->bytes));
    fw_timed_loop *loop = fw_timed_loop_create(arena, &benchmark, s->timing, &r->steps, NULL);
    fw_program program = fw_timed_loop_program(loop);
    if (!run_program(context, r, &program))
        return false;
    r->time_us = fw_timed_loop_us(loop);
    return true;
}

typedef struct {
    const fw_machine *machine;
    const fw_replay *replays;
    atomic_size_t left; /* the last are taken first, as they tend to be the longest */
} queue;

/* A worker stops at its first failure, and keeps the context of that. */
typedef struct {
    queue *queue;
    pthread_t thread;
    fw_context context;
    const fw_series *failed;
} worker;

static void *work(void *argument) {
    worker *w = argument;
    queue *q = w->queue;
    for (size_t left = q->left; left && !w->failed; left = q->left) {
        if (!atomic_compare_exchange_weak(&q->left, &left, left - 1))
            continue;
        const fw_replay *own = &q->replays[left - 1];
        running r = {.machine = q->machine,
                     .series = own->series,
                     .bytes = (int64_t)own->bytes,
                     .footprint = own->footprint,
                     .steps = 1};
        if (r.footprint)
            *r.footprint = (fw_footprint){0};
        fw_arena_free(&w->context.arena);
        w->context = (fw_context){0};
        w->failed = fw_protect(&w->context, run, &r) ? NULL : own->series;
        *own->time_us = fmax(r.time_us, 1.0 / FW_US);
    }
    return NULL;
}

bool fw_run_replays(fw_context *context, const fw_machine *machine, const fw_replay *replays,
                    size_t count) {
    queue q = {.machine = machine, .replays = replays, .left = count};
    worker workers[MOST_WORKERS] = {{.queue = &q}};
    size_t started = 1;
    for (size_t wanted = FW_MIN(fw_count_cores(), MOST_WORKERS); started < FW_MIN(wanted, count);
         started++) {
        workers[started].queue = &q;
        if (pthread_create(&workers[started].thread, NULL, work, &workers[started]) != 0)
            break;
    }
    work(workers);
    for (size_t i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    const worker *first = workers;
    while (first < workers + started && !first->failed)
        first++;
    bool all_ran = first == workers + started;
    if (!all_ran)
        fw_set_failure(context, first->context.status == FW_ERROR ? FW_ERROR : FW_BAD_INPUT, NULL,
                       "the base machine cannot run the %s: %s", first->failed->label,
                       first->context.failure.text);
    for (size_t i = 0; i < started; i++)
        fw_arena_free(&workers[i].context.arena);
    return all_ran;
}
