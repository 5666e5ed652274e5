/* Parses the structure of Flitwise's own trace format: its heading, communicators, sections of
 * ranks, and repeats. */
#include "workloads/traces/own.h"

#include <ctype.h>
#include <stdlib.h>

enum { DEEPEST = 64, MEMBERS_PER_RANK = 16 };

/* Once repeats and sections have added so many actions, the rest of the file is checked before any
 * more are made. */
#define MANY_COPIES 1e6

typedef struct {
    uint32_t first, last;
} range;

/* The ranks that a `rank` line names, as a slice of the vector of ranges. */
typedef struct {
    size_t first, end;
    double ranks;
} section;

/* A statement, or a repeat of the steps up to `end`. */
typedef struct {
    fw_statement statement;
    section section;
    size_t first_size, end;
    uint64_t times;
} step;

typedef struct fw_expansion {
    FW_VECTOR(range) ranges;
    section section;
    FW_VECTOR(step) steps; /* since the outermost open repeat */
    struct {
        size_t step;
        double times; /* multiplied by the counts of the enclosing repeats */
    } open[DEEPEST + 1];
    size_t depth;
    double actions, copies;
    bool is_checked, only_counts;
} expansion;

static void refuse_at(fw_own_reader *o, size_t line, size_t column, const char *text) {
    fw_lines_fail_at(o->lines,
                     fw_format(o->scratch, "%s:%zu:%zu", o->lines->text.path, line, column), text);
}

static void add_for_rank(fw_own_reader *o, const step *s, uint32_t rank) {
    fw_action a = s->statement.action;
    const fw_group *group = &o->script->communicators.items[a.communicator].group;
    const uint64_t *sizes = a.size_count ? o->sizes.items + s->first_size : NULL;
    uint32_t place = fw_own_place(o, a.communicator, rank);
    if (place == FW_NONE) {
        refuse_at(o, a.line, a.column,
                  fw_format(o->scratch,
                            "this line is also for rank %u, which is not in its communicator; put "
                            "it under a 'rank' line that has only members",
                            rank));
        return;
    }
    if (s->statement.is_relative)
        a.peer = fw_group_rank(group, (uint32_t)((place + a.peer) % group->size));
    if (a.kind == FW_DO_COLLECTIVE)
        a.tag = place;
    if (sizes && fw_has_root((fw_collective)a.collective) && place != a.peer) {
        a.amount = sizes[place];
        a.size_count = 0;
    }
    fw_script_add(o->script, rank, &a, sizes);
}

static void expand(fw_own_reader *o, size_t first, size_t end) {
    const expansion *e = o->expansion;
    for (size_t i = first; i < end; i = e->steps.items[i].end) {
        const step *s = &e->steps.items[i];
        for (uint64_t time = 0; time < s->times && !o->lines->text.failed; time++)
            expand(o, i + 1, s->end);
        for (size_t r = s->section.first; r < s->section.end; r++)
            for (uint32_t rank = e->ranges.items[r].first;
                 rank <= e->ranges.items[r].last && !o->lines->text.failed; rank++)
                add_for_rank(o, s, rank);
    }
}

static void flush(fw_own_reader *o) {
    expansion *e = o->expansion;
    if (e->depth)
        return;
    if (!e->only_counts && !o->lines->text.failed)
        expand(o, 0, e->steps.count);
    e->steps.count = o->sizes.count = 0;
}

static void count_actions(fw_own_reader *o, double written, double copies) {
    expansion *e = o->expansion;
    e->actions += written * copies;
    e->copies += written * (copies - 1);
    e->only_counts |= e->copies > MANY_COPIES && !e->is_checked;
    if (e->actions > (double)o->reader->most_actions)
        fw_refuse_length(o->reader, o->lines->words.items);
}

void fw_own_add(fw_own_reader *o, const fw_statement *statement) {
    expansion *e = o->expansion;
    size_t sizes = statement->action.size_count;
    count_actions(o, 1 + (double)sizes, e->open[e->depth].times * e->section.ranks);
    FW_PUSH(o->scratch, e->steps,
            (step){.statement = *statement,
                   .section = e->section,
                   .first_size = o->sizes.count - sizes,
                   .end = e->steps.count + 1});
    flush(o);
}

