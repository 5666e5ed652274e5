/* MPI's queues of posted receives and unexpected messages. Lists are kept for each pair of ranks,
 * so that a search passes over no other's, and most searches end at the head of a list. A list in
 * which a search goes far is moved into a hash index (match_index.h), which costs more for each
 * envelope, but the same at any length. */
#include "model/host/matching.h"

/* An envelope in a list, and the one before it. Without a list, it is in an index. */
typedef struct {
    fw_envelopes *list;
    uint32_t before, index;
} place;

/* The index of a place at which a search gave up. */
#define TOO_FAR (FW_NONE - 1)

void fw_matching_init(fw_matching *matching, fw_arena *arena, uint32_t ranks) {
    *matching = (fw_matching){
        .arena = arena, .mailboxes = FW_NEW(arena, fw_mailbox, ranks), .matched = FW_NO_ENVELOPES};
    for (uint32_t rank = 0; rank < ranks; rank++)
        matching->mailboxes[rank] =
            (fw_mailbox){.from_anyone = FW_NO_ENVELOPES, .unexpected = FW_NO_ENVELOPES};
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
    return take_out(matching, (place){.list = list, .before = FW_NONE, .index = list->first});
}

/* Whether a message and a receive, in either order, agree in communicator and tag. */
static bool fit(const fw_envelope *a, const fw_envelope *b) {
    return a->communicator == b->communicator &&
           (a->tag == b->tag || a->tag == FW_ANY || b->tag == FW_ANY);
}

static inline place first_fit(fw_matching *matching, fw_envelopes *list, const fw_envelope *other) {
    place found = {.list = list, .before = FW_NONE, .index = list->first};
    for (int passed = 1; found.index != FW_NONE && !fit(at(matching, found.index), other);
         passed++) {
        matching->passed_over++;
        if (passed == FW_LONGEST_SEARCH)
            return (place){.index = TOO_FAR};
        found.before = found.index;
        found.index = at(matching, found.index)->next;
    }
    return found;
}

static fw_match_pattern pattern_of(const fw_envelope *envelope) {
    return (fw_match_pattern){.source = envelope->source,
                              .destination = envelope->destination,
                              .tag = envelope->tag,
                              .communicator = envelope->communicator};
}

static void add_to_index(fw_matching *matching, fw_match_index *index, uint32_t envelope,
                         unsigned shapes) {
    at(matching, envelope)->entry = fw_match_index_add(matching->arena, index, envelope,
                                                       pattern_of(at(matching, envelope)), shapes);
}

/* `index` is where an envelope is if it is in no list. */
static inline uint32_t take_found(fw_matching *matching, fw_match_index *index, place found) {
    if (found.list)
        return take_out(matching, found);
    fw_match_index_remove(matching->arena, index, at(matching, found.index)->entry);
    return found.index;
}

/* The index of a pair of ranks, or FW_NONE if nothing is open between them. */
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
    matching->pairs.items[index] = (fw_pair){
        .in_flight = FW_NO_ENVELOPES, .unexpected = FW_NO_ENVELOPES, .posted = FW_NO_ENVELOPES};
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

uint32_t fw_matching_wrap(fw_matching *matching, uint32_t rank, const fw_operation *operation) {
    return store(matching, (fw_envelope){.bytes = operation->bytes,
                                         .data = operation->data,
                                         .source = rank,
                                         .destination = operation->peer,
                                         .tag = operation->tag,
                                         .communicator = operation->communicator,
                                         .send_request = operation->request});
}

void fw_matching_send(fw_matching *matching, uint32_t envelope) {
    fw_envelope *message = at(matching, envelope);
    fw_pair *pair = open_pair(matching, message->source, message->destination);
    message->pair = (uint32_t)(pair - matching->pairs.items);
    fw_envelopes_append(matching, &pair->in_flight, envelope);
}

static void keep_unexpected(fw_matching *matching, fw_pair *pair, uint32_t index) {
    fw_envelope *message = at(matching, index);
    fw_mailbox *mailbox = &matching->mailboxes[message->destination];
    fw_envelopes *all = &mailbox->unexpected;
    if (mailbox->indexes_messages)
        add_to_index(matching, &matching->indexed_messages, index, FW_ALL_SHAPES);
    else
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
    mailbox->indexes_messages &= all->first != FW_NONE;
    fw_envelopes_append(matching, &matching->matched,
                        take_found(matching, &matching->indexed_messages, found));
    if (found.list)
        close_if_idle(matching, &matching->pairs.items[message->pair], message->source,
                      message->destination);
}

/* Moves a list of receives into the index. Those that are posted later go to the list again. */
static void index_receives(fw_matching *matching, fw_envelopes *list) {
    while (list->first != FW_NONE) {
        uint32_t index = fw_envelopes_take(matching, list);
        const fw_envelope *receive = at(matching, index);
        unsigned shapes = 1U << fw_shape_of(pattern_of(receive));
        matching->mailboxes[receive->destination].receive_shapes |= (uint8_t)shapes;
        add_to_index(matching, &matching->indexed_receives, index, shapes);
    }
}

