/* A fast path for wormhole routers: the cycle-by-cycle simulation that is usual for them. If every
 * link takes the same time for a flit, and every delay is a whole number of those cycles, then
 * every input and output is free in every cycle. None needs an alarm, and separable switch
 * allocation becomes a few passes over the active virtual channels. A body flit or a credit on its
 * way is only the address of the count that it will raise. The results are those of
 * switch_allocate.c and forward.c.
 *
 * The passes have no branch that depends on the traffic: each writes every item to its list, and
 * advances the list's end only for the items that stay. Such a pass never reads what it may just
 * have written, because that would stall the processor. */
#include "model/fabric/flit/lockstep.h"

#include "model/fabric/flit/forward.h"
#include "model/fabric/flit/starvation.h"
#include "model/fabric/flit/switch_allocate.h"
#include "model/fabric/flit/switch_request.h"

#include <math.h>
#include <string.h>

enum {
    MOST_CYCLES = 1024,
    BLOCK_BITS = 7,
    CACHED_BLOCKS = 4,
    KEY_BITS = VC_BITS + 5,
    EPOCH = 1 << 16,
    LINK_MASK = (1 << VC_BITS) - 1
};

/* A queue (`from`) whose packet holds a VC (`to`). */
typedef struct {
    fw_queue *from;
    fw_vc *to;
    fw_switch_port *in;
    fw_output *out;
    uint32_t *arrives, *returns; /* the counts that a flit and its credit will raise */
    uint32_t input;
    uint32_t watch;       /* what `from->left` will be after the head, and then the tail */
    uint16_t ahead, back; /* the cycles that a flit and its credit take */
    uint8_t channel;
    bool is_hop; /* the output leads to another router */
} active_vc;

/* The active VCs of some consecutive routers and their nodes. Routers do not affect each other
 * within a cycle, so all the passes over one block can be made while it is in the cache. */
typedef FW_VECTOR(active_vc) router_block;

typedef struct {
    active_vc *active;
    uint64_t key;
} switch_request;

typedef FW_VECTOR(uint32_t *) counts;

/* The cycles that a flit and a credit take on a link type. */
typedef struct {
    uint16_t flit, credit;
} link_delays;

struct fw_lockstep {
    fw_time length;      /* the time of one cycle */
    uint64_t number;     /* the latest cycle, counted from time zero */
    uint64_t next;       /* before this cycle nothing is due, and only an event can free a flit */
    uint64_t quiet_from; /* the first cycle after which nothing is on its way */
    uint32_t longest, mask; /* the longest delay; the size of `due`, less one */
    counts *due;            /* a timing wheel: by cycle, the counts to raise */
    link_delays *link_types;
    FW_VECTOR(uint16_t) delays; /* every distinct delay, in cycles */
    uint32_t ***cursors;        /* by delay: where in `due` to write next */
    router_block *blocks;
    uint32_t block_count;
    FW_VECTOR(switch_request) requests;
    fw_indices watched; /* VCs for whose credits something waits */
    uint32_t age;       /* cycles since the arbiters' keys were cleared */
    uint32_t nothing;   /* a count that is raised in vain, to save a branch */
};

/* Whether the routers have only features that this path obeys. Any key that is not named here must
 * be zero, so a new key turns lockstep off by itself. */
