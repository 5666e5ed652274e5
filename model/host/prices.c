/* The software overheads of messages, as in the LogGP model: a time for each message, and a time
 * for each byte that is copied or converted. */
#include "model/host/prices.h"

#include "model/base/units.h"
#include "model/host/delivery/memory.h"

#include <math.h>
#include <stdlib.h>

static int in_cluster(const void *key, const void *item) {
    uint32_t node = *(const uint32_t *)key;
    const fw_cluster *cluster = item;
    return node < cluster->first_node ? -1 : node - cluster->first_node >= cluster->nodes;
}

const fw_cluster *fw_cluster_of(const fw_host_costs *machine, uint32_t node) {
    return machine->cluster_count ? bsearch(&node, machine->clusters, machine->cluster_count,
                                            sizeof(fw_cluster), in_cluster)
                                  : NULL;
}

static double time_at(uint64_t bytes, double rate) {
    return isinf(rate) ? 0 : (double)fw_transfer_time((double)bytes, rate);
}

static const fw_regime *regime_of(const fw_host_costs *protocol, uint64_t bytes) {
    const fw_regime *regime = &protocol->regimes[protocol->regime_count - 1];
    while ((uint64_t)regime->min_size > bytes)
        regime--;
    return regime;
}

/* Each piece of a message that is over the limit pays the overhead. */
static fw_time for_each_piece(const fw_host_costs *protocol, fw_time overhead, uint64_t bytes) {
    uint64_t limit = (uint64_t)protocol->settings.message_limit;
    if (bytes <= limit)
        return overhead;
    uint64_t pieces = (bytes - 1) / FW_MAX(limit, 1) + 1;
    return fw_round_time((double)overhead * (double)pieces);
}

/* `memory` is NULL for a message that leaves its node. */
static fw_time message_time(const fw_host_costs *protocol, const fw_shared_memory *memory,
                            bool sends, uint64_t bytes) {
    const fw_regime *regime = regime_of(protocol, bytes);
    fw_time overhead = sends ? regime->send_overhead : regime->receive_overhead;
    if (memory) {
        fw_memory_regime within = fw_memory_costs(memory, fw_memory_regime_of(memory, bytes));
        fw_time own = sends ? within.send_overhead : within.receive_overhead;
        return own < 0 ? overhead : own;
    }
    overhead = for_each_piece(protocol, overhead, bytes);
    return FW_MIN(overhead + (fw_time)time_at(bytes, regime->copy_bandwidth), FW_END_OF_TIME);
}

static bool converts(const fw_host_costs *machine, bool sends, uint32_t node, uint32_t peer) {
    const fw_cluster *own = fw_cluster_of(machine, node);
    const fw_cluster *other = fw_cluster_of(machine, peer);
    return own && other && own != other &&
           (machine->settings.conversion == FW_AT_BOTH_ENDS ||
            (sends && own->costs->settings.byte_order != other->costs->settings.byte_order));
}

static bool by_engine(const fw_host_costs *protocol, uint64_t bytes) {
    return bytes >= (uint64_t)protocol->settings.block_transfer.min_size;
}

fw_time fw_price(const fw_host_costs *machine, fw_role role, uint32_t node, uint32_t peer,
                 uint64_t bytes) {
    const fw_host_costs *protocol = fw_protocol(machine, node, peer);
    bool is_io = node >= machine->nodes;
    bool sends = role == FW_SENDING || role == FW_ONE_SIDED;
    const fw_shared_memory *memory = node == peer || is_io ? fw_memory_of(machine, node) : NULL;
    if (is_io)
        return message_time(protocol, memory, sends, bytes);
    if (role == FW_ONE_SIDED) {
        fw_time overhead = by_engine(protocol, bytes) ? protocol->settings.block_transfer.overhead
                           : protocol->settings.one_sided_overhead < 0
                               ? regime_of(protocol, bytes)->send_overhead
                               : protocol->settings.one_sided_overhead;
        return memory ? overhead : for_each_piece(protocol, overhead, bytes);
    }
    const fw_message_buffer *buffer = &fw_protocol(machine, node, node)->settings.buffer;
    double copying = 0;
    if (machine->cluster_count && converts(machine, sends, node, peer))
        copying += time_at(bytes, machine->settings.conversion_bandwidth);
    if (!sends && buffer->direct_receive)
        return (fw_time)copying;
    if (!sends || buffer->buffered_send)
        copying += time_at(bytes, buffer->bandwidth);
    if (role == FW_RECEIVING_LATE)
        copying += time_at(bytes, protocol->settings.unexpected_bandwidth);
    return message_time(protocol, memory, sends, bytes) +
           (copying > 0 ? fw_round_time(copying) : 0);
}

