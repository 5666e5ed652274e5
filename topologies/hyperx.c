/* The HyperX of Ahn, Binkert, Davis, McLaren and Schreiber, "HyperX: Topology, Routing, and
 * Packaging of Efficient Large-Scale Networks": a grid in which the routers of every row are fully
 * joined. With equal sides, and as many nodes on a router, it is the flattened butterfly of Kim,
 * Dally and Abts. A router's ports go by dimension, then by the far router's coordinate, and then
 * by parallel link. */
#include "topologies/grid.h"
#include "topologies/schemes.h"
#include "topologies/tables/tables.h"
#include "topologies/topologies.h"

typedef struct {
    fw_list shape, nodes_per_router, parallel_links;
    uint32_t dropped_classes; /* in a reduced instance: DAL's classes for the dimensions it lacks */
} hyperx_params;

static const fw_param rows[] = {
    {FW_GRID_SHAPE_KEY(hyperx_params)},
    {FW_GRID_NODES_KEY(hyperx_params)},
    {FW_KEY(hyperx_params, parallel_links, COUNT, "1"), .min = 1, .max = 64, .fewest = 1,
     .most = FW_MOST_DIMENSIONS,
     .help = "The number of parallel links between two routers of a row (the trunking factor K), "
             "or a list with a number for each dimension."},
    {0},
};

typedef struct {
    fw_grid grid;
    uint32_t parallel[FW_MOST_DIMENSIONS]; /* by axis */
    uint32_t dal_classes, dropped_classes;
} hyperx;

/* The most hops that DAL takes along an axis. */
static uint32_t dal_hops(const fw_axis *axis) {
    return axis->side > 2 ? 2 : 1;
}

static uint32_t port_towards(const hyperx *h, uint32_t axis, uint32_t here, uint32_t there) {
    return h->grid.axes[axis].ports[0] + fw_index_among_others(here, there) * h->parallel[axis];
}

static bool set_ports(fw_context *context, const hyperx_params *p, hyperx *h) {
    static const char key[] = "machine.topology.parallel_links";
    if (p->parallel_links.count > 1 && p->parallel_links.count != p->shape.count)
        return fw_refuse(context, key,
                         "parallel_links has %zu numbers, and the shape %zu; give one number, or "
                         "one for each dimension",
                         p->parallel_links.count, p->shape.count);
    const int64_t *parallel = p->parallel_links.items;
    uint32_t shortest = 0;
    for (uint32_t d = 0, i = 0; i < h->grid.axis_count; d++) {
        if (((const int64_t *)p->shape.items)[d] == 1)
            continue;
        fw_axis *axis = &h->grid.axes[i];
        h->parallel[i] = (uint32_t)parallel[p->parallel_links.count > 1 ? d : 0];
        axis->ports[0] = h->grid.ports;
        h->grid.ports += (axis->side - 1) * h->parallel[i];
        axis->ports[1] = h->grid.ports - 1;
        h->dal_classes += dal_hops(axis);
        shortest += h->parallel[i++];
    }
    /* The rest of a routing's candidates are escapes or deroutes. */
    return shortest <= FW_MOST_HOPS / 2 ||
           fw_refuse(context, key,
                     "the parallel links of all the dimensions add up to %u, and the limit is %d; "
                     "use fewer",
                     shortest, FW_MOST_HOPS / 2);
}

static void wire_row(fw_net *net, const hyperx *h, uint32_t router, uint32_t index) {
    const fw_axis *axis = &h->grid.axes[index];
    uint32_t here = fw_coordinate(axis, h->grid.positions[router]);
    for (uint32_t there = 0; there < axis->side; there++)
        for (uint32_t k = 0; there != here && k < h->parallel[index]; k++)
            fw_net_connect(net, router, port_towards(h, index, here, there) + k,
                           router - here * axis->stride + there * axis->stride, FW_LINK_LOCAL);
}

static bool build(fw_context *context, const void *params, fw_net *net) {
    const hyperx_params *p = params;
    hyperx *h = FW_NEW(&context->arena, hyperx, 1);
    *h = (hyperx){.grid = {.fully_joined = true, .parallel = 1},
                  .dropped_classes = p->dropped_classes};
    if (!fw_grid_set_shape(context, p->shape, p->nodes_per_router, &h->grid) ||
        !set_ports(context, p, h) ||
        !fw_grid_start(context, p->shape, h->grid.ports, &h->grid, net))
        return false;
    net->diameter = h->grid.axis_count;
    for (uint32_t router = 0; router < net->routers; router++)
        for (uint32_t axis = 0; axis < h->grid.axis_count; axis++)
            wire_row(net, h, router, axis);
    return true;
}

