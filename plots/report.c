/* Writing report.html. */
#include "plots/report.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ROWS = 1000, MOST_REMARKS = 30, LONGEST_STUDY = 100000, LARGEST_SVG = 1 << 20 };

/* A user's text is escaped, so it cannot hold these. */
#define FIGURE_START "<figure id=\"%s\">"
#define FIGURE_END "</figure>"

static const char style[] =
    "body{font:16px/1.45 sans-serif;max-width:62em;margin:2em auto;padding:0 1em;color:#222}"
    "img{max-width:100%;width:50em}div,pre{overflow:auto;max-height:36em}li{white-space:pre-wrap}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "th,td{padding:.2em .7em;text-align:right;border-bottom:1px solid #ddd}"
    "td{white-space:nowrap}figure{margin:1.5em 0}"
    "pre{background:#f5f5f5;padding:1em}";

static void element(fw_arena *arena, fw_text *html, const char *tag, const char *text) {
    fw_append(arena, html, "<%s>", tag);
    while (*text) {
        size_t plain = strcspn(text, "<>&");
        fw_append(arena, html, "%.*s", (int)plain, text);
        text += plain;
        if (*text)
            fw_append(arena, html, "&#%d;", *text++);
    }
    fw_append(arena, html, "</%s>\n", tag);
}

/* Columns that are empty throughout are left out. */
static void write_table(fw_arena *arena, fw_text *html, const char *heading,
                        const fw_table *table) {
    if (!table || table->rows.count == 0)
        return;
    size_t rows = FW_MIN(table->rows.count, MOST_ROWS);
    bool *used = FW_NEW(arena, bool, table->columns.count);
    element(arena, html, "h2", heading);
    fw_append(arena, html, "<div><table>\n<tr>");
    for (size_t column = 0; column < table->columns.count; column++) {
        for (size_t row = 0; row < rows; row++)
            used[column] |= fw_table_get(table, row, column).kind != FW_CELL_EMPTY;
        if (used[column])
            element(arena, html, "th", table->columns.items[column]);
    }
    for (size_t row = 0; row < rows; row++) {
        char buffer[FW_NUMBER_TEXT_SIZE];
        fw_append(arena, html, "</tr><tr>");
        for (size_t column = 0; column < table->columns.count; column++)
            if (used[column])
                element(arena, html, "td",
                        fw_cell_print(fw_table_get(table, row, column), FW_READING_DIGITS, buffer));
    }
    fw_append(arena, html, "</tr></table></div>\n");
    if (table->rows.count > rows)
        fw_append(arena, html, "<p>These are the first %zu rows. All are in %s.csv.</p>\n", rows,
                  table->name);
}

static void write_list(fw_arena *arena, fw_text *html, const char *heading,
                       const char *const *items, size_t count) {
    if (count == 0)
        return;
    element(arena, html, "h2", heading);
    fw_append(arena, html, "<ul>\n");
    for (size_t i = 0; i < count; i++)
        element(arena, html, "li", items[i]);
    fw_append(arena, html, "</ul>\n");
}

/* Empty if it cannot be read. A NUL follows it. */
static fw_text read_file(fw_arena *arena, const char *folder, const char *name,
                         const char *ending) {
    FILE *file = fopen(fw_format(arena, "%s/%s.%s", folder, name, ending), "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    fw_text text = {FW_NEW(arena, char, (size_t)FW_MAX(size, 0) + 1)};
    if (size > 0 && fseek(file, 0, SEEK_SET) == 0)
        text.count = fread(text.items, 1, (size_t)size, file);
    if (file)
        fclose(file);
    return text;
}

/* The temporary name is of the kind that a results folder clears away. */
static bool save(fw_arena *arena, const char *folder, const char *html) {
    const char *temporary = fw_format(arena, "%s/.flitwise.%ld.report", folder, (long)getpid());
    FILE *file = fopen(temporary, "w");
    if (!file)
        return false;
    bool written = fputs(html, file) >= 0;
    if (fclose(file) == 0 && written &&
        rename(temporary, fw_format(arena, "%s/report.html", folder)) == 0)
        return true;
    unlink(temporary);
    return false;
}

bool fw_report_write(fw_arena *arena, const char *folder, const fw_report_page *page) {
    fw_text html = {0};
    fw_append(arena, &html,
              "<!DOCTYPE html>\n<html lang=\"en\">\n<head><meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width\">\n");
    element(arena, &html, "title", page->title);
    fw_append(arena, &html, "<style>%s</style></head>\n<body>\n", style);
    element(arena, &html, "h1", page->title);
    write_list(arena, &html, "Findings", page->findings, page->finding_count);
    if (page->figure_count)
        element(arena, &html, "h2", "Figures");
    for (size_t i = 0; i < page->figure_count; i++)
        fw_append(arena, &html, FIGURE_START "Not drawn yet: run 'flitwise plot'." FIGURE_END "\n",
                  page->figures[i]);
    write_table(arena, &html, "Results", page->results);
    write_table(arena, &html, "Message sizes", page->sizes);
    write_list(arena, &html, "Notices", page->remarks, FW_MIN(page->remark_count, MOST_REMARKS));
    element(arena, &html, "h2", "Settings");
    element(arena, &html, "pre",
            strlen(page->study) <= LONGEST_STUDY ? page->study : "They are long: see study.yaml.");
    fw_append(arena, &html, "</body>\n</html>\n");
    return save(arena, folder, html.items);
}

/* RFC 4648. */
static const char *base64(fw_arena *arena, fw_text bytes) {
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    char *text = FW_NEW(arena, char, (bytes.count + 2) / 3 * 4 + 1);
    for (size_t i = 0; i < bytes.count; i += 3) {
        uint32_t group = 0;
        for (size_t k = i; k < i + 3; k++)
            group = group << 8 | (k < bytes.count ? (unsigned char)bytes.items[k] : 0U);
        for (size_t k = 0; k < 4; k++)
            text[i / 3 * 4 + k] = digits[i + k <= bytes.count ? group >> (18 - 6 * k) & 63 : 64];
    }
    return text;
}

/* As an image, an SVG file can run no script, and its identifiers clash with no other's. */
static const char *picture(fw_arena *arena, const char *folder, const char *name,
                           fw_drawing drawing) {
    fw_text image = read_file(arena, folder, name, "svg");
    bool is_large = image.count > LARGEST_SVG;
    if (is_large)
        image = read_file(arena, folder, name, "png");
    if (drawing != FW_NOT_DRAWN && image.count)
        return fw_format(arena, "<img alt=\"Figure: %s\" src=\"data:image/%s;base64,%s\">", name,
                         is_large ? "png" : "svg+xml", base64(arena, image));
    return fw_format(
        arena,
        "The figure %s is missing, as gnuplot %s, then run 'flitwise plot' on the results folder.",
        name,
        drawing == FW_NO_GNUPLOT ? "was not found. Install it"
                                 : "could not draw it. Mend its script");
}

bool fw_report_embed(fw_arena *arena, const char *folder, const char *const *figures,
                     const fw_drawing *drawings, size_t count) {
    const char *rest = read_file(arena, folder, "report", "html").items;
    fw_text html = {0};
    for (size_t i = 0; i < count; i++) {
        const char *mark = fw_format(arena, FIGURE_START, figures[i]);
        const char *start = strstr(rest, mark);
        const char *end = start ? strstr(start, FIGURE_END) : NULL;
        if (!end)
            continue;
        fw_append(arena, &html, "%.*s%s%s", (int)(start - rest), rest, mark,
                  picture(arena, folder, figures[i], drawings[i]));
        rest = end;
    }
    return !html.items || save(arena, folder, fw_format(arena, "%s%s", html.items, rest));
}
