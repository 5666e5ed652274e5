/* Cuts a transfer into legs at gateways and I/O nodes, and chooses what carries each leg. */
#include "model/host/delivery/carrier.h"

#include "model/host/prices.h"

#include <assert.h>

#define RELAYED_TOKEN (UINT64_C(1) << 58)

void fw_carrier_init(fw_carrier *c, fw_arena *arena, fw_fabric *fabric,
                     const fw_host_costs *machine, const uint32_t *nodes, uint32_t ranks) {
    *c = (fw_carrier){.arena = arena,
                      .fabric = fabric,
                      .machine = machine,
                      .ranks = ranks,
                      .adapters = fw_bind_ranks(arena, fabric, machine, nodes, ranks),
                      .interrupts.free_at = FW_NEW(arena, fw_time, machine->nodes)};
}

/* Which of the I/O node's channels leads to the node; beyond its `nodes` if none does. */
static uint32_t channel_to(const fw_host_costs *machine, const fw_io_node *io, uint32_t node) {
    return (node + machine->nodes - io->first_node) % machine->nodes;
}

/* The node by which `end` is joined to the network, for what it exchanges with `other`. */
static uint32_t way_in(const fw_host_costs *machine, uint32_t end, uint32_t other) {
    if (end < machine->nodes)
        return end;
    const fw_io_node *io = &machine->io[end - machine->nodes];
    if (other >= machine->nodes)
        other = machine->io[other - machine->nodes].first_node;
    for (uint32_t channel = channel_to(machine, io, other);; channel++) {
        uint32_t node = (io->first_node + channel % io->nodes) % machine->nodes;
        if (!machine->failed[node])
            return node;
    }
}

static uint32_t next_stop(const fw_host_costs *machine, const fw_transfer *whole, uint32_t at) {
    if (at >= machine->nodes)
        return at == whole->to ? at : way_in(machine, at, whole->to);
    uint32_t last = way_in(machine, whole->to, whole->from);
    if (at == last)
        return whole->to;
    const fw_cluster *here = fw_cluster_of(machine, at);
    const fw_cluster *there = fw_cluster_of(machine, last);
    return here == there ? last : at == here->gateway ? there->gateway : here->gateway;
}

/* The memory's queues are the ranks', then two for each I/O channel. */
static void copy(fw_carrier *c, const fw_transfer *whole, fw_copy own) {
    const fw_host_costs *machine = c->machine;
    if (!c->memory)
        c->memory = fw_memory_create(c->arena, c->ranks + 2 * machine->io_channels,
                                     machine->nodes + machine->io_count);
    own.queue = whole->is_control ? FW_NONE : own.queue;
    own.bytes = whole->bytes;
    own.repeats = whole->repeats;
    fw_memory_send(c->memory, fw_memory_of(machine, own.node), own, c->now);
}

/* The token for the parts of a leg. */
static uint64_t split_into(fw_carrier *c, uint32_t parts, uint64_t token) {
    if (parts == 1)
        return token;
    uint32_t index = FW_TAKE(c->arena, c->split);
    c->split.items[index] = (fw_split_leg){.token = token, .to_leave = parts, .to_arrive = parts};
    return FW_SPLIT_TOKEN | index;
}

/* A long message has a stripe for each of its rank's channels that works at both ends. */
static uint32_t stripes_of(const fw_carrier *c, const fw_host_costs *protocol, uint64_t bytes,
                           uint32_t from, uint32_t to) {
    if (bytes < (uint64_t)protocol->settings.adapter.stripe_size)
        return 1;
    uint32_t count = fw_channels_of_a_rank(&protocol->settings);
    return fw_pooled_channels(protocol) > 1
               ? count
               : fw_adapters_of_rank(&c->adapters, to,
                                     fw_adapters_of_rank(&c->adapters, from, count));
}

/* Sends a leg through the fabric, whole or in stripes. Data that leaves by another rank's adapter
 * crosses its node on the way, and that copy is one more part. */
