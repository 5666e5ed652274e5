/* What a topology and a routing provide. They only wire and route: the router is the fabric's. */
#ifndef FW_NET_TOPOLOGY_H
#define FW_NET_TOPOLOGY_H

#include "model/base/param.h"
#include "model/base/random.h"
#include "model/net/net.h"

/* Where a packet's head is. Routing is not asked at the target, where packets leave. */
typedef struct {
    uint32_t router, target;
    uint32_t state; /* zero at the source */
    uint32_t virtual_channels;
} fw_position;

/* A way on. */
typedef struct {
    uint32_t port;
    uint32_t virtual_channels; /* a mask of those that the packet may take */
    uint32_t state;            /* at the next router */
} fw_hop;

enum { FW_MOST_HOPS = 64 };

typedef struct {
    fw_plugin about;
    /* The fewest virtual channels with which this network cannot deadlock. */
    uint32_t (*safe_virtual_channels)(const fw_net *net);
    /* A pure function. Writes the candidates and returns their number, at least one; the fabric
     * picks among them at random. */
    uint32_t (*route)(const fw_net *net, fw_position position, fw_hop hops[FW_MOST_HOPS]);
} fw_routing;

typedef struct {
    fw_plugin about;
    /* Its own routing first; ends with NULL. */
    const fw_routing *const *routings;
    /* Wires `net`, starting with fw_net_init. */
    bool (*build)(fw_context *context, const void *params, fw_net *net);
    /* Writes `count` different nodes, starting with node 0, and says whether each is a neighbour
     * of the one before and the first of the last. NULL if the nodes' own order is as good as any.
     */
    bool (*ring)(fw_arena *arena, const fw_net *net, uint32_t count, uint32_t *nodes);
} fw_topology;

/* Which of `count` candidates a packet takes after `hops` router-to-router links. `message` counts
 * the messages that its source node was given before, and `packet` its place in the message. */
static inline uint32_t fw_route_draw(uint64_t seed, uint32_t source, uint32_t message,
                                     uint32_t packet, uint32_t hops, uint32_t count) {
    fw_stream stream = fw_substream(fw_stream_for(seed, FW_DRAW_ROUTE, source), message);
    return (uint32_t)(fw_stream_at(fw_substream(stream, packet), hops) % count);
}

/* The mask of virtual channels 0 to count - 1. */
static inline uint32_t fw_first_channels(uint32_t count) {
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

#endif
