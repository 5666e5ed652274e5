/* Measures hops, zero-load latency and channel loads along a routing's routes. For each
 * destination, the rest of the route from every stop is worked out backwards. The demand is then
 * pushed forwards, and split evenly wherever the routing offers a choice. */
#include "analysis/network/routes.h"

#include <math.h>
#include <string.h>

/* What a packet at a stop still has before it. */
typedef struct {
    double hops, head, tail; /* means */
    uint32_t longest;
    double flow;
} rest_of_route;

typedef struct {
    double weight, hops, time;
} sums;

/* The ends of what the nodes send by their adapters of one number (demand.h). */
typedef struct {
    double *senders; /* by home: the sum of its adapters' shares of their nodes' loads */
    /* By walk: how many nodes receive there, and their shares in the demand. */
    double *receivers, *shares;
} rail;

typedef struct {
    fw_walk walk;
    const fw_demand *demand;
    const fw_passage *passages;
    fw_passage hosts; /* the two host links, on average */
    uint32_t *home;   /* by router */
    /* How many draws of an endpoint fall on one that works: by home, and in all. */
    double *nodes;
    uint32_t working;
    /* For each walk: how many of those draws it stands for, and a list of their pairs. */
    double *receivers;
    rail *rails;
    uint32_t *first_pair, *next_pair; /* indices plus one; zero ends a list */
    double *sent;                     /* by home, to the present destination */
    FW_VECTOR(rest_of_route) stops;
    double *loads; /* by link */
    sums pairs, packets, detours, from_hub;
    double away; /* the weight of the packets that make a detour */
    /* Where detours end, by home. In a group that is the router by which they enter, so it depends
     * on the source. Row 0 is for all sources, and each further row for `row_routers` of them: one,
     * or a group if the network is large. Zero means that there are no further rows. */
    double *detour_ends;
    uint32_t row_routers;
    /* By home: the load that draws an intermediate router. NULL unless `loads` follow detours. */
    double *leaving;
    uint32_t diameter;
    uint32_t hub, hub_walk; /* its endpoint, and the walk to that */
    uint32_t longest_from_hub;
} measurement;

static void add_hosts(measurement *s) {
    const fw_net *net = s->walk.routed.net;
    const double *received = s->demand->received;
    double senders = 0;
    for (uint32_t endpoint = 0; endpoint < net->endpoints; endpoint++) {
        fw_passage in = s->passages[fw_net_injection(net, endpoint)];
        fw_passage out = s->passages[fw_net_ejection(net, endpoint)];
        uint32_t node = fw_net_node_of(net, endpoint);
        double share = fw_adapter_share(net, node, endpoint % net->adapters);
        double sends = share * s->demand->sent[node];
        senders += sends;
        s->hosts.head += sends * in.head + share * received[node] * out.head;
        s->hosts.tail += sends * fmax(in.tail, out.tail);
    }
    s->hosts = (fw_passage){.head = s->hosts.head / senders, .tail = s->hosts.tail / senders};
}

static rail sort_rail(const measurement *s, const uint32_t *walk_of, uint32_t adapter) {
    fw_arena *arena = s->walk.arena;
    const fw_net *net = s->walk.routed.net;
    rail r = {.senders = FW_NEW(arena, double, s->walk.homes.count),
              .receivers = FW_NEW(arena, double, s->walk.destinations.count),
              .shares = FW_NEW(arena, double, s->walk.destinations.count)};
    for (uint32_t node = 0; node < fw_net_node_count(net); node++) {
        uint32_t endpoint = fw_net_working_endpoint(net, node, adapter);
        if (endpoint == FW_NONE)
            continue;
        r.senders[s->home[fw_net_router_of(net, endpoint)]] += fw_adapter_share(net, node, adapter);
        r.receivers[walk_of[endpoint]]++;
        r.shares[walk_of[endpoint]] += s->demand->shares ? s->demand->shares[node] : 0;
    }
    return r;
}

