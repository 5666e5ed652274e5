/* Which values a calibration solves for, where each starts, and which benchmarks depend on it. */
#include "commands/calibrate/unknowns.h"

#include "model/base/units.h"
#include "model/host/delivery/memory.h"

/* Libraries copy short messages through buffers that stay in the first-level cache, and long ones
 * in another way. So staging has two regimes, which are assumed to part at SHORT_STAGING bytes.
 * A regime of shared memory that ends below LEAST_REGIME bytes could show no rate. It takes a CROWD
 * of ranks to show what a node or an adapter can do in all. */
enum { SHORT_STAGING = 32 << 10, LEAST_REGIME = 256, CROWD = 4 };

#define STREAMS "osu_mbw_mr with all of a node's ranks"
#define IN_NODE "a ping-pong within a node, given with --within-node, or nccl-tests on one node"

const fw_unknown_traits fw_traits[FW_UNKNOWN_KINDS] = {
    [FW_ADAPTER_RATE] =
        {.key = "links.host.bandwidth",
         .is_bottleneck = true,
         .spread = 0.7,
         .settled_by = "a ping-pong, osu_bw or nccl-tests between two nodes, up to many megabytes"},
    [FW_ADAPTER_LATENCY] =
        {.key = "links.host.latency",
         .is_for_a_message = true,
         .spread = 0.7,
         .settled_by =
             "osu_bw beside osu_latency, which parts the adapter's time from the processor's"},
    [FW_MESSAGE_RATE] = {.key = "host.adapter.message_rate",
                         .is_bottleneck = true,
                         .spread = 2,
                         .settled_by = STREAMS " between two nodes"},
    [FW_HOST_OVERHEAD] = {.key = "host.regimes", .is_for_a_message = true, .spread = 0.7},
    [FW_HOST_COPY] = {.key = "host.regimes", .spread = 1},
    [FW_HOST_LATENCY] = {.key = "host.regimes", .is_for_a_message = true, .spread = 1},
    [FW_HOST_BYTE_LATENCY] = {.key = "host.regimes", .spread = 1},
    [FW_HOST_GAP] = {.key = "host.regimes", .is_bottleneck = true, .spread = 0.7},
    [FW_MEMORY_LATENCY] = {.key = "host.shared_memory.latency",
                           .is_for_a_message = true,
                           .spread = 1},
    [FW_MEMORY_OVERHEAD] = {.key = "host.shared_memory.send_overhead",
                            .is_for_a_message = true,
                            .spread = 1},
    [FW_MEMORY_RATE] = {.key = "host.shared_memory.bandwidth",
                        .is_bottleneck = true,
                        .spread = 1.5,
                        .settled_by = IN_NODE},
    [FW_MEMORY_TOTAL] = {.key = "host.shared_memory.total_bandwidth",
                         .is_bottleneck = true,
                         .spread = 1.5,
                         .settled_by = "an alltoall that fills one node"},
    [FW_COMBINING] = {.key = "host.combine_bandwidth",
                      .spread = 0.7,
                      .settled_by =
                          "an allreduce of long vectors with one rank on each of two nodes"},
    [FW_CALL_OVERHEAD] = {.key = "collectives.overhead", .spread = 1},
    [FW_BLOCK_OVERHEAD] = {.key = "collectives.block_overhead", .spread = 3},
    [FW_STAGING_OVERHEAD] = {.key = "collectives.staging", .is_for_a_message = true, .spread = 3},
    [FW_STAGING_COPY] = {.key = "collectives.staging", .spread = 3},
    [FW_NODE_STEP] = {.key = "collectives.protocols", .spread = 0.4},
    [FW_NETWORK_STEP] = {.key = "collectives.protocols",
                         .spread = 1,
                         .settled_by = "all_reduce_perf on two nodes, from 8 B on"},
    [FW_NODE_REDUCTION] = {.key = "collectives.reduce_in_node.efficiency",
                           .is_bottleneck = true,
                           .spread = 0.3,
                           .settled_by = "all_reduce_perf on one node"},
    [FW_NETWORK_REDUCTION] = {.key = "collectives.reduce_in_network.efficiency",
                              .is_bottleneck = true,
                              .spread = 0.3,
                              .settled_by =
                                  "an allreduce on two nodes that reduces in the switches"},
};

