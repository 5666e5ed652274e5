/* Streams: messages that need no packets, as their times are known. Either they have one path to
 * themselves, or they replay a sample of their like (history.c). This file starts each flow, and
 * breaks a stream up into packets when it has met one that cannot be a stream beside it. */
#include "model/fabric/flow/state.h"

#include "model/base/units.h"

#include <math.h>

/* A shorter message costs the flit engine no more than a stream would. */
enum { FEWEST_PACKETS = 4 };

static void add_phits(fw_flows *all, uint32_t link, int64_t phits) {
    uint64_t *count = &all->stream_phits[link];
    *count += (uint64_t)(phits < 0 ? -(int64_t)FW_MIN((uint64_t)-phits, *count) : phits);
}

/* Counts phits on the links of `all->path`, or on those that the packets of its like took. */
static void count_phits(fw_flows *all, const fw_flow *flow, int64_t phits) {
    const fw_path_link *links = all->path.links.items;
    size_t last = all->path.links.count - 1;
    add_phits(all, links[0].link + flow->host_channels[0], phits);
    add_phits(all, links[last].link + flow->host_channels[1], phits);
    const fw_footprint *print =
        flow->replays && !flow->keeps_path ? fw_footprint_of(all, flow) : NULL;
    for (size_t i = 0; print && print->sent > 0 && i < print->links.count; i++)
        add_phits(all, print->links.items[i].link,
                  llround((double)phits * print->links.items[i].phits / print->sent));
    for (size_t i = 1; !(print && print->sent > 0) && i < last; i++)
        add_phits(all, links[i].link, phits);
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
    fw_find_path(all, flow);
    flow->keeps_path = all->path.is_kept;
    const fw_flow_sample *sample = fw_recall_sample(all, flow);
    if (flow->message.in_series)
        flow->latencies = fw_round_time((double)all->path.latency * (flow->message.repeats - 1));
    fw_time span = fw_round_time((double)flow->unsent * (double)all->path.phit_time);
    flow->span = FW_MAX(span, 1);
    flow->storing = all->path.storing;
    flow->learns = !sample;
    flow->leeway = span - span / 4;
    flow->hops = (uint32_t)all->path.links.count - 2;
    fw_time wait = fw_list_wants(all, flow);
    bool streams = fw_may_stream(all, flow);
    flow->replays = sample && sample->crowding != FW_ALONE;
    if (streams && flow->replays)
        replay(all, flow, sample);
    else if (streams && (streams = time_alone(all, flow, wait)))
        span = flow->span;
    flow->phase = streams ? FW_STREAMING : FW_WAITING;
    fw_claim_wants(all, index, span);
    if (flow->phase != FW_STREAMING || (sample && flow->learns)) {
        flow->phase = FW_WAITING;
        return;
    }
    all->streams++;
    for (size_t i = 0; i < all->wants.count; i++)
        all->may_have_stream[all->wants.items[i].place] = true;
    count_phits(all, flow, (int64_t)flow->unsent);
    flow->unsent = 0;
    fw_flow_post(all, index, FW_MAX(flow->injected + flow->lag, all->now));
}

static void make_records(fw_flows *all) {
    const fw_net *net = all->config.net;
    size_t places = net->link_count + (all->has_bus ? fw_net_node_count(net) : 0);
    all->first_claims = FW_NEW(all->arena, uint32_t, places);
    all->may_have_stream = FW_NEW(all->arena, bool, places);
    for (size_t link = net->first_injection; all->has_bus && link < net->link_count; link++)
        all->may_have_stream[link] = true;
    all->stream_phits = FW_NEW(all->arena, uint64_t, net->link_count);
    all->sources = FW_NEW(all->arena, fw_source, net->endpoints);
}

void fw_flow_start(fw_flows *all, uint32_t index) {
    fw_flow *flow = fw_flow_at(all, index);
    bool is_short =
        flow->message.repeats == 1 && fw_packets_of(all, flow->message.bytes) < FEWEST_PACKETS;
    flow->start = all->now;
    if (!is_short && !all->config.sends_in_lockstep) {
        if (!all->first_claims)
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