static uint32_t coordinate(const hyperx *h, uint32_t axis, uint32_t router) {
    return fw_coordinate(&h->grid.axes[axis], h->grid.positions[router]);
}

/* A mask of the axes along which a packet has yet to move. */
static uint32_t offset_axes(const hyperx *h, fw_position at) {
    uint32_t axes = 0;
    for (uint32_t i = 0; i < h->grid.axis_count; i++)
        axes |= (uint32_t)(coordinate(h, i, at.router) != coordinate(h, i, at.target)) << i;
    return axes;
}

static uint32_t lowest(uint32_t axes) {
    return (uint32_t)__builtin_ctz(axes);
}

/* Writes a hop like `model` for each link that reaches the target's coordinate along an axis. */
static uint32_t align(const hyperx *h, fw_position at, uint32_t axis, fw_hop model, fw_hop *hops) {
    model.port =
        port_towards(h, axis, coordinate(h, axis, at.router), coordinate(h, axis, at.target));
    for (uint32_t k = 0; k < h->parallel[axis]; k++, model.port++)
        hops[k] = model;
    return h->parallel[axis];
}

static uint32_t dimension_order(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const hyperx *h = net->layout;
    return align(h, at, lowest(offset_axes(h, at)),
                 (fw_hop){.virtual_channels = fw_first_channels(at.virtual_channels)}, hops);
}

static uint32_t o1turn(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const hyperx *h = net->layout;
    uint32_t offset = offset_axes(h, at);
    const uint32_t axes[] = {lowest(offset), 31 - (uint32_t)__builtin_clz(offset)};
    uint32_t count = 0;
    for (uint32_t order = 0; order < 2; order++)
        if (fw_o1turn_allows(at, order))
            count += align(h, at, axes[order], fw_o1turn_hop(at, order, 0), hops + count);
    return count;
}

/* Duato's method, as on a mesh: the first virtual channel is the escape, in dimension order. With
 * only one virtual channel, there is no escape. */
static uint32_t adaptive(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const hyperx *h = net->layout;
    bool has_escape = at.virtual_channels > 1;
    fw_hop model = {.virtual_channels = fw_first_channels(at.virtual_channels) - has_escape,
                    .adaptive = has_escape};
    uint32_t offset = offset_axes(h, at);
    uint32_t count = 0;
    for (uint32_t left = offset; left; left &= left - 1)
        count += align(h, at, lowest(left), model, hops + count);
    if (has_escape)
        count += align(h, at, lowest(offset), (fw_hop){.virtual_channels = 1}, hops + count);
    return count;
}

/* Writes a hop like `model` for each link along an axis that misses the target's coordinate. If
 * there is no room for all, it starts from that coordinate, so that no link is always left out. */
static uint32_t deroute(const hyperx *h, fw_position at, uint32_t axis, fw_hop model, uint32_t room,
                        fw_hop *hops) {
    uint32_t side = h->grid.axes[axis].side;
    uint32_t here = coordinate(h, axis, at.router);
    uint32_t via = coordinate(h, axis, at.target);
    uint32_t count = 0;
    for (uint32_t i = 1; i < side && count < room; i++) {
        via = via + 1 < side ? via + 1 : 0;
        for (uint32_t k = 0; via != here && k < h->parallel[axis] && count < room; k++) {
            model.port = port_towards(h, axis, here, via) + k;
            hops[count++] = model;
        }
    }
    return count;
}

/* Dimensionally-adaptive, load-balanced routing. The state is a mask of the offset axes along which
 * the packet has derouted. Its class of virtual channels rises as the most hops that it may yet
 * take fall, which breaks every cycle. A hop that forgoes a deroute may take that one's class too.
 */