static bool sends(const fw_observation *o, fw_scope scope, const fw_unknown *u) {
    const struct fw_sent *sent = &o->footprint.of[scope];
    return sent->messages > 0 && sent->shortest <= u->longest && sent->longest >= u->shortest;
}

bool fw_depends_on(const fw_observation *o, const fw_unknown *u) {
    const fw_series *s = o->series;
    bool is_collective = s->kind == FW_LOG_COLLECTIVE;
    bool is_crowded = fw_ranks_a_node(s) >= CROWD;
    switch (u->kind) {
    case FW_MESSAGE_RATE:
        return sends(o, FW_BETWEEN_NODES, u) && (is_crowded || s->kind == FW_LOG_STREAM);
    case FW_ADAPTER_LATENCY:
    case FW_HOST_OVERHEAD:
    case FW_HOST_COPY:
    case FW_HOST_GAP:
    case FW_HOST_LATENCY:
    case FW_HOST_BYTE_LATENCY:
        return !s->is_of_gpus && sends(o, FW_BETWEEN_NODES, u);
    case FW_ADAPTER_RATE:
        return sends(o, FW_BETWEEN_NODES, u);
    case FW_MEMORY_OVERHEAD:
        return !is_collective && sends(o, FW_WITHIN_NODE, u);
    case FW_MEMORY_LATENCY:
    case FW_MEMORY_RATE:
        return sends(o, FW_WITHIN_NODE, u);
    case FW_MEMORY_TOTAL:
        return is_crowded && sends(o, FW_WITHIN_NODE, u);
    case FW_COMBINING:
        return is_collective && (s->operation == FW_REDUCE || s->operation == FW_ALLREDUCE ||
                                 s->operation == FW_REDUCE_SCATTER);
    case FW_CALL_OVERHEAD:
        return is_collective;
    case FW_BLOCK_OVERHEAD:
        return is_collective && s->operation == FW_ALLTOALL &&
               o->footprint.of[FW_WITHIN_NODE].longest > 2 * (uint64_t)o->bytes;
    case FW_STAGING_OVERHEAD:
    case FW_STAGING_COPY:
        return is_collective && s->operation == u->operation && sends(o, FW_WITHIN_NODE, u);
    case FW_NODE_STEP:
    case FW_NODE_REDUCTION:
        return is_collective && (u->kind == FW_NODE_STEP || s->operation == FW_ALLREDUCE) &&
               sends(o, FW_WITHIN_NODE, u);
    default:
        return is_collective && (u->kind == FW_NETWORK_STEP || s->operation == FW_ALLREDUCE) &&
               sends(o, FW_BETWEEN_NODES, u);
    }
}

typedef struct {
    const fw_draft *draft;
    const fw_point *machine;
    const fw_observations *observations;
    fw_unknowns all;
} lister;

static double us_of(fw_time time) {
    return (double)time / FW_US;
}

/* Microseconds for each byte or message. */
static double cost_at(double rate) {
    return rate > 0 ? 1e6 / rate : 0;
}

/* No benchmark is quicker than its bottleneck, so the highest cost that the logs allow is the least
 * of their times for each unit that passes it. A fit that starts there sees it at work. */
static double highest_cost(const lister *l, const fw_unknown *u) {
    double least = INFINITY;
    for (size_t i = 0; i < l->observations->count; i++) {
        const fw_observation *o = &l->observations->items[i];
        const struct fw_sent *sent = &o->footprint.of[u->kind == FW_MEMORY_TOTAL];
        const fw_timing *timing = &o->series->timing;
        if (!fw_depends_on(o, u) || sent->longest > u->longest)
            continue;
        double units =
            u->kind == FW_MEMORY_TOTAL
                ? sent->bytes
                : sent->messages / l->machine->machine.platform.collectives.hardware.channels;
        /* A stream's time is that of one of its step's messages. */
        if (o->series->kind == FW_LOG_STREAM)
            units /= timing->window * (o->series->ranks / (timing->both_directions ? 1.0 : 2.0));
        least = fmin(least, o->measured_us / units);
    }
    return least;
}

/* Whether a benchmark can tell an unknown from the others. Between nodes, a GPU's switch and its
 * kernel's launch hide behind the adapters. Only streams and alltoalls of a crowd send so many
 * messages that the adapter's rate of them shows. */