static void sort_demand(measurement *s) {
    fw_arena *arena = s->walk.arena;
    const fw_net *net = s->walk.routed.net;
    size_t walks = s->walk.destinations.count;
    uint32_t *walk_of = FW_NEW(arena, uint32_t, net->endpoints);
    s->home = FW_NEW(arena, uint32_t, net->routers);
    s->nodes = FW_NEW(arena, double, s->walk.homes.count);
    s->sent = FW_NEW(arena, double, s->walk.homes.count);
    s->receivers = FW_NEW(arena, double, walks);
    s->rails = FW_NEW(arena, rail, net->adapters);
    s->first_pair = FW_NEW(arena, uint32_t, walks);
    s->next_pair = FW_NEW(arena, uint32_t, s->demand->pair_count);
    s->loads = FW_NEW(arena, double, net->first_injection);
    for (uint32_t i = 0; i < s->walk.homes.count; i++)
        s->home[s->walk.homes.items[i]] = i;
    for (uint32_t endpoint = 0, working = 0; endpoint < net->endpoints; endpoint++)
        if (fw_net_endpoint_works(net, endpoint))
            walk_of[endpoint] = s->walk.routed.routing->by_node
                                    ? working++
                                    : s->home[fw_net_router_of(net, endpoint)];
    for (uint32_t draw = 0; draw < net->endpoints; draw++) {
        uint32_t endpoint = fw_net_drawn_endpoint(net, draw);
        if (!fw_net_endpoint_works(net, endpoint))
            continue;
        s->working++;
        s->nodes[s->home[fw_net_router_of(net, endpoint)]]++;
        s->receivers[walk_of[endpoint]]++;
    }
    for (uint32_t adapter = 0; adapter < net->adapters; adapter++)
        s->rails[adapter] = sort_rail(s, walk_of, adapter);
    s->hub = fw_net_working_endpoint(net, s->demand->hub, 0);
    s->hub = s->hub == FW_NONE ? s->walk.destinations.items[0] : s->hub;
    s->hub_walk = walk_of[s->hub];
    for (uint32_t i = 0; i < s->demand->pair_count; i++) {
        uint32_t *first = &s->first_pair[walk_of[s->demand->pairs[i].destination]];
        s->next_pair[i] = *first;
        *first = i + 1;
    }
}

/* Walks to a destination, sets `sent`, and clears the record of each stop. */
static void visit(measurement *s, size_t index, fw_leg leg) {
    fw_walk_to(&s->walk, s->walk.destinations.items[index], leg);
    memset(s->sent, 0, s->walk.homes.count * sizeof *s->sent);
    for (const rail *r = s->rails; r < s->rails + s->walk.routed.net->adapters; r++)
        for (size_t home = 0; r->shares[index] > 0 && home < s->walk.homes.count; home++)
            s->sent[home] += r->senders[home] * r->shares[index];
    for (uint32_t i = s->first_pair[index]; i; i = s->next_pair[i - 1]) {
        fw_pair_load pair = s->demand->pairs[i - 1];
        s->sent[s->home[fw_net_router_of(s->walk.routed.net, pair.source)]] += pair.load;
    }
    while (s->stops.capacity < s->walk.stops.count)
        s->stops.items =
            fw_grow(s->walk.arena, s->stops.items, &s->stops.capacity, sizeof(rest_of_route));
    memset(s->stops.items, 0, s->walk.stops.count * sizeof(rest_of_route));
}

static void look_ahead(measurement *s) {
    const fw_walk *walk = &s->walk;
    for (size_t i = walk->order.count; i--;) {
        const fw_stop *stop = &walk->stops.items[walk->order.items[i]];
        rest_of_route sum = {0};
        double share = 1.0 / FW_MAX(stop->end_step - stop->first_step, 1);
        for (uint32_t k = stop->first_step; k < stop->end_step; k++) {
            const rest_of_route *next = &s->stops.items[walk->steps.items[k].next];
            fw_passage passage = s->passages[walk->steps.items[k].link];
            sum.hops += share * (next->hops + 1);
            sum.head += share * (next->head + passage.head);
            sum.tail += share * FW_MAX(next->tail, passage.tail);
            sum.longest = FW_MAX(sum.longest, next->longest + 1);
        }
        s->stops.items[walk->order.items[i]] = sum;
    }
}

/* Adds the flows that start at the homes' stops to the links' loads. */
static void push_flows(measurement *s) {
    const fw_walk *walk = &s->walk;
    for (size_t i = 0; i < walk->order.count; i++) {
        const fw_stop *stop = &walk->stops.items[walk->order.items[i]];
        double flow = s->stops.items[walk->order.items[i]].flow /
                      FW_MAX(stop->end_step - stop->first_step, 1);
        for (uint32_t k = stop->first_step; flow > 0 && k < stop->end_step; k++) {
            s->loads[walk->steps.items[k].link] += flow;
            s->stops.items[walk->steps.items[k].next].flow += flow;
        }
    }
}

