/* Chooses how large each message's packets are, and hands it to the flit engine of that scale.
 *
 * Few packets are quick, but the last one's waits count for more, and so does filling the buffers.
 * Grains go up in steps of four, so that messages of like sizes share a scale. */
#include "model/fabric/flow/state.h"

#include "model/base/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    GRAIN_STEP = 4,
    FEWEST_PACKETS = 96,
    /* A long message does with fewer, until it is quick enough, and then needs more. One among
     * many does with fewer too, as their errors partly cancel. */
    LONG_BYTES = 4000000,
    MANY_MESSAGES = 32,
    FEWEST_IF_LONG = 24,
    FEWEST_IF_QUICK = 128,
    USUAL_FLITS = 16,
    FLITS_OF_MANY = 1,
    /* So many repeats mean thousands of ranks. */
    MANY_REPEATS = 256,
    FEWEST_OF_MANY = 8,
    /* Routers arbitrate better than sharing.c does, so this is enough to join a coarser scale. */
    FEWEST_TO_JOIN = 4,
    MOST_PACKET_BYTES = 1 << 29,
};
/* A coarse packet's delays stay far from the end of time. */
#define LONGEST_CROSSING ((double)FW_END_OF_TIME / 64)

uint32_t fw_most_flow_factor(const fw_fabric_config *config) {
    fw_time slowest = 1;
    for (size_t i = 0; i < config->net->link_types.count; i++)
        slowest = FW_MAX(slowest, config->net->link_types.items[i].phit_time);
    double phit_time = fmax((double)slowest, config->phit * FW_SECOND / config->bus_bandwidth);
    double phits = fmin(MOST_PACKET_BYTES / (double)config->phit,
                        (double)FW_SLOWEST_SPLIT_FLIT / 2 / phit_time);
    double factor = fmin(phits / fw_packet_phits(config, config->payload),
                         LONGEST_CROSSING / (double)fw_crossing_time(config));
    return 1U << ilogb(fmax(factor, 1));
}

static bool is_one_of_many(const fw_flows *all, const fw_outgoing *message) {
    return message->repeats > 1 || all->sources[message->source].sent >= MANY_MESSAGES;
}

/* The packets that a message must keep, to have this grain. */
static uint64_t fewest_packets(const fw_flows *all, const fw_outgoing *message, uint64_t grain) {
    if (message->is_one_of_many)
        return FEWEST_OF_MANY;
    if (message->repeats > 1)
        return message->repeats < MANY_REPEATS ? FEWEST_IF_LONG : FEWEST_OF_MANY;
    if (is_one_of_many(all, message))
        return FEWEST_IF_LONG;
    if (grain > FW_QUICK_GRAIN)
        return FEWEST_IF_QUICK;
    return message->bytes < LONG_BYTES ? FEWEST_PACKETS : FEWEST_IF_LONG;
}

/* Repeats come from one collective, and have few sizes, so their grains may be closer. */
static uint32_t grain_for(const fw_flows *all, const fw_outgoing *message, uint32_t most) {
    uint64_t packets = fw_packets_of(all, message->bytes);
    uint32_t grain = 1;
    for (uint64_t next = 2; next <= most && packets / next >= fewest_packets(all, message, next);
         next *= message->repeats > 1 ? 2 : GRAIN_STEP)
        grain = (uint32_t)next;
    return grain;
}

/* The most flits in a message's packets. Part of a packet keeps its own, or it would take too much
 * of a buffer. Whole packets cost nothing by the flit, unless they cross a bus. */
static uint32_t flits_for(const fw_flows *all, const fw_outgoing *message, uint32_t grain) {
    bool costs_by_flit = all->config.switching == FW_WORMHOLE || all->has_bus;
    if (message->bytes < all->config.payload)
        return all->packet_flits;
    if (costs_by_flit && is_one_of_many(all, message))
        return FW_MIN(FLITS_OF_MANY, all->packet_flits);
    return FW_MIN(grain > 1 ? USUAL_FLITS : UINT32_MAX, all->packet_flits);
}

