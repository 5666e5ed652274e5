/* The message protocols. An operation is a series of legs, each of them a transfer between two
 * nodes or a delay:
 *
 *     eager send   EAGER
 *     rendezvous   ASK, CLEAR, STREAM
 *     put          PUT, ACKNOWLEDGE
 *     get          REQUEST, FETCH
 *     atomic       ADD or SWAP, SERVE, ANSWER
 *     barrier tree SIGNAL */
#include "model/host/transport.h"

#include "model/host/prices.h"

typedef enum {
    EAGER,
    ASK,
    CLEAR,
    STREAM,
    PUT,
    ACKNOWLEDGE,
    REQUEST,
    FETCH,
    ADD,
    SWAP,
    SERVE,
    ANSWER,
    SIGNAL
} leg;

static const struct {
    bool back, has_data;
} legs[] = {[EAGER] = {false, true},    [ASK] = {false, false},   [CLEAR] = {true, false},
            [STREAM] = {false, true},   [PUT] = {false, true},    [ACKNOWLEDGE] = {true, false},
            [REQUEST] = {false, false}, [FETCH] = {true, true},   [ADD] = {false, true},
            [SWAP] = {false, true},     [SERVE] = {false, false}, [ANSWER] = {true, true},
            [SIGNAL] = {false, false}};

void fw_transport_init(fw_transport *t, fw_arena *arena, fw_fabric *fabric,
                       const fw_host_costs *costs, const fw_driver *driver) {
    *t = (fw_transport){.arena = arena,
                        .costs = costs,
                        .driver = driver,
                        .ready = FW_NEW(arena, fw_envelopes, driver->ranks)};
    fw_carrier_init(&t->carrier, arena, fabric, costs, driver->nodes, driver->ranks);
    fw_matching_init(&t->matching, arena, driver->ranks);
    for (uint32_t rank = 0; rank < driver->ranks; rank++)
        t->ready[rank] = FW_NO_ENVELOPES;
    bool is_limited = fw_buffer_is_limited(&costs->settings.buffer);
    t->has_latency = costs->has_latency;
    for (size_t i = 0; i < costs->cluster_count; i++) {
        is_limited |= fw_buffer_is_limited(&costs->clusters[i].costs->settings.buffer);
        t->has_latency |= costs->clusters[i].costs->has_latency;
    }
    if (is_limited)
        t->buffers = FW_NEW(arena, fw_buffer_use, driver->ranks);
}

static fw_envelope *at(const fw_transport *t, uint32_t index) {
    return &t->matching.envelopes.items[index];
}

static const fw_host_costs *host_of(const fw_transport *t, uint32_t rank) {
    return fw_protocol(t->costs, t->driver->nodes[rank], t->driver->nodes[rank]);
}

/* Changes how many packets of a message a rank's buffer holds, and notes an overflow. False only if
 * the sender must wait; the change is then not made. An I/O
 * node has room for anything. */
static bool hold(fw_transport *t, uint32_t rank, uint64_t bytes, uint32_t before, uint32_t after) {
    if (!t->buffers || t->driver->nodes[rank] >= t->costs->nodes)
        return true;
    const fw_host_costs *host = host_of(t, rank);
    fw_buffer_use use = t->buffers[rank];
    if (fw_buffer_hold(host, &use, bytes, before, after)) {
        t->buffers[rank] = use;
        return true;
    }
    if (host->settings.buffer.when_full == FW_SENDER_WAITS)
        return false;
    bool is_queue = use.messages > (uint64_t)host->settings.buffer.messages;
    if (!t->carrier.overflows.reason)
        t->carrier.overflows.reason = fw_format(
            t->arena,
            "the message %s of rank %u on node %u overflowed, at %llu %s; send less at once, "
            "receive sooner, raise machine.host.buffer.%s, or set its when_full to wait",
            is_queue ? "queue" : "buffer", rank, t->driver->nodes[rank],
            (unsigned long long)(is_queue ? use.messages : use.bytes), is_queue ? "messages" : "B",
            is_queue ? "messages" : "size");
    return true;
}

/* Has an eager message take room at its receiver, if the buffer there is of this kind. */
static bool take_room(fw_transport *t, fw_envelope *m, fw_when_full kind, uint32_t packets) {
    if (!t->buffers)
        return true;
    const fw_message_buffer *buffer = &host_of(t, m->destination)->settings.buffer;
    if (buffer->direct_receive || buffer->when_full != kind)
        return true;
    if (!hold(t, m->destination, m->bytes, m->held, packets))
        return false;
    m->held = packets;
    return true;
}

