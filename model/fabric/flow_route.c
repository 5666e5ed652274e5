/* Spreading a flow over the paths that its packets would take. */
#include "model/fabric/flow.h"

#include "model/base/units.h"

#include <math.h>

/* A flow is followed along no more paths than this, nor than it has packets. */
enum { MOST_PATHS = 64, MOST_WAYPOINTS = 32 };

typedef struct {
    fw_flows *all;
    const fw_net *net;
    fw_flow *flow;
    uint32_t index, serial, target;
    double phits, flits;
    double gap; /* the routing delay of all its packets, for each phit */
    bool has_path;
    uint32_t paths;                           /* that have ended */
    double slowest_of_path, slowest_unshared; /* costs */
} spreading;

/* Some of the flow, on its way. */
typedef struct {
    fw_position at;
    double share;
    uint32_t paths, hops;
} branch;

/* A packet's head holds its buffer for the routing delay too, unless others use the link meanwhile.
 */
static double cost_of(const spreading *s, uint32_t link, uint32_t channels) {
    double phit_time = (double)s->net->wires.items[s->net->links[link].wire].phit_time;
    return s->gap > 0 && link < s->net->first_ejection
               ? fmax(phit_time, (phit_time + s->gap) / channels)
               : phit_time;
}

static void use(spreading *s, uint32_t index, double cost, double share) {
    fw_flows *all = s->all;
    fw_resource *resource = &all->resources[index];
    if (cost == 0)
        return;
    resource->crowd += cost * share;
    if (all->uses.items[resource->first_use].flow != s->index) {
        uint32_t new = FW_TAKE(all->arena, all->uses);
        all->uses.items[new] =
            (fw_use){0, index, s->index, 0, resource->first_use, s->flow->first_use};
        all->uses.items[resource->first_use].before = new;
        resource->first_use = s->flow->first_use = new;
    }
    all->uses.items[resource->first_use].cost += cost * share;
    all->uses.items[resource->first_use].share += (float)share;
}

static void add_to_path(spreading *s, uint32_t link, uint32_t channels, double cost) {
    FW_PUSH(s->all->arena, s->all->path, (fw_path_link){s->net->links[link].wire, channels});
    s->slowest_of_path = FW_MAX(s->slowest_of_path, cost);
}

static void cross(spreading *s, branch *b, fw_hop hop) {
    uint32_t link = s->net->first_port[b->at.router] + hop.port;
    uint32_t channels = hop.virtual_channels & (hop.virtual_channels - 1)
                            ? (uint32_t)__builtin_popcount(hop.virtual_channels)
                            : 1;
    double cost = cost_of(s, link, channels);
    use(s, link, cost, b->share);
    s->all->phits[link] += b->share * s->phits;
    if (!s->has_path) {
        add_to_path(s, link, channels, cost);
        /* The first router's input forwards one flit at a time, whichever way it goes. */
        if (b->hops == 0)
            s->slowest_unshared =
                FW_MAX(s->slowest_unshared, cost_of(s, link, s->all->config.virtual_channels));
    }
    b->at.router = s->net->links[link].to;
    b->at.state = hop.state;
    b->hops++;
}

/* The candidates, one for each port; none at the destination. */
static uint32_t candidates(const spreading *s, branch *b, fw_hop hops[FW_MOST_HOPS]) {
    if (b->at.detouring && fw_net_same_group(s->net, b->at.router, b->at.target))
        b->at =
            (fw_position){b->at.router, s->target, 0, b->at.virtual_channels, b->at.destination};
    if (b->at.router == b->at.target)
        return 0;
    const fw_routing *routing = s->all->config.routing;
    uint32_t count = routing->route(s->net, b->at, hops);
    for (; routing->has_optional && hops[0].optional && !hops[count - 1].optional; count--)
        for (uint32_t i = 0; i + 1 < count; i++)
            hops[i].virtual_channels |=
                hops[i].port == hops[count - 1].port ? hops[count - 1].virtual_channels : 0;
    return count;
}

static uint32_t draw(const spreading *s, uint32_t hops, uint32_t count) {
    return fw_route_draw(s->all->config.seed, s->flow->source, s->serial, s->paths, hops, count);
}

