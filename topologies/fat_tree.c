/* Fat trees and k-ary n-trees, as the parallel-port generalised fat trees of Zahavi, "Fat-tree
 * routing and node ordering providing contention free traffic for MPI global collectives".
 *
 * A block of level 0 is a leaf switch. A block of a higher level is some blocks of the level below,
 * with a row of switches over them. Routers are numbered by level from the leaves, then by block.
 *
 * The leaves' down ports, from left to right, are the tree's positions. Endpoints fill them in
 * order. On a tree with r rails, each r consecutive leaves are a set that serves the same nodes,
 * and adapter i of a node goes to leaf i of its set.
 *
 * Each plane is one such tree, with its share of a node's adapters. */
#include "topologies/divisor.h"
#include "topologies/schemes.h"
#include "topologies/tables/tables.h"
#include "topologies/topologies.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_RADIX = 2 * FW_MOST_HOPS, MOST_LEVELS = FW_MOST_DIMENSIONS };

typedef struct {
    uint32_t children; /* blocks of the level below in a full block; endpoints, for a leaf */
    uint32_t up;       /* links from each switch to the level above */
    uint32_t parallel; /* up links that go to the same parent switch */
    /* measure_levels() works out the remaining fields. */
    uint32_t first, width, blocks; /* first router; switches in a block; blocks in the level */
    uint32_t leaves;               /* leaf switches under a full block */
    uint32_t paths;                /* paths from a leaf up to this level */
    uint32_t down;                 /* down ports, which are numbered before the up ports */
    fw_divisor by_up, by_parallel, by_leaves, by_paths;
} level;

/* Where a switch is: its level, and the first of the leaves under its block. */
typedef struct {
    uint32_t height, first_leaf;
} place;

typedef struct {
    uint32_t nodes, adapters; /* of each node, in one plane */
    uint32_t planes, routers; /* in each plane */
    bool has_rails;
    bool is_n_tree; /* a leaf has a link up for each node, and not for each adapter */
    uint32_t count;
    level levels[MOST_LEVELS];
    fw_divisor by_planes, by_adapters, by_leaf_ports; /* as measure_levels() sets them */
    place *places;                                    /* by router */
} tree;

static uint32_t position_of(const tree *t, uint32_t endpoint) {
    if (t->planes > 1)
        endpoint = fw_quotient(endpoint, t->by_planes);
    if (!t->has_rails)
        return endpoint;
    uint32_t node = fw_quotient(endpoint, t->by_adapters);
    uint32_t set = fw_quotient(node, t->by_leaf_ports);
    uint32_t leaf = set * t->adapters + (endpoint - node * t->adapters);
    return node + (leaf - set) * t->by_leaf_ports.value;
}

/* `base` is the plane's first router. */
static void wire_switch(fw_net *net, const tree *t, uint32_t base, uint32_t height, uint32_t block,
                        uint32_t index) {
    const level *here = &t->levels[height];
    const level *above = here + 1;
    uint32_t router = base + here->first + block * here->width + index;
    for (uint32_t up = 0; up < here->up; up++) {
        uint32_t parent = base + above->first + block / above->children * above->width +
                          (index * here->up + up) / here->parallel;
        fw_net_connect(net, router, here->down + up, parent, FW_LINK_LOCAL);
        fw_net_connect(net, parent, block % above->children * here->parallel + up % here->parallel,
                       router, FW_LINK_LOCAL);
    }
}

