/* When a search records, compares and skips (period.h). */
#include "model/base/period.h"

enum {
    WORK_A_WORD = 64, /* the budget grows by a word for so much work */
    FREE_PASSES = 4,  /* and starts with so many whole descriptions */
    LEAST_WORK = 6    /* in descriptions, that is done before the first reference */
};

static bool can_afford(const fw_period_search *search, double passes) {
    return search->budget->spent + passes * search->cost <=
           FREE_PASSES * search->cost + search->budget->work / WORK_A_WORD;
}

static bool describe(fw_period_search *search, fw_snapshot_pass pass, uint64_t periods) {
    fw_snapshot *s = &search->snapshot;
    fw_begin_pass(s, pass);
    s->periods = periods;
    search->describe(s->owner, s);
    search->budget->spent += (double)s->cost;
    if (s->holds)
        search->cost = (double)s->cost;
    return s->holds;
}

static bool has_recurred(fw_period_search *search) {
    const fw_snapshot *s = &search->snapshot;
    return describe(search, FW_COMPARING, 0) && s->word == s->words.count &&
           s->counter == s->counters.count;
}

static fw_time skip(fw_period_search *search, fw_time time_left) {
    const fw_snapshot *s = &search->snapshot;
    uint64_t most = FW_MIN(s->most, (uint64_t)((time_left - 1) / s->period));
    if (most <= s->spare) {
        search->has_reference = false;
        search->renew_at = 2 * search->samples;
        return 0;
    }
    uint64_t periods = most - s->spare;
    describe(search, FW_SKIPPING, periods);
    fw_search_budget *budget = search->budget;
    double saved = (double)periods * (budget->work - search->work_at_reference);
    budget->work += saved;
    budget->spent = FW_MAX(budget->spent - saved / 2, 0);
    fw_restart_search(search);
    return (fw_time)periods * s->period;
}

static void renew_reference(fw_period_search *search, fw_time now) {
    search->snapshot.period = 0;
    search->has_reference = describe(search, FW_RECORDING, 0);
    search->reference_time = now;
    search->work_at_reference = search->budget->work;
    search->renew_at = search->samples + 1 + search->samples / 3;
}

/* A reference that is overdue has first call on the budget. */
fw_time fw_skip_periods(fw_period_search *search, fw_time now, fw_time horizon) {
    search->samples++;
    fw_time period = search->snapshot.period = now - search->reference_time;
    if (search->has_reference && period > 0 && period < horizon - now &&
        can_afford(search, search->samples <= search->renew_at ? 0 : 3) && has_recurred(search))
        return skip(search, horizon - now);
    if (search->samples >= search->renew_at && can_afford(search, 2) &&
        search->budget->work - search->work_at_start >= LEAST_WORK * search->cost)
        renew_reference(search, now);
    return 0;
}
