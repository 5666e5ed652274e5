/* A study is drawn in stages: a network, the rest of its machine, and a workload. Each stage is
 * assembled, so that the next can name its routers and nodes. */
#include "tests/support/random_study.h"

#include "tests/support/program.h"
#include "topologies/multi_cluster.h"
#include "topologies/topologies.h"
#include "workloads/workloads.h"

enum { MOST_CLUSTERS = 3 };

typedef struct {
    grammar g;
    fw_text files;
    unsigned file_count;
} drawing;

const fw_point *prepare_random_study(fw_context *context, fw_names sets) {
    fw_study *study = FW_NEW(&context->arena, fw_study, 1);
    return fw_study_load(context, RANDOM_STUDY_FILE, sets, study)
               ? fw_point_prepare(context, study, 0)
               : NULL;
}

/* The rule `name` becomes the path of a new file, which is drawn by `pattern`. */
static void define_file(drawing *d, const char *name, const char *pattern) {
    fw_arena *arena = d->g.arena;
    const char *path = fw_format(arena, "%s-%u.txt", name, d->file_count++);
    const char *text = draw_text(&d->g, pattern);
    save(path, text);
    define_rule(&d->g, name, path);
    fw_append(arena, &d->files, "#### %s\n", path);
    for (; *text; text = strchr(text, '\n') + 1)
        fw_append(arena, &d->files, "# %.*s\n", (int)strcspn(text, "\n"), text);
}

static void add_choice(grammar *g, fw_text *choices, const char *choice) {
    fw_append(g->arena, choices, "%c%s", choices->count ? '|' : '<', choice);
}

static void define_choices(grammar *g, const char *name, fw_text choices) {
    define_rule(g, name, fw_format(g->arena, "%s>", choices.count ? choices.items : "<"));
}

static void define_names(grammar *g, const char *name, const char *const *names) {
    fw_text choices = {0};
    while (*names)
        add_choice(g, &choices, *names++);
    define_choices(g, name, choices);
}

/* Its keys are drawn by the rule of its name, with underscores for dashes. */
static const char *plugin_pattern(grammar *g, const fw_plugin *plugin, const char *more_keys) {
    char *rule = fw_copy_text(g->arena, plugin->name);
    for (char *at = rule; *at; at++)
        if (*at == '-')
            *at = '_';
    return fw_format(g->arena, "{kind: %s, %s $%s}", plugin->name, more_keys, rule);
}

static const fw_plugin *draw_plugin(grammar *g, const fw_plugin *const *plugins) {
    size_t count = 1;
    while (plugins[count])
        count++;
    return plugins[draw_below(g, count)];
}

static void define_parts(grammar *g, const fw_machine *machine) {
    const fw_net *net = &machine->net;
    fw_text cables = {0};
    for (uint32_t link = 0; link < net->first_injection; link++)
        if (net->links[link].type != FW_NONE)
            add_choice(g, &cables,
                       fw_format(g->arena, "[%u, %u]", net->links[link].from, net->links[link].to));
    define_choices(g, "neighbours", cables);
    define_rule(g, "with_cables", cables.count ? "$cable_keys" : "");
    define_rule(g, "with_failed_links", cables.count ? "$failed_links" : "");
    fw_text nodes = {0};
    fw_text homes = {0};
    for (uint32_t i = 0; i < machine->platform.working_count; i++) {
        uint32_t node = machine->platform.working[i];
        add_choice(g, &nodes, fw_format(g->arena, "%u", node));
        add_choice(g, &homes, fw_format(g->arena, "%u", fw_net_first_router(net, node)));
    }
    define_choices(g, "node", nodes);
    define_choices(g, "home", homes);
    uint32_t count = FW_MAX(machine->platform.working_count, 1);
    uint32_t first = draw_below(g, count);
    uint32_t second = (first + 1 + draw_below(g, FW_MAX(count - 1, 1))) % count;
    define_rule(g, "two_nodes",
                fw_format(g->arena, "[%u, %u]", machine->platform.working[first],
                          machine->platform.working[second]));
    define_rule(g, "router", fw_format(g->arena, "<0..%u>", net->routers - 1));
    define_rule(g, "all_ranks", fw_format(g->arena, "<%u..%u>", FW_MIN(2, count), count));
    define_rule(g, "with_software",
                net->adapters == 1 && net->endpoints == net->routers ? "$forwarding" : "");
    define_rule(g, "in_class",
                machine->platform.traffic_classes[0] ? "<80%traffic_class: <bulk|urgent>, >" : "");
    define_rule(g, "packet_size", fw_format(g->arena, "<0..%u> B", machine->fabric.payload));
    define_rule(g, "endpoint",
                machine->platform.io_nodes
                    ? fw_format(g->arena, "<$node|$node|<%u..%u>>", machine->platform.nodes,
                                machine->platform.nodes + machine->platform.io_nodes - 1)
                    : "$node");
}