/* Fills in what follows from the levels' shapes, and returns the number of routers. */
static double measure_levels(tree *t) {
    double routers = 0;
    t->by_planes = fw_divisor_of(t->planes);
    t->by_adapters = fw_divisor_of(t->adapters);
    t->by_leaf_ports = fw_divisor_of(t->levels[0].children);
    uint32_t positions = position_of(t, t->nodes * t->adapters * t->planes - 1) + 1;
    t->levels[t->count - 1].up = 0;
    for (level *l = t->levels; l < t->levels + t->count; l++) {
        bool leaf = l == t->levels;
        l->first = (uint32_t)fmin(routers, FW_MOST_LINKS);
        l->blocks = ((leaf ? positions : l[-1].blocks) - 1) / FW_MAX(l->children, 1) + 1;
        l->width = leaf ? 1 : l[-1].width * l[-1].up / l[-1].parallel;
        l->leaves = leaf ? 1 : l[-1].leaves * l->children;
        l->paths = leaf ? 1 : l[-1].paths * l[-1].up;
        l->down = leaf ? 0 : FW_MIN(l->children, l[-1].blocks) * l[-1].parallel;
        l->by_up = fw_divisor_of(l->up);
        l->by_parallel = fw_divisor_of(l->parallel);
        l->by_leaves = fw_divisor_of(l->leaves);
        l->by_paths = fw_divisor_of(l->paths);
        routers += (double)l->blocks * l->width;
    }
    return routers;
}

static place *list_places(fw_arena *arena, const tree *t) {
    place *places = FW_NEW(arena, place, (size_t)t->routers * t->planes);
    for (uint32_t base = 0; base < t->routers * t->planes; base += t->routers) {
        for (uint32_t height = 0; height < t->count; height++) {
            const level *l = &t->levels[height];
            for (uint32_t i = 0; i < l->blocks * l->width; i++)
                places[base + l->first + i] =
                    (place){.height = height, .first_leaf = base + i / l->width * l->leaves};
        }
    }
    return places;
}

static bool build_tree(fw_context *context, tree shape, fw_net *net) {
    tree *t = FW_NEW(&context->arena, tree, 1);
    *t = shape;
    double routers = measure_levels(t);
    uint32_t ports = 0;
    for (const level *l = t->levels; l < t->levels + t->count; l++)
        ports = FW_MAX(ports, l->down + l->up);
    if (!fw_net_init(context, net, t->nodes, routers * t->planes, ports))
        return false;
    t->routers = (uint32_t)routers;
    t->places = list_places(&context->arena, t);
    net->planes = t->planes;
    net->layout = t;
    for (uint32_t endpoint = 0; endpoint < net->endpoints; endpoint++)
        fw_net_attach_endpoint(net, endpoint,
                               endpoint % t->planes * t->routers +
                                   position_of(t, endpoint) / FW_MAX(t->levels[0].children, 1));
    for (uint32_t height = 0; height + 1 < t->count; height++) {
        const level *l = &t->levels[height];
        net->diameter += l->blocks > 1 ? 2 : 0;
        for (uint32_t base = 0; base < net->routers; base += t->routers)
            for (uint32_t i = 0; i < l->blocks * l->width; i++)
                wire_switch(net, t, base, height, i / l->width, i % l->width);
    }
    return true;
}

/* The ports that lead towards a target: `count` consecutive ports, starting at `first`. */
typedef struct {
    uint32_t first;
    const fw_divisor *count;
    const level *lower; /* the level at the lower end of their links */
} port_range;

static inline port_range ports_towards_target(const tree *t, const fw_position *at) {
    place here = t->places[at->router];
    const level *l = &t->levels[here.height];
    uint32_t leaf = at->target - here.first_leaf;
    if (leaf >= l->leaves || here.height == 0)
        return (port_range){.first = l->down, .count = &l->by_up, .lower = l};
    const level *lower = l - 1;
    return (port_range){.first = fw_quotient(leaf, lower->by_leaves) * lower->parallel,
                        .count = &lower->by_parallel,
                        .lower = lower};
}

/* Writes a hop for each of `count` consecutive ports. */
static inline void write_hops(const fw_position *at, uint32_t first, uint32_t count, fw_hop *hops) {
    fw_hop hop = {.port = first, .virtual_channels = fw_first_channels(at->virtual_channels)};
    for (uint32_t i = 0; i < count; i++, hop.port++)
        hops[i] = hop;
}

static uint32_t route_any(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    port_range w = ports_towards_target(net->layout, &at);
    write_hops(&at, w.first, w.count->value, hops);
    return w.count->value;
}

