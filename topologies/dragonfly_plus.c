/* The Dragonfly+ of Shpiner and others, "Dragonfly+: Low Cost Topology for Scaling Datacenters",
 * also called Megafly. In a group, every leaf is joined to every spine. Leaves have the nodes, and
 * spines the global links. A group's leaves are numbered before its spines. A leaf's ports lead to
 * the spines; a spine's lead to the leaves, and then to other groups. */
#include "topologies/global_links.h"
#include "topologies/schemes.h"
#include "topologies/tables/tables.h"

/* A router's ports of one kind. All of them can be a routing's candidates, twice over. */
enum { MOST_PORTS = FW_MOST_HOPS / 2 };

typedef struct {
    int64_t nodes_per_router, leaves_per_group, spines_per_group, global_links, groups;
} dragonfly_plus_params;

static const fw_param rows[] = {
    {FW_KEY(dragonfly_plus_params, leaves_per_group, COUNT, NULL), .min = 1, .max = MOST_PORTS,
     .help = "The number of leaves in a group (l). Half of the routers' radix is balanced."},
    {FW_KEY(dragonfly_plus_params, spines_per_group, COUNT, "auto"), .min = 1, .max = MOST_PORTS,
     .help = "The number of spines in a group (s), each joined to all its leaves. Auto is l."},
    {FW_KEY(dragonfly_plus_params, nodes_per_router, COUNT, "auto"), .min = 1, .max = 4096,
     .help = "The number of nodes on each leaf (p); spines have none. Auto is s."},
    {FW_KEY(dragonfly_plus_params, global_links, COUNT, "auto"), .max = MOST_PORTS,
     .help = "The number of links from each spine to other groups (h). Auto is l."},
    {FW_KEY(dragonfly_plus_params, groups, COUNT, "auto"), .min = 1, .max = FW_MOST_NODES,
     .help = "The number of groups (g). Auto is s h + 1, the most that can all be linked to each "
             "other."},
    {0},
};

typedef struct {
    uint32_t leaves, spines;
    fw_global_links global;
} dragonfly_plus;

static uint32_t given_or(int64_t given, uint32_t otherwise) {
    return given == FW_AUTO ? otherwise : (uint32_t)given;
}

static void wire_group(fw_net *net, const dragonfly_plus *d, uint32_t first) {
    for (uint32_t spine = 0; spine < d->spines; spine++) {
        uint32_t router = first + d->leaves + spine;
        for (uint32_t leaf = 0; leaf < d->leaves; leaf++) {
            fw_net_connect(net, first + leaf, spine, router, FW_LINK_LOCAL);
            fw_net_connect(net, router, leaf, first + leaf, FW_LINK_LOCAL);
        }
        fw_connect_global_links(net, &d->global, router, d->leaves, d->leaves);
    }
}

static bool build(fw_context *context, const void *params, fw_net *net) {
    const dragonfly_plus_params *p = params;
    dragonfly_plus *d = FW_NEW(&context->arena, dragonfly_plus, 1);
    d->leaves = (uint32_t)p->leaves_per_group;
    d->spines = given_or(p->spines_per_group, d->leaves);
    if (!fw_deal_global_links(context, d->spines, given_or(p->global_links, d->leaves), p->groups,
                              &d->global))
        return false;
    uint32_t each = given_or(p->nodes_per_router, d->spines);
    uint32_t size = d->leaves + d->spines;
    uint32_t routers = d->global.groups * size;
    uint32_t *ports = FW_NEW(&context->arena, uint32_t, routers);
    for (uint32_t router = 0; router < routers; router++)
        ports[router] = router % size < d->leaves ? d->spines : d->leaves + d->global.each;
    if (!fw_net_init_uneven(context, net, (double)d->global.groups * d->leaves * each, routers,
                            ports))
        return false;
    net->layout = d;
    net->group_routers = size;
    net->dimensions = 2;
    net->shape[0] = d->leaves * each;
    net->shape[1] = d->global.groups;
    net->diameter = d->global.groups > 1 ? 3 : d->leaves > 1 ? 2 : 0;
    for (uint32_t leaf = 0; leaf < d->global.groups * d->leaves; leaf++)
        for (uint32_t i = 0; i < each; i++)
            fw_net_attach(net, leaf * each + i, leaf / d->leaves * size + leaf % d->leaves);
    for (uint32_t first = 0; first < routers; first += size)
        wire_group(net, d, first);
    return true;
}

