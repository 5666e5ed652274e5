/* The processors. */
#include "model/host/ranks.h"

#include "model/base/units.h"
#include "model/event/heap.h"
#include "model/host/matching.h"

#include <stdlib.h>

enum { MOST_RANKS_NAMED = 8 };

typedef enum { ACTIVE, SENDING, RECEIVING, SETTLING, ENDED } rank_phase;

typedef struct {
    fw_operations operations;
    size_t done; /* how many of them */
    fw_time busy_until, alarm;
    uint32_t open;        /* sends and receives that are not complete */
    uint32_t source, tag; /* of the message that it is receiving */
    rank_phase phase;
} rank_state;

typedef struct {
    fw_arena *arena;
    fw_fabric *fabric;
    const fw_host_costs *costs;
    const fw_program *program;
    fw_rank_account *accounts;
    rank_state *ranks;
    uint32_t settling, ended;
    fw_time now;
    fw_heap due; /* of ranks. Waking one for nothing does no harm. */
    fw_matching matching;
} host;

static void wake_at(host *h, fw_time time, uint32_t rank) {
    fw_heap_push(h->arena, &h->due, (fw_entry){time, rank});
}

static void occupy(host *h, uint32_t rank, fw_time duration, fw_time *account) {
    *account += duration;
    h->ranks[rank].busy_until = h->now + duration;
    if (duration)
        wake_at(h, h->now + duration, rank);
}

static void pay_for_message(host *h, uint32_t rank, fw_time overhead, uint64_t bytes) {
    occupy(h, rank, overhead + fw_transfer_time((double)bytes, h->costs->copy_bandwidth),
           &h->accounts[rank].overhead);
}

static bool start_receiving(host *h, uint32_t rank) {
    fw_envelope message;
    if (!fw_matching_take(&h->matching, rank, &message))
        return false;
    rank_state *state = &h->ranks[rank];
    state->phase = RECEIVING;
    state->source = message.source;
    state->tag = message.tag;
    pay_for_message(h, rank, h->costs->receive_overhead, message.bytes);
    return true;
}

static void finish_receiving(host *h, uint32_t rank) {
    rank_state *state = &h->ranks[rank];
    state->open--;
    if (h->program->received)
        h->program->received(h->program->state, rank, state->source, state->tag, h->now);
}

static void finish_sending(host *h, uint32_t rank) {
    const fw_operation *send = &h->ranks[rank].operations.items[h->ranks[rank].done - 1];
    uint64_t token = (uint64_t)rank << 32 | fw_matching_send(&h->matching, rank, send);
    fw_fabric_send(h->fabric, h->program->nodes[rank], h->program->nodes[send->peer], send->bytes,
                   h->now, token);
    h->accounts[rank].messages++;
    h->accounts[rank].bytes += send->bytes;
}

/* Starts the operation, or says that the rank must wait first. */
static bool start(host *h, uint32_t rank, const fw_operation *operation) {
    rank_state *state = &h->ranks[rank];
    switch (operation->kind) {
    case FW_OP_COMPUTE:
        occupy(h, rank, operation->time, &h->accounts[rank].computing);
        break;
    case FW_OP_SLEEP:
        if (operation->time > h->now && state->alarm != operation->time)
            wake_at(h, state->alarm = operation->time, rank);
        return operation->time <= h->now;
    case FW_OP_SEND:
        state->open++;
        state->phase = SENDING;
        pay_for_message(h, rank, h->costs->send_overhead, operation->bytes);
        break;
    case FW_OP_RECEIVE:
        state->open++;
        fw_matching_post(&h->matching, rank, operation);
        break;
    case FW_OP_WAIT:
        return state->open == 0;
    case FW_OP_SETTLE:
        state->phase = SETTLING;
        h->settling++;
        break;
    }
    return true;
}

static bool fetch_operations(host *h, uint32_t rank) {
    rank_state *state = &h->ranks[rank];
    state->operations.count = state->done = 0;
    h->program->next(h->program->state, rank, h->now, h->arena, &state->operations);
    if (state->operations.count)
        return true;
    state->phase = ENDED;
    h->accounts[rank].finish = h->now;
    h->ended++;
    return false;
}