/* Which port of the range d-mod-k takes. */
static inline uint32_t digit_of(const tree *t, port_range w, uint32_t destination) {
    uint32_t position = t->is_n_tree ? fw_quotient(destination, t->by_adapters) +
                                           fw_remainder(destination, t->by_adapters)
                                     : position_of(t, destination);
    return fw_remainder(fw_quotient(position, w.lower->by_paths), *w.count);
}

static uint32_t route_d_mod_k(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    port_range w = ports_towards_target(net->layout, &at);
    write_hops(&at, w.first + digit_of(net->layout, w, at.destination), 1, hops);
    return 1;
}

/* Every way towards the target, from d-mod-k's on. */
static uint32_t route_from_d_mod_k(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    port_range w = ports_towards_target(net->layout, &at);
    uint32_t digit = digit_of(net->layout, w, at.destination);
    uint32_t later = w.count->value - digit;
    write_hops(&at, w.first + digit, later, hops);
    write_hops(&at, w.first, digit, hops + later);
    return w.count->value;
}

static const fw_routing d_mod_k = {
    .about = {.name = "d-mod-k",
              .summary = "Packets go up to a common ancestor by links that the digits of the "
                         "destination's position choose, then down."},
    .route = route_d_mod_k,
    .orders_channels = true,
    .by_node = true};
static const fw_routing at_random = {
    .about = {.name = "random",
              .summary = "Packets go up to a common ancestor by links drawn at random, then down."},
    .route = route_any,
    .orders_channels = true};
static const fw_routing least_loaded = {
    .about = {.name = "adaptive",
              .summary =
                  "Packets go up to a common ancestor by the least loaded links, then down."},
    .route = route_any,
    .orders_channels = true,
    .adaptive = true};
static const fw_routing adaptive_d_mod_k = {
    .about = {.name = "adaptive-d-mod-k",
              .summary =
                  "Packets follow d-mod-k, but leave a link that is far more loaded than another."},
    .route = route_from_d_mod_k,
    .orders_channels = true,
    .adaptive = true,
    .prefers_first = true,
    .by_node = true};

static const fw_routing *const routings[] = {
    &d_mod_k,          &at_random,        &least_loaded, &adaptive_d_mod_k,
    FW_COMMON_SCHEMES, &fw_shortest_path, &fw_up_down,   NULL};

/* The share of the pairs of nodes whose adapters of one number are under one block of a level. */
static double share_within_blocks(const fw_net *net, const level *l, uint32_t adapter) {
    const tree *t = net->layout;
    double pairs = 0;
    uint32_t block = FW_NONE;
    for (uint32_t node = 0, before = 0; node < t->nodes; node++, before++) {
        uint32_t own =
            fw_net_router_of(net, fw_net_endpoint(net, node, adapter * t->planes)) / l->leaves;
        before = own == block ? before : 0;
        block = own;
        pairs += 2.0 * before + 1;
    }
    return pairs / t->nodes / t->nodes;
}

static double mean_hops(const fw_net *net) {
    const tree *t = net->layout;
    double hops = 0;
    for (const level *l = t->levels; l + 1 < t->levels + t->count; l++)
        for (uint32_t adapter = 0; adapter < t->adapters; adapter++)
            hops += 2 * (1 - share_within_blocks(net, l, adapter));
    return hops / t->adapters;
}

typedef struct {
    int64_t nodes, radix;
    double taper;
    int64_t levels, planes;
    bool rails;
} fat_tree_params;

static const fw_param fat_tree_rows[] = {
    {FW_KEY(fat_tree_params, nodes, COUNT, NULL), .min = 1, .max = FW_MOST_NODES,
     .help = "The number of nodes. Their adapters fill the leaf switches in order."},
    {FW_KEY(fat_tree_params, radix, COUNT, "36"), .min = 2, .max = MOST_RADIX,
     .help = "The number of ports on each switch."},
    {FW_KEY(fat_tree_params, taper, NUMBER, "1"), .min = 1, .max = MOST_RADIX,
     .help = "The ratio of down links to up links at a leaf switch: 2 means 2:1. Higher levels are "
             "not tapered."},
    {FW_KEY(fat_tree_params, levels, COUNT, "auto"), .min = 1, .max = 3,
     .help = "The number of levels of switches. Auto is the fewest that hold the nodes."},
    {FW_KEY(fat_tree_params, rails, FLAG, "false"),
     .help = "Whether adapter i of each node goes to a leaf of rail i. Otherwise a node's adapters "
             "take neighbouring ports."},
    {FW_KEY(fat_tree_params, planes, COUNT, "1"), .min = 1, .max = FW_MOST_HOST_CHANNELS,
     .help = "The number of separate trees. Adapter i of each node is in plane i modulo this."},
    {0},
};

