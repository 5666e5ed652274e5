/* Proving a routed network free of deadlock, from the dependencies between its channels. */
#ifndef FW_ANALYSIS_NETWORK_DEADLOCK_H
#define FW_ANALYSIS_NETWORK_DEADLOCK_H

#include "analysis/network/walk.h"

typedef enum { FW_CAN_DEADLOCK, FW_DEADLOCK_FREE, FW_TOO_LARGE_TO_PROVE } fw_verdict;

typedef struct {
    uint32_t link;
    uint32_t virtual_channels; /* a mask of virtual channels that the routing treats alike */
} fw_channel_set;

typedef struct {
    fw_verdict verdict;
    FW_VECTOR(fw_channel_set) cycle; /* a packet that holds one may wait for the next */
} fw_proof;

typedef enum {
    FW_SHORT_CYCLE, /* from the dependencies of all routes */
    FW_ANY_CYCLE    /* the first that some of the routes close */
} fw_cycle_wanted;

/* Builds the channel dependency graph from every route, and looks for a cycle. The verdict is
 * FW_TOO_LARGE_TO_PROVE if that would take more than some seconds. Only the cycle stays allocated
 * in the arena. */
fw_proof fw_prove(fw_arena *arena, fw_routed_net routed, fw_cycle_wanted wanted);

#endif
