/* Recognises a trace's format and calls its parser. It also has the helpers that the parsers
 * share. */
#include "workloads/traces/trace.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

bool fw_take_rank_count(fw_trace_reader *reader) {
    fw_lines *lines = &reader->lines;
    if (lines->word->number < 1 || lines->word->number > reader->most_ranks)
        fw_lines_expected(lines, fw_format(&lines->text.context->arena,
                                           "a number of ranks from 1 to %u", reader->most_ranks));
    else if ((uint64_t)lines->word->number > reader->processors)
        fw_lines_fail(lines, lines->word,
                      "%.*s ranks do not fit on this machine's %" PRIu64
                      " processors; use a larger machine",
                      FW_SHOWN(lines->word), reader->processors);
    else
        reader->trace->ranks = (uint32_t)fw_take(lines)->number;
    return fw_end_line(lines);
}

void fw_refuse_length(fw_trace_reader *reader, const fw_word *word) {
    fw_lines_fail(&reader->lines, word,
                  "this takes the trace past its limit of %" PRIu64
                  " actions, counted over all ranks and repeats; make it shorter",
                  reader->most_actions);
}

void fw_trace_notify(fw_trace_reader *reader, const fw_word *word, const char *text) {
    if (!reader->trace->notice.text)
        reader->trace->notice =
            (fw_remark){.key = "workload.file",
                        .text = text,
                        .place = fw_copy_text(reader->lasting, fw_place_of(&reader->lines, word))};
}

typedef void format_reader(fw_trace_reader *reader);

/* Chooses the parser from the first words of the file. */
static format_reader *format_of(const fw_word *first) {
    static const char *const own[] = {"flitwise-trace", "ranks",  "rank",
                                      "communicator",   "repeat", NULL};
    const fw_word *second = first + 1;
    if (fw_word_is(first, "num_ranks") || strncmp(first->text, "//", 2) == 0 ||
        strncmp(first->text, "/*", 2) == 0 ||
        (fw_word_is(first, "rank") && strchr(first->text, '{')))
        return fw_read_goal;
    if (fw_word_among(first, own) != FW_NONE)
        return fw_read_own_trace;
    if (first->number != FW_NOT_WHOLE && second->length &&
        strcspn(second->text, "./") >= (size_t)second->length)
        return fw_read_simgrid;
    return fw_read_simgrid_index;
}

static void count_bytes_read(void *file, fw_span *span) {
    fw_span_reach(span, (double)ftello(file));
}

static void read_text(fw_trace_reader *reader, FILE *file, const char *path) {
    fw_lines *lines = &reader->lines;
    if (!fw_next_words(lines)) {
        fw_lines_fail(lines, NULL, "this file has no actions; a trace starts with 'ranks 8'");
        return;
    }
    format_reader *read = format_of(lines->word);
    fw_reader_start_stream(&lines->text, file, path);
    struct stat about = {0};
    fstat(fileno(file), &about);
    FW_SPAN(span, &lines->text.context->arena, .activity = "reading the trace",
            .total = (double)about.st_size, .count = count_bytes_read, .state = file);
    read(reader);
}

/* Every file of an OTF2 archive starts with a 3 and a mark of its byte order. */
static bool is_otf2(FILE *file) {
    char start[2] = {0};
    return fread(start, 1, 2, file) == 2 && start[0] == 3 && (start[1] == 0x42 || start[1] == 0x23);
}

const fw_trace *fw_read_trace(fw_trace_reader *reader, FILE *file, const char *path) {
    fw_lines *lines = &reader->lines;
    reader->trace = FW_NEW(reader->lasting, fw_trace, 1);
    reader->trace->simgrid_version = reader->simgrid_version;
    bool is_archive = is_otf2(file);
    fw_reader_start_stream(&lines->text, file, path);
    if (is_archive)
        fw_read_otf2(reader);
    else
        read_text(reader, file, path);
    reader->trace->key = lines->text.key;
    return lines->text.failed ? NULL : reader->trace;
}
