/* Sizing the fat trees, dragonflies and grids that switches of one radix can make. */
#include "commands/plan/shapes.h"

#include <math.h>
#include <string.h>

enum { MOST_GRID_DIMENSIONS = 3, MOST_PARALLEL_LINKS = 32 };

static uint32_t divide_up(uint32_t a, uint32_t b) {
    return (a + b - 1) / b;
}

static void add_tapers(fw_arena *arena, const fw_shape_limits *s, uint32_t planes, bool rails,
                       fw_shapes *shapes) {
    const char *in_name = planes > 1 ? fw_format(arena, "%u-planes-", planes) : "";
    const char *in_keys = planes > 1 ? fw_format(arena, ", planes: %u", planes) : "";
    for (size_t i = 0; i < s->tapers.count; i++) {
        double taper = ((const double *)s->tapers.items)[i];
        fw_shape shape = {
            .name = fw_format(arena, "%s%s%gto1", in_name, rails ? "rails-" : "", taper),
            .keys = fw_format(arena, "nodes: %u, radix: %u, taper: %.9g%s%s", s->nodes, s->radix,
                              taper, rails ? ", rails: true" : "", in_keys),
            .slots = s->nodes,
            .has_rails = rails,
            .planes = planes};
        FW_PUSH(arena, *shapes, shape);
    }
}

/* Rails need a node to have several adapters in a plane. */
static fw_shapes fat_trees(fw_arena *arena, const fw_shape_limits *s) {
    const int64_t usual[] = {1, s->channels};
    const int64_t *planes = s->planes.count ? s->planes.items : usual;
    size_t count = s->planes.count ? s->planes.count : 1 + (s->channels > 1);
    fw_shapes shapes = {0};
    for (size_t i = 0; i < count; i++)
        for (uint32_t rails = 0; rails <= (s->channels > planes[i]); rails++)
            add_tapers(arena, s, (uint32_t)planes[i], rails, &shapes);
    return shapes;
}

/* The dragonflies to try, in eighths of the radix: terminal ports (p), global ports (h), and the
 * most routers in a group (a). The first is the balanced one, a = 2p = 2h, of Kim, Dally, Scott and
 * Abts. */
static const struct {
    uint32_t nodes, global, group;
} dragonfly_ports[] = {{.nodes = 2, .global = 2, .group = 4},
                       {.nodes = 2, .global = 1, .group = 2},
                       {.nodes = 3, .global = 2, .group = 3},
                       {.nodes = 4, .global = 2, .group = 2},
                       {.nodes = 4, .global = 1, .group = 2}};

static fw_shapes dragonflies(fw_arena *arena, const fw_shape_limits *s) {
    fw_shapes shapes = {0};
    for (size_t i = 0; i < FW_COUNT_OF(dragonfly_ports); i++) {
        uint32_t each = s->radix * dragonfly_ports[i].nodes / 8 / s->channels;
        uint32_t global = s->radix * dragonfly_ports[i].global / 8;
        if (!each || !global)
            continue;
        uint32_t routers = divide_up(s->nodes, each);
        uint32_t groups = FW_MAX(divide_up(routers, s->radix * dragonfly_ports[i].group / 8), 2);
        uint32_t size = divide_up(routers, groups);
        each = divide_up(s->nodes, size * groups);
        fw_shape shape = {
            .name = fw_format(arena, "%ux%ux%u-g%u", groups, size, each, global),
            .keys = fw_format(
                arena, "nodes_per_router: %u, routers_per_group: %u, global_links: %u, groups: %u",
                each, size, global, groups),
            .slots = each * size * groups};
        FW_PUSH(arena, shapes, shape);
    }
    return shapes;
}

/* Leaves are tapered 1:1, 2:1 and 3:1. A spine has as many global links as leaves, so a group has
 * at most half as many leaves as a switch has ports. */
static fw_shapes dragonflies_plus(fw_arena *arena, const fw_shape_limits *s) {
    enum { MOST_TAPER = 3 };
    fw_shapes shapes = {0};
    for (uint32_t taper = 1; taper <= MOST_TAPER; taper++) {
        uint32_t each = s->radix / (taper + 1) * taper / s->channels;
        if (!each)
            continue;
        uint32_t leaves = divide_up(s->nodes, each);
        uint32_t groups = FW_MAX(divide_up(leaves, s->radix / 2), 2);
        uint32_t size = divide_up(leaves, groups);
        each = divide_up(s->nodes, size * groups);
        uint32_t spines = divide_up(each * s->channels, taper);
        fw_shape shape = {
            .name = fw_format(arena, "%ux%ux%u-s%u", groups, size, each, spines),
            .keys = fw_format(
                arena,
                "nodes_per_router: %u, leaves_per_group: %u, spines_per_group: %u, groups: %u",
                each, size, spines, groups),
            .slots = each * size * groups};
        FW_PUSH(arena, shapes, shape);
    }
    return shapes;
}

