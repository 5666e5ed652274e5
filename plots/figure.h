/* Figures, as gnuplot scripts that hold their own data. */
#ifndef FW_PLOTS_FIGURE_H
#define FW_PLOTS_FIGURE_H

#include "model/base/table.h"

typedef enum {
    FW_LINEAR_AXIS,
    FW_LOGARITHMIC,
    FW_EITHER_SCALE /* logarithmic if the values span two powers of ten */
} fw_scale;

/* Two more columns are drawn if the table has them: for a y of a_ns, a_ci_ns as error bars and
 * fit_a_ns as a line through the points. */
typedef struct fw_figure {
    const char *name; /* of its files, which is safe in a path */
    const char *title;
    const char *table, *x, *y; /* names of the table and of its columns */
    fw_scale x_scale, y_scale;
    FW_VECTOR(const char *) series; /* columns; each combination of their values is a line */
    bool sorted;                    /* lines run from left to right, not in the table's order */
    /* Writes its script, or returns NULL if there is nothing to draw. NULL itself draws curves. */
    const char *(*draw)(fw_arena *arena, const struct fw_figure *figure, const fw_table *table);
} fw_figure;

/* Of the files that a script draws, ending with NULL. */
extern const char *const fw_figure_endings[];

/* Text along x makes bars. */
const char *fw_draw_curves(fw_arena *arena, const fw_figure *figure, const fw_table *table);

#endif
