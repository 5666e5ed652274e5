/* Running the sources through time: round by round, or in the windows of a fabric on several
 * threads. There the observer hears of a window's arrivals when it has ended. */
#include "model/base/crew.h"
#include "model/host/sources_state.h"

static uint32_t share_count(const fw_sources *sources) {
    return sources->shares ? fw_partition_count(sources->fabric) : 0;
}

fw_time fw_sources_next_time(const fw_sources *sources) {
    fw_time next = fw_fabric_next_time(sources->fabric);
    for (uint32_t i = 0; i < share_count(sources); i++)
        next = FW_MIN(next, fw_calendar_next_time(&sources->shares[i]->alarms));
    return FW_MIN(next, fw_calendar_next_time(&sources->alarms));
}

/* When the sources, which are not split, must make their next round; or any time from `until` on.
 */
static fw_time coast(fw_sources *sources, fw_time until) {
    fw_time alarm = fw_calendar_next_time(&sources->alarms);
    fw_time next = fw_fabric_coast(sources->fabric, FW_MIN(alarm, until));
    return FW_MIN(next, alarm);
}

static void run_share(void *state, uint32_t partition, fw_time end) {
    fw_sources *share = ((fw_sources *)state)->shares[partition];
    FW_CLEAR_SHARED(share->arrivals);
    for (fw_time now; (now = coast(share, end)) < end;)
        fw_sources_make_round(share, now);
}

static bool run_window(fw_sources *all, fw_time start, fw_time until) {
    fw_run_window(all->fabric, start, until, run_share, all);
    bool wanted = true;
    for (uint32_t i = 0; i < share_count(all); i++) {
        fw_sources *share = all->shares[i];
        const timed_report *arrivals = share->arrivals.items;
        fw_fetch_shared(arrivals, share->arrivals.count * sizeof *arrivals);
        for (size_t k = 0; k < share->arrivals.count; k++)
            wanted &= fw_sources_complete(all, &arrivals[k].report, arrivals[k].time);
    }
    return wanted;
}

void fw_sources_run(fw_sources *sources, fw_time until, bool may_stop) {
    for (fw_time now;
         (now = sources->shares ? fw_sources_next_time(sources) : coast(sources, until)) < until;) {
        bool wanted = sources->shares ? run_window(sources, now, may_stop ? now + 1 : until)
                                      : fw_sources_make_round(sources, now);
        assert(wanted || may_stop);
        until = wanted ? until : now + 1;
    }
    fw_fabric_count_to(sources->fabric, until - 1);
}

uint64_t fw_sources_travelling(const fw_sources *sources) {
    uint64_t count = sources->begun - sources->completed;
    for (uint32_t i = 0; i < share_count(sources); i++)
        count += sources->shares[i]->begun;
    return count;
}

bool fw_sources_drain(fw_context *context, fw_sources *sources) {
    for (fw_time now; (now = fw_fabric_coast(sources->fabric, FW_NEVER)) != FW_NEVER;) {
        if (!fw_check_clock(context, now))
            return false;
        fw_fabric_advance(sources->fabric, now);
        fw_fabric_arbitrate(sources->fabric);
    }
    return fw_fabric_check_drained(context, sources->fabric);
}