static double crowd_at(const spreading *s, const branch *b, fw_hop hop) {
    return s->all->resources[s->net->first_port[b->at.router] + hop.port].crowd;
}

/* Puts the `wanted` candidates first: from one drawn at random on, and the least crowded. */
static void pick(const spreading *s, const branch *b, fw_hop *hops, uint32_t count,
                 uint32_t wanted) {
    fw_hop turned[FW_MOST_HOPS];
    uint32_t first = draw(s, b->hops, count);
    for (uint32_t i = 0; i < count; i++)
        turned[i] = hops[first + i - (first + i < count ? 0 : count)];
    for (uint32_t i = 0; i < wanted; i++) {
        uint32_t best = i;
        for (uint32_t k = i + 1; s->all->config.routing->adaptive && k < count; k++)
            best = crowd_at(s, b, turned[k]) < crowd_at(s, b, turned[best]) ? k : best;
        hops[i] = turned[best];
        turned[best] = turned[i];
    }
}

/* The crowd to which a branch raises the first of the candidates, which it may cut down. */
static double water_level(const spreading *s, const branch *b, const fw_hop *hops, uint32_t *count,
                          double cost) {
    double total = b->share * cost + crowd_at(s, b, hops[0]);
    uint32_t filled = 1;
    for (; filled < *count && crowd_at(s, b, hops[filled]) * filled < total * (1 - 1e-6); filled++)
        total += crowd_at(s, b, hops[filled]);
    *count = filled;
    return total / filled;
}

static void follow(spreading *s, branch b);

static void split(spreading *s, const branch *b, fw_hop *hops, uint32_t count) {
    uint32_t ways = FW_MIN(count, b->paths);
    pick(s, b, hops, count, ways);
    bool adaptive = s->all->config.routing->adaptive;
    double cost =
        cost_of(s, s->net->first_port[b->at.router] + hops[0].port, FW_MOST_VIRTUAL_CHANNELS);
    double level = adaptive ? water_level(s, b, hops, &ways, cost) : 0;
    for (uint32_t i = 0; i < ways; i++) {
        branch part = *b;
        part.share = adaptive ? (level - crowd_at(s, b, hops[i])) / cost : b->share / ways;
        part.paths = b->paths / ways;
        cross(s, &part, hops[i]);
        follow(s, part);
    }
}

static void follow(spreading *s, branch b) {
    fw_hop hops[FW_MOST_HOPS];
    for (uint32_t count; (count = candidates(s, &b, hops)); cross(s, &b, hops[0])) {
        if (count > 1 && b.paths > 1) {
            split(s, &b, hops, count);
            return;
        }
        if (count > 1)
            pick(s, &b, hops, count, 1);
    }
    s->has_path = true;
    s->paths++;
}

static double worst_crowd(const spreading *s, branch b) {
    double worst = 0;
    fw_hop hops[FW_MOST_HOPS];
    for (uint32_t count; (count = candidates(s, &b, hops)); b.hops++) {
        pick(s, &b, hops, count, 1);
        worst = fmax(worst, crowd_at(s, &b, hops[0]));
        b.at.router = s->net->links[s->net->first_port[b.at.router] + hops[0].port].to;
        b.at.state = hops[0].state;
    }
    return worst;
}

/* The direct way must be overloaded by enough for a queue to pass the threshold. */
static bool detour_is_better(const spreading *s, const branch *direct, const branch *away) {
    double own = fmax(s->slowest_unshared, (double)s->net->wires.items[FW_LINK_LOCAL].phit_time);
    double crowd = worst_crowd(s, *direct);
    return (crowd / own + direct->share - 1) * s->flits >
               s->all->config.detour_threshold[FW_LINK_LOCAL] &&
           crowd > worst_crowd(s, *away);
}

