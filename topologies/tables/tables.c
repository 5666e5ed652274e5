/* The `shortest-path` and `up-down` routings, from tables that breadth-first searches fill.
 *
 * Up/down routing is from Schroeder and others, "Autonet". Routers are ranked, and a link leads up
 * or down by the ranks of its ends. A route that never turns from down to up cannot close a cycle.
 * A shortest path may need such turns, and moves to the next class of virtual channels at each. */
#include "topologies/tables/tables.h"

#include "topologies/tables/search.h"

#include <assert.h>

enum { MOST_NAMED = 12 };

static_assert(2 * FW_MOST_TABLE_ROUTERS <= UINT16_MAX + 1, "a neighbour fits 16 bits");

/* Ranks routers by their distance from one root in each plane, so that each has a way up to it.
 * With `by_height`, the routers furthest from any node rank highest instead, which suits a tree
 * whose nodes are on its leaves. Sets the tables' `neighbours` by the ranks. */
static void rank_routers(fw_arena *arena, const fw_net *net, fw_route_tables *t,
                         const bool *has_nodes, bool by_height) {
    bool *seen = FW_NEW(arena, bool, net->routers);
    uint32_t *queue = FW_NEW(arena, uint32_t, net->routers);
    uint32_t *rank = FW_NEW(arena, uint32_t, net->routers); /* lower is higher up */
    uint32_t count = 0;
    for (uint32_t router = 0; router < net->routers; router++) {
        seen[router] = has_nodes[router] && (by_height || count == fw_net_plane_of(net, router));
        if (seen[router])
            queue[count++] = router;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t router = queue[i];
        rank[router] = by_height ? net->routers - i : i;
        for (uint32_t link = net->first_port[router]; link < net->first_port[router + 1]; link++) {
            uint32_t next = net->links[link].to;
            if (next != FW_NONE && !seen[next]) {
                seen[next] = true;
                queue[count++] = next;
            }
        }
    }
    for (uint32_t router = 0; router < net->routers; router++) {
        for (uint32_t link = net->first_port[router]; link < net->first_port[router + 1]; link++) {
            uint32_t next = net->links[link].to == FW_NONE ? router : net->links[link].to;
            t->neighbours[link] = (uint16_t)(2 * next + (rank[next] > rank[router]));
        }
    }
}

/* Names the working nodes outside the largest set of their plane that can all reach each other. */
static bool refuse_split(fw_context *context, const fw_net *net, fw_route_tables *t,
                         const bool *has_nodes) {
    fw_arena *arena = &context->arena;
    if (t->is_up_down) {
        t->is_up_down = false;
        fw_fill_rows(arena, net, t);
    }
    /* For each router, the lowest router of those that it can both reach and be reached from. */
    uint32_t *part = FW_NEW(arena, uint32_t, net->routers);
    for (uint32_t router = 0; router < net->routers; router++)
        while (has_nodes[router] &&
               !(has_nodes[part[router]] && t->rows[router][part[router]].links != FW_UNREACHED &&
                 t->rows[part[router]][router].links != FW_UNREACHED))
            part[router]++;
    uint32_t *sizes = FW_NEW(arena, uint32_t, net->routers);
    uint32_t *largest = FW_NEW(arena, uint32_t, net->planes);
    for (uint32_t router = net->routers; router--;)
        largest[fw_net_plane_of(net, router)] = router;
    for (uint32_t endpoint = 0; endpoint < net->endpoints; endpoint++) {
        uint32_t home = fw_net_home_of(net, endpoint);
        uint32_t *own = &largest[fw_net_plane_of(net, home)];
        if (has_nodes[home] && ++sizes[part[home]] > sizes[*own])
            *own = part[home];
    }
    fw_text names = {0};
    uint32_t count = 0;
    for (uint32_t endpoint = 0; endpoint < net->endpoints; endpoint++) {
        uint32_t home = fw_net_home_of(net, endpoint);
        if (has_nodes[home] && part[home] != largest[fw_net_plane_of(net, home)] &&
            fw_net_has_endpoint(net, endpoint) && count++ < MOST_NAMED)
            fw_append(arena, &names, "%s%s", names.count ? ", " : "",
                      fw_net_endpoint_name(arena, net, endpoint));
    }
    if (count == 0)
        return fw_refuse(context, "machine.routing",
                         "with links that go one way, up-down routing does not join all the nodes; "
                         "use shortest-path");
    if (count > MOST_NAMED)
        fw_append(arena, &names, " and %u more", count - MOST_NAMED);
    return fw_refuse(context, net->failed_routers ? "machine.faults" : "machine.topology",
                     "the network is split, and these nodes are unreachable: %s; %s", names.items,
                     net->failed_routers ? "fail fewer links, or fail these nodes' routers too"
                                         : "add links to join them");
}

