/* Describes the processors, the transport and the carrier to a snapshot (model/base/snapshot.h). A
 * field that can affect a result must be noted here, or rule the jump out. Each envelope is
 * described where it is first met. */
#include "model/host/jumps/jumps.h"

_Static_assert(sizeof(void *) != 8 ||
                   (sizeof(fw_rank_state) == 88 && sizeof(fw_rank_account) == 64 &&
                    sizeof(fw_envelope) == 72 && sizeof(fw_outgoing) == 48 &&
                    sizeof(fw_connected_message) == 72 && sizeof(fw_host_adapters) == 240 &&
                    sizeof(fw_carrier) == 528 && sizeof(fw_transport) == 1184),
               "a new field must be described");

enum { ENVELOPE, SPLIT_LEG, CONNECTED_MESSAGE };
enum { COST_OF_SORTING = 16 }; /* in words, for each entry */

static void describe_request(const fw_jumper *j, fw_snapshot *s, uint32_t request) {
    const fw_driver *driver = j->host->transport.driver;
    driver->describe_request(driver->state, request, s);
}

static void describe_message(fw_jumper *j, fw_snapshot *s, uint32_t index) {
    if (!fw_meet(s, ENVELOPE, index))
        return;
    const fw_envelope *m = &j->host->transport.matching.envelopes.items[index];
    j->envelopes++;
    fw_require(s, !m->data);
    fw_note(s, m->bytes);
    fw_note_two(s, m->source, m->destination);
    fw_note_two(s, m->tag, m->communicator);
    fw_note_two(s, m->repeats, m->held);
    FW_NOTE_BYTES(s, m->leg, m->manner, m->is_buffered, m->in_series);
    FW_NOTE_BYTES(s, m->arrived, m->unexpected, m->is_withdrawn, m->is_one_of_many, m->has_closed);
    if (!m->has_closed)
        describe_request(j, s, m->send_request);
    describe_request(j, s, m->receive_request);
}

static void describe_outgoing(fw_jumper *j, fw_snapshot *s, const fw_outgoing *message) {
    fw_note_two(s, message->source, message->destination);
    fw_note(s, message->bytes);
    fw_note_two(s, message->traffic_class, message->kind << 1 | message->is_control);
    fw_describe_token(j, s, message->token);
}

/* Until a message has left, those behind it on its connection wait for it. */
static void describe_connection(fw_jumper *j, fw_snapshot *s, uint32_t index) {
    const fw_host_adapters *adapters = &j->host->transport.carrier.adapters;
    while (index != FW_NONE && fw_meet(s, CONNECTED_MESSAGE, index)) {
        const fw_connected_message *own = &adapters->connected.items[index];
        describe_outgoing(j, s, &own->message);
        index = own->reports == 2 ? own->next : FW_NONE;
        fw_note_two(s, own->reports, index == FW_NONE);
    }
}

void fw_describe_token(void *jumper, fw_snapshot *s, uint64_t token) {
    fw_jumper *j = jumper;
    uint32_t index = (uint32_t)token;
    if (token & FW_CONNECTED_TOKEN) {
        describe_connection(j, s, index);
    } else if (!(token & FW_SPLIT_TOKEN)) {
        describe_message(j, s, index);
    } else if (fw_meet(s, SPLIT_LEG, index)) {
        const fw_split_leg *leg = &j->host->transport.carrier.split.items[index];
        fw_note_two(s, leg->to_leave, leg->to_arrive);
        describe_message(j, s, (uint32_t)leg->token);
    }
}

static void describe_messages(fw_jumper *j, fw_snapshot *s, fw_envelopes list) {
    const fw_envelope *all = j->host->transport.matching.envelopes.items;
    for (uint32_t i = list.first; i != FW_NONE && s->holds; i = all[i].next)
        describe_message(j, s, i);
    fw_note(s, UINT64_MAX);
}

