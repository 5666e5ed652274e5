/* The checks of `machine.router.traffic_classes`. Each returns false if it refuses. */
#ifndef FW_MACHINE_TRAFFIC_CLASSES_H
#define FW_MACHINE_TRAFFIC_CLASSES_H

#include "machine/machine.h"

/* The names of the classes, ending with NULL. */
const char *const *fw_traffic_class_names(fw_arena *arena, const fw_router_settings *router);

/* Checks that the names differ, and notes the priorities and weights that decide nothing. */
bool fw_check_traffic_classes(fw_context *context, const fw_router_settings *router);
/* A message keeps its class from one cluster to another. So if the whole machine has classes, a
 * cluster has the same ones or none. */
bool fw_check_cluster_classes(fw_context *context, const fw_router_settings *whole,
                              const fw_router_settings *cluster);
/* Scales (model/fabric/flow/) share links equally, so the classes in use, of which `used` has a bit
 * for each, must be alike in priority and weight. */
bool fw_check_flow_classes(fw_context *context, const fw_machine *machine, uint32_t used);

/* Classes compete only for the crossbar, and only while each has a packet asking for it. So where
 * they differ, an automatic output buffer holds one packet. Call this once the packet's size is
 * set. */
void fw_keep_classes_competing(fw_fabric_config *fabric);
/* Whether differing classes need two virtual channels each, as one would rest between packets. */
bool fw_classes_need_spare_channels(const fw_router_settings *router);
void fw_note_if_classes_cannot_compete(fw_context *context, const fw_fabric_config *fabric);

#endif
