/* Sorting a table's rows into lines. */
#include "plots/series.h"

#include "model/base/map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double number_at(const fw_table *table, size_t row, uint32_t column) {
    fw_cell cell = fw_table_get(table, row, column);
    return cell.kind == FW_CELL_NUMBER ? cell.number : NAN;
}

/* "machine.link.latency [ns]" and 5 make "latency = 5 ns". A name speaks for itself. */
static const char *label_of(fw_arena *arena, const fw_figure *figure, const fw_table *table,
                            size_t row) {
    fw_text label = {0};
    fw_append(arena, &label, "%s", "");
    for (size_t i = 0; i < figure->series.count; i++) {
        const char *heading = figure->series.items[i];
        fw_cell cell = fw_table_get(table, row, fw_table_find(table, heading));
        const char *dot = strrchr(heading, '.');
        const char *name = dot ? dot + 1 : heading;
        const char *unit = strchr(name, '[');
        char buffer[FW_NUMBER_TEXT_SIZE];
        fw_append(arena, &label, "%s", i ? ", " : "");
        if (cell.kind == FW_CELL_NUMBER || unit)
            fw_append(arena, &label, "%.*s = ", (int)strcspn(name, " "), name);
        fw_append(arena, &label, "%s", fw_cell_print(cell, FW_EXACT_DIGITS, buffer));
        if (unit && cell.kind == FW_CELL_NUMBER)
            fw_append(arena, &label, " %.*s", (int)strcspn(unit + 1, "]"), unit + 1);
    }
    return label.items;
}

/* The place of `text` among those seen so far, which number `count`. */
static uint32_t index_of(fw_arena *arena, fw_map *seen, const char *text, size_t count) {
    uint32_t *index = fw_map_entry(arena, seen, fw_text_key(text));
    if (*index == FW_NONE)
        *index = (uint32_t)count;
    return *index;
}

static bool has_text(const fw_table *table, uint32_t column) {
    for (size_t row = 0; row < table->rows.count; row++)
        if (fw_table_get(table, row, column).kind == FW_CELL_TEXT)
            return true;
    return false;
}

static double category_of(fw_arena *arena, fw_series *series, fw_map *seen, fw_cell cell) {
    char buffer[FW_NUMBER_TEXT_SIZE];
    const char *text = fw_cell_print(cell, FW_READING_DIGITS, buffer);
    uint32_t index = index_of(arena, seen, text, series->categories.count);
    if (index == series->categories.count)
        FW_PUSH(arena, series->categories, fw_format(arena, "%s", text));
    return index;
}

static void add_datum(fw_arena *arena, fw_series *series, fw_map *seen, const char *label,
                      fw_datum datum) {
    uint32_t index = index_of(arena, seen, label, series->lines.count);
    if (index >= series->lines.count)
        FW_PUSH(arena, series->lines, (fw_line){label});
    FW_PUSH(arena, series->lines.items[index].data, datum);
    series->least_x = fmin(series->least_x, datum.x);
    series->most_x = fmax(series->most_x, datum.x);
    series->least_y = fmin(series->least_y, datum.y);
    series->most_y = fmax(series->most_y, datum.y);
}

static int by_x(const void *a, const void *b) {
    double x = ((const fw_datum *)a)->x;
    double y = ((const fw_datum *)b)->x;
    return (x > y) - (x < y);
}

static bool is_logarithmic(fw_scale scale, double least, double most) {
    return scale == FW_LOGARITHMIC || (scale == FW_EITHER_SCALE && least > 0 && most > 100 * least);
}

static uint32_t error_column(fw_arena *arena, const fw_table *table, const char *y) {
    const char *unit = strrchr(y, '_');
    return unit ? fw_table_find(table, fw_format(arena, "%.*s_ci%s", (int)(unit - y), y, unit))
                : FW_NONE;
}

fw_series fw_series_gather(fw_arena *arena, const fw_figure *figure, const fw_table *table) {
    uint32_t x = fw_table_find(table, figure->x);
    uint32_t y = fw_table_find(table, figure->y);
    uint32_t error = error_column(arena, table, figure->y);
    uint32_t fit = fw_table_find(table, fw_format(arena, "fit_%s", figure->y));
    fw_series series = {.has_error = error != FW_NONE,
                        .has_fit = fit != FW_NONE,
                        .least_x = INFINITY,
                        .most_x = -INFINITY,
                        .least_y = INFINITY,
                        .most_y = -INFINITY};
    bool named = has_text(table, x);
    fw_map lines = {0};
    fw_map categories = {0};
    for (size_t row = 0; row < table->rows.count; row++) {
        fw_datum datum = {
            named ? category_of(arena, &series, &categories, fw_table_get(table, row, x))
                  : number_at(table, row, x),
            number_at(table, row, y), number_at(table, row, error), number_at(table, row, fit)};
        if (datum.x > (figure->x_scale == FW_LOGARITHMIC && !named ? 0 : -INFINITY) &&
            datum.y > (figure->y_scale == FW_LOGARITHMIC ? 0 : -INFINITY))
            add_datum(arena, &series, &lines, label_of(arena, figure, table, row), datum);
    }
    for (size_t i = 0; figure->sorted && i < series.lines.count; i++)
        qsort(series.lines.items[i].data.items, series.lines.items[i].data.count, sizeof(fw_datum),
              by_x);
    series.log_x = !named && is_logarithmic(figure->x_scale, series.least_x, series.most_x);
    series.log_y = is_logarithmic(figure->y_scale, series.least_y, series.most_y);
    return series;
}