/* Each pass counts as an action, or empty repeats could take for ever. */
static void read_repeat(fw_own_reader *o) {
    expansion *e = o->expansion;
    uint64_t times = fw_take_whole(o->lines, "a number of times", o->reader->most_actions);
    if (e->depth == DEEPEST) {
        fw_lines_fail(o->lines, o->lines->words.items, "repeats may be only %d deep", DEEPEST);
        return;
    }
    e->depth++;
    e->open[e->depth].step = e->steps.count;
    e->open[e->depth].times = e->open[e->depth - 1].times * (double)times;
    count_actions(o, 1, e->open[e->depth].times);
    fw_statement where = {
        .action = {{.line = o->lines->text.number,
                    .column = fw_column_of_word(o->lines, o->lines->words.items)}}};
    FW_PUSH(o->scratch, e->steps, (step){.statement = where, .times = times});
}

static void read_end(fw_own_reader *o) {
    expansion *e = o->expansion;
    if (!e->depth) {
        fw_lines_fail(o->lines, o->lines->words.items, "there is no repeat to end; remove this");
        return;
    }
    e->steps.items[e->open[e->depth--].step].end = e->steps.count;
    flush(o);
}

static range take_range(fw_own_reader *o) {
    const fw_word *word = o->lines->word;
    uint32_t ranks = o->reader->trace->ranks;
    if (fw_take_if(o->lines, "all"))
        return (range){0, ranks - 1};
    char *end = NULL;
    uint64_t first = strtoull(word->text, &end, 10);
    uint64_t last =
        *end == '-' && isdigit((unsigned char)end[1]) ? strtoull(end + 1, &end, 10) : first;
    if (isdigit((unsigned char)*word->text) && end == word->text + word->length && first <= last &&
        last < ranks && fw_take(o->lines))
        return (range){(uint32_t)first, (uint32_t)last};
    fw_lines_expected(o->lines,
                      fw_format(o->scratch, "a rank from 0 to %u, a range such as 0-%u, or 'all'",
                                ranks - 1, ranks - 1));
    return (range){0};
}

static void read_section(fw_own_reader *o) {
    expansion *e = o->expansion;
    e->ranges.count = e->depth ? e->ranges.count : 0;
    e->section = (section){.first = e->ranges.count};
    do {
        const fw_word *word = o->lines->word;
        range r = take_range(o);
        if (e->section.ranks > 0 && r.first <= e->ranges.items[e->ranges.count - 1].last)
            fw_lines_fail(o->lines, word, "list these ranks in rising order, and each once");
        FW_PUSH(o->scratch, e->ranges, r);
        e->section.ranks += r.last - r.first + 1;
    } while (o->lines->word->length && !o->lines->text.failed);
    e->section.end = e->ranges.count;
}

static void read_communicator(fw_own_reader *o) {
    fw_lines *lines = o->lines;
    if (!isalpha((unsigned char)*lines->word->text))
        fw_lines_expected(lines, "a name that starts with a letter");
    const fw_word *name = fw_take(lines);
    uint32_t *known = fw_map_entry(o->scratch, &o->communicators, fw_word_key(name));
    if (*known != FW_NONE)
        fw_lines_fail(lines, name, "there is already a communicator '%.*s'; use another name",
                      FW_SHOWN(name));
    uint32_t index = *known = (uint32_t)o->script->communicators.count;
    FW_VECTOR(uint32_t) members = {0};
    size_t most = (size_t)MEMBERS_PER_RANK * o->reader->most_ranks;
    do {
        const fw_word *word = lines->word;
        range r = take_range(o);
        if (o->places.count + r.last - r.first >= most)
            fw_lines_fail(lines, word, "communicators may have %zu members in all; use fewer",
                          most);
        for (uint32_t rank = r.first; rank <= r.last && !lines->text.failed; rank++) {
            uint32_t *place = fw_map_entry(o->scratch, &o->places, fw_pair_key(index, rank));
            if (*place != FW_NONE)
                fw_lines_fail(lines, word, "rank %u is already a member; list it once", rank);
            *place = (uint32_t)members.count;
            FW_PUSH(o->reader->lasting, members, rank);
        }
    } while (lines->word->length && !lines->text.failed);
    fw_script_add_communicator(
        o->script, (fw_group){.size = (uint32_t)members.count, .members = members.items});
}

/* The recorder writes "# not recorded: 4 x MPI_File_read" for each kind of call that it has left
 * out. A few, which only release 1.0 left out, lose no traffic: a cancelled transfer moved nothing,
 * and the calls on a communicator that is not recorded have lines of their own. */
