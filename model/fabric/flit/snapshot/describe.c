/* Describes all the flit engine's records to a snapshot (model/base/snapshot.h), between two
 * rounds. A field that can affect a result must be noted here. Each packet is described where it is
 * found: in a queue, or in the event that carries it.
 *
 * Two kinds of counter would seldom recur, and are left out of the state while they have no effect.
 * The numbers of messages and packets are the keys of random draws, so a period must make no draw.
 * The ports' counts of tails say when they look for starving queues. No look can find one while
 * every queue moves within LONGEST_WAIT tails, and the ports' glances (starvation.h) show that. */
#include "model/fabric/flit/adapter_state.h"
#include "model/fabric/flit/starvation.h"
#include "model/fabric/flit/switch_request.h"
#include "model/fabric/flit/traffic_classes.h"

#include <string.h>

_Static_assert(sizeof(void *) != 8 ||
                   (sizeof(fw_vc) == 16 && sizeof(fw_queue) == 32 && sizeof(fw_queue_times) == 16 &&
                    sizeof(fw_switch_port) == 24 && sizeof(fw_voq) == 56 &&
                    sizeof(fw_input) == 48 && sizeof(fw_output) == 64 && sizeof(fw_packet) == 64 &&
                    sizeof(fw_packet_label) == 24 && sizeof(fw_vc_passes) == 16 &&
                    sizeof(fw_ejection) == 16 && sizeof(fw_router) == 16 &&
                    sizeof(fw_credit_run) == 32 && sizeof(fw_train_lane) == 64 &&
                    sizeof(fw_message) == 48 && sizeof(fw_outbox) == 32 && sizeof(fw_sender) == 32),
               "a new field must be described");

enum {
    DESCRIBED_FEATURES = SEVERAL_VCS | SPLIT_FLITS | WHOLE_PACKETS | STORING | TRAINS | ESCAPES |
                         VOQS | OUTPUT_BUFFERS | LANES | SHARED_BUFFER | CLASSES | AGES |
                         HELD_SWITCH | OTHER_MATCHING | VC_PASSES | LATE_FREES | SINK_CREDITS |
                         HOST_POOLS | BUS | LONG_LINKS | UNLIMITED_LINKS,
    /* A wait that no two glances see has at most two parts, at a period's end and at its start.
     * Each spans two gaps between glances, of which a jump may have doubled one. */
    LONGEST_WAIT = 6 * TAILS_A_GLANCE + FW_MOST_CROSSBAR_PORTS,
    COST_OF_EVENT = 24 /* in words, to list and sort it */
};

_Static_assert(MARK_UNMOVED << (FW_SNAPSHOTS - 1) <= UINT8_MAX, "each snapshot has a mark");

typedef struct {
    fw_fabric *fabric;
    fw_snapshot *s;
    bool may_starve; /* the counts of tails and the queues' marks are then state */
    size_t packets;  /* those described so far */
} walk;

static void end_list(const walk *w) {
    fw_note(w->s, UINT64_MAX);
}

/* A virtual output queue's index depends on its pool, so it goes by its buffer and output. */
static uint64_t name_of(const fw_fabric *fabric, uint32_t queue) {
    if (queue == FW_NONE || !is_voq(fabric, queue))
        return queue;
    return fw_pair_key(voq_of(fabric, queue)->buffer + 1, voq_of(fabric, queue)->output);
}

static void note_token(const walk *w, uint64_t token) {
    if (w->s->describe_token)
        w->s->describe_token(w->s->owner, w->s, token);
    else
        fw_note(w->s, token);
}

