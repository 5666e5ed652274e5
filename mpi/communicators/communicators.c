/* The handles of communicators, and what a program may ask of one or attach to it. */
#include "mpi/communicators/communicators.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static fw_mpi_handles made_ones = {
    .noun = "communicator", .code = MPI_ERR_COMM, .first = MPI_COMM_SELF + 1};
static fw_mpi_comm world, self;

static fw_mpi_communicator *with_members(uint32_t *members, uint32_t size) {
    FW_MPI_REQUIRE(fw_job_of_ranks->contexts < FW_MOST_HANDLES, FW_MPI_FATAL,
                   "too many communicators have been made");
    fw_mpi_communicator made = {
        .context = fw_job_of_ranks->contexts, .size = size, .members = members};
    fw_job_of_ranks->contexts += 2;
    return fw_mpi_copy(&made, 1, sizeof made);
}

fw_mpi_communicator *fw_mpi_new_communicator(uint32_t size) {
    return with_members(fw_mpi_alloc(size, sizeof(uint32_t)), size);
}

fw_mpi_communicator *fw_mpi_communicator_like(const fw_mpi_communicator *old) {
    fw_mpi_communicator *made = with_members(old->members, old->size);
    made->first_side = old->first_side;
    return made;
}

void fw_mpi_make_world(void) {
    fw_mpi_communicator *all = fw_job_of_ranks->world =
        fw_mpi_new_communicator(fw_job_of_ranks->start.ranks);
    for (uint32_t rank = 0; rank < all->size; rank++)
        all->members[rank] = rank;
}

fw_mpi_comm fw_mpi_view(fw_mpi_communicator *shared, uint32_t place) {
    fw_mpi_side sides[] = {
        {.first = 0, .size = shared->first_side},
        {.first = shared->first_side, .size = shared->size - shared->first_side}};
    bool is_second = place >= shared->first_side;
    return (fw_mpi_comm){.shared = shared,
                         .rank = place - sides[is_second].first,
                         .local = sides[is_second],
                         .remote = sides[!is_second || !shared->first_side],
                         .labels.handler = MPI_ERRORS_ARE_FATAL};
}

MPI_Comm fw_mpi_comm_handle(fw_mpi_comm comm, const fw_mpi_comm *parent) {
    comm.labels.handler = parent->labels.handler;
    return fw_mpi_handle_for(&made_ones, fw_mpi_copy(&comm, 1, sizeof comm));
}

