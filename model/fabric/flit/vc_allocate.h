/* Virtual-channel allocation: which of an output's VCs a head may take, prefers and is given. */
#ifndef FW_FABRIC_FLIT_VC_ALLOCATE_H
#define FW_FABRIC_FLIT_VC_ALLOCATE_H

#include "model/fabric/flit/credits.h"

/* The mask of an output's `adaptive` VCs that are free, and that a packet may take now. */
STAGE uint32_t fw_adaptive_channels(fw_fabric *fabric, uint32_t output, const fw_packet *packet,
                                    uint32_t adaptive);
/* The mask of the free VCs that a routed head may take now. If an adaptive one lacks only credits,
 * EVENT_ROOM will say when to ask again. */
STAGE uint32_t fw_takeable_channels(fw_fabric *fabric, uint32_t output, const fw_packet *packet);
/* Which of the mask `channels`, which is not empty, a queue's head prefers. */
STAGE uint32_t fw_preferred_channel(fw_fabric *fabric, uint32_t queue, uint32_t output,
                                    uint32_t channels);
/* Gives a free VC to the head of the queue with this index. */
STAGE void fw_take_channel(fw_fabric *fabric, uint32_t index, uint32_t output, uint32_t channel);
/* Does the same for a head that then has to win the crossbar. */
STAGE void fw_grant_channel(fw_fabric *fabric, uint32_t queue, uint32_t output, uint32_t channel);
/* Gives out an output's VCs to its waiting heads, by a separable allocator. */
void fw_match_waiters(fw_fabric *fabric, uint32_t output);
/* Whether one link into a node has its output buffer rid of earlier packets before another has. */
STAGE bool fw_drains_sooner(const fw_fabric *fabric, uint32_t link, uint32_t other);

/* Whether a packet crosses a link whole, and not as a worm. A packet that has become a worm stays
 * one. If it kept a router's input while its tail had to cross others that are kept, worms could
 * wait for each other in a cycle, whatever their virtual channels. */
static inline bool moves_whole(const fw_fabric *fabric, const fw_packet *packet, uint32_t output) {
    return has(fabric, WHOLE_PACKETS) && !packet->is_worm &&
           (output >= fabric->first_uncredited ||
            (int32_t)packet->flits <= timing_of(fabric, output)->buffer);
}

/* A packet must not wait behind another in an adaptive virtual channel while it still holds the
 * one before, or the other's way out would not be its own: Ma, Enright Jerger and Wang, "Whole
 * Packet Forwarding". */
static inline uint32_t adaptive_room(const fw_fabric *fabric, uint32_t output,
                                     const fw_packet *packet) {
    return FW_MIN((uint32_t)timing_of(fabric, output)->buffer, packet->flits);
}

/* The output at which heads wait for `link`. The links into a node share their first one's waiting
 * list, unless virtual output queues have already picked among them. */
static inline uint32_t waiting_place(const fw_fabric *fabric, uint32_t link) {
    if (!is_shared_ejection(fabric, link) || has(fabric, VOQS))
        return link;
    return fw_net_ejection(&fabric->net, fabric->net.links[link].to);
}

/* Takes `queue`, which comes after `before`, off an output's circular list of waiters. */
static inline void remove_waiter(fw_fabric *fabric, fw_output *out, uint32_t before,
                                 uint32_t queue) {
    fabric->queues[before].next_waiter = fabric->queues[queue].next_waiter;
    if (queue == out->last_waiter)
        out->last_waiter = before == queue ? FW_NONE : before;
}

#endif