/* The first receive of the list that fits, unless the search has moved them all to the index. */
static inline place listed_receive(fw_matching *matching, fw_envelopes *list,
                                   const fw_envelope *message) {
    place found = first_fit(matching, list, message);
    if (found.index != TOO_FAR)
        return found;
    index_receives(matching, list);
    return (place){.index = FW_NONE};
}

static inline place earlier_receive(const fw_matching *matching, place a, place b) {
    if (a.index == FW_NONE || b.index == FW_NONE)
        return a.index == FW_NONE ? b : a;
    return at(matching, a.index)->bytes < at(matching, b.index)->bytes ? a : b;
}

/* Out of line, so that the usual way through its caller saves few registers. */
__attribute__((noinline)) static place earliest_receive(fw_matching *matching, fw_pair *pair,
                                                        const fw_envelope *message) {
    fw_mailbox *mailbox = &matching->mailboxes[message->destination];
    place receive = listed_receive(matching, &pair->posted, message);
    receive = earlier_receive(matching, receive,
                              listed_receive(matching, &mailbox->from_anyone, message));
    for (unsigned shapes = mailbox->receive_shapes; shapes; shapes &= shapes - 1) {
        uint32_t indexed = fw_match_index_first(&matching->indexed_receives, pattern_of(message),
                                                (unsigned)__builtin_ctz(shapes));
        receive = earlier_receive(matching, receive, (place){.index = indexed});
    }
    return receive;
}