static void sort(fw_snapshot *s, fw_heap *heap) {
    fw_note(s, heap->count);
    s->cost += COST_OF_SORTING * heap->count;
    if (s->holds)
        fw_heap_sort(heap);
}

/* A pair's unexpected messages are described with their rank's. */
static void describe_pairs(fw_jumper *j, fw_snapshot *s) {
    const fw_matching *matching = &j->host->transport.matching;
    const fw_envelope *all = matching->envelopes.items;
    j->sorted.count = 0;
    s->cost += matching->pairs.state.count;
    for (size_t i = 0; i < matching->pairs.state.count; i++) {
        const fw_pair *pair = &matching->pairs.items[i];
        uint32_t any = FW_MIN(pair->in_flight.first, pair->posted.first);
        if (any != FW_NONE)
            fw_heap_push(
                s->arena, &j->sorted,
                (fw_entry){(fw_time)fw_pair_key(all[any].destination, all[any].source), i});
    }
    sort(s, &j->sorted);
    for (size_t n = 0; n < j->sorted.count && s->holds; n++) {
        const fw_pair *pair = &matching->pairs.items[j->sorted.items[n].order];
        fw_note(s, (uint64_t)j->sorted.items[n].time);
        for (uint32_t i = pair->posted.first; i != FW_NONE; i = all[i].next, j->envelopes++) {
            fw_note_two(s, all[i].communicator, all[i].tag);
            describe_request(j, s, all[i].receive_request);
        }
        fw_note(s, UINT64_MAX);
        describe_messages(j, s, pair->in_flight);
    }
}

static void describe_account(fw_snapshot *s, fw_rank_account *account) {
    account->computing = (fw_time)fw_count(s, (uint64_t)account->computing);
    account->overhead = (fw_time)fw_count(s, (uint64_t)account->overhead);
    account->messages = fw_count(s, account->messages);
    account->bytes = fw_count(s, account->bytes);
    account->messages_done = fw_count(s, account->messages_done);
    account->bytes_received = fw_count(s, account->bytes_received);
    account->bytes_fetched = fw_count(s, account->bytes_fetched);
}

static void describe_processor(fw_jumper *j, fw_snapshot *s, uint32_t rank) {
    const fw_rank_state *state = &j->host->ranks[rank];
    fw_note(s, state->phase);
    fw_note_deadline(s, state->busy_until);
    fw_note_deadline(s, state->alarm);
    if (state->phase == SENDING) {
        fw_note_operation(s, &state->instruction.operation);
        fw_note_two(s, state->instruction.repeats.count, state->instruction.repeats.in_series);
        describe_request(j, s, state->instruction.operation.request);
    } else if (state->phase == RECEIVING) {
        describe_message(j, s, state->message);
    }
    describe_account(s, &j->host->accounts[rank]);
}

static void describe_mailbox(fw_jumper *j, fw_snapshot *s, uint32_t rank) {
    const fw_transport *t = &j->host->transport;
    const fw_envelope *all = t->matching.envelopes.items;
    describe_messages(j, s, t->ready[rank]);
    for (uint32_t i = t->matching.mailboxes[rank].unexpected.first; i != FW_NONE && s->holds;
         i = all[i].later)
        describe_message(j, s, i);
    fw_note(s, UINT64_MAX);
    if (t->buffers) {
        fw_note(s, t->buffers[rank].bytes);
        fw_note(s, t->buffers[rank].messages);
    }
}

static void describe_alarms(fw_jumper *j, fw_snapshot *s) {
    fw_transport *t = &j->host->transport;
    j->sorted.count = 0;
    fw_agenda_list(s->arena, &j->host->due, &j->sorted);
    sort(s, &j->sorted);
    for (size_t i = 0; i < j->sorted.count && s->holds; i++) {
        fw_note_time(s, j->sorted.items[i].time);
        fw_note(s, j->sorted.items[i].order);
    }
    sort(s, &t->alarms);
    for (size_t i = 0; i < t->alarms.count && s->holds; i++) {
        fw_note_time(s, t->alarms.items[i].time);
        describe_message(j, s, (uint32_t)t->alarms.items[i].order);
    }
}

