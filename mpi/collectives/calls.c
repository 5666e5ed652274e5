/* The arguments of each collective, as blocks. A call blocks if it has no place for a request. */
#include "mpi/collectives/collectives.h"

static fw_mpi_blocks even(const void *start, int count, MPI_Datatype type) {
    return (fw_mpi_blocks){.start = start, .count = count, .type = type};
}

static fw_mpi_blocks uneven(const void *start, const int *counts, const int *places,
                            MPI_Datatype type) {
    return (fw_mpi_blocks){
        .start = start, .type = type, .counts = counts, .places = places, .is_uneven = true};
}

static fw_mpi_blocks typed(const void *start, const int *counts, const int *places,
                           const MPI_Aint *offsets, const MPI_Datatype *types) {
    return (fw_mpi_blocks){.start = start,
                           .counts = counts,
                           .places = places,
                           .offsets = offsets,
                           .types = types,
                           .is_uneven = true};
}

/* The type of an empty block that has its own is not looked at. */
fw_mpi_buffer fw_mpi_block_of(const fw_mpi_blocks *all, uint32_t index) {
    FW_MPI_REQUIRE(all->counts || !all->is_uneven, MPI_ERR_ARG, "the counts are null");
    int count = all->is_uneven ? all->counts[index] : all->count;
    if (all->types && !count)
        return fw_mpi_plain_bytes(NULL, 0);
    fw_mpi_buffer buffer =
        fw_mpi_buffer_of(all->start, count, all->types ? all->types[index] : all->type);
    ptrdiff_t place = all->offsets  ? all->offsets[index]
                      : all->places ? all->places[index]
                                    : (ptrdiff_t)index * all->count;
    if (fw_mpi_has_place(buffer) || (all->types && buffer.start == MPI_BOTTOM))
        buffer.start += place * (all->types ? 1 : fw_mpi_extent(buffer.type));
    return buffer;
}

fw_mpi_buffer fw_mpi_vector_of(const fw_mpi_collective *call, const fw_mpi_comm *comm,
                               size_t *share_start) {
    fw_mpi_buffer vector = fw_mpi_block_of(&call->out, 0);
    *share_start = 0;
    if (call->kind != FW_REDUCE_SCATTER)
        return vector;
    vector.count = 0;
    for (uint32_t rank = 0; rank < comm->local.size; rank++) {
        if (rank == comm->rank)
            *share_start = fw_mpi_bytes(vector);
        vector.count += fw_mpi_block_of(&call->in, rank).count;
    }
    return vector;
}

fw_mpi_buffer fw_mpi_share_of(const fw_mpi_collective *call, const fw_mpi_comm *comm) {
    return fw_mpi_block_of(&call->in, call->in.is_uneven ? comm->rank : 0);
}

static void run(MPI_Comm comm, const fw_mpi_collective *call, MPI_Request *request) {
    fw_mpi_comm *c = fw_mpi_comm_of(comm);
    fw_mpi_hand_out(fw_mpi_is_inter(c) && call->kind != FW_BARRIER
                        ? fw_mpi_start_between(c, call)
                        : fw_mpi_start_within(c, call, request != NULL),
                    request);
}

static void run_among_neighbours(MPI_Comm comm, const fw_mpi_collective *call,
                                 MPI_Request *request) {
    const fw_mpi_topology *topology = fw_mpi_topology_of(comm, MPI_UNDEFINED);
    fw_mpi_hand_out(fw_mpi_start_among_neighbours(fw_mpi_comm_of(comm), topology, call), request);
}

void fw_MPI_Ibarrier(MPI_Comm comm, MPI_Request *request) {
    run(comm, &(fw_mpi_collective){.kind = FW_BARRIER}, request);
}

void fw_MPI_Ibcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm,
                   MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_BROADCAST, .out = even(data, count, type), .root = root},
        request);
}

void fw_MPI_Igather(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                    MPI_Datatype in_type, int root, MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_GATHER,
                             .out = even(out, out_count, out_type),
                             .in = even(in, in_count, in_type),
                             .root = root},
        request);
}

void fw_MPI_Igatherv(const void *out, int out_count, MPI_Datatype out_type, void *in,
                     const int *in_counts, const int *in_places, MPI_Datatype in_type, int root,
                     MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_GATHER,
                             .out = even(out, out_count, out_type),
                             .in = uneven(in, in_counts, in_places, in_type),
                             .root = root},
        request);
}

void fw_MPI_Iscatter(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                     MPI_Datatype in_type, int root, MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_SCATTER,
                             .out = even(out, out_count, out_type),
                             .in = even(in, in_count, in_type),
                             .root = root},
        request);
}

void fw_MPI_Iscatterv(const void *out, const int *out_counts, const int *out_places,
                      MPI_Datatype out_type, void *in, int in_count, MPI_Datatype in_type, int root,
                      MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_SCATTER,
                             .out = uneven(out, out_counts, out_places, out_type),
                             .in = even(in, in_count, in_type),
                             .root = root},
        request);
}

void fw_MPI_Iallgather(const void *out, int out_count, MPI_Datatype out_type, void *in,
                       int in_count, MPI_Datatype in_type, MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_ALLGATHER,
                             .out = even(out, out_count, out_type),
                             .in = even(in, in_count, in_type)},
        request);
}

