/* What drives a machine: a program of ranks, or open-loop traffic. */
#ifndef FW_PROGRAM_PROGRAM_H
#define FW_PROGRAM_PROGRAM_H

#include "model/base/arena.h"
#include "model/base/types.h"

/* As the peer or the tag of a receive. */
#define FW_ANY FW_NONE

typedef enum {
    FW_OP_COMPUTE, /* keeps the processor for `time` */
    FW_OP_SLEEP,   /* until `time`; the processor takes in messages meanwhile */
    FW_OP_SEND,    /* starts a send, which is complete when the message has left the node */
    FW_OP_RECEIVE, /* posts a receive, which takes the first message that fits it */
    FW_OP_WAIT,    /* until all the rank's sends and receives are complete */
    FW_OP_SETTLE,  /* until all ranks have come here or ended and the network is quiet */
} fw_operation_kind;

typedef struct {
    fw_operation_kind kind;
    uint32_t peer, tag, communicator;
    union {
        uint64_t bytes;
        fw_time time;
    };
} fw_operation;

typedef FW_VECTOR(fw_operation) fw_operations;

/* A rank is a generator: it is asked for more when it has done what it gave last time. */
typedef struct {
    uint32_t ranks;
    const uint32_t *nodes; /* of each rank, which has a processor there to itself */
    void *state;
    /* Pushes the rank's next operations. Pushing none ends the rank. */
    void (*next)(void *state, uint32_t rank, fw_time now, fw_arena *arena, fw_operations *out);
    /* Told of each receive that completes. May be NULL. */
    void (*received)(void *state, uint32_t rank, uint32_t source, uint32_t tag, fw_time now);
} fw_program;

#define FW_ANYONE (FW_NONE - 1)

/* Nodes make full packets at random, whatever becomes of them. */
typedef struct {
    double load;
    fw_time warmup, measure; /* or FW_AUTO */
    uint32_t senders;
    /* By node: where it sends, or FW_NONE if it is silent. FW_ANYONE spreads its packets by
     * `shares`. */
    const uint32_t *partners;
    const double *shares; /* by destination */
    const void *state;    /* A pure function; `draw` is a fresh random number. */
    uint32_t (*destination)(const void *state, uint32_t source, uint64_t draw);
} fw_traffic;

#endif
