/* The processors, and the main loop of a run with a program. In each round the transport reports
 * what has arrived, each rank that is due takes its next operations from the driver and pays for
 * them, and the fabric arbitrates. */
#include "model/host/ranks.h"

#include "model/base/units.h"
#include "model/host/jumps/jumps.h"

enum { MOST_RANKS_NAMED = 8 };

static void wake_at(fw_host *h, fw_time time, uint32_t rank) {
    fw_agenda_add(h->transport.arena, &h->due, time, rank);
}

/* Keeps a rank's processor busy for `duration`, after what it is already doing. */
static void occupy(fw_host *h, uint32_t rank, fw_time duration, fw_activity activity) {
    duration = FW_MIN(duration, FW_END_OF_TIME);
    fw_rank_account *account = &h->accounts[rank];
    *(activity == FW_COMPUTING ? &account->computing : &account->overhead) += duration;
    const fw_rank_observer *observer = h->transport.observer;
    if (observer)
        observer->busy(observer->state, rank, activity, h->transport.now, duration);
    fw_time end = fw_reserve(&h->ranks[rank].busy_until, h->transport.now, duration);
    if (duration)
        wake_at(h, end, rank);
}

/* Ends a computation in the background, or as much of it as the rank has had time for. */
static void stop_computing(fw_host *h, uint32_t rank) {
    const fw_transport *t = &h->transport;
    fw_rank_state *state = &h->ranks[rank];
    fw_operation *operation = &state->instruction.operation;
    if (operation->kind != FW_OP_COMPUTE || !(operation->manner & FW_IN_BACKGROUND))
        return;
    operation->manner = 0;
    fw_time duration = t->now - state->computing_since;
    h->accounts[rank].computing += duration;
    if (t->observer)
        t->observer->busy(t->observer->state, rank, FW_COMPUTING, state->computing_since, duration);
    t->driver->completed(t->driver->state, rank,
                         &(fw_completion){.kind = FW_OP_COMPUTE, .bytes = (uint64_t)duration},
                         t->now);
}

static void take_interrupts(fw_host *h) {
    fw_transport *t = &h->transport;
    fw_interrupts *interrupts = &t->carrier.interrupts;
    if (interrupts->fresh.count && !h->first_on) {
        h->first_on = FW_NEW(t->arena, uint32_t, t->costs->nodes + t->costs->io_count);
        for (uint32_t rank = t->driver->ranks; rank--;)
            h->first_on[t->driver->nodes[rank]] = rank + 1;
    }
    for (size_t i = 0; i < interrupts->fresh.count; i++) {
        uint32_t first = h->first_on[interrupts->fresh.items[i].node];
        if (first && h->ranks[first - 1].phase != ENDED) {
            stop_computing(h, first - 1);
            occupy(h, first - 1, interrupts->fresh.items[i].duration, FW_OVERHEAD);
        }
    }
    interrupts->fresh.count = 0;
}

static void pay(fw_host *h, uint32_t rank, fw_role role, uint32_t peer, uint64_t bytes,
                uint32_t repeats) {
    const uint32_t *nodes = h->transport.driver->nodes;
    fw_time each =
        fw_price_again(&h->prices, h->transport.costs, role, nodes[rank], nodes[peer], bytes);
    occupy(h, rank, fw_repeated_time(each, repeats), FW_OVERHEAD);
}

static void start_receiving(fw_host *h, uint32_t rank) {
    fw_transport *t = &h->transport;
    fw_rank_state *state = &h->ranks[rank];
    state->phase = RECEIVING;
    state->message = fw_envelopes_take(&t->matching, &t->ready[rank]);
    const fw_envelope *m = &t->matching.envelopes.items[state->message];
    h->accounts[rank].messages_done++;
    h->accounts[rank].bytes_received += m->bytes * m->repeats;
    if (!fw_is_signal(m) && !(m->manner & FW_STAGED))
        pay(h, rank, m->unexpected ? FW_RECEIVING_LATE : FW_RECEIVING, m->source,
            m->manner & FW_STREAMED ? 0 : m->bytes, m->repeats);
}

/* The processor may have to drive a put or a get itself. */
static void finish_sending(fw_host *h, uint32_t rank, const fw_instruction *instruction) {
    const fw_operation *operation = &instruction->operation;
    fw_transport *t = &h->transport;
    const uint32_t *nodes = t->driver->nodes;
    fw_transport_start(t, rank, instruction);
    if (operation->kind == FW_OP_PUT || operation->kind == FW_OP_GET)
        occupy(h, rank,
               fw_driving_time(t->costs, nodes[rank], nodes[operation->peer], operation->bytes),
               FW_OVERHEAD);
}

static void idle(fw_host *h, uint32_t rank, fw_time until) {
    fw_rank_state *state = &h->ranks[rank];
    if (h->transport.ready[rank].first != FW_NONE) {
        start_receiving(h, rank);
    } else if (until > h->transport.now) {
        state->phase = IDLE;
        if (until != FW_NEVER && until != state->alarm)
            wake_at(h, state->alarm = until, rank);
    }
}

