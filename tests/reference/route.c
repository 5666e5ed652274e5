/* The reference simulator's choice of a route: selection among candidates, and detours. */
#include "tests/reference/world.h"

#include <stdlib.h>

typedef struct {
    uint32_t router, count;
    fw_hop hops[FW_MOST_HOPS];
} candidates;

static uint32_t link_of(const ref_world *world, uint32_t router, fw_hop hop) {
    return world->net->first_port[router] + hop.port;
}

/* A flit counts once: as buffer space if its credit is spent, and otherwise as unsent. */
static int64_t load(const ref_world *world, uint32_t router, fw_hop hop) {
    uint32_t link = link_of(world, router, hop);
    const ref_output *output = &world->outputs[link];
    int64_t flits = (int64_t)output->waiting_flits;
    for (uint32_t v = 0; v < world->config->virtual_channels; v++) {
        const ref_channel *channel = &output->channels[v];
        flits += ref_link_type(world, link)->buffer - channel->credits;
        if (channel->holder && !channel->holder->keeps)
            flits += channel->holder->unsent;
    }
    return flits - (int64_t)output->reserved;
}

static int64_t threshold(const ref_world *world, uint32_t router, fw_hop hop) {
    return world->config
        ->detour_threshold[ref_link_type(world, link_of(world, router, hop))->link_class];
}

static uint32_t draw(const ref_world *world, const ref_packet *packet, uint32_t hops,
                     uint32_t count) {
    return fw_route_draw(world->config->seed, packet->source, packet->message, packet->index, hops,
                         count);
}

/* The routing's candidates towards the packet's intermediate router or, if it has none, towards its
 * destination. */
static candidates ask_routing(const ref_world *world, const ref_packet *packet, uint32_t router,
                              bool undecided) {
    uint32_t intermediate = packet->intermediate;
    bool detouring = intermediate != FW_NONE;
    fw_position position = {.router = router,
                            .target = detouring ? intermediate
                                                : fw_net_router_of(world->net, packet->destination),
                            .state = packet->routing_state,
                            .virtual_channels = fw_routed_channels(world->config),
                            .destination = packet->destination,
                            .detouring = detouring,
                            .undecided = undecided};
    candidates all = {.router = router};
    all.count = world->config->routing->route(world->net, position, all.hops);
    for (uint32_t h = 0; h < all.count; h++)
        all.hops[h].virtual_channels <<= packet->first_channel;
    return all;
}

/* A random candidate or, under an adaptive routing, the first with the least load from that one on.
 */
static fw_hop pick_alike(const ref_world *world, const ref_packet *packet,
                         const candidates *among) {
    if (among->count == 0) /* a routing must give a candidate that is not adaptive */
        abort();
    bool prefers_first = world->config->routing->prefers_first;
    uint32_t start = draw(world, packet, packet->hops, among->count);
    if (world->config->routing->hashes_flows)
        start = fw_flow_hash(world->config->seed, packet->source, packet->destination,
                             among->router, among->count);
    if (prefers_first)
        start = 0;
    fw_hop best = among->hops[start];
    if (world->config->routing->adaptive)
        for (uint32_t turn = 1; turn < among->count; turn++) {
            fw_hop hop = among->hops[(start + turn) % among->count];
            if (load(world, among->router, hop) < load(world, among->router, best))
                best = hop;
        }
    if (prefers_first &&
        load(world, among->router, among->hops[0]) <=
            load(world, among->router, best) + threshold(world, among->router, among->hops[0]))
        return among->hops[0];
    return best;
}

/* A misroute is taken if the minimal hop's load is above twice its own, plus the threshold. */
static fw_hop pick(const ref_world *world, const ref_packet *packet, const candidates *among) {
    uint32_t router = among->router;
    candidates kinds[2] = {{.router = router}, {.router = router}};
    for (uint32_t h = 0; h < among->count; h++) {
        candidates *kind = &kinds[among->hops[h].misroute];
        kind->hops[kind->count++] = among->hops[h];
    }
    fw_hop minimal = pick_alike(world, packet, &kinds[0]);
    if (kinds[1].count == 0)
        return minimal;
    fw_hop other = pick_alike(world, packet, &kinds[1]);
    return load(world, router, minimal) >
                   2 * load(world, router, other) + threshold(world, router, minimal)
               ? other
               : minimal;
}

/* Picks among the adaptive candidates that are available or, if there is none, the escapes.
 */
