/* Streams: messages that need no packets, as their times are known. Either they have one path to
 * themselves, or they replay a sample of their like (history.c).
 *
 * Every flow reserves the links of its idle path, for the time in which it would pass alone. Where
 * reservations overlap, both flows are *crowded* by the overlap, as processors that are shared. If
 * either is *learning*, having no sample, what is left of both goes as packets.
 *
 * A sample holds while a flow's crowding c, on its most crowded link, is near the sample's c0:
 *
 *     max(c, c0) <= 2 * min(c, c0) + 3/4 of the flow's time on a link
 *
 * A flow that is crowded more learns afresh, at once. One that is crowded less cannot know so until
 * it ends, and takes  sample - min(sample - alone, c0) * (1 - c / c0). The next then learns. */
#include "model/fabric/flow/state.h"

#include "model/base/units.h"

#include <math.h>

enum {
    FEWEST_PACKETS = 4, /* a shorter message costs the flit engine no more than a stream would */
    SHORT_WAIT = 32,    /* a wait is short if a flow takes so many times as long to pass a link */
};

/* Counts phits on the links of `all->path`. Between routers, a flow that may stray from it is taken
 * to load the links as the packets of such flows did. */
static void count_phits(fw_flows *all, const fw_flow *flow, int64_t phits) {
    const fw_path_link *links = all->path.links.items;
    size_t last = all->path.links.count - 1;
    all->stream_phits[links[0].link + flow->host_channels[0]] += (uint64_t)phits;
    all->stream_phits[links[last].link + flow->host_channels[1]] += (uint64_t)phits;
    if (flow->replays && !all->path.is_kept)
        all->unplaced_phits += (double)phits * (double)(last - 1);
    else
        for (size_t i = 1; i < last; i++)
            all->stream_phits[links[i].link] += (uint64_t)phits;
}

static void break_up(fw_flows *all, fw_flow *flow) {
    double gone = (double)(all->now - flow->start) / (double)(flow->span + flow->lag);
    uint64_t phits = fw_flow_phits(all, flow);
    flow->unsent = phits - FW_MIN((uint64_t)((double)phits * gone), phits - 1);
    flow->lag = flow->latencies;
    fw_find_path(all, flow);
    count_phits(all, flow, -(int64_t)flow->unsent);
}

void fw_resend_disturbed(fw_flows *all) {
    for (size_t i = 0; i < all->disturbed.count; i++) {
        uint32_t index = all->disturbed.items[i];
        if (fw_flow_at(all, index)->phase == FW_DISTURBED)
            break_up(all, fw_flow_at(all, index));
        fw_send_packets(all, index);
    }
    all->disturbed.count = 0;
}

bool fw_meet_stream(fw_flows *all, uint32_t index, uint32_t stream) {
    const fw_flow *flow = fw_flow_at(all, index);
    fw_flow *other = fw_flow_at(all, stream);
    if (!(flow->learns || other->learns) || other->start + other->span + other->lag <= all->now)
        return false;
    fw_join_scale(all, index, other->scale);
    fw_join_scale(all, stream, flow->scale);
    if (flow->scale != other->scale)
        return false;
    other->phase = FW_DISTURBED;
    all->streams--;
    FW_PUSH(all->arena, all->disturbed, stream);
    return true;
}

/* Whether packets of a scale are on a link, or wait before or beyond it. */
static bool has_packets(const fw_flows *all, const fw_scale *scale, uint32_t link) {
    return fw_scale_is_busy(all, scale) && link < all->config.net->link_count &&
           (*fw_link_free_at(scale->fabric, link) > all->now ||
            fw_flits_around(all, scale, link) > 0);
}

/* Whether what a flow finds on a link or a bus lets it be a stream. */
static bool lets_stream(const fw_flows *all, const fw_flow *flow, fw_want want) {
    const fw_flow *holder = fw_holder_of(all, want.place, want.from);
    if (!flow->learns)
        return !holder || !holder->learns;
    return !holder && !has_packets(all, all->scales.items[flow->scale], want.place);
}

