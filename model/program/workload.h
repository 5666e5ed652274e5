/* The workload interface. A workload (fw_workload) is given its keys and a description of the
 * machine (fw_platform), and prepares a job (fw_job). After the run it reports its results
 * (fw_findings). */
#ifndef FW_PROGRAM_WORKLOAD_H
#define FW_PROGRAM_WORKLOAD_H

#include "model/base/context.h"
#include "model/base/param.h"
#include "model/base/table.h"
#include "model/program/collective.h"

/* The largest message: 1 PiB. */
#define FW_MOST_BYTES 0x1p50

/* The NAS kernels, for which a machine may give measured speeds in host.nas_speeds. The order is
 * that of the lists in workloads/nas/nas.c. */
enum { FW_EP, FW_MG, FW_CG, FW_FT, FW_IS, FW_LU, FW_SP, FW_BT, FW_KERNELS };

/* The speeds of one processor. */
typedef struct {
    double speed;               /* flops a second; may be infinite */
    double kernels[FW_KERNELS]; /* each NAS kernel's operations a second, or FW_AUTO */
    double combine_bandwidth;   /* bytes that a reduction combines a second; may be infinite */
} fw_compute_rates;

/* Which nodes a node may send to (workloads/runtime/reach.h). */
typedef enum { FW_REACH_ANY, FW_REACH_NEIGHBOURS, FW_REACH_SHIFTS } fw_reach_kind;

/* The sizes, in bytes, at which a message's costs change. */
typedef struct {
    double payload;       /* the payload of the largest packet */
    double last_protocol; /* the size from which the protocol and cost regime stay the same */
    double sure_room;     /* what a receiver can buffer without overflow; may be infinite */
    int64_t sure_send;    /* the longest send that never waits for its receive; negative if none */
} fw_size_scales;

/* An I/O device: a set of I/O nodes of one kind. */
typedef struct {
    const char *name;
    uint32_t first, count; /* their numbers as nodes */
    /* Each I/O node is attached to `served` consecutive compute nodes. These ranges follow
     * each other from `first_served` on, wrapping round the machine. */
    uint32_t first_served, served;
} fw_io_device;

/* What a workload is told of the machine. */
typedef struct fw_platform {
    uint32_t nodes, processors; /* processors on each node */
    const bool *failed;         /* by node */
    const uint32_t *working;    /* the nodes that work and that no other job has, in order */
    uint32_t working_count;
    const bool *taken;             /* by node: whether another job has it. May be NULL. */
    const char *const *node_names; /* may be NULL */
    uint32_t group_nodes;   /* the nodes in the first group of routers, or on the first router */
    uint32_t group_routers; /* so many consecutive routers form a group; 1 if there are none */
    uint32_t dimensions;
    const uint32_t *shape; /* the nodes as a grid, first dimension fastest */
    int64_t message_limit; /* bytes */
    fw_size_scales scales;
    fw_compute_rates rates;
    fw_collective_rules collectives;
    uint64_t seed;
    const char *const *traffic_classes; /* their names, ending with NULL */
    /* Writes `count` working nodes, and says whether they form a cycle of neighbours. */
    bool (*ring)(fw_arena *arena, const struct fw_platform *self, uint32_t count, uint32_t *nodes);
    bool (*are_neighbours)(const struct fw_platform *self, uint32_t a, uint32_t b);
    /* The router that the topology gave a node; and the routers that a router has links to. */
    uint32_t (*router_of)(const struct fw_platform *self, uint32_t node);
    void (*linked_routers)(fw_arena *arena, const struct fw_platform *self, uint32_t router,
                           fw_indices *out);
    const void *owner; /* the state of those four functions */
    fw_reach_kind reach;
    unsigned mpi_lacks; /* a bit for each fw_mpi_part */
    /* I/O nodes are numbered after the compute nodes, and have a rank only where a workload names
     * them. */
    uint32_t io_nodes;
    size_t device_count;
    const fw_io_device *devices;
    /* In a machine of several clusters, the platform of each node's own cluster, and otherwise
     * NULL. The whole machine's `processors` is then the most on any node, and its `rates` must not
     * be used: see fw_home_of. */
    const struct fw_platform *const *homes;
} fw_platform;

/* The platform that holds a node's `processors` and `rates`. */
static inline const fw_platform *fw_home_of(const fw_platform *platform, uint32_t node) {
    return platform->homes ? platform->homes[node] : platform;
}

/* Times against message sizes, to which Hockney's model is to be fitted. */
typedef struct {
    size_t count;
    const int64_t *sizes;                               /* the size of one message */
    const double *bytes, *times_us;                     /* the model's n and t */
    enum { FW_FIT_PAIR, FW_FIT_MANY, FW_FIT_LINE } fit; /* see analysis/statistics/hockney.h */
    double last_protocol; /* the n above which the protocol stays the same; zero if any n serves */
    bool is_cut_short;    /* the automatic sizes grew too costly before the rate levelled off */
} fw_curve;

/* The optional parts of a machine that a job uses. Setting an unused part gives a notice. */
enum {
    FW_USES_SPEED = 1,
    FW_USES_KERNELS = 2,
    FW_USES_RULES = 4,
    FW_USES_COMBINING = 8,
    FW_USES_ONE_SIDED = 16,
    FW_USES_ATOMICS = 32,
    FW_USES_TREE = 64,
    FW_USES_MPI = 128,
    FW_USES_COLLECTIVES = 256,
    FW_USES_SWITCHES = 512,     /* to reduce */
    FW_USES_ROUGH_SAMPLE = 1024 /* of messages that a collective posts at once */
};

