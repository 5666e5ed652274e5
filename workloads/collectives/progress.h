/* The progress engine: it turns the collectives that ranks are in into sends, receives and the
 * processor's work, one operation at a time. */
#ifndef FW_WORKLOADS_PROGRESS_H
#define FW_WORKLOADS_PROGRESS_H

#include "model/event/heap.h"
#include "workloads/collectives/part.h"

typedef struct fw_progress fw_progress;

/* One rank's lanes that can go on. Zeroed, it has none. */
typedef struct {
    uint32_t first, last; /* those that are ready, plus one */
    fw_heap resting;      /* those that wait for their protocol's latency */
    fw_time sent_at;      /* when a send last completed */
    uint32_t sender;      /* that send's lane, plus one */
} fw_ready_lanes;

typedef struct {
    fw_part part;
    const fw_group *group;
    uint32_t communicator;
    uint32_t request;  /* comes back when the call has ended */
    uint32_t sequence; /* differs among the calls on the communicator that may overlap */
    double combine_bandwidth;
    const void
        *copy; /* a block of the arena that is released when the call has ended; may be NULL */
} fw_started_call;

enum { FW_SEQUENCES = (1 << 16) - 1 };

/* `ties` is that of fw_loops, or NULL. */
fw_progress *fw_progress_create(fw_arena *arena, uint64_t *ties);
void fw_progress_start(fw_progress *p, fw_ready_lanes *own, const fw_started_call *call);

typedef enum {
    FW_LANES_WAIT, /* for a transfer, or until fw_heap_next_time(&own->resting) */
    FW_LANE_ACTS,  /* `out` is an instruction for the processor */
    FW_CALL_ENDED  /* the request of `out->operation` is that of the call */
} fw_progress_event;

/* Transfers have FW_MOST_HANDLES added to their communicators and requests, which keeps them apart
 * from the program's own. */
fw_progress_event fw_progress_next(fw_progress *p, fw_ready_lanes *own, fw_time now,
                                   fw_instruction *out);
void fw_progress_completed(fw_progress *p, fw_ready_lanes *own, const fw_completion *transfer,
                           fw_time now);

/* These describe the lanes of a rank that is in one call at most, and the transfer with a request.
 * The caller describes the operation that started the call. */
void fw_describe_lanes(const fw_progress *p, fw_ready_lanes *own, fw_snapshot *s);
void fw_describe_transfer(const fw_progress *p, uint32_t request, fw_snapshot *s);

#endif
