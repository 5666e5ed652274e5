/* Times an operation as OSU, IMB and nccl-tests do, for comparison with their logs. */
#include "workloads/benchmarks/timed_loop.h"

#include <string.h>

/* Steps that a barrier or a reply separates soon become periodic, so a few are enough. Back to
 * back, ranks run ahead of each other, and the mean depends on the loop's length, which in the
 * suites is up to 1,000. With a rotating root, successive calls overlap for several steps. */
enum { MOST_SEPARATED = 20, FEWEST_ROTATING = 10, MOST_BACK_TO_BACK = 1000 };
enum { STEPS_TO_A_WARM_UP = 10, REPLY_TAG = 1, REPLY_BYTES = 1 };

typedef struct {
    uint32_t done; /* steps */
    bool has_begun, in_step, has_passed_barrier, has_ended;
    fw_time start, spent;
} rank_clock;

struct fw_timed_loop {
    const fw_benchmark *benchmark;
    fw_timing timing;
    uint32_t warm_up, timed; /* steps */
    uint32_t root_stride;
    rank_clock *clocks;
    fw_timed_loop *then;
    fw_loops loops; /* of the first in a chain */
};

/* Pushes a window of transfers, and then the receiver's reply. Puts and gets need no reply, as they
 * are acknowledged, and nor does a window that is answered by another. */
static void push_window(const fw_timed_loop *l, uint32_t rank, uint64_t bytes, fw_arena *arena,
                        fw_operations *out) {
    bool is_both = l->timing.both_directions;
    uint32_t peer =
        fw_push_window(l->benchmark, rank, l->timing.window, is_both, bytes, arena, out);
    if (!is_both && strcmp(fw_transfer_names[l->benchmark->transfer], "send") == 0)
        FW_PUSH(arena, *out,
                (fw_operation){.kind = rank < peer ? FW_OP_RECEIVE : FW_OP_SEND,
                               .peer = peer,
                               .tag = REPLY_TAG,
                               .bytes = REPLY_BYTES,
                               .blocking = true});
}

static void push_step(const fw_timed_loop *l, uint32_t rank, fw_arena *arena, fw_operations *out) {
    const fw_benchmark *benchmark = l->benchmark;
    uint64_t bytes = (uint64_t) * (const int64_t *)benchmark->sizes.items;
    if (l->timing.method == FW_TIMED_UNTIL_REPLY) {
        push_window(l, rank, bytes, arena, out);
        return;
    }
    size_t first = out->count;
    benchmark->step(benchmark, rank, bytes, arena, out);
    uint32_t *root = &out->items[first].peer;
    if (l->root_stride)
        *root = (uint32_t)((*root + (uint64_t)l->clocks[rank].done * l->root_stride) %
                           benchmark->ranks);
}

/* Pushes the reduction with which a suite sums the times of the previous size. The ranks leave it
 * at different times, and barriers do not even them out. If they started in perfect step, some
 * algorithms would avoid all contention. */
static void push_prologue(uint32_t rank, fw_arena *arena, fw_operations *out) {
    FW_PUSH(arena, *out, fw_collective_call(FW_REDUCE, rank, 0, sizeof(double), NULL));
    FW_PUSH(arena, *out, fw_collective_call(FW_BARRIER, rank, 0, 0, NULL));
}

/* The barrier after the last step is needed too: its messages disturb the ranks still in the step.
 */
static void next(void *state, uint32_t rank, fw_time now, fw_arena *arena, fw_operations *out) {
    fw_timed_loop *first = state;
    const fw_timed_loop *l = first;
    while (l->clocks[rank].has_ended)
        l = l->then;
    rank_clock *clock = &l->clocks[rank];
    if (clock->in_step && clock->done++ >= l->warm_up)
        clock->spent += now - clock->start;
    clock->in_step = false;
    bool needs_barrier = l->timing.method == FW_TIMED_BY_RANK_MEAN && !l->timing.back_to_back;
    if (!clock->has_begun && l->timing.method == FW_TIMED_BY_RANK_MEAN) {
        clock->has_begun = clock->has_passed_barrier = true;
        push_prologue(rank, arena, out);
    } else if (needs_barrier && !clock->has_passed_barrier) {
        clock->has_passed_barrier = true;
        FW_PUSH(arena, *out, fw_collective_call(FW_BARRIER, rank, 0, 0, NULL));
    } else if (clock->done < l->warm_up + l->timed) {
        clock->has_passed_barrier = false;
        clock->in_step = true;
        clock->start = now;
        if (rank == 0)
            fw_begin_iteration(&first->loops, FW_OUTER_LOOP, clock->done, l->warm_up + l->timed);
        push_step(l, rank, arena, out);
    } else if (l->then) {
        clock->has_ended = true;
        FW_PUSH(arena, *out, (fw_operation){.kind = FW_OP_SETTLE});
    }
}

