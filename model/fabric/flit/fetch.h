/* Prefetching. In a network that outgrows the cache, a packet's hop touches some ten records, each
 * of which would stall the processor by itself. So a stage asks for those that later ones will need
 * as soon as it knows them. Any index may be passed, as a prefetch does not fault. */
#ifndef FW_FABRIC_FLIT_FETCH_H
#define FW_FABRIC_FLIT_FETCH_H

#include "model/fabric/flit/train.h"

static inline void fetch_item(const void *items, size_t index, size_t size) {
    __builtin_prefetch((const void *)((uintptr_t)items + index * size));
}

#define FETCH(items, index) fetch_item(items, index, sizeof *(items))

/* What holds a link's credits. */
static inline void fetch_credits(const fw_fabric *fabric, uint32_t link) {
    FETCH(fabric->vcs, index_of(fabric, link, 0));
    if (has(fabric, TRAINS))
        FETCH(fabric->trains->lanes, (size_t)link * lanes_of_link(fabric));
}

static inline void fetch_output(const fw_fabric *fabric, uint32_t link) {
    FETCH(fabric->outputs, link);
    fetch_credits(fabric, link);
    if (has(fabric, OUTPUT_BUFFERS))
        FETCH(fabric->output_buffers, (size_t)link * (lanes_at(fabric, OUT) + 1));
}

/* What the events of a head, a flit or a tail begin with. It has no branch that depends on them. */
static inline void fetch_for_events(const fw_fabric *fabric, const fw_batch *batch) {
    for (uint32_t i = 0; i < batch->count; i++) {
        uint32_t queue = buffer_in(batch->words[i]);
        uint32_t other = (uint32_t)(batch->words[i] >> VC_BITS);
        bool is_head = fw_kind_in(batch, i) == EVENT_HEAD;
        FETCH(fabric->queues, queue);
        FETCH(fabric->inputs, port_of(fabric, queue));
        __builtin_prefetch((const void *)((uintptr_t)&fabric->inputs->tails +
                                          port_of(fabric, queue) * sizeof(fw_input)));
        fetch_item(is_head ? (const void *)fabric->packets.items : fabric->outputs,
                   is_head ? other : port_of(fabric, other), sizeof(fw_output));
        FETCH(fabric->vcs, is_head ? 0 : other);
    }
}

#endif
