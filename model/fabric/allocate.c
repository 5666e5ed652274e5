/* Routing heads, and giving them virtual channels (rules 6 to 8 of docs/timing.md). */
#include "model/fabric/state.h"

#include <stdlib.h>

/* Returns the output at which the lane's head must queue. */
static uint32_t route(fw_fabric *fabric, uint32_t lane) {
    const fw_net *net = &fabric->net;
    uint32_t input = link_of(fabric, lane);
    fw_packet *packet = &fabric->packets.items[fabric->lanes[lane].front];
    packet->allowed = fabric->all_channels;
    if (input >= net->link_count)
        return net->first_injection + (input - net->link_count);
    fw_position position = {fabric->links[input].router, fw_net_router_of(net, packet->destination),
                            packet->route_state, fabric->config.virtual_channels};
    if (position.router == position.target)
        return fw_net_ejection(net, packet->destination);

    fw_hop hops[FW_MOST_HOPS];
    uint32_t count = fabric->config.routing->route(net, position, hops);
    const fw_hop *hop = hops;
    if (count > 1) {
        const fw_message *message = &fabric->messages.items[packet->message];
        hop += fw_route_draw(fabric->config.seed, message->source, message->serial, packet->index,
                             packet->hops, count);
    }
    packet->allowed = hop->virtual_channels;
    packet->route_state = hop->state;
    packet->hops++;
    return net->first_port[position.router] + hop->port;
}

static uint32_t emptiest_link_into_node(const fw_fabric *fabric, uint32_t first) {
    uint32_t best = first;
    for (uint32_t link = first + 1; link < first + fabric->net.channels; link++)
        if (__builtin_popcount(fabric->links[link].free_channels) >
            __builtin_popcount(fabric->links[best].free_channels))
            best = link;
    return best;
}

/* `free` is not empty. A head needs more than `reserve` credits to move. */
static uint32_t choose_channel(const fw_fabric *fabric, uint32_t output, uint32_t free,
                               uint32_t previous, int32_t reserve) {
    uint32_t last = link_of(fabric, previous) == output ? channel_of(fabric, previous)
                                                        : FW_MOST_VIRTUAL_CHANNELS - 1;
    for (uint32_t untried = free; untried;) {
        uint32_t channel = next_bit(untried, last);
        if (fabric->lanes[lane_of(fabric, output, channel)].credits > reserve)
            return channel;
        untried &= ~(1U << channel);
    }
    return next_bit(free, last);
}

static bool take_channel(fw_fabric *fabric, uint32_t lane_index, uint32_t output) {
    fw_lane *lane = &fabric->lanes[lane_index];
    fw_packet *packet = &fabric->packets.items[lane->front];
    uint32_t free = fabric->links[output].free_channels & packet->allowed;
    if (!free)
        return false;
    bool buffered = output < fabric->net.first_ejection;
    int32_t reserve =
        buffered && fabric->config.switching != FW_WORMHOLE ? (int32_t)packet->flits - 1 : 0;
    uint32_t channel = choose_channel(fabric, output, free, lane->out, reserve);
    fabric->links[output].free_channels &= ~(1U << channel);
    lane->out = lane_of(fabric, output, channel);
    lane->left = packet->flits;

    fw_lane *out = &fabric->lanes[lane->out];
    out->owner = lane_index;
    out->credits -= reserve;
    if (buffered) {
        *(out->front == FW_NONE ? &out->front : &fabric->packets.items[out->back].next) =
            lane->front;
        out->back = lane->front;
    }
    offer(fabric, lane_index);
    return true;
}

static void append_waiter(fw_fabric *fabric, fw_link_state *queue, uint32_t lane) {
    uint32_t last = queue->last_waiter == FW_NONE ? lane : queue->last_waiter;
    fabric->lanes[lane].next_waiter = fabric->lanes[last].next_waiter;
    fabric->lanes[last].next_waiter = lane;
    queue->last_waiter = lane;
}

static int by_number(const void *a, const void *b) {
    uint32_t x = *(const uint32_t *)a;
    uint32_t y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static void admit_joining(fw_fabric *fabric, fw_link_state *queue) {
    fabric->sorted.count = 0;
    for (uint32_t lane = queue->joining; lane != FW_NONE; lane = fabric->lanes[lane].next_waiter)
        FW_PUSH(fabric->arena, fabric->sorted, lane);
    queue->joining = FW_NONE;
    if (fabric->sorted.count > 1)
        qsort(fabric->sorted.items, fabric->sorted.count, sizeof(uint32_t), by_number);
    for (size_t i = 0; i < fabric->sorted.count; i++)
        append_waiter(fabric, queue, fabric->sorted.items[i]);
}

/* Serving a queue twice does no harm. */
static void serve(fw_fabric *fabric, uint32_t link) {
    fw_link_state *queue = &fabric->links[link];
    admit_joining(fabric, queue);
    uint32_t last = queue->last_waiter;
    for (uint32_t before = last, lane = FW_NONE; lane != last;) {
        uint32_t output =
            link < fabric->net.first_ejection ? link : emptiest_link_into_node(fabric, link);
        if (!fabric->links[output].free_channels)
            return;
        lane = fabric->lanes[before].next_waiter;
        if (!take_channel(fabric, lane, output)) {
            before = lane;
            continue;
        }
        fabric->lanes[before].next_waiter = fabric->lanes[lane].next_waiter;
        if (lane == last)
            queue->last_waiter = before == lane ? FW_NONE : before;
    }
}

void fw_allocate_channels(fw_fabric *fabric) {
    for (size_t i = 0; i < fabric->heads.count; i++) {
        uint32_t lane = fabric->heads.items[i];
        uint32_t link = route(fabric, lane);
        fw_link_state *queue = &fabric->links[link];
        if (queue->joining == FW_NONE)
            FW_PUSH(fabric->arena, fabric->queues, link);
        fabric->lanes[lane].next_waiter = queue->joining;
        queue->joining = lane;
    }
    for (size_t i = 0; i < fabric->queues.count; i++)
        serve(fabric, fabric->queues.items[i]);
    fabric->heads.count = 0;
    fabric->queues.count = 0;
}