static void carry_leg(fw_transport *t, uint32_t index, leg next, bool has_copy) {
    fw_envelope *message = at(t, index);
    message->leg = (uint8_t)next;
    uint32_t from = legs[next].back ? message->destination : message->source;
    uint32_t to = legs[next].back ? message->source : message->destination;
    uint64_t bytes = legs[next].has_data ? message->bytes : 0;
    bool is_atomic = next == ADD || next == SWAP || next == ANSWER;
    if (t->observer && legs[next].has_data)
        t->observer->sent(t->observer->state, index, from, to, bytes, t->now);
    fw_carry(&t->carrier,
             &(fw_transfer){.from = t->driver->nodes[from],
                            .to = t->driver->nodes[to],
                            .from_rank = from,
                            .to_rank = to,
                            .rank = message->source,
                            .bytes = bytes,
                            .repeats = {.count = message->repeats, .in_series = message->in_series},
                            .token = (uint64_t)from << 32 | index,
                            .kind = legs[next].back ? FW_REPLY : FW_REQUEST,
                            .traffic_class = t->driver->traffic_classes[message->source],
                            .is_control = bytes == 0 || is_atomic,
                            .is_one_of_many = message->is_one_of_many,
                            .keeps_to_rail = message->manner & FW_STREAMED},
             has_copy);
}

static void start_leg(fw_transport *t, uint32_t index, leg next) {
    carry_leg(t, index, next, false);
}

static void delay(fw_transport *t, uint32_t index, leg next, fw_time until) {
    at(t, index)->leg = (uint8_t)next;
    fw_heap_push(t->arena, &t->alarms,
                 (fw_entry){until, (uint64_t)at(t, index)->source << 32 | index});
}

static void close_at_source(fw_transport *t, uint32_t index, fw_operation_kind kind) {
    fw_envelope *m = at(t, index);
    m->has_closed = true;
    t->driver->completed(t->driver->state, m->source,
                         &(fw_completion){.kind = kind,
                                          .request = m->send_request,
                                          .peer = m->destination,
                                          .tag = m->tag,
                                          .bytes = m->bytes},
                         t->now);
    FW_PUSH(t->arena, t->woken, m->source);
}

static void make_ready(fw_transport *t, uint32_t index) {
    uint32_t rank = at(t, index)->destination;
    fw_envelopes_append(&t->matching, &t->ready[rank], index);
    FW_PUSH(t->arena, t->woken, rank);
}

static void discard(fw_transport *t, uint32_t index) {
    const fw_envelope *m = at(t, index);
    if (m->held)
        hold(t, m->destination, m->bytes, m->held, 0);
    if (m->leg == ASK && m->is_buffered)
        hold(t, m->source, m->bytes, FW_WHOLE_MESSAGE, 0);
    FW_GIVE_BACK(t->arena, t->matching.envelopes, index);
}

static void pass_on_matched(fw_transport *t) {
    while (t->matching.matched.first != FW_NONE) {
        uint32_t index = fw_envelopes_take(&t->matching, &t->matching.matched);
        if (at(t, index)->is_withdrawn) {
            discard(t, index);
        } else if (at(t, index)->leg != ASK) {
            make_ready(t, index);
        } else {
            at(t, index)->unexpected = false;
            start_leg(t, index, CLEAR);
        }
    }
}

static void has_left(fw_transport *t, uint32_t index) {
    const fw_envelope *m = at(t, index);
    if (m->leg != EAGER && m->leg != STREAM)
        return;
    if (m->is_buffered)
        hold(t, m->source, m->bytes, FW_WHOLE_MESSAGE, 0);
    else
        close_at_source(t, index, FW_OP_SEND);
}

/* A word changes in the order in which the operations arrive. The tag takes its old value back. */
static void serve(fw_transport *t, uint32_t index) {
    fw_envelope *m = at(t, index);
    uint32_t *word =
        fw_map_entry(t->arena, &t->words, fw_pair_key(m->destination, m->communicator));
    uint32_t old = *word + 1;
    *word = (m->leg == ADD ? old + m->tag : m->tag) - 1;
    m->tag = old;
    if (!t->atomics_free_at)
        t->atomics_free_at = FW_NEW(t->arena, fw_time, t->driver->ranks);
    delay(t, index, SERVE,
          fw_reserve(&t->atomics_free_at[m->destination], t->now,
                     host_of(t, m->destination)->settings.atomic_time));
}

static void tell_prober(fw_transport *t, uint32_t rank, const fw_envelope *m) {
    t->driver->completed(t->driver->state, rank,
                         m ? &(fw_completion){.kind = FW_OP_PROBE,
                                              .request = 0,
                                              .peer = m->source,
                                              .tag = m->tag,
                                              .bytes = m->bytes,
                                              .data = m->data}
                           : &(fw_completion){.kind = FW_OP_PROBE, .request = 0, .peer = FW_ANY},
                         t->now);
}

