/* BookSim's input-queued router: its pipeline, buffers and allocators. docs/import.md derives the
 * delays. */
#include "study/booksim_parts.h"

#include "study/settings.h"

#include <limits.h>
#include <string.h>

enum { MOST_CYCLES = 1000000 };

/* Such a stage of BookSim's starts no flit until all those that it has started are through. */
static void note_long_stage(const fw_booksim *source, const char *key, int cycles) {
    if (cycles > 1)
        fw_booksim_notify(source, key,
                          "this stage of %d cycles is pipelined, where BookSim's takes flits in "
                          "batches, so latencies are lower than BookSim's",
                          cycles);
}

static bool read_pipeline(const fw_booksim *source, int packet, fw_booksim_router *router) {
    int routing = 0;
    int channel = 0;
    int crossbar = 0;
    int prepare = 0;
    int traverse = 0;
    int speculative = 0;
    if (!fw_booksim_count(source, "routing_delay", 0, MOST_CYCLES, &routing) ||
        !fw_booksim_count(source, "vc_alloc_delay", 1, MOST_CYCLES, &channel) ||
        !fw_booksim_count(source, "sw_alloc_delay", 1, MOST_CYCLES, &crossbar) ||
        !fw_booksim_count(source, "st_prepare_delay", 0, MOST_CYCLES, &prepare) ||
        !fw_booksim_count(source, "st_final_delay", 0, MOST_CYCLES, &traverse) ||
        !fw_booksim_count(source, "credit_delay", 0, MOST_CYCLES, &router->credit_delay) ||
        !fw_booksim_count(source, "speculative", 0, 1, &speculative))
        return false;
    if (crossbar > 1 && packet > 1)
        return fw_booksim_refuse(source, "sw_alloc_delay",
                                 "BookSim then sends a packet at one flit in %d cycles, and "
                                 "Flitwise cannot; use 1, and add the rest to st_prepare_delay",
                                 crossbar);
    if (fw_booksim_is(source, "vc_allocator", "piggyback"))
        channel = 1;
    note_long_stage(source, "routing_delay", routing);
    note_long_stage(source, "vc_alloc_delay", channel);
    note_long_stage(source, "sw_alloc_delay", crossbar);
    note_long_stage(source, prepare ? "st_prepare_delay" : "st_final_delay", prepare + traverse);
    int allocation = speculative ? FW_MAX(channel, crossbar) : channel + crossbar;
    /* The last cycle of switch allocation stands for the flit's time on the link. */
    router->routing_delay = routing + allocation - 1;
    /* A waiting head asks for a virtual channel only once it is free. */
    router->release_delay = allocation - crossbar;
    /* BookSim's switch takes a cycle even if both its delays are zero. */
    router->delay = FW_MAX(prepare + traverse, 1);
    return true;
}

static bool read_buffer(const fw_booksim *source, fw_booksim_router *router) {
    int port = 0;
    int channels = 0;
    int waits = 0;
    if (!fw_booksim_count(source, "wait_for_tail_credit", 0, 1, &waits) ||
        !fw_booksim_count(source, "num_vcs", 1, INT_MAX, &channels) ||
        !fw_booksim_count(source, "buf_size", -1, FW_MOST_BUFFER_FLITS, &port))
        return false;
    router->wait_for_tail_credit = waits;
    if (port < 0)
        return fw_booksim_count(source, "vc_buf_size", 1, FW_MOST_BUFFER_FLITS, &router->buffer);
    router->buffer = port / channels;
    return router->buffer > 0 ||
           fw_booksim_refuse(source, "buf_size",
                             "that is less than a flit for each virtual channel; use at least %d",
                             channels);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The others ignore `priority`. */
static bool heeds_priority(const char *allocator) {
    return starts_with(allocator, "separable_") || strstr(allocator, "wavefront") ||
           starts_with(allocator, "select") || starts_with(allocator, "piggyback");
}

static bool read_priority(const fw_booksim *source, fw_booksim_router *router) {
    /* With one class of traffic, priority by class is none. */
    if (fw_booksim_is(source, "priority", "none") || fw_booksim_is(source, "priority", "class"))
        return true;
    if (!fw_booksim_is(source, "priority", "age"))
        return fw_booksim_refuse(source, "priority",
                                 "Flitwise has no such arbitration; use none or age");
    bool for_channels = heeds_priority(fw_booksim_text(source, "vc_allocator"));
    bool for_switch = heeds_priority(fw_booksim_text(source, "sw_allocator"));
    router->oldest_first = for_channels || for_switch;
    if (!router->oldest_first)
        fw_booksim_notify(source, "priority",
                          "not carried over, as these allocators ignore it in BookSim; for "
                          "oldest-first arbitration, use separable_input_first for both");
    else if (for_channels != for_switch)
        fw_booksim_notify(source, "priority",
                          "the oldest packet goes first everywhere, though BookSim's %s ignores it",
                          for_channels ? "sw_allocator" : "vc_allocator");
    return true;
}

static void note_allocators(const fw_booksim *source) {
    static const char *const keys[] = {"vc_allocator", "sw_allocator"};
    for (size_t i = 0; i < FW_COUNT_OF(keys); i++)
        if (!fw_booksim_is(source, keys[i], "separable_input_first") &&
            !fw_booksim_is(source, keys[i], "islip"))
            fw_booksim_notify(source, keys[i],
                              "not carried over; Flitwise's allocation is nearest to "
                              "separable_input_first");
}

bool fw_booksim_read_router(const fw_booksim *source, const fw_booksim_traffic *traffic,
                            fw_booksim_router *router) {
    *router = (fw_booksim_router){0};
    router->blind_allocation = fw_booksim_is(source, "vc_busy_when_full", "0") &&
                               fw_booksim_is(source, "vc_prioritize_empty", "0");
    note_allocators(source);
    if (traffic->packet > 1 && !fw_booksim_is(source, "hold_switch_for_packet", "0"))
        fw_booksim_notify(source, "hold_switch_for_packet",
                          "not carried over; packets share a link flit by flit");
    return read_pipeline(source, traffic->packet, router) && read_buffer(source, router) &&
           read_priority(source, router);
}
