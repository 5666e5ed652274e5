/* A shift: each rank's number goes round the ring, and rank 0 prints those that pass. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    int next = (rank + 1) % ranks;
    int previous = (rank + ranks - 1) % ranks;
    int held = rank;
    for (int step = 1; step <= ranks; step++) {
        MPI_Sendrecv_replace(&held, 1, MPI_INT, next, 0, previous, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
        if (rank == 0)
            printf("After shift %d, rank 0 holds %d\n", step, held);
    }
    MPI_Finalize();
    return 0;
}
