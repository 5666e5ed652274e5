/* The message-passing runtime. It asks each rank's program for operations, keeps track of their
 * requests, expands collectives, and hands the processor one operation at a time. */
#include "workloads/runtime/runtime.h"

#include "model/base/map.h"
#include "workloads/collectives/progress.h"
#include "workloads/runtime/reach.h"

#include <string.h>

enum { MOST_SIZES = 100000 };

typedef struct {
    const fw_program *program;
    fw_group everyone;
    uint32_t first_rank;
    uint32_t last_size; /* the index in tally->sizes of the latest size */
    fw_tally *tally;
    fw_map sizes;     /* by size, an index into tally->sizes */
    fw_map layouts;   /* by a group's address, an index into the runtime's layouts */
    fw_map sequences; /* by rank and communicator: its calls in the background so far, less one */
} job;

typedef struct {
    job *job;
    fw_operations operations;
    size_t done;              /* how many of the operations are done */
    FW_VECTOR(uint32_t) open; /* the number of open transfers, by request */
    uint32_t all_open;
    bool has_completion; /* a transfer has completed since the program was last asked */
    bool has_idled, has_ended;
    bool in_collective;     /* one that blocks */
    uint8_t collective;     /* the latest that it has started */
    uint32_t in_background; /* collectives */
    fw_ready_lanes lanes;
} rank_state;

typedef struct {
    fw_arena *arena;
    const fw_platform *platform;
    rank_state *ranks;
    FW_VECTOR(const fw_layout *) layouts;
    fw_progress *progress;
    fw_reach reach;
    fw_loops *loops; /* of the only program; may be NULL */
} runtime;

static void count_message(fw_arena *arena, job *j, uint64_t bytes) {
    fw_tally *tally = j->tally;
    tally->messages++;
    tally->bytes += (double)bytes;
    if (tally->sizes.count && tally->sizes.items[j->last_size].bytes == bytes) {
        tally->sizes.items[j->last_size].count++;
        return;
    }
    /* Beyond the limit, new sizes are rounded down to their three leading bits. */
    if (tally->sizes.count >= MOST_SIZES && bytes > 7 && fw_map_get(&j->sizes, bytes) == FW_NONE)
        bytes &= ~(UINT64_MAX >> (__builtin_clzll(bytes) + 3));
    uint32_t *index = fw_map_entry(arena, &j->sizes, bytes);
    if (*index == FW_NONE) {
        *index = (uint32_t)tally->sizes.count;
        FW_PUSH(arena, tally->sizes, (fw_size_count){.bytes = bytes});
    }
    j->last_size = *index;
    tally->sizes.items[*index].count++;
}

static uint64_t send_buffer(const fw_part *part) {
    const uint64_t *offsets = part->data.call->offsets;
    if (part->collective == FW_GATHER || part->collective == FW_ALLGATHER)
        return offsets ? offsets[part->me + 1] - offsets[part->me]
                       : part->data.bytes / part->data.layout->size;
    bool only_root = part->collective == FW_BROADCAST || part->collective == FW_SCATTER;
    return only_root && part->me != part->root ? 0 : part->data.bytes;
}

static const fw_layout *layout_of(runtime *r, job *j, const fw_group *group) {
    uint32_t *index = fw_map_entry(r->arena, &j->layouts, (uintptr_t)group);
    if (*index == FW_NONE) {
        fw_layout *layout = FW_NEW(r->arena, fw_layout, 1);
        *layout = fw_lay_out(r->arena, r->platform, j->program->nodes, group);
        *index = (uint32_t)r->layouts.count;
        FW_PUSH(r->arena, r->layouts, layout);
    }
    return r->layouts.items[*index];
}

static void open_request(runtime *r, rank_state *state, uint32_t request) {
    while (state->open.count <= request)
        FW_PUSH(r->arena, state->open, 0);
    state->open.items[request]++;
    state->all_open++;
}

/* All ranks start a communicator's collectives in one order, so counting them tells apart those
 * that overlap. A call that blocks has the number zero. */
static uint32_t next_sequence(runtime *r, job *j, uint32_t rank, uint32_t communicator) {
    uint32_t *count = fw_map_entry(r->arena, &j->sequences, fw_pair_key(rank, communicator));
    *count = (*count + 1) % (FW_SEQUENCES - 1);
    return *count + 1;
}

