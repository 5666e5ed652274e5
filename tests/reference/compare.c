/* Drives the engine through a case, and finds where its outcome is not the reference's. */
#include "tests/reference/compare.h"

#include "model/fabric/flit/train.h"

#include <inttypes.h>
#include <math.h>

/* One random case on the engine. A message's token is its place in the list. */
typedef struct {
    const fw_case *test;
    fw_outcome outcome;
    uint32_t *arrivals;   /* of each message's packets */
    uint32_t *deliveries; /* reports of FW_DELIVERED, for each message */
    uint64_t counters; /* a hash of the fabric's counters, as they stood at each message's time */
} engine_run;

static bool record_report(fw_context *context, engine_run *run, fw_report report, fw_time now) {
    uint64_t m = report.token;
    if (m >= run->test->messages.count || report.source != run->test->messages.items[m].source)
        return fw_fail(context, FW_ERROR, "node %u sent no message %" PRIu64, report.source, m);
    fw_message_outcome *message = &run->outcome.messages[m];
    if (report.kind == FW_INJECTED) {
        if (message->injected != FW_NEVER)
            return fw_fail(context, FW_ERROR, "message %" PRIu64 " is injected twice", m);
        message->injected = now;
        return true;
    }
    if (report.index >= message->packet_count || message->packets[report.index].arrived != FW_NEVER)
        return fw_fail(context, FW_ERROR, "message %" PRIu64 " has no packet %u still to come", m,
                       report.index);
    message->packets[report.index] = (fw_packet_outcome){now, report.hops};
    run->arrivals[m]++;
    if (report.kind == FW_DELIVERED)
        run->deliveries[m]++;
    return true;
}

/* Reports come in no promised order, so deliveries can be checked only after a whole round. */
static bool record_round(fw_context *context, engine_run *run, const fw_reports *reports,
                         fw_time now) {
    for (size_t r = 0; r < reports->count; r++)
        if (!record_report(context, run, reports->items[r], now))
            return false;
    for (size_t r = 0; r < reports->count; r++) {
        uint64_t m = reports->items[r].token;
        bool complete = run->arrivals[m] == run->outcome.messages[m].packet_count;
        if (run->deliveries[m] != (complete ? 1 : 0))
            return fw_fail(context, FW_ERROR,
                           "message %" PRIu64 " is delivered %u times after %u packets", m,
                           run->deliveries[m], run->arrivals[m]);
    }
    return true;
}

static void read_counters(engine_run *run, const fw_fabric *fabric) {
    for (uint32_t link = 0; link < run->test->net.link_count; link++)
        run->counters = fw_hash(run->counters, fw_fabric_link_phits(fabric, link));
    run->counters = fw_hash(run->counters, fw_fabric_flit_hops(fabric));
    run->counters = fw_hash(run->counters, (uint64_t)fw_fabric_busy_until(fabric));
}

static bool drive(fw_context *context, engine_run *run, fw_fabric *fabric) {
    const fw_reference_message *messages = run->test->messages.items;
    size_t count = run->test->messages.count;
    size_t sent = 0;
    bool has_sent = false; /* in this instant, at whose end the counters are then read */
    for (;;) {
        fw_time until = sent < count ? messages[sent].at : FW_NEVER;
        fw_time now = has_sent ? fw_fabric_next_time(fabric) : fw_fabric_coast(fabric, until);
        now = FW_MIN(now, until);
        if (now == FW_NEVER)
            return true;
        if (!record_round(context, run, fw_fabric_advance(fabric, now), now))
            return false;
        size_t sent_before = sent;
        for (; sent < count && messages[sent].at == now; sent++)
            fw_fabric_send(fabric, &(fw_outgoing){.source = messages[sent].source,
                                                  .destination = messages[sent].destination,
                                                  .bytes = messages[sent].bytes,
                                                  .created = messages[sent].created,
                                                  .token = sent,
                                                  .kind = messages[sent].kind,
                                                  .traffic_class = messages[sent].traffic_class,
                                                  .is_control = messages[sent].is_control});
        fw_fabric_arbitrate(fabric);
        has_sent |= sent > sent_before;
        if (has_sent && fw_fabric_next_time(fabric) > now) {
            read_counters(run, fabric);
            has_sent = false;
        }
    }
}

static const char *time_text(fw_arena *arena, fw_time time) {
    return time == FW_NEVER ? "never" : fw_format(arena, "at %" PRId64 " ps", time);
}

