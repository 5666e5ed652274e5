/* The recorder runs inside a real MPI program, and writes its calls as a Flitwise trace. It is
 * built once for each family of MPI. wrappers.c says what each call does with the functions here,
 * all of which expect the lock that fw_enter takes.
 *
 * A rank's threads share one sequence of lines. What starts a transfer or a collective is written
 * before any other rank can see it, and a wait only once it has ended. The real run thus shows that
 * the sequence can be replayed. */
#ifndef FW_RECORDER_RECORD_H
#define FW_RECORDER_RECORD_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* record.c */

/* Whether some rank has MPI_THREAD_MULTIPLE. */
extern bool fw_allows_threads;

void fw_start_recording(void);
void fw_finish_recording(void);

/* Whether to record this call: not if MPI or the recorder makes it. If so, fw_leave must follow. */
bool fw_enter(const char *call);
void fw_leave(int error);

/* Runs a statement that may wait for other ranks, and lets other threads record meanwhile. */
#define FW_UNLOCKED(statement) (fw_unlock(), (void)(statement), fw_lock())
void fw_lock(void);
void fw_unlock(void);

/* Counts the current call as one that the trace lacks. `why` follows its name. */
void fw_miss(const char *why);

/* As realloc(), but ends the program if there is no memory. */
void *fw_resize(void *memory, size_t bytes);

/* Returns the file of this rank's actions, after adding the computing since the last action. */
FILE *fw_actions(void);
FILE *fw_declarations(void);
/* Numbers the threads in the order of their first calls. */
int fw_thread_number(void);

static inline long long fw_bytes(int count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count > 0 && type != MPI_DATATYPE_NULL)
        PMPI_Type_size_x(type, &size);
    return count * size;
}

/* communicators.c */

typedef struct {
    char option[32]; /* " comm=NAME", or nothing for the world */
    uint64_t identity, copies;
    _Atomic int users;
    int rank, local_size;  /* in the caller's own group */
    int size;              /* of both groups, in an intercommunicator */
    int first_peer, peers; /* the members that its ranks name */
    int members[];         /* as ranks of the world */
} fw_comm;

void fw_start_communicators(void);
/* The record of a communicator. It is null if calls on it cannot be recorded, and the current call
 * is then counted as missed. */
fw_comm *fw_comm_of(MPI_Comm comm);
/* Declares a new communicator with the same members. All of them must call this. */
fw_comm *fw_declare_like(MPI_Comm comm);
void fw_attach(MPI_Comm comm, fw_comm *record);
void fw_release_comm(fw_comm *comm);

void fw_adopt(MPI_Comm made);
void fw_adopt_group(MPI_Comm made);
void fw_start_copy(MPI_Comm comm, MPI_Comm made, MPI_Request *handle);
void fw_meet_leader(MPI_Comm comm, int leader, MPI_Comm bridge, int remote_leader);
void fw_adopt_intercomm(MPI_Comm comm, int leader, MPI_Comm made);

/* Whether a rank is one of the communicator's peers, as MPI_PROC_NULL is not. */
static inline bool fw_is_peer(const fw_comm *comm, int rank) {
    return rank >= 0 && rank < comm->peers;
}

static inline int fw_world_rank(const fw_comm *comm, int peer) {
    return comm->members[comm->first_peer + peer];
}

/* transfers.c */

/* Messages that a call makes for itself have tags that no MPI gives to a program. */
#define FW_WINDOW_TAGS 0x80000000U
#define FW_LEADERS_TAG 0x90000000U
#define FW_BLOCK_TAGS 0xa0000000U

typedef struct {
    const char *verb; /* null for a receive */
    int peer, tag;
    long long bytes;
} fw_message;

typedef struct fw_request {
    char name[24];
    fw_message message; /* what starting it writes, if it has a `comm` */
    fw_comm *comm;
    MPI_Request handle;
    long offset; /* where its message's line is in the file */
    bool is_persistent, is_active, is_cancelled, is_watched;
    fw_comm *copy; /* the record that `made` gets when the request ends */
    MPI_Comm made;
    const struct fw_window *window; /* a flush of `target` in this window ends it too */
    int target;
    struct fw_request *next_spare;
} fw_request;

