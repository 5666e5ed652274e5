/* A node's interface: it queues messages, cuts them into packets one at a time, and counts the
 * packets that arrive. */
#include "model/fabric/train.h"

void fw_flit_send(fw_fabric *fabric, uint32_t source, uint32_t destination, uint64_t bytes,
                  fw_time created, uint64_t token, fw_message_class kind) {
    kind = fabric->config.reply_channels ? kind : FW_REQUEST;
    fw_node *node = &fabric->nodes[source];
    fw_outbox *outbox = &node->outboxes[kind];
    uint32_t message = FW_TAKE(fabric->arena, fabric->messages);
    fabric->messages.items[message] = (fw_message){.token = token,
                                                   .unsent_bytes = bytes,
                                                   .created = created,
                                                   .source = source,
                                                   .destination = destination,
                                                   .serial = node->serial++,
                                                   .next = FW_NONE,
                                                   .has_unsent = true};
    if (outbox->first == FW_NONE) {
        outbox->first = message;
        FW_PUSH(fabric->arena, fabric->starters, source * FW_MESSAGE_CLASSES + kind);
    } else {
        fabric->messages.items[outbox->last].next = message;
    }
    outbox->last = message;
}

static void cut_packet(fw_fabric *fabric, fw_channel *channel, uint32_t lane, uint32_t kind) {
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
                    .target = fw_net_router_of(&fabric->net, message->destination),
                    .payload = payload,
                    .waypoint = FW_NONE,
                    .flits = whole_flits + 1,
                    .tail_phits = phits - whole_flits * fabric->flit_phits,
                    .first_channel = (uint8_t)(kind * fabric->routed_channels)};
    message->on_way++;
    message->unsent_bytes -= payload;
    message->has_unsent = message->unsent_bytes > 0;
    if (!message->has_unsent)
        channel->message = FW_NONE;
    fabric->lanes[lane].front = packet;
    fabric->lanes[lane].ready = whole_flits + 1;
    FW_PUSH(fabric->arena, fabric->heads, lane);
}

/* An idle channel's last packets may still be in the router, and a message would wait behind them.
 */
static uint32_t roomiest_channel(const fw_fabric *fabric, uint32_t source, uint32_t kind,
                                 uint64_t idle) {
    uint32_t best = (uint32_t)__builtin_ctzll(idle);
    if (!(idle & (idle - 1)))
        return best;
    for (int64_t most = -1; idle; idle &= idle - 1) {
        uint32_t channel = (uint32_t)__builtin_ctzll(idle);
        uint32_t link = fabric->net.first_injection + source * fabric->net.channels + channel;
        const fw_lane *lanes =
            &fabric->lanes[lane_of(fabric, link, kind * fabric->routed_channels)];
        int64_t credits = 0;
        count_credits(fabric, link);
        for (uint32_t i = 0; i < fabric->routed_channels; i++)
            credits += lanes[i].credits;
        best = credits > most ? channel : best;
        most = FW_MAX(most, credits);
    }
    return best;
}

void fw_start_messages(fw_fabric *fabric) {
    uint32_t channels = fabric->net.channels;
    uint64_t all = UINT64_MAX >> (64 - channels);
    for (size_t i = 0; i < fabric->starters.count; i++) {
        uint32_t source = fabric->starters.items[i] / FW_MESSAGE_CLASSES;
        uint32_t kind = fabric->starters.items[i] % FW_MESSAGE_CLASSES;
        fw_outbox *outbox = &fabric->nodes[source].outboxes[kind];
        while (outbox->first != FW_NONE && outbox->busy_channels != all) {
            uint32_t idle = roomiest_channel(fabric, source, kind, all & ~outbox->busy_channels);
            uint32_t number = source * channels + idle;
            fw_channel *channel = &fabric->channels[kind][number];
            const fw_message *message = &fabric->messages.items[outbox->first];
            outbox->busy_channels |= UINT64_C(1) << idle;
            *channel = (fw_channel){message->token, outbox->first};
            outbox->first = message->next;
            cut_packet(fabric, channel, lane_of(fabric, fabric->net.link_count + number, kind),
                       kind);
        }
    }
    fabric->starters.count = 0;
}

void fw_channel_finished_packet(fw_fabric *fabric, uint32_t lane) {
    uint32_t number = link_of(fabric, lane) - fabric->net.link_count;
    uint32_t kind = channel_of(fabric, lane);
    fw_channel *channel = &fabric->channels[kind][number];
    if (channel->message != FW_NONE) {
        cut_packet(fabric, channel, lane, kind);
        return;
    }
    uint32_t source = number / fabric->net.channels;
    fw_outbox *outbox = &fabric->nodes[source].outboxes[kind];
    outbox->busy_channels &= ~(UINT64_C(1) << number % fabric->net.channels);
    if (outbox->first != FW_NONE)
        FW_PUSH(fabric->arena, fabric->starters, source * FW_MESSAGE_CLASSES + kind);
    FW_PUSH(fabric->arena, fabric->reports,
            (fw_report){.kind = FW_INJECTED, .source = source, .token = channel->token});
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