static uint32_t leaf_links_up(uint32_t radix, double taper) {
    return (uint32_t)(radix / (taper + 1) + 1e-9);
}

static uint32_t leaf_links_down(uint32_t radix, double taper) {
    return (uint32_t)(leaf_links_up(radix, taper) * taper + 1e-9);
}

/* The nodes that a tree of `t`'s levels, adapters and rails can hold. */
static int64_t most_nodes(const tree *t, uint32_t radix, double taper) {
    if (t->count == 1)
        return radix / t->adapters;
    int64_t leaves = (int64_t)radix * (t->count > 2 ? radix / 2 : 1);
    int64_t each = leaf_links_down(radix, taper);
    return t->has_rails ? leaves / t->adapters * each : leaves * each / t->adapters;
}

static bool refuse_too_many(fw_context *context, const fat_tree_params *p, const tree *t) {
    fw_arena *arena = &context->arena;
    uint32_t levels = t->count;
    uint32_t radix = (uint32_t)p->radix;
    if (levels > 1 && leaf_links_up(radix, p->taper) == 0)
        return fw_refuse(context, "machine.topology.taper",
                         "with this taper a leaf of %u ports has no link up; use at most %u", radix,
                         radix - 1);
    uint32_t needed = radix;
    while (needed <= MOST_RADIX && most_nodes(t, needed, p->taper) < p->nodes)
        needed++;
    return fw_refuse(
        context, "machine.topology.nodes",
        "%u level%s of %u-port switches can join at most %" PRId64
        " nodes%s%s with this taper; use %s%s",
        levels, levels > 1 ? "s" : "", radix, most_nodes(t, radix, p->taper),
        t->adapters > 1 ? fw_format(arena, " of %u adapters", t->adapters * t->planes) : "",
        t->has_rails ? " on rails" : "",
        needed > MOST_RADIX ? "fewer nodes" : fw_format(arena, "a radix of %u", needed),
        levels < 3 ? ", or more levels" : "");
}

static bool build_fat_tree(fw_context *context, const void *params, fw_net *net) {
    const fat_tree_params *p = params;
    uint32_t radix = (uint32_t)p->radix;
    uint32_t adapters = FW_MAX(net->adapters, 1);
    if (adapters % p->planes)
        return fw_refuse(context, "machine.topology.planes",
                         "%" PRId64
                         " planes cannot share a node's adapters evenly, as it has %u; use "
                         "a number that divides machine.host.channels",
                         p->planes, adapters);
    tree t = {.nodes = (uint32_t)p->nodes,
              .adapters = adapters / (uint32_t)p->planes,
              .planes = (uint32_t)p->planes};
    t.has_rails = p->rails && t.adapters > 1 && p->levels != 1;
    if (p->rails && !t.has_rails)
        fw_no_effect(context, "machine.topology.rails",
                     t.adapters > 1 ? "the tree is one switch"
                     : t.planes > 1 ? "each plane is one rail already"
                                    : "a node has one adapter; set machine.host.channels as well");
    t.count = p->levels == FW_AUTO ? 1U + t.has_rails : (uint32_t)p->levels;
    while (p->levels == FW_AUTO && t.count < 3 && most_nodes(&t, radix, p->taper) < p->nodes)
        t.count++;
    if (most_nodes(&t, radix, p->taper) < p->nodes)
        return refuse_too_many(context, p, &t);
    t.levels[0] = (level){.children = leaf_links_down(radix, p->taper),
                          .up = leaf_links_up(radix, p->taper),
                          .parallel = 1};
    t.levels[1] = (level){.children = radix / 2, .up = radix / 2, .parallel = 1};
    level *top = &t.levels[t.count - 1];
    top->children = radix;
    if (t.count == 1) {
        fw_no_effect(context, "machine.topology.taper", "the nodes fit on one switch");
        return build_tree(context, t, net);
    }
    const level *leaf = t.levels;
    if (fabs(leaf->children / p->taper / leaf->up - 1) > 0.01)
        fw_notify(context, "machine.topology.taper",
                  "a leaf of %u ports has %u %s and %u links up, so the taper is %.3g", radix,
                  leaf->children, adapters > 1 ? "adapters" : "nodes", leaf->up,
                  (double)leaf->children / leaf->up);
    /* Use the fewest top switches that can each have the same number of links to every block below.
     */
    measure_levels(&t);
    level *below = top - 1;
    for (uint32_t links = 1; links * below->blocks <= radix; links++)
        below->parallel = below->up % links ? below->parallel : links;
    return build_tree(context, t, net);
}

