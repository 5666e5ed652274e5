/* Open-loop sources act on each report as it comes. Sources that wait for the network, as they have
 * replies, a limit on their outstanding packets or a batch, are closed: they first take in all of
 * an instant's reports, so that the order of those does not matter. */
#include "model/host/sources_state.h"

uint32_t fw_exchange_phits(const fw_fabric_config *network, const fw_packet_class *packets) {
    return fw_packet_phits(network, packets->payload) +
           (packets->has_reply ? fw_packet_phits(network, packets->reply_payload) : 0);
}

double fw_packet_rate(const fw_fabric_config *network, const fw_traffic *traffic,
                      const fw_packet_class *packets) {
    double mean_phits = 0;
    for (uint32_t i = 0; i < traffic->class_count; i++)
        mean_phits += traffic->classes[i].share * fw_exchange_phits(network, &traffic->classes[i]);
    return packets->share / (traffic->batch ? mean_phits : fw_exchange_phits(network, packets));
}

static source *sources_of(const fw_sources *all, uint32_t node) {
    return &all->sources[(size_t)node * all->class_count];
}

static closed_source *closed_of(const fw_sources *all, uint32_t node) {
    return &all->closed[(size_t)node * all->class_count];
}

static uint32_t class_in(uint64_t token) {
    return (uint32_t)((token & ~IS_REPLY) >> CLASS_SHIFT);
}

static idle_links working_links(const fw_net *net, uint32_t node) {
    idle_links links = net->adapters > 1 ? 0 : UINT64_MAX >> (64 - net->channels);
    for (uint32_t adapter = 0; net->adapters > 1 && adapter < net->adapters; adapter++)
        links |= (idle_links)fw_net_endpoint_works(net, fw_net_endpoint(net, node, adapter))
                 << adapter;
    return links;
}

/* Sends a packet between two nodes by one of the source's `idle` links. Adapters take turns, and
 * each sends to the destination's adapter of the same number. */
static inline void send_by(fw_sources *all, idle_links *idle, fw_outgoing packet) {
    uint32_t link = 0;
    if (all->next_adapters) {
        uint8_t *next = &all->next_adapters[packet.source];
        idle_links later = *idle >> *next << *next;
        link = (uint32_t)__builtin_ctzll(later ? later : *idle);
        *next = (uint8_t)((link + 1) % all->net->adapters);
        packet.source = fw_net_endpoint(all->net, packet.source, link);
        packet.destination = fw_net_working_endpoint(all->net, packet.destination, link);
    }
    *idle = all->next_adapters ? *idle & ~((idle_links)1 << link) : *idle >> 1;
    fw_fabric_send(all->fabric, &packet);
}

/* Notes that a packet has left an endpoint. The channels of a pool are alike. */
static inline void release(const fw_sources *all, idle_links *idle, uint32_t endpoint) {
    *idle = all->next_adapters ? *idle | (idle_links)1 << endpoint % all->net->adapters
                               : *idle << 1 | 1;
}

/* Starts an exchange, and returns the packet that it has sent, with nodes for its ends. `note` goes
 * in its token. */
static inline fw_outgoing send_next(fw_sources *all, uint32_t node, uint32_t packet_class,
                                    fw_time now, uint64_t note) {
    const process *p = &all->classes[packet_class];
    const fw_traffic_matrix *matrix = &p->packets.matrix;
    source *s = &sources_of(all, node)[packet_class];
    const fw_outgoing packet = {
        .source = node,
        .destination = matrix->destination(matrix->state, node,
                                           fw_stream_at(s->destinations, s->unsent.serial)),
        .bytes = p->packets.payload,
        .created = all->traffic.batch ? now : s->unsent.created,
        .token = (uint64_t)packet_class << CLASS_SHIFT | note,
        .traffic_class = p->packets.traffic_class};
    all->begun++;
    send_by(all, &sources_of(all, node)[p->first_in_queue].idle, packet);
    fw_next_packet(&p->bursts, &s->unsent);
    return packet;
}

