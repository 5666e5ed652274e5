/* Wiring meshes, tori and hypercubes. */
#include "topologies/grid.h"

#include "topologies/topologies.h"

typedef struct {
    fw_list shape;
} grid_params;

typedef struct {
    int64_t dimensions;
} hypercube_params;

static const fw_param grid_rows[] = {
    {FW_KEY(grid_params, shape, COUNT, NULL), .min = 1, .max = FW_MOST_NODES, .fewest = 1,
     .most = FW_MOST_DIMENSIONS,
     .help = "Nodes along each dimension. Nodes are numbered with the first dimension fastest."},
    {0},
};

static const fw_param hypercube_rows[] = {
    {FW_KEY(hypercube_params, dimensions, COUNT, NULL), .max = FW_MOST_DIMENSIONS,
     .help = "The cube has 2 to this power of nodes."},
    {0},
};

/* Returns the number of ports on a router. */
static uint32_t set_axes(fw_grid *grid, const int64_t *shape, size_t dimensions) {
    uint32_t ports = 0;
    uint32_t stride = 1;
    uint32_t bit = 0;
    for (size_t d = 0; d < dimensions; d++) {
        uint32_t side = (uint32_t)shape[d];
        if (side == 1)
            continue;
        fw_axis axis = {side, stride, {ports, ports + (grid->wraps || side > 2)}, bit, 0};
        for (; axis.mask < side - 1; axis.mask = 2 * axis.mask + 1)
            grid->axis_of_bit[bit++] = (uint8_t)grid->axis_count;
        grid->axes[grid->axis_count++] = axis;
        ports = axis.ports[1] + 1;
        stride *= side;
    }
    return ports;
}

static void wire_router(fw_net *net, fw_grid *grid, uint32_t router) {
    fw_net_attach(net, router, router);
    for (const fw_axis *axis = grid->axes; axis < grid->axes + grid->axis_count; axis++) {
        uint32_t here = router / axis->stride % axis->side;
        uint32_t origin = router - here * axis->stride;
        grid->positions[router] |= (uint64_t)here << axis->shift;
        if (grid->wraps || here + 1 < axis->side)
            fw_net_connect(net, router, axis->ports[0],
                           origin + (here + 1) % axis->side * axis->stride, FW_LINK_LOCAL);
        if (grid->wraps || here > 0)
            fw_net_connect(net, router, axis->ports[1],
                           origin + (here + axis->side - 1) % axis->side * axis->stride,
                           FW_LINK_LOCAL);
    }
}

static bool build_grid(fw_context *context, const int64_t *shape, size_t dimensions, bool wraps,
                       fw_net *net) {
    fw_grid *grid = FW_NEW(&context->arena, fw_grid, 1);
    grid->wraps = wraps;
    double nodes = 1;
    for (size_t d = 0; d < dimensions; d++)
        nodes *= (double)shape[d];
    uint32_t ports = nodes <= FW_MOST_NODES ? set_axes(grid, shape, dimensions) : 0;
    if (!fw_net_init(context, net, nodes, nodes, ports))
        return false;
    net->layout = grid;
    net->dimensions = (uint32_t)dimensions;
    for (size_t d = 0; d < dimensions; d++) {
        net->shape[d] = (uint32_t)shape[d];
        net->diameter += wraps ? net->shape[d] / 2 : net->shape[d] - 1;
    }
    grid->positions = FW_NEW(&context->arena, uint64_t, net->routers);
    for (uint32_t router = 0; router < net->routers; router++)
        wire_router(net, grid, router);
    return true;
}

static bool build_mesh(fw_context *context, const void *params, fw_net *net) {
    fw_list shape = ((const grid_params *)params)->shape;
    return build_grid(context, shape.items, shape.count, false, net);
}

static bool build_torus(fw_context *context, const void *params, fw_net *net) {
    fw_list shape = ((const grid_params *)params)->shape;
    return build_grid(context, shape.items, shape.count, true, net);
}

static bool build_hypercube(fw_context *context, const void *params, fw_net *net) {
    int64_t shape[FW_MOST_DIMENSIONS];
    for (size_t d = 0; d < FW_MOST_DIMENSIONS; d++)
        shape[d] = 2;
    return build_grid(context, shape, (size_t)((const hypercube_params *)params)->dimensions, false,
                      net);
}

static const fw_routing *const routings[] = {&fw_dimension_order, NULL};

const fw_topology fw_hypercube = {
    {"hypercube", "A binary n-cube.", {hypercube_rows, sizeof(hypercube_params)}},
    routings,
    build_hypercube,
    fw_grid_ring,
};

const fw_topology fw_mesh = {
    {"mesh", "A grid of any shape, with open edges.", {grid_rows, sizeof(grid_params)}},
    routings,
    build_mesh,
    fw_grid_ring,
};

const fw_topology fw_torus = {
    {"torus",
     "A grid of any shape whose edges wrap round. A side of 2 has two links each way.",
     {grid_rows, sizeof(grid_params)}},
    routings,
    build_torus,
    fw_grid_ring,
};
