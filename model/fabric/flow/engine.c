/* The flow engine as a fw_engine. It starts each endpoint's messages in order, runs the rounds of
 * the scales' fabrics, and turns their reports and the streams' times into its own reports. */
#include "model/fabric/flow/state.h"

#include <math.h>

static void free_probe(void *arena) {
    fw_arena_free(arena);
}

static fw_fabric *create(fw_arena *arena, const fw_fabric_config *config) {
    fw_flows *all = FW_NEW(arena, fw_flows, 1);
    size_t outboxes = (size_t)config->net->endpoints * fw_virtual_networks(config);
    *all = (fw_flows){.engine = &fw_flow_engine,
                      .arena = arena,
                      .config = *config,
                      .packet_phits = fw_packet_phits(config, config->payload),
                      .packet_flits = fw_packet_flits(config, config->payload),
                      .has_bus = isfinite(config->bus_bandwidth),
                      .outboxes = FW_NEW(arena, fw_flow_outbox, outboxes)};
    fw_add_exact_scale(all);
    fw_close_with(arena, free_probe, &all->probe);
    return (fw_fabric *)all;
}

static bool skips_outbox(const fw_flows *all, const fw_outgoing *message) {
    return (message->is_control && message->bytes <= all->config.payload) ||
           all->config.sends_in_lockstep;
}

static uint32_t outbox_of(const fw_flows *all, const fw_outgoing *message) {
    uint32_t network = all->config.router.reply_channels
                           ? FW_MESSAGE_CLASSES * message->traffic_class + message->kind
                           : message->traffic_class;
    return network * all->config.net->endpoints + message->source;
}

static void send(fw_fabric *fabric, const fw_outgoing *message) {
    fw_flows *all = (fw_flows *)fabric;
    uint32_t index = FW_TAKE(all->arena, all->flows);
    fw_flow *flow = fw_flow_at(all, index);
    *flow = (fw_flow){.message = *message, .due = FW_NEVER};
    flow->message.repeats = FW_MAX(message->repeats, 1);
    flow->unsent = fw_flow_phits(all, flow);
    if (skips_outbox(all, message)) {
        fw_flow_start(all, index);
        return;
    }
    uint32_t outbox = outbox_of(all, message);
    fw_flow_outbox *box = &all->outboxes[outbox];
    if (!box->first)
        FW_PUSH(all->arena, all->starters, outbox);
    *(box->first ? &fw_flow_at(all, box->last)->next : &box->first) = index + 1;
    box->last = index;
}

static void start_messages(fw_flows *all, fw_flow_outbox *box) {
    uint32_t most = all->config.net->channels * fw_interleave(&all->config);
    while (box->first && box->sending < most) {
        uint32_t index = box->first - 1;
        box->first = fw_flow_at(all, index)->next;
        box->sending++;
        fw_flow_start(all, index);
    }
}

/* Starts messages under a progress meter, as on a large machine one round can take many seconds. */
static void start_many(fw_flows *all) {
    FW_SPAN(span, all->arena, .activity = "placing flows", .total = (double)all->starters.count);
    for (size_t i = 0; i < all->starters.count; i++) {
        fw_span_reach(span, (double)i);
        start_messages(all, &all->outboxes[all->starters.items[i]]);
    }
    all->starters.count = 0;
}

/* Has a scale tell of its packets wherever they may meet anything else, or must be traced. */
static void watch(const fw_flows *all, fw_scale *scale) {
    bool everywhere = all->traced;
    for (size_t i = 0; i < all->scales.count; i++)
        everywhere |= i != scale->index && fw_scale_is_busy(all, all->scales.items[i]);
    fw_watch_links(scale->fabric, everywhere || all->streams ? fw_share_link : NULL, scale,
                   everywhere ? NULL : all->may_have_stream);
}

/* Whether the agenda's first entry has been overtaken by a later one for its flow. */
static bool is_stale(fw_flows *all) {
    return fw_flow_at(all, fw_agenda_first(all->arena, &all->events))->due !=
           fw_agenda_next_time(&all->events);
}

static void arbitrate(fw_fabric *fabric) {
    enum { MANY_STARTERS = 4096 };
    fw_flows *all = (fw_flows *)fabric;
    if (all->starters.count >= MANY_STARTERS)
        start_many(all);
    for (size_t i = 0; i < all->starters.count; i++)
        start_messages(all, &all->outboxes[all->starters.items[i]]);
    all->starters.count = 0;
    for (size_t i = 0; i < all->scales.count; i++) {
        fw_scale *scale = all->by_size.items[i];
        if (!scale->in_round)
            continue;
        watch(all, scale);
        fw_fabric_arbitrate(scale->fabric);
        scale->next = fw_fabric_next_time(scale->fabric);
        scale->in_round = false;
    }
    while (all->events.count && is_stale(all))
        fw_agenda_take(all->arena, &all->events);
}

static void report(fw_flows *all, fw_report_kind kind, const fw_flow *flow) {
    FW_PUSH(all->arena, all->reports,
            (fw_report){.kind = kind,
                        .source = flow->message.source,
                        .token = flow->message.token,
                        .hops = flow->hops,
                        .created = flow->message.created});
}

static void leave(fw_flows *all, fw_flow *flow) {
    if (flow->has_left)
        return;
    flow->has_left = true;
    flow->left_at = all->now;
    report(all, FW_INJECTED, flow);
    if (skips_outbox(all, &flow->message))
        return;
    uint32_t outbox = outbox_of(all, &flow->message);
    all->outboxes[outbox].sending--;
    if (all->outboxes[outbox].first)
        FW_PUSH(all->arena, all->starters, outbox);
}

