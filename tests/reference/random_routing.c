/* Draws a routing as a table. Only a packet in state zero may stray from the shortest paths, and no
 * hop leads back to that state, so every leg ends; a routing that keeps no state never strays.
 * Nothing is done to prevent deadlock. */
#include "tests/reference/builder.h"

#include <assert.h>

enum { MOST_REQUIRED = 3, MOST_ADAPTIVE = 3, STATES = 4 };

/* Routing states are multiples of this, so that they use all 32 bits. */
#define STATE_STEP (UINT32_MAX / (STATES - 1))

typedef struct {
    uint32_t count;
    fw_hop hops[MOST_REQUIRED + MOST_ADAPTIVE];
} route_entry;

typedef struct {
    route_entry entries[MOST_ROUTERS][MOST_ROUTERS][STATES]; /* by router, target and state */
} leg_table;

/* The legs' tables differ, so that a packet which is routed on the wrong leg goes astray. */
typedef struct {
    fw_routing routing;
    uint32_t virtual_channels;
    bool strays, masks;
    leg_table *direct, *detour, *undecided;
} route_table;

static uint32_t look_up_route(const fw_net *net, fw_position position, fw_hop hops[FW_MOST_HOPS]) {
    const route_table *table = net->layout;
    assert(position.router != position.target && position.state % STATE_STEP == 0);
    assert(position.virtual_channels == table->virtual_channels);
    const leg_table *leg = position.detouring   ? table->detour
                           : position.undecided ? table->undecided
                                                : table->direct;
    const route_entry *entry =
        &leg->entries[position.router][position.target][position.state / STATE_STEP];
    uint32_t start = table->routing.by_node ? position.destination : 0;
    for (uint32_t h = 0; h < entry->count; h++)
        hops[h] = entry->hops[(start + h) % entry->count];
    return entry->count;
}

/* Finds the distances between routers by the Bellman-Ford algorithm. */
static void measure_distances(builder *b) {
    const fw_net *net = &b->test->net;
    for (uint32_t target = 0; target < net->routers; target++) {
        for (uint32_t router = 0; router < net->routers; router++)
            b->distance[router][target] = router == target ? 0 : net->routers;
        for (uint32_t pass = 0; pass < net->routers; pass++)
            for (const fw_link *link = net->links; link < net->links + net->first_injection; link++)
                if (link->type != FW_NONE)
                    b->distance[link->from][target] =
                        FW_MIN(b->distance[link->from][target], b->distance[link->to][target] + 1);
    }
}

static uint32_t draw_port(builder *b, uint32_t router, uint32_t target, bool may_stray) {
    const fw_net *net = &b->test->net;
    for (;;) {
        uint32_t port = below(b, b->ports);
        const fw_link *link = &net->links[net->first_port[router] + port];
        if (link->type == FW_NONE)
            continue;
        bool closer = b->distance[link->to][target] < b->distance[router][target];
        if (closer || may_stray) {
            note(b, FW_CASE_STRAYING, !closer);
            return port;
        }
    }
}

/* Ports and virtual channels are drawn freely, so adaptive and other candidates may share both. */
static route_entry draw_entry(builder *b, const route_table *table, uint32_t router,
                              uint32_t target, bool may_stray) {
    bool has_escape = table->routing.has_escape;
    uint32_t all = fw_first_channels(table->virtual_channels);
    uint32_t adaptive = has_escape ? between(b, 0, MOST_ADAPTIVE) : 0;
    route_entry entry = {.count = adaptive + between(b, 1, MOST_REQUIRED)};
    for (uint32_t h = 0; h < entry.count; h++) {
        fw_hop *hop = &entry.hops[h];
        hop->port = draw_port(b, router, target, may_stray);
        hop->virtual_channels = table->masks ? between(b, 1, all) : all;
        hop->state = has_escape ? 0 : between(b, 1, STATES - 1) * STATE_STEP;
        hop->adaptive = below(b, entry.count - h) < adaptive;
        adaptive -= hop->adaptive;
        hop->misroute = table->routing.misroutes && h > 0 && (hop[-1].misroute || one_in(b, 2));
        note(b, FW_CASE_ROUTE_CHOICE, hop->port != entry.hops[0].port);
        note(b, FW_CASE_NARROW_MASK, hop->virtual_channels != all);
    }
    return entry;
}

static leg_table *draw_leg(builder *b, const route_table *table) {
    fw_net *net = &b->test->net;
    leg_table *leg = FW_NEW(b->arena, leg_table, 1);
    for (uint32_t router = 0; router < net->routers; router++)
        for (uint32_t target = 0; target < net->routers; target++) {
            if (router == target)
                continue;
            net->diameter = FW_MAX(net->diameter, b->distance[router][target] + table->strays);
            for (uint32_t state = 0; state < STATES; state++)
                leg->entries[router][target][state] =
                    draw_entry(b, table, router, target, table->strays && state == 0);
        }
    return leg;
}

static void draw_detours(builder *b, fw_routing *routing) {
    fw_case *test = b->test;
    routing->detour = one_in(b, 2)   ? FW_ALWAYS_DETOUR
                      : one_in(b, 3) ? FW_DETOUR_IF_PATH_BUSY
                                     : FW_DETOUR_IF_BUSY;
    routing->progressive = fw_is_ugal(routing) && one_in(b, 3);
    test->config.router.detour_candidates = one_in(b, 3) ? between(b, 2, 4) : below(b, 2);
    test->net.has_nodes = fw_routers_with_nodes(b->arena, &test->net);
    test->net.detours_to_groups = !one_in(b, 4);
    test->net.group_routers = between(b, 1, 3);
    bool several_groups = test->net.routers > test->net.group_routers;
    note(b, FW_CASE_GROUPS_OF_ONE, several_groups && test->net.group_routers == 1);
    note(b, FW_CASE_GROUPS_OF_TWO, several_groups && test->net.group_routers == 2);
    note(b, FW_CASE_GROUPS_OF_THREE, several_groups && test->net.group_routers == 3);
}

void fw_case_draw_routing(builder *b) {
    route_table *table = FW_NEW(b->arena, route_table, 1);
    fw_routing *routing = &table->routing;
    *routing = (fw_routing){.about = {.name = "table", .summary = "Random routes."},
                            .route = look_up_route};
    routing->adaptive = one_in(b, 2);
    routing->prefers_first = routing->adaptive && one_in(b, 4);
    routing->hashes_flows = !routing->adaptive && one_in(b, 3);
    note(b, FW_CASE_HASHED_FLOWS, routing->hashes_flows);
    for (size_t i = 0; i < FW_LINK_CLASSES; i++)
        b->test->config.detour_threshold[i] = one_in(b, 2) ? 0 : between(b, 1, 6);
    routing->by_node = one_in(b, 4);
    if (one_in(b, 2))
        draw_detours(b, routing);
    else
        routing->has_escape = one_in(b, 2);
    routing->misroutes =
        !routing->detour && !routing->has_escape && !routing->by_node && one_in(b, 3);
    note(b, FW_CASE_ROUTES_BY_NODE, routing->by_node);

    table->virtual_channels = fw_routed_channels(&b->test->config);
    table->strays = !routing->has_escape && one_in(b, 2);
    table->masks = !one_in(b, routing->has_escape ? 4 : 2);
    measure_distances(b);
    table->direct = draw_leg(b, table);
    if (routing->detour != FW_NO_DETOUR)
        table->detour = draw_leg(b, table);
    if (fw_is_ugal(routing))
        table->undecided = draw_leg(b, table);
    b->test->net.layout = table;
    b->test->config.routing = routing;
}
