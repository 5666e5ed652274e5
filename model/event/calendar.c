/* The calendar's instants: finding or opening the one for a time, handing out those that are due,
 * and tuning the wheel. The heap is always right and the wheel only faster, so an instant goes in
 * the heap if it is beyond the wheel's reach or its slot is crowded. */
#include "model/event/calendar.h"

#include <string.h>

enum {
    CLOSED = -1,
    INDEX_BITS = 26, /* a heap entry's order is its instant's number, and below that its index */
    LEAST_SLOT_BITS = 10,
    MOST_SLOT_BITS = 20,
    SLOTS_AN_INSTANT = 32,
    MOST_STEPS = 8, /* along a slot's list */
    HEAP_EFFORT = 8,
    LEAST_WINDOW = 512, /* instants between two tunings */
    SLAB = 32,
};

typedef struct fw_crowd {
    fw_event_block *first, **end;         /* its blocks, and where the next one goes */
    fw_event_block *open[FW_EVENT_KINDS]; /* the last of each kind; may be NULL */
    struct fw_crowd *next_spare;
} fw_crowd;

static void make_wheel(fw_calendar *calendar, uint32_t slot_bits, uint32_t shift) {
    calendar->wheel = (fw_wheel){.slots = FW_NEW(calendar->arena, fw_instant *, 1U << slot_bits),
                                 .used = FW_NEW(calendar->arena, uint64_t, (1U << slot_bits) / 64),
                                 .base = (uint64_t)calendar->now >> shift,
                                 .shift = shift,
                                 .mask = (1U << slot_bits) - 1};
}

void fw_calendar_init(fw_calendar *calendar, fw_arena *arena) {
    *calendar = (fw_calendar){.arena = arena, .next_time = FW_NEVER};
    for (size_t kind = 0; kind < FW_EVENT_KINDS; kind++)
        calendar->cursors[kind].time = CLOSED;
    make_wheel(calendar, LEAST_SLOT_BITS, 12);
}

static uint32_t bits_in(uint64_t value) {
    return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
}

static void put_in_heap(fw_calendar *calendar, fw_instant *instant) {
    uint32_t index = FW_TAKE(calendar->arena, calendar->in_heap);
    if (index >> INDEX_BITS)
        fw_out_of_memory(calendar->arena);
    calendar->in_heap.items[index] = instant;
    fw_heap_push(calendar->arena, &calendar->heap,
                 (fw_entry){.time = instant->time, .order = instant->number << INDEX_BITS | index});
}

/* Gives the wheel a few slots for each instant, and a reach that covers all but the longest of the
 * recent delays. The instants in the old wheel wait in the heap. */
static void retune(fw_calendar *calendar, uint64_t window) {
    fw_wheel old = calendar->wheel;
    uint32_t reach = FW_COUNT_OF(calendar->delays) - 1;
    for (uint64_t beyond = 0; reach > 0 && (beyond += calendar->delays[reach]) < window / 32;)
        reach--;
    uint32_t bits = bits_in(SLOTS_AN_INSTANT * (old.count + calendar->heap.count));
    bits = FW_MIN(FW_MAX(bits, LEAST_SLOT_BITS), MOST_SLOT_BITS);
    uint32_t shift = reach >= bits ? reach + 1 - bits : 0;
    if (shift == old.shift && (1U << bits) - 1 == old.mask)
        return;
    for (uint32_t slot = 0; slot <= old.mask; slot++)
        for (fw_instant *instant = old.slots[slot]; instant; instant = instant->next)
            put_in_heap(calendar, instant);
    calendar->first_open = calendar->opened;
    fw_release(calendar->arena, old.slots);
    fw_release(calendar->arena, old.used);
    make_wheel(calendar, bits, shift);
}

/* A window is long enough to pay for moving every instant, and for looking at every slot. */
__attribute__((noinline)) static void end_window(fw_calendar *calendar) {
    uint64_t window = calendar->opened - calendar->tuned_at;
    if (window < calendar->wheel.count + calendar->wheel.mask / SLOTS_AN_INSTANT)
        return;
    if (8 * calendar->effort > window)
        retune(calendar, window);
    calendar->tuned_at = calendar->opened;
    calendar->effort = 0;
    memset(calendar->delays, 0, sizeof calendar->delays);
}

__attribute__((noinline)) static void add_spare_instants(fw_calendar *calendar) {
    fw_instant *slab = fw_alloc_lines(calendar->arena, SLAB, sizeof(fw_instant));
    for (size_t i = 0; i + 1 < SLAB; i++)
        slab[i].next = &slab[i + 1];
    calendar->spare_instants = slab;
}

/* There must be a spare one. */
static inline fw_instant *new_instant(fw_calendar *calendar, fw_time time) {
    fw_instant *instant = calendar->spare_instants;
    calendar->spare_instants = instant->next;
    instant->time = time;
    instant->crowd = NULL;
    instant->number = calendar->opened++;
    instant->count = 0;
    calendar->delays[bits_in((uint64_t)(time - calendar->now))]++;
    calendar->next_time = FW_MIN(calendar->next_time, time);
    return instant;
}

