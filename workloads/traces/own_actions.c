/* Parses the actions of Flitwise's own trace format, such as send, wait, compute and the
 * collectives. */
#include "workloads/collectives/part.h"
#include "workloads/traces/own.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { LONGEST_UNIT = 16 };

enum { TAG, COMM, REQUEST, ROOT, ALGORITHM, THREAD };
static const char *const option_names[] = {"tag",       "comm",   "request", "root",
                                           "algorithm", "thread", NULL};

static bool is_value(const fw_word *word) {
    return word->length && !fw_word_is(word + 1, "=");
}

/* Units are read in capitals, in which b is a byte. Flops come out as a rate. */
static fw_quantity unit_of(fw_own_reader *o, const fw_word *unit) {
    uint64_t key = fw_word_key(unit);
    size_t slot = key % FW_COUNT_OF(o->units);
    if (o->units[slot].key == key && o->units[slot].value.value > 0)
        return o->units[slot].value;
    char text[LONGEST_UNIT + 4] = "1 ";
    for (int i = 0; i < FW_MIN(unit->length, LONGEST_UNIT); i++)
        text[2 + i] = (char)toupper((unsigned char)unit->text[i]);
    size_t length = strlen(text);
    if (length >= 4 && strcmp(text + length - 4, "FLOP") == 0)
        text[length] = 'S';
    o->units[slot].key = key;
    if (strchr(text, '/') || fw_quantity_parse(text, &o->units[slot].value))
        o->units[slot].value.value = NAN;
    return o->units[slot].value;
}

/* Takes a number with its unit. The value is NAN if the words are no quantity. */
static fw_quantity take_quantity(fw_own_reader *o) {
    const fw_word *word = fw_take(o->lines);
    const char *end = word->text + word->length;
    char *after = (char *)end;
    double number =
        word->number == FW_NOT_WHOLE ? strtod(word->text, &after) : (double)word->number;
    if (after == word->text || after > end)
        return (fw_quantity){NAN};
    fw_word unit = {.text = after, .length = (int)(end - after)};
    const fw_word *next = o->lines->word;
    if (!unit.length && is_value(next) && (uint8_t)*next->text >= 'A')
        unit = *fw_take(o->lines);
    fw_quantity quantity = unit.length ? unit_of(o, &unit) : (fw_quantity){1, FW_PLAIN};
    quantity.value *= number;
    return quantity;
}

/* Refuses the quantity that runs from `first` up to the current word. */
static void refuse_quantity(fw_lines *lines, const fw_word *first, const char *what) {
    fw_word all = *first;
    if (lines->word > first)
        all.length = (int)(lines->word[-1].text - first->text) + lines->word[-1].length;
    const fw_word *next = lines->word;
    lines->word = &all;
    fw_lines_expected(lines, what);
    lines->word = next;
}

static uint64_t take_size(fw_own_reader *o) {
    const fw_word *first = o->lines->word;
    fw_quantity size = take_quantity(o);
    double whole = round(size.value);
    if ((size.unit == FW_PLAIN || size.unit == FW_BYTES) && whole >= 0 && whole <= FW_MOST_BYTES &&
        fabs(size.value - whole) <= 1e-15 * whole)
        return (uint64_t)whole;
    refuse_quantity(o->lines, first, "a size in whole bytes, such as 512 or 4 KiB, up to 1 PiB");
    return 0;
}

static void read_timed(fw_own_reader *o, fw_statement *s) {
    fw_action *a = &s->action;
    if (a->kind == FW_DO_SLEEP && fw_take_if(o->lines, "until"))
        a->kind = FW_DO_SLEEP_UNTIL;
    const fw_word *first = o->lines->word;
    fw_quantity amount = take_quantity(o);
    bool is_fit = amount.value >= 0 && isfinite(amount.value);
    if (a->kind == FW_DO_IDLE && !first->length) {
        a->amount = FW_NEVER;
    } else if (is_fit && a->kind == FW_DO_COMPUTE && amount.unit == FW_FLOPS_PER_SECOND) {
        a->kind = FW_DO_FLOPS;
        a->amount = fw_pack_flops(amount.value);
    } else if (is_fit && amount.unit == FW_PICOSECONDS && amount.value <= FW_LONGEST) {
        a->amount = (uint64_t)fw_round_time(amount.value);
    } else {
        refuse_quantity(o->lines, first,
                        a->kind == FW_DO_COMPUTE
                            ? "a time up to 100000 s, such as 5 us, or work, such as 1.5e6 flop"
                            : "a time up to 100000 s, such as 5 us");
    }
    fw_own_add(o, s);
}

