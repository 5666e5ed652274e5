/* Finds the arguments of an OTF2 archive's collectives, and writes the script.
 *
 * A member records only the bytes that it has sent and received in all. Score-P counts them as if
 * each block went straight to each of its receivers, the sender included, unless the call is in
 * place. With n members, of which member i has a block of b(i) bytes, and B bytes in all blocks:
 *
 *                                     sent by i       received by i
 *     broadcast, scatter              B at the root   b(i)
 *     reduce, gather                  b(i)            B at the root
 *     allreduce, allgather, alltoall  n b(i)          B
 *     reduce-scatter                  B               n b(i)
 *     scan                            (n - i) b       (i + 1) b
 *     exscan                          (n - i - 1) b   i b
 *
 * In place, b(i) is taken off both columns. Nothing records whether a call was in place. */
#include "workloads/traces/otf2/import.h"

#include <inttypes.h>
#include <math.h>

static const struct {
    const char *name;
    fw_collective collective;
    bool is_uneven;
} operations[] = {
    [OTF2_COLLECTIVE_OP_BARRIER] = {"barrier", FW_BARRIER},
    [OTF2_COLLECTIVE_OP_BCAST] = {"bcast", FW_BROADCAST},
    [OTF2_COLLECTIVE_OP_GATHER] = {"gather", FW_GATHER},
    [OTF2_COLLECTIVE_OP_GATHERV] = {"gatherv", FW_GATHER, true},
    [OTF2_COLLECTIVE_OP_SCATTER] = {"scatter", FW_SCATTER},
    [OTF2_COLLECTIVE_OP_SCATTERV] = {"scatterv", FW_SCATTER, true},
    [OTF2_COLLECTIVE_OP_ALLGATHER] = {"allgather", FW_ALLGATHER},
    [OTF2_COLLECTIVE_OP_ALLGATHERV] = {"allgatherv", FW_ALLGATHER, true},
    [OTF2_COLLECTIVE_OP_ALLTOALL] = {"alltoall", FW_ALLTOALL},
    [OTF2_COLLECTIVE_OP_ALLTOALLV] = {"alltoallv", FW_ALLTOALLV, true},
    [OTF2_COLLECTIVE_OP_ALLTOALLW] = {"alltoallw", FW_ALLTOALLV, true},
    [OTF2_COLLECTIVE_OP_ALLREDUCE] = {"allreduce", FW_ALLREDUCE},
    [OTF2_COLLECTIVE_OP_REDUCE] = {"reduce", FW_REDUCE},
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER] = {"reduce_scatter", FW_REDUCE_SCATTER, true},
    [OTF2_COLLECTIVE_OP_SCAN] = {"scan", FW_SCAN},
    [OTF2_COLLECTIVE_OP_EXSCAN] = {"exscan", FW_EXSCAN},
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK] = {"reduce_scatter_block", FW_REDUCE_SCATTER},
};

/* One collective, as all its members have recorded it. The arrays are by place. */
typedef struct {
    uint32_t communicator, size, second_group, root;
    uint64_t number, operation;
    uint64_t *sent, *received;
} recorded;

static bool all_equal(const uint64_t *values, uint32_t count) {
    return memcmp(values, values + 1, (count - 1) * sizeof *values) == 0;
}

static bool all_divide(const uint64_t *values, uint32_t count, uint64_t divisor) {
    for (uint32_t i = 0; i < count; i++)
        if (values[i] % divisor)
            return false;
    return true;
}

/* Turns the counts n b(i), or (n - 1) b(i) in place, into b(i). `totals` is the other column. Equal
 * blocks may fit both readings. The call is then in place only if that alone gives whole 4-byte
 * elements. */
static uint64_t *divide_into_blocks(uint64_t *counts, const uint64_t *totals, uint32_t n) {
    bool is_in_place = n > 1 && all_divide(counts, n, n - 1) &&
                       (!all_equal(totals, n) || !all_divide(counts, n, n) ||
                        (all_equal(counts, n) && counts[0] % (4 * (uint64_t)n) != 0 &&
                         counts[0] % (4 * (uint64_t)(n - 1)) == 0));
    for (uint32_t i = 0; i < n; i++)
        counts[i] /= n - is_in_place;
    return counts;
}

/* Each member's block; or for an alltoallv, what each receives in all. */
static uint64_t *blocks_of(const recorded *r, fw_collective collective) {
    switch (collective) {
    case FW_REDUCE:
    case FW_GATHER:
        return r->sent;
    case FW_ALLREDUCE:
        for (uint32_t i = 0; r->second_group && i < r->size; i++)
            r->sent[i] /= i < r->second_group ? r->size - r->second_group : r->second_group;
        return r->second_group ? r->sent : divide_into_blocks(r->sent, r->received, r->size);
    case FW_ALLGATHER:
    case FW_ALLTOALL:
        return divide_into_blocks(r->sent, r->received, r->size);
    case FW_REDUCE_SCATTER:
        return divide_into_blocks(r->received, r->sent, r->size);
    case FW_SCAN:
    case FW_EXSCAN:
        if (!r->received[0] && r->size > 1)
            r->received[0] = r->sent[0] / (r->size - 1);
        memset(r->received + 1, 0, (r->size - 1) * sizeof *r->received);
        return r->received;
    default:
        return r->received;
    }
}