/* The predefined ones are made at their first use. */
static fw_mpi_comm *find(MPI_Comm comm) {
    if (comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF)
        return fw_mpi_find(&made_ones, comm);
    fw_mpi_comm *own = comm == MPI_COMM_WORLD ? &world : &self;
    if (own->shared)
        return own;
    fw_mpi_communicator *all = fw_job_of_ranks->world;
    *own = own == &world ? fw_mpi_view(all, fw_self.rank)
                         : fw_mpi_view(with_members(all->members + fw_self.rank, 1), 0);
    fw_mpi_set_name(&own->labels, own == &world ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    return own;
}

fw_mpi_comm *fw_mpi_comm_of(MPI_Comm comm) {
    fw_mpi_comm *found = find(comm);
    return found ? found : fw_mpi_item(&made_ones, comm);
}

fw_mpi_comm *fw_mpi_intracomm_of(MPI_Comm comm) {
    fw_mpi_comm *c = fw_mpi_comm_of(comm);
    FW_MPI_REQUIRE(!fw_mpi_is_inter(c), MPI_ERR_COMM, "it takes no intercommunicator");
    return c;
}

fw_mpi_labels *fw_mpi_labels_of_comm(MPI_Comm comm) {
    fw_mpi_comm *found = find(comm);
    return found ? &found->labels : NULL;
}

uint32_t fw_mpi_check_rank(const fw_mpi_comm *comm, int rank, const char *what) {
    FW_MPI_REQUIRE(rank >= 0 && (uint32_t)rank < comm->remote.size,
                   strcmp(what, "root") == 0 ? MPI_ERR_ROOT : MPI_ERR_RANK,
                   "the %s is rank %d, and the communicator has the ranks 0 to %u", what, rank,
                   comm->remote.size - 1);
    return (uint32_t)rank;
}

void fw_MPI_Comm_free(MPI_Comm *comm) {
    fw_mpi_comm *c = fw_mpi_item(&made_ones, fw_mpi_this_call->comm = *comm);
    fw_mpi_clear_labels(&c->labels, *comm);
    fw_mpi_release_topology(c->topology);
    free(c);
    fw_mpi_forget(&made_ones, *comm);
    *comm = MPI_COMM_NULL;
}

void fw_MPI_Comm_rank(MPI_Comm comm, int *rank) {
    *rank = (int)fw_mpi_comm_of(comm)->rank;
}

void fw_MPI_Comm_size(MPI_Comm comm, int *size) {
    *size = (int)fw_mpi_comm_of(comm)->local.size;
}

void fw_MPI_Comm_test_inter(MPI_Comm comm, int *flag) {
    *flag = fw_mpi_is_inter(fw_mpi_comm_of(comm));
}

static const fw_mpi_comm *intercomm_of(MPI_Comm comm) {
    const fw_mpi_comm *c = fw_mpi_comm_of(comm);
    FW_MPI_REQUIRE(fw_mpi_is_inter(c), MPI_ERR_COMM, "it takes only an intercommunicator");
    return c;
}

void fw_MPI_Comm_remote_size(MPI_Comm comm, int *size) {
    *size = (int)intercomm_of(comm)->remote.size;
}

void fw_MPI_Comm_group(MPI_Comm comm, MPI_Group *group) {
    const fw_mpi_comm *c = fw_mpi_comm_of(comm);
    *group = fw_mpi_group_handle(c, c->local);
}

void fw_MPI_Comm_remote_group(MPI_Comm comm, MPI_Group *group) {
    const fw_mpi_comm *c = intercomm_of(comm);
    *group = fw_mpi_group_handle(c, c->remote);
}

void fw_MPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler handler) {
    fw_mpi_check_handler(handler);
    fw_mpi_comm_of(comm)->labels.handler = handler;
}

void fw_MPI_Comm_get_errhandler(MPI_Comm comm, MPI_Errhandler *handler) {
    *handler = fw_mpi_comm_of(comm)->labels.handler;
}

void fw_MPI_Comm_set_info(MPI_Comm comm, MPI_Info info) {
    fw_mpi_set_hints(&fw_mpi_comm_of(comm)->labels, info);
}

void fw_MPI_Comm_get_info(MPI_Comm comm, MPI_Info *info) {
    *info = fw_mpi_hints_of(&fw_mpi_comm_of(comm)->labels);
}

void fw_MPI_Comm_set_attr(MPI_Comm comm, int key, void *attribute) {
    fw_mpi_set_attribute(&fw_mpi_comm_of(comm)->labels, comm, key, attribute);
}

/* Every communicator has the world's predefined attributes. */
void fw_MPI_Comm_get_attr(MPI_Comm comm, int key, void *place, int *flag) {
    static int predefined[MPI_LASTUSEDCODE + 1] = {[MPI_TAG_UB] = INT_MAX,
                                                   [MPI_HOST] = MPI_PROC_NULL,
                                                   [MPI_IO] = MPI_ANY_SOURCE,
                                                   [MPI_WTIME_IS_GLOBAL] = 1};
    const fw_mpi_comm *c = fw_mpi_comm_of(comm);
    if (key < MPI_TAG_UB || key > MPI_LASTUSEDCODE) {
        fw_mpi_get_attribute(&c->labels, key, place, flag);
        return;
    }
    predefined[MPI_UNIVERSE_SIZE] = (int)fw_job_of_ranks->start.ranks;
    predefined[MPI_LASTUSEDCODE] = fw_mpi_last_used_code();
    fw_mpi_give_integer(&predefined[key], place, flag);
}

void fw_MPI_Comm_delete_attr(MPI_Comm comm, int key) {
    fw_mpi_delete_attribute(&fw_mpi_comm_of(comm)->labels, comm, key);
}

void fw_MPI_Comm_set_name(MPI_Comm comm, const char *name) {
    fw_mpi_set_name(&fw_mpi_comm_of(comm)->labels, name);
}

void fw_MPI_Comm_get_name(MPI_Comm comm, char *name, int *length) {
    fw_mpi_get_name(&fw_mpi_comm_of(comm)->labels, name, length);
}
