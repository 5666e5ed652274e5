/* Runs of credits, the shared buffer, and alarms for room (credits.h). An alarm may be early, as
 * whoever it wakes looks again; it is never late. */
#include "model/fabric/flit/credits.h"

#include "model/fabric/flit/lockstep/lockstep.h"

/* Adds a lane's runs that are all back to their VCs' credits. */
static inline void count_whole_runs(fw_fabric *fabric, uint32_t output, fw_credit_run *run) {
    while (run->last <= fabric->now) {
        fabric->vcs[index_of(fabric, output, run->channel)].credits += (int32_t)run->count;
        run->count = 0;
        if (!run->next)
            return;
        uint32_t next = run->next - 1;
        *run = fabric->trains->later_runs.items[next];
        FW_GIVE_BACK(fabric->arena, fabric->trains->later_runs, next);
    }
}

/* Adds all that is back of them. */
static inline void count_lane(fw_fabric *fabric, uint32_t output, fw_credit_run *run) {
    count_whole_runs(fabric, output, run);
    if (!run->count || run->first > fabric->now)
        return;
    uint32_t back = (uint32_t)FW_MIN((fabric->now - run->first) / run->gap + 1, run->count - 1);
    fw_vc *vc = &fabric->vcs[index_of(fabric, output, run->channel)];
    vc->credits += (int32_t)back;
    assert(vc->credits <= timing_of(fabric, output)->buffer);
    run->first = FW_MIN(run->first + (fw_time)back * run->gap, run->last);
    run->count -= back;
}

void fw_count_runs(fw_fabric *fabric, uint32_t output) {
    for (uint32_t lane = 0; lane < lanes_at(fabric, IN); lane++)
        count_lane(fabric, output, &train_lane(fabric, output, lane)->run);
}

static const fw_credit_run *next_run(const fw_trains *trains, const fw_credit_run *run) {
    return run->next ? &trains->later_runs.items[run->next - 1] : NULL;
}

int64_t fw_uncounted_credits(const fw_fabric *fabric, uint32_t output) {
    int64_t count = 0;
    for (uint32_t lane = 0; has(fabric, TRAINS) && lane < lanes_at(fabric, IN); lane++) {
        const fw_credit_run *first = &train_lane(fabric, output, lane)->run;
        for (const fw_credit_run *run = first; run; run = next_run(fabric->trains, run))
            count += run->count;
    }
    return count;
}

/* When a lane's runs will have brought a channel `count` more credits, or FW_NEVER. */
static fw_time time_to_bring(const fw_trains *trains, const fw_credit_run *first, uint32_t channel,
                             uint32_t count) {
    for (const fw_credit_run *run = first; run; run = next_run(trains, run)) {
        if (run->channel != channel)
            continue;
        if (run->count >= count)
            return count == run->count ? run->last : run->first + (fw_time)(count - 1) * run->gap;
        count -= run->count;
    }
    return FW_NEVER;
}

/* Of the missing credits, some lane has to bring at least an equal share. */
void fw_watch_runs(fw_fabric *fabric, uint32_t vc) {
    uint32_t output = port_of(fabric, vc);
    fw_count_runs(fabric, output);
    int64_t missing = (int64_t)fabric->vcs[vc].wake_at - fabric->vcs[vc].credits;
    fw_time soonest = missing > 0 ? FW_NEVER : fabric->now;
    uint32_t lanes = lanes_at(fabric, IN);
    for (uint32_t lane = 0; missing > 0 && lane < lanes; lane++) {
        fw_time time = time_to_bring(fabric->trains, &train_lane(fabric, output, lane)->run,
                                     channel_of(fabric, vc),
                                     (uint32_t)(lanes > 1 ? (missing - 1) / lanes + 1 : missing));
        soonest = FW_MIN(soonest, time);
    }
    if (soonest != FW_NEVER)
        fw_calendar_post(&fabric->calendar, soonest, EVENT_ROOM, vc);
}

/* Where a lane's next run goes. */
static inline fw_credit_run *append_run(fw_fabric *fabric, fw_train_lane *lane) {
    fw_trains *trains = fabric->trains;
    if (!lane->run.count)
        return &lane->run;
    uint32_t index = FW_TAKE(fabric->arena, trains->later_runs);
    (lane->run.next ? &trains->later_runs.items[lane->last_run] : &lane->run)->next = index + 1;
    lane->last_run = index;
    return &trains->later_runs.items[index];
}

INLINED void fw_receive_run(fw_fabric *fabric, uint32_t vc, uint32_t lane,
                            const fw_credit_run *run) {
    fw_train_lane *own = train_lane(fabric, port_of(fabric, vc), lane);
    fabric->trains->last_home = FW_MAX(fabric->trains->last_home, run->last);
    count_whole_runs(fabric, port_of(fabric, vc), &own->run);
    fw_credit_run *place = append_run(fabric, own);
    place->first = run->first;
    place->last = run->last;
    place->gap = run->gap;
    place->count = run->count;
    place->next = 0;
    place->channel = (uint8_t)channel_of(fabric, vc);
    if (fabric->vcs[vc].wake_at != INT32_MAX)
        fw_watch_runs(fabric, vc);
}

int64_t fw_room_with_pool(const fw_fabric *fabric, uint32_t vc) {
    const fw_vc *vcs = &fabric->vcs[index_of(fabric, port_of(fabric, vc), 0)];
    int64_t room = fabric->config.router.shared_buffer + FW_MAX(fabric->vcs[vc].credits, 0);
    for (uint32_t channel = 0; channel < fabric->config.virtual_channels; channel++)
        room += FW_MIN(vcs[channel].credits, 0);
    return room;
}

static void await_credits(fw_fabric *fabric, uint32_t vc, int32_t credits) {
    if (credits >= fabric->vcs[vc].wake_at)
        return;
    if (has(fabric, LOCKSTEP) && fabric->vcs[vc].wake_at == INT32_MAX)
        fw_lockstep_watch(fabric, vc);
    fabric->vcs[vc].wake_at = credits;
    if (has(fabric, TRAINS) && fabric->trains->last_home)
        fw_watch_runs(fabric, vc);
}

/* With a shared buffer, room comes from the VC's own credits or from those of any VC that has
 * borrowed. One of them has to bring at least an equal share of what is missing. */
void fw_await_room(fw_fabric *fabric, uint32_t vc, uint32_t flits, bool may_borrow) {
    if (!may_borrow || !has(fabric, SHARED_BUFFER)) {
        await_credits(fabric, vc, (int32_t)flits);
        return;
    }
    uint32_t first = index_of(fabric, port_of(fabric, vc), 0);
    uint32_t sources = 1U << channel_of(fabric, vc);
    for (uint32_t channel = 0; channel < fabric->config.virtual_channels; channel++)
        sources |= (uint32_t)(fabric->vcs[first + channel].credits < 0) << channel;
    int64_t share = (flits - fw_room_with_pool(fabric, vc) - 1) / __builtin_popcount(sources) + 1;
    for (; sources; sources &= sources - 1) {
        uint32_t source = first + lowest_bit(sources);
        await_credits(fabric, source, fabric->vcs[source].credits + (int32_t)share);
    }
}