/* Sends the demand for the present destination along its last leg. Under Valiant's routing that
 * starts at the router of a random node or, if that node has failed, at the source. */
static void push_demand(measurement *s, uint32_t target) {
    const fw_walk *walk = &s->walk;
    double failed = 1 - (double)s->working / walk->routed.net->endpoints;
    double drawn = 0;
    for (size_t home = 0; home < walk->homes.count; home++) {
        bool draws =
            s->leaving && (walk->homes.items[home] != target || walk->routed.always_detour);
        drawn += draws ? s->sent[home] : 0;
        s->stops.items[home].flow = s->sent[home] * (draws ? failed : 1);
    }
    for (size_t home = 0; drawn > 0 && home < walk->homes.count; home++)
        s->stops.items[home].flow += drawn * s->nodes[home] / walk->routed.net->endpoints;
    push_flows(s);
}

static void add(sums *to, double weight, double hops, double time) {
    *to = (sums){.weight = to->weight + weight,
                 .hops = to->hops + weight * hops,
                 .time = to->time + weight * time};
}

static double *ends_from(const measurement *s, uint32_t router) {
    uint32_t row = s->row_routers ? 1 + router / s->row_routers : 0;
    return &s->detour_ends[row * s->walk.homes.count];
}

/* Follows packets of a total `weight` from a stop to the ends of their detours. */
static void end_detours(measurement *s, uint32_t index, double weight, double *ends) {
    const fw_stop *stop = &s->walk.stops.items[index];
    uint32_t home = s->home[stop->router];
    if (stop->first_step == stop->end_step && s->walk.homes.items[home] == stop->router) {
        s->detour_ends[home] += weight;
        ends[home] += ends == s->detour_ends ? 0 : weight;
    }
    for (uint32_t k = stop->first_step; k < stop->end_step; k++)
        end_detours(s, s->walk.steps.items[k].next, weight / (stop->end_step - stop->first_step),
                    ends);
}

static void add_intermediate(measurement *s, size_t index) {
    const fw_net *net = s->walk.routed.net;
    visit(s, index, FW_DETOUR_LEG);
    look_ahead(s);
    for (uint32_t home = 0; home < s->walk.homes.count; home++) {
        double weight = s->nodes[home] * s->receivers[index];
        add(&s->detours, weight, s->stops.items[home].hops, s->stops.items[home].head);
        if (fw_net_detour_routers(net) > 1)
            end_detours(s, home, weight, ends_from(s, s->walk.homes.items[home]));
        if (s->leaving)
            s->stops.items[home].flow = s->leaving[home] * s->receivers[index] / net->endpoints;
    }
    if (s->leaving)
        push_flows(s);
}

static double time_from(const measurement *s, size_t home) {
    const rest_of_route *start = &s->stops.items[home];
    return start->head + FW_MAX(start->tail, s->hosts.tail);
}

/* Adds the ways to the present destination from where some detours end, `sign` times. */
static void add_ends(const measurement *s, const double *ends, double sign, sums *legs) {
    for (size_t home = 0; home < s->walk.homes.count; home++)
        add(legs, sign * ends[home], s->stops.items[home].hops, time_from(s, home));
}

/* Adds packets from one router or, with `from_others`, from all the groups but that router's. */
static void add_last_legs(measurement *s, double weight, uint32_t router, bool from_others) {
    if (weight == 0)
        return;
    uint32_t size = fw_net_detour_routers(s->walk.routed.net);
    sums legs = {0};
    add_ends(s, from_others ? s->detour_ends : ends_from(s, router), 1, &legs);
    for (uint32_t i = 0; from_others && s->row_routers && i < size; i += s->row_routers)
        add_ends(s, ends_from(s, router / size * size + i), -1, &legs);
    if (legs.weight > 0)
        add(&s->packets, weight, legs.hops / legs.weight, legs.time / legs.weight);
    s->away += weight;
}

/* Adds the hops to the present destination from every node, each on its own rail. */
static void add_distances(measurement *s, size_t index) {
    for (const rail *r = s->rails; r < s->rails + s->walk.routed.net->adapters; r++) {
        sums anywhere = {0};
        for (size_t home = 0; r->receivers[index] > 0 && home < s->walk.homes.count; home++)
            add(&anywhere, r->senders[home], s->stops.items[home].hops, 0);
        if (anywhere.weight > 0)
            add(&s->pairs, r->receivers[index] * anywhere.weight, anywhere.hops / anywhere.weight,
                0);
    }
}

