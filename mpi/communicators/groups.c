/* Groups: lists of the world's ranks. */
#include "mpi/communicators/communicators.h"

#include <stdlib.h>

/* The members are those of a communicator, or else `own`. */
typedef struct {
    fw_mpi_group group;
    uint32_t own[];
} list;

static fw_mpi_handles groups = {
    .noun = "group", .code = MPI_ERR_GROUP, .first = MPI_GROUP_EMPTY + 1};

fw_mpi_group fw_mpi_group_of(MPI_Group group) {
    return group == MPI_GROUP_EMPTY ? (fw_mpi_group){0}
                                    : ((const list *)fw_mpi_item(&groups, group))->group;
}

static list *new_list(int room) {
    list *made = fw_mpi_alloc(sizeof(list) + fw_mpi_count(room) * sizeof(uint32_t), 1);
    made->group.members = made->own;
    return made;
}

static MPI_Group hand_out(list *made) {
    if (made->group.size)
        return fw_mpi_handle_for(&groups, made);
    free(made);
    return MPI_GROUP_EMPTY;
}

MPI_Group fw_mpi_group_handle(const fw_mpi_comm *comm, fw_mpi_side side) {
    list *made = new_list(0);
    made->group = fw_mpi_members(comm, side);
    return hand_out(made);
}

static int checked(fw_mpi_group group, int64_t rank) {
    FW_MPI_REQUIRE(rank >= 0 && rank < group.size, MPI_ERR_RANK,
                   "there is no rank %lld in a group of %d", (long long)rank, group.size);
    return (int)rank;
}

/* Notes the group's ranks by those in the world. What other groups left is told by looking back. */
static void index_group(fw_mpi_group group) {
    fw_mpi_job *job = fw_job_of_ranks;
    if (!job->places)
        job->places = fw_mpi_alloc(job->start.ranks, sizeof *job->places);
    for (int i = 0; i < group.size; i++)
        job->places[group.members[i]] = (uint32_t)i;
}

static int indexed_rank(fw_mpi_group group, uint32_t member) {
    uint32_t rank = fw_job_of_ranks->places[member];
    return rank < (uint32_t)group.size && group.members[rank] == member ? (int)rank : MPI_UNDEFINED;
}

int fw_mpi_rank_in(fw_mpi_group group, uint32_t member) {
    index_group((fw_mpi_group){0});
    if (indexed_rank(group, member) == MPI_UNDEFINED)
        index_group(group);
    return indexed_rank(group, member);
}

int *fw_mpi_ranks_in(fw_mpi_group from, fw_mpi_group to) {
    int *ranks = fw_mpi_alloc((size_t)from.size, sizeof *ranks);
    index_group(to);
    for (int i = 0; i < from.size; i++)
        ranks[i] = indexed_rank(to, from.members[i]);
    return ranks;
}

/* Adds those members of `from` that are in `other`, or else those that are not. */
static list *add_members(list *made, fw_mpi_group from, fw_mpi_group other, bool are_in) {
    index_group(other);
    for (int i = 0; i < from.size; i++)
        if ((indexed_rank(other, from.members[i]) != MPI_UNDEFINED) == are_in)
            made->own[made->group.size++] = from.members[i];
    return made;
}

static MPI_Group selected(fw_mpi_group from, fw_mpi_group other, bool are_in) {
    return hand_out(add_members(new_list(from.size), from, other, are_in));
}

void fw_MPI_Group_union(MPI_Group first, MPI_Group second, MPI_Group *made) {
    fw_mpi_group a = fw_mpi_group_of(first);
    fw_mpi_group b = fw_mpi_group_of(second);
    list *both = add_members(new_list(a.size + b.size), a, a, true);
    *made = hand_out(add_members(both, b, a, false));
}

void fw_MPI_Group_intersection(MPI_Group first, MPI_Group second, MPI_Group *made) {
    *made = selected(fw_mpi_group_of(first), fw_mpi_group_of(second), true);
}

void fw_MPI_Group_difference(MPI_Group first, MPI_Group second, MPI_Group *made) {
    *made = selected(fw_mpi_group_of(first), fw_mpi_group_of(second), false);
}

