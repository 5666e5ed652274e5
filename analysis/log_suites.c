/* The tables of the OSU Micro-Benchmarks and the Intel MPI Benchmarks: a title, a heading, and rows
 * by rising size. */
#include "analysis/log_parts.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NO_COLUMN = FW_LOG_WORDS - 1, NAME_SIZE = 96 };

typedef struct {
    const char *tool;        /* NULL before the first title */
    char subject[NAME_SIZE]; /* the title, less the words that all have */
    const char *variant;     /* what else keeps tables of one subject apart */
    uint32_t ranks, pairs;
} title;

typedef struct {
    bool open;
    uint64_t label;
    size_t size, time, rate, message_rate; /* columns */
    double messages;                       /* that move in the time */
    double parts;                          /* that a row's size is split into */
    double megabyte;
    size_t words; /* in the rows so far */
    int decimals; /* of their times or rates */
    double last_size;
} layout;

typedef struct {
    fw_log_reader *reader;
    const fw_log_line *line;
    title title;
    layout layout;
    char name[2 * NAME_SIZE];
    const char *launched; /* the collective on the last command line */
    uint32_t launched_ranks;
} suite;

static uint32_t count_in(const char *text) {
    const char *rest = NULL;
    double count = fw_log_parse(text + strspn(text, " =:"), &rest).value;
    return count >= 1 && count <= UINT32_MAX ? (uint32_t)count : 0;
}

static uint32_t count_after(const fw_log_line *line, const char *text) {
    const char *at = strstr(line->lower, text);
    return at ? count_in(at + strlen(text)) : 0;
}

/* The number of an option such as "-n 4", "-n4" or "--ntasks=4", before `end`. */
static double option(const char *text, const char *end, const char *const *names) {
    for (; *names; names++)
        for (const char *at = text; (at = strstr(at, *names)) && at < end; at++)
            if (count_in(at + strlen(*names)))
                return count_in(at + strlen(*names));
    return 0;
}

/* OSU does not print its ranks. They are believed only of a command that names the benchmark. */
static void read_command(suite *s) {
    const char *text = s->line->text;
    const char *program = NULL;
    for (const char *at = text; (at = strstr(at, "osu_")); at++)
        program = at;
    if (!program)
        return;
    char word[NAME_SIZE];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(program + 4, " \t.\"';"), program + 4);
    double ranks = option(
        text, program, (const char *const[]){" -n", " -np", " --np", " --ntasks", " --nrs", NULL});
    if (strstr(text, "jsrun"))
        ranks *=
            fmax(1, option(text, program, (const char *const[]){" -a", " --tasks_per_rs", NULL}));
    if (ranks == 0)
        ranks = option(text, program, (const char *const[]){" -N", " --nodes", NULL}) *
                option(text, program,
                       (const char *const[]){" --ntasks-per-node", " --tasks-per-node", NULL});
    if (ranks == 0 || ranks > UINT32_MAX)
        return;
    s->launched = fw_log_collective(word);
    s->launched_ranks = (uint32_t)ranks;
}

static void read_title(suite *s, const char *tool, size_t first) {
    s->title = (title){tool, .variant = ""};
    s->layout.open = false;
    char *subject = s->title.subject;
    for (size_t i = first; i < s->line->count && strcmp(s->line->words[i], "test") != 0; i++) {
        const char *word = s->line->words[i];
        size_t length = strlen(subject);
        if (!fw_log_among(word, " mpi personalized exchange ") || *tool == 'I')
            if (strncmp(word, "mpi-", 4) != 0)
                snprintf(subject + length, NAME_SIZE - length, "%s%s", length ? " " : "", word);
    }
    char *ending = strstr(subject, " latency");
    if (ending && !ending[strlen(" latency")]) {
        *ending = 0;
        if (!fw_log_collective(subject))
            *ending = ' ';
    }
    if (s->launched && s->launched == fw_log_collective(subject))
        s->title.ranks = s->launched_ranks;
    s->launched = NULL;
}

