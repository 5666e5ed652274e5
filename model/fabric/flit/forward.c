/* Switch and link traversal, the last step of a round. The winners of switch allocation leave their
 * queues, cross the crossbar and any output buffer, and start across their links. What moves is one
 * flit, or a whole packet as a train (train.h); only their timing differs. It keeps its crossbar
 * ports until its last phit has crossed. Its whole passage is worked out when it starts, and sent
 * as timed messages. */
#include "model/fabric/flit/forward.h"

#include "model/base/units.h"
#include "model/fabric/flit/adapter.h"
#include "model/fabric/flit/starvation.h"
#include "model/fabric/flit/switch_allocate.h"
#include "model/fabric/flit/switch_request.h"
#include "model/fabric/flit/traffic_classes.h"
#include "model/fabric/flit/vc_allocate.h"

/* When the last phit arrives of a queue's first `flits`, which are ready; or any time up to now. */
static inline fw_time last_phit_arrival(const fw_fabric *fabric, const fw_request *request,
                                        uint32_t flits) {
    const fw_input *in = &fabric->inputs[port_of(fabric, request->buffer)];
    bool ends_with_newest =
        in->unfinished == channel_of(fabric, request->buffer) + 1 &&
        fabric->queues[request->queue].ready == flits &&
        (!is_voq(fabric, request->queue) || fw_voq_has_newest(fabric, request->queue));
    return ends_with_newest ? in->whole_at : 0;
}

/* Whether all the flits of a packet whose head is about to start are ready, and have arrived. */
static inline bool is_whole(const fw_fabric *fabric, const fw_request *request) {
    const fw_packet *packet = first_packet(fabric, request->queue);
    if (packet->coming >= COMES_AS_TRAIN)
        return fw_train_is_whole(fabric, request);
    return packet->coming == COMES_WHOLE ||
           (fabric->queues[request->queue].ready >= packet->flits &&
            last_phit_arrival(fabric, request, packet->flits) <= fabric->now);
}

static inline bool is_unlimited(const fw_fabric *fabric, const fw_link_timing *timing) {
    return has(fabric, UNLIMITED_LINKS) && !timing->phit_time;
}

/* Flits cross an unlimited link one to a round, and the order of rounds decides ties. So they can
 * go as a train only if nothing sees them, or their credits, within the instant. */
static bool may_skip_rounds(const fw_fabric *fabric, const fw_request *request) {
    if (has(fabric, SINK_CREDITS) || has(fabric, WATCHER) ||
        has_output_buffer(fabric, request->output))
        return false;
    if (leaves_node(fabric, request->output))
        return timing_of(fabric, request->output)->latency + fabric->config.router.delay > 0;
    return credit_time(fabric, &fabric->inputs[port_of(fabric, request->buffer)]) > 0;
}

static inline bool goes_as_train(const fw_fabric *fabric, const fw_request *request) {
    if (!has(fabric, TRAINS) || !fabric->queues[request->queue].moves_whole ||
        is_on_bus(fabric, request->output) || !timing_of(fabric, request->output)->carries_trains ||
        (is_unlimited(fabric, timing_of(fabric, request->output)) &&
         !may_skip_rounds(fabric, request)))
        return false;
    return first_packet(fabric, request->queue)->coming >= COMES_AS_TRAIN
               ? fw_train_can_go_on(fabric, request)
               : is_whole(fabric, request);
}

static uint32_t phits_left(const fw_fabric *fabric, const fw_queue *queue) {
    return (queue->left - 1) * flit_phits(fabric) + queue->tail_phits;
}

/* Readies a packet whose head has won, and returns whether it goes as a train. */
static inline __attribute__((always_inline)) bool begin_packet(fw_fabric *fabric,
                                                               const fw_request *request) {
    fw_queue *queue = &fabric->queues[request->queue];
    if (has(fabric, VOQS) && queue->picks_late)
        fw_take_channel(fabric, request->queue, request->output,
                        lowest_bit(fw_voq_open_channels(fabric, request->queue)));
    if (queue->moves_whole && lanes_at(fabric, OUT) > 1 &&
        has_output_buffer(fabric, request->output))
        queue->keeps_all = !is_whole(fabric, request);
    if (goes_as_train(fabric, request))
        return true;
    if (has(fabric, TRAINS) && first_packet(fabric, request->queue)->coming >= COMES_AS_TRAIN) {
        uint32_t to_come = fw_uncouple_train(fabric, request);
        queue->ready -= to_come;
        if (is_voq(fabric, request->queue))
            fw_expect_voq_flits(fabric, request->buffer, to_come);
    }
    return false;
}

