/* A priority queue of timed entries: the earliest first, and among equals the lowest `order`. */
#ifndef FW_EVENT_HEAP_H
#define FW_EVENT_HEAP_H

#include "model/base/arena.h"
#include "model/base/types.h"

typedef struct {
    fw_time time;
    uint64_t order;
} fw_entry;

/* Zeroed, a heap is empty. */
typedef FW_VECTOR(fw_entry) fw_heap;

void fw_heap_push(fw_arena *arena, fw_heap *heap, fw_entry entry);
/* Removes and returns the first entry. The heap must not be empty. */
fw_entry fw_heap_pop(fw_heap *heap);
/* Gives the first entry a higher order. */
void fw_heap_demote_first(fw_heap *heap, uint64_t order);
/* Puts the entries in order, which leaves them a heap. */
void fw_heap_sort(fw_heap *heap);

static inline fw_time fw_heap_next_time(const fw_heap *heap) {
    return heap->count ? heap->items[0].time : FW_NEVER;
}

#endif
