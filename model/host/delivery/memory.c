/* Processor sharing of a node's memory bandwidth. All the copies of one regime that are active at a
 * node go at one rate, so one running count of bytes tells when each of them ends. */
#include "model/host/delivery/memory.h"

#include "model/base/pool.h"
#include "model/base/units.h"
#include "model/event/heap.h"
#include "model/host/delivery/interrupts.h"

#include <math.h>
#include <string.h>

enum { COPIED, ARRIVED, EVENT_KINDS };

typedef struct {
    uint64_t bytes, token;
    fw_repeats repeats;
    uint32_t receiver;
    uint32_t next; /* the next copy in its queue, plus one */
} waiting_copy;

typedef struct {
    uint32_t first, last; /* copies, plus one */
    fw_time taken_in;     /* when the receiver of the first will have taken it in */
    fw_time receives_until;
} queue_state;

typedef struct {
    double bandwidth, total_bandwidth;
    fw_heap active; /* queues, by the count at which their first copies end */
    double count;   /* bytes for each active copy since the regime was last idle */
} regime_state;

typedef struct {
    const fw_shared_memory *costs;  /* NULL until the node's first copy */
    regime_state *regimes, *ending; /* `ending` has the copy that is due */
    uint32_t active;                /* copies, in all regimes */
    fw_time since, due;
} node_state;

struct fw_memory {
    fw_arena *arena;
    queue_state *queues;
    node_state *nodes;
    uint32_t queue_count, node_count;
    FW_POOL(waiting_copy) copies;
    fw_heap ends;   /* nodes, by when their next copy ends; stale unless still `due` */
    fw_heap events; /* tokens, by when they are copied or arrive */
};

uint32_t fw_memory_regime_of(const fw_shared_memory *costs, uint64_t bytes) {
    const fw_memory_regime *regimes = costs->regimes.items;
    uint32_t regime = 0;
    while (regime < costs->regimes.count && (uint64_t)regimes[regime].min_size <= bytes)
        regime++;
    return regime;
}

fw_memory_regime fw_memory_costs(const fw_shared_memory *costs, uint32_t regime) {
    fw_memory_regime own = {.send_overhead = costs->send_overhead,
                            .receive_overhead = costs->receive_overhead,
                            .bandwidth = costs->bandwidth,
                            .total_bandwidth = costs->total_bandwidth};
    for (uint32_t i = 0; i < regime; i++) {
        const fw_memory_regime *given = (const fw_memory_regime *)costs->regimes.items + i;
        own.min_size = given->min_size;
        if (given->send_overhead != FW_AUTO)
            own.send_overhead = given->send_overhead;
        if (given->receive_overhead != FW_AUTO)
            own.receive_overhead = given->receive_overhead;
        if (given->bandwidth != FW_AUTO)
            own.bandwidth = given->bandwidth;
        if (given->total_bandwidth != FW_AUTO)
            own.total_bandwidth = given->total_bandwidth;
    }
    return own;
}

fw_memory *fw_memory_create(fw_arena *arena, uint32_t queues, uint32_t nodes) {
    fw_memory *memory = FW_NEW(arena, fw_memory, 1);
    *memory = (fw_memory){.arena = arena,
                          .queues = FW_NEW(arena, queue_state, queues),
                          .nodes = FW_NEW(arena, node_state, nodes),
                          .queue_count = queues,
                          .node_count = nodes};
    return memory;
}

static void set_costs(fw_arena *arena, node_state *node, const fw_shared_memory *costs) {
    node->costs = costs;
    node->regimes = FW_NEW(arena, regime_state, costs->regimes.count + 1);
    for (uint32_t i = 0; i <= costs->regimes.count; i++) {
        fw_memory_regime own = fw_memory_costs(costs, i);
        node->regimes[i] =
            (regime_state){.bandwidth = own.bandwidth, .total_bandwidth = own.total_bandwidth};
    }
}

static double rate_of(const regime_state *regime, uint32_t active) {
    return fmin(regime->bandwidth, regime->total_bandwidth / active);
}

static void count_up_to(node_state *node, fw_time now) {
    for (size_t i = 0; now > node->since && i <= node->costs->regimes.count; i++)
        if (node->regimes[i].active.count)
            node->regimes[i].count +=
                rate_of(&node->regimes[i], node->active) * (double)(now - node->since) / FW_SECOND;
}

static double all_bytes(const waiting_copy *copy) {
    return (double)copy->bytes * copy->repeats.count;
}

static void finish(fw_memory *memory, const node_state *node, const waiting_copy *copy,
                   fw_time copied, fw_time taken_in) {
    fw_time arrived =
        FW_MAX(copied, taken_in) + fw_repeated_latency(node->costs->latency, copy->repeats);
    fw_heap_push(memory->arena, &memory->events,
                 (fw_entry){copied, EVENT_KINDS * copy->token + COPIED});
    fw_heap_push(memory->arena, &memory->events,
                 (fw_entry){arrived, EVENT_KINDS * copy->token + ARRIVED});
}

static void start_first_copy(fw_memory *memory, node_state *node, uint32_t queue, fw_time now) {
    queue_state *own = &memory->queues[queue];
    const waiting_copy *first = &memory->copies.items[own->first - 1];
    regime_state *regime = &node->regimes[fw_memory_regime_of(node->costs, first->bytes)];
    fw_heap_push(memory->arena, &regime->active,
                 (fw_entry){fw_round_time(regime->count + all_bytes(first)), queue});
    node->active++;
    double rate = node->costs->receive_bandwidth;
    own->taken_in = first->receiver == FW_NONE || isinf(rate)
                        ? now
                        : fw_reserve(&memory->queues[first->receiver].receives_until, now,
                                     fw_transfer_time(all_bytes(first), rate));
}

