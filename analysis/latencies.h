/* Statistics of the packets that were created in a window of time, in constant memory. They do not
 * depend on the order in which the packets are added. */
#ifndef FW_ANALYSIS_LATENCIES_H
#define FW_ANALYSIS_LATENCIES_H

#include "model/base/arena.h"
#include "model/base/types.h"

typedef struct fw_latencies fw_latencies;

/* Times in picoseconds; NAN where there are too few packets. */
typedef struct {
    double mean;
    double half_width; /* of the mean's 95% confidence interval */
    double p99;        /* a latency that was seen, at most 0.4% above the true percentile */
    double mean_hops;
    bool drifts; /* neighbouring parts of the window are far from independent */
} fw_latency_summary;

fw_latencies *fw_latencies_create(fw_arena *arena, fw_time window);
/* `created` counts from the start of the window. */
void fw_latencies_add(fw_latencies *latencies, fw_time created, fw_time latency, uint32_t hops);
uint64_t fw_latencies_count(const fw_latencies *latencies);
fw_latency_summary fw_latencies_summary(const fw_latencies *latencies);

#endif
