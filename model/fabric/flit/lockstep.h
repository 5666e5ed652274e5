/* The fast path for wormhole routers whose links all keep one cycle (lockstep.c). */
#ifndef FW_FABRIC_FLIT_LOCKSTEP_H
#define FW_FABRIC_FLIT_LOCKSTEP_H

#include "model/fabric/flit/state.h"

bool fw_runs_in_lockstep(const fw_fabric_config *c);
/* Sets the fabric's `lockstep`, if its configuration allows that. */
void fw_lockstep_start(fw_fabric *fabric);
fw_time fw_lockstep_next_time(const fw_lockstep *step);
/* Counts the body flits and credits that arrive in this cycle, in place of their events. */
void fw_lockstep_advance(fw_fabric *fabric);
/* Lists a queue that has just been given a VC, in place of request_switch. */
void fw_lockstep_activate(fw_fabric *fabric, uint32_t queue);
/* Switch allocation and traversal for one cycle, in place of fw_move_flits. */
void fw_lockstep_move(fw_fabric *fabric);
/* Has a VC's credits compared with its `wake_at` in each cycle, as they come back with no event. */
void fw_lockstep_watch(fw_fabric *fabric, uint32_t vc);

#endif