/* On an intercommunicator, a collective with a root runs among the root and the other group. Moves
 * that group's blocks to their new places. */
static void keep_other_group(fw_otf2_import *im, recorded *r, uint64_t *blocks) {
    uint32_t first = r->root < r->second_group ? r->second_group : 0;
    uint32_t count = first ? r->size - first : r->second_group;
    uint32_t *known = fw_map_entry(im->scratch, &im->rooted, fw_pair_key(r->communicator, r->root));
    if (*known == FW_NONE) {
        const fw_group *all = fw_otf2_members(im, r->communicator);
        fw_indices ranks = {0};
        for (uint32_t i = 0; i <= count; i++)
            FW_PUSH(im->scratch, ranks, fw_group_rank(all, i ? first + i - 1 : r->root));
        *known = fw_otf2_add_communicator(im, &ranks);
    }
    memmove(blocks + 1, blocks + first, count * sizeof *blocks);
    blocks[0] = 0;
    *r = (recorded){.communicator = *known, .size = count + 1, .root = 0};
}

/* Appends the collective to its communicator's list, as an action and its sizes. */
static void agree(fw_otf2_import *im, recorded r) {
    uint32_t owner = r.communicator;
    fw_collective collective = operations[r.operation].collective;
    bool is_uneven = operations[r.operation].is_uneven;
    if (collective == FW_ALLTOALLV)
        fw_otf2_notify(im, "the blocks of MPI_Alltoallv and MPI_Alltoallw are estimates, as OTF2 "
                           "records only each rank's totals");
    if (r.second_group && collective >= FW_ALLGATHER) {
        collective = FW_ALLTOALLV;
        is_uneven = true;
    }
    uint64_t *blocks = blocks_of(&r, collective);
    if (r.second_group && fw_has_root(collective))
        keep_other_group(im, &r, blocks);
    uint64_t largest = 0;
    for (uint32_t i = 0; i < r.size; i++)
        largest = FW_MAX(largest, FW_MAX(blocks[i], collective == FW_ALLTOALLV ? r.sent[i] : 0));
    if (largest > (uint64_t)FW_MOST_BYTES || (double)largest * r.size > (double)FW_MOST_CALL_BYTES)
        fw_otf2_fail(im, "a collective has over 1 PiB for one rank, or 1 EiB for all");
    fw_action call = {{.kind = FW_DO_COLLECTIVE,
                       .collective = collective,
                       .communicator = r.communicator,
                       .peer = fw_has_root(collective) ? r.root : 0,
                       .amount = is_uneven || !fw_has_data(collective) ? 0 : largest,
                       .flags = is_uneven ? FW_UNEVEN : 0,
                       .size_count = is_uneven ? r.size : 0}};
    fw_spool *agreed = &im->communicators.items[owner].agreed;
    fw_script_write(&im->spill, agreed, &call);
    for (size_t i = 0; i < call.size_count; i++)
        fw_spool_write(&im->spill, agreed, &blocks[i], 1);
}

static const char *describe(fw_otf2_import *im, const fw_group *group, const fw_otf2_share *s) {
    if (!s->is_present)
        return "none";
    const char *name =
        fw_format(im->scratch, "%s%s", s->flags ? "i" : "", operations[s->operation].name);
    return s->root == FW_NONE ? name
                              : fw_format(im->scratch, "%s with root %u", name,
                                          fw_group_rank(group, (uint32_t)s->root));
}

/* Reads every member's next collective. False if there are no more, or if they differ. */
static bool read_shares(fw_otf2_import *im, fw_spool_reader *members, recorded *r) {
    const fw_group *group = fw_otf2_members(im, r->communicator);
    fw_otf2_share model = {0};
    uint32_t model_place = 0;
    r->number++;
    for (uint32_t place = 0; place < r->size && !fw_otf2_failed(im); place++) {
        fw_otf2_share s;
        for (size_t i = 0; i < FW_COUNT_OF(s.fields); i++)
            s.fields[i] = fw_spool_read(&members[place]);
        if (place && (s.is_present != model.is_present || s.operation != model.operation ||
                      s.flags != model.flags ||
                      (s.root != model.root && s.root != FW_NONE && model.root != FW_NONE)))
            fw_otf2_fail(im,
                         "as collective %" PRIu64 " of a communicator, rank %u has %s, but rank %u "
                         "has %s; record all the MPI calls of all ranks",
                         r->number, fw_group_rank(group, model_place), describe(im, group, &model),
                         fw_group_rank(group, place), describe(im, group, &s));
        if (!place || model.root == FW_NONE) {
            model = s;
            model_place = place;
        }
        r->sent[place] = s.sent;
        r->received[place] = s.received;
    }
    r->operation = model.operation;
    r->root = (uint32_t)model.root;
    if (fw_has_root(operations[r->operation].collective) && r->root == FW_NONE)
        fw_otf2_fail(im, "a %s has no root; the archive is damaged", operations[r->operation].name);
    return model.is_present && !fw_otf2_failed(im);
}

