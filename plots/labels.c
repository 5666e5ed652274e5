/* Putting columns and values into words. */
#include "plots/labels.h"

#include <math.h>
#include <string.h>

/* Returns the unit, and sets the length of what comes before it. */
static const char *split(fw_arena *arena, const char *column, size_t *length) {
    static const char *const units[][2] = {
        {"_ns", "ns"}, {"_us", "\u00b5s"}, {"_MBps", "MB/s"}, {"_bytes", "B"}, {"_percent", "%"}};
    const char *bracket = strstr(column, " [");
    const char *ending = strrchr(column, '_');
    *length = bracket ? (size_t)(bracket - column) : strlen(column);
    if (bracket)
        return fw_format(arena, "%.*s", (int)strcspn(bracket + 2, "]"), bracket + 2);
    for (size_t i = 0; ending && i < FW_COUNT_OF(units); i++) {
        if (strcmp(ending, units[i][0]) == 0) {
            *length = (size_t)(ending - column);
            return units[i][1];
        }
    }
    return strcmp(column, "mops") == 0 ? "Mop/s" : "";
}

const char *fw_column_unit(fw_arena *arena, const char *column) {
    size_t length = 0;
    return split(arena, column, &length);
}

const char *fw_column_name(fw_arena *arena, const char *column) {
    static const char *const special[][2] = {{"workload.load", "offered load"},
                                             {"mops", "performance"},
                                             {"r_inf_MBps", FW_R_INF},
                                             {"n_half_bytes", FW_N_HALF}};
    for (size_t i = 0; i < FW_COUNT_OF(special); i++)
        if (strcmp(column, special[i][0]) == 0)
            return special[i][1];
    size_t length = 0;
    split(arena, column, &length);
    char *name = fw_format(arena, "%.*s", (int)length, column);
    char *dot = strchr(name, '.');
    name = dot ? dot + 1 : name;
    for (char *c = name; (c = strpbrk(c, "._"));)
        *c = ' ';
    return name;
}

const char *fw_axis_label(fw_arena *arena, const char *column) {
    const char *name = fw_column_name(arena, column);
    const char *unit = fw_column_unit(arena, column);
    const char *last = strrchr(name, ' ');
    if (!*unit && last && (strcmp(last, " load") == 0 || strcmp(name, "throughput bound") == 0))
        unit = "fraction of link bandwidth";
    return *unit ? fw_format(arena, "%s [%s]", name, unit) : name;
}

const char *fw_interval_column(fw_arena *arena, const char *column) {
    const char *unit = strrchr(column, '_');
    unit = unit && *fw_column_unit(arena, column) ? unit : strchr(column, '\0');
    return fw_format(arena, "%.*s_ci%s", (int)(unit - column), column, unit);
}

const char *fw_short_number(fw_arena *arena, double number) {
    return fw_format(arena, fabs(number) >= 999 && fabs(number) < 1e9 ? "%.0f" : "%.3g", number);
}

const char *fw_size_label(fw_arena *arena, double bytes) {
    static const char prefixes[] = "KMGTP";
    for (int power = 5; bytes > 0 && power > 0; power--) {
        if (fmod(bytes, pow(1000, power)) == 0)
            return fw_format(arena, "%.15g %cB", bytes / pow(1000, power), prefixes[power - 1]);
        if (fmod(bytes, pow(1024, power)) == 0)
            return fw_format(arena, "%.15g %ciB", bytes / pow(1024, power), prefixes[power - 1]);
    }
    return fw_format(arena, "%.15g B", bytes);
}

static const char *last_part(const char *column) {
    const char *dot = strrchr(column, '.');
    return dot ? dot + 1 : column;
}

/* A name speaks for itself. A key goes by its last part, unless another ends alike. */
static const char *cell_label(fw_arena *arena, fw_cell cell, const char *column, bool ambiguous) {
    char buffer[FW_NUMBER_TEXT_SIZE];
    const char *text = fw_cell_print(cell, FW_EXACT_DIGITS, buffer);
    const char *unit = fw_column_unit(arena, column);
    const char *name = fw_column_name(arena, ambiguous ? column : last_part(column));
    if (cell.kind != FW_CELL_NUMBER) {
        bool vague = *unit || ambiguous || strcmp(text, "true") == 0 ||
                     strcmp(text, "false") == 0 || strcmp(text, "auto") == 0;
        return vague ? fw_format(arena, "%s = %s", name, text) : fw_copy_text(arena, text);
    }
    if (strcmp(unit, "B") == 0)
        return fw_format(arena, "%s = %s", name, fw_size_label(arena, cell.number));
    return fw_format(arena, "%s = %s%s%s", name, text, *unit ? " " : "", unit);
}

const char *fw_row_label(fw_arena *arena, const fw_table *table, size_t row,
                         const char *const *columns, size_t count) {
    const char *label = "";
    for (size_t i = 0; i < count; i++) {
        bool ambiguous = false;
        for (size_t k = 0; k < count; k++)
            ambiguous |= k != i && strcmp(last_part(columns[k]), last_part(columns[i])) == 0;
        fw_cell cell = fw_table_get(table, row, fw_table_find(table, columns[i]));
        label = fw_format(arena, "%s%s%s", label, i ? ", " : "",
                          cell_label(arena, cell, columns[i], ambiguous));
    }
    return label;
}
