/* A figure's data, sorted out of a table into lines. */
#ifndef FW_PLOTS_SERIES_H
#define FW_PLOTS_SERIES_H

#include "plots/figure.h"

typedef struct {
    double x, y, error, fit; /* NAN where there is none */
} fw_datum;

typedef struct {
    const char *label;
    FW_VECTOR(fw_datum) data;
} fw_line;

typedef struct {
    FW_VECTOR(fw_line) lines;
    FW_VECTOR(const char *) categories; /* if x is text; a datum's x is then an index */
    bool has_error, has_fit;
    bool log_x, log_y;
    double least_x, most_x, least_y, most_y;
} fw_series;

/* Rows with no value, or with one that a logarithmic axis cannot show, are left out. */
fw_series fw_series_gather(fw_arena *arena, const fw_figure *figure, const fw_table *table);

#endif
