/* The `graph` topology's keys and file readers. A reader turns the file into an fw_parsed_graph,
 * which is checked for disconnected components and then built into a network. */
#ifndef FW_TOPOLOGIES_GRAPH_GRAPH_H
#define FW_TOPOLOGIES_GRAPH_GRAPH_H

#include "topologies/graph/parsed_graph.h"

#define FW_GRAPH_KEY(name) "machine.topology." name

enum { FW_GRAPH_ANYNET, FW_GRAPH_SLURM, FW_GRAPH_IBNETDISCOVER, FW_GRAPH_EDGE_LIST };
enum { FW_DISCONNECTED_REFUSE, FW_DISCONNECTED_JOIN, FW_DISCONNECTED_DROP };
enum { FW_MULTIHOMED_FIRST, FW_MULTIHOMED_LAST, FW_MULTIHOMED_ALL };
enum { FW_RATES_FILE, FW_RATES_LINK };
enum { FW_WEIGHTS_REFUSE, FW_WEIGHTS_CABLES, FW_WEIGHTS_CYCLES, FW_WEIGHTS_IGNORE };

/* `build_key` in graph.c hashes every field. */
typedef struct {
    fw_file file;
    int64_t format, disconnected, parallel_links, multihomed, rates, nodes_per_router, weights;
    const char *slurm_topology;
    bool one_way;
} fw_graph_params;

/* Each says whether a line, without its indent, can only belong to the format that it names. */
bool fw_is_anynet_line(const char *line);
bool fw_is_slurm_line(const char *line);
bool fw_is_ibnetdiscover_line(const char *line);

/* Refuses a file in a well-known format that no reader takes, and says how to convert it. */
bool fw_check_not_foreign(fw_source source);

bool fw_read_anynet(fw_source *source, const fw_graph_params *params, fw_parsed_graph *graph);
bool fw_read_slurm(fw_source *source, const fw_graph_params *params, fw_parsed_graph *graph);
bool fw_read_ibnetdiscover(fw_source *source, const fw_graph_params *params,
                           fw_parsed_graph *graph);
bool fw_read_edge_list(fw_source *source, const fw_graph_params *params, fw_parsed_graph *graph);

/* For a reader whose nodes may have several adapters: keeps the first of each node's, or the last,
 * in its place; or keeps all, and brings them together where the node is first listed. */
void fw_gather_adapters(fw_parsed_graph *graph, int64_t multihomed);

/* If the graph's nodes cannot all reach each other, refuses it, joins its components or drops all
 * but the largest, as the key `disconnected` says. */
bool fw_handle_disconnected(fw_parsed_graph *graph, int64_t disconnected);

#endif
