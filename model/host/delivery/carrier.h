/* Getting bytes from one node to another: through memory, the fabric, the forwarder or an I/O
 * channel, and by way of gateways where no one of those joins the two. */
#ifndef FW_HOST_DELIVERY_CARRIER_H
#define FW_HOST_DELIVERY_CARRIER_H

#include "model/base/pool.h"
#include "model/event/heap.h"
#include "model/host/delivery/adapters.h"
#include "model/host/delivery/forwarder.h"
#include "model/host/delivery/memory.h"

/* Bytes on their way from one node to another. */
typedef struct {
    uint32_t from, to; /* nodes */
    uint32_t from_rank, to_rank;
    uint32_t rank; /* whose queue it joins, if it goes through memory */
    uint64_t bytes;
    bool is_one_of_many;
    fw_repeats repeats; /* FW_ONCE, unless memory and routers alone carry it */
    uint64_t token;     /* below 2^56 */
    fw_message_class kind;
    uint32_t traffic_class;
    bool is_control; /* it waits behind no other message, but only for a packet that has started */
    bool keeps_to_rail; /* it leaves by the adapter on its receiver's rail */
} fw_transfer;

#define FW_SPLIT_TOKEN (UINT64_C(1) << 57)

/* A leg that travels as several parts at once. It has left, or arrived, when they all have. */
typedef struct {
    uint64_t token;
    uint32_t to_leave, to_arrive;
} fw_split_leg;

/* A transfer on a machine of clusters, or to or from an I/O node, which may take several legs. */
typedef struct {
    fw_transfer whole;
    uint32_t from, to;  /* the ends of the current leg */
    bool relay_is_paid; /* the node `to` has spent its time on it */
} fw_relayed_transfer;

/* What the fabric has reported, for the search for its period (model/host/jumps/jumps.h), which
 * clears the flags. */
typedef struct {
    bool has_changed;           /* a message has left or arrived */
    bool has_ticked;            /* a packet of the pacemaker has arrived */
    uint64_t pacemaker;         /* the token of a message that is under way */
    uint64_t silence, patience; /* other packets since its last, and the most to wait for */
} fw_arrivals;

typedef struct {
    fw_arena *arena;
    fw_fabric *fabric;
    const fw_host_costs *machine;
    uint32_t ranks;
    fw_time now;
    fw_time fabric_lag; /* how far jumps have left the fabric's clock behind `now` */
    fw_arrivals arrivals;
    fw_host_adapters adapters;
    FW_POOL(fw_split_leg) split;
    fw_memory *memory;       /* NULL until it is needed */
    fw_forwarder *forwarder; /* NULL until it is needed */
    fw_interrupts interrupts;
    fw_overflows overflows;
    FW_VECTOR(fw_destination) destinations;
    FW_POOL(fw_relayed_transfer) relayed;
    fw_heap due; /* relayed transfers that wait at a node */
} fw_carrier;

/* The carrier must not be moved afterwards. */
void fw_carrier_init(fw_carrier *c, fw_arena *arena, fw_fabric *fabric,
                     const fw_host_costs *machine, const uint32_t *nodes, uint32_t ranks);
/* Starts a transfer. With `has_copy`, the next call has the same data from the same node, and they
 * go together. */
void fw_carry(fw_carrier *c, const fw_transfer *transfer, bool has_copy);
/* When something is next due outside the fabric. */
fw_time fw_carrier_next_alarm(const fw_carrier *c);
/* Starts a round, as fw_fabric_advance does. The reports are of whole transfers, and have only a
 * kind and a token. */
fw_reports *fw_carrier_advance(fw_carrier *c, fw_time now);

/* As fw_fabric_coast, by the carrier's clock, but returns `until` at the latest. That must allow
 * for the next alarm. */
static inline fw_time fw_carrier_coast(fw_carrier *c, fw_time until) {
    fw_time next = fw_fabric_coast(c->fabric, until == FW_NEVER ? until : until - c->fabric_lag);
    return next == FW_NEVER ? until : FW_MIN(next + c->fabric_lag, until);
}

#endif