/* Returns whether every node reaches every other. */
static bool fill_rows(fw_arena *arena, fw_net *net, fw_route_tables *t) {
    fw_search_summary found = fw_fill_rows(arena, net, t);
    if (!found.joins_all)
        return false;
    net->diameter = found.most_links;
    net->channel_classes = t->classes = found.most_turns + 1;
    return true;
}

static void make_rows(fw_arena *arena, const fw_net *net, fw_route_tables *t,
                      const bool *has_nodes) {
    FW_SPAN(span, arena, .activity = "memory for routing tables", .total = net->routers);
    for (uint32_t router = 0; router < net->routers; router++) {
        fw_span_reach(span, router);
        t->rows[router] = has_nodes[router] ? FW_NEW(arena, fw_table_entry, net->routers) : NULL;
    }
}

static bool prepare(fw_context *context, fw_net *net, bool shortest) {
    fw_arena *arena = &context->arena;
    if (net->routers > FW_MOST_TABLE_ROUTERS)
        return fw_refuse(
            context, net->failed_routers ? "machine.faults" : "machine.topology",
            "this network needs routing tables, which are limited to %d routers, and it "
            "has %u; make it smaller",
            FW_MOST_TABLE_ROUTERS, net->routers);
    fw_route_tables *t = FW_NEW(arena, fw_route_tables, 1);
    *t = (fw_route_tables){.is_up_down = !shortest,
                           .neighbours = FW_NEW(arena, uint16_t, net->first_injection),
                           .rows = FW_NEW(arena, fw_table_entry *, net->routers)};
    const bool *has_nodes = fw_routers_with_nodes(arena, net);
    bool has_heights = false;
    for (const fw_link *link = net->links; link < net->links + net->first_injection; link++)
        has_heights |= link->type != FW_NONE && !has_nodes[link->to];
    make_rows(arena, net, t, has_nodes);
    net->tables = t;
    bool is_tree = false;
    if (has_heights) {
        rank_routers(arena, net, t, has_nodes, true);
        is_tree = fill_rows(arena, net, t) && net->channel_classes == 1;
    }
    if (!is_tree) {
        rank_routers(arena, net, t, has_nodes, false);
        if (!fill_rows(arena, net, t))
            return refuse_split(context, net, t, has_nodes);
    }
    if (shortest && net->class_limit)
        fw_balance_routes(arena, net, t, is_tree);
    return true;
}

static bool prepare_shortest(fw_context *context, const fw_routing *self, fw_net *net) {
    (void)self;
    return prepare(context, net, true);
}

static bool prepare_up_down(fw_context *context, const fw_routing *self, fw_net *net) {
    (void)self;
    return prepare(context, net, false);
}

/* Fills in a hop to a neighbour that is one link nearer to the target. Returns false if the packet
 * has too few turns left for that way. */
static inline bool take_shortest(const fw_route_tables *t, const fw_position *at,
                                 uint32_t neighbour, fw_hop *hop) {
    const fw_table_entry *row = t->rows[at->target];
    uint32_t down = neighbour & FW_DESCENDING;
    uint32_t state = fw_state_after(at->state, down);
    if (row[neighbour / 2].cost[down] + state / 2 - at->state / 2 >
        fw_turns_left(t, row[at->router], at->state))
        return false;
    uint32_t own = fw_channel_class(at->virtual_channels, t->classes, state / 2);
    /* Nothing follows the last hop, so it may take the higher classes too. */
    uint32_t from_own_up = fw_first_channels(at->virtual_channels) & (own | -own);
    *hop = (fw_hop){.port = hop->port,
                    .virtual_channels = neighbour / 2 == at->target ? from_own_up : own,
                    .state = state};
    return true;
}