static int finer_first(const void *left, const void *right) {
    fw_coarseness a = (*(fw_scale *const *)left)->is;
    fw_coarseness b = (*(fw_scale *const *)right)->is;
    if (a.factor != b.factor)
        return a.factor < b.factor ? -1 : 1;
    if (a.flits != b.flits)
        return a.flits > b.flits ? -1 : 1;
    return (a.grain > b.grain) - (a.grain < b.grain);
}

static uint16_t scale_of(fw_flows *all, fw_coarseness wanted) {
    for (size_t i = 0; i < all->scales.count; i++)
        if (memcmp(&all->scales.items[i]->is, &wanted, sizeof wanted) == 0)
            return (uint16_t)i;
    fw_scale *scale = FW_NEW(all->arena, fw_scale, 1);
    *scale = (fw_scale){.all = all,
                        .index = (uint16_t)all->scales.count,
                        .is = wanted,
                        .net = *all->config.net,
                        .config = all->config,
                        .next = FW_NEVER};
    scale->config.net = &scale->net;
    if (scale->index != FW_EXACT_SCALE)
        fw_enlarge(all->arena, &all->config, scale);
    FW_PUSH(all->arena, all->scales, scale);
    FW_PUSH(all->arena, all->by_size, scale);
    qsort((void *)all->by_size.items, all->by_size.count, sizeof(fw_scale *), finer_first);
    return scale->index;
}

void fw_add_exact_scale(fw_flows *all) {
    all->most_factor = fw_most_flow_factor(&all->config);
    scale_of(all, (fw_coarseness){.grain = 1, .factor = 1, .flits = all->packet_flits});
}

uint16_t fw_scale_for(fw_flows *all, const fw_outgoing *message) {
    uint32_t repeats = 1;
    while (repeats < message->repeats && repeats < all->most_factor)
        repeats *= 2;
    uint32_t grain = grain_for(all, message, all->most_factor / repeats);
    return scale_of(all, (fw_coarseness){.grain = grain,
                                         .factor = grain * repeats,
                                         .flits = flits_for(all, message, grain)});
}

void fw_join_scale(fw_flows *all, uint32_t index, uint16_t scale) {
    fw_flow *flow = fw_flow_at(all, index);
    const fw_scale *own = all->scales.items[flow->scale];
    fw_coarseness other = all->scales.items[scale]->is;
    uint32_t factor = other.factor;
    if (factor < own->is.factor || (factor == own->is.factor && other.flits >= own->is.flits) ||
        fw_flow_phits(all, flow) / all->packet_phits / factor < FEWEST_TO_JOIN)
        return;
    if (flow->phase == FW_IN_PACKETS && !flow->unsent) {
        uint64_t bytes = fw_recall_bytes(own->fabric, flow->message.source, index);
        if (!bytes)
            return;
        flow->unsent =
            own->index == FW_EXACT_SCALE ? fw_phits_of(all, bytes) : bytes / all->config.phit;
    }
    flow->scale = scale;
}

/* The size of a message that is so many phits long in a scale. */
static uint64_t bytes_for(const fw_flows *all, const fw_scale *scale, uint64_t phits) {
    const fw_fabric_config *config = &all->config;
    if (scale->index != FW_EXACT_SCALE)
        return phits * config->phit;
    uint64_t last = phits % all->packet_phits * config->phit;
    return phits / all->packet_phits * config->payload + last - FW_MIN(last, config->header);
}

void fw_send_packets(fw_flows *all, uint32_t index) {
    fw_flow *flow = fw_flow_at(all, index);
    fw_scale *scale = all->scales.items[flow->scale];
    fw_outgoing message = flow->message;
    message.token = index;
    if (scale->index != FW_EXACT_SCALE || flow->unsent != fw_phits_of(all, message.bytes))
        message.bytes = bytes_for(all, scale, flow->unsent);
    flow->phase = FW_IN_PACKETS;
    flow->due = FW_NEVER;
    flow->unsent = 0;
    flow->parts++;
    if (!scale->fabric)
        scale->fabric = fw_flit_engine.create(all->arena, &scale->config);
    if (!scale->in_round)
        fw_fabric_advance(scale->fabric, all->now);
    scale->in_round = true;
    scale->messages++;
    fw_fabric_send(scale->fabric, &message);
}
