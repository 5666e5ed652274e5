/* The routing functions of meshes, tori and hypercubes: dimension order with datelines, O1TURN,
 * ROMM, the negative-first and odd-even turn models, and minimal adaptive routing with escape
 * channels. */
#include "topologies/grid.h"

/* In dimension order on a torus, a packet picks its direction and class as it enters a dimension,
 * and keeps them in its state. */
enum { DOWNWARD = 1, UPPER_CLASS = 2, FLAG_BITS = 2 };
/* The bits of a set of directions along an axis. */
enum { UP = 1, DOWN = 2 };

/* A dimension in which a packet has yet to move. */
typedef struct {
    const fw_axis *axis;
    uint32_t index, here, there;
    uint32_t directions; /* the directions that are shortest */
} axis_offset;

static inline axis_offset offset_along(const fw_grid *grid, fw_position at, uint32_t index) {
    const fw_axis *axis = &grid->axes[index];
    axis_offset s = {.axis = axis,
                     .index = index,
                     .here = fw_coordinate(axis, grid->positions[at.router]),
                     .there = fw_coordinate(axis, grid->positions[at.target]),
                     .directions = UP};
    uint32_t upward = s.there - s.here + (s.here > s.there ? axis->side : 0);
    if (!grid->wraps)
        s.directions = s.here > s.there ? DOWN : UP;
    else if (!grid->one_way)
        s.directions = (2 * upward <= axis->side ? UP : 0) | (2 * upward >= axis->side ? DOWN : 0);
    return s;
}

/* The lowest dimension in which the packet has yet to move. `unfinished` is the exclusive or of two
 * packed positions, and must not be zero. */
static inline axis_offset lowest_offset(const fw_grid *grid, fw_position at, uint64_t unfinished) {
    return offset_along(grid, at, grid->axis_of_bit[__builtin_ctzll(unfinished)]);
}

static uint64_t difference(const fw_grid *grid, fw_position at) {
    return grid->positions[at.router] ^ grid->positions[at.target];
}

/* The dateline of a ring is the link between its last router and its first. */
static bool dateline_ahead(const axis_offset *s, uint32_t downward) {
    return (s->here > s->there) != downward;
}

/* Writes the hops `up` and `down`, with their ports, for those of the directions that are set, and
 * returns their number. A branch on a packet's direction would be mispredicted half the time, so it
 * may write one hop more. */
static inline uint32_t hops_along(const fw_axis *axis, uint32_t directions, fw_hop up, fw_hop down,
                                  fw_hop *hops) {
    up.port = axis->ports[0];
    down.port = axis->ports[1];
    hops[0] = up;
    hops[directions & UP] = down;
    return (directions & UP) + directions / DOWN;
}

/* With faults, the tables give each ring's one broken link by its lower end, for each axis and
 * router. A packet goes whichever way round does not cross it. */
static uint32_t unbroken_directions(const fw_net *net, const axis_offset *s, uint32_t router) {
    uint32_t cut = ((const uint32_t *)net->tables)[s->index * net->routers + router];
    if (cut == FW_NONE)
        return s->directions;
    uint32_t side = s->axis->side;
    return cut + (cut < s->here ? side : 0) < s->there + (s->there < s->here ? side : 0) ? DOWN
                                                                                         : UP;
}

/* Packets that will cross the dateline use one class of virtual channels, and the rest use the
 * other. The second class never uses that link, and the first never reaches the link opposite, so
 * neither can close a cycle. Going one way only, a packet changes class at the dateline instead. */
static inline uint32_t in_dimension_order(const fw_net *net, fw_position at, uint32_t classes,
                                          fw_hop hops[FW_MOST_HOPS]) {
    const fw_grid *grid = net->layout;
    axis_offset s = lowest_offset(grid, at, difference(grid, at));
    uint32_t state = (s.index + 1) << FLAG_BITS | (s.here > s.there ? UPPER_CLASS : 0);
    if (!grid->wraps || grid->one_way) {
        uint32_t index = grid->wraps && s.here > s.there;
        hops[0] =
            (fw_hop){.port = s.axis->ports[s.directions == DOWN],
                     .virtual_channels = fw_channel_class(at.virtual_channels, classes, index)};
        return 1;
    }
    if (at.state >> FLAG_BITS == s.index + 1) {
        state = at.state & ~(uint32_t)DOWNWARD;
        s.directions = at.state & DOWNWARD ? DOWN : UP;
    } else if (net->tables) {
        s.directions = unbroken_directions(net, &s, at.router);
    }
    uint32_t channels = fw_channel_class(at.virtual_channels, classes, state & UPPER_CLASS ? 1 : 0);
    fw_hop up = {.virtual_channels = channels, .state = state};
    fw_hop down = {.virtual_channels = channels, .state = state | DOWNWARD};
    return hops_along(s.axis, s.directions, up, down, hops);
}

