/* Running open-loop traffic until its latency is measured, or the network is found saturated. */
#ifndef FW_STUDY_LOAD_TEST_H
#define FW_STUDY_LOAD_TEST_H

#include "analysis/latencies.h"
#include "model/host/sources.h"
#include "study/machine.h"

typedef struct {
    fw_time slot;       /* packets are created at multiples of this */
    double probability; /* of one, at each node in each slot */
    double packet_time; /* at a load of 1, in picoseconds */
    fw_time warmup, measure;
    fw_time first_reading, verdict; /* of the backlog, and the soonest that the run may end */
    fw_time settled;                /* growth before this may be only the network filling */
    double packets;                 /* that are offered by `verdict` */
} fw_load_plan;

typedef struct {
    bool saturated;
    double accepted_load;
    fw_latency_summary latency;
} fw_load_result;

fw_load_plan fw_load_test_plan(const fw_machine *machine, const fw_traffic *traffic);

/* Returns the sources, with packets still on their way, or NULL if the run failed. */
fw_sources *fw_load_test_run(fw_context *context, fw_fabric *fabric, const fw_machine *machine,
                             const fw_traffic *traffic, fw_load_result *result);

#endif
