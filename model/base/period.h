/* The search for a period among samples of a simulation's state (snapshot.h). As in Brent's method
 * of finding cycles, each sample is compared with one reference, which is renewed at growing
 * intervals. A budget keeps the search to a small share of the work of simulating. */
#ifndef FW_BASE_PERIOD_H
#define FW_BASE_PERIOD_H

#include "model/base/snapshot.h"

/* In words of a snapshot, each of which takes a nanosecond or two. */
typedef struct {
    double work;  /* of the simulation so far, with what has been skipped; its owner adds to it */
    double spent; /* on all its searches, less half of what they have saved */
} fw_search_budget;

typedef struct {
    fw_snapshot snapshot;
    void (*describe)(void *owner, fw_snapshot *s); /* `owner` is the snapshot's */
    fw_search_budget *budget;
    double cost; /* of a whole description; at first, a guess */

    uint64_t samples, renew_at;
    double work_at_start, work_at_reference;
    fw_time reference_time;
    bool has_reference;
} fw_period_search;

/* Forgets the samples so far, as what follows will not repeat them. */
static inline void fw_restart_search(fw_period_search *search) {
    search->samples = search->renew_at = 0;
    search->work_at_start = search->budget->work;
    search->has_reference = false;
}

/* Takes a sample. If the state has recurred, skips as many periods as its counters allow and as end
 * before `horizon`, and returns their time. Otherwise returns zero. */
fw_time fw_skip_periods(fw_period_search *search, fw_time now, fw_time horizon);

#endif
