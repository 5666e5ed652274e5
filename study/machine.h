/* Assembling a machine from its settings, and refusing one that cannot work. */
#ifndef FW_STUDY_MACHINE_H
#define FW_STUDY_MACHINE_H

#include "model/host/ranks.h"
#include "model/program/workload.h"
#include "study/settings.h"

/* Its parts point at each other, so it must not be moved. */
typedef struct {
    const fw_topology *topology;
    fw_net net;
    fw_fabric_config fabric;
    fw_host_costs costs;
    fw_platform platform;
    fw_time load_phit_time; /* between a node's phits at a load of 1 */
} fw_machine;

bool fw_machine_assemble(fw_context *context, const fw_machine_settings *settings, uint64_t seed,
                         fw_machine *machine);

/* The part of that which gives every link of the wired network its rate, latency and buffer. */
bool fw_machine_set_wires(fw_context *context, const fw_machine_settings *settings,
                          fw_machine *machine);

#endif
