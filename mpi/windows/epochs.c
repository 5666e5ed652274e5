/* The synchronisation of windows. A fence is a barrier. Posting and completing each send an empty
 * message. Taking or releasing one target's lock is an atomic operation there, and whoever releases
 * a lock sends an empty message to each rank that gets it next. */
#include "mpi/collectives/collectives.h"
#include "mpi/windows/windows.h"

#include <stdlib.h>

enum { POSTED, COMPLETED, GRANTED };      /* the tags */
enum { UNCHECKED = MPI_LOCK_SHARED + 1 }; /* a lock that the program has promised is free */

void fw_MPI_Win_fence(int promises, MPI_Win win) {
    fw_mpi_window *w = fw_mpi_window_of(win);
    fw_mpi_flush(w, FW_ANY);
    fw_mpi_wait(fw_mpi_start_within(&w->comm, &(fw_mpi_collective){.kind = FW_BARRIER}, false),
                MPI_STATUS_IGNORE);
    w->is_fenced = !(promises & MPI_MODE_NOSUCCEED);
}

/* Starts an empty message to or from each of the ranks. */
static fw_mpi_request *signal_all(const fw_mpi_window *w, fw_mpi_mode mode, fw_mpi_integers ranks,
                                  int tag) {
    fw_mpi_request *all = fw_mpi_new_request(NULL, NULL);
    for (size_t i = 0; i < ranks.count; i++)
        fw_mpi_add_part(
            all, fw_mpi_start_transfer((fw_mpi_transfer){.mode = mode,
                                                         .buffer = fw_mpi_plain_bytes(NULL, 0),
                                                         .peer = ranks.items[i],
                                                         .tag = tag,
                                                         .comm = &w->comm}));
    return all;
}

static void tell(const fw_mpi_window *w, fw_mpi_integers ranks, int tag) {
    fw_mpi_release_request(signal_all(w, FW_STANDARD, ranks, tag));
}

static fw_mpi_integers ranks_of(const fw_mpi_window *w, MPI_Group handle) {
    fw_mpi_group group = fw_mpi_group_of(handle);
    return (fw_mpi_integers){.items =
                                 fw_mpi_ranks_in(group, fw_mpi_members(&w->comm, w->comm.local)),
                             .count = (size_t)group.size};
}

static void require_epoch(bool is_right, const char *fault) {
    FW_MPI_REQUIRE(is_right, MPI_ERR_RMA_SYNC, "%s", fault);
}

void fw_MPI_Win_post(MPI_Group group, int promises, MPI_Win win) {
    fw_mpi_window *w = fw_mpi_window_of(win);
    require_epoch(!w->posted, "the window is posted already");
    fw_mpi_integers origins = ranks_of(w, group);
    w->posted = signal_all(w, FW_RECEIVING, origins, COMPLETED);
    if (!(promises & MPI_MODE_NOCHECK))
        tell(w, origins, POSTED);
    free(origins.items);
}

void fw_MPI_Win_start(MPI_Group group, int promises, MPI_Win win) {
    fw_mpi_window *w = fw_mpi_window_of(win);
    require_epoch(!w->has_started, "an epoch has been started already");
    w->targets = ranks_of(w, group);
    if (!(promises & MPI_MODE_NOCHECK))
        fw_mpi_wait(signal_all(w, FW_RECEIVING, w->targets, POSTED), MPI_STATUS_IGNORE);
    w->has_started = true;
}

void fw_MPI_Win_complete(MPI_Win win) {
    fw_mpi_window *w = fw_mpi_window_of(win);
    require_epoch(w->has_started, "no epoch has been started");
    fw_mpi_flush(w, FW_ANY);
    tell(w, w->targets, COMPLETED);
    free(w->targets.items);
    w->has_started = false;
}

void fw_MPI_Win_wait(MPI_Win win) {
    fw_mpi_window *w = fw_mpi_window_of(win);
    require_epoch(w->posted, "the window is not posted");
    fw_mpi_wait(w->posted, MPI_STATUS_IGNORE);
    w->posted = NULL;
}

void fw_MPI_Win_test(MPI_Win win, int *flag) {
    fw_mpi_window *w = fw_mpi_window_of(win);
    fw_mpi_stop_running_ahead();
    if (w->posted && !w->posted->is_done)
        fw_mpi_charge_failed_poll();
    if ((*flag = !w->posted || w->posted->is_done))
        fw_MPI_Win_wait(win);
}

static bool take_if_free(fw_mpi_exposure *memory, int kind) {
    if (memory->has_writer || (kind == MPI_LOCK_EXCLUSIVE && memory->readers))
        return false;
    if (!memory->readers)
        memory->overtakes = 0;
    memory->has_writer = kind == MPI_LOCK_EXCLUSIVE;
    memory->readers += kind == MPI_LOCK_SHARED;
    return true;
}

/* The rank must have caught up, so that the order is that of simulated time. A reader may overtake
 * a waiting writer, since the lock's holders may be waiting for it. But only as many may as the
 * window has members, or readers that poll would keep the writer out for ever. */