static double latency_in(const fw_host_costs *protocol, uint64_t bytes) {
    const fw_regime *regime = regime_of(protocol, bytes);
    return (double)regime->latency + time_at(bytes, regime->latency_bandwidth);
}

fw_time fw_host_latency(const fw_host_costs *machine, uint32_t from, uint32_t to, uint64_t bytes) {
    if (FW_MAX(from, to) >= machine->nodes || (from == to && fw_memory_of(machine, from)))
        return 0;
    const fw_cluster *here = fw_cluster_of(machine, from);
    const fw_cluster *there = fw_cluster_of(machine, to);
    if (!here || !there || here == there)
        return fw_round_time(latency_in(here ? here->costs : machine, bytes));
    return fw_round_time((from == here->gateway ? 0 : latency_in(here->costs, bytes)) +
                         latency_in(machine, bytes) +
                         (to == there->gateway ? 0 : latency_in(there->costs, bytes)));
}

fw_time fw_data_gap(const fw_host_costs *protocol, uint64_t bytes) {
    return (fw_time)time_at(bytes, regime_of(protocol, bytes)->sustained_bandwidth);
}

fw_time fw_driving_time(const fw_host_costs *machine, uint32_t node, uint32_t peer,
                        uint64_t bytes) {
    const fw_host_costs *protocol = fw_protocol(machine, node, peer);
    return node >= machine->nodes || by_engine(protocol, bytes)
               ? 0
               : (fw_time)time_at(bytes, protocol->settings.block_transfer.processor_bandwidth);
}

fw_time fw_forwarding_time(const fw_forwarding *forwarding, uint64_t bytes) {
    return FW_MIN(forwarding->overhead + (fw_time)time_at(bytes, forwarding->bandwidth),
                  FW_END_OF_TIME);
}

fw_time fw_relay_time(const fw_host_costs *machine, uint32_t from, uint32_t node, uint32_t to,
                      uint64_t bytes) {
    const fw_host_costs *in = fw_protocol(machine, node, from);
    const fw_host_costs *out = fw_protocol(machine, node, to);
    if (in != out)
        return FW_MIN(message_time(in, NULL, false, bytes) + message_time(out, NULL, true, bytes),
                      FW_END_OF_TIME);
    return in->settings.forwarding.by == FW_BY_PROCESSOR
               ? fw_forwarding_time(&in->settings.forwarding, bytes)
               : 0;
}

/* The polls of the two networks are spread evenly. A message that comes at a random moment waits
 * for half of the gap that it falls in, and a gap catches it in proportion to its length. */
fw_time fw_polling_wait(const fw_host_costs *machine, uint32_t node, uint32_t from) {
    const fw_cluster *cluster = fw_cluster_of(machine, node);
    if (!cluster || node != cluster->gateway || from == node || from >= machine->nodes)
        return 0;
    const fw_host_costs *own = fw_protocol(machine, node, from);
    const fw_host_costs *other = own == machine ? cluster->costs : machine;
    if (other->settings.poll_time == 0)
        return 0;
    double between = (double)other->settings.poll_priority / (double)own->settings.poll_priority;
    double share = between - floor(between); /* of the gaps that hold one poll more */
    double shorter =
        (double)own->settings.poll_time + floor(between) * (double)other->settings.poll_time;
    double longer = shorter + (double)other->settings.poll_time;
    double mean = ((1 - share) * shorter * shorter + share * longer * longer) /
                  ((1 - share) * shorter + share * longer) / 2;
    return fw_round_time(mean - (double)own->settings.poll_time / 2);
}
