/* The reference simulator's routers: the last two steps of a round, by rules 5 to 12. A node's
 * channel goes through them as an input whose one buffer holds its whole message. */
#include "tests/reference/world.h"

#include "model/base/units.h"

#include <math.h>

/* Rule 5. */
fw_time fw_reference_ready_time(const ref_world *world, const ref_buffer *buffer) {
    const fw_fabric_config *config = world->config;
    const ref_flit *flit = buffer->first;
    if (!flit)
        return FW_NEVER;
    if (ref_is_channel(world, buffer->input))
        return 0;
    fw_time arrival = flit->arrival[0];
    if (config->switching == FW_STORE_AND_FORWARD) {
        const ref_flit *tail = flit;
        while (tail && !tail->tail)
            tail = tail->next;
        if (!tail)
            return FW_NEVER;
        arrival = tail->arrival[tail->phits - 1];
    }
    if (!flit->head)
        return arrival + config->delay;
    /* While the tail before it is still leaving, its input is busy and its buffer is not UNROUTED,
     * so the stale `tail_left` lets nothing happen early. */
    return FW_MAX(arrival + config->delay, buffer->tail_left) + config->routing_delay;
}

static bool is_ready(const ref_world *world, const ref_buffer *buffer) {
    return buffer->first && fw_reference_ready_time(world, buffer) <= world->now;
}

static bool enters_node(const ref_world *world, uint32_t link) {
    return link >= world->net->first_ejection;
}

static bool has_room(const ref_world *world, const ref_flit *flit, uint32_t link,
                     uint32_t virtual_channel) {
    if (enters_node(world, link))
        return true;
    bool whole_packet = flit->head && world->config->switching != FW_WORMHOLE;
    uint32_t needed = whole_packet ? flit->packet->flits : 1;
    return world->outputs[link].credits[virtual_channel] >= needed;
}

/* Step 4: ready heads are routed and given virtual channels. */

static void route(const ref_world *world, ref_buffer *buffer) {
    const fw_fabric_config *config = world->config;
    const fw_net *net = world->net;
    ref_packet *packet = buffer->first->packet;
    buffer->allowed = fw_first_channels(config->virtual_channels);
    if (ref_is_channel(world, buffer->input)) {
        buffer->wanted_link = net->first_injection + (buffer->input - net->first_ejection);
        return;
    }
    fw_position position = {.router = net->links[buffer->input].to,
                            .target = fw_net_router_of(net, packet->destination),
                            .state = packet->routing_state,
                            .virtual_channels = config->virtual_channels};
    if (position.router == position.target) {
        buffer->wanted_link = fw_net_ejection(net, packet->destination);
        return;
    }
    fw_hop hops[FW_MOST_HOPS];
    uint32_t count = config->routing->route(net, position, hops);
    fw_hop hop = hops[fw_route_draw(config->seed, packet->source, packet->message, packet->index,
                                    packet->hops, count)];
    buffer->wanted_link = net->first_port[position.router] + hop.port;
    buffer->allowed = hop.virtual_channels;
    packet->routing_state = hop.state;
}

static uint32_t count_free(const ref_world *world, uint32_t link) {
    uint32_t count = 0;
    for (uint32_t v = 0; v < world->config->virtual_channels; v++)
        if (!world->outputs[link].held[v])
            count++;
    return count;
}

/* Rule 8. */
static uint32_t choose_link(const ref_world *world, const ref_buffer *buffer) {
    uint32_t best = buffer->wanted_link;
    if (enters_node(world, best))
        for (uint32_t c = 1; c < world->net->channels; c++)
            if (count_free(world, buffer->wanted_link + c) > count_free(world, best))
                best = buffer->wanted_link + c;
    return best;
}

/* Rule 7. FW_NONE if none is free. */
static uint32_t choose_virtual_channel(const ref_world *world, const ref_buffer *buffer,
                                       uint32_t link) {
    uint32_t count = world->config->virtual_channels;
    uint32_t start = buffer->out_link == link ? buffer->out_channel + 1 : 0;
    uint32_t without_room = FW_NONE;
    for (uint32_t turn = 0; turn < count; turn++) {
        uint32_t v = (start + turn) % count;
        if (world->outputs[link].held[v] || !(buffer->allowed >> v & 1))
            continue;
        if (has_room(world, buffer->first, link, v))
            return v;
        if (without_room == FW_NONE)
            without_room = v;
    }
    return without_room;
}

static bool take_virtual_channel(ref_world *world, ref_buffer *buffer) {
    uint32_t link = choose_link(world, buffer);
    uint32_t virtual_channel = choose_virtual_channel(world, buffer, link);
    if (virtual_channel == FW_NONE)
        return false;
    world->outputs[link].held[virtual_channel] = true;
    buffer->out_link = link;
    buffer->out_channel = virtual_channel;
    buffer->stage = FORWARDING;
    return true;
}

/* Rule 6. */
void fw_reference_allocate(ref_world *world) {
    for (uint32_t i = 0; i < world->input_count; i++)
        for (uint32_t v = 0; v < world->inputs[i].buffer_count; v++) {
            ref_buffer *buffer = &world->inputs[i].buffers[v];
            if (buffer->stage == UNROUTED && is_ready(world, buffer)) {
                route(world, buffer);
                buffer->stage = QUEUED;
                FW_PUSH(world->arena, world->queue, buffer);
            }
        }
    size_t kept = 0;
    for (size_t q = 0; q < world->queue.count; q++)
        if (!take_virtual_channel(world, world->queue.items[q]))
            world->queue.items[kept++] = world->queue.items[q];
    world->queue.count = kept;
}