static fw_hop pick_adaptive_or_escape(const ref_world *world, const ref_packet *packet,
                                      const candidates *all) {
    candidates open = {.router = all->router};
    candidates required = {.router = all->router};
    for (uint32_t h = 0; h < all->count; h++) {
        fw_hop hop = all->hops[h];
        uint32_t link = link_of(world, all->router, hop);
        if (!hop.adaptive)
            required.hops[required.count++] = hop;
        else if (fw_reference_available_channels(world, packet, link) & hop.virtual_channels)
            open.hops[open.count++] = hop;
    }
    return pick(world, packet, open.count > 0 ? &open : &required);
}

static uint32_t adaptive_channels(const candidates *all, uint32_t port) {
    uint32_t mask = 0;
    for (uint32_t h = 0; h < all->count; h++)
        if (all->hops[h].adaptive && all->hops[h].port == port)
            mask |= all->hops[h].virtual_channels;
    return mask;
}

static void end_detour(const ref_world *world, ref_packet *packet, uint32_t router) {
    const fw_net *net = world->net;
    if (packet->intermediate == FW_NONE)
        return;
    bool is_local =
        fw_net_same_group(net, packet->intermediate, fw_net_router_of(net, packet->source));
    if (is_local ? router != packet->intermediate
                 : !fw_net_ends_detour(net, router, packet->intermediate))
        return;
    packet->intermediate = FW_NONE;
    packet->routing_state = 0;
}

static bool has_arrived(const ref_world *world, const ref_packet *packet, uint32_t router) {
    return packet->intermediate == FW_NONE &&
           router == fw_net_router_of(world->net, packet->destination);
}

typedef struct {
    fw_hop first;
    int64_t links, load; /* the load is of all its links */
} way;

/* Follows a copy of a packet to its destination, by way of an intermediate router or of none. */
static way follow(const ref_world *world, ref_packet packet, uint32_t router,
                  uint32_t intermediate) {
    bool is_global = world->config->routing->detour == FW_DETOUR_IF_PATH_BUSY;
    packet.intermediate = intermediate;
    if (intermediate != FW_NONE)
        packet.routing_state = 0;
    way w = {0};
    while (!has_arrived(world, &packet, router)) {
        candidates all = ask_routing(world, &packet, router, false);
        fw_hop hop = is_global || w.links == 0 ? pick(world, &packet, &all) : all.hops[0];
        if (w.links++ == 0)
            w.first = hop;
        w.load += load(world, router, hop);
        router = world->net->links[link_of(world, router, hop)].to;
        packet.routing_state = hop.state;
        packet.hops++;
        end_detour(world, &packet, router);
    }
    return w;
}

/* By how much UGAL finds a detour better than the direct way, beyond the threshold. */
static double gain(const ref_world *world, const ref_packet *packet, uint32_t router,
                   uint32_t intermediate) {
    way direct = follow(world, *packet, router, FW_NONE);
    way detour = follow(world, *packet, router, intermediate);
    int64_t margin = threshold(world, router, direct.first);
    if (world->config->routing->detour == FW_DETOUR_IF_PATH_BUSY)
        return (double)(direct.load - detour.load - margin);
    return (double)((load(world, router, direct.first) - margin) * direct.links -
                    load(world, router, detour.first) * detour.links) /
           (double)direct.links;
}

static bool starts_apart(const ref_world *world, const ref_packet *packet, uint32_t router,
                         uint32_t intermediate) {
    return !has_arrived(world, packet, router) &&
           follow(world, *packet, router, FW_NONE).first.port !=
               follow(world, *packet, router, intermediate).first.port;
}

static bool is_near(const ref_world *world, uint32_t router, uint32_t other) {
    return fw_net_ends_detour(world->net, router, other) ||
           (fw_is_ugal(world->config->routing) && fw_net_same_group(world->net, router, other));
}

/* The router of a random node. FW_NONE if that is too near for a detour. */
static uint32_t draw_far_router(const ref_world *world, const ref_packet *packet, uint32_t router,
                                uint32_t turn) {
    const fw_net *net = world->net;
    uint32_t node = fw_net_drawn_endpoint(
        net, draw(world, packet, fw_detour_draw(packet->hops, turn), net->endpoints));
    uint32_t drawn = fw_net_router_of(net, node);
    return is_near(world, router, drawn) ? FW_NONE : drawn;
}

/* A random router of the group. FW_NONE if that is this one, or has no nodes. */
static uint32_t draw_local_router(const ref_world *world, const ref_packet *packet, uint32_t router,
                                  uint32_t turn) {
    const fw_net *net = world->net;
    uint32_t drawn = router / net->group_routers * net->group_routers +
                     draw(world, packet, fw_detour_draw(packet->hops, turn), net->group_routers);
    return drawn == router || drawn >= net->routers || !net->has_nodes[drawn] ? FW_NONE : drawn;
}