static bool obeys_keys(const fw_router_settings *r) {
    const fw_router_settings obeyed = {
        .clock = r->clock,
        .delay = r->delay,
        .routing_delay = r->routing_delay,
        .credit_delay = r->credit_delay,
        .release_delay = r->release_delay,
        .virtual_channels = r->virtual_channels,
        .reply_channels = r->reply_channels,
        .buffer = r->buffer,
        .hybrid_buffer = r->hybrid_buffer,
        .arbitration = r->arbitration == FW_ROUND_ROBIN ? FW_ROUND_ROBIN : FW_ROUND_ROBIN_BY_OUTPUT,
        .vc_allocator = r->vc_allocator,
        .vc_iterations = r->vc_iterations,
        .switch_allocator = fw_is_separable(r) ? r->switch_allocator : FW_SWITCH_INPUT_FIRST,
        .switch_iterations = FW_MIN(r->switch_iterations, 1),
        .internal_speedup = FW_MIN(r->internal_speedup, 1),
        .input_speedup = FW_MIN(r->input_speedup, 1),
        .output_speedup = FW_MIN(r->output_speedup, 1),
        .output_buffer = r->output_buffer,
        .starvation_limit = r->starvation_limit,
        .wait_for_tail_credit = r->wait_for_tail_credit,
        .blind_allocation = r->blind_allocation,
        .source_waits_for_room = r->source_waits_for_room,
        .instant_source_credits = r->instant_source_credits,
        .sink_credits = r->sink_credits,
        .sink_keeps_channel = r->sink_keeps_channel,
        .always_detour = r->always_detour,
        .local_detours = r->local_detours,
        .detour_candidates = r->detour_candidates,
        .detour_threshold = r->detour_threshold};
    for (const fw_param *row = fw_router_params.rows; row->key; row++) {
        size_t offset = row->offset + (row->most ? offsetof(fw_list, count) : 0);
        size_t size = row->kind == FW_PARAM_FLAG ? sizeof(bool) : sizeof(int64_t);
        if (memcmp((const char *)r + offset, (const char *)&obeyed + offset, size) != 0)
            return false;
    }
    return true;
}

bool fw_runs_in_lockstep(const fw_fabric_config *c) {
    const fw_net *net = c->net;
    fw_time cycle = net->link_types.items[FW_LINK_HOST].phit_time;
    if (!c->sends_in_lockstep || !cycle || c->switching != FW_WORMHOLE || c->flit != c->phit ||
        isfinite(c->bus_bandwidth) || !obeys_keys(&c->router))
        return false;
    bool keeps = (c->router.delay % cycle | c->router.routing_delay % cycle |
                  c->router.credit_delay % cycle | c->router.release_delay % cycle) == 0;
    for (const fw_link_type *type = net->link_types.items;
         type < net->link_types.items + net->link_types.count; type++)
        keeps &= type->phit_time == cycle && type->latency % cycle == 0 &&
                 (2 * type->latency + c->router.delay + c->router.credit_delay) / cycle + 2 <
                     MOST_CYCLES;
    return keeps;
}

static uint16_t add_delay(fw_arena *arena, fw_lockstep *step, fw_time cycles) {
    size_t i = 0;
    while (i < step->delays.count && step->delays.items[i] != cycles)
        i++;
    if (i == step->delays.count)
        FW_PUSH(arena, step->delays, (uint16_t)cycles);
    step->longest = FW_MAX(step->longest, (uint32_t)cycles);
    return (uint16_t)cycles;
}

void fw_lockstep_start(fw_fabric *fabric) {
    const fw_fabric_config *c = &fabric->config;
    fw_arena *arena = fabric->arena;
    if (!fw_runs_in_lockstep(c))
        return;
    fw_lockstep *step = fabric->lockstep = FW_NEW(arena, fw_lockstep, 1);
    step->length = fabric->timings[FW_LINK_HOST].phit_time;
    step->link_types = FW_NEW(arena, link_delays, fabric->net.link_types.count);
    add_delay(arena, step, 1);
    for (size_t i = 0; i < fabric->net.link_types.count; i++) {
        fw_time latency = fabric->timings[i].latency;
        step->link_types[i].flit =
            add_delay(arena, step, 1 + (latency + c->router.delay) / step->length);
        step->link_types[i].credit =
            add_delay(arena, step, 1 + (latency + c->router.credit_delay) / step->length);
        if (c->router.sink_credits)
            add_delay(arena, step, step->link_types[i].flit + step->link_types[i].credit);
    }
    while (step->mask < step->longest)
        step->mask = 2 * step->mask + 1;
    step->block_count = (fabric->net.routers - 1) / (1U << BLOCK_BITS) + 1;
    step->blocks = FW_NEW(arena, router_block, step->block_count);
    step->due = FW_NEW(arena, counts, step->mask + 1);
    step->cursors = FW_NEW(arena, uint32_t **, step->longest + 1);
}

