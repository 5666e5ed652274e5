/* Plain columns of sizes and times, as a script or a spreadsheet writes them. */
#include "analysis/log_parts.h"

#include "model/base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MOST_FIELDS = 32, UNIT_SIZE = 32, ONE_OR_MORE = ' ', TWO_OR_MORE = '\n', BY_MEANING = 0 };

typedef enum { UNKNOWN, SIZE, TIME, RATE } role;

typedef struct {
    role role;
    double scale; /* to bytes, microseconds or bytes a microsecond; zero if no unit is given */
    bool is_round_trip, is_extreme;
} meaning;

typedef struct {
    char text[2 * FW_LOG_WIDTH];
    char *items[MOST_FIELDS];
    size_t count;
    char separator;
} fields;

typedef struct {
    fw_log_reader *reader;
    char heading[FW_LOG_WIDTH]; /* the last line since a row that may be one */
    const char *subject;        /* the benchmark that a title has named */
    size_t columns, size, figure;
    meaning of_size, of_figure;
    double last_bytes;
    fw_log_number last_size, last;
} plain;

static meaning unit_of(const char *word) {
    static const struct {
        const char *words;
        meaning meaning;
    } units[] = {
        {" k kb kib kbyte kbytes ", {SIZE, 0x1p10}},
        {" m mb mib mbyte mbytes ", {SIZE, 0x1p20}},
        {" g gb gib gbyte gbytes ", {SIZE, 0x1p30}},
        {" seconds second secs ", {TIME, 1e6}},
        {" milliseconds millisecond msecs millis ", {TIME, 1e3}},
        {" microseconds microsecond usecs micros microsec \u00b5sec \xb5s ", {TIME, 1}},
        {" nanoseconds nanosecond nsecs nanos ", {TIME, 1e-3}},
    };
    char text[UNIT_SIZE + 2] = "1 ";
    size_t length = strlen(word);
    if (!length || length >= UNIT_SIZE)
        return (meaning){0};
    for (size_t i = 0; i < length; i++)
        text[2 + i] = (char)tolower((unsigned char)word[i]);
    for (size_t i = 0; i < FW_COUNT_OF(units); i++)
        if (fw_log_among(text + 2, units[i].words))
            return units[i].meaning;
    const char *per = strstr(text, "/sec");
    memcpy(text + 2, word, length);
    if (per)
        text[per - text + 2] = 0;
    fw_quantity q;
    if (fw_quantity_parse(text, &q))
        return (meaning){0};
    return q.unit == FW_BYTES              ? (meaning){SIZE, q.value}
           : q.unit == FW_PICOSECONDS      ? (meaning){TIME, q.value / 1e6}
           : q.unit == FW_BYTES_PER_SECOND ? (meaning){RATE, q.value / 1e6}
                                           : (meaning){0};
}

static role role_named(const char *word) {
    return fw_log_among(word, " size sizes length len n msgsize nbytes ")             ? SIZE
           : fw_log_among(word, " time times t latency lat half rtt trip roundtrip ") ? TIME
           : fw_log_among(word, " rate bandwidth bw throughput ")                     ? RATE
                                                                                      : UNKNOWN;
}

/* What the words of a column's name say. A unit outweighs a name, and a figure a size. */
static meaning meaning_of(const char *name) {
    char copy[FW_LOG_WIDTH];
    snprintf(copy, sizeof copy, "%s", name);
    meaning m = {0};
    bool round = false;
    bool half = false;
    bool extreme = false;
    char *rest = NULL;
    const char *const breaks = " \t#\"'()[]{}<>_-.,;:=";
    for (char *word = strtok_r(copy, breaks, &rest); word; word = strtok_r(NULL, breaks, &rest)) {
        char *slash = strchr(word, '/');
        meaning unit = strlen(word) == 1 && !strchr("sB", *word) ? (meaning){0} : unit_of(word);
        if (!unit.role && slash) {
            unit = unit_of(slash + 1);
            unit = unit.role == TIME && !strncasecmp(word, "m", 1) ? (meaning){0} : unit;
            half |= slash[1] == '2';
            *slash = 0;
        }
        for (char *c = word; *c; c++)
            *c = (char)tolower((unsigned char)*c);
        role named = role_named(word);
        round |= fw_log_among(word, " rtt trip roundtrip ");
        half |= fw_log_among(word, " half ");
        extreme |= fw_log_among(word, " min max std stddev sd error ");
        if (unit.role && (unit.role > SIZE || m.role <= SIZE))
            m = unit;
        else if (m.role <= SIZE && named > m.role)
            m = (meaning){named};
    }
    return (meaning){m.role, m.scale, round && !half, extreme};
}