/* The class of the oldest unsent packet in the queue that starts with the class `first`. */
static uint32_t front_of(const fw_sources *all, const source *own, uint32_t first) {
    uint32_t front = first;
    for (uint32_t i = first; (i = all->classes[i].next_in_queue) != FW_NONE;)
        front = own[i].unsent.created < own[front].unsent.created ? i : front;
    return front;
}

static inline void serve_queue(fw_sources *all, uint32_t node, uint32_t first, fw_time now) {
    source *own = sources_of(all, node);
    for (source *queue = &own[first]; queue->idle;) {
        uint32_t front = front_of(all, own, first);
        if (own[front].unsent.created > now) {
            if (!queue->has_alarm)
                fw_calendar_post(&all->alarms, own[front].unsent.created, 0,
                                 (uint64_t)first << 32 | node);
            queue->has_alarm = true;
            return;
        }
        send_next(all, node, front, now,
                  FW_MIN((uint64_t)(now - own[front].unsent.created), LONGEST_WAIT));
    }
}

static idle_links *idle_for_replies(const fw_sources *all, uint32_t node, uint32_t first) {
    return all->has_reply_channels ? &closed_of(all, node)[first].idle_for_replies
                                   : &sources_of(all, node)[first].idle;
}

static void send_replies(fw_sources *all, uint32_t node, uint32_t first, fw_time now) {
    closed_source *queue = &closed_of(all, node)[first];
    idle_links *idle = idle_for_replies(all, node, first);
    while (*idle && queue->first_reply != FW_NONE) {
        exchange *e = &all->exchanges.items[queue->first_reply];
        const fw_packet_class *packets = &all->classes[e->packet_class].packets;
        if (e->arrived + all->traffic.reply_delay > now)
            return;
        e->reply_started = now;
        send_by(all, idle,
                (fw_outgoing){.source = node,
                              .destination = e->source,
                              .bytes = packets->reply_payload,
                              .created = e->arrived + all->traffic.reply_delay,
                              .token = IS_REPLY | (uint64_t)e->packet_class << CLASS_SHIFT |
                                       queue->first_reply,
                              .kind = FW_REPLY,
                              .traffic_class = packets->traffic_class});
        queue->first_reply = e->next_reply;
    }
}

/* The class of the node's oldest unsent packet whose queue has an idle channel, or FW_NONE. */
static uint32_t oldest_sendable(const fw_sources *all, const source *own) {
    uint32_t oldest = FW_NONE;
    fw_time created = FW_NEVER;
    for (uint32_t i = 0; i < all->class_count; i++) {
        if (own[i].unsent.created < created && own[all->classes[i].first_in_queue].idle) {
            oldest = i;
            created = own[i].unsent.created;
        }
    }
    return oldest;
}

static void send_request(fw_sources *all, uint32_t node, uint32_t packet_class, fw_time now) {
    source *own = sources_of(all, node);
    uint32_t index = FW_TAKE(all->arena, all->exchanges);
    fw_outgoing packet = send_next(all, node, packet_class, now, index);
    all->exchanges.items[index] = (exchange){.created = packet.created,
                                             .started = now,
                                             .serial = own[packet_class].unsent.serial,
                                             .source = node,
                                             .destination = packet.destination,
                                             .packet_class = packet_class};
    all->outstanding[node]++;
    if (own[packet_class].unsent.serial == closed_of(all, node)[packet_class].quota)
        own[packet_class].unsent.created = FW_NEVER;
}

/* A batch is all there from the start. Its times of creation only shuffle its classes. */
static void serve_closed(fw_sources *all, uint32_t node, fw_time now) {
    source *own = sources_of(all, node);
    uint32_t limit = all->traffic.max_outstanding;
    for (uint32_t first = 0; first < all->class_count; first++)
        send_replies(all, node, first, now);
    for (uint32_t next; (!limit || all->outstanding[node] < limit) &&
                        (next = oldest_sendable(all, own)) != FW_NONE;) {
        if (own[next].unsent.created > now && !all->traffic.batch) {
            if (!own[next].has_alarm)
                fw_calendar_post(&all->alarms, own[next].unsent.created, 0,
                                 (uint64_t)next << 32 | node);
            own[next].has_alarm = true;
            return;
        }
        send_request(all, node, next, now);
    }
}

