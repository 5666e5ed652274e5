/* Joins the ports of a fabric in lockstep: notes at each what its flits or credits raise at the far
 * end and when, its name at the arbiters, and its block (state.h). */
#include "model/fabric/flit/lockstep/state.h"

enum { BLOCK_INPUTS = 4096 };

static uint32_t cycles_for(const fw_fabric *fabric, uint32_t type, count_kind kind) {
    const fw_router_settings *router = &fabric->config.router;
    const fw_link_timing *timing = &fabric->timings[type];
    fw_time delay = timing->latency + (kind == CREDITS ? router->credit_delay : router->delay);
    return (uint32_t)(1 + delay / timing->phit_time);
}

static uint32_t delivery_of(const fw_fabric *fabric, uint32_t type, count_kind kind) {
    return fabric->timings[type].is_cut ? BY_MAIL
                                        : cycles_for(fabric, type, kind) * COUNT_KINDS + kind;
}

/* The cycles from when a flit starts for a node until its credit is back, under `sink_credits`. */
static uint32_t sink_cycles(const fw_fabric *fabric, uint32_t type) {
    return cycles_for(fabric, type, READY_FLITS) + cycles_for(fabric, type, CREDITS);
}

static uint32_t commonest_link_type(const fw_fabric *fabric) {
    const fw_net *net = &fabric->net;
    uint32_t *links = FW_NEW(fabric->arena, uint32_t, net->link_types.count);
    uint32_t commonest = FW_LINK_HOST;
    for (uint32_t link = 0; link < net->first_ejection; link++) {
        uint32_t type = net->links[link].type;
        if (type != FW_NONE && ++links[type] > links[commonest])
            commonest = type;
    }
    fw_release(fabric->arena, links);
    return commonest;
}

static void add_wheel(fw_fabric *fabric, fw_lockstep *step) {
    uint32_t commonest = commonest_link_type(fabric);
    for (count_kind kind = READY_FLITS; kind < COUNT_KINDS; kind++) {
        step->usual[kind] = delivery_of(fabric, commonest, kind);
        for (uint32_t type = 0; type < fabric->net.link_types.count; type++) {
            uint32_t cycles = fabric->config.router.sink_credits ? sink_cycles(fabric, type)
                                                                 : cycles_for(fabric, type, kind);
            step->longest = FW_MAX(step->longest, cycles);
        }
    }
    step->due_mask = ((uint32_t)COUNT_KINDS << bits_for(step->longest + 1)) - 1;
    step->due = FW_NEW(fabric->arena, fw_indices, step->due_mask + 1);
    step->counts[READY_FLITS] = (uint32_t *)fabric->queues;
    step->counts[CREDITS] = (uint32_t *)fabric->vcs;
    for (uint32_t lane = 0; lane < TILE; lane++) {
        step->spare[READY_FLITS][lane] = ready_count(fabric->first_voq + lane);
        step->spare[CREDITS][lane] =
            credit_count(index_of(fabric, fabric->net.link_count, 0) + lane);
    }
}

/* The name of the port that comes `number`th in the round of an arbiter on the side `at`. */
static uint16_t name_of(const fw_lockstep *step, side at, uint32_t number) {
    return (uint16_t)(~(number & step->name_masks[at]) & (first_stamp(step) - 1));
}

static void wire_input(const fw_fabric *fabric, const fw_lockstep *step, uint32_t input,
                       uint32_t number, uint32_t block) {
    fw_input *in = &fabric->inputs[input];
    fw_lockstep_port *port = &in->port.lockstep;
    *port = (fw_lockstep_port){.count = step->spare[CREDITS][0],
                               .block = block,
                               .stride = sizeof(fw_vc) / sizeof(uint32_t),
                               .name = name_of(step, OUT, number)};
    if (in->link == FW_NONE)
        return;
    uint32_t delivery = in->link < fabric->first_instant ? delivery_of(fabric, in->type, CREDITS)
                                                         : COUNT_KINDS + CREDITS;
    port->count = credit_count(index_of(fabric, in->link, 0));
    port->notes = delivery == step->usual[CREDITS] ? 0 : delivery << DELIVERY_BITS;
}

/* A link into a node has no buffer to fill, so there a flit raises the link's own credits. */
static void wire_output(const fw_fabric *fabric, const fw_lockstep *step, uint32_t link) {
    fw_output *out = &fabric->outputs[link];
    fw_lockstep_port *port = &out->port.lockstep;
    uint32_t number = fabric->picks_by_output ? fabric->output_numbers[link] : 0;
    *port = (fw_lockstep_port){.count = step->spare[READY_FLITS][0],
                               .stride = sizeof(fw_queue) / sizeof(uint32_t),
                               .name = name_of(step, IN, number << (fabric->shift + 1))};
    if (link < fabric->net.first_ejection) {
        uint32_t delivery = delivery_of(fabric, out->type, READY_FLITS);
        port->count = ready_count(index_of(fabric, out->peer, 0));
        port->notes = delivery == step->usual[READY_FLITS] ? 0 : delivery;
    } else if (fabric->config.router.sink_credits) {
        port->count = credit_count(index_of(fabric, link, 0));
        port->notes = sink_cycles(fabric, out->type) * COUNT_KINDS + CREDITS;
        port->stride = sizeof(fw_vc) / sizeof(uint32_t);
    }
}

void fw_lockstep_wire(fw_fabric *fabric, fw_lockstep *step) {
    const fw_net *net = &fabric->net;
    uint32_t inputs = port_of(fabric, fabric->first_voq);
    uint32_t block_shift = bits_for((uint64_t)BLOCK_INPUTS * net->routers / inputs);
    step->block_count = ((net->routers - 1) >> block_shift) + 1;
    step->blocks = FW_NEW(fabric->arena, fw_router_block, step->block_count);
    add_wheel(fabric, step);
    for (uint32_t router = 0; router < net->routers; router++) {
        const fw_router *own = &fabric->routers[router];
        if (!fabric->cut || fabric->cut->of_router[router] == fabric->partition)
            for (uint32_t number = 0; number < own->inputs; number++)
                wire_input(fabric, step, own->first_input + number, number, router >> block_shift);
    }
    for (uint32_t link = 0; link < net->link_count; link++) {
        if (net->links[link].type == FW_NONE || !owns_output(fabric, link))
            continue;
        wire_output(fabric, step, link);
        if (leaves_node(fabric, link))
            wire_input(fabric, step, fabric->first_source + link - net->first_injection, 0,
                       net->links[link].to >> block_shift);
    }
}
