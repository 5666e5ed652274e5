/* A rank's way through a collective, one operation at a time. */
#ifndef FW_WORKLOADS_PROGRESS_H
#define FW_WORKLOADS_PROGRESS_H

#include "workloads/collectives/algorithms.h"

typedef struct {
    fw_part part;
    fw_stage stage;
    const fw_group *group;
    uint32_t communicator;
    uint32_t next_stage, rounds, round;
    uint32_t next_transfer; /* of the round, or of all that go at once: receives, then sends */
    uint32_t open;
    uint64_t uncombined; /* bytes */
} fw_progress;

/* Its transfers have FW_MOST_HANDLES added to their communicators and requests. Zeroed but for its
 * part, group and communicator, it is at the start. False once the collective has ended. */
bool fw_progress_next(fw_arena *arena, fw_progress *progress, double combine_bandwidth,
                      fw_operation *out);
void fw_progress_completed(fw_arena *arena, fw_progress *progress, const fw_completion *transfer);

#endif