/* A head's arrival is an event, so `arrives` is set only once the head has gone. A link into a node
 * has no buffer to fill, so there a flit raises the link's own credits. */
void fw_lockstep_activate(fw_fabric *fabric, uint32_t queue) {
    fw_lockstep *step = fabric->lockstep;
    fw_queue *from = &fabric->queues[queue];
    uint32_t input = port_of(fabric, queue);
    uint32_t output = port_of(fabric, from->out);
    fw_input *in = &fabric->inputs[input];
    bool is_source = input >= fabric->first_source;
    uint32_t router = is_source ? fabric->net.links[output].to : in->router;
    router_block *block = &step->blocks[router >> BLOCK_BITS];
    FW_PUSH(fabric->arena, *block,
            (active_vc){.from = from,
                        .to = &fabric->vcs[from->out],
                        .in = &in->port,
                        .out = &fabric->outputs[output],
                        .arrives = &step->nothing,
                        .returns = &step->nothing,
                        .input = input,
                        .watch = from->left - 1,
                        .ahead = 1,
                        .back = 1,
                        .channel = (uint8_t)channel_of(fabric, queue),
                        .is_hop = output < fabric->net.first_injection});
    active_vc *a = &block->items[block->count - 1];
    if (!is_source)
        a->returns = (uint32_t *)&fabric->vcs[vc_behind(fabric, queue)].credits;
    if (in->link < fabric->first_instant)
        a->back = step->link_types[in->type].credit;
    if (output < fabric->net.first_ejection)
        return;
    a->arrives = (uint32_t *)&a->to->credits;
    a->watch = 0;
    if (fabric->config.router.sink_credits)
        a->ahead = step->link_types[a->out->type].flit + step->link_types[a->out->type].credit;
}

void fw_lockstep_watch(fw_fabric *fabric, uint32_t vc) {
    FW_PUSH(fabric->arena, fabric->lockstep->watched, vc);
}

fw_time fw_lockstep_next_time(const fw_lockstep *step) {
    uint64_t next = FW_MAX(step->next, step->number + 1);
    return next <= step->quiet_from ? (fw_time)next * step->length : FW_NEVER;
}

void fw_lockstep_advance(fw_fabric *fabric) {
    fw_lockstep *step = fabric->lockstep;
    assert(fabric->now % step->length == 0);
    step->number = (uint64_t)(fabric->now / step->length);
    counts *due = &step->due[step->number & step->mask];
    uint32_t **count = due->items;
    uint32_t **end = count + due->count;
    for (; step->block_count > 1 && end - count > (ptrdiff_t)(4 * AHEAD); count++) {
        __builtin_prefetch(count[4 * AHEAD]);
        ++**count;
    }
    for (; count < end; count++)
        ++**count;
    due->count = 0;
    size_t watched = step->watched.count;
    step->watched.count = 0;
    for (size_t i = 0; i < watched; i++) {
        uint32_t vc = step->watched.items[i];
        if (fabric->vcs[vc].credits >= fabric->vcs[vc].wake_at)
            fw_calendar_post(&fabric->calendar, fabric->now, EVENT_ROOM, vc);
        else
            step->watched.items[step->watched.count++] = vc;
    }
}

static void fetch(const router_block *block) {
    for (const active_vc *a = block->items, *end = a + block->count; a < end; a++) {
        __builtin_prefetch(a->from);
        __builtin_prefetch(a->to);
        __builtin_prefetch(a->in);
        __builtin_prefetch(a->out);
    }
}

/* Lists a switch request for each active VC that has a flit and a credit, and returns their number.
 */
static size_t find_requests(const fw_lockstep *step, const router_block *block) {
    switch_request *requests = step->requests.items;
    size_t count = 0;
    for (active_vc *a = block->items, *end = a + block->count; a < end; a++) {
        requests[count].active = a;
        count += (uint64_t)a->from->ready * (uint32_t)a->to->credits != 0;
    }
    return count;
}