/* Fails on the difference that is first in time, as the others are likely to follow from it. */
static bool same_packets(fw_context *context, size_t count, const fw_outcome *reference,
                         const fw_outcome *engine) {
    bool same = true;
    fw_time first = FW_NEVER;
    for (size_t m = 0; m < count; m++)
        for (uint32_t p = 0; p < reference->messages[m].packet_count; p++) {
            fw_packet_outcome want = reference->messages[m].packets[p];
            fw_packet_outcome got = engine->messages[m].packets[p];
            fw_time when = FW_MIN(want.arrived, got.arrived);
            if ((want.arrived == got.arrived && want.hops == got.hops) || when >= first)
                continue;
            first = when;
            same = fw_fail(context, FW_ERROR,
                           "packet %u of message %zu arrives %s after %u hops, but in the "
                           "reference %s after %u",
                           p, m, time_text(&context->arena, got.arrived), got.hops,
                           time_text(&context->arena, want.arrived), want.hops);
        }
    return same;
}

static engine_run new_run(fw_arena *arena, const fw_case *test) {
    size_t count = test->messages.count;
    return (engine_run){.test = test,
                        .outcome =
                            fw_outcome_create(arena, &test->config, test->messages.items, count),
                        .arrivals = FW_NEW(arena, uint32_t, count),
                        .deliveries = FW_NEW(arena, uint32_t, count)};
}

static void ignore_flit(void *state, const fw_flit_move *move) {
    (void)state;
    (void)move;
}

/* An observer makes every packet go flit by flit, which must change nothing, even for a while. */
static bool is_same_without_trains(fw_context *context, const engine_run *with_trains) {
    engine_run run = new_run(&context->arena, with_trains->test);
    fw_fabric *fabric = fw_fabric_create(&context->arena, &run.test->config);
    fw_fabric_observe(fabric, ignore_flit, NULL);
    if (!drive(context, &run, fabric))
        return false;
    return same_packets(context, run.test->messages.count, &run.outcome, &with_trains->outcome) &&
           (run.counters == with_trains->counters ||
            fw_fail(context, FW_ERROR, "trains change the counters in the middle of the run"));
}

static void read_outcome(fw_context *context, const engine_run *run, const fw_fabric *fabric,
                         fw_outcome *outcome) {
    *outcome = run->outcome;
    for (uint32_t link = 0; link < run->test->net.link_count; link++)
        outcome->link_phits[link] = fw_fabric_link_phits(fabric, link);
    outcome->flit_hops = fw_fabric_flit_hops(fabric);
    outcome->drained = fw_fabric_check_drained(context, fabric);
}

bool fw_case_run_in_partitions(fw_context *context, const fw_case *test, uint32_t *threads,
                               fw_outcome *outcome) {
    engine_run run = new_run(&context->arena, test);
    fw_fabric *fabric = fw_fabric_create_on_threads(
        &context->arena, &test->config, (fw_threading){.threads = *threads, .rate = INFINITY});
    *threads = fw_partition_count(fabric);
    if (*threads == 1)
        return true;
    if (!drive(context, &run, fabric))
        return false;
    read_outcome(context, &run, fabric, outcome);
    return outcome->drained || context->status == FW_DEADLOCK;
}

bool fw_case_run_engine(fw_context *context, const fw_case *test, fw_outcome *outcome) {
    fw_arena *arena = &context->arena;
    engine_run run = new_run(arena, test);
    fw_fabric *fabric = fw_fabric_create(arena, &test->config);
    if (test->config.sends_in_lockstep && !fabric->lockstep)
        return fw_fail(context, FW_ERROR, "the engine does not run this case in lockstep");
    if (!drive(context, &run, fabric) || (fabric->trains && !is_same_without_trains(context, &run)))
        return false;
    read_outcome(context, &run, fabric, outcome);
    outcome->trains = fabric->trains ? fabric->trains->started : 0;
    return outcome->drained || context->status == FW_DEADLOCK;
}

bool fw_case_same_outcome(fw_context *context, const fw_case *test, const fw_outcome *reference,
                          const fw_outcome *engine) {
    if (!same_packets(context, test->messages.count, reference, engine))
        return false;
    for (size_t m = 0; m < test->messages.count; m++)
        if (engine->messages[m].injected != reference->messages[m].injected)
            return fw_fail(context, FW_ERROR, "message %zu is injected %s, but in the reference %s",
                           m, time_text(&context->arena, engine->messages[m].injected),
                           time_text(&context->arena, reference->messages[m].injected));
    for (uint32_t link = 0; link < test->net.link_count; link++)
        if (engine->link_phits[link] != reference->link_phits[link])
            return fw_fail(context, FW_ERROR,
                           "link %u carries %" PRIu64 " phits, but in the reference %" PRIu64, link,
                           engine->link_phits[link], reference->link_phits[link]);
    if (engine->flit_hops != reference->flit_hops)
        return fw_fail(context, FW_ERROR, "%" PRIu64 " flit-hops, but in the reference %" PRIu64,
                       engine->flit_hops, reference->flit_hops);
    if (engine->drained != reference->drained)
        return fw_fail(context, FW_ERROR, "only the %s is drained",
                       engine->drained ? "engine" : "reference");
    return true;
}
