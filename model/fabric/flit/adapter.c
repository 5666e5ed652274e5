/* Sending and receiving at a node's adapter (adapter.h). Each virtual network has an outbox of its
 * own, and a queue at each of the adapter's sources. */
#include "model/fabric/flit/adapter.h"

#include "model/fabric/flit/adapter_state.h"
#include "model/fabric/flit/credits.h"

fw_adapters *fw_adapters_create(const fw_fabric *fabric) {
    fw_adapters *adapters = FW_NEW(fabric->arena, fw_adapters, 1);
    adapters->networks = fw_virtual_networks(&fabric->config);
    size_t outboxes = (size_t)fabric->net.endpoints * adapters->networks;
    adapters->outboxes = FW_NEW(fabric->arena, fw_outbox, outboxes);
    adapters->senders = FW_NEW(fabric->arena, fw_sender, outboxes * host_channels(fabric));
    adapters->serials = FW_NEW(fabric->arena, uint32_t, fabric->net.endpoints);
    for (size_t i = 0; i < outboxes; i++)
        adapters->outboxes[i] = (fw_outbox){.control.first = FW_NONE, .others.first = FW_NONE};
    for (size_t i = 0; i < outboxes * host_channels(fabric); i++)
        adapters->senders[i].turns.first = FW_NONE;
    return adapters;
}

static fw_outbox *outbox_of(const fw_fabric *fabric, fw_outbox_name name) {
    return &fabric->adapters
                ->outboxes[(size_t)name.node * fabric->adapters->networks + name.network];
}

static uint32_t source_queue(const fw_fabric *fabric, fw_outbox_name name, uint32_t host_channel) {
    return index_of(fabric, fabric->first_source + name.node * host_channels(fabric) + host_channel,
                    name.network);
}

static fw_sender *sender_of(const fw_fabric *fabric, uint32_t queue) {
    size_t source = port_of(fabric, queue) - fabric->first_source;
    return &fabric->adapters
                ->senders[source * fabric->adapters->networks + channel_of(fabric, queue)];
}

static void push_message(const fw_fabric *fabric, fw_message_list *list, uint32_t index) {
    fw_message *messages = fabric->adapters->messages.items;
    *(list->first == FW_NONE ? &list->first : &messages[list->last].next) = index;
    messages[index].next = FW_NONE;
    list->last = index;
}

static uint32_t pop_message(const fw_fabric *fabric, fw_message_list *list) {
    uint32_t index = list->first;
    list->first = fabric->adapters->messages.items[index].next;
    return index;
}

void fw_flit_send(fw_fabric *fabric, const fw_outgoing *outgoing) {
    const fw_fabric_config *config = &fabric->config;
    fw_adapters *adapters = fabric->adapters;
    assert(outgoing->source < fabric->net.endpoints &&
           outgoing->destination < fabric->net.endpoints);
    assert(outgoing->traffic_class < fw_traffic_classes(config));
    fw_outbox_name name = {.node = outgoing->source, .network = outgoing->traffic_class};
    if (config->router.reply_channels)
        name.network = name.network * FW_MESSAGE_CLASSES + outgoing->kind;
    bool is_one_packet = outgoing->bytes <= config->payload;
    fw_outbox *box = outbox_of(fabric, name);
    fw_message_list *list = outgoing->is_control && is_one_packet ? &box->control : &box->others;
    uint32_t index = FW_TAKE(fabric->arena, adapters->messages);
    adapters->messages.items[index] = (fw_message){
        .token = outgoing->token,
        .unsent_bytes = outgoing->bytes,
        .created = outgoing->created,
        .destination = outgoing->destination,
        .serial = adapters->serials[name.node]++,
        .packets = is_one_packet ? 1 : (uint32_t)((outgoing->bytes - 1) / config->payload + 1)};
    if (list->first == FW_NONE)
        FW_PUSH(fabric->arena, fabric->starters, name);
    push_message(fabric, list, index);
}

static uint32_t cut_packet(fw_fabric *fabric, fw_outbox_name name, fw_message *m) {
    uint32_t payload = (uint32_t)FW_MIN(m->unsent_bytes, fabric->config.payload);
    uint32_t phits = fw_packet_phits(&fabric->config, payload);
    uint32_t whole_flits = (phits - 1) / flit_phits(fabric);
    uint32_t index = new_packet(fabric);
    fabric->labels.items[index] = (fw_packet_label){
        .token = m->token, .created = m->created, .packets = m->packets, .payload = payload};
    fabric->packets.items[index] =
        (fw_packet){.source = name.node,
                    .serial = m->serial,
                    .index = m->cut++,
                    .destination = m->destination,
                    .target = fw_net_router_of(&fabric->net, m->destination),
                    .flits = whole_flits + 1,
                    .tail_phits = phits - whole_flits * flit_phits(fabric),
                    .intermediate = FW_NONE,
                    .first_channel = (uint8_t)(name.network * fabric->routed_channels),
                    .coming = COMES_WHOLE,
                    .is_worm = fabric->config.switching == FW_WORMHOLE};
    m->unsent_bytes -= payload;
    return index;
}

