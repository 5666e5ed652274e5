/* The flit engine as a fw_engine: it runs the routers' pipeline stages in order in each round, and
 * reads their counters. state.h follows a packet through those stages. */
#include "model/fabric/flit/lockstep/lockstep.h"
#include "model/fabric/flit/train.h"

static fw_time next_time(const fw_fabric *fabric) {
    if (has(fabric, UNLIMITED_LINKS) && fabric->countdowns.count)
        return fabric->now;
    fw_time next = fw_calendar_next_time(&fabric->calendar);
    /* A run of credits is no event, but the fabric is not at rest until it is back. */
    if (next == FW_NEVER && has(fabric, TRAINS) && fabric->trains->last_home > fabric->now)
        return fabric->trains->last_home;
    fw_time lockstep = has(fabric, LOCKSTEP) ? fw_lockstep_next_time(fabric->lockstep) : FW_NEVER;
    return FW_MIN(next, lockstep);
}

static void arbitrate(fw_fabric *fabric) {
    if (fabric->starters.count)
        fw_start_messages(fabric);
    if (fabric->checking[IN].count || fabric->checking[OUT].count)
        fw_find_overdue(fabric);
    if (fabric->heads.count || fabric->served.count || fabric->promoted.count)
        fw_allocate_channels(fabric);
    if (has(fabric, LOCKSTEP))
        fw_lockstep_move(fabric);
    else if (fabric->requests.count)
        fw_move_flits(fabric);
    if (has(fabric, UNLIMITED_LINKS) && fabric->countdowns.count)
        fw_count_down(fabric);
    assert(fabric->heads.count + fabric->served.count + fabric->requests.count == 0);
}

/* The last round before the fabric rests is made again by the driver, so that it knows the time. It
 * also gets every so many, to look at its clock and its meter. */
static fw_time coast(fw_fabric *restrict fabric, fw_time until) {
    enum { MOST_ROUNDS = 1024 };
    fw_time next = next_time(fabric);
    for (int rounds = 0; next < FW_MIN(until, FW_END_OF_TIME) && rounds < MOST_ROUNDS; rounds++) {
        fabric->has_begun_round = fw_flit_advance(fabric, next)->count;
        if (fabric->has_begun_round)
            return next;
        arbitrate(fabric);
        next = next_time(fabric);
        if (next == FW_NEVER)
            return fabric->now;
    }
    return next;
}

static fw_reports *advance(fw_fabric *fabric, fw_time now) {
    if (!fabric->has_begun_round)
        return fw_flit_advance(fabric, now);
    assert(now == fabric->now);
    fabric->has_begun_round = false;
    return &fabric->reports;
}

static uint64_t flit_hops(const fw_fabric *fabric) {
    uint64_t hops = fabric->flit_hops;
    for (uint32_t link = 0; has(fabric, TRAINS) && link < fabric->net.first_injection; link++)
        hops -= fw_train_progress(fabric, link).flits_to_start;
    return hops;
}

/* Only trains are counted ahead of time; fw_train_progress takes off what has not started by `now`.
 */
static void count_to(fw_fabric *fabric, fw_time time) {
    if (has(fabric, TRAINS))
        fabric->now = FW_MAX(fabric->now, time);
}

static uint64_t link_phits(const fw_fabric *fabric, uint32_t link) {
    if (fabric->lockstep)
        fw_lockstep_settle(fabric, OUT, link);
    return fabric->outputs[link].phits -
           (has(fabric, TRAINS) ? fw_train_progress(fabric, link).phits_to_start : 0);
}

static fw_time busy_until(const fw_fabric *fabric) {
    fw_time latest = fabric->busy_until;
    for (uint32_t link = 0; has(fabric, TRAINS) && link < fabric->net.link_count; link++)
        latest = FW_MAX(latest, fw_train_progress(fabric, link).busy_until);
    return latest + fabric->skipped;
}

const fw_variant VARIANT = {.engine = {.next_time = next_time,
                                       .advance = advance,
                                       .coast = coast,
                                       .send = fw_flit_send,
                                       .arbitrate = arbitrate,
                                       .check_drained = fw_flit_check_drained,
                                       .link_phits = link_phits,
                                       .busy_until = busy_until,
                                       .flit_hops = flit_hops,
                                       .count_to = count_to,
                                       .observe = fw_flit_observe,
                                       .describe = fw_flit_describe},
                            .allowed = ALLOWED_FEATURES,
                            .certain = CERTAIN_FEATURES};
