/* A binary heap. */
#include "model/event/heap.h"

#include <stdbool.h>

__extension__ typedef __int128 wide;

/* Compares time and order as one number, which takes two instructions and no branch. */
static bool before(fw_entry a, fw_entry b) {
    const wide high = (wide)1 << 64;
    return (a.time * high | a.order) < (b.time * high | b.order);
}

static void sift_up(fw_entry *items, size_t hole, fw_entry entry) {
    for (; hole > 0 && before(entry, items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        items[hole] = items[(hole - 1) / 2];
    items[hole] = entry;
}

void fw_heap_push(fw_arena *arena, fw_heap *heap, fw_entry entry) {
    FW_PUSH(arena, *heap, entry);
    sift_up(heap->items, heap->count - 1, entry);
}

/* The hole goes all the way down before the last entry rises from there, which saves the
 * comparison that is hardest to predict (Floyd's variant). */
fw_entry fw_heap_pop(fw_heap *heap) {
    fw_entry *items = heap->items;
    fw_entry first = items[0];
    size_t count = --heap->count;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += before(items[child + 1], items[child]);
        items[hole] = items[child];
        hole = child;
    }
    sift_up(items, hole, items[count]);
    return first;
}

void fw_heap_demote_first(fw_heap *heap, uint64_t order) {
    fw_entry *items = heap->items;
    fw_entry entry = {items[0].time, order};
    size_t hole = 0;
    for (size_t child = 1; child < heap->count; child = 2 * hole + 1) {
        child += child + 1 < heap->count && before(items[child + 1], items[child]);
        if (!before(items[child], entry))
            break;
        items[hole] = items[child];
        hole = child;
    }
    items[hole] = entry;
}

void fw_heap_sort(fw_heap *heap) {
    size_t count = heap->count;
    while (heap->count) {
        fw_entry first = fw_heap_pop(heap);
        heap->items[heap->count] = first;
    }
    heap->count = count;
    for (size_t i = 0; i < count / 2; i++) {
        fw_entry entry = heap->items[i];
        heap->items[i] = heap->items[count - 1 - i];
        heap->items[count - 1 - i] = entry;
    }
}
