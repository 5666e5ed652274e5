/* The event queue of the fast paths. An event is a kind and one word. The events of one time share
 * an instant, which holds its first few in line and any more in blocks of one kind, so an event
 * costs a few stores whether it is alone or among thousands. Instants are sorted by a timing wheel
 * (Varghese and Lauck) that tunes itself to the delays in use, and by a heap where the wheel does
 * not serve.
 *
 * Events of one time and kind are taken in the order in which they were posted. No order is
 * promised among kinds, but it is the same in every run. */
#ifndef FW_EVENT_CALENDAR_H
#define FW_EVENT_CALENDAR_H

#include "model/base/pool.h"
#include "model/event/heap.h"

#include <stdbool.h>

enum { FW_EVENT_KINDS = 14, FW_INSTANT_WORDS = 17, FW_BLOCK_WORDS = 126 };

/* Events of one time, as they are taken. */
typedef struct {
    const uint64_t *words;
    const uint8_t *kinds; /* by event; NULL if all are of the one `kind` */
    uint32_t kind, count;
} fw_batch;

static inline uint32_t fw_kind_in(const fw_batch *batch, uint32_t event) {
    return batch->kinds ? batch->kinds[event] : batch->kind;
}

typedef struct fw_event_block {
    struct fw_event_block *next; /* the next block of its instant, or the next spare one */
    uint32_t kind, count;
    uint64_t words[FW_BLOCK_WORDS];
} fw_event_block;

typedef struct fw_instant {
    fw_time time;
    struct fw_instant *next; /* the next in its slot of the wheel, or the next spare one */
    struct fw_crowd *crowd;  /* its blocks; NULL until it is full */
    uint64_t number;         /* of two instants with the same time, the lower number comes first */
    uint8_t count, kinds[FW_INSTANT_WORDS];
    uint64_t words[FW_INSTANT_WORDS];
} fw_instant;

typedef struct {
    fw_time time;
    fw_event_block *block;
} fw_cursor;

/* Each slot lists in order the instants of 2^shift picoseconds. */
typedef struct {
    fw_instant **slots;
    uint64_t *used; /* a bit for each slot */
    uint64_t base;  /* the wheel reaches from this stretch of time over as many as it has slots */
    uint32_t shift, mask;
    size_t count; /* its instants */
} fw_wheel;

typedef struct {
    fw_time next_time;
    fw_cursor
        cursors[FW_EVENT_KINDS]; /* the block that the last event of each kind went in, if any */
    fw_wheel wheel;
    fw_heap heap;
    FW_POOL(fw_instant *) in_heap;
    fw_instant *last_in_heap; /* the last to be put there, or NULL once it is taken */
    uint64_t opened;          /* instants so far */
    uint64_t first_open;      /* instants with lower numbers take no more events */

    const fw_instant *upcoming; /* likely to be the next, or NULL */
    fw_batch batch;
    struct fw_crowd *crowd; /* the rest of the instant that is being taken, or NULL */
    fw_time now;            /* of the last instant to be taken */
    /* What holds the words of `batch`, if that is to be used again once they have been read: */
    fw_instant *spent_instant;
    fw_event_block *spent_block;

    /* Since the wheel was last tuned: */
    uint64_t tuned_at;   /* `opened` then */
    uint64_t effort;     /* steps that a well-tuned wheel would have saved */
    uint32_t delays[65]; /* instants opened, by the number of bits in their time from `now` */

    fw_arena *arena;
    fw_instant *spare_instants;
    struct fw_crowd *spare_crowds;
    fw_event_block *spare_blocks;
} fw_calendar;

void fw_calendar_init(fw_calendar *calendar, fw_arena *arena);

typedef struct {
    fw_time time;
    uint32_t kind;
    uint64_t word;
    uint64_t order; /* among the events of its time and kind */
} fw_listed_event;

typedef void fw_event_visitor(void *state, const fw_listed_event *event);

/* Shows every event to `visit`, in no order, and returns the words that it has searched.
 * No instant may be partly taken. */
size_t fw_calendar_list(const fw_calendar *calendar, fw_event_visitor *visit, void *state);

/* The slow parts of the two functions below. */
void fw_calendar_add(fw_calendar *calendar, fw_time time, uint32_t kind, uint64_t word);
const fw_batch *fw_calendar_take_next(fw_calendar *calendar);

static inline void fw_calendar_post(fw_calendar *calendar, fw_time time, uint32_t kind,
                                    uint64_t word) {
    fw_cursor *cursor = &calendar->cursors[kind];
    if (cursor->time == time && cursor->block->count < FW_BLOCK_WORDS)
        cursor->block->words[cursor->block->count++] = word;
    else
        fw_calendar_add(calendar, time, kind, word);
}

/* The next batch that is due by `now`, or NULL. It is valid until the next call, and events that
 * are posted meanwhile go into other batches. */
static inline const fw_batch *fw_calendar_take(fw_calendar *calendar, fw_time now) {
    return calendar->next_time > now || calendar->next_time == FW_NEVER
               ? NULL
               : fw_calendar_take_next(calendar);
}

/* Some events that will soon be due, for prefetching. Each is given once at most. */
static inline fw_batch fw_calendar_peek(fw_calendar *calendar) {
    const fw_instant *next = calendar->upcoming;
    calendar->upcoming = NULL;
    return next ? (fw_batch){.words = next->words, .kinds = next->kinds, .count = next->count}
                : (fw_batch){0};
}

static inline fw_time fw_calendar_next_time(const fw_calendar *calendar) {
    return calendar->next_time;
}

#endif
