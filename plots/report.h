/* The page that sums a run up. */
#ifndef FW_PLOTS_REPORT_H
#define FW_PLOTS_REPORT_H

#include "model/base/table.h"
#include "plots/gnuplot.h"

typedef struct {
    const char *title;
    const char *const *findings;
    size_t finding_count;
    const fw_table *results, *sizes; /* the second may be NULL */
    const char *const *figures;      /* names */
    size_t figure_count;
    const char *const *remarks;
    size_t remark_count;
    const char *study;
} fw_report_page;

/* Both replace the folder's report.html, or are false and set errno. The first leaves a place for
 * each figure. The second fills those places, in order, from the figures' files, and may be
 * repeated. */
bool fw_report_write(fw_arena *arena, const char *folder, const fw_report_page *page);
bool fw_report_embed(fw_arena *arena, const char *folder, const char *const *figures,
                     const fw_drawing *drawings, size_t count);

#endif