static uint32_t dal(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const hyperx *h = net->layout;
    uint32_t offset = offset_axes(h, at);
    uint32_t may_deroute = 0;
    for (uint32_t left = offset & ~at.state; left; left &= left - 1)
        may_deroute |= (dal_hops(&h->grid.axes[lowest(left)]) - 1) << lowest(left);
    uint32_t choices = (uint32_t)__builtin_popcount(may_deroute);
    uint32_t classes = h->dal_classes + h->dropped_classes;
    uint32_t index = h->dal_classes - (uint32_t)__builtin_popcount(offset) - choices;
    uint32_t own = fw_channel_class(at.virtual_channels, classes, index);
    uint32_t next = choices ? fw_channel_class(at.virtual_channels, classes, index + 1) : 0;
    uint32_t count = 0;
    for (uint32_t left = offset; left; left &= left - 1) {
        uint32_t bit = 1U << lowest(left);
        fw_hop model = {.virtual_channels = own | (may_deroute & bit ? next : 0),
                        .state = at.state & ~bit};
        count += align(h, at, lowest(left), model, hops + count);
    }
    for (uint32_t left = may_deroute; left; left &= left - 1) {
        fw_hop model = {
            .virtual_channels = own, .state = at.state | 1U << lowest(left), .misroute = true};
        uint32_t later = (uint32_t)__builtin_popcount(left) - 1;
        uint32_t kept = (FW_MOST_HOPS - count) * later / (later + 1);
        uint32_t wanted = h->grid.ports - 1 - h->grid.axes[lowest(left)].ports[1];
        count += deroute(h, at, lowest(left), model, FW_MOST_HOPS - count - FW_MIN(kept, wanted),
                         hops + count);
    }
    return count;
}

static const fw_routing by_dimension = {
    .about = {.name = "dimension-order",
              .summary = "Packets take one hop in each dimension in turn."},
    .route = dimension_order,
    .orders_channels = true};

static const fw_routing either_order = {
    .about = FW_O1TURN_ABOUT, .route = o1turn, .orders_channels = true, .further_classes = 1};

static const fw_routing better_order = {.about = FW_ADAPTIVE_O1TURN_ABOUT,
                                        .route = o1turn,
                                        .orders_channels = true,
                                        .further_classes = 1,
                                        .adaptive = true};

static const fw_routing minimal_adaptive = {
    .about = {.name = "adaptive",
              .summary = "Packets take the dimensions in any order, by the least loaded link, with "
                         "escape channels in dimension order."},
    .route = adaptive,
    .adaptive = true,
    .has_escape = true};

static const fw_routing load_balanced = {
    .about = {.name = "dal",
              .summary =
                  "Dimensionally-adaptive, load-balanced routing: the dimensions in any "
                  "order, with one extra hop in each if the direct links are far more loaded."},
    .route = dal,
    .adaptive = true,
    .misroutes = true};

/* The routings see only whether two coordinates are equal, and the order of the dimensions. So it
 * is enough for the deadlock proof to keep the three longest sides, each cut to 4. */
static const void *reduced(fw_arena *arena, const fw_net *net) {
    enum { KEPT = 3 };
    const hyperx *h = net->layout;
    int64_t *shape = FW_NEW(arena, int64_t, KEPT);
    int64_t *parallel = FW_NEW(arena, int64_t, KEPT);
    hyperx_params *p = FW_NEW(arena, hyperx_params, 1);
    *p = (hyperx_params){.shape = {.items = shape}, .parallel_links = {.items = parallel}};
    for (uint32_t i = 0; i < h->grid.axis_count; i++) {
        if (fw_grid_is_among_longest(&h->grid, i, KEPT)) {
            shape[p->shape.count++] = FW_MIN(h->grid.axes[i].side, 4);
            parallel[p->parallel_links.count++] = FW_MIN(h->parallel[i], 2);
        } else {
            p->dropped_classes += dal_hops(&h->grid.axes[i]);
        }
    }
    return p;
}

static double mean_hops(const fw_net *net) {
    const fw_grid *grid = net->layout;
    double hops = 0;
    for (uint32_t i = 0; i < grid->axis_count; i++)
        hops += 1 - 1.0 / grid->axes[i].side;
    return hops;
}

const fw_topology fw_hyperx = {
    .about = {.name = "hyperx",
              .summary = "A grid whose routers are fully joined in each dimension. It includes the "
                         "flattened butterfly.",
              .params = {.rows = rows, .size = sizeof(hyperx_params)}},
    .routings = (const fw_routing *const[]){&by_dimension, &either_order, &better_order,
                                            &minimal_adaptive, &load_balanced, FW_COMMON_SCHEMES,
                                            &fw_shortest_path, &fw_up_down, NULL},
    .build = build,
    .ring = fw_grid_ring,
    .reduced = reduced,
    .mean_hops = mean_hops};
