/* What each line of a SimGrid trace means. The fields are those of SimGrid 3.32. */
#include "model/base/units.h"
#include "workloads/traces/simgrid.h"

/* The recorder writes the first for MPI_ANY_SOURCE and MPI_PROC_NULL alike. */
enum { NO_RANK = -333, ANY_SOURCE = -555, ANY_TAG = -444, DERIVED = -1 };

/* By the code of a datatype, on x86-64. */
static const uint8_t type_bytes[] = {8, 4,  1,  2, 8,  4,  1,  8,  1,  1,  2, 4,  8,  8,  16,
                                     4, 1,  1,  2, 4,  8,  1,  2,  4,  8,  8, 16, 32, 8,  8,
                                     8, 16, 16, 8, 8,  8,  16, 16, 4,  4,  8, 16, 8,  16, 16,
                                     4, 2,  4,  8, 16, 32, 1,  8,  16, 32, 0, 0,  1,  8,  8};

typedef struct {
    uint64_t bytes;
    const fw_word *derived; /* NULL if the size is known */
} datatype;

static uint64_t take_count(fw_simgrid *s) {
    return fw_take_whole(s->lines, "a count", (uint64_t)FW_MOST_BYTES);
}

static datatype take_type(fw_simgrid *s) {
    if (!s->lines->word->length)
        return (datatype){s->of[s->rank].counts_doubles ? 8 : 1};
    if (s->lines->word->number == DERIVED)
        return (datatype){0, fw_take(s->lines)};
    return (datatype){type_bytes[fw_take_whole(s->lines, "a datatype", sizeof type_bytes - 1)]};
}

static uint64_t bytes_of(fw_simgrid *s, uint64_t count, datatype type) {
    if (count && type.derived)
        fw_lines_fail(s->lines, type.derived,
                      "-1 is a derived datatype, whose size SimGrid did not record; write the "
                      "count in bytes, and 6 for the type");
    if (count * type.bytes > (uint64_t)FW_MOST_BYTES)
        fw_lines_fail(s->lines, s->lines->words.items + 1, "this is over 1 PiB; send less");
    return count * type.bytes;
}

static uint64_t take_rank(fw_simgrid *s) {
    const fw_word *word = s->lines->word;
    if (word->number >= s->ranks)
        fw_lines_fail(s->lines, word,
                      "there is no rank %.*s, as this trace ends with rank %u; give the index that "
                      "lists every rank's file",
                      FW_SHOWN(word), s->ranks - 1);
    return fw_take_whole(s->lines, "a rank", s->ranks - 1);
}

static uint64_t take_peer(fw_simgrid *s, bool receives) {
    int64_t number = s->lines->word->number;
    if (number != NO_RANK && !(receives && number == ANY_SOURCE))
        return take_rank(s);
    fw_take(s->lines);
    return FW_ANY;
}

static uint64_t take_tag(fw_simgrid *s, bool receives) {
    if (!receives || s->lines->word->number != ANY_TAG)
        return fw_take_whole(s->lines, "a tag", FW_MOST_TAG);
    fw_take(s->lines);
    return FW_ANY;
}

/* Of a receive, whose size is that of its message. */
static void skip_capacity(fw_simgrid *s) {
    if (s->lines->word->number < 0 && s->lines->word->number != FW_NOT_WHOLE)
        fw_take(s->lines);
    else
        take_count(s);
}

/* One end is the rank itself. Wildcards wrap round to zero. */
static uint64_t key_of(const fw_simgrid *s, uint64_t source, uint64_t destination, uint64_t tag) {
    bool sends = source == s->rank;
    uint32_t other = (uint32_t)(sends ? destination : source) + 1;
    return ((uint64_t)(uint32_t)(tag + 1) * (s->ranks + 1) + other) * 2 + sends;
}

static void add(fw_simgrid *s, const fw_action *a) {
    if (!fw_end_line(s->lines))
        return;
    if (a->kind == FW_DO_SEND && a->peer == FW_ANY) {
        s->sends_to_nobody = true;
        fw_trace_notify(
            s->reader, s->lines->words.items + 1,
            "SimGrid writes -333 for both MPI_PROC_NULL and MPI_ANY_SOURCE; sends to it "
            "are left out, and so are receives from it on ranks that have no message "
            "to spare");
        return;
    }
    fw_simgrid_count(s, a->kind, a->peer);
    s->added++;
    s->last = *a;
    fw_script_add(s->script, s->rank, a, s->sizes);
}

