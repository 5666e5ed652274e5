/* Reading lines and cutting them into words, with no allocation for each. */
#include "workloads/traces/lines.h"

#include "model/base/map.h"
#include "model/base/random.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 1 << 16, MOST_DIGITS = 18 };

enum { IN_WORD, BLANK, MARK, END };

static const uint8_t classes[256] = {
    [' '] = BLANK, ['\t'] = BLANK, ['\r'] = BLANK, [':'] = MARK, ['{'] = MARK,
    ['}'] = MARK,  ['='] = MARK,   ['#'] = END,    ['\0'] = END};

/* A lone carriage return ends a line, and a no-break space is blank. The last byte is left for the
 * next call, as it may be the first of two. */
static void make_plain(char *text, const char *end) {
    for (char *c = text; (c = memchr(c, '\r', (size_t)(end - c))) && c + 1 < end; c++)
        *c = c[1] == '\n' ? ' ' : '\n';
    for (char *c = text; (c = memchr(c, '\xc2', (size_t)(end - c))) && c + 1 < end; c++)
        if (c[1] == '\xa0')
            c[0] = c[1] = ' ';
}

/* Keeps what is unread, and says whether there was more. */
static bool refill(fw_lines *lines) {
    lines->end -= lines->start;
    memmove(lines->buffer, lines->buffer + lines->start, lines->end);
    lines->start = 0;
    if (lines->end >= FW_LONGEST_LINE)
        return fw_refuse_word(lines, NULL, "this line is over the limit of %d MiB; is it a trace?",
                              FW_LONGEST_LINE >> 20);
    if (lines->end + 1 == lines->capacity) {
        lines->capacity = FW_MIN(2 * lines->capacity, FW_LONGEST_LINE + 1);
        char *old = lines->buffer;
        lines->buffer =
            memcpy(FW_NEW(&lines->context->arena, char, lines->capacity), old, lines->end);
        fw_release(&lines->context->arena, old);
    }
    char *fresh = lines->buffer + lines->end;
    size_t count = fread(fresh, 1, lines->capacity - 1 - lines->end, lines->file);
    lines->end += count;
    lines->key = fw_bytes_key(lines->key, fresh, count);
    if (ferror(lines->file))
        return fw_refuse_word(lines, NULL, "cannot read this file: %s", strerror(errno));
    make_plain(fresh - (fresh > lines->buffer), fresh + count);
    const char *nul = memchr(fresh, '\0', count);
    if (!nul)
        return count > 0;
    for (; fresh < nul; fresh++)
        lines->number += *fresh == '\n';
    return fw_refuse_word(lines, NULL,
                          "this is not plain text; unpack the file, or save it as UTF-8");
}

void fw_lines_start(fw_lines *lines, FILE *file, const char *path) {
    if (!lines->buffer)
        lines->buffer = FW_NEW(&lines->context->arena, char, lines->capacity = FIRST_CAPACITY);
    lines->file = file;
    lines->path = path;
    lines->start = lines->end = lines->number = 0;
    if (fseek(file, 0, SEEK_SET) != 0)
        fw_lines_fail(lines, NULL, "a trace cannot come through a pipe; save it as a file");
}

bool fw_next_line(fw_lines *lines) {
    char *end = NULL;
    lines->number++;
    while (!lines->failed &&
           !(end = memchr(lines->buffer + lines->start, '\n', lines->end - lines->start))) {
        if (refill(lines))
            continue;
        if (lines->end == 0 || lines->failed) {
            lines->number--;
            return false;
        }
        lines->buffer[lines->end++] = '\n';
    }
    if (!end)
        return false;
    *end = '\0';
    lines->line = lines->buffer + lines->start;
    lines->start = (size_t)(end + 1 - lines->buffer);
    /* Files that were joined have a byte-order mark on any line. */
    if (*lines->line == '\xef' && strncmp(lines->line, "\xef\xbb\xbf", 3) == 0)
        lines->line += 3;
    return true;
}

