/* A message's times on an idle path. The flit engine itself measures them, once for each kind of
 * path, by sending packets down a line of the same links. A message of n packets takes what the
 * first n of those took, and a longer one goes on at the rate into which they settled. */
#include "model/fabric/flow/state.h"

#include "model/base/units.h"
#include "model/fabric/idle_timing.h"

#include <math.h>

/* Packets that never wait show their rate at once. Others settle only when the buffers are full. */
enum { FEWEST_PACKETS = 6, SETTLING_PACKETS = 384, MOST_FLITS = 1 << 18 };
/* Packets have settled if they leave at the rate at which they arrive, to within this share. */
#define SETTLED 0.005

static const fw_link_type *type_at(const fw_flows *all, size_t place) {
    return fw_type_of(all, all->path.links.items[place].link);
}

static uint32_t straight_on(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_path_link *path = net->layout;
    hops[0] =
        (fw_hop){.port = 0, .virtual_channels = fw_first_channels(path[at.router + 1].channels)};
    return 1;
}

/* The path as a network, from endpoint 0 to endpoint 1. */
static fw_net line_of(fw_flows *all, bool is_one_node) {
    fw_arena *arena = &all->probe;
    uint32_t routers = (uint32_t)all->path.links.count - 1;
    fw_net net = {.endpoints = 2,
                  .routers = routers,
                  .adapters = is_one_node ? 2 : 1,
                  .channels = 1,
                  .group_routers = 1,
                  .first_port = FW_NEW(arena, uint32_t, routers + 1),
                  .first_injection = routers - 1,
                  .first_ejection = routers + 1,
                  .link_count = routers + 3,
                  .links = FW_NEW(arena, fw_link, routers + 3),
                  .layout = all->path.links.items};
    for (uint32_t i = 0; i <= routers; i++) {
        FW_PUSH(arena, net.link_types, *type_at(all, i));
        net.first_port[i] = FW_MIN(i, routers - 1);
        if (i + 1 < routers)
            net.links[i] = (fw_link){.from = i, .to = i + 1, .type = i + 1};
    }
    for (uint32_t node = 0; node < 2; node++) {
        net.links[net.first_injection + node] =
            (fw_link){.from = node, .to = node * (routers - 1), .type = 0};
        net.links[net.first_ejection + node] =
            (fw_link){.from = node * (routers - 1), .to = node, .type = routers};
    }
    return net;
}

/* Each packet is a message, so that its leaving is reported. They are numbered as they arrive. */
static void measure(fw_flows *all, fw_timed_path *timed, bool is_one_node, uint32_t packets) {
    static const fw_routing routing = {.about = {.name = "line"}, .route = straight_on};
    all->probe.out_of_memory = all->arena->out_of_memory;
    fw_net net = line_of(all, is_one_node);
    fw_fabric_config config = all->config;
    config.net = &net;
    config.routing = &routing;
    config.virtual_channels = fw_routed_channels(&all->config);
    config.router.reply_channels = false;
    config.router.traffic_classes = (fw_list){0};
    fw_fabric *fabric = fw_flit_engine.create(&all->probe, &config);
    timed->packets.count = 0;
    for (uint32_t i = 0; i < packets; i++) {
        fw_fabric_send(fabric, &(fw_outgoing){.destination = 1, .bytes = config.payload});
        FW_PUSH(all->arena, timed->packets,
                (fw_lone_times){.injected = FW_END_OF_TIME, .delivered = FW_END_OF_TIME});
    }
    fw_lone_times *leaving = timed->packets.items;
    fw_lone_times *arriving = timed->packets.items;
    for (fw_time now = 0; now < FW_END_OF_TIME; now = fw_fabric_next_time(fabric)) {
        const fw_reports *reports = fw_fabric_advance(fabric, now);
        for (size_t i = 0; i < reports->count; i++)
            if (reports->items[i].kind == FW_INJECTED)
                leaving++->injected = now;
            else
                arriving++->delivered = now;
        fw_fabric_arbitrate(fabric);
    }
    fw_arena_free(&all->probe);
}

