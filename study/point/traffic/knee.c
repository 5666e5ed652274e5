/* Finding the saturation load: the highest at which the backlog of packets stays bounded.
 *
 * A trial runs one load for a fixed time, and looks at how the backlog grows. Under overload it
 * grows in proportion to time t. At exactly the limit it is a random walk that cannot go below
 * zero, and grows as the root of t. Below the limit it levels off. So a trial is overloaded if its
 * backlog grows clearly faster, whether the bottleneck is one link or the whole network. Buffers
 * that fill early can hide that, so it is overloaded too if under 99% of its load is accepted.
 * Under a routing that spills over, a trial goes on while the growth is in the network's buffers.
 *
 * The search starts at the throughput bound, takes growing steps from what was accepted there
 * until it has a load on each side of the limit, and then bisects. */
#include "study/point/point.h"

#include "study/point/measures.h"
#include "study/point/traffic/load_test.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

/* The search ends with loads this far apart, so that their middle is within 1% of both. */
#define CLOSE_ENOUGH 1.0201
#define LEAST_LOAD 1e-7
/* The share of the offered packets that may stay behind in a trial's second half. */
#define TOLERATED_LOSS 0.01
/* Growth is steep above this power of time. At 0.5 itself, chance would fail many stable loads. */
#define STEEP_POWER 0.75

enum {
    READINGS = 64,
    MOST_READINGS = 8 * READINGS,
    /* A trial lasts this many crossings. It also offers each sender so many packets, unless they
     * come to more than MOST_PACKETS. */
    CROSSINGS = 16,
    PACKETS_A_SENDER = 500,
    MOST_PACKETS = 1000000,
};

typedef struct {
    const fw_machine *machine;
    uint32_t threads;
    fw_traffic traffic;
    fw_load_plan plan;
    uint64_t arrived;
    /* Packets, at equal steps of time. Those that travel are the backlog's part in the network. */
    double created[MOST_READINGS + 1], backlog[MOST_READINGS + 1], travelling[MOST_READINGS + 1];
    size_t filled; /* the first reading at which even an idle network would have filled */
    bool is_overloaded;
    double accepted_load;
} trial;

static bool count_arrival(void *observer, const fw_arrival *packet) {
    (void)packet;
    ((trial *)observer)->arrived++;
    return true;
}

static double trial_length(const trial *t) {
    const fw_load_plan *plan = &t->plan;
    double packets = plan->dispersion *
                     fmin(PACKETS_A_SENDER * (double)t->machine->platform.nodes, MOST_PACKETS);
    packets = fmax(packets, 1.5 * plan->usual_packets);
    return fmin(fmax(CROSSINGS * plan->crossing, packets / plan->rate), FW_LONGEST);
}

/* The mean backlog over the second half of the time up to a reading. */
static double mean_backlog(const trial *t, size_t reading) {
    return gsl_stats_mean(&t->backlog[reading / 2 + 1], 1, reading / 2);
}

/* Whether the backlog up to a reading has grown by more than chance. One nearly full link makes it
 * wander by about a fifth of the root of all the packets. */
static bool has_grown(const trial *t, size_t reading) {
    double early = mean_backlog(t, reading / 2);
    double late = mean_backlog(t, reading);
    return late - early > sqrt(t->plan.dispersion * (early + late + t->created[reading] / 25));
}

/* Packets that would be on their way in an idle network too are left out. */
static bool grows_steeply(const trial *t, size_t reading) {
    double first = pow((double)t->filled / (double)reading, STEEP_POWER);
    double least_ratio = (pow(0.75, STEEP_POWER) - first) / (pow(0.375, STEEP_POWER) - first);
    double base = t->backlog[t->filled];
    return mean_backlog(t, reading) - base > least_ratio * (mean_backlog(t, reading / 2) - base);
}

/* Whether the routing may yet relieve the overload, once full buffers have told it of that. */
static bool may_spill_over(const trial *t, size_t reading) {
    return fw_spills_over(t->machine->fabric.routing) &&
           t->travelling[reading] - t->travelling[reading / 2] >
               (t->backlog[reading] - t->backlog[reading / 2]) / 2;
}

/* Returns whether the verdict is final. A plain overload ends a trial early. A slight one doubles
 * it, as a backlog near the limit may only have wandered. */
