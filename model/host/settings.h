/* The keys of `machine.host`, as the structs that they fill. Rates are in bytes a second, and may
 * be infinite.
 *
 * To add a key, give it a field here and a row in settings.c, whose help texts say what each field
 * means. The hosts then read it as `costs->settings.KEY`. */
#ifndef FW_HOST_SETTINGS_H
#define FW_HOST_SETTINGS_H

#include "model/program/workload.h"

/* The costs of the messages from `min_size` bytes up to the next regime. */
typedef struct {
    int64_t min_size;
    fw_time send_overhead, receive_overhead;
    double copy_bandwidth; /* at each end */
    fw_time latency;
    double latency_bandwidth, sustained_bandwidth;
} fw_regime;

/* The costs of the messages within a node from `min_size` bytes up to the next regime. */
typedef struct {
    int64_t min_size;
    fw_time send_overhead, receive_overhead;
    double bandwidth, total_bandwidth;
} fw_memory_regime;

typedef struct {
    double bandwidth; /* FW_AUTO if there is none */
    double total_bandwidth, receive_bandwidth;
    fw_time latency;
    fw_time send_overhead, receive_overhead; /* or FW_AUTO, for those between nodes */
    fw_list regimes;                         /* of fw_memory_regime, whose costs may be FW_AUTO */
} fw_shared_memory;

typedef struct {
    double message_rate;           /* or FW_AUTO */
    int64_t per_rank, stripe_size; /* or FW_AUTO */
    int64_t interleave;
} fw_adapter_settings;

enum { FW_BY_ROUTER, FW_BY_PROCESSOR, FW_BY_CONTROL_PROCESSOR };

typedef struct {
    int64_t by;
    fw_time overhead; /* for each packet */
    double bandwidth;
    int64_t max_inputs; /* or FW_AUTO */
} fw_forwarding;

typedef enum { FW_OVERFLOWS, FW_SENDER_WAITS } fw_when_full;

/* A processor's buffer for messages. `size`, `slot` and `messages` may be FW_AUTO. */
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

enum { FW_LITTLE_ENDIAN, FW_BIG_ENDIAN };
enum { FW_AT_SENDER, FW_AT_BOTH_ENDS };

typedef struct {
    int64_t processors, channels;
    int64_t message_limit, eager_limit; /* or FW_AUTO, which as an unsigned number is no limit */
    bool split_messages;
    fw_time send_overhead, receive_overhead;
    fw_time one_sided_overhead; /* or FW_AUTO, for the regime's send overhead */
    fw_time atomic_time;
    double bus_bandwidth, copy_bandwidth, unexpected_bandwidth, combine_bandwidth;
    fw_time latency;
    double latency_bandwidth;
    fw_list regimes; /* of fw_regime, whose costs may be FW_AUTO */
    fw_adapter_settings adapter;
    fw_shared_memory shared_memory;
    fw_forwarding forwarding;
    fw_message_buffer buffer;
    fw_block_transfer block_transfer;
    int64_t byte_order, conversion, poll_priority;
    double conversion_bandwidth;
    fw_time poll_time;
    double speed, node_speed, nas_speeds[FW_KERNELS]; /* operations a second */
} fw_host_settings;

extern const fw_params fw_host_params;

/* How many of its node's channels one rank sends on. */
static inline uint32_t fw_channels_of_a_rank(const fw_host_settings *host) {
    return (uint32_t)(host->adapter.per_rank == FW_AUTO
                          ? FW_MAX(host->channels / host->processors, 1)
                          : host->adapter.per_rank);
}

#endif