/* Whether a word, after blanks, is more of the field before it. */
static bool goes_on(const char *field, const char *at, char separator) {
    char word[UNIT_SIZE];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(at, " \t"), at);
    if (separator == TWO_OR_MORE)
        return at[-1] == ' ' && at[-2] != ' ';
    if (separator == ONE_OR_MORE)
        return *word == '(' || *word == '[' ||
               (isdigit((unsigned char)*field) && unit_of(word).role);
    role before = meaning_of(field).role;
    role now = meaning_of(word).role;
    return !before || !now || now == before;
}

static void split(const char *text, char separator, fields *f) {
    bool by_blanks = !separator || !strchr(",;\t|", separator);
    bool quoted = false;
    char *out = f->text;
    f->separator = separator;
    f->count = 0;
    for (text += strspn(text, "#%| \t"); *text && f->count < MOST_FIELDS; *out++ = 0) {
        char *field = f->items[f->count++] = out;
        for (; *text; text++) {
            *out = 0;
            if (!quoted && !by_blanks && *text == separator)
                break;
            if (!quoted && by_blanks && isblank((unsigned char)*text) &&
                !isblank((unsigned char)text[1]) && !goes_on(field, text + 1, separator))
                break;
            quoted ^= *text == '"';
            if (*text != '"' && (out > field || !isblank((unsigned char)*text)))
                *out++ = *text;
        }
        while (out > field && isblank((unsigned char)out[-1]))
            out--;
        text += *text != 0;
    }
}

/* A number, with any unit of its own. Spaces group thousands, and so do commas in a size or before
 * a point. */
static fw_log_number read_field(const char *field, bool is_size, meaning *unit) {
    char text[2 * UNIT_SIZE] = {0};
    size_t length = 0;
    for (const char *c = field; *c; c++) {
        if (length + 1 == sizeof text)
            return (fw_log_number){NAN};
        bool may_group = *c == ' ' || (*c == ',' && (is_size || strchr(c, '.')));
        if (!may_group || strspn(c + 1, "0123456789") != 3)
            text[length++] = *c;
    }
    const char *rest = NULL;
    fw_log_number number = fw_log_parse(text, &rest);
    rest += strspn(rest, " ");
    *unit = isnan(number.value) ? (meaning){0} : unit_of(rest);
    return *rest && !unit->role ? (fw_log_number){NAN} : number;
}

static bool split_row(const char *text, fields *f) {
    meaning unit;
    const char *start = text + strspn(text, "\"|. ");
    for (const char *separator = ";|\t ,"; isdigit((unsigned char)*start) && *separator;
         separator++) {
        split(text, *separator, f);
        if (f->count > 1 && !isnan(read_field(f->items[0], true, &unit).value) &&
            !isnan(read_field(f->items[1], true, &unit).value))
            return true;
    }
    return false;
}

/* The mean time if there is one, and else a rate. */
static int merit(meaning m) {
    return m.role == TIME ? 4 - m.is_extreme : m.role == RATE ? 2 - m.is_extreme : 0;
}

static bool choose_columns(plain *p, const fields *names, const fields *row) {
    p->size = p->figure = MOST_FIELDS;
    p->of_size = p->of_figure = (meaning){0};
    for (size_t i = 0; i < names->count; i++) {
        meaning m = meaning_of(names->items[i]);
        if (m.role == SIZE && (!p->of_size.role || (m.scale > 0 && p->of_size.scale == 0))) {
            p->size = i;
            p->of_size = m;
        } else if (merit(m) > merit(p->of_figure)) {
            p->figure = i;
            p->of_figure = m;
        }
    }
    if (names->count == 2 && p->size != p->figure) {
        p->size = p->of_size.role ? p->size : 1 - p->figure;
        p->figure = 1 - p->size;
    }
    /* "Latency against size" is a title, and does not put the sizes second. */
    bool is_prose = names->separator == BY_MEANING && p->size > 0 && !strpbrk(row->items[0], ".,");
    return p->size < row->count && p->figure < row->count && !is_prose;
}

