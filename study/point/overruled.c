/* Detecting overruled settings: keys that a study sets, but that have no effect because its base
 * machine gives a more specific key. */
#include "study/point/overruled.h"

#include "input/bind.h"
#include "machine/clusters.h"
#include "model/host/prices.h"

#include <math.h>
#include <string.h>

/* The state of a search. Keys are dotted, from the top of the machine. */
typedef struct {
    fw_arena *arena;
    const fw_point *point;
    const fw_tree *machine; /* resolved */
    bool for_workload;      /* what is found now would matter to another workload */
    fw_overruled_keys found;
} search;

static const fw_tree *given(const search *s, const char *key) {
    const fw_tree *node = fw_tree_follow(s->arena, s->machine, key, NULL);
    return node && node->text && !fw_is_default(node) && strcmp(node->text, "auto") != 0 ? node
                                                                                         : NULL;
}

/* Whether the study itself or an option sets the key. A machine file serves many studies, so its
 * keys may go unused. */
static bool is_own(const search *s, const char *key) {
    const fw_tree *node = given(s, key);
    return node && node->depth == 0 && node->origin->kind != FW_BUILT_IN;
}

/* Whether an option or the sweep sets the key, which shows that the user expects it to make a
 * difference. */
static bool is_varied(const search *s, const char *key) {
    const fw_overrides *sweep = &s->point->study->sweep.axes;
    for (size_t i = 0; i < sweep->count; i++)
        if (fw_is_under(fw_format(s->arena, "machine.%s", key), sweep->items[i].key->text))
            return true;
    return given(s, key) && given(s, key)->origin->kind == FW_FROM_OPTION;
}

static bool is_inherited(const search *s, const char *key) {
    return given(s, key) && given(s, key)->depth > 0;
}

/* Records that `key`, or every setting under it, is overruled. `instead` is the key to set; if it
 * ends with a dot, the setting's own key is appended. */
static void overrule(search *s, const char *key, const char *reason, const char *instead) {
    const fw_tree *node = fw_tree_follow(s->arena, s->machine, key, NULL);
    for (size_t i = 0; node && node->kind == FW_MAP && i < node->members.count; i++)
        overrule(s, fw_format(s->arena, "%s.%s", key, node->members.items[i].key->text), reason,
                 instead);
    if (!is_own(s, key))
        return;
    for (size_t i = 0; i < s->found.count; i++)
        if (strcmp(s->found.items[i].remark.key, key) == 0)
            return;
    const char *text =
        fw_format(s->arena, "machine.%s has no effect: %s; set machine.%s%s instead", key, reason,
                  instead, instead[strlen(instead) - 1] == '.' ? key : "");
    fw_remark remark = {.key = key, .text = text, .place = fw_tree_place(s->arena, given(s, key))};
    FW_PUSH(s->arena, s->found,
            (fw_overruled){.remark = remark, .is_refused = !s->for_workload || is_varied(s, key)});
}

/* Whether the value of `by` was there before `key` was set: in the base, or in a study on which an
 * option or the sweep sets the key. */
static bool precedes(const search *s, const char *by, const char *key) {
    return is_inherited(s, by) || (given(s, by) && !is_varied(s, by) && is_varied(s, key));
}

/* Records that `key` is overruled by the key `by`, if `by` precedes it. */
static void overrule_by(search *s, const char *key, const char *by, const char *reason) {
    if (precedes(s, by, key))
        overrule(s, key,
                 fw_format(s->arena, "%s, and the %s gives %s", reason,
                           is_inherited(s, by) ? "base" : "study", by),
                 by);
}

typedef uint32_t node_group(const fw_machine *machine, uint32_t node);

static uint32_t itself(const fw_machine *machine, uint32_t node) {
    (void)machine;
    return node;
}

/* The router of all of a node's adapters, or FW_NONE. */
static uint32_t router_of(const fw_machine *machine, uint32_t node) {
    const fw_net *net = &machine->net;
    uint32_t router = fw_net_first_router(net, node);
    for (uint32_t adapter = 1; adapter < net->adapters; adapter++) {
        uint32_t endpoint = fw_net_endpoint(net, node, adapter);
        if (fw_net_has_endpoint(net, endpoint) && fw_net_router_of(net, endpoint) != router)
            return FW_NONE;
    }
    return router;
}