static void send(fw_carrier *c, const fw_transfer *whole, uint32_t from, uint32_t to,
                 uint64_t token) {
    fw_host_adapters *adapters = &c->adapters;
    const fw_host_costs *protocol = fw_protocol(c->machine, from, to);
    const fw_host_settings *host = &protocol->settings;
    uint32_t count = host->channels == 1 ? 1 : fw_channels_of_a_rank(host);
    uint32_t stripes = stripes_of(c, protocol, whole->bytes, from, to);
    uint32_t turn = fw_take_turn(adapters, whole->from_rank, whole->is_control);
    uint32_t own = fw_endpoint_of(adapters, from, whole->from_rank, turn, count);
    uint32_t far = fw_endpoint_of(adapters, to, whole->to_rank, turn, count);
    bool changes_rail =
        whole->keeps_to_rail && fw_endpoint_on_rail(adapters, from, far, own) != own;
    bool crosses_node = changes_rail && fw_memory_of(c->machine, from);
    token = split_into(c, stripes + crosses_node, token);
    if (crosses_node)
        copy(c, whole,
             (fw_copy){.node = from, .queue = whole->rank, .receiver = FW_NONE, .token = token});
    for (uint32_t i = 0; i < stripes; i++) {
        if (i) {
            own = fw_endpoint_of(adapters, from, whole->from_rank, turn + i, count);
            far = fw_endpoint_of(adapters, to, whole->to_rank, turn + i, count);
        }
        uint32_t source = changes_rail ? fw_endpoint_on_rail(adapters, from, far, own) : own;
        fw_adapters_send(
            adapters,
            &(fw_outgoing){.source = source,
                           .destination = fw_endpoint_in_plane(adapters, far, source),
                           .bytes = stripes == 1 ? whole->bytes : (whole->bytes + i) / stripes,
                           .created = c->now,
                           .token = token,
                           .kind = whole->kind,
                           .traffic_class = whole->traffic_class,
                           .is_control = whole->is_control,
                           .is_one_of_many = whole->is_one_of_many,
                           .in_series = whole->repeats.in_series,
                           .repeats = whole->repeats.count},
            protocol);
    }
}

/* Starts one leg of a transfer. Returns whether it waits in `destinations` for the forwarder. */
static bool start_leg(fw_carrier *c, const fw_transfer *whole, uint32_t from, uint32_t to,
                      uint64_t token) {
    const fw_host_costs *machine = c->machine;
    uint32_t high = FW_MAX(from, to);
    if (from == to && fw_memory_of(machine, from)) {
        copy(c, whole,
             (fw_copy){
                 .node = from, .queue = whole->rank, .receiver = whole->to_rank, .token = token});
    } else if (high >= machine->nodes) {
        assert(machine->io);
        const fw_io_node *io = &machine->io[high - machine->nodes];
        uint32_t channel = io->first_channel + channel_to(machine, io, FW_MIN(from, to));
        copy(c, whole,
             (fw_copy){.node = high,
                       .queue = c->ranks + 2 * channel + (from > to),
                       .receiver = FW_NONE,
                       .token = token});
    } else if (from == to ||
               fw_protocol(machine, from, to)->settings.forwarding.by == FW_BY_ROUTER) {
        send(c, whole, from, to, token);
    } else {
        FW_PUSH(c->arena, c->destinations, (fw_destination){to, token});
        return true;
    }
    return false;
}

static void forward(fw_carrier *c, uint32_t from, const fw_transfer *whole) {
    if (!c->forwarder)
        c->forwarder =
            fw_forwarder_create(c->arena, c->fabric, c->machine, &c->interrupts, &c->overflows);
    fw_forwarder_send(c->forwarder, from, c->destinations.items, c->destinations.count,
                      whole->bytes, whole->traffic_class, whole->is_control, c->now);
    c->destinations.count = 0;
}

void fw_carry(fw_carrier *c, const fw_transfer *transfer, bool has_copy) {
    const fw_host_costs *machine = c->machine;
    uint32_t from = transfer->from;
    uint32_t to = transfer->to;
    uint64_t token = transfer->token;
    if (machine->cluster_count || FW_MAX(from, to) >= machine->nodes) {
        to = next_stop(machine, transfer, from);
        uint32_t index = FW_TAKE(c->arena, c->relayed);
        c->relayed.items[index] = (fw_relayed_transfer){.whole = *transfer, .from = from, .to = to};
        token = RELAYED_TOKEN | index;
    }
    start_leg(c, transfer, from, to, token);
    if (c->destinations.count && !has_copy)
        forward(c, from, transfer);
}

fw_time fw_carrier_next_alarm(const fw_carrier *c) {
    fw_time in_memory = c->memory ? fw_memory_next_time(c->memory) : FW_NEVER;
    fw_time forwarded = c->forwarder ? fw_forwarder_next_time(c->forwarder) : FW_NEVER;
    fw_time next = FW_MIN(fw_heap_next_time(&c->due), fw_heap_next_time(&c->adapters.releases));
    return FW_MIN(next, FW_MIN(in_memory, forwarded));
}

