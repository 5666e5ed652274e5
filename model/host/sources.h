/* The sources of synthetic traffic. A node's backlog takes no memory: its packets' creation times
 * are a random sequence, which is read only as fast as the network takes them.
 *
 * A node has a source for each class of the traffic, and a queue for each traffic class of the
 * machine. Sources that share a queue send their packets in order of creation. A reply goes ahead
 * of them or, with reply channels, has a queue of its own. A node takes in every request, however
 * many replies it owes, so requests and replies cannot deadlock each other. */
#ifndef FW_HOST_SOURCES_H
#define FW_HOST_SOURCES_H

#include "model/fabric/fabric.h"
#include "model/program/program.h"

/* One packet's way from node to node. */
typedef struct {
    fw_time created, started, arrived; /* it started when a channel of its node took it */
    uint32_t hops;
} fw_trip;

/* An exchange that is complete: a packet has arrived and, if it is a request, so has its reply. */
typedef struct {
    uint32_t source, packet_class;
    uint32_t trip_count;
    fw_trip trips[FW_MESSAGE_CLASSES];
} fw_arrival;

static inline fw_time fw_completed(const fw_arrival *exchange) {
    return exchange->trips[exchange->trip_count - 1].arrived;
}

/* Whether the sources wait for the network. Only those that do not can be split among threads. */
static inline bool fw_is_closed_loop(const fw_traffic *traffic) {
    return traffic->batch || traffic->max_outstanding || fw_has_replies(traffic);
}

/* The phits of one of a class's packets, and of its reply. */
uint32_t fw_exchange_phits(const fw_fabric_config *network, const fw_packet_class *packets);
/* A class's exchanges for each phit of load, at a node that has a load of 1 in every class. */
double fw_packet_rate(const fw_fabric_config *network, const fw_traffic *traffic,
                      const fw_packet_class *packets);

typedef struct {
    fw_time slot;        /* packets are created at multiples of this; a batch needs none */
    uint32_t slot_phits; /* the phits that a load of 1 offers in a slot; no packet has fewer */
    /* Told of each exchange, in no promised order. Returns whether the run should go on. */
    bool (*arrived)(void *observer, const fw_arrival *packet);
    void *observer;
} fw_sources_config;

typedef struct fw_sources fw_sources;

fw_sources *fw_sources_create(fw_arena *arena, fw_fabric *fabric, const fw_fabric_config *network,
                              const fw_traffic *traffic, const fw_sources_config *config);
/* Simulates every instant before `until`. If the observer `may_stop`, it can end that after any
 * instant, but several threads then gain little. */
void fw_sources_run(fw_sources *sources, fw_time until, bool may_stop);
/* FW_NEVER if nothing more will happen. */
fw_time fw_sources_next_time(const fw_sources *sources);
/* How many packets all the nodes have in their batches, not counting replies. */
uint64_t fw_sources_batch_size(const fw_sources *sources);
/* How many packets of a class, not counting replies, were created before `time`, which must be what
 * was last run until. */
uint64_t fw_sources_created(const fw_sources *sources, uint32_t packet_class, fw_time time);
/* How many exchanges have started, and are not complete. */
uint64_t fw_sources_travelling(const fw_sources *sources);
/* Sends no more, and runs the fabric until it is at rest. Fails if it is then deadlocked. */
bool fw_sources_drain(fw_context *context, fw_sources *sources);

#endif
