/* Matching. Queues are kept for each pair of ranks, so that a search passes over no other's. */
#include "model/host/matching.h"

/* An envelope in a list, and the one before it. */
typedef struct {
    fw_envelopes *list;
    uint32_t before, index;
} place;

void fw_matching_init(fw_matching *matching, fw_arena *arena, uint32_t ranks) {
    *matching = (fw_matching){
        .arena = arena, .mailboxes = FW_NEW(arena, fw_mailbox, ranks), .matched = FW_NO_ENVELOPES};
    for (uint32_t rank = 0; rank < ranks; rank++)
        matching->mailboxes[rank] = (fw_mailbox){FW_NO_ENVELOPES, FW_NO_ENVELOPES};
}

static fw_envelope *at(const fw_matching *matching, uint32_t index) {
    return &matching->envelopes.items[index];
}

void fw_envelopes_append(fw_matching *matching, fw_envelopes *list, uint32_t index) {
    at(matching, index)->next = FW_NONE;
    *(list->first == FW_NONE ? &list->first : &at(matching, list->last)->next) = index;
    list->last = index;
}

static uint32_t take_out(fw_matching *matching, place found) {
    *(found.before == FW_NONE ? &found.list->first : &at(matching, found.before)->next) =
        at(matching, found.index)->next;
    if (found.list->last == found.index)
        found.list->last = found.before;
    return found.index;
}

uint32_t fw_envelopes_take(fw_matching *matching, fw_envelopes *list) {
    return take_out(matching, (place){list, FW_NONE, list->first});
}

/* One is a message and the other a receive, either way round. */
static bool fit(const fw_envelope *a, const fw_envelope *b) {
    return a->communicator == b->communicator &&
           (a->tag == b->tag || a->tag == FW_ANY || b->tag == FW_ANY);
}

static place first_fit(const fw_matching *matching, fw_envelopes *list, const fw_envelope *other) {
    place found = {list, FW_NONE, list->first};
    while (found.index != FW_NONE && !fit(at(matching, found.index), other))
        found = (place){list, found.index, at(matching, found.index)->next};
    return found;
}

/* Its index, or FW_NONE. */
static inline uint32_t find_pair(const fw_matching *matching, uint32_t source,
                                 uint32_t destination) {
    const fw_mailbox *mailbox = &matching->mailboxes[destination];
    for (uint32_t i = 0; i < mailbox->near_count; i++)
        if (mailbox->near[i].source == source)
            return mailbox->near[i].pair;
    return mailbox->far_count ? fw_map_get(&matching->pair_of, fw_pair_key(source, destination))
                              : FW_NONE;
}

static fw_pair *open_pair(fw_matching *matching, uint32_t source, uint32_t destination) {
    uint32_t index = find_pair(matching, source, destination);
    if (index != FW_NONE)
        return &matching->pairs.items[index];
    index = FW_TAKE(matching->arena, matching->pairs);
    fw_mailbox *mailbox = &matching->mailboxes[destination];
    if (mailbox->near_count < FW_NEAR_PAIRS) {
        mailbox->near[mailbox->near_count].source = source;
        mailbox->near[mailbox->near_count++].pair = index;
    } else {
        *fw_map_entry(matching->arena, &matching->pair_of, fw_pair_key(source, destination)) =
            index;
        mailbox->far_count++;
    }
    matching->pairs.items[index] = (fw_pair){FW_NO_ENVELOPES, FW_NO_ENVELOPES, FW_NO_ENVELOPES};
    return &matching->pairs.items[index];
}

static void close_if_idle(fw_matching *matching, const fw_pair *pair, uint32_t source,
                          uint32_t destination) {
    if (pair->in_flight.first != FW_NONE || pair->unexpected.first != FW_NONE ||
        pair->posted.first != FW_NONE)
        return;
    FW_GIVE_BACK(matching->arena, matching->pairs, (uint32_t)(pair - matching->pairs.items));
    fw_mailbox *mailbox = &matching->mailboxes[destination];
    for (uint32_t i = 0; i < mailbox->near_count; i++) {
        if (mailbox->near[i].source == source) {
            mailbox->near[i] = mailbox->near[--mailbox->near_count];
            return;
        }
    }
    fw_map_remove(&matching->pair_of, fw_pair_key(source, destination));
    mailbox->far_count--;
}

static inline uint32_t store(fw_matching *matching, fw_envelope envelope) {
    uint32_t index = FW_TAKE(matching->arena, matching->envelopes);
    *at(matching, index) = envelope;
    return index;
}

uint32_t fw_matching_wrap(fw_matching *matching, uint32_t rank, const fw_operation *transfer) {
    return store(matching, (fw_envelope){transfer->bytes, transfer->data, rank, transfer->peer,
                                         transfer->tag, transfer->communicator, transfer->request});
}

void fw_matching_send(fw_matching *matching, uint32_t envelope) {
    fw_envelope *message = at(matching, envelope);
    fw_pair *pair = open_pair(matching, message->source, message->destination);
    message->pair = (uint32_t)(pair - matching->pairs.items);
    fw_envelopes_append(matching, &pair->in_flight, envelope);
}

