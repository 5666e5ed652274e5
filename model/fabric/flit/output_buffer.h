/* The stage between crossbar and link, which a router has if its crossbar can feed an output faster
 * than the link drains it. A flit has spent its credit before it enters, so nothing but the flits
 * ahead can hold it up. Its time on the link is therefore known as soon as it wins the crossbar,
 * and the stage needs no events. Nor can it add to a deadlock. */
#ifndef FW_FABRIC_FLIT_OUTPUT_BUFFER_H
#define FW_FABRIC_FLIT_OUTPUT_BUFFER_H

#include "model/fabric/flit/state.h"

/* A node has no crossbar, and a node's bus takes flits straight from its router's. */
static inline bool has_output_buffer(const fw_fabric *fabric, uint32_t link) {
    return has(fabric, OUTPUT_BUFFERS) && !is_on_bus(fabric, link) && !leaves_node(fabric, link);
}

static inline fw_time crossbar_phit_time(const fw_fabric *fabric, uint32_t link) {
    const fw_link_timing *timing = timing_of(fabric, link);
    return has_output_buffer(fabric, link) ? timing->crossbar_phit_time : timing->phit_time;
}

/* When the link will have sent all that has taken its place in the buffer. */
static inline fw_time *buffer_empty_at(const fw_fabric *fabric, uint32_t link) {
    return &fabric->output_buffers[(size_t)link * (lanes_at(fabric, OUT) + 1)];
}

/* When the link will have sent the latest flit to cross one of its lanes. */
static inline fw_time *lane_sent_at(const fw_fabric *fabric, uint32_t link, uint32_t lane) {
    return buffer_empty_at(fabric, link) + 1 + lane;
}

#endif