static void send_what_is_due(fw_sources *all, uint32_t node, fw_time now) {
    if (all->closed)
        serve_closed(all, node, now);
    for (uint32_t first = 0; !all->closed && first < all->class_count; first++)
        serve_queue(all, node, first, now);
}

static void add_class(fw_sources *all, const fw_fabric_config *network, uint32_t index) {
    const fw_traffic *traffic = &all->traffic;
    const fw_packet_class *packets = &traffic->classes[index];
    uint32_t phits = fw_exchange_phits(network, packets);
    process *p = &all->classes[index];
    *p = (process){.packets = *packets,
                   .bursts = {.slot = 1, .ending = 1 / packets->burst_length, .burst_gap = 1},
                   .probability = packets->share / FW_MOST_PACKET_CLASSES,
                   .first_in_queue = index,
                   .next_in_queue = FW_NONE};
    if (!traffic->batch) {
        p->bursts.slot = all->config.slot;
        p->bursts.burst_gap = phits / all->config.slot_phits;
        p->probability = traffic->load * packets->share * all->config.slot_phits / phits;
    }
    for (process *earlier = all->classes; earlier < p; earlier++) {
        if (earlier->packets.traffic_class == packets->traffic_class &&
            earlier->next_in_queue == FW_NONE) {
            earlier->next_in_queue = index;
            p->first_in_queue = earlier->first_in_queue;
        }
    }
}

static void start_source(fw_sources *all, const fw_fabric_config *network, uint32_t node,
                         uint32_t packet_class) {
    const process *p = &all->classes[packet_class];
    uint64_t entity = (uint64_t)packet_class << 32 | node;
    idle_links links = p->first_in_queue == packet_class ? working_links(all->net, node) : 0;
    sources_of(all, node)[packet_class] = (source){
        .unsent = fw_start_injection(&p->bursts, p->probability * p->packets.matrix.loads[node],
                                     fw_stream_for(network->seed, FW_DRAW_GAP, entity)),
        .destinations = fw_stream_for(network->seed, FW_DRAW_DESTINATION, entity),
        .idle = links};
    if (all->closed)
        closed_of(all, node)[packet_class] =
            (closed_source){.first_reply = FW_NONE, .idle_for_replies = links};
}

/* The classes' parts of a node's batch are rounded by systematic sampling: each is right on
 * average, and their sum is exact. */
static void start_batch(fw_sources *all, const fw_fabric_config *network, uint32_t node) {
    fw_stream stream = fw_stream_for(network->seed, FW_DRAW_GAP, IS_REPLY | node);
    double sum = ((double)(fw_stream_at(stream, 0) >> 54) + 0.5) / 1024;
    for (uint32_t i = 0; i < all->class_count; i++) {
        const fw_packet_class *packets = &all->classes[i].packets;
        double before = floor(sum);
        sum += all->traffic.batch * packets->share * packets->matrix.loads[node];
        closed_of(all, node)[i].quota = (uint32_t)(floor(sum) - before);
        if (floor(sum) == before)
            sources_of(all, node)[i].unsent.created = FW_NEVER;
    }
    fw_calendar_post(&all->alarms, 0, 0, node);
}

static fw_sources *share_of(fw_sources *all, uint32_t node) {
    return all->shares ? all->shares[fw_partition_of_node(all->fabric, node)] : all;
}

static void make_shares(fw_sources *all) {
    assert(!all->closed);
    uint32_t count = fw_partition_count(all->fabric);
    fw_sources **shares = FW_NEW(all->arena, fw_sources *, count);
    for (uint32_t i = 0; i < count; i++) {
        fw_arena *arena = fw_partition_arena(all->fabric, i);
        fw_sources *share = shares[i] = fw_alloc_lines(arena, 1, sizeof *share);
        *share = *all;
        share->arena = arena;
        share->fabric = fw_partition(all->fabric, i);
        share->is_share = true;
        fw_calendar_init(&share->alarms, arena);
    }
    all->shares = shares;
}

