/* What the closed forms of idle_timing.c tell the machine's checks and the flow engine, beyond the
 * sizes and times in fabric.h. */
#ifndef FW_FABRIC_IDLE_TIMING_H
#define FW_FABRIC_IDLE_TIMING_H

#include "model/fabric/fabric.h"

/* Whether a full packet is a worm on links of this type, even if it was none before. */
bool fw_carries_worms(const fw_fabric_config *config, const fw_link_type *type);
/* The credit loop, in picoseconds: from when a place in the buffer is claimed until its credit is
 * back. */
double fw_credit_loop(const fw_fabric_config *config, const fw_link_type *type);
/* The least `buffer` with which one virtual channel can fill a link of this type, given what it may
 * borrow from a shared buffer. */
double fw_least_buffer_flits(const fw_fabric_config *config, const fw_link_type *type);

/* The pause that routing puts between the packets that follow each other through one buffer.
 * Virtual output queues route their heads side by side. */
static inline fw_time fw_routing_pause(const fw_fabric_config *config) {
    return config->router.virtual_output_queues ? 0 : config->router.routing_delay;
}

#endif