/* The fewest routers, of at least `wanted`, in a grid whose sides rise from at least `least` to at
 * most `most`; or FW_NONE. The most even grid wins a tie. */
static uint32_t smallest_grid(uint32_t wanted, uint32_t dimensions, uint32_t least, uint32_t most,
                              uint32_t *sides) {
    if (dimensions == 1) {
        sides[0] = FW_MAX(wanted, least);
        return sides[0] <= most ? sides[0] : FW_NONE;
    }
    uint32_t best = FW_NONE;
    for (uint32_t side = least;
         side <= most && pow(side - 1, dimensions) < FW_MAX(wanted, pow(least, dimensions));
         side++) {
        uint32_t rest[MOST_GRID_DIMENSIONS] = {0};
        uint32_t routers = smallest_grid(divide_up(wanted, side), dimensions - 1, side,
                                         FW_MIN(most, 2 * side), rest);
        if (routers == FW_NONE || routers * side > best)
            continue;
        best = routers * side;
        sides[0] = side;
        memcpy(sides + 1, rest, (dimensions - 1) * sizeof *sides);
    }
    return best;
}

/* `node_eighths` is the share of a switch's ports that go to nodes, in eighths. */
static const struct {
    fw_family family;
    uint32_t dimensions, node_eighths;
} grid_ports[] = {{.family = FW_TORI, .dimensions = 2, .node_eighths = 4},
                  {.family = FW_TORI, .dimensions = 3, .node_eighths = 4},
                  {.family = FW_TORI, .dimensions = 3, .node_eighths = 2},
                  {.family = FW_HYPERXES, .dimensions = 2, .node_eighths = 4},
                  {.family = FW_HYPERXES, .dimensions = 2, .node_eighths = 2},
                  {.family = FW_HYPERXES, .dimensions = 3, .node_eighths = 2}};

/* The ports that the nodes leave free are divided among a router's neighbours, as parallel links.
 */
static fw_shapes grids(fw_arena *arena, fw_family family, const fw_shape_limits *s) {
    fw_shapes shapes = {0};
    for (size_t i = 0; i < FW_COUNT_OF(grid_ports); i++) {
        uint32_t dimensions = grid_ports[i].dimensions;
        uint32_t each = FW_MAX(s->radix * grid_ports[i].node_eighths / 8 / s->channels, 1);
        uint32_t sides[MOST_GRID_DIMENSIONS] = {0};
        uint32_t routers = smallest_grid(divide_up(s->nodes, each), dimensions, 2, s->nodes, sides);
        if (grid_ports[i].family != family || routers > s->nodes)
            continue;
        each = divide_up(s->nodes, routers);
        uint32_t neighbours = 0;
        fw_text name = {0};
        fw_text list = {0};
        for (uint32_t d = 0; d < dimensions; d++) {
            neighbours += family == FW_TORI ? 2 : sides[d] - 1;
            fw_append(arena, &name, "%s%u", d ? "x" : "", sides[d]);
            fw_append(arena, &list, "%s%u", d ? ", " : "", sides[d]);
        }
        if (each * s->channels + neighbours > s->radix)
            continue;
        uint32_t parallel =
            FW_MIN((s->radix - each * s->channels) / FW_MAX(neighbours, 1), MOST_PARALLEL_LINKS);
        fw_shape shape = {.name = name.items,
                          .keys = fw_format(arena,
                                            "shape: [%s], nodes_per_router: %u, parallel_links: %u",
                                            list.items, each, parallel),
                          .slots = each * routers};
        FW_PUSH(arena, shapes, shape);
    }
    return shapes;
}

fw_shapes fw_shapes_of(fw_arena *arena, fw_family family, const fw_shape_limits *limits) {
    switch (family) {
    case FW_FAT_TREES:
        return fat_trees(arena, limits);
    case FW_DRAGONFLIES:
        return dragonflies(arena, limits);
    case FW_DRAGONFLIES_PLUS:
        return dragonflies_plus(arena, limits);
    default:
        return grids(arena, family, limits);
    }
}
