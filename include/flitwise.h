/* Flitwise as a library: load a study, set keys, run it and read the results; and add topologies,
 * routings and workloads of your own. docs/library.md is the guide.
 *
 * A study belongs to one thread at a time, and studies share nothing. The library never prints or
 * exits. A program that is built against one version runs with every later one: the structs that
 * it fills in never change, and those that it is handed grow only at their ends. */
#ifndef FLITWISE_H
#define FLITWISE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same numbers as the program's exit status. */
typedef enum {
    FLITWISE_OK,
    FLITWISE_FAILED, /* a point failed, an expectation was missed, or memory or the disk ran out */
    FLITWISE_BAD_INPUT
} flitwise_status;

typedef struct flitwise_study flitwise_study;

const char *flitwise_version(void);

/* An empty study, or NULL if there is no memory. */
flitwise_study *flitwise_new(void);
/* Takes NULL too. */
void flitwise_free(flitwise_study *study);

/* Each reads YAML in place of what was loaded before. Keys are checked, and the files that they
 * name are read, when the study runs. */
flitwise_status flitwise_load(flitwise_study *study, const char *path);
flitwise_status flitwise_load_text(flitwise_study *study, const char *yaml);
/* As --set KEY=VALUE, in place of any value that this key was set to before. NULL takes it back. */
flitwise_status flitwise_set(flitwise_study *study, const char *key, const char *value);

/* Simulates every point on `workers` threads, or with zero on all cores. With a `folder` it writes
 * the results folder there; with NULL it keeps no file. */
flitwise_status flitwise_run(flitwise_study *study, const char *folder, unsigned workers);

/* Why the last call that gave a status failed, with the place and the remedy; or "". It lasts until
 * the next such call. */
const char *flitwise_message(const flitwise_study *study);

/* What the last run left, even if some of its points failed. Rows and columns are those of
 * results.csv, and count from 0. The strings last until the next run. */
size_t flitwise_rows(const flitwise_study *study);
/* Each is NULL past the last. */
const char *flitwise_column(const flitwise_study *study, size_t index);
const char *flitwise_notice(const flitwise_study *study, size_t index);
/* The cell as results.csv has it, or NULL if there is no such row or column. A swept key needs no
 * unit after it. */
const char *flitwise_text(const flitwise_study *study, size_t row, const char *column);
/* NAN if there is no number there. */
double flitwise_number(const flitwise_study *study, size_t row, const char *column);

/* Adding to a study.
 *
 * What is added is not copied, and must outlive the study. Its functions are called many times, on
 * any of the workers at once. They must do the same whenever they are given the same, which is not
 * checked, and must not throw. If memory runs out in a call that they make to the library, that
 * call does not return. */

enum { FLITWISE_MOST_KEYS = 32, FLITWISE_MOST_HOPS = 64, FLITWISE_STATES = 256 };

/* A size arrives in bytes, and a time in seconds. */
typedef enum { FLITWISE_COUNT, FLITWISE_NUMBER, FLITWISE_SIZE, FLITWISE_TIME } flitwise_quantity;

/* A key that a study can give, set and sweep. A list of them ends with {0}. */
typedef struct {
    const char *name; /* in lower case */
    flitwise_quantity quantity;
    const char *fallback; /* the default, such as "4 KiB"; NULL if the key is required */
    double min, max;      /* a `max` of zero is none, but a `min` of zero is one */
    const char *help;
} flitwise_key;

typedef struct {
    const double *values; /* of the topology's keys, in their order */
    void *data;
} flitwise_network;

/* A topology starts with the routings shortest-path, its default, and up-down. */
typedef struct {
    const char *name;         /* its `kind` */
    const flitwise_key *keys; /* may be NULL */
    /* Wires the network, and returns NULL; or else the reason why it cannot. */
    const char *(*build)(flitwise_network *network);
    void *data;
} flitwise_topology;

flitwise_status flitwise_add_topology(flitwise_study *study, const flitwise_topology *topology);
/* Routers are numbered from 0, with no gaps. Each call adds a cable, which is a link each way. */
void flitwise_connect(flitwise_network *network, uint32_t router, uint32_t other);
/* Nodes are numbered in the order in which they are attached. */
void flitwise_attach(flitwise_network *network, uint32_t router);

/* Where a packet's head is. That is never at its target. */
typedef struct {
    uint32_t router, target, routers;
    uint32_t state; /* from the hop that brought it here; zero at the first router */
    uint32_t neighbour_count;
    const uint32_t *neighbours; /* the routers that working links lead to, each once */
    /* The routers as a grid, first dimension fastest: the sides above 1 of a mesh, torus or
     * hypercube; a dragonfly's routers in a group, and its groups; or else one row. */
    uint32_t dimensions;
    const uint32_t *shape;
    const double *values; /* of the keys of an added topology; NULL for a built-in one */
    void *data;
} flitwise_position;

typedef struct {
    uint32_t next;          /* a neighbouring router */
    uint32_t channel_class; /* which even share of the virtual channels the packet may take */
    uint32_t state;         /* below FLITWISE_STATES */
    int optional;           /* it is taken only if that needs no waiting */
} flitwise_hop;

typedef struct {
    const char *name;
    /* Fills in from 1 to FLITWISE_MOST_HOPS candidates, which start as zeros, and returns their
     * number. */
    size_t (*route)(const flitwise_position *at, flitwise_hop *hops);
    uint32_t channel_classes; /* zero is one */
    int adaptive;             /* the least loaded candidate is taken, and not a random one */
    /* Some hops are optional, as in Duato's method, and have classes of their own. At each router
     * at least one is not, and there is no state. */
    int has_optional;
    void *data;
} flitwise_routing;

/* `topology` names a built-in one, or one that was added before. */
flitwise_status flitwise_add_routing(flitwise_study *study, const char *topology,
                                     const flitwise_routing *routing);

typedef struct {
    uint32_t rank, ranks;
    uint64_t step; /* how many this rank has taken before */
    double now;    /* seconds */
    const double *values;
    void *data;
} flitwise_rank;

/* A workload also has the keys `ranks`, `ranks_per_node`, `placement`, `partition` and
 * `placement_file`, and the columns `time_us`, `p2p_messages` and `p2p_bytes`. */
typedef struct {
    const char *name;
    const flitwise_key *keys; /* may be NULL */
    /* Gives the rank its next operations, which it does in order. Giving none ends it, so
     * look at `step`. */
    void (*step)(flitwise_rank *rank);
    void *data;
} flitwise_workload;

flitwise_status flitwise_add_workload(flitwise_study *study, const flitwise_workload *workload);
/* These two only start a transfer. Messages between two ranks are received in order. */
void flitwise_rank_send(flitwise_rank *rank, uint32_t to, uint64_t bytes);
void flitwise_rank_receive(flitwise_rank *rank, uint32_t from);
/* For all the rank's transfers. */
void flitwise_rank_wait(flitwise_rank *rank);
void flitwise_rank_compute(flitwise_rank *rank, double seconds);
/* Of all ranks, with rank 0 as any root. `operation` and `bytes` are as in the workload
 * `collective`. */
void flitwise_rank_collective(flitwise_rank *rank, const char *operation, uint64_t bytes);

#ifdef __cplusplus
}
#endif

#endif
