/* The first step of a round: heads and flits arrive in input buffers, credits come back, and tails
 * free their virtual channels. Nothing is decided here; the events only leave work for the
 * allocators. Their effects commute, so their order within an instant does not matter, except that
 * a buffer's heads come in the order in which they were sent. */
#include "model/fabric/flit/adapter.h"
#include "model/fabric/flit/fetch.h"
#include "model/fabric/flit/lockstep/lockstep.h"
#include "model/fabric/flit/starvation.h"
#include "model/fabric/flit/switch_request.h"
#include "model/fabric/flit/vc_allocate.h"

static inline void route_at(fw_fabric *fabric, uint32_t buffer, fw_time time) {
    if (time > fabric->now)
        fw_calendar_post(&fabric->calendar, time, EVENT_FRONT, buffer);
    else
        FW_PUSH(fabric->arena, fabric->heads, buffer);
}

static inline void head_arrived(fw_fabric *fabric, uint32_t buffer, uint32_t index) {
    fw_queue *queue = &fabric->queues[buffer];
    const fw_packet *packet = &fabric->packets.items[index];
    /* The tail before it may be due in this round too, and will then not find the queue empty. */
    bool hides_tail = !queue->ready && queue->left && !has(fabric, VOQS);
    queue->ready += flits_with_head(packet);
    if (hides_tail)
        request_switch(fabric, buffer);
    if (packet->coming == COMES_BY_FLITS)
        note_last_phit(fabric, buffer, packet->time);
    if (has(fabric, VOQS) && queue->last == FW_NONE)
        FW_PUSH(fabric->arena, fabric->heads, buffer);
    if (has(fabric, VOQS) || queue->packet != FW_NONE) {
        push_packet(fabric, &queue->last, index);
        return;
    }
    route_at(fabric, buffer, queue->next_head_at);
    put_at_front(fabric, buffer, index);
}

static inline void flit_arrived(fw_fabric *fabric, uint64_t word) {
    uint32_t buffer = buffer_in(word);
    if (word >> VC_BITS)
        note_last_phit(fabric, buffer, fabric->now + (fw_time)(word >> VC_BITS));
    uint32_t index = has(fabric, VOQS) ? fw_count_voq_flit(fabric, buffer) : buffer;
    if (index == FW_NONE)
        return;
    fw_queue *queue = &fabric->queues[index];
    assert(fabric->lockstep ||
           queue->ready < fabric->timings[fabric->inputs[port_of(fabric, buffer)].type].buffer +
                              fabric->config.router.shared_buffer);
    if (queue->ready++ == 0 && queue->left)
        request_switch(fabric, index);
}

/* Has the heads that want a VC of an output try again. */
static inline void wake_heads(fw_fabric *fabric, uint32_t output) {
    uint32_t place = waiting_place(fabric, output);
    if (fabric->outputs[place].last_waiter != FW_NONE)
        FW_PUSH(fabric->arena, fabric->served, place);
    if (has(fabric, VOQS) && !leaves_node(fabric, output))
        fw_wake_queues(fabric, OUT, output);
}

static inline void set_free(fw_fabric *fabric, uint32_t vc) {
    fw_output *out = &fabric->outputs[port_of(fabric, vc)];
    assert(fabric->vcs[vc].owner == FW_NONE && !(out->free_channels >> channel_of(fabric, vc) & 1));
    out->free_channels |= 1U << channel_of(fabric, vc);
    wake_heads(fabric, port_of(fabric, vc));
}

/* Frees a VC that has no owner, after `wait_for_tail_credit` and `release_delay`. */
static void free_when_due(fw_fabric *fabric, uint32_t vc) {
    const fw_router_settings *router = &fabric->config.router;
    uint32_t output = port_of(fabric, vc);
    fabric->vcs[vc].is_draining =
        router->wait_for_tail_credit &&
        !has_room_or_waits(fabric, vc, (uint32_t)timing_of(fabric, output)->buffer, false);
    if (fabric->vcs[vc].is_draining)
        return;
    if (router->release_delay && !leaves_node(fabric, output))
        fw_calendar_post(&fabric->calendar, fabric->now + router->release_delay, EVENT_FREE, vc);
    else
        set_free(fabric, vc);
}

static inline void wake_if_wanted(fw_fabric *fabric, side at, uint32_t port) {
    bool *is_wanted = at == IN ? &fabric->inputs[port].is_wanted : &fabric->outputs[port].is_wanted;
    if (!*is_wanted)
        return;
    *is_wanted = false;
    fw_wake_queues(fabric, at, port);
}

static void note_drain(fw_fabric *fabric, uint32_t queue, uint32_t output) {
    fw_time *drained_at = &fabric->ejections[output - fabric->net.first_ejection].drained_at;
    *drained_at =
        FW_MAX(*drained_at, *lane_sent_at(fabric, output, request_of(fabric, queue).lanes[OUT]));
}

static inline void bring_next_to_front(fw_fabric *fabric, uint32_t buffer) {
    fw_queue *queue = &fabric->queues[buffer];
    fw_time routed_at = fabric->now + fabric->config.router.routing_delay;
    if (queue->last == FW_NONE) {
        queue->packet = FW_NONE;
        queue->next_head_at = routed_at;
        return;
    }
    put_at_front(fabric, buffer, pop_packet(fabric, &queue->last));
    route_at(fabric, buffer, routed_at);
}