static inline bool takes_events(const fw_calendar *calendar, const fw_instant *instant,
                                fw_time time) {
    return instant->time == time && instant->number >= calendar->first_open;
}

/* A time within the wheel's reach comes here only from a crowded slot, which may already hold an
 * instant of that time. All older instants are then closed, so that none can take an event out of
 * order. */
__attribute__((noinline)) static fw_instant *instant_in_heap(fw_calendar *calendar, fw_time time,
                                                             bool is_in_reach) {
    if (calendar->last_in_heap && takes_events(calendar, calendar->last_in_heap, time) &&
        !is_in_reach)
        return calendar->last_in_heap;
    if (is_in_reach)
        calendar->first_open = calendar->opened;
    calendar->effort += HEAP_EFFORT;
    fw_instant *instant = calendar->last_in_heap = new_instant(calendar, time);
    put_in_heap(calendar, instant);
    return instant;
}

static inline fw_instant *put_in_wheel(fw_calendar *calendar, fw_time time, uint64_t slot,
                                       fw_instant **place) {
    fw_instant *instant = new_instant(calendar, time);
    instant->next = *place;
    calendar->wheel.used[slot / 64] |= UINT64_C(1) << slot % 64;
    calendar->wheel.count++;
    return *place = instant;
}

static inline fw_instant *instant_at(fw_calendar *calendar, fw_time time) {
    fw_wheel *wheel = &calendar->wheel;
    uint64_t stretch = (uint64_t)time >> wheel->shift;
    if (stretch - wheel->base > wheel->mask)
        return instant_in_heap(calendar, time, false);
    uint64_t slot = stretch & wheel->mask;
    fw_instant **place = &wheel->slots[slot];
    for (int steps = 0; *place && (*place)->time <= time; place = &(*place)->next) {
        if (takes_events(calendar, *place, time))
            return *place;
        if (++steps == MOST_STEPS)
            return instant_in_heap(calendar, time, true);
        calendar->effort++;
    }
    return put_in_wheel(calendar, time, slot, place);
}

__attribute__((noinline)) static fw_event_block *
block_with_room(fw_calendar *calendar, fw_instant *instant, uint32_t kind) {
    fw_crowd *crowd = instant->crowd;
    if (!crowd) {
        crowd =
            calendar->spare_crowds ? calendar->spare_crowds : FW_NEW(calendar->arena, fw_crowd, 1);
        calendar->spare_crowds = crowd->next_spare;
        *crowd = (fw_crowd){.end = &crowd->first};
        instant->crowd = crowd;
    }
    fw_event_block *block = crowd->open[kind];
    if (block && block->count < FW_BLOCK_WORDS)
        return block;
    block = calendar->spare_blocks ? calendar->spare_blocks
                                   : FW_NEW(calendar->arena, fw_event_block, 1);
    calendar->spare_blocks = block->next;
    block->next = NULL;
    block->kind = kind;
    block->count = 0;
    *crowd->end = crowd->open[kind] = block;
    crowd->end = &block->next;
    return block;
}

static inline void add_in_line(fw_calendar *calendar, fw_instant *instant, uint32_t kind,
                               uint64_t word) {
    uint32_t count = instant->count;
    calendar->cursors[kind].time = CLOSED;
    instant->words[count] = word;
    instant->kinds[count] = (uint8_t)kind;
    instant->count = (uint8_t)(count + 1);
}

__attribute__((noinline)) static void add_anywhere(fw_calendar *calendar, fw_time time,
                                                   uint32_t kind, uint64_t word) {
    if (!calendar->spare_instants)
        add_spare_instants(calendar);
    fw_instant *instant = instant_at(calendar, time);
    if (instant->count < FW_INSTANT_WORDS) {
        add_in_line(calendar, instant, kind, word);
        return;
    }
    fw_event_block *block = block_with_room(calendar, instant, kind);
    block->words[block->count++] = word;
    calendar->cursors[kind] = (fw_cursor){.time = time, .block = block};
}

/* Most events are for an empty slot or for its first instant, and need no call. */
void fw_calendar_add(fw_calendar *calendar, fw_time time, uint32_t kind, uint64_t word) {
    fw_wheel *wheel = &calendar->wheel;
    uint64_t stretch = (uint64_t)time >> wheel->shift;
    uint64_t slot = stretch & wheel->mask;
    fw_instant *first = wheel->slots[slot];
    if (first && takes_events(calendar, first, time) && first->count < FW_INSTANT_WORDS)
        add_in_line(calendar, first, kind, word);
    else if (!first && stretch - wheel->base <= wheel->mask && calendar->spare_instants)
        add_in_line(calendar, put_in_wheel(calendar, time, slot, &wheel->slots[slot]), kind, word);
    else
        add_anywhere(calendar, time, kind, word);
}

/* The slot of the wheel's first instant. The wheel is not empty. */
static inline uint64_t first_slot(fw_calendar *calendar) {
    const fw_wheel *wheel = &calendar->wheel;
    uint64_t slot = wheel->base & wheel->mask;
    uint64_t word = slot / 64;
    uint64_t bits = wheel->used[word] & UINT64_MAX << slot % 64;
    for (; !bits; calendar->effort++) {
        word = (word + 1) & wheel->mask / 64;
        bits = wheel->used[word];
    }
    return word * 64 + (uint64_t)__builtin_ctzll(bits);
}