static bool assemble(fw_context *context, void *argument) {
    const fw_point *point = prepare_random_study(context, (fw_names){0});
    if (point)
        define_parts(argument, &point->machine);
    return point;
}

/* If the machine is accepted, its parts get rules. */
static bool learn(grammar *g, const char *keys) {
    save(RANDOM_STUDY_FILE,
         fw_format(g->arena, "machine: {%s}\nworkload: {kind: messages, send: []}\nseed: %s\n",
                   keys, draw_text(g, "$seed")));
    fw_context context = {0};
    bool accepted = fw_protect(&context, assemble, g);
    fw_arena_free(&context.arena);
    return accepted;
}

/* Each router is joined to one before it, and some to another as well. */
static void define_graph(drawing *d) {
    grammar *g = &d->g;
    uint32_t format = draw_below(g, 4);
    fw_text text = {0};
    fw_append(g->arena, &text, "%s",
              (const char *[]){
                  "", "router 0 node 0\n", "SwitchName=s0 Nodes=a[0-1]\n",
                  "- topology: t\n  tree:\n    switches:\n    - {switch: s0, nodes: 'a[0-1]'}\n"}
                  [format]);
    for (uint32_t r = 1, last = 1 + draw_below(g, 9); r <= last; r++)
        if (format == 0)
            fw_append(g->arena, &text, "%u <0..%u>\n<50%%<0..%u> %u\n>", r, r - 1, r - 1, r);
        else if (format == 1)
            fw_append(g->arena, &text,
                      "router %u node %u router <0..%u><30%% <1..9>><50%% router <0..%u>>"
                      "<15%% node <0..%u>>\n",
                      r, r, r - 1, r - 1, r - 1);
        else if (format == 3)
            fw_append(g->arena, &text,
                      "    - {switch: l%u, nodes: 'n%u-[0-<0..2>]'}\n"
                      "    - {switch: s%u, children: 'l%u,s%u'}\n",
                      r, r, r, r, r - 1);
        else
            fw_append(g->arena, &text,
                      "SwitchName=l%u Nodes=n%u-[0-<0..2>]<20%%,a<0..1>>\nSwitchName=s%u "
                      "Switches=l%u,s%u\n",
                      r, r, r, r, r - 1);
    define_file(d, "graph_file", text.items);
    define_rule(
        g, "graph_keys",
        (const char *[]){"<30%nodes_per_router: <2..3>>", "multihomed: <first|all|all>",
                         "<50%parallel_links: <1..3>, ><50%multihomed: all>"}[FW_MIN(format, 2)]);
}

static void define_routings(grammar *g, const fw_topology *topology) {
    fw_text choices = {0};
    for (const fw_routing *const *routing = topology->routings; *routing; routing++)
        add_choice(g, &choices, (*routing)->about.name);
    define_choices(g, "routing", choices);
}

/* Only a node with shared memory can reduce in a switch of its own, and `in-switch` needs some
 * switch that reduces. */
static void define_node(grammar *g, bool has_clusters) {
    bool has_ranks = draw_below(g, 3) == 0;
    bool has_memory = has_ranks && !has_clusters && draw_below(g, 3) > 0;
    bool node_reduces = has_memory && draw_below(g, 2) == 0;
    bool network_reduces = draw_below(g, 4) == 0;
    define_rule(g, "node_ranks",
                has_memory  ? "processors: <2..4>, $memory"
                : has_ranks ? "processors: <2..4>, "
                            : "");
    define_rule(g, "in_switch", node_reduces || network_reduces ? "in-switch" : "auto");
    define_rule(g, "switches",
                fw_format(g->arena, "%s%s", node_reduces ? "reduce_in_node: {$reduction}, " : "",
                          network_reduces ? "reduce_in_network: {$reduction}, " : ""));
}

