/* Virtual-channel allocation. A routed head waits at its output until it is given one of that
 * output's VCs, which its packet then holds until the tail has left. By default each output serves
 * its waiting heads first come, first served; vc_separable.c has the separable allocators. */
#include "model/fabric/flit/vc_allocate.h"

#include "model/fabric/flit/fetch.h"
#include "model/fabric/flit/lockstep/lockstep.h"
#include "model/fabric/flit/route.h"
#include "model/fabric/flit/switch_request.h"

/* How many free VCs a link into a node has for this head. Any free VC adds one, even if it is of
 * another virtual network, so that the heads behind this one are still served. */
static int vacancy(const fw_fabric *fabric, uint32_t link, uint32_t queue) {
    uint32_t free = fabric->outputs[link].free_channels;
    return __builtin_popcount(free & first_packet(fabric, queue)->allowed) + (free != 0);
}

bool fw_drains_sooner(const fw_fabric *fabric, uint32_t link, uint32_t other) {
    uint32_t first = fabric->net.first_ejection;
    return FW_MAX(fabric->ejections[link - first].drained_at, fabric->now) <
           fabric->ejections[other - first].drained_at;
}

static uint32_t emptiest_link_into_node(const fw_fabric *fabric, uint32_t first, uint32_t queue) {
    uint32_t best = first;
    int most = vacancy(fabric, first, queue);
    for (uint32_t link = first + 1; link < first + host_channels(fabric); link++) {
        int free = vacancy(fabric, link, queue);
        if (free > most || (free == most && fw_drains_sooner(fabric, link, best))) {
            best = link;
            most = free;
        }
    }
    return best;
}

uint32_t fw_adaptive_channels(fw_fabric *fabric, uint32_t output, const fw_packet *packet,
                              uint32_t adaptive) {
    uint32_t free = fabric->outputs[output].free_channels & adaptive;
    for (uint32_t untried = free; untried; untried &= untried - 1)
        if (!has_room(fabric, index_of(fabric, output, lowest_bit(untried)),
                      adaptive_room(fabric, output, packet), false))
            free &= ~(1U << lowest_bit(untried));
    return free;
}

INLINED uint32_t fw_takeable_channels(fw_fabric *fabric, uint32_t output, const fw_packet *packet) {
    uint32_t free = fabric->outputs[output].free_channels & (packet->allowed | packet->adaptive);
    for (uint32_t untried = has(fabric, ESCAPES) ? free & ~packet->allowed : 0; untried;
         untried &= untried - 1)
        if (!has_room_or_waits(fabric, index_of(fabric, output, lowest_bit(untried)),
                               adaptive_room(fabric, output, packet), false))
            free &= ~(1U << lowest_bit(untried));
    if (has(fabric, VOQS) && fabric->config.router.wait_for_tail_credit && !packet->has_reserved)
        /* Credits that another packet has reserved are not home. */
        for (uint32_t untried = free; untried; untried &= untried - 1)
            if (fabric->vcs[index_of(fabric, output, lowest_bit(untried))].credits <
                timing_of(fabric, output)->buffer)
                free &= ~(1U << lowest_bit(untried));
    return free;
}

/* The flits for which a queue's head needs room at an output. */
static uint32_t room_for_head(const fw_fabric *fabric, uint32_t queue, uint32_t output) {
    const fw_packet *packet = first_packet(fabric, queue);
    return moves_whole(fabric, packet, output) ? packet->flits : 1;
}

/* Round-robin after the VC of the queue's previous packet, preferring one with room to move. */
uint32_t fw_preferred_channel(fw_fabric *fabric, uint32_t queue, uint32_t output,
                              uint32_t channels) {
    if (!has(fabric, SEVERAL_VCS) || !(channels & (channels - 1)))
        return lowest_bit(channels);
    /* If the previous packet left by another link, this is past the last virtual channel. */
    uint32_t last = FW_MIN(fabric->queues[queue].out - index_of(fabric, output, 0),
                           FW_MOST_VIRTUAL_CHANNELS - 1);
    if ((fabric->config.router.blind_allocation && !leaves_node(fabric, output)) ||
        fabric->queues[queue].losses >= fabric->starvation_limit)
        return next_bit(channels, last);
    uint32_t flits = room_for_head(fabric, queue, output);
    bool may_borrow =
        head_may_borrow(fabric, moves_whole(fabric, first_packet(fabric, queue), output));
    for (uint32_t untried = channels; untried;) {
        uint32_t channel = next_bit(untried, last);
        if (has_room(fabric, index_of(fabric, output, channel), flits, may_borrow))
            return channel;
        untried &= ~(1U << channel);
    }
    return next_bit(channels, last);
}

