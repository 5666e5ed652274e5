/* Records communicators. The first member picks a communicator's name, tells the others, and
 * declares it in the trace. An intercommunicator is declared as its two groups together. */
#include "recorder/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int key, serial, own_rank;

void fw_release_comm(fw_comm *comm) {
    if (--comm->users == 0)
        free(comm);
}

static int forget(MPI_Comm comm, int keyval, void *value, void *state) {
    (void)comm, (void)keyval, (void)state;
    fw_release_comm(value);
    return MPI_SUCCESS;
}

void fw_attach(MPI_Comm comm, fw_comm *record) {
    if (record)
        PMPI_Comm_set_attr(comm, key, record);
}

/* Lists a group as ranks of the world, and frees it. Returns whether all belong to the world. */
static bool list_group(MPI_Group group, int size, int *members) {
    MPI_Group world;
    bool found = true;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int i = 0; i < size; i++) {
        members[i] = i;
        if (group != world)
            PMPI_Group_translate_ranks(group, 1, &i, world, &members[i]);
        found &= members[i] != MPI_UNDEFINED;
    }
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    return found;
}

static bool list_members(MPI_Comm comm, fw_comm *c) {
    MPI_Group group;
    PMPI_Comm_group(comm, &group);
    bool found = list_group(group, c->local_size,
                            c->members + (c->first_peer ? 0 : c->size - c->local_size));
    if (c->local_size == c->size)
        return found;
    PMPI_Comm_remote_group(comm, &group);
    return list_group(group, c->peers, c->members + c->first_peer) && found;
}

/* Returns null if a member is outside the world. Of two groups, the one that starts with the lower
 * rank comes first. */
static fw_comm *describe(MPI_Comm comm) {
    int is_inter = 0;
    int local = 0;
    int remote = 0;
    PMPI_Comm_test_inter(comm, &is_inter);
    PMPI_Comm_size(comm, &local);
    if (is_inter)
        PMPI_Comm_remote_size(comm, &remote);
    fw_comm *c = fw_resize(NULL, sizeof *c + (size_t)(local + remote) * sizeof(int));
    *c = (fw_comm){
        .users = 1, .local_size = local, .size = local + remote, .peers = remote ? remote : local};
    PMPI_Comm_rank(comm, &c->rank);
    if (!list_members(comm, c)) {
        free(c);
        return NULL;
    }
    if (remote && c->members[remote] < c->members[0]) {
        c->first_peer = local;
        list_members(comm, c);
    }
    return c;
}

static void declare(const fw_comm *c) {
    if (c->members[0] != own_rank)
        return;
    (void)fprintf(fw_declarations(), "communicator %s", strchr(c->option, '=') + 1);
    for (int i = 0; i < c->size; i++)
        (void)fprintf(fw_declarations(), " %d", c->members[i]);
    (void)fputc('\n', fw_declarations());
}

/* A reduction between two groups gives each only the other's result, so there it takes two. */
fw_comm *fw_declare_like(MPI_Comm comm) {
    fw_comm *c = describe(comm);
    if (!c)
        return NULL;
    int number = serial++;
    number = c->members[0] == own_rank ? number : 0;
    for (int rounds = c->local_size < c->size ? 2 : 1, heard = 0; rounds--;) {
        FW_UNLOCKED(PMPI_Allreduce(&number, &heard, 1, MPI_INT, MPI_MAX, comm));
        number = heard > number ? heard : number;
    }
    (void)snprintf(c->option, sizeof c->option, " comm=c%d_%d", c->members[0], number);
    c->identity = (uint64_t)(c->members[0] + 1) << 32 | (uint32_t)number;
    declare(c);
    return c;
}

void fw_adopt(MPI_Comm made) {
    if (made != MPI_COMM_NULL)
        fw_attach(made, fw_declare_like(made));
}

void fw_start_communicators(void) {
    PMPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, NULL);
    fw_attach(MPI_COMM_WORLD, describe(MPI_COMM_WORLD));
    fw_adopt(MPI_COMM_SELF);
}

fw_comm *fw_comm_of(MPI_Comm comm) {
    fw_comm *c = NULL;
    int found = 0;
    if (comm != MPI_COMM_NULL)
        PMPI_Comm_get_attr(comm, key, &c, &found);
    if (!found)
        fw_miss(" on an unrecorded communicator");
    return found ? c : NULL;
}

/* Only the new members take part. With threads, the barrier keeps any of them from writing its wait
 * before all have written their start. */
void fw_adopt_group(MPI_Comm made) {
    fw_adopt(made);
    const fw_comm *c = made == MPI_COMM_NULL ? NULL : fw_comm_of(made);
    fw_agree(c, NULL);
    if (c && fw_allows_threads)
        FW_UNLOCKED(PMPI_Barrier(made));
}

/* The members of MPI_Comm_idup may not wait for each other, so each works the copy's name out: it
 * is a hash of the original's, and of how many copies that has had. */
void fw_start_copy(MPI_Comm comm, MPI_Comm made, MPI_Request *handle) {
    fw_comm *original = fw_comm_of(comm);
    if (!original)
        return;
    fw_comm *c = describe(comm);
    if (!c)
        return;
    uint64_t hash = (original->identity ^ original->identity >> 29) * 0x9e3779b97f4a7c15U;
    c->identity = (hash + ++original->copies) * 0x9e3779b97f4a7c15U;
    (void)snprintf(c->option, sizeof c->option, " comm=d%" PRIx64, c->identity);
    declare(c);
    fw_request *request = fw_agree(original, handle);
    request->copy = c;
    request->made = made;
}

/* The leader that is first in the world answers the other's 8 bytes, and then each broadcasts as
 * much in its group. With threads, no wait may be written this early. */
void fw_meet_leader(MPI_Comm comm, int leader, MPI_Comm bridge, int remote_leader) {
    const fw_comm *c = fw_comm_of(comm);
    if (!c || c->rank != leader || !(c = fw_comm_of(bridge)))
        return;
    fw_post_receive(fw_request_for(NULL), c, remote_leader, FW_LEADERS_TAG);
    if (!fw_allows_threads && fw_is_peer(c, remote_leader) &&
        own_rank < fw_world_rank(c, remote_leader))
        fw_await(fw_request_for(NULL));
    fw_post_send(fw_request_for(NULL), c, remote_leader, FW_LEADERS_TAG, 8);
}

void fw_adopt_intercomm(MPI_Comm comm, int leader, MPI_Comm made) {
    fw_blocks word = {.count = 8, .type = MPI_BYTE};
    fw_await(fw_request_for(NULL));
    fw_record_collective(
        (fw_collective){
            .verb = "broadcast", .flow = FW_FROM_ROOT, .out = word, .in = word, .root = leader},
        comm, NULL);
    fw_adopt(made);
}
