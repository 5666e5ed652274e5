/* Decides whether a fabric can run in lockstep, and builds the state for that (state.h). */
#include "model/fabric/flit/lockstep/state.h"

#include <math.h>
#include <string.h>

enum {
    MOST_CYCLES = 1024,
    MOST_NAME_BITS = 15, /* which leaves a key two bits for its stamp */
    MOST_STAMPS = 63,
};

_Static_assert(MOST_CYCLES *COUNT_KINDS <= 1 << DELIVERY_BITS, "a delivery fits its bits");

/* Whether the routers have only features that this path obeys. Any key that is not named here must
 * be zero, so a new key turns lockstep off by itself. */
static bool obeys_keys(const fw_router_settings *r) {
    const fw_router_settings obeyed = {
        .clock = r->clock,
        .delay = r->delay,
        .routing_delay = r->routing_delay,
        .credit_delay = r->credit_delay,
        .release_delay = r->release_delay,
        .virtual_channels = r->virtual_channels,
        .reply_channels = r->reply_channels,
        .buffer = r->buffer,
        .hybrid_buffer = r->hybrid_buffer,
        .arbitration = r->arbitration == FW_ROUND_ROBIN ? FW_ROUND_ROBIN : FW_ROUND_ROBIN_BY_OUTPUT,
        .vc_allocator = r->vc_allocator,
        .vc_iterations = r->vc_iterations,
        .switch_allocator = fw_is_separable(r) ? r->switch_allocator : FW_SWITCH_INPUT_FIRST,
        .switch_iterations = FW_MIN(r->switch_iterations, 1),
        .internal_speedup = FW_MIN(r->internal_speedup, 1),
        .input_speedup = FW_MIN(r->input_speedup, 1),
        .output_speedup = FW_MIN(r->output_speedup, 1),
        .output_buffer = r->output_buffer,
        .starvation_limit = r->starvation_limit,
        .wait_for_tail_credit = r->wait_for_tail_credit,
        .blind_allocation = r->blind_allocation,
        .source_waits_for_room = r->source_waits_for_room,
        .instant_source_credits = r->instant_source_credits,
        .sink_credits = r->sink_credits,
        .sink_keeps_channel = r->sink_keeps_channel,
        .always_detour = r->always_detour,
        .local_detours = r->local_detours,
        .detour_candidates = r->detour_candidates,
        .detour_threshold = r->detour_threshold};
    for (const fw_param *row = fw_router_params.rows; row->key; row++) {
        size_t offset = row->offset + (row->most ? offsetof(fw_list, count) : 0);
        size_t size = row->kind == FW_PARAM_FLAG ? sizeof(bool) : sizeof(int64_t);
        if (memcmp((const char *)r + offset, (const char *)&obeyed + offset, size) != 0)
            return false;
    }
    return true;
}

static bool can_run_in_lockstep(const fw_fabric_config *c) {
    const fw_net *net = c->net;
    fw_time cycle = net->link_types.items[FW_LINK_HOST].phit_time;
    if (!c->sends_in_lockstep || !cycle || c->switching != FW_WORMHOLE || c->flit != c->phit ||
        isfinite(c->bus_bandwidth) || !obeys_keys(&c->router))
        return false;
    bool keeps = (c->router.delay % cycle | c->router.routing_delay % cycle |
                  c->router.credit_delay % cycle | c->router.release_delay % cycle) == 0;
    for (const fw_link_type *type = net->link_types.items;
         type < net->link_types.items + net->link_types.count; type++)
        keeps &= type->phit_time == cycle && type->latency % cycle == 0 &&
                 (2 * type->latency + c->router.delay + c->router.credit_delay) / cycle + 2 <
                     MOST_CYCLES &&
                 (int64_t)type->buffer + fw_packet_flits(c, c->payload) < EMPTY_SLOT;
    return keeps;
}

/* At an output, a request goes by its input. At an input it goes by its VC, and under
 * `round-robin-by-output` first by its output. */
static void choose_names(const fw_fabric *fabric, fw_lockstep *step) {
    uint32_t inputs = 1;
    uint32_t outputs = 1;
    for (uint32_t router = 0; router < fabric->net.routers; router++) {
        inputs = FW_MAX(inputs, fabric->routers[router].inputs);
        outputs = FW_MAX(outputs, fabric->routers[router].outputs);
    }
    uint32_t output_bits = fabric->picks_by_output ? bits_for(outputs) : 0;
    step->name_masks[OUT] = (1U << bits_for(inputs)) - 1;
    step->name_masks[IN] =
        ((1U << output_bits) - 1) << (fabric->shift + 1) | ((1U << fabric->shift) - 1);
    step->name_bits = FW_MAX(bits_for(inputs), output_bits + 1 + fabric->shift);
}

static void add_arbiters(fw_fabric *fabric, fw_lockstep *step) {
    step->first_side = fabric->config.router.switch_allocator == FW_SWITCH_OUTPUT_FIRST ? OUT : IN;
    step->last_stamp = first_stamp(step) * FW_MIN(UINT32_MAX / first_stamp(step), MOST_STAMPS);
    step->spare_port = fabric->net.link_count; /* there are no more inputs than links */
    for (side at = IN; at < SIDES; at++)
        step->arbiters[at] =
            fw_alloc_lines(fabric->arena, step->spare_port + TILE, sizeof(uint32_t));
}

static fw_passes *widest_passes(void) {
#if defined __x86_64__ || defined __i386__
    if (__builtin_cpu_supports("avx2"))
        return fw_avx2_passes;
#endif
    return fw_portable_passes;
}

void fw_lockstep_start(fw_fabric *fabric) {
    if (!can_run_in_lockstep(&fabric->config))
        return;
    fw_lockstep *step = fw_alloc_lines(fabric->arena, 1, sizeof(fw_lockstep));
    choose_names(fabric, step);
    if (step->name_bits > MOST_NAME_BITS)
        return;
    step->length = fabric->timings[FW_LINK_HOST].phit_time;
    step->widest_passes = widest_passes();
    add_arbiters(fabric, step);
    fw_lockstep_wire(fabric, step);
    fabric->lockstep = step;
}