/* Does all that the rank can do at this instant. */
static void act(host *h, uint32_t rank) {
    rank_state *state = &h->ranks[rank];
    while (state->busy_until <= h->now && state->phase < SETTLING) {
        if (state->phase == SENDING)
            finish_sending(h, rank);
        else if (state->phase == RECEIVING)
            finish_receiving(h, rank);
        state->phase = ACTIVE;
        if (state->done == state->operations.count && !fetch_operations(h, rank))
            return;
        if (start(h, rank, &state->operations.items[state->done]))
            state->done++;
        else if (!start_receiving(h, rank))
            return;
    }
}

static int by_sender(const void *a, const void *b) {
    uint64_t x = ((const fw_report *)a)->token;
    uint64_t y = ((const fw_report *)b)->token;
    return (x > y) - (x < y);
}

/* Messages that arrive together are matched in the order of their senders' ranks. */
static void take_reports(host *h, fw_reports *reports) {
    size_t delivered = 0;
    for (size_t i = 0; i < reports->count; i++) {
        fw_report report = reports->items[i];
        uint32_t sender = (uint32_t)(report.token >> 32);
        if (report.kind == FW_DELIVERED)
            reports->items[delivered++] = report;
        else if (report.kind == FW_INJECTED && --h->ranks[sender].open == 0)
            wake_at(h, h->now, sender);
    }
    if (delivered > 1)
        qsort(reports->items, delivered, sizeof(fw_report), by_sender);
    for (size_t i = 0; i < delivered; i++) {
        uint32_t envelope = (uint32_t)reports->items[i].token;
        wake_at(h, h->now, h->matching.envelopes.items[envelope].destination);
        fw_matching_arrive(&h->matching, envelope);
    }
}

static bool run_until_quiet(fw_context *context, host *h) {
    for (;;) {
        fw_time next = FW_MIN(fw_heap_next_time(&h->due), fw_fabric_next_time(h->fabric));
        if (next == FW_NEVER)
            return fw_fabric_check_drained(context, h->fabric);
        if (!fw_check_clock(context, next))
            return false;
        h->now = next;
        take_reports(h, fw_fabric_advance(h->fabric, next));
        while (fw_heap_next_time(&h->due) == next)
            act(h, (uint32_t)fw_heap_pop(&h->due).order);
        fw_fabric_arbitrate(h->fabric);
    }
}

static const char *number_or_any(fw_arena *arena, const char *noun, uint32_t number) {
    return number == FW_ANY ? fw_format(arena, "any %s", noun)
                            : fw_format(arena, "%s %u", noun, number);
}

static bool explain_stall(fw_context *context, const host *h) {
    uint32_t ranks = h->program->ranks;
    const fw_envelope **unmatched = FW_NEW(h->arena, const fw_envelope *, ranks);
    fw_matching_unmatched(&h->matching, ranks, unmatched);
    fw_text text = {0};
    uint32_t waiting = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        if (h->ranks[rank].phase == ACTIVE && waiting++ < MOST_RANKS_NAMED)
            fw_append(h->arena, &text, "\n  rank %u on node %u waits for a message from %s with %s",
                      rank, h->program->nodes[rank],
                      number_or_any(h->arena, "rank", unmatched[rank]->source),
                      number_or_any(h->arena, "tag", unmatched[rank]->tag));
    if (waiting > MOST_RANKS_NAMED)
        fw_append(h->arena, &text, "\n  and %u more", waiting - MOST_RANKS_NAMED);
    return fw_fail(context, FW_DEADLOCK, "the program stalled, with no message on its way:%s",
                   text.items);
}

bool fw_run_ranks(fw_context *context, fw_fabric *fabric, const fw_host_costs *costs,
                  const fw_program *program, fw_rank_account *accounts) {
    fw_arena *arena = &context->arena;
    host h = {arena, fabric, costs, program, accounts, FW_NEW(arena, rank_state, program->ranks)};
    fw_matching_init(&h.matching, arena, program->ranks);
    while (h.ended < program->ranks) {
        h.settling = 0;
        for (uint32_t rank = 0; rank < program->ranks; rank++) {
            if (h.ranks[rank].phase == ENDED)
                continue;
            h.ranks[rank].phase = ACTIVE;
            wake_at(&h, h.now, rank);
        }
        if (!run_until_quiet(context, &h))
            return false;
        if (h.settling + h.ended < program->ranks)
            return explain_stall(context, &h);
    }
    return true;
}