fw_sources *fw_sources_create(fw_arena *arena, fw_fabric *fabric, const fw_fabric_config *network,
                              const fw_traffic *traffic, const fw_sources_config *config) {
    const fw_net *net = network->net;
    uint32_t nodes = fw_net_node_count(net);
    size_t count = (size_t)nodes * traffic->class_count;
    bool is_closed = fw_is_closed_loop(traffic);
    fw_sources *all = FW_NEW(arena, fw_sources, 1);
    *all = (fw_sources){.arena = arena,
                        .fabric = fabric,
                        .config = *config,
                        .traffic = *traffic,
                        .net = net,
                        .nodes = nodes,
                        .next_adapters = net->adapters > 1 ? FW_NEW(arena, uint8_t, nodes) : NULL,
                        .class_count = traffic->class_count,
                        .classes = FW_NEW(arena, process, traffic->class_count),
                        .sources = FW_NEW(arena, source, count),
                        .closed = is_closed ? FW_NEW(arena, closed_source, count) : NULL,
                        .outstanding = is_closed ? FW_NEW(arena, uint32_t, nodes) : NULL,
                        .has_reply_channels = network->router.reply_channels};
    fw_calendar_init(&all->alarms, arena);
    for (uint32_t i = 0; i < all->class_count; i++)
        add_class(all, network, i);
    if (fw_splits_driver(fabric))
        make_shares(all);
    for (uint32_t node = 0; node < nodes; node++) {
        for (uint32_t i = 0; i < all->class_count; i++)
            start_source(all, network, node, i);
        if (traffic->batch)
            start_batch(all, network, node);
        else
            send_what_is_due(share_of(all, node), node, -1);
    }
    return all;
}

/* Corrects an arrival, whose one trip is the report's, by what a closed source knows. */
static void end_exchange(fw_sources *all, const fw_report *report, fw_arrival *arrival) {
    const exchange *e = &all->exchanges.items[(uint32_t)report->token];
    FW_GIVE_BACK(all->arena, all->exchanges, (uint32_t)report->token);
    arrival->source = e->source;
    arrival->trips[0].started = e->started;
    if (!(report->token & IS_REPLY))
        return;
    arrival->trips[arrival->trip_count++] = arrival->trips[0];
    arrival->trips[1].started = e->reply_started;
    arrival->trips[0] = (fw_trip){
        .created = e->created, .started = e->started, .arrived = e->arrived, .hops = e->hops};
}

bool fw_sources_complete(fw_sources *all, const fw_report *report, fw_time now) {
    fw_arrival arrival;
    arrival.source = fw_net_node_of(all->net, report->source);
    arrival.packet_class = class_in(report->token);
    arrival.trip_count = 1;
    arrival.trips[0] =
        (fw_trip){.created = report->created,
                  .started = report->created + (fw_time)(report->token & LONGEST_WAIT),
                  .arrived = now,
                  .hops = report->hops};
    if (all->closed)
        end_exchange(all, report, &arrival);
    all->completed++;
    return all->config.arrived(all->config.observer, &arrival);
}

/* In open loop, takes the reports of the packets that came from one queue of their nodes. */
static bool take_reports(fw_sources *all, const fw_reports *reports, uint32_t first, fw_time now) {
    bool wanted = true;
    for (size_t i = 0; i < reports->count; i++) {
        const fw_report *report = &reports->items[i];
        if (all->classes[class_in(report->token)].first_in_queue != first)
            continue;
        if (report->kind == FW_INJECTED) {
            uint32_t node = fw_net_node_of(all->net, report->source);
            release(all, &sources_of(all, node)[first].idle, report->source);
            if (all->next_adapters)
                FW_PUSH(all->arena, all->woken, node);
            else
                serve_queue(all, node, first, now);
        } else if (all->is_share) {
            FW_PUSH(all->arena, all->arrivals, (timed_report){.report = *report, .time = now});
        } else {
            wanted &= fw_sources_complete(all, report, now);
        }
    }
    /* Which adapter a packet takes must not depend on the order of the reports. */
    for (; all->woken.count; all->woken.count--)
        serve_queue(all, all->woken.items[all->woken.count - 1], first, now);
    return wanted;
}

