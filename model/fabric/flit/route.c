/* Route computation. A routing (model/net/topology.h) gives the candidate outputs, and the
 * selection function (model/fabric/selection.h) picks one by the loads that are measured here.
 * Adaptive virtual channels are tried before the escape channels, as in Duato's protocol. */
#include "model/fabric/flit/route.h"

#include "model/fabric/flit/fetch.h"
#include "model/fabric/flit/lockstep/lockstep.h"
#include "model/fabric/flit/vc_allocate.h"
#include "model/fabric/flit/voq.h"
#include "model/fabric/selection.h"

/* An output's load, in flits: the buffer space ahead for which it has no credit, and what is bound
 * for it and has not yet spent one. */
static inline int64_t load_of(const fw_head *head, uint32_t output, uint32_t channels) {
    fw_fabric *fabric = head->engine;
    const fw_vc *vcs = &fabric->vcs[index_of(fabric, output, 0)];
    for (uint32_t next = 0; fabric->outgrows_cache && next < 3; next++)
        fetch_output(fabric, output + next); /* candidates are mostly neighbours */
    int64_t buffer = timing_of(fabric, output)->buffer;
    int64_t load = channels == FW_WHOLE_LINK ? fabric->outputs[output].backlog : 0;
    count_credits(fabric, output);
    if (channels != FW_WHOLE_LINK && has(fabric, LOCKSTEP))
        fw_lockstep_settle(fabric, OUT, output);
    for (uint32_t channel = 0; channel < fabric->config.virtual_channels; channel++)
        if (channels == FW_WHOLE_LINK || channels << head->first_channel >> channel & 1)
            load += buffer - vcs[channel].credits;
    return load;
}

/* The hops' virtual channels are numbered as the routing numbers them. */
static inline uint32_t pick(const fw_head *head, const fw_hop *hops, uint32_t count) {
    const fw_fabric_config *config = &((const fw_fabric *)head->engine)->config;
    return fw_hops_are_alike(config->routing) ? fw_pick_alike(config, head, hops, count, load_of)
                                              : fw_pick_hop(config, head, hops, count);
}

/* Returns an adaptive hop if the head can take one at once, and else an escape hop to queue for.
 * While it queues, it may still take an adaptive VC of that same output. */
static fw_hop pick_adaptive_or_escape(fw_fabric *fabric, const fw_head *head, fw_packet *packet) {
    fw_hop hops[FW_MOST_HOPS];
    fw_hop open[FW_MOST_HOPS];
    uint32_t first_link = head->net->first_port[head->at.router];
    uint32_t count = fabric->config.routing->route(head->net, head->at, hops);
    uint32_t open_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!hops[i].adaptive)
            continue;
        open[open_count] = hops[i];
        open[open_count].virtual_channels =
            (has(fabric, VOQS) ? fw_reservable_channels : fw_adaptive_channels)(
                fabric, first_link + hops[i].port, packet,
                hops[i].virtual_channels << head->first_channel) >>
            head->first_channel;
        open_count += open[open_count].virtual_channels != 0;
    }
    if (open_count)
        return open[pick(head, open, open_count)];
    open[0] = hops[0];
    for (uint32_t i = 0; i < count; i++)
        if (!hops[i].adaptive)
            open[open_count++] = hops[i];
    fw_hop hop = open[pick(head, open, FW_MAX(open_count, 1))];
    for (uint32_t i = 0; i < count; i++)
        if (hops[i].adaptive && hops[i].port == hop.port)
            packet->adaptive |= hops[i].virtual_channels << head->first_channel;
    return hop;
}

static inline fw_head head_of(fw_fabric *fabric, const fw_packet *packet, fw_position at) {
    return (fw_head){.net = &fabric->net,
                     .at = at,
                     .seed = fabric->config.seed,
                     .source = packet->source,
                     .message = packet->serial,
                     .packet = packet->index,
                     .hops = packet->hops,
                     .load = load_of,
                     .engine = fabric,
                     .draws = &fabric->draws,
                     .first_channel = packet->first_channel};
}

static inline fw_hop pick_hop(fw_fabric *fabric, fw_packet *packet, fw_position at) {
    if (has(fabric, ESCAPES)) {
        fw_head head = head_of(fabric, packet, at);
        return pick_adaptive_or_escape(fabric, &head, packet);
    }
    const fw_routing *routing = fabric->config.routing;
    fw_hop hops[FW_MOST_HOPS];
    uint32_t count = routing->route(&fabric->net, at, hops);
    if (count == 1 && !routing->select)
        return hops[0];
    fw_head head = head_of(fabric, packet, at);
    return hops[pick(&head, hops, count)];
}

/* Does the work of fw_route for a head in a router. */
static fw_route_choice route_in_router(fw_fabric *fabric, uint32_t buffer, fw_packet *packet) {
    const fw_net *net = &fabric->net;
    uint32_t router = fabric->inputs[port_of(fabric, buffer)].router;
    fw_position at = {.router = router,
                      .target = packet->target,
                      .state = packet->route_state,
                      .virtual_channels = fabric->routed_channels,
                      .destination = packet->destination};
    if (fabric->config.routing->detour) {
        fw_head head = head_of(fabric, packet, at);
        fw_choose_leg(&fabric->config, &head, &packet->intermediate);
        at = head.at;
    }
    if (router == at.target) {
        packet->allowed = fabric->config.router.sink_keeps_channel
                              ? 1U << channel_of(fabric, buffer)
                              : fabric->network_channels << packet->first_channel;
        return (fw_route_choice){.output = fw_net_ejection(net, packet->destination)};
    }
    fw_hop hop = pick_hop(fabric, packet, at);
    packet->allowed = hop.virtual_channels << packet->first_channel;
    packet->route_state = hop.state;
    packet->hops++;
    return (fw_route_choice){.output = net->first_port[router] + hop.port,
                             .is_adaptive = has(fabric, ESCAPES) && hop.adaptive};
}

INLINED fw_route_choice fw_route(fw_fabric *fabric, uint32_t buffer, fw_packet *packet) {
    uint32_t input = port_of(fabric, buffer);
    packet->adaptive = 0;
    if (input < fabric->first_source)
        return route_in_router(fabric, buffer, packet);
    packet->allowed = fabric->network_channels << packet->first_channel;
    return (fw_route_choice){.output =
                                 fabric->net.first_injection + (input - fabric->first_source)};
}
