/* The built-in workloads. To add one, define an fw_workload (model/program/workload.h), declare it
 * here, and list it in workloads.c. */
#ifndef FW_WORKLOADS_WORKLOADS_H
#define FW_WORKLOADS_WORKLOADS_H

#include "model/program/workload.h"

extern const fw_workload fw_messages, fw_synthetic_traffic, fw_batch_traffic, fw_ping_pong,
    fw_comms1, fw_comms2, fw_comms3, fw_streaming, fw_ring, fw_sendrecv_shift, fw_permutation,
    fw_halo, fw_collective_benchmark, fw_synch1, fw_real_program, fw_atomics, fw_io, fw_nas,
    fw_training, fw_trace_replay, fw_jobs;

/* Each entry is the `about` at the start of an fw_workload. The list ends with NULL. */
extern const fw_plugin *const fw_workloads[];

#endif