static inline void tail_left(fw_fabric *fabric, uint32_t queue) {
    uint32_t vc = fabric->queues[queue].out;
    uint32_t input = port_of(fabric, buffer_of(fabric, queue));
    uint32_t output = port_of(fabric, vc);
    assert(fabric->vcs[vc].owner == queue && fabric->queues[queue].left == 0);
    count_tail(fabric, IN, input, queue);
    count_tail(fabric, OUT, output, queue);
    if (is_shared_ejection(fabric, output) && has_output_buffer(fabric, output))
        note_drain(fabric, queue, output);
    fabric->vcs[vc].owner = FW_NONE;
    if (has(fabric, LATE_FREES))
        free_when_due(fabric, vc);
    else
        set_free(fabric, vc);
    if (input >= fabric->first_source)
        fw_source_tail_left(fabric, queue);
    else if (is_voq(fabric, queue))
        fw_voq_tail_left(fabric, queue);
    else
        bring_next_to_front(fabric, queue);
    wake_if_wanted(fabric, IN, input);
    wake_if_wanted(fabric, OUT, output);
}

/* Wakes all that may be waiting for a VC's credits. What still lacks room asks for another alarm.
 */
static void room_made(fw_fabric *fabric, uint32_t vc) {
    uint32_t owner = fabric->vcs[vc].owner;
    bool has_pool = has(fabric, SHARED_BUFFER);
    fabric->vcs[vc].wake_at = INT32_MAX;
    if (fabric->vcs[vc].is_draining)
        free_when_due(fabric, vc);
    if (has_pool)
        fw_wake_queues(fabric, OUT, port_of(fabric, vc));
    else if (owner != FW_NONE && !has(fabric, LOCKSTEP))
        request_switch(fabric, owner);
    if (has_pool || owner == FW_NONE)
        wake_heads(fabric, port_of(fabric, vc));
}

static inline void credit_home(fw_fabric *fabric, uint32_t index) {
    fw_vc *vc = &fabric->vcs[index];
    assert(fabric->lockstep || vc->credits < timing_of(fabric, port_of(fabric, index))->buffer);
    if (++vc->credits >= vc->wake_at)
        room_made(fabric, index);
    else if (has(fabric, TRAINS) && vc->wake_at != INT32_MAX && fabric->trains->last_home)
        fw_watch_runs(fabric, index);
}

static inline void handle(fw_fabric *fabric, event_kind kind, uint64_t word) {
    uint32_t index = (uint32_t)word;
    switch (kind) {
    case EVENT_HEAD:
        head_arrived(fabric, buffer_in(word), (uint32_t)(word >> VC_BITS));
        break;
    case EVENT_FLIT:
        flit_arrived(fabric, word);
        break;
    case EVENT_TRAIN_FLIT:
        flit_arrived(fabric, fw_next_train_flit(fabric, index));
        break;
    case EVENT_FRONT:
        FW_PUSH(fabric->arena, fabric->heads, index);
        break;
    case EVENT_TAIL:
        tail_left(fabric, has(fabric, VOQS) ? index : buffer_in(word));
        break;
    case EVENT_LAST_FLIT:
        FW_PUSH(fabric->arena, fabric->countdowns, (fw_countdown){.queue = index});
        break;
    case EVENT_CREDIT:
        credit_home(fabric, index);
        break;
    case EVENT_ROOM:
        room_made(fabric, index);
        break;
    case EVENT_RETRY:
        request_again(fabric, index, true);
        break;
    case EVENT_WAKE:
        fw_port_alarm(fabric, word);
        break;
    case EVENT_DELIVER:
        fw_packet_arrived(fabric, index);
        break;
    case EVENT_PIPE:
        fw_pipe_release(&fabric->pipes.items[index], &fabric->calendar);
        break;
    case EVENT_FREE:
        set_free(fabric, index);
        break;
    case EVENT_PASS:
        FW_PUSH(fabric->arena, fabric->served, index);
        break;
    }
}

static inline void run_batch(fw_fabric *fabric, const fw_batch batch) {
    fabric->events += batch.count;
    if (!batch.kinds && fabric->outgrows_cache &&
        (batch.kind <= EVENT_FLIT || batch.kind == EVENT_TAIL))
        fetch_for_events(fabric, &batch);
    for (uint32_t i = 0; i < batch.count; i++)
        handle(fabric, (event_kind)fw_kind_in(&batch, i), batch.words[i]);
}

fw_reports *fw_flit_advance(fw_fabric *restrict fabric, fw_time now) {
    assert(now >= fabric->now);
    fabric->now = now;
    fabric->reports.count = 0;
    if (has(fabric, LOCKSTEP))
        fw_lockstep_advance(fabric);
    for (const fw_batch *batch; (batch = fw_calendar_take(&fabric->calendar, now));)
        run_batch(fabric, *batch);
    if (fabric->outgrows_cache) {
        fw_batch next = fw_calendar_peek(&fabric->calendar);
        fetch_for_events(fabric, &next);
    }
    return &fabric->reports;
}