/* Repeats the hops for each further set of parallel links. */
static inline uint32_t on_every_link(const fw_grid *grid, uint32_t count, fw_hop *hops) {
    for (uint32_t i = count; i < count * grid->parallel; i++) {
        hops[i] = hops[i - count];
        hops[i].port += grid->ports;
    }
    return count * grid->parallel;
}

static uint32_t dimension_order(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_grid *grid = net->layout;
    return grid->wraps ? on_every_link(grid, in_dimension_order(net, at, 2, hops), hops)
                       : in_dimension_order(net, at, 1, hops);
}

static fw_hop hop_along(const axis_offset *s, uint32_t channels, uint32_t state) {
    return (fw_hop){.port = s->axis->ports[s->directions == DOWN],
                    .virtual_channels = channels,
                    .state = state};
}

static uint32_t o1turn(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_grid *grid = net->layout;
    uint64_t unfinished = difference(grid, at);
    const int bits[] = {__builtin_ctzll(unfinished), 63 - __builtin_clzll(unfinished)};
    uint32_t count = 0;
    for (uint32_t order = 0; order < 2; order++) {
        if (!fw_o1turn_allows(at, order))
            continue;
        axis_offset s = offset_along(grid, at, grid->axis_of_bit[bits[order]]);
        hops[count++] = fw_o1turn_hop(at, order, s.axis->ports[s.directions == DOWN]);
    }
    return count;
}

/* Two-phase ROMM, of Nesson and Johnsson: a random router in the minimal quadrant, which is the box
 * between the packet's two ends. */
static uint32_t in_minimal_quadrant(const fw_head *head) {
    const fw_grid *grid = head->net->layout;
    uint32_t router = 0;
    for (uint32_t i = 0; i < grid->axis_count; i++) {
        axis_offset s = offset_along(grid, head->at, i);
        uint32_t side = s.axis->side;
        bool down = s.directions == (UP | DOWN)
                        ? fw_head_draw(head, fw_detour_draw(0, 2 * i + 1), 2)
                        : s.directions == DOWN;
        uint32_t length = (side + (down ? s.here - s.there : s.there - s.here)) % side;
        uint32_t steps = fw_head_draw(head, fw_detour_draw(0, 2 * i), length + 1);
        router += (s.here + (down ? side - steps : steps)) % side * s.axis->stride;
    }
    return head->net->has_nodes[router] ? router : FW_NONE;
}

_Static_assert(2 * FW_MOST_DIMENSIONS <= FW_MOST_DETOUR_DRAWS, "ROMM draws twice in a dimension");

/* Returns false if the ring has another broken link already. */
static bool mark_cut(const fw_axis *axis, uint32_t *cuts, uint32_t router) {
    uint32_t here = router / axis->stride % axis->side;
    if (cuts[router] != FW_NONE)
        return false;
    for (uint32_t i = 0; i < axis->side; i++)
        cuts[router - here * axis->stride + i * axis->stride] = here;
    return true;
}

/* Dimension order survives one broken link in each ring of a two-way torus, by going the other way
 * round. Returns false if the network or its faults do not allow that. */
static bool go_the_other_way_round(fw_arena *arena, fw_net *net) {
    const fw_grid *grid = net->layout;
    if (!grid->wraps || grid->one_way || grid->parallel > 1)
        return false;
    uint32_t *cuts = FW_NEW(arena, uint32_t, grid->axis_count * net->routers);
    for (uint32_t i = 0; i < grid->axis_count * net->routers; i++)
        cuts[i] = FW_NONE;
    uint32_t diameter = net->diameter;
    for (uint32_t index = 0; index < grid->axis_count; index++) {
        const fw_axis *axis = &grid->axes[index];
        bool broken = false;
        for (uint32_t router = 0; router < net->routers; router++) {
            if (net->links[net->first_port[router] + axis->ports[0]].type != FW_NONE)
                continue;
            if (!mark_cut(axis, cuts + index * net->routers, router))
                return false;
            broken = true;
        }
        diameter += broken ? axis->side - 1 - axis->side / 2 : 0;
    }
    net->tables = cuts;
    net->diameter = diameter;
    return true;
}

/* Writes a hop like `model` for each shortest direction, of those wanted, in every dimension. */
static inline uint32_t every_shortest_hop(const fw_grid *grid, fw_position at, uint32_t wanted,
                                          fw_hop model, fw_hop *restrict hops) {
    uint32_t count = 0;
    for (uint64_t unfinished = difference(grid, at); unfinished;) {
        axis_offset s = lowest_offset(grid, at, unfinished);
        unfinished &= ~((uint64_t)s.axis->mask << s.axis->shift);
        count += hops_along(s.axis, s.directions & wanted, model, model, hops + count);
    }
    return count;
}

