/* Closed forms for an idle network: packet sizes, zero-load latency, the credit loop, and the rate
 * to which a buffer that is smaller than that loop limits a virtual channel. */
#include "model/fabric/idle_timing.h"

#include "model/base/units.h"

#include <math.h>

uint32_t fw_packet_phits(const fw_fabric_config *config, uint32_t payload) {
    return FW_MAX((config->header + payload + config->phit - 1) / config->phit, 1);
}

uint32_t fw_packet_flits(const fw_fabric_config *config, uint32_t payload) {
    return (fw_packet_phits(config, payload) - 1) / (config->flit / config->phit) + 1;
}

/* An unlimited link is drained no faster than the fastest of the others can take its flits. */
static double phit_time(const fw_fabric_config *config, const fw_link_type *type) {
    fw_time least = FW_NEVER;
    for (size_t i = 0; !type->phit_time && i < config->net->link_types.count; i++)
        if (config->net->link_types.items[i].phit_time)
            least = FW_MIN(least, config->net->link_types.items[i].phit_time);
    return (double)(type->phit_time ? type->phit_time : least);
}

static double packet_time(const fw_fabric_config *config, const fw_link_type *type) {
    return phit_time(config, type) * fw_packet_phits(config, config->payload);
}

static double flit_time(const fw_fabric_config *config, const fw_link_type *type) {
    return fmin(phit_time(config, type) * config->flit / config->phit, packet_time(config, type));
}

/* A packet's short last flit takes a whole credit too. */
static double mean_flit_time(const fw_fabric_config *config, const fw_link_type *type) {
    return packet_time(config, type) / fw_packet_flits(config, config->payload);
}

bool fw_carries_worms(const fw_fabric_config *config, const fw_link_type *type) {
    return config->switching == FW_WORMHOLE ||
           (config->switching == FW_HYBRID &&
            type->buffer < fw_packet_flits(config, config->payload));
}

/* The link type as it would be if its buffer held a full packet. */
static fw_link_type enlarged(const fw_fabric_config *config, const fw_link_type *type) {
    fw_link_type larger = *type;
    larger.buffer = fw_packet_flits(config, config->payload);
    return larger;
}

/* From when a flit has left until its credit is back, if only the delay holds it up. For a host
 * link, it is the longer of the two directions. */
static double credit_return(const fw_fabric_config *config, const fw_link_type *type) {
    double time = (double)(type->phit_time + type->latency + config->router.delay);
    if (type->link_class != FW_LINK_HOST || !config->router.instant_source_credits ||
        config->router.sink_credits)
        time += (double)(type->latency + config->router.credit_delay);
    return time;
}

/* Under virtual output queues, heads are routed side by side. So the routing delay does not part a
 * stream's packets, but keeps them longer in the buffer: each time round it, if it holds a packet
 * of this many flits, and otherwise once for each packet. */
static double routing_wait(const fw_fabric_config *config, const fw_link_type *type, double flits) {
    return config->router.virtual_output_queues
               ? (double)config->router.routing_delay * fmin(type->buffer / flits, 1)
               : 0;
}

double fw_credit_loop(const fw_fabric_config *config, const fw_link_type *type) {
    double loop = credit_return(config, type);
    if (fw_carries_worms(config, type))
        return loop + flit_time(config, type);
    if (config->switching == FW_STORE_AND_FORWARD)
        loop += (double)type->phit_time * (fw_packet_phits(config, config->payload) - 1);
    return loop + packet_time(config, type);
}

/* The credit loop as a stream of full packets meets it. */
static double stream_loop(const fw_fabric_config *config, const fw_link_type *type) {
    return fw_credit_loop(config, type) +
           routing_wait(config, type, fw_packet_flits(config, config->payload));
}

double fw_credit_loop_flits(const fw_fabric_config *config, const fw_link_type *type) {
    fw_link_type larger = enlarged(config, type);
    double flits = ceil(stream_loop(config, type) / mean_flit_time(config, type));
    return flits < larger.buffer
               ? flits
               : ceil(stream_loop(config, &larger) / mean_flit_time(config, type));
}

/* The places that one virtual channel has, when no other borrows from the shared buffer. */
typedef struct {
    double count;
    /* Those that do not help to cover the credit loop, but only let a packet follow its head:
     * under virtual output queues, a worm's head waits until all that was borrowed is back. */
    double lent_behind_head;
    /* Where packets move whole, those that are too few for one more packet. They only let the next
     * packet start sooner. */
    double spare;
} places;