static bool read_heading(plain *p, const fields *row) {
    const char separators[] = {(char)(row->separator == ' ' ? TWO_OR_MORE : row->separator), ',',
                               TWO_OR_MORE, BY_MEANING, ONE_OR_MORE};
    p->columns = row->count;
    for (size_t i = 0; i < sizeof separators; i++) {
        fields names;
        split(p->heading, separators[i], &names);
        if (names.count == row->count && choose_columns(p, &names, row))
            return true;
        if (names.count == 2 && row->count == 2)
            break;
    }
    meaning whole = meaning_of(p->heading);
    p->size = 0;
    p->figure = 1;
    p->of_size = (meaning){0};
    p->of_figure = whole.role > SIZE ? whole : (meaning){0};
    return row->count == 2 ||
           fw_refuse(p->reader->context, NULL,
                     "it is unclear which of these %zu columns are the size and the time; keep "
                     "two, or name each in a heading, such as \"bytes repeats time_us\"",
                     row->count);
}

static bool start_table(plain *p, const fields *row) {
    fw_log_reader *reader = p->reader;
    if (!read_heading(p, row))
        return false;
    meaning own;
    read_field(row->items[p->figure], false, &own);
    bool is_rate = (own.role ? own : p->of_figure).role == RATE;
    if (is_rate && !own.role && p->of_figure.scale == 0)
        return fw_refuse(reader->context, NULL,
                         "these rates have no unit; give it in the heading, as in \"bytes MB/s\" "
                         "or \"bytes Gbit/s\"");
    const char *name = p->subject ? p->subject : is_rate ? "stream" : "ping-pong";
    if (is_rate && !p->subject && !reader->table.tool) {
        fw_notify(reader->context, NULL,
                  "these rates are taken as a stream's; if they are a ping-pong's, put the title "
                  "\"# ping-pong\" above them");
        fw_log_noticed_at(reader, reader->line.number);
    }
    fw_log_table(reader, "plain",
                 fw_log_collective(name) ? FW_LOG_COLLECTIVE
                 : *name == 's'          ? FW_LOG_STREAM
                                         : FW_LOG_PING_PONG,
                 name, 0);
    p->last_size = (fw_log_number){0};
    *p->heading = 0;
    p->subject = NULL;
    return true;
}

/* Whether a mark before three digits, which the row before lacks, may group thousands. */
static bool may_be_grouped(fw_log_number number, fw_log_number before) {
    return number.decimals == 3 && before.decimals != 3 && number.value >= 1 && before.value > 0;
}

static bool refuse_grouped(const plain *p, const char *field) {
    return fw_refuse(p->reader->context, NULL,
                     "the mark in '%.40s' may group thousands or start decimals; write the numbers "
                     "without grouping, or all with as many decimals",
                     field);
}

static bool read_row(plain *p, const fields *row) {
    fw_log_reader *reader = p->reader;
    meaning size_unit;
    meaning unit;
    fw_log_number size = read_field(row->items[p->size], true, &size_unit);
    fw_log_number figure = read_field(row->items[p->figure], false, &unit);
    bool is_bare = !unit.role;
    size_unit = size_unit.role ? size_unit : p->of_size;
    unit = unit.role ? unit : p->of_figure;
    double bytes = size.value * (size_unit.scale > 0 ? size_unit.scale : 1);
    if (size_unit.role > SIZE || unit.role == SIZE ||
        (size_unit.scale <= 1 && bytes > floor(bytes)))
        return fw_refuse(reader->context, NULL,
                         "'%.40s' and '%.40s' are not a size in whole bytes and a time; put the "
                         "size first, or name the columns and their units in a heading, such as "
                         "\"KiB us\"",
                         row->items[p->size], row->items[p->figure]);
    if (size_unit.scale <= 1 && may_be_grouped(size, p->last_size))
        return refuse_grouped(p, row->items[p->size]);
    if (is_bare && may_be_grouped(figure, p->last) && bytes > p->last_bytes &&
        figure.value < p->last.value / 2)
        return refuse_grouped(p, row->items[p->figure]);
    if (reader->line.unended && bytes > p->last_bytes && figure.decimals < p->last.decimals &&
        figure.value < p->last.value / 2 && !strchr(row->items[p->figure], 's')) {
        fw_log_leave_out(reader, FW_ROW_CUT);
        return true;
    }
    p->last_bytes = bytes;
    p->last_size = size;
    p->last = figure;
    double value = figure.value * (unit.scale > 0 ? unit.scale : 1);
    bool halve = p->of_figure.is_round_trip && reader->table.kind == FW_LOG_PING_PONG;
    if (fw_log_row(reader, round(bytes),
                   unit.role == RATE ? bytes / value
                   : halve           ? value / 2
                                     : value))
        reader->series.items[reader->current].unit_assumed |= unit.scale == 0;
    return true;
}

