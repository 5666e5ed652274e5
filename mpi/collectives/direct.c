/* Collectives in which each block is a message of its own, and all are posted at once: those
 * between neighbours, and those between the groups of an intercommunicator. All members start their
 * collectives in one order, so the messages of two cannot be confused. */
#include "mpi/collectives/collectives.h"

#include <stdlib.h>

static void add(fw_mpi_request *whole, fw_mpi_mode mode, fw_mpi_buffer buffer, int peer, int tag,
                const fw_mpi_comm *comm) {
    fw_mpi_add_part(whole, fw_mpi_start_transfer((fw_mpi_transfer){.mode = mode,
                                                                   .buffer = buffer,
                                                                   .peer = peer,
                                                                   .tag = tag,
                                                                   .comm = comm,
                                                                   .is_internal = true}));
}

/* A request with a `finish` has an empty status, and not that of its first part. */
static void do_nothing(fw_mpi_request *r) {
    (void)r;
}

static const fw_mpi_request_kind plain = {.finish = do_nothing};

/* Both of a grid's neighbours in a dimension may be one rank, so there the tag is the block that a
 * message is for. */
fw_mpi_request *fw_mpi_start_among_neighbours(const fw_mpi_comm *comm,
                                              const fw_mpi_topology *topology,
                                              const fw_mpi_collective *call) {
    fw_mpi_request *r = fw_mpi_new_request(&plain, NULL);
    bool is_grid = topology->kind == MPI_CART;
    for (uint32_t i = 0; i < topology->sources.count; i++)
        add(r, FW_RECEIVING, fw_mpi_block_of(&call->in, i), topology->sources.items[i],
            is_grid ? (int)i : 0, comm);
    for (uint32_t i = 0; i < topology->destinations.count; i++)
        add(r, FW_STANDARD, fw_mpi_block_of(&call->out, call->kind == FW_ALLGATHER ? 0 : i),
            topology->destinations.items[i], is_grid ? (int)(i ^ 1) : 0, comm);
    return r;
}

/* The other group's vectors, packed one after another, and what is to be made of them. */
typedef struct {
    fw_mpi_reducer reducer;
    fw_mpi_buffer share;
    size_t share_start, bytes;
    uint32_t count; /* zero once they have been combined */
    _Alignas(max_align_t) char vectors[];
} reduction;

static void combine(fw_mpi_request *r) {
    reduction *own = r->state;
    char *vector = own->vectors;
    for (uint32_t i = 1; i < own->count; i++, vector += own->bytes)
        fw_mpi_combine(&own->reducer, vector, vector + own->bytes, own->bytes);
    if (own->count)
        fw_mpi_unpack(own->share, vector + own->share_start, fw_mpi_bytes(own->share));
    own->count = 0;
}

static void release_reduction(fw_mpi_request *r) {
    fw_mpi_release_type(((reduction *)r->state)->share.type);
    free(r->state);
}

static fw_mpi_request *receive_vectors(const fw_mpi_comm *comm, const fw_mpi_collective *call) {
    static const fw_mpi_request_kind kind = {.finish = combine, .release = release_reduction};
    reduction head = {.reducer = fw_mpi_reducer_of(call->op, call->out.type, false),
                      .share = fw_mpi_placed(fw_mpi_share_of(call, comm)),
                      .count = comm->remote.size};
    head.bytes = fw_mpi_bytes(fw_mpi_vector_of(call, comm, &head.share_start));
    reduction *own = fw_mpi_alloc(sizeof head + head.count * head.bytes, 1);
    *own = head;
    fw_mpi_hold_type(head.share.type);
    fw_mpi_request *r = fw_mpi_new_request(&kind, own);
    for (uint32_t i = 0; i < head.count; i++)
        add(r, FW_RECEIVING, fw_mpi_plain_bytes(own->vectors + i * head.bytes, head.bytes), (int)i,
            0, comm);
    return r;
}

static fw_mpi_buffer block_for(const fw_mpi_comm *comm, const fw_mpi_collective *call,
                               uint32_t peer) {
    if (fw_mpi_reduces(call->kind))
        return fw_mpi_vector_of(call, comm, &(size_t){0});
    bool differ =
        call->kind == FW_SCATTER || call->kind == FW_ALLTOALL || call->kind == FW_ALLTOALLV;
    return fw_mpi_block_of(&call->out, differ ? peer : 0);
}

fw_mpi_request *fw_mpi_start_between(const fw_mpi_comm *comm, const fw_mpi_collective *call) {
    fw_collective kind = call->kind;
    FW_MPI_REQUIRE(kind != FW_SCAN && kind != FW_EXSCAN, MPI_ERR_COMM,
                   "it takes no intercommunicator");
    bool has_root = fw_has_root(kind);
    bool spreads = kind == FW_BROADCAST || kind == FW_SCATTER;
    bool with_all = !has_root || call->root == MPI_ROOT;
    bool receives_from_all = with_all && !spreads;
    fw_mpi_request *r = receives_from_all && fw_mpi_reduces(kind)
                            ? receive_vectors(comm, call)
                            : fw_mpi_new_request(&plain, NULL);
    for (uint32_t i = 0; receives_from_all && !fw_mpi_reduces(kind) && i < comm->remote.size; i++)
        add(r, FW_RECEIVING, fw_mpi_block_of(&call->in, i), (int)i, 0, comm);
    for (uint32_t i = 0; with_all && (spreads || !has_root) && i < comm->remote.size; i++)
        add(r, FW_STANDARD, block_for(comm, call, i), (int)i, 0, comm);
    if (with_all || call->root == MPI_PROC_NULL)
        return r;
    fw_mpi_check_rank(comm, call->root, "root");
    if (spreads)
        add(r, FW_RECEIVING, fw_mpi_block_of(kind == FW_BROADCAST ? &call->out : &call->in, 0),
            call->root, 0, comm);
    else
        add(r, FW_STANDARD, block_for(comm, call, 0), call->root, 0, comm);
    return r;
}