/* The lines between a title and its heading. */
static void read_detail(suite *s) {
    const char *text = s->line->lower;
    title *t = &s->title;
    if (count_after(s->line, "#processes"))
        t->ranks = count_after(s->line, "#processes");
    if (strstr(text, " groups of "))
        t->ranks = (uint32_t)fmin(
            (double)count_after(s->line, "(") * count_after(s->line, " groups of "), UINT32_MAX);
    if (count_after(s->line, "[ pairs"))
        t->pairs = count_after(s->line, "[ pairs");
    if (strstr(text, "mode: non-aggregate"))
        t->variant = ", non-aggregate";
    const char *receiver = strstr(text, "and receive buffer on ");
    if (receiver) {
        static const char *const variants[2][2] = {{"", ", host to device"},
                                                   {", device to host", ", device to device"}};
        t->variant = variants[!strstr(text, "send buffer on host")][!strstr(receiver, "on host")];
    }
}

static fw_log_kind name_table(suite *s) {
    const title *t = &s->title;
    const char *name = fw_log_collective(t->subject);
    bool is_many = strcmp(t->subject, "uniband") == 0 || strstr(t->subject, "multiple bandwidth");
    uint32_t pairs = t->pairs ? t->pairs : t->ranks / 2;
    fw_log_kind kind = name ? FW_LOG_COLLECTIVE : FW_LOG_OTHER;
    if (strcmp(t->subject, "latency") == 0 || strcmp(t->subject, "pingpong") == 0) {
        kind = FW_LOG_PING_PONG;
        name = "ping-pong";
    } else if (strcmp(t->subject, "bandwidth") == 0 || (is_many && pairs == 1)) {
        kind = FW_LOG_STREAM;
        name = "stream";
    } else if (name && strcmp(name, "reduce-scatter") == 0) {
        /* The suites give the whole vector, where a size is otherwise one rank's part. */
        s->layout.parts = FW_MAX(t->ranks, 1);
        kind = t->ranks ? kind : FW_LOG_OTHER;
        name = t->ranks ? name : "reduce-scatter of unknown ranks";
    }
    if (is_many && pairs > 1)
        snprintf(s->name, sizeof s->name, "stream of %u pairs%s", pairs, t->variant);
    else
        snprintf(s->name, sizeof s->name, "%s%s", name ? name : t->subject,
                 kind == FW_LOG_COLLECTIVE ? "" : t->variant);
    return kind;
}

/* The column of the first of these names that the heading has. */
static size_t column_of(const fw_log_line *line, const char *const *names) {
    for (; *names; names++)
        for (size_t i = 0; i < line->count; i++)
            if (strcmp(line->words[i], *names) == 0)
                return i;
    return NO_COLUMN;
}
#define COLUMN(line, ...) column_of(line, (const char *const[]){__VA_ARGS__, NULL})

static bool read_imb_heading(const suite *s, layout *l) {
    if (COLUMN(s->line, "#repetitions") == NO_COLUMN)
        return false;
    l->size = COLUMN(s->line, "#bytes");
    l->time = COLUMN(s->line, "t[usec]", "t_avg[usec]", "t_pure[usec]");
    l->rate = l->time == NO_COLUMN ? COLUMN(s->line, "mbytes/sec") : NO_COLUMN;
    l->message_rate = COLUMN(s->line, "msg/sec");
    l->messages = strcmp(s->title.subject, "sendrecv") == 0   ? 2
                  : strcmp(s->title.subject, "exchange") == 0 ? 4
                                                              : 1;
    return l->time != NO_COLUMN || l->rate != NO_COLUMN;
}

/* Its names hold spaces, but the figure that matters always comes first. */
static bool read_osu_heading(const suite *s, layout *l) {
    const char *text = s->line->lower + strspn(s->line->lower, "# \t");
    bool has_size = strncmp(text, "size", 4) == 0;
    const char *time = strstr(text, "(us)");
    const char *rate = strstr(text, "mb/s");
    if (!(time || rate) || !(has_size || strstr(s->title.subject, "barrier")))
        return false;
    l->size = has_size ? 0 : NO_COLUMN;
    *(rate && (!time || rate < time) ? &l->rate : &l->time) = has_size;
    l->message_rate = l->rate != NO_COLUMN && strstr(text, "messages/s") ? 2 : NO_COLUMN;
    return true;
}

static bool read_heading(suite *s) {
    layout l = {true, s->line->label, NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN, 1, 1, 1e6};
    if (!(*s->title.tool == 'I' ? read_imb_heading(s, &l) : read_osu_heading(s, &l)))
        return false;
    s->layout = l;
    fw_log_kind kind = name_table(s);
    fw_log_table(s->reader, s->title.tool, kind, s->name,
                 s->title.pairs ? 2 * s->title.pairs : s->title.ranks);
    return true;
}

