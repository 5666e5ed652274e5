/* Virtual output queues (voq.h). A router's buffer then only receives. Its `last` lists the heads
 * that are still to be routed, and its `ready` counts the flits that are in no queue yet. Its `out`
 * is the queue of the last packet that was routed, and its `left` the flits that this one is owed.
 */
#include "model/fabric/flit/route.h"
#include "model/fabric/flit/switch_request.h"
#include "model/fabric/flit/vc_allocate.h"

#include <string.h>

static uint32_t *new_lists(fw_arena *arena, uint32_t ports) {
    return memset(FW_NEW(arena, uint32_t, ports), 0xff, ports * sizeof(uint32_t));
}

fw_voqs *fw_voqs_create(const fw_fabric *fabric) {
    fw_voqs *voqs = FW_NEW(fabric->arena, fw_voqs, 1);
    voqs->first[IN] = new_lists(fabric->arena, fabric->first_source);
    voqs->first[OUT] = new_lists(fabric->arena, fabric->net.link_count);
    voqs->queue_capacity = fabric->first_voq;
    return voqs;
}

static void grow_queues(fw_fabric *fabric) {
    size_t capacity = fabric->voqs->queue_capacity;
    if (capacity > INT32_MAX)
        fw_out_of_memory(fabric->arena);
    if (fabric->queue_times)
        fabric->queue_times =
            fw_grow(fabric->arena, fabric->queue_times, &capacity, sizeof(fw_queue_times));
    fabric->queues =
        fw_grow(fabric->arena, fabric->queues, &fabric->voqs->queue_capacity, sizeof(fw_queue));
}

static uint32_t *list_of(const fw_fabric *fabric, const fw_voq *place, side at) {
    return &fabric->voqs->first[at][at == IN ? port_of(fabric, place->buffer) : place->output];
}

static uint32_t add_queue(fw_fabric *fabric, uint32_t buffer, uint32_t output) {
    uint32_t queue = fabric->first_voq + FW_TAKE(fabric->arena, fabric->voqs->places);
    if (queue == fabric->voqs->queue_capacity)
        grow_queues(fabric);
    fabric->queues[queue] = (fw_queue){.packet = FW_NONE, .last = FW_NONE};
    fw_voq *place = voq_of(fabric, queue);
    fw_request way = {.buffer = buffer, .output = output};
    choose_ports(fabric, &way);
    place->buffer = buffer;
    place->output = output;
    place->lacks_channel = false;
    for (side at = IN; at < SIDES; at++) {
        place->ports[at] = way.ports[at];
        place->lanes[at] = way.lanes[at];
        place->before[at] = FW_NONE;
        uint32_t *first = list_of(fabric, place, at);
        place->after[at] = *first;
        if (*first != FW_NONE)
            voq_of(fabric, *first)->before[at] = queue;
        *first = queue;
    }
    return queue;
}

static void remove_queue(fw_fabric *fabric, uint32_t queue) {
    const fw_voq *place = voq_of(fabric, queue);
    for (side at = IN; at < SIDES; at++) {
        *(place->before[at] == FW_NONE ? list_of(fabric, place, at)
                                       : &voq_of(fabric, place->before[at])->after[at]) =
            place->after[at];
        if (place->after[at] != FW_NONE)
            voq_of(fabric, place->after[at])->before[at] = place->before[at];
    }
    FW_GIVE_BACK(fabric->arena, fabric->voqs->places, queue - fabric->first_voq);
}

static uint32_t find_queue(fw_fabric *fabric, uint32_t buffer, uint32_t output) {
    FOR_EACH_QUEUE (queue, fabric, IN, port_of(fabric, buffer))
        if (voq_of(fabric, queue)->output == output && voq_of(fabric, queue)->buffer == buffer)
            return queue;
    return add_queue(fabric, buffer, output);
}

static void come_to_front(fw_fabric *fabric, uint32_t queue, uint32_t packet) {
    put_at_front(fabric, queue, packet);
    fabric->queues[queue].out = FW_NONE;
    fabric->queues[queue].picks_late = true;
    const fw_packet *head = &fabric->packets.items[packet];
    voq_of(fabric, queue)->needs =
        (fw_needs){.allowed = head->allowed,
                   .adaptive = head->adaptive,
                   .size = head->has_reserved ? FW_NONE : 2 * head->flits + head->is_worm};
    request_switch(fabric, queue);
}

/* Enough that nothing which enters the VC first can leave the packet waiting behind it for room. */
static uint32_t credits_to_reserve(const fw_fabric *fabric, uint32_t output,
                                   const fw_packet *packet) {
    return fabric->config.router.wait_for_tail_credit ? (uint32_t)timing_of(fabric, output)->buffer
                                                      : adaptive_room(fabric, output, packet);
}

/* A VC that is held can be reserved only if its holder has paid for all its flits. Otherwise the
 * reservation could take credits that the holder needs to finish. */
