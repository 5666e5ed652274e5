/* Batch means for the interval, and a histogram with logarithmic bins for the percentile. */
#include "analysis/latencies.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { BATCHES = 20, FINE_BITS = 8, BINS = (64 - FINE_BITS) << FINE_BITS };

/* Whole numbers add up the same in any order. */
__extension__ typedef unsigned __int128 total;

typedef struct {
    uint64_t count;
    total sum;
} batch;

typedef struct {
    uint64_t count;
    fw_time longest;
} bin;

struct fw_latencies {
    double batches_per_picosecond;
    uint64_t count, hops;
    batch batches[BATCHES];
    bin bins[BINS];
};

fw_latencies *fw_latencies_create(fw_arena *arena, fw_time window) {
    fw_latencies *latencies = FW_NEW(arena, fw_latencies, 1);
    latencies->batches_per_picosecond = BATCHES / (double)window;
    return latencies;
}

static size_t bin_of(uint64_t latency) {
    unsigned dropped = (unsigned)(63 - FINE_BITS - __builtin_clzll(latency | 1U << FINE_BITS));
    return ((size_t)dropped << FINE_BITS) + (latency >> dropped);
}

void fw_latencies_add(fw_latencies *latencies, fw_time created, fw_time latency, uint32_t hops) {
    size_t index = (size_t)((double)created * latencies->batches_per_picosecond);
    batch *b = &latencies->batches[FW_MIN(index, BATCHES - 1)];
    b->count++;
    b->sum += (uint64_t)latency;
    bin *slot = &latencies->bins[bin_of((uint64_t)latency)];
    slot->count++;
    slot->longest = FW_MAX(slot->longest, latency);
    latencies->count++;
    latencies->hops += hops;
}

uint64_t fw_latencies_count(const fw_latencies *latencies) {
    return latencies->count;
}

static double excess(const batch *b, double mean) {
    return (double)b->sum - mean * (double)b->count;
}

/* Of each batch with the next. */
static double correlation(const fw_latencies *latencies, double mean) {
    double products = 0;
    double squares = 0;
    for (size_t i = 0; i < BATCHES; i++) {
        double here = excess(&latencies->batches[i], mean);
        products += i ? here * excess(&latencies->batches[i - 1], mean) : 0;
        squares += here * here;
    }
    return squares > 0 ? products / squares : 0;
}

/* The batches differ in size, so the mean is a ratio of their sums, with that ratio's variance.
 * Each `joined` neighbours count as one. */
static double half_width(const fw_latencies *latencies, double mean, size_t joined) {
    double squares = 0;
    double used = 0;
    for (size_t first = 0; first < BATCHES; first += joined) {
        batch sum = {0};
        for (size_t i = first; i < first + joined; i++)
            sum = (batch){sum.count + latencies->batches[i].count,
                          sum.sum + latencies->batches[i].sum};
        squares += excess(&sum, mean) * excess(&sum, mean);
        used += sum.count > 0;
    }
    if (used < 2)
        return NAN;
    return gsl_cdf_tdist_Pinv(0.975, used - 1) * sqrt(squares * used / (used - 1)) /
           (double)latencies->count;
}

static double percentile(const fw_latencies *latencies, double fraction) {
    double wanted = fraction * (double)latencies->count;
    double seen = 0;
    for (const bin *slot = latencies->bins; slot < latencies->bins + BINS; slot++) {
        seen += (double)slot->count;
        if (slot->count && seen >= wanted)
            return (double)slot->longest;
    }
    return NAN;
}

fw_latency_summary fw_latencies_summary(const fw_latencies *latencies) {
    if (latencies->count == 0)
        return (fw_latency_summary){NAN, NAN, NAN, NAN};
    total sum = 0;
    for (size_t i = 0; i < BATCHES; i++)
        sum += latencies->batches[i].sum;
    double count = (double)latencies->count;
    double mean = (double)sum / count;
    /* Chance alone gives 20 batches a correlation above 0.25 one time in 12, and 0.6 one in 1,000.
     */
    double linked = correlation(latencies, mean);
    return (fw_latency_summary){mean, half_width(latencies, mean, linked > 0.25 ? 4 : 1),
                                percentile(latencies, 0.99), (double)latencies->hops / count,
                                linked > 0.6};
}
