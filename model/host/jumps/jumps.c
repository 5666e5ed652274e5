/* When a run is sampled, and how a jump moves its clocks (jumps.h). */
#include "model/host/jumps/jumps.h"

_Static_assert(FW_LOOP_LEVELS + 1 <= FW_SNAPSHOTS, "each search has a snapshot");

/* Rough costs, in words of a snapshot: of simulating, and of describing. */
enum { WORK_A_ROUND = 48, WORK_AN_EVENT = 12, WORDS_A_LINK = 32, WORDS_A_RANK = 48 };

static void describe_messages(void *jumper, fw_snapshot *s) {
    fw_note(s, ((fw_jumper *)jumper)->host->transport.packets_held);
    fw_describe_fabric(jumper, s);
}

void fw_jumper_init(fw_jumper *j, fw_host *host, fw_jumps *jumps) {
    const fw_transport *t = &host->transport;
    fw_loops *loops = t->driver->loops;
    *j = (fw_jumper){.host = host, .own.in_messages = true};
    j->jumps = jumps ? jumps : &j->own;
    j->jumps->must_run_again = false;
    j->jumps->work = 0;
    j->jumps->fabric = t->carrier.fabric;
    j->is_on = fw_engine_of(t->carrier.fabric)->describe;
    j->loops = j->jumps->in_loops && !t->observer ? loops : NULL;
    if (loops) {
        loops->begun = loops->begun_first = 0;
        loops->skipped = 0;
    }
    double cost = (double)WORDS_A_LINK * t->costs->network->net->link_count;
    j->in_messages =
        (fw_period_search){.snapshot = {.arena = t->arena, .number = FW_LOOP_LEVELS, .owner = j},
                           .describe = describe_messages,
                           .budget = &j->budget,
                           .cost = cost};
    for (uint32_t level = 0; level < FW_LOOP_LEVELS; level++)
        j->in_loops[level] = (fw_period_search){.snapshot = {.arena = t->arena,
                                                             .number = level,
                                                             .describe_token = fw_describe_token,
                                                             .owner = j},
                                                .describe = fw_describe_run,
                                                .budget = &j->budget,
                                                .cost = cost + WORDS_A_RANK * t->driver->ranks};
}

static void count_work(fw_jumper *j) {
    uint64_t events = j->is_on ? fw_flit_engine_events(j->host->transport.carrier.fabric) : 0;
    uint64_t work = WORK_A_ROUND * j->rounds + WORK_AN_EVENT * events;
    j->budget.work += (j->jumps->is_eager ? 100 : 1) * (double)(work - j->jumps->work);
    j->jumps->work = work;
}

/* A jump changes counters, which spoils the references of the searches for shorter periods. */
static bool jump_in_loop(fw_jumper *j, fw_loop_level level) {
    fw_host *h = j->host;
    fw_time time =
        fw_skip_periods(&j->in_loops[level], h->transport.now + h->skipped, FW_END_OF_TIME);
    if (!time)
        return false;
    if (!h->skipped)
        j->ties = fw_ties(j);
    j->loops->skipped = h->skipped += time;
    j->jumps->over_iterations++;
    for (uint32_t inner = level + 1; inner < FW_LOOP_LEVELS; inner++)
        fw_restart_search(&j->in_loops[inner]);
    fw_restart_search(&j->in_messages);
    return true;
}

static void sample_loops(fw_jumper *j) {
    fw_loops *loops = j->loops;
    for (fw_loop_level level = 0; level < FW_LOOP_LEVELS; level++) {
        if (loops->begun_first >> level & 1)
            fw_restart_search(&j->in_loops[level]);
        if (loops->begun >> level & 1 && jump_in_loop(j, level))
            break;
    }
    loops->begun = loops->begun_first = 0;
}

static void sample_messages(fw_jumper *j) {
    fw_host *h = j->host;
    fw_carrier *carrier = &h->transport.carrier;
    if (carrier->arrivals.has_changed) {
        carrier->arrivals.has_changed = false;
        fw_restart_search(&j->in_messages);
        return;
    }
    fw_time horizon = fw_host_next_alarm(h);
    fw_time time = fw_skip_periods(&j->in_messages, h->transport.now,
                                   FW_MIN(horizon, FW_END_OF_TIME - h->skipped));
    carrier->fabric_lag += time;
    j->jumps->over_packets += time > 0;
}

/* Loops go first, as a jump in messages leaves the fabric ahead of the hosts until its next round.
 */
void fw_try_jumps(fw_jumper *j) {
    fw_arrivals *arrivals = &j->host->transport.carrier.arrivals;
    count_work(j);
    if (j->loops && j->loops->begun)
        sample_loops(j);
    if (arrivals->has_ticked && j->jumps->in_messages)
        sample_messages(j);
    arrivals->has_ticked = false;
}

/* Which of several buffers overflows first is a tie too. */
bool fw_vouch_for_jumps(fw_jumper *j) {
    count_work(j);
    j->jumps->search_share = j->budget.spent / FW_MAX(j->budget.work, 1);
    j->jumps->must_run_again =
        j->host->skipped && (fw_ties(j) != j->ties || j->host->transport.carrier.overflows.reason);
    return !j->jumps->must_run_again;
}