static void deliver(fw_flows *all, uint32_t index) {
    fw_flow *flow = fw_flow_at(all, index);
    leave(all, flow);
    report(all, FW_DELIVERED, flow);
    if (flow->serial)
        fw_keep_sample(all, flow);
    all->streams -= flow->phase == FW_STREAMING;
    flow->serial = 0;
    flow->due = FW_NEVER;
    flow->phase = FW_WAITING;
    all->busy_until = all->now;
    FW_GIVE_BACK(all->arena, all->flows, index);
}

/* Reports what is due of a flow that is not in packets, and posts its next event. */
static void move_on(fw_flows *all, uint32_t index) {
    fw_flow *flow = fw_flow_at(all, index);
    if (flow->injected + flow->lag <= all->now)
        leave(all, flow);
    fw_time next = (flow->has_left ? flow->delivered : flow->injected) + flow->lag;
    if (next > all->now)
        fw_flow_post(all, index, next);
    else
        deliver(all, index);
}

/* What a scale has left out of a flow's time for store-and-forward or, below zero, has counted
 * although its `latencies` do. */
static fw_time storing_owed(const fw_scale *scale, const fw_flow *flow) {
    if (scale->cuts_through)
        return flow->storing;
    return flow->latencies ? -flow->storing * (flow->message.repeats - 1) : 0;
}

static void advance_scale(fw_flows *all, fw_scale *scale) {
    scale->in_round = true;
    const fw_reports *reports = fw_fabric_advance(scale->fabric, all->now);
    for (const fw_report *r = reports->items; r < reports->items + reports->count; r++) {
        fw_flow *flow = fw_flow_at(all, (uint32_t)r->token);
        if (r->kind == FW_INJECTED && flow->unsent)
            FW_PUSH(all->arena, all->disturbed, (uint32_t)r->token);
        else if (r->kind == FW_INJECTED)
            leave(all, flow);
        if (r->kind != FW_DELIVERED)
            continue;
        scale->messages--;
        if (--flow->parts || flow->unsent)
            continue;
        flow->phase = FW_ARRIVING;
        flow->hops = r->hops;
        flow->delivered = all->now + storing_owed(scale, flow);
        move_on(all, (uint32_t)r->token);
    }
}

static fw_reports *advance(fw_fabric *fabric, fw_time now) {
    fw_flows *all = (fw_flows *)fabric;
    assert(now >= all->now);
    all->now = now;
    all->reports.count = 0;
    for (size_t i = 0; i < all->scales.count; i++)
        if (all->by_size.items[i]->next <= now)
            advance_scale(all, all->by_size.items[i]);
    fw_resend_disturbed(all);
    for (fw_time time; (time = fw_agenda_next_time(&all->events)) <= now;) {
        uint32_t index = fw_agenda_take(all->arena, &all->events);
        if (fw_flow_at(all, index)->due == time)
            move_on(all, index);
    }
    return &all->reports;
}

static fw_time next_time(const fw_fabric *fabric) {
    const fw_flows *all = (const fw_flows *)fabric;
    fw_time next = all->disturbed.count ? all->now : fw_agenda_next_time(&all->events);
    for (size_t i = 0; i < all->scales.count; i++)
        next = FW_MIN(next, all->scales.items[i]->next);
    return next;
}

static bool check_drained(fw_context *context, const fw_fabric *fabric) {
    const fw_flows *all = (const fw_flows *)fabric;
    for (size_t i = 0; i < all->scales.count; i++)
        if (all->scales.items[i]->fabric &&
            !fw_fabric_check_drained(context, all->scales.items[i]->fabric))
            return false;
    return FW_IN_USE(all->flows) == 0 ||
           fw_fail(context, FW_ERROR, "a flow was lost; this is a bug in Flitwise");
}

static uint64_t link_phits(const fw_fabric *fabric, uint32_t link) {
    const fw_flows *all = (const fw_flows *)fabric;
    uint64_t phits = 0;
    for (size_t i = 0; i < all->scales.count; i++) {
        const fw_scale *scale = all->scales.items[i];
        if (scale->fabric)
            phits +=
                fw_fabric_link_phits(scale->fabric, link) * (scale->config.phit / all->config.phit);
    }
    return phits + (all->stream_phits ? all->stream_phits[link] : 0);
}

static fw_time busy_until(const fw_fabric *fabric) {
    const fw_flows *all = (const fw_flows *)fabric;
    fw_time end = all->busy_until;
    for (size_t i = 0; i < all->scales.count; i++)
        if (all->scales.items[i]->fabric)
            end = FW_MAX(end, fw_fabric_busy_until(all->scales.items[i]->fabric));
    return end;
}

static uint64_t flit_hops(const fw_fabric *fabric) {
    (void)fabric;
    return FW_NO_FLITS;
}

/* A stream is counted on its links when it starts. */
static void count_to(fw_fabric *fabric, fw_time time) {
    const fw_flows *all = (const fw_flows *)fabric;
    for (size_t i = 0; i < all->scales.count; i++)
        if (all->scales.items[i]->fabric)
            fw_fabric_count_to(all->scales.items[i]->fabric, time);
}

/* Few of the real flits move, so there is nothing to tell. */
static void observe(fw_fabric *fabric, fw_flit_observer *observer, void *state) {
    (void)fabric;
    (void)observer;
    (void)state;
}

const fw_engine fw_flow_engine = {.create = create,
                                  .next_time = next_time,
                                  .advance = advance,
                                  .send = send,
                                  .arbitrate = arbitrate,
                                  .check_drained = check_drained,
                                  .link_phits = link_phits,
                                  .busy_until = busy_until,
                                  .flit_hops = flit_hops,
                                  .count_to = count_to,
                                  .observe = observe};