/* Draws the intermediate router. FW_NONE if the packet goes straight to its destination. */
static uint32_t choose_intermediate(const ref_world *world, const ref_packet *packet,
                                    uint32_t router) {
    const fw_net *net = world->net;
    const fw_router_settings *keys = &world->config->router;
    fw_detour detour = world->config->routing->detour;
    bool is_local = is_near(world, router, fw_net_router_of(net, packet->destination));
    bool stays_in_group = is_local && keys->local_detours && net->detours_to_groups &&
                          fw_is_ugal(world->config->routing);
    if (detour == FW_NO_DETOUR || (is_local && !keys->always_detour && !stays_in_group))
        return FW_NONE;
    uint32_t chosen = FW_NONE;
    double most = 0;
    int64_t wanted = FW_MAX(keys->detour_candidates, 1);
    int64_t draws = detour == FW_ALWAYS_DETOUR ? 1 : 4 * wanted;
    for (uint32_t i = 0, found = 0; i < draws && found < wanted; i++) {
        uint32_t intermediate = stays_in_group ? draw_local_router(world, packet, router, i)
                                               : draw_far_router(world, packet, router, i);
        if (intermediate == FW_NONE)
            continue;
        if (detour == FW_ALWAYS_DETOUR)
            return intermediate;
        if (!starts_apart(world, packet, router, intermediate))
            continue;
        found++;
        double own = gain(world, packet, router, intermediate);
        chosen = own > most ? intermediate : chosen;
        most = FW_MAX(most, own);
    }
    return chosen;
}

static bool decides_again(const ref_world *world, const ref_packet *packet, uint32_t router) {
    const fw_net *net = world->net;
    return world->config->routing->progressive && packet->hops == 1 &&
           packet->intermediate == FW_NONE && net->has_nodes[router] &&
           (net->group_routers == 1 ||
            fw_net_same_group(net, router, fw_net_router_of(net, packet->source)));
}

static void begin_or_end_detour(const ref_world *world, ref_packet *packet, uint32_t router) {
    if (packet->hops == 0)
        packet->intermediate = FW_NONE;
    if (packet->hops > 0 && !decides_again(world, packet, router)) {
        end_detour(world, packet, router);
        return;
    }
    packet->intermediate = choose_intermediate(world, packet, router);
    if (packet->intermediate != FW_NONE)
        packet->routing_state = 0;
}

bool fw_reference_route(const ref_world *world, const ref_queue *buffer) {
    const fw_net *net = world->net;
    ref_packet *packet = buffer->first->packet;
    ref_route *route = &packet->route;
    *route = (ref_route){.allowed = fw_first_channels(fw_routed_channels(world->config))
                                    << packet->first_channel};
    if (ref_is_channel(world, buffer->input)) {
        route->link = net->first_injection + (buffer->input - net->first_ejection);
        return false;
    }
    uint32_t router = net->links[buffer->input].to;
    begin_or_end_detour(world, packet, router);
    if (has_arrived(world, packet, router)) {
        route->link = fw_net_ejection(net, packet->destination);
        if (world->config->router.sink_keeps_channel)
            route->allowed = 1U << buffer->virtual_channel;
        return false;
    }
    candidates all = ask_routing(world, packet, router,
                                 fw_is_ugal(world->config->routing) && packet->hops == 0 &&
                                     packet->intermediate == FW_NONE);
    fw_hop hop = pick_adaptive_or_escape(world, packet, &all);
    route->link = link_of(world, router, hop);
    route->allowed = hop.adaptive ? 0 : hop.virtual_channels;
    route->adaptive = hop.adaptive ? hop.virtual_channels : adaptive_channels(&all, hop.port);
    packet->routing_state = hop.state;
    return hop.adaptive;
}

/* What a head for a node compares its links by first. The lowest wins. */
static int64_t busyness(const ref_world *world, const ref_queue *queue, uint32_t link) {
    if (ref_has_voqs(world, queue))
        return world->outputs[link].picked_by;
    uint32_t free = fw_reference_free_channels(world, link) & queue->first->packet->route.allowed;
    return -__builtin_popcount(free);
}

static fw_time rid_at(const ref_world *world, uint32_t link) {
    return FW_MAX(world->outputs[link].rid_at, world->now);
}

uint32_t fw_reference_choose_link(const ref_world *world, const ref_queue *queue) {
    uint32_t first = queue->first->packet->route.link;
    uint32_t best = first;
    if (!ref_enters_node(world, first))
        return first;
    for (uint32_t link = first + 1; link < first + world->net->channels; link++) {
        int64_t busier = busyness(world, queue, link) - busyness(world, queue, best);
        if (busier < 0 || (busier == 0 && rid_at(world, link) < rid_at(world, best)))
            best = link;
    }
    return best;
}