/* The rate of messages has more digits at small sizes. It also shows whether a megabyte is 2^20
 * bytes, as in older IMBs. */
static double time_from_rate(suite *s, double bytes, fw_log_number rate) {
    layout *l = &s->layout;
    fw_log_number messages = fw_log_parse(s->line->words[l->message_rate], NULL);
    if (messages.value > 200 * messages.error && rate.value > 200 * rate.error)
        l->megabyte = bytes * messages.value / rate.value > 1.024e6 ? 0x1p20 : 1e6;
    if (messages.value * rate.error > rate.value * messages.error)
        return 1e6 / messages.value;
    return rate.value > 0 ? 1e6 * bytes / (rate.value * l->megabyte) : NAN;
}

/* FW_ROW_FAULTS if it has none. */
static fw_row_fault fault_of(const suite *s, double bytes, fw_log_number figure) {
    const fw_log_line *line = s->line;
    const layout *l = &s->layout;
    if (isnan(figure.value) || !figure.decimals || figure.decimals < l->decimals ||
        (line->unended && line->count < l->words))
        return line->unended ? FW_ROW_CUT : FW_ROW_UNREADABLE;
    if (COLUMN(line, "fail", "failed") != NO_COLUMN)
        return FW_ROW_INVALID;
    return bytes < l->last_size ? FW_ROW_STRAY : FW_ROW_FAULTS;
}

static void read_row(suite *s) {
    const fw_log_line *line = s->line;
    layout *l = &s->layout;
    double bytes = l->size == NO_COLUMN ? 0 : fw_log_whole(line->words[l->size]);
    size_t column = FW_MIN(l->time, l->rate);
    fw_log_number figure = fw_log_parse(line->words[column], NULL);
    if (isnan(bytes))
        return;
    /* IMB may add "time-out" to a whole row, when it is the next size that would be too slow. */
    bool gave_up = strstr(line->lower, "time-out") || strstr(line->lower, "out-of-mem") ||
                   strstr(line->lower, "int-overflow");
    if (gave_up && isnan(figure.value)) {
        fw_log_leave_out(s->reader, FW_ROW_FAILED);
        return;
    }
    size_t numbers = 0;
    while (!isnan(fw_log_parse(line->words[numbers], NULL).value))
        numbers++;
    bool has_shape = numbers > column && (gave_up || numbers == line->count ||
                                          fw_log_among(line->words[numbers], " pass fail failed "));
    has_shape &= !l->words || gave_up || line->count == l->words;
    bool is_due = l->words && bytes > 0 && bytes == 2 * l->last_size;
    if (!(has_shape && figure.decimals) && !is_due && !(line->unended && bytes > l->last_size))
        return;
    fw_row_fault fault = fault_of(s, bytes, figure);
    if (fault != FW_ROW_STRAY)
        l->last_size = is_due && !has_shape && !figure.decimals ? l->last_size : bytes;
    if (fault != FW_ROW_FAULTS) {
        fw_log_leave_out(s->reader, fault);
        return;
    }
    l->words = l->words ? l->words : line->count;
    l->decimals = figure.decimals;
    l->open = l->size != NO_COLUMN;
    /* A collective with nothing to move returns at once. */
    if ((l->open && bytes == 0 && s->reader->table.kind == FW_LOG_COLLECTIVE) ||
        fmod(bytes, l->parts) != 0)
        return;
    fw_log_row(s->reader, bytes / l->parts,
               column == l->time ? figure.value / l->messages : time_from_rate(s, bytes, figure));
}

void fw_log_read_suites(fw_log_reader *reader) {
    suite s = {reader, &reader->line};
    const fw_log_line *line = s.line;
    for (fw_log_start(&reader->line, reader->file); fw_log_next(&reader->line);) {
        size_t first = strcmp(line->words[0], "#") == 0;
        const char *word = line->words[first] + (*line->words[first] == '#');
        if (strcmp(word, "osu") == 0 && COLUMN(line, "test") != NO_COLUMN) {
            read_title(&s, "OSU", first + 1);
        } else if (strcmp(word, "benchmarking") == 0 && line->count == first + 2 &&
                   (*line->text == '#' || fw_log_collective(line->words[1]))) {
            read_title(&s, "IMB", first + 1);
        } else if (!s.title.tool || !read_heading(&s)) {
            read_command(&s);
            if (*line->text == '#')
                read_detail(&s);
            else if (s.layout.open && line->label == s.layout.label)
                read_row(&s);
        }
    }
}
