/* Binds ranks to adapters, and paces each adapter's messages. */
#include "model/host/delivery/adapters.h"

#include "model/host/prices.h"

#include "model/base/units.h"
#include "model/host/delivery/interrupts.h"

#include <math.h>

fw_host_adapters fw_bind_ranks(fw_arena *arena, fw_fabric *fabric, const fw_host_costs *machine,
                               const uint32_t *nodes, uint32_t ranks) {
    const fw_net *net = machine->network->net;
    fw_host_adapters a = {
        .arena = arena, .fabric = fabric, .net = net, .each = net->adapters, .nodes = nodes};
    if (a.each == 1)
        return a;
    a.bindings = FW_NEW(arena, fw_binding, ranks);
    struct tally {
        uint32_t ranks, bound;
    } *on = FW_NEW(arena, struct tally, machine->nodes + machine->io_count);
    for (uint32_t rank = 0; rank < ranks; rank++)
        on[nodes[rank]].ranks++;
    /* Nodes start at different turns, so that their first messages to one rank are spread too. */
    for (uint32_t rank = 0; rank < ranks; rank++) {
        uint32_t node = nodes[rank];
        if (node < machine->nodes)
            a.bindings[rank] = (fw_binding){
                .nearest = on[node].bound++ * fw_net_working_adapters(net, node) / on[node].ranks,
                .turn = node};
    }
    fw_release(arena, on);
    return a;
}

uint32_t fw_pooled_channels(const fw_host_costs *protocol) {
    return protocol->cluster_count ? (uint32_t)protocol->settings.channels
                                   : protocol->network->net->channels;
}

uint32_t fw_adapters_of_rank(const fw_host_adapters *a, uint32_t node, uint32_t count) {
    return a->net->lost_endpoints ? FW_MIN(count, fw_net_working_adapters(a->net, node)) : count;
}

uint32_t fw_endpoint_of(const fw_host_adapters *a, uint32_t node, uint32_t rank, uint32_t turn,
                        uint32_t count) {
    if (a->each == 1)
        return node;
    uint32_t working = fw_adapters_of_rank(a, node, a->each);
    assert(working > 0);
    uint32_t nearest = a->nodes[rank] == node ? a->bindings[rank].nearest : 0;
    uint32_t index = (nearest + turn % FW_MIN(count, working)) % working;
    uint32_t endpoint = node * a->each;
    if (working == a->each)
        return endpoint + index;
    while (!fw_net_endpoint_works(a->net, endpoint) || index--)
        endpoint++;
    return endpoint;
}

uint32_t fw_take_turn(fw_host_adapters *a, uint32_t rank, bool is_control) {
    if (a->each == 1)
        return 0;
    uint32_t turn = a->bindings[rank].turn;
    a->bindings[rank].turn += !is_control;
    return turn;
}

uint32_t fw_endpoint_on_rail(const fw_host_adapters *a, uint32_t node, uint32_t far, uint32_t own) {
    uint32_t endpoint = node * a->each + far % a->each;
    return fw_net_endpoint_works(a->net, endpoint) ? endpoint : own;
}

uint32_t fw_endpoint_in_plane(const fw_host_adapters *a, uint32_t far, uint32_t source) {
    const fw_net *net = a->net;
    if (net->planes == 1 || far % net->planes == source % net->planes)
        return far;
    return fw_net_working_endpoint(net, fw_net_node_of(net, far), source % net->adapters);
}