/* Has a host channel send a message's next packet. Says whether more are left. */
static bool send_packet(fw_fabric *fabric, fw_outbox_name name, uint32_t host_channel,
                        uint32_t index) {
    fw_message *m = &fabric->adapters->messages.items[index];
    uint32_t queue = source_queue(fabric, name, host_channel);
    uint32_t packet = cut_packet(fabric, name, m);
    fw_sender *own = sender_of(fabric, queue);
    own->token = m->token;
    own->payload = fabric->labels.items[packet].payload;
    own->ends_message = m->unsent_bytes == 0;
    outbox_of(fabric, name)->sending |= UINT64_C(1) << host_channel;
    assert(fabric->queues[queue].packet == FW_NONE && fabric->queues[queue].ready == 0);
    put_at_front(fabric, queue, packet);
    fabric->queues[queue].ready = fabric->packets.items[packet].flits;
    FW_PUSH(fabric->arena, fabric->heads, queue);
    if (own->ends_message)
        FW_GIVE_BACK(fabric->arena, fabric->adapters->messages, index);
    return !own->ends_message;
}

/* Picks the idle host channel with the most credits. Another's last packets may still be in the
 * router, and a new message would wait behind them. */
static uint32_t roomiest_channel(fw_fabric *fabric, fw_outbox_name name, uint64_t idle) {
    uint32_t best = (uint32_t)__builtin_ctzll(idle);
    if (!(idle & (idle - 1)))
        return best;
    for (int64_t most = INT64_MIN; idle; idle &= idle - 1) {
        uint32_t host_channel = (uint32_t)__builtin_ctzll(idle);
        uint32_t link = fw_net_injection(&fabric->net, name.node) + host_channel;
        const fw_vc *vcs =
            &fabric->vcs[index_of(fabric, link, name.network * fabric->routed_channels)];
        int64_t credits = 0;
        count_credits(fabric, link);
        for (uint32_t i = 0; i < fabric->routed_channels; i++)
            credits += vcs[i].credits;
        best = credits > most ? host_channel : best;
        most = FW_MAX(most, credits);
    }
    return best;
}

/* The host channel on which a message can start: an idle one or, failing that, the first of those
 * with the fewest messages. FW_NONE if all have as many as they can interleave. */
static uint32_t channel_to_start_on(fw_fabric *fabric, fw_outbox_name name, uint64_t idle) {
    if (idle)
        return roomiest_channel(fabric, name, idle);
    uint32_t best = FW_NONE;
    uint32_t fewest = fw_interleave(&fabric->config);
    for (uint32_t host_channel = 0; fewest > 1 && host_channel < host_channels(fabric);
         host_channel++) {
        uint32_t messages = sender_of(fabric, source_queue(fabric, name, host_channel))->messages;
        best = messages < fewest ? host_channel : best;
        fewest = FW_MIN(fewest, messages);
    }
    return best;
}

/* A control message takes an idle host channel or, failing that, one that is between two packets of
 * another message. */
static void send_control_packets(fw_fabric *fabric, fw_outbox_name name, uint64_t all) {
    fw_outbox *box = outbox_of(fabric, name);
    while (box->control.first != FW_NONE && box->sending != all) {
        uint64_t ready = all & ~box->sending;
        uint64_t idle = ready & ~box->holding;
        uint32_t host_channel = roomiest_channel(fabric, name, idle ? idle : ready);
        sender_of(fabric, source_queue(fabric, name, host_channel))->messages++;
        send_packet(fabric, name, host_channel, pop_message(fabric, &box->control));
    }
}

