/* Running a program's ranks on their processors, over a fabric.
 *
 * A processor does one thing at a time. It pays for a send before the message goes to the node's
 * interface. It pays for a receive once the message has arrived and been matched, as soon as its
 * rank waits or sleeps. */
#ifndef FW_HOST_RANKS_H
#define FW_HOST_RANKS_H

#include "model/fabric/fabric.h"
#include "model/host/costs.h"
#include "model/host/observer.h"
#include "model/program/program.h"

typedef struct {
    fw_time finish, computing, overhead;
    uint64_t messages, bytes; /* sent */
    /* For the meter: messages received, without their repeats, and one-sided ones begun; bytes
     * received, and asked for. */
    uint64_t messages_done, bytes_received, bytes_fetched;
} fw_rank_account;

/* Which exact jumps over periods a run may make (jumps/jumps.h), and what has come of them. */
typedef struct {
    bool in_messages, in_loops;
    bool is_eager; /* it searches a hundred times as hard as pays, so that short tests jump */
    const fw_fabric *fabric;                /* of the run, for tests to look into */
    uint64_t over_packets, over_iterations; /* jumps made */
    uint64_t work;       /* a weighted count of the rounds and events that were simulated */
    double search_share; /* the searches' cost that jumps have not repaid, against all work */
    /* The run has been given up, with no failure set, as a jump in a loop may have changed a
     * result. The caller must restart the program, and run it without those. */
    bool must_run_again;
} fw_jumps;

/* Runs until every rank has ended and the fabric is at rest, and fills in an account for each
 * rank. If that cannot happen, fails with FW_DEADLOCK, naming who waits for what; and with
 * FW_OVERFLOW if a buffer does. Messages that nobody received get a notice. The fabric must live in
 * the context's arena. `observer` may be NULL. So may `jumps`, which allows those in messages only.
 */
bool fw_run_ranks(fw_context *context, fw_fabric *fabric, const fw_host_costs *costs,
                  const fw_driver *driver, const fw_rank_observer *observer,
                  fw_rank_account *accounts, fw_jumps *jumps);

#endif
