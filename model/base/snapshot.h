/* Proving that a simulation is periodic, and skipping periods (docs/performance.md).
 *
 * Each part of the simulator has one function that *describes* it to a snapshot:
 *
 *  - its *state*, which is all that can affect the future, as words. Times are relative to now, and
 *    no word depends on where a record lies in a pool.
 *  - its *counters*, which only grow, and affect nothing until they reach a limit.
 *
 * The function is called to record a reference, and later to compare with it, word by word. If the
 * states are equal, the time between is a period. A third call then adds to each counter its growth
 * in so many more periods. No time in the state is rewritten: the caller offsets the clock. */
#ifndef FW_BASE_SNAPSHOT_H
#define FW_BASE_SNAPSHOT_H

#include "model/base/map.h"

#include <string.h>

typedef enum { FW_RECORDING, FW_COMPARING, FW_SKIPPING } fw_snapshot_pass;

/* So many snapshots of one simulation may be open at once. */
enum { FW_SNAPSHOTS = 3 };

typedef struct fw_snapshot {
    fw_arena *arena;
    uint32_t number; /* below FW_SNAPSHOTS */
    /* If this is NULL, a period moves the same messages on by some packets. Otherwise it replaces
     * them with later ones, and this describes what a token stands for. */
    void (*describe_token)(void *owner, struct fw_snapshot *s, uint64_t token);
    void *owner;

    fw_snapshot_pass pass;
    bool holds;       /* nothing has differed or been ruled out; a description may stop once not */
    fw_time now;      /* by the clock of the part that is being described */
    fw_time host_now; /* by the clock that messages are created by */
    fw_time period;   /* zero while recording */
    uint64_t most;    /* periods that can pass before a counter reaches its limit */
    uint64_t spare;   /* those of them that must be simulated after the jump */
    uint64_t periods; /* to skip; zero in the other passes */
    size_t cost;      /* of this pass, in words */

    FW_VECTOR(uint64_t) words, counters; /* the reference */
    size_t word, counter;                /* how many have been compared */
    fw_map met;
} fw_snapshot;

void fw_begin_pass(fw_snapshot *s, fw_snapshot_pass pass);
void fw_note(fw_snapshot *s, uint64_t word);
/* How much a counter has grown since the reference, modulo 2^64. Zero while recording. */
uint64_t fw_growth(fw_snapshot *s, uint64_t counter);
/* Notes which record this is, among those met so far. True the first time, when the caller
 * describes it. */
bool fw_meet(fw_snapshot *s, uint32_t kind, uint32_t index);
/* As fw_count, for a sum of whole numbers. It is limited to where such sums are exact. */
double fw_count_sum(fw_snapshot *s, double sum);

static inline void fw_note_two(fw_snapshot *s, uint32_t first, uint32_t second) {
    fw_note(s, fw_pair_key(first, second));
}

static inline void fw_note_bytes(fw_snapshot *s, const uint8_t bytes[8]) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    fw_note(s, word);
}

/* Notes up to eight flags and small numbers as one word. */
#define FW_NOTE_BYTES(s, ...) fw_note_bytes(s, (const uint8_t[8]){__VA_ARGS__})

static inline void fw_note_time(fw_snapshot *s, fw_time time) {
    fw_note(s, (uint64_t)(time - s->now));
}

/* For a time that is only compared with the clock, so that all of the past is alike. */
static inline void fw_note_deadline(fw_snapshot *s, fw_time time) {
    fw_note_time(s, FW_MAX(time, s->now - 1));
}

/* Rules out a jump from a state that cannot be described in full. */
static inline void fw_require(fw_snapshot *s, bool condition) {
    s->holds &= condition || s->pass == FW_SKIPPING;
}

/* What a counter must be set to. */
static inline uint64_t fw_count(fw_snapshot *s, uint64_t counter) {
    return counter + s->periods * fw_growth(s, counter);
}

/* As fw_count, for a counter that may grow by no more than `room` before it has an effect. */
static inline uint64_t fw_count_within(fw_snapshot *s, uint64_t counter, uint64_t room) {
    uint64_t growth = fw_growth(s, counter);
    if (growth)
        s->most = FW_MIN(s->most, room / growth);
    return counter + s->periods * growth;
}

#endif
