/* Windows, for one-sided communication. An operation takes the time of the simulator's put, get or
 * atomic operation, and the target's processor takes no part. Under a lock, others may be looking,
 * so its data moves when it reaches the target. In other epochs that happens when it is called. */
#ifndef FW_MPI_WINDOWS_H
#define FW_MPI_WINDOWS_H

#include "mpi/messages/requests.h"

typedef struct {
    uint32_t rank;
    int kind;
} fw_mpi_locker;

/* One member's memory, as all see it. */
typedef struct {
    char *base;
    MPI_Aint size;
    int unit;
    uint32_t readers; /* the members that hold its lock, shared */
    bool has_writer;
    FW_VECTOR(fw_mpi_locker) waiting; /* for its lock, in order */
    uint32_t overtakes;               /* by readers, since the lock was last free */
} fw_mpi_exposure;

typedef struct {
    uint32_t users;
    char *block; /* all the memory of a shared window */
    fw_mpi_exposure members[];
} fw_mpi_exposures;

typedef struct {
    fw_mpi_request *request;
    uint32_t target;
} fw_mpi_access;

typedef struct {
    fw_mpi_comm comm; /* its own */
    fw_mpi_exposures *shared;
    int flavour, model;
    fw_mpi_labels labels;
    FW_VECTOR(fw_mpi_access) open; /* operations that no synchronisation has waited for */
    TAILQ_HEAD(fw_mpi_under_way, fw_mpi_operation) under_way; /* whose data has yet to move */
    /* The epochs that it is in. */
    bool is_fenced, has_started, locks_all;
    fw_mpi_integers targets; /* of MPI_Win_start */
    fw_mpi_request *posted;  /* the origins' word that they have completed, or NULL */
    uint8_t *locks;          /* by target: the kind of lock that it holds. NULL until needed. */
    uint32_t lock_count;
} fw_mpi_window;

fw_mpi_window *fw_mpi_window_of(MPI_Win win) __attribute__((returns_nonnull));

/* accesses.c */
/* Has the simulator time an atomic operation on a target's lock. A flush waits for it. */
void fw_mpi_time_locking(fw_mpi_window *w, uint32_t target);
/* Moves the data of the operations, of any rank, that have reached their targets. */
void fw_mpi_apply_landed(void);
/* Waits for the operations on a target, or with FW_ANY on all. Returns whether there were any. */
bool fw_mpi_flush(fw_mpi_window *w, uint32_t target);

#endif
