/* A process ID for each rank, as programs seed random numbers and name temporary files with it.
 *
 * Rank 0 has the process's own. Another rank that asks gets the ID of a thread that does nothing.
 * No other process has that number, and kill() and /proc take it for this process. */
#include "mpi/rank.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A user may have only so many threads, so later ranks get numbers that Linux never gives out. */
enum { MOST_THREADS = 256, PAST_LINUX_IDS = 1 << 22, IDLE_STACK = 256 << 10 };

pid_t fw_mpi_getpid(void) FW_REPLACES(getpid);

static pid_t process_id, rank_id;

void fw_mpi_note_process_id(void) {
    process_id = (pid_t)syscall(SYS_getpid);
}

/* The thread that holds a rank's ID. It is never suspended, so it must not touch the rank's
 * variables once it has told its ID. */
static void *hold_id(void *has_told) {
    rank_id = (pid_t)syscall(SYS_gettid);
    sem_post(has_told);
    for (;;)
        syscall(SYS_ppoll, NULL, 0L, NULL, NULL, 0L);
    return NULL;
}

static void start_holder(void) {
    sem_t *has_told = fw_mpi_alloc(1, sizeof *has_told);
    sem_init(has_told, 0, 0);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before); /* for the holder to inherit */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, IDLE_STACK);
    pthread_t holder;
    if (FW_ORIGINAL(pthread_create, pthread_create)(&holder, &attributes, hold_id, has_told) == 0)
        while (sem_wait(has_told) != 0)
            continue;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void choose_id(void) {
    rank_id = PAST_LINUX_IDS + (pid_t)fw_self.rank;
    if (fw_self.rank >= MOST_THREADS)
        return;
    fw_mpi_enter_shared();
    start_holder();
    fw_mpi_leave_shared();
}

pid_t fw_mpi_getpid(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pid_t real = (pid_t)syscall(SYS_getpid);
    bool is_child = real != process_id;
    if (is_child || fw_self.rank == 0)
        return real;
    pthread_once(&once, choose_id);
    return rank_id;
}

FW_BEFORE(int, kill, (pid_t id, int signal), (id, signal),
          id = rank_id && id == rank_id ? process_id : id)