/* How many turns of round-robin a VC is from being picked, by its input and by its output. */
static inline uint64_t turns_at_input(const fw_fabric *fabric, bool by_output, const active_vc *a) {
    uint64_t turns = (uint32_t)(a->channel - a->in->next_channel) % FW_MOST_VIRTUAL_CHANNELS;
    if (by_output)
        turns += (uint64_t)(((uint32_t)(a->out - fabric->outputs) - a->in->next_turn) & LINK_MASK) *
                 FW_MOST_VIRTUAL_CHANNELS;
    return turns;
}

static inline uint64_t turns_at_output(const active_vc *a) {
    return (a->input - a->out->port.next_turn) & LINK_MASK;
}

static inline uint64_t *least_key(const active_vc *a, bool at_output) {
    return at_output ? &a->out->port.least_key : &a->in->least_key;
}

static uint32_t queue_of(const fw_fabric *fabric, const active_vc *a) {
    return index_of(fabric, a->input, a->channel);
}

/* While some queue is overdue, the general allocator picks the winners. */
static size_t keep_winners_by_levels(fw_fabric *fabric, switch_request *requests, size_t count) {
    size_t asking = 0;
    for (size_t i = 0; i < count; i++) {
        const active_vc *a = requests[i].active;
        if (a->in->overdue && !a->from->is_overdue)
            continue;
        requests[asking++] = requests[i];
        FW_PUSH(fabric->arena, fabric->requests, request_of(fabric, queue_of(fabric, a)));
    }
    fw_match_requests(fabric);
    size_t won = 0;
    for (size_t i = 0; i < asking; i++) {
        if (!has_won(&fabric->requests.items[i]))
            continue;
        if (requests[i].active->from->is_overdue)
            fw_end_overdue(fabric, &fabric->requests.items[i]);
        requests[won++] = requests[i];
    }
    fabric->requests.count = 0;
    return won;
}

/* Separable switch allocation, which leaves only the winners in `requests`. At the side that picks
 * first, and then at the other, the request with the least key wins. Keys start lower in each
 * cycle, so the ports' least keys seldom need clearing. */
static inline __attribute__((always_inline)) size_t
keep_winners(const fw_fabric *fabric, switch_request *requests, size_t count, bool outputs_first) {
    const uint64_t first = (uint64_t)(EPOCH - fabric->lockstep->age) << KEY_BITS;
    const switch_request *end = requests + count;
    bool by_output = fabric->picks_by_output;
    for (switch_request *r = requests; r < end; r++) {
        const active_vc *a = r->active;
        uint64_t key =
            first + (outputs_first ? turns_at_output(a) : turns_at_input(fabric, by_output, a));
        r->key = key;
        *least_key(a, outputs_first) = FW_MIN(*least_key(a, outputs_first), key);
    }
    for (switch_request *r = requests; r < end; r++) {
        const active_vc *a = r->active;
        uint64_t key =
            first + (outputs_first ? turns_at_input(fabric, by_output, a) : turns_at_output(a));
        uint64_t lost = -(uint64_t)(*least_key(a, outputs_first) != r->key);
        r->key = key & ~lost;
        *least_key(a, !outputs_first) = FW_MIN(*least_key(a, !outputs_first), key | lost);
    }
    size_t won = 0;
    for (const switch_request *r = requests; r < end; r++) {
        active_vc *a = r->active;
        bool wins = *least_key(a, !outputs_first) == r->key;
        requests[won].active = a;
        won += wins;
    }
    return won;
}

/* Switch traversal: moves a flit for each winning request. Leaves in `requests` those that moved a
 * head or a tail, and returns their number. */
