/* Cutting an edge list into columns, and telling its headings from its edges. */
#include "topologies/graph_rows.h"

#include "topologies/graph_draft.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATORS ",;\t"

/* Headings are looked for in so many rows. */
enum { MOST_HEADINGS = 16 };

/* How the name of a first column starts. */
static const char *const column_words[] = {"source", "src",    "from",   "start", "origin",
                                           "node",   "router", "switch", "vertex"};
/* The whole names of the two columns. */
static const char *const source_words[] = {"source", "src", "from"};
static const char *const target_words[] = {"target", "dst", "dest", "destination", "to"};
/* What a spreadsheet writes for a formula that failed. It would pass for a comment. */
static const char *const error_cells[] = {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"};

static bool first_cell_is(const char *text, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *end = fw_after(text, words[i]);
        if (end && (!*end || strchr(SEPARATORS, *end)))
            return true;
    }
    return false;
}

static bool is_target(const char *text) {
    return first_cell_is(text, target_words, FW_COUNT_OF(target_words));
}

static bool is_error(const char *text) {
    return first_cell_is(text, error_cells, FW_COUNT_OF(error_cells));
}

bool fw_is_whole_number(const char *text, uint64_t *number) {
    if (!strspn(text, FW_DIGITS) || text[strspn(text, FW_DIGITS ".eE+")])
        return false;
    char *end = NULL;
    double value = strtod(text, &end);
    if (*end || value > 1e15 || value != floor(value))
        return false;
    *number = (uint64_t)value;
    return true;
}

/* A # in a name or between quotes starts no comment. */
static void cut_comment(char *line) {
    bool quoted = false;
    for (char *c = line; *c; c++) {
        quoted ^= *c == '"';
        if (*c == '#' && is_error(c))
            continue;
        if (c == line ? *c == '#' || *c == '%'
                      : *c == '#' && !quoted && strchr(" " SEPARATORS, c[-1])) {
            *c = '\0';
            return;
        }
    }
}

/* Spreadsheets pad short rows with empty cells. */
static void cut_empty_cells(char *line) {
    for (size_t length = strlen(line); length && strchr(" " SEPARATORS, line[length - 1]); length--)
        line[length - 1] = '\0';
}

/* Such as "a b 0,5 ns", where the comma is in the third column's number. */
static bool has_decimal_comma(const char *line) {
    char digit[2];
    return sscanf(line, "%*[^ ,;\t] %*[^ ,;\t]%*[ ]%*[0-9],%1[0-9]", digit) == 1;
}

/* Names may hold spaces where something else parts the columns. */
static const char *separators_of(const char *line) {
    size_t digits = strspn(line, FW_DIGITS);
    char first = line[strcspn(line, SEPARATORS "{")];
    bool numbers =
        digits && line[digits] == ' ' && strspn(fw_skip_blanks(line + digits), FW_DIGITS);
    return numbers || has_decimal_comma(line) || !first || first == '{' ? " " SEPARATORS
                                                                        : SEPARATORS;
}

/* The closing mark of a cell in quotes or parentheses, or NULL. */
static char *closing_mark(const char *cell) {
    if (!*cell || !strchr("\"'(", *cell))
        return NULL;
    char *mark = strchr(cell + 1, *cell == '(' ? ')' : *cell);
    return mark && (!mark[1] || strchr(" " SEPARATORS, mark[1])) ? mark : NULL;
}

/* Parentheses are kept: networkx names the points of a grid "(0, 1)". */
static char *take_cell(char **text, const char *separators) {
    char *cell = *text;
    char *mark = closing_mark(cell);
    char *end = mark ? mark + 1 : cell + strcspn(cell, separators);
    if (mark && *mark != ')') {
        cell++;
        *mark = '\0';
    }
    char *next = fw_skip_blanks(end);
    *text = *next == ',' || *next == ';' ? fw_skip_blanks(next + 1) : next;
    *end = '\0';
    fw_trim(cell);
    return fw_skip_blanks(cell);
}

/* Of the quotes round a lone cell, and of networkx's dictionary if it holds at most a weight. */
static const char *unwrap(char *rest) {
    size_t length = strlen(rest);
    char *weight = fw_after(rest, "{'weight':");
    if (weight && rest[length - 1] == '}' && !strchr(weight, ',')) {
        rest[length - 1] = '\0';
        return fw_skip_blanks(weight);
    }
    if (length > 1 && *rest == '"' && strchr(rest + 1, '"') == rest + length - 1) {
        rest[length - 1] = '\0';
        rest++;
    }
    return strcmp(rest, "{}") == 0 ? rest + 2 : rest;
}

