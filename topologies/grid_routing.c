/* Routing on meshes, tori and hypercubes. */
#include "topologies/grid.h"

/* On a torus a packet picks its direction and class as it enters a dimension, and keeps them. */
enum { DOWNWARD = 1, UPPER_CLASS = 2, FLAG_BITS = 2 };

static fw_hop torus_hop(const fw_axis *axis, uint32_t state, uint32_t virtual_channels) {
    uint32_t all = fw_first_channels(virtual_channels);
    uint32_t lower = fw_first_channels(virtual_channels / 2);
    uint32_t allowed = state & UPPER_CLASS ? all & ~lower : lower;
    return (fw_hop){axis->ports[state & DOWNWARD], allowed ? allowed : all, state};
}

/* Packets that will cross a ring's dateline, the link between its last router and its first, use
 * one class of virtual channels, and the rest use the other. The second class never uses that
 * link, and the first never reaches the link opposite, so neither can close a cycle. */
static uint32_t dimension_order(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_grid *grid = net->layout;
    uint64_t from = grid->positions[at.router];
    uint64_t to = grid->positions[at.target];
    uint32_t index = grid->axis_of_bit[__builtin_ctzll(from ^ to)];
    const fw_axis *axis = &grid->axes[index];
    uint32_t here = fw_coordinate(axis, from);
    uint32_t there = fw_coordinate(axis, to);
    if (!grid->wraps) {
        hops[0] = (fw_hop){axis->ports[here > there], fw_first_channels(at.virtual_channels), 0};
        return 1;
    }
    if (at.state >> FLAG_BITS == index + 1) {
        hops[0] = torus_hop(axis, at.state, at.virtual_channels);
        return 1;
    }
    uint32_t state = (index + 1) << FLAG_BITS | (here > there ? UPPER_CLASS : 0);
    uint32_t upward = there - here + (here > there ? axis->side : 0);
    uint32_t count = 0;
    if (2 * upward <= axis->side)
        hops[count++] = torus_hop(axis, state, at.virtual_channels);
    if (2 * upward >= axis->side)
        hops[count++] = torus_hop(axis, state | DOWNWARD, at.virtual_channels);
    return count;
}

/* In a ring of three or fewer no packet takes two links, so none waits within it. */
static uint32_t dimension_order_channels(const fw_net *net) {
    const fw_grid *grid = net->layout;
    for (uint32_t i = 0; grid->wraps && i < grid->axis_count; i++)
        if (grid->axes[i].side > 3)
            return 2;
    return 1;
}

const fw_routing fw_dimension_order = {
    {"dimension-order",
     "The shortest way in the first dimension, then in the next. On a torus, packets that cross a "
     "dateline have half of the virtual channels to themselves."},
    dimension_order_channels,
    dimension_order,
};