static void match_arrival(fw_matching *matching, fw_pair *pair, uint32_t index) {
    const fw_envelope *message = at(matching, index);
    const fw_mailbox *mailbox = &matching->mailboxes[message->destination];
    if (message->is_withdrawn) {
        fw_envelopes_append(matching, &matching->matched, index);
        return;
    }
    /* Mostly the pair's first receive, or the lack of one, settles it. */
    place receive = {.list = &pair->posted, .before = FW_NONE, .index = pair->posted.first};
    if (mailbox->from_anyone.first != FW_NONE || mailbox->receive_shapes ||
        (receive.index != FW_NONE && !fit(at(matching, receive.index), message)))
        receive = earliest_receive(matching, pair, message);
    if (receive.index == FW_NONE) {
        keep_unexpected(matching, pair, index);
        return;
    }
    at(matching, index)->receive_request = at(matching, receive.index)->receive_request;
    FW_GIVE_BACK(matching->arena, matching->envelopes,
                 take_found(matching, &matching->indexed_receives, receive));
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

/* Moves a rank's unexpected messages into the index, which it then uses until it has none. */
__attribute__((cold)) static void index_messages(fw_matching *matching, fw_mailbox *mailbox) {
    mailbox->indexes_messages = true;
    for (uint32_t i = mailbox->unexpected.first; i != FW_NONE; i = at(matching, i)->later) {
        const fw_envelope *message = at(matching, i);
        fw_pair *pair = &matching->pairs.items[message->pair];
        fw_envelopes_take(matching, &pair->unexpected);
        close_if_idle(matching, pair, message->source, message->destination);
        add_to_index(matching, &matching->indexed_messages, i, FW_ALL_SHAPES);
    }
}

/* The pair of the first unexpected message that fits a receive from any source, FW_NONE or
 * TOO_FAR. */
static uint32_t first_sender(fw_matching *matching, const fw_envelope *receive) {
    uint32_t i = matching->mailboxes[receive->destination].unexpected.first;
    for (int passed = 1; i != FW_NONE && !fit(at(matching, i), receive); passed++) {
        matching->passed_over++;
        if (passed == FW_LONGEST_SEARCH)
            return TOO_FAR;
        i = at(matching, i)->later;
    }
    return i == FW_NONE ? FW_NONE : at(matching, i)->pair;
}

static inline place listed_message(fw_matching *matching, const fw_envelope *receive) {
    uint32_t pair = receive->source == FW_ANY
                        ? first_sender(matching, receive)
                        : find_pair(matching, receive->source, receive->destination);
    if (pair == FW_NONE || pair == TOO_FAR)
        return (place){.index = pair};
    return first_fit(matching, &matching->pairs.items[pair].unexpected, receive);
}

static inline place earliest_message(fw_matching *matching, const fw_envelope *receive) {
    fw_mailbox *mailbox = &matching->mailboxes[receive->destination];
    if (mailbox->unexpected.first == FW_NONE)
        return (place){.index = FW_NONE};
    if (!mailbox->indexes_messages) {
        place found = listed_message(matching, receive);
        if (found.index != TOO_FAR)
            return found;
        index_messages(matching, mailbox);
    }
    fw_match_pattern pattern = pattern_of(receive);
    return (place){
        .index = fw_match_index_first(&matching->indexed_messages, pattern, fw_shape_of(pattern))};
}

static fw_envelope wanted_by(uint32_t rank, const fw_operation *receive) {
    return (fw_envelope){.source = receive->peer,
                         .destination = rank,
                         .tag = receive->tag,
                         .communicator = receive->communicator,
                         .receive_request = receive->request};
}

void fw_matching_post(fw_matching *matching, uint32_t rank, const fw_operation *receive) {
    fw_envelope wanted = wanted_by(rank, receive);
    wanted.bytes = matching->receives++;
    place message = earliest_message(matching, &wanted);
    if (message.index != FW_NONE) {
        match_unexpected(matching, message, receive->request);
        return;
    }
    fw_envelopes *list = wanted.source == FW_ANY
                             ? &matching->mailboxes[rank].from_anyone
                             : &open_pair(matching, wanted.source, rank)->posted;
    fw_envelopes_append(matching, list, store(matching, wanted));
}

const fw_envelope *fw_matching_probe(fw_matching *matching, uint32_t rank,
                                     const fw_operation *probe) {
    fw_envelope wanted = wanted_by(rank, probe);
    uint32_t index = earliest_message(matching, &wanted).index;
    return index == FW_NONE ? NULL : at(matching, index);
}

/* Programs seldom cancel, so these searches go through whole lists. */
static place place_of(const fw_matching *matching, fw_envelopes *list, uint32_t index) {
    place found = {.list = list, .before = FW_NONE, .index = list->first};
    while (found.index != index) {
        found.before = found.index;
        found.index = at(matching, found.index)->next;
    }
    return found;
}

static place receive_of(fw_matching *matching, fw_envelopes *list, uint32_t rank,
                        uint32_t request) {
    for (uint32_t i = list ? list->first : FW_NONE; i != FW_NONE; i = at(matching, i)->next)
        if (at(matching, i)->receive_request == request)
            return place_of(matching, list, i);
    for (size_t i = 0; i < matching->indexed_receives.entries.state.count; i++) {
        const fw_match_entry *entry = &matching->indexed_receives.entries.items[i];
        if (entry->shapes && entry->pattern.destination == rank &&
            at(matching, entry->envelope)->receive_request == request)
            return (place){.index = entry->envelope};
    }
    return (place){.index = FW_NONE};
}

bool fw_matching_cancel_receive(fw_matching *matching, uint32_t rank, const fw_operation *cancel) {
    uint32_t index = cancel->peer == FW_ANY ? FW_NONE : find_pair(matching, cancel->peer, rank);
    fw_pair *pair = index == FW_NONE ? NULL : &matching->pairs.items[index];
    fw_envelopes *list = cancel->peer == FW_ANY ? &matching->mailboxes[rank].from_anyone : NULL;
    place found = receive_of(matching, pair ? &pair->posted : list, rank, cancel->request);
    if (found.index == FW_NONE)
        return false;
    FW_GIVE_BACK(matching->arena, matching->envelopes,
                 take_found(matching, &matching->indexed_receives, found));
    if (pair)
        close_if_idle(matching, pair, cancel->peer, rank);
    return true;
}

/* An earlier message may have had the same data's address, so the last that fits is the one. */
static uint32_t if_meant(const fw_matching *matching, uint32_t index, uint32_t rank,
                         const fw_operation *cancel, uint32_t otherwise) {
    const fw_envelope *m = at(matching, index);
    return m->data == cancel->data && m->source == rank && m->tag == cancel->tag &&
                   m->communicator == cancel->communicator && !m->is_withdrawn
               ? index
               : otherwise;
}

uint32_t fw_matching_withdraw(fw_matching *matching, uint32_t rank, const fw_operation *cancel) {
    const fw_mailbox *mailbox = &matching->mailboxes[cancel->peer];
    uint32_t index = find_pair(matching, rank, cancel->peer);
    fw_pair *pair = index == FW_NONE ? NULL : &matching->pairs.items[index];
    uint32_t found = FW_NONE;
    for (uint32_t i = mailbox->unexpected.first; i != FW_NONE; i = at(matching, i)->later)
        found = if_meant(matching, i, rank, cancel, found);
    for (uint32_t i = pair ? pair->in_flight.first : FW_NONE; i != FW_NONE;
         i = at(matching, i)->next)
        found = if_meant(matching, i, rank, cancel, found);
    if (found == FW_NONE)
        return FW_NONE;
    at(matching, found)->is_withdrawn = true;
    if (at(matching, found)->unexpected)
        match_unexpected(matching,
                         mailbox->indexes_messages || !pair
                             ? (place){.index = found}
                             : place_of(matching, &pair->unexpected, found),
                         FW_NONE);
    return found;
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
    for (size_t i = 0; i < matching->indexed_receives.entries.state.count; i++) {
        const fw_match_entry *entry = &matching->indexed_receives.entries.items[i];
        if (entry->shapes && !out[entry->pattern.destination])
            out[entry->pattern.destination] = at(matching, entry->envelope);
    }
}
