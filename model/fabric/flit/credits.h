/* Credit flow control, at a link's sending end: how much room a virtual channel has, and waiting
 * for more. A single credit comes back as an event. A train's come back as evenly spaced runs,
 * which are counted only when someone looks, and cost an event only if something waits for them. */
#ifndef FW_FABRIC_FLIT_CREDITS_H
#define FW_FABRIC_FLIT_CREDITS_H

#include "model/fabric/flit/train.h"

/* Takes in a run for a VC, from a lane of the input ahead. A lane's runs come in order of time. */
STAGE void fw_receive_run(fw_fabric *fabric, uint32_t vc, uint32_t lane, const fw_credit_run *run);
STAGE void fw_count_runs(fw_fabric *fabric, uint32_t output);
/* The credits in an output's runs that are not yet in its VCs' counts. */
STAGE int64_t fw_uncounted_credits(const fw_fabric *fabric, uint32_t output);
/* Sets an alarm for when the runs so far may bring a VC to its `wake_at`. */
STAGE void fw_watch_runs(fw_fabric *fabric, uint32_t vc);
/* A VC's room, with what it may borrow from the shared buffer. Its credits are up to date. */
STAGE int64_t fw_room_with_pool(const fw_fabric *fabric, uint32_t vc);
/* Asks for EVENT_ROOM no later than when a VC that lacks room for `flits` has it. */
STAGE void fw_await_room(fw_fabric *fabric, uint32_t vc, uint32_t flits, bool may_borrow);

/* Brings the credits of an output's VCs up to date. Until then they may be too low. */
static inline void count_credits(fw_fabric *fabric, uint32_t output) {
    if (has(fabric, TRAINS) && fabric->trains->last_home)
        fw_count_runs(fabric, output);
}

/* Whether a head may borrow from the shared buffer; other flits always may. Among virtual output
 * queues, a worm whose head had borrowed could find all its VC's reserve taken by packets that are
 * bound elsewhere, and wait for them while it holds the next VC. */
static inline bool head_may_borrow(const fw_fabric *fabric, bool moves_whole) {
    return moves_whole || !has(fabric, VOQS);
}

static inline bool has_room(fw_fabric *fabric, uint32_t vc, uint32_t flits, bool may_borrow) {
    if (fabric->vcs[vc].credits >= (int32_t)flits)
        return true;
    count_credits(fabric, port_of(fabric, vc));
    if (may_borrow && has(fabric, SHARED_BUFFER))
        return fw_room_with_pool(fabric, vc) >= flits;
    return fabric->vcs[vc].credits >= (int32_t)flits;
}

/* As has_room, but if there is none, EVENT_ROOM will say when to ask again. */
static inline bool has_room_or_waits(fw_fabric *fabric, uint32_t vc, uint32_t flits,
                                     bool may_borrow) {
    if (has_room(fabric, vc, flits, may_borrow))
        return true;
    fw_await_room(fabric, vc, flits, may_borrow);
    return false;
}

static inline void spend_credits(fw_fabric *fabric, uint32_t vc, int32_t flits) {
    uint32_t output = port_of(fabric, vc);
    fabric->outputs[output].backlog -= flits;
    if (output < fabric->first_uncredited)
        fabric->vcs[vc].credits -= flits;
    assert(fabric->vcs[vc].credits >= -fabric->config.router.shared_buffer);
}

#endif