/* What is alive at a jump must be gone before ages are again compared with `youngest`. */
static void note_age(const walk *w, fw_time created) {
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

static void note_timetable(fw_snapshot *s, const fw_timetable *table) {
    fw_note_time(s, table->tail_end);
    fw_note_two(s, table->flits, table->count);
    for (const line *l = table->lines; l < table->lines + table->count; l++) {
        fw_note(s, (uint64_t)l->flit_time);
        fw_note_time(s, l->at[START]);
        fw_note_time(s, l->at[END]);
    }
}

static void describe_packet(walk *w, uint32_t index) {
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
        note_timetable(s, &w->fabric->trains->timetables.items[index]);
    fw_note_two(s, label->packets, label->payload);
    note_token(w, label->token);
    note_age(w, label->created);
    fw_note(s, packets_cut(w, packet, label->packets) - packet->index);
    packet->index = (uint32_t)fw_count(s, packet->index);
    packet->serial = count_serial(w, packet->source, packet->serial);
    if (label->packets != 1)
        await_packets(w, packet->source, packet->serial, 1);
}

static void describe_event(walk *w, uint32_t kind, uint64_t word) {
    fw_fabric *fabric = w->fabric;
    fw_note(w->s, kind);
    switch ((event_kind)kind) {
    case EVENT_HEAD:
        fw_note(w->s, buffer_in(word));
        describe_packet(w, (uint32_t)(word >> VC_BITS));
        break;
    case EVENT_DELIVER:
        describe_packet(w, (uint32_t)word);
        break;
    case EVENT_TAIL:
    case EVENT_LAST_FLIT:
    case EVENT_RETRY:
        fw_note(w->s, fabric->voqs ? name_of(fabric, (uint32_t)word) : word);
        break;
    case EVENT_TRAIN_FLIT: {
        const fw_uncoupling *train = fabric->trains->uncouplings[word];
        fw_note_two(w->s, train->buffer, train->next_flit);
        note_timetable(w->s, &train->table);
        break;
    }
    case EVENT_FLIT:
    case EVENT_FRONT:
    case EVENT_CREDIT:
    case EVENT_ROOM:
    case EVENT_WAKE:
    case EVENT_PIPE:
    case EVENT_FREE:
    case EVENT_PASS:
        fw_note(w->s, word);
    }
}

static bool may_name_voq(const fw_fabric *fabric, uint64_t kind) {
    return fabric->voqs && (kind == EVENT_TAIL || kind == EVENT_LAST_FLIT || kind == EVENT_RETRY);
}

/* The effects of an instant's events commute, except that a buffer's heads keep their order. */
static void rank_event(void *state, const fw_listed_event *event) {
    fw_fabric *fabric = state;
    uint64_t place = event->word;
    if (event->kind == EVENT_HEAD)
        place = buffer_in(place);
    else if (event->kind == EVENT_DELIVER)
        place = fabric->packets.items[place].destination;
    else if (may_name_voq(fabric, event->kind))
        place = name_of(fabric, (uint32_t)place);
    FW_PUSH(fabric->arena, fabric->ranked,
            (fw_ranked){.keys = {(uint64_t)event->time, event->kind, place, event->order},
                        .index = (uint32_t)(event->kind == EVENT_HEAD ? event->word >> VC_BITS
                                                                      : event->word)});
}

/* The word of an event that rank_event has listed. */
static uint64_t word_of(const fw_fabric *fabric, const fw_ranked *event) {
    uint64_t kind = event->keys[1];
    if (kind == EVENT_HEAD)
        return event->keys[2] | (uint64_t)event->index << VC_BITS;
    return kind == EVENT_DELIVER || may_name_voq(fabric, kind) ? event->index : event->keys[2];
}

static void describe_events(walk *w) {
    fw_fabric *fabric = w->fabric;
    fabric->ranked.count = 0;
    w->s->cost += fw_calendar_list(&fabric->calendar, rank_event, fabric);
    w->s->cost += COST_OF_EVENT * fabric->ranked.count;
    fw_note_two(w->s, (uint32_t)fabric->ranked.count, (uint32_t)fabric->countdowns.count);
    for (size_t i = 0; i < fabric->countdowns.count; i++) {
        fw_note(w->s, name_of(fabric, fabric->countdowns.items[i].queue));
        fw_note(w->s, fabric->countdowns.items[i].rounds);
    }
    if (w->s->holds)
        fw_sort_ranked(fabric);
    for (size_t i = 0; i < fabric->ranked.count && w->s->holds; i++) {
        const fw_ranked *event = &fabric->ranked.items[i];
        fw_note_time(w->s, (fw_time)event->keys[0]);
        describe_event(w, (uint32_t)event->keys[1], word_of(fabric, event));
    }
}

static void describe_pipe(walk *w, const fw_pipe *pipe) {
    for (size_t i = pipe->front; i < pipe->runs.count && w->s->holds; i++) {
        const fw_pipe_run *run = &pipe->runs.items[i];
        fw_note(w->s, run->count);
        fw_note_time(w->s, run->first);
        fw_note(w->s, run->count > 1 ? (uint64_t)run->period : 0);
        describe_event(w, run->kind, run->word);
    }
    end_list(w);
}

/* If nothing starves, a mark has no effect, and is gone once its queue has moved. So each queue
 * that a port could mark must move in a period, and a period must follow the jump. */
static void describe_marks(const walk *w, fw_queue *queue, bool can_be_marked) {
    fw_snapshot *s = w->s;
    uint8_t unmoved = (uint8_t)(MARK_UNMOVED << s->number);
    if (w->may_starve) {
        fw_note(s, queue->marks & MARKS_OF_LOOKS);
    } else if (can_be_marked && s->pass == FW_RECORDING) {
        queue->marks |= unmoved;
    } else if (can_be_marked && s->pass == FW_COMPARING) {
        fw_require(s, !(queue->marks & unmoved));
        s->spare = FW_MAX(s->spare, 1);
    } else if (s->pass == FW_SKIPPING) {
        queue->marks &= (uint8_t)~MARKS_OF_LOOKS;
    }
}

/* A packet's record goes on with its head, unless the tail takes it along. */
static bool has_record(const fw_fabric *fabric, const fw_queue *queue) {
    if (queue->at_head || (queue->left && has(fabric, STORING)))
        return true;
    return (queue->left || queue->keeps) &&
           port_of(fabric, queue->out) >= fabric->net.first_ejection;
}

static void describe_first_packet(walk *w, uint32_t index) {
    fw_fabric *fabric = w->fabric;
    fw_queue *queue = &fabric->queues[index];
    fw_note(w->s, queue->tail_phits);
    FW_NOTE_BYTES(w->s, queue->is_listed, queue->is_overdue, queue->at_head, queue->moves_whole,
                  queue->keeps, queue->keeps_all, queue->picks_late);
    describe_marks(w, queue, queue->left || (queue->at_head && is_voq(fabric, index)));
    if (by_age(fabric))
        note_age(w, fabric->queue_times[index].created);
    if (has(fabric, HELD_SWITCH) && !queue->at_head)
        fw_note_deadline(w->s, fabric->queue_times[index].flit_left_at);
    if (has_record(fabric, queue))
        describe_packet(w, queue->packet);
}

/* The `out` of a buffer that has virtual output queues is described with those. */
static void describe_queue(walk *w, uint32_t index) {
    fw_fabric *fabric = w->fabric;
    const fw_queue *queue = &fabric->queues[index];
    bool only_receives = !is_voq(fabric, index) && input_has_voqs(fabric, port_of(fabric, index));
    fw_note(w->s, only_receives ? 0 : queue->out);
    FW_NOTE_BYTES(w->s, queue->packet != FW_NONE, queue->last != FW_NONE);
    fw_note_two(w->s, queue->ready, queue->left);
    if (queue->packet != FW_NONE)
        describe_first_packet(w, index);
    else if (port_of(fabric, index) < fabric->first_source)
        fw_note_deadline(w->s, queue->next_head_at);
    if (queue->last == FW_NONE)
        return;
    uint32_t packet = queue->last;
    do
        describe_packet(w, packet = fabric->packets.items[packet].next);
    while (packet != queue->last && w->s->holds);
    end_list(w);
}

static void describe_voq(walk *w, uint32_t index) {
    const fw_voq *place = voq_of(w->fabric, index);
    fw_note(w->s, name_of(w->fabric, index));
    fw_note_two(w->s, place->needs.allowed, place->needs.adaptive);
    fw_note(w->s, place->needs.size);
    FW_NOTE_BYTES(w->s, place->lacks_channel, w->fabric->queues[place->buffer].out == index);
    describe_queue(w, index);
}

/* Under oldest-first, a port that forwards anything must look once more to set `youngest` right. */
static void describe_tails(const walk *w, side at, uint32_t port, uint16_t *tails) {
    fw_snapshot *s = w->s;
    uint64_t limit = w->fabric->starvation_limit;
    if (w->may_starve) {
        fw_time youngest = by_age(w->fabric) ? w->fabric->youngest[at][port] : 0;
        fw_note_two(s, *tails, youngest > 0);
        if (youngest > 0)
            note_age(w, youngest);
        return;
    }
    uint64_t growth = fw_growth(s, *tails);
    if (!growth)
        return;
    growth = (growth + limit) % limit;
    *tails = (uint16_t)((*tails + s->periods % limit * growth) % limit);
    if (by_age(w->fabric))
        s->spare = FW_MAX(s->spare, limit / growth + 2);
}

static void describe_lanes(const walk *w, side at, uint32_t port) {
    for (uint32_t lane = 0; lane < lanes_at(w->fabric, at); lane++) {
        const fw_switch_port *own = lane_of(w->fabric, at, port, lane);
        fw_note_deadline(w->s, own->free_at);
        fw_note_two(w->s, own->next_turn, own->overdue);
        FW_NOTE_BYTES(w->s, own->next_channel, own->keepers, own->is_alarmed);
    }
}

static bool is_unused(const fw_queue *queue) {
    return queue->out == FW_NONE && queue->packet == FW_NONE && queue->last == FW_NONE &&
           !queue->ready;
}

static void describe_input(walk *w, uint32_t input) {
    fw_fabric *fabric = w->fabric;
    fw_input *in = &fabric->inputs[input];
    describe_lanes(w, IN, input);
    describe_tails(w, IN, input, &in->tails);
    fw_note_deadline(w->s, in->whole_at);
    fw_note_two(w->s, in->whole_at > fabric->now ? in->unfinished : 0, in->is_wanted);
    w->s->cost += fabric->config.virtual_channels;
    for (uint32_t channel = 0; channel < fabric->config.virtual_channels; channel++) {
        if (is_unused(&fabric->queues[index_of(fabric, input, channel)]))
            continue;
        fw_note(w->s, channel);
        describe_queue(w, index_of(fabric, input, channel));
    }
    if (input_has_voqs(fabric, input))
        FOR_EACH_QUEUE (queue, fabric, IN, input)
            describe_voq(w, queue);
    end_list(w);
}

static void describe_credit_runs(const walk *w, uint32_t output) {
    fw_fabric *fabric = w->fabric;
    for (uint32_t lane = 0; lane < lanes_at(fabric, IN); lane++) {
        const fw_credit_run *run = &train_lane(fabric, output, lane)->run;
        while (run && run->count) {
            fw_note_two(w->s, lane, run->channel);
            fw_note_two(w->s, run->gap, run->count);
            fw_note_time(w->s, run->first);
            fw_note_time(w->s, run->last);
            run = run->next ? &fabric->trains->later_runs.items[run->next - 1] : NULL;
        }
    }
    end_list(w);
}

static void describe_vcs(const walk *w, uint32_t output) {
    fw_fabric *fabric = w->fabric;
    int32_t all = output < fabric->first_uncredited ? timing_of(fabric, output)->buffer : INT32_MAX;
    count_credits(fabric, output);
    w->s->cost += fabric->config.virtual_channels;
    for (uint32_t channel = 0; channel < fabric->config.virtual_channels; channel++) {
        uint32_t index = index_of(fabric, output, channel);
        const fw_vc *vc = &fabric->vcs[index];
        uint32_t next_holder = fabric->next_holder ? fabric->next_holder[index] : 0;
        if (vc->credits == all && vc->wake_at == INT32_MAX && vc->owner == FW_NONE &&
            !vc->is_draining && !next_holder)
            continue;
        fw_note_two(w->s, channel << 1 | vc->is_draining, next_holder);
        fw_note_two(w->s, (uint32_t)vc->credits, (uint32_t)vc->wake_at);
        fw_note(w->s, name_of(fabric, vc->owner));
    }
    end_list(w);
    if (has(fabric, TRAINS))
        describe_credit_runs(w, output);
}

static void describe_optional_output(const walk *w, uint32_t link) {
    fw_fabric *fabric = w->fabric;
    for (uint32_t i = 0; fabric->output_buffers && i <= lanes_at(fabric, OUT); i++)
        fw_note_deadline(w->s, buffer_empty_at(fabric, link)[i]);
    if (fabric->passes) {
        fw_note_deadline(w->s, fabric->passes[link].next_pass);
        fw_note(w->s, fabric->passes[link].alarmed);
    }
    if (is_shared_ejection(fabric, link)) {
        const fw_ejection *ejection = &fabric->ejections[link - fabric->net.first_ejection];
        fw_note_deadline(w->s, ejection->drained_at);
        fw_note(w->s, ejection->packets);
    }
    for (uint32_t i = 0; fabric->classes && i < fw_traffic_classes(&fabric->config); i++)
        fw_note(w->s, fw_class_leads(fabric, link)[i]);
    if (lists_voqs(fabric, OUT, link))
        FOR_EACH_QUEUE (queue, fabric, OUT, link)
            fw_note(w->s, name_of(fabric, queue));
}

static void describe_output(const walk *w, uint32_t link) {
    fw_fabric *fabric = w->fabric;
    fw_output *out = &fabric->outputs[link];
    out->phits = fw_count(w->s, out->phits);
    describe_lanes(w, OUT, link);
    describe_tails(w, OUT, link, &out->tails);
    fw_note(w->s, (uint64_t)out->backlog);
    fw_note(w->s, out->free_channels);
    FW_NOTE_BYTES(w->s, out->next_lane, out->is_wanted);
    for (uint32_t queue = out->last_waiter; queue != FW_NONE;) {
        queue = fabric->queues[queue].next_waiter;
        fw_note(w->s, name_of(fabric, queue));
        queue = queue == out->last_waiter ? FW_NONE : queue;
    }
    end_list(w);
    describe_optional_output(w, link);
    describe_vcs(w, link);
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
    note_age(w, m->created);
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

static void describe_adapter(const walk *w, uint32_t node) {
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

static void describe_network(walk *w) {
    fw_fabric *fabric = w->fabric;
    const fw_net *net = &fabric->net;
    fw_snapshot *s = w->s;
    for (size_t pipe = 0; pipe < fabric->pipes.count && s->holds; pipe++)
        describe_pipe(w, &fabric->pipes.items[pipe]);
    for (uint32_t input = 0; input < port_of(fabric, fabric->first_voq) && s->holds; input++)
        describe_input(w, input);
    for (uint32_t link = 0; link < net->link_count && s->holds; link++)
        if (net->links[link].type != FW_NONE)
            describe_output(w, link);
    for (uint32_t router = 0; fabric->routers && router < net->routers && s->holds; router++)
        fw_note(s, fabric->routers[router].next_turn);
    for (uint32_t node = 0; fabric->bus_free_at && node < fw_net_node_count(net) && s->holds;
         node++)
        fw_note_deadline(s, fabric->bus_free_at[node]);
    for (uint32_t node = 0; node < net->endpoints && s->holds; node++)
        describe_adapter(w, node);
}

void fw_flit_describe(fw_fabric *fabric, fw_snapshot *s) {
    assert(s->now == fabric->now);
    fw_map *awaited = &fabric->adapters->awaited;
    fw_time next = fw_fabric_next_time(fabric);
    walk w = {.fabric = fabric,
              .s = s,
              .may_starve = fabric->has_long_waits || fabric->starvation_limit < LONGEST_WAIT};
    /* An added routing may keep state of its own. */
    fw_require(s, !(fabric->features & ~(unsigned)DESCRIBED_FEATURES) &&
                      !fabric->config.routing->start);
    fabric->glances = true;
    fw_note(s, fabric->draws);
    fw_note_two(s, w.may_starve, (uint32_t)FW_IN_USE(fabric->packets));
    fw_note(s, FW_IN_USE(fabric->adapters->messages));
    fw_note(s, next == FW_NEVER ? UINT64_MAX : (uint64_t)(next - s->now));
    if (!s->holds)
        return;
    if (s->pass == FW_SKIPPING && awaited->count) {
        memset(awaited->slots, 0, awaited->capacity * sizeof *awaited->slots);
        awaited->count = 0;
    }
    if (has(fabric, TRAINS))
        fw_note_deadline(s, fabric->trains->last_home);
    fabric->flit_hops = fw_count(s, fabric->flit_hops);
    fabric->skipped += (fw_time)s->periods * s->period;
    describe_events(&w);
    describe_network(&w);
    fw_require(s, w.packets == FW_IN_USE(fabric->packets));
}
