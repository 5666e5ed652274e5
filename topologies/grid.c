/* The `mesh`, `torus` and `hypercube` topologies: their keys and their wiring. */
#include "topologies/grid.h"

#include "topologies/schemes.h"
#include "topologies/tables/tables.h"
#include "topologies/topologies.h"

typedef struct {
    fw_list shape, nodes_per_router;
    bool one_way;
    int64_t parallel_links; /* 0 stands for 1 where the topology lacks the key */
} grid_params;

typedef struct {
    int64_t dimensions;
} hypercube_params;

static const fw_param mesh_rows[] = {
    {FW_GRID_SHAPE_KEY(grid_params)}, {FW_GRID_NODES_KEY(grid_params)}, {0}};

static const fw_param torus_rows[] = {
    {FW_GRID_SHAPE_KEY(grid_params)},
    {FW_KEY(grid_params, one_way, FLAG, "false"),
     .help = "Whether links lead only towards higher coordinates."},
    {FW_GRID_NODES_KEY(grid_params)},
    {FW_KEY(grid_params, parallel_links, COUNT, "1"), .min = 1, .max = 64,
     .help = "The number of parallel links between neighbouring routers. A packet may take any of "
             "them."},
    {0},
};

static const fw_param hypercube_rows[] = {
    {FW_KEY(hypercube_params, dimensions, COUNT, NULL), .max = FW_MOST_DIMENSIONS,
     .help = "The number of dimensions (n). The cube has 2^n nodes."},
    {0},
};

static void set_ports(fw_grid *grid) {
    for (fw_axis *axis = grid->axes; axis < grid->axes + grid->axis_count; axis++) {
        bool two_ports = grid->wraps ? !grid->one_way : axis->side > 2;
        grid->has_long_ring |= grid->wraps && axis->side > (grid->one_way ? 2 : 3);
        axis->ports[0] = grid->ports;
        axis->ports[1] = grid->ports + two_ports;
        grid->ports = axis->ports[1] + 1;
    }
}

static void connect(fw_net *net, const fw_grid *grid, uint32_t router, uint32_t port, uint32_t to) {
    for (uint32_t set = 0; set < grid->parallel; set++)
        fw_net_connect(net, router, set * grid->ports + port, to, FW_LINK_LOCAL);
}

static void wire_router(fw_net *net, const fw_grid *grid, uint32_t router) {
    for (const fw_axis *axis = grid->axes; axis < grid->axes + grid->axis_count; axis++) {
        uint32_t here = fw_coordinate(axis, grid->positions[router]);
        uint32_t origin = router - here * axis->stride;
        if (grid->wraps || here + 1 < axis->side)
            connect(net, grid, router, axis->ports[0],
                    origin + (here + 1) % axis->side * axis->stride);
        if (grid->wraps ? !grid->one_way : here > 0)
            connect(net, grid, router, axis->ports[1],
                    origin + (here + axis->side - 1) % axis->side * axis->stride);
    }
}

static bool build_grid(fw_context *context, const grid_params *params, bool wraps, fw_net *net) {
    fw_grid *grid = FW_NEW(&context->arena, fw_grid, 1);
    *grid = (fw_grid){.wraps = wraps,
                      .one_way = params->one_way,
                      .parallel = (uint32_t)FW_MAX(params->parallel_links, 1)};
    if (!fw_grid_set_shape(context, params->shape, params->nodes_per_router, grid))
        return false;
    set_ports(grid);
    /* Adaptive routing may offer every port, and two escapes. */
    uint32_t most_parallel = FW_MOST_HOPS / (grid->ports + 2);
    if (grid->parallel > most_parallel)
        return fw_refuse(
            context, "machine.topology.parallel_links",
            "a torus of so many dimensions can have at most %u parallel links; use fewer",
            most_parallel);
    if (!fw_grid_start(context, params->shape, grid->ports * grid->parallel, grid, net))
        return false;
    net->channel_classes += grid->has_long_ring;
    for (const fw_axis *axis = grid->axes; axis < grid->axes + grid->axis_count; axis++)
        net->diameter += wraps && !grid->one_way ? axis->side / 2 : axis->side - 1;
    for (uint32_t router = 0; router < net->routers; router++)
        wire_router(net, grid, router);
    return true;
}

