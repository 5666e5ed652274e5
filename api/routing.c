/* A program's own routing. All its routes are walked before a packet takes one, so a fault in it is
 * a message, and never a crash or a run without end. */
#include "api/handle.h"

#include "analysis/walk.h"
#include "topologies/multi_cluster.h"
#include "topologies/tables.h"
#include "topologies/topologies.h"

#include <string.h>

typedef struct {
    fw_routing routing;
    const flitwise_routing *addition;
    bool has_values; /* the network's layout */
} added_routing;

/* Returns no hop if it leaves a `fault`. Failed links are passed over. */
static uint32_t ask(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS],
                    const char **fault) {
    const added_routing *self = net->tables;
    flitwise_hop wanted[FLITWISE_MOST_HOPS] = {0};
    size_t wishes = self->addition->route(
        &(flitwise_position){at.router, at.target, net->routers, at.state, net->dimensions,
                             net->shape, self->has_values ? net->layout : NULL,
                             self->addition->data},
        wanted);
    *fault = wishes == 0 || wishes > FLITWISE_MOST_HOPS ? "gives no hop, or too many" : NULL;
    uint32_t count = 0;
    uint32_t first = net->first_port[at.router];
    for (const flitwise_hop *hop = wanted; !*fault && hop < wanted + wishes; hop++) {
        if (hop->channel_class >= net->channel_classes || hop->state >= FLITWISE_STATES) {
            *fault = "gives a channel class or a state that is too large";
            break;
        }
        uint32_t channels =
            fw_channel_class(at.virtual_channels, net->channel_classes, hop->channel_class);
        bool is_neighbour = false;
        for (uint32_t link = first; link < net->first_port[at.router + 1]; link++) {
            if (net->links[link].wire == FW_NONE || net->links[link].to != hop->next)
                continue;
            is_neighbour = true;
            if (count < FW_MOST_HOPS)
                hops[count++] = (fw_hop){link - first, channels, hop->state};
        }
        if (!is_neighbour && !net->failed_routers)
            *fault = "gives a router that is no neighbour";
    }
    if (!*fault && !count)
        *fault = "gives no neighbour that a working link leads to";
    return *fault ? 0 : count;
}

static uint32_t route(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const char *fault = NULL;
    return ask(net, at, hops, &fault);
}

static bool refuse_walk(fw_context *context, const fw_walk *walk, uint32_t target) {
    const char *name = walk->routed.routing->about.name;
    fw_hop hops[FW_MOST_HOPS];
    for (const fw_stop *stop = walk->stops.items; stop < walk->stops.items + walk->stops.count;
         stop++) {
        const char *fault = NULL;
        if (stop->router != target)
            ask(walk->routed.net, (fw_position){stop->router, target, stop->state, 1}, hops,
                &fault);
        if (fault)
            return fw_refuse(context, "machine.routing",
                             "at router %u, in state %u on the way to router %u, %s routing %s",
                             stop->router, stop->state, target, name, fault);
    }
    return fw_refuse(context, "machine.routing",
                     "on the way to router %u, %s routing can go round in a circle", target, name);
}

/* Adds the last walk to the network's diameter and to the key of its routes. */
static void measure(const fw_walk *walk, fw_net *net) {
    uint32_t *links_to = FW_NEW(walk->arena, uint32_t, walk->stops.count);
    for (size_t i = 0; i < walk->order.count; i++) {
        uint32_t here = walk->order.items[i];
        const fw_stop *stop = &walk->stops.items[here];
        net->diameter = FW_MAX(net->diameter, links_to[here]);
        for (uint32_t k = stop->first_step; k < stop->end_step; k++) {
            const fw_step *step = &walk->steps.items[k];
            links_to[step->next] = FW_MAX(links_to[step->next], links_to[here] + 1);
            net->routes_key = fw_hash(fw_hash(net->routes_key, step->next),
                                      (uint64_t)step->link << 32 | step->virtual_channels);
        }
    }
    fw_release(walk->arena, links_to);
}

static bool prepare(fw_context *context, const fw_routing *routing, fw_net *net) {
    const added_routing *self = (const added_routing *)routing;
    if (net->routers > FW_MOST_TABLE_ROUTERS)
        return fw_refuse(context, "machine.routing",
                         "an added routing takes at most %d routers; make the network smaller",
                         FW_MOST_TABLE_ROUTERS);
    net->tables = self;
    net->channel_classes = FW_MAX(self->addition->channel_classes, 1);
    net->diameter = 0;
    fw_walk walk =
        fw_walk_create(&context->arena, (fw_routed_net){net, routing, net->channel_classes});
    for (size_t i = 0; i < walk.destinations.count; i++) {
        uint32_t node = walk.destinations.items[i];
        if (!fw_walk_to(&walk, node, false))
            return refuse_walk(context, &walk, fw_net_router_of(net, node));
        measure(&walk, net);
    }
    return true;
}

typedef struct {
    flitwise_study *study;
    const char *topology;
    const flitwise_routing *routing;
} request;

static bool add(fw_context *context, void *argument) {
    const request *r = argument;
    fw_arena *arena = &r->study->lasting;
    if (!r->routing || !r->routing->route || r->routing->channel_classes > FW_MOST_VIRTUAL_CHANNELS)
        return fw_refuse(context, NULL,
                         "a routing needs its function `route`, and at most %d channel classes",
                         FW_MOST_VIRTUAL_CHANNELS);
    if (!fw_check_added_name(context, r->routing->name))
        return false;
    const char *name = r->topology ? r->topology : "";
    const fw_topology *old = (const fw_topology *)fw_find_plugin(r->study, fw_topologies, name);
    if (!old)
        return fw_refuse(
            context, NULL, "there is no topology '%s'%s", name,
            fw_suggest(&context->arena, name,
                       fw_plugin_names(&context->arena,
                                       fw_extended(r->study->extensions, fw_topologies))));
    if (old == &fw_multi_cluster)
        return fw_refuse(context, NULL, "add the routing to the topology of a cluster");

    FW_VECTOR(const fw_routing *) routings = {0};
    for (const fw_routing *const *other = old->routings; *other; other++) {
        if (strcmp((*other)->about.name, r->routing->name) == 0)
            return fw_refuse(context, NULL, "a %s has a routing '%s' already; give it another name",
                             old->about.name, r->routing->name);
        FW_PUSH(arena, routings, *other);
    }
    added_routing *added = FW_NEW(arena, added_routing, 1);
    *added = (added_routing){
        {{r->routing->name}, route, .adaptive = r->routing->adaptive != 0, .prepare = prepare},
        r->routing,
        fw_is_added_topology(old)};
    FW_PUSH(arena, routings, &added->routing);
    FW_PUSH(arena, routings, NULL);
    fw_topology *topology = FW_NEW(arena, fw_topology, 1);
    *topology = *old;
    topology->routings = routings.items;
    fw_put_plugin(r->study, fw_topologies, &topology->about);
    return true;
}

flitwise_status flitwise_add_routing(flitwise_study *study, const char *topology,
                                     const flitwise_routing *routing) {
    return fw_serve(study, add, &(request){study, topology, routing});
}
