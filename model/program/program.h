/* The usual way to drive a machine: a program, whose ranks issue operations, such as send, receive
 * and compute, and wait for them. The other way is synthetic traffic (traffic.h). */
#ifndef FW_PROGRAM_PROGRAM_H
#define FW_PROGRAM_PROGRAM_H

#include "model/base/arena.h"
#include "model/base/snapshot.h"
#include "model/base/types.h"
#include "model/base/units.h"
#include "model/program/inputs.h"
#include "model/program/traffic.h"

/* The wildcard for the peer or the tag of a receive, and for the request of a wait. */
#define FW_ANY FW_NONE

/* Communicators and requests are numbered below this. */
#define FW_MOST_HANDLES (UINT32_C(1) << 31)

/* What a rank can do. Send, receive, put, get and atomic are transfers. A transfer is open from its
 * start until it completes, and belongs to a request, which is a small number that the program
 * picks. A request is complete while none of its transfers is open. */
typedef enum {
    FW_OP_COMPUTE, /* keeps the processor for `time` */
    FW_OP_SEND,    /* open until the message has left the node */
    FW_OP_RECEIVE, /* open until the processor has taken in the first matching message */
    FW_OP_PUT,     /* open until the peer's interface has acknowledged it */
    FW_OP_GET,     /* open until the data is here */
    /* A remote atomic operation on the peer's word number `communicator`, which starts at zero. It
     * adds `tag` to the word or, with FW_SWAPS, swaps the two. It is open until the old value has
     * come back, as the completion's tag. */
    FW_OP_ATOMIC,
    /* A probe completes at once. It reports the first message that a receive would take, or FW_ANY
     * as the peer if there is none. A probe that has found nothing completes in that way once more
     * when any message arrives, which ends an idle. */
    FW_OP_PROBE,
    /* Withdraws a receive that nothing has matched: the one of `request`. With `data`, it withdraws
     * that message instead. Either has the peer, tag and communicator that it was given. This
     * completes at once, with the tag 1 if it has succeeded; the transfer is then complete too, and
     * a receive has FW_ANY as its peer. */
    FW_OP_CANCEL,
    /* During the remaining operations, the processor takes in messages. */
    FW_OP_WAIT,       /* until the request is complete; with FW_ANY, all of them */
    FW_OP_SLEEP,      /* until `time` */
    FW_OP_IDLE,       /* until `time`, or a transfer has completed since the program was asked */
    FW_OP_COLLECTIVE, /* see collective.h */
    FW_OP_SETTLE,     /* until all ranks have come here or ended, and the network is quiet */
} fw_operation_kind;

/* The flags in an operation's `manner`. */
enum {
    FW_IS_COPY = 1,  /* a multicast copy of the send before it, which takes no processor time */
    FW_HAS_COPY = 2, /* the next send is an FW_IS_COPY of this one */
    FW_SIGNAL = 4,   /* a send with no data, which uses no processor or link and lasts `time` */
    /* An atomic operation swaps, and does not add. */
    FW_SWAPS = 8,
    /* A send goes straight into a buffer that its receiver keeps ready: it needs no handshake, and
     * costs the processors what an empty message does. It leaves by the adapter on its receiver's
     * rail. */
    FW_STREAMED = 16,
    /* A collective does not block, but is open in its request until it has ended. A computation
     * gives way to any message, and a completion then says in `bytes` how much of its time it has
     * had. */
    FW_IN_BACKGROUND = 32,
    FW_IS_OVERHEAD = 64, /* a computation is the library's, and not the program's */
    FW_STAGED =
        128 /* a send has no handshake, and the library charges for it in place of the hosts */
};

typedef struct {
    fw_operation_kind kind;
    uint32_t peer, tag, communicator; /* the peer is a rank of the whole program */
    union {
        uint64_t bytes; /* a receive takes its size from the message */
        fw_time time;
    };
    uint32_t request;
    bool blocking : 1;       /* the rank waits for the transfer's request to complete */
    bool synchronous : 1;    /* a send does not go before its receive is posted */
    bool is_one_of_many : 1; /* a send's own time counts for little, so it may be timed roughly */
    uint8_t collective, manner;
    const void *data; /* a send's data, which its receiver is handed, or a collective's fw_call */
} fw_operation;

typedef FW_VECTOR(fw_operation) fw_operations;

static inline bool fw_takes_a_link(const fw_operation *operation) {
    return operation->kind >= FW_OP_SEND && operation->kind <= FW_OP_ATOMIC &&
           operation->kind != FW_OP_RECEIVE && !(operation->manner & FW_SIGNAL);
}

/* Notes all of an operation but its request. */
static inline void fw_note_operation(fw_snapshot *s, const fw_operation *operation) {
    fw_note_two(s, operation->peer, operation->tag);
    fw_note_two(s, operation->communicator, operation->kind);
    FW_NOTE_BYTES(s, operation->collective, operation->manner, operation->blocking,
                  operation->synchronous, operation->is_one_of_many);
    fw_note(s, operation->bytes);
    fw_note(s, (uintptr_t)operation->data);
}

/* A transfer that has completed. */
typedef struct {
    fw_operation_kind kind;
    uint32_t request, peer, tag;
    uint64_t bytes;
    const void *data;
    /* It has not completed yet. A put, get or atomic operation that has `data` says so first when
     * it reaches its peer. */
    bool has_only_landed;
} fw_completion;