/* Requests without a name have the key zero. */
static uint64_t take_request(fw_own_reader *o, bool starts) {
    if (!isalnum((unsigned char)*o->lines->word->text))
        fw_lines_expected(o->lines, "the name of a request");
    const fw_word *word = fw_take(o->lines);
    uint32_t *index = fw_map_entry(o->scratch, &o->keys, fw_word_key(word));
    if (*index == FW_NONE) {
        *index = (uint32_t)o->names.count;
        FW_PUSH(o->scratch, o->names,
                (fw_request_name){.line = o->lines->text.number,
                                  .column = fw_column_of_word(o->lines, word)});
    }
    o->names.items[*index].started |= starts;
    return *index + UINT64_C(1);
}

static uint64_t take_communicator(fw_own_reader *o) {
    uint32_t index = fw_map_get(&o->communicators, fw_word_key(o->lines->word));
    if (index == FW_NONE)
        fw_lines_expected(o->lines, "a name that a 'communicator' line above has given");
    fw_take(o->lines);
    return index == FW_NONE ? 0 : index;
}

static uint64_t take_algorithm(fw_own_reader *o, const fw_action *a) {
    fw_lines *lines = o->lines;
    uint32_t found = fw_word_among(lines->word, fw_algorithm_names);
    if (a->flags & FW_UNEVEN && fw_has_root((fw_collective)a->collective) && found > FW_LINEAR)
        fw_lines_fail(lines, lines->word,
                      "gatherv and scatterv are always linear; leave out the algorithm");
    if (found == FW_NONE) {
        fw_text names = {0};
        for (size_t i = 0; fw_algorithm_names[i]; i++)
            fw_append(o->scratch, &names, "%s%s", i ? ", " : "one of ", fw_algorithm_names[i]);
        fw_lines_expected(lines, names.items);
    } else if (!lines->text.failed &&
               !fw_check_algorithm(lines->text.context, NULL, NULL, (fw_collective)a->collective,
                                   (fw_algorithm)found)) {
        fw_lines_fail(lines, lines->word, "%s", lines->text.context->failure.text);
    }
    fw_take(lines);
    return found;
}

static void refuse_option(fw_own_reader *o, unsigned allowed) {
    fw_text text = {0};
    for (size_t i = 0; option_names[i]; i++)
        if (allowed >> i & 1)
            fw_append(o->scratch, &text, "%s=, ", option_names[i]);
    fw_lines_expected(o->lines, fw_format(o->scratch, "%s%sthe end of the line",
                                          allowed ? text.items : "", allowed ? "or " : ""));
}

/* Takes options such as tag=. `allowed` has a bit for each option that may be given. Returns the
 * bits of those that were not. */
static unsigned take_options(fw_own_reader *o, fw_action *a, unsigned allowed) {
    fw_lines *lines = o->lines;
    while (lines->word->length && !lines->text.failed) {
        uint32_t option = fw_word_among(lines->word, option_names);
        if (option == FW_NONE || !(allowed >> option & 1) || is_value(lines->word)) {
            refuse_option(o, allowed);
            break;
        }
        allowed &= ~(1U << option);
        lines->word += 2;
        if (option == TAG && a->kind == FW_DO_RECEIVE && fw_take_if(lines, "any"))
            a->tag = FW_ANY;
        else if (option == TAG)
            a->tag = fw_take_whole(lines, "a tag", FW_MOST_TAG);
        else if (option == COMM)
            a->communicator = take_communicator(o);
        else if (option == REQUEST || option == THREAD)
            a->key = take_request(o, true);
        else if (option == ROOT)
            a->peer = fw_take_whole(lines, "a rank", o->reader->trace->ranks - 1);
        else
            a->algorithm = take_algorithm(o, a);
    }
    return allowed;
}

