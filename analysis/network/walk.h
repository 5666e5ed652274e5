/* The graph of all the routes to one destination, found by calling the routing function that the
 * fabric calls. Building that graph is called a walk. Its vertices are stops: a router, with a
 * packet's routing state there. Its edges are steps: the candidate hops that the routing offers at
 * a stop. */
#ifndef FW_ANALYSIS_NETWORK_WALK_H
#define FW_ANALYSIS_NETWORK_WALK_H

#include "model/net/topology.h"

typedef struct {
    const fw_net *net;
    const fw_routing *routing;
    uint32_t virtual_channels;
    bool always_detour; /* packets for their source's own group draw an intermediate router too */
    bool local_detours; /* they may detour through another router of that group */
    bool is_idle;       /* no packet misroutes */
} fw_routed_net;

/* Which part of their routes packets are on. An undecided one is on its last leg from the second
 * router on, unless it begins a detour there under a progressive routing. A local detour
 * starts in the group of its intermediate router. */
typedef enum { FW_LAST_LEG, FW_DETOUR_LEG, FW_UNDECIDED_LEG, FW_LOCAL_DETOUR_LEG, FW_LEGS } fw_leg;

/* How many of those a routing has, from the first. */
static inline uint32_t fw_legs_of(const fw_routed_net *routed) {
    return routed->local_detours                 ? FW_LEGS
           : fw_detours_by_load(routed->routing) ? FW_LOCAL_DETOUR_LEG
           : routed->routing->detour             ? FW_UNDECIDED_LEG
                                                 : FW_DETOUR_LEG;
}

/* A router, with the state that a packet has there. A stop without steps ends the leg. */
typedef struct {
    uint32_t router, state;
    uint32_t first_step, end_step;
    uint32_t earlier; /* the previous stop at the same router, or FW_NONE */
    uint32_t ways_in;
} fw_stop;

typedef struct {
    uint32_t link, virtual_channels;
    uint32_t next; /* the stop that it leads to */
    bool adaptive;
} fw_step;

typedef struct {
    fw_arena *arena;
    fw_routed_net routed;
    fw_indices homes; /* the routers that have working endpoints */
    /* The working endpoints that need a walk each: one of every home, unless routing is by node. */
    fw_indices destinations;

    /* The remaining fields describe the last walk. Stop i is where packets start from home i;
     * it has no steps if the destination is in another plane. */
    FW_VECTOR(fw_stop) stops;
    FW_VECTOR(fw_step) steps;
    fw_indices order; /* the stops in topological order */
    uint32_t *latest; /* by router: its newest stop */
} fw_walk;

fw_walk fw_walk_create(fw_arena *arena, fw_routed_net routed);
/* Finds every route to `endpoint`, and returns whether they all arrive. On a detour, the endpoint
 * stands for an intermediate router. */
bool fw_walk_to(fw_walk *walk, uint32_t endpoint, fw_leg leg);
/* How many walks as large as the last one can be made in a few seconds. */
double fw_walks_affordable(const fw_walk *walk);

/* The `i`th of `count` destinations out of `all`. Multiples of the golden ratio spread evenly, and
 * fall in step with no topology. */
static inline size_t fw_sampled(uint64_t i, size_t count, size_t all) {
    return count == all ? i : (i * FW_GOLDEN >> 32) * all >> 32;
}

#endif