static bool shows(const lister *l, const fw_series *s, fw_unknown_kind kind) {
    if (kind == FW_MESSAGE_RATE)
        return fw_ranks_a_node(s) >= CROWD &&
               (s->kind == FW_LOG_STREAM ||
                (s->kind == FW_LOG_COLLECTIVE && s->operation == FW_ALLTOALL));
    return s->nodes == 1 || !l->draft->evidence->has_gpus ||
           !(kind == FW_CALL_OVERHEAD || kind == FW_MEMORY_RATE || kind == FW_NODE_STEP ||
             kind == FW_NODE_REDUCTION);
}

static bool is_given(const lister *l, const fw_unknown *u) {
    const fw_overlay *given = l->draft->given;
    return fw_overlay_has(given, fw_key_of_unknown(&l->draft->context->arena, u)) ||
           (u->kind == FW_MEMORY_OVERHEAD &&
            fw_overlay_has(given, "host.shared_memory.receive_overhead"));
}

/* Adds an unknown whose `original` is set. It starts there or, if that is zero, at `guess`; or at
 * its `value`, if that is set. It is free if the logs can move it. */
static void add(lister *l, fw_unknown u, double guess) {
    u.longest = u.longest ? u.longest : UINT64_MAX;
    for (size_t i = 0; i < l->observations->count; i++) {
        const fw_observation *o = &l->observations->items[i];
        u.is_free |= fw_depends_on(o, &u) && shows(l, o->series, u.kind);
    }
    u.is_free &= !is_given(l, &u);
    u.resting = u.is_free && u.value > 0 ? u.value : u.original;
    u.prior = u.value = u.resting > 0 || !u.is_free ? u.resting : guess;
    double highest = u.is_free && (u.kind == FW_MESSAGE_RATE || u.kind == FW_MEMORY_TOTAL)
                         ? highest_cost(l, &u)
                         : INFINITY;
    if (isfinite(highest)) {
        u.prior = u.resting > 0 ? u.resting : highest / 2;
        u.value = highest;
    }
    u.value = u.is_free && u.most > 0 ? fmin(u.value, u.most) : u.value;
    u.is_free &= u.value > 0;
    u.is_from_a_line &= u.is_free;
    FW_PUSH(&l->draft->context->arena, l->all, u);
}

/* NCCL's algorithms are known, so the longest of its runs show how fast an adapter or a port of the
 * node's switch is at least. That holds however much slower the other runs are. */
static double bound_from_gpus(const lister *l, fw_scope scope) {
    const fw_fabric_config *fabric = &l->machine->machine.fabric;
    const fw_library_hardware *hardware = &l->machine->machine.platform.collectives.hardware;
    double least = INFINITY;
    for (size_t i = 0; i < l->observations->count; i++) {
        const fw_observation *o = &l->observations->items[i];
        const fw_samples *samples = &o->series->fit.samples;
        uint32_t ranks = fw_ranks_a_node(o->series);
        double bytes = o->footprint.of[scope].bytes /
                       (scope == FW_WITHIN_NODE
                            ? ranks
                            : FW_MIN(ranks * hardware->channels_of_a_rank, hardware->channels));
        if (scope == FW_BETWEEN_NODES)
            bytes *= (double)fw_packet_phits(fabric, fabric->payload) * fabric->phit /
                     fabric->payload / l->machine->settings.machine.link.efficiency;
        /* An allreduce's bytes depend on whether switches reduce, which is not known. */
        if (o->series->is_of_gpus && o->bytes == samples->bytes[samples->count - 1] && bytes > 0 &&
            (o->series->kind != FW_LOG_COLLECTIVE || o->series->operation != FW_ALLREDUCE))
            least = fmin(least, o->measured_us / bytes);
    }
    return isinf(least) ? 0 : least;
}

static void add_cost(lister *l, fw_unknown u, fw_unknown_kind kind, double original) {
    u.kind = kind;
    u.original = original;
    add(l, u, 0);
}

