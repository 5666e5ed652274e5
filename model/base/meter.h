/* How far long work has come. A thread describes its work as nested spans on its meter, which it
 * reaches through its arena, and another thread may read that meter at any time. Nothing here reads
 * a clock or affects a result. If the arena has no meter, spans are NULL and calls do nothing.
 *
 *     FW_SPAN(span, arena, .activity = "routing tables", .total = routers);
 *     for (uint32_t router = 0; router < routers; router++)
 *         fw_span_reach(span, router);
 *
 * A scratch arena takes the meter of the arena whose work it does. */
#ifndef FW_BASE_METER_H
#define FW_BASE_METER_H

#include "model/base/arena.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { FW_DEEPEST_SPAN = 8 };

typedef struct fw_span fw_span;

typedef struct {
    const char *activity; /* a string literal, as is the noun */
    double total;         /* its work, in any unit that goes with time; zero if unknown */
    size_t items;         /* things that the user may count, such as 12 "points"; or zero */
    const char *noun;
    /* A main span is all of one step of the span around it, whose `step` says how much of its own
     * total that is. Any other span is one of an unknown number. */
    bool is_main;
    double step;
    /* For work that is dear to count: fw_pulse calls it, when the reader wants news. */
    void (*count)(void *state, fw_span *span);
    void *state;
} fw_span_plan;

struct fw_span {
    _Atomic(const char *) activity, noun;
    _Atomic double done, total, step;
    atomic_size_t items_done, items;
    atomic_size_t serial; /* tells it from the spans that had its place before */
    atomic_bool is_main;
    /* Used only by the span's own thread: */
    struct fw_meter *meter;
    void (*count)(void *state, fw_span *span);
    void *state;
    /* Used only by the reader: when it first saw the span, and from when it takes the pace. */
    size_t seen_serial;
    double seen_seconds, paced_seconds, paced_done;
};

typedef struct fw_meter {
    /* The meters of threads that share the work of the innermost span. The total of each
     * one's outermost span is its part of that work. */
    struct fw_meter *workers;
    size_t worker_count;
    fw_span spans[FW_DEEPEST_SPAN]; /* from the outermost */
    atomic_size_t depth;
    atomic_bool news_wanted;
    /* A probe reads the meter to estimate a simulation's cost. Only then do the simulation's counts
     * also say how many flit-hops it will come to. */
    bool is_probe;
    _Atomic double expected_flit_hops;
    /* Called by the meter's own thread once its outermost span has ended. May be NULL. */
    void (*rest)(void *state);
    void *state;
} fw_meter;

fw_span *fw_span_begin(const fw_arena *arena, fw_span_plan plan);
void fw_span_end(fw_span *const *span);
/* Each declares a span, which lasts to the end of the block. If memory runs out, fw_protect ends
 * it. */
#define FW_SPAN(name, arena, ...) FW_PLANNED_SPAN(name, arena, ((fw_span_plan){__VA_ARGS__}))
#define FW_PLANNED_SPAN(name, arena, plan) \
    __attribute__((cleanup(fw_span_end), unused)) fw_span *const name = fw_span_begin(arena, plan)

static inline void fw_span_reach(fw_span *span, double done) {
    if (span)
        atomic_store_explicit(&span->done, done, memory_order_relaxed);
}

static inline void fw_span_set_total(fw_span *span, double total) {
    if (span)
        atomic_store_explicit(&span->total, total, memory_order_relaxed);
}

/* One more item is done, which was so much work. One thread at a time. */
void fw_span_finish_item(fw_span *span, double work);

void fw_meter_count(fw_meter *meter);
/* For an inner loop: has the innermost span count its work, if the reader has asked. */
static inline void fw_pulse(const fw_arena *arena) {
    if (arena->meter && atomic_load_explicit(&arena->meter->news_wanted, memory_order_relaxed))
        fw_meter_count(arena->meter);
}

#endif
