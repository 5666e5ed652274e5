/* Graph topologies, whole and distributed, and what all topologies share. Ranks are never
 * reordered.
 */
#include "mpi/communicators/communicators.h"

#include <stdlib.h>

fw_mpi_topology *fw_mpi_new_topology(int kind) {
    return fw_mpi_copy(&(fw_mpi_topology){.kind = kind, .users = 1}, 1, sizeof(fw_mpi_topology));
}

void fw_mpi_release_topology(fw_mpi_topology *t) {
    if (!t || --t->users)
        return;
    const fw_mpi_integers lists[] = {t->sources, t->destinations, t->sides,      t->periodic,
                                     t->ends,    t->edges,        t->in_weights, t->out_weights};
    for (size_t i = 0; i < FW_COUNT_OF(lists); i++)
        free(lists[i].items);
    free(t);
}

const fw_mpi_topology *fw_mpi_topology_of(MPI_Comm comm, int kind) {
    static const char *const names[] = {[0] = "",
                                        [MPI_CART] = "Cartesian ",
                                        [MPI_GRAPH] = "graph ",
                                        [MPI_DIST_GRAPH] = "distributed graph "};
    const fw_mpi_topology *t = fw_mpi_comm_of(comm)->topology;
    FW_MPI_REQUIRE(t && (t->kind == kind || kind == MPI_UNDEFINED), MPI_ERR_TOPOLOGY,
                   "the communicator has no %stopology", names[FW_MAX(kind, 0)]);
    return t;
}

void fw_MPI_Topo_test(MPI_Comm comm, int *kind) {
    const fw_mpi_topology *t = fw_mpi_comm_of(comm)->topology;
    *kind = t ? t->kind : MPI_UNDEFINED;
}

fw_mpi_integers fw_mpi_integers_of(int count, const int *integers) {
    size_t size = fw_mpi_count(count);
    return (fw_mpi_integers){
        .items = fw_mpi_copy(integers, size, sizeof *integers), .count = size, .capacity = size};
}

void fw_mpi_give_integers(fw_mpi_integers integers, int room, int *to) {
    for (size_t i = 0; i < FW_MIN(fw_mpi_count(room), integers.count); i++)
        to[i] = integers.items[i];
}

static fw_mpi_integers ranks_of(const fw_mpi_comm *c, int count, const int *ranks) {
    for (int i = 0; i < count; i++)
        if (ranks[i] != MPI_PROC_NULL)
            fw_mpi_check_rank(c, ranks[i], "neighbour");
    return fw_mpi_integers_of(count, ranks);
}

void fw_MPI_Graph_map(MPI_Comm comm, int count, const int *ends, const int *edges, int *rank) {
    const fw_mpi_comm *c = fw_mpi_intracomm_of(comm);
    FW_MPI_REQUIRE(fw_mpi_count(count) <= c->local.size, MPI_ERR_ARG,
                   "the graph has %d nodes, and the communicator %u ranks", count, c->local.size);
    for (int node = 0, edge = 0; node < count; node++) {
        FW_MPI_REQUIRE(ends[node] >= edge, MPI_ERR_ARG,
                       "the edges of node %d end before they start", node);
        for (; edge < ends[node]; edge++)
            FW_MPI_REQUIRE(edges[edge] >= 0 && edges[edge] < count, MPI_ERR_ARG,
                           "an edge leads to node %d of %d", edges[edge], count);
    }
    *rank = c->rank < (uint32_t)count ? (int)c->rank : MPI_UNDEFINED;
}

/* A node's edges, within the graph's own list. */
static fw_mpi_integers edges_of(const fw_mpi_topology *graph, int node) {
    FW_MPI_REQUIRE((size_t)node < graph->ends.count, MPI_ERR_RANK, "the graph has no node %d",
                   node);
    int first = node ? graph->ends.items[node - 1] : 0;
    return (fw_mpi_integers){.items = graph->edges.items + first,
                             .count = (size_t)(graph->ends.items[node] - first)};
}

void fw_MPI_Graph_create(MPI_Comm comm, int count, const int *ends, const int *edges, int reorder,
                         MPI_Comm *made) {
    (void)reorder;
    int rank = 0;
    fw_MPI_Graph_map(comm, count, ends, edges, &rank);
    fw_mpi_topology *graph = fw_mpi_new_topology(MPI_GRAPH);
    graph->ends = fw_mpi_integers_of(count, ends);
    graph->edges = fw_mpi_integers_of(count ? ends[count - 1] : 0, edges);
    if (rank != MPI_UNDEFINED) {
        fw_mpi_integers own = edges_of(graph, rank);
        graph->sources = fw_mpi_integers_of((int)own.count, own.items);
        graph->destinations = fw_mpi_integers_of((int)own.count, own.items);
    }
    *made = fw_mpi_split(fw_mpi_comm_of(comm), FW_MIN(rank, 0), 0, graph);
}

void fw_MPI_Graphdims_get(MPI_Comm comm, int *count, int *edge_count) {
    const fw_mpi_topology *graph = fw_mpi_topology_of(comm, MPI_GRAPH);
    *count = (int)graph->ends.count;
    *edge_count = (int)graph->edges.count;
}

