/* What a machine's hosts are made of, and what messages cost them (docs/hosts.md). */
#ifndef FW_HOST_COSTS_H
#define FW_HOST_COSTS_H

#include "model/fabric/fabric.h"
#include "model/host/settings.h"

/* A node with no router, but a channel to each of some consecutive nodes, going round. */
typedef struct {
    fw_shared_memory channels; /* with the overheads of the I/O node itself */
    uint32_t first_node, nodes;
    uint32_t first_channel; /* its first channel's number among those of all I/O nodes */
} fw_io_node;

/* Consecutive nodes of a machine of several clusters, with the protocol of their own network. */
typedef struct {
    uint32_t first_node, nodes;
    uint32_t gateway; /* as a node of the whole machine */
    const struct fw_host_costs *costs;
} fw_cluster;

typedef struct fw_host_costs {
    fw_host_settings settings;
    /* The regimes of `settings` with `auto` worked out, after one from size zero that has the
     * host's own overheads. */
    const fw_regime *regimes;
    size_t regime_count;
    bool has_latency; /* in any of the regimes */
    const fw_fabric_config *network;
    /* I/O nodes are numbered after the `nodes` others. */
    uint32_t nodes, io_count, io_channels;
    const fw_io_node *io;
    const bool *failed; /* by node */
    /* With clusters, which hold all the nodes in order, the costs above are those between their
     * gateways. The fabric is then sent only what stays in a cluster or goes between gateways. */
    const fw_cluster *clusters;
    size_t cluster_count;
} fw_host_costs;

#endif