/* A jump stays within the warm-up or within the timed steps, and leaves a step open. */
static void describe_clock(const fw_timed_loop *l, rank_clock *clock, fw_snapshot *s) {
    bool is_warm = clock->done >= l->warm_up;
    uint32_t last = (is_warm ? l->warm_up + l->timed : l->warm_up) - 1;
    fw_note(s, (uint64_t)clock->done * l->root_stride % l->benchmark->ranks);
    FW_NOTE_BYTES(s, clock->has_begun, clock->in_step, clock->has_passed_barrier, clock->has_ended,
                  is_warm);
    if (clock->in_step)
        fw_note_time(s, clock->start);
    clock->done = (uint32_t)fw_count_within(s, clock->done, last - FW_MIN(clock->done, last));
    clock->start = (fw_time)fw_count(s, (uint64_t)clock->start);
    clock->spent = (fw_time)fw_count(s, (uint64_t)clock->spent);
}

static void describe(void *state, fw_loop_level level, fw_snapshot *s) {
    (void)level;
    const fw_timed_loop *l = state;
    for (; l->clocks->has_ended; l = l->then)
        fw_note(s, 0);
    for (uint32_t rank = 0; rank < l->benchmark->ranks && s->holds; rank++)
        describe_clock(l, &l->clocks[rank], s);
}

static void restart(void *state) {
    for (const fw_timed_loop *l = state; l; l = l->then)
        memset(l->clocks, 0, l->benchmark->ranks * sizeof *l->clocks);
}

fw_timed_loop *fw_timed_loop_create(fw_arena *arena, const fw_benchmark *benchmark,
                                    fw_timing timing, double *steps, fw_timed_loop *then) {
    uint32_t ranks = benchmark->ranks;
    uint32_t most = timing.back_to_back   ? MOST_BACK_TO_BACK
                    : timing.root_rotates ? FW_MAX(MOST_SEPARATED, ranks)
                                          : MOST_SEPARATED;
    bool is_single = *steps <= 1;
    uint32_t fewest = timing.back_to_back && timing.root_rotates ? FEWEST_ROTATING : 1;
    uint32_t timed = is_single ? 1 : (uint32_t)FW_MIN(most, FW_MAX(*steps, fewest));
    /* Each root has as many turns. If not all can have one, those that do are spread out. */
    if (timing.root_rotates && timed > ranks)
        timed -= timed % FW_MAX(ranks, 1);
    uint32_t stride = timing.back_to_back ? 1 : FW_MAX(ranks / timed, 1);
    /* A window so long that only one is run starts as any later one would. */
    bool is_warm = is_single || (timing.method == FW_TIMED_UNTIL_REPLY && timed == 1);
    fw_timed_loop *l = FW_NEW(arena, fw_timed_loop, 1);
    *l = (fw_timed_loop){
        .benchmark = benchmark,
        .timing = timing,
        .warm_up = is_warm ? 0 : FW_MAX(timed / STEPS_TO_A_WARM_UP, 1),
        .timed = timed,
        .root_stride = timing.root_rotates ? stride : 0,
        .clocks = FW_NEW(arena, rank_clock, ranks),
        .then = then,
        .loops = {.state = l, .describe = describe, .restart = restart, .iterations = timed}};
    *steps = l->warm_up + l->timed;
    return l;
}

fw_program fw_timed_loop_program(fw_timed_loop *first) {
    return (fw_program){.ranks = first->benchmark->ranks,
                        .nodes = first->benchmark->nodes,
                        .state = first,
                        .next = next,
                        .loops = &first->loops};
}

double fw_timed_loop_us(const fw_timed_loop *loop) {
    uint32_t ranks = loop->benchmark->ranks;
    double sum = 0;
    double most = 0;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        double step_us = (double)loop->clocks[rank].spent / FW_US / loop->timed;
        sum += step_us;
        most = FW_MAX(most, step_us);
    }
    if (loop->timing.method == FW_TIMED_UNTIL_REPLY)
        return most / loop->timing.window / (loop->timing.both_directions ? ranks : ranks / 2.0);
    /* Back to back, the ranks that leave a lone step early would wait for the rest in the next. */
    return loop->timing.back_to_back && !loop->warm_up ? most : sum / ranks;
}
