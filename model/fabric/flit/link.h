/* All that crosses a link: heads, flits and credits. Each is a message that says when it takes
 * effect, and only these functions reach the router at the far end, by its calendar or by handing
 * it a run of credits; or, if it is in another partition, by mail. */
#ifndef FW_FABRIC_FLIT_LINK_H
#define FW_FABRIC_FLIT_LINK_H

#include "model/fabric/flit/credits.h"
#include "model/fabric/flit/output_buffer.h"
#include "model/fabric/flit/partitions/mail.h"

static inline void post_along(fw_fabric *fabric, uint32_t link, const fw_link_timing *timing,
                              fw_pipe_kind pipe, fw_time time, event_kind kind, uint64_t word) {
    if (is_cut(fabric, timing))
        fw_mail_event(fabric, timing, time, kind, word);
    else if (has(fabric, LONG_LINKS) && timing->is_long)
        fw_pipe_post(&fabric->pipes.items[fabric->pipes_of[link] + pipe], &fabric->calendar, time,
                     kind, word);
    else
        fw_calendar_post(&fabric->calendar, time, kind, word);
}

static inline uint32_t buffer_ahead(const fw_fabric *fabric, uint32_t vc) {
    return index_of(fabric, fabric->outputs[port_of(fabric, vc)].peer, channel_of(fabric, vc));
}

/* Hands a packet's record to the next router. What makes its head ready has left at `left`. The
 * message allows for the routing delay too, which saves an event where nothing is ahead of it. */
static inline void send_head(fw_fabric *fabric, uint32_t vc, uint32_t packet, fw_time left) {
    const fw_link_timing *timing = timing_of(fabric, port_of(fabric, vc));
    if (is_cut(fabric, timing))
        fw_mail_packet(fabric, timing, left + timing->head_time, buffer_ahead(fabric, vc), packet);
    else
        post_along(fabric, port_of(fabric, vc), timing, PIPE_OF_HEADS, left + timing->head_time,
                   EVENT_HEAD, buffer_ahead(fabric, vc) | (uint64_t)packet << VC_BITS);
}

/* Tells the next router of a later flit, whose first and last phits have left at the given times.
 */
static inline void send_flit(fw_fabric *fabric, uint32_t vc, fw_time first_left,
                             fw_time last_left) {
    const fw_link_timing *timing = timing_of(fabric, port_of(fabric, vc));
    fw_time delay = fabric->config.router.delay;
    uint64_t lag = (uint64_t)FW_MAX(last_left - first_left - delay, 0);
    post_along(fabric, port_of(fabric, vc), timing, PIPE_OF_FLITS,
               first_left + timing->latency + delay, EVENT_FLIT,
               buffer_ahead(fabric, vc) | lag << VC_BITS);
}

/* Hands a packet's record to its node. Its last phit has left at `left`. */
static inline void send_to_node(fw_fabric *fabric, uint32_t output, uint32_t packet, fw_time left) {
    assert(fabric->net.links[output].to == fabric->packets.items[packet].destination);
    const fw_link_timing *timing = timing_of(fabric, output);
    if (is_cut(fabric, timing))
        fw_mail_packet(fabric, timing, left + timing->latency, FW_NONE, packet);
    else
        fw_calendar_post(&fabric->calendar, left + timing->latency, EVENT_DELIVER, packet);
}

/* The time that a credit takes to get back from an input. */
static inline fw_time credit_time(const fw_fabric *fabric, const fw_input *in) {
    const fw_link_timing *timing = &fabric->timings[in->type];
    return in->link >= fabric->first_instant ? timing->instant_time : timing->credit_time;
}

/* From when a flit has left for a node until its credit is back, under `sink_credits`. */
static inline fw_time sink_loop(const fw_fabric *fabric, uint32_t output) {
    const fw_link_timing *timing = timing_of(fabric, output);
    return timing->latency + crossbar_phit_time(fabric, output) + fabric->config.router.delay +
           timing->credit_time;
}

static inline uint32_t vc_behind(const fw_fabric *fabric, uint32_t buffer) {
    return index_of(fabric, fabric->inputs[port_of(fabric, buffer)].link,
                    channel_of(fabric, buffer));
}

/* Returns the credit of a flit that has left a router's buffer at `left`. */
static inline void send_credit(fw_fabric *fabric, uint32_t buffer, fw_time left) {
    const fw_input *in = &fabric->inputs[port_of(fabric, buffer)];
    post_along(fabric, in->link, &fabric->timings[in->type], PIPE_OF_CREDITS,
               left + credit_time(fabric, in), EVENT_CREDIT, vc_behind(fabric, buffer));
}

/* Returns evenly spaced credits. The run holds its own times, so it needs no event: it may be
 * handed over at any time before its first credit is back. `from` is NULL for a node's. */
static inline void send_credit_run(fw_fabric *fabric, const fw_input *from, uint32_t vc,
                                   uint32_t lane, const fw_credit_run *run) {
    assert(run->first > fabric->now);
    if (from && is_cut(fabric, &fabric->timings[from->type]))
        fw_mail_run(fabric, &fabric->timings[from->type], vc, lane, run);
    else
        fw_receive_run(fabric, vc, lane, run);
}

#endif