static void add_destination(measurement *s, size_t index) {
    const fw_net *net = s->walk.routed.net;
    bool detours = s->walk.routed.routing->detour == FW_ALWAYS_DETOUR;
    uint32_t target = fw_net_router_of(net, s->walk.destinations.items[index]);
    visit(s, index, FW_LAST_LEG);
    look_ahead(s);
    push_demand(s, target);
    const rest_of_route *hub = &s->stops.items[s->home[fw_net_router_of(net, s->hub)]];
    s->longest_from_hub = FW_MAX(s->longest_from_hub, hub->longest);
    if (fw_net_same_plane(net, fw_net_router_of(net, s->hub), target))
        add(&s->from_hub, s->receivers[index], hub->hops, 0);
    double from_all_groups = 0;
    for (size_t home = 0; home < s->walk.homes.count; home++) {
        const rest_of_route *start = &s->stops.items[home];
        uint32_t router = s->walk.homes.items[home];
        s->diameter = FW_MAX(s->diameter, start->longest);
        bool is_local = fw_net_ends_detour(net, router, target);
        if (!detours || (is_local && !s->walk.routed.always_detour))
            add(&s->packets, s->sent[home], start->hops, time_from(s, home));
        else if (!is_local && (s->demand->shares || !s->row_routers))
            from_all_groups += s->sent[home];
        else
            add_last_legs(s, s->sent[home], router, false);
    }
    add_distances(s, index);
    add_last_legs(s, from_all_groups, target, true);
}

/* By home: all that its nodes send, less what stays on it without a detour. */
static double *find_leaving(const measurement *s) {
    const fw_net *net = s->walk.routed.net;
    const fw_demand *demand = s->demand;
    double *leaving = FW_NEW(s->walk.arena, double, s->walk.homes.count);
    for (uint32_t endpoint = 0; endpoint < net->endpoints; endpoint++) {
        uint32_t node = fw_net_node_of(net, endpoint);
        if (fw_net_endpoint_works(net, endpoint))
            leaving[s->home[fw_net_router_of(net, endpoint)]] +=
                fw_adapter_share(net, node, endpoint % net->adapters) * demand->sent[node];
    }
    if (s->walk.routed.always_detour)
        return leaving;
    for (const rail *r = s->rails; r < s->rails + net->adapters; r++)
        for (size_t home = 0; home < s->walk.homes.count; home++)
            leaving[home] -= r->senders[home] * r->shares[home];
    for (size_t i = 0; i < demand->pair_count; i++) {
        uint32_t router = fw_net_router_of(net, demand->pairs[i].source);
        if (router == fw_net_router_of(net, demand->pairs[i].destination))
            leaving[s->home[router]] -= demand->pairs[i].load;
    }
    return leaving;
}

static void add_intermediates(measurement *s, size_t count, fw_span *span) {
    enum { MOST_ENDS = 1 << 22 };
    const fw_net *net = s->walk.routed.net;
    size_t homes = s->walk.homes.count;
    s->detour_ends = s->nodes;
    if (fw_net_detour_routers(net) > 1) {
        size_t ends = net->routers * homes;
        s->row_routers = ends <= MOST_ENDS                        ? 1
                         : ends / net->group_routers <= MOST_ENDS ? net->group_routers
                                                                  : 0;
        s->detour_ends =
            FW_NEW(s->walk.arena, double, homes + (s->row_routers ? ends / s->row_routers : 0));
    } else if (!s->walk.routed.routing->by_node) {
        s->leaving = find_leaving(s);
    }
    for (size_t i = 0; i < count; i++) {
        add_intermediate(s, fw_sampled(i, count, s->walk.destinations.count));
        fw_span_finish_item(span, 1);
    }
}

static fw_distance reach_hub(measurement *s) {
    const fw_net *net = s->walk.routed.net;
    visit(s, s->hub_walk, FW_LAST_LEG);
    look_ahead(s);
    uint32_t longest = 0;
    sums all = {0};
    for (size_t home = 0; home < s->walk.homes.count; home++) {
        longest = FW_MAX(longest, s->stops.items[home].longest);
        if (fw_net_same_plane(net, fw_net_router_of(net, s->hub), s->walk.homes.items[home]))
            add(&all, s->nodes[home], s->stops.items[home].hops, 0);
    }
    return (fw_distance){.longest = longest, .mean = all.hops / all.weight};
}

