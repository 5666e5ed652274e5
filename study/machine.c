/* From settings to a network, a fabric and hosts. */
#include "study/machine.h"

#include "model/base/units.h"
#include "study/suggest.h"

#include <strings.h>

/* A flit from each of a node's links may queue for its bus, and their sum must not overflow. */
#define SLOWEST_FLIT_ON_BUS INT64_C(1000000000000000)

static bool choose_routing(fw_context *context, const char *name, fw_machine *machine) {
    fw_names names = {0};
    for (const fw_routing *const *routing = machine->topology->routings; *routing; routing++) {
        machine->fabric.routing = *routing;
        if (!name || strcasecmp(name, (*routing)->about.name) == 0)
            return true;
        FW_PUSH(&context->arena, names, (*routing)->about.name);
    }
    FW_PUSH(&context->arena, names, NULL);
    return fw_refuse(context, "machine.routing", "a %s has no routing '%s'%s",
                     machine->topology->about.name, name,
                     fw_suggest(&context->arena, name, names.items));
}

static bool choose_virtual_channels(fw_context *context, const fw_machine_settings *settings,
                                    fw_machine *machine) {
    fw_fabric_config *fabric = &machine->fabric;
    uint32_t safe = fabric->routing->safe_virtual_channels(&machine->net);
    int64_t given = settings->router.virtual_channels;
    fabric->virtual_channels = given == FW_AUTO ? safe : (uint32_t)given;
    if (fabric->virtual_channels < safe && !settings->allow_deadlock)
        return fw_refuse(
            context, "machine.router.virtual_channels",
            "with %u virtual channel, %s routing on this %s can deadlock; use at least "
            "%u, or set machine.allow_deadlock to true",
            fabric->virtual_channels, fabric->routing->about.name, machine->topology->about.name,
            safe);
    return fw_fabric_fits(fabric) ||
           fw_refuse(context, "machine.router.virtual_channels",
                     "this network's links have more than %d virtual channels in all; use fewer, "
                     "or a smaller network",
                     FW_MOST_LANES);
}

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

static bool ring_of_nodes(fw_arena *arena, const fw_platform *platform, uint32_t count,
                          uint32_t *nodes) {
    const fw_machine *machine = platform->owner;
    if (machine->topology->ring)
        return machine->topology->ring(arena, &machine->net, count, nodes);
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = i;
    return true;
}

bool fw_machine_assemble(fw_context *context, const fw_machine_settings *settings, uint64_t seed,
                         fw_machine *machine) {
    const fw_host_settings *host = &settings->host;
    fw_net *net = &machine->net;
    *machine = (fw_machine){
        .topology = (const fw_topology *)settings->topology.plugin,
        .net = {.channels = (uint32_t)host->channels},
        .fabric = {.net = net,
                   .switching = (fw_switching)settings->switching,
                   .delay = settings->router.delay,
                   .routing_delay = settings->router.routing_delay,
                   .credit_delay = settings->router.credit_delay,
                   .bus_bandwidth = host->bus_bandwidth,
                   .seed = seed},
        .costs = {host->send_overhead, host->receive_overhead, host->copy_bandwidth},
    };
    if (!set_packet(context, &settings->packet, &machine->fabric) ||
        !choose_routing(context, settings->routing, machine) ||
        !machine->topology->build(context, settings->topology.params, net) ||
        !choose_virtual_channels(context, settings, machine) ||
        !fw_machine_set_wires(context, settings, machine))
        return false;
    machine->load_phit_time = net->wires.items[FW_LINK_HOST].phit_time;
    if (machine->load_phit_time == 0)
        machine->load_phit_time =
            FW_MAX(fw_transfer_time(machine->fabric.phit, settings->link.bandwidth), 1);
    machine->platform = (fw_platform){
        .nodes = net->nodes,
        .processors = (uint32_t)host->processors,
        .dimensions = net->dimensions,
        .shape = net->shape,
        .message_limit =
            host->message_limit == FW_AUTO ? (int64_t)FW_MOST_BYTES : host->message_limit,
        .seed = seed,
        .ring = ring_of_nodes,
        .owner = machine,
    };
    return true;
}
