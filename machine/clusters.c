/* Assembles a multi-cluster. Each cluster, and the network between the gateways, is first assembled
 * as a machine of its own; clusters_join.c then joins them. */
#include "machine/clusters.h"

#include "machine/traffic_classes.h"
#include "topologies/multi_cluster.h"

#include <math.h>
#include <string.h>

fw_list fw_clusters_of(const fw_machine_settings *settings) {
    const fw_multi_cluster_params *params = settings->topology.params;
    return settings->topology.plugin == &fw_multi_cluster.about ? params->clusters : (fw_list){0};
}

static bool starts_with_key(const char *text) {
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz_");
    for (const fw_param *row = fw_machine_params.rows; row->key; row++)
        if (strlen(row->key) == length && strncmp(row->key, text, length) == 0)
            return true;
    return false;
}

/* Rewrites each machine.KEY in a text as machine.topology.clusters.N.KEY. */
static const char *with_cluster_keys(fw_arena *arena, const char *text, size_t cluster) {
    static const char top[] = "machine.";
    fw_text out = {0};
    for (const char *found; (found = strstr(text, top)); text = found) {
        found += strlen(top);
        fw_append(arena, &out, "%.*s", (int)(found - text), text);
        if (starts_with_key(found))
            fw_append(arena, &out, "topology.clusters.%zu.", cluster);
    }
    fw_append(arena, &out, "%s", text);
    return out.items;
}

static const char *in_cluster(fw_arena *arena, const char *text, size_t cluster) {
    return fw_format(arena, "in cluster %zu, %s", cluster, with_cluster_keys(arena, text, cluster));
}

static void into_cluster(fw_arena *arena, fw_remark *remark, size_t cluster) {
    if (remark->key)
        remark->key = with_cluster_keys(arena, remark->key, cluster);
    remark->text = (remark->if_set ? with_cluster_keys : in_cluster)(arena, remark->text, cluster);
}

void fw_notices_into_cluster(fw_context *context, size_t first, size_t cluster) {
    for (size_t i = first; i < context->notices.count; i++)
        into_cluster(&context->arena, &context->notices.items[i], cluster);
}

static bool check_one_plane(fw_context *context, const fw_machine *part) {
    return part->net.planes == 1 ||
           fw_refuse(context, "machine.topology.planes",
                     "a multi-cluster's networks have one plane each; leave planes out");
}

static bool assemble_part(fw_context *context, const fw_machine_settings *settings,
                          const fw_assembly *assembly, fw_machine *part) {
    if (settings->io.count)
        fw_notify(context, "machine.io",
                  "the I/O nodes are left out, as a multi-cluster has none; to say so, set "
                  "machine.io to []");
    if (settings->reach != FW_REACH_ANY)
        return fw_refuse(context, "machine.reach",
                         "every node must be able to reach its gateway; set machine.reach to any");
    fw_machine_settings *own = FW_NEW(&context->arena, fw_machine_settings, 1);
    *own = *settings;
    own->io = (fw_list){0};
    return fw_machine_assemble(context, own, assembly, part) && check_one_plane(context, part);
}

static bool check_gateway(fw_context *context, int64_t gateway, const fw_machine *cluster) {
    return fw_check_node(context, &cluster->platform, "machine.gateway", gateway) ||
           fw_refuse(context, "machine.gateway", "machine.gateway must be a working node: %s",
                     context->failure.text);
}

/* Assembles the network between the gateways. A gateway's router there stands only for its end of
 * the links, so by default the host link to it has no latency and no limit on bandwidth. */
static bool assemble_between(fw_context *context, const fw_machine_settings *whole,
                             const fw_assembly *assembly, fw_machine *between) {
    fw_machine_settings settings = *whole;
    const fw_fault_settings *faults = &settings.faults;
    if (faults->links.count || faults->routers.count || faults->random_links ||
        faults->random_routers || faults->nodes.count)
        return fw_refuse(context, "machine.faults",
                         "nothing between gateways can fail, as there is no other way round; put "
                         "the faults in a cluster, as in machine.topology.clusters.0.faults");
    if (settings.host.forwarding.by != FW_BY_ROUTER)
        return fw_refuse(context, "machine.host.forwarding.by",
                         "no node stands between two gateways to forward; set this in a cluster, "
                         "as in machine.topology.clusters.0.host.forwarding");
    if (settings.spare_nodes.count)
        return fw_refuse(context, "machine.spare_nodes",
                         "a spare belongs to a cluster; list it there, as in "
                         "machine.topology.clusters.0.spare_nodes");
    if (settings.links.host.bandwidth == FW_AUTO)
        settings.links.host.bandwidth = INFINITY;
    if (settings.links.host.latency == FW_AUTO)
        settings.links.host.latency = 0;
    return assemble_part(context, &settings, assembly, between);
}

