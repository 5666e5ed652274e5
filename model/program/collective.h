/* Collective operations: how a program calls one, and the rules by which a machine chooses its
 * algorithm. The algorithms themselves are in workloads/collectives/.
 *
 * In an FW_OP_COLLECTIVE, `peer` is the root and `tag` is the caller. Both are places, which are
 * ranks within the group. For a broadcast, reduction or scan, `bytes` is the size of the vector.
 * For the others it is the size of one block: what a rank gives to, or gets from, one other rank.
 * `data` is an fw_call, or NULL for the defaults. The call blocks, unless its manner is
 * FW_IN_BACKGROUND. */
#ifndef FW_PROGRAM_COLLECTIVE_H
#define FW_PROGRAM_COLLECTIVE_H

#include "model/base/param.h"
#include "model/program/program.h"

typedef enum {
    FW_BARRIER,
    FW_BROADCAST,
    FW_REDUCE,
    FW_ALLREDUCE,
    FW_GATHER,
    FW_SCATTER,
    FW_ALLGATHER,
    FW_REDUCE_SCATTER,
    FW_ALLTOALL,
    FW_ALLTOALLV,
    FW_EUREKA, /* every rank waits until the root has called it */
    FW_SCAN,
    FW_EXSCAN,
    FW_COLLECTIVES
} fw_collective;

typedef enum {
    FW_MACHINES_CHOICE,
    FW_LINEAR,
    FW_BINOMIAL_TREE,
    FW_DISSEMINATION,
    FW_RECURSIVE_DOUBLING,
    FW_RECURSIVE_HALVING,
    FW_RING,
    FW_RABENSEIFNER,
    FW_PAIRWISE,
    FW_BRUCK,
    FW_BY_DIMENSION,
    FW_NODE_AWARE,
    FW_NEIGHBOUR_CHAIN,
    FW_MULTICAST,
    FW_HARDWARE,
    FW_SHUFFLED,
    FW_BINARY_TREE,
    FW_K_NOMIAL_TREE,
    FW_NEIGHBOUR_EXCHANGE,
    FW_PARALLEL_RINGS,
    FW_DOUBLE_BINARY_TREE,
    FW_IN_SWITCH,
    FW_ALGORITHMS
} fw_algorithm;

/* The names in a study, by fw_collective and by fw_algorithm. Each list ends with NULL. */
extern const char *const fw_collective_names[], *const fw_algorithm_names[];

typedef enum { FW_MPICH, FW_OPEN_MPI, FW_NCCL } fw_library;
/* NCCL's protocols, from the quickest to start to the most efficient. */
enum { FW_LL, FW_LL128, FW_SIMPLE, FW_PROTOCOLS };

extern const char *const fw_library_names[], *const fw_protocol_names[];

static inline bool fw_has_data(fw_collective collective) {
    return collective != FW_BARRIER && collective != FW_EUREKA;
}

static inline bool fw_has_root(fw_collective collective) {
    return collective == FW_BROADCAST || collective == FW_REDUCE || collective == FW_GATHER ||
           collective == FW_SCATTER || collective == FW_EUREKA;
}

/* A group of ranks, as in an MPI communicator. Its ranks are `members` or, if that is NULL, first +
 * i * stride. A group is known by its address: it must not move during the run, and all its ranks
 * must use the same one. */
typedef struct {
    uint32_t size, first, stride;
    const uint32_t *members;
} fw_group;

static inline uint32_t fw_group_rank(const fw_group *group, uint32_t place) {
    return group->members ? group->members[place] : group->first + place * group->stride;
}

/* The further arguments of a collective call. They must stay valid until the call has ended or, if
 * it is in the background, started; its group and buffer must stay until it has ended. */
typedef struct {
    const fw_group *group; /* NULL for all the program's ranks */
    fw_algorithm algorithm;
    /* It stands for so many calls of its like, one after another; zero means one. More need the
     * rules' `skips_rounds`. */
    uint32_t repeats;
    /* The bytes of an element of `buffer`, which is never split; zero means one. */
    uint32_t element;
    bool is_one_of_many; /* the program makes many like calls, so fewer rounds make a sample */
    bool runs_whole;     /* it skips no rounds, as its caller moves real data in step with it */
    /* Blocks may differ in size if every rank sets `uneven`. Block i then runs from offsets[i] to
     * offsets[i + 1]. For an alltoallv these are the blocks that the caller sends. In a gather or
     * scatter only the root needs offsets. */
    bool uneven;
    const uint64_t *offsets;

    /* If there is a buffer, the data really moves. The buffer holds the vector or all the blocks,
     * before and after the call. The blocks that an alltoall receives follow the blocks that it
     * sends, and `offsets` covers both. */
    char *buffer;
    void (*combine)(void *into, const void *from, uint64_t bytes);
} fw_call;

static inline uint32_t fw_calls_in(const fw_call *call) {
    return FW_MAX(call->repeats, 1);
}

/* A rule for choosing an algorithm. The first rule whose limits the call meets is used. */
typedef struct {
    int64_t algorithm;
    int64_t max_size, max_ranks; /* or FW_AUTO */
} fw_collective_rule;

typedef struct {
    int64_t arity;
    fw_time delay; /* to cross one level in one direction; FW_AUTO if there is no barrier tree */
} fw_barrier_tree;

/* How a GPU library moves data in each step of a collective. */
typedef struct {
    double efficiency;                     /* the share of the bytes sent that are data */
    fw_time node_latency, network_latency; /* added to a step within a node, or between nodes */
} fw_collective_protocol;

/* Switches that reduce. */
typedef struct {
    fw_time delay; /* FW_AUTO if they do not */
    double efficiency;
} fw_switch_reduction;

/* Buffers of the library's own, through which a collective's messages go within a node. Their
 * receiver pays these costs, in place of both ends' overheads. */
typedef struct {
    int64_t operation;
    int64_t max_size; /* or FW_AUTO */
    fw_time overhead;
    double bandwidth;
} fw_staging;

/* What a library finds out about its machine. Rates are of data, in bytes a second. */
typedef struct {
    uint32_t channels, channels_of_a_rank;
    uint32_t payload; /* of a full packet, in bytes */
    double channel_rate;
    bool has_memory;     /* messages within a node bypass the network */
    double rate_in_node; /* of one rank */
} fw_library_hardware;

/* The keys of `machine.collectives`, and what the rest of the machine adds to them. */
typedef struct {
    fw_list of[FW_COLLECTIVES]; /* of fw_collective_rule; it must be first */
    int64_t library;
    int64_t protocol; /* or FW_AUTO */
    fw_collective_protocol protocols[FW_PROTOCOLS];
    fw_switch_reduction reduce_in_network, reduce_in_node;
    fw_time overhead, block_overhead;
    fw_list staging; /* of fw_staging */
    fw_barrier_tree tree;
    fw_library_hardware hardware;
    bool skips_rounds; /* long stages run only a sample (workloads/collectives/sample.h) */
} fw_collective_rules;

static inline fw_operation fw_collective_call(fw_collective collective, uint32_t caller,
                                              uint32_t root, uint64_t bytes, const fw_call *call) {
    return (fw_operation){.kind = FW_OP_COLLECTIVE,
                          .peer = root,
                          .tag = caller,
                          .bytes = bytes,
                          .collective = (uint8_t)collective,
                          .data = call};
}

#endif
