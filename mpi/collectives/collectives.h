/* Collectives. Within one group, their data goes through an instance (instances.c), and the
 * simulator plays the machine's algorithm for its time. Between neighbours, and between the groups
 * of an intercommunicator, each block is a message of its own (direct.c). */
#ifndef FW_MPI_COLLECTIVES_H
#define FW_MPI_COLLECTIVES_H

#include "mpi/messages/requests.h"

/* A block for each peer: all of `count`, one after the other, or else as the arrays say. */
typedef struct {
    const void *start;
    int count;
    MPI_Datatype type;
    const int *counts, *places; /* a place counts items, or bytes if each block has its own type */
    const MPI_Aint *offsets;    /* in place of `places` */
    const MPI_Datatype *types;
    bool is_uneven;
} fw_mpi_blocks;

/* The arguments of a call. A broadcast has only `out`, and a reduction one block each way, of which
 * `in` may have the `counts` of a reduce-scatter. */
typedef struct {
    fw_collective kind;
    fw_mpi_blocks out, in;
    int root;
    MPI_Op op;
} fw_mpi_collective;

/* calls.c */
fw_mpi_buffer fw_mpi_block_of(const fw_mpi_blocks *all, uint32_t index);
/* The whole vector of a reduction, and where this rank's share of the result starts in it, packed.
 */
fw_mpi_buffer fw_mpi_vector_of(const fw_mpi_collective *call, const fw_mpi_comm *comm,
                               size_t *share_start);
/* The buffer for that share. */
fw_mpi_buffer fw_mpi_share_of(const fw_mpi_collective *call, const fw_mpi_comm *comm);

static inline bool fw_mpi_reduces(fw_collective kind) {
    return kind == FW_REDUCE || kind == FW_ALLREDUCE || kind == FW_REDUCE_SCATTER ||
           kind == FW_SCAN || kind == FW_EXSCAN;
}

/* within.c and direct.c start a call, and return its request. */
fw_mpi_request *fw_mpi_start_within(fw_mpi_comm *comm, const fw_mpi_collective *call,
                                    bool is_in_background);
fw_mpi_request *fw_mpi_start_between(const fw_mpi_comm *comm, const fw_mpi_collective *call);
fw_mpi_request *fw_mpi_start_among_neighbours(const fw_mpi_comm *comm,
                                              const fw_mpi_topology *topology,
                                              const fw_mpi_collective *call);

/* instances.c */
/* What a member brings to a collective. The instance frees it. */
typedef struct {
    char *data;
    uint64_t bytes;          /* of each block, unless it has `offsets` */
    uint64_t *offsets;       /* where its uneven blocks start; or NULL */
    fw_mpi_request *request; /* until that is certain or has gone */
} fw_mpi_contribution;

/* The arguments of a collective that all members must agree on. */
typedef struct {
    fw_collective collective;
    uint32_t root;
    uint64_t bytes; /* as in an FW_OP_COLLECTIVE */
    bool uneven;    /* the bytes are then the caller's own block, and may differ */
    MPI_Op op;
    MPI_Datatype uniform;
} fw_mpi_signature;

/* That of a call that makes a communicator. */
extern const fw_mpi_signature fw_mpi_making;

/* One call of a collective, through which its members exchange their data. */
typedef struct fw_mpi_instance {
    uint64_t number;
    const char *call;
    uint32_t first; /* the rank that came first, and gave the signature */
    fw_mpi_signature signature;
    uint32_t come, left;       /* members */
    uint32_t combined;         /* contributions that a reduction has combined */
    fw_mpi_communicator *made; /* by a duplication */
    fw_mpi_contribution contributions[];
} fw_mpi_instance;

/* One member's part in an instance. Once that part is over, every contribution that it needs is
 * there. `take` is then called once, with `state`, to use them. */
typedef struct fw_mpi_membership {
    fw_mpi_communicator *shared;
    fw_mpi_instance *instance;
    uint32_t place;
    fw_mpi_signature signature;
    void (*take)(const struct fw_mpi_membership *self); /* may be NULL */
    void *state;
} fw_mpi_membership;

fw_mpi_membership *fw_mpi_join_instance(fw_mpi_comm *comm, fw_mpi_signature signature,
                                        fw_mpi_contribution contribution);
/* Has the simulator time the member's part. `offsets` are those of fw_call. The request ends the
 * membership. */
fw_mpi_request *fw_mpi_time_instance(fw_mpi_membership *own, const uint64_t *offsets,
                                     bool is_in_background);

#endif