/* The first link of a pool that nothing holds or, failing that, the one that is free soonest. */
static uint8_t best_channel(const fw_flows *all, const fw_flow *flow, fw_want pool) {
    const fw_reservation *reserved = &all->reservations[pool.place];
    uint32_t best = 0;
    for (uint32_t i = 0; all->config.net->channels > 1 && i < all->config.net->channels; i++) {
        fw_want own = {.place = pool.place + i, .from = pool.from};
        if (!fw_holder_of(all, own.place, own.from) && lets_stream(all, flow, own))
            return (uint8_t)i;
        best = reserved[i].until < reserved[best].until ? i : best;
    }
    return (uint8_t)best;
}

/* Writes the links and buses that a flow wants, with the times at which it comes to them. */
static void list_wants(fw_flows *all, fw_flow *flow) {
    const fw_net *net = all->config.net;
    all->wants.count = 0;
    for (size_t i = 0; i < all->path.links.count; i++) {
        const fw_path_link *at = &all->path.links.items[i];
        fw_want want = {.place = at->link, .from = all->now + at->reached};
        if (at->link >= net->first_injection) {
            want.place += flow->host_channels[i > 0] = best_channel(all, flow, want);
            uint32_t endpoint = i ? flow->message.destination : flow->message.source;
            if (all->has_bus)
                FW_PUSH(all->arena, all->wants,
                        (fw_want){.place = fw_bus_of(net, endpoint), .from = want.from});
        }
        FW_PUSH(all->arena, all->wants, want);
    }
}

/* A flow that finds only the last of others in its way follows them. Returns how long it waits. */
static fw_time follow_others(fw_flows *all, const fw_flow *flow) {
    fw_time wait = 0;
    for (const fw_want *w = all->wants.items; w < all->wants.items + all->wants.count; w++)
        if (fw_holder_of(all, w->place, w->from))
            wait = FW_MAX(wait, all->reservations[w->place].until - w->from);
    if (wait > flow->span / SHORT_WAIT)
        return 0;
    for (size_t i = 0; i < all->wants.count; i++)
        all->wants.items[i].from += wait;
    return wait;
}

static bool is_far_above(const fw_flow *flow, fw_time crowding, fw_time other) {
    return crowding - other > other + flow->leeway;
}

bool fw_is_less_crowded(const fw_flow *flow) {
    return is_far_above(flow, flow->usual_crowding, flow->crowding);
}

static void crowd(fw_flows *all, uint32_t index, fw_time crowding) {
    fw_flow *flow = fw_flow_at(all, index);
    flow->crowding = FW_MAX(flow->crowding, crowding);
    if (flow->phase != FW_STREAMING || flow->learns)
        return;
    if (is_far_above(flow, flow->crowding, flow->usual_crowding))
        flow->learns = true;
    else if (!flow->replays)
        flow->lag = FW_MAX(flow->lag, flow->crowding);
    else if (fw_is_less_crowded(flow))
        flow->lag = fw_round_time((double)flow->explained * (double)flow->crowding /
                                  (double)flow->usual_crowding);
    else
        flow->lag = flow->explained;
}

/* A link remembers one of its flows: a stream, or else the latest. */
static void reserve(fw_flows *all, uint32_t index, fw_want want, fw_time span) {
    fw_flow *flow = fw_flow_at(all, index);
    fw_flow *holder = fw_holder_of(all, want.place, want.from);
    fw_reservation *own = &all->reservations[want.place];
    fw_reservation next = {
        .from = want.from, .until = want.from + span, .flow = index, .serial = flow->serial};
    if (holder && holder != flow) {
        fw_time overlap = FW_MAX(FW_MIN(next.until, own->until) - FW_MAX(next.from, own->from), 0);
        own->crowding += overlap;
        next.crowding = overlap;
        crowd(all, own->flow, own->crowding);
        crowd(all, index, overlap);
        if (holder->phase == FW_STREAMING && fw_meet_stream(all, index, own->flow))
            flow->phase = FW_WAITING;
        if (holder->phase == FW_STREAMING && !holder->replays && flow->phase != FW_STREAMING) {
            own->crowding -= overlap; /* sharing.c delays the stream as each packet passes */
            return;
        }
        bool stays = holder->phase == FW_STREAMING &&
                     (flow->phase != FW_STREAMING || own->until > next.until);
        own->until = next.until = FW_MAX(own->until, next.until) + overlap;
        if (stays)
            return;
    }
    *own = next;
}