/* Relayed transfers that are due together go on in the order of their first nodes. */
static void resume_at(fw_carrier *c, fw_time time, uint32_t index) {
    fw_heap_push(c->arena, &c->due,
                 (fw_entry){time, (uint64_t)c->relayed.items[index].whole.from << 32 | index});
}

static void resume(fw_carrier *c, uint32_t index, fw_reports *reports) {
    fw_relayed_transfer *j = &c->relayed.items[index];
    if (j->to == j->whole.to) {
        FW_PUSH(c->arena, *reports, (fw_report){.kind = FW_DELIVERED, .token = j->whole.token});
        FW_GIVE_BACK(c->arena, c->relayed, index);
        return;
    }
    uint32_t next = next_stop(c->machine, &j->whole, j->to);
    if (!j->relay_is_paid) {
        fw_time time = fw_relay_time(c->machine, j->from, j->to, next, j->whole.bytes);
        j->relay_is_paid = true;
        resume_at(c, fw_interrupt_node(c->arena, &c->interrupts, j->to, c->now, time), index);
        return;
    }
    *j = (fw_relayed_transfer){.whole = j->whole, .from = j->to, .to = next};
    if (start_leg(c, &j->whole, j->from, j->to, RELAYED_TOKEN | index))
        forward(c, j->from, &j->whole);
}

/* A relayed transfer has left with its first leg, and arrives with its last. */
static void follow_relayed(fw_carrier *c, fw_reports *reports) {
    size_t kept = 0;
    for (size_t i = 0; i < reports->count; i++) {
        fw_report r = reports->items[i];
        if (r.token & RELAYED_TOKEN) {
            const fw_relayed_transfer *j = &c->relayed.items[(uint32_t)r.token];
            if (r.kind == FW_DELIVERED)
                resume_at(c, c->now + fw_polling_wait(c->machine, j->to, j->from),
                          (uint32_t)r.token);
            if (r.kind == FW_DELIVERED ||
                (r.kind == FW_INJECTED ? j->from != j->whole.from : j->to != j->whole.to))
                continue;
            r.token = j->whole.token;
        }
        reports->items[kept++] = r;
    }
    reports->count = kept;
    while (fw_heap_next_time(&c->due) <= c->now)
        resume(c, (uint32_t)fw_heap_pop(&c->due).order, reports);
}

/* Turns the reports of parts into those of their legs. */
static void join_parts(fw_carrier *c, fw_reports *reports) {
    size_t kept = 0;
    for (size_t i = 0; i < reports->count; i++) {
        fw_report r = reports->items[i];
        if (r.token & FW_SPLIT_TOKEN) {
            uint32_t index = (uint32_t)r.token;
            fw_split_leg *leg = &c->split.items[index];
            r.token = leg->token;
            if (r.kind == FW_INJECTED && --leg->to_leave)
                continue;
            if (r.kind == FW_DELIVERED && --leg->to_arrive)
                r.kind = FW_ARRIVED;
            if (!leg->to_leave && !leg->to_arrive)
                FW_GIVE_BACK(c->arena, c->split, index);
        }
        reports->items[kept++] = r;
    }
    reports->count = kept;
}

/* A pacemaker that has fallen silent gives way to another message. */
static void follow_arrivals(fw_arrivals *a, const fw_reports *reports) {
    for (const fw_report *r = reports->items; r < reports->items + reports->count; r++) {
        if (r->kind != FW_ARRIVED) {
            a->has_changed = true;
            a->silence = a->patience = 0;
        } else if (r->token == a->pacemaker) {
            a->has_ticked = true;
            a->silence = 0;
        } else if (++a->silence > a->patience) {
            a->pacemaker = r->token;
            a->patience = 2 * a->patience + 1;
            a->silence = 0;
        }
    }
}

fw_reports *fw_carrier_advance(fw_carrier *c, fw_time now) {
    c->now = now;
    fw_reports *reports = fw_fabric_advance(c->fabric, now - c->fabric_lag);
    if (reports->count)
        follow_arrivals(&c->arrivals, reports);
    if (c->forwarder)
        fw_forwarder_advance(c->forwarder, now, reports);
    if (c->memory)
        fw_memory_advance(c->memory, now, reports);
    if (c->adapters.releases.count || FW_IN_USE(c->adapters.connected))
        fw_adapters_advance(&c->adapters, now, reports);
    if (FW_IN_USE(c->split))
        join_parts(c, reports);
    if (FW_IN_USE(c->relayed))
        follow_relayed(c, reports);
    return reports;
}
