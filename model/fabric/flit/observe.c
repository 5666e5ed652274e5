/* Tracing: tells an observer of each flit as it starts across a link. */
#include "model/fabric/flit/state.h"

void fw_flit_observe(fw_fabric *fabric, fw_flit_observer *observer, void *state) {
    assert(!fabric->lockstep && !FW_IN_USE(fabric->packets));
    fabric->observer = observer;
    fabric->observer_state = state;
    fabric->trains = NULL; /* a train's flits never move one by one */
    fw_choose_variant(fabric);
}

/* An observer stands outside the routers, so it may read a record that has gone on with its head.
 */
void fw_tell_observer(const fw_fabric *fabric, const fw_queue *queue, fw_time start, fw_time end) {
    const fw_packet *packet = &fabric->packets.items[queue->packet];
    fw_flit_move move = {.link = port_of(fabric, queue->out),
                         .virtual_channel = channel_of(fabric, queue->out),
                         .source = packet->source,
                         .destination = packet->destination,
                         .message = packet->serial,
                         .packet = packet->index,
                         .flit = packet->flits - queue->left - 1,
                         .flits = packet->flits,
                         .phits = queue->left ? fabric->flit_phits : packet->tail_phits,
                         .created = fabric->labels.items[queue->packet].created,
                         .start = start,
                         .end = end};
    fabric->observer(fabric->observer_state, &move);
}

uint64_t fw_flit_engine_events(const fw_fabric *fabric) {
    return fabric->events;
}