static void acquire(const fw_mpi_window *w, uint32_t target, int kind) {
    fw_mpi_exposure *memory = &w->shared->members[target];
    bool overtakes = memory->waiting.count > 0;
    if ((!overtakes || memory->overtakes < w->comm.local.size) && take_if_free(memory, kind)) {
        memory->overtakes += overtakes;
        return;
    }
    FW_MPI_PUSH(memory->waiting, (fw_mpi_locker){.rank = w->comm.rank, .kind = kind});
    fw_mpi_integers anyone = {.items = &(int){MPI_ANY_SOURCE}, .count = 1};
    fw_mpi_wait(signal_all(w, FW_RECEIVING, anyone, GRANTED), MPI_STATUS_IGNORE);
    fw_mpi_catch_up();
}

static void release(const fw_mpi_window *w, uint32_t target) {
    fw_mpi_exposure *memory = &w->shared->members[target];
    memory->readers -= !memory->has_writer;
    memory->has_writer = false;
    if (memory->readers)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < memory->waiting.count; i++) {
        fw_mpi_locker next = memory->waiting.items[i];
        if (take_if_free(memory, next.kind))
            tell(w, (fw_mpi_integers){.items = &(int){(int)next.rank}, .count = 1}, GRANTED);
        else
            memory->waiting.items[kept++] = next;
    }
    memory->waiting.count = kept;
}

static void settle(fw_mpi_window *w, uint32_t target) {
    fw_mpi_charge();
    fw_mpi_flush(w, target);
    fw_mpi_catch_up();
}

void fw_MPI_Win_lock(int kind, int rank, int promises, MPI_Win win) {
    fw_mpi_window *w = fw_mpi_window_of(win);
    FW_MPI_REQUIRE(kind == MPI_LOCK_EXCLUSIVE || kind == MPI_LOCK_SHARED, MPI_ERR_LOCKTYPE,
                   "%d is no kind of lock", kind);
    if (rank == MPI_PROC_NULL)
        return;
    uint32_t target = fw_mpi_check_rank(&w->comm, rank, "target");
    w->locks = w->locks ? w->locks : fw_mpi_alloc(w->comm.local.size, sizeof *w->locks);
    require_epoch(!w->locks[target] && !w->locks_all, "the rank holds that lock already");
    w->locks[target] = (uint8_t)(promises & MPI_MODE_NOCHECK ? UNCHECKED : kind);
    w->lock_count++;
    if (w->locks[target] == UNCHECKED)
        return;
    fw_mpi_time_locking(w, target);
    settle(w, target);
    acquire(w, target, kind);
}

void fw_MPI_Win_unlock(int rank, MPI_Win win) {
    fw_mpi_window *w = fw_mpi_window_of(win);
    if (rank == MPI_PROC_NULL)
        return;
    uint32_t target = fw_mpi_check_rank(&w->comm, rank, "target");
    require_epoch(w->locks && w->locks[target], "the rank does not hold that lock");
    settle(w, target);
    if (w->locks[target] != UNCHECKED) {
        fw_mpi_time_locking(w, target);
        release(w, target);
    }
    w->locks[target] = 0;
    w->lock_count--;
}

/* Libraries take these locks only when they first use each target, so they cost no time here. */
void fw_MPI_Win_lock_all(int promises, MPI_Win win) {
    (void)promises;
    fw_mpi_window *w = fw_mpi_window_of(win);
    require_epoch(!w->lock_count && !w->locks_all, "the rank holds a lock already");
    settle(w, FW_ANY);
    for (uint32_t target = 0; target < w->comm.local.size; target++)
        acquire(w, target, MPI_LOCK_SHARED);
    w->locks_all = true;
}

void fw_MPI_Win_unlock_all(MPI_Win win) {
    fw_mpi_window *w = fw_mpi_window_of(win);
    require_epoch(w->locks_all, "the rank does not hold all the locks");
    if (!w->open.count)
        fw_mpi_charge_failed_poll();
    settle(w, FW_ANY);
    for (uint32_t target = 0; target < w->comm.local.size; target++)
        release(w, target);
    w->locks_all = false;
}

/* A program may wait for its window to change in a loop of any of these calls. So one that has
 * nothing to wait for takes the time of a poll. */
void fw_MPI_Win_sync(MPI_Win win) {
    fw_mpi_window_of(win);
    fw_mpi_charge_failed_poll();
}

void fw_MPI_Win_flush(int rank, MPI_Win win) {
    fw_mpi_window *w = fw_mpi_window_of(win);
    if (rank != MPI_PROC_NULL && !fw_mpi_flush(w, fw_mpi_check_rank(&w->comm, rank, "target")))
        fw_mpi_charge_failed_poll();
}

void fw_MPI_Win_flush_all(MPI_Win win) {
    if (!fw_mpi_flush(fw_mpi_window_of(win), FW_ANY))
        fw_mpi_charge_failed_poll();
}