/* Step 5: inputs pick, outputs pick, and the winners start. */

static bool can_move(const ref_world *world, const ref_buffer *buffer) {
    if (buffer->stage != FORWARDING || !is_ready(world, buffer))
        return false;
    const ref_input *input = &world->inputs[buffer->input];
    const ref_output *output = &world->outputs[buffer->out_link];
    return !output->flit && (!output->kept_by || output->kept_by == buffer) &&
           (!input->kept_by || input->kept_by == buffer) &&
           has_room(world, buffer->first, buffer->out_link, buffer->out_channel);
}

/* Rule 9. */
static ref_buffer *input_pick(const ref_world *world, const ref_input *input) {
    if (input->busy || input->sits_out_until > world->now)
        return NULL;
    for (uint32_t turn = 0; turn < input->buffer_count; turn++) {
        ref_buffer *buffer = &input->buffers[(input->next_turn + turn) % input->buffer_count];
        if (can_move(world, buffer))
            return buffer;
    }
    return NULL;
}

static bool picked(const ref_input *input, uint32_t link) {
    return input->pick && input->pick->out_link == link;
}

/* Rule 9. */
static ref_buffer *output_pick(const ref_world *world, uint32_t link) {
    for (uint32_t i = world->outputs[link].next_turn; i < world->input_count; i++)
        if (picked(&world->inputs[i], link))
            return world->inputs[i].pick;
    for (uint32_t i = 0; i < world->outputs[link].next_turn; i++)
        if (picked(&world->inputs[i], link))
            return world->inputs[i].pick;
    return NULL;
}

/* The node whose bus a flit on this link takes, or NULL. */
static ref_node *bus_owner(const ref_world *world, uint32_t link) {
    if (link < world->net->first_injection || isinf(world->config->bus_bandwidth))
        return NULL;
    const fw_link *ends = &world->net->links[link];
    return &world->nodes[enters_node(world, link) ? ends->to : ends->from];
}

/* Rules 2, 10 and 12. Gives each phit its next arrival, and returns when the last has left. */
static fw_time send_phits(ref_world *world, ref_flit *flit, uint32_t link) {
    const fw_wire *wire = ref_wire(world, link);
    ref_node *node = bus_owner(world, link);
    fw_time time = world->now;
    if (node) {
        time = FW_MAX(time, node->bus_free);
        node->bus_free = time + fw_transfer_time(flit->payload_bytes, world->config->bus_bandwidth);
    }
    for (uint32_t p = 0; p < flit->phits; p++) {
        time = FW_MAX(time, flit->arrival[p]) + wire->phit_time;
        if (node && p == flit->phits - 1)
            time = FW_MAX(time, node->bus_free);
        flit->arrival[p] = time + wire->latency;
    }
    return time;
}

/* Counts a flit that has started across a link, and puts it at the far end. */
static void cross_link(ref_world *world, ref_flit *flit, uint32_t link, uint32_t virtual_channel) {
    ref_packet *packet = flit->packet;
    world->outcome.link_phits[link] += flit->phits;
    if (link < world->net->first_injection) {
        world->outcome.flit_hops++;
        if (flit->head)
            packet->hops++;
    }
    if (!enters_node(world, link)) {
        world->outputs[link].credits[virtual_channel]--;
        ref_append(&world->inputs[link].buffers[virtual_channel], flit);
    } else if (flit->tail) {
        *packet->outcome = (fw_packet_outcome){flit->arrival[flit->phits - 1], packet->hops};
    }
}

static void start_flit(ref_world *world, ref_buffer *buffer) {
    ref_input *input = &world->inputs[buffer->input];
    ref_output *output = &world->outputs[buffer->out_link];
    ref_flit *flit = buffer->first;
    buffer->first = flit->next;
    input->busy = true;
    input->next_turn = buffer->virtual_channel + 1;
    output->flit = flit;
    output->from = buffer;
    output->next_turn = buffer->input + 1;
    if (world->config->switching != FW_WORMHOLE)
        input->kept_by = output->kept_by = buffer;
    output->left = send_phits(world, flit, buffer->out_link);
    cross_link(world, flit, buffer->out_link, buffer->out_channel);
}

bool fw_reference_switch(ref_world *world) {
    bool any = false;
    for (uint32_t i = 0; i < world->input_count; i++) {
        world->inputs[i].pick = input_pick(world, &world->inputs[i]);
        any = any || world->inputs[i].pick;
    }
    if (!any)
        return false;
    /* In the order of the links' numbers, which is the order in which a bus serves the winners. */
    for (uint32_t link = 0; link < world->net->link_count; link++) {
        ref_buffer *winner = output_pick(world, link);
        if (winner)
            start_flit(world, winner);
    }
    for (uint32_t i = 0; i < world->input_count; i++) {
        ref_input *input = &world->inputs[i];
        if (input->pick && !input->busy)
            input->sits_out_until = world->outputs[input->pick->out_link].left;
    }
    return true;
}
