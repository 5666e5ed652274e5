/* Building a network's graph, and the questions about it that need a search. */
#include "model/net/net.h"

/* `ports` is the sum over all routers. */
static bool make_room(fw_context *context, fw_net *net, double nodes, double routers,
                      double ports) {
    net->adapters = FW_MAX(net->adapters, 1);
    double endpoints = nodes * net->adapters;
    double links = ports + 2 * endpoints * net->channels;
    if (net->adapters > 1 && endpoints > FW_MOST_NODES)
        return fw_refuse(
            context, "machine.topology",
            "this network has %.15g nodes of %u adapters, and the limit is %d adapters "
            "in all; make it smaller, or lower machine.host.channels",
            nodes, net->adapters, FW_MOST_NODES);
    if (nodes > FW_MOST_NODES || routers > FW_MOST_LINKS || links > FW_MOST_LINKS)
        return fw_refuse(context, "machine.topology",
                         "this network has %.15g nodes and %.15g links, and the limits are %d and "
                         "%d; make it smaller",
                         nodes, links, FW_MOST_NODES, FW_MOST_LINKS);
    net->endpoints = (uint32_t)endpoints;
    net->routers = (uint32_t)routers;
    net->dimensions = 1;
    net->shape[0] = (uint32_t)nodes;
    net->group_routers = 1;
    net->planes = 1;
    net->first_injection = (uint32_t)ports;
    net->first_ejection = net->first_injection + net->endpoints * net->channels;
    net->link_count = (uint32_t)links;
    net->first_port = FW_NEW(&context->arena, uint32_t, net->routers + 1);
    net->links = FW_NEW(&context->arena, fw_link, net->link_count);
    for (uint32_t link = 0; link < net->link_count; link++)
        net->links[link] = (fw_link){.from = FW_NONE, .to = FW_NONE, .type = FW_NONE};
    for (fw_link_class link_class = 0; link_class < FW_LINK_CLASSES; link_class++)
        FW_PUSH(&context->arena, net->link_types, (fw_link_type){.link_class = link_class});
    return true;
}

bool fw_net_init(fw_context *context, fw_net *net, double nodes, double routers, uint32_t ports) {
    if (!make_room(context, net, nodes, routers, routers * ports))
        return false;
    for (uint32_t router = 0; router <= net->routers; router++)
        net->first_port[router] = router * ports;
    return true;
}

bool fw_net_init_uneven(fw_context *context, fw_net *net, double nodes, uint32_t routers,
                        const uint32_t *ports) {
    double all = 0;
    for (uint32_t router = 0; router < routers; router++)
        all += ports[router];
    if (!make_room(context, net, nodes, routers, all))
        return false;
    for (uint32_t router = 0; router < routers; router++)
        net->first_port[router + 1] = net->first_port[router] + ports[router];
    return true;
}

void fw_net_connect(fw_net *net, uint32_t router, uint32_t port, uint32_t to, uint32_t type) {
    net->links[net->first_port[router] + port] = (fw_link){.from = router, .to = to, .type = type};
}

void fw_net_attach_endpoint(fw_net *net, uint32_t endpoint, uint32_t router) {
    for (uint32_t channel = 0; channel < net->channels; channel++) {
        net->links[fw_net_injection(net, endpoint) + channel] =
            (fw_link){.from = endpoint, .to = router, .type = FW_LINK_HOST};
        net->links[fw_net_ejection(net, endpoint) + channel] =
            (fw_link){.from = router, .to = endpoint, .type = FW_LINK_HOST};
    }
}

void fw_net_attach(fw_net *net, uint32_t node, uint32_t router) {
    for (uint32_t adapter = 0; adapter < net->adapters; adapter++)
        fw_net_attach_endpoint(net, fw_net_endpoint(net, node, adapter), router);
}

uint32_t fw_net_working_endpoint(const fw_net *net, uint32_t node, uint32_t adapter) {
    for (uint32_t i = 0; i < net->adapters; i += net->planes) {
        uint32_t endpoint = fw_net_endpoint(net, node, (adapter + i) % net->adapters);
        if (fw_net_endpoint_works(net, endpoint))
            return endpoint;
    }
    return FW_NONE;
}

uint32_t fw_net_working_adapters(const fw_net *net, uint32_t node) {
    uint32_t count = 0;
    for (uint32_t adapter = 0; adapter < net->adapters; adapter++)
        count += fw_net_endpoint_works(net, fw_net_endpoint(net, node, adapter));
    return count;
}

uint32_t fw_net_failed_routers(const fw_net *net) {
    uint32_t count = 0;
    for (uint32_t router = 0; net->failed_routers && router < net->routers; router++)
        count += net->failed_routers[router];
    return count;
}

const char *fw_net_name(fw_arena *arena, const fw_net *net, bool is_node, uint32_t number) {
    const char *const *names = is_node ? net->node_names : net->router_names;
    const char *noun = is_node ? "node" : "router";
    return names ? fw_format(arena, "%s %u (%s)", noun, number, names[number])
                 : fw_format(arena, "%s %u", noun, number);
}

const char *fw_net_endpoint_name(fw_arena *arena, const fw_net *net, uint32_t endpoint) {
    const char *node = fw_net_name(arena, net, true, fw_net_node_of(net, endpoint));
    return net->adapters > 1 ? fw_format(arena, "%s adapter %u", node, endpoint % net->adapters)
                             : node;
}

const char *fw_net_end_name(fw_arena *arena, const fw_net *net, uint32_t link, bool far_end) {
    bool is_endpoint = link >= net->first_injection && far_end == (link >= net->first_ejection);
    uint32_t end = far_end ? net->links[link].to : net->links[link].from;
    return is_endpoint ? fw_net_endpoint_name(arena, net, end)
                       : fw_net_name(arena, net, false, end);
}

const char *fw_link_class_name(fw_link_class link_class) {
    static const char *const names[FW_LINK_CLASSES] = {"host", "local", "global"};
    return names[link_class];
}

bool fw_net_has_link(const fw_net *net, uint32_t from, uint32_t to) {
    for (uint32_t link = net->first_port[from]; link < net->first_port[from + 1]; link++)
        if (net->links[link].to == to)
            return true;
    return false;
}

bool fw_net_is_two_way(const fw_net *net) {
    for (const fw_link *link = net->links; link < net->links + net->first_injection; link++)
        if (link->type != FW_NONE && !fw_net_has_link(net, link->to, link->from))
            return false;
    return true;
}

bool fw_net_counts_cycles(const fw_net *net) {
    for (size_t i = 0; i < net->link_types.count; i++)
        if (net->link_types.items[i].own_latency.unit == FW_CYCLES)
            return true;
    return false;
}

bool *fw_routers_with_nodes(fw_arena *arena, const fw_net *net) {
    bool *has_nodes = FW_NEW(arena, bool, net->routers);
    /* A packet may turn to the tables at a router whose own node has failed, so that counts too. */
    for (uint32_t endpoint = 0; endpoint < net->endpoints; endpoint++) {
        uint32_t home = fw_net_home_of(net, endpoint);
        has_nodes[home] = fw_net_router_works(net, home);
    }
    return has_nodes;
}