/* Requests that arrive together are answered in the order of their sources. */
static bool is_answered_first(const exchange *a, const exchange *b) {
    if (a->arrived != b->arrived)
        return a->arrived < b->arrived;
    if (a->source != b->source)
        return a->source < b->source;
    return a->packet_class != b->packet_class ? a->packet_class < b->packet_class
                                              : a->serial < b->serial;
}

static void owe_reply(fw_sources *all, const fw_report *report, fw_time now) {
    uint32_t index = (uint32_t)report->token;
    exchange *exchanges = all->exchanges.items;
    exchange *e = &exchanges[index];
    closed_source *queue =
        &closed_of(all, e->destination)[all->classes[e->packet_class].first_in_queue];
    e->arrived = now;
    e->hops = report->hops;
    uint32_t *place = &queue->first_reply;
    if (*place != FW_NONE && is_answered_first(&exchanges[queue->last_reply], e))
        place = &exchanges[queue->last_reply].next_reply;
    while (*place != FW_NONE && is_answered_first(&exchanges[*place], e))
        place = &exchanges[*place].next_reply;
    e->next_reply = *place;
    *place = index;
    if (e->next_reply == FW_NONE)
        queue->last_reply = index;
    if (all->traffic.reply_delay)
        fw_calendar_post(&all->alarms, now + all->traffic.reply_delay, 0,
                         IS_REPLY | e->destination);
    else
        FW_PUSH(all->arena, all->woken, e->destination);
}

static bool take_closed_report(fw_sources *all, const fw_report *report, fw_time now) {
    const process *p = &all->classes[class_in(report->token)];
    bool is_reply = report->token & IS_REPLY;
    if (report->kind == FW_INJECTED) {
        uint32_t node = fw_net_node_of(all->net, report->source);
        release(all,
                is_reply ? idle_for_replies(all, node, p->first_in_queue)
                         : &sources_of(all, node)[p->first_in_queue].idle,
                report->source);
        FW_PUSH(all->arena, all->woken, node);
        return true;
    }
    if (p->packets.has_reply && !is_reply) {
        owe_reply(all, report, now);
        return true;
    }
    uint32_t requester = all->exchanges.items[(uint32_t)report->token].source;
    all->outstanding[requester]--;
    FW_PUSH(all->arena, all->woken, requester);
    return fw_sources_complete(all, report, now);
}

/* The fabric numbers a node's messages as they come, and draws their routes by those numbers. So a
 * node's queues are served in order, and not as their reports and alarms happen to come. */
bool fw_sources_make_round(fw_sources *all, fw_time now) {
    bool wanted = true;
    const fw_reports *reports = fw_fabric_advance(all->fabric, now);
    for (uint32_t first = 0; !all->closed && first < all->class_count; first++)
        wanted &= take_reports(all, reports, first, now);
    for (size_t i = 0; all->closed && i < reports->count; i++)
        wanted &= take_closed_report(all, &reports->items[i], now);
    for (; all->woken.count; all->woken.count--)
        serve_closed(all, all->woken.items[all->woken.count - 1], now);
    for (const fw_batch *batch; (batch = fw_calendar_take(&all->alarms, now));) {
        for (uint32_t i = 0; i < batch->count; i++) {
            uint64_t word = batch->words[i];
            if (!(word & IS_REPLY))
                sources_of(all, (uint32_t)word)[word >> 32].has_alarm = false;
            send_what_is_due(all, (uint32_t)word, now);
        }
    }
    fw_fabric_arbitrate(all->fabric);
    return wanted;
}

uint64_t fw_sources_batch_size(const fw_sources *sources) {
    uint64_t size = 0;
    for (size_t i = 0; i < (size_t)sources->nodes * sources->class_count; i++)
        size += sources->closed[i].quota;
    return size;
}

uint64_t fw_sources_created(const fw_sources *sources, uint32_t packet_class, fw_time time) {
    uint64_t count = 0;
    for (uint32_t node = 0; node < sources->nodes; node++) {
        fw_injection ahead = sources_of(sources, node)[packet_class].unsent;
        while (ahead.created < time)
            fw_next_packet(&sources->classes[packet_class].bursts, &ahead);
        count += ahead.serial;
    }
    return count;
}