void fw_MPI_Iallgatherv(const void *out, int out_count, MPI_Datatype out_type, void *in,
                        const int *in_counts, const int *in_places, MPI_Datatype in_type,
                        MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_ALLGATHER,
                             .out = even(out, out_count, out_type),
                             .in = uneven(in, in_counts, in_places, in_type)},
        request);
}

void fw_MPI_Ialltoall(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                      MPI_Datatype in_type, MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_ALLTOALL,
                             .out = even(out, out_count, out_type),
                             .in = even(in, in_count, in_type)},
        request);
}

void fw_MPI_Ialltoallv(const void *out, const int *out_counts, const int *out_places,
                       MPI_Datatype out_type, void *in, const int *in_counts, const int *in_places,
                       MPI_Datatype in_type, MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_ALLTOALLV,
                             .out = uneven(out, out_counts, out_places, out_type),
                             .in = uneven(in, in_counts, in_places, in_type)},
        request);
}

void fw_MPI_Ialltoallw(const void *out, const int *out_counts, const int *out_places,
                       const MPI_Datatype *out_types, void *in, const int *in_counts,
                       const int *in_places, const MPI_Datatype *in_types, MPI_Comm comm,
                       MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_ALLTOALLV,
                             .out = typed(out, out_counts, out_places, NULL, out_types),
                             .in = typed(in, in_counts, in_places, NULL, in_types)},
        request);
}

void fw_MPI_Ineighbor_allgather(const void *out, int out_count, MPI_Datatype out_type, void *in,
                                int in_count, MPI_Datatype in_type, MPI_Comm comm,
                                MPI_Request *request) {
    run_among_neighbours(comm,
                         &(fw_mpi_collective){.kind = FW_ALLGATHER,
                                              .out = even(out, out_count, out_type),
                                              .in = even(in, in_count, in_type)},
                         request);
}

void fw_MPI_Ineighbor_allgatherv(const void *out, int out_count, MPI_Datatype out_type, void *in,
                                 const int *in_counts, const int *in_places, MPI_Datatype in_type,
                                 MPI_Comm comm, MPI_Request *request) {
    run_among_neighbours(comm,
                         &(fw_mpi_collective){.kind = FW_ALLGATHER,
                                              .out = even(out, out_count, out_type),
                                              .in = uneven(in, in_counts, in_places, in_type)},
                         request);
}

void fw_MPI_Ineighbor_alltoall(const void *out, int out_count, MPI_Datatype out_type, void *in,
                               int in_count, MPI_Datatype in_type, MPI_Comm comm,
                               MPI_Request *request) {
    run_among_neighbours(comm,
                         &(fw_mpi_collective){.kind = FW_ALLTOALL,
                                              .out = even(out, out_count, out_type),
                                              .in = even(in, in_count, in_type)},
                         request);
}

void fw_MPI_Ineighbor_alltoallv(const void *out, const int *out_counts, const int *out_places,
                                MPI_Datatype out_type, void *in, const int *in_counts,
                                const int *in_places, MPI_Datatype in_type, MPI_Comm comm,
                                MPI_Request *request) {
    run_among_neighbours(comm,
                         &(fw_mpi_collective){.kind = FW_ALLTOALLV,
                                              .out = uneven(out, out_counts, out_places, out_type),
                                              .in = uneven(in, in_counts, in_places, in_type)},
                         request);
}

void fw_MPI_Ineighbor_alltoallw(const void *out, const int *out_counts, const MPI_Aint *out_offsets,
                                const MPI_Datatype *out_types, void *in, const int *in_counts,
                                const MPI_Aint *in_offsets, const MPI_Datatype *in_types,
                                MPI_Comm comm, MPI_Request *request) {
    run_among_neighbours(
        comm,
        &(fw_mpi_collective){.kind = FW_ALLTOALLV,
                             .out = typed(out, out_counts, NULL, out_offsets, out_types),
                             .in = typed(in, in_counts, NULL, in_offsets, in_types)},
        request);
}

void fw_MPI_Ireduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, int root,
                    MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_REDUCE,
                             .out = even(out, count, type),
                             .in = even(in, count, type),
                             .root = root,
                             .op = op},
        request);
}

void fw_MPI_Iallreduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op,
                       MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_ALLREDUCE,
                             .out = even(out, count, type),
                             .in = even(in, count, type),
                             .op = op},
        request);
}

void fw_MPI_Iscan(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                  MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){
            .kind = FW_SCAN, .out = even(out, count, type), .in = even(in, count, type), .op = op},
        request);
}

void fw_MPI_Iexscan(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op,
                    MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_EXSCAN,
                             .out = even(out, count, type),
                             .in = even(in, count, type),
                             .op = op},
        request);
}

void fw_MPI_Ireduce_scatter_block(const void *out, void *in, int count, MPI_Datatype type,
                                  MPI_Op op, MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_REDUCE_SCATTER,
                             .out = even(out, count, type),
                             .in = even(in, count, type),
                             .op = op},
        request);
}

void fw_MPI_Ireduce_scatter(const void *out, void *in, const int *counts, MPI_Datatype type,
                            MPI_Op op, MPI_Comm comm, MPI_Request *request) {
    run(comm,
        &(fw_mpi_collective){.kind = FW_REDUCE_SCATTER,
                             .out = even(out, 0, type),
                             .in = uneven(in, counts, NULL, type),
                             .op = op},
        request);
}