/* Copies a call's arguments and offsets into one block, as its program may use their memory again.
 */
static const fw_call *copy_call(fw_arena *arena, const fw_part *part) {
    const fw_call *call = part->data.call;
    bool has_two_sets =
        call->buffer && (part->collective == FW_ALLTOALL || part->collective == FW_ALLTOALLV);
    size_t bytes = call->offsets ? ((size_t)part->data.layout->size * (1 + has_two_sets) + 1) *
                                       sizeof(uint64_t)
                                 : 0;
    fw_call *copy = fw_alloc(arena, 1, sizeof *copy + bytes);
    *copy = *call;
    if (bytes)
        copy->offsets = memcpy(copy + 1, call->offsets, bytes);
    return copy;
}

static void start_collective(runtime *r, rank_state *state, uint32_t rank,
                             const fw_operation *operation) {
    job *j = state->job;
    const fw_call *call = operation->data;
    const fw_group *group = call && call->group ? call->group : &j->everyone;
    fw_started_call started = {
        .part = fw_take_part(&r->platform->collectives, operation, layout_of(r, j, group)),
        .group = group,
        .communicator = operation->communicator,
        .request = FW_NONE,
        .combine_bandwidth =
            fw_home_of(r->platform, j->program->nodes[rank])->rates.combine_bandwidth};
    state->collective = operation->collective;
    state->in_collective = !(operation->manner & FW_IN_BACKGROUND);
    if (!state->in_collective) {
        started.copy = started.part.data.call = copy_call(r->arena, &started.part);
        started.request = operation->request;
        started.sequence = next_sequence(r, j, rank, operation->communicator);
        open_request(r, state, operation->request);
        state->in_background++;
    }
    fw_progress_start(r->progress, &state->lanes, &started);
    double calls = fw_calls_in(started.part.data.call);
    j->tally->calls[started.part.collective] += calls;
    j->tally->call_bytes[started.part.collective] += calls * (double)send_buffer(&started.part);
}

/* Tells a rank's program that a transfer, a probe or a collective in the background is over. */
static void report(rank_state *state, uint32_t rank, fw_completion done, fw_time now) {
    if (done.kind != FW_OP_PROBE && done.kind != FW_OP_CANCEL && !done.has_only_landed) {
        state->open.items[done.request]--;
        state->all_open--;
    }
    state->has_completion |= !done.has_only_landed;
    const fw_program *program = state->job->program;
    if (program->completed)
        program->completed(program->state, rank, &done, now);
}

static void end_collective(rank_state *state, uint32_t rank, uint32_t request, fw_time now) {
    if (request == FW_NONE) {
        state->in_collective = false;
        return;
    }
    state->in_background--;
    report(state, rank,
           (fw_completion){.kind = FW_OP_COLLECTIVE, .request = request, .peer = FW_ANY}, now);
}

static void open_transfer(runtime *r, rank_state *state, fw_operation *operation) {
    open_request(r, state, operation->request);
    if (operation->kind != FW_OP_RECEIVE)
        count_message(r->arena, state->job, operation->bytes);
    if (operation->blocking)
        operation->kind = FW_OP_WAIT;
    else
        state->done++;
}

/* The rank idles no longer than its collectives rest. */
static bool idle_until(const rank_state *state, fw_time time, fw_operation *out) {
    *out = (fw_operation){.kind = FW_OP_IDLE,
                          .time = FW_MIN(time, fw_heap_next_time(&state->lanes.resting))};
    return true;
}

