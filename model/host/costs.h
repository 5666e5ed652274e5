/* What messages cost a host (rules 13 to 15 and 20 to 23 of docs/timing.md). */
#ifndef FW_HOST_COSTS_H
#define FW_HOST_COSTS_H

#include "model/base/types.h"

#include <stddef.h>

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

typedef struct {
    const fw_regime *regimes; /* by rising size, from zero */
    size_t regime_count;
    uint64_t eager_limit, message_limit;
    double unexpected_bandwidth;
    fw_time one_sided_overhead; /* or FW_AUTO, for the regime's send overhead */
    fw_shared_memory shared_memory;
} fw_host_costs;

#endif
