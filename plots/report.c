/* Writing report.html. */
#include "plots/report.h"

#include <string.h>

enum { MOST_ROWS = 1000, MOST_REMARKS = 30, LONGEST_STUDY = 100000 };

static const char style[] =
    "body{font:16px/1.45 sans-serif;max-width:62em;margin:2em auto;padding:0 1em;color:#222}"
    "img{max-width:100%;width:50em}div,pre{overflow-x:auto}li{white-space:pre-wrap}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "th,td{padding:.2em .7em;text-align:right;border-bottom:1px solid #ddd}"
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

static void write_table(fw_arena *arena, fw_text *html, const fw_table *table) {
    fw_append(arena, html, "<div><table>\n<tr>");
    for (size_t column = 0; column < table->columns.count; column++)
        element(arena, html, "th", table->columns.items[column]);
    for (size_t row = 0; row < FW_MIN(table->rows.count, MOST_ROWS); row++) {
        char buffer[FW_NUMBER_TEXT_SIZE];
        fw_append(arena, html, "</tr><tr>");
        for (size_t column = 0; column < table->columns.count; column++)
            element(arena, html, "td",
                    fw_cell_print(fw_table_get(table, row, column), FW_READING_DIGITS, buffer));
    }
    fw_append(arena, html, "</tr></table></div>\n");
    if (table->rows.count > MOST_ROWS)
        fw_append(arena, html, "<p>These are the first %d rows. All are in results.csv.</p>\n",
                  MOST_ROWS);
}

const char *fw_report_html(fw_arena *arena, const fw_report_page *page) {
    fw_text html = {0};
    fw_append(arena, &html,
              "<!DOCTYPE html>\n<html lang=\"en\">\n<head><meta charset=\"utf-8\">\n");
    element(arena, &html, "title", page->title);
    fw_append(arena, &html, "<style>%s</style></head>\n<body>\n", style);
    element(arena, &html, "h1", page->title);
    for (size_t i = 0; i < page->figure_count; i++)
        fw_append(arena, &html, "<p><img src=\"%s.svg\" alt=\"Figure: %s\"></p>\n",
                  page->figures[i], page->figures[i]);
    element(arena, &html, "h2", "Results");
    write_table(arena, &html, page->results);
    if (page->remark_count) {
        fw_append(arena, &html, "<h2>Notices</h2>\n<ul>\n");
        for (size_t i = 0; i < FW_MIN(page->remark_count, MOST_REMARKS); i++)
            element(arena, &html, "li", page->remarks[i]);
        fw_append(arena, &html, "</ul>\n");
    }
    element(arena, &html, "h2", "Study");
    element(arena, &html, "pre",
            strlen(page->study) <= LONGEST_STUDY ? page->study : "It is long: see study.yaml.");
    fw_append(arena, &html, "</body>\n</html>\n");
    return html.items;
}