/* A bit for each of the first 64 of `count` neighbours, which is set if it is `links` from the
 * row's target. No branch depends on the tables. */
static uint64_t ports_at_distance(const fw_table_entry *row, const uint16_t *neighbours,
                                  uint32_t count, uint32_t links) {
    uint64_t ports = 0;
    for (uint32_t port = FW_MIN(count, 64); port--;)
        ports = 2 * ports + (row[neighbours[port] / 2].links == links);
    return ports;
}

static uint32_t route_shortest(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_route_tables *t = net->tables;
    const fw_table_entry *row = t->rows[at.target];
    const uint16_t *neighbours = t->neighbours + net->first_port[at.router];
    uint32_t ports = net->first_port[at.router + 1] - net->first_port[at.router];
    uint32_t avoided = t->avoided ? t->avoided[at.target][at.router] : 0;
    uint32_t count = 0;
    bool has_wanted = false;
    for (uint32_t first = 0; first < ports; first += 64) {
        uint64_t nearer =
            ports_at_distance(row, neighbours + first, ports - first, row[at.router].links - 1U);
        for (; nearer && count < FW_MOST_HOPS; nearer &= nearer - 1, avoided >>= 1) {
            fw_hop hop = {.port = first + (uint32_t)__builtin_ctzll(nearer)};
            bool is_wanted = !(avoided & 1);
            if ((has_wanted && !is_wanted) || !take_shortest(t, &at, neighbours[hop.port], &hop))
                continue;
            count = is_wanted && !has_wanted ? 0 : count;
            has_wanted = is_wanted;
            hops[count++] = hop;
        }
    }
    return count;
}

/* Fills in a hop to a neighbour, and returns whether it is on an up-down route of fewest links. */
static inline bool take_up_down(const fw_table_entry *row, const fw_position *at,
                                uint32_t neighbour, fw_hop *hop) {
    uint32_t down = neighbour & FW_DESCENDING;
    *hop = (fw_hop){.port = hop->port,
                    .virtual_channels = fw_first_channels(at->virtual_channels),
                    .state = down};
    return (down >= at->state) &
           (row[neighbour / 2].cost[down] + 1 == row[at->router].cost[at->state]);
}

static uint32_t route_up_down(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_route_tables *t = net->tables;
    const fw_table_entry *row = t->rows[at.target];
    const uint16_t *neighbours = t->neighbours + net->first_port[at.router];
    uint32_t ports = net->first_port[at.router + 1] - net->first_port[at.router];
    uint32_t count = 0;
    for (uint32_t port = 0; port < ports && count < FW_MOST_HOPS; port++) {
        hops[count].port = port;
        count += take_up_down(row, &at, neighbours[port], &hops[count]);
    }
    return count;
}

bool fw_tables_allow(const fw_net *net, const fw_position *at, fw_hop *hop) {
    const fw_route_tables *t = net->tables;
    const fw_table_entry *row = t->rows[at->target];
    uint32_t link = net->first_port[at->router] + hop->port;
    if (link >= net->first_port[at->router + 1])
        return false;
    uint32_t neighbour = t->neighbours[link];
    return t->is_up_down ? take_up_down(row, at, neighbour, hop)
                         : row[neighbour / 2].links + 1 == row[at->router].links &&
                               take_shortest(t, at, neighbour, hop);
}

const fw_routing fw_shortest_path = {
    .about = {.name = "shortest-path",
              .summary = "From tables: at random among shortest paths that balance the links, with "
                         "as many classes of virtual channels as keep them free of deadlock."},
    .route = route_shortest,
    .orders_channels = true,
    .prepare = prepare_shortest,
    .tables_key = fw_hash_link_rates,
};

const fw_routing fw_up_down = {
    .about = {.name = "up-down",
              .summary =
                  "From tables: up a ranking of the routers, then down. One virtual channel is "
                  "enough, but paths "
                  "can be longer."},
    .route = route_up_down,
    .orders_channels = true,
    .prepare = prepare_up_down,
    .tables_key = fw_hash_link_rates,
};