/* Latencies and gaps are fitted only where the stream or the base has shown a need for them. */
static void add_host_regime(lister *l, const fw_host_costs *costs, size_t i) {
    const fw_regime *r = &costs->regimes[i];
    fw_unknown u = {.shortest = (uint64_t)r->min_size,
                    .longest = i + 1 < costs->regime_count ? (uint64_t)r[1].min_size - 1 : 0};
    add_cost(l, u, FW_HOST_OVERHEAD, us_of(r->send_overhead + r->receive_overhead) / 2);
    add_cost(l, u, FW_HOST_COPY, cost_at(r->copy_bandwidth));
    if (costs->has_latency) {
        add_cost(l, u, FW_HOST_LATENCY, us_of(r->latency));
        add_cost(l, u, FW_HOST_BYTE_LATENCY, cost_at(r->latency_bandwidth));
    }
    if (i && (isfinite(r->sustained_bandwidth) || isfinite(r[-1].sustained_bandwidth)))
        add_cost(l, u, FW_HOST_GAP, cost_at(r->sustained_bandwidth));
}

static void add_adapter(lister *l) {
    const fw_machine_settings *settings = &l->machine->settings.machine;
    const fw_link_settings *host = &settings->links.host;
    double rate = host->bandwidth == FW_AUTO ? settings->link.bandwidth : host->bandwidth;
    add(l,
        (fw_unknown){.kind = FW_ADAPTER_RATE,
                     .original = cost_at(rate),
                     .most = bound_from_gpus(l, FW_BETWEEN_NODES)},
        0);
    if (l->draft->evidence->has_gpus && !l->draft->evidence->ping_pong)
        return;
    fw_time latency = host->latency == FW_AUTO ? settings->link.latency : host->latency;
    add(l, (fw_unknown){.kind = FW_ADAPTER_LATENCY, .original = us_of(latency)}, 0);
    add(l,
        (fw_unknown){.kind = FW_MESSAGE_RATE,
                     .original = cost_at(settings->host.adapter.message_rate)},
        0);
    const fw_host_costs *costs = &l->machine->machine.costs;
    for (size_t i = 0; l->draft->evidence->ping_pong && i < costs->regime_count; i++)
        add_host_regime(l, costs, i);
}

/* Adds one regime of shared memory. If there is a ping-pong's line, its start-up time is shared out
 * among the latency and the two overheads. */
static void add_memory_regime(lister *l, uint64_t shortest, uint64_t longest,
                              const fw_line_fit *line, double latency_us) {
    enum { USUAL_MBPS = 10000, FASTEST_MBPS = 1000000 };
    const fw_shared_memory *memory = &l->machine->settings.machine.host.shared_memory;
    fw_memory_regime own = fw_memory_costs(memory, fw_memory_regime_of(memory, shortest));
    fw_unknown u = {.kind = FW_MEMORY_OVERHEAD, .shortest = shortest, .longest = longest};
    const fw_regime *outer = l->machine->machine.costs.regimes;
    u.original =
        us_of((own.send_overhead < 0 ? outer->send_overhead : own.send_overhead) +
              (own.receive_overhead < 0 ? outer->receive_overhead : own.receive_overhead)) /
        2;
    u.is_from_a_line = line;
    u.value = line ? fmax(line->t0_us - latency_us, latency_us) / 2 : 0;
    if (!l->draft->evidence->has_gpus)
        add(l, u, latency_us / 2);
    u.kind = FW_MEMORY_RATE;
    u.original = cost_at(own.bandwidth);
    u.value = line                       ? fmax(line->us_per_byte, 1.0 / FASTEST_MBPS)
              : own.bandwidth == FW_AUTO ? 1.0 / USUAL_MBPS
                                         : 0;
    u.most = bound_from_gpus(l, FW_WITHIN_NODE);
    add(l, u, 0);
    if (l->draft->evidence->has_gpus)
        return;
    /* A total that one pair of ranks outruns is taken as unknown. */
    double total = cost_at(own.total_bandwidth);
    bool is_outrun =
        line && total > u.value && !is_given(l, &(fw_unknown){.kind = FW_MEMORY_TOTAL});
    add(l,
        (fw_unknown){.kind = FW_MEMORY_TOTAL,
                     .shortest = shortest,
                     .longest = longest,
                     .original = is_outrun ? 0 : total},
        0);
    l->all.items[l->all.count - 1].original = total;
}

/* The regimes are those of the ping-pong within a node, or else those of staging. GPUs have one,
 * and of regimes that are given only the first is fitted. */