/* The whole is free of deadlock if every part is: a gateway receives a whole message before it
 * sends it on, so no dependency cycle spans two parts. */
static void combine_deadlock_verdicts(fw_arena *arena, fw_machine *machine) {
    machine->proof.verdict = FW_DEADLOCK_FREE;
    for (size_t i = 0; i < machine->part_count && machine->proof.verdict != FW_CAN_DEADLOCK; i++) {
        const fw_machine *part = &machine->parts[i];
        if (part->proof.verdict == FW_DEADLOCK_FREE)
            continue;
        machine->proof = part->proof;
        machine->cycle_net = part->cycle_net;
        machine->deadlock_report =
            part->deadlock_report ? in_cluster(arena, part->deadlock_report, i) : NULL;
    }
}

static bool describe_platform(fw_context *context, const fw_machine_settings *settings,
                              fw_machine *machine) {
    /* Assembling the network between the gateways gave the same notices, so drop the new ones. */
    size_t notices = context->notices.count;
    fw_host_costs costs = machine->costs;
    if (!fw_machine_set_hosts(context, settings, machine))
        return false;
    context->notices.count = notices;
    machine->costs.clusters = costs.clusters;
    machine->costs.cluster_count = costs.cluster_count;
    fw_platform *platform = &machine->platform;
    const fw_platform **homes = FW_NEW(&context->arena, const fw_platform *, platform->nodes);
    platform->homes = homes;
    platform->processors = 0;
    for (size_t i = 0; i < costs.cluster_count; i++) {
        const fw_platform *own = &machine->parts[i].platform;
        platform->processors = FW_MAX(platform->processors, own->processors);
        platform->message_limit = FW_MIN(platform->message_limit, own->message_limit);
        platform->scales = (fw_size_scales){
            .payload = FW_MAX(platform->scales.payload, own->scales.payload),
            .last_protocol = FW_MAX(platform->scales.last_protocol, own->scales.last_protocol),
            .sure_room = FW_MIN(platform->scales.sure_room, own->scales.sure_room),
            .sure_send = FW_MIN(platform->scales.sure_send, own->scales.sure_send)};
        for (uint32_t node = 0; node < own->nodes; node++)
            *homes++ = own;
    }
    return true;
}

bool fw_clusters_assemble(fw_context *context, const fw_machine_settings *settings,
                          const fw_assembly *assembly, fw_machine *machine) {
    fw_arena *arena = &context->arena;
    fw_list list = fw_clusters_of(settings);
    fw_machine *parts = FW_NEW(arena, fw_machine, list.count + 1);
    fw_cluster *clusters = FW_NEW(arena, fw_cluster, list.count);
    uint32_t nodes = 0;
    for (size_t i = 0; i < list.count; i++) {
        const fw_machine_settings *own = &fw_cluster_settings_at(list, i)->machine;
        size_t notices = context->notices.count;
        if (!assemble_part(context, own, assembly, &parts[i]) ||
            !check_gateway(context, own->gateway, &parts[i]) ||
            !fw_check_cluster_classes(context, &settings->router, &own->router)) {
            into_cluster(arena, &context->failure, i);
            return false;
        }
        fw_notices_into_cluster(context, notices, i);
        clusters[i] = (fw_cluster){.first_node = nodes,
                                   .nodes = parts[i].platform.nodes,
                                   .gateway = nodes + (uint32_t)own->gateway,
                                   .costs = &parts[i].costs};
        nodes += parts[i].platform.nodes;
        if (nodes > FW_MOST_NODES)
            return fw_refuse(context, "machine.topology.clusters",
                             "together these clusters pass the limit of %d nodes; use fewer",
                             FW_MOST_NODES);
    }
    fw_machine *between = &parts[list.count];
    if (!assemble_between(context, settings, assembly, between))
        return false;
    *machine = (fw_machine){.topology = between->topology,
                            .costs = between->costs,
                            .load_phit_time = between->load_phit_time,
                            .parts = parts,
                            .part_count = list.count + 1};
    machine->costs.clusters = clusters;
    machine->costs.cluster_count = list.count;
    combine_deadlock_verdicts(arena, machine);
    return fw_clusters_join(context, machine) && describe_platform(context, settings, machine);
}
