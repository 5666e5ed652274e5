/* Threads that each do a short job again and again, such as one window of a simulation.
 *
 * A job that its thread has not begun when it is wanted is done by whoever wants it. So threads
 * that cannot start, or get no core, cost little. A thread that waits spins briefly, then sleeps.
 */
#ifndef FW_BASE_CREW_H
#define FW_BASE_CREW_H

#include "model/base/arena.h"

#include <string.h>

typedef struct fw_crew fw_crew;

/* Members are numbered from 0. Their threads end, and their memory is freed, with `arena`. */
fw_crew *fw_crew_create(fw_arena *arena, uint32_t members,
                        void (*job)(void *state, uint32_t member), void *state);
/* The memory of a member's jobs. After fw_crew_finish, the crew's owner may use it too. */
fw_arena *fw_crew_arena(fw_crew *crew, uint32_t number);
void fw_crew_start(fw_crew *crew, uint32_t number);
/* Returns when the jobs that were started have ended. If one ran out of memory, so does this. */
void fw_crew_finish(fw_crew *crew);

/* A cache line that another core has takes up to 200 ns to come, but many can come at once. So a
 * vector that one thread writes and another reads is fetched whole by each, before it is used. */

static inline void fw_fetch_shared(const void *items, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += 64)
        __builtin_prefetch((const char *)items + offset, 0, 2);
}

/* Empties the vector, for its writer. */
#define FW_CLEAR_SHARED(vector)                                                 \
    do {                                                                        \
        if ((vector).count)                                                     \
            memset((vector).items, 0, (vector).count * sizeof *(vector).items); \
        (vector).count = 0;                                                     \
    } while (0)

#endif