/* A winner on its way out, with what every step needs to know of it. */
typedef struct {
    fw_request *request;
    fw_queue *queue;
    const fw_link_timing *timing; /* of its output */
    bool is_buffered;             /* its output has a buffer */
} winner;

/* When a winner may take a link that has an output buffer. A packet that keeps its output has had
 * its place since its head won. */
static inline fw_time link_free_at(const fw_fabric *fabric, winner w) {
    return w.queue->keeps ? *lane_sent_at(fabric, w.request->output, w.request->lanes[OUT])
                          : *buffer_empty_at(fabric, w.request->output);
}

/* Times a flit whose first phit starts across the crossbar at `earliest.start`, and whose last has
 * crossed no sooner than `earliest.end`. Sends the credit that it frees. */
static inline __attribute__((always_inline)) fw_passing time_flit(fw_fabric *fabric, winner w,
                                                                  fw_crossing earliest) {
    fw_time phit_time = w.is_buffered ? w.timing->crossbar_phit_time : w.timing->phit_time;
    uint32_t phits = 1;
    fw_time end = earliest.start + phit_time;
    if (has(fabric, SPLIT_FLITS)) {
        phits = w.queue->left == 1 ? w.queue->tail_phits : flit_phits(fabric);
        /* Phits arrive ever further apart, so only the first or the last can hold the flit up. */
        fw_time last_phit = last_phit_arrival(fabric, w.request, 1);
        end = FW_MAX(earliest.start + phits * phit_time, last_phit + phit_time);
    }
    fw_crossing crossbar = {.start = earliest.start, .end = FW_MAX(end, earliest.end)};
    fw_crossing link = crossbar;
    if (w.is_buffered) {
        link.start = FW_MAX(crossbar.start, link_free_at(fabric, w));
        link.end = FW_MAX(link.start + phits * w.timing->phit_time,
                          crossbar.end - phit_time + w.timing->phit_time);
    }
    if (port_of(fabric, w.request->buffer) < fabric->first_source)
        send_credit(fabric, w.request->buffer, crossbar.end);
    if (has(fabric, SINK_CREDITS) && w.request->output >= fabric->net.first_ejection)
        fw_calendar_post(&fabric->calendar, link.end + sink_loop(fabric, w.request->output),
                         EVENT_CREDIT, w.queue->out);
    fabric->busy_until = FW_MAX(fabric->busy_until, link.end);
    return (fw_passing){.flits = 1,
                        .phits = phits,
                        .crossbar = crossbar,
                        .link = link,
                        .first_flit_end = crossbar.end};
}

static inline void occupy(fw_switch_port *port, fw_time until) {
    port->free_at = FW_MAX(port->free_at, until);
}

/* Notes what has taken its place in an output buffer, and closes the output while that is full. A
 * head books the link for all its packet, which is exact if that is whole and too little if not. */
static inline __attribute__((always_inline)) void fill_output_buffer(fw_fabric *fabric, winner w,
                                                                     const fw_passing *passing) {
    uint32_t output = w.request->output;
    fw_time *empty_at = buffer_empty_at(fabric, output);
    *lane_sent_at(fabric, output, w.request->lanes[OUT]) = passing->link.end;
    *empty_at = FW_MAX(*empty_at, passing->link.end);
    if (w.queue->at_head && w.queue->moves_whole)
        *empty_at = FW_MAX(*empty_at,
                           passing->link.start + phits_left(fabric, w.queue) * w.timing->phit_time);
    fw_time until = *empty_at - w.timing->longest_backlog;
    if (w.queue->keeps_all)
        until = FW_MAX(until, passing->crossbar.end);
    for (uint32_t lane = 0; lane < lanes_at(fabric, OUT); lane++)
        occupy(lane_of(fabric, OUT, output, lane), until);
}