/* Under `source_waits_for_room`: those of the mask `channels` in which a source's head can move. */
static uint32_t channels_with_room(fw_fabric *fabric, uint32_t queue, uint32_t output,
                                   uint32_t channels) {
    uint32_t flits = room_for_head(fabric, queue, output);
    bool may_borrow =
        head_may_borrow(fabric, moves_whole(fabric, first_packet(fabric, queue), output));
    uint32_t roomy = 0;
    for (uint32_t untried = channels; untried; untried &= untried - 1)
        if (has_room(fabric, index_of(fabric, output, lowest_bit(untried)), flits, may_borrow))
            roomy |= 1U << lowest_bit(untried);
    for (; !roomy && channels; channels &= channels - 1)
        fw_await_room(fabric, index_of(fabric, output, lowest_bit(channels)), flits, may_borrow);
    return roomy;
}

INLINED void fw_take_channel(fw_fabric *fabric, uint32_t index, uint32_t output, uint32_t channel) {
    fw_queue *queue = &fabric->queues[index];
    fw_packet *packet = first_packet(fabric, index);
    uint32_t vc = index_of(fabric, output, channel);
    assert(queue->left == 0 && fabric->outputs[output].free_channels >> channel & 1);
    assert(fabric->vcs[vc].owner == FW_NONE);
    fabric->outputs[output].free_channels &= ~(1U << channel);
    fabric->vcs[vc].owner = index;
    queue->out = vc;
    queue->left = packet->flits;
    queue->tail_phits = packet->tail_phits;
    queue->moves_whole = moves_whole(fabric, packet, output);
    stop_picking_late(fabric, index);
    packet->is_worm = !queue->moves_whole;
    if (has(fabric, VOQS) && packet->has_reserved)
        fw_end_reservation(fabric, vc, packet);
}

INLINED void fw_grant_channel(fw_fabric *fabric, uint32_t queue, uint32_t output,
                              uint32_t channel) {
    fw_take_channel(fabric, queue, output, channel);
    /* A head that picks late may have counted on this VC. */
    fabric->has_stale_requests |= is_voq(fabric, queue);
    if (has(fabric, LOCKSTEP))
        fw_lockstep_activate(fabric, queue);
    else
        request_switch(fabric, queue);
}

static inline void add_waiter(fw_fabric *fabric, fw_output *out, uint32_t queue) {
    fw_queue *queues = fabric->queues;
    uint32_t before = out->last_waiter == FW_NONE ? queue : out->last_waiter;
    if (age_rank(fabric, queue) < age_rank(fabric, before)) {
        while (age_rank(fabric, queues[before].next_waiter) <= age_rank(fabric, queue))
            before = queues[before].next_waiter;
    } else {
        out->last_waiter = queue;
    }
    queues[queue].next_waiter = queues[before].next_waiter;
    queues[before].next_waiter = queue;
    if (!is_voq(fabric, queue))
        out->backlog += first_packet(fabric, queue)->flits;
}

/* Moves this round's new heads into the output's waiting list, in an order that does not depend on
 * the order of their events. */
static void admit_joining(fw_fabric *fabric, fw_output *out) {
    uint32_t queue = out->joining;
    if (queue == FW_NONE)
        return;
    out->joining = FW_NONE;
    if (fabric->queues[queue].next_waiter == FW_NONE) {
        add_waiter(fabric, out, queue);
        return;
    }
    uint32_t lanes = lanes_at(fabric, IN);
    uint32_t turn = has(fabric, LOCKSTEP)
                        ? fw_lockstep_next_turn(fabric, (uint32_t)(out - fabric->outputs),
                                                port_of(fabric, queue))
                        : out->port.next_turn;
    uint32_t first = index_of(fabric, (turn + lanes - 1) / lanes, 0);
    fabric->ranked.count = 0;
    /* Unsigned differences wrap, which makes this round-robin. */
    for (; queue != FW_NONE; queue = fabric->queues[queue].next_waiter)
        FW_PUSH(fabric->arena, fabric->ranked,
                (fw_ranked){
                    .keys = {(uint64_t)age_rank(fabric, queue), buffer_of(fabric, queue) - first},
                    .index = queue});
    fw_sort_ranked(fabric);
    for (size_t i = 0; i < fabric->ranked.count; i++)
        add_waiter(fabric, out, fabric->ranked.items[i].index);
}