/* The negative-first turn model of Glass and Ni, "The Turn Model for Adaptive Routing". */
static uint32_t negative_first(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    fw_hop model = {.virtual_channels = fw_first_channels(at.virtual_channels)};
    uint32_t count = every_shortest_hop(net->layout, at, DOWN, model, hops);
    return count ? count : every_shortest_hop(net->layout, at, UP, model, hops);
}

/* The turn model of Chiu, "The Odd-Even Turn Model for Adaptive Routing", in the first two
 * dimensions; any others follow in order. A packet that goes up the first dimension may not turn in
 * an even column, and none may turn to go down it in an odd one. The state says whether the packet
 * has left its first column. */
static uint32_t odd_even(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_grid *grid = net->layout;
    uint32_t all = fw_first_channels(at.virtual_channels);
    axis_offset x = lowest_offset(grid, at, difference(grid, at));
    axis_offset y = offset_along(grid, at, grid->axis_count > 1);
    bool along = true;
    bool across = x.index == 0 && grid->axis_count > 1 && y.here != y.there;
    if (across && x.directions == UP) {
        across = x.here % 2 || !at.state;
        along = x.there % 2 || x.there - x.here > 1;
    } else if (across) {
        across = x.here % 2 == 0;
    }
    uint32_t count = 0;
    if (along)
        hops[count++] = hop_along(&x, all, 1);
    if (across)
        hops[count++] = hop_along(&y, all, at.state);
    return count;
}

/* Minimal adaptive routing after Duato, "A New Theory of Deadlock-Free Adaptive Routing in Wormhole
 * Networks". The escape channels are the first virtual channel, or the first two where there are
 * datelines, and are routed in dimension order. A packet may return from them to the adaptive
 * channels. With no virtual channel to spare, there is no escape. */
static uint32_t adaptive(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_grid *grid = net->layout;
    uint32_t escapes = grid->has_long_ring ? 2 : 1;
    uint32_t all = fw_first_channels(at.virtual_channels);
    if (at.virtual_channels <= escapes)
        return on_every_link(
            grid, every_shortest_hop(grid, at, UP | DOWN, (fw_hop){.virtual_channels = all}, hops),
            hops);
    fw_hop model = {.virtual_channels = all & ~fw_first_channels(escapes), .adaptive = true};
    uint32_t count = every_shortest_hop(grid, at, UP | DOWN, model, hops);
    axis_offset s = lowest_offset(grid, at, difference(grid, at));
    fw_hop up = {.virtual_channels = 1U + (grid->has_long_ring & dateline_ahead(&s, 0))};
    fw_hop down = {.virtual_channels = 1U + (grid->has_long_ring & dateline_ahead(&s, 1))};
    count += hops_along(s.axis, s.directions, up, down, hops + count);
    return on_every_link(grid, count, hops);
}

const fw_routing fw_dimension_order = {
    .about =
        {.name = "dimension-order",
         .summary =
             "Packets take the shortest way in the first dimension, then in the next. On a torus, "
             "those that cross a dateline have half of the virtual channels to themselves."},
    .route = dimension_order,
    .orders_channels = true,
    .avoid_faults = go_the_other_way_round,
};

const fw_routing fw_o1turn = {
    .about = FW_O1TURN_ABOUT, .route = o1turn, .orders_channels = true, .further_classes = 1};

const fw_routing fw_adaptive_o1turn = {.about = FW_ADAPTIVE_O1TURN_ABOUT,
                                       .route = o1turn,
                                       .orders_channels = true,
                                       .further_classes = 1,
                                       .adaptive = true};

const fw_routing fw_romm = {
    .about = {.name = "romm",
              .summary = "In dimension order to a router drawn from the box between source and "
                         "destination, and from there on."},
    .route = dimension_order,
    .orders_channels = true,
    .detour = FW_OWN_DETOUR,
    .intermediate = in_minimal_quadrant,
    .avoid_faults = go_the_other_way_round};

const fw_routing fw_odd_even = {
    .about = {.name = "odd-even",
              .summary = "A turn model that forbids other turns in odd columns than in even ones. "
                         "Packets take the least loaded link that it allows."},
    .route = odd_even,
    .orders_channels = true,
    .adaptive = true};

const fw_routing fw_negative_first = {
    .about = {.name = "negative-first",
              .summary = "A turn model: all hops towards lower coordinates, then the rest, each by "
                         "the least loaded link."},
    .route = negative_first,
    .orders_channels = true,
    .adaptive = true};

const fw_routing fw_grid_adaptive = {
    .about = {.name = "adaptive",
              .summary = "Packets take any shortest way, by the least loaded link, with escape "
                         "channels in dimension order."},
    .route = adaptive,
    .adaptive = true,
    .has_escape = true};