static void read_transfer(fw_simgrid *s, fw_action *a) {
    bool receives = a->kind == FW_DO_RECEIVE;
    a->peer = take_peer(s, receives);
    a->tag = take_tag(s, receives);
    if (receives) {
        skip_capacity(s);
        take_type(s);
    } else {
        uint64_t count = take_count(s);
        a->amount = bytes_of(s, count, take_type(s));
    }
    if (a->flags & FW_FILED)
        a->key = key_of(s, receives ? a->peer : s->rank, receives ? s->rank : a->peer, a->tag);
    add(s, a);
}

static void read_sendrecv(fw_simgrid *s, fw_action *a) {
    uint64_t count = take_count(s);
    a->peer = take_peer(s, false);
    skip_capacity(s);
    fw_action receive = {
        {FW_DO_RECEIVE, .peer = take_peer(s, true), .flags = a->peer == FW_ANY ? 0 : FW_WITH_NEXT}};
    a->amount = bytes_of(s, count, take_type(s));
    take_type(s);
    add(s, &receive);
    add(s, a);
}

static void read_wait(fw_simgrid *s, fw_action *a) {
    uint64_t source = take_peer(s, true);
    uint64_t destination = take_peer(s, false);
    a->key = key_of(s, source, destination, take_tag(s, true));
    if (source != s->rank && destination != s->rank)
        fw_lines_fail(s->lines, s->lines->words.items + 1,
                      "rank %u has no part in this request; write its source, its destination and "
                      "its tag",
                      s->rank);
    add(s, a);
}

static void read_wait_all(fw_simgrid *s, fw_action *a) {
    if (s->lines->word->length)
        take_count(s);
    add(s, a);
}

static void read_compute(fw_simgrid *s, fw_action *a) {
    a->amount = fw_pack_flops(fw_take_real(s->lines, "a number of flops"));
    add(s, a);
}

static void read_sleep(fw_simgrid *s, fw_action *a) {
    a->amount = (uint64_t)fw_round_time(FW_SECOND * fw_take_real(s->lines, "a number of seconds"));
    add(s, a);
}

static void read_init(fw_simgrid *s, fw_action *a) {
    (void)a;
    s->of[s->rank].counts_doubles = s->lines->word->length;
}

static uint64_t take_root(fw_simgrid *s) {
    return s->lines->word->length ? take_rank(s) : 0;
}

static void add_call(fw_simgrid *s, fw_action *a, double flops) {
    a->kind = FW_DO_COLLECTIVE;
    a->tag = s->rank;
    a->line = s->lines->number;
    a->column = fw_column(s->lines, s->lines->words.items + 1);
    add(s, a);
    if (flops > 0)
        add(s, &(fw_action){{FW_DO_FLOPS, fw_pack_flops(flops)}});
}

static void read_barrier(fw_simgrid *s, fw_action *a) {
    add_call(s, a, 0);
}

static void read_vector(fw_simgrid *s, fw_action *a) {
    uint64_t count = take_count(s);
    double flops = a->collective == FW_BROADCAST ? 0 : fw_take_real(s->lines, "a number of flops");
    if (a->collective == FW_BROADCAST || a->collective == FW_REDUCE)
        a->peer = take_root(s);
    a->amount = bytes_of(s, count, take_type(s));
    add_call(s, a, flops);
}

/* The recorder leaves out a recvcount of zero. Four fields are then the count, the root and two
 * types, and a root that has data is the one rank that is sure to have a recvcount. */
static bool lacks_recvcount(const fw_simgrid *s, bool rooted, uint64_t sent) {
    int64_t second = s->lines->word->number;
    if (!rooted)
        return fw_words_left(s->lines) == 2;
    return fw_words_left(s->lines) == 3 && second >= 0 && second < s->ranks &&
           !(second == s->rank && sent);
}