static void read_comment(fw_trace_reader *reader, fw_text *lacks) {
    static const char *const harmless[] = {"mpi_cancel", "mpi_comm_idup", "mpi_intercomm_create",
                                           NULL};
    fw_lines *lines = &reader->lines;
    char *mark = strchr(lines->text.line, '#');
    if (!mark)
        return;
    *mark = ' ';
    fw_split_line(lines);
    if (!fw_take_if(lines, "not") || !fw_take_if(lines, "recorded") || !fw_take_if(lines, ":"))
        return;
    const fw_word *count = fw_take(lines);
    if (count->number < 1 || !fw_take_if(lines, "x") ||
        fw_word_among(lines->word, harmless) != FW_NONE)
        return;
    if (!lacks->count)
        reader->trace->lacks_place = fw_copy_text(reader->lasting, fw_place_of(lines, NULL));
    fw_append(reader->lasting, lacks, "%s%.100s", lacks->count ? ", " : "", count->text);
    reader->trace->lacks = lacks->items;
}

/* Reads lines until one has words, and reads the comments on the way. */
static bool next_words(fw_trace_reader *reader, fw_text *lacks) {
    while (fw_read_line(&reader->lines.text)) {
        if (fw_split_line(&reader->lines))
            return true;
        read_comment(reader, lacks);
    }
    return false;
}

static bool read_heading(fw_trace_reader *reader, fw_text *lacks) {
    fw_lines *lines = &reader->lines;
    if (!next_words(reader, lacks))
        return false;
    if (fw_take_if(lines, "flitwise-trace")) {
        if (!fw_take_if(lines, "1"))
            fw_lines_expected(lines, "1, the only version of the format that this Flitwise reads");
        if (!fw_end_line(lines) || !next_words(reader, lacks))
            return fw_refuse_word(lines, NULL,
                                  "the file ends too soon; add a line such as 'ranks 8'");
    }
    if (!fw_take_if(lines, "ranks"))
        fw_lines_expected(lines, "the number of ranks first, as in 'ranks 8'");
    return fw_take_rank_count(reader);
}

static void read_threads(fw_own_reader *o) {
    if (o->expansion->actions > 0)
        fw_lines_fail(o->lines, o->lines->words.items, "'threads' must come before all actions");
    o->has_threads = true;
}

static void read_line(fw_own_reader *o) {
    fw_lines *lines = o->lines;
    if (fw_take_if(lines, "rank"))
        read_section(o);
    else if (fw_take_if(lines, "repeat"))
        read_repeat(o);
    else if (fw_take_if(lines, "end"))
        read_end(o);
    else if (fw_take_if(lines, "communicator"))
        read_communicator(o);
    else if (fw_take_if(lines, "threads"))
        read_threads(o);
    else if (!fw_own_action(o))
        fw_lines_expected(lines,
                          "rank, communicator, repeat, end, or an action such as compute, send, "
                          "recv, isend, irecv, wait, barrier, broadcast or allreduce");
    fw_end_line(lines);
}

/* Reads the file. Returns false if it is valid, but its actions were only counted, so that it must
 * be read again. */
static bool read_file(fw_trace_reader *reader, bool is_checked) {
    fw_lines *lines = &reader->lines;
    fw_text lacks = {0};
    if (!read_heading(reader, &lacks))
        return true;
    uint32_t ranks = reader->trace->ranks;
    expansion e = {.section = {.first = 0, .end = 1, .ranks = ranks},
                   .open[0].times = 1,
                   .is_checked = is_checked};
    fw_own_reader o = {.reader = reader,
                       .lines = lines,
                       .scratch = &lines->text.context->arena,
                       .script = fw_script_create(reader),
                       .expansion = &e};
    FW_PUSH(o.scratch, e.ranges, (range){0, ranks - 1});
    while (next_words(reader, &lacks))
        read_line(&o);
    if (e.depth) {
        const fw_action *repeat = &e.steps.items[e.open[e.depth].step].statement.action;
        refuse_at(&o, repeat->line, repeat->column, "this repeat never ends; add 'end'");
    }
    for (size_t i = 0; i < o.names.count; i++)
        if (!o.names.items[i].started)
            refuse_at(&o, o.names.items[i].line, o.names.items[i].column,
                      "no transfer has this request; give one the same name with request=");
    if (!e.only_counts)
        fw_script_finish(reader, NULL,
                         "the ranks of a communicator must make the same calls, in the same order");
    return lines->text.failed || !e.only_counts;
}

void fw_read_own_trace(fw_trace_reader *reader) {
    if (read_file(reader, false))
        return;
    *reader->trace = (fw_trace){.simgrid_version = reader->simgrid_version};
    fw_reader_start_stream(&reader->lines.text, reader->lines.text.stream, reader->lines.text.path);
    read_file(reader, true);
}