static bool time_alone(fw_flows *all, fw_flow *flow, fw_time wait) {
    fw_lone_times alone;
    if (!all->path.is_kept_alone || !fw_time_alone(all, &flow->message, &alone))
        return false;
    fw_time others = fw_round_time((double)alone.span * (flow->message.repeats - 1));
    flow->span = FW_MAX(alone.span + others, 1);
    flow->injected = all->now + wait + alone.injected + others;
    flow->delivered = all->now + wait + alone.delivered + others + flow->latencies;
    return true;
}

/* Sets the times that it has without crowding. */
static void replay(const fw_flows *all, fw_flow *flow, const fw_flow_sample *sample) {
    double alone = (double)(flow->span + all->path.latency + flow->latencies);
    flow->usual_crowding = fw_round_time(sample->crowding);
    flow->explained = fw_round_time(fmin(fmax(sample->delivered - alone, 0), sample->crowding));
    flow->delivered = all->now + fw_round_time(sample->delivered) - flow->explained;
    flow->span = FW_MAX(fw_round_time(sample->injected) - flow->explained, 1);
    flow->injected = FW_MIN(all->now + flow->span, flow->delivered);
}

static void start_on_path(fw_flows *all, uint32_t index) {
    fw_flow *flow = fw_flow_at(all, index);
    const fw_flow_sample *sample = fw_recall_sample(all, flow);
    fw_find_path(all, flow);
    if (flow->message.in_series)
        flow->latencies = fw_round_time((double)all->path.latency * (flow->message.repeats - 1));
    fw_time span = fw_round_time((double)flow->unsent * (double)all->path.phit_time);
    flow->span = FW_MAX(span, 1);
    flow->storing = all->path.storing;
    flow->learns = !sample;
    flow->leeway = span - span / 4;
    flow->hops = (uint32_t)all->path.links.count - 2;
    list_wants(all, flow);
    fw_time wait = follow_others(all, flow);
    bool streams = true;
    for (size_t i = 0; streams && i < all->wants.count; i++)
        streams = lets_stream(all, flow, all->wants.items[i]);
    flow->replays = sample && sample->crowding != FW_ALONE;
    if (streams && flow->replays)
        replay(all, flow, sample);
    else if (streams && (streams = time_alone(all, flow, wait)))
        span = flow->span;
    flow->phase = streams ? FW_STREAMING : FW_WAITING;
    crowd(all, index, 0);
    for (size_t i = 0; i < all->wants.count; i++)
        reserve(all, index, all->wants.items[i], span);
    if (flow->phase != FW_STREAMING || (sample && flow->learns)) {
        flow->phase = FW_WAITING;
        return;
    }
    all->streams++;
    count_phits(all, flow, (int64_t)flow->unsent);
    flow->unsent = 0;
    fw_flow_post(all, index, FW_MAX(flow->injected + flow->lag, all->now));
}

static void make_records(fw_flows *all) {
    const fw_net *net = all->config.net;
    all->reservations = FW_NEW(all->arena, fw_reservation,
                               net->link_count + (all->has_bus ? fw_net_node_count(net) : 0));
    all->stream_phits = FW_NEW(all->arena, uint64_t, net->link_count);
    all->sources = FW_NEW(all->arena, fw_source, net->endpoints);
}

void fw_flow_start(fw_flows *all, uint32_t index) {
    fw_flow *flow = fw_flow_at(all, index);
    bool is_short =
        flow->message.repeats == 1 && fw_packets_of(all, flow->message.bytes) < FEWEST_PACKETS;
    flow->start = all->now;
    if (!is_short && !all->config.sends_in_lockstep) {
        if (!all->reservations)
            make_records(all);
        all->serial = all->serial == UINT32_MAX ? 1 : all->serial + 1;
        flow->serial = all->serial;
        flow->scale = fw_scale_for(all, &flow->message);
        start_on_path(all, index);
        fw_resend_disturbed(all);
    }
    if (flow->phase == FW_WAITING) {
        flow->lag = flow->latencies;
        fw_send_packets(all, index);
    }
}