void fw_MPI_Graph_get(MPI_Comm comm, int count, int edge_count, int *ends, int *edges) {
    const fw_mpi_topology *graph = fw_mpi_topology_of(comm, MPI_GRAPH);
    fw_mpi_give_integers(graph->ends, count, ends);
    fw_mpi_give_integers(graph->edges, edge_count, edges);
}

void fw_MPI_Graph_neighbors_count(MPI_Comm comm, int rank, int *count) {
    *count = (int)edges_of(fw_mpi_topology_of(comm, MPI_GRAPH), rank).count;
}

void fw_MPI_Graph_neighbors(MPI_Comm comm, int rank, int count, int *neighbours) {
    fw_mpi_give_integers(edges_of(fw_mpi_topology_of(comm, MPI_GRAPH), rank), count, neighbours);
}

void fw_MPI_Dist_graph_create_adjacent(MPI_Comm comm, int in_count, const int *sources,
                                       const int *in_weights, int out_count,
                                       const int *destinations, const int *out_weights,
                                       MPI_Info info, int reorder, MPI_Comm *made) {
    (void)info, (void)reorder;
    fw_mpi_comm *c = fw_mpi_intracomm_of(comm);
    fw_mpi_topology *graph = fw_mpi_new_topology(MPI_DIST_GRAPH);
    graph->is_weighted = in_weights != MPI_UNWEIGHTED && out_weights != MPI_UNWEIGHTED;
    graph->sources = ranks_of(c, in_count, sources);
    graph->destinations = ranks_of(c, out_count, destinations);
    graph->in_weights = fw_mpi_integers_of(graph->is_weighted ? in_count : 0, in_weights);
    graph->out_weights = fw_mpi_integers_of(graph->is_weighted ? out_count : 0, out_weights);
    *made = fw_mpi_split(c, 0, 0, graph);
}

typedef struct {
    int from, to, weight;
} edge;

/* The edges that a member knows of, and its own part of the result. */
typedef struct {
    FW_VECTOR(edge) edges;
    fw_mpi_topology *graph;
    fw_mpi_communicator *made;
} share;

static void deal_edges(const fw_mpi_communicator *old, void **entries) {
    share **all = (share **)entries;
    fw_mpi_communicator *made = fw_mpi_communicator_like(old);
    for (uint32_t place = 0; place < old->size; place++) {
        all[place]->made = made;
        for (size_t i = 0; i < all[place]->edges.count; i++) {
            edge e = all[place]->edges.items[i];
            FW_MPI_PUSH(all[e.from]->graph->destinations, e.to);
            FW_MPI_PUSH(all[e.from]->graph->out_weights, e.weight);
            FW_MPI_PUSH(all[e.to]->graph->sources, e.from);
            FW_MPI_PUSH(all[e.to]->graph->in_weights, e.weight);
        }
    }
}

void fw_MPI_Dist_graph_create(MPI_Comm comm, int count, const int *sources, const int *degrees,
                              const int *destinations, const int *weights, MPI_Info info,
                              int reorder, MPI_Comm *made) {
    (void)info, (void)reorder;
    fw_mpi_comm *c = fw_mpi_intracomm_of(comm);
    share own = {.graph = fw_mpi_new_topology(MPI_DIST_GRAPH)};
    own.graph->is_weighted = weights != MPI_UNWEIGHTED;
    for (size_t i = 0; i < fw_mpi_count(count); i++) {
        for (size_t left = fw_mpi_count(degrees[i]); left; left--) {
            edge e = {.from = (int)fw_mpi_check_rank(c, sources[i], "source"),
                      .to = (int)fw_mpi_check_rank(c, destinations[own.edges.count], "destination"),
                      .weight = own.graph->is_weighted ? weights[own.edges.count] : 1};
            FW_MPI_PUSH(own.edges, e);
        }
    }
    fw_mpi_agree(c, &own, sizeof own, deal_edges);
    free(own.edges.items);
    fw_mpi_comm view = fw_mpi_view(own.made, c->rank);
    view.topology = own.graph;
    *made = fw_mpi_comm_handle(view, c);
}

void fw_MPI_Dist_graph_neighbors_count(MPI_Comm comm, int *in_count, int *out_count,
                                       int *weighted) {
    const fw_mpi_topology *graph = fw_mpi_topology_of(comm, MPI_DIST_GRAPH);
    *in_count = (int)graph->sources.count;
    *out_count = (int)graph->destinations.count;
    *weighted = graph->is_weighted;
}

void fw_MPI_Dist_graph_neighbors(MPI_Comm comm, int in_count, int *sources, int *in_weights,
                                 int out_count, int *destinations, int *out_weights) {
    const fw_mpi_topology *graph = fw_mpi_topology_of(comm, MPI_DIST_GRAPH);
    fw_mpi_give_integers(graph->sources, in_count, sources);
    fw_mpi_give_integers(graph->destinations, out_count, destinations);
    if (graph->is_weighted && in_weights != MPI_UNWEIGHTED)
        fw_mpi_give_integers(graph->in_weights, in_count, in_weights);
    if (graph->is_weighted && out_weights != MPI_UNWEIGHTED)
        fw_mpi_give_integers(graph->out_weights, out_count, out_weights);
}
