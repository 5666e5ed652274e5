/* What the parts of the walk over the engine's records (describe.c) share. */
#ifndef FW_FABRIC_FLIT_SNAPSHOT_WALK_H
#define FW_FABRIC_FLIT_SNAPSHOT_WALK_H

#include "model/fabric/flit/train.h"
#include "model/fabric/flit/voq.h"

typedef struct {
    fw_fabric *fabric;
    fw_snapshot *s;
    bool may_starve; /* the counts of tails and the queues' marks are then state */
    size_t packets;  /* those described so far */
} walk;

static inline void end_list(const walk *w) {
    fw_note(w->s, UINT64_MAX);
}

/* A virtual output queue's index depends on its pool, so it goes by its buffer and output. */
static inline uint64_t name_of(const fw_fabric *fabric, uint32_t queue) {
    if (queue == FW_NONE || !is_voq(fabric, queue))
        return queue;
    return fw_pair_key(voq_of(fabric, queue)->buffer + 1, voq_of(fabric, queue)->output);
}

/* Each describes one kind of record, and all that it holds. */
void fw_note_age(const walk *w, fw_time created);
void fw_note_timetable(fw_snapshot *s, const fw_timetable *table);
void fw_describe_packet(walk *w, uint32_t index);
void fw_describe_adapter(const walk *w, uint32_t node);
void fw_describe_events(walk *w);
void fw_describe_pipe(walk *w, const fw_pipe *pipe);
void fw_describe_input(walk *w, uint32_t input);
void fw_describe_output(const walk *w, uint32_t link);

#endif
