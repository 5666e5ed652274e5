/* The files of a SimGrid trace: an index with one for each rank, or one for all of them. */
#include "workloads/traces/simgrid.h"

#include <ctype.h>
#include <errno.h>

typedef struct {
    const char *name, *place;
} entry;

static fw_simgrid begin(fw_trace_reader *reader, uint32_t ranks) {
    fw_arena *arena = &reader->lines.context->arena;
    reader->trace->ranks = ranks;
    return (fw_simgrid){reader,
                        &reader->lines,
                        fw_script_create(reader),
                        ranks,
                        .of = FW_NEW(arena, fw_simgrid_rank, ranks),
                        FW_NEW(arena, uint64_t, ranks)};
}

/* `owner` is the rank whose file this is, or FW_ANY. */
static void read_lines(fw_simgrid *s, uint32_t owner) {
    fw_lines *lines = s->lines;
    bool empty = true;
    for (; fw_next_words(lines); empty = false) {
        if (owner != FW_ANY && lines->word->number != owner)
            fw_lines_fail(lines, lines->word,
                          "the index has this file for rank %u, so each line must start with %u; "
                          "list the files in the order of their ranks",
                          owner, owner);
        s->rank = (uint32_t)fw_take_whole(lines, "a rank", s->ranks - 1);
        fw_simgrid_action(s);
    }
    if (empty)
        fw_lines_fail(lines, NULL, "this file has no actions; record the program again");
}

static void finish(fw_simgrid *s, const char *const *paths) {
    if (s->sends_to_nobody) {
        bool *hears_nobody = FW_NEW(s->reader->lasting, bool, s->ranks);
        for (uint32_t rank = 0; rank < s->ranks; rank++)
            hears_nobody[rank] = s->of[rank].unclaimed <= 0;
        s->script->hears_nobody = hears_nobody;
    }
    fw_script_finish(s->reader, paths,
                     "the likely cause is a communicator of fewer ranks, which SimGrid does not "
                     "record. Flitwise's own trace format keeps communicators");
}

/* A line cannot be understood without the number of ranks, so that takes a quick pass of its own.
 */
static uint32_t count_ranks(fw_trace_reader *reader) {
    fw_lines *lines = &reader->lines;
    FW_VECTOR(bool) seen = {0};
    while (fw_next_line(lines)) {
        const char *text = lines->line;
        while (*text == ' ' || *text == '\t')
            text++;
        if (!isdigit((unsigned char)*text))
            continue;
        size_t rank = 0;
        for (; *text >= '0' && *text <= '9' && rank < reader->most_ranks; text++)
            rank = 10 * rank + (size_t)(*text - '0');
        if (rank >= reader->most_ranks)
            return fw_refuse_word(lines, NULL, "this rank is too high; a trace may have %u ranks",
                                  reader->most_ranks);
        while (seen.count <= rank)
            FW_PUSH(&lines->context->arena, seen, false);
        seen.items[rank] = true;
    }
    lines->number = 1;
    for (size_t rank = 0; rank < seen.count; rank++)
        if (!seen.items[rank])
            fw_lines_fail(lines, NULL,
                          "this file has lines for rank %zu and none for rank %zu; give the index "
                          "that lists every rank's file, or add '%zu init'",
                          seen.count - 1, rank, rank);
    return (uint32_t)seen.count;
}

void fw_read_simgrid(fw_trace_reader *reader) {
    uint32_t ranks = count_ranks(reader);
    fw_simgrid s = begin(reader, FW_MAX(ranks, 1));
    fw_lines_start(&reader->lines, reader->lines.file, reader->lines.path);
    read_lines(&s, FW_ANY);
    finish(&s, NULL);
}

/* Starts on the entry's file, which the caller closes. */
static FILE *open_entry(fw_trace_reader *reader, const char *index, entry e, bool first) {
    fw_lines *lines = &reader->lines;
    const char *slash = strrchr(index, '/');
    const char *path =
        fw_format(&lines->context->arena, "%.*s%s",
                  slash && *e.name != '/' ? (int)(slash + 1 - index) : 0, index, e.name);
    FILE *file = reader->open(path);
    if (!file && errno == ENOENT)
        file = reader->open(path = e.name);
    if (file) {
        fw_lines_start(lines, file, path);
        return file;
    }
    fw_lines_fail(lines, NULL,
                  "cannot read '%.200s', beside this index or from the working directory: %s%s",
                  e.name, strerror(errno),
                  first ? ". If this is no index: a trace starts with 'ranks 8', with GOAL's "
                          "'num_ranks 8' or with SimGrid's '0 init'"
                        : "");
    lines->context->failure.place = e.place;
    return NULL;
}

void fw_read_simgrid_index(fw_trace_reader *reader) {
    fw_lines *lines = &reader->lines;
    fw_arena *arena = &lines->context->arena;
    const char *index = lines->path;
    FW_VECTOR(entry) entries = {0};
    while (entries.count <= reader->most_ranks && fw_next_words(lines)) {
        const char *name = lines->word->text;
        size_t length = strlen(name);
        while (length > 1 && isspace((unsigned char)name[length - 1]))
            length--;
        FW_PUSH(
            arena, entries,
            (entry){fw_format(arena, "%.*s", (int)length, name), fw_place_of(lines, lines->word)});
    }
    if (entries.count > reader->most_ranks)
        fw_lines_fail(lines, NULL, "an index may list %u files; is this one?", reader->most_ranks);
    fw_simgrid s = entries.count > 1 ? begin(reader, (uint32_t)entries.count) : (fw_simgrid){0};
    const char **paths = FW_NEW(arena, const char *, entries.count);
    for (uint32_t rank = 0; rank < entries.count && !lines->failed; rank++) {
        FILE *file = open_entry(reader, index, entries.items[rank], rank == 0);
        if (!file)
            return;
        paths[rank] = lines->path;
        if (s.script)
            read_lines(&s, rank);
        else
            fw_read_simgrid(reader);
        fclose(file);
    }
    if (s.script)
        finish(&s, paths);
}
