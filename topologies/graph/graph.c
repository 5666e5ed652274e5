/* The `graph` topology, a network read from a file: its keys, and the choice of a reader. */
#include "topologies/graph/graph.h"

#include "topologies/schemes.h"
#include "topologies/tables/tables.h"
#include "topologies/topologies.h"

static const char *const format_names[] = {"anynet", "slurm", "ibnetdiscover", "edge-list", NULL};

static const fw_param rows[] = {
    {FW_KEY(fw_graph_params, file, FILE, NULL),
     .help = "The file that describes the network: a BookSim anynet file, Slurm's topology.conf or "
             "topology.yaml, the output of scontrol show topology or ibnetdiscover, an ibsim net "
             "file, or a list of edges."},
    {FW_KEY(fw_graph_params, format, CHOICE, "auto"), .choices = format_names,
     .help = "The format of the file. Auto recognises it from the content."},
    {FW_KEY(fw_graph_params, disconnected, CHOICE, "refuse"),
     .choices = (const char *const[]){"refuse", "join", "drop", NULL},
     .help = "What to do if the network is in several parts. Join puts the parentless switches of "
             "a Slurm tree under its top switches, or adds a root. Drop keeps the part with the "
             "most nodes."},
    {FW_KEY(fw_graph_params, parallel_links, COUNT, "auto"), .min = 1,
     .max = FW_MOST_PARALLEL_CABLES,
     .help = "In a Slurm file, the number of cables between a switch and each of its parents. Auto "
             "is one, with a notice."},
    {FW_KEY(fw_graph_params, slurm_topology, TEXT, "auto"),
     .help = "The name of the topology to read from Slurm's topology.yaml. Auto is the cluster's "
             "default."},
    {FW_KEY(fw_graph_params, multihomed, CHOICE, "auto"),
     .choices = (const char *const[]){"first", "last", "all", NULL},
     .help =
         "Which of its switches a node keeps, if the file puts it on several. With all, it has an "
         "adapter on each. Auto is all for ibnetdiscover and first for Slurm, and refuses such "
         "an anynet file."},
    {FW_KEY(fw_graph_params, rates, CHOICE, "file"),
     .choices = (const char *const[]){"file", "link", NULL},
     .help = "Whether the bandwidths of an ibnetdiscover network come from its file or from "
             "link.bandwidth."},
    {FW_KEY(fw_graph_params, nodes_per_router, COUNT, "1"), .min = 1, .max = 4096,
     .help = "In an edge list, the number of nodes on each router."},
    {FW_KEY(fw_graph_params, one_way, FLAG, "false"),
     .help =
         "Whether each edge of an edge list is a link only from its first router to its second."},
    {FW_KEY(fw_graph_params, weights, CHOICE, "refuse"),
     .choices = (const char *const[]){"refuse", "cables", "cycles", "ignore", NULL},
     .help = "What a number without a unit means after the two routers of an edge: parallel "
             "cables, or cycles of latency. Ignore reads only the routers."},
    {0},
};

static const struct {
    bool (*recognise)(const char *line);
    bool (*read)(fw_source *source, const fw_graph_params *params, fw_parsed_graph *graph);
} readers[] = {
    [FW_GRAPH_ANYNET] = {.recognise = fw_is_anynet_line, .read = fw_read_anynet},
    [FW_GRAPH_SLURM] = {.recognise = fw_is_slurm_line, .read = fw_read_slurm},
    [FW_GRAPH_IBNETDISCOVER] = {.recognise = fw_is_ibnetdiscover_line,
                                .read = fw_read_ibnetdiscover},
    [FW_GRAPH_EDGE_LIST] = {.read = fw_read_edge_list},
};

/* The keys that only some formats use, each with a bit mask of those formats. */
static const struct {
    const char *key;
    unsigned formats;
} special_keys[] = {
    {.key = FW_GRAPH_KEY("parallel_links"), .formats = 1U << FW_GRAPH_SLURM},
    {.key = FW_GRAPH_KEY("slurm_topology"), .formats = 1U << FW_GRAPH_SLURM},
    {.key = FW_GRAPH_KEY("multihomed"), .formats = ~(1U << FW_GRAPH_EDGE_LIST)},
    {.key = FW_GRAPH_KEY("rates"), .formats = 1U << FW_GRAPH_IBNETDISCOVER},
    {.key = FW_GRAPH_KEY("nodes_per_router"), .formats = 1U << FW_GRAPH_EDGE_LIST},
    {.key = FW_GRAPH_KEY("one_way"), .formats = 1U << FW_GRAPH_EDGE_LIST},
    {.key = FW_GRAPH_KEY("weights"), .formats = 1U << FW_GRAPH_EDGE_LIST},
};

/* Takes the source by value, so that the caller's still stands at its first line. */
static int64_t recognise(fw_source source) {
    for (const char *line; (line = fw_source_line(&source));)
        for (int64_t format = 0; readers[format].recognise; format++)
            if (readers[format].recognise(line))
                return format;
    return FW_GRAPH_EDGE_LIST;
}

static bool build(fw_context *context, const void *params, fw_net *net) {
    const fw_graph_params *p = params;
    fw_source source;
    if (!fw_source_open(context, &p->file, &source))
        return false;
    int64_t format = p->format == FW_AUTO ? recognise(source) : p->format;
    if (format == FW_GRAPH_EDGE_LIST && !fw_check_not_foreign(source))
        return false;
    fw_parsed_graph graph = {.source = &source};
    if (!readers[format].read(&source, p, &graph))
        return false;
    if (graph.adapters.count == 0)
        return fw_source_refuse(&source, NULL,
                                "read in the format %s, this file has no node on a router; check "
                                "that it is the right file and is whole, or set %s",
                                format_names[format], FW_GRAPH_KEY("format"));
    for (size_t i = 0; i < FW_COUNT_OF(special_keys); i++)
        if (!(special_keys[i].formats >> format & 1))
            fw_no_effect(context, special_keys[i].key,
                         fw_format(source.arena, "the file's format is %s", format_names[format]));
    return fw_handle_disconnected(&graph, p->disconnected) && fw_graph_to_net(&graph, net);
}

static uint64_t build_key(const void *params) {
    const fw_graph_params *p = params;
    const int64_t choices[] = {p->format, p->disconnected,     p->parallel_links, p->multihomed,
                               p->rates,  p->nodes_per_router, p->weights,        p->one_way};
    uint64_t key = fw_hash(fw_hash(p->file.key, fw_text_key(p->file.path)),
                           p->slurm_topology ? fw_text_key(p->slurm_topology) : 0);
    return fw_bytes_key(key, choices, sizeof choices);
}

const fw_topology fw_graph = {
    .about = {.name = "graph",
              .summary = "Any network, read from a file.",
              .params = {.rows = rows, .size = sizeof(fw_graph_params)}},
    .routings =
        (const fw_routing *const[]){&fw_shortest_path, &fw_minimal_adaptive, FW_COMMON_SCHEMES,
                                    &fw_up_down, &fw_least_latency, NULL},
    .build = build,
    .build_key = build_key,
};
