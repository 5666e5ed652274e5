/* Every workload. */
#ifndef FW_WORKLOADS_WORKLOADS_H
#define FW_WORKLOADS_WORKLOADS_H

#include "model/program/workload.h"

extern const fw_workload fw_messages, fw_synthetic_traffic, fw_ping_pong, fw_comms1, fw_comms2,
    fw_ring;

/* Each is the start of an fw_workload. The list ends with NULL. */
extern const fw_plugin *const fw_workloads[];

#endif
