/* Tests and probes that find nothing.
 *
 * Each takes 100 ns. A streak is a rank's run of them with no send, receive or collective between.
 * In a long streak the rank idles for a batch of polls at once, and then answers that many by
 * itself. Whatever comes ends the idle, so a loop that waits sees it on time. A loop that ends by
 * itself is late by at most a batch, which is a fixed share of the streak.
 *
 * Nothing tells a loop that will end by itself from one that never will. So when the ranks in long
 * streaks have used up `max_polls` between them, each waits until something comes, and a deadlock
 * shows. A loop that reads a clock may have a deadline, so for a day its polls only grow longer. */
#include "mpi/library.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { POLL_TIME = 100000, FINE_SHARE = 1000, COARSE_SHARE = 100, MOST_FINE_RANKS = 100 };
/* However many ranks poll, each may use at least this fraction (1 in 200) of `max_polls`. */
enum { LEAST_SHARE_OF_LIMIT = 200 };
static const fw_time longest_deadline = (fw_time)(86400 * FW_SECOND);

typedef struct {
    uint32_t peer, tag, communicator;
} probe_pattern;

static uint64_t streak;
static fw_time streak_start;
static uint64_t prepaid; /* polls whose time has been taken */
static bool has_event;   /* since the last idle began */
/* A search tree of the probes that have found nothing since a message last came. */
static void *failed_probes;

static uint64_t share(void) {
    return fw_job_of_ranks->start.ranks <= MOST_FINE_RANKS ? FINE_SHARE : COARSE_SHARE;
}

bool fw_mpi_polls_in_batches(void) {
    return streak >= share();
}

void fw_mpi_interrupt_polling(void) {
    if (failed_probes)
        tdestroy(failed_probes, free);
    failed_probes = NULL;
    prepaid = 0;
    has_event = true;
}

void fw_mpi_stop_polling(void) {
    fw_job_of_ranks->pollers -= fw_mpi_polls_in_batches();
    streak = 0;
    fw_self.has_polled = false;
    fw_mpi_interrupt_polling();
}

static int compare_patterns(const void *a, const void *b) {
    return memcmp(a, b, sizeof(probe_pattern));
}

static probe_pattern pattern_of(const fw_operation *probe) {
    return (probe_pattern){
        .peer = probe->peer, .tag = probe->tag, .communicator = probe->communicator};
}

bool fw_mpi_probe_must_fail(const fw_operation *probe) {
    probe_pattern pattern = pattern_of(probe);
    return tfind(&pattern, &failed_probes, compare_patterns);
}

void fw_mpi_note_failed_probe(const fw_operation *probe) {
    if (!fw_mpi_polls_in_batches())
        return;
    probe_pattern *pattern = fw_mpi_alloc(1, sizeof *pattern);
    *pattern = pattern_of(probe);
    tsearch(pattern, &failed_probes, compare_patterns);
}

static void idle(fw_time time, bool has_given_up) {
    has_event = false;
    fw_mpi_idle(time, has_given_up);
}

static bool is_over_limit(fw_time spent) {
    uint64_t pollers = FW_MIN(fw_job_of_ranks->pollers, LEAST_SHARE_OF_LIMIT);
    return fw_mpi_polls_in_batches() &&
           (streak > fw_job_of_ranks->start.max_polls / pollers || spent > FW_END_OF_TIME / 2);
}

void fw_mpi_charge_failed_poll(void) {
    fw_mpi_stop_running_ahead();
    fw_mpi_charge();
    bool has_read_clock = fw_self.has_read_clock;
    fw_self.has_read_clock = false;
    fw_self.has_polled = true;
    if (streak++ == 0)
        streak_start = fw_self.now;
    fw_job_of_ranks->pollers += streak == share();
    fw_time spent = fw_self.now - streak_start;
    fw_time ahead = fw_mpi_time_ahead();
    /* Work that the loop declares must not put off the next real look either. */
    if (prepaid && (ahead == 0 || ahead < spent / (fw_time)share())) {
        prepaid--;
        return;
    }
    uint64_t batch = FW_MAX(streak / share(), 1);
    prepaid = 0;
    if (!is_over_limit(spent)) {
        idle((fw_time)batch * POLL_TIME, false);
        prepaid = has_event ? 0 : batch - 1;
    } else if (has_read_clock && spent < longest_deadline) {
        idle(FW_MAX(spent / (fw_time)share(), POLL_TIME), false);
    } else {
        idle(FW_NEVER, true);
    }
}
