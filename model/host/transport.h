/* What the interfaces do with a transfer once its processor has paid for it: the eager, rendezvous
 * and one-sided protocols, over the fabric or through a node's memory. */
#ifndef FW_HOST_TRANSPORT_H
#define FW_HOST_TRANSPORT_H

#include "model/host/matching.h"
#include "model/host/memory.h"
#include "model/host/observer.h"

typedef struct {
    fw_arena *arena;
    fw_fabric *fabric;
    const fw_host_costs *costs;
    const fw_driver *driver;
    fw_time now;
    fw_matching matching;
    fw_envelopes *ready;              /* by rank: messages for its processor to take in */
    FW_VECTOR(uint32_t) woken;        /* ranks that have news; the caller empties it */
    fw_memory *memory;                /* NULL if the nodes have none to share */
    const fw_rank_observer *observer; /* may be NULL */
} fw_transport;

void fw_transport_init(fw_transport *t, fw_arena *arena, fw_fabric *fabric,
                       const fw_host_costs *costs, const fw_driver *driver);
fw_time fw_transport_next_time(const fw_transport *t);
/* The first step of a round. The caller ends it with fw_fabric_arbitrate. */
void fw_transport_advance(fw_transport *t, fw_time now);
void fw_transport_start(fw_transport *t, uint32_t rank, const fw_operation *transfer);

static inline bool fw_share_memory(const fw_transport *t, uint32_t a, uint32_t b) {
    return t->memory && t->driver->nodes[a] == t->driver->nodes[b];
}

/* Whether a message that nothing has matched still holds up its sender. */
bool fw_awaits_receive(const fw_envelope *message);

#endif
