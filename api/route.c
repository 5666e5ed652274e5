/* Adapts a user's `route` function to fw_routing. Every route is walked before the simulation
 * starts, so that a wrong hop gives an error message and never reaches a packet. */
#include "api/routing.h"

#include "analysis/network/walk.h"
#include "topologies/tables/tables.h"

#include <stdlib.h>
#include <string.h>

/* The classes of virtual channels on one leg of the user's `route`. A leg of a routing with detours
 * is told that it has as many virtual channels (topologies/schemes.h). */
static uint32_t classes_at(const fw_net *net, fw_position at) {
    return fw_view_of(net)->added->routing.detour ? at.virtual_channels : net->channel_classes;
}

/* Returns what is wrong with a hop, or NULL. In a network with faults a hop to a router that is no
 * neighbour is allowed, because the link to it may have failed. */
static const char *hop_error(const fw_net *net, const flitwise_position *at, uint32_t classes,
                             flitwise_hop hop) {
    bool has_optional = fw_view_of(net)->added->scheme.has_optional;
    if (hop.channel_class >= classes || hop.state >= FLITWISE_STATES)
        return "gives a channel class or a state that is too large";
    if (has_optional ? hop.state != 0 : hop.optional != 0)
        return "gives an optional hop without has_optional, or a state with it";
    return net->failed_routers || fw_is_listed(at->neighbours, at->neighbour_count, hop.next)
               ? NULL
               : "gives a router that is no neighbour";
}

/* Adds a candidate for each working link of the hop, as far as there is room. */
static uint32_t add_links(const fw_net *net, fw_position at, flitwise_hop hop, fw_hop *hops,
                          uint32_t room) {
    const fw_link *links = net->links + net->first_port[at.router];
    uint32_t ports = net->first_port[at.router + 1] - net->first_port[at.router];
    uint32_t classes = classes_at(net, at);
    uint32_t channels = fw_channel_class(at.virtual_channels, classes, hop.channel_class);
    /* If classes must share a virtual channel there is no escape channel, so no hop is adaptive. */
    bool is_adaptive = hop.optional && at.virtual_channels >= classes;
    uint32_t count = 0;
    for (uint32_t port = 0; port < ports && count < room; port++)
        if (links[port].type != FW_NONE && links[port].to == hop.next)
            hops[count++] = (fw_hop){.port = port,
                                     .virtual_channels = channels,
                                     .state = hop.state,
                                     .adaptive = is_adaptive};
    return count;
}

/* Calls the user's routing function, and turns its hops into candidates. Returns their number, or
 * zero with `*error` set. Adaptive (optional) hops come first, and take at most half the array, to
 * leave room for the escape hops. */
static uint32_t call_user_route(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS],
                                const char **error) {
    flitwise_position position = fw_public_position(net, &at);
    flitwise_hop wanted[FLITWISE_MOST_HOPS] = {0};
    size_t wanted_count = fw_view_of(net)->added->scheme.route(&position, wanted);
    *error =
        wanted_count == 0 || wanted_count > FLITWISE_MOST_HOPS ? "gives no hop, or too many" : NULL;
    uint32_t count = 0;
    for (size_t i = 0; !*error && i < wanted_count; i++) {
        *error = hop_error(net, &position, classes_at(net, at), wanted[i]);
        if (!*error && wanted[i].optional)
            count += add_links(net, at, wanted[i], hops + count, FW_MOST_HOPS / 2 - count);
    }
    uint32_t adaptive_count = count;
    for (size_t i = 0; !*error && i < wanted_count; i++)
        if (!wanted[i].optional)
            count += add_links(net, at, wanted[i], hops + count, FW_MOST_HOPS - count);
    if (!*error && count == adaptive_count)
        *error = "gives no hop that has a working link and is not optional";
    return *error ? 0 : count;
}

uint32_t fw_added_route(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const char *error = NULL;
    return call_user_route(net, at, hops, &error);
}

static bool refuse_walk(fw_context *context, const fw_walk *walk, uint32_t target) {
    const char *name = walk->routed.routing->about.name;
    fw_hop hops[FW_MOST_HOPS];
    for (const fw_stop *stop = walk->stops.items; stop < walk->stops.items + walk->stops.count;
         stop++) {
        const char *error = NULL;
        if (stop->router != target)
            call_user_route(walk->routed.net,
                            (fw_position){.router = stop->router,
                                          .target = target,
                                          .state = stop->state,
                                          .virtual_channels = walk->routed.virtual_channels},
                            hops, &error);
        if (error)
            return fw_refuse(context, "machine.routing",
                             "at router %u, in state %u on the way to router %u, %s routing %s",
                             stop->router, stop->state, target, name, error);
    }
    return fw_refuse(context, "machine.routing",
                     "on the way to router %u, %s routing can go round in a circle", target, name);
}

