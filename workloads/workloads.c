/* The list of the workloads that a study can name. */
#include "workloads/workloads.h"

const fw_plugin *const fw_workloads[] = {
    &fw_messages.about,
    &fw_synthetic_traffic.about,
    &fw_batch_traffic.about,
    &fw_ping_pong.about,
    &fw_comms1.about,
    &fw_comms2.about,
    &fw_comms3.about,
    &fw_streaming.about,
    &fw_ring.about,
    &fw_sendrecv_shift.about,
    &fw_permutation.about,
    &fw_halo.about,
    &fw_collective_benchmark.about,
    &fw_synch1.about,
    &fw_atomics.about,
    &fw_io.about,
    &fw_nas.about,
    &fw_training.about,
    &fw_trace_replay.about,
    &fw_real_program.about,
    &fw_jobs.about,
    NULL,
};