static uint32_t cluster_of(const fw_machine *machine, uint32_t node) {
    return (uint32_t)(fw_cluster_of(&machine->costs, node) - machine->costs.clusters);
}

/* The group that holds every rank of the point, or FW_NONE. */
static uint32_t shared_by_ranks(const fw_point *point, node_group *group_of) {
    const fw_job *job = &point->job;
    uint32_t shared = FW_NONE;
    for (size_t i = 0; i < FW_MAX(job->part_count, 1); i++) {
        const fw_program *program = job->parts ? &job->parts[i] : &job->program;
        for (uint32_t rank = 0; rank < program->ranks; rank++) {
            if (program->nodes[rank] >= point->machine.platform.nodes)
                return FW_NONE;
            uint32_t group = group_of(&point->machine, program->nodes[rank]);
            if (group == FW_NONE || (shared != FW_NONE && group != shared))
                return FW_NONE;
            shared = group;
        }
    }
    return shared;
}

/* A bit for each class of link that the network has, or that this workload can cross. */
static unsigned classes_in_use(const fw_point *point, bool for_workload) {
    const fw_net *net = &point->machine.net;
    unsigned classes = 1U << FW_LINK_HOST;
    bool stays_at_router = for_workload && shared_by_ranks(point, router_of) != FW_NONE;
    for (uint32_t link = 0; !stays_at_router && link < net->first_injection; link++)
        if (net->links[link].type != FW_NONE)
            classes |= 1U << net->link_types.items[net->links[link].type].link_class;
    return classes;
}

/* A key for all links is overruled if every class in use has a value of its own. */
static void check_link_key(search *s, const char *key, const char *property) {
    if (!is_own(s, key))
        return;
    unsigned classes = classes_in_use(s->point, s->for_workload);
    const char *earlier = NULL;
    for (fw_link_class link_class = 0; link_class < FW_LINK_CLASSES; link_class++) {
        const char *own =
            fw_format(s->arena, "links.%s.%s", fw_link_class_name(link_class), property);
        if (!(classes >> link_class & 1))
            continue;
        if (!given(s, own))
            return;
        earlier = precedes(s, own, key) ? own : earlier;
    }
    if (earlier)
        overrule_by(s, key, earlier,
                    classes == 1U << FW_LINK_HOST ? "these messages cross only host links"
                                                  : "each class of link has its own");
}

static void check_links(search *s) {
    const fw_machine_settings *settings = &s->point->settings.machine;
    if (s->point->machine.platform.nodes == 1 && !s->point->job.is_open_loop &&
        is_inherited(s, "host.shared_memory.bandwidth")) {
        static const char *const of_network[] = {"link.bandwidth",        "links",
                                                 "router.delay",          "router.routing_delay",
                                                 "router.release_delay",  "host.bus_bandwidth",
                                                 "host.latency_bandwidth"};
        const char *reason = "the base is one node, whose ranks share its memory";
        overrule(s, "link.latency", reason, "host.shared_memory.latency");
        overrule(s, "host.latency", reason, "host.shared_memory.latency");
        for (size_t i = 0; i < FW_COUNT_OF(of_network); i++)
            overrule(s, of_network[i], reason, "host.shared_memory");
    }
    /* The load of traffic on an unlimited host link is measured by link.bandwidth. */
    if (!isinf(settings->links.host.bandwidth) || !s->point->job.is_open_loop)
        check_link_key(s, "link.bandwidth", "bandwidth");
    check_link_key(s, "link.latency", "latency");
    check_link_key(s, "link.buffer", "buffer");
    check_link_key(s, "router.buffer", "buffer");
    overrule_by(s, "router.buffer", "link.buffer", "links have their own");
    overrule_by(s, "router.hybrid_buffer", "router.buffer", "it is only a default");
}