/* The channel of a link that a waiting head is to be given, or FW_NONE. */
static inline __attribute__((always_inline)) uint32_t channel_for(fw_fabric *fabric, uint32_t link,
                                                                  uint32_t queue) {
    uint32_t channels = fw_takeable_channels(fabric, link, first_packet(fabric, queue));
    if (fabric->config.router.source_waits_for_room && channels && leaves_node(fabric, link))
        channels = channels_with_room(fabric, queue, link, channels);
    return channels ? fw_preferred_channel(fabric, queue, link, channels) : FW_NONE;
}

/* Gives an output's free VCs to its waiting heads, in order. A head that can take none does not
 * hold up those behind it. Serving an output twice in a round does no harm. */
__attribute__((noinline)) static void serve(fw_fabric *fabric, uint32_t link) {
    fw_output *out = &fabric->outputs[link];
    admit_joining(fabric, out);
    bool picks_link = is_shared_ejection(fabric, link) && !has(fabric, VOQS);
    if (has(fabric, VC_PASSES) && !leaves_node(fabric, link) && !picks_link) {
        fw_match_waiters(fabric, link);
        return;
    }
    uint32_t last = out->last_waiter;
    for (uint32_t before = last, queue = FW_NONE; queue != last;) {
        queue = fabric->queues[before].next_waiter;
        uint32_t output = picks_link ? emptiest_link_into_node(fabric, link, queue) : link;
        if (!fabric->outputs[output].free_channels)
            return;
        uint32_t channel = channel_for(fabric, output, queue);
        if (channel == FW_NONE) {
            before = queue;
            continue;
        }
        remove_waiter(fabric, out, before, queue);
        fw_grant_channel(fabric, queue, output, channel);
    }
}

/* Most heads are alone at their output, and find a VC, so they need not join its list. Returns
 * whether that was so. */
static inline bool serve_lone_head(fw_fabric *fabric, uint32_t link) {
    fw_output *out = &fabric->outputs[link];
    uint32_t queue = out->joining;
    if (has(fabric, VC_PASSES) || is_shared_ejection(fabric, link) || queue == FW_NONE ||
        (out->last_waiter & fabric->queues[queue].next_waiter) != FW_NONE)
        return false;
    uint32_t channel = channel_for(fabric, link, queue);
    if (channel == FW_NONE)
        return false;
    out->joining = FW_NONE;
    if (!is_voq(fabric, queue))
        out->backlog += first_packet(fabric, queue)->flits;
    fw_grant_channel(fabric, queue, link, channel);
    return true;
}

static void serve_outputs(fw_fabric *fabric) {
    const uint32_t *links = fabric->served.items;
    for (size_t i = 0, count = fabric->served.count; i < count; i++) {
        if (i + 3 * AHEAD < count) {
            fetch_output(fabric, links[i + 3 * AHEAD]);
            uint32_t queue = fabric->outputs[links[i + 2 * AHEAD]].joining;
            if (queue != FW_NONE)
                __builtin_prefetch(&fabric->queues[queue]);
            queue = fabric->outputs[links[i + AHEAD]].joining;
            if (queue != FW_NONE)
                __builtin_prefetch(first_packet(fabric, queue));
        }
        if (!serve_lone_head(fabric, links[i]))
            serve(fabric, links[i]);
    }
    fabric->served.count = 0;
}

static inline void join(fw_fabric *fabric, uint32_t queue, uint32_t output) {
    fw_output *out = &fabric->outputs[output];
    if (out->joining == FW_NONE)
        FW_PUSH(fabric->arena, fabric->served, output);
    fabric->queues[queue].next_waiter = out->joining;
    out->joining = queue;
}

