/* Telling the points of a table apart. */
#include "plots/panels.h"

#include <math.h>
#include <string.h>

static fw_cell cell_at(const fw_table *table, size_t row, const char *column) {
    return fw_table_get(table, row, fw_table_find(table, column));
}

const char *fw_text_at(const fw_table *table, size_t row, const char *column) {
    fw_cell cell = cell_at(table, row, column);
    return cell.kind == FW_CELL_TEXT ? cell.text : "";
}

/* "machine.link.latency [ns]" and 5 make "latency = 5 ns". A name speaks for itself. */
static void append_value(fw_arena *arena, fw_text *text, const char *key, fw_cell cell) {
    const char *dot = strrchr(key, '.');
    const char *name = dot ? dot + 1 : key;
    const char *unit = strchr(name, '[');
    char buffer[FW_NUMBER_TEXT_SIZE];
    if (cell.kind == FW_CELL_NUMBER || unit)
        fw_append(arena, text, "%.*s = ", (int)strcspn(name, " "), name);
    fw_append(arena, text, "%s", fw_cell_print(cell, FW_EXACT_DIGITS, buffer));
    if (cell.kind == FW_CELL_NUMBER && unit)
        fw_append(arena, text, " %.*s", (int)strcspn(unit + 1, "]"), unit + 1);
}

fw_panels fw_split_panels(fw_arena *arena, const fw_table *table, const char *const *keys,
                          size_t count) {
    fw_panels panels = {0};
    fw_text heading = {0};
    for (size_t row = 0; row < table->rows.count; row++) {
        heading.count = 0;
        fw_append(arena, &heading, "%s", "");
        for (size_t i = 0; i < count; i++) {
            fw_append(arena, &heading, "%s", i ? ", " : "");
            append_value(arena, &heading, keys[i], cell_at(table, row, keys[i]));
        }
        if (row == 0 || strcmp(panels.items[panels.count - 1].heading, heading.items) != 0)
            FW_PUSH(arena, panels, (fw_panel){fw_format(arena, "%s", heading.items), row});
        panels.items[panels.count - 1].end = row + 1;
    }
    return panels;
}

uint32_t fw_best_columns(uint32_t tiles, double aspect) {
    uint32_t best = 1;
    double least = INFINITY;
    for (uint32_t columns = 1; columns <= tiles; columns++) {
        double height = fmax(ceil((double)tiles / columns), columns * aspect / FW_PAGE_ASPECT);
        height *= tiles % columns ? 1.2 : 1; /* full rows are worth some size */
        if (height < least) {
            least = height;
            best = columns;
        }
    }
    return best;
}
