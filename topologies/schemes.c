/* Builds a routing of several legs on a minimal one (schemes.h). The minimal routing is told that
 * there are as many virtual channels as it has classes, so its masks name classes. Those are then
 * moved up to the leg's place, and spread over the real virtual channels.
 *
 * A packet that UGAL keeps on its direct way takes the lowest class for its first hop. Under
 * adverse traffic such packets fill their queues, and in the last leg's class they would block the
 * detours that pass through. A progressive routing gives that hop a class of its own, as a detour
 * may follow it. */
#include "topologies/schemes.h"

typedef struct fw_legs {
    const fw_routing *routing;
    /* Classes, in order: of an undecided first hop, of a detour, and of the last leg. */
    uint32_t undecided, detour, last;
    /* A row for each number of virtual channels from 1, with the mask of each class. */
    uint32_t *masks;
} fw_legs;

static uint32_t route_leg(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_legs *legs = net->legs;
    uint32_t classes = legs->undecided + legs->detour + legs->last;
    uint32_t first = at.undecided ? 0 : legs->undecided + (at.detouring ? 0 : legs->detour);
    const uint32_t *masks = legs->masks + (size_t)(at.virtual_channels - 1) * classes + first;
    uint32_t own = at.detouring ? legs->detour : legs->last;
    uint32_t count =
        legs->routing->route(net, FW_POSITION_WITH(at, at.router, at.state, own), hops);
    uint32_t named = 0;
    uint32_t mask = 0;
    for (fw_hop *hop = hops; hop < hops + count; hop++) {
        if (hop->virtual_channels != named) {
            named = hop->virtual_channels;
            mask = 0;
            for (uint32_t left = at.undecided ? 1 : named; left; left &= left - 1)
                mask |= masks[__builtin_ctz(left)];
        }
        hop->virtual_channels = mask;
    }
    return count;
}

static uint32_t *list_masks(fw_arena *arena, uint32_t classes) {
    uint32_t *masks = FW_NEW(arena, uint32_t, (size_t)FW_MOST_VIRTUAL_CHANNELS * classes);
    for (uint32_t i = 0; i < FW_MOST_VIRTUAL_CHANNELS * classes; i++)
        masks[i] = fw_channel_class(i / classes + 1, classes, i % classes);
    return masks;
}

const fw_routing *fw_leg_routing(const fw_topology *topology, const fw_routing *routing) {
    return routing->route ? routing : topology->minimal ? topology->minimal : topology->routings[0];
}

uint32_t fw_classes_for_a_leg(const fw_routing *routing, uint32_t channels) {
    return routing->detour ? (channels - routing->progressive) / 2 : channels;
}

uint32_t fw_classes_for_all_legs(const fw_routing *routing, uint32_t each) {
    return routing->detour ? 2 * each + routing->progressive : each;
}

const fw_routing *fw_join_legs(fw_arena *arena, const fw_routing *routing, const fw_routing *leg,
                               fw_net *net) {
    if (routing->route && !routing->detour)
        return leg;
    fw_routing *whole = FW_NEW(arena, fw_routing, 1);
    *whole = *leg;
    whole->about = routing->about;
    whole->adaptive = routing->adaptive;
    whole->hashes_flows = routing->hashes_flows;
    whole->detour = routing->detour;
    whole->progressive = routing->progressive;
    whole->intermediate = routing->intermediate;
    whole->select = routing->select;
    if (!routing->detour)
        return whole;
    fw_legs *legs = FW_NEW(arena, fw_legs, 1);
    *legs = (fw_legs){.routing = leg,
                      .undecided = routing->progressive,
                      .detour = net->channel_classes - (routing->route ? 0 : net->last_leg_classes),
                      .last = net->channel_classes};
    net->legs = legs;
    net->has_nodes = fw_routers_with_nodes(arena, net);
    net->channel_classes = legs->undecided + legs->detour + legs->last;
    legs->masks = list_masks(arena, net->channel_classes);
    whole->route = route_leg;
    return whole;
}

const fw_routing fw_minimal_adaptive = {
    .about = {.name = "adaptive",
              .summary = "Packets take the least loaded link among those of the minimal routes."},
    .adaptive = true};

const fw_routing fw_ecmp = {
    .about = {.name = "ecmp",
              .summary = "Equal-cost multipath: each router hashes a packet's source and "
                         "destination to pick among the minimal routes, so a flow keeps one path."},
    .hashes_flows = true};

const fw_routing fw_valiant = {
    .about = {.name = "valiant",
              .summary = "Valiant's routing: by minimal routes to a router drawn at random, or in "
                         "a dragonfly to its group, and from there to the destination."},
    .detour = FW_ALWAYS_DETOUR};

const fw_routing fw_ugal = {
    .about = {.name = "ugal",
              .summary = "UGAL-L: a packet takes the minimal route or Valiant's, by their lengths "
                         "and the loads of their first links."},
    .detour = FW_DETOUR_IF_BUSY,
    .adaptive = true};

const fw_routing fw_ugal_global = {
    .about = {.name = "ugal-global",
              .summary = "UGAL-G, an ideal: a packet takes the minimal route or Valiant's, by the "
                         "loads of all their links."},
    .detour = FW_DETOUR_IF_PATH_BUSY,
    .adaptive = true};

const fw_routing fw_progressive = {
    .about = {.name = "progressive",
              .summary = "Progressive adaptive routing: as ugal, but a packet on the minimal route "
                         "decides again at its second router."},
    .detour = FW_DETOUR_IF_BUSY,
    .progressive = true,
    .adaptive = true};