/* A packet that moves whole, but flit by flit, keeps its crossbar ports from head to tail. */
static void set_keeping(fw_fabric *fabric, const fw_request *request, bool keeps) {
    fw_queue *queue = &fabric->queues[request->queue];
    int change = keeps ? 1 : -1;
    queue->keeps = keeps;
    request->ports[IN]->keepers = keeps;
    for (uint32_t lane = 0; lane < lanes_at(fabric, OUT); lane++)
        if (queue->keeps_all || lane == request->lanes[OUT]) {
            fw_switch_port *port = lane_of(fabric, OUT, request->output, lane);
            port->keepers = (uint8_t)(port->keepers + change);
        }
}

/* Tells the next router of what its queue has just counted as gone. */
static inline __attribute__((always_inline)) void
send_on(fw_fabric *fabric, winner w, const fw_passing *passing, bool is_train) {
    const fw_queue *queue = w.queue;
    fw_time first_left = passing->phits > 1 || is_train ? passing->link.start + w.timing->phit_time
                                                        : passing->link.end;
    if (has(fabric, STORING)) {
        if (queue->left)
            return;
        fabric->packets.items[queue->packet].coming = COMES_WHOLE;
        send_head(fabric, queue->out, queue->packet, passing->link.end);
    } else if (is_train) {
        send_head(fabric, queue->out, queue->packet, first_left);
    } else if (queue->at_head) {
        send_head_flit(fabric, queue, first_left, passing->link.end);
    } else {
        send_flit(fabric, queue->out, first_left, passing->link.end);
    }
}

/* Pays for a flit, or for all of a packet that moves whole when its head starts. */
static inline void pay(fw_fabric *fabric, winner w, uint32_t phits) {
    if (keeps_ports(w.queue))
        return;
    spend_credits(fabric, w.queue->out, (int32_t)room_needed(w.queue));
    if (has(fabric, CLASSES))
        fw_charge_class(fabric, w.request,
                        w.queue->moves_whole ? phits_left(fabric, w.queue) : phits);
}

/* Has a train on an unlimited link keep its ports up to the round in which its tail starts. */
static void await_last_flit(fw_fabric *fabric, const fw_request *request,
                            const fw_passing *passing) {
    set_keeping(fabric, request, true);
    if (passing->tail_start > fabric->now)
        fw_calendar_post(&fabric->calendar, passing->tail_start, EVENT_LAST_FLIT, request->queue);
    else
        FW_PUSH(fabric->arena, fabric->countdowns,
                (fw_countdown){.queue = request->queue, .rounds = passing->flits - 1});
}

void fw_count_down(fw_fabric *fabric) {
    size_t kept = 0;
    for (size_t i = 0; i < fabric->countdowns.count; i++) {
        fw_countdown train = fabric->countdowns.items[i];
        if (train.rounds--) {
            fabric->countdowns.items[kept++] = train;
            continue;
        }
        fw_request request = request_of(fabric, train.queue);
        set_keeping(fabric, &request, false);
        send_tail(fabric, train.queue, request.output, fabric->now, fabric->now);
    }
    fabric->countdowns.count = kept;
}

