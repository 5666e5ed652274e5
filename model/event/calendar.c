/* Opening and closing batches. */
#include "model/event/calendar.h"

#include "model/base/random.h"

enum { CLOSED = -1 };

void fw_calendar_init(fw_calendar *calendar, fw_arena *arena) {
    *calendar = (fw_calendar){.arena = arena, .nothing.time = CLOSED};
    for (size_t kind = 0; kind < FW_EVENT_KINDS; kind++) {
        calendar->cursors[kind].time = CLOSED;
        for (size_t i = 0; i < FW_COUNT_OF(calendar->open[kind]); i++)
            calendar->open[kind][i] = &calendar->nothing;
    }
}

fw_batch *fw_calendar_open(fw_calendar *calendar, fw_time time, uint32_t kind) {
    /* Times are mostly multiples of one period, which a single product would hash badly. */
    fw_batch **slot = &calendar->open[kind][fw_mix((uint64_t)time) >> (64 - FW_CALENDAR_BITS)];
    if ((*slot)->time == time && (*slot)->kind == kind && (*slot)->count < FW_BATCH_WORDS)
        return *slot;
    fw_batch *batch = calendar->spare.count ? calendar->spare.items[--calendar->spare.count]
                                            : FW_NEW(calendar->arena, fw_batch, 1);
    batch->time = time;
    batch->kind = kind;
    batch->count = 0;
    /* Any order will do within an instant, so the batch's address serves. */
    fw_heap_push(calendar->arena, &calendar->heap, (fw_entry){time, (uintptr_t)batch});
    return *slot = batch;
}

const fw_batch *fw_calendar_take(fw_calendar *calendar, fw_time now) {
    if (calendar->taken)
        FW_PUSH(calendar->arena, calendar->spare, calendar->taken);
    calendar->taken = NULL;
    if (fw_calendar_next_time(calendar) <= now) {
        calendar->taken = (fw_batch *)(uintptr_t)fw_heap_pop(&calendar->heap).order;
        calendar->taken->time = CLOSED;
        if (calendar->cursors[calendar->taken->kind].batch == calendar->taken)
            calendar->cursors[calendar->taken->kind].time = CLOSED;
    }
    return calendar->taken;
}
