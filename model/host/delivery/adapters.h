/* The hosts' side of the adapters: which of a node's adapters a rank sends and receives on, and
 * when an adapter starts each message. The fabric knows an adapter as an endpoint. */
#ifndef FW_HOST_DELIVERY_ADAPTERS_H
#define FW_HOST_DELIVERY_ADAPTERS_H

#include "model/base/map.h"
#include "model/base/pool.h"
#include "model/event/heap.h"
#include "model/host/costs.h"

#define FW_CONNECTED_TOKEN (UINT64_C(1) << 56)

typedef struct {
    uint32_t nearest; /* among its node's working adapters */
    uint32_t turn;    /* goes up by one with each message that it deals to its adapters */
} fw_binding;

/* A message on a connection, which is all that one adapter sends to one other in one virtual
 * network. */
typedef struct {
    fw_outgoing message;
    double message_rate; /* of its endpoint; may be infinite */
    fw_time data_gap;
    uint32_t next;   /* the message behind it, or FW_NONE */
    uint8_t reports; /* of its leaving and its arrival, those still to come */
} fw_connected_message;

typedef struct {
    fw_arena *arena;
    fw_fabric *fabric;
    const fw_net *net;
    uint32_t each;         /* endpoints on a node */
    const uint32_t *nodes; /* by rank */
    fw_binding *bindings;  /* by rank; NULL if a node is one endpoint */
    fw_time *free_at;      /* by endpoint: when it can start a message. NULL until it is needed. */
    fw_time *data_free_at; /* the same for data, which also waits out fw_data_gap */
    FW_POOL(fw_outgoing) held;
    fw_heap releases; /* the messages that are held, by when they start */
    uint64_t ties;    /* pairs of those that have left one endpoint together; see fw_loops */
    FW_POOL(fw_connected_message) connected;
    fw_map newest;    /* by connection, while it has a message that has not left */
    fw_indices heads; /* messages that have come to the front of their connections in this round */
} fw_host_adapters;

/* A node's ranks are bound to its working adapters in even blocks, in the order of their numbers.
 */
fw_host_adapters fw_bind_ranks(fw_arena *arena, fw_fabric *fabric, const fw_host_costs *machine,
                               const uint32_t *nodes, uint32_t ranks);

/* The host channels of one endpoint of a protocol's network. Those between gateways are a pool. */
uint32_t fw_pooled_channels(const fw_host_costs *protocol);
/* How many adapters a rank of `node` has, if it may have `count`: no more than work. */
uint32_t fw_adapters_of_rank(const fw_host_adapters *a, uint32_t node, uint32_t count);
/* The endpoint whose turn it is, of up to `count` working ones of `node` from the nearest one of
 * `rank` on. If the rank is on another node, as when this one relays, they start at the node's
 * first. */
uint32_t fw_endpoint_of(const fw_host_adapters *a, uint32_t node, uint32_t rank, uint32_t turn,
                        uint32_t count);
/* The turn of the rank's next message. Only data moves it on. */
uint32_t fw_take_turn(fw_host_adapters *a, uint32_t rank, bool is_control);
/* The endpoint of `node` on the same rail as the endpoint `far`, or `own` if that does not work. */
uint32_t fw_endpoint_on_rail(const fw_host_adapters *a, uint32_t node, uint32_t far, uint32_t own);
/* The endpoint `far` if it is in the plane of `source`, and otherwise one of its node that is. */
uint32_t fw_endpoint_in_plane(const fw_host_adapters *a, uint32_t far, uint32_t source);

/* Hands a message, whose token is below 2^59 and lacks FW_CONNECTED_TOKEN, to the fabric as soon as
 * its adapter may start it. An adapter that interleaves does so among connections, and sends the
 * messages of each in order. */
void fw_adapters_send(fw_host_adapters *a, const fw_outgoing *message,
                      const fw_host_costs *protocol);
/* Gives the fabric's reports their senders' tokens, and hands over the messages whose time has
 * come. */
void fw_adapters_advance(fw_host_adapters *a, fw_time now, fw_reports *reports);

#endif