uint32_t fw_reservable_channels(fw_fabric *fabric, uint32_t output, const fw_packet *packet,
                                uint32_t adaptive) {
    uint32_t reservable = 0;
    for (; adaptive; adaptive &= adaptive - 1) {
        uint32_t channel = lowest_bit(adaptive);
        uint32_t vc = index_of(fabric, output, channel);
        uint32_t owner = fabric->vcs[vc].owner;
        bool is_open = owner == FW_NONE ? fabric->outputs[output].free_channels >> channel & 1
                                        : !fabric->config.router.wait_for_tail_credit &&
                                              fabric->queues[owner].moves_whole &&
                                              !fabric->queues[owner].at_head;
        if (is_open && has_room(fabric, vc, credits_to_reserve(fabric, output, packet), false))
            reservable |= 1U << channel;
    }
    return reservable;
}

static void reserve(fw_fabric *fabric, uint32_t output, fw_packet *packet) {
    uint32_t channel = lowest_bit(packet->allowed);
    packet->allowed = 1U << channel;
    packet->has_reserved = true;
    spend_credits(fabric, index_of(fabric, output, channel),
                  (int32_t)credits_to_reserve(fabric, output, packet));
    fabric->has_stale_requests = true;
}

void fw_end_reservation(fw_fabric *fabric, uint32_t vc, fw_packet *packet) {
    packet->has_reserved = false;
    spend_credits(fabric, vc, -(int32_t)credits_to_reserve(fabric, port_of(fabric, vc), packet));
    if (fabric->vcs[vc].wake_at != INT32_MAX)
        fw_calendar_post(&fabric->calendar, fabric->now, EVENT_ROOM, vc);
}

/* Picks among the links into a node, from its `first`. */
static uint32_t pick_link_into_node(fw_fabric *fabric, uint32_t first) {
    fw_ejection *links = &fabric->ejections[first - fabric->net.first_ejection];
    uint32_t best = 0;
    for (uint32_t i = 1; i < host_channels(fabric); i++)
        if (links[i].packets < links[best].packets ||
            (links[i].packets == links[best].packets &&
             fw_drains_sooner(fabric, first + i, first + best)))
            best = i;
    links[best].packets++;
    return first + best;
}

void fw_sort_into_voqs(fw_fabric *fabric, uint32_t buffer) {
    while (fabric->queues[buffer].last != FW_NONE) {
        uint32_t index = pop_packet(fabric, &fabric->queues[buffer].last);
        fw_packet *packet = &fabric->packets.items[index];
        fw_route_choice choice = fw_route(fabric, buffer, packet);
        if (is_shared_ejection(fabric, choice.output))
            choice.output = pick_link_into_node(fabric, choice.output);
        fabric->outputs[choice.output].backlog += packet->flits;
        if (choice.is_adaptive)
            reserve(fabric, choice.output, packet);
        uint32_t queue = find_queue(fabric, buffer, choice.output);
        fw_queue *receiver = &fabric->queues[buffer];
        uint32_t ready = FW_MIN(receiver->ready, packet->flits);
        assert(ready > 0 && receiver->left == 0);
        receiver->ready -= ready;
        receiver->left = packet->flits - ready;
        receiver->out = queue;
        fabric->queues[queue].ready += ready;
        if (fabric->queues[queue].packet == FW_NONE)
            come_to_front(fabric, queue, index);
        else
            push_packet(fabric, &fabric->queues[queue].last, index);
    }
}

uint32_t fw_count_voq_flit(fw_fabric *fabric, uint32_t buffer) {
    fw_queue *receiver = &fabric->queues[buffer];
    if (!receiver->left) {
        receiver->ready++;
        return FW_NONE;
    }
    receiver->left--;
    return receiver->out;
}

void fw_expect_voq_flits(fw_fabric *fabric, uint32_t buffer, uint32_t flits) {
    fabric->queues[buffer].left += flits;
}

bool fw_voq_has_newest(const fw_fabric *fabric, uint32_t queue) {
    const fw_queue *receiver = &fabric->queues[voq_of(fabric, queue)->buffer];
    return receiver->out == queue && receiver->ready == 0;
}

void fw_voq_tail_left(fw_fabric *fabric, uint32_t queue) {
    uint32_t output = voq_of(fabric, queue)->output;
    if (is_shared_ejection(fabric, output))
        fabric->ejections[output - fabric->net.first_ejection].packets--;
    if (fabric->queues[queue].last == FW_NONE)
        remove_queue(fabric, queue);
    else
        come_to_front(fabric, queue, pop_packet(fabric, &fabric->queues[queue].last));
}

static uint32_t open_channels(fw_fabric *fabric, uint32_t queue, uint32_t output) {
    const fw_packet *packet = first_packet(fabric, queue);
    uint32_t open = fw_takeable_channels(fabric, output, packet);
    if (packet->has_reserved)
        return open;
    bool is_whole = moves_whole(fabric, packet, output);
    for (uint32_t untried = open; untried; untried &= untried - 1)
        if (!has_room_or_waits(fabric, index_of(fabric, output, lowest_bit(untried)),
                               is_whole ? packet->flits : 1, head_may_borrow(fabric, is_whole)))
            open &= ~(1U << lowest_bit(untried));
    return open;
}

uint32_t fw_voq_open_channels(fw_fabric *fabric, uint32_t queue) {
    fw_voq *place = voq_of(fabric, queue);
    uint32_t open = fabric->outputs[place->output].free_channels
                        ? open_channels(fabric, queue, place->output)
                        : 0;
    place->lacks_channel = !open;
    return open;
}