/* The state of a packet in an intermediate group. */
enum { ABROAD = 1 };

/* A packet's place, and the classes of virtual channels that its next hop may take. */
typedef struct {
    const dragonfly_plus *d;
    uint32_t group, target_group;
    uint32_t index, target_leaf; /* in their groups */
    uint32_t state;
    /* For a hop down to the target, over a global link to its group, up to a spine, and any other.
     */
    uint32_t arriving, crossing, rising, wandering;
} step;

static step step_at(const fw_net *net, fw_position at) {
    uint32_t all = fw_first_channels(at.virtual_channels);
    return (step){.d = net->layout,
                  .group = at.router / net->group_routers,
                  .target_group = at.target / net->group_routers,
                  .index = at.router % net->group_routers,
                  .target_leaf = at.target % net->group_routers,
                  .arriving = all,
                  .crossing = all,
                  .rising = all,
                  .wandering = all};
}

static uint32_t on_ports(uint32_t count, fw_hop model, fw_hop *hops) {
    for (uint32_t i = 0; i < count; i++, model.port++)
        hops[i] = model;
    return count;
}

/* A spine is offered once for each of its links to the target's group, so that random choices load
 * those links evenly. If they are very many, it is offered only once. */
static uint32_t up_from_leaf(const step *s, fw_hop hops[FW_MOST_HOPS]) {
    const fw_global_links *global = &s->d->global;
    fw_hop model = {.virtual_channels = s->rising, .state = s->state};
    if (s->group == s->target_group)
        return on_ports(s->d->spines, model, hops);
    uint32_t count = 0;
    for (uint32_t round = 0; round < global->rounds; round++) {
        model.port =
            fw_quotient(fw_global_link(global, s->group, s->target_group, round), global->by_each);
        if (global->rounds <= MOST_PORTS || !count || hops[count - 1].port != model.port)
            hops[count++] = model;
    }
    return count;
}

static uint32_t across_from_spine(const step *s, fw_hop hops[FW_MOST_HOPS]) {
    return fw_hops_to_group(&s->d->global, s->group, s->index - s->d->leaves, s->target_group,
                            (fw_hop){.port = s->d->leaves, .virtual_channels = s->crossing}, hops);
}

/* The shortest ways within the packet's group to the target, or to the target's group. A spine that
 * has no link there sends the packet down to any leaf. */
static uint32_t shortest_hops(const step *s, fw_hop hops[FW_MOST_HOPS]) {
    if (s->index < s->d->leaves)
        return up_from_leaf(s, hops);
    if (s->group == s->target_group)
        return on_ports(1, (fw_hop){.port = s->target_leaf, .virtual_channels = s->arriving}, hops);
    uint32_t count = across_from_spine(s, hops);
    return count ? count
                 : on_ports(s->d->leaves,
                            (fw_hop){.virtual_channels = s->wandering, .state = s->state}, hops);
}

/* Up, across and down never close a cycle, so one class of virtual channels is enough. */
static uint32_t route_minimal(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    step s = step_at(net, at);
    return shortest_hops(&s, hops);
}

/* Appends a hop like `model` for each of `ports` ports that is not among the `count` candidates,
 * which are in order. If there are none, the new hops are the only way on, and so no misroutes. */
static uint32_t add_other_ports(uint32_t count, uint32_t ports, fw_hop model,
                                fw_hop hops[FW_MOST_HOPS]) {
    uint32_t all = count;
    model.misroute = count > 0;
    for (uint32_t i = 0, k = 0; i < ports; i++, model.port++) {
        while (k < count && hops[k].port < model.port)
            k++;
        if (k == count || hops[k].port != model.port)
            hops[all++] = model;
    }
    return all;
}

