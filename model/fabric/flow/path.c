/* The path that a flow would take through an idle network. */
#include "model/fabric/flow/state.h"

#include "model/fabric/selection.h"

static void add_link(fw_flows *all, const fw_flow *flow, uint32_t link, uint32_t channels) {
    const fw_fabric_config *config = &all->config;
    const fw_link_type *type = fw_type_of(all, link);
    fw_flow_path *path = &all->path;
    if (path->links.count) {
        fw_time phits =
            fw_packet_phits(config, (uint32_t)FW_MIN(flow->message.bytes, config->payload));
        fw_time storing =
            config->switching == FW_STORE_AND_FORWARD ? (phits - 1) * type->phit_time : 0;
        path->storing += storing;
        path->latency +=
            storing + type->phit_time + config->router.delay + config->router.routing_delay;
    }
    FW_PUSH(all->arena, path->links,
            (fw_path_link){.link = link, .channels = channels, .reached = path->latency});
    path->latency += type->latency;
    path->phit_time = FW_MAX(path->phit_time, type->phit_time);
}

void fw_find_path(fw_flows *all, const fw_flow *flow) {
    const fw_fabric_config *config = &all->config;
    const fw_routing *routing = config->routing;
    const fw_outgoing *message = &flow->message;
    fw_flow_path *path = &all->path;
    /* Messages between the same ends make the same draws, so that their crowding compares. */
    fw_idle_walk walk =
        fw_start_walk(config, message->source, message->destination, message->destination);
    uint32_t first = fw_net_injection(config->net, message->source);
    path->links.count = 0;
    path->latency = path->storing = path->phit_time = 0;
    add_link(all, flow, first, fw_routed_channels(config));
    while (fw_walk_on(config, &walk))
        add_link(all, flow, walk.link, (uint32_t)__builtin_popcount(walk.virtual_channels));
    /* A routing that goes by load leaves the path if a slower link holds its packets up. */
    bool spills = fw_spills_over(routing) && path->phit_time > fw_type_of(all, first)->phit_time;
    add_link(all, flow, fw_net_ejection(config->net, message->destination),
             fw_routed_channels(config));
    path->is_kept_alone = !walk.had_choice && !routing->select && !spills &&
                          (!routing->detour || fw_is_ugal(routing));
    path->is_kept = path->is_kept_alone && (!fw_spills_over(routing) || path->links.count == 2);
}
