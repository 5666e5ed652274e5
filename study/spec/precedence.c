/* The table of general keys that replace a base machine's more specific ones, such as
 * host.send_overhead and a regime's send_overhead; and a topology that replaces its routing. */
#include "study/spec/precedence.h"

#include "topologies/topologies.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *general;
    const char *within; /* the map or list that holds the particular keys */
    const char *name;   /* the name of the particular keys; NULL matches any */
} replacements[] = {
    {.general = "host.send_overhead", .within = "host.regimes", .name = "send_overhead"},
    {.general = "host.receive_overhead", .within = "host.regimes", .name = "receive_overhead"},
    {.general = "host.copy_bandwidth", .within = "host.regimes", .name = "copy_bandwidth"},
    {.general = "host.latency", .within = "host.regimes", .name = "latency"},
    {.general = "host.latency_bandwidth", .within = "host.regimes", .name = "latency_bandwidth"},
    {.general = "host.speed", .within = "host.nas_speeds", .name = NULL},
    {.general = "host.speed", .within = "host", .name = "node_speed"},
    {.general = "host.node_speed", .within = "host.nas_speeds", .name = NULL},
    {.general = "host.node_speed", .within = "host", .name = "speed"},
    {.general = "barrier_tree.delay", .within = "collectives", .name = "barrier"},
    {.general = "barrier_tree.delay", .within = "collectives", .name = "eureka"},
};

/* A copy without the keys called `name` that come from a base deeper in the chain than `depth`. */
static const fw_tree *without(fw_arena *arena, const fw_tree *node, const char *name,
                              uint32_t depth) {
    if (node->kind == FW_SCALAR)
        return node;
    fw_tree *copy = fw_tree_at(arena, node, node->kind);
    for (size_t i = 0; i < node->members.count; i++) {
        fw_member member = node->members.items[i];
        if (member.key && (!name || strcmp(member.key->text, name) == 0) &&
            member.value->depth > depth)
            continue;
        member.value = without(arena, member.value, name, depth);
        FW_PUSH(arena, copy->members, member);
    }
    return copy;
}

/* A copy in which the dotted key, which is there, has another value. */
static const fw_tree *with_value(fw_arena *arena, const fw_tree *node, const char *dotted,
                                 const fw_tree *value) {
    size_t length = strcspn(dotted, ".");
    const char *key = fw_format(arena, "%.*s", (int)length, dotted);
    if (dotted[length])
        value = with_value(arena, fw_tree_get(node, key), dotted + length + 1, value);
    return fw_tree_with(arena, node, key, value);
}

/* Whether a topology has a routing of this name that makes no detours. */
static bool has_direct_routing(const char *kind, const char *name) {
    for (const fw_plugin *const *plugin = fw_topologies; *plugin; plugin++)
        for (const fw_routing *const *routing = ((const fw_topology *)*plugin)->routings;
             strcasecmp((*plugin)->name, kind) == 0 && routing && *routing; routing++)
            if (strcasecmp((*routing)->about.name, name) == 0)
                return !(*routing)->detour;
    return false;
}

/* A base's routing is for the base's topology, and stays with another kind only if that has it too.
 * Detours never stay: every topology has them, and few gain by them. */
static const fw_tree *drop_foreign_routing(fw_arena *arena, const fw_tree *machine) {
    const fw_tree *routing = fw_tree_get(machine, "routing");
    const fw_tree *topology = fw_tree_get(machine, "topology");
    const fw_tree *kind =
        topology && topology->kind == FW_MAP ? fw_tree_get(topology, "kind") : topology;
    if (!routing || !routing->text || !kind || !kind->text || routing->depth <= kind->depth ||
        has_direct_routing(kind->text, routing->text))
        return machine;
    return fw_tree_with(arena, machine, "routing", NULL);
}

static const fw_tree *drop_in_network(fw_arena *arena, const fw_tree *machine) {
    machine = drop_foreign_routing(arena, machine);
    for (size_t i = 0; i < FW_COUNT_OF(replacements); i++) {
        const fw_tree *general = fw_tree_follow(arena, machine, replacements[i].general, NULL);
        if (!general || !general->text || strcasecmp(general->text, "auto") == 0)
            continue;
        const fw_tree *within = fw_tree_follow(arena, machine, replacements[i].within, NULL);
        if (within)
            machine = with_value(arena, machine, replacements[i].within,
                                 without(arena, within, replacements[i].name, general->depth));
    }
    return machine;
}

const fw_tree *fw_drop_replaced(fw_arena *arena, const fw_tree *machine) {
    const char *key = "topology.clusters";
    const fw_tree *clusters = fw_tree_follow(arena, machine, key, NULL);
    if (clusters && clusters->kind == FW_LIST) {
        fw_tree *list = fw_tree_at(arena, clusters, FW_LIST);
        for (size_t i = 0; i < clusters->members.count; i++)
            fw_tree_add(arena, list, NULL,
                        drop_in_network(arena, clusters->members.items[i].value));
        machine = with_value(arena, machine, key, list);
    }
    return drop_in_network(arena, machine);
}
