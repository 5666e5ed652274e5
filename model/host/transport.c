/* A transfer is a series of legs, each of them one message of the fabric. */
#include "model/host/transport.h"

#include <stdlib.h>

typedef enum { EAGER, ASK, CLEAR, STREAM, PUT, ACKNOWLEDGE, REQUEST, FETCH } leg;

static const struct {
    bool back, has_data;
} legs[] = {[EAGER] = {false, true},    [ASK] = {false, false}, [CLEAR] = {true, false},
            [STREAM] = {false, true},   [PUT] = {false, true},  [ACKNOWLEDGE] = {true, false},
            [REQUEST] = {false, false}, [FETCH] = {true, true}};

void fw_transport_init(fw_transport *t, fw_arena *arena, fw_fabric *fabric,
                       const fw_host_costs *costs, const fw_driver *driver) {
    *t = (fw_transport){arena, fabric, costs, driver,
                        .ready = FW_NEW(arena, fw_envelopes, driver->ranks)};
    fw_matching_init(&t->matching, arena, driver->ranks);
    for (uint32_t rank = 0; rank < driver->ranks; rank++)
        t->ready[rank] = FW_NO_ENVELOPES;
    if (costs->shared_memory.bandwidth > 0)
        t->memory = fw_memory_create(arena, &costs->shared_memory, driver);
}

static fw_envelope *at(const fw_transport *t, uint32_t index) {
    return &t->matching.envelopes.items[index];
}

static void start_leg(fw_transport *t, uint32_t index, leg next) {
    fw_envelope *message = at(t, index);
    message->leg = (uint8_t)next;
    uint32_t from = legs[next].back ? message->destination : message->source;
    uint32_t to = legs[next].back ? message->source : message->destination;
    uint64_t bytes = legs[next].has_data ? message->bytes : 0;
    uint64_t token = (uint64_t)from << 32 | index;
    if (t->observer && legs[next].has_data)
        t->observer->sent(t->observer->state, index, from, to, bytes, t->now);
    if (fw_share_memory(t, from, to))
        fw_memory_send(t->memory, message->source, bytes, token, t->now);
    else
        fw_fabric_send(t->fabric, t->driver->nodes[from], t->driver->nodes[to], bytes, t->now,
                       token, legs[next].back ? FW_REPLY : FW_REQUEST);
}

static void close_at_source(fw_transport *t, uint32_t index, fw_operation_kind kind) {
    const fw_envelope *m = at(t, index);
    t->driver->completed(t->driver->state, m->source,
                         &(fw_completion){kind, m->send_request, m->destination, m->tag, m->bytes},
                         t->now);
    FW_PUSH(t->arena, t->woken, m->source);
}

static void make_ready(fw_transport *t, uint32_t index) {
    uint32_t rank = at(t, index)->destination;
    fw_envelopes_append(&t->matching, &t->ready[rank], index);
    FW_PUSH(t->arena, t->woken, rank);
}

static void pass_on_matched(fw_transport *t) {
    while (t->matching.matched.first != FW_NONE) {
        uint32_t index = fw_envelopes_take(&t->matching, &t->matching.matched);
        if (at(t, index)->leg == EAGER) {
            make_ready(t, index);
        } else {
            at(t, index)->unexpected = false;
            start_leg(t, index, CLEAR);
        }
    }
}

static void has_left(fw_transport *t, uint32_t index) {
    if (at(t, index)->leg == EAGER || at(t, index)->leg == STREAM)
        close_at_source(t, index, FW_OP_SEND);
}

static void has_arrived(fw_transport *t, uint32_t index) {
    leg ended = at(t, index)->leg;
    if (t->observer && legs[ended].has_data)
        t->observer->arrived(t->observer->state, index, t->now);
    if (ended == EAGER || ended == ASK) {
        fw_matching_arrive(&t->matching, index);
        pass_on_matched(t);
    } else if (ended == STREAM) {
        make_ready(t, index);
    } else if (ended == ACKNOWLEDGE || ended == FETCH) {
        close_at_source(t, index, ended == FETCH ? FW_OP_GET : FW_OP_PUT);
        FW_GIVE_BACK(t->arena, t->matching.envelopes, index);
    } else {
        start_leg(t, index, ended + 1);
    }
}

void fw_transport_start(fw_transport *t, uint32_t rank, const fw_operation *transfer) {
    if (transfer->kind == FW_OP_RECEIVE) {
        fw_matching_post(&t->matching, rank, transfer);
        pass_on_matched(t);
        return;
    }
    uint32_t index = fw_matching_wrap(&t->matching, rank, transfer);
    if (transfer->kind != FW_OP_SEND) {
        start_leg(t, index, transfer->kind == FW_OP_PUT ? PUT : REQUEST);
        return;
    }
    fw_matching_send(&t->matching, index);
    start_leg(t, index,
              transfer->synchronous || transfer->bytes > t->costs->eager_limit ? ASK : EAGER);
}

fw_time fw_transport_next_time(const fw_transport *t) {
    fw_time next = fw_fabric_next_time(t->fabric);
    fw_time in_memory = t->memory ? fw_memory_next_time(t->memory) : FW_NEVER;
    return FW_MIN(next, in_memory);
}

static int by_token(const void *a, const void *b) {
    uint64_t x = ((const fw_report *)a)->token;
    uint64_t y = ((const fw_report *)b)->token;
    return (x > y) - (x < y);
}

/* Messages that arrive together are matched in the order of their senders' ranks. */
void fw_transport_advance(fw_transport *t, fw_time now) {
    t->now = now;
    fw_reports *reports = fw_fabric_advance(t->fabric, now);
    if (t->memory)
        fw_memory_advance(t->memory, now, reports);
    size_t delivered = 0;
    for (size_t i = 0; i < reports->count; i++) {
        if (reports->items[i].kind == FW_DELIVERED)
            reports->items[delivered++] = reports->items[i];
        else if (reports->items[i].kind == FW_INJECTED)
            has_left(t, (uint32_t)reports->items[i].token);
    }
    if (delivered > 1)
        qsort(reports->items, delivered, sizeof(fw_report), by_token);
    for (size_t i = 0; i < delivered; i++)
        has_arrived(t, (uint32_t)reports->items[i].token);
}

bool fw_awaits_receive(const fw_envelope *message) {
    return message->leg == ASK;
}
