/* What a kernel of the NAS Parallel Benchmarks provides, and the calls that it may make. Sizes,
 * call orders and operation counts are those of the timed sections of NPB 3.4's MPI version. */
#ifndef FW_WORKLOADS_NAS_KERNEL_H
#define FW_WORKLOADS_NAS_KERNEL_H

#include "model/program/workload.h"

enum { FW_NAS_CLASSES = 5 };

typedef struct {
    uint32_t iterations, most_ranks;
    uint32_t size[3]; /* each kernel says what these are */
} fw_nas_class;

typedef struct {
    const fw_nas_class *problem;
    uint32_t ranks, iterations;
    const double *speeds; /* by rank, the kernel's operations a second; may be infinite */
    /* The kernel's `plan` sets the rest. Operations are those of all ranks together. */
    double opening_operations, iteration_operations;
    uint32_t steps;              /* of one iteration */
    uint32_t first_alike, alike; /* so many steps from this one on are the same; may be none */
    const void *shared;          /* whatever else the kernel's ranks need */
} fw_nas_run;

/* A rank that has been asked for its next operations. */
typedef struct {
    const fw_nas_run *run;
    uint32_t rank;
    bool is_last; /* this is the last official iteration, and the kernel `ends_apart` */
    fw_arena *arena;
    fw_operations *out;
} fw_nas_turn;

/* A rank does `open`, all the steps of each iteration, and `close`. Each may be NULL if there is no
 * such part, and may push nothing. */
typedef struct {
    fw_nas_class classes[FW_NAS_CLASSES]; /* S, W, A, B, C */
    const char *counted;                  /* what its operations are, unless they are flops */
    double flops_each; /* the flops that one such operation is assumed to be worth */
    bool ends_apart;   /* its last official iteration differs; all others are the same */
    /* Which rank counts up to `most_ranks` are legal, in words and as a test. NULL allows all. */
    const char *rule;
    bool (*allows)(const fw_nas_class *problem, uint32_t ranks);
    /* Completes the run, and adds what it will send, roughly, to the job. */
    void (*plan)(fw_arena *arena, const fw_platform *platform, fw_nas_run *run, fw_job *job);
    void (*open)(const fw_nas_turn *t);
    void (*step)(const fw_nas_turn *t, uint32_t step);
    void (*close)(const fw_nas_turn *t);
} fw_nas_kernel;

extern const fw_nas_kernel fw_nas_ep, fw_nas_mg, fw_nas_cg, fw_nas_ft, fw_nas_is, fw_nas_lu,
    fw_nas_sp, fw_nas_bt;

/* A transfer blocks, or belongs to one of two requests. */
typedef enum { FW_NAS_BLOCKING, FW_NAS_FIRST, FW_NAS_SECOND } fw_nas_request;

/* A transfer with the peer FW_NONE is left out. */
void fw_nas_send(const fw_nas_turn *t, uint32_t peer, uint32_t tag, uint64_t bytes,
                 fw_nas_request request);
void fw_nas_receive(const fw_nas_turn *t, uint32_t peer, uint32_t tag, fw_nas_request request);
/* Waits for one request or, with FW_ANY, for all. */
void fw_nas_wait(const fw_nas_turn *t, uint32_t request);
/* Posts the receive, sends, and waits. */
void fw_nas_shift(const fw_nas_turn *t, uint32_t from, uint32_t to, uint32_t tag, uint64_t bytes);
/* Calls a collective over all ranks, with rank 0 as the root. */
void fw_nas_collective(const fw_nas_turn *t, fw_collective collective, uint64_t bytes);
void fw_nas_compute(const fw_nas_turn *t, double operations);

bool fw_nas_power_of_two(const fw_nas_class *problem, uint32_t ranks);

static inline uint32_t fw_nas_log2(uint32_t power_of_two) {
    return (uint32_t)__builtin_ctz(power_of_two);
}

/* What part `index` gets when `total` things are dealt out, the first parts taking the odd ones. */
static inline uint32_t fw_nas_share(uint32_t total, uint32_t parts, uint32_t index) {
    return total / parts + (index < total % parts);
}

/* The points of an axis that part `index` gets, less those on the axis's two boundaries. */
static inline uint32_t fw_nas_inner_share(uint32_t points, uint32_t parts, uint32_t index) {
    return fw_nas_share(points, parts, index) - (index == 0) - (index == parts - 1);
}

#endif
