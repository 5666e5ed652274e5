/* Writing gnuplot scripts. */
#include "plots/figure.h"

#include "plots/series.h"

#include <math.h>
#include <string.h>

const char *const fw_figure_endings[] = {"svg", "pdf", "png", NULL};

static const char *const terminals[] = {
    "svg size 800,500 dynamic noenhanced font 'sans,14' background 'white'",
    "pdfcairo size 16cm,10cm noenhanced font 'sans,12'",
    "pngcairo size 1200,750 noenhanced font 'sans,16' linewidth 1.5 pointscale 1.5",
};

/* Okabe and Ito's colours, which the colour-blind can tell apart. Marks differ too, for grey. */
static const char *const colours[] = {"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                      "#E69F00", "#56B4E9", "#000000"};
static const int marks[] = {7, 5, 9, 13, 6, 4, 8, 12};

/* Gnuplot substitutes nothing between single quotes. Tic labels are also formats. */
static const char *quoted(fw_arena *arena, const char *text, bool is_format) {
    fw_text out = {0};
    /* Gnuplot misreads a quote at the very start. */
    fw_append(arena, &out, *text == '\'' ? "' " : "'");
    for (; *text; text++) {
        int c = (unsigned char)*text < ' ' ? ' ' : *text;
        if (c == '\'' || (c == '%' && is_format))
            fw_append(arena, &out, "%c", c);
        fw_append(arena, &out, "%c", c);
    }
    fw_append(arena, &out, "'");
    return out.items;
}

/* "latency_p99_ns" becomes "latency p99 [ns]". A swept key's heading has its unit already. */
static const char *axis_label(fw_arena *arena, const char *column) {
    static const char *const units[][2] = {
        {"_ns", "ns"}, {"_us", "\u00b5s"}, {"_MBps", "MB/s"}, {"_bytes", "B"}, {"_percent", "%"}};
    if (strchr(column, '.'))
        return column;
    const char *ending = strrchr(column, '_');
    char *label = fw_format(arena, "%s", column);
    for (size_t i = 0; ending && i < FW_COUNT_OF(units); i++)
        if (strcmp(ending, units[i][0]) == 0)
            label = fw_format(arena, "%.*s [%s]", (int)(ending - column), column, units[i][1]);
    for (char *c = label; *c; c++)
        if (*c == '_' && strncmp(c, "_inf", 4) != 0 && strncmp(c, "_half", 5) != 0)
            *c = ' ';
    if (ending && strcmp(ending, "_load") == 0)
        return fw_format(arena, "%s [fraction of link bandwidth]", label);
    return label;
}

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
                      quoted(arena, series->categories.items[i], true), i);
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
              quoted(arena, figure->title, false));
    fw_append(arena, script, "set xlabel %s\nset ylabel %s\n",
              quoted(arena, axis_label(arena, figure->x), false),
              quoted(arena, axis_label(arena, figure->y), false));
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
    const char *colour = fw_format(arena, "linecolor '%s'", colours[index % FW_COUNT_OF(colours)]);
    const char *title = quoted(arena, *label || !series->has_fit ? label : "simulated", false);
    int mark = marks[index % FW_COUNT_OF(marks)];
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

const char *fw_figure_script(fw_arena *arena, const fw_figure *figure, const fw_table *table) {
    fw_series series = fw_series_gather(arena, figure, table);
    if (series.lines.count == 0)
        return NULL;
    fw_text script = {0};
    fw_append(arena, &script,
              "# Edit this, then run 'flitwise plot' on its folder, or gnuplot in it.\n");
    write_data(arena, &script, &series);
    write_axes(arena, &script, figure, &series);
    for (size_t i = 0; i < FW_COUNT_OF(terminals); i++) {
        fw_append(arena, &script, "\nset terminal %s\nset output '%s.%s'\n", terminals[i],
                  figure->name, fw_figure_endings[i]);
        for (size_t line = 0; i == 0 && line < series.lines.count; line++)
            write_line(arena, &script, &series, line);
        fw_append(arena, &script, i ? "replot\n" : "\n");
    }
    return script.items;
}