static void pace(fw_host_adapters *a, const fw_outgoing *message, double message_rate,
                 fw_time data_gap) {
    fw_time start = message->created;
    if (data_gap > 0 && !a->data_free_at)
        a->data_free_at = FW_NEW(a->arena, fw_time, a->net->endpoints);
    if (a->data_free_at && !message->is_control) {
        start = FW_MAX(start, a->data_free_at[message->source]);
        fw_reserve(&a->data_free_at[message->source], start,
                   fw_repeated_time(data_gap, message->repeats));
    }
    if (isfinite(message_rate)) {
        if (!a->free_at)
            a->free_at = FW_NEW(a->arena, fw_time, a->net->endpoints);
        fw_time gap = fw_repeated_time(fw_transfer_time(1, message_rate), message->repeats);
        start = FW_MAX(start, a->free_at[message->source]);
        fw_reserve(&a->free_at[message->source], start, gap);
    }
    if (start == message->created) {
        fw_fabric_send(a->fabric, message);
        return;
    }
    uint32_t index = FW_TAKE(a->arena, a->held);
    a->held.items[index] = *message;
    fw_heap_push(a->arena, &a->releases,
                 (fw_entry){start, (uint64_t)message->source << 32 | index});
}

/* An endpoint's number has 22 bits. */
static uint64_t connection_of(const fw_outgoing *message) {
    uint64_t network = (uint64_t)message->traffic_class * FW_MESSAGE_CLASSES + message->kind;
    return (network << 22 | message->source) << 22 | message->destination;
}

static void start_connected(fw_host_adapters *a, uint32_t index, fw_time now) {
    fw_outgoing message = a->connected.items[index].message;
    message.token = FW_CONNECTED_TOKEN | index;
    message.created = now;
    pace(a, &message, a->connected.items[index].message_rate, a->connected.items[index].data_gap);
}

void fw_adapters_send(fw_host_adapters *a, const fw_outgoing *message,
                      const fw_host_costs *protocol) {
    const fw_adapter_settings *settings = &protocol->settings.adapter;
    uint32_t channels = fw_pooled_channels(protocol);
    double rate = settings->message_rate == FW_AUTO ? INFINITY : settings->message_rate * channels;
    fw_time data_gap = fw_data_gap(protocol, message->bytes) / channels;
    if (settings->interleave == 1 || message->is_control || channels > 1) {
        pace(a, message, rate, data_gap);
        return;
    }
    uint32_t index = FW_TAKE(a->arena, a->connected);
    a->connected.items[index] = (fw_connected_message){.message = *message,
                                                       .message_rate = rate,
                                                       .data_gap = data_gap,
                                                       .next = FW_NONE,
                                                       .reports = 2};
    uint32_t *newest = fw_map_entry(a->arena, &a->newest, connection_of(message));
    uint32_t before = *newest;
    *newest = index;
    if (before == FW_NONE)
        start_connected(a, index, message->created);
    else
        a->connected.items[before].next = index;
}

static void follow_connected(fw_host_adapters *a, fw_report *report) {
    uint32_t index = (uint32_t)report->token;
    fw_connected_message *own = &a->connected.items[index];
    report->token = own->message.token;
    if (report->kind == FW_INJECTED && own->next == FW_NONE)
        fw_map_remove(&a->newest, connection_of(&own->message));
    else if (report->kind == FW_INJECTED)
        FW_PUSH(a->arena, a->heads, own->next);
    if (report->kind != FW_ARRIVED && --own->reports == 0)
        FW_GIVE_BACK(a->arena, a->connected, index);
}

void fw_adapters_advance(fw_host_adapters *a, fw_time now, fw_reports *reports) {
    for (size_t i = 0; i < reports->count; i++)
        if (reports->items[i].token & FW_CONNECTED_TOKEN)
            follow_connected(a, &reports->items[i]);
    while (fw_heap_next_time(&a->releases) <= now) {
        uint32_t index = (uint32_t)fw_heap_pop(&a->releases).order;
        a->ties += fw_heap_next_time(&a->releases) <= now &&
                   a->releases.items->order >> 32 == a->held.items[index].source;
        a->held.items[index].created = now;
        fw_fabric_send(a->fabric, &a->held.items[index]);
        FW_GIVE_BACK(a->arena, a->held, index);
    }
    for (size_t i = 0; i < a->heads.count; i++)
        start_connected(a, a->heads.items[i], now);
    a->heads.count = 0;
}
