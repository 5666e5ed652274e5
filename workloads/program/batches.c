/* Reads a process's batches (batches.h). The program may have written over its own library, so
 * nothing that it says is trusted. */
#include "workloads/program/batches.h"

#include "model/program/workload.h"

#include <string.h>

typedef FW_VECTOR(void *) blocks;

typedef struct fw_batched_rank {
    fw_operations waiting;
    /* The calls with offsets of the operations that wait, and of those that it has been given. */
    blocks waiting_calls, given_calls;
    fw_ipc_pause pause;
    int64_t quiet_ns; /* the real time of its turns since it last communicated */
    bool has_ended;
} rank_state;

void fw_batches_start(fw_arena *arena, fw_batches *b, fw_process *process, fw_time patience) {
    *b = (fw_batches){.count = b->count,
                      .arena = arena,
                      .process = process,
                      .patience_ns = patience / (fw_time)FW_NS,
                      .ranks = FW_NEW(arena, rank_state, b->count),
                      .is_stopped = !process};
}

static bool is_sound(const fw_batches *b, const fw_operation *o) {
    if (o->kind == FW_OP_COMPUTE || o->kind == FW_OP_IDLE)
        return o->time >= 0 && !o->manner;
    bool takes_any =
        o->kind == FW_OP_RECEIVE || o->kind == FW_OP_PROBE || (o->kind == FW_OP_CANCEL && !o->data);
    return (takes_any || fw_ipc_communicates(o) || o->kind == FW_OP_CANCEL ||
            o->kind == FW_OP_WAIT) &&
           (o->peer < b->count || (takes_any && o->peer == FW_ANY)) &&
           o->request < FW_MOST_HANDLES && o->communicator < FW_MOST_HANDLES &&
           o->bytes <= (uint64_t)FW_MOST_BYTES && o->collective < FW_COLLECTIVES &&
           (!o->manner || (o->kind == FW_OP_COLLECTIVE && o->manner == FW_IN_BACKGROUND));
}

static bool take_members(fw_batches *b, uint32_t communicator, uint32_t size) {
    uint32_t *members = FW_NEW(b->arena, uint32_t, size);
    if (!fw_process_receive(b->process, members, size * sizeof *members))
        return false;
    for (uint32_t i = 0; i < size; i++)
        if (members[i] >= b->count)
            return false;
    fw_group *group = FW_NEW(b->arena, fw_group, 1);
    *group = (fw_group){.size = size, .members = members};
    fw_call *calls = FW_NEW(b->arena, fw_call, 2);
    for (size_t uneven = 0; uneven < 2; uneven++)
        calls[uneven] = (fw_call){.group = group, .uneven = uneven, .runs_whole = true};
    b->calls.items[communicator] = calls;
    return true;
}

static bool take_collective(fw_batches *b, rank_state *own, fw_operation *o) {
    fw_ipc_collective more;
    if (!fw_process_receive(b->process, &more, sizeof more) || more.members > b->count)
        return false;
    while (b->calls.count <= o->communicator)
        FW_PUSH(b->arena, b->calls, NULL);
    if (more.members && !take_members(b, o->communicator, more.members))
        return false;
    const fw_call *usual = b->calls.items[o->communicator];
    if (!usual || o->peer >= usual->group->size || o->tag >= usual->group->size ||
        (more.offsets && more.offsets != usual->group->size + 1))
        return false;
    o->data = usual += more.uneven != 0;
    if (!more.offsets)
        return true;
    size_t bytes = more.offsets * sizeof(uint64_t);
    fw_call *call = fw_alloc(b->arena, 1, sizeof *call + bytes);
    *call = *usual;
    call->offsets = (const uint64_t *)(call + 1);
    o->data = call;
    FW_PUSH(b->arena, own->waiting_calls, call);
    return fw_process_receive(b->process, call + 1, bytes);
}

static bool take_operation(fw_batches *b, rank_state *own) {
    fw_operation o;
    if (!fw_process_receive(b->process, &o, sizeof o) || !is_sound(b, &o) ||
        (o.kind == FW_OP_COLLECTIVE && !take_collective(b, own, &o)))
        return false;
    if (fw_ipc_communicates(&o))
        own->quiet_ns = 0;
    FW_PUSH(b->arena, own->waiting, o);
    b->backlog++;
    return true;
}

