/* A rank's other threads, and the values of its thread-specific keys.
 *
 * A thread would see another rank's variables between its own rank's turns. So a signal suspends it
 * for that time. */
#include "mpi/rank.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

/* Programs take real-time signals from the bottom of their range. */
#define SUSPEND (SIGRTMAX - 1)

enum { MILLISECOND_NS = 1000000, SECOND_NS = 1000000000 };

typedef struct thread {
    struct thread *next;
    void *(*function)(void *argument);
    void *argument;
    long id; /* the kernel's */
    sem_t is_ready, may_go_on;
} thread;

int fw_mpi_pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                          void *(*function)(void *argument), void *argument)
    FW_REPLACES(pthread_create);
int fw_mpi_pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
    FW_REPLACES(pthread_sigmask);
int fw_mpi_sigprocmask(int how, const sigset_t *set, sigset_t *old) FW_REPLACES(sigprocmask);

_Thread_local bool fw_is_rank_thread;

static thread *_Atomic started; /* since the last turn ended */
static thread *suspended;
static _Thread_local thread *self;
static _Thread_local volatile sig_atomic_t shared_depth, must_suspend;

/* The C library keeps the values in the thread's descriptor, which the fibers share. */
static _Thread_local size_t keys_used;
static FW_VECTOR(void *) key_values;

FW_BEFORE(int, pthread_setspecific, (pthread_key_t key, const void *value), (key, value),
          keys_used = FW_MAX(keys_used, (size_t)key + 1))

FW_BEFORE(int, tss_set, (tss_t key, void *value), (key, value),
          keys_used = FW_MAX(keys_used, (size_t)key + 1))

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0)
        continue;
}

static void suspend_self(int signal) {
    (void)signal;
    must_suspend = shared_depth > 0;
    if (must_suspend)
        return;
    int error = errno;
    sem_post(&self->is_ready);
    wait_for(&self->may_go_on);
    errno = error;
}

void fw_mpi_enter_shared(void) {
    shared_depth++;
}

void fw_mpi_leave_shared(void) {
    shared_depth--;
    if (must_suspend)
        suspend_self(SUSPEND);
}

/* No thread may block the signal that suspends it. */
int fw_mpi_pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    sigset_t allowed;
    if (set && how != SIG_UNBLOCK) {
        allowed = *set;
        sigdelset(&allowed, SUSPEND);
        set = &allowed;
    }
    return FW_ORIGINAL(fw_mpi_pthread_sigmask, pthread_sigmask)(how, set, old);
}

int fw_mpi_sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    int error = fw_mpi_pthread_sigmask(how, set, old);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

static void *run_thread(void *record) {
    self = record;
    self->id = syscall(SYS_gettid);
    sem_post(&self->is_ready);
    return self->function(self->argument);
}

static void add_to_started(thread *t) {
    t->next = started;
    while (!atomic_compare_exchange_weak(&started, &t->next, t))
        continue;
}

int fw_mpi_pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                          void *(*function)(void *argument), void *argument) {
    thread *t = fw_mpi_alloc(1, sizeof *t);
    *t = (thread){.function = function, .argument = argument};
    sem_init(&t->is_ready, 0, 0);
    sem_init(&t->may_go_on, 0, 0);
    sigaction(SUSPEND, &(struct sigaction){.sa_handler = suspend_self, .sa_flags = SA_RESTART},
              NULL);
    __typeof__(fw_mpi_pthread_create) *create = FW_ORIGINAL(fw_mpi_pthread_create, pthread_create);
    int error = create(handle, attributes, run_thread, t);
    if (error) {
        free(t);
        return error;
    }
    wait_for(&t->is_ready);
    add_to_started(t);
    return 0;
}

typedef struct {
    thrd_start_t function;
    void *argument;
} c_thread;

static void *run_c_thread(void *record) {
    c_thread start = *(c_thread *)record;
    free(record);
    return (void *)(intptr_t)start.function(start.argument);
}

/* The C library's thrd_create() would bypass the stand-in for pthread_create(). */
int fw_mpi_thrd_create(thrd_t *handle, thrd_start_t function, void *argument)
    FW_REPLACES(thrd_create);
int fw_mpi_thrd_create(thrd_t *handle, thrd_start_t function, void *argument) {
    c_thread *start = fw_mpi_alloc(1, sizeof *start);
    *start = (c_thread){.function = function, .argument = argument};
    if (fw_mpi_pthread_create(handle, NULL, run_c_thread, start) == 0)
        return thrd_success;
    free(start);
    return thrd_error;
}

static bool is_ready_soon(thread *t) {
    struct timespec until;
    fw_mpi_real_clock(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + MILLISECOND_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + MILLISECOND_NS) % SECOND_NS;
    return FW_ORIGINAL(sem_timedwait, sem_timedwait)(&t->is_ready, &until) == 0;
}

/* Suspends a thread. Returns false if it has ended. */
static bool suspend(thread *t) {
    long process = syscall(SYS_getpid);
    for (int signal = SUSPEND; syscall(SYS_tgkill, process, t->id, signal) == 0; signal = 0) {
        if (is_ready_soon(t))
            return true;
    }
    return false;
}

void fw_mpi_suspend_threads(void) {
    while (started) {
        for (thread *t = atomic_exchange(&started, NULL), *next; t; t = next) {
            next = t->next;
            if (suspend(t)) {
                t->next = suspended;
                suspended = t;
            } else {
                free(t);
            }
        }
    }
    key_values.count = 0;
    for (pthread_key_t key = 0; key < keys_used; key++) {
        FW_MPI_PUSH(key_values, pthread_getspecific(key));
        pthread_setspecific(key, NULL);
    }
}

void fw_mpi_resume_threads(void) {
    for (pthread_key_t key = 0; key < key_values.count; key++)
        pthread_setspecific(key, key_values.items[key]);
    while (suspended) {
        thread *t = suspended;
        suspended = t->next;
        add_to_started(t);
        sem_post(&t->may_go_on);
    }
}