static void follow_with_detours(spreading *s, branch direct) {
    uint32_t ways = FW_MIN(direct.paths, MOST_WAYPOINTS);
    uint32_t first = draw(s, FW_NONE, s->net->nodes);
    direct.share /= ways;
    direct.paths = 1;
    for (uint64_t i = 0; i < ways; i++) {
        /* Multiples of the golden ratio spread evenly, and fall in step with no topology. */
        uint32_t node =
            (uint32_t)((first + ((i * FW_GOLDEN >> 32) * s->net->nodes >> 32)) % s->net->nodes);
        branch away = direct;
        away.at.target = fw_net_router_of(s->net, node);
        away.at.detouring = true;
        bool detours = fw_net_node_works(s->net, node) &&
                       (s->all->config.routing->detour == FW_ALWAYS_DETOUR ||
                        detour_is_better(s, &direct, &away));
        follow(s, detours ? away : direct);
    }
}

/* A flow lasts as long as it fills its slowest link. Spread over several, it is so much the faster.
 */
static void set_times(spreading *s, fw_lone_times alone) {
    fw_flows *all = s->all;
    fw_flow *flow = s->flow;
    double slowest = s->slowest_unshared;
    for (uint32_t i = flow->first_use; i; i = all->uses.items[i].next)
        slowest = FW_MAX(slowest, all->uses.items[i].cost);
    double span =
        fmin(fmax((double)alone.injected, s->phits * s->slowest_of_path), (double)alone.delivered);
    flow->tail = alone.delivered - fw_round_time(span);
    flow->left = s->phits;
    flow->buffered = span > 0 ? s->phits * (1 - (double)alone.injected / span) : 0;
    span *= s->paths > 1 ? slowest / s->slowest_of_path : 1;
    flow->fastest = s->phits / fmax(span, 1e-3);
    /* Credits limit what all flows get over a link, but the flow's own time has them already. */
    for (uint32_t i = flow->first_use; i; i = all->uses.items[i].next) {
        fw_use *u = &all->uses.items[i];
        double limited = u->resource < s->net->first_injection
                             ? all->credit_costs[s->net->links[u->resource].wire] * u->share /
                                   all->config.virtual_channels
                             : 0;
        double cost = FW_MIN(FW_MAX(u->cost, limited), 1 / flow->fastest);
        all->resources[u->resource].crowd += cost - u->cost;
        u->cost = cost;
    }
}

void fw_flow_route(fw_flows *all, uint32_t index, uint32_t destination, uint64_t bytes) {
    const fw_fabric_config *config = &all->config;
    const fw_net *net = config->net;
    fw_flow *flow = &all->flows.items[index];
    uint32_t source = flow->source;
    uint64_t full = bytes ? (bytes - 1) / config->payload : 0;
    double phits = (double)full * all->packet_phits +
                   fw_packet_phits(config, (uint32_t)(bytes - full * config->payload));
    spreading s = {all,
                   net,
                   flow,
                   index,
                   all->nodes[source].serial,
                   fw_net_router_of(net, destination),
                   phits,
                   phits * config->phit / config->flit,
                   (double)config->routing_delay * (double)(full + 1) / phits};
    uint32_t out = fw_net_injection(net, source);
    uint32_t in = fw_net_ejection(net, destination);
    double bus = (double)bytes * FW_SECOND / config->bus_bandwidth / phits;
    all->path.count = 0;
    all->phits[out] += phits;
    all->phits[in] += phits;
    s.slowest_of_path = source == destination ? 2 * bus : bus;
    add_to_path(&s, out, config->virtual_channels, cost_of(&s, out, config->virtual_channels));
    s.slowest_unshared = s.slowest_of_path = FW_MAX(s.slowest_of_path, cost_of(&s, in, 1));

    branch b = {{net->links[out].to, s.target, 0, config->virtual_channels, destination},
                1,
                (uint32_t)FW_MIN(full + 1, MOST_PATHS)};
    if (config->routing->detour && !fw_net_same_group(net, b.at.router, s.target))
        follow_with_detours(&s, b);
    else
        follow(&s, b);
    flow->hops = (uint32_t)all->path.count - 1;
    add_to_path(&s, in, config->virtual_channels, 0);
    use(&s, in, cost_of(&s, in, 1) / net->channels, 1);
    use(&s, net->link_count + source, bus, 1);
    use(&s, net->link_count + destination, bus, 1);
    set_times(&s, fw_flow_alone(all, source == destination, bytes));
}
