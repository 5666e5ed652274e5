/* Making and freeing windows, and what a program may ask of one or attach to it. */
#include "mpi/windows/windows.h"

#include <stdlib.h>

static fw_mpi_handles windows = {.noun = "window", .code = MPI_ERR_WIN, .first = 1};

fw_mpi_window *fw_mpi_window_of(MPI_Win win) {
    return fw_mpi_item(&windows, win);
}

fw_mpi_labels *fw_mpi_labels_of_win(MPI_Win win) {
    fw_mpi_window *w = fw_mpi_find(&windows, win);
    return w ? &w->labels : NULL;
}

/* What a member brings to a new window, and what it gets. */
typedef struct {
    fw_mpi_exposure memory;
    int flavour;
    fw_mpi_exposures *shared;
    fw_mpi_communicator *communicator;
} offer;

static void join_offers(const fw_mpi_communicator *old, void **entries) {
    offer **all = (offer **)entries;
    fw_mpi_exposures *shared =
        fw_mpi_alloc(sizeof *shared + old->size * sizeof *shared->members, 1);
    fw_mpi_communicator *communicator = fw_mpi_communicator_like(old);
    size_t bytes = 0;
    for (uint32_t i = 0; i < old->size; i++)
        bytes += (size_t)all[i]->memory.size;
    shared->users = old->size;
    shared->block = all[0]->flavour == MPI_WIN_FLAVOR_SHARED ? fw_mpi_alloc(bytes, 1) : NULL;
    bytes = 0;
    for (uint32_t i = 0; i < old->size; bytes += (size_t)all[i++]->memory.size) {
        shared->members[i] = all[i]->memory;
        if (shared->block)
            shared->members[i].base = shared->block + bytes;
        all[i]->shared = shared;
        all[i]->communicator = communicator;
    }
}

static fw_mpi_exposure *own_memory(const fw_mpi_window *w) {
    return &w->shared->members[w->comm.rank];
}

static MPI_Win make(int flavour, fw_mpi_exposure memory, MPI_Info info, MPI_Comm comm) {
    fw_mpi_comm *c = fw_mpi_intracomm_of(comm);
    FW_MPI_REQUIRE(memory.size >= 0, MPI_ERR_SIZE, "the size %td is negative", memory.size);
    FW_MPI_REQUIRE(memory.unit > 0, MPI_ERR_DISP, "the unit %d is not positive", memory.unit);
    if (flavour == MPI_WIN_FLAVOR_ALLOCATE)
        fw_MPI_Alloc_mem(memory.size, info, (void *)&memory.base);
    offer own = {.memory = memory, .flavour = flavour};
    fw_mpi_agree(c, &own, sizeof own, join_offers);
    fw_mpi_window w = {.comm = fw_mpi_view(own.communicator, c->rank),
                       .shared = own.shared,
                       .flavour = flavour,
                       .model = MPI_WIN_UNIFIED,
                       .labels.handler = MPI_ERRORS_ARE_FATAL};
    fw_mpi_set_hints(&w.labels, info);
    fw_mpi_window *kept = fw_mpi_copy(&w, 1, sizeof w);
    TAILQ_INIT(&kept->under_way);
    return fw_mpi_handle_for(&windows, kept);
}

void fw_MPI_Win_create(void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm,
                       MPI_Win *made) {
    *made = make(MPI_WIN_FLAVOR_CREATE, (fw_mpi_exposure){.base = base, .size = size, .unit = unit},
                 info, comm);
}

void fw_MPI_Win_allocate(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                         MPI_Win *made) {
    *made =
        make(MPI_WIN_FLAVOR_ALLOCATE, (fw_mpi_exposure){.size = size, .unit = unit}, info, comm);
    *(void **)base = own_memory(fw_mpi_window_of(*made))->base;
}

void fw_MPI_Win_allocate_shared(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                                MPI_Win *made) {
    const fw_ipc_rank *ranks = fw_job_of_ranks->ranks;
    uint32_t first = fw_mpi_comm_of(comm)->shared->members[0];
    FW_MPI_REQUIRE(ranks[first].node == ranks[fw_self.rank].node, FW_MPI_FATAL,
                   "rank %u is on another node, so the two share no memory", first);
    *made = make(MPI_WIN_FLAVOR_SHARED, (fw_mpi_exposure){.size = size, .unit = unit}, info, comm);
    *(void **)base = own_memory(fw_mpi_window_of(*made))->base;
}

/* All of a rank's memory can be reached, so attaching changes nothing. */
void fw_MPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win *made) {
    *made = make(MPI_WIN_FLAVOR_DYNAMIC, (fw_mpi_exposure){.unit = 1}, info, comm);
}

