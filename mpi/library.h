/* The inside of the MPI library, which is linked into the user's program.
 *
 * All static variables, the library's like the program's, are swapped with the ranks (rank.h). So
 * they are a rank's own, and what the ranks share is on the heap. A call MPI_Name enters in
 * bindings/, and fw_MPI_Name does its work. An error jumps back to the entry. */
#ifndef FW_MPI_LIBRARY_H
#define FW_MPI_LIBRARY_H

#include "model/program/ipc.h"
#include "mpi/include/mpi.h"

#include "implementations.h"

#include <setjmp.h>
#include <time.h>

/* The state of the MPI job, which all ranks share. */
typedef struct {
    fw_ipc_start start;
    fw_ipc_rank *ranks;
    bool is_alone; /* it was started by itself, as one rank, and has no simulator */
    struct fw_mpi_mailbox *mailboxes; /* by rank */
    struct fw_mpi_communicator *world;
    struct fw_mpi_communicator *forming; /* communicators that a member has yet to join */
    bool has_noted_speed;
    uint32_t contexts;              /* communicator IDs given out so far */
    uint32_t *rank_on;              /* by node: its rank plus one; NULL until needed */
    uint32_t *places;               /* by rank: scratch for groups.c; NULL until needed */
    uint32_t finalized;             /* ranks that have called MPI_Finalize */
    uint32_t pollers;               /* ranks that poll in batches */
    FW_VECTOR(const void *) landed; /* one-sided operations that have reached their targets */
    uint64_t bytes_held;            /* in messages that have not been received */
} fw_mpi_job;

typedef struct {
    uint32_t rank;
    fw_time now;      /* when it last caught up */
    const char *call; /* the name of the latest MPI call */
    bool is_inside, has_started, has_finalized;
    bool has_polled;     /* a poll has failed since the rank last communicated */
    bool has_read_clock; /* since its last poll */
} fw_mpi_self;

extern fw_mpi_job *fw_job_of_ranks;
extern fw_mpi_self fw_self;

/* process/turns.c */
/* Gives the simulator the rank's next operation. */
void fw_mpi_do(fw_operation operation);
/* The same for a collective. The arrays are those of fw_ipc_collective. */
void fw_mpi_do_collective(fw_operation operation, fw_ipc_collective more, const uint32_t *members,
                          const uint64_t *offsets);
/* How long the operations since the rank caught up will take, or FW_NEVER unless all are computing.
 */
fw_time fw_mpi_time_ahead(void);
/* Waits until the simulator has carried out the rank's operations. */
void fw_mpi_catch_up(void);
/* Catches up unless the rank has only computed, so that it knows what has completed. */
void fw_mpi_stop_running_ahead(void);
/* Idles for a time from when it last caught up, or until a transfer completes, and catches up. */
void fw_mpi_idle(fw_time time, bool has_given_up);
/* Waits until `*uncertain` is zero, or else until the rank has caught up. Whoever makes it zero
 * calls fw_mpi_wake. */
void fw_mpi_await(const uint32_t *uncertain);
void fw_mpi_wake(uint32_t rank);
/* Ends the run with an error, or only this rank if it has finalized. The message continues a
 * sentence that starts "rank 3 ". */
_Noreturn void fw_mpi_stop(const char *format, ...) FW_PRINTF(1, 2);
/* Ends all ranks at once, without a word to the simulator. */
_Noreturn void fw_mpi_leave_process(int status);
/* Runs a function that may use memory of another rank, which starts at `address`. It may use no
 * static variable, and must not fail. */
void fw_mpi_visit(uint32_t rank, const void *address, void (*function)(void *state), void *state);

/* process/clocks.c */
/* This computer's clock_gettime(). */
int fw_mpi_real_clock(clockid_t clock, struct timespec *now);

/* messages/polls.c */
/* Takes the time of a test or a probe that has found nothing. */
void fw_mpi_charge_failed_poll(void);
bool fw_mpi_polls_in_batches(void);
/* Call this when a transfer completes or a message arrives, since a poll may now succeed. */
void fw_mpi_interrupt_polling(void);
/* Call this when the rank communicates, which ends its run of failed polls. */
void fw_mpi_stop_polling(void);
void fw_mpi_note_failed_probe(const fw_operation *probe);
/* Whether the same probe has failed before, and no message has arrived since. */
bool fw_mpi_probe_must_fail(const fw_operation *probe);

/* environment/errors.c */
/* A call that is under way. */
typedef struct fw_mpi_call {
    sigjmp_buf on_error;
    struct fw_mpi_call *outer; /* that which has run the program's callback */
    const char *outer_name;
    MPI_Comm comm; /* an error goes to the window's handler, or else to this one's */
    MPI_Win win;
    MPI_Errhandler handler; /* after an error */
    int code;
    bool was_inside, is_fortran;
} fw_mpi_call;

