/* The list of workloads. */
#include "workloads/workloads.h"

const fw_plugin *const fw_workloads[] = {
    &fw_messages.about,
    &fw_synthetic_traffic.about,
    &fw_ping_pong.about,
    &fw_comms1.about,
    &fw_comms2.about,
    &fw_ring.about,
    NULL,
};
