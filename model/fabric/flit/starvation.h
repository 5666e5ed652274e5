/* Keeps any flit from being passed over for ever. A flit needs two crossbar ports at the same
 * instant, which other packets can keep busy and out of step; priorities and maximum-size matching
 * can pass it over too. Whatever the cause, one of its ports goes on forwarding other packets. So
 * each port looks at its queues after every so many tails, and one that has not moved between two
 * looks is overdue. Its input then waits for it, and it comes first at its output. */
#ifndef FW_FABRIC_FLIT_STARVATION_H
#define FW_FABRIC_FLIT_STARVATION_H

#include "model/fabric/flit/state.h"

/* Between looks, a port may *glance* at its queues. That changes no result: it only sets
 * `has_long_waits` if one has not moved since the last glance. */
enum { TAILS_A_GLANCE = 32 };

/* A queue's `marks`: one for each side's look, one for each side's glance, and one for each
 * snapshot. */
enum { MARKS_OF_LOOKS = 3, MARK_GLANCED = 4, MARK_UNMOVED = 16 };

void fw_glance(fw_fabric *fabric, side at, uint32_t port);
/* Has a port look at its queues in this round. */
void fw_have_port_look(fw_fabric *fabric, side at, uint32_t port);
/* Called when an overdue queue's flit starts. */
void fw_end_overdue(fw_fabric *fabric, const fw_request *request);

/* Counts the tail that has left a queue, at the port on one side. */
static inline void count_tail(fw_fabric *fabric, side at, uint32_t port, uint32_t queue) {
    uint16_t *tails = at == IN ? &fabric->inputs[port].tails : &fabric->outputs[port].tails;
    if (by_age(fabric))
        fabric->youngest[at][port] = FW_MAX(fabric->youngest[at][port], age_rank(fabric, queue));
    bool looks = ++*tails >= fabric->starvation_limit;
    if (fabric->glances && (looks || *tails % TAILS_A_GLANCE == 0))
        fw_glance(fabric, at, port);
    if (!looks)
        return;
    *tails = 0;
    fw_have_port_look(fabric, at, port);
}

#endif
