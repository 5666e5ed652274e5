/* Assembles a machine step by step: packet format, routing, topology, link types, faults, hosts,
 * routing tables and virtual channels. fw_machine_assemble, at the end, gives the order. */
#include "machine/machine.h"

#include "machine/traffic_classes.h"
#include "model/base/units.h"

/* The longest time, in picoseconds, that a flit may take on a node's bus. A flit from each of the
 * node's links may queue for the bus, and the sum of their times must not overflow. */
#define SLOWEST_FLIT_ON_BUS INT64_C(1000000000000000)

static bool set_packet(fw_context *context, const fw_packet_settings *packet,
                       fw_fabric_config *fabric) {
    fabric->flit = (uint32_t)packet->flit;
    fabric->phit = packet->phit == FW_AUTO ? fabric->flit : (uint32_t)packet->phit;
    fabric->header = (uint32_t)packet->header;
    fabric->payload = (uint32_t)packet->payload;
    if (fabric->flit % fabric->phit)
        return fw_refuse(context, "machine.packet.phit",
                         "a flit of %u B is not a whole number of %u B phits; make "
                         "machine.packet.flit a multiple of the phit",
                         fabric->flit, fabric->phit);
    fw_time longest = fabric->flit == fabric->phit ? SLOWEST_FLIT_ON_BUS : FW_SLOWEST_SPLIT_FLIT;
    return fw_transfer_time(fabric->flit, fabric->bus_bandwidth) <= longest ||
           fw_refuse(context, "machine.host.bus_bandwidth",
                     "a flit takes more than the limit of %s on this bus; make the bus faster or "
                     "the flit smaller",
                     fw_time_text(&context->arena, longest));
}

/* A network from a file may have given its nodes several adapters. */
static const fw_machine_settings *
with_channels_of(fw_arena *arena, const fw_machine_settings *given, const fw_net *net) {
    fw_machine_settings *settings = FW_NEW(arena, fw_machine_settings, 1);
    *settings = *given;
    settings->host.channels = (int64_t)net->adapters * net->channels;
    return settings;
}

/* Nothing leads from one plane to another, so two nodes must be able to use any, without a detour.
 */
static bool check_planes(fw_context *context, const fw_machine *machine) {
    const fw_net *net = &machine->net;
    if (net->planes == 1)
        return true;
    if (machine->fabric.routing->detour)
        return fw_refuse(context, "machine.routing",
                         "a network of several planes takes no detours; use a minimal routing");
    for (uint32_t node = 0; net->lost_endpoints && node < fw_net_node_count(net); node++) {
        for (uint32_t i = 0; fw_net_working_adapters(net, node) && i < net->adapters; i++) {
            uint32_t endpoint = fw_net_working_endpoint(net, node, i);
            if (endpoint == FW_NONE ||
                fw_net_plane_of(net, fw_net_router_of(net, endpoint)) != i % net->planes)
                return fw_refuse(context, "machine.faults",
                                 "%s is cut off from plane %u; fail fewer switches, or list their "
                                 "nodes under machine.faults.nodes too",
                                 fw_net_name(&context->arena, net, true, node), i % net->planes);
        }
    }
    return true;
}

bool fw_machine_assemble(fw_context *context, const fw_machine_settings *settings,
                         const fw_assembly *assembly, fw_machine *machine) {
    uint64_t seed = assembly->seed;
    const fw_host_settings *host = &settings->host;
    fw_net *net = &machine->net;
    const fw_topology *topology = (const fw_topology *)settings->topology.plugin;
    uint32_t channels = (uint32_t)host->channels;
    /* A node that forwards is its own router, on any topology. */
    bool is_pool = topology->pools_channels || host->forwarding.by != FW_BY_ROUTER;
    *machine = (fw_machine){
        .topology = topology,
        .net = {.adapters = is_pool ? 1 : channels,
                .channels = is_pool ? channels : 1,
                .channel_classes = 1},
        .fabric = {.net = net,
                   .engine = assembly->engine,
                   .switching = (fw_switching)settings->switching,
                   .router = settings->router,
                   .bus_bandwidth = host->bus_bandwidth,
                   .interleave = (uint32_t)host->adapter.interleave,
                   .seed = seed},
    };
    if (!set_packet(context, &settings->packet, &machine->fabric))
        return false;
    fw_keep_classes_competing(&machine->fabric);
    if (!fw_check_traffic_classes(context, &settings->router) ||
        !fw_machine_find_routing(context, settings->routing.name, machine) ||
        !fw_build_network(context, assembly->known, topology, settings->topology.params, net))
        return false;
    settings = with_channels_of(&context->arena, settings, net);
    if (!fw_machine_set_link_types(context, settings, machine) ||
        !fw_fail_parts(context, settings, seed, net) || !check_planes(context, machine) ||
        !fw_machine_set_hosts(context, settings, machine) ||
        !fw_machine_load_routes(context, settings, assembly->known, machine) ||
        !fw_machine_make_safe(context, settings, assembly->known, machine))
        return false;
    fw_note_router_keys(context, &machine->fabric);
    fw_note_if_classes_cannot_compete(context, &machine->fabric);
    fw_machine_set_detours(context, &machine->fabric);
    machine->load_phit_time = net->link_types.items[FW_LINK_HOST].phit_time;
    if (machine->load_phit_time == 0)
        machine->load_phit_time =
            FW_MAX(fw_transfer_time(machine->fabric.phit, settings->link.bandwidth), 1);
    return true;
}
