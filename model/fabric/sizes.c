/* Sizes and times that follow from a configuration without simulating it. */
#include "model/base/units.h"
#include "model/fabric/fabric.h"

#include <math.h>

uint32_t fw_packet_phits(const fw_fabric_config *config, uint32_t payload) {
    return FW_MAX((config->header + payload + config->phit - 1) / config->phit, 1);
}

uint32_t fw_packet_flits(const fw_fabric_config *config, uint32_t payload) {
    return (fw_packet_phits(config, payload) - 1) / (config->flit / config->phit) + 1;
}

/* An unlimited link is drained no faster than the network's links can take its flits. */
static double flit_time(const fw_fabric_config *config, const fw_wire *wire) {
    fw_time phit_time =
        wire->phit_time ? wire->phit_time : config->net->wires.items[FW_LINK_LOCAL].phit_time;
    uint32_t phits = config->flit / config->phit;
    return (double)phit_time * phits;
}

/* From a flit's start to the return of its credit, if it waits for nothing but the delay. */
static double credit_loop(const fw_fabric_config *config, const fw_wire *wire) {
    return (double)(wire->phit_time + 2 * wire->latency + config->delay + config->credit_delay) +
           flit_time(config, wire);
}

double fw_credit_loop_flits(const fw_fabric_config *config, const fw_wire *wire) {
    return ceil(credit_loop(config, wire) / flit_time(config, wire));
}

double fw_credit_limited_rate(const fw_fabric_config *config, const fw_wire *wire) {
    return (double)wire->buffer * config->flit * FW_SECOND / credit_loop(config, wire);
}

double fw_ample_buffer_flits(const fw_fabric_config *config, const fw_wire *wire) {
    double packet = fw_packet_flits(config, config->payload);
    double loop =
        ceil((credit_loop(config, wire) + (double)config->routing_delay) / flit_time(config, wire));
    switch (config->switching) {
    case FW_WORMHOLE:
        return fmax(packet, loop);
    case FW_CUT_THROUGH:
        return packet + loop;
    default:
        return 2 * packet + loop;
    }
}

fw_time fw_crossing_time(const fw_fabric_config *config) {
    const fw_net *net = config->net;
    double flits = fw_packet_flits(config, config->payload);
    double packet = (double)fw_transfer_time(config->payload, config->bus_bandwidth);
    double slowest[2] = {0}; /* of the classes, and of the cables */
    for (size_t i = 0; i < net->wires.count; i++) {
        const fw_wire *wire = &net->wires.items[i];
        double per_flit = fmax(flit_time(config, wire), credit_loop(config, wire) / wire->buffer);
        double *hop = &slowest[i >= FW_LINK_CLASSES];
        packet = fmax(packet, (flits - 1) * per_flit);
        *hop = fmax(*hop, flit_time(config, wire) + (double)wire->latency);
    }
    double hop = slowest[0] + (double)(config->delay + config->routing_delay);
    if (config->switching == FW_STORE_AND_FORWARD)
        hop += packet;
    double cables = (double)FW_MIN(net->wires.count - FW_LINK_CLASSES, net->diameter);
    return fw_round_time((net->diameter + 2) * hop + cables * slowest[1] + packet);
}
