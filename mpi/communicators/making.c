/* Making communicators of others. Each call takes the time of an allgather. */
#include "mpi/collectives/collectives.h"

#include <stdlib.h>
#include <string.h>

/* What a member asks of a split, and what it gets. */
typedef struct {
    int colour, key;
    uint32_t side; /* zero for the first group of an intercommunicator, unless that is merged */
    bool keeps_sides;
    uint32_t place; /* in the old communicator, and then in the new */
    fw_mpi_communicator *made;
} wish;

static int in_new_order(const void *a, const void *b) {
    const wish *x = *(wish *const *)a;
    const wish *y = *(wish *const *)b;
    if (x->colour != y->colour)
        return x->colour < y->colour ? -1 : 1;
    if (x->side != y->side)
        return x->side < y->side ? -1 : 1;
    return x->key != y->key ? (x->key > y->key) - (x->key < y->key)
                            : (x->place > y->place) - (x->place < y->place);
}

/* A colour that only one side of an intercommunicator has makes nothing. */
static void grant_colour(const fw_mpi_communicator *old, wish **all, uint32_t count) {
    uint32_t first_side = 0;
    while (first_side < count && all[first_side]->side == 0)
        first_side++;
    if (all[0]->colour == MPI_UNDEFINED || (all[0]->keeps_sides && first_side % count == 0))
        return;
    fw_mpi_communicator *made = fw_mpi_new_communicator(count);
    made->first_side = all[0]->keeps_sides ? first_side : 0;
    for (uint32_t i = 0; i < count; i++) {
        made->members[i] = old->members[all[i]->place];
        all[i]->made = made;
        all[i]->place = i;
    }
}

static void grant_wishes(const fw_mpi_communicator *old, void **entries) {
    wish **all = (wish **)entries;
    qsort(entries, old->size, sizeof *entries, in_new_order);
    for (uint32_t first = 0, end = 0; first < old->size; first = end) {
        while (end < old->size && all[end]->colour == all[first]->colour)
            end++;
        grant_colour(old, all + first, end - first);
    }
}

static MPI_Comm split(fw_mpi_comm *c, wish own) {
    FW_MPI_REQUIRE(own.colour >= 0 || own.colour == MPI_UNDEFINED, MPI_ERR_ARG,
                   "the colour %d is negative", own.colour);
    own.place = fw_mpi_place(c);
    own.side = own.keeps_sides && c->local.first;
    fw_mpi_agree(c, &own, sizeof own, grant_wishes);
    return own.made ? fw_mpi_comm_handle(fw_mpi_view(own.made, own.place), c) : MPI_COMM_NULL;
}

MPI_Comm fw_mpi_split(fw_mpi_comm *comm, int colour, int key, fw_mpi_topology *topology) {
    MPI_Comm made =
        split(comm, (wish){.colour = colour, .key = key, .keeps_sides = fw_mpi_is_inter(comm)});
    if (made == MPI_COMM_NULL)
        fw_mpi_release_topology(topology);
    else
        fw_mpi_comm_of(made)->topology = topology;
    return made;
}

void fw_MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm *made) {
    *made = fw_mpi_split(fw_mpi_comm_of(comm), colour, key, NULL);
}

void fw_MPI_Comm_split_type(MPI_Comm comm, int kind, int key, MPI_Info info, MPI_Comm *made) {
    (void)info;
    FW_MPI_REQUIRE(kind == MPI_COMM_TYPE_SHARED || kind == MPI_UNDEFINED, MPI_ERR_ARG,
                   "%d is no kind of split", kind);
    fw_MPI_Comm_split(comm,
                      kind == MPI_UNDEFINED ? kind : (int)fw_job_of_ranks->ranks[fw_self.rank].node,
                      key, made);
}

void fw_MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *made) {
    fw_mpi_comm *c = fw_mpi_comm_of(comm);
    fw_mpi_group wanted = fw_mpi_group_of(group);
    int rank = fw_mpi_rank_in(wanted, fw_self.rank);
    int colour = rank == MPI_UNDEFINED || fw_mpi_is_inter(c) ? 0 : (int)wanted.members[0];
    *made = fw_mpi_split(c, rank == MPI_UNDEFINED ? rank : colour, rank, NULL);
}

void fw_MPI_Intercomm_merge(MPI_Comm comm, int high, MPI_Comm *made) {
    fw_mpi_comm *c = fw_mpi_comm_of(comm);
    FW_MPI_REQUIRE(fw_mpi_is_inter(c), MPI_ERR_COMM, "it takes only an intercommunicator");
    *made = split(c, (wish){.key = high != 0});
}

