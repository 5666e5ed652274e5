/* An MPI program for three or four ranks, with the calls whose blocks become messages in a trace,
 * and the one-sided calls that tests/mpi/programs/windows.c leaves out. */
#include <mpi.h>

enum { ROOM = 256 };

static int out[ROOM], in[ROOM], rank, ranks;
static const int counts[] = {1, 2, 3, 4};
static const int places[] = {0, 8, 16, 24};

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few non-blocking calls
/* The last rank is one group, and the rest are the other. */
static void between_groups(void) {
    MPI_Comm half;
    MPI_Comm first;
    MPI_Comm inter;
    MPI_Request q[2];
    int is_last = rank == ranks - 1;
    int root = is_last ? MPI_ROOT : 0;
    int in_rest = rank == 1 ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, is_last, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, is_last ? 0 : ranks - 1, 5, &first);
    MPI_Comm_idup(first, &inter, q);
    MPI_Wait(q, MPI_STATUS_IGNORE);
    if (is_last)
        MPI_Send(out, 7, MPI_INT, 1, 0, inter);
    else if (rank == 1)
        MPI_Recv(in, 7, MPI_INT, MPI_ANY_SOURCE, 0, inter, MPI_STATUS_IGNORE);
    MPI_Gatherv(out, rank + 1, MPI_INT, in, counts, places, MPI_INT, root, inter);
    MPI_Scatterv(out, counts, places, MPI_INT, in, rank + 1, MPI_INT, root, inter);
    MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, is_last ? 1 : in_rest, inter);
    MPI_Allgather(out, 2 + is_last, MPI_INT, in, 3 - is_last, MPI_INT, inter);
    MPI_Reduce_scatter_block(out, in, is_last ? ranks - 1 : 1, MPI_INT, MPI_SUM, inter);
    MPI_Ialltoall(out, 3, MPI_INT, in, 3, MPI_INT, inter, &q[0]);
    MPI_Ibarrier(inter, &q[1]);
    MPI_Waitall(2, q, MPI_STATUSES_IGNORE);
}

/* Ranks 0 and 2 are each joined to rank 1. */
static void between_neighbours(void) {
    MPI_Comm graph;
    MPI_Request q;
    const int own[] = {rank + 1, rank + 1};
    const int theirs[] = {rank == 1 ? 1 : 2, 3};
    MPI_Graph_create(MPI_COMM_WORLD, 3, (int[]){1, 3, 4}, (int[]){1, 0, 2, 1}, 0, &graph);
    if (graph == MPI_COMM_NULL)
        return;
    MPI_Ineighbor_alltoallv(out, own, places, MPI_INT, in, theirs, places, MPI_INT, graph, &q);
    MPI_Wait(&q, MPI_STATUS_IGNORE);
}

static void one_sided(int next) {
    MPI_Win win;
    MPI_Request q[2];
    int *exposed = 0;
    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &win);
    MPI_Win_lock_all(0, win);
    MPI_Rput(out, 9, MPI_INT, next, 0, 9, MPI_INT, win, &q[0]);
    MPI_Win_flush(next, win);
    MPI_Rget_accumulate(out, 3, MPI_INT, in, 3, MPI_INT, next, 16, 3, MPI_INT, MPI_SUM, win, &q[1]);
    MPI_Waitall(2, q, MPI_STATUSES_IGNORE);
    MPI_Get_accumulate(out, 0, MPI_INT, in, 2, MPI_INT, next, 24, 2, MPI_INT, MPI_NO_OP, win);
    MPI_Put(out, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, win);
    MPI_Win_unlock_all(win);
    MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win);
    MPI_Fetch_and_op(out, in, MPI_INT, next, 32, MPI_SUM, win);
    MPI_Win_unlock(next, win);
    MPI_Win_free(&win);
}

/* Open MPI 4 has no MPI_Isendrecv. */
static void exchange(int next, int last) {
#if defined(OPEN_MPI) && MPI_VERSION < 4
    MPI_Sendrecv(out, 6, MPI_INT, next, 0, in, 6, MPI_INT, last, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
#else
    MPI_Request q;
    MPI_Isendrecv(out, 6, MPI_INT, next, 0, in, 6, MPI_INT, last, 0, MPI_COMM_WORLD, &q);
    MPI_Wait(&q, MPI_STATUS_IGNORE);
#endif
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    between_groups();
    between_neighbours();
    one_sided((rank + 1) % ranks);
    exchange((rank + 1) % ranks, (rank + ranks - 1) % ranks);
    return MPI_Finalize();
}