static void send_other_packets(fw_fabric *fabric, fw_outbox_name name, uint64_t all) {
    fw_outbox *box = outbox_of(fabric, name);
    while (box->others.first != FW_NONE) {
        uint32_t host_channel =
            channel_to_start_on(fabric, name, all & ~(box->sending | box->holding));
        if (host_channel == FW_NONE)
            break;
        fw_sender *own = sender_of(fabric, source_queue(fabric, name, host_channel));
        box->holding |= UINT64_C(1) << host_channel;
        own->messages++;
        push_message(fabric, &own->turns, pop_message(fabric, &box->others));
    }
    for (uint64_t ready = box->holding & ~box->sending; ready; ready &= ready - 1) {
        uint32_t host_channel = (uint32_t)__builtin_ctzll(ready);
        fw_message_list *turns =
            &sender_of(fabric, source_queue(fabric, name, host_channel))->turns;
        uint32_t index = pop_message(fabric, turns);
        if (send_packet(fabric, name, host_channel, index))
            push_message(fabric, turns, index);
        else if (turns->first == FW_NONE)
            box->holding &= ~(UINT64_C(1) << host_channel);
    }
}

void fw_start_messages(fw_fabric *fabric) {
    uint64_t all = UINT64_MAX >> (64 - host_channels(fabric));
    for (size_t i = 0; i < fabric->starters.count; i++) {
        send_control_packets(fabric, fabric->starters.items[i], all);
        send_other_packets(fabric, fabric->starters.items[i], all);
    }
    fabric->starters.count = 0;
}

void fw_source_tail_left(fw_fabric *fabric, uint32_t queue) {
    uint32_t source = port_of(fabric, queue) - fabric->first_source;
    fw_outbox_name name = {.node = source / host_channels(fabric),
                           .network = channel_of(fabric, queue)};
    fw_outbox *box = outbox_of(fabric, name);
    fw_sender *own = sender_of(fabric, queue);
    own->messages -= own->ends_message;
    fabric->queues[queue].packet = FW_NONE;
    box->sending &= ~(UINT64_C(1) << source % host_channels(fabric));
    if (box->holding || box->others.first != FW_NONE || box->control.first != FW_NONE)
        FW_PUSH(fabric->arena, fabric->starters, name);
    if (own->ends_message)
        FW_PUSH(fabric->arena, fabric->reports,
                (fw_report){.kind = FW_INJECTED, .source = name.node, .token = own->token});
}

uint32_t fw_source_payload(const fw_fabric *fabric, uint32_t queue) {
    return sender_of(fabric, queue)->payload;
}

/* Counts one of a message's several packets, and returns whether it was the last to arrive. */
static bool completes_message(fw_fabric *fabric, const fw_packet *packet, uint32_t packets) {
    fw_map *awaited = &fabric->adapters->awaited;
    uint64_t key = fw_pair_key(packet->source, packet->serial);
    uint32_t *count = fw_map_entry(fabric->arena, awaited, key);
    *count = (*count == FW_NONE ? packets : *count) - 1;
    if (*count)
        return false;
    fw_map_remove(awaited, key);
    return true;
}

void fw_packet_arrived(fw_fabric *fabric, uint32_t index) {
    const fw_packet *packet = &fabric->packets.items[index];
    const fw_packet_label *label = &fabric->labels.items[index];
    bool complete = label->packets == 1 || completes_message(fabric, packet, label->packets);
    FW_PUSH(fabric->arena, fabric->reports,
            (fw_report){.kind = complete ? FW_DELIVERED : FW_ARRIVED,
                        .source = packet->source,
                        .token = label->token,
                        .index = packet->index,
                        .hops = packet->hops,
                        .created = label->created});
    FW_GIVE_BACK(fabric->arena, fabric->packets, index);
    fabric->busy_until = FW_MAX(fabric->busy_until, fabric->now);
}

static fw_message *find_turn(const fw_fabric *fabric, uint32_t source, uint64_t token) {
    const fw_adapters *adapters = fabric->adapters;
    size_t count = (size_t)host_channels(fabric) * adapters->networks;
    const fw_sender *senders = &adapters->senders[source * count];
    for (const fw_sender *own = senders; own < senders + count; own++)
        for (uint32_t i = own->turns.first; i != FW_NONE; i = adapters->messages.items[i].next)
            if (adapters->messages.items[i].token == token)
                return &adapters->messages.items[i];
    return NULL;
}

uint64_t fw_shorten_message(fw_fabric *fabric, uint32_t source, uint64_t token) {
    fw_message *m = find_turn(fabric, source, token);
    if (!m || !m->cut || m->unsent_bytes <= fabric->config.payload)
        return 0;
    uint64_t recalled = m->unsent_bytes - fabric->config.payload;
    uint32_t *count =
        fw_map_entry(fabric->arena, &fabric->adapters->awaited, fw_pair_key(source, m->serial));
    *count = (*count == FW_NONE ? m->packets : *count) - (m->packets - m->cut - 1);
    m->packets = m->cut + 1;
    m->unsent_bytes = fabric->config.payload;
    return recalled;
}