/* Returns the word's end. */
static const char *cut_word(const char *text, fw_word *word) {
    const char *digits = text + (*text == '-');
    const char *end = digits;
    uint64_t value = 0;
    for (; *end >= '0' && *end <= '9'; end++)
        value = 10 * value + (uint64_t)(*end - '0');
    if (end > digits && end - digits <= MOST_DIGITS && classes[(uint8_t)*end] != IN_WORD) {
        word->number = digits > text ? -(int64_t)value : (int64_t)value;
    } else {
        word->number = FW_NOT_WHOLE;
        while (classes[(uint8_t)*end] == IN_WORD)
            end++;
        end += classes[(uint8_t)*text] == MARK;
    }
    word->text = text;
    word->length = (int)(end - text);
    return end;
}

bool fw_split_line(fw_lines *lines) {
    size_t count = 0;
    for (const char *text = lines->line, *start = NULL; text != start; count++) {
        while (classes[(uint8_t)*text] == BLANK)
            text++;
        if (count == lines->words.capacity)
            lines->words.items = fw_grow(&lines->context->arena, lines->words.items,
                                         &lines->words.capacity, sizeof(fw_word));
        text = cut_word(start = text, &lines->words.items[count]);
    }
    lines->words.count = count;
    lines->word = lines->words.items;
    return count > 1;
}

bool fw_next_words(fw_lines *lines) {
    while (fw_next_line(lines))
        if (fw_split_line(lines))
            return true;
    return false;
}

size_t fw_column(const fw_lines *lines, const fw_word *word) {
    return word ? (size_t)(word->text - lines->line) + 1 : 1;
}

const char *fw_place_of(const fw_lines *lines, const fw_word *word) {
    return fw_format(&lines->context->arena, "%s:%zu:%zu", lines->path, FW_MAX(lines->number, 1),
                     fw_column(lines, word));
}

void fw_lines_fail(fw_lines *lines, const fw_word *word, const char *format, ...) {
    if (lines->failed)
        return;
    lines->failed = true;
    va_list arguments;
    va_start(arguments, format);
    fw_set_failure(lines->context, FW_BAD_INPUT, NULL, "%s",
                   fw_vformat(&lines->context->arena, format, arguments));
    va_end(arguments);
    lines->context->failure.place = fw_place_of(lines, word);
}

void fw_lines_expected(fw_lines *lines, const char *what) {
    if (lines->word->length)
        fw_lines_fail(lines, lines->word, "expected %s, not '%.*s'", what, FW_SHOWN(lines->word));
    else
        fw_lines_fail(lines, lines->word, "the line ends too soon; add %s", what);
}

uint32_t fw_word_among(const fw_word *word, const char *const *names) {
    for (uint32_t i = 0; names[i]; i++)
        if (fw_word_is(word, names[i]))
            return i;
    return FW_NONE;
}

uint64_t fw_word_key(const fw_word *word) {
    uint64_t key = 0;
    for (int i = 0; i < word->length; i++)
        key = fw_hash(key, (uint64_t)fw_lower(word->text[i]));
    return key;
}

/* NAN if it has none. */
static double value_of(const fw_word *word) {
    if (word->number != FW_NOT_WHOLE)
        return (double)word->number;
    char *end = NULL;
    double value = strtod(word->text, &end);
    return word->length && end == word->text + word->length && isfinite(value) ? value : NAN;
}

uint64_t fw_take_whole(fw_lines *lines, const char *what, uint64_t most) {
    if (lines->word->number >= 0 && (uint64_t)lines->word->number <= most)
        return (uint64_t)lines->word++->number;
    double value = value_of(lines->word);
    bool fits = value >= 0 && value <= (double)most && value == floor(value);
    if (!fits && !lines->failed)
        fw_lines_expected(lines,
                          fw_format(&lines->context->arena, "%s from 0 to %" PRIu64, what, most));
    fw_take(lines);
    return fits ? (uint64_t)value : 0;
}

double fw_take_real(fw_lines *lines, const char *what) {
    double value = value_of(lines->word);
    if (!(value >= 0))
        fw_lines_expected(lines, what);
    fw_take(lines);
    return value > 0 ? value : 0;
}

bool fw_end_line(fw_lines *lines) {
    if (lines->word->length)
        fw_lines_expected(lines, "the end of the line");
    return !lines->failed;
}