static const void *reduced_fat_tree(fw_arena *arena, const fw_net *net) {
    const tree t = {.adapters = 1, .count = ((const tree *)net->layout)->count};
    fat_tree_params *p = FW_NEW(arena, fat_tree_params, 1);
    *p = (fat_tree_params){
        .nodes = most_nodes(&t, 6, 1), .radix = 6, .taper = 1, .levels = t.count, .planes = 1};
    return p;
}

const fw_topology fw_fat_tree = {
    .about = {.name = "fat-tree",
              .summary = "A folded Clos network of up to three levels.",
              .params = {.rows = fat_tree_rows, .size = sizeof(fat_tree_params)}},
    .routings = routings,
    .build = build_fat_tree,
    .reduced = reduced_fat_tree,
    .mean_hops = mean_hops,
    .minimal = &at_random};

typedef struct {
    int64_t arity, levels;
} n_tree_params;

static const fw_param n_tree_rows[] = {
    {FW_KEY(n_tree_params, arity, COUNT, NULL), .min = 2, .max = FW_MOST_HOPS,
     .help = "The number of down links of each switch (k). It has as many up links."},
    {FW_KEY(n_tree_params, levels, COUNT, NULL), .min = 1, .max = MOST_LEVELS,
     .help = "The number of levels of switches (n). The tree has k^n nodes."},
    {0},
};

static bool build_n_tree(fw_context *context, const void *params, fw_net *net) {
    const n_tree_params *p = params;
    double nodes = pow((double)p->arity, (double)p->levels);
    uint32_t adapters = FW_MAX(net->adapters, 1);
    if (nodes * adapters > FW_MOST_NODES)
        return fw_net_init(context, net, nodes, nodes, 0);
    tree t = {.nodes = (uint32_t)nodes,
              .adapters = adapters,
              .planes = 1,
              .is_n_tree = true,
              .count = (uint32_t)p->levels};
    for (uint32_t i = 0; i < t.count; i++)
        t.levels[i] =
            (level){.children = (uint32_t)p->arity, .up = (uint32_t)p->arity, .parallel = 1};
    t.levels[0].children *= adapters;
    if (!build_tree(context, t, net))
        return false;
    net->dimensions = t.count;
    for (uint32_t i = 0; i < t.count; i++)
        net->shape[i] = (uint32_t)p->arity;
    return true;
}

static const void *reduced_n_tree(fw_arena *arena, const fw_net *net) {
    n_tree_params *p = FW_NEW(arena, n_tree_params, 1);
    *p = (n_tree_params){.arity = 3, .levels = FW_MIN(net->dimensions, 4)};
    return p;
}

const fw_topology fw_k_ary_n_tree = {
    .about = {.name = "k-ary-n-tree",
              .summary =
                  "The fat tree of Petrini and Vanneschi, with as many switches on every level.",
              .params = {.rows = n_tree_rows, .size = sizeof(n_tree_params)}},
    .routings = routings,
    .build = build_n_tree,
    .reduced = reduced_n_tree,
    .mean_hops = mean_hops,
    .minimal = &at_random};
