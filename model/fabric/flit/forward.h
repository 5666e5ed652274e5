/* What happens as a flit or a train starts out of a router, for forward.c and for lockstep. */
#ifndef FW_FABRIC_FLIT_FORWARD_H
#define FW_FABRIC_FLIT_FORWARD_H

#include "model/fabric/flit/link.h"

/* Sends on a head that its queue has counted as gone, and that crosses its link by itself. */
static inline void send_head_flit(fw_fabric *fabric, const fw_queue *queue, fw_time first_left,
                                  fw_time last_left) {
    fw_packet *packet = &fabric->packets.items[queue->packet];
    packet->coming = COMES_BY_FLITS;
    packet->time = last_left + timing_of(fabric, port_of(fabric, queue->out))->latency;
    send_head(fabric, queue->out, queue->packet, first_left);
}

/* Ends a packet whose tail starts. It will have crossed the crossbar at `crossed`, and have left by
 * the link at `left`. */
static inline void send_tail(fw_fabric *fabric, uint32_t queue, uint32_t output, fw_time crossed,
                             fw_time left) {
    assert(fabric->queues[queue].left == 0);
    uint64_t vc = has(fabric, VOQS) ? 0 : fabric->queues[queue].out;
    fw_calendar_post(&fabric->calendar, crossed, EVENT_TAIL, queue | vc << VC_BITS);
    if (output >= fabric->net.first_ejection)
        send_to_node(fabric, output, fabric->queues[queue].packet, left);
}

#endif