static int compared(fw_mpi_group a, fw_mpi_group b) {
    if (a.size != b.size)
        return MPI_UNEQUAL;
    int result = MPI_IDENT;
    index_group(b);
    for (int i = 0; i < a.size && result != MPI_UNEQUAL; i++) {
        int rank = indexed_rank(b, a.members[i]);
        if (rank != i)
            result = rank == MPI_UNDEFINED ? MPI_UNEQUAL : MPI_SIMILAR;
    }
    return result;
}

void fw_MPI_Group_compare(MPI_Group first, MPI_Group second, int *result) {
    *result = compared(fw_mpi_group_of(first), fw_mpi_group_of(second));
}

void fw_MPI_Comm_compare(MPI_Comm comm, MPI_Comm other, int *result) {
    const fw_mpi_comm *a = fw_mpi_comm_of(comm);
    const fw_mpi_comm *b = fw_mpi_comm_of(other);
    int local = compared(fw_mpi_members(a, a->local), fw_mpi_members(b, b->local));
    int remote = compared(fw_mpi_members(a, a->remote), fw_mpi_members(b, b->remote));
    *result = a == b ? MPI_IDENT : FW_MAX(FW_MAX(local, remote), MPI_CONGRUENT);
}

void fw_MPI_Group_rank(MPI_Group group, int *rank) {
    *rank = fw_mpi_rank_in(fw_mpi_group_of(group), fw_self.rank);
}

void fw_MPI_Group_size(MPI_Group group, int *size) {
    *size = fw_mpi_group_of(group).size;
}

static void add_rank(list *made, fw_mpi_group old, int64_t rank) {
    FW_MPI_REQUIRE(made->group.size < old.size, MPI_ERR_RANK,
                   "a rank is named twice, or is not in the group");
    made->own[made->group.size++] = old.members[checked(old, rank)];
}

static list *of_ranks(fw_mpi_group old, int count, const int *ranks) {
    list *made = new_list(count);
    for (int i = 0; i < count; i++)
        add_rank(made, old, checked(old, ranks[i]));
    return made;
}

static list *of_ranges(fw_mpi_group old, int count, int ranges[][3]) {
    list *made = new_list(old.size);
    for (size_t i = 0; i < fw_mpi_count(count); i++) {
        int64_t step = ranges[i][2];
        FW_MPI_REQUIRE(step, MPI_ERR_ARG, "a range's stride is zero");
        for (int64_t rank = ranges[i][0]; step > 0 ? rank <= ranges[i][1] : rank >= ranges[i][1];
             rank += step)
            add_rank(made, old, rank);
    }
    return made;
}

static MPI_Group without(fw_mpi_group old, list *unwanted) {
    MPI_Group rest = selected(old, unwanted->group, false);
    free(unwanted);
    return rest;
}

void fw_MPI_Group_incl(MPI_Group group, int count, const int *ranks, MPI_Group *made) {
    *made = hand_out(of_ranks(fw_mpi_group_of(group), count, ranks));
}

void fw_MPI_Group_excl(MPI_Group group, int count, const int *ranks, MPI_Group *made) {
    *made = without(fw_mpi_group_of(group), of_ranks(fw_mpi_group_of(group), count, ranks));
}

void fw_MPI_Group_range_incl(MPI_Group group, int count, int ranges[][3], MPI_Group *made) {
    *made = hand_out(of_ranges(fw_mpi_group_of(group), count, ranges));
}

void fw_MPI_Group_range_excl(MPI_Group group, int count, int ranges[][3], MPI_Group *made) {
    *made = without(fw_mpi_group_of(group), of_ranges(fw_mpi_group_of(group), count, ranges));
}

void fw_MPI_Group_translate_ranks(MPI_Group from, int count, const int *ranks, MPI_Group to,
                                  int *translated) {
    fw_mpi_group old = fw_mpi_group_of(from);
    fw_mpi_group other = fw_mpi_group_of(to);
    if (count > 1)
        index_group(other);
    for (int i = 0; i < count; i++)
        translated[i] = ranks[i] == MPI_PROC_NULL ? MPI_PROC_NULL
                                                  : (count > 1 ? indexed_rank : fw_mpi_rank_in)(
                                                        other, old.members[checked(old, ranks[i])]);
}

void fw_MPI_Group_free(MPI_Group *group) {
    if (*group != MPI_GROUP_EMPTY) {
        free(fw_mpi_item(&groups, *group));
        fw_mpi_forget(&groups, *group);
    }
    *group = MPI_GROUP_NULL;
}