void fw_MPI_Win_detach(MPI_Win win, const void *base) {
    (void)base;
    FW_MPI_REQUIRE(fw_mpi_window_of(win)->flavour == MPI_WIN_FLAVOR_DYNAMIC, MPI_ERR_RMA_FLAVOR,
                   "the window is not dynamic");
}

void fw_MPI_Win_attach(MPI_Win win, void *base, MPI_Aint size) {
    FW_MPI_REQUIRE(size >= 0, MPI_ERR_SIZE, "the size %td is negative", size);
    fw_MPI_Win_detach(win, base);
}

void fw_MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base) {
    const fw_mpi_window *w = fw_mpi_window_of(win);
    FW_MPI_REQUIRE(w->shared->block, MPI_ERR_RMA_FLAVOR, "the window is not shared");
    uint32_t place = rank == MPI_PROC_NULL ? 0 : fw_mpi_check_rank(&w->comm, rank, "argument");
    while (rank == MPI_PROC_NULL && !w->shared->members[place].size &&
           place + 1 < w->comm.local.size)
        place++;
    *size = w->shared->members[place].size;
    *unit = w->shared->members[place].unit;
    *(void **)base = w->shared->members[place].base;
}

void fw_MPI_Win_free(MPI_Win *win) {
    fw_mpi_window *w = fw_mpi_window_of(fw_mpi_this_call->win = *win);
    FW_MPI_REQUIRE(!w->lock_count && !w->locks_all && !w->has_started && !w->posted,
                   MPI_ERR_RMA_SYNC, "an epoch of the window is still open");
    fw_MPI_Win_fence(MPI_MODE_NOSUCCEED, *win);
    fw_mpi_clear_labels(&w->labels, *win);
    if (w->flavour == MPI_WIN_FLAVOR_ALLOCATE)
        free(own_memory(w)->base);
    free(own_memory(w)->waiting.items);
    if (--w->shared->users == 0) {
        free(w->shared->block);
        free(w->shared);
    }
    free(w->open.items);
    free(w->locks);
    free(w);
    fw_mpi_forget(&windows, *win);
    *win = MPI_WIN_NULL;
}

void fw_MPI_Win_get_group(MPI_Win win, MPI_Group *group) {
    const fw_mpi_comm *c = &fw_mpi_window_of(win)->comm;
    *group = fw_mpi_group_handle(c, c->local);
}

void fw_MPI_Win_set_errhandler(MPI_Win win, MPI_Errhandler handler) {
    fw_mpi_check_handler(handler);
    fw_mpi_window_of(win)->labels.handler = handler;
}

void fw_MPI_Win_get_errhandler(MPI_Win win, MPI_Errhandler *handler) {
    *handler = fw_mpi_window_of(win)->labels.handler;
}

void fw_MPI_Win_set_info(MPI_Win win, MPI_Info info) {
    fw_mpi_set_hints(&fw_mpi_window_of(win)->labels, info);
}

void fw_MPI_Win_get_info(MPI_Win win, MPI_Info *info) {
    *info = fw_mpi_hints_of(&fw_mpi_window_of(win)->labels);
}

void fw_MPI_Win_set_attr(MPI_Win win, int key, void *attribute) {
    fw_mpi_set_attribute(&fw_mpi_window_of(win)->labels, win, key, attribute);
}

void fw_MPI_Win_get_attr(MPI_Win win, int key, void *place, int *flag) {
    const fw_mpi_window *w = fw_mpi_window_of(win);
    const fw_mpi_exposure *own = own_memory(w);
    *flag = true;
    if (key == MPI_WIN_BASE)
        *(void **)place = own->base;
    else if (key == MPI_WIN_SIZE)
        *(MPI_Aint *)place = fw_mpi_this_call->is_fortran ? own->size : (MPI_Aint)&own->size;
    else if (key == MPI_WIN_DISP_UNIT)
        fw_mpi_give_integer(&own->unit, place, flag);
    else if (key == MPI_WIN_CREATE_FLAVOR || key == MPI_WIN_MODEL)
        fw_mpi_give_integer(key == MPI_WIN_MODEL ? &w->model : &w->flavour, place, flag);
    else
        fw_mpi_get_attribute(&w->labels, key, place, flag);
}

void fw_MPI_Win_delete_attr(MPI_Win win, int key) {
    fw_mpi_delete_attribute(&fw_mpi_window_of(win)->labels, win, key);
}

void fw_MPI_Win_set_name(MPI_Win win, const char *name) {
    fw_mpi_set_name(&fw_mpi_window_of(win)->labels, name);
}

void fw_MPI_Win_get_name(MPI_Win win, char *name, int *length) {
    fw_mpi_get_name(&fw_mpi_window_of(win)->labels, name, length);
}