static void read_blocks(fw_simgrid *s, fw_action *a) {
    bool rooted = a->collective == FW_GATHER || a->collective == FW_SCATTER;
    uint64_t sent = take_count(s);
    uint64_t received = lacks_recvcount(s, rooted, sent) ? 0 : take_count(s);
    a->peer = rooted ? take_root(s) : 0;
    datatype send_type = take_type(s);
    datatype receive_type = take_type(s);
    /* Only the root of a scatter has a send buffer, and a rank that works in place has none. */
    bool is_root = !rooted || a->peer == s->rank;
    bool by_receive = a->collective == FW_SCATTER ? !is_root : is_root && sent == 0;
    a->amount = by_receive ? bytes_of(s, received, receive_type) : bytes_of(s, sent, send_type);
    add_call(s, a, 0);
}

/* With `sizes` NULL, they are only checked. */
static void take_list(fw_simgrid *s, uint64_t *sizes) {
    if (fw_words_left(s->lines) < s->ranks)
        fw_lines_fail(s->lines, s->lines->word,
                      "expected a count for each of the %u ranks; if this call was on a smaller "
                      "communicator, which SimGrid does not record, it cannot be replayed",
                      s->ranks);
    for (uint32_t i = 0; i < s->ranks && !s->lines->failed; i++) {
        uint64_t count = take_count(s);
        if (sizes)
            sizes[i] = count;
    }
}

static void use_list(fw_simgrid *s, fw_action *a, datatype type) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < s->ranks && !s->lines->failed; i++)
        if ((total += s->sizes[i] = bytes_of(s, s->sizes[i], type)) > FW_MOST_CALL_BYTES)
            fw_lines_fail(s->lines, s->lines->words.items + 1, "this is over 1 EiB; send less");
    a->size_count = s->ranks;
    a->flags = FW_UNEVEN;
}

static void read_rooted_list(fw_simgrid *s, fw_action *a) {
    bool gathers = a->collective == FW_GATHER;
    uint64_t own = gathers ? take_count(s) : 0;
    take_list(s, s->sizes);
    own = gathers ? own : take_count(s);
    a->peer = take_root(s);
    a->flags = FW_UNEVEN;
    datatype send_type = take_type(s);
    datatype receive_type = take_type(s);
    /* What the root gathers takes its size from the senders. */
    if (a->peer == s->rank)
        use_list(s, a, !gathers ? send_type : (datatype){receive_type.bytes});
    else
        a->amount = bytes_of(s, own, gathers ? send_type : (datatype){receive_type.bytes});
    add_call(s, a, 0);
}

static void read_allgatherv(fw_simgrid *s, fw_action *a) {
    uint64_t own = take_count(s);
    take_list(s, s->sizes);
    size_t left = fw_words_left(s->lines);
    bool only_displacements = left == s->ranks && left != 2;
    if (only_displacements)
        take_list(s, NULL);
    bytes_of(s, own, take_type(s));
    use_list(s, a, take_type(s));
    if (s->lines->word->length)
        take_list(s, NULL);
    add_call(s, a, 0);
}

static void read_alltoallv(fw_simgrid *s, fw_action *a) {
    take_count(s);
    take_list(s, s->sizes);
    take_count(s);
    take_list(s, NULL);
    use_list(s, a, take_type(s));
    take_type(s);
    add_call(s, a, 0);
}

/* For MPI_Reduce_scatter_block the recorder writes a zero for each element of a block, and the
 * type. */
static void read_reduce_scatter(fw_simgrid *s, fw_action *a) {
    size_t zeros = 0;
    while (zeros + 1 < fw_words_left(s->lines) && s->lines->word[zeros].number == 0)
        zeros++;
    double flops = 0;
    if (zeros + 1 == fw_words_left(s->lines)) {
        s->lines->word += zeros;
        a->amount = bytes_of(s, zeros, take_type(s));
    } else {
        take_list(s, s->sizes);
        flops = fw_take_real(s->lines, "a number of flops");
        use_list(s, a, take_type(s));
    }
    add_call(s, a, flops);
}