static uint32_t place_of_peer(fw_own_reader *o, const fw_action *a) {
    uint32_t place = fw_own_place(o, a->communicator, a->peer);
    if (place == FW_NONE)
        fw_lines_fail(o->lines, o->lines->words.items,
                      "rank %u is not in this communicator; name a member, by its rank in the "
                      "whole program",
                      (uint32_t)a->peer);
    return place;
}

static void read_transfer(fw_own_reader *o, fw_statement *s) {
    fw_lines *lines = o->lines;
    fw_action *a = &s->action;
    const fw_word *peer = lines->word;
    char *end = NULL;
    s->is_relative = *peer->text == '+' || *peer->text == '-';
    int64_t step = s->is_relative ? strtoll(peer->text, &end, 10) : 0;
    if (s->is_relative && end != peer->text + peer->length)
        fw_lines_expected(lines, "a rank, or a step such as +1");
    if (s->is_relative)
        fw_take(lines);
    else if (a->kind == FW_DO_RECEIVE && fw_take_if(lines, "any"))
        a->peer = FW_ANY;
    else
        a->peer = fw_take_whole(lines, "a rank", o->reader->trace->ranks - 1);
    if (a->kind != FW_DO_RECEIVE)
        a->amount = take_size(o);
    else if (isdigit((unsigned char)*lines->word->text))
        fw_lines_fail(lines, lines->word, "a receive has the size of its message; leave this out");
    take_options(o, a,
                 1U << COMM | (a->kind <= FW_DO_RECEIVE ? 1U << TAG : 0) |
                     (a->flags & FW_FILED ? 1U << REQUEST : 0));
    int64_t size = o->script->communicators.items[a->communicator].group.size;
    if (s->is_relative)
        a->peer = (uint64_t)((step % size + size) % size);
    else if (a->peer != FW_ANY)
        place_of_peer(o, a);
    /* The receive may be further down, behind a call that blocked only another thread. */
    if (o->has_threads && a->kind == FW_DO_SEND)
        a->flags |= FW_BUFFERED;
    fw_own_add(o, s);
}

static void read_wait(fw_own_reader *o, fw_statement *s) {
    if (s->action.kind == FW_DO_WAIT && !o->lines->word->length)
        s->action.kind = FW_DO_WAIT_ALL;
    do {
        s->action.key = s->action.kind == FW_DO_WAIT_ALL ? 0 : take_request(o, false);
        fw_own_add(o, s);
    } while (o->lines->word->length && !o->lines->text.failed);
}

/* Gives a collective its sizes. If there is only one, it is the size of every block. */
static void use_sizes(fw_own_reader *o, fw_action *a, const fw_word *first, size_t count) {
    uint32_t members = o->script->communicators.items[a->communicator].group.size;
    bool takes_list =
        a->flags & FW_UNEVEN || a->collective == FW_ALLTOALLV || a->collective == FW_REDUCE_SCATTER;
    double total = 0;
    for (size_t i = o->sizes.count - count; i < o->sizes.count; i++)
        total += (double)o->sizes.items[i];
    bool is_blocks = a->collective >= FW_GATHER && a->collective <= FW_ALLTOALLV;
    if (total * (count == 1 && is_blocks ? members : 1) > (double)FW_MOST_CALL_BYTES)
        fw_lines_fail(o->lines, first, "this is over 1 EiB for all the ranks; send less");
    if (count == 1) {
        a->amount = o->sizes.items[--o->sizes.count];
    } else if (takes_list && count == members) {
        a->size_count = count;
        a->flags |= FW_UNEVEN;
    } else if (takes_list) {
        fw_lines_fail(o->lines, first,
                      "there are %zu sizes; give one, or one for each of the %u ranks", count,
                      members);
    } else {
        fw_lines_fail(
            o->lines, first,
            "this takes one size; for a list use gatherv, scatterv, allgatherv or alltoallv");
    }
}

/* Whether no member can end the collective before all have started it, whatever the algorithm. */
static bool synchronises(const fw_action *a) {
    return a->collective == FW_BARRIER ||
           (a->amount && (a->collective == FW_ALLREDUCE || a->collective == FW_ALLGATHER ||
                          a->collective == FW_ALLTOALL || a->collective == FW_REDUCE_SCATTER));
}

