/* The lines of SimGrid's time-independent traces, for the reader of its files. */
#ifndef FW_TRACES_SIMGRID_H
#define FW_TRACES_SIMGRID_H

#include "workloads/traces/script.h"

typedef struct {
    bool counts_doubles; /* where a line has no datatype */
    int64_t unclaimed;   /* messages to it, less its receives that name their source */
} fw_simgrid_rank;

typedef struct {
    fw_trace_reader *reader;
    fw_lines *lines;
    fw_script *script;
    uint32_t ranks, rank; /* whose line it is */
    fw_simgrid_rank *of;
    uint64_t *sizes; /* room for one of each rank */
    bool sends_to_nobody;
    size_t added; /* actions, by this line */
    fw_action last;
} fw_simgrid;

/* Notes a message that the rank sends, or a receive that claims one. */
static inline void fw_simgrid_count(fw_simgrid *s, uint64_t kind, uint64_t peer) {
    if (kind == FW_DO_SEND)
        s->of[peer].unclaimed++;
    else if (kind == FW_DO_RECEIVE && peer != FW_ANY)
        s->of[s->rank].unclaimed--;
}

/* Takes what follows the rank, and adds it to the script. */
void fw_simgrid_action(fw_simgrid *s);

#endif
