/* Virtual output queues, as in Tamir and Frazier's dynamically allocated multi-queue buffer: each
 * of a router's buffers keeps a queue for each output, so that no packet waits behind one that is
 * bound elsewhere. A queue exists only while it has packets. This header also lists a port's
 * queues, in routers with them or without. */
#ifndef FW_FABRIC_FLIT_VOQ_H
#define FW_FABRIC_FLIT_VOQ_H

#include "model/fabric/flit/state.h"

typedef struct fw_voqs {
    FW_POOL(fw_voq) places; /* by queue, counted from `first_voq` */
    uint32_t *first[SIDES]; /* by port: the first of its queues, or FW_NONE */
    size_t queue_capacity;  /* of the fabric's `queues` and `queue_times` */
} fw_voqs;

STAGE fw_voqs *fw_voqs_create(const fw_fabric *fabric);
/* Routes the heads that have come to a router's buffer, and puts each packet in its queue. */
STAGE void fw_sort_into_voqs(fw_fabric *fabric, uint32_t buffer);
/* Counts a ready flit in a router's buffer. Returns its queue, or FW_NONE if it has none yet. */
STAGE uint32_t fw_count_voq_flit(fw_fabric *fabric, uint32_t buffer);
/* Has a buffer expect so many more flits of its newest packet, which had been counted as ready. */
STAGE void fw_expect_voq_flits(fw_fabric *fabric, uint32_t buffer, uint32_t flits);
/* Whether the newest flit that is ready in a queue's buffer belongs to that queue. */
STAGE bool fw_voq_has_newest(const fw_fabric *fabric, uint32_t queue);
/* Brings a queue's next packet to the front, or removes the queue. */
STAGE void fw_voq_tail_left(fw_fabric *fabric, uint32_t queue);
/* The mask of the VCs that a head which `picks_late` could start in now. */
STAGE uint32_t fw_voq_open_channels(fw_fabric *fabric, uint32_t queue);
/* The mask of an output's `adaptive` VCs in which a packet can reserve room. */
STAGE uint32_t fw_reservable_channels(fw_fabric *fabric, uint32_t output, const fw_packet *packet,
                                      uint32_t adaptive);
/* Gives a packet's reserved credits back to the VC that it has taken. */
STAGE void fw_end_reservation(fw_fabric *fabric, uint32_t vc, fw_packet *packet);

static inline bool is_voq(const fw_fabric *fabric, uint32_t queue) {
    return ALLOWED_FEATURES & VOQS && queue >= fabric->first_voq;
}

static inline fw_voq *voq_of(const fw_fabric *fabric, uint32_t queue) {
    assert(has(fabric, VOQS));
    return &fabric->voqs->places.items[queue - fabric->first_voq];
}

/* Has a queue's head no longer wait to take its VC until it wins the crossbar. */
static inline void stop_picking_late(const fw_fabric *fabric, uint32_t queue) {
    if (!has(fabric, VOQS) || !fabric->queues[queue].picks_late)
        return;
    fabric->queues[queue].picks_late = voq_of(fabric, queue)->lacks_channel = false;
    voq_of(fabric, queue)->needs.size = 0;
}

static inline bool input_has_voqs(const fw_fabric *fabric, uint32_t input) {
    return has(fabric, VOQS) && input < fabric->first_source;
}

static inline uint32_t buffer_of(const fw_fabric *fabric, uint32_t queue) {
    return is_voq(fabric, queue) ? voq_of(fabric, queue)->buffer : queue;
}

/* For a queue that holds a VC, or is a virtual output queue. */
static inline uint32_t output_of(const fw_fabric *fabric, uint32_t queue) {
    return is_voq(fabric, queue) ? voq_of(fabric, queue)->output
                                 : port_of(fabric, fabric->queues[queue].out);
}

static inline bool lists_voqs(const fw_fabric *fabric, side at, uint32_t port) {
    return at == IN ? input_has_voqs(fabric, port)
                    : has(fabric, VOQS) && !leaves_node(fabric, port);
}

/* A port's queues, one after another: start with FW_NONE for `previous`, and FW_NONE ends them.
 * Without virtual output queues, they are those that hold a VC. */
static inline uint32_t next_queue(const fw_fabric *fabric, side at, uint32_t port,
                                  uint32_t previous) {
    if (lists_voqs(fabric, at, port))
        return previous == FW_NONE ? fabric->voqs->first[at][port]
                                   : voq_of(fabric, previous)->after[at];
    uint32_t channel = 0;
    if (previous != FW_NONE)
        channel = channel_of(fabric, at == IN ? previous : fabric->queues[previous].out) + 1;
    for (; channel < fabric->config.virtual_channels; channel++) {
        uint32_t index = index_of(fabric, port, channel);
        if (at == IN ? fabric->queues[index].left > 0 : fabric->vcs[index].owner != FW_NONE)
            return at == IN ? index : fabric->vcs[index].owner;
    }
    return FW_NONE;
}

#define FOR_EACH_QUEUE(queue, fabric, at, port)                                      \
    for (uint32_t queue = next_queue(fabric, at, port, FW_NONE); (queue) != FW_NONE; \
         (queue) = next_queue(fabric, at, port, queue))

#endif