static fw_edge_row split_row(char *line) {
    const char *separators = separators_of(line);
    fw_edge_row row;
    row.ends[0] = take_cell(&line, separators);
    row.ends[1] = take_cell(&line, separators);
    row.rest = unwrap(line);
    return row;
}

static bool is_numbered(const fw_edge_row *row) {
    uint64_t number = 0;
    return fw_is_whole_number(row->ends[0], &number) && fw_is_whole_number(row->ends[1], &number);
}

static bool looks_like_heading(const fw_edge_row *row) {
    for (size_t i = 0; i < FW_COUNT_OF(column_words); i++)
        if (fw_after(row->ends[0], column_words[i]))
            return true;
    return !*row->ends[1] || strcmp(row->ends[0], "u") == 0 || is_target(row->ends[0]) ||
           (*row->rest && *row->rest != '{' && !strspn(row->rest, FW_DIGITS));
}

/* Whether a later edge has one of this row's ends. A row whose ends do not return could only be an
 * edge that is cut off from all the others. */
static bool ends_return(const fw_edge_rows *rows, size_t index) {
    const char *const *ends = rows->items[index].ends;
    for (size_t i = index + 1; i < rows->count; i++)
        for (size_t pair = 0; pair < 4 && *rows->items[i].ends[1]; pair++)
            if (strcmp(ends[pair / 2], rows->items[i].ends[pair % 2]) == 0)
                return true;
    return false;
}

static size_t count_headings(const fw_edge_rows *rows) {
    size_t headings = 0;
    for (size_t i = 0; i < MOST_HEADINGS && i < rows->count; i++) {
        const fw_edge_row *row = &rows->items[i];
        if (*row->ends[1] && (is_numbered(row) || ends_return(rows, i)))
            break;
        if (i + 1 < rows->count ? looks_like_heading(row) || is_numbered(row + 1)
                                : is_target(row->ends[1]))
            headings = i + 1;
    }
    return headings;
}

/* Columns in another order, as behind the index that pandas writes, would be read as other edges.
 */
static bool check_header(const fw_source *source, const fw_edge_row *header, bool one_way) {
    const char *second = header->ends[1];
    bool source_second =
        fw_after(second, "source") || fw_after(second, "src") || fw_after(second, "from");
    bool end_third = is_target(header->rest) ||
                     first_cell_is(header->rest, source_words, FW_COUNT_OF(source_words));
    bool shifted = source_second && *header->rest && *header[1].rest;
    if (end_third || (is_target(header->ends[0]) ? one_way : shifted))
        return fw_source_refuse(source, second,
                                "an edge's two routers must be the first two columns, with its "
                                "source first; move or remove columns");
    return true;
}

bool fw_split_edge_rows(fw_source *source, bool one_way, fw_edge_rows *rows) {
    fw_edge_rows all = {0};
    for (char *line; (line = fw_source_line(source));) {
        cut_comment(line);
        cut_empty_cells(line);
        if (!*line)
            continue;
        if (all.count == FW_MOST_GRAPH_LINKS + MOST_HEADINGS)
            return fw_source_refuse(source, line,
                                    "this list has more than %d edges, the limit for a graph; "
                                    "describe a part of the network",
                                    FW_MOST_GRAPH_LINKS);
        fw_edge_row row = split_row(line);
        const char *suspect = row.ends[!is_error(row.ends[0])];
        if (is_error(suspect))
            return fw_source_refuse(
                source, suspect, "a spreadsheet's error stands for this router; correct that cell");
        if (*row.ends[0] || *row.ends[1] || *row.rest)
            FW_PUSH(source->arena, all, row);
    }
    size_t headings = count_headings(&all);
    if (all.count && headings) {
        if (headings < all.count && !check_header(source, &all.items[headings - 1], one_way))
            return false;
        fw_source_report(source, (fw_cases){headings, all.items[0].ends[0]},
                         "skipped a line as a title or header", "a # before it makes it a comment");
        all.count -= headings;
        memmove(all.items, all.items + headings, all.count * sizeof *all.items);
    }
    *rows = all;
    return true;
}