static bool build_mesh(fw_context *context, const void *params, fw_net *net) {
    return build_grid(context, params, false, net);
}

static bool build_torus(fw_context *context, const void *params, fw_net *net) {
    return build_grid(context, params, true, net);
}

static bool build_hypercube(fw_context *context, const void *params, fw_net *net) {
    int64_t shape[FW_MOST_DIMENSIONS];
    for (size_t d = 0; d < FW_MOST_DIMENSIONS; d++)
        shape[d] = 2;
    size_t dimensions = (size_t)((const hypercube_params *)params)->dimensions;
    return build_grid(context, &(grid_params){.shape = {.items = shape, .count = dimensions}},
                      false, net);
}

/* A small grid with the same kinds of channel dependency, for the deadlock proof. A grid's routings
 * see only which of two coordinates is higher, which way round is shorter, and the order of the
 * dimensions. So it is enough to keep the three longest sides, each cut to 5 or 6. */
static const void *reduced_grid(fw_arena *arena, const fw_net *net) {
    enum { KEPT = 3 };
    const fw_grid *grid = net->layout;
    int64_t *shape = FW_NEW(arena, int64_t, KEPT);
    size_t count = 0;
    for (uint32_t i = 0; i < grid->axis_count; i++) {
        uint32_t side = grid->axes[i].side;
        if (fw_grid_is_among_longest(grid, i, KEPT))
            shape[count++] = side > 6 ? 6 - side % 2 : side;
    }
    grid_params *params = FW_NEW(arena, grid_params, 1);
    *params = (grid_params){.shape = {.items = shape, .count = count},
                            .one_way = grid->one_way,
                            .parallel_links = FW_MIN(grid->parallel, 2)};
    return params;
}

static const void *reduced_hypercube(fw_arena *arena, const fw_net *net) {
    hypercube_params *params = FW_NEW(arena, hypercube_params, 1);
    params->dimensions = FW_MIN(net->dimensions, 4);
    return params;
}

static double mean_hops(const fw_net *net) {
    const fw_grid *grid = net->layout;
    double hops = 0;
    for (uint32_t i = 0; i < grid->axis_count; i++) {
        double k = grid->axes[i].side;
        if (!grid->wraps)
            hops += (k - 1 / k) / 3;
        else
            hops += grid->one_way ? (k - 1) / 2 : (k - grid->axes[i].side % 2 / k) / 4;
    }
    return hops;
}

static const fw_routing *const open_routings[] = {&fw_dimension_order,
                                                  &fw_o1turn,
                                                  &fw_adaptive_o1turn,
                                                  &fw_romm,
                                                  &fw_negative_first,
                                                  &fw_odd_even,
                                                  &fw_grid_adaptive,
                                                  FW_COMMON_SCHEMES,
                                                  &fw_shortest_path,
                                                  &fw_up_down,
                                                  NULL};
static const fw_routing *const torus_routings[] = {
    &fw_dimension_order, &fw_romm, &fw_grid_adaptive, FW_COMMON_SCHEMES, &fw_shortest_path,
    &fw_up_down,         NULL};

const fw_topology fw_hypercube = {
    .about = {.name = "hypercube",
              .summary = "A binary n-cube.",
              .params = {.rows = hypercube_rows, .size = sizeof(hypercube_params)}},
    .routings = open_routings,
    .build = build_hypercube,
    .ring = fw_grid_ring,
    .reduced = reduced_hypercube,
    .mean_hops = mean_hops,
    .pools_channels = true};

const fw_topology fw_mesh = {.about = {.name = "mesh",
                                       .summary = "A grid of any shape, with open edges.",
                                       .params = {.rows = mesh_rows, .size = sizeof(grid_params)}},
                             .routings = open_routings,
                             .build = build_mesh,
                             .ring = fw_grid_ring,
                             .reduced = reduced_grid,
                             .mean_hops = mean_hops,
                             .pools_channels = true};

const fw_topology fw_torus = {
    .about = {.name = "torus",
              .summary = "A grid of any shape whose edges wrap round; a ring, if it has one "
                         "dimension. A side of 2 has two links each way.",
              .params = {.rows = torus_rows, .size = sizeof(grid_params)}},
    .routings = torus_routings,
    .build = build_torus,
    .ring = fw_grid_ring,
    .reduced = reduced_grid,
    .mean_hops = mean_hops,
    .pools_channels = true};
