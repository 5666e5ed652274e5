/* The ports' looks at their queues (starvation.h). */
#include "model/fabric/flit/starvation.h"

#include "model/fabric/flit/lockstep/lockstep.h"
#include "model/fabric/flit/switch_request.h"

void fw_glance(fw_fabric *fabric, side at, uint32_t port) {
    FOR_EACH_QUEUE (index, fabric, at, port) {
        fabric->has_long_waits |= fabric->queues[index].marks & MARK_GLANCED << at;
        fabric->queues[index].marks |= (uint8_t)(MARK_GLANCED << at);
    }
}

/* With several lanes, a port can reach its limit twice in a round. */
void fw_have_port_look(fw_fabric *fabric, side at, uint32_t port) {
    fw_indices *checking = &fabric->checking[at];
    for (size_t i = 0; fabric->starvation_limit < fabric->lanes[at] && i < checking->count; i++)
        if (checking->items[i] == port)
            return;
    FW_PUSH(fabric->arena, *checking, port);
}

/* Only a queue that nothing can rob of its room counts, because its input will wait for it. An
 * input leaves to the output the queues that wait for a busy one, so that it does not idle for a
 * slow link.
 */
static bool is_waiting(fw_fabric *fabric, side at, uint32_t port, uint32_t index) {
    const fw_queue *queue = &fabric->queues[index];
    if (by_age(fabric) && age_rank(fabric, index) > fabric->youngest[at][port])
        return false;
    if (at == IN && !fabric->lockstep) {
        const fw_switch_port *output = request_of(fabric, index).ports[OUT];
        if (output->keepers || output->free_at > fabric->now)
            return false;
    }
    if (!queue->left)
        return queue->at_head;
    return queue->ready && !queue->keeps && has_room(fabric, queue->out, room_needed(queue), false);
}

static void look(fw_fabric *fabric, side at, uint32_t port) {
    if (fabric->lockstep)
        fw_lockstep_settle(fabric, at, port);
    FOR_EACH_QUEUE (index, fabric, at, port) {
        fw_queue *queue = &fabric->queues[index];
        uint32_t mark = 1U << at;
        bool waits = is_waiting(fabric, at, port, index);
        if (waits && queue->marks & mark)
            FW_PUSH(fabric->arena, fabric->scratch, index);
        queue->marks = (uint8_t)(waits ? queue->marks | mark : queue->marks & ~mark);
    }
    if (by_age(fabric))
        fabric->youngest[at][port] = 0;
}

static void rescue(fw_fabric *fabric, uint32_t index) {
    fw_queue *queue = &fabric->queues[index];
    fabric->has_stale_requests = true;
    if (!queue->left) {
        if (queue->picks_late)
            FW_PUSH(fabric->arena, fabric->promoted, index);
        stop_picking_late(fabric, index);
        queue->marks = 0;
    } else if (!queue->is_overdue) {
        queue->is_overdue = true;
        request_of(fabric, index).ports[IN]->overdue++;
        fabric->overdue++;
        if (fabric->lockstep)
            fw_lockstep_note_overdue(fabric, port_of(fabric, index));
        else
            request_switch(fabric, index);
    }
}

void fw_find_overdue(fw_fabric *fabric) {
    fabric->scratch.count = 0;
    for (side at = IN; at < SIDES; at++) {
        for (size_t i = 0; i < fabric->checking[at].count; i++)
            look(fabric, at, fabric->checking[at].items[i]);
        fabric->checking[at].count = 0;
    }
    for (size_t i = 0; i < fabric->scratch.count; i++)
        rescue(fabric, fabric->scratch.items[i]);
}

void fw_end_overdue(fw_fabric *fabric, const fw_request *request) {
    fabric->queues[request->queue].is_overdue = false;
    fabric->overdue--;
    if (--request->ports[IN]->overdue == 0 && !fabric->lockstep)
        fw_calendar_post(&fabric->calendar, fabric->now, EVENT_WAKE,
                         wake_word(IN, port_of(fabric, request->buffer), request->lanes[IN]));
}