/* Tracks a new request. Without a handle it is the current call's own, and ends with the call. */
fw_request *fw_request_for(MPI_Request *handle);
/* Returns the request's name, for a line that joins it. */
const char *fw_join(fw_request *request);
void fw_await(fw_request *request);
/* These do nothing if the rank is no peer. */
void fw_post_send(fw_request *r, const fw_comm *c, int peer, unsigned tag, long long bytes);
void fw_post_receive(fw_request *r, const fw_comm *c, int peer, unsigned tag);

void fw_send(fw_message out, MPI_Comm comm, MPI_Request *handle);
void fw_track(fw_message message, MPI_Comm comm, MPI_Request *handle, bool is_persistent);
void fw_received(const MPI_Status *status, MPI_Comm comm);
void fw_start_exchange(fw_message out, const fw_message *in, MPI_Comm comm,
                       const MPI_Request *handle);

typedef struct {
    const void *data;
    int count;
    MPI_Datatype type;
    int peer, tag;
} fw_buffer;

/* These stand in for the blocking calls that receive. With threads, only a receive that is posted
 * under the lock has its line in the order in which MPI matches it. */
int fw_exchange_in_order(fw_buffer out, fw_buffer in, MPI_Comm comm, MPI_Status *status);
int fw_probe_in_order(int from, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status);

void fw_start_requests(int count, const MPI_Request *handles);
void fw_cancel(MPI_Request handle);
void fw_free_request(MPI_Request handle);
/* Notes the requests before MPI clears them, and returns where their statuses are to go. */
MPI_Status *fw_watch(int count, const MPI_Request *handles, MPI_Status *given);
/* Records the end of the watched requests at `indices`, or of the first `count` if that is null. */
void fw_ended(int count, const int *indices, const MPI_Status *statuses);
void fw_end_call(void);
void fw_visit_requests(void (*visit)(fw_request *request, void *state), void *state);

/* collectives.c */

/* `counts` and `types`, where given, have an entry for each peer. */
typedef struct {
    int count;
    MPI_Datatype type;
    const int *counts;
    const MPI_Datatype *types;
} fw_blocks;

typedef enum { FW_AMONG_ALL, FW_FROM_ROOT, FW_TO_ROOT, FW_SCATTERED_SUM } fw_flow;

typedef struct {
    const char *verb;
    fw_flow flow;
    fw_blocks out, in;
    int root;
} fw_collective;

/* Writes a collective's own line, whatever the kind of communicator. `sizes` is null in a barrier.
 */
void fw_write_collective(const fw_comm *c, const fw_collective *call, const fw_blocks *sizes,
                         fw_request *request);
void fw_barrier(const fw_comm *c, MPI_Request *handle);
/* Making a communicator or a window is an allgather of 8 bytes. */
fw_request *fw_agree(const fw_comm *c, MPI_Request *handle);
void fw_record_collective(fw_collective call, MPI_Comm comm, MPI_Request *handle);
void fw_neighbours(fw_blocks out, MPI_Comm comm, MPI_Request *handle);

/* windows.c */

void fw_start_windows(void);
void fw_adopt_window(MPI_Comm comm, MPI_Win made);
/* A negative size leaves the put or the get out. */
void fw_access(MPI_Win win, int target, long long put_bytes, long long get_bytes,
               MPI_Request *handle);
void fw_atomic(MPI_Win win, int target, long long bytes);
/* The target may be MPI_ANY_SOURCE, for all. */
void fw_flush(MPI_Win win, int target);
void fw_fence(MPI_Win win);
void fw_lock_target(MPI_Win win, int target, int promises);
void fw_unlock_target(MPI_Win win, int target);
void fw_post(MPI_Win win, MPI_Group origins, int promises);
void fw_start_epoch(MPI_Win win, MPI_Group targets, int promises);
void fw_complete_epoch(MPI_Win win);
void fw_await_origins(MPI_Win win);

#endif
