/* Where ranks lie on the machine's grid, and the calls of apeNEXT's library that use its links
 * directly. */
#include "mpi/communicators/communicators.h"

#include <limits.h>

enum { WORD_BYTES = 16, MOST_WORDS = 64, OWN_TAG = INT_MAX };

static uint32_t node_of(int rank) {
    const fw_mpi_comm *world = fw_mpi_comm_of(MPI_COMM_WORLD);
    return fw_job_of_ranks
        ->ranks[rank == MPI_UNDEFINED ? world->rank : fw_mpi_check_rank(world, rank, "argument")]
        .node;
}

static uint32_t stride_of(int dimension) {
    uint32_t stride = 1;
    for (int d = 0; d < dimension; d++)
        stride *= fw_job_of_ranks->start.shape[d];
    return stride;
}

static uint32_t beside(uint32_t node, int dimension, int step) {
    uint32_t side = fw_job_of_ranks->start.shape[dimension];
    uint32_t here = node / stride_of(dimension) % side;
    return node + ((here + side + (uint32_t)step) % side - here) * stride_of(dimension);
}

/* Starts a call whose every error is fatal. */
static void start_call(const char *name) {
    fw_self.call = name;
    fw_mpi_require_running();
}

int flitwise_coordinate(int dimension, int rank) {
    start_call(__func__);
    return (int)(node_of(rank) / stride_of(dimension) % fw_job_of_ranks->start.shape[dimension]);
}

int flitwise_neighbour(int dimension, int step, int rank) {
    start_call(__func__);
    fw_mpi_job *job = fw_job_of_ranks;
    if (!job->rank_on) {
        job->rank_on = fw_mpi_alloc(stride_of(FW_IPC_DIMENSIONS), sizeof *job->rank_on);
        for (uint32_t i = job->start.ranks; i--;)
            job->rank_on[job->ranks[i].node] = i + 1;
    }
    uint32_t node = beside(node_of(rank), dimension, step);
    FW_MPI_REQUIRE(job->rank_on[node], FW_MPI_FATAL,
                   "the neighbouring node %u has no rank; give the machine the shape of the "
                   "program, with machine.topology.shape",
                   node);
    return (int)job->rank_on[node] - 1;
}

static int checked_bytes(int count, int peer) {
    bool is_neighbour = false;
    for (int i = 0; i < 2 * FW_IPC_DIMENSIONS; i++)
        is_neighbour |= beside(node_of(MPI_UNDEFINED), i / 2, i % 2 ? 1 : -1) == node_of(peer);
    FW_MPI_REQUIRE(is_neighbour, FW_MPI_FATAL, "rank %d is not on a neighbouring node", peer);
    FW_MPI_REQUIRE(count >= 0 && count <= MOST_WORDS, FW_MPI_FATAL,
                   "the hardware takes up to %d words, and this is %d", MOST_WORDS, count);
    return count * WORD_BYTES;
}

int MPI_APE_Send(const void *data, int count, int to) {
    start_call(__func__);
    return MPI_Bsend(data, checked_bytes(count, to), MPI_BYTE, to, OWN_TAG, MPI_COMM_WORLD);
}

int MPI_APE_Recv(void *data, int count, int from) {
    start_call(__func__);
    return MPI_Recv(data, checked_bytes(count, from), MPI_BYTE, from, OWN_TAG, MPI_COMM_WORLD,
                    MPI_STATUS_IGNORE);
}