/* Lets a winner go on its way, which has been timed. */
static inline __attribute__((always_inline)) void depart(fw_fabric *fabric, winner w,
                                                         const fw_passing *passing, bool is_train) {
    fw_request *request = w.request;
    fw_queue *queue = w.queue;
    pay(fabric, w, passing->phits);
    request->ports[IN]->free_at = passing->crossbar.end;
    occupy(request->ports[OUT], passing->crossbar.end);
    if (w.is_buffered)
        fill_output_buffer(fabric, w, passing);
    take_turn(fabric, request);
    request->state = REQUEST_STARTED;
    request->flit_end = passing->first_flit_end;

    queue->ready -= passing->flits;
    queue->left -= passing->flits;
    queue->marks = 0;
    queue->is_listed = false;
    fabric->outputs[request->output].phits += passing->phits;
    fabric->flit_hops += request->output < fabric->net.first_injection ? passing->flits : 0;
    if (has(fabric, OBSERVER))
        fw_tell_observer(fabric, queue, passing->link.start, passing->link.end);
    if (has(fabric, WATCHER) && (!fabric->watched || fabric->watched[request->output]))
        fw_tell_watcher(fabric, queue,
                        (fw_link_use){.link = request->output,
                                      .phits = passing->phits,
                                      .start = passing->link.start,
                                      .time = passing->phits * w.timing->phit_time});
    if (queue->is_overdue)
        fw_end_overdue(fabric, request);
    if (has(fabric, HELD_SWITCH))
        fabric->queue_times[request->queue].flit_left_at = passing->crossbar.end;
    if (has(fabric, WHOLE_PACKETS) && !is_train && queue->moves_whole &&
        queue->keeps != (queue->left > 0))
        set_keeping(fabric, request, queue->left > 0);
    if (request->output < fabric->net.first_ejection)
        send_on(fabric, w, passing, is_train);
    queue->at_head = false;
    if (is_train && is_unlimited(fabric, w.timing) && passing->flits > 1 &&
        passing->tail_start == passing->crossbar.end)
        await_last_flit(fabric, request, passing);
    else if (!queue->left)
        send_tail(fabric, request->queue, request->output, passing->crossbar.end,
                  passing->link.end);
    else if (queue->ready && (keeps_ports(queue) || has_room_or_waits(fabric, queue->out, 1, true)))
        retry_at(fabric, request->queue, passing->crossbar.end);
}

/* Moves a winner. On a bus, a flit may have to start later than now, and to end later. */
static inline __attribute__((always_inline)) void forward(fw_fabric *fabric, fw_request *request,
                                                          fw_crossing earliest) {
    winner w = {.request = request,
                .queue = &fabric->queues[request->queue],
                .timing = timing_of(fabric, request->output),
                .is_buffered = has_output_buffer(fabric, request->output)};
    assert(can_move(fabric, request->queue) && request->ports[IN]->free_at <= fabric->now);
    assert(w.queue->keeps ||
           (request->ports[OUT]->free_at <= fabric->now && !request->ports[OUT]->keepers));
    if ((has(fabric, WHOLE_PACKETS) || has(fabric, VOQS)) && w.queue->at_head &&
        begin_packet(fabric, request)) {
        fw_passing passing;
        fw_time_train(fabric, request, w.is_buffered ? link_free_at(fabric, w) : 0, &passing);
        depart(fabric, w, &passing, true);
    } else {
        fw_passing passing = time_flit(fabric, w, earliest);
        depart(fabric, w, &passing, false);
    }
}

/* When a winner's flit has its node's bus, if it needs that. */
static inline fw_crossing take_bus(fw_fabric *fabric, const fw_request *request) {
    if (!is_on_bus(fabric, request->output))
        return (fw_crossing){.start = fabric->now, .end = fabric->now};
    const fw_fabric_config *config = &fabric->config;
    const fw_queue *queue = &fabric->queues[request->queue];
    const fw_link *link = &fabric->net.links[request->output];
    bool is_leaving = leaves_node(fabric, request->output);
    uint32_t payload = is_leaving ? fw_source_payload(fabric, request->queue)
                                  : fabric->labels.items[queue->packet].payload;
    uint32_t sent = queue->at_head ? 0 : fw_packet_flits(config, payload) - queue->left;
    uint32_t from = FW_MAX(sent * config->flit, config->header);
    uint32_t to = FW_MIN((sent + 1) * config->flit, config->header + payload);
    fw_time *free_at =
        &fabric->bus_free_at[fw_net_node_of(&fabric->net, is_leaving ? link->from : link->to)];
    fw_time start = FW_MAX(fabric->now, *free_at);
    *free_at = start + fw_transfer_time(to > from ? to - from : 0, config->bus_bandwidth);
    return (fw_crossing){.start = start, .end = *free_at};
}

/* An earlier lane of the same output may have closed it, or taken the room or the VC. */
static bool can_still_start(fw_fabric *fabric, const fw_request *request) {
    const fw_switch_port *output = request->ports[OUT];
    return lanes_at(fabric, OUT) == 1 || fabric->queues[request->queue].keeps ||
           (!output->keepers && output->free_at <= fabric->now && can_move(fabric, request->queue));
}