/* With a digit, be it one of full width (U+FF10 to U+FF19), which no number is read from. */
static bool starts_as_row(const char *text) {
    const unsigned char *c = (const unsigned char *)text;
    return isdigit(*c) || (c[0] == 0xef && c[1] == 0xbc && c[2] >= 0x90 && c[2] <= 0x99);
}

/* Between rows, only a line that names both a size and a figure starts a new table. */
static void read_text(plain *p) {
    const fw_log_line *line = &p->reader->line;
    fields names;
    char spaced[FW_LOG_WIDTH];
    memcpy(spaced, line->text, strlen(line->text) + 1);
    for (char *c = spaced; (c = strpbrk(c, ",;:|"));)
        *c = ' ';
    split(spaced, ONE_OR_MORE, &names);
    bool has[RATE + 1] = {0};
    for (size_t i = 0; i < names.count; i++) {
        char *word = names.items[i];
        has[meaning_of(word).role] = true;
        word[strcspn(word, " ")] = 0;
        for (char *c = word; *c; c++)
            *c = (char)tolower((unsigned char)*c);
        word += strncmp(word, "mpi_", 4) == 0 ? 4 : 0;
        p->subject = fw_log_among(word, " ping-pong pingpong ") ? "ping-pong"
                     : fw_log_among(word, " stream streaming ") ? "stream"
                     : fw_log_collective(word)                  ? fw_log_collective(word)
                                                                : p->subject;
    }
    bool has_figure = has[TIME] || has[RATE];
    if (p->columns ? has[SIZE] && has_figure : has_figure || (has[SIZE] && !*p->heading))
        memcpy(p->heading, line->text, strlen(line->text) + 1);
}

bool fw_log_read_plain(fw_log_reader *reader) {
    plain p = {reader};
    const fw_log_line *line = &reader->line;
    for (fw_log_start(&reader->line, reader->file); fw_log_next(&reader->line);) {
        fields row;
        char *comment = isdigit((unsigned char)*line->text) ? strchr(line->text, '#') : NULL;
        while (comment && isblank((unsigned char)comment[-1]))
            comment--;
        if (comment)
            *comment = 0;
        bool is_row = split_row(line->text, &row);
        if (is_row && (!p.columns || *p.heading) && !start_table(&p, &row))
            return fw_log_failed_at(reader, line->number);
        if (is_row && row.count == p.columns) {
            if (!read_row(&p, &row))
                return fw_log_failed_at(reader, line->number);
        } else if ((p.columns || *p.heading || *line->text & 0x80) && starts_as_row(line->text)) {
            fw_log_leave_out(reader, line->unended ? FW_ROW_CUT : FW_ROW_UNREADABLE);
        } else if (line->count) {
            read_text(&p);
        }
    }
    return true;
}

/* How steeply the figure grows with the size over a factor of four from one end: 1 is in
 * proportion. */
static double slope_from(const fw_log_point *end, ptrdiff_t step, size_t count) {
    const fw_log_point *p = end;
    for (size_t i = 1; i < count && fabs(log2(p->bytes / end->bytes)) < 2; i++)
        p += step;
    return log(p->time_us / end->time_us) / log(p->bytes / end->bytes);
}

bool fw_log_check_unit(fw_log_reader *reader, const fw_measured *measured) {
    size_t empty = measured->points->bytes == 0 && measured->count > 1;
    const fw_log_point *first = measured->points + empty;
    size_t count = measured->count - empty;
    /* A time is flat at small sizes and then grows with them. A rate does the reverse. */
    if (count > 2 && slope_from(first, 1, count) > 0.6 &&
        slope_from(first + count - 1, -1, count) < 0.3)
        return fw_refuse(reader->context, NULL,
                         "these figures grow with the size and then level off, as rates do and "
                         "times do not; give their unit in a heading, such as \"bytes MB/s\" or "
                         "\"bytes us\"") ||
               fw_log_failed_at(reader, first->line);
    if (first->time_us < 0.02)
        return fw_refuse(
                   reader->context, NULL,
                   "%g is too short a time to be in microseconds, and may be in seconds; give "
                   "the unit in a heading, such as \"bytes s\", \"bytes ms\" or \"bytes us\"",
                   first->time_us) ||
               fw_log_failed_at(reader, first->line);
    return true;
}
