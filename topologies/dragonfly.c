/* The dragonfly of Kim, Dally, Scott and Abts, "Technology-Driven, Highly-Scalable Dragonfly
 * Topology". A router's ports lead to the others of its group, in order, and then to other groups.
 */
#include "topologies/global_links.h"
#include "topologies/schemes.h"
#include "topologies/tables/tables.h"

typedef struct {
    int64_t nodes_per_router, routers_per_group, global_links, groups;
} dragonfly_params;

static const fw_param rows[] = {
    {FW_KEY(dragonfly_params, nodes_per_router, COUNT, NULL), .min = 1, .max = 4096,
     .help = "The number of nodes on each router (p)."},
    {FW_KEY(dragonfly_params, routers_per_group, COUNT, NULL), .min = 1, .max = 4096,
     .help = "The number of routers in a group (a). Local links join every two of them."},
    {FW_KEY(dragonfly_params, global_links, COUNT, NULL), .max = 4096,
     .help = "The number of links from each router to other groups (h)."},
    {FW_KEY(dragonfly_params, groups, COUNT, "auto"), .min = 1, .max = FW_MOST_NODES,
     .help = "The number of groups (g). Auto is a h + 1, the most that can all be linked to each "
             "other."},
    {0},
};

typedef struct {
    uint32_t size;
    fw_divisor by_size;
    fw_global_links global;
} dragonfly;

static void wire_router(fw_net *net, const dragonfly *d, uint32_t router) {
    uint32_t group = router / d->size;
    for (uint32_t other = group * d->size; other < (group + 1) * d->size; other++)
        if (other != router)
            fw_net_connect(net, router, fw_index_among_others(router, other) - group * d->size,
                           other, FW_LINK_LOCAL);
    fw_connect_global_links(net, &d->global, router, 0, d->size - 1);
}

/* Whether every router has a link of its own to every other group. */
static bool all_reach_all(const dragonfly *d) {
    return d->size == 1 || d->global.groups == 1 ||
           (d->global.rounds - 1) * (d->global.groups - 1) >= (d->size - 1) * d->global.each;
}

static bool build(fw_context *context, const void *params, fw_net *net) {
    const dragonfly_params *p = params;
    dragonfly *d = FW_NEW(&context->arena, dragonfly, 1);
    d->size = (uint32_t)p->routers_per_group;
    d->by_size = fw_divisor_of(d->size);
    if (!fw_deal_global_links(context, d->size, p->global_links, p->groups, &d->global))
        return false;
    double routers = (double)d->global.groups * d->size;
    if (!fw_net_init(context, net, routers * (double)p->nodes_per_router, routers,
                     d->size - 1 + d->global.each))
        return false;
    net->layout = d;
    net->last_leg_classes = !all_reach_all(d);
    net->channel_classes += net->last_leg_classes;
    net->detours_to_groups = true;
    net->group_routers = d->size;
    net->dimensions = 2;
    net->shape[0] = fw_net_node_count(net) / d->global.groups;
    net->shape[1] = d->global.groups;
    net->diameter = (d->global.groups > 1 ? 1U : 0U) + (d->size == 1       ? 0U
                                                        : all_reach_all(d) ? 1U
                                                                           : 2U);
    for (uint32_t node = 0; node < fw_net_node_count(net); node++)
        fw_net_attach(net, node, node / (uint32_t)p->nodes_per_router);
    for (uint32_t router = 0; router < net->routers; router++)
        wire_router(net, d, router);
    return true;
}

/* Writes the candidate hops towards another group: the router's own global links to it or, if it
 * has none, its local links to the routers that have one. Returns their number. */
static uint32_t towards_group(const dragonfly *d, uint32_t group, uint32_t own, uint32_t other,
                              uint32_t local_channels, uint32_t global_channels,
                              fw_hop *restrict hops) {
    const fw_global_links *global = &d->global;
    fw_hop model = {.port = d->size - 1, .virtual_channels = global_channels, .state = 1};
    uint32_t count = fw_hops_to_group(global, group, own, other, model, hops);
    if (count)
        return count;
    for (; count < FW_MIN(global->rounds, FW_MOST_HOPS); count++) {
        uint32_t holder = fw_quotient(fw_global_link(global, group, other, count), global->by_each);
        hops[count] = (fw_hop){.port = fw_index_among_others(own, holder),
                               .virtual_channels = local_channels};
    }
    return count;
}

/* The packet's state says whether it has crossed a global link. That link and the local link after
 * it use the second class of virtual channels, which breaks every cycle. A detour ends with its
 * global link, so it needs only one class. */
static uint32_t route_minimal(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const dragonfly *d = net->layout;
    uint32_t before = fw_channel_class(at.virtual_channels, 2, 0);
    uint32_t after = fw_channel_class(at.virtual_channels, 2, 1);
    uint32_t group = fw_quotient(at.router, d->by_size);
    uint32_t first = group * d->size;
    if (at.target - first >= d->size)
        return towards_group(d, group, at.router - first, fw_quotient(at.target, d->by_size),
                             before, after, hops);
    hops[0] = (fw_hop){.port = fw_index_among_others(at.router, at.target) - first,
                       .virtual_channels = at.state ? after : before};
    return 1;
}

static const fw_routing minimal = {
    .about = {.name = "minimal",
              .summary =
                  "Packets take at most a local link, a global link and another local link."},
    .route = route_minimal,
    .orders_channels = true};

/* A small dragonfly with the same kinds of channel dependency, for the deadlock proof. */
static const void *reduced(fw_arena *arena, const fw_net *net) {
    const dragonfly *d = net->layout;
    dragonfly_params *p = FW_NEW(arena, dragonfly_params, 1);
    *p = (dragonfly_params){.nodes_per_router = 1,
                            .routers_per_group = FW_MIN(d->size, 4),
                            .global_links = 4,
                            .groups = FW_MIN(d->global.groups, 5)};
    if (!all_reach_all(d))
        *p = (dragonfly_params){.nodes_per_router = 1,
                                .routers_per_group = p->routers_per_group,
                                .global_links = 2,
                                .groups = FW_AUTO};
    return p;
}

const fw_topology fw_dragonfly = {
    .about = {.name = "dragonfly",
              .summary = "Groups of fully joined routers, with a link between every two groups.",
              .params = {.rows = rows, .size = sizeof(dragonfly_params)}},
    .routings = (const fw_routing *const[]){&minimal, &fw_minimal_adaptive, FW_COMMON_SCHEMES,
                                            &fw_shortest_path, &fw_up_down, NULL},
    .build = build,
    .reduced = reduced,
};
