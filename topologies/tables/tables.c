/* The `shortest-path` and `up-down` routings, from tables that breadth-first searches fill.
 *
 * Up/down routing is from Schroeder and others, "Autonet". Routers are ranked, and a link leads up
 * or down by the ranks of its ends. A route that never turns from down to up cannot close a cycle.
 * A shortest path may need such turns, and moves to the next class of virtual channels at each. */
#include "topologies/tables/tables.h"

#include "topologies/tables/rows.h"

#include <string.h>

enum { MOST_NAMED = 12 };

/* The tables, with what the searches need. */
typedef struct {
    fw_route_tables routes;
    uint32_t *first_in; /* where each router's list starts in `senders`, and one past the last */
    uint32_t *senders;  /* for each router, the routers that have a link to it */
    uint32_t *queue;
} tables;

static void list_senders(fw_arena *arena, const fw_net *net, tables *t) {
    t->first_in = FW_NEW(arena, uint32_t, net->routers + 2);
    t->senders = FW_NEW(arena, uint32_t, net->first_injection);
    for (const fw_link *link = net->links; link < net->links + net->first_injection; link++)
        if (link->type != FW_NONE)
            t->first_in[link->to + 2]++;
    for (uint32_t router = 0; router < net->routers; router++)
        t->first_in[router + 2] += t->first_in[router + 1];
    for (const fw_link *link = net->links; link < net->links + net->first_injection; link++)
        if (link->type != FW_NONE)
            t->senders[t->first_in[link->to + 1]++] = link->from;
}

/* Fills a target's row for shortest paths. The search runs breadth first from the target against
 * the links, so a router's count of turns is final before it is passed on. Leaves the routers that
 * reach the target in the queue, nearest first, and returns their number. */
static uint32_t fill_shortest(const fw_net *net, tables *t, uint32_t target, fw_table_entry *row) {
    memset(row, 0xff, net->routers * sizeof *row);
    row[target] = (fw_table_entry){0};
    t->queue[0] = target;
    uint32_t count = 1;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = t->queue[i];
        for (uint32_t in = t->first_in[next]; in < t->first_in[next + 1]; in++) {
            uint32_t router = t->senders[in];
            fw_table_entry *e = &row[router];
            if (e->links == FW_UNREACHED) {
                e->links = (uint16_t)(row[next].links + 1);
                t->queue[count++] = router;
            }
            if (e->links != row[next].links + 1)
                continue;
            bool down = t->routes.rank[next] > t->routes.rank[router];
            e->cost[0] = FW_MIN(e->cost[0], row[next].cost[down]);
            e->cost[1] = (uint16_t)FW_MIN(e->cost[1], row[next].cost[down] + !down);
        }
    }
    return count;
}

/* Fills a target's row for up-down routing, by a backward breadth-first search over the pairs
 * (router, FW_DESCENDING bit) that leaves out every turn from down to up. */
static void fill_up_down(const fw_net *net, tables *t, uint32_t target, fw_table_entry *row) {
    memset(row, 0xff, net->routers * sizeof *row);
    row[target] = (fw_table_entry){0};
    uint32_t count = 0;
    t->queue[count++] = 2 * target;
    t->queue[count++] = 2 * target + FW_DESCENDING;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = t->queue[i] / 2;
        uint32_t down = t->queue[i] % 2;
        for (uint32_t in = t->first_in[next]; in < t->first_in[next + 1]; in++) {
            uint32_t router = t->senders[in];
            for (uint32_t bit = 0;
                 (t->routes.rank[next] > t->routes.rank[router]) == down && bit <= down; bit++) {
                if (row[router].cost[bit] != FW_UNREACHED)
                    continue;
                row[router].cost[bit] = (uint16_t)(row[next].cost[down] + 1);
                t->queue[count++] = 2 * router + bit;
            }
        }
    }
}