static fw_timed_path new_path(const fw_flows *all) {
    const fw_fabric_config *config = &all->config;
    bool may_wait = fw_routing_pause(config) || config->router.release_delay ||
                    config->router.wait_for_tail_credit || all->has_bus;
    for (size_t i = 0; i < all->path.links.count; i++)
        may_wait |= type_at(all, i)->buffer < fw_least_buffer_flits(config, type_at(all, i));
    may_wait |= type_at(all, 0)->phit_time < all->path.phit_time;
    uint32_t enough = may_wait ? SETTLING_PACKETS : FEWEST_PACKETS;
    return (fw_timed_path){.enough = FW_MAX(FW_MIN(enough, MOST_FLITS / all->packet_flits), 2)};
}

/* The times of `all->path`, for at least so many packets or else for enough. */
static const fw_timed_path *timed_path(fw_flows *all, bool is_one_node, uint64_t packets) {
    const fw_link *links = all->config.net->links;
    uint64_t key = is_one_node;
    for (const fw_path_link *at = all->path.links.items;
         at < all->path.links.items + all->path.links.count; at++)
        key = fw_hash(key, fw_pair_key(links[at->link].type, at->channels));
    uint32_t *index = fw_map_entry(all->arena, &all->timed_path_of, key);
    if (*index == FW_NONE) {
        *index = (uint32_t)all->timed_paths.count;
        FW_PUSH(all->arena, all->timed_paths, new_path(all));
    }
    fw_timed_path *timed = &all->timed_paths.items[*index];
    if (timed->packets.count < FW_MIN(packets + 1, timed->enough))
        measure(all, timed, is_one_node, (uint32_t)FW_MIN(2 * packets, timed->enough));
    return timed;
}

bool fw_time_alone(fw_flows *all, const fw_outgoing *message, fw_lone_times *times) {
    const fw_net *net = all->config.net;
    uint64_t packets = fw_packets_of(all, message->bytes);
    const fw_timed_path *timed = timed_path(
        all, fw_net_node_of(net, message->source) == fw_net_node_of(net, message->destination),
        packets);
    /* A packet that nothing followed may have been quicker, so the last is used only if need be. */
    uint64_t known = FW_MIN(packets, timed->enough - (timed->enough > 2));
    const fw_lone_times *first = timed->packets.items;
    const fw_lone_times *last = first + known - 1;
    const fw_lone_times *middle = first + (known - 1) / 2;
    double steps = (double)(last - middle);
    double each = (double)(all->path.phit_time * all->packet_phits);
    if (steps > 0)
        each = fmax(each, (double)(last->delivered - middle->delivered) / steps);
    if (packets > known &&
        fabs((double)(last->injected - middle->injected) / steps / each - 1) > SETTLED)
        return false;
    double missing = (double)(packets * all->packet_phits - fw_phits_of(all, message->bytes));
    double more = (double)(packets - known) * each;
    double on_bus = all->config.phit * FW_SECOND / all->config.bus_bandwidth * all->config.payload /
                    (all->config.payload + all->config.header);
    double saved = missing * fmax((double)all->path.phit_time, on_bus);
    double injected = (double)last->injected + more - missing * (double)type_at(all, 0)->phit_time;
    double delivered = (double)last->delivered + more - saved;
    if (all->config.switching == FW_STORE_AND_FORWARD) {
        /* A short last packet is stored for less time at every router, until it catches up. */
        double last_link = fmax((double)type_at(all, all->path.links.count - 1)->phit_time, on_bus);
        double stored =
            (double)all->path.storing /
            FW_MAX(fw_packet_phits(&all->config,
                                   (uint32_t)FW_MIN(message->bytes, all->config.payload)) -
                       1,
                   1);
        double caught_up =
            packets > 1 ? each - (all->packet_phits - missing) * last_link : INFINITY;
        delivered += saved - fmin(saved + missing * stored, caught_up);
    }
    *times = (fw_lone_times){.injected = fw_round_time(injected),
                             .delivered = fw_round_time(fmax(delivered, injected)),
                             .span = fw_round_time((double)packets * each - saved)};
    return true;
}
