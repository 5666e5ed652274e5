/* What a user's routing is shown of a network: its shape, each router's neighbours, and the
 * distances between routers. */
#include "api/routing.h"

#include "topologies/grid.h"
#include "topologies/tables/tables.h"
#include "topologies/topologies.h"

#include <stdlib.h>
#include <string.h>

void fw_fail_routing(fw_routing_view *view, uint32_t router, const char *format, ...) {
    if (view->state.failure)
        return;
    int length = snprintf(view->failure, sizeof view->failure, "at router %u, %.100s routing ",
                          router, view->added->scheme.name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(view->failure + length, sizeof view->failure - (size_t)length, format, arguments);
    va_end(arguments);
    view->state.failure = view->failure;
}

static void set_shape(fw_arena *arena, const fw_machine *machine, flitwise_position *common) {
    const fw_net *net = &machine->net;
    uint32_t *shape = FW_NEW(arena, uint32_t, FW_MOST_DIMENSIONS);
    uint32_t dimensions = 0;
    const fw_grid *grid = fw_grid_of(machine->topology, net);
    for (; grid && dimensions < grid->axis_count; dimensions++)
        shape[dimensions] = grid->axes[dimensions].side;
    bool has_groups = machine->topology->build == fw_dragonfly.build;
    if (has_groups)
        shape[dimensions++] = net->group_routers;
    if (!grid)
        shape[dimensions++] = net->routers / (has_groups ? net->group_routers : 1);
    common->dimensions = dimensions;
    common->shape = shape;
}

static void list_neighbours(const fw_net *net, fw_routing_view *view) {
    for (uint32_t i = 0; i < net->first_injection; i++) {
        const fw_link *link = &net->links[i];
        view->port_routers[i] = link->type == FW_NONE ? FLITWISE_NONE : link->to;
        if (link->type == FW_NONE)
            continue;
        uint32_t *own = view->neighbours + net->first_port[link->from];
        if (!fw_is_listed(own, view->neighbour_counts[link->from], link->to))
            own[view->neighbour_counts[link->from]++] = link->to;
    }
}

static void free_distances(void *resource) {
    const fw_routing_view *view = resource;
    for (uint32_t router = 0; router < view->common.routers; router++)
        free(view->distances[router]);
}

fw_routing_state *fw_added_start(fw_arena *arena, const fw_routing *self, const void *params,
                                 const fw_machine *machine) {
    const fw_added_routing *added = (const fw_added_routing *)self;
    const fw_net *net = &machine->net;
    fw_routing_view *view = FW_NEW(arena, fw_routing_view, 1);
    *view = (fw_routing_view){
        .added = added,
        .fabric = &machine->fabric,
        .common = {.routers = net->routers,
                   .values = fw_is_added_topology(machine->topology) ? net->layout : NULL,
                   .data = added->scheme.data,
                   .routing_values = fw_added_values(arena, added->scheme.keys, params),
                   .library = view},
        .neighbours = FW_NEW(arena, uint32_t, net->first_injection),
        .neighbour_counts = FW_NEW(arena, uint32_t, net->routers),
        .port_routers = FW_NEW(arena, uint32_t, net->first_injection),
        .has_working_nodes = FW_NEW(arena, bool, net->routers),
        .distances = FW_NEW(arena, uint16_t *, net->routers),
        .queue = FW_NEW(arena, uint32_t, net->routers)};
    fw_close_with(arena, free_distances, view);
    set_shape(arena, machine, &view->common);
    list_neighbours(net, view);
    for (uint32_t endpoint = 0; endpoint < net->endpoints; endpoint++)
        if (fw_net_endpoint_works(net, endpoint))
            view->has_working_nodes[fw_net_router_of(net, endpoint)] = true;
    return &view->state;
}

/* A breadth-first search. Its row is not in an arena, whose failure would jump over the user's code
 * and the engine's. */
static uint16_t *distances_from(const fw_routing_view *view, uint32_t from) {
    const fw_net *net = view->fabric->net;
    uint16_t *row = malloc(net->routers * sizeof *row);
    if (!row)
        return NULL;
    memset(row, 0xff, net->routers * sizeof *row);
    row[from] = 0;
    view->queue[0] = from;
    for (uint32_t done = 0, count = 1; done < count; done++) {
        uint32_t router = view->queue[done];
        const uint32_t *next = view->neighbours + net->first_port[router];
        for (uint32_t i = 0; i < view->neighbour_counts[router]; i++) {
            if (row[next[i]] != UINT16_MAX)
                continue;
            row[next[i]] = (uint16_t)(row[router] + 1);
            view->queue[count++] = next[i];
        }
    }
    return row;
}

uint32_t flitwise_distance(const flitwise_position *at, uint32_t from, uint32_t to) {
    fw_routing_view *view = at->library;
    uint32_t routers = view->common.routers;
    if (from >= routers || to >= routers) {
        fw_fail_routing(view, at->router, "asks for a distance of router %u, and the last is %u",
                        FW_MAX(from, to), routers - 1);
        return 0;
    }
    if (routers > FW_MOST_TABLE_ROUTERS) {
        fw_fail_routing(
            view, at->router,
            "asks for a distance among more than %d routers; use flitwise_way_via, or a "
            "smaller network",
            FW_MOST_TABLE_ROUTERS);
        return 0;
    }
    uint16_t *const *kept = view->added->scheme.route ? view->fabric->net->tables : NULL;
    const uint16_t *row = kept && kept[from] ? kept[from] : view->distances[from];
    if (!row)
        row = view->distances[from] = distances_from(view, from);
    if (row)
        return row[to] == UINT16_MAX ? FLITWISE_NONE : row[to];
    view->is_out_of_memory = true;
    fw_fail_routing(view, at->router, "ran out of memory for distances; use a smaller network");
    return 0;
}
