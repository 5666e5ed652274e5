/* Communicators, with their groups and topologies. */
#ifndef FW_MPI_COMMUNICATORS_H
#define FW_MPI_COMMUNICATORS_H

#include "mpi/library.h"

/* The part of a communicator that its members share. It is never freed, since the simulator keeps
 * the communicator too. A member's *place* is its index in `members`. */
typedef struct fw_mpi_communicator {
    uint32_t context; /* of the program's messages; the next is that of the library's own */
    uint32_t size;
    uint32_t *members;
    uint32_t
        first_side;    /* in an intercommunicator, so many members are one group; otherwise zero */
    bool is_announced; /* the simulator knows its members */
    /* The collectives from number `first_instance` on. Those that have ended are NULL. */
    FW_VECTOR(struct fw_mpi_instance *) instances;
    uint64_t first_instance;
    size_t ended;                     /* how many at the start of `instances` have */
    uint32_t joined;                  /* members that have joined, while it forms */
    struct fw_mpi_communicator *next; /* the next communicator that is forming */
} fw_mpi_communicator;

typedef FW_VECTOR(int) fw_mpi_integers;

/* Communicators share one, and never change it. */
typedef struct {
    int kind;
    unsigned users;
    /* The rank's own neighbours, in the order of a collective's blocks. */
    fw_mpi_integers sources, destinations;
    fw_mpi_integers sides, periodic;         /* of a Cartesian one */
    fw_mpi_integers ends, edges;             /* of a graph */
    fw_mpi_integers in_weights, out_weights; /* of a distributed graph */
    bool is_weighted;
} fw_mpi_topology;

/* Some consecutive members of a communicator. */
typedef struct {
    uint32_t first, size;
} fw_mpi_side;

/* One member's view of a communicator. */
typedef struct {
    fw_mpi_communicator *shared;
    uint32_t rank;
    fw_mpi_side local, remote; /* the same, but in an intercommunicator */
    uint64_t calls;            /* collectives called so far */
    fw_mpi_topology *topology; /* may be NULL */
    fw_mpi_labels labels;
} fw_mpi_comm;

static inline bool fw_mpi_is_inter(const fw_mpi_comm *comm) {
    return comm->shared->first_side;
}

static inline uint32_t fw_mpi_place(const fw_mpi_comm *comm) {
    return comm->local.first + comm->rank;
}

/* communicators.c */
void fw_mpi_make_world(void);
fw_mpi_communicator *fw_mpi_new_communicator(uint32_t size);
/* One with the same members, and a context of its own. */
fw_mpi_communicator *fw_mpi_communicator_like(const fw_mpi_communicator *old);
fw_mpi_comm fw_mpi_view(fw_mpi_communicator *shared, uint32_t place);
/* Gives a new communicator a handle, and its parent's error handler. */
MPI_Comm fw_mpi_comm_handle(fw_mpi_comm comm, const fw_mpi_comm *parent);
fw_mpi_comm *fw_mpi_comm_of(MPI_Comm comm) __attribute__((returns_nonnull));
/* Fails for an intercommunicator. */
fw_mpi_comm *fw_mpi_intracomm_of(MPI_Comm comm) __attribute__((returns_nonnull));
/* Fails unless `rank` is one that messages can go to. `what` names the argument, such as
 * "destination". */
uint32_t fw_mpi_check_rank(const fw_mpi_comm *comm, int rank, const char *what);

/* The same, but returns its rank in the world. */
static inline uint32_t fw_mpi_peer(const fw_mpi_comm *comm, int rank, const char *what) {
    return comm->shared->members[comm->remote.first + fw_mpi_check_rank(comm, rank, what)];
}

/* making.c */
/* As MPI_Comm_split. The topology, which may be NULL, goes to the result or is released. */
MPI_Comm fw_mpi_split(fw_mpi_comm *comm, int colour, int key, fw_mpi_topology *topology);

/* groups.c */
/* Ranks of the world. */
typedef struct {
    int size;
    const uint32_t *members;
} fw_mpi_group;

fw_mpi_group fw_mpi_group_of(MPI_Group group);
MPI_Group fw_mpi_group_handle(const fw_mpi_comm *comm, fw_mpi_side side);
/* The rank in the group of a rank of the world, or MPI_UNDEFINED. */
int fw_mpi_rank_in(fw_mpi_group group, uint32_t member);
/* The ranks in `to` of all of `from`, which the caller frees. */
int *fw_mpi_ranks_in(fw_mpi_group from, fw_mpi_group to);

static inline fw_mpi_group fw_mpi_members(const fw_mpi_comm *comm, fw_mpi_side side) {
    return (fw_mpi_group){.size = (int)side.size, .members = comm->shared->members + side.first};
}

/* graphs.c */
fw_mpi_topology *fw_mpi_new_topology(int kind);
void fw_mpi_release_topology(fw_mpi_topology *topology);
/* Fails unless the communicator has one of this kind; or of any, for MPI_UNDEFINED. */
const fw_mpi_topology *fw_mpi_topology_of(MPI_Comm comm, int kind);
fw_mpi_integers fw_mpi_integers_of(int count, const int *integers);
/* Writes as many as there is `room` for. */
void fw_mpi_give_integers(fw_mpi_integers integers, int room, int *to);

/* collectives/instances.c */
/* A collective that makes a communicator or a window, and takes the time of an allgather. Each
 * member brings `size` bytes in `own`. `decide` runs once, with those of all by their places, and
 * may change them. Each member then gets its own back. */
typedef void fw_mpi_decision(const fw_mpi_communicator *shared, void **all);
void fw_mpi_agree(fw_mpi_comm *comm, void *own, size_t size, fw_mpi_decision *decide);
/* Fails if a member has left out a collective. Call it once all members have finalized. */
void fw_mpi_check_collectives_complete(const fw_mpi_communicator *shared);

#endif
