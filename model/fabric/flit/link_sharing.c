/* The flit engine's side of model/fabric/link_sharing.h. */
#include "model/fabric/flit/adapter.h"
#include "model/fabric/flit/output_buffer.h"
#include "model/fabric/flit/voq.h"

void fw_watch_links(fw_fabric *fabric, fw_link_watcher *watcher, void *state, const bool *links) {
    assert(!watcher || !fabric->lockstep);
    fabric->watcher = watcher;
    fabric->watcher_state = state;
    fabric->watched = links;
    fw_choose_variant(fabric);
}

/* The watcher stands outside the routers, so it may read a record that has gone on with its head.
 */
void fw_tell_watcher(fw_fabric *fabric, const fw_queue *queue, fw_link_use use) {
    const fw_packet_label *label = &fabric->labels.items[queue->packet];
    use.ends_message =
        !queue->left && fabric->packets.items[queue->packet].index + 1 == label->packets;
    use.token = label->token;
    fabric->watcher(fabric->watcher_state, &use);
}

fw_time *fw_link_free_at(fw_fabric *fabric, uint32_t link) {
    return has_output_buffer(fabric, link) ? buffer_empty_at(fabric, link)
                                           : &fabric->outputs[link].port.free_at;
}

fw_time *fw_bus_free_at(fw_fabric *fabric, uint32_t node) {
    return &fabric->bus_free_at[node];
}

uint32_t fw_queues_for(const fw_fabric *fabric, uint32_t link) {
    uint32_t count = 0;
    FOR_EACH_QUEUE (queue, fabric, OUT, link)
        count++;
    uint32_t last = fabric->voqs ? FW_NONE : fabric->outputs[link].last_waiter;
    for (uint32_t queue = last; queue != FW_NONE; count++) {
        queue = fabric->queues[queue].next_waiter;
        queue = queue == last ? FW_NONE : queue;
    }
    return count;
}

int64_t fw_flits_before(const fw_fabric *fabric, uint32_t link) {
    return fabric->outputs[link].backlog;
}

int64_t fw_flits_beyond(const fw_fabric *fabric, uint32_t link) {
    uint32_t input = fabric->outputs[link].peer;
    int64_t flits = 0;
    for (uint32_t i = 0; input != FW_NONE && !fabric->voqs && i < fabric->config.virtual_channels;
         i++)
        flits += fabric->queues[index_of(fabric, input, i)].ready;
    return flits;
}

uint64_t fw_recall_bytes(fw_fabric *fabric, uint32_t source, uint64_t token) {
    return fw_shorten_message(fabric, source, token);
}
