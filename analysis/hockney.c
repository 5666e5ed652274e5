/* Fitting Hockney's model. */
#include "analysis/hockney.h"

#include <gsl/gsl_fit.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

double fw_size_reaching(fw_arena *arena, const double *bytes, const double *times_us, size_t count,
                        double rate) {
    size_t *order = FW_NEW(arena, size_t, count);
    gsl_sort_index(order, bytes, 1, count);
    for (size_t i = 0; i + 1 < count; i++) {
        size_t a = order[i];
        size_t b = order[i + 1];
        double short_of = rate * times_us[a] - bytes[a];
        double beyond = bytes[b] - rate * times_us[b];
        if (short_of <= 0)
            break;
        if (beyond >= 0)
            return bytes[a] + (bytes[b] - bytes[a]) * short_of / (short_of + beyond);
    }
    return NAN;
}

fw_hockney fw_hockney_fit(fw_arena *arena, const double *bytes, const double *times_us,
                          size_t count, bool ordinary) {
    double *weights = FW_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++)
        weights[i] = ordinary ? 1 : 1 / (times_us[i] * times_us[i]);
    fw_hockney model = {.r_inf_MBps = NAN, .n_half_bytes = NAN, .half_rate_bytes = NAN};
    double unused[4];
    gsl_fit_wlinear(bytes, 1, weights, 1, times_us, 1, count, &model.t0_us, &model.us_per_byte,
                    &unused[0], &unused[1], &unused[2], &unused[3]);

    /* What is below this share of a time is the rounding of the arithmetic. */
    const double noise = 1e-11;
    if (fabs(model.t0_us) < noise * gsl_stats_min(times_us, 1, count))
        model.t0_us = 0;
    for (size_t i = 0; i < count; i++) {
        double error = fabs(fw_hockney_time_us(&model, bytes[i]) / times_us[i] - 1);
        if (!(error < noise) && !(100 * error < model.max_error_percent))
            model.max_error_percent = 100 * error;
    }
    if (model.us_per_byte * gsl_stats_max(bytes, 1, count) > noise * fabs(model.t0_us)) {
        model.r_inf_MBps = 1 / model.us_per_byte;
        model.n_half_bytes = model.t0_us * model.r_inf_MBps;
        model.half_rate_bytes =
            fw_size_reaching(arena, bytes, times_us, count, model.r_inf_MBps / 2);
    }
    return model;
}