static bool judge(trial *t, size_t reading) {
    double loss = (t->backlog[reading] - t->backlog[reading / 2]) /
                  (t->created[reading] - t->created[reading / 2]);
    bool is_steep = grows_steeply(t, reading);
    t->accepted_load = t->traffic.load * (1 - loss);
    t->is_overloaded = has_grown(t, reading) && (is_steep || loss > TOLERATED_LOSS);
    if (t->is_overloaded && may_spill_over(t, reading))
        return reading == MOST_READINGS;
    if (reading == READINGS)
        return !t->is_overloaded || loss > TOLERATED_LOSS / 2;
    if (reading >= 2 * (size_t)READINGS)
        return true;
    return t->is_overloaded && is_steep && loss > 2 * TOLERATED_LOSS * READINGS / (double)reading;
}

static bool run_trial(fw_context *context, void *argument) {
    trial *t = argument;
    fw_arena *arena = &context->arena;
    t->plan = fw_load_test_plan(t->machine, &t->traffic);
    double slots = ceil(trial_length(t) / READINGS / (double)t->plan.slot);
    fw_time step = (fw_time)slots * t->plan.slot;
    t->filled = (size_t)fmin(ceil(t->plan.crossing / (double)step), READINGS / (double)CROSSINGS);
    fw_sources *sources = fw_sources_create(
        arena, fw_load_test_fabric(arena, t->machine, &t->traffic, false, t->threads),
        &t->machine->fabric, &t->traffic,
        &(fw_sources_config){.slot = t->plan.slot,
                             .slot_phits = t->plan.slot_phits,
                             .arrived = count_arrival,
                             .observer = t});
    FW_SPAN(span, arena, .activity = "simulating", .is_main = true, .total = READINGS);
    for (size_t reading = 1;; reading++) {
        fw_time now = (fw_time)reading * step;
        if (!fw_check_clock(context, now))
            return false;
        fw_sources_run(sources, now, false);
        fw_span_reach(span, (double)reading);
        for (uint32_t i = 0; i < t->traffic.class_count; i++)
            t->created[reading] += (double)fw_sources_created(sources, i, now);
        t->backlog[reading] = t->created[reading] - (double)t->arrived;
        t->travelling[reading] = (double)fw_sources_travelling(sources);
        if (reading % 8 == 0 && reading >= 8 * t->filled && judge(t, reading))
            return true;
    }
}

/* The highest load that was sustained, or 0, and the lowest that was not. */
typedef struct {
    double low, high;
    double stride; /* the factor from one load to the next, which grows while they are not close */
} bracket;

/* Narrows the bracket by a trial, and returns the next load to try. */
static double narrow(bracket *b, const trial *t) {
    double load = t->traffic.load;
    double stride = b->stride;
    *(t->is_overloaded ? &b->high : &b->low) = load;
    /* What is accepted under overload is seldom far from the answer. */
    if (b->low == 0 && t->accepted_load < load / stride / stride)
        return fmax(t->accepted_load / CLOSE_ENOUGH, load / 16);
    b->stride = fmin(stride * stride, 2);
    return b->low == 0 ? load / stride : fmin(b->low * stride, sqrt(b->low * b->high));
}

/* An estimate, for the progress display. */
static double trials_left(const bracket *b) {
    return b->low > 0 ? fmin(3, ceil(log2(log(b->high / b->low) / log(CLOSE_ENOUGH)))) : 4;
}

double fw_point_saturation(fw_context *context, const fw_point *point) {
    bracket b = {.high = fw_bound_for_search(context, point), .stride = 1.02};
    double trials = 0;
    FW_SPAN(span, &context->arena, .activity = "searching", .is_main = true, .step = 1);
    for (double load = b.high; b.high > CLOSE_ENOUGH * b.low && load > LEAST_LOAD;) {
        fw_span_set_total(span, trials++ + trials_left(&b));
        trial t = {
            .machine = &point->machine, .threads = point->threads, .traffic = point->job.traffic};
        t.traffic.load = load;
        fw_context own = fw_scratch_context(&context->arena);
        bool ran = fw_protect(&own, run_trial, &t);
        fw_arena_free(&own.arena);
        if (!fw_machine_check_routing(context, &point->machine))
            return NAN;
        if (!ran) {
            fw_set_failure(context, own.status, NULL,
                           "the search for saturation ran out of memory or of simulated time");
            return NAN;
        }
        load = narrow(&b, &t);
    }
    return fmax(sqrt(b.low * b.high), LEAST_LOAD);
}
