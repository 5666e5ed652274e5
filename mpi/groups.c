/* Groups: lists of the world's ranks. */
#include "mpi/library.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int size;
    uint32_t members[];
} list;

static fw_mpi_handles groups = {"group", 1};

static list *new_list(int room, MPI_Group *handle) {
    FW_MPI_REQUIRE(room >= 0, "the count %d is negative", room);
    list *made = fw_mpi_alloc(sizeof *made + (size_t)room * sizeof(uint32_t), 1);
    *handle = fw_mpi_handle_for(&groups, made);
    return made;
}

static int checked(const list *group, int rank) {
    FW_MPI_REQUIRE(rank >= 0 && rank < group->size, "there is no rank %d in a group of %d", rank,
                   group->size);
    return rank;
}

static int place_in(const list *group, uint32_t member) {
    for (int i = 0; i < group->size; i++)
        if (group->members[i] == member)
            return i;
    return MPI_UNDEFINED;
}

int MPI_Comm_group(MPI_Comm comm, MPI_Group *group) {
    FW_MPI_CALL();
    const fw_mpi_communicator *shared = fw_mpi_comm_of(comm)->shared;
    list *made = new_list((int)shared->size, group);
    made->size = (int)shared->size;
    memcpy(made->members, shared->members, shared->size * sizeof(uint32_t));
    return MPI_SUCCESS;
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *made) {
    FW_MPI_CALL();
    const list *wanted = fw_mpi_item(&groups, group);
    int place = place_in(wanted, fw_self.rank);
    *made =
        fw_mpi_split(comm, place == MPI_UNDEFINED ? place : (int)wanted->members[0], place, NULL);
    return MPI_SUCCESS;
}

int MPI_Group_rank(MPI_Group group, int *rank) {
    FW_MPI_CALL();
    *rank = place_in(fw_mpi_item(&groups, group), fw_self.rank);
    return MPI_SUCCESS;
}

int MPI_Group_size(MPI_Group group, int *size) {
    FW_MPI_CALL();
    *size = ((const list *)fw_mpi_item(&groups, group))->size;
    return MPI_SUCCESS;
}

int MPI_Group_incl(MPI_Group group, int count, const int *ranks, MPI_Group *made) {
    FW_MPI_CALL();
    const list *old = fw_mpi_item(&groups, group);
    for (list *part = new_list(count, made); part->size < count; part->size++)
        part->members[part->size] = old->members[checked(old, ranks[part->size])];
    return MPI_SUCCESS;
}

int MPI_Group_excl(MPI_Group group, int count, const int *ranks, MPI_Group *made) {
    FW_MPI_CALL();
    const list *old = fw_mpi_item(&groups, group);
    list *rest = new_list(old->size, made);
    for (int i = 0; i < count; i++)
        rest->members[checked(old, ranks[i])] = FW_NONE;
    for (int i = 0; i < old->size; i++)
        if (rest->members[i] != FW_NONE)
            rest->members[rest->size++] = old->members[i];
    return MPI_SUCCESS;
}

int MPI_Group_translate_ranks(MPI_Group from, int count, const int *ranks, MPI_Group to,
                              int *translated) {
    FW_MPI_CALL();
    const list *old = fw_mpi_item(&groups, from);
    for (int i = 0; i < count; i++)
        translated[i] = place_in(fw_mpi_item(&groups, to), old->members[checked(old, ranks[i])]);
    return MPI_SUCCESS;
}

int MPI_Group_free(MPI_Group *group) {
    FW_MPI_CALL();
    free(fw_mpi_item(&groups, *group));
    fw_mpi_forget(&groups, *group);
    *group = MPI_GROUP_NULL;
    return MPI_SUCCESS;
}
