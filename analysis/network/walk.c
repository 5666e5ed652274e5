/* Builds the graph of all the routes to one destination, and sorts it topologically. */
#include "analysis/network/walk.h"

#include <string.h>

/* The work that an analysis may spend on walks, counted in steps. A stop costs about four steps. */
#define BUDGET 1e9

fw_walk fw_walk_create(fw_arena *arena, fw_routed_net routed) {
    const fw_net *net = routed.net;
    fw_walk walk = {
        .arena = arena, .routed = routed, .latest = FW_NEW(arena, uint32_t, net->routers)};
    for (uint32_t endpoint = 0; endpoint < net->endpoints; endpoint++) {
        if (!fw_net_endpoint_works(net, endpoint))
            continue;
        uint32_t router = fw_net_router_of(net, endpoint);
        bool is_first = !walk.latest[router]++;
        if (is_first)
            FW_PUSH(arena, walk.homes, router);
        if (is_first || routed.routing->by_node)
            FW_PUSH(arena, walk.destinations, endpoint);
    }
    return walk;
}

static inline uint32_t stop_at(fw_walk *walk, uint32_t router, uint32_t state) {
    for (uint32_t i = walk->latest[router]; i != FW_NONE; i = walk->stops.items[i].earlier)
        if (walk->stops.items[i].state == state)
            return i;
    FW_PUSH(walk->arena, walk->stops,
            (fw_stop){.router = router, .state = state, .earlier = walk->latest[router]});
    return walk->latest[router] = (uint32_t)walk->stops.count - 1;
}

static inline bool add_steps(fw_walk *walk, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_net *net = walk->routed.net;
    if (at.detouring ? fw_ends_detour(net, &at) : at.router == at.target)
        return true;
    uint32_t count = walk->routed.routing->route(
        net, FW_POSITION_WITH(at, at.router, at.state, at.virtual_channels), hops);
    for (const fw_hop *hop = hops; hop < hops + count && !(hop->misroute && walk->routed.is_idle);
         hop++) {
        uint32_t link = net->first_port[at.router] + hop->port;
        if (link >= net->first_port[at.router + 1] || net->links[link].type == FW_NONE)
            return false;
        uint32_t next = stop_at(walk, net->links[link].to, hop->state);
        walk->stops.items[next].ways_in++;
        FW_PUSH(walk->arena, walk->steps,
                (fw_step){.link = link,
                          .virtual_channels = hop->virtual_channels,
                          .next = next,
                          .adaptive = hop->adaptive});
    }
    return count > 0;
}

/* Sorts the stops topologically. Returns false if some route goes round in a circle. */
static bool sort_stops(fw_walk *walk) {
    fw_stop *stops = walk->stops.items;
    for (uint32_t i = 0; i < walk->homes.count; i++)
        if (!stops[i].ways_in)
            FW_PUSH(walk->arena, walk->order, i);
    for (size_t i = 0; i < walk->order.count; i++) {
        const fw_stop *stop = &stops[walk->order.items[i]];
        for (uint32_t step = stop->first_step; step < stop->end_step; step++)
            if (--stops[walk->steps.items[step].next].ways_in == 0)
                FW_PUSH(walk->arena, walk->order, walk->steps.items[step].next);
    }
    return walk->order.count == walk->stops.count;
}

bool fw_walk_to(fw_walk *walk, uint32_t endpoint, fw_leg leg) {
    const fw_net *net = walk->routed.net;
    fw_position at = {.target = fw_net_router_of(net, endpoint),
                      .virtual_channels = walk->routed.virtual_channels,
                      .destination = endpoint,
                      .detouring = leg == FW_DETOUR_LEG || leg == FW_LOCAL_DETOUR_LEG,
                      .is_local = leg == FW_LOCAL_DETOUR_LEG};
    walk->stops.count = walk->steps.count = walk->order.count = 0;
    memset(walk->latest, 0xff, net->routers * sizeof *walk->latest);
    for (size_t i = 0; i < walk->homes.count; i++)
        stop_at(walk, walk->homes.items[i], 0);
    /* No later hop comes to the stop of an undecided packet, or to one where none starts. */
    if (leg == FW_UNDECIDED_LEG || at.is_local)
        memset(walk->latest, 0xff, net->routers * sizeof *walk->latest);
    fw_hop hops[FW_MOST_HOPS];
    for (size_t i = 0; i < walk->stops.count; i++) {
        at.router = walk->stops.items[i].router;
        at.state = walk->stops.items[i].state;
        at.undecided = leg == FW_UNDECIDED_LEG && i < walk->homes.count;
        walk->stops.items[i].first_step = (uint32_t)walk->steps.count;
        bool is_unused =
            i < walk->homes.count && (at.is_local ? !fw_net_same_group(net, at.router, at.target)
                                                  : !fw_net_same_plane(net, at.router, at.target));
        if (!is_unused && !add_steps(walk, at, hops))
            return false;
        walk->stops.items[i].end_step = (uint32_t)walk->steps.count;
    }
    return sort_stops(walk);
}

double fw_walks_affordable(const fw_walk *walk) {
    return BUDGET / (double)(4 * walk->stops.count + walk->steps.count);
}