/* A bus serves winners by link. An output's start by level, and then round-robin by lane, after the
 * packets that already keep a lane. */
static void list_in_order(fw_fabric *fabric, uint32_t index) {
    const fw_request *request = &fabric->requests.items[index];
    uint32_t turns = turns_from(fabric->outputs[request->output].next_lane, request->lanes[OUT],
                                FW_MOST_CROSSBAR_PORTS);
    uint32_t level = fabric->queues[request->queue].keeps ? 0 : request->level + 1U;
    FW_PUSH(fabric->arena, fabric->ranked,
            (fw_ranked){.keys = {request->output, fw_pair_key(level, turns)}, .index = index});
}

/* Starts the winners in `ranked`, which may share a bus or an output. */
static void forward_in_order(fw_fabric *fabric) {
    fw_sort_ranked(fabric);
    uint32_t last_output = FW_NONE;
    for (size_t i = 0; i < fabric->ranked.count; i++) {
        fw_request *request = &fabric->requests.items[fabric->ranked.items[i].index];
        if (!can_still_start(fabric, request)) {
            request_again(fabric, request->queue, false);
            continue;
        }
        if (request->output != last_output && !fabric->queues[request->queue].keeps) {
            last_output = request->output;
            fabric->outputs[request->output].next_lane = (uint8_t)(request->lanes[OUT] + 1);
        }
        forward(fabric, request, take_bus(fabric, request));
    }
}

/* Of the losers that are listed in `scratch`, one that was beaten sits out for the winner at its
 * other port, whose `pick` meanwhile is that winner. */
static void sit_out(fw_fabric *fabric) {
    const fw_request *requests = fabric->requests.items;
    side first = fabric->config.router.switch_allocator == FW_SWITCH_OUTPUT_FIRST ? OUT : IN;
    side second = first == IN ? OUT : IN;
    for (uint32_t i = 0; i < fabric->requests.count; i++)
        requests[i].ports[second]->pick &= i | -(uint32_t)(requests[i].state != REQUEST_STARTED);
    for (size_t i = 0; i < fabric->scratch.count; i++) {
        const fw_request *request = &requests[fabric->scratch.items[i]];
        if (request->state == REQUEST_BEATEN && request->ports[second]->pick != FW_NONE)
            occupy(request->ports[first], requests[request->ports[second]->pick].flit_end);
    }
    for (uint32_t i = 0; i < fabric->requests.count; i++)
        requests[i].ports[second]->pick = FW_NONE;
}

/* Has the losers wait. Where single flits go straight onto their links, the output of a beaten one
 * is busy for just the winner's flit. */
static void delay_losers(fw_fabric *fabric) {
    bool is_plain =
        !has(fabric, TRAINS) && !has(fabric, OUTPUT_BUFFERS) && !has(fabric, OTHER_MATCHING);
    const fw_request *requests = fabric->requests.items;
    if (!is_plain)
        sit_out(fabric);
    for (size_t i = 0; is_plain && i < fabric->scratch.count; i++) {
        const fw_request *request = &requests[fabric->scratch.items[i]];
        occupy(request->ports[IN],
               request->state == REQUEST_BEATEN ? request->ports[OUT]->free_at : 0);
    }
    for (size_t i = 0; i < fabric->scratch.count; i++)
        request_again(fabric, requests[fabric->scratch.items[i]].queue, false);
}

void fw_move_flits(fw_fabric *restrict fabric) {
    fw_match_requests(fabric);
    fabric->ranked.count = fabric->scratch.count = 0;
    for (uint32_t i = 0; i < fabric->requests.count; i++) {
        fw_request *request = &fabric->requests.items[i];
        if (!has_won(request)) {
            FW_PUSH(fabric->arena, fabric->scratch, i);
            continue;
        }
        if (lanes_at(fabric, OUT) > 1 ||
            (is_on_bus(fabric, request->output) && fabric->requests.count > 1)) {
            list_in_order(fabric, i);
            continue;
        }
        forward(fabric, request, take_bus(fabric, request));
    }
    if (fabric->ranked.count)
        forward_in_order(fabric);
    if (fabric->scratch.count)
        delay_losers(fabric);
    fabric->requests.count = 0;
}
