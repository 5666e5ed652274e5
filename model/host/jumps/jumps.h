/* Exact jumps over what repeats in a run of ranks (model/base/period.h). There are two kinds.
 *
 * In long messages, the fabric alone repeats, while the hosts wait. It is sampled when a packet of
 * one message arrives. A jump takes packets off the messages, and ends before the hosts' next
 * alarm.
 *
 * In a program's loop, all repeats: the program, the hosts and the fabric. It is sampled when the
 * first rank begins an iteration. A jump moves every rank on in its loop. */
#ifndef FW_HOST_JUMPS_JUMPS_H
#define FW_HOST_JUMPS_JUMPS_H

#include "model/base/period.h"
#include "model/host/ranks_state.h"

typedef struct {
    fw_host *host;
    fw_jumps *jumps;
    fw_jumps own; /* stands in if the caller has none */
    bool is_on;
    fw_loops *loops; /* NULL if no iteration may be skipped */
    fw_search_budget budget;
    uint64_t rounds;
    fw_period_search in_messages, in_loops[FW_LOOP_LEVELS];
    uint64_t ties;    /* at the first jump in a loop */
    size_t envelopes; /* that a description has met */
    fw_heap sorted;   /* scratch */
} fw_jumper;

/* The jumper must not be moved afterwards. `jumps` may be NULL, as for fw_run_ranks. */
void fw_jumper_init(fw_jumper *j, fw_host *host, fw_jumps *jumps);
/* Takes the samples that are due. */
void fw_try_jumps(fw_jumper *j);
/* False if the run must be made again, without jumps in loops. */
bool fw_vouch_for_jumps(fw_jumper *j);

/* For the searches, whose owner is the jumper: */
void fw_describe_fabric(void *jumper, fw_snapshot *s);
void fw_describe_run(void *jumper, fw_snapshot *s);
void fw_describe_token(void *jumper, fw_snapshot *s, uint64_t token);

static inline uint64_t fw_ties(const fw_jumper *j) {
    return j->loops->ties + j->host->transport.carrier.adapters.ties;
}

static inline void fw_end_round(fw_jumper *j) {
    j->rounds++;
    if (j->is_on &&
        (j->host->transport.carrier.arrivals.has_ticked || (j->loops && j->loops->begun)))
        fw_try_jumps(j);
}

#endif
