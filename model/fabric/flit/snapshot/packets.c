/* Describes to a snapshot the packets on their way, and the messages that adapters have yet to cut.
 */
#include "model/fabric/flit/adapter_state.h"
#include "model/fabric/flit/snapshot/walk.h"

static void note_token(const walk *w, uint64_t token) {
    if (w->s->describe_token)
        w->s->describe_token(w->s->owner, w->s, token);
    else
        fw_note(w->s, token);
}

/* What is alive at a jump must be gone before ages are again compared with `youngest`. */
void fw_note_age(const walk *w, fw_time created) {
    fw_snapshot *s = w->s;
    if (!by_age(w->fabric))
        return;
    fw_time age = s->host_now - created;
    fw_note(s, (uint64_t)(s->describe_token ? age : created));
    if (s->describe_token && s->period && !w->may_starve)
        s->spare = FW_MAX(s->spare, (uint64_t)(age / s->period) + 1);
}

static uint32_t count_serial(const walk *w, uint32_t source, uint32_t serial) {
    fw_note(w->s, w->fabric->adapters->serials[source] - serial);
    return (uint32_t)fw_count(w->s, serial);
}

/* A jump changes the keys and the counts of `awaited`, so it is made anew. */
static void await_packets(const walk *w, uint32_t source, uint32_t serial, uint32_t packets) {
    if (w->s->pass != FW_SKIPPING)
        return;
    uint32_t *count =
        fw_map_entry(w->fabric->arena, &w->fabric->adapters->awaited, fw_pair_key(source, serial));
    *count = (*count == FW_NONE ? 0 : *count) + packets;
}

/* How many packets have been cut from a packet's message. */
static uint32_t packets_cut(const walk *w, const fw_packet *packet, uint32_t all) {
    const fw_adapters *adapters = w->fabric->adapters;
    const fw_message *messages = adapters->messages.items;
    size_t count = (size_t)host_channels(w->fabric) * adapters->networks;
    const fw_sender *senders = &adapters->senders[packet->source * count];
    for (const fw_sender *own = senders; own < senders + count; own++)
        for (uint32_t i = own->turns.first; i != FW_NONE; i = messages[i].next, w->s->cost++)
            if (messages[i].serial == packet->serial)
                return messages[i].cut;
    return all;
}

void fw_note_timetable(fw_snapshot *s, const fw_timetable *table) {
    fw_note_time(s, table->tail_end);
    fw_note_two(s, table->flits, table->count);
    for (const line *l = table->lines; l < table->lines + table->count; l++) {
        fw_note(s, (uint64_t)l->flit_time);
        fw_note_time(s, l->at[START]);
        fw_note_time(s, l->at[END]);
    }
}

void fw_describe_packet(walk *w, uint32_t index) {
    fw_snapshot *s = w->s;
    fw_packet *packet = &w->fabric->packets.items[index];
    const fw_packet_label *label = &w->fabric->labels.items[index];
    w->packets++;
    fw_note_two(s, packet->source, packet->destination);
    fw_note_two(s, packet->flits, packet->tail_phits);
    fw_note_two(s, packet->route_state, packet->hops);
    fw_note_two(s, packet->allowed, packet->adaptive);
    fw_note(s, packet->intermediate);
    FW_NOTE_BYTES(s, packet->first_channel, packet->coming, packet->is_worm, packet->has_reserved);
    if (packet->coming == COMES_BY_FLITS)
        fw_note_deadline(s, packet->time);
    else if (packet->coming == COMES_AS_TRAIN)
        fw_note_time(s, packet->time);
    else if (packet->coming == COMES_BY_TIMETABLE)
        fw_note_timetable(s, &w->fabric->trains->timetables.items[index]);
    fw_note_two(s, label->packets, label->payload);
    note_token(w, label->token);
    fw_note_age(w, label->created);
    fw_note(s, packets_cut(w, packet, label->packets) - packet->index);
    packet->index = (uint32_t)fw_count(s, packet->index);
    packet->serial = count_serial(w, packet->source, packet->serial);
    if (label->packets != 1)
        await_packets(w, packet->source, packet->serial, 1);
}

/* A period may cut any of a message's packets but the last. */
static void describe_message(const walk *w, uint32_t node, fw_message *m) {
    fw_snapshot *s = w->s;
    uint32_t payload = w->fabric->config.payload;
    uint64_t full_packets = m->unsent_bytes ? (m->unsent_bytes - 1) / payload : 0;
    fw_require(s, full_packets + m->cut < FW_NONE - 1);
    fw_note_two(s, m->destination, m->packets);
    fw_note(s, m->unsent_bytes + (uint64_t)m->cut * payload);
    if (s->describe_token)
        fw_note(s, m->cut);
    note_token(w, m->token);
    fw_note_age(w, m->created);
    uint32_t cut = (uint32_t)fw_count_within(s, m->cut, full_packets);
    m->unsent_bytes -= (uint64_t)(cut - m->cut) * payload;
    m->cut = cut;
    m->serial = count_serial(w, node, m->serial);
    if (m->cut)
        await_packets(w, node, m->serial, m->packets - m->cut);
}

static void describe_messages(const walk *w, uint32_t node, fw_message_list list) {
    fw_message *messages = w->fabric->adapters->messages.items;
    for (uint32_t i = list.first; i != FW_NONE && w->s->holds; i = messages[i].next)
        describe_message(w, node, &messages[i]);
    end_list(w);
}

void fw_describe_adapter(const walk *w, uint32_t node) {
    const fw_adapters *adapters = w->fabric->adapters;
    uint32_t channels = host_channels(w->fabric);
    for (uint32_t network = 0; network < adapters->networks; network++) {
        const fw_outbox *box = &adapters->outboxes[(size_t)node * adapters->networks + network];
        fw_note(w->s, box->sending);
        fw_note(w->s, box->holding);
        describe_messages(w, node, box->control);
        describe_messages(w, node, box->others);
        for (uint32_t channel = 0; channel < channels; channel++) {
            const fw_sender *own =
                &adapters
                     ->senders[((size_t)node * channels + channel) * adapters->networks + network];
            bool is_sending = box->sending >> channel & 1;
            fw_note_two(w->s, own->messages,
                        is_sending ? own->payload << 1 | own->ends_message : 0);
            if (is_sending && own->ends_message)
                note_token(w, own->token);
            describe_messages(w, node, own->turns);
        }
    }
    if (!w->s->describe_token)
        fw_note(w->s, adapters->serials[node]);
    adapters->serials[node] = (uint32_t)fw_count(w->s, adapters->serials[node]);
}