/* A turn is taken modulo the number of a rank's adapters, which faults may lower. */
static void describe_turn(const fw_transport *t, fw_snapshot *s, uint32_t *turn) {
    const fw_host_adapters *adapters = &t->carrier.adapters;
    uint32_t most = FW_MIN(fw_channels_of_a_rank(&t->costs->settings), adapters->each);
    for (uint32_t count = adapters->net->lost_endpoints ? 1 : most; count <= most; count++)
        fw_note(s, *turn % count);
    *turn = (uint32_t)fw_count_within(s, *turn, UINT32_MAX - adapters->each - *turn);
}

static void describe_adapters(fw_jumper *j, fw_snapshot *s) {
    fw_transport *t = &j->host->transport;
    fw_host_adapters *a = &t->carrier.adapters;
    for (uint32_t rank = 0; a->bindings && rank < t->driver->ranks && s->holds; rank++)
        describe_turn(t, s, &a->bindings[rank].turn);
    fw_note_two(s, a->free_at != NULL, a->data_free_at != NULL);
    for (uint32_t i = 0; a->free_at && i < a->net->endpoints && s->holds; i++)
        fw_note_deadline(s, a->free_at[i]);
    for (uint32_t i = 0; a->data_free_at && i < a->net->endpoints && s->holds; i++)
        fw_note_deadline(s, a->data_free_at[i]);
    sort(s, &a->releases);
    for (size_t i = 0; i < a->releases.count && s->holds; i++) {
        fw_note_time(s, a->releases.items[i].time);
        describe_outgoing(j, s, &a->held.items[(uint32_t)a->releases.items[i].order]);
    }
}

void fw_describe_fabric(void *jumper, fw_snapshot *s) {
    fw_carrier *carrier = &((fw_jumper *)jumper)->host->transport.carrier;
    s->host_now = carrier->now;
    s->now = carrier->now - carrier->fabric_lag;
    fw_engine_of(carrier->fabric)->describe(carrier->fabric, s);
}

/* Forwarding in software, relays, atomic operations and probes are not described. In a limited
 * buffer, the order of a split leg's reports could decide whether it overflows. */
static bool can_be_described(const fw_transport *t) {
    const fw_carrier *c = &t->carrier;
    return !c->forwarder && !c->relayed.state.count && !t->atomics_free_at && !t->is_probing &&
           !(t->buffers && c->split.state.count);
}

/* Receives from any source, and those in an index, are not met, and so rule the jump out. */
void fw_describe_run(void *jumper, fw_snapshot *s) {
    fw_jumper *j = jumper;
    fw_transport *t = &j->host->transport;
    const fw_driver *driver = t->driver;
    s->now = t->now;
    j->envelopes = 0;
    fw_require(s, can_be_described(t));
    fw_note(s, fw_ties(j));
    fw_note_two(s, (uint32_t)FW_IN_USE(t->matching.envelopes), t->carrier.memory != NULL);
    for (uint32_t rank = 0; rank < driver->ranks && s->holds; rank++) {
        describe_processor(j, s, rank);
        describe_mailbox(j, s, rank);
    }
    if (s->holds)
        driver->describe(driver->state, (fw_loop_level)s->number, s);
    if (s->holds)
        describe_alarms(j, s);
    if (s->holds)
        describe_pairs(j, s);
    if (s->holds)
        describe_adapters(j, s);
    if (s->holds && t->carrier.memory)
        fw_memory_describe(t->carrier.memory, s);
    if (s->holds)
        fw_describe_fabric(j, s);
    fw_require(s, j->envelopes == FW_IN_USE(t->matching.envelopes));
}
