/* Measuring the cost of a run by simulating its beginning. A child process does that, so it can be
 * stopped at any instant, and leaves nothing behind. */
#ifndef FW_COMMANDS_CHECK_PROBE_H
#define FW_COMMANDS_CHECK_PROBE_H

#include "study/spec/study.h"

/* Times are of the processor. What the probe could not tell is NAN. */
typedef struct {
    double seconds;   /* of the whole simulation, without the point's preparation */
    double flit_hops; /* of the whole simulation */
    double spent;     /* seconds, by the probe */
    double at_least;  /* seconds that it had simulated when it was stopped; or 0 */
} fw_probed;

/* Probes a point of a validated study for about `longest` seconds at most. The point must not run a
 * real program. */
fw_probed fw_probe_point(fw_arena *arena, fw_study *study, size_t index, double longest);

/* The processor time of the calling thread. */
double fw_thread_seconds(void);

/* One look at the progress meter of a simulation. */
typedef struct {
    double seconds, done, total;
} fw_probe_sample;

/* The seconds that the whole simulation takes, from samples in order of time. NAN if none shows
 * progress. */
double fw_extrapolate(const fw_probe_sample *samples, size_t count);

#endif
