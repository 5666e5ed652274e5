/* A script, which Flitwise's and SimGrid's traces are compiled to: a sequence of actions for each
 * rank, kept in a spool (spool.h). */
#ifndef FW_TRACES_SCRIPT_H
#define FW_TRACES_SCRIPT_H

#include "workloads/traces/spool.h"
#include "workloads/traces/trace.h"

#include <string.h>

/* The limit on the sum of the sizes of one collective. */
#define FW_MOST_CALL_BYTES (UINT64_C(1) << 60)

enum {
    FW_DO_NOTHING,
    FW_DO_SEND,
    FW_DO_RECEIVE,
    FW_DO_PUT,
    FW_DO_GET,
    FW_DO_ATOMIC,
    FW_DO_WAIT, /* for the oldest request under `key`, if there is one */
    FW_DO_WAIT_ALL,
    FW_DO_TEST,
    FW_DO_FLOPS, /* `amount` is from fw_pack_flops */
    FW_DO_COMPUTE,
    FW_DO_SLEEP,
    FW_DO_SLEEP_UNTIL,
    FW_DO_IDLE,
    FW_DO_COLLECTIVE,
};

/* The flags of an action. A transfer blocks, unless it is FW_FILED, FW_WITH_NEXT or FW_BUFFERED. */
enum {
    FW_FILED = 1,     /* non-blocking: its request is queued under `key` */
    FW_WITH_NEXT = 2, /* the next transfer waits for this one too */
    FW_BUFFERED = 4,  /* only the rank's end waits for it */
    FW_JOINS = 8,     /* with FW_FILED: it becomes part of the request that is there */
    FW_SYNCHRONOUS = 16,
    FW_UNEVEN = 32, /* a collective's blocks differ in size */
};

enum { FW_ACTION_FIELDS = 12 };

/* One action of a rank. Fields that are zero take no room in the spool. In a collective, `peer` is
 * the root and `tag` the caller, both as places in the communicator. */
typedef union {
    struct {
        uint64_t kind, amount, peer, tag, key, flags, communicator; /* amount: bytes, or a time */
        uint64_t collective, algorithm, line, column;
        uint64_t size_count; /* how many sizes follow the action in its spool */
    };
    uint64_t fields[FW_ACTION_FIELDS];
} fw_action;

/* Copying this is faster than the string instruction with which compilers clear an action. */
extern const fw_action fw_no_action;

/* Encodes flops for a spool. With its bytes reversed, a round number is a small integer, and so
 * takes little room. */
static inline uint64_t fw_pack_flops(double flops) {
    uint64_t bits = 0;
    memcpy(&bits, &flops, sizeof bits);
    return __builtin_bswap64(bits);
}

static inline double fw_unpack_flops(uint64_t amount) {
    double flops = 0;
    amount = __builtin_bswap64(amount);
    memcpy(&flops, &amount, sizeof flops);
    return flops;
}

typedef struct {
    fw_group group;
    uint64_t *histories; /* by place: a hash of its collectives */
} fw_communicator;

typedef struct fw_script {
    fw_trace *trace;
    fw_spill spill;
    fw_spool *spools;
    FW_VECTOR(fw_communicator) communicators; /* the first has all ranks */
    /* By rank: whether its receives from any source really stand for MPI_PROC_NULL, and are left
     * out. May be NULL. */
    const bool *hears_nobody;
} fw_script;

/* Gives the trace, whose ranks are known, an empty script. */
fw_script *fw_script_create(fw_trace_reader *reader);
void fw_script_add_communicator(fw_script *script, fw_group group);
void fw_script_add(fw_script *script, uint32_t rank, const fw_action *action,
                   const uint64_t *sizes);
/* Refuses collectives that do not match, adding `advice`. `paths` has each rank's file, or is NULL
 * if all are in the current one. */
void fw_script_finish(fw_trace_reader *reader, const char *const *paths, const char *advice);

/* Appends an action to any spool, without its sizes, and counts nothing. */
void fw_script_write(fw_spill *spill, fw_spool *spool, const fw_action *action);
/* Reads the next action, or returns false at the end. The caller must read the sizes that follow
 * it. */
bool fw_script_read(fw_spool_reader *spool, fw_action *action);

#endif
