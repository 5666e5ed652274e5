/* Which protocol a message travels by, and how long it keeps processors. */
#ifndef FW_HOST_PRICES_H
#define FW_HOST_PRICES_H

#include "model/host/costs.h"

/* A node's cluster. NULL for an I/O node, and on a machine without clusters. */
const fw_cluster *fw_cluster_of(const fw_host_costs *machine, uint32_t node);

/* The costs of the network by which `node` sends to, or hears from, `peer`. */
static inline const fw_host_costs *fw_protocol(const fw_host_costs *machine, uint32_t node,
                                               uint32_t peer) {
    const fw_cluster *own = machine->cluster_count ? fw_cluster_of(machine, node) : NULL;
    if (!own)
        return machine;
    bool outside = peer < machine->nodes && peer - own->first_node >= own->nodes;
    return outside && node == own->gateway ? machine : own->costs;
}

/* The memory that a node's ranks share, or NULL if they have none. */
static inline const fw_shared_memory *fw_memory_of(const fw_host_costs *machine, uint32_t node) {
    if (node >= machine->nodes)
        return &machine->io[node - machine->nodes].channels;
    const fw_shared_memory *memory = &fw_protocol(machine, node, node)->settings.shared_memory;
    return memory->bandwidth > 0 ? memory : NULL;
}

typedef enum { FW_SENDING, FW_RECEIVING, FW_RECEIVING_LATE, FW_ONE_SIDED } fw_role;

/* The time that a message takes of a processor of `node`. A late receive was posted after its
 * message had arrived. */
fw_time fw_price(const fw_host_costs *machine, fw_role role, uint32_t node, uint32_t peer,
                 uint64_t bytes);

/* A cache of the latest price in each role, between two nodes of a machine without clusters.
 * Zeroed, it is empty. */
typedef struct {
    struct {
        uint64_t bytes; /* the message's size, plus one */
        fw_time time;
    } of[FW_ONE_SIDED + 1];
} fw_last_prices;

/* Returns fw_price, from the cache if the size is the same as last time. */
static inline fw_time fw_price_again(fw_last_prices *last, const fw_host_costs *machine,
                                     fw_role role, uint32_t node, uint32_t peer, uint64_t bytes) {
    if (machine->cluster_count || node == peer || FW_MAX(node, peer) >= machine->nodes)
        return fw_price(machine, role, node, peer, bytes);
    if (last->of[role].bytes != bytes + 1) {
        last->of[role].bytes = bytes + 1;
        last->of[role].time = fw_price(machine, role, node, peer, bytes);
    }
    return last->of[role].time;
}

/* The delay of data between two nodes that occupies no processor or link: LogGP's L, less the
 * network's own. Each network on the way adds its own. */
fw_time fw_host_latency(const fw_host_costs *machine, uint32_t from, uint32_t to, uint64_t bytes);
/* The least time from when an adapter starts this much data until it starts more. */
fw_time fw_data_gap(const fw_host_costs *protocol, uint64_t bytes);
/* What a processor goes on to spend on a put or a get that has started. */
fw_time fw_driving_time(const fw_host_costs *machine, uint32_t node, uint32_t peer, uint64_t bytes);
/* The time that a processor or control processor takes to forward a packet. */
fw_time fw_forwarding_time(const fw_forwarding *forwarding, uint64_t bytes);
/* The time that a node takes to pass a whole message from one network or channel to another. */
fw_time fw_relay_time(const fw_host_costs *machine, uint32_t from, uint32_t node, uint32_t to,
                      uint64_t bytes);
/* The time until a node notices a message from its neighbour. It is zero except at a gateway. */
fw_time fw_polling_wait(const fw_host_costs *machine, uint32_t node, uint32_t from);

#endif
