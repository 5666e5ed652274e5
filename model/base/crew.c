/* A crew's threads (crew.h). A job is a unit of a semaphore, and whoever takes it does the job. */
#include "model/base/crew.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdbool.h>
#include <time.h>

/* A thread spins for a few times as long as waking it would take. It offers its core to others
 * meanwhile, as the one that it waits for may need it. */
enum { SPIN_NS = 200000, TRIES_A_READING = 256 };

typedef struct {
    _Alignas(64) sem_t started;
    _Alignas(64) sem_t ended;
    _Alignas(64) fw_arena arena;
    fw_crew *crew;
    pthread_t thread;
    bool wants_thread, has_thread, is_started, has_failed;
} member;

struct fw_crew {
    fw_arena *arena;
    void (*job)(void *state, uint32_t member); /* NULL tells the threads to end */
    void *state;
    member *members, *end;
};

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void take(sem_t *semaphore) {
    for (int64_t until = nanoseconds() + SPIN_NS; nanoseconds() < until; sched_yield())
        for (int i = 0; i < TRIES_A_READING; i++)
            if (sem_trywait(semaphore) == 0)
                return;
    while (sem_wait(semaphore) != 0)
        continue;
}

static void do_job(member *m) {
    jmp_buf here;
    m->arena.out_of_memory = &here;
    if (setjmp(here))
        m->has_failed = true;
    else
        m->crew->job(m->crew->state, (uint32_t)(m - m->crew->members));
    m->arena.out_of_memory = NULL;
}

static void *work(void *argument) {
    member *m = argument;
    for (take(&m->started); m->crew->job; take(&m->started)) {
        do_job(m);
        sem_post(&m->ended);
    }
    return NULL;
}

static void dismiss(void *argument) {
    fw_crew *crew = argument;
    for (member *m = crew->members; m < crew->end; m++)
        if (m->is_started && sem_trywait(&m->started) != 0)
            take(&m->ended);
    crew->job = NULL;
    for (member *m = crew->members; m < crew->end; m++) {
        sem_post(&m->started);
        if (m->has_thread)
            pthread_join(m->thread, NULL);
        sem_destroy(&m->started);
        sem_destroy(&m->ended);
        fw_arena_free(&m->arena);
    }
}

fw_crew *fw_crew_create(fw_arena *arena, uint32_t members,
                        void (*job)(void *state, uint32_t member), void *state) {
    fw_crew *crew = FW_NEW(arena, fw_crew, 1);
    member *all = fw_alloc_lines(arena, members, sizeof(member));
    *crew =
        (fw_crew){.arena = arena, .job = job, .state = state, .members = all, .end = all + members};
    for (member *m = all; m < crew->end; m++) {
        m->crew = crew;
        m->wants_thread = true;
        sem_init(&m->started, false, 0);
        sem_init(&m->ended, false, 0);
    }
    fw_close_with(arena, dismiss, crew);
    return crew;
}

fw_arena *fw_crew_arena(fw_crew *crew, uint32_t number) {
    return &crew->members[number].arena;
}

void fw_crew_start(fw_crew *crew, uint32_t number) {
    member *m = &crew->members[number];
    if (m->wants_thread)
        m->has_thread = pthread_create(&m->thread, NULL, work, m) == 0;
    m->wants_thread = false;
    m->is_started = true;
    sem_post(&m->started);
}

void fw_crew_finish(fw_crew *crew) {
    for (member *m = crew->members; m < crew->end; m++) {
        if (m->is_started && sem_trywait(&m->started) == 0) {
            do_job(m);
            m->is_started = false;
        }
    }
    bool has_failed = false;
    for (member *m = crew->members; m < crew->end; m++) {
        if (m->is_started)
            take(&m->ended);
        m->is_started = false;
        m->arena.out_of_memory = crew->arena->out_of_memory;
        has_failed |= m->has_failed;
    }
    if (has_failed)
        fw_out_of_memory(crew->arena);
}
