/* How a queue comes to ask for the crossbar. A queue that cannot move is left alone until it gains
 * a flit, a VC or room. One that can move makes a request if both its crossbar ports are free, and
 * otherwise sets an alarm for when they may be. So switch allocation sees only live requests. */
#ifndef FW_FABRIC_FLIT_SWITCH_REQUEST_H
#define FW_FABRIC_FLIT_SWITCH_REQUEST_H

#include "model/fabric/flit/credits.h"
#include "model/fabric/flit/output_buffer.h"
#include "model/fabric/flit/voq.h"

static inline fw_switch_port *lane_of(const fw_fabric *fabric, side at, uint32_t port,
                                      uint32_t lane) {
    if (lane)
        return &fabric->more_lanes[at][(size_t)port * (lanes_at(fabric, at) - 1) + lane - 1];
    return at == IN ? &fabric->inputs[port].port : &fabric->outputs[port].port;
}

/* Whether two requests can want one port. If not, each has won as soon as it is made. */
static inline bool can_contend(const fw_fabric *fabric) {
    return has(fabric, SEVERAL_VCS) || has(fabric, VOQS) || has(fabric, OTHER_MATCHING) ||
           has(fabric, LANES) || has(fabric, LOCKSTEP);
}

/* A request's lanes, for a router that has several on either side. */
STAGE void fw_choose_lanes(const fw_fabric *fabric, fw_request *request);

/* Sets a request's crossbar ports, from its buffer and its output. */
static inline void choose_ports(const fw_fabric *fabric, fw_request *request) {
    request->ports[IN] = &fabric->inputs[port_of(fabric, request->buffer)].port;
    request->ports[OUT] = &fabric->outputs[request->output].port;
    request->lanes[IN] = request->lanes[OUT] = 0;
    if (has(fabric, LANES))
        fw_choose_lanes(fabric, request);
}

/* Writes the request that a queue would make. It holds a VC, or is a virtual output queue. Fields
 * are written one by one, as a copy of the whole would wait for its parts to be stored. */
static inline void write_request(const fw_fabric *fabric, uint32_t queue, fw_request *request) {
    request->queue = queue;
    request->state = can_contend(fabric) ? REQUEST_OPEN : REQUEST_WON;
    if (is_voq(fabric, queue)) {
        const fw_voq *place = voq_of(fabric, queue);
        request->buffer = place->buffer;
        request->output = place->output;
        for (side at = IN; at < SIDES; at++) {
            request->ports[at] = place->ports[at];
            request->lanes[at] = place->lanes[at];
        }
        return;
    }
    request->buffer = queue;
    request->output = port_of(fabric, fabric->queues[queue].out);
    choose_ports(fabric, request);
}

static inline fw_request request_of(const fw_fabric *fabric, uint32_t queue) {
    fw_request request = {0};
    write_request(fabric, queue, &request);
    return request;
}

static inline bool keeps_ports(const fw_queue *queue) {
    return ALLOWED_FEATURES & WHOLE_PACKETS && queue->keeps;
}

/* The flits for which a queue that holds a VC needs room, unless it keeps its output. */
static inline uint32_t room_needed(const fw_queue *queue) {
    return ALLOWED_FEATURES & WHOLE_PACKETS && queue->moves_whole ? queue->left : 1;
}

/* Whether a queue's first flit is ready and has room ahead. If only room is lacking, EVENT_ROOM
 * will say when to ask again. */
static inline bool can_move(fw_fabric *fabric, uint32_t index) {
    const fw_queue *queue = &fabric->queues[index];
    if (!queue->left)
        return is_voq(fabric, index) && queue->picks_late && fw_voq_open_channels(fabric, index);
    bool may_borrow = !queue->at_head || head_may_borrow(fabric, queue->moves_whole);
    return queue->ready && (keeps_ports(queue) ||
                            has_room_or_waits(fabric, queue->out, room_needed(queue), may_borrow));
}

/* Whether a request's ports are held for others with no end in sight. They then wake their queues
 * when that ends. */
static inline bool is_parked(fw_fabric *fabric, const fw_request *request) {
    const fw_switch_port *in = request->ports[IN];
    if (has(fabric, WHOLE_PACKETS) ? !(in->keepers | in->overdue | request->ports[OUT]->keepers)
                                   : !fabric->overdue)
        return false;
    if (in->keepers || (in->overdue && !fabric->queues[request->queue].is_overdue))
        return fabric->inputs[port_of(fabric, request->buffer)].is_wanted = true;
    if (request->ports[OUT]->keepers)
        return fabric->outputs[request->output].is_wanted = true;
    return false;
}

static inline void retry_at(fw_fabric *fabric, uint32_t queue, fw_time time) {
    fabric->queues[queue].is_listed = true;
    fw_calendar_post(&fabric->calendar, time, EVENT_RETRY, queue);
}

/* For a queue that can move, and is not listed. */
static inline __attribute__((always_inline)) void
request_or_set_alarm(fw_fabric *fabric, uint32_t index, bool may_request) {
    fw_queue *queue = &fabric->queues[index];
    fw_request *request = &fabric->requests.items[fabric->requests.count];
    write_request(fabric, index, request);
    fw_time free_at = FW_MAX(request->ports[IN]->free_at, fabric->now);
    if (keeps_ports(queue))
        request->state = REQUEST_WON_LATE;
    else if (is_parked(fabric, request))
        return;
    else
        free_at = FW_MAX(free_at, request->ports[OUT]->free_at);
    queue->is_listed = true;
    if (!may_request || free_at > fabric->now)
        fw_calendar_post(&fabric->calendar, free_at, EVENT_RETRY, index);
    else if (++fabric->requests.count == fabric->requests.capacity)
        fabric->requests.items = fw_grow(fabric->arena, fabric->requests.items,
                                         &fabric->requests.capacity, sizeof(fw_request));
}

static inline uint64_t wake_word(side at, uint32_t port, uint32_t lane) {
    return port | (uint64_t)lane << 32 | (uint64_t)at << 40;
}

/* Whether a head that `picks_late` finds one of its ports busy, which then wakes it. A port can
 * have many such heads, so they share its one alarm, and look for a VC only when both ports are
 * free. */
STAGE bool fw_awaits_port(fw_fabric *fabric, uint32_t queue);

static inline bool is_held_back(fw_fabric *fabric, uint32_t queue) {
    return (is_voq(fabric, queue) && fabric->queues[queue].picks_late &&
            fw_awaits_port(fabric, queue)) ||
           !can_move(fabric, queue);
}

/* Enters a queue, which has a packet, for switch allocation in this round or as soon as it can be.
 * Call it whenever the queue gains a flit, a VC or room. */
static inline void request_switch(fw_fabric *fabric, uint32_t queue) {
    if (!fabric->queues[queue].is_listed && !is_held_back(fabric, queue))
        request_or_set_alarm(fabric, queue, true);
}

/* Enters again a queue that was listed. Unless it shares its room or its choice of VCs with others,
 * it can still move. Once this round's switch allocation has been made, it may not request. */
static inline __attribute__((always_inline)) void request_again(fw_fabric *fabric, uint32_t queue,
                                                                bool may_request) {
    fabric->queues[queue].is_listed = false;
    if (!(has(fabric, SHARED_BUFFER) || has(fabric, VOQS)) || !is_held_back(fabric, queue))
        request_or_set_alarm(fabric, queue, may_request);
}

/* Has all a port's queues ask again. */
STAGE void fw_wake_queues(fw_fabric *fabric, side at, uint32_t port);
/* Handles EVENT_WAKE. */
STAGE void fw_port_alarm(fw_fabric *fabric, uint64_t word);

#endif