/* Works on the rank's next operation, and says whether it has written one for the processor. */
static bool step(runtime *r, rank_state *state, uint32_t rank, fw_time now, fw_operation *out) {
    fw_operation *operation = &state->operations.items[state->done];
    uint32_t request = operation->request;
    switch (operation->kind) {
    case FW_OP_WAIT:
        if (request == FW_ANY ? state->all_open
                              : request < state->open.count && state->open.items[request])
            return idle_until(state, FW_NEVER, out);
        break;
    case FW_OP_SLEEP:
        if (operation->time > now)
            return idle_until(state, operation->time, out);
        break;
    case FW_OP_IDLE:
        /* Even with no time left, the processor looks for a message once. */
        if (!state->has_completion && (operation->time > now || !state->has_idled)) {
            state->has_idled = true;
            return idle_until(state, operation->time, out);
        }
        break;
    case FW_OP_COLLECTIVE:
        start_collective(r, state, rank, operation);
        break;
    case FW_OP_COMPUTE:
        /* The computation gives way to the collectives, and stays until its time is used up. */
        *out = *operation;
        if (state->in_background && operation->time > 0) {
            out->manner = FW_IN_BACKGROUND;
            out->time = FW_MIN(out->time, fw_heap_next_time(&state->lanes.resting) - now);
        } else {
            state->done++;
        }
        return true;
    case FW_OP_PROBE:
    case FW_OP_CANCEL:
    case FW_OP_SETTLE:
        *out = state->operations.items[state->done++];
        return true;
    default:
        *out = *operation;
        open_transfer(r, state, operation);
        return true;
    }
    state->has_idled = false;
    state->done++;
    return false;
}

static fw_time program_time(const runtime *r, fw_time now) {
    return r->loops ? now + r->loops->skipped : now;
}

static bool next_of_program(runtime *r, rank_state *state, uint32_t rank, fw_time now,
                            fw_instruction *instruction) {
    fw_operation *out = &instruction->operation;
    const fw_program *program = state->job->program;
    for (;;) {
        fw_progress_event event =
            state->in_collective || state->in_background
                ? fw_progress_next(r->progress, &state->lanes, now, instruction)
                : FW_LANES_WAIT;
        if (event == FW_LANE_ACTS)
            return true;
        if (event == FW_CALL_ENDED) {
            end_collective(state, rank, out->request, now);
        } else if (state->in_collective || (state->has_ended && state->all_open)) {
            return idle_until(state, FW_NEVER, out);
        } else if (state->has_ended) {
            state->job->tally->finish = program_time(r, now);
            return false;
        } else if (state->done == state->operations.count) {
            state->operations.count = state->done = 0;
            state->has_completion = false;
            program->next(program->state, rank, program_time(r, now), r->arena, &state->operations);
            state->has_ended = state->operations.count == 0;
        } else if (step(r, state, rank, now, out)) {
            return true;
        }
    }
}

static const char *activity(const void *self, uint32_t rank) {
    const rank_state *state = &((const runtime *)self)->ranks[rank];
    const fw_program *program = state->job->program;
    if (program->call)
        return program->call(program->state, rank - state->job->first_rank);
    return state->in_collective || state->in_background ? fw_collective_names[state->collective]
                                                        : NULL;
}

static bool next(void *self, uint32_t rank, fw_time now, fw_instruction *instruction) {
    runtime *r = self;
    fw_operation *out = &instruction->operation;
    rank_state *state = &r->ranks[rank];
    uint32_t first = state->job->first_rank;
    if (r->reach.fault || !next_of_program(r, state, rank - first, now, instruction))
        return false;
    const uint32_t *nodes = state->job->program->nodes;
    if (r->platform->reach && fw_takes_a_link(out) &&
        !fw_reach_allows(&r->reach, nodes[rank - first], nodes[out->peer])) {
        const char *call = activity(self, rank);
        r->reach.fault = fw_format(r->arena, "rank %u%s%s: %s", rank, call ? " in " : "",
                                   call ? call : "", r->reach.fault);
        return false;
    }
    out->peer += out->peer == FW_ANY ? 0 : first;
    return true;
}

static const char *fault(void *self, bool has_stalled) {
    runtime *r = self;
    return has_stalled ? r->reach.fault : fw_reach_verdict(&r->reach);
}

static void completed(void *self, uint32_t rank, const fw_completion *transfer, fw_time now) {
    runtime *r = self;
    rank_state *state = &r->ranks[rank];
    if (transfer->kind == FW_OP_COMPUTE) {
        state->operations.items[state->done].time -= (fw_time)transfer->bytes;
    } else if (transfer->request >= FW_MOST_HANDLES) {
        fw_progress_completed(r->progress, &state->lanes, transfer, now);
    } else {
        fw_completion own = *transfer;
        own.peer -= own.peer == FW_ANY ? 0 : state->job->first_rank;
        report(state, rank - state->job->first_rank, own, now);
    }
}

/* The last operation that is done may have started the collective that the rank is in. A sleep and
 * an idle have times by the program's clock. */
