/* What the simulator and a real program's process say to each other, over a stream socket.
 *
 * The simulator sends an fw_wire_start, and then a turn whenever a rank is to go on. The process
 * answers each turn with what that rank does next. A message's `data` is an address in the process,
 * which the simulator only hands back. */
#ifndef FW_PROGRAM_WIRE_H
#define FW_PROGRAM_WIRE_H

#include "model/program/collective.h"

#include <poll.h>
#include <sched.h>

/* Stands in every program. Its number changes with anything here, or with the structs that it uses.
 */
#define FW_WIRE_MARK "flitwise-mpi wire 1"
/* Set in the environment of a process that the simulator has started. */
#define FW_WIRE_VARIABLE "FLITWISE_WIRE"

enum { FW_WIRE_SOCKET = 3, FW_WIRE_NAME = 32, FW_WIRE_DIMENSIONS = 3 };

/* What a machine's library may lack. */
typedef enum {
    FW_MPI_COMMUNICATORS,
    FW_MPI_NON_BLOCKING,
    FW_MPI_SYNCHRONOUS,
    FW_MPI_CHARACTERS,
    FW_MPI_LOGICAL,
    FW_MPI_MOST_COLLECTIVES
} fw_mpi_part;

/* Ends with NULL. */
extern const char *const fw_mpi_part_names[];

/* An fw_wire_rank for each rank follows. */
typedef struct {
    uint32_t ranks, lacks;
    uint32_t shape[FW_WIRE_DIMENSIONS]; /* of the nodes; the last side holds any further ones */
    uint64_t stack_bytes, message_limit;
    double compute_scale; /* zero if compute time is only declared */
} fw_wire_start;

typedef struct {
    uint32_t node;
    double speed;
} fw_wire_rank;

/* So many fw_completions follow. */
typedef struct {
    uint32_t rank, completions;
    fw_time now;
} fw_wire_turn;

/* The operations follow, then the members, the offsets and the text. With no operation the rank has
 * ended. The time of an idle counts from the turn. Only the last operation can be a collective. */
typedef struct {
    uint32_t operations;
    uint32_t members; /* of the collective's communicator, on its first use */
    uint32_t offsets; /* of its blocks */
    uint32_t text;    /* why the program cannot go on */
    bool uneven;
    char call[FW_WIRE_NAME]; /* that the rank is in */
} fw_wire_answer;

/* Before a read. Most turns take less time than it takes to wake a sleeping core. */
static inline void fw_wire_linger(int socket) {
    for (int i = 0; i < 100 && poll(&(struct pollfd){socket, POLLIN}, 1, 0) == 0; i++)
        sched_yield();
}

#endif
