/* The slots of the active virtual channels (state.h): filling one when a packet is given a VC,
 * settling the routers' records from it, and emptying it after the tail. */
#include "model/fabric/flit/lockstep/state.h"
#include "model/fabric/flit/voq.h"

static inline fw_router_block *block_of(const fw_fabric *fabric, uint32_t input) {
    return &fabric->lockstep->blocks[fabric->inputs[input].port.lockstep.block];
}

static inline void fill_slot(const fw_fabric *fabric, uint32_t queue, uint32_t slot) {
    const fw_lockstep *step = fabric->lockstep;
    fw_queue *from = &fabric->queues[queue];
    uint32_t vc = from->out;
    uint32_t input = port_of(fabric, queue);
    uint32_t output = port_of(fabric, vc);
    uint32_t channel = queue - index_of(fabric, input, 0);
    uint32_t next_channel = vc - index_of(fabric, output, 0);
    const fw_switch_port *in = &fabric->inputs[input].port;
    const fw_lockstep_port *out = &fabric->outputs[output].port.lockstep;
    uint32_t *place = place_of(block_of(fabric, input), slot);
    *FIELD(place, needs[READY_FLITS]) = ready_count(queue);
    *FIELD(place, needs[CREDITS]) = credit_count(vc);
    *FIELD(place, sent) = 0;
    *FIELD(place, left) = from->left;
    *FIELD(place, notes) = in->lockstep.notes | out->notes | NOTE_HEAD;
    *FIELD(place, ports[IN]) = input;
    *FIELD(place, ports[OUT]) = output;
    *FIELD(place, names[IN]) = out->name - channel;
    *FIELD(place, names[OUT]) = in->lockstep.name;
    *FIELD(place, raises[READY_FLITS]) = out->count + next_channel * out->stride;
    *FIELD(place, raises[CREDITS]) = in->lockstep.count + channel * in->lockstep.stride;
    if (in->overdue)
        *FIELD(place, notes) |= NOTE_HELD_BACK;
    step->arbiters[IN][input] &= step->name_masks[IN];
    step->arbiters[OUT][output] &= step->name_masks[OUT];
    from->slot = slot;
    from->is_listed = true; /* so that no event makes a request for it */
}

__attribute__((noinline)) static void activate_in_new_tile(fw_fabric *fabric, uint32_t queue) {
    fw_router_block *block = block_of(fabric, port_of(fabric, queue));
    FW_PUSH(fabric->arena, block->tiles, (fw_tile){0});
    for (size_t lane = 0; lane < TILE; lane++)
        *FIELD(place_of(block, block->count + lane), sent) = EMPTY_SLOT;
    fill_slot(fabric, queue, block->count++);
}

void fw_lockstep_activate(fw_fabric *fabric, uint32_t queue) {
    fw_router_block *block = block_of(fabric, port_of(fabric, queue));
    if (block->holes.count || block->count < block->tiles.count * TILE)
        fill_slot(fabric, queue,
                  block->holes.count ? block->holes.items[--block->holes.count] : block->count++);
    else
        activate_in_new_tile(fabric, queue);
}

void fw_lockstep_note_overdue(const fw_fabric *fabric, uint32_t input) {
    fw_router_block *block = block_of(fabric, input);
    uint32_t others = fabric->inputs[input].port.overdue ? NOTE_HELD_BACK : 0;
    FOR_EACH_QUEUE (index, fabric, IN, input) {
        const fw_queue *queue = &fabric->queues[index];
        uint32_t *notes = FIELD(place_of(block, queue->slot), notes);
        block->overdue += (uint32_t)queue->is_overdue - ((*notes & NOTE_OVERDUE) != 0);
        *notes &= ~(NOTE_OVERDUE | NOTE_HELD_BACK);
        *notes |= queue->is_overdue ? NOTE_OVERDUE : others;
    }
}

uint32_t fw_lockstep_next_turn(const fw_fabric *fabric, uint32_t output, uint32_t input) {
    const fw_lockstep *step = fabric->lockstep;
    uint32_t number = ~(uint32_t)fabric->inputs[input].port.lockstep.name & step->name_masks[OUT];
    return input - number + (-step->arbiters[OUT][output] & step->name_masks[OUT]);
}

void fw_lockstep_settle(const fw_fabric *fabric, side at, uint32_t port) {
    FOR_EACH_QUEUE (index, fabric, at, port) {
        fw_queue *queue = &fabric->queues[index];
        if (queue->left)
            settle(fabric, queue, place_of(block_of(fabric, port_of(fabric, index)), queue->slot));
    }
}

static inline void copy_slot(uint32_t *target, const uint32_t *source) {
    for (size_t word = 0; word < sizeof(fw_tile) / sizeof(uint32_t); word += TILE)
        target[word] = source[word];
}

void fw_lockstep_pack(const fw_fabric *fabric, fw_router_block *block) {
    uint32_t last = block->count;
    block->count -= (uint32_t)block->holes.count;
    while (block->holes.count) {
        uint32_t hole = block->holes.items[--block->holes.count];
        if (hole >= block->count)
            continue;
        do
            last--;
        while (*FIELD(place_of(block, last), sent) == EMPTY_SLOT);
        copy_slot(place_of(block, hole), place_of(block, last));
        *FIELD(place_of(block, last), sent) = EMPTY_SLOT;
        fabric->queues[queue_in(place_of(block, hole))].slot = hole;
    }
}
