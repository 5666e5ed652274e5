/* Scales and streams have buffers and arbiters of their own, but the same links and buses. They
 * share those as processors are shared: when work of length a starts beside work that has b left,
 * both end min(a, b) later. If m queues want the link for the first and n for the second, they take
 * turns for t = min(a / m, b / n), and so end n * t and m * t later.
 *
 * That is only the last resort, for a message too short to have several of the other's packets. Any
 * other joins the coarser scale, where the routers decide; and a stream that it meets is broken up.
 */
#include "model/fabric/flow/state.h"

#include "model/base/units.h"

static fw_time *free_at(const fw_flows *all, const fw_scale *scale, uint32_t place) {
    uint32_t links = all->config.net->link_count;
    return place < links ? fw_link_free_at(scale->fabric, place)
                         : fw_bus_free_at(scale->fabric, place - links);
}

static void delay(fw_flows *all, fw_scale *scale, uint32_t place, fw_time time) {
    fw_time *own = free_at(all, scale, place);
    *own += time;
    scale->owes_until = FW_MAX(scale->owes_until, *own);
}

static uint32_t first_of_pool(const fw_net *net, uint32_t host_link) {
    return host_link - (host_link - net->first_injection) % net->channels;
}

static fw_time packet_time(const fw_flows *all, uint32_t link) {
    return fw_type_of(all, link)->phit_time * all->packet_phits;
}

static fw_time queues_for(const fw_flows *all, const fw_scale *scale, uint32_t place) {
    return place < all->config.net->first_injection ? FW_MAX(fw_queues_for(scale->fabric, place), 1)
                                                    : 1;
}

/* Returns how long a stream delays the work that starts beside it. The stream is delayed as long,
 * unless it replays a sample, in which that has happened already. */
static fw_time meet_stream(fw_flows *all, const fw_scale *scale, const fw_link_use *use,
                           fw_claim *claim) {
    fw_flow *stream = fw_flow_at(all, claim->flow);
    if (stream->phase != FW_STREAMING || fw_meet_stream(all, (uint32_t)use->token, claim->flow))
        return 0;
    fw_time overlap =
        FW_MIN(use->start + use->time, claim->until) - FW_MAX(use->start, claim->from);
    if (overlap <= 0)
        return 0;
    if (use->ends_message)
        fw_flow_at(all, (uint32_t)use->token)->lag += packet_time(all, use->link) / 2;
    if (!stream->replays) {
        claim->until += overlap;
        stream->lag = FW_MAX(stream->lag, claim->until - claim->from - claim->span);
    }
    return overlap / queues_for(all, scale, use->link);
}

/* A packet queues for the first of a pool of host links, and may leave by another. So only the
 * pool's count means anything, and each link has an equal share of it. */
double fw_flits_around(const fw_flows *all, const fw_scale *scale, uint32_t link) {
    const fw_net *net = all->config.net;
    uint32_t links = link < net->first_injection ? 1 : net->channels;
    uint32_t first = links == 1 ? link : first_of_pool(net, link);
    int64_t before = 0;
    for (uint32_t i = first; i < first + links; i++)
        before += fw_flits_before(scale->fabric, i);
    return (double)before / links + (double)fw_flits_beyond(scale->fabric, link);
}

/* How long a real packet would wait for a coarser scale's, if that had as many real ones on a link
 * and queueing before and beyond it. */
static fw_time queueing(const fw_flows *all, const fw_scale *coarser, uint32_t link) {
    double flits = fw_flits_around(all, coarser, link);
    double packets = flits * coarser->config.flit / coarser->config.payload;
    double left = (double)(*fw_link_free_at(coarser->fabric, link) - all->now) / coarser->is.factor;
    return fw_round_time(left + packets * (double)packet_time(all, link));
}

static fw_time meet_scales(fw_flows *all, const fw_scale *scale, const fw_link_use *use) {
    fw_time total = 0;
    for (size_t i = 0; i < all->scales.count; i++) {
        fw_scale *other = all->by_size.items[i];
        if (other == scale || !fw_scale_is_busy(all, other))
            continue;
        fw_time left = *free_at(all, other, use->link) - use->start;
        if (left <= 0)
            continue;
        fw_time own = queues_for(all, scale, use->link);
        fw_time others = queues_for(all, other, use->link);
        fw_time turns = FW_MIN(use->time / own, left / others);
        fw_join_scale(all, (uint32_t)use->token, other->index);
        if (use->ends_message && other->is.factor > scale->is.factor)
            fw_flow_at(all, (uint32_t)use->token)->lag += queueing(all, other, use->link);
        delay(all, other, use->link, turns * own);
        total += turns * others;
    }
    return total;
}

static void share(fw_flows *all, fw_scale *scale, const fw_link_use *use) {
    fw_time overlap = meet_scales(all, scale, use);
    if (all->streams && all->may_have_stream[use->link]) {
        bool has_stream = all->has_bus && use->link >= all->config.net->first_injection;
        FW_EACH_CLAIM (claim, all, use->link, all->now) {
            has_stream |= fw_flow_at(all, claim->flow)->phase == FW_STREAMING;
            overlap += claim->until > use->start ? meet_stream(all, scale, use, claim) : 0;
        }
        all->may_have_stream[use->link] = has_stream;
    }
    if (overlap)
        delay(all, scale, use->link, overlap);
}

/* Whether more want a pool of host links than it has. Each scale picks its links unaware of the
 * others. */
static bool is_pool_short(fw_flows *all, const fw_link_use *use) {
    const fw_net *net = all->config.net;
    uint32_t first = first_of_pool(net, use->link);
    uint32_t wanted = 0;
    for (uint32_t link = first; link < first + net->channels; link++) {
        if (all->streams && all->may_have_stream[link])
            FW_EACH_CLAIM (claim, all, link, use->start)
                wanted += fw_flow_at(all, claim->flow)->phase == FW_STREAMING;
        for (size_t i = 0; i < all->scales.count; i++)
            wanted += fw_scale_is_busy(all, all->scales.items[i]) &&
                      *free_at(all, all->scales.items[i], link) > use->start;
    }
    return wanted > net->channels;
}

void fw_share_link(void *state, const fw_link_use *use) {
    fw_scale *scale = state;
    fw_flows *all = scale->all;
    const fw_net *net = all->config.net;
    bool is_host = use->link >= net->first_injection;
    const fw_flow *flow = fw_flow_at(all, (uint32_t)use->token);
    if (all->traced && flow->is_traced)
        fw_trace_phits(all, flow, use->link,
                       (double)use->phits * scale->config.phit / all->config.phit);
    if (!is_host || net->channels == 1 || is_pool_short(all, use))
        share(all, scale, use);
    if (!is_host || !all->has_bus)
        return;
    const fw_link *link = &net->links[use->link];
    uint32_t bus = fw_bus_of(net, use->link < net->first_ejection ? link->from : link->to);
    share(all, scale,
          &(fw_link_use){.token = use->token,
                         .link = bus,
                         .start = use->start,
                         .time = *free_at(all, scale, bus) - use->start});
}
