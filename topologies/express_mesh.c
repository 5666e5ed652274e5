/* The concentrated mesh with express channels of Balfour and Dally, as BookSim 2 builds it. The
 * ports that a mesh leaves unplugged join each router of an edge to the one that is half a side
 * further along that edge. */
#include "topologies/grid.h"
#include "topologies/schemes.h"
#include "topologies/tables/tables.h"
#include "topologies/topologies.h"

enum { AXES = 2, PORTS = 2 * AXES };

typedef struct {
    fw_list shape, nodes_per_router;
} express_params;

static const fw_param rows[] = {
    {FW_GRID_SHAPE_KEY(express_params)}, {FW_GRID_NODES_KEY(express_params)}, {0}};

/* The port of the express link along an axis, or FW_NONE if the router is not on such an edge. */
static uint32_t express_port(const fw_grid *grid, uint32_t router, uint32_t axis) {
    const fw_axis *across = &grid->axes[1 - axis];
    uint32_t row = fw_coordinate(across, grid->positions[router]);
    return row == 0 ? across->ports[1] : row == across->side - 1 ? across->ports[0] : FW_NONE;
}

static void wire_axis(fw_net *net, const fw_grid *grid, uint32_t router, uint32_t index) {
    const fw_axis *axis = &grid->axes[index];
    uint32_t here = fw_coordinate(axis, grid->positions[router]);
    uint32_t express = express_port(grid, router, index);
    uint32_t opposite = (here + axis->side / 2) % axis->side;
    if (here + 1 < axis->side)
        fw_net_connect(net, router, axis->ports[0], router + axis->stride, FW_LINK_LOCAL);
    if (here > 0)
        fw_net_connect(net, router, axis->ports[1], router - axis->stride, FW_LINK_LOCAL);
    if (express != FW_NONE)
        fw_net_connect(net, router, express, router - here * axis->stride + opposite * axis->stride,
                       FW_LINK_LOCAL);
}

static bool build(fw_context *context, const void *params, fw_net *net) {
    const express_params *p = params;
    const int64_t *sides = p->shape.items;
    if (p->shape.count != AXES || sides[0] < 4 || sides[1] < 4 || sides[0] % 2 || sides[1] % 2)
        return fw_refuse(context, "machine.topology.shape",
                         "an express link spans half of a side; give two even sides of at least 4");
    fw_grid *grid = FW_NEW(&context->arena, fw_grid, 1);
    *grid = (fw_grid){.parallel = 1, .ports = PORTS};
    if (!fw_grid_set_shape(context, p->shape, p->nodes_per_router, grid) ||
        !fw_grid_start(context, p->shape, PORTS, grid, net))
        return false;
    for (uint32_t port = 0; port < PORTS; port++)
        grid->axes[port / 2].ports[port % 2] = port;
    /* The longest route keeps off the edges until its last hop along each axis. */
    net->diameter = grid->axes[0].side + grid->axes[1].side - 4;
    for (uint32_t router = 0; router < net->routers; router++)
        for (uint32_t axis = 0; axis < AXES; axis++)
            wire_axis(net, grid, router, axis);
    return true;
}

/* The next port of a packet that takes the axis `first` before the other. */
static uint32_t next_port(const fw_grid *grid, fw_position at, uint32_t first) {
    uint64_t unfinished = grid->positions[at.router] ^ grid->positions[at.target];
    uint32_t index = fw_coordinate(&grid->axes[first], unfinished) ? first : 1 - first;
    const fw_axis *axis = &grid->axes[index];
    uint32_t here = fw_coordinate(axis, grid->positions[at.router]);
    uint32_t there = fw_coordinate(axis, grid->positions[at.target]);
    uint32_t express = express_port(grid, at.router, index);
    bool is_far = FW_MAX(here, there) - FW_MIN(here, there) >= axis->side / 2;
    return is_far && express != FW_NONE ? express : axis->ports[here > there];
}

static uint32_t dimension_order(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    hops[0] = (fw_hop){.port = next_port(net->layout, at, 0),
                       .virtual_channels = fw_first_channels(at.virtual_channels)};
    return 1;
}

static uint32_t o1turn(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    uint32_t count = 0;
    for (uint32_t order = 0; order < 2; order++)
        if (fw_o1turn_allows(at, order))
            hops[count++] = fw_o1turn_hop(at, order, next_port(net->layout, at, order));
    return count;
}

static const fw_routing by_dimension = {
    .about = {.name = "dimension-order",
              .summary = "Packets take the first dimension and then the second, by an express link "
                         "wherever that does not overshoot."},
    .route = dimension_order};

static const fw_routing either_order = {.about = FW_O1TURN_ABOUT, .route = o1turn};

const fw_topology fw_express_mesh = {
    .about = {.name = "express-mesh",
              .summary = "A mesh of two dimensions with express links along its edges, each of "
                         "which spans half of a side.",
              .params = {.rows = rows, .size = sizeof(express_params)}},
    .routings =
        (const fw_routing *const[]){&by_dimension, &either_order, &fw_minimal_adaptive,
                                    FW_COMMON_SCHEMES, &fw_shortest_path, &fw_up_down, NULL},
    .build = build,
    .ring = fw_grid_ring,
    .pools_channels = true};