/* The first member to come makes the communicator, so each has its handle at once. */
void fw_MPI_Comm_idup(MPI_Comm comm, MPI_Comm *made, MPI_Request *request) {
    fw_mpi_comm *c = fw_mpi_comm_of(comm);
    fw_mpi_need(FW_MPI_COMMUNICATORS);
    fw_mpi_membership *own = fw_mpi_join_instance(c, fw_mpi_making, (fw_mpi_contribution){0});
    if (!own->instance->made)
        own->instance->made = fw_mpi_communicator_like(c->shared);
    fw_mpi_comm copy = fw_mpi_view(own->instance->made, fw_mpi_place(c));
    *made = MPI_COMM_NULL;
    fw_mpi_hand_out(fw_mpi_time_instance(own, NULL, request != NULL), request);
    fw_mpi_copy_attributes(&c->labels, comm, &copy.labels);
    if ((copy.topology = c->topology))
        copy.topology->users++;
    *made = fw_mpi_comm_handle(copy, c);
}

void fw_MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *made) {
    fw_MPI_Comm_idup(comm, made, NULL);
    fw_MPI_Comm_set_info(*made, info);
}

/* Only the group's members call this, so they find each other by the group. */
void fw_MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made) {
    (void)tag; /* it only tells a rank's threads apart */
    const fw_mpi_comm *parent = fw_mpi_intracomm_of(comm);
    fw_mpi_group wanted = fw_mpi_group_of(group);
    int rank = fw_mpi_rank_in(wanted, fw_self.rank);
    *made = MPI_COMM_NULL;
    if (rank == MPI_UNDEFINED)
        return;
    uint32_t size = (uint32_t)wanted.size;
    size_t bytes = size * sizeof *wanted.members;
    fw_mpi_communicator **link = &fw_job_of_ranks->forming;
    while (*link && ((*link)->size != size || memcmp((*link)->members, wanted.members, bytes) != 0))
        link = &(*link)->next;
    if (!*link) {
        *link = fw_mpi_new_communicator(size);
        memcpy((*link)->members, wanted.members, bytes);
    }
    fw_mpi_comm c = fw_mpi_view(*link, (uint32_t)rank);
    if (++c.shared->joined == size)
        *link = c.shared->next;
    fw_mpi_agree(&c, NULL, 0, NULL);
    *made = fw_mpi_comm_handle(c, parent);
}

/* Sends or receives a pointer, in the library's own context. */
static void pass(fw_mpi_mode mode, fw_mpi_communicator **pointer, fw_mpi_transfer t) {
    t.mode = mode;
    t.buffer = fw_mpi_plain_bytes((void *)pointer, sizeof(fw_mpi_communicator *));
    fw_mpi_wait(fw_mpi_start_transfer(t), MPI_STATUS_IGNORE);
}

/* The leader that is first in the world makes the intercommunicator, with its own group first. */
static fw_mpi_communicator *meet_leader(fw_mpi_communicator *own, fw_mpi_transfer t) {
    fw_mpi_communicator *other = NULL;
    if (fw_mpi_peer(t.comm, t.peer, "remote leader") < fw_self.rank) {
        pass(FW_STANDARD, &own, t);
        pass(FW_RECEIVING, &other, t);
        return other;
    }
    pass(FW_RECEIVING, &other, t);
    FW_MPI_REQUIRE(other, FW_MPI_FATAL, "the remote leader is in another call");
    fw_mpi_communicator *made = fw_mpi_new_communicator(own->size + other->size);
    made->first_side = own->size;
    memcpy(made->members, own->members, own->size * sizeof *own->members);
    memcpy(made->members + own->size, other->members, other->size * sizeof *other->members);
    pass(FW_STANDARD, &made, t);
    return made;
}

void fw_MPI_Intercomm_create(MPI_Comm comm, int leader, MPI_Comm bridge, int remote_leader, int tag,
                             MPI_Comm *made) {
    const fw_mpi_comm *c = fw_mpi_intracomm_of(comm);
    fw_mpi_need(FW_MPI_COMMUNICATORS);
    fw_mpi_communicator *both = NULL;
    if (fw_mpi_check_rank(c, leader, "leader") == c->rank)
        both = meet_leader(c->shared, (fw_mpi_transfer){.peer = remote_leader,
                                                        .tag = tag,
                                                        .comm = fw_mpi_comm_of(bridge),
                                                        .is_internal = true});
    fw_MPI_Ibcast((void *)&both, sizeof(fw_mpi_communicator *), MPI_BYTE, leader, comm, NULL);
    FW_MPI_REQUIRE(both, FW_MPI_FATAL, "the leader is in another call");
    uint32_t first = both->members[0] == c->shared->members[0] ? 0 : both->first_side;
    *made = fw_mpi_comm_handle(fw_mpi_view(both, first + c->rank), c);
}