static void plan(fw_memory *memory, node_state *node, fw_time now) {
    node->since = now;
    node->due = FW_NEVER;
    for (regime_state *r = node->regimes; r <= node->regimes + node->costs->regimes.count; r++) {
        if (!r->active.count) {
            r->count = 0;
            continue;
        }
        double left = fmax((double)r->active.items[0].time - r->count, 0);
        fw_time end = now + fw_transfer_time(left, rate_of(r, node->active));
        node->ending = end < node->due ? r : node->ending;
        node->due = FW_MIN(end, node->due);
    }
    if (node->active)
        fw_heap_push(memory->arena, &memory->ends,
                     (fw_entry){node->due, (uint64_t)(node - memory->nodes)});
    while (memory->ends.count &&
           memory->nodes[memory->ends.items[0].order].due != memory->ends.items[0].time)
        fw_heap_pop(&memory->ends);
}

void fw_memory_send(fw_memory *memory, const fw_shared_memory *costs, fw_copy copy, fw_time now) {
    node_state *node = &memory->nodes[copy.node];
    if (!node->costs)
        set_costs(memory->arena, node, costs);
    waiting_copy waiting = {.bytes = copy.bytes,
                            .token = copy.token,
                            .repeats = copy.repeats,
                            .receiver = copy.receiver};
    if (copy.queue == FW_NONE || copy.bytes == 0) {
        finish(memory, node, &waiting,
               now + fw_transfer_time(all_bytes(&waiting), rate_of(node->regimes, 1)), now);
        return;
    }
    queue_state *own = &memory->queues[copy.queue];
    bool is_first = !own->first;
    uint32_t index = FW_TAKE(memory->arena, memory->copies);
    memory->copies.items[index] = waiting;
    *(is_first ? &own->first : &memory->copies.items[own->last - 1].next) = index + 1;
    own->last = index + 1;
    if (!is_first)
        return;
    count_up_to(node, now);
    start_first_copy(memory, node, copy.queue, now);
    plan(memory, node, now);
}

fw_time fw_memory_next_time(const fw_memory *memory) {
    return FW_MIN(fw_heap_next_time(&memory->ends), fw_heap_next_time(&memory->events));
}

static void end_copy(fw_memory *memory, node_state *node, fw_time now) {
    count_up_to(node, now);
    fw_entry ended = fw_heap_pop(&node->ending->active);
    node->ending->count = (double)ended.time;
    node->active--;
    queue_state *own = &memory->queues[ended.order];
    waiting_copy done = memory->copies.items[own->first - 1];
    FW_GIVE_BACK(memory->arena, memory->copies, own->first - 1);
    finish(memory, node, &done, now, own->taken_in);
    own->first = done.next;
    if (own->first)
        start_first_copy(memory, node, (uint32_t)ended.order, now);
    plan(memory, node, now);
}

void fw_memory_advance(fw_memory *memory, fw_time now, fw_reports *reports) {
    while (fw_heap_next_time(&memory->ends) <= now)
        end_copy(memory, &memory->nodes[fw_heap_pop(&memory->ends).order], now);
    while (fw_heap_next_time(&memory->events) <= now) {
        uint64_t order = fw_heap_pop(&memory->events).order;
        FW_PUSH(memory->arena, *reports,
                (fw_report){.kind = order % EVENT_KINDS == ARRIVED ? FW_DELIVERED : FW_INJECTED,
                            .token = order / EVENT_KINDS});
    }
}

static void describe_queue(const fw_memory *memory, const queue_state *queue, fw_snapshot *s) {
    fw_note_deadline(s, queue->receives_until);
    fw_note_deadline(s, queue->taken_in);
    for (uint32_t i = queue->first; i; i = memory->copies.items[i - 1].next) {
        const waiting_copy *copy = &memory->copies.items[i - 1];
        fw_note(s, copy->bytes);
        fw_note_two(s, copy->receiver, copy->repeats.count << 1 | copy->repeats.in_series);
        s->describe_token(s->owner, s, copy->token);
    }
    fw_note(s, UINT64_MAX);
}

static void describe_node(node_state *node, fw_snapshot *s) {
    fw_note(s, node->active);
    if (!node->active)
        return;
    fw_note_time(s, node->since);
    fw_note_time(s, node->due);
    fw_note(s, (uint64_t)(node->ending - node->regimes));
    for (regime_state *r = node->regimes; r <= node->regimes + node->costs->regimes.count; r++) {
        uint64_t bits = 0;
        memcpy(&bits, &r->count, sizeof bits);
        fw_note(s, bits);
        fw_note(s, r->active.count);
        fw_heap_sort(&r->active);
        for (size_t i = 0; i < r->active.count; i++) {
            fw_note(s, (uint64_t)r->active.items[i].time);
            fw_note(s, r->active.items[i].order);
        }
    }
}

void fw_memory_describe(fw_memory *memory, fw_snapshot *s) {
    fw_note(s, memory->events.count);
    fw_heap_sort(&memory->events);
    for (size_t i = 0; i < memory->events.count && s->holds; i++) {
        fw_entry event = memory->events.items[i];
        fw_note_time(s, event.time);
        fw_note(s, event.order % EVENT_KINDS);
        s->describe_token(s->owner, s, event.order / EVENT_KINDS);
    }
    for (uint32_t queue = 0; queue < memory->queue_count && s->holds; queue++)
        describe_queue(memory, &memory->queues[queue], s);
    for (uint32_t node = 0; node < memory->node_count && s->holds; node++)
        describe_node(&memory->nodes[node], s);
}
