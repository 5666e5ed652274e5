/* The views of a run. Each has a panel for each point, which the figure's `series` tell apart.
 * docs/views.md gives the columns of their tables. */
#ifndef FW_PLOTS_VIEWS_H
#define FW_PLOTS_VIEWS_H

#include "plots/figure.h"

const char *fw_draw_network(fw_arena *arena, const fw_figure *figure, const fw_table *table);
const char *fw_draw_space_time(fw_arena *arena, const fw_figure *figure, const fw_table *table);
const char *fw_draw_timeline(fw_arena *arena, const fw_figure *figure, const fw_table *table);
const char *fw_draw_ranks(fw_arena *arena, const fw_figure *figure, const fw_table *table);

#endif