static double busiest_link_bound(const measurement *s) {
    double bound = INFINITY;
    for (uint32_t link = 0; link < s->walk.routed.net->first_injection; link++)
        if (s->loads[link] > 0)
            bound = fmin(bound, fw_capacity(s->walk.routed.net, s->demand, link) / s->loads[link]);
    return bound;
}

/* A bound on the throughput of any adaptive choice among the routes, by linear programming duality.
 * Give each link any price p. Even on its cheapest routes, traffic cannot spend more than all the
 * capacity is worth, so
 *
 *     load <= sum of p * capacity over links / sum of demand * cheapest route's price over pairs
 *
 * The price used is the square of a link's utilisation under an even split. */
static double adaptive_bound(measurement *s, fw_span *span) {
    const fw_walk *walk = &s->walk;
    double *prices = s->loads;
    double worth = 0;
    for (uint32_t link = 0; link < walk->routed.net->first_injection; link++) {
        double capacity = fw_capacity(walk->routed.net, s->demand, link);
        prices[link] = capacity > 0 ? pow(s->loads[link] / capacity, 2) : 0;
        worth += prices[link] * capacity;
    }
    double spent = 0;
    for (size_t index = 0; index < walk->destinations.count; index++) {
        fw_span_finish_item(span, 1);
        visit(s, index, FW_LAST_LEG);
        for (size_t i = walk->order.count; i--;) {
            const fw_stop *stop = &walk->stops.items[walk->order.items[i]];
            double least = stop->first_step < stop->end_step ? INFINITY : 0;
            for (uint32_t k = stop->first_step; k < stop->end_step; k++) {
                const fw_step *step = &walk->steps.items[k];
                least = FW_MIN(least, prices[step->link] + s->stops.items[step->next].flow);
            }
            s->stops.items[walk->order.items[i]].flow = least;
        }
        for (size_t home = 0; home < walk->homes.count; home++)
            spent += s->sent[home] * s->stops.items[home].flow;
    }
    return spent > 0 ? worth / spent : INFINITY;
}

fw_route_measures fw_measure_routes(fw_arena *arena, fw_routed_net routed, const fw_demand *demand,
                                    const fw_passage *passages) {
    routed.is_idle = true;
    bool strays = routed.routing->detour || routed.routing->misroutes;
    /* A hash may happen to split the demand better than evenly, as a choice by load may. */
    bool chooses =
        routed.routing->adaptive || routed.routing->select || routed.routing->hashes_flows;
    measurement s = {.walk = fw_walk_create(arena, routed), .demand = demand, .passages = passages};
    sort_demand(&s);
    add_hosts(&s);
    fw_distance to_hub = reach_hub(&s);
    size_t all = s.walk.destinations.count;
    double affordable = fw_walks_affordable(&s.walk);
    bool complete = (double)all <= affordable;
    size_t count = complete ? all : (size_t)(affordable / 8) + 1;
    bool detours = routed.routing->detour == FW_ALWAYS_DETOUR;
    bool walks_twice = detours || (complete && !strays && chooses);
    FW_SPAN(span, arena, .activity = "measuring routes",
            .total = (double)(walks_twice ? 2 * count : count));
    if (detours)
        add_intermediates(&s, count, span);
    for (size_t i = 0; i < count; i++) {
        add_destination(&s, fw_sampled(i, count, all));
        fw_span_finish_item(span, 1);
    }
    double detour = s.away > 0 ? s.away / s.detours.weight : 0;
    fw_route_measures measures = {
        .complete = complete,
        .diameter = s.diameter,
        .mean_hops = s.pairs.hops / s.pairs.weight,
        .packet_hops = (s.packets.hops + detour * s.detours.hops) / s.packets.weight,
        .latency = (s.packets.time + detour * s.detours.time) / s.packets.weight + s.hosts.head,
        .bound = INFINITY,
        .to_hub = to_hub,
        .from_hub = {.longest = s.longest_from_hub, .mean = s.from_hub.hops / s.from_hub.weight}};
    if (complete && (!strays || s.leaving))
        measures.bound = chooses ? adaptive_bound(&s, span) : busiest_link_bound(&s);
    return measures;
}