/* An atomic operation is a message each way. */
static void count_one_sided(fw_rank_account *account, const fw_operation *operation) {
    account->messages_done += operation->kind == FW_OP_ATOMIC ? 2 : operation->kind != FW_OP_SEND;
    if (operation->kind == FW_OP_GET || operation->kind == FW_OP_ATOMIC)
        account->bytes_fetched += operation->bytes;
}

static void compute(fw_host *h, uint32_t rank, const fw_operation *operation) {
    fw_time now = h->transport.now;
    if (!(operation->manner & FW_IN_BACKGROUND)) {
        occupy(h, rank, operation->time,
               operation->manner & FW_IS_OVERHEAD ? FW_OVERHEAD : FW_COMPUTING);
        return;
    }
    h->ranks[rank].computing_since = now;
    if (h->transport.ready[rank].first != FW_NONE)
        stop_computing(h, rank);
    idle(h, rank, now + FW_MIN(operation->time, FW_END_OF_TIME));
}

static void start(fw_host *h, uint32_t rank, const fw_instruction *instruction) {
    const fw_operation *operation = &instruction->operation;
    fw_rank_account *account = &h->accounts[rank];
    switch (operation->kind) {
    case FW_OP_COMPUTE:
        compute(h, rank, operation);
        break;
    case FW_OP_IDLE:
        idle(h, rank, operation->time);
        break;
    case FW_OP_SETTLE:
        h->ranks[rank].phase = SETTLING;
        h->settling++;
        break;
    case FW_OP_RECEIVE:
    case FW_OP_PROBE:
    case FW_OP_CANCEL:
        fw_transport_start(&h->transport, rank, instruction);
        break;
    default:
        h->ranks[rank].phase = SENDING;
        account->messages += instruction->repeats.count;
        count_one_sided(account, operation);
        if (operation->kind != FW_OP_GET && !(operation->manner & FW_SIGNAL))
            account->bytes +=
                operation->bytes * instruction->repeats.count + (uint64_t)instruction->odd_bytes;
        if (!(operation->manner & (FW_SIGNAL | FW_IS_COPY | FW_STAGED)))
            pay(h, rank, operation->kind == FW_OP_SEND ? FW_SENDING : FW_ONE_SIDED, operation->peer,
                operation->manner & FW_STREAMED ? 0 : operation->bytes, instruction->repeats.count);
    }
}

/* Does all that the rank can do at this instant. */
static void act(fw_host *h, uint32_t rank) {
    fw_transport *t = &h->transport;
    fw_rank_state *state = &h->ranks[rank];
    stop_computing(h, rank);
    if (state->phase == IDLE)
        state->phase = ACTIVE;
    while (state->busy_until <= t->now && state->phase < IDLE) {
        if (state->phase == SENDING)
            finish_sending(h, rank, &state->instruction);
        else if (state->phase == RECEIVING)
            fw_transport_finish(t, state->message);
        state->phase = ACTIVE;
        if (state->busy_until > t->now)
            return;
        state->instruction.repeats = FW_ONCE;
        state->instruction.odd_bytes = 0;
        if (t->driver->next(t->driver->state, rank, t->now, &state->instruction)) {
            start(h, rank, &state->instruction);
        } else {
            state->phase = ENDED;
            h->accounts[rank].finish = t->now + h->skipped;
            h->ended++;
            if (t->observer)
                t->observer->ended(t->observer->state, rank, t->now);
        }
    }
}

static bool run_until_quiet(fw_context *context, fw_host *h, fw_jumper *jumper) {
    fw_transport *t = &h->transport;
    for (;;) {
        fw_time now = fw_carrier_coast(&t->carrier, fw_host_next_alarm(h));
        if (now == FW_NEVER)
            return fw_fabric_check_drained(context, t->carrier.fabric);
        if (!fw_check_clock(context, now + h->skipped))
            return false;
        fw_pulse(t->arena);
        t->woken.count = 0;
        fw_transport_advance(t, now);
        take_interrupts(h);
        for (size_t i = 0; i < t->woken.count; i++) {
            fw_rank_state *state = &h->ranks[t->woken.items[i]];
            if (state->phase == IDLE) {
                state->phase = ACTIVE;
                wake_at(h, now, t->woken.items[i]);
            }
        }
        while (fw_agenda_next_time(&h->due) == now)
            act(h, fw_agenda_take(t->arena, &h->due));
        if (t->carrier.overflows.reason)
            return fw_fail(context, FW_OVERFLOW, "after %s %s", fw_time_text(t->arena, now),
                           t->carrier.overflows.reason);
        fw_fabric_arbitrate(t->carrier.fabric);
        fw_end_round(jumper);
    }
}