static void add_memory(lister *l) {
    const double usual_latency_us = 0.1;
    const fw_evidence *e = l->draft->evidence;
    const fw_path_fit *fit = e->ping_pong_in_node ? &e->ping_pong_in_node->fit : NULL;
    if (e->has_gpus) {
        add_memory_regime(l, 0, 0, NULL, 0);
        return;
    }
    fw_unknown latency = {.kind = FW_MEMORY_LATENCY,
                          .original =
                              us_of(l->machine->settings.machine.host.shared_memory.latency)};
    double latency_us = latency.original > 0 ? latency.original : usual_latency_us;
    if (fit)
        latency.value = latency_us = fmin(latency_us, fit->regimes.lines[0].t0_us / 3);
    add(l, latency, latency_us);
    if (fw_overlay_has(l->draft->given, "host.shared_memory.regimes")) {
        fw_list given = l->machine->settings.machine.host.shared_memory.regimes;
        const fw_memory_regime *second = given.items;
        add_memory_regime(l, 0, given.count ? (uint64_t)second->min_size - 1 : 0,
                          fit ? fit->regimes.lines : NULL, latency_us);
        return;
    }
    if (!fit) {
        add_memory_regime(l, 0, SHORT_STAGING, NULL, latency_us);
        add_memory_regime(l, SHORT_STAGING + 1, 0, NULL, latency_us);
    }
    uint64_t shortest = 0;
    for (size_t i = 0; fit && i < fit->regimes.count; i++) {
        const fw_line_fit *line = &fit->regimes.lines[i];
        uint64_t longest =
            i + 1 < fit->regimes.count ? (uint64_t)fit->samples.bytes[line->end - 1] : 0;
        if (longest && longest < LEAST_REGIME)
            continue;
        add_memory_regime(l, shortest, longest, line, latency_us);
        shortest = longest + 1;
    }
}

static void add_gpu_library(lister *l, const fw_collective_rules *rules) {
    for (uint32_t i = 0; i < FW_PROTOCOLS; i++) {
        const fw_collective_protocol *p = &rules->protocols[i];
        add(l,
            (fw_unknown){.kind = FW_NODE_STEP, .protocol = i, .original = us_of(p->node_latency)},
            0);
        add(l,
            (fw_unknown){
                .kind = FW_NETWORK_STEP, .protocol = i, .original = us_of(p->network_latency)},
            0);
    }
    if (rules->reduce_in_node.delay != FW_AUTO)
        add(l,
            (fw_unknown){.kind = FW_NODE_REDUCTION,
                         .original = 1 / rules->reduce_in_node.efficiency},
            0);
}

/* The costs that a base lacks start small, at about a fast core's. */
static void add_mpi_library(lister *l, const fw_collective_rules *rules) {
    const double block_us = 0.02;
    const double staging_us = 0.2;
    const double copy_us = 1.0 / 20000;
    const fw_host_settings *host = &l->machine->settings.machine.host;
    add(l, (fw_unknown){.kind = FW_COMBINING, .original = cost_at(host->combine_bandwidth)},
        copy_us);
    add(l, (fw_unknown){.kind = FW_BLOCK_OVERHEAD, .original = us_of(rules->block_overhead)},
        block_us);
    for (fw_collective operation = 0; operation < FW_COLLECTIVES; operation++) {
        add(l,
            (fw_unknown){.kind = FW_STAGING_OVERHEAD, .operation = operation, .value = staging_us},
            0);
        fw_unknown u = {.kind = FW_STAGING_COPY, .operation = operation, .longest = SHORT_STAGING};
        add(l, u, copy_us);
        u.shortest = SHORT_STAGING + 1;
        u.longest = 0;
        add(l, u, copy_us);
    }
}

fw_unknowns fw_list_unknowns(const fw_draft *d, const fw_point *machine,
                             const fw_observations *observations) {
    const double usual_call_us = 0.2;
    const fw_collective_rules *rules = &machine->machine.platform.collectives;
    lister l = {.draft = d, .machine = machine, .observations = observations};
    add_adapter(&l);
    if (machine->machine.platform.processors > 1)
        add_memory(&l);
    add(&l, (fw_unknown){.kind = FW_CALL_OVERHEAD, .original = us_of(rules->overhead)},
        usual_call_us);
    (rules->library == FW_NCCL ? add_gpu_library : add_mpi_library)(&l, rules);
    if (rules->reduce_in_network.delay != FW_AUTO)
        add(&l,
            (fw_unknown){.kind = FW_NETWORK_REDUCTION,
                         .original = 1 / rules->reduce_in_network.efficiency},
            0);
    return l.all;
}