/* Returns the output at which a buffer's head must wait for a VC, or FW_NONE. */
static inline uint32_t route_buffer(fw_fabric *fabric, uint32_t buffer) {
    if (has(fabric, TRAINS))
        fetch_credits(fabric, fabric->inputs[port_of(fabric, buffer)].link);
    if (input_has_voqs(fabric, port_of(fabric, buffer))) {
        fw_sort_into_voqs(fabric, buffer);
        return FW_NONE;
    }
    fw_packet *packet = first_packet(fabric, buffer);
    fw_route_choice choice = fw_route(fabric, buffer, packet);
    if (!choice.is_adaptive) {
        fetch_output(fabric, choice.output);
        return choice.output;
    }
    fabric->outputs[choice.output].backlog += packet->flits;
    fw_grant_channel(fabric, buffer, choice.output,
                     fw_preferred_channel(fabric, buffer, choice.output, packet->allowed));
    return FW_NONE;
}

/* Routes this round's heads, and lists each at its output. A head is listed AHEAD heads after it
 * was routed, by when the output's record has been prefetched. */
static void route_heads(fw_fabric *fabric) {
    const uint32_t *heads = fabric->heads.items;
    size_t count = fabric->heads.count;
    size_t lag = FW_MIN(count, AHEAD);
    uint32_t outputs[2 * AHEAD];
    for (size_t i = 0; i < count + lag; i++) {
        if (i >= lag && outputs[(i - lag) % (2 * AHEAD)] != FW_NONE)
            join(fabric, heads[i - lag], outputs[(i - lag) % (2 * AHEAD)]);
        if (i + 2 * AHEAD < count) {
            __builtin_prefetch(&fabric->queues[heads[i + 2 * AHEAD]]);
            __builtin_prefetch(&fabric->inputs[port_of(fabric, heads[i + 2 * AHEAD])].router);
            if (!has(fabric, VOQS))
                __builtin_prefetch(first_packet(fabric, heads[i + AHEAD]));
        }
        if (i < count)
            outputs[i % (2 * AHEAD)] = route_buffer(fabric, heads[i]);
    }
    fabric->heads.count = 0;
}

/* Heads go in order of age, if that counts, and then of link. A router's buffers are numbered in
 * the order of their links, which is enough unless a head sees the loads of other routers. */
static void sort_heads(fw_fabric *fabric) {
    fw_indices *heads = &fabric->heads;
    if (by_age(fabric) || fabric->config.routing->detour == FW_DETOUR_IF_PATH_BUSY) {
        fabric->ranked.count = 0;
        for (const uint32_t *buffer = heads->items; buffer < heads->items + heads->count; buffer++)
            FW_PUSH(
                fabric->arena, fabric->ranked,
                (fw_ranked){.keys = {has(fabric, VOQS) ? 0 : (uint64_t)age_rank(fabric, *buffer),
                                     fabric->inputs[port_of(fabric, *buffer)].link, *buffer},
                            .index = *buffer});
        fw_sort_ranked(fabric);
        for (size_t i = 0; i < heads->count; i++)
            heads->items[i] = fabric->ranked.items[i].index;
        return;
    }
    fw_words *words = &fabric->sorted[0];
    words->count = 0;
    for (size_t i = 0; i < heads->count; i++)
        FW_PUSH(fabric->arena, *words, heads->items[i]);
    fw_sort_words(fabric->arena, words, &fabric->sorted[1]);
    for (size_t i = 0; i < heads->count; i++)
        heads->items[i] = (uint32_t)words->items[i];
}

void fw_allocate_channels(fw_fabric *fabric) {
    const fw_routing *routing = fabric->config.routing;
    if (has(fabric, ESCAPES))
        serve_outputs(fabric);
    /* The order of routing matters only where a head can see what an earlier one has done. */
    if (fabric->heads.count > 1 &&
        (has(fabric, ESCAPES) ||
         (has(fabric, VOQS) && (routing->adaptive || has(fabric, HOST_POOLS) ||
                                fw_is_ugal(routing) || routing->misroutes))))
        sort_heads(fabric);
    route_heads(fabric);
    for (size_t i = 0; i < fabric->promoted.count; i++)
        join(fabric, fabric->promoted.items[i], output_of(fabric, fabric->promoted.items[i]));
    fabric->promoted.count = 0;
    serve_outputs(fabric);
}