/* A workload that has been prepared for one machine, and is ready to run. */
typedef struct {
    bool is_open_loop; /* it has no ranks: `traffic` is filled in, and not `program` */
    fw_program program;
    fw_traffic traffic;
    /* Estimates of what the program will send. A message that stands for several counts once, but
     * with the bytes of all. */
    double bytes, messages;
    double skipped_messages; /* those that others stand for */
    double bytes_in_memory;  /* some of those that shared memory will carry, and not the network */
    /* With several jobs, `parts` run side by side in place of `program`, which then has only a
     * state. `alone` is NULL, or has a second copy of each, which is run by itself first. */
    size_t part_count;
    const fw_program *parts, *alone;
    const char *const *columns; /* in place of the workload's, if not NULL */
    unsigned uses;              /* FW_USES_ bits: the optional parts of the machine that it uses */
    const char *nas_kernel;     /* the NAS kernel whose computation it times, or NULL */
    bool only_one_sided;        /* it puts or gets, and sends nothing */
    uint64_t least_bytes;       /* the size of the smallest message, or zero if unknown */
    uint64_t streamed;          /* a hash of the files that it reads, such as a trace */
} fw_job;

typedef struct {
    uint64_t bytes, count;
} fw_size_count;

/* What a program did. */
typedef struct {
    fw_time finish, finish_alone;
    double messages, bytes;            /* point-to-point traffic: sends, puts and gets */
    FW_VECTOR(fw_size_count) sizes;    /* a histogram of that traffic's sizes, in no order */
    double calls[FW_COLLECTIVES];      /* collective calls, summed over the ranks */
    double call_bytes[FW_COLLECTIVES]; /* the bytes in the calls' send buffers */
} fw_tally;

/* The results of one run. */
typedef struct {
    const fw_tally *tallies; /* for `report`: that of the program, or of each part */
    fw_table summary;        /* the run's row of results.csv; see fw_set_result */
    /* Further tables, each of which becomes a CSV file. */
    FW_VECTOR(fw_table) details;
    fw_curve curve;
    fw_program_inputs inputs; /* what the run's real programs have read */
    bool was_partitioned;     /* among threads, which changes no result */
} fw_findings;

/* A kind of workload, as workload.kind names it. */
typedef struct {
    fw_plugin about;
    /* The result columns (model/base/columns.h), in their order in results.csv. The list ends with
     * NULL. */
    const char *const *columns;
    /* The columns to draw against a swept key, unless the study lists its own figures. */
    const char *const *drawn;
    /* Checks the parameters against the platform, and sets the job up in the context's arena. */
    bool (*prepare)(fw_context *context, const void *params, const fw_platform *platform,
                    fw_job *job);
    /* Sets the results after a program has ended. `state` is the program's. It is NULL for
     * open-loop traffic, whose results study/point/traffic/ sets. */
    void (*report)(fw_arena *arena, const void *state, fw_findings *findings);
    /* Optional: the keys, as a YAML map, that make a job of the same ranks and pattern with less
     * data. Each `step` from 0 gives less, until the result is NULL. `state` is the program's. */
    const char *(*reduced)(fw_arena *arena, const void *state, uint32_t step);
    bool needs_whole_machine; /* so it cannot be one of several jobs */
} fw_workload;

/* The row of the key `traffic_class`, which every workload that sends messages has. */
#define FW_TRAFFIC_CLASS_KEY(type)                                                             \
    FW_KEY(type, traffic_class, TEXT, "auto"),                                                 \
        .help = "The one of machine.router.traffic_classes that its messages travel in. Auto " \
                "is the first."

/* Has the selected workload prepare its job, and puts a program in its `traffic_class`. */
bool fw_prepare_job(fw_context *context, const fw_selection *selection, const fw_platform *platform,
                    fw_job *job);
/* Finds the traffic class with this name, or the first if the name is NULL; or refuses `key`. */
bool fw_find_traffic_class(fw_context *context, const fw_platform *platform, const char *key,
                           const char *name, uint32_t *index);
/* A bit for each traffic class that the job sends in. */
uint32_t fw_traffic_classes_of(const fw_job *job);

/* The name of a result column for one class of open-loop traffic, such as class_0_latency_ns. */
static inline const char *fw_class_column(fw_arena *arena, size_t index, const char *column) {
    return fw_format(arena, "class_%zu_%s", index, column);
}

/* The result columns of a prepared job, ending with NULL. */
static inline const char *const *fw_job_columns(const fw_workload *workload, const fw_job *job) {
    return job->columns ? job->columns : workload->columns;
}

/* Sets a column of the run's row in results.csv. The workload must list the column. */
static inline void fw_set_result(fw_arena *arena, fw_findings *findings, const char *column,
                                 fw_cell cell) {
    fw_table_set(arena, &findings->summary, column, cell);
}

/* Refuses `key` unless the node is a compute node that works and that no other job has. */
bool fw_check_node(fw_context *context, const fw_platform *platform, const char *key, int64_t node);
/* Refuses `key` unless the node is an I/O node, or passes fw_check_node. */
bool fw_check_endpoint(fw_context *context, const fw_platform *platform, const char *key,
                       int64_t node);
/* Refuses `key` if the size is over the machine's limit on messages. */
bool fw_check_size(fw_context *context, const fw_platform *platform, const char *key,
                   int64_t bytes);

/* The number of processors on all the nodes, failed or not. */
uint64_t fw_count_processors(const fw_platform *platform);
/* Whether flops take no time on any of these nodes. */
bool fw_speed_is_unlimited(const fw_platform *platform, const uint32_t *nodes, uint32_t count);

/* Sets `time_us`, `p2p_messages` and `p2p_bytes`, and adds the tables of sizes and of calls. */
void fw_report_tally(fw_arena *arena, fw_findings *findings);

#endif