static bool take_end(fw_batches *b, uint32_t rank) {
    enum { LONGEST_TEXT = 4096 };
    fw_ipc_end end;
    char text[LONGEST_TEXT];
    if (!fw_process_receive(b->process, &end, sizeof end) || end.text > LONGEST_TEXT ||
        !fw_process_receive(b->process, text, end.text))
        return false;
    b->ranks[rank].has_ended = true;
    if (end.text && !b->fault)
        b->fault = fw_format(b->arena, "rank %u %.*s", rank, (int)end.text, text);
    return !end.stops_all;
}

/* Returns how many turns the batch has, or zero if the run cannot go on. */
static size_t take_batch(fw_batches *b, uint32_t rank) {
    size_t turns = 0;
    uint32_t record = 0;
    for (bool is_good = true; is_good && fw_process_receive(b->process, &record, sizeof record);) {
        rank_state *own = &b->ranks[rank];
        if (record == FW_IPC_OVER)
            return turns;
        turns += record == FW_IPC_TURN;
        if (record == FW_IPC_TURN)
            is_good = fw_process_receive(b->process, &rank, sizeof rank) && rank < b->count;
        else if (record == FW_IPC_OPERATION)
            is_good = take_operation(b, own);
        else if (record == FW_IPC_PAUSE)
            is_good = fw_process_receive(b->process, &own->pause, sizeof own->pause);
        else
            is_good = record == FW_IPC_END && take_end(b, rank);
        own->pause.call[FW_IPC_NAME - 1] = '\0';
    }
    return 0;
}

/* Returns false if the run cannot go on. A rank that only polls or reads clocks has batches to
 * itself, so only those count against its patience. */
static bool ask(fw_batches *b, uint32_t rank, fw_time now) {
    rank_state *own = &b->ranks[rank];
    if (own->quiet_ns > b->patience_ns) {
        if (!b->fault)
            b->fault = fw_format(b->arena,
                                 "rank %u ran for longer than workload.timeout without sending or "
                                 "receiving, and was stopped in %s",
                                 rank, *own->pause.call ? own->pause.call : "its own code");
        return false;
    }
    fw_ipc_request request = {.rank = rank,
                              .completions = (uint32_t)b->completions.count,
                              .now = now,
                              .backlog = b->backlog};
    int64_t start = fw_process_nanoseconds(b->process);
    bool is_sent = fw_process_send(b->process, &request, sizeof request) &&
                   fw_process_send(b->process, b->completions.items,
                                   b->completions.count * sizeof *b->completions.items);
    b->completions.count = 0;
    size_t turns = is_sent ? take_batch(b, rank) : 0;
    if (turns == 1)
        own->quiet_ns += fw_process_nanoseconds(b->process) - start;
    if (!turns && !b->fault)
        b->fault = fw_process_fate(b->arena, b->process);
    return turns;
}

void fw_batches_next(fw_batches *b, uint32_t rank, fw_time now, fw_operations *out) {
    rank_state *own = &b->ranks[rank];
    while (own->given_calls.count)
        fw_release(b->arena, own->given_calls.items[--own->given_calls.count]);
    if (!b->is_stopped && !own->waiting.count && !own->has_ended)
        b->is_stopped = !ask(b, rank, now);
    if (b->is_stopped)
        return;
    b->backlog -= own->waiting.count;
    fw_operations spent = *out;
    *out = own->waiting;
    own->waiting = spent;
    blocks released = own->given_calls;
    own->given_calls = own->waiting_calls;
    own->waiting_calls = released;
}

void fw_batches_complete(fw_batches *b, uint32_t rank, const fw_completion *transfer) {
    FW_PUSH(b->arena, b->completions, (fw_ipc_completion){.rank = rank, .transfer = *transfer});
    if (transfer->kind != FW_OP_PROBE)
        b->ranks[rank].quiet_ns = 0;
}

const char *fw_batches_call(const fw_batches *b, uint32_t rank) {
    const rank_state *own = &b->ranks[rank];
    if (own->has_ended)
        return "a request that it left open at its end";
    if (!own->pause.has_given_up)
        return own->pause.call;
    return fw_format(
        b->arena,
        "%s, with which it has polled up to workload.max_polls; raise that if its loop "
        "would end by itself",
        own->pause.call);
}
