/* The page that sums a run up. */
#ifndef FW_PLOTS_REPORT_H
#define FW_PLOTS_REPORT_H

#include "model/base/table.h"

typedef struct {
    const char *title;
    const fw_table *results;
    const char *const *figures; /* names; their SVG files lie beside the page */
    size_t figure_count;
    const char *const *remarks;
    size_t remark_count;
    const char *study;
} fw_report_page;

const char *fw_report_html(fw_arena *arena, const fw_report_page *page);

#endif