/* The most frequent come first. */
static const struct {
    const char *name;
    void (*read)(fw_simgrid *s, fw_action *a); /* NULL if it means nothing */
    uint8_t kind, flags, collective;
} verbs[] = {
    {"compute", read_compute, FW_DO_FLOPS},
    {"send", read_transfer, FW_DO_SEND},
    {"irecv", read_transfer, FW_DO_RECEIVE, FW_FILED},
    {"wait", read_wait, FW_DO_WAIT},
    {"recv", read_transfer, FW_DO_RECEIVE},
    {"isend", read_transfer, FW_DO_SEND, FW_FILED},
    {"waitall", read_wait_all, FW_DO_WAIT_ALL},
    {"test", read_wait, FW_DO_TEST},
    {"sendrecv", read_sendrecv, FW_DO_SEND},
    {"ssend", read_transfer, FW_DO_SEND, FW_SYNCHRONOUS},
    {"issend", read_transfer, FW_DO_SEND, FW_SYNCHRONOUS | FW_FILED},
    {"bsend", read_transfer, FW_DO_SEND, FW_BUFFERED},
    {"ibsend", read_transfer, FW_DO_SEND, FW_BUFFERED | FW_FILED},
    {"barrier", read_barrier, .collective = FW_BARRIER},
    {"bcast", read_vector, .collective = FW_BROADCAST},
    {"reduce", read_vector, .collective = FW_REDUCE},
    {"allreduce", read_vector, .collective = FW_ALLREDUCE},
    {"scan", read_vector, .collective = FW_SCAN},
    {"exscan", read_vector, .collective = FW_EXSCAN},
    {"gather", read_blocks, .collective = FW_GATHER},
    {"scatter", read_blocks, .collective = FW_SCATTER},
    {"allgather", read_blocks, .collective = FW_ALLGATHER},
    {"alltoall", read_blocks, .collective = FW_ALLTOALL},
    {"gatherv", read_rooted_list, .collective = FW_GATHER},
    {"scatterv", read_rooted_list, .collective = FW_SCATTER},
    {"allgatherv", read_allgatherv, .collective = FW_ALLGATHER},
    {"alltoallv", read_alltoallv, .collective = FW_ALLTOALLV},
    {"reducescatter", read_reduce_scatter, .collective = FW_REDUCE_SCATTER},
    {"sleep", read_sleep, FW_DO_SLEEP},
    {"init", read_init},
    {"finalize"},
    {"location"},
    {"comm_size"},
    {"comm_split"},
    {"comm_dup"},
};

static void refuse_action(fw_lines *lines) {
    static const char *const unnamed[] = {"start",   "startall", "waitany",  "waitsome",
                                          "testany", "testall",  "testsome", NULL};
    const fw_word *word = lines->word;
    if (fw_word_among(word, unnamed) != FW_NONE)
        fw_lines_fail(lines, word,
                      "%.*s cannot be replayed, as SimGrid does not record which requests it "
                      "means; record the program with isend, irecv, test, wait and waitall",
                      FW_SHOWN(word));
    for (size_t i = 0; fw_lower(*word->text) == 'i' && i < FW_COUNT_OF(verbs); i++)
        if (verbs[i].read && verbs[i].read != read_init && !verbs[i].kind &&
            fw_word_is(&(fw_word){word->text + 1, word->length - 1}, verbs[i].name))
            fw_lines_fail(lines, word,
                          "%.*s is a non-blocking collective, which cannot be replayed; record the "
                          "program with %s in its place",
                          FW_SHOWN(word), verbs[i].name);
    fw_lines_expected(lines,
                      "one of SimGrid's actions, such as compute, send, irecv, wait or bcast");
}

void fw_simgrid_action(fw_simgrid *s) {
    for (size_t i = 0; i < FW_COUNT_OF(verbs); i++) {
        if (!fw_take_if(s->lines, verbs[i].name))
            continue;
        fw_action a = fw_no_action;
        a.kind = verbs[i].kind;
        a.flags = verbs[i].flags;
        a.collective = verbs[i].collective;
        if (verbs[i].read)
            verbs[i].read(s, &a);
        return;
    }
    refuse_action(s->lines);
}
