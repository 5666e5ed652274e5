/* Curves and bars. */
#include "plots/script.h"
#include "plots/series.h"

#include <math.h>
#include <string.h>

static void write_data(fw_arena *arena, fw_text *script, const fw_series *series) {
    for (size_t i = 0; i < series->lines.count; i++) {
        const fw_line *line = &series->lines.items[i];
        fw_append(arena, script, "$line%zu << END\n", i + 1);
        for (const fw_datum *d = line->data.items; d < line->data.items + line->data.count; d++) {
            fw_append(arena, script, "%.12g %.9g", d->x, d->y);
            double third = series->has_fit ? d->fit : d->error;
            if (series->has_fit || series->has_error)
                fw_append(arena, script, " %.9g", isnan(third) ? 0 : third);
            fw_append(arena, script, "\n");
        }
        fw_append(arena, script, "END\n");
    }
}

static void write_x_axis(fw_arena *arena, fw_text *script, const fw_series *series) {
    size_t names = series->categories.count;
    if (names) {
        fw_append(arena, script, "set xrange [-0.6:%zu.6]\nset grid noxtics\n", names - 1);
        size_t longest = 0;
        for (size_t i = 0; i < names; i++)
            longest = FW_MAX(longest, strlen(series->categories.items[i]));
        bool slanted = names * longest > 60;
        if (slanted)
            fw_append(arena, script, "set lmargin %zu\n", FW_MIN(FW_MAX(2 * longest / 3, 12), 30));
        fw_append(arena, script, "set style fill solid 0.85 border -1\nset xtics scale 0 %s(",
                  slanted ? "rotate by 20 right " : "");
        for (size_t i = 0; i < names; i++)
            fw_append(arena, script, "%s%s %zu", i ? ", " : "",
                      fw_quoted(arena, series->categories.items[i], true), i);
        fw_append(arena, script, ")\n");
        return;
    }
    if (series->log_x)
        fw_append(arena, script, "set logscale x\n");
    if (series->least_x == series->most_x)
        fw_append(arena, script, "set xrange [%.9g:%.9g]\n", series->least_x / 2,
                  series->least_x > 0 ? 1.5 * series->least_x : 1);
}

static void write_axes(fw_arena *arena, fw_text *script, const fw_figure *figure,
                       const fw_series *series) {
    fw_append(arena, script, "set encoding utf8\nset title %s\n",
              fw_quoted(arena, figure->title, false));
    fw_append(arena, script, "set xlabel %s\nset ylabel %s\n",
              fw_quoted(arena, fw_axis_label(arena, figure->x), false),
              fw_quoted(arena, fw_axis_label(arena, figure->y), false));
    fw_append(arena, script,
              "set border 3\nset tics nomirror out\nset format '%%.7g'\nset grid linetype 1 "
              "linecolor '#e4e4e4'\n"
              "set key below Left reverse height 0.7\n");
    write_x_axis(arena, script, series);
    if (series->log_y)
        fw_append(arena, script, "set logscale y\n");
    if (series->least_y == series->most_y && series->least_y >= 0)
        fw_append(arena, script, "set yrange [%.9g:%.9g]\n",
                  series->log_y ? series->least_y / 2 : 0,
                  series->least_y > 0 ? 1.5 * series->least_y : 1);
    else if (!series->log_y && series->least_y >= 0)
        fw_append(arena, script, "set yrange [0:*]\n");
}

static void write_line(fw_arena *arena, fw_text *script, const fw_series *series, size_t index) {
    const char *label = series->lines.items[index].label;
    const char *colour = fw_format(arena, "linecolor '%s'", fw_colour(index));
    const char *title = fw_quoted(arena, *label || !series->has_fit ? label : "simulated", false);
    int mark = fw_mark(index);
    fw_append(arena, script, "%s$line%zu ", index ? ", \\\n     " : "plot ", index + 1);
    if (series->categories.count) {
        double width = 0.8 / (double)series->lines.count;
        fw_append(arena, script, "using ($1 + %.4g):2:(%.4g) with boxes %s title %s",
                  ((double)index + 0.5) * width - 0.4, width, colour, title);
    } else if (series->has_fit) {
        fw_append(arena, script, "using 1:2 with points pointtype %d %s title %s", mark, colour,
                  title);
        fw_append(arena, script, ", \\\n     $line%zu using 1:3 with lines %s %s", index + 1,
                  colour, index + 1 < series->lines.count ? "notitle" : "title 'Hockney fit'");
    } else {
        fw_append(arena, script, "using %s linewidth 1.5 pointtype %d pointsize 0.8 %s title %s",
                  series->has_error ? "1:2:3 with yerrorlines" : "1:2 with linespoints", mark,
                  colour, title);
    }
}

const char *fw_draw_curves(fw_arena *arena, const fw_figure *figure, const fw_table *table) {
    fw_series series = fw_series_gather(arena, figure, table);
    if (series.lines.count == 0)
        return NULL;
    fw_text settings = {0};
    fw_text plot = {0};
    write_data(arena, &settings, &series);
    write_axes(arena, &settings, figure, &series);
    for (size_t line = 0; line < series.lines.count; line++)
        write_line(arena, &plot, &series, line);
    return fw_script(arena, figure->name, settings.items, plot.items);
}
