/* The simulator's side of the protocol with a real program (model/program/ipc.h). It asks the
 * process for batches of operations, and keeps each rank's until the rank comes to them. */
#ifndef FW_WORKLOADS_PROGRAM_BATCHES_H
#define FW_WORKLOADS_PROGRAM_BATCHES_H

#include "model/program/ipc.h"
#include "workloads/program/process.h"

typedef struct {
    uint32_t count; /* of ranks; the caller sets it */
    fw_arena *arena;
    fw_process *process;
    int64_t patience_ns;
    struct fw_batched_rank *ranks;
    FW_VECTOR(const fw_call *) calls; /* by communicator: one with even blocks, then one without */
    FW_VECTOR(fw_ipc_completion) completions;
    uint64_t backlog;
    const char *fault; /* the first failure */
    bool is_stopped;
} fw_batches;

/* With a NULL process, every rank ends at once. A rank may run for `patience` of real time without
 * communicating. */
void fw_batches_start(fw_arena *arena, fw_batches *batches, fw_process *process, fw_time patience);
/* These three serve fw_program's `next`, `completed` and `call`. */
void fw_batches_next(fw_batches *batches, uint32_t rank, fw_time now, fw_operations *out);
void fw_batches_complete(fw_batches *batches, uint32_t rank, const fw_completion *transfer);
const char *fw_batches_call(const fw_batches *batches, uint32_t rank);

#endif
