/* Hockney's model of a message's time: t(n) = t0 + n / r_inf. */
#ifndef FW_ANALYSIS_HOCKNEY_H
#define FW_ANALYSIS_HOCKNEY_H

#include "model/base/arena.h"

#include <stdbool.h>

/* What the data cannot give is NAN. */
typedef struct {
    double t0_us, us_per_byte;
    double r_inf_MBps, n_half_bytes;
    double half_rate_bytes;   /* where the samples themselves first reach half of r_inf */
    double max_error_percent; /* of the model against the samples */
} fw_hockney;

/* Least squares on relative error or, if `ordinary`, on the times themselves. The samples may be
 * in any order, and must have at least two different sizes. */
fw_hockney fw_hockney_fit(fw_arena *arena, const double *bytes, const double *times_us,
                          size_t count, bool ordinary);

/* Where the samples first reach a rate in MB/s, or NAN. Time is taken as linear between them, so
 * this is exact for data that obey the model. */
double fw_size_reaching(fw_arena *arena, const double *bytes, const double *times_us, size_t count,
                        double rate);

static inline double fw_hockney_time_us(const fw_hockney *model, double bytes) {
    return model->t0_us + bytes * model->us_per_byte;
}

#endif
