/* The rarer parts of making switch requests (switch_request.h). */
#include "model/fabric/flit/switch_request.h"

void fw_choose_lanes(const fw_fabric *fabric, fw_request *request) {
    uint32_t input = port_of(fabric, request->buffer);
    if (input >= fabric->first_source)
        return;
    uint32_t spread = has(fabric, VOQS) ? fabric->output_numbers[request->output] : 0;
    request->lanes[IN] =
        (uint8_t)((channel_of(fabric, request->buffer) + spread) % lanes_at(fabric, IN));
    request->ports[IN] = lane_of(fabric, IN, input, request->lanes[IN]);
    if (lanes_at(fabric, OUT) == 1 || !has_output_buffer(fabric, request->output))
        return;
    uint32_t number = input - fabric->routers[fabric->inputs[input].router].first_input;
    request->lanes[OUT] = (uint8_t)(number % lanes_at(fabric, OUT));
    request->ports[OUT] = lane_of(fabric, OUT, request->output, request->lanes[OUT]);
}

bool fw_awaits_port(fw_fabric *fabric, uint32_t queue) {
    const fw_voq *place = voq_of(fabric, queue);
    side at = place->ports[IN]->free_at > place->ports[OUT]->free_at ? IN : OUT;
    fw_switch_port *port = place->ports[at];
    if (port->free_at <= fabric->now)
        return false;
    if (!port->is_alarmed)
        fw_calendar_post(&fabric->calendar, port->free_at, EVENT_WAKE,
                         wake_word(at, at == IN ? port_of(fabric, place->buffer) : place->output,
                                   place->lanes[at]));
    port->is_alarmed = true;
    return true;
}

/* A queue cannot move before an alarm of either of its ports, which will wake it. */
static inline bool has_alarm(const fw_voq *place) {
    return place->ports[IN]->is_alarmed | place->ports[OUT]->is_alarmed;
}

static void wake_input_voqs(fw_fabric *fabric, uint32_t input) {
    FOR_EACH_QUEUE (queue, fabric, IN, input)
        if (!(has_alarm(voq_of(fabric, queue)) || voq_of(fabric, queue)->lacks_channel))
            request_switch(fabric, queue);
}

static inline bool is_among(const fw_needs *needs, const fw_needs *list, size_t count) {
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found |= !((list[i].allowed ^ needs->allowed) | (list[i].adaptive ^ needs->adaptive) |
                   (list[i].size ^ needs->size));
    return found;
}

/* At a congested output, many heads lack the same thing, so a few needs that cannot be met are
 * kept.
 */
static void wake_output_voqs(fw_fabric *fabric, uint32_t output) {
    fw_needs unmet[4];
    size_t count = 0;
    FOR_EACH_QUEUE (queue, fabric, OUT, output) {
        fw_voq *place = voq_of(fabric, queue);
        place->lacks_channel = is_among(&place->needs, unmet, count);
        if (place->lacks_channel | has_alarm(place))
            continue;
        request_switch(fabric, queue);
        if (place->lacks_channel && count < FW_COUNT_OF(unmet))
            unmet[count++] = place->needs;
    }
}

void fw_wake_queues(fw_fabric *fabric, side at, uint32_t port) {
    if (!lists_voqs(fabric, at, port))
        FOR_EACH_QUEUE (queue, fabric, at, port)
            request_switch(fabric, queue);
    else if (at == IN)
        wake_input_voqs(fabric, port);
    else if (lanes_at(fabric, OUT) > 1 || !fabric->outputs[port].port.is_alarmed)
        wake_output_voqs(fabric, port);
}

void fw_port_alarm(fw_fabric *fabric, uint64_t word) {
    side at = (side)(word >> 40);
    lane_of(fabric, at, (uint32_t)word, (uint8_t)(word >> 32))->is_alarmed = false;
    fw_wake_queues(fabric, at, (uint32_t)word);
}
