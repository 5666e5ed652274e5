/* Who has which link, and when. Every flow claims the links of its idle path, for the time in which
 * it would pass alone. Where two claims overlap, each flow is *crowded* by the overlap, as when a
 * processor is shared. If either is *learning*, having no sample, the rest of both goes as packets.
 *
 * Let c be a flow's crowding on its most crowded link, and c0 its sample's. The sample holds while
 *
 *     max(c, c0) <= 2 * min(c, c0) + 3/4 of the flow's time on a link.
 *
 * A flow that is crowded more learns afresh, at once. One that is crowded less cannot know so until
 * it ends, and the next then learns. Meanwhile a replay takes
 *
 *     sample + c - c0                                    if c >= c0
 *     sample - min(sample - alone, c0) * (1 - c / c0)    otherwise.
 *
 * The idle path says too little of packets that may leave it, so they get that correction only once
 * the sample does not hold. */
#include "model/fabric/flow/state.h"

#include "model/base/units.h"

enum {
    MOST_CLAIMS = 32, /* a link forgets its older ones */
    SHORT_WAIT = 32,  /* a wait is short if a flow takes so many times as long to pass a link */
};

fw_claim *fw_claim_from(fw_flows *all, uint32_t *link, fw_time time) {
    while (*link) {
        uint32_t index = *link - 1;
        fw_claim *claim = &all->claims.items[index];
        if (claim->until <= all->now || fw_flow_at(all, claim->flow)->serial != claim->serial) {
            *link = claim->next;
            FW_GIVE_BACK(all->arena, all->claims, index);
        } else if (claim->until <= time) {
            link = &claim->next;
        } else {
            return claim;
        }
    }
    return NULL;
}

/* When all that claim a link or a bus will have passed, or `time` if that is later. */
static fw_time free_at(fw_flows *all, uint32_t place, fw_time time) {
    fw_time until = time;
    FW_EACH_CLAIM (claim, all, place, time)
        until = FW_MAX(until, claim->until);
    return until;
}

/* Whether packets of a scale are on a link, or wait before or beyond it. */
static bool has_packets(const fw_flows *all, const fw_scale *scale, uint32_t link) {
    return fw_scale_is_busy(all, scale) && link < all->config.net->link_count &&
           (*fw_link_free_at(scale->fabric, link) > all->now ||
            fw_flits_around(all, scale, link) > 0);
}

/* Whether what a flow finds on a link or a bus lets it be a stream. */
static bool lets_stream(fw_flows *all, const fw_flow *flow, fw_want want) {
    FW_EACH_CLAIM (claim, all, want.place, want.from)
        if (flow->learns || fw_flow_at(all, claim->flow)->learns)
            return false;
    return !flow->learns || !has_packets(all, all->scales.items[flow->scale], want.place);
}

/* The first link of a pool that is free or, failing that, the one that is free soonest. */
static uint8_t best_channel(fw_flows *all, const fw_flow *flow, fw_want pool) {
    uint32_t best = 0;
    fw_time soonest = FW_NEVER;
    for (uint32_t i = 0; all->config.net->channels > 1 && i < all->config.net->channels; i++) {
        fw_want own = {.place = pool.place + i, .from = pool.from};
        fw_time until = free_at(all, own.place, own.from);
        if (until == own.from && lets_stream(all, flow, own))
            return (uint8_t)i;
        best = until < soonest ? i : best;
        soonest = FW_MIN(soonest, until);
    }
    return (uint8_t)best;
}

fw_time fw_list_wants(fw_flows *all, fw_flow *flow) {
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
    fw_time wait = 0;
    for (const fw_want *w = all->wants.items; w < all->wants.items + all->wants.count; w++)
        wait = FW_MAX(wait, free_at(all, w->place, w->from) - w->from);
    if (wait > flow->span / SHORT_WAIT)
        return 0;
    for (size_t i = 0; i < all->wants.count; i++)
        all->wants.items[i].from += wait;
    return wait;
}

bool fw_may_stream(fw_flows *all, const fw_flow *flow) {
    for (size_t i = 0; i < all->wants.count; i++)
        if (!lets_stream(all, flow, all->wants.items[i]))
            return false;
    return true;
}

static bool is_far_above(const fw_flow *flow, fw_time crowding, fw_time other) {
    return crowding - other > other + flow->leeway;
}

bool fw_is_less_crowded(const fw_flow *flow) {
    return is_far_above(flow, flow->usual_crowding, flow->crowding);
}

static void crowd(fw_flow *flow, fw_time crowding) {
    fw_time own = flow->crowding = FW_MAX(flow->crowding, crowding);
    fw_time usual = flow->usual_crowding;
    if (flow->phase != FW_STREAMING || flow->learns)
        return;
    flow->learns = is_far_above(flow, own, usual);
    if (!flow->replays)
        flow->lag = FW_MAX(flow->lag, own);
    else if (!flow->keeps_path && !fw_is_less_crowded(flow))
        flow->lag = flow->explained;
    else if (own >= usual)
        flow->lag = flow->explained + own - usual;
    else
        flow->lag = fw_round_time((double)flow->explained * (double)own / (double)usual);
}

/* The work that a claim and a new one, which is not yet crowded, have side by side. */
static fw_time overlap_of(const fw_claim *old, fw_time from, fw_time span) {
    if (old->from >= from)
        return FW_MAX(FW_MIN(from + span - old->from, old->span), 0);
    double left = (double)(old->until - from) / (double)(old->until - old->from);
    return FW_MIN(span, fw_round_time((double)old->span * left));
}

static void lengthen(fw_flow *flow, fw_claim *claim, fw_time overlap) {
    claim->until += overlap;
    crowd(flow, claim->until - claim->from - claim->span);
}

static void claim_place(fw_flows *all, uint32_t index, fw_want want, fw_time span) {
    fw_flow *flow = fw_flow_at(all, index);
    fw_time crowding = 0;
    size_t count = 0;
    FW_EACH_CLAIM (old, all, want.place, want.from) {
        fw_flow *other = fw_flow_at(all, old->flow);
        if (++count >= MOST_CLAIMS)
            old->until = all->now;
        if (other == flow || count >= MOST_CLAIMS)
            continue;
        fw_time overlap = overlap_of(old, want.from, span);
        crowd(flow, crowding += overlap);
        /* While a lone stream lasts, packets delay it as each passes (sharing.c). */
        bool is_left =
            other->phase == FW_STREAMING && !other->replays && flow->phase != FW_STREAMING;
        if (!is_left)
            lengthen(other, old, overlap);
        if (other->phase != FW_STREAMING || !fw_meet_stream(all, index, old->flow))
            continue;
        flow->phase = FW_WAITING;
        if (is_left)
            lengthen(other, old, overlap);
    }
    uint32_t taken = FW_TAKE(all->arena, all->claims);
    all->claims.items[taken] = (fw_claim){.from = want.from,
                                          .until = want.from + span + crowding,
                                          .span = span,
                                          .flow = index,
                                          .serial = flow->serial,
                                          .next = all->first_claims[want.place]};
    all->first_claims[want.place] = taken + 1;
}

void fw_claim_wants(fw_flows *all, uint32_t index, fw_time span) {
    crowd(fw_flow_at(all, index), 0);
    for (size_t i = 0; i < all->wants.count; i++)
        claim_place(all, index, all->wants.items[i], span);
}