static void probe(fw_transport *t, uint32_t rank, const fw_operation *wanted) {
    const fw_envelope *found = fw_matching_probe(&t->matching, rank, wanted);
    if (!t->is_probing)
        t->is_probing = FW_NEW(t->arena, bool, t->driver->ranks);
    t->is_probing[rank] = !found;
    tell_prober(t, rank, found);
}

static void cancel(fw_transport *t, uint32_t rank, const fw_operation *operation) {
    const fw_driver *driver = t->driver;
    uint32_t message =
        operation->data ? fw_matching_withdraw(&t->matching, rank, operation) : FW_NONE;
    bool is_receive = !operation->data && fw_matching_cancel_receive(&t->matching, rank, operation);
    if (message != FW_NONE && fw_awaits_receive(at(t, message)))
        close_at_source(t, message, FW_OP_SEND);
    if (is_receive)
        driver->completed(
            driver->state, rank,
            &(fw_completion){.kind = FW_OP_RECEIVE, .request = operation->request, .peer = FW_ANY},
            t->now);
    driver->completed(driver->state, rank,
                      &(fw_completion){.kind = FW_OP_CANCEL,
                                       .peer = FW_ANY,
                                       .tag = is_receive || message != FW_NONE},
                      t->now);
    pass_on_matched(t);
}

static void match(fw_transport *t, uint32_t index) {
    uint32_t rank = at(t, index)->destination;
    fw_matching_arrive(&t->matching, index);
    if (t->is_probing && t->is_probing[rank]) {
        t->is_probing[rank] = false;
        tell_prober(t, rank, NULL);
        FW_PUSH(t->arena, t->woken, rank);
    }
    pass_on_matched(t);
}

static void has_arrived(fw_transport *t, uint32_t index) {
    leg ended = at(t, index)->leg;
    if (t->observer && legs[ended].has_data)
        t->observer->arrived(t->observer->state, index, t->now);
    if (at(t, index)->data && (ended == PUT || ended == REQUEST || ended == SERVE))
        t->driver->completed(t->driver->state, at(t, index)->source,
                             &(fw_completion){.kind = FW_OP_PUT,
                                              .data = at(t, index)->data,
                                              .has_only_landed = true},
                             t->now);
    if (ended == EAGER)
        take_room(t, at(t, index), FW_OVERFLOWS, FW_WHOLE_MESSAGE);
    if (ended == SIGNAL)
        close_at_source(t, index, FW_OP_SEND);
    if (ended == EAGER || ended == ASK || ended == SIGNAL) {
        match(t, index);
    } else if (ended == STREAM) {
        make_ready(t, index);
    } else if (ended == ACKNOWLEDGE || ended == FETCH || ended == ANSWER) {
        close_at_source(t, index,
                        ended == ANSWER  ? FW_OP_ATOMIC
                        : ended == FETCH ? FW_OP_GET
                                         : FW_OP_PUT);
        FW_GIVE_BACK(t->arena, t->matching.envelopes, index);
    } else if (ended == ADD || ended == SWAP) {
        serve(t, index);
    } else {
        start_leg(t, index, ended + 1);
    }
}

/* Starts a send. The copies of a multicast are eager, as they could not go together otherwise. */
static void send(fw_transport *t, uint32_t index, const fw_operation *operation) {
    fw_envelope *m = at(t, index);
    const uint32_t *nodes = t->driver->nodes;
    const fw_host_costs *protocol = fw_protocol(t->costs, nodes[m->source], nodes[m->destination]);
    bool has_room = !operation->synchronous &&
                    m->bytes <= (uint64_t)protocol->settings.eager_limit &&
                    take_room(t, m, FW_SENDER_WAITS, FW_WHOLE_MESSAGE);
    m->manner = operation->manner;
    m->is_one_of_many = operation->is_one_of_many;
    m->is_buffered = host_of(t, m->source)->settings.buffer.buffered_send &&
                     !operation->synchronous && !operation->manner &&
                     hold(t, m->source, m->bytes, 0, FW_WHOLE_MESSAGE);
    if (m->is_buffered)
        close_at_source(t, index, FW_OP_SEND);
    carry_leg(t, index, has_room || operation->manner ? EAGER : ASK,
              operation->manner & FW_HAS_COPY);
}