/* A program's outer loop, and one that is nested in it. */
typedef enum { FW_OUTER_LOOP, FW_INNER_LOOP, FW_LOOP_LEVELS } fw_loop_level;

/* What lets a program's iterations be skipped (model/host/jumps/jumps.h). Such a program has no
 * `completed`, and never changes what its operations' `data` point at. */
typedef struct {
    void *state;
    /* Describes the program's state. Its ranks' places in the loop at `level` are counters, up to
     * where an iteration would differ. `s->now` is by the program's clock. */
    void (*describe)(void *state, fw_loop_level level, fw_snapshot *s);
    void (*restart)(void *state); /* undoes a run */
    uint64_t iterations;          /* roughly, of the longest loop */
    /* A bit for each level, from fw_begin_iteration: */
    unsigned begun, begun_first;
    /* Not for the program: */
    fw_time skipped; /* how far the program's clock is ahead of the processors' */
    /* Counts the times that the order of two simultaneous events has mattered, and has come from
     * the places of their records in a pool. A jump leaves those places different. */
    uint64_t ties;
} fw_loops;

/* Says that the program's first rank has begun one of a loop's `count` iterations. */
static inline void fw_begin_iteration(fw_loops *loops, fw_loop_level level, uint64_t index,
                                      uint64_t count) {
    loops->begun |= (unsigned)(index + 1 < count) << level;
    loops->begun_first |= (unsigned)(index == 0) << level;
}

/* A program, whose ranks are generators: each is asked for more operations when it has done those
 * that it gave last time. */
typedef struct {
    uint32_t ranks;
    const uint32_t *nodes;  /* by rank; each rank has a processor of its node to itself */
    uint32_t traffic_class; /* of all its messages, replies included */
    void *state;
    /* Pushes the rank's next operations. Pushing none ends the rank, once its transfers have
     * completed. */
    void (*next)(void *state, uint32_t rank, fw_time now, fw_arena *arena, fw_operations *out);
    /* Tells the program that one of a rank's transfers has completed. May be NULL. */
    void (*completed)(void *state, uint32_t rank, const fw_completion *transfer, fw_time now);
    /* Returns why the program has not ended properly, or NULL if it has. May be NULL. */
    const char *(*fault)(const void *state, fw_arena *arena);
    /* Names the call that the rank is in, for messages. May be NULL. */
    const char *(*call)(const void *state, uint32_t rank);
    /* Returns what the ranks have printed, however the run has ended, or NULL. May be NULL. */
    const char *(*output)(void *state, fw_arena *arena);
    /* Adds the inputs that the ranks have read. It is called after `output`. May be NULL. */
    void (*inputs)(void *state, fw_arena *arena, fw_program_inputs *inputs);
    fw_loops *loops; /* may be NULL */
} fw_program;

/* How many messages of its like a send stands for, in a collective that skips rounds. Its size
 * chooses the protocol and the regime, and it occupies everything for `count` times as long. */
typedef struct {
    uint32_t count; /* zero for a signal that stands for no message */
    bool in_series; /* each would wait for the one before, so their latencies add up too */
} fw_repeats;

#define FW_ONCE ((fw_repeats){.count = 1})

/* The time that all the repeats take, if one takes `time`. */
static inline fw_time fw_repeated_time(fw_time time, uint32_t count) {
    return count > 1 ? fw_round_time((double)time * count) : time;
}

static inline fw_time fw_repeated_latency(fw_time latency, fw_repeats repeats) {
    return repeats.in_series ? fw_repeated_time(latency, repeats.count) : latency;
}

/* An operation for a processor. */
typedef struct {
    fw_operation operation;
    fw_repeats repeats;
    /* What the messages that a send stands for hold beyond `count` times its size, as they may
     * differ a little. It only goes into the accounts. */
    int64_t odd_bytes;
} fw_instruction;

/* The interface to the processors (model/host/ranks.c): the ranks of all programs, with their
 * collectives turned into transfers and their waits into idling. workloads/runtime/runtime.c
 * provides it. */
typedef struct {
    uint32_t ranks;
    const uint32_t *nodes, *traffic_classes; /* by rank */
    void *state;
    /* Writes the rank's next operation, or returns false to end the rank. The operation is a
     * compute, a transfer, a settle or an idle. An idle may end before its time, and the rank is
     * then asked again. `out` comes with FW_ONCE and no odd bytes. */
    bool (*next)(void *state, uint32_t rank, fw_time now, fw_instruction *out);
    void (*completed)(void *state, uint32_t rank, const fw_completion *transfer, fw_time now);
    /* The call or the collective that the rank is in, or NULL. */
    const char *(*activity)(const void *state, uint32_t rank);
    /* Why the ranks have ended early, or should not have ended; or NULL. */
    const char *(*fault)(void *state, bool has_stalled);
    /* NULL unless iterations can be skipped. The two functions then describe the driver with its
     * program, and the request of an open transfer. */
    fw_loops *loops;
    void (*describe)(void *state, fw_loop_level level, fw_snapshot *s);
    void (*describe_request)(void *state, uint32_t request, fw_snapshot *s);
} fw_driver;

#endif
