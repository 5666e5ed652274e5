/* A priority queue of timed indices: the earliest first, and among equals the lowest. Ranks work in
 * step, so when there are many, those of one time share a sheet. Only sheets then go through the
 * heap, and each is sorted when its time comes. */
#ifndef FW_EVENT_AGENDA_H
#define FW_EVENT_AGENDA_H

#include "model/base/pool.h"
#include "model/event/heap.h"
#include "model/event/sort.h"

enum { FW_AGENDA_BITS = 10, FW_SHORT_AGENDA = 24 };

typedef struct {
    fw_words indices;
    size_t taken;
} fw_sheet;

typedef struct {
    fw_time time;
    uint32_t sheet; /* its index plus one; none until a second index comes for the time */
} fw_open_sheet;

/* Zeroed, an agenda is empty. */
typedef struct {
    /* The high half of an entry's order is its index plus one, or zero for a sheet that is still
     * open; the low half is its sheet plus one, or zero. */
    fw_heap heap;
    size_t count;
    FW_POOL(fw_sheet) sheets;
    fw_words scratch;
    fw_open_sheet open[1 << FW_AGENDA_BITS]; /* by hashed time. A collision only opens another. */
} fw_agenda;

/* The slow paths of fw_agenda_add, fw_agenda_first and fw_agenda_take. */
void fw_agenda_add_to_sheet(fw_arena *arena, fw_agenda *agenda, fw_time time, uint32_t index);
void fw_agenda_close_sheets(fw_arena *arena, fw_agenda *agenda);
void fw_agenda_drop_from_sheet(fw_arena *arena, fw_agenda *agenda);

/* Adds to `out` an entry for each index, which is its order. */
void fw_agenda_list(fw_arena *arena, const fw_agenda *agenda, fw_heap *out);

static inline uint64_t fw_agenda_order(uint64_t index, uint32_t sheet) {
    return (index + 1) << 32 | sheet;
}

/* Adds an index, which is not FW_NONE. */
static inline void fw_agenda_add(fw_arena *arena, fw_agenda *agenda, fw_time time, uint32_t index) {
    if (agenda->count++ < FW_SHORT_AGENDA)
        fw_heap_push(arena, &agenda->heap, (fw_entry){time, fw_agenda_order(index, 0)});
    else
        fw_agenda_add_to_sheet(arena, agenda, time, index);
}

static inline fw_time fw_agenda_next_time(const fw_agenda *agenda) {
    return fw_heap_next_time(&agenda->heap);
}

/* The first index. The agenda must not be empty. */
static inline uint32_t fw_agenda_first(fw_arena *arena, fw_agenda *agenda) {
    if (agenda->heap.items[0].order >> 32 == 0)
        fw_agenda_close_sheets(arena, agenda);
    return (uint32_t)(agenda->heap.items[0].order >> 32) - 1;
}

/* Removes and returns the first index. The agenda must not be empty. */
static inline uint32_t fw_agenda_take(fw_arena *arena, fw_agenda *agenda) {
    uint32_t index = fw_agenda_first(arena, agenda);
    agenda->count--;
    if ((uint32_t)agenda->heap.items[0].order)
        fw_agenda_drop_from_sheet(arena, agenda);
    else
        fw_heap_pop(&agenda->heap);
    return index;
}

#endif
