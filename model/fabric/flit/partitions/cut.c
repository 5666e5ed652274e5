/* Cuts a network into partitions of consecutive routers: slabs of a grid, groups of a dragonfly, or
 * pods of a tree. Routers with nodes and those without are dealt apart, as they are not equally
 * busy. */
#include "model/fabric/flit/partitions/cut.h"

#include <math.h>

enum {
    /* With fewer links to cross in a window, a thread spends as long on meeting the others. */
    LEAST_CROSSINGS = 40,
    LEAST_FLITS = 200, /* of worms, which cost less each */
    LEAST_GROUPS = 4   /* in a partition, for groups to be kept whole */
};

/* A guess at the links that a packet crosses, its two host links among them. */
static double crossings(const fw_net *net) {
    return 2 + FW_MIN(net->diameter, 2 + net->diameter / 2.0);
}

double fw_busy_rate(const fw_fabric_config *config, uint32_t nodes) {
    const fw_link_type *types = config->net->link_types.items;
    uint32_t phits = config->switching == FW_WORMHOLE ? config->flit / config->phit
                                                      : fw_packet_phits(config, config->payload);
    fw_time phit_time = FW_MAX(types[FW_LINK_HOST].phit_time, types[FW_LINK_LOCAL].phit_time);
    return nodes / 2.0 / ((double)phit_time * phits);
}

/* A partition knows the loads of its own links only, and an added routing belongs to one thread. */
static bool can_be_cut(const fw_fabric_config *config) {
    return (!config->engine || config->engine == &fw_flit_engine) && !config->routing->start &&
           config->routing->detour != FW_DETOUR_IF_PATH_BUSY;
}

/* The first partition's share of the routers, against that of each other. If it has all the nodes,
 * each packet costs it one crossing, and a little more to be made and taken in. */
static double first_share(const fw_net *net, uint32_t count, fw_threading threading) {
    double nodes = 1.3 + threading.driver_cost;
    return threading.splits_driver ? 1 : fmax(1 - count * nodes / (nodes + crossings(net) - 1), 0);
}

/* Deals out the units of `size` routers whose first has nodes, or those whose first has none. */
static void deal(fw_cut *cut, const fw_net *net, const bool *has_nodes, bool kind, uint32_t size,
                 double first) {
    uint32_t units = 0;
    for (uint32_t router = 0; router < net->routers; router += size)
        units += has_nodes[router] == kind;
    uint32_t dealt = 0;
    for (uint32_t router = 0; router < net->routers; router += size) {
        if (has_nodes[router] != kind)
            continue;
        double place = (dealt++ + 0.5) / units * (cut->count - 1 + first) + 1 - first;
        for (uint32_t own = router; own < FW_MIN(router + size, net->routers); own++)
            cut->of_router[own] = (uint8_t)FW_MIN(place, cut->count - 1);
    }
}

/* The least time that anything takes over a link, either way; zero if the link must not be cut. */
static fw_time lookahead_of(const fw_fabric_config *config, uint32_t link, fw_time crossbar_time) {
    const fw_net *net = config->net;
    const fw_link_type *type = &net->link_types.items[net->links[link].type];
    if (link >= net->first_injection && isfinite(config->bus_bandwidth))
        return 0;
    if (link >= net->first_ejection)
        return type->latency + type->phit_time;
    if (link >= net->first_injection && config->router.instant_source_credits)
        return 0;
    return type->latency + FW_MIN(type->phit_time + config->router.delay,
                                  crossbar_time + config->router.credit_delay);
}

/* The least time that a flit takes to cross a crossbar, before which its credit does not start. */
static fw_time least_crossbar_time(const fw_fabric_config *config) {
    fw_time least = FW_NEVER;
    for (size_t i = 0; i < config->net->link_types.count; i++)
        least = FW_MIN(least, config->net->link_types.items[i].phit_time);
    return (fw_time)((double)least / fmax(config->router.internal_speedup, 1));
}

static void find_lookahead(fw_cut *cut, const fw_fabric_config *config) {
    const fw_net *net = config->net;
    fw_time crossbar_time = least_crossbar_time(config);
    cut->lookahead = (fw_time)FW_LONGEST;
    for (uint32_t link = 0; link < net->link_count; link++)
        if (net->links[link].type != FW_NONE &&
            fw_partition_sending(cut, net, link) != fw_partition_receiving(cut, net, link))
            cut->lookahead = FW_MIN(cut->lookahead, lookahead_of(config, link, crossbar_time));
}

const fw_cut *fw_cut_fabric(fw_arena *arena, const fw_fabric_config *config,
                            fw_threading threading) {
    const fw_net *net = config->net;
    uint32_t count = FW_MIN(FW_MIN(threading.threads, FW_MOST_PARTITIONS), net->routers + 1);
    if (count < 2 || !can_be_cut(config))
        return NULL;
    uint32_t least = config->switching == FW_WORMHOLE ? LEAST_FLITS : LEAST_CROSSINGS;
    const bool *has_nodes = fw_routers_with_nodes(arena, net);
    fw_cut *cut = FW_NEW(arena, fw_cut, 1);
    cut->of_router = FW_NEW(arena, uint8_t, net->routers);
    cut->of_node = FW_NEW(arena, uint8_t, fw_net_node_count(net));
    for (cut->count = count; cut->count >= 2; cut->count = cut->count * 3 / 4) {
        bool keeps_groups = net->routers / net->group_routers >= LEAST_GROUPS * cut->count;
        for (int kind = 0; kind < 2; kind++)
            deal(cut, net, has_nodes, kind, keeps_groups ? net->group_routers : 1,
                 first_share(net, cut->count, threading));
        for (uint32_t node = 0; threading.splits_driver && node < fw_net_node_count(net); node++)
            cut->of_node[node] = cut->of_router[fw_net_first_router(net, node)];
        find_lookahead(cut, config);
        if (cut->lookahead > 0 &&
            threading.rate * crossings(net) * (double)cut->lookahead >= least * cut->count)
            return cut;
    }
    return NULL;
}