static size_t move(fw_fabric *fabric, switch_request *requests, size_t count) {
    fw_lockstep *step = fabric->lockstep;
    uint32_t ***cursors = step->cursors;
    for (size_t i = 0; i < step->delays.count; i++) {
        counts *due = &step->due[(step->number + step->delays.items[i]) & step->mask];
        while (due->count + 2 * count > due->capacity)
            due->items = fw_grow(fabric->arena, due->items, &due->capacity, sizeof(uint32_t *));
        cursors[step->delays.items[i]] = due->items + due->count;
    }
    uint64_t hops = 0;
    for (const switch_request *w = requests; w < requests + count; w++) {
        const active_vc *a = w->active;
        assert(a->from->ready > 0 && a->from->left > 0 && a->to->credits > 0);
        assert(a->to->owner == queue_of(fabric, a));
        a->from->ready--;
        a->from->left--;
        a->to->credits--;
        a->from->marks = 0;
        a->in->next_channel = a->channel + 1;
        a->out->port.next_turn = a->input + 1;
        a->out->backlog--;
        a->out->phits++;
        hops += a->is_hop;
        *cursors[a->ahead]++ = a->arrives;
        *cursors[a->back]++ = a->returns;
    }
    fabric->flit_hops += hops;
    for (size_t i = 0; i < step->delays.count; i++) {
        counts *due = &step->due[(step->number + step->delays.items[i]) & step->mask];
        due->count = (size_t)(cursors[step->delays.items[i]] - due->items);
    }
    for (size_t i = 0; fabric->picks_by_output && i < count; i++)
        requests[i].active->in->next_turn =
            (uint32_t)(requests[i].active->out - fabric->outputs) + 1;
    size_t ends = 0;
    for (size_t i = 0; i < count; i++) {
        active_vc *a = requests[ends].active = requests[i].active;
        ends += a->from->left == a->watch;
    }
    return ends;
}

/* Posts a head's arrival, and drops the active VC after a tail. The block's last VC takes its
 * place, so call this from the last VC to the first. */
static void head_or_tail_went(fw_fabric *fabric, router_block *block, active_vc *a) {
    fw_lockstep *step = fabric->lockstep;
    fw_time left = fabric->now + step->length;
    a->watch = 0;
    a->from->at_head = false;
    if (a->arrives == &step->nothing) {
        a->arrives = &fabric->queues[buffer_ahead(fabric, a->from->out)].ready;
        a->ahead = step->link_types[a->out->type].flit;
        send_head_flit(fabric, a->from, left, left);
    }
    if (a->from->left)
        return;
    send_tail(fabric, queue_of(fabric, a), (uint32_t)(a->out - fabric->outputs), left, left);
    *a = block->items[--block->count];
}

static void move_block(fw_fabric *fabric, router_block *block) {
    fw_lockstep *step = fabric->lockstep;
    while (step->requests.capacity <= block->count)
        step->requests.items = fw_grow(fabric->arena, step->requests.items,
                                       &step->requests.capacity, sizeof(switch_request));
    if (step->block_count > CACHED_BLOCKS)
        fetch(block);
    size_t count = find_requests(step, block);
    /* Two calls of keep_winners, so that each is compiled for its own order. */
    if (fabric->overdue)
        count = keep_winners_by_levels(fabric, step->requests.items, count);
    else if (fabric->config.router.switch_allocator == FW_SWITCH_OUTPUT_FIRST)
        count = keep_winners(fabric, step->requests.items, count, true);
    else
        count = keep_winners(fabric, step->requests.items, count, false);
    if (count == 0)
        return;
    step->next = step->number + 1;
    step->quiet_from = step->number + step->longest;
    fabric->busy_until = fabric->now + step->length;
    for (size_t i = move(fabric, step->requests.items, count); i--;)
        head_or_tail_went(fabric, block, step->requests.items[i].active);
}

void fw_lockstep_move(fw_fabric *fabric) {
    fw_lockstep *step = fabric->lockstep;
    step->age %= EPOCH - 1;
    if (step->age++ == 0) {
        for (uint32_t input = 0; input < port_of(fabric, fabric->first_voq); input++)
            fabric->inputs[input].port.least_key = UINT64_MAX;
        for (uint32_t output = 0; output < fabric->net.link_count; output++)
            fabric->outputs[output].port.least_key = UINT64_MAX;
    }
    for (router_block *block = step->blocks; block < step->blocks + step->block_count; block++)
        if (block->count)
            move_block(fabric, block);
    /* If no flit moved, none will until something arrives, which on long links may be far off. */
    if (step->next <= step->number) {
        step->next = step->number + 1;
        while (step->next <= step->quiet_from && !step->due[step->next & step->mask].count)
            step->next++;
    }
}