static const char *draw_machine(drawing *d, bool is_cluster);

static void define_clusters(drawing *d) {
    grammar *g = &d->g;
    fw_text list = {0};
    for (uint32_t left = 2 + draw_below(g, MOST_CLUSTERS - 1); left;) {
        const char *keys = draw_machine(d, true);
        if (!learn(g, keys))
            continue;
        fw_append(g->arena, &list, "\n    {%s%s},", keys, draw_text(g, "<50%gateway: $node>"));
        left--;
    }
    define_rule(g, "clusters", list.items);
}

static const char *draw_machine(drawing *d, bool is_cluster) {
    grammar *g = &d->g;
    const fw_plugin *topology = draw_plugin(g, fw_topologies);
    bool has_clusters = topology == &fw_multi_cluster.about;
    if (has_clusters && is_cluster)
        return draw_machine(d, true);
    if (has_clusters)
        define_clusters(d);
    if (topology == &fw_graph.about)
        define_graph(d);
    define_node(g, has_clusters);
    define_routings(g, (const fw_topology *)topology);
    define_rule(g, "topology", plugin_pattern(g, topology, ""));
    const char *network = draw_text(g, "$network");
    if (!learn(g, network))
        return network;
    const char *rest = is_cluster ? "$cluster" : "$whole_machine";
    return fw_format(g->arena, "%s%s", network,
                     draw_text(g, has_clusters ? "$between_gateways" : rest));
}

static void define_workloads(grammar *g) {
    fw_text jobs = {0};
    for (const fw_plugin *const *plugin = fw_workloads; *plugin; plugin++)
        if (!((const fw_workload *)*plugin)->needs_whole_machine && *plugin != &fw_jobs.about)
            add_choice(g, &jobs, plugin_pattern(g, *plugin, "$in_class"));
    define_choices(g, "job", jobs);
}

static const char *draw_workload(drawing *d, const fw_plugin *workload) {
    grammar *g = &d->g;
    bool shares = workload == &fw_jobs.about;
    define_workloads(g);
    define_rule(g, "placed", shares ? "$placed_beside_others" : "$placed_alone");
    define_rule(g, "trace_ranks", draw_text(g, shares ? "2" : "$all_ranks"));
    if (shares || workload == &fw_trace_replay.about)
        define_file(d, "trace_file", "$trace_text");
    if (workload == &fw_synthetic_traffic.about || workload == &fw_batch_traffic.about)
        define_file(d, "matrix_file", "$matrix_text");
    return draw_text(g, plugin_pattern(g, workload, shares ? "" : "$in_class"));
}

static void define_rules(grammar *g, const grammar_rule *rule) {
    for (; rule->name; rule++)
        define_rule(g, rule->name, rule->pattern);
}

random_study draw_study(fw_arena *arena, uint64_t seed) {
    return draw_study_among(arena, seed, fw_workloads, (const grammar_rule[]){{0}});
}

random_study draw_study_among(fw_arena *arena, uint64_t seed, const fw_plugin *const *workloads,
                              const grammar_rule *rules) {
    drawing d = {.g = {.arena = arena, .stream = {fw_mix(seed)}}};
    grammar *g = &d.g;
    define_rules(g, machine_rules);
    define_rules(g, workload_rules);
    for (const grammar_rule *rule = extreme_rules; seed % 3 == 0 && rule->name; rule++)
        if (draw_below(g, 3) == 0)
            define_rule(g, rule->name, rule->pattern);
    define_rules(g, rules);
    define_names(g, "operation", fw_collective_names);
    define_rule(g, "seed", draw_text(g, "<1..1000>"));
    const fw_plugin *workload = draw_plugin(g, workloads);
    define_rule(g, "with_io", workload == &fw_io.about ? "$devices" : "<15%$devices>");
    const char *machine = draw_machine(&d, false);
    bool accepted = learn(g, machine);
    const char *work = accepted ? draw_workload(&d, workload) : "ping-pong";
    random_study study = {fw_format(arena, "machine: {%s}\nworkload: %s\nseed: %s\n%s", machine,
                                    work, draw_text(g, "$seed"),
                                    d.files.count ? d.files.items : ""),
                          draw_text(g, accepted ? "record={$record}" : "record={}")};
    save(RANDOM_STUDY_FILE, study.text);
    return study;
}