/* Among threads, a collective must not hold up the lines of the others. And the wait for one that
 * does not synchronise could come before a member has started it, so no name leads to it. */
static void put_among_threads(fw_action *a) {
    a->flags |= a->key ? FW_FILED | FW_JOINS : 0;
    if (a->key && !synchronises(a))
        a->key = 0;
}

static void read_collective(fw_own_reader *o, fw_statement *s) {
    fw_action *a = &s->action;
    const fw_word *first = o->lines->word;
    size_t count = 0;
    for (; fw_has_data((fw_collective)a->collective) && !o->lines->text.failed &&
           (!count || is_value(o->lines->word));
         count++)
        FW_PUSH(o->scratch, o->sizes, take_size(o));
    unsigned root = fw_has_root((fw_collective)a->collective) ? 1U << ROOT : 0;
    if (root & ~take_options(o, a,
                             1U << COMM | 1U << ALGORITHM | root |
                                 1U << (a->flags & FW_FILED ? REQUEST : THREAD)))
        a->peer = place_of_peer(o, a);
    if (count)
        use_sizes(o, a, first, count);
    if (o->has_threads)
        put_among_threads(a);
    fw_own_add(o, s);
}

enum { NAMED = FW_FILED | FW_JOINS };

static const struct {
    const char *name;
    void (*read)(fw_own_reader *o, fw_statement *s);
    uint8_t kind, flags;
} verbs[] = {
    {"compute", read_timed, FW_DO_COMPUTE},
    {"send", read_transfer, FW_DO_SEND},
    {"recv", read_transfer, FW_DO_RECEIVE},
    {"isend", read_transfer, FW_DO_SEND, NAMED},
    {"irecv", read_transfer, FW_DO_RECEIVE, NAMED},
    {"wait", read_wait, FW_DO_WAIT},
    {"test", read_wait, FW_DO_TEST},
    {"ssend", read_transfer, FW_DO_SEND, FW_SYNCHRONOUS},
    {"issend", read_transfer, FW_DO_SEND, FW_SYNCHRONOUS | NAMED},
    {"bsend", read_transfer, FW_DO_SEND, FW_BUFFERED},
    {"put", read_transfer, FW_DO_PUT},
    {"get", read_transfer, FW_DO_GET},
    {"iput", read_transfer, FW_DO_PUT, NAMED},
    {"iget", read_transfer, FW_DO_GET, NAMED},
    {"atomic", read_transfer, FW_DO_ATOMIC},
    {"iatomic", read_transfer, FW_DO_ATOMIC, NAMED},
    {"sleep", read_timed, FW_DO_SLEEP},
    {"idle", read_timed, FW_DO_IDLE},
};

/* Finds the collective that a word names, and says whether it does. */
static bool name_collective(const fw_word *word, fw_action *a) {
    static const char *const uneven[] = {"gatherv", "scatterv", "allgatherv", NULL};
    uint32_t index = fw_word_among(word, uneven);
    a->flags = index == FW_NONE ? 0 : FW_UNEVEN;
    a->collective = index == FW_NONE ? fw_word_among(word, fw_collective_names) : FW_GATHER + index;
    return a->collective != FW_NONE;
}

bool fw_own_action(fw_own_reader *o) {
    fw_lines *lines = o->lines;
    fw_statement s = {.action = {{.kind = FW_DO_COLLECTIVE,
                                  .line = lines->text.number,
                                  .column = fw_column_of_word(lines, lines->word)}}};
    for (size_t i = 0; i < FW_COUNT_OF(verbs); i++) {
        if (fw_take_if(lines, verbs[i].name)) {
            s.action.kind = verbs[i].kind;
            s.action.flags = verbs[i].flags;
            verbs[i].read(o, &s);
            return true;
        }
    }
    const fw_word *word = lines->word;
    bool is_non_blocking = word->length > 1 && tolower((unsigned char)*word->text) == 'i';
    fw_word name = {.text = word->text + is_non_blocking, .length = word->length - is_non_blocking};
    if (!name_collective(&name, &s.action))
        return false;
    s.action.flags |= is_non_blocking ? NAMED : 0;
    fw_take(lines);
    read_collective(o, &s);
    return true;
}
