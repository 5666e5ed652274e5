/* A fast path for wormhole routers: the cycle-by-cycle simulation that is usual for them. If every
 * link takes the same time for a flit, and every delay is a whole number of those cycles, then
 * every input and output is free in every cycle. None needs an alarm, and switch allocation and
 * traversal become a few vector passes over the active virtual channels. The results are those of
 * switch_allocate.c and forward.c. Heads and tails remain events.
 *
 * A packet's flits are taken off the routers' records only when its tail goes. Until then its
 * queue's `ready` and `left`, its VC's `credits` and its output's `backlog` are too high by the
 * flits that have gone, and the output's `phits` are too low. A link's load is right, as the errors
 * cancel there. Code that needs more has the records *settled* first. */
#ifndef FW_FABRIC_FLIT_LOCKSTEP_H
#define FW_FABRIC_FLIT_LOCKSTEP_H

#include "model/fabric/flit/state.h"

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
/* Call it when one of an input's queues has become overdue, or has ceased to be. */
void fw_lockstep_note_overdue(const fw_fabric *fabric, uint32_t input);

/* Settles the records of the packets that hold a VC at a port. Nothing that is simulated changes.
 */
void fw_lockstep_settle(const fw_fabric *fabric, side at, uint32_t port);
/* Stands for an output's `next_turn`. `input` is any input of the output's router. */
uint32_t fw_lockstep_next_turn(const fw_fabric *fabric, uint32_t output, uint32_t input);

#endif