/* A cost of the host is overruled if the regimes of all the workload's sizes have their own. */
static void check_regimes(search *s, const char *cost) {
    const fw_host_costs *costs = &s->point->machine.costs;
    for (size_t i = costs->regime_count - 1; i > 0; i--) {
        const char *own = fw_format(s->arena, "host.regimes.%zu.%s", i - 1, cost);
        if (!given(s, own))
            return;
        if ((uint64_t)costs->regimes[i].min_size <= s->point->job.least_bytes) {
            overrule_by(s, fw_format(s->arena, "host.%s", cost), own,
                        "these messages are in a regime");
            return;
        }
    }
}

static void check_hosts(search *s) {
    const fw_host_settings *host = &s->point->settings.machine.host;
    const fw_job *job = &s->point->job;
    const char *kernel =
        job->nas_kernel ? fw_format(s->arena, "host.nas_speeds.%s", job->nas_kernel) : NULL;
    if (kernel && precedes(s, kernel, "host.speed"))
        overrule(s, "host.speed", "this kernel has a speed of its own", kernel);
    if (host->buffer.direct_receive && is_inherited(s, "host.buffer.direct_receive"))
        overrule(s, "host.receive_overhead", "the base receives messages directly",
                 "host.buffer.direct_receive to false as well, or machine.host.send_overhead");
    s->for_workload = true;
    if (job->only_one_sided) {
        const char *reason = "this workload only puts or gets";
        if (job->least_bytes >= (uint64_t)host->block_transfer.min_size) {
            overrule_by(s, "host.send_overhead", "host.block_transfer.overhead", reason);
            overrule_by(s, "host.one_sided_overhead", "host.block_transfer.overhead",
                        "an engine moves messages of this size");
        }
        overrule_by(s, "host.send_overhead", "host.one_sided_overhead", reason);
    } else if (given(s, "host.shared_memory.bandwidth") &&
               shared_by_ranks(s->point, itself) != FW_NONE) {
        const char *reason = "these ranks share a node's memory";
        overrule_by(s, "host.send_overhead", "host.shared_memory.send_overhead", reason);
        overrule_by(s, "host.receive_overhead", "host.shared_memory.receive_overhead", reason);
        overrule_by(s, "host.copy_bandwidth", "host.shared_memory.bandwidth", reason);
        overrule_by(s, "host.latency", "host.shared_memory.bandwidth", reason);
        overrule_by(s, "host.latency_bandwidth", "host.shared_memory.bandwidth", reason);
    } else {
        check_regimes(s, "send_overhead");
        check_regimes(s, "receive_overhead");
        check_regimes(s, "copy_bandwidth");
        check_regimes(s, "latency");
        check_regimes(s, "latency_bandwidth");
    }
}

static void check_clusters(search *s) {
    static const char *const between_gateways[] = {"link",
                                                   "links",
                                                   "packet",
                                                   "router",
                                                   "switching",
                                                   "host.channels",
                                                   "host.send_overhead",
                                                   "host.receive_overhead",
                                                   "host.copy_bandwidth",
                                                   "host.latency",
                                                   "host.latency_bandwidth",
                                                   "host.bus_bandwidth",
                                                   "host.unexpected_bandwidth",
                                                   "host.one_sided_overhead",
                                                   "host.block_transfer",
                                                   "host.eager_limit"};
    if (!is_inherited(s, "topology.kind"))
        return;
    for (const char *const *key = fw_keys_of_cluster_nodes; *key; key++)
        overrule(s, *key + strlen("machine."), "the base is made of clusters, and each has its own",
                 "topology.clusters.0.");
    s->for_workload = true;
    uint32_t cluster = shared_by_ranks(s->point, cluster_of);
    for (size_t i = 0; cluster != FW_NONE && i < FW_COUNT_OF(between_gateways); i++)
        overrule(s, between_gateways[i],
                 "it holds between the base's clusters, and these ranks are all in one",
                 fw_format(s->arena, "topology.clusters.%u.", cluster));
}

fw_overruled_keys fw_find_overruled(fw_arena *arena, const fw_point *point) {
    search s = {.arena = arena, .point = point, .machine = fw_tree_get(point->resolved, "machine")};
    if (point->machine.parts) {
        check_clusters(&s);
    } else {
        check_links(&s);
        check_hosts(&s);
        check_links(&s); /* once more, for the links that this workload crosses */
    }
    return s.found;
}