/* After the paper's fully progressive adaptive routing (FPAR). In its own group a packet may leave
 * the minimal route for any spine, and then for any global link. In an intermediate group it goes
 * on from the same spine if it can, and otherwise by way of a leaf. The second class of virtual
 * channels begins where it turns towards the target's group. Each class is up, across and down. */
static uint32_t route_progressive(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    step s = step_at(net, at);
    const fw_global_links *global = &s.d->global;
    s.state = at.state;
    s.wandering = fw_channel_class(at.virtual_channels, 2, 0);
    s.arriving = fw_channel_class(at.virtual_channels, 2, 1);
    s.rising = at.state == ABROAD ? s.arriving : s.wandering;
    s.crossing = at.state == ABROAD ? s.arriving : s.crossing;
    if (at.state == ABROAD || s.group == s.target_group)
        return shortest_hops(&s, hops);
    fw_hop model = {.virtual_channels = s.wandering};
    if (s.index < s.d->leaves) {
        uint32_t plugged_spines = (global->rounds * (global->groups - 1) - 1) / global->each + 1;
        return add_other_ports(up_from_leaf(&s, hops), plugged_spines, model, hops);
    }
    model.port = s.d->leaves;
    model.state = ABROAD;
    return add_other_ports(across_from_spine(&s, hops),
                           fw_plugged_global_links(global, s.index - s.d->leaves), model, hops);
}

static const fw_routing minimal = {
    .about = {.name = "minimal",
              .summary =
                  "Packets go up to a spine, over at most one global link, and down to a leaf."},
    .route = route_minimal,
    .orders_channels = true};

static const fw_routing progressive = {
    .about = {.name = "progressive",
              .summary =
                  "Fully progressive adaptive routing: a packet leaves the minimal route at its "
                  "first leaf or spine, if that route's links are far more loaded than others."},
    .route = route_progressive,
    .adaptive = true,
    .misroutes = true};

/* A small dragonfly+ with the same kinds of channel dependency, for the deadlock proof. What counts
 * is whether there are intermediate groups, and whether their spines have links to all the others.
 */
static const void *reduced(fw_arena *arena, const fw_net *net) {
    const dragonfly_plus *d = net->layout;
    uint32_t groups = FW_MIN(d->global.groups, 5);
    bool all_reach_all = d->global.each >= d->global.groups - 1;
    dragonfly_plus_params *p = FW_NEW(arena, dragonfly_plus_params, 1);
    *p = (dragonfly_plus_params){.nodes_per_router = 1,
                                 .leaves_per_group = FW_MIN(d->leaves, 3),
                                 .spines_per_group = FW_MIN(d->spines, 4),
                                 .global_links = all_reach_all ? 4 : FW_MIN(d->global.each, 2),
                                 .groups = all_reach_all ? (int64_t)groups : FW_AUTO};
    return p;
}

static double mean_hops(const fw_net *net) {
    const dragonfly_plus *d = net->layout;
    double groups = d->global.groups;
    return (3 * (groups - 1) + 2 * (1 - 1.0 / d->leaves)) / groups;
}

const fw_topology fw_dragonfly_plus = {
    .about = {.name = "dragonfly-plus",
              .summary = "Groups that are each a two-level tree, with a link between the spines of "
                         "every two groups. It is also called Megafly.",
              .params = {.rows = rows, .size = sizeof(dragonfly_plus_params)}},
    .routings = (const fw_routing *const[]){&minimal, &fw_minimal_adaptive, &fw_ecmp, &fw_valiant,
                                            &fw_ugal, &fw_ugal_global, &progressive,
                                            &fw_shortest_path, &fw_up_down, NULL},
    .build = build,
    .reduced = reduced,
    .mean_hops = mean_hops};
