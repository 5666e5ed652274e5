/* The protocol between the simulator (workloads/program/) and the process that runs a real MPI
 * program (mpi/), over a channel in shared memory (channel.h).
 *
 * The simulator sends an fw_ipc_start, and then an fw_ipc_request whenever a rank has run out of
 * operations. The process gives that rank a turn, and then any others that can go on, and answers
 * with a batch of records. A message's `data` is an address in the process, which the simulator
 * only hands back.
 *
 * A rank *runs ahead* of the simulator past a wait whose outcome is certain, such as one for a
 * receive from a named rank that has sent. It *catches up* before anything that depends on time. So
 * the operations are those that it would give if it were asked for each in its turn.
 *
 * The process also appends an fw_ipc_note to a file for each input that it reads. */
#ifndef FW_PROGRAM_IPC_H
#define FW_PROGRAM_IPC_H

#include "model/base/random.h"
#include "model/program/collective.h"

#include <sys/stat.h>

/* A string that is linked into every program, by which the simulator knows the protocol's version.
 * Raise its number on any change to the structs here, or to those that they hold. */
#define FW_IPC_MARK "flitwise-mpi wire 4"
/* Set in the environment of a process that the simulator has started. */
#define FW_IPC_VARIABLE "FLITWISE_WIRE"

/* The process's file descriptors. */
enum { FW_IPC_SOCKET = 3, FW_IPC_NOTES, FW_IPC_MEMORY };
enum { FW_IPC_NAME = 32, FW_IPC_DIMENSIONS = 3 };

/* The parts of MPI that a simulated machine's library may lack. */
typedef enum {
    FW_MPI_COMMUNICATORS,
    FW_MPI_NON_BLOCKING,
    FW_MPI_SYNCHRONOUS,
    FW_MPI_CHARACTERS,
    FW_MPI_LOGICAL,
    FW_MPI_MOST_COLLECTIVES
} fw_mpi_part;

/* The names of each fw_mpi_part in a study, ending with NULL. */
extern const char *const fw_mpi_part_names[];

/* The simulator's first message. An fw_ipc_rank for each rank follows it. */
typedef struct {
    uint32_t ranks, lacks;
    /* The grid of nodes; the last side takes in any further dimensions. */
    uint32_t shape[FW_IPC_DIMENSIONS];
    uint64_t stack_bytes, message_limit, max_polls;
    int64_t sure_send;    /* as in fw_size_scales */
    double compute_scale; /* zero if compute time is only declared */
    bool runs_ahead;
} fw_ipc_start;

typedef struct {
    uint32_t node;
    double speed;
} fw_ipc_rank;

/* Asks for a rank's next operations. It is followed by an fw_ipc_completion for each transfer, of
 * any rank, that has completed since the last request. */
typedef struct {
    uint32_t rank, completions;
    fw_time now;
    uint64_t backlog; /* operations of all ranks that the simulator has yet to start on */
} fw_ipc_request;

typedef struct {
    uint32_t rank;
    fw_completion transfer;
} fw_ipc_completion;

/* A record of a batch starts with its kind, as a uint32_t. */
typedef enum {
    FW_IPC_TURN,      /* a uint32_t: the rank whose records follow */
    FW_IPC_OPERATION, /* an fw_operation; after a collective, an fw_ipc_collective */
    FW_IPC_PAUSE,     /* an fw_ipc_pause, which ends the turn */
    FW_IPC_END,       /* an fw_ipc_end, which ends the rank */
    FW_IPC_OVER,      /* the batch ends */
} fw_ipc_record;

/* It is followed by the members and the offsets. */
typedef struct {
    uint32_t members; /* how many the communicator has, on its first use */
    uint32_t offsets; /* how many offsets the blocks have */
    uint32_t uneven;
} fw_ipc_collective;

typedef struct {
    char call[FW_IPC_NAME]; /* the MPI call that the rank is in */
    uint32_t has_given_up;  /* it has stopped polling, at `max_polls` */
} fw_ipc_pause;

/* It is followed by the text. */
typedef struct {
    uint32_t text;      /* the length of the text that says why the rank has failed, or zero */
    uint32_t stops_all; /* the failure stops all ranks, and ends the batch */
} fw_ipc_end;

static inline bool fw_ipc_communicates(const fw_operation *operation) {
    return (operation->kind >= FW_OP_SEND && operation->kind <= FW_OP_ATOMIC) ||
           operation->kind == FW_OP_COLLECTIVE;
}

/* The record of an input. It is followed by `text` bytes: the fw_input_kind as a letter, the
 * input's name, and a zero. */
typedef struct {
    uint64_t stamp; /* a file's fw_ipc_stamp, just before the program used it */
    uint64_t text;
} fw_ipc_note;

enum { FW_IPC_REGULAR_FILE = 1 };

/* A number that changes when the file does. Its lowest bit is FW_IPC_REGULAR_FILE. */
static inline uint64_t fw_ipc_stamp(fw_input_kind kind, const char *path) {
    struct stat about;
    if (stat(path, &about) != 0)
        return 0;
    uint64_t stamp = fw_mix(about.st_ino);
    if (S_ISREG(about.st_mode) || (S_ISDIR(about.st_mode) && kind == FW_INPUT_CONTENTS))
        stamp = fw_hash(
            fw_hash(fw_hash(stamp, (uint64_t)about.st_size), (uint64_t)about.st_ctim.tv_sec),
            (uint64_t)about.st_ctim.tv_nsec);
    return stamp << 1 | S_ISREG(about.st_mode);
}

#endif