static void close_spool(fw_otf2_import *im, fw_spool_reader *spool) {
    if (spool->error)
        im->spill.error = spool->error;
    fw_release(im->scratch, spool->chunk);
}

static void agree_on_all(fw_otf2_import *im, uint32_t communicator) {
    const fw_spool *calls = im->communicators.items[communicator].calls;
    uint32_t size = fw_otf2_members(im, communicator)->size;
    recorded r = {.communicator = communicator,
                  .size = size,
                  .second_group = im->communicators.items[communicator].second_group,
                  .sent = FW_NEW(im->scratch, uint64_t, size),
                  .received = FW_NEW(im->scratch, uint64_t, size)};
    fw_spool_reader *members = FW_NEW(im->scratch, fw_spool_reader, size);
    for (uint32_t place = 0; place < size; place++)
        members[place] = fw_spool_open(im->scratch, &im->spill, &calls[place]);
    while (read_shares(im, members, &r))
        agree(im, r);
    for (uint32_t place = 0; place < size; place++) {
        close_spool(im, &members[place]);
        fw_release(im->scratch, calls[place].tail.items);
    }
    fw_release(im->scratch, members);
}

/* Shares out what a member sends in an alltoallv, in proportion to what the others receive in all.
 * `sizes` comes with those totals. Rounding keeps the sum. */
static void share_out(uint64_t sent, uint64_t *sizes, const fw_action *call,
                      uint32_t second_group) {
    uint64_t total = 0;
    for (size_t i = 0; i < call->size_count; i++) {
        if (second_group && (i < second_group) == (call->tag < second_group))
            sizes[i] = 0;
        total += sizes[i];
    }
    for (uint64_t i = 0, received = 0, given = 0; total && i < call->size_count; i++) {
        received += sizes[i];
        sizes[i] = (uint64_t)round((double)sent * ((double)received / (double)total)) - given;
        given += sizes[i];
    }
}

static void add_collective(fw_otf2_import *im, uint32_t rank, const fw_action *own,
                           uint64_t *sizes) {
    fw_otf2_communicator *c = &im->communicators.items[own->communicator];
    if (c->cursor_rank != rank) {
        close_spool(im, &c->cursor);
        c->cursor = fw_spool_open(im->scratch, &im->spill, &c->agreed);
        c->cursor_rank = rank;
    }
    fw_action call;
    bool is_read = fw_script_read(&c->cursor, &call);
    for (size_t i = 0; is_read && i < call.size_count; i++)
        sizes[i] = fw_spool_read(&c->cursor);
    call.tag = fw_otf2_place(im, call.communicator, rank);
    call.flags |= own->flags;
    call.key = own->key;
    if (!is_read || call.tag == FW_NONE)
        return;
    if (call.collective == FW_ALLTOALLV)
        share_out(own->amount, sizes, &call, c->second_group);
    if (call.size_count && fw_has_root((fw_collective)call.collective) && call.tag != call.peer) {
        call.amount = sizes[call.tag];
        call.size_count = 0;
    }
    if (fw_otf2_count_actions(im, call.size_count))
        fw_script_add(im->script, rank, &call, sizes);
}

static void copy_draft(fw_otf2_import *im, uint32_t rank, uint64_t *sizes) {
    fw_spool_reader draft = fw_spool_open(im->scratch, &im->spill, &im->drafts[rank]);
    for (fw_action a; !fw_otf2_failed(im) && fw_script_read(&draft, &a);) {
        if (a.kind == FW_DO_COLLECTIVE)
            add_collective(im, rank, &a, sizes);
        else
            fw_script_add(im->script, rank, &a, NULL);
    }
    close_spool(im, &draft);
    fw_release(im->scratch, im->drafts[rank].tail.items);
}

static bool may_go_on(fw_otf2_import *im) {
    if (im->spill.error)
        fw_otf2_fail(im, "cannot keep this trace in a temporary file: %s; make room in " P_tmpdir,
                     strerror(im->spill.error));
    return !fw_otf2_failed(im);
}

void fw_otf2_write_script(fw_otf2_import *im) {
    uint32_t ranks = im->reader->trace->ranks;
    for (uint32_t i = 0; i < im->communicators.count && may_go_on(im); i++)
        if (im->communicators.items[i].calls)
            agree_on_all(im, i);
    uint64_t *sizes = FW_NEW(im->scratch, uint64_t, ranks);
    for (uint32_t rank = 0; rank < ranks && may_go_on(im); rank++)
        copy_draft(im, rank, sizes);
    for (size_t i = 0; i < im->communicators.count; i++)
        close_spool(im, &im->communicators.items[i].cursor);
    if (may_go_on(im))
        fw_script_finish(im->reader, NULL, "record all the MPI calls of all ranks");
}