static places places_of(const fw_fabric_config *config, const fw_link_type *type, double flits) {
    double shared = (double)config->router.shared_buffer;
    if (!fw_carries_worms(config, type))
        return (places){.count = type->buffer + shared,
                        .spare = fmod(type->buffer + shared, flits)};
    if (!config->router.virtual_output_queues)
        return (places){.count = type->buffer + shared};
    double lent = fmin(shared, flits - 1);
    return (places){.count = type->buffer + lent, .lent_behind_head = lent};
}

double fw_least_buffer_flits(const fw_fabric_config *config, const fw_link_type *type) {
    places own = places_of(config, type, fw_packet_flits(config, config->payload));
    double borrowed = own.count - own.lent_behind_head - type->buffer;
    double flits = ceil(stream_loop(config, type) / mean_flit_time(config, type)) - borrowed;
    return flits <= type->buffer && borrowed > 0 ? flits
                                                 : fw_credit_loop_flits(config, type) - borrowed;
}

double fw_credit_limited_rate(const fw_fabric_config *config, const fw_link_type *type) {
    places own = places_of(config, type, fw_packet_flits(config, config->payload));
    double each = mean_flit_time(config, type);
    double loop = stream_loop(config, type) + own.lent_behind_head * each;
    return (own.count - own.spare) * each / (loop - own.spare * each) * config->phit * FW_SECOND /
           phit_time(config, type);
}

double fw_ample_buffer_flits(const fw_fabric_config *config, const fw_link_type *type) {
    fw_link_type larger = enlarged(config, type);
    double loop = fw_credit_loop(config, &larger) + (double)config->router.routing_delay;
    bool uneven = mean_flit_time(config, type) < flit_time(config, type);
    return fmax(larger.buffer, ceil(loop / mean_flit_time(config, type)) + uneven);
}

fw_passage fw_idle_passage(const fw_fabric_config *config, uint32_t link) {
    const fw_net *net = config->net;
    const fw_link_type *type = &net->link_types.items[net->links[link].type];
    bool into_router = link < net->first_ejection;
    fw_passage passage = {(double)(type->phit_time + type->latency),
                          (double)type->phit_time * (fw_packet_phits(config, config->payload) - 1)};
    if (into_router)
        passage.head += (double)(config->router.delay + config->router.routing_delay);
    if (into_router || config->router.sink_credits) {
        double count = type->buffer + (double)config->router.shared_buffer;
        double refills = floor((fw_packet_flits(config, config->payload) - 1) / count);
        passage.tail +=
            refills * fmax(fw_credit_loop(config, type) - count * flit_time(config, type), 0);
    }
    if (link >= net->first_injection && config->payload > config->flit)
        passage.tail =
            fmax(passage.tail, (double)fw_transfer_time(config->payload, config->bus_bandwidth) -
                                   (double)type->phit_time);
    if (config->switching == FW_STORE_AND_FORWARD)
        return (fw_passage){passage.head + passage.tail, 0};
    return passage;
}

fw_time fw_crossing_time(const fw_fabric_config *config) {
    const fw_net *net = config->net;
    double flits = fw_packet_flits(config, config->payload);
    double packet = (double)fw_transfer_time(config->payload, config->bus_bandwidth);
    double slowest[2] = {0}; /* among the link classes, and among single cables */
    for (size_t i = 0; i < net->link_types.count; i++) {
        const fw_link_type *type = &net->link_types.items[i];
        double per_flit =
            fmax(flit_time(config, type), fw_credit_loop(config, type) / type->buffer);
        double *hop = &slowest[i >= FW_LINK_CLASSES];
        packet = fmax(packet, (flits - 1) * per_flit);
        *hop = fmax(*hop, flit_time(config, type) + (double)type->latency);
    }
    double hop = slowest[0] + (double)(config->router.delay + config->router.routing_delay);
    if (config->switching == FW_STORE_AND_FORWARD)
        hop += packet;
    double cables = (double)FW_MIN(net->link_types.count - FW_LINK_CLASSES, net->diameter);
    double links =
        net->diameter * (config->routing->detour || config->routing->misroutes ? 2.0 : 1.0) + 2 +
        config->routing->progressive;
    return fw_round_time(links * hop + cables * slowest[1] + packet);
}