extern _Thread_local fw_mpi_call *fw_mpi_this_call;
extern _Thread_local bool fw_mpi_is_next_in_fortran;

void fw_mpi_enter(fw_mpi_call *call, const char *name, MPI_Comm comm, MPI_Win win);
/* Ends the call, and returns its code once any handler has run. */
int fw_mpi_return(fw_mpi_call *call);
/* In place of a class of error: one that ends the run whatever the handler. */
enum { FW_MPI_FATAL = -1 };
/* Fails the current MPI call. The message follows "rank 3 failed in MPI_Send: ". */
_Noreturn void fw_mpi_fail(int code, const char *format, ...) FW_PRINTF(2, 3);
#define FW_MPI_REQUIRE(condition, ...) ((condition) ? (void)0 : fw_mpi_fail(__VA_ARGS__))
void fw_mpi_check_handler(MPI_Errhandler handler);
int fw_mpi_last_used_code(void);

/* environment/environment.c */
void fw_mpi_require_running(void);
/* Marks the start and the end of the library's own time. Its own calls may nest. */
bool fw_mpi_enter_quietly(void);
void fw_mpi_leave(bool was_inside);
/* Fails the current call if the machine's MPI library lacks this part of MPI. */
void fw_mpi_need(fw_mpi_part part);
/* Queues the time that the rank has been measured to compute since its last call. */
void fw_mpi_charge(void);

static inline size_t fw_mpi_count(int count) {
    FW_MPI_REQUIRE(count >= 0, MPI_ERR_COUNT, "the count %d is negative", count);
    return (size_t)count;
}

/* environment/handles.c */
/* Allocates zeroed memory on the heap. */
void *fw_mpi_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *fw_mpi_copy(const void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void *fw_mpi_grow(void *items, size_t *capacity, size_t size) __attribute__((returns_nonnull));

/* Appends to an FW_VECTOR on the heap. */
#define FW_MPI_PUSH(vector, ...)                                               \
    do {                                                                       \
        if ((vector).count == (vector).capacity)                               \
            (vector).items = fw_mpi_grow((vector).items, &(vector).capacity,   \
                                         sizeof(__typeof__(*(vector).items))); \
        (vector).items[(vector).count] = __VA_ARGS__;                          \
        (vector).count++;                                                      \
    } while (0)

typedef struct {
    const char *noun;
    int code;                   /* the error of a handle that is not valid */
    int first;                  /* the first handle; lower ones are predefined */
    int count, capacity, spare; /* `spare` is one more than the index of a free slot */
    struct fw_mpi_slot *slots;
} fw_mpi_handles;

int fw_mpi_handle_for(fw_mpi_handles *table, void *item);
/* The item, or NULL; fw_mpi_item fails instead. */
void *fw_mpi_find(const fw_mpi_handles *table, int handle);
void *fw_mpi_item(const fw_mpi_handles *table, int handle) __attribute__((returns_nonnull));
void fw_mpi_forget(fw_mpi_handles *table, int handle);

/* environment/attributes.c */
/* What a program may attach to a communicator, a datatype or a window. */
typedef struct {
    char *name;
    FW_VECTOR(struct fw_mpi_attribute) attributes;
    MPI_Errhandler handler;
    MPI_Info info;
} fw_mpi_labels;

/* `handle` is that of the labels' object, for the callbacks. */
void fw_mpi_set_attribute(fw_mpi_labels *labels, int handle, int key, void *value);
void fw_mpi_get_attribute(const fw_mpi_labels *labels, int key, void *place, int *flag);
void fw_mpi_delete_attribute(fw_mpi_labels *labels, int handle, int key);
void fw_mpi_copy_attributes(const fw_mpi_labels *from, int handle, fw_mpi_labels *to);
/* Gives a predefined attribute: in C the integer's address, and in Fortran its value. */
void fw_mpi_give_integer(const int *integer, void *place, int *flag);
void fw_mpi_set_name(fw_mpi_labels *labels, const char *name);
void fw_mpi_get_name(const fw_mpi_labels *labels, char *name, int *length);
/* Deletes the attributes, the last first, and frees the rest. */
void fw_mpi_clear_labels(fw_mpi_labels *labels, int handle);

/* environment/info.c */
/* Adds the hints to an object's own. The library acts on none. */
void fw_mpi_set_hints(fw_mpi_labels *labels, MPI_Info info);
MPI_Info fw_mpi_hints_of(const fw_mpi_labels *labels);

/* The labels of a communicator or a window, or NULL if the handle is not valid. */
fw_mpi_labels *fw_mpi_labels_of_comm(MPI_Comm comm);
fw_mpi_labels *fw_mpi_labels_of_win(MPI_Win win);

#endif