/* Folds the routes to one destination into the network's diameter and the hash of its routes. It
 * also collects the channel classes of escape hops in classes[0], and of adaptive hops in
 * classes[1]. */
static void accumulate_walk(const fw_walk *walk, fw_net *net, uint32_t classes[2]) {
    uint32_t *links_to = FW_NEW(walk->arena, uint32_t, walk->stops.count);
    for (size_t i = 0; i < walk->order.count; i++) {
        uint32_t here = walk->order.items[i];
        const fw_stop *stop = &walk->stops.items[here];
        net->diameter = FW_MAX(net->diameter, links_to[here]);
        for (uint32_t k = stop->first_step; k < stop->end_step; k++) {
            const fw_step *step = &walk->steps.items[k];
            classes[step->adaptive] |= step->virtual_channels;
            links_to[step->next] = FW_MAX(links_to[step->next], links_to[here] + 1);
            net->routes_key = fw_hash(fw_hash(net->routes_key, step->next),
                                      fw_pair_key(step->link, step->virtual_channels));
        }
    }
    fw_release(walk->arena, links_to);
}

/* With detours, a leg may also start at a router whose nodes have failed, or at whichever router a
 * detour enters its group. */
static void add_starts(fw_walk *walk) {
    const fw_net *net = walk->routed.net;
    const bool *has_nodes = fw_routers_with_nodes(walk->arena, net);
    for (uint32_t router = 0; router < net->routers; router++)
        if (!fw_view_of(net)->has_working_nodes[router] &&
            (net->detours_to_groups ? fw_net_router_works(net, router) : has_nodes[router]))
            FW_PUSH(walk->arena, walk->homes, router);
}

static bool walk_all(fw_context *context, const fw_routing *self, fw_net *net,
                     uint32_t classes[2]) {
    const fw_routing_view *view = fw_view_of(net);
    fw_walk walk = fw_walk_create(
        &context->arena,
        (fw_routed_net){.net = net, .routing = self, .virtual_channels = net->channel_classes});
    if (self->detour)
        add_starts(&walk);
    net->diameter = 0;
    for (size_t i = 0; i < walk.destinations.count; i++) {
        uint32_t node = walk.destinations.items[i];
        bool arrives = fw_walk_to(&walk, node, FW_LAST_LEG);
        if (view->is_out_of_memory)
            fw_out_of_memory(&context->arena);
        if (view->state.failure)
            return fw_refuse(context, "machine.routing", "%s", view->state.failure);
        if (!arrives)
            return refuse_walk(context, &walk, fw_net_router_of(net, node));
        accumulate_walk(&walk, net, classes);
    }
    return true;
}

/* Copies the distances that the routing has asked for, so that other points need not find them. */
static uint16_t **keep_distances(fw_arena *arena, const fw_routing_view *view) {
    uint32_t routers = view->common.routers;
    uint16_t **rows = FW_NEW(arena, uint16_t *, routers);
    for (uint32_t router = 0; router < routers; router++) {
        if (view->distances[router])
            rows[router] = memcpy(FW_NEW(arena, uint16_t, routers), view->distances[router],
                                  routers * sizeof(uint16_t));
        free(view->distances[router]);
        view->distances[router] = NULL;
    }
    return rows;
}

uint64_t fw_added_tables_key(const fw_net *net) {
    const fw_routing_view *view = fw_view_of(net);
    const flitwise_position *shown = &view->common;
    uint64_t key = fw_hash((uintptr_t)view->added,
                           fw_pair_key(net->failed_routers != NULL, fw_net_detour_routers(net)));
    key = fw_bytes_key(key, shown->shape, shown->dimensions * sizeof *shown->shape);
    key = fw_bytes_key(key, shown->routing_values, FLITWISE_MOST_KEYS * sizeof(double));
    return shown->values ? fw_bytes_key(key, shown->values, FLITWISE_MOST_KEYS * sizeof(double))
                         : key;
}

bool fw_added_prepare(fw_context *context, const fw_routing *self, fw_net *net) {
    if (net->routers > FW_MOST_TABLE_ROUTERS)
        return fw_refuse(context, "machine.routing",
                         "an added routing takes at most %d routers; make the network smaller",
                         FW_MOST_TABLE_ROUTERS);
    fw_routing_view *view = fw_view_of(net);
    uint32_t declared = view->added->channel_classes;
    uint32_t classes[2] = {0};
    net->channel_classes = declared ? declared : FW_MOST_VIRTUAL_CHANNELS;
    if (!walk_all(context, self, net, classes))
        return false;
    if (!declared)
        net->channel_classes -= (uint32_t)__builtin_clz(classes[0] | classes[1] | 1);
    net->tables = keep_distances(&context->arena, view);
    return !(classes[0] & classes[1]) || fw_refuse(context, "machine.routing",
                                                   "%s routing has a channel class in optional "
                                                   "hops and in others; give each kind its own",
                                                   self->about.name);
}