static const char *number_or_any(fw_arena *arena, const char *noun, uint32_t number) {
    return number == FW_ANY ? fw_format(arena, "any %s", noun)
                            : fw_format(arena, "%s %u", noun, number);
}

/* Returns how many messages nothing has matched, and writes one of each sender's, if it has one
 * that holds it up, or with `all` any. */
static size_t list_unreceived(const fw_transport *t, bool all, const fw_envelope **by_sender) {
    size_t count = 0;
    for (uint32_t rank = 0; rank < t->driver->ranks; rank++) {
        for (uint32_t i = t->matching.mailboxes[rank].unexpected.first; i != FW_NONE; count++) {
            const fw_envelope *message = &t->matching.envelopes.items[i];
            if (all || fw_awaits_receive(message))
                by_sender[message->source] = message;
            i = message->later;
        }
    }
    return count;
}

static void name_wait(const fw_transport *t, fw_text *text, uint32_t rank,
                      const fw_envelope *receive, const fw_envelope *send) {
    fw_arena *arena = t->arena;
    const char *activity = t->driver->activity(t->driver->state, rank);
    const fw_envelope *awaited = send ? send : receive;
    fw_append(arena, text, "\n  rank %u on node %u waits", rank, t->driver->nodes[rank]);
    if (send)
        fw_append(arena, text, " for rank %u to receive its message", send->destination);
    else if (receive)
        fw_append(arena, text, " for a message from %s",
                  number_or_any(arena, "rank", receive->source));
    if (awaited && awaited->communicator < FW_MOST_HANDLES)
        fw_append(arena, text, " with %s", number_or_any(arena, "tag", awaited->tag));
    if (activity)
        fw_append(arena, text, " in %s", activity);
}

static bool explain_stall(fw_context *context, const fw_host *h) {
    const fw_transport *t = &h->transport;
    uint32_t ranks = t->driver->ranks;
    const fw_envelope **receives = FW_NEW(t->arena, const fw_envelope *, ranks);
    const fw_envelope **sends = FW_NEW(t->arena, const fw_envelope *, ranks);
    fw_matching_unmatched(&t->matching, ranks, receives);
    list_unreceived(t, false, sends);
    fw_text text = {0};
    uint32_t waiting = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        if (h->ranks[rank].phase == IDLE && waiting++ < MOST_RANKS_NAMED)
            name_wait(t, &text, rank, receives[rank], sends[rank]);
    if (waiting > MOST_RANKS_NAMED)
        fw_append(t->arena, &text, "\n  and %u more", waiting - MOST_RANKS_NAMED);
    return fw_fail(context, FW_DEADLOCK, "the program stalled, with no message on its way:%s",
                   text.items);
}

static void note_unreceived(fw_context *context, const fw_transport *t) {
    const fw_envelope **sent = FW_NEW(t->arena, const fw_envelope *, t->driver->ranks);
    size_t count = list_unreceived(t, true, sent);
    while (!*sent)
        sent++;
    fw_notify(context, "workload",
              "%zu message%s never received, such as one from rank %u to rank %u with tag %u",
              count, count == 1 ? " was" : "s were", (*sent)->source, (*sent)->destination,
              (*sent)->tag);
}

bool fw_run_ranks(fw_context *context, fw_fabric *fabric, const fw_host_costs *costs,
                  const fw_driver *driver, const fw_rank_observer *observer,
                  fw_rank_account *accounts, fw_jumps *jumps) {
    fw_host h = {.accounts = accounts,
                 .ranks = FW_NEW(&context->arena, fw_rank_state, driver->ranks)};
    fw_transport_init(&h.transport, &context->arena, fabric, costs, driver);
    h.transport.observer = observer;
    fw_jumper jumper;
    fw_jumper_init(&jumper, &h, jumps);
    while (h.ended < driver->ranks) {
        h.settling = 0;
        for (uint32_t rank = 0; rank < driver->ranks; rank++) {
            if (h.ranks[rank].phase == ENDED)
                continue;
            h.ranks[rank].phase = ACTIVE;
            wake_at(&h, h.transport.now, rank);
        }
        bool is_quiet = run_until_quiet(context, &h, &jumper);
        if (!fw_vouch_for_jumps(&jumper) || !is_quiet)
            return false;
        bool has_stalled = h.settling + h.ended < driver->ranks;
        const char *fault = has_stalled || h.ended == driver->ranks
                                ? driver->fault(driver->state, has_stalled)
                                : NULL;
        if (fault)
            return fw_fail(context, FW_ERROR, "%s", fault);
        if (has_stalled)
            return explain_stall(context, &h);
    }
    if (h.transport.carrier.overflows.overruns)
        fw_notify(context, "machine.host.forwarding.max_inputs",
                  "%llu packets overran a node's inputs, and were sent again",
                  (unsigned long long)h.transport.carrier.overflows.overruns);
    if (FW_IN_USE(h.transport.matching.envelopes))
        note_unreceived(context, &h.transport);
    return true;
}
