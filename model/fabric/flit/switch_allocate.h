/* Switch allocation: matching a round's requests, so that each crossbar port has at most one
 * winner.
 */
#ifndef FW_FABRIC_FLIT_SWITCH_ALLOCATE_H
#define FW_FABRIC_FLIT_SWITCH_ALLOCATE_H

#include "model/fabric/flit/state.h"

/* Whether switch allocation is a single separable iteration over all requests, unless one is
 * overdue. */
STAGE bool fw_matches_at_once(const fw_fabric *fabric);
/* Sets the state of each of the fabric's `requests`. */
STAGE void fw_match_requests(fw_fabric *fabric);
/* The allocators that leave no request with both its ports unmatched. They take open requests whose
 * ports are unmatched, and mark the winners and their ports. */
void fw_match_by_wavefront(fw_fabric *fabric, const fw_indices *open);
void fw_match_most(fw_fabric *fabric, fw_indices *open); /* which it overwrites */

static inline bool has_won(const fw_request *request) {
    return request->state == REQUEST_WON || request->state == REQUEST_WON_LATE;
}

static inline void set_won(fw_request *request, fw_request_state state) {
    request->state = (uint8_t)state;
    request->ports[IN]->is_matched = request->ports[OUT]->is_matched = true;
}

/* The number of a request's input lane among all the fabric's. */
static inline uint32_t input_lane_number(const fw_fabric *fabric, const fw_request *request) {
    return port_of(fabric, request->buffer) * lanes_at(fabric, IN) + request->lanes[IN];
}

static inline uint32_t turns_from(uint32_t position, uint32_t number, uint32_t count) {
    return number - position + (number < position ? count : 0);
}

/* How many turns of round-robin a request is from being picked by its port on one side. It is below
 * FW_NONE. At an output, all the requests of one input lane are equal. */
static inline uint32_t turns_at(const fw_fabric *fabric, side at, const fw_request *request) {
    const fw_switch_port *port = request->ports[at];
    if (at == OUT)
        return turns_from(port->next_turn, input_lane_number(fabric, request), INT32_MAX);
    uint32_t turns =
        (channel_of(fabric, request->buffer) - port->next_channel) % FW_MOST_VIRTUAL_CHANNELS;
    if (has(fabric, OTHER_MATCHING) && fabric->picks_by_output)
        turns +=
            turns_from(port->next_turn, request->output, FW_MOST_LINKS) * FW_MOST_VIRTUAL_CHANNELS;
    return turns;
}

/* Moves the round-robin positions past a winner that starts. */
static inline void take_turn(const fw_fabric *fabric, const fw_request *request) {
    request->ports[IN]->next_channel = (uint8_t)(channel_of(fabric, request->buffer) + 1);
    if (request->state != REQUEST_WON)
        return;
    request->ports[IN]->next_turn = request->output + 1;
    request->ports[OUT]->next_turn = input_lane_number(fabric, request) + 1;
}

#endif
