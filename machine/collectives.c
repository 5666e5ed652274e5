/* Checks the keys of `machine.collectives`, and tells the library what it would find out about the
 * machine. */
#include "machine/machine.h"

#include "model/base/units.h"
#include "model/host/delivery/memory.h"
#include "workloads/collectives/part.h"

#include <math.h>

static bool check_rules(fw_context *context, const fw_collective_rules *all,
                        fw_collective collective) {
    fw_list list = all->of[collective];
    const fw_collective_rule *rules = list.items;
    for (size_t i = 0; i < list.count; i++) {
        const char *key = fw_format(&context->arena, "machine.collectives.%s.%zu",
                                    fw_collective_params.rows[collective].key, i);
        if (!fw_check_algorithm(context, key, all, collective, (fw_algorithm)rules[i].algorithm))
            return false;
        if (rules[i].max_size != FW_AUTO &&
            (collective == FW_ALLTOALLV || !fw_has_data(collective)))
            return fw_refuse(context, key, "%s has no one size to choose by; leave out max_size",
                             fw_collective_names[collective]);
        if (i && (uint64_t)rules[i].max_size <= (uint64_t)rules[i - 1].max_size &&
            (uint64_t)rules[i].max_ranks <= (uint64_t)rules[i - 1].max_ranks)
            return fw_refuse(context, key,
                             "the rule before this one takes all its calls; put the narrower rule "
                             "first, or, to try each algorithm, put the key under sweep");
    }
    return true;
}

static bool check_staging(fw_context *context, fw_list list) {
    const fw_staging *entries = list.items;
    for (size_t i = 0; i < list.count; i++)
        for (size_t k = 0; k < i; k++)
            if (entries[k].operation == entries[i].operation &&
                (uint64_t)entries[k].max_size >= (uint64_t)entries[i].max_size)
                return fw_refuse(context,
                                 fw_format(&context->arena, "machine.collectives.staging.%zu", i),
                                 "an earlier entry takes all its messages; list an operation's by "
                                 "rising max_size");
    return true;
}

/* A host link of unlimited rate leads to ordinary links. */
static double channel_rate(const fw_machine *machine) {
    const fw_fabric_config *fabric = &machine->fabric;
    const fw_link_type *types = machine->net.link_types.items;
    fw_time phit_time = types[FW_LINK_HOST].phit_time ? types[FW_LINK_HOST].phit_time
                                                      : types[FW_LINK_LOCAL].phit_time;
    return (double)fabric->payload * FW_SECOND /
           ((double)fw_packet_phits(fabric, fabric->payload) * (double)phit_time);
}

static fw_library_hardware hardware_of(const fw_host_settings *host, const fw_machine *machine) {
    const fw_shared_memory *memory = &host->shared_memory;
    fw_memory_regime longest = fw_memory_costs(memory, (uint32_t)memory->regimes.count);
    fw_library_hardware hardware = {.channels = (uint32_t)host->channels,
                                    .channels_of_a_rank = fw_channels_of_a_rank(host),
                                    .payload = machine->fabric.payload,
                                    .channel_rate = channel_rate(machine),
                                    .has_memory = memory->bandwidth != FW_AUTO};
    hardware.rate_in_node =
        hardware.has_memory
            ? fmin(longest.bandwidth, longest.total_bandwidth / (double)host->processors)
            : hardware.channel_rate;
    return hardware;
}

static void note_unused_keys(fw_context *context, const fw_collective_rules *rules) {
    const char *other_library = "only NCCL has this; set machine.collectives.library to nccl";
    if (rules->library != FW_NCCL) {
        fw_no_effect(context, "machine.collectives.protocol", other_library);
        fw_no_effect(context, "machine.collectives.protocols", other_library);
    }
    const char *no_delay = "these switches do not reduce; set their delay as well";
    if (rules->reduce_in_network.delay == FW_AUTO)
        fw_no_effect(context, "machine.collectives.reduce_in_network.efficiency", no_delay);
    if (rules->reduce_in_node.delay == FW_AUTO)
        fw_no_effect(context, "machine.collectives.reduce_in_node.efficiency", no_delay);
}

bool fw_machine_set_collectives(fw_context *context, const fw_machine_settings *settings,
                                fw_machine *machine) {
    fw_collective_rules *rules = &machine->platform.collectives;
    *rules = settings->collectives;
    rules->tree = settings->barrier_tree;
    rules->hardware = hardware_of(&settings->host, machine);
    note_unused_keys(context, rules);
    if (rules->reduce_in_node.delay != FW_AUTO && !rules->hardware.has_memory)
        return fw_refuse(context, "machine.collectives.reduce_in_node",
                         "a node has no switch of its own; describe one under "
                         "machine.host.shared_memory");
    for (fw_collective i = 0; i < FW_COLLECTIVES; i++)
        if (!check_rules(context, rules, i))
            return false;
    return check_staging(context, rules->staging);
}
