/* A node's interface: it queues messages, cuts them into packets one at a time, and counts the
 * packets that arrive. */
#include "model/fabric/state.h"

void fw_flit_send(fw_fabric *fabric, uint32_t source, uint32_t destination, uint64_t bytes,
                  fw_time created, uint64_t token, fw_message_class kind) {
    (void)kind;
    fw_node *node = &fabric->nodes[source];
    uint32_t message = FW_TAKE(fabric->arena, fabric->messages);
    fabric->messages.items[message] = (fw_message){.token = token,
                                                   .unsent_bytes = bytes,
                                                   .created = created,
                                                   .source = source,
                                                   .destination = destination,
                                                   .serial = node->serial++,
                                                   .next = FW_NONE,
                                                   .has_unsent = true};
    if (node->first == FW_NONE) {
        node->first = message;
        FW_PUSH(fabric->arena, fabric->starters, source);
    } else {
        fabric->messages.items[node->last].next = message;
    }
    node->last = message;
}

static void cut_packet(fw_fabric *fabric, uint32_t input) {
    fw_channel *channel = &fabric->channels[input - fabric->net.link_count];
    fw_message *message = &fabric->messages.items[channel->message];
    uint32_t payload = (uint32_t)FW_MIN(message->unsent_bytes, fabric->config.payload);
    uint32_t phits = fw_packet_phits(&fabric->config, payload);
    uint32_t whole_flits = (phits - 1) / fabric->flit_phits;
    uint32_t packet = FW_TAKE(fabric->arena, fabric->packets);
    fabric->packets.items[packet] =
        (fw_packet){.next = FW_NONE,
                    .message = channel->message,
                    .index = message->cut++,
                    .destination = message->destination,
                    .payload = payload,
                    .waypoint = FW_NONE,
                    .flits = whole_flits + 1,
                    .tail_phits = phits - whole_flits * fabric->flit_phits};
    message->on_way++;
    message->unsent_bytes -= payload;
    message->has_unsent = message->unsent_bytes > 0;
    if (!message->has_unsent)
        channel->message = FW_NONE;
    uint32_t lane = lane_of(fabric, input, 0);
    fabric->lanes[lane].front = packet;
    fabric->lanes[lane].ready = whole_flits + 1;
    FW_PUSH(fabric->arena, fabric->heads, lane);
}

void fw_start_messages(fw_fabric *fabric) {
    uint32_t channels = fabric->net.channels;
    uint64_t all = UINT64_MAX >> (64 - channels);
    for (size_t i = 0; i < fabric->starters.count; i++) {
        uint32_t source = fabric->starters.items[i];
        fw_node *node = &fabric->nodes[source];
        while (node->first != FW_NONE && node->busy_channels != all) {
            uint32_t idle = (uint32_t)__builtin_ctzll(~node->busy_channels);
            uint32_t channel = source * channels + idle;
            const fw_message *message = &fabric->messages.items[node->first];
            node->busy_channels |= UINT64_C(1) << idle;
            fabric->channels[channel] = (fw_channel){message->token, node->first};
            node->first = message->next;
            cut_packet(fabric, fabric->net.link_count + channel);
        }
    }
    fabric->starters.count = 0;
}

void fw_channel_finished_packet(fw_fabric *fabric, uint32_t input) {
    uint32_t channel = input - fabric->net.link_count;
    if (fabric->channels[channel].message != FW_NONE) {
        cut_packet(fabric, input);
        return;
    }
    uint32_t source = channel / fabric->net.channels;
    fw_node *node = &fabric->nodes[source];
    node->busy_channels &= ~(UINT64_C(1) << channel % fabric->net.channels);
    if (node->first != FW_NONE)
        FW_PUSH(fabric->arena, fabric->starters, source);
    FW_PUSH(fabric->arena, fabric->reports,
            (fw_report){
                .kind = FW_INJECTED, .source = source, .token = fabric->channels[channel].token});
}

void fw_packet_arrived(fw_fabric *fabric, uint32_t index) {
    const fw_packet *packet = &fabric->packets.items[index];
    fw_message *message = &fabric->messages.items[packet->message];
    bool complete = --message->on_way == 0 && !message->has_unsent;
    FW_PUSH(fabric->arena, fabric->reports,
            (fw_report){complete ? FW_DELIVERED : FW_ARRIVED, message->source, message->token,
                        packet->index, packet->hops});
    if (complete)
        FW_GIVE_BACK(fabric->arena, fabric->messages, packet->message);
    FW_GIVE_BACK(fabric->arena, fabric->packets, index);
    fabric->busy_until = FW_MAX(fabric->busy_until, fabric->now);
}
