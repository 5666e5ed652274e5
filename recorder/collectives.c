/* Records collectives. Sizes come from the arguments that MPI reads on this rank. Between
 * neighbours, and between the groups of an intercommunicator, each block is a message. */
#include "recorder/record.h"

#include <stdlib.h>

static long long block_bytes(const fw_blocks *b, int index) {
    return fw_bytes(b->counts ? b->counts[index] : b->count, b->types ? b->types[index] : b->type);
}

static bool has_root(const fw_collective *call) {
    return call->flow == FW_FROM_ROOT || call->flow == FW_TO_ROOT;
}

void fw_write_collective(const fw_comm *c, const fw_collective *call, const fw_blocks *sizes,
                         fw_request *request) {
    FILE *file = fw_actions();
    (void)fprintf(file, "%s%s", request ? "i" : "", call->verb);
    for (int i = 0; sizes && i < (sizes->counts ? c->size : 1); i++)
        (void)fprintf(file, " %lld", block_bytes(sizes, i));
    if (has_root(call) && fw_is_peer(c, call->root))
        (void)fprintf(file, " root=%d", c->members[call->root]);
    if (request)
        (void)fprintf(file, " request=%s", fw_join(request));
    else if (fw_allows_threads)
        (void)fprintf(file, " thread=%s", fw_join(fw_request_for(NULL)));
    (void)fprintf(file, "%s\n", c->option);
}

static fw_request *if_non_blocking(MPI_Request *handle) {
    return handle ? fw_request_for(handle) : NULL;
}

void fw_barrier(const fw_comm *c, MPI_Request *handle) {
    if (c)
        fw_write_collective(c, &(fw_collective){.verb = "barrier"}, NULL, if_non_blocking(handle));
}

fw_request *fw_agree(const fw_comm *c, MPI_Request *handle) {
    if (!c)
        return NULL;
    fw_request *request = if_non_blocking(handle);
    fw_write_collective(c, &(fw_collective){.verb = "allgather"},
                        &(fw_blocks){.count = 8, .type = MPI_BYTE}, request);
    return request;
}

static const fw_blocks *sizes_within(const fw_comm *c, const fw_collective *call) {
    if (!has_root(call))
        return call->out.counts ? &call->out : &call->in;
    return (call->flow == FW_FROM_ROOT) == (c->rank == call->root) ? &call->out : &call->in;
}

/* A reduction sends its whole vector to each receiver. */
static long long bytes_between(const fw_comm *c, const fw_collective *call, int peer) {
    if (call->flow != FW_SCATTERED_SUM)
        return block_bytes(&call->out, peer);
    long long bytes = 0;
    for (int i = 0; i < c->local_size; i++)
        bytes += block_bytes(&call->out, i);
    return bytes;
}

static void between_groups(const fw_comm *c, const fw_collective *call, fw_request *request) {
    bool is_root = has_root(call) && call->root == MPI_ROOT;
    bool sends = !has_root(call) || is_root == (call->flow == FW_FROM_ROOT);
    bool receives = !has_root(call) || !sends;
    bool with_all = !has_root(call) || is_root;
    for (int peer = 0; receives && peer < c->peers; peer++)
        if (with_all || peer == call->root)
            fw_post_receive(request, c, peer, FW_BLOCK_TAGS);
    for (int peer = 0; sends && peer < c->peers; peer++)
        if (with_all || peer == call->root)
            fw_post_send(request, c, peer, FW_BLOCK_TAGS, bytes_between(c, call, peer));
}

void fw_record_collective(fw_collective call, MPI_Comm comm, MPI_Request *handle) {
    const fw_comm *c = fw_comm_of(comm);
    if (c && c->local_size < c->size)
        between_groups(c, &call, fw_request_for(handle));
    else if (c)
        fw_write_collective(c, &call, sizes_within(c, &call), if_non_blocking(handle));
}

typedef struct {
    int kind, in_count, out_count;
    int *sources, *destinations; /* one allocation, which `sources` owns */
} neighbourhood;

static neighbourhood neighbourhood_of(MPI_Comm comm, int rank) {
    neighbourhood n = {.kind = MPI_UNDEFINED};
    PMPI_Topo_test(comm, &n.kind);
    if (n.kind == MPI_CART)
        PMPI_Cartdim_get(comm, &n.in_count);
    else if (n.kind == MPI_GRAPH)
        PMPI_Graph_neighbors_count(comm, rank, &n.in_count);
    else if (n.kind == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(comm, &n.in_count, &n.out_count, &(int){0});
    if (n.kind != MPI_DIST_GRAPH)
        n.out_count = n.in_count *= n.kind == MPI_CART ? 2 : 1;
    int edges = n.in_count + n.out_count;
    n.sources = fw_resize(NULL, (2 * (size_t)edges + 1) * sizeof(int));
    n.destinations = n.sources + (n.kind == MPI_DIST_GRAPH ? n.in_count : 0);
    for (int i = 0; n.kind == MPI_CART && i < n.in_count; i += 2)
        PMPI_Cart_shift(comm, i / 2, 1, &n.sources[i], &n.sources[i + 1]);
    if (n.kind == MPI_GRAPH)
        PMPI_Graph_neighbors(comm, rank, n.in_count, n.sources);
    else if (n.kind == MPI_DIST_GRAPH) /* the weights go after the ranks */
        PMPI_Dist_graph_neighbors(comm, n.in_count, n.sources, n.sources + edges, n.out_count,
                                  n.destinations, n.destinations + edges);
    return n;
}

/* Both of a grid's neighbours in a dimension may be one rank, so there the tag is the block that a
 * message is for. */
void fw_neighbours(fw_blocks out, MPI_Comm comm, MPI_Request *handle) {
    const fw_comm *c = fw_comm_of(comm);
    if (!c)
        return;
    fw_request *request = fw_request_for(handle);
    neighbourhood n = neighbourhood_of(comm, c->rank);
    bool is_grid = n.kind == MPI_CART;
    for (int i = 0; i < n.in_count; i++)
        fw_post_receive(request, c, n.sources[i], FW_BLOCK_TAGS + (is_grid ? (unsigned)i : 0));
    for (int i = 0; i < n.out_count; i++)
        if (fw_is_peer(c, n.destinations[i]))
            fw_post_send(request, c, n.destinations[i],
                         FW_BLOCK_TAGS + (is_grid ? (unsigned)i ^ 1 : 0), block_bytes(&out, i));
    free(n.sources);
}
