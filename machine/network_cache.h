/* What a study's points share if their networks are the same: graphs that were read from files,
 * routing tables and deadlock verdicts. */
#ifndef FW_MACHINE_NETWORK_CACHE_H
#define FW_MACHINE_NETWORK_CACHE_H

#include "model/base/map.h"
#include "model/net/topology.h"

/* Threads may share a cache once each of their networks has been assembled with it. */
typedef struct {
    fw_arena *arena;
    fw_map verdicts;
    fw_map graph_places; /* indices into `graphs` */
    FW_VECTOR(const struct fw_kept_graph *) graphs;
    double graph_links;  /* of all that are kept */
    fw_map table_places; /* indices into `tables` */
    FW_VECTOR(const struct fw_kept_tables *) tables;
    double table_entries; /* of all that are kept: the sum of the squares of their routers */
    /* Set by `flitwise check`: prove on the full network where that is affordable, and report a
     * possible deadlock instead of refusing the machine. */
    bool checking;
} fw_network_cache;

/* A hash of which routers and nodes work, and of how they are joined. */
uint64_t fw_wiring_key(const fw_net *net);

/* Calls a topology's `build`, or copies the network and the notices from when it was called. */
bool fw_build_network(fw_context *context, fw_network_cache *cache, const fw_topology *topology,
                      const void *params, fw_net *net);

/* Calls a routing's `prepare`, unless the cache has its tables for this network. */
bool fw_prepare_routing(fw_context *context, fw_network_cache *cache, const fw_routing *routing,
                        fw_net *net);

#endif