void fw_transport_start(fw_transport *t, uint32_t rank, const fw_instruction *instruction) {
    const fw_operation *operation = &instruction->operation;
    if (operation->kind == FW_OP_PROBE) {
        probe(t, rank, operation);
        return;
    }
    if (operation->kind == FW_OP_CANCEL) {
        cancel(t, rank, operation);
        return;
    }
    if (operation->kind == FW_OP_RECEIVE) {
        fw_matching_post(&t->matching, rank, operation);
        pass_on_matched(t);
        return;
    }
    uint32_t index = fw_matching_wrap(&t->matching, rank, operation);
    at(t, index)->repeats = instruction->repeats.count;
    at(t, index)->in_series = instruction->repeats.in_series;
    if (operation->kind == FW_OP_ATOMIC) {
        start_leg(t, index, operation->manner & FW_SWAPS ? SWAP : ADD);
    } else if (operation->kind != FW_OP_SEND) {
        start_leg(t, index, operation->kind == FW_OP_PUT ? PUT : REQUEST);
    } else if (operation->manner & FW_SIGNAL) {
        fw_matching_send(&t->matching, index);
        at(t, index)->bytes = 0;
        delay(t, index, SIGNAL, t->now + operation->time);
    } else {
        fw_matching_send(&t->matching, index);
        send(t, index, operation);
    }
}

void fw_transport_finish(fw_transport *t, uint32_t index) {
    const fw_envelope *m = at(t, index);
    if (m->held)
        hold(t, m->destination, m->bytes, m->held, 0);
    t->driver->completed(t->driver->state, m->destination,
                         &(fw_completion){.kind = FW_OP_RECEIVE,
                                          .request = m->receive_request,
                                          .peer = m->source,
                                          .tag = m->tag,
                                          .bytes = m->bytes,
                                          .data = m->data},
                         t->now);
    FW_GIVE_BACK(t->arena, t->matching.envelopes, index);
}

fw_time fw_transport_next_alarm(const fw_transport *t) {
    fw_time next = fw_carrier_next_alarm(&t->carrier);
    return FW_MIN(next, fw_heap_next_time(&t->alarms));
}

/* The hosts' latency for the leg that a message has just travelled. */
static fw_time latency_of(const fw_transport *t, const fw_envelope *m) {
    if (!t->has_latency || !legs[m->leg].has_data)
        return 0;
    const uint32_t *nodes = t->driver->nodes;
    return fw_repeated_latency(
        fw_host_latency(t->costs, nodes[m->source], nodes[m->destination], m->bytes),
        (fw_repeats){.count = m->repeats, .in_series = m->in_series});
}

static void deliver(fw_transport *t, uint64_t token) {
    fw_time latency = latency_of(t, at(t, (uint32_t)token));
    if (latency > 0)
        fw_heap_push(t->arena, &t->alarms, (fw_entry){t->now + latency, token});
    else
        FW_PUSH(t->arena, t->delivered, token);
}

static uint32_t node_reached(const fw_transport *t, uint64_t token) {
    const fw_envelope *m = at(t, (uint32_t)token);
    return t->driver->nodes[legs[m->leg].back ? m->source : m->destination];
}

/* One sender's messages that arrive together are in the order of their envelopes. That matters only
 * if they reach one node. */
static bool has_tie(const fw_transport *t) {
    enum { MOST_COMPARED = 64 };
    const uint64_t *tokens = t->delivered.items;
    for (size_t i = 1; i < t->delivered.count; i++)
        for (size_t other = i; other-- && tokens[other] >> 32 == tokens[i] >> 32;)
            if (i - other > MOST_COMPARED ||
                node_reached(t, tokens[other]) == node_reached(t, tokens[i]))
                return true;
    return false;
}

static void hold_packet(fw_transport *t, fw_envelope *m) {
    uint32_t held = m->held;
    take_room(t, m, FW_OVERFLOWS, FW_MIN(held, FW_WHOLE_MESSAGE - 1) + 1);
    t->packets_held += m->held != held;
}

/* Messages that arrive together are matched in the order of their senders' ranks. */
void fw_transport_advance(fw_transport *t, fw_time now) {
    t->now = now;
    fw_reports *reports = fw_carrier_advance(&t->carrier, now);
    t->delivered.count = 0;
    while (fw_heap_next_time(&t->alarms) <= now)
        FW_PUSH(t->arena, t->delivered, fw_heap_pop(&t->alarms).order);
    for (size_t i = 0; i < reports->count; i++) {
        uint32_t index = (uint32_t)reports->items[i].token;
        if (reports->items[i].kind == FW_DELIVERED)
            deliver(t, reports->items[i].token);
        else if (reports->items[i].kind == FW_INJECTED)
            has_left(t, index);
        else if (t->buffers && at(t, index)->leg == EAGER)
            hold_packet(t, at(t, index));
    }
    if (t->delivered.count > 1)
        fw_sort_words(t->arena, &t->delivered, &t->scratch);
    if (t->delivered.count > 1 && t->driver->loops)
        t->driver->loops->ties += has_tie(t);
    for (size_t i = 0; i < t->delivered.count; i++)
        has_arrived(t, (uint32_t)t->delivered.items[i]);
}

bool fw_awaits_receive(const fw_envelope *message) {
    return message->leg == ASK && !message->is_buffered;
}

bool fw_is_signal(const fw_envelope *message) {
    return message->leg == SIGNAL;
}