static void keep_unexpected(fw_matching *matching, fw_pair *pair, uint32_t index) {
    fw_envelope *message = at(matching, index);
    fw_envelopes *all = &matching->mailboxes[message->destination].unexpected;
    fw_envelopes_append(matching, &pair->unexpected, index);
    message->unexpected = true;
    message->earlier = all->last;
    message->later = FW_NONE;
    *(all->last == FW_NONE ? &all->first : &at(matching, all->last)->later) = index;
    all->last = index;
}

static void match_unexpected(fw_matching *matching, place found, uint32_t request) {
    fw_envelope *message = at(matching, found.index);
    message->receive_request = request;
    fw_mailbox *mailbox = &matching->mailboxes[message->destination];
    fw_envelopes *all = &mailbox->unexpected;
    *(message->earlier == FW_NONE ? &all->first : &at(matching, message->earlier)->later) =
        message->later;
    *(message->later == FW_NONE ? &all->last : &at(matching, message->later)->earlier) =
        message->earlier;
    fw_envelopes_append(matching, &matching->matched, take_out(matching, found));
}

static void match_arrival(fw_matching *matching, fw_pair *pair, uint32_t index) {
    const fw_envelope *message = at(matching, index);
    fw_mailbox *mailbox = &matching->mailboxes[message->destination];
    place receive = first_fit(matching, &pair->posted, message);
    place open = first_fit(matching, &mailbox->from_anyone, message);
    if (receive.index == FW_NONE ||
        (open.index != FW_NONE &&
         at(matching, open.index)->bytes < at(matching, receive.index)->bytes))
        receive = open;
    if (receive.index == FW_NONE) {
        keep_unexpected(matching, pair, index);
        return;
    }
    at(matching, index)->receive_request = at(matching, receive.index)->receive_request;
    FW_GIVE_BACK(matching->arena, matching->envelopes, take_out(matching, receive));
    fw_envelopes_append(matching, &matching->matched, index);
}

void fw_matching_arrive(fw_matching *matching, uint32_t envelope) {
    fw_envelope *message = at(matching, envelope);
    fw_pair *pair = &matching->pairs.items[message->pair];
    message->arrived = true;
    while (pair->in_flight.first != FW_NONE && at(matching, pair->in_flight.first)->arrived)
        match_arrival(matching, pair, fw_envelopes_take(matching, &pair->in_flight));
    close_if_idle(matching, pair, message->source, message->destination);
}

/* The source of the first unexpected message that fits, or FW_ANY. */
static uint32_t first_sender(const fw_matching *matching, const fw_envelope *receive) {
    for (uint32_t i = matching->mailboxes[receive->destination].unexpected.first; i != FW_NONE;
         i = at(matching, i)->later)
        if (fit(at(matching, i), receive))
            return at(matching, i)->source;
    return FW_ANY;
}

void fw_matching_post(fw_matching *matching, uint32_t rank, const fw_operation *receive) {
    fw_envelope wanted = {.bytes = matching->receives++,
                          .source = receive->peer,
                          .destination = rank,
                          .tag = receive->tag,
                          .communicator = receive->communicator,
                          .receive_request = receive->request};
    uint32_t source = wanted.source == FW_ANY ? first_sender(matching, &wanted) : wanted.source;
    if (source == FW_ANY) {
        fw_envelopes_append(matching, &matching->mailboxes[rank].from_anyone,
                            store(matching, wanted));
        return;
    }
    fw_pair *pair = open_pair(matching, source, rank);
    place message = first_fit(matching, &pair->unexpected, &wanted);
    if (message.index == FW_NONE)
        fw_envelopes_append(matching, &pair->posted, store(matching, wanted));
    else
        match_unexpected(matching, message, receive->request);
    close_if_idle(matching, pair, source, rank);
}

const fw_envelope *fw_matching_probe(const fw_matching *matching, uint32_t rank,
                                     const fw_operation *probe) {
    fw_envelope wanted = {
        .destination = rank, .tag = probe->tag, .communicator = probe->communicator};
    uint32_t source = probe->peer == FW_ANY ? first_sender(matching, &wanted) : probe->peer;
    uint32_t pair = source == FW_ANY ? FW_NONE : find_pair(matching, source, rank);
    uint32_t index =
        pair == FW_NONE
            ? FW_NONE
            : first_fit(matching, &matching->pairs.items[pair].unexpected, &wanted).index;
    return index == FW_NONE ? NULL : at(matching, index);
}

void fw_matching_unmatched(const fw_matching *matching, uint32_t ranks, const fw_envelope **out) {
    for (uint32_t rank = 0; rank < ranks; rank++) {
        uint32_t first = matching->mailboxes[rank].from_anyone.first;
        out[rank] = first == FW_NONE ? NULL : at(matching, first);
    }
    for (size_t i = 0; i < matching->pairs.state.count; i++) {
        uint32_t first = matching->pairs.items[i].posted.first;
        if (first != FW_NONE)
            out[at(matching, first)->destination] = at(matching, first);
    }
}
