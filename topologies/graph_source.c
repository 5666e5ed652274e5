/* Lines, words and places in a graph's file. */
#include "topologies/graph_source.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_DIGITS = 18, EXCERPT_BYTES = 32 };

static void blank_out(char *text, const char *character) {
    while ((text = strstr(text, character)))
        text = (char *)memset(text, ' ', strlen(character)) + strlen(character);
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

bool fw_source_open(fw_context *context, fw_file file, fw_source *source) {
    const char *after_mark = fw_after(file.text, "\xef\xbb\xbf");
    if (after_mark) {
        file.size -= (size_t)(after_mark - file.text);
        file.text = after_mark;
    }
    *source =
        (fw_source){context, &context->arena, file, FW_NEW(&context->arena, char, file.size + 1)};
    memcpy(source->copy, file.text, file.size);
    /* Text from a web page has no-break spaces, and files that were joined have more marks. */
    blank_out(source->copy, "\u00a0");
    blank_out(source->copy, "\ufeff");
    if (strspn(source->copy, FW_BLANKS "\r\n") == file.size)
        return fw_source_refuse(source, NULL,
                                "this file is empty; check the command that wrote it");
    size_t length = strlen(file.text);
    return length == file.size ||
           fw_source_refuse(source, source->copy + length,
                            "this file holds a zero byte, so it is UTF-16, compressed or not text; "
                            "save it as plain UTF-8");
}

static size_t ending_length(const char *ending) {
    return ending[0] == '\r' && ending[1] == '\n' ? 2 : 1;
}

char *fw_source_line(fw_source *source) {
    if (source->next >= source->file.size)
        return NULL;
    char *line = source->copy + source->next;
    const char *original = source->file.text + source->next;
    size_t length = strcspn(original, "\r\n");
    source->next += length + ending_length(original + length);
    line[length] = '\0';
    fw_trim(line);
    return fw_skip_blanks(line);
}

static size_t find_line(const fw_source *source, const char *at, size_t *column) {
    const char *target = source->file.text + (at - source->copy);
    const char *line = source->file.text;
    size_t number = 1;
    for (const char *end; (end = line + strcspn(line, "\r\n")) < target; number++)
        line = end + ending_length(end);
    for (*column = 1; line < target; line++)
        *column += !continues_character(*line);
    return number;
}

size_t fw_source_line_number(const fw_source *source, const char *at) {
    size_t column = 0;
    return find_line(source, at, &column);
}

static const char *place_of(const fw_source *source, const char *at) {
    size_t column = 1;
    size_t line = at ? find_line(source, at, &column) : 1;
    return fw_format(source->arena, "%s:%zu:%zu", source->file.path, line, column);
}

void fw_source_set_failure(const fw_source *source, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = fw_vformat(source->arena, format, arguments);
    va_end(arguments);
    fw_set_failure(source->context, FW_BAD_INPUT, "machine.topology.file", "%s", text);
    source->context->failure.place = place_of(source, at);
}

void fw_source_notify(const fw_source *source, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fw_remark notice = {.text = fw_vformat(source->arena, format, arguments)};
    va_end(arguments);
    notice.place = at ? place_of(source, at) : source->file.path;
    FW_PUSH(source->arena, source->context->notices, notice);
}

const char *fw_excerpt(const fw_source *source, const char *text) {
    size_t length = strnlen(text, EXCERPT_BYTES);
    while (length && continues_character(text[length]))
        length--;
    return fw_format(source->arena, "%.*s%s", (int)length, text, text[length] ? "..." : "");
}

void fw_add_case(fw_cases *cases, const char *at) {
    if (cases->count++ == 0 || at < cases->at)
        cases->at = at;
}

void fw_source_report(const fw_source *source, fw_cases cases, const char *what,
                      const char *consequence) {
    if (cases.count > 1)
        fw_source_notify(source, cases.at, "%s (the first of %zu); %s", what, cases.count,
                         consequence);
    else if (cases.count)
        fw_source_notify(source, cases.at, "%s; %s", what, consequence);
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

char *fw_after_number(const char *text, uint64_t *number) {
    size_t digits = strspn(text, FW_DIGITS);
    if (digits == 0 || digits > MOST_DIGITS)
        return NULL;
    *number = strtoull(text, NULL, 10);
    return (char *)text + digits;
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
