/* Draws a plan's designs as performance against cost, with a line along the Pareto front. */
#include "plots/front.h"

#include "plots/chart.h"
#include "plots/views/panels.h"

#include <math.h>
#include <string.h>

/* A topology's style is its place in alphabetical order, so that it does not depend on the
 * ranking. */
static size_t style_of(const fw_table *designs, size_t row) {
    size_t style = 0;
    for (size_t i = 0; i < designs->rows.count; i++) {
        const char *family = fw_table_text(designs, i, "topology");
        size_t first = 0;
        while (strcmp(fw_table_text(designs, first, "topology"), family) != 0)
            first++;
        style += first == i && strcmp(family, fw_table_text(designs, row, "topology")) < 0;
    }
    return style;
}

static void plot_design(fw_chart *chart, size_t row) {
    size_t style = style_of(chart->table, row);
    bool is_allowed = strcmp(fw_table_text(chart->table, row, "status"), "ok") == 0;
    const char *title =
        fw_format(chart->arena, "%2zu %s", row + 1, fw_table_text(chart->table, row, "design"));
    /* In gnuplot, the point type before a filled one is its outline. */
    fw_chart_plot(chart,
                  "$designs every ::%zu::%zu using 1:2:3 with yerrorbars pointtype %d linecolor "
                  "'%s' title %s",
                  row, row, fw_mark(style % (FW_MARKS / 2)) - !is_allowed, fw_colour(style),
                  fw_quoted(chart->arena, title, false));
}

/* Designs whose marks lie within these distances of each other share one label, as in "4, 5". */
static void set_labels(fw_chart *chart, size_t count, double near_cost, double near_performance) {
    bool *is_named = FW_NEW(chart->arena, bool, count);
    fw_chart_set(chart, "$labels << END");
    for (size_t row = 0; row < count; row++) {
        double cost = fw_table_number(chart->table, row, "cost");
        double performance = fw_table_number(chart->table, row, "performance_percent");
        fw_text ranks = {0};
        for (size_t i = row; !is_named[row] && i < count; i++) {
            if (is_named[i] || fabs(fw_table_number(chart->table, i, "cost") - cost) > near_cost ||
                fabs(fw_table_number(chart->table, i, "performance_percent") - performance) >
                    near_performance)
                continue;
            fw_append(chart->arena, &ranks, "%s%zu", ranks.count ? ", " : "", i + 1);
            is_named[i] = i > row;
        }
        if (ranks.count)
            fw_chart_set(chart, "%.12g %g \"%s\"", cost, performance, ranks.items);
    }
    fw_chart_set(chart, "END");
}

const char *fw_draw_front(fw_arena *arena, const fw_figure *figure, const fw_table *designs) {
    double budget = fw_table_number(designs, designs->rows.count - 1, "budget");
    fw_chart chart = fw_chart_start(arena, figure, designs);
    fw_chart_plot(&chart, "$front using 1:2 smooth unique with lines linewidth 2 linecolor "
                          "'#999999' title 'the front'");
    fw_text front = {0};
    fw_chart_set(&chart, "# Cost, performance, its interval, and rank.\n$designs << END");
    double least = INFINITY;
    double most = 0;
    double lowest = 100;
    double highest = 100;
    size_t row = 0;
    for (; row < designs->rows.count && !isnan(fw_table_number(designs, row, "rank")); row++) {
        double cost = fw_table_number(designs, row, "cost");
        double performance = fw_table_number(designs, row, "performance_percent");
        double interval = fw_table_number(designs, row, "performance_ci_percent");
        fw_chart_set(&chart, "%.12g %g %g %zu", cost, performance, interval, row + 1);
        if (strcmp(fw_table_text(designs, row, "front"), "yes") == 0)
            fw_append(arena, &front, "%.12g %g\n", cost, performance);
        plot_design(&chart, row);
        least = fmin(least, cost);
        most = fmax(most, cost);
        lowest = fmin(lowest, performance - interval);
        highest = fmax(highest, performance + interval);
    }
    if (!front.count)
        return NULL;
    double margin = 0.08 * (most > least ? most - least : most + 1);
    fw_chart_set(&chart, "END\n$front << END\n%sEND", front.items);
    set_labels(&chart, row, 0.02 * (most - least), 0.025 * (highest - lowest));
    fw_chart_set(
        &chart,
        "set encoding utf8\nset title %s\nset xlabel 'Cost'\n"
        "set ylabel 'Performance (%% of the fastest)'\nset border 3\nset tics nomirror out\n"
        "set format x '%%.%ds%%c'\nset grid linetype 1 linecolor '#e4e4e4'\nset errorbars small\n"
        "set pointintervalbox 0.001\nset key outside right top Left reverse samplen 1.5 font "
        "',11'\n"
        "set xrange [%.9g:%.9g]\nset offsets 0, 0, graph 0.05, graph 0.05",
        fw_quoted(arena, figure->title, false), margin < 0.01 * most ? 2 : 1,
        fmax(least - margin, 0), most + margin);
    if (lowest == highest)
        fw_chart_set(&chart, "set yrange [90:110]");
    if (budget >= fmax(least - margin, 0) && budget <= most + margin)
        fw_chart_set(&chart,
                     "set arrow from %.12g, graph 0 to %.12g, graph 1 nohead dashtype 2\n"
                     "set label 'budget' at %.12g, graph 0.04 offset 0.5, 0",
                     budget, budget, budget);
    fw_chart_plot(&chart,
                  "$labels using 1:2:3 with labels left offset 0.6, -0.3 font ',11' notitle");
    return fw_gnuplot_script(arena, figure->name, chart.settings.items, chart.panels->plot.items);
}