static void describe_rank(const runtime *r, rank_state *state, fw_snapshot *s) {
    fw_note(s, state->all_open);
    FW_NOTE_BYTES(s, state->has_completion, state->has_idled, state->has_ended,
                  state->in_collective);
    fw_note_two(s, (uint32_t)state->open.count, (uint32_t)(state->operations.count - state->done));
    for (size_t i = 0; i < state->open.count; i++)
        fw_note(s, state->open.items[i]);
    for (size_t i = state->done - state->in_collective; i < state->operations.count; i++) {
        const fw_operation *operation = &state->operations.items[i];
        fw_require(s, operation->kind != FW_OP_SLEEP && operation->kind != FW_OP_IDLE);
        fw_note_operation(s, operation);
        fw_note(s, operation->request);
    }
    fw_describe_lanes(r->progress, &state->lanes, s);
}

static void describe_tally(fw_tally *tally, fw_snapshot *s) {
    tally->messages = fw_count_sum(s, tally->messages);
    tally->bytes = fw_count_sum(s, tally->bytes);
    for (size_t i = 0; i < FW_COLLECTIVES; i++) {
        tally->calls[i] = fw_count_sum(s, tally->calls[i]);
        tally->call_bytes[i] = fw_count_sum(s, tally->call_bytes[i]);
    }
    fw_note(s, tally->sizes.count);
    for (size_t i = 0; i < tally->sizes.count; i++)
        tally->sizes.items[i].count = fw_count(s, tally->sizes.items[i].count);
}

/* Collectives in the background and homogeneous shifts are numbered, so they never recur. */
static void describe(void *self, fw_loop_level level, fw_snapshot *s) {
    runtime *r = self;
    job *j = r->ranks->job;
    fw_require(s, !j->sequences.count && !r->reach.made && !r->reach.fault);
    fw_time now = s->now;
    s->now = program_time(r, now);
    if (s->holds)
        r->loops->describe(r->loops->state, level, s);
    s->now = now;
    for (uint32_t rank = 0; rank < j->program->ranks && s->holds; rank++)
        describe_rank(r, &r->ranks[rank], s);
    describe_tally(j->tally, s);
}

static void describe_request(void *self, uint32_t request, fw_snapshot *s) {
    if (request < FW_MOST_HANDLES)
        fw_note(s, request);
    else
        fw_describe_transfer(((runtime *)self)->progress, request, s);
}

fw_driver fw_runtime_create(fw_arena *arena, const fw_platform *platform,
                            const fw_program *programs, size_t count, fw_tally *tallies) {
    job *jobs = FW_NEW(arena, job, count);
    uint32_t ranks = 0;
    for (size_t i = 0; i < count; ranks += programs[i++].ranks)
        jobs[i] = (job){.program = &programs[i],
                        .everyone = {.size = programs[i].ranks, .first = 0, .stride = 1},
                        .first_rank = ranks,
                        .tally = &tallies[i]};
    fw_loops *loops = count == 1 ? programs->loops : NULL;
    runtime *r = FW_NEW(arena, runtime, 1);
    *r = (runtime){.arena = arena,
                   .platform = platform,
                   .ranks = FW_NEW(arena, rank_state, ranks),
                   .progress = fw_progress_create(arena, loops ? &loops->ties : NULL),
                   .loops = loops,
                   .reach = {.arena = arena, .platform = platform}};
    uint32_t *nodes = FW_NEW(arena, uint32_t, ranks);
    uint32_t *traffic_classes = FW_NEW(arena, uint32_t, ranks);
    for (job *j = jobs; j < jobs + count; j++) {
        for (uint32_t rank = 0; rank < j->program->ranks; rank++) {
            r->ranks[j->first_rank + rank].job = j;
            nodes[j->first_rank + rank] = j->program->nodes[rank];
            traffic_classes[j->first_rank + rank] = j->program->traffic_class;
        }
    }
    return (fw_driver){.ranks = ranks,
                       .nodes = nodes,
                       .traffic_classes = traffic_classes,
                       .state = r,
                       .next = next,
                       .completed = completed,
                       .activity = activity,
                       .fault = fault,
                       .loops = loops,
                       .describe = describe,
                       .describe_request = describe_request};
}