/* Ranks routers by their distance from one root in each plane, so that each has a way up to it.
 * With `by_height`, the routers furthest from any node rank highest instead, which suits a tree
 * whose nodes are on its leaves. */
static void rank_routers(fw_arena *arena, const fw_net *net, tables *t, const bool *has_nodes,
                         bool by_height) {
    bool *seen = FW_NEW(arena, bool, net->routers);
    uint32_t count = 0;
    for (uint32_t router = 0; router < net->routers; router++) {
        seen[router] = has_nodes[router] && (by_height || count == fw_net_plane_of(net, router));
        if (seen[router])
            t->queue[count++] = router;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t router = t->queue[i];
        t->routes.rank[router] = by_height ? net->routers - i : i;
        for (uint32_t link = net->first_port[router]; link < net->first_port[router + 1]; link++) {
            uint32_t next = net->links[link].to;
            if (next != FW_NONE && !seen[next]) {
                seen[next] = true;
                t->queue[count++] = next;
            }
        }
    }
}

/* Names the working nodes outside the largest set of their plane that can all reach each other. */
static bool refuse_split(fw_context *context, const fw_net *net, tables *t, const bool *has_nodes) {
    fw_arena *arena = &context->arena;
    for (uint32_t target = 0; target < net->routers; target++)
        if (has_nodes[target])
            fill_shortest(net, t, target, t->routes.rows[target]);
    /* For each router, the lowest router of those that it can both reach and be reached from. */
    uint32_t *part = FW_NEW(arena, uint32_t, net->routers);
    for (uint32_t router = 0; router < net->routers; router++)
        while (has_nodes[router] && !(has_nodes[part[router]] &&
                                      t->routes.rows[router][part[router]].links != FW_UNREACHED &&
                                      t->routes.rows[part[router]][router].links != FW_UNREACHED))
            part[router]++;
    uint32_t *sizes = FW_NEW(arena, uint32_t, net->routers);
    uint32_t *largest = FW_NEW(arena, uint32_t, net->planes);
    for (uint32_t plane = 0; plane < net->planes; plane++)
        largest[plane] = plane * (net->routers / net->planes);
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
static bool fill_rows(fw_arena *arena, fw_net *net, tables *t, const bool *has_nodes,
                      bool shortest) {
    uint32_t longest = 0;
    uint32_t turns = 0;
    FW_SPAN(span, arena, .activity = "routing tables", .total = net->routers);
    for (uint32_t target = 0; target < net->routers; target++) {
        fw_span_reach(span, target);
        fw_table_entry *row = t->routes.rows[target];
        if (row && shortest)
            fill_shortest(net, t, target, row);
        else if (row)
            fill_up_down(net, t, target, row);
        for (uint32_t source = 0; row && source < net->routers; source++) {
            if (!has_nodes[source] || !fw_net_same_plane(net, source, target))
                continue;
            if (row[source].cost[0] == FW_UNREACHED)
                return false;
            longest = FW_MAX(longest, shortest ? row[source].links : row[source].cost[0]);
            turns = FW_MAX(turns, shortest ? row[source].cost[0] : 0U);
        }
    }
    net->diameter = longest;
    net->channel_classes = t->routes.classes = turns + 1;
    return true;
}

static void make_rows(fw_arena *arena, const fw_net *net, tables *t, const bool *has_nodes) {
    FW_SPAN(span, arena, .activity = "memory for routing tables", .total = net->routers);
    for (uint32_t router = 0; router < net->routers; router++) {
        fw_span_reach(span, router);
        t->routes.rows[router] =
            has_nodes[router] ? FW_NEW(arena, fw_table_entry, net->routers) : NULL;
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
    tables *t = FW_NEW(arena, tables, 1);
    t->routes.rank = FW_NEW(arena, uint32_t, net->routers);
    t->routes.rows = FW_NEW(arena, fw_table_entry *, net->routers);
    t->queue = FW_NEW(arena, uint32_t, 2 * net->routers);
    list_senders(arena, net, t);
    const bool *has_nodes = fw_routers_with_nodes(arena, net);
    bool has_heights = false;
    for (uint32_t router = 0; router < net->routers; router++)
        has_heights |= !has_nodes[router] && t->first_in[router] < t->first_in[router + 1];
    make_rows(arena, net, t, has_nodes);
    net->tables = &t->routes;
    bool is_tree = false;
    if (has_heights) {
        rank_routers(arena, net, t, has_nodes, true);
        is_tree = fill_rows(arena, net, t, has_nodes, shortest) && net->channel_classes == 1;
    }
    if (!is_tree) {
        rank_routers(arena, net, t, has_nodes, false);
        if (!fill_rows(arena, net, t, has_nodes, shortest))
            return refuse_split(context, net, t, has_nodes);
    }
    if (shortest && net->class_limit)
        fw_balance_routes(arena, net, &t->routes, is_tree);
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

static uint32_t route_shortest(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_route_tables *t = net->tables;
    const fw_table_entry *row = t->rows[at.target];
    const fw_link *links = net->links + net->first_port[at.router];
    uint32_t ports = net->first_port[at.router + 1] - net->first_port[at.router];
    uint32_t was_down = at.state & FW_DESCENDING;
    uint32_t fewest_turns = row[at.router].cost[was_down];
    uint32_t turns_left = t->spends_classes && t->classes > at.state / 2 + fewest_turns
                              ? t->classes - 1 - at.state / 2
                              : fewest_turns;
    uint32_t avoided = t->avoided ? t->avoided[at.target][at.router] : 0;
    uint32_t count = 0;
    bool has_wanted = false;
    for (uint32_t port = 0; port < ports && count < FW_MOST_HOPS; port++) {
        uint32_t next = links[port].to;
        if (next == FW_NONE || row[next].links + 1 != row[at.router].links)
            continue;
        bool is_wanted = !(avoided & 1);
        avoided >>= 1;
        uint32_t down = t->rank[next] > t->rank[at.router];
        uint32_t turns = was_down && !down;
        uint32_t layer = at.state / 2 + turns;
        if (row[next].cost[down] + turns > turns_left || (has_wanted && !is_wanted))
            continue;
        count = is_wanted && !has_wanted ? 0 : count;
        has_wanted = is_wanted;
        uint32_t own = fw_channel_class(at.virtual_channels, t->classes, layer);
        /* Nothing follows the last hop, so it may take the higher classes too. */
        uint32_t from_own_up = fw_first_channels(at.virtual_channels) & (own | -own);
        hops[count++] = (fw_hop){.port = port,
                                 .virtual_channels = next == at.target ? from_own_up : own,
                                 .state = 2 * layer + down};
    }
    return count;
}

static uint32_t route_up_down(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_route_tables *t = net->tables;
    const fw_table_entry *row = t->rows[at.target];
    const fw_link *links = net->links + net->first_port[at.router];
    uint32_t ports = net->first_port[at.router + 1] - net->first_port[at.router];
    uint32_t count = 0;
    for (uint32_t port = 0; port < ports && count < FW_MOST_HOPS; port++) {
        uint32_t next = links[port].to;
        uint32_t down = next != FW_NONE && t->rank[next] > t->rank[at.router];
        if (next != FW_NONE && down >= at.state &&
            row[next].cost[down] + 1 == row[at.router].cost[at.state])
            hops[count++] = (fw_hop){.port = port,
                                     .virtual_channels = fw_first_channels(at.virtual_channels),
                                     .state = down};
    }
    return count;
}

const fw_routing fw_shortest_path = {
    .about = {.name = "shortest-path",
              .summary = "From tables: at random among shortest paths that balance the links, with "
                         "as many classes of virtual channels as keep them free of deadlock."},
    .route = route_shortest,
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
    .prepare = prepare_up_down,
    .tables_key = fw_hash_link_rates,
};