__attribute__((noinline)) static fw_instant *pop_heap(fw_calendar *calendar) {
    uint32_t index = fw_heap_pop(&calendar->heap).order & ((1U << INDEX_BITS) - 1);
    fw_instant *instant = calendar->in_heap.items[index];
    FW_GIVE_BACK(calendar->arena, calendar->in_heap, index);
    if (instant == calendar->last_in_heap)
        calendar->last_in_heap = NULL;
    return instant;
}

/* Removes the first instant, which is at `next_time`. */
static inline fw_instant *pop_instant(fw_calendar *calendar) {
    fw_wheel *wheel = &calendar->wheel;
    uint64_t stretch = (uint64_t)calendar->next_time >> wheel->shift;
    uint64_t slot = stretch & wheel->mask;
    fw_instant *instant = wheel->slots[slot];
    wheel->base = FW_MAX(wheel->base, stretch);
    calendar->now = calendar->next_time;
    if (fw_heap_next_time(&calendar->heap) == calendar->now &&
        (!instant || instant->time != calendar->now ||
         calendar->in_heap.items[calendar->heap.items[0].order & ((1U << INDEX_BITS) - 1)]->number <
             instant->number))
        return pop_heap(calendar);
    wheel->slots[slot] = instant->next;
    wheel->used[slot / 64] &= ~((uint64_t)!instant->next << slot % 64);
    wheel->count--;
    return instant;
}

static inline void end_instant(fw_calendar *calendar) {
    calendar->next_time = fw_heap_next_time(&calendar->heap);
    if (!calendar->wheel.count)
        return;
    const fw_instant *first = calendar->upcoming = calendar->wheel.slots[first_slot(calendar)];
    calendar->next_time = FW_MIN(calendar->next_time, first->time);
}

__attribute__((noinline)) static void take_block(fw_calendar *calendar) {
    fw_crowd *crowd = calendar->crowd;
    if (calendar->spent_block) {
        calendar->spent_block->next = calendar->spare_blocks;
        calendar->spare_blocks = calendar->spent_block;
    }
    fw_event_block *block = calendar->spent_block = crowd->first;
    crowd->first = block->next;
    calendar->batch = (fw_batch){.words = block->words, .kind = block->kind, .count = block->count};
    if (crowd->first)
        return;
    crowd->next_spare = calendar->spare_crowds;
    calendar->spare_crowds = crowd;
    calendar->crowd = NULL;
    end_instant(calendar);
}

const fw_batch *fw_calendar_take_next(fw_calendar *calendar) {
    if (calendar->crowd) {
        take_block(calendar);
        return &calendar->batch;
    }
    if (calendar->spent_instant) {
        calendar->spent_instant->next = calendar->spare_instants;
        calendar->spare_instants = calendar->spent_instant;
    }
    if (calendar->opened - calendar->tuned_at >= LEAST_WINDOW)
        end_window(calendar);
    const fw_instant *instant = calendar->spent_instant = pop_instant(calendar);
    calendar->batch.words = instant->words;
    calendar->batch.kinds = instant->kinds;
    calendar->batch.count = instant->count;
    calendar->crowd = instant->crowd;
    if (!instant->crowd)
        end_instant(calendar);
    for (size_t kind = 0; instant->crowd && kind < FW_EVENT_KINDS; kind++)
        if (calendar->cursors[kind].time == calendar->now)
            calendar->cursors[kind].time = CLOSED;
    return &calendar->batch;
}

static void list_instant(const fw_instant *instant, fw_event_visitor *visit, void *state) {
    fw_listed_event event = {.time = instant->time, .order = instant->number << INDEX_BITS};
    for (uint32_t i = 0; i < instant->count; i++, event.order++) {
        event.kind = instant->kinds[i];
        event.word = instant->words[i];
        visit(state, &event);
    }
    const fw_event_block *block = instant->crowd ? instant->crowd->first : NULL;
    for (; block; block = block->next) {
        event.kind = block->kind;
        for (uint32_t i = 0; i < block->count; i++, event.order++) {
            event.word = block->words[i];
            visit(state, &event);
        }
    }
}

size_t fw_calendar_list(const fw_calendar *calendar, fw_event_visitor *visit, void *state) {
    const fw_wheel *wheel = &calendar->wheel;
    for (size_t word = 0; word <= wheel->mask / 64; word++)
        for (uint64_t bits = wheel->used[word]; bits; bits &= bits - 1)
            for (const fw_instant *instant =
                     wheel->slots[word * 64 + (size_t)__builtin_ctzll(bits)];
                 instant; instant = instant->next)
                list_instant(instant, visit, state);
    for (size_t i = 0; i < calendar->heap.count; i++)
        list_instant(
            calendar->in_heap.items[calendar->heap.items[i].order & ((1U << INDEX_BITS) - 1)],
            visit, state);
    return wheel->mask / 64;
}
