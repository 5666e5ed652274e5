/* Lines, words and places in a graph's file. */
#include "topologies/graph/source.h"

#include "model/base/reader.h"

#include <assert.h>
#include <ctype.h>
#include <float.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_DIGITS = 18, EXCERPT_BYTES = 32, LONGEST_PATTERN = 63, MOST_MATCHED = 255 };

bool fw_continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

bool fw_source_open(fw_context *context, const fw_file *file, fw_source *source) {
    *source = (fw_source){.context = context,
                          .arena = &context->arena,
                          .path = fw_copy_text(&context->arena, file->path),
                          .text = fw_read_text(context, file)};
    if (!source->text)
        return false;
    source->copy = fw_copy_text(source->arena, source->text);
    return source->text[strspn(source->text, FW_BLANKS "\n")] ||
           fw_source_refuse(source, NULL, "this file is empty; check the command that wrote it");
}

char *fw_source_line(fw_source *source) {
    if (!source->text[source->next])
        return NULL;
    char *line = source->copy + source->next;
    size_t length = strcspn(source->text + source->next, "\n");
    source->next += length + 1;
    line[length] = '\0';
    fw_trim(line);
    return fw_skip_blanks(line);
}

static const char *start_of_line(const fw_source *source, const char *at) {
    const char *start = source->text + (at - source->copy);
    while (start > source->text && start[-1] != '\n')
        start--;
    return start;
}

size_t fw_source_line_number(const fw_source *source, const char *at) {
    size_t number = 1;
    for (ptrdiff_t i = 0; i < at - source->copy; i++)
        number += source->text[i] == '\n';
    return number;
}

static const char *place_of(const fw_source *source, const char *at) {
    size_t column = 1;
    for (const char *c = start_of_line(source, at); c - source->text < at - source->copy; c++)
        column += !fw_continues_character(*c);
    return fw_format(source->arena, "%s:%zu:%zu", source->path, fw_source_line_number(source, at),
                     column);
}

void fw_source_set_failure(const fw_source *source, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = fw_vformat(source->arena, format, arguments);
    va_end(arguments);
    fw_set_failure(source->context, FW_BAD_INPUT, "machine.topology.file", "%s%s", text,
                   at ? fw_encoding_advice(source->arena, start_of_line(source, at)) : "");
    source->context->failure.place = place_of(source, at ? at : source->copy);
}

void fw_source_notify(const fw_source *source, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fw_remark notice = {.text = fw_vformat(source->arena, format, arguments)};
    va_end(arguments);
    notice.place = at ? place_of(source, at) : source->path;
    FW_PUSH(source->arena, source->context->notices, notice);
}

const char *fw_excerpt(const fw_source *source, const char *text) {
    size_t length = strnlen(text, EXCERPT_BYTES);
    while (length && fw_continues_character(text[length]))
        length--;
    return fw_format(source->arena, "%.*s%s", (int)length, text, text[length] ? "..." : "");
}

void fw_add_occurrence(fw_occurrences *occurrences, const char *at) {
    if (occurrences->count++ == 0 || at < occurrences->at)
        occurrences->at = at;
}

void fw_source_report(const fw_source *source, fw_occurrences occurrences, const char *what,
                      const char *consequence) {
    if (occurrences.count > 1)
        fw_source_notify(source, occurrences.at, "%s (the first of %zu); %s", what,
                         occurrences.count, consequence);
    else if (occurrences.count)
        fw_source_notify(source, occurrences.at, "%s; %s", what, consequence);
}

char *fw_skip_blanks(const char *text) {
    return (char *)text + strspn(text, FW_BLANKS);
}

void fw_trim(char *text) {
    for (size_t length = strlen(text); length && strchr(FW_BLANKS, text[length - 1]); length--)
        text[length - 1] = '\0';
}

char *fw_after(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncasecmp(text, prefix, length) == 0 ? (char *)text + length : NULL;
}

bool fw_matches(const char *text, const char *patterns) {
    char lower[MOST_MATCHED + 1];
    size_t count = 0;
    for (; count < MOST_MATCHED && text[count]; count++)
        lower[count] = (char)tolower((unsigned char)text[count]);
    lower[count] = '\0';
    while (*patterns) {
        char pattern[LONGEST_PATTERN + 1] = "";
        size_t length = strcspn(patterns, " ");
        assert(length <= LONGEST_PATTERN);
        if (fnmatch(memcpy(pattern, patterns, length), lower, 0) == 0)
            return true;
        patterns = fw_skip_blanks(patterns + length);
    }
    return false;
}

char *fw_after_number(const char *text, uint64_t *number) {
    size_t digits = strspn(text, FW_DIGITS);
    if (digits == 0 || digits > MOST_DIGITS)
        return NULL;
    *number = strtoull(text, NULL, 10);
    return (char *)text + digits;
}

uint64_t fw_whole_number(const char *text) {
    size_t digits = strspn(text, FW_DIGITS);
    if (digits == 0 || (digits <= DBL_DIG && !text[digits]))
        return digits ? strtoull(text, NULL, 10) : UINT64_MAX;
    char *end = NULL;
    double value = strtod(text, &end);
    bool is_decimal = !text[strspn(text, FW_DIGITS ".eE+")] && !*end;
    return is_decimal && value <= 1e15 && value == floor(value) ? (uint64_t)value : UINT64_MAX;
}

int fw_compare_names(const char *a, const char *b) {
    const char *x = a;
    const char *y = b;
    while (*x && *y) {
        size_t length = 1;
        if (strchr(FW_DIGITS, *x) && strchr(FW_DIGITS, *y)) {
            x += strspn(x, "0");
            y += strspn(y, "0");
            length = strspn(x, FW_DIGITS);
            if (length != strspn(y, FW_DIGITS))
                return length < strspn(y, FW_DIGITS) ? -1 : 1;
        }
        int order = strncmp(x, y, length);
        if (order)
            return order;
        x += length;
        y += length;
    }
    return *x || *y ? strcmp(x, y) : strcmp(a, b);
}
