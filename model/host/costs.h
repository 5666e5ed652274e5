/* What a machine's hosts are made of, and what messages cost them (docs/hosts.md). */
#ifndef FW_HOST_COSTS_H
#define FW_HOST_COSTS_H

#include "model/fabric/fabric.h"

/* Rates are in bytes a second, and may be infinite. */
typedef struct {
    int64_t min_size;
    fw_time send_overhead, receive_overhead;
    double copy_bandwidth; /* at each end */
} fw_regime;

typedef struct {
    double bandwidth; /* FW_AUTO if there is none */
    double total_bandwidth;
    fw_time latency;
    fw_time send_overhead, receive_overhead; /* or FW_AUTO, for the regime's */
} fw_shared_memory;

enum { FW_BY_ROUTER, FW_BY_PROCESSOR, FW_BY_CONTROL_PROCESSOR };

typedef struct {
    int64_t by;
    fw_time overhead; /* for each packet */
    double bandwidth;
    int64_t max_inputs; /* or FW_AUTO */
} fw_forwarding;

typedef enum { FW_OVERFLOWS, FW_SENDER_WAITS } fw_when_full;

/* Each processor has one. The three sizes may be FW_AUTO. */
typedef struct {
    int64_t size, slot, messages, when_full;
    double bandwidth;
    bool buffered_send, direct_receive;
} fw_message_buffer;

typedef struct {
    int64_t min_size; /* FW_AUTO if there is no such engine */
    fw_time overhead;
    double processor_bandwidth;
} fw_block_transfer;

/* A node with no router, but a channel to each of some consecutive nodes, going round. */
typedef struct {
    fw_shared_memory channels; /* with the overheads of the I/O node itself */
    uint32_t first_node, nodes;
    uint32_t first_channel; /* among those of all I/O nodes */
} fw_io_node;

enum { FW_LITTLE_ENDIAN, FW_BIG_ENDIAN };
enum { FW_AT_SENDER, FW_AT_BOTH_ENDS };

/* Consecutive nodes of a machine of several clusters, with the protocol of their own network. */
typedef struct {
    uint32_t first_node, nodes;
    uint32_t gateway; /* as a node of the whole machine */
    const struct fw_host_costs *costs;
} fw_cluster;

typedef struct fw_host_costs {
    const fw_regime *regimes; /* by rising size, from zero */
    size_t regime_count;
    uint64_t eager_limit, message_limit;
    double unexpected_bandwidth;
    fw_time one_sided_overhead; /* or FW_AUTO, for the regime's send overhead */
    fw_shared_memory shared_memory;
    fw_forwarding forwarding;
    fw_message_buffer buffer;
    fw_block_transfer block_transfer;
    fw_time atomic_time;
    const fw_fabric_config *network;
    /* I/O nodes are numbered after the `nodes` others. */
    uint32_t nodes, io_count, io_channels;
    const fw_io_node *io;
    const bool *failed; /* by node */
    int64_t byte_order;
    fw_time poll_time; /* of one look at this network, by a gateway */
    int64_t poll_priority;
    /* With clusters, which hold all the nodes in order, the costs above are those between their
     * gateways. The fabric is then sent only what stays in a cluster or goes between gateways. */
    const fw_cluster *clusters;
    size_t cluster_count;
    int64_t conversion;
    double conversion_bandwidth;
} fw_host_costs;

#endif
