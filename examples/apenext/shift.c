/* A homogeneous shift: every node sends its coordinates one step along X, Y and Z at once. apeNEXT
 * reaches beyond a neighbour only when all its nodes do the same. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    int to = MPI_GetNextNodeZ(MPI_GetNextNodeY(MPI_GetNextNodeX()));
    int from = MPI_GetPrevNodeZ(MPI_GetPrevNodeY(MPI_GetPrevNodeX()));
    int own[3] = {MPI_GetNodeAbsX(), MPI_GetNodeAbsY(), MPI_GetNodeAbsZ()};
    int got[3];
    MPI_Sendrecv(own, 3, MPI_INT, to, 0, got, 3, MPI_INT, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    if (rank == 0)
        printf("Node (%d, %d, %d) heard from (%d, %d, %d)\n", own[0], own[1], own[2], got[0],
               got[1], got[2]);
    MPI_Finalize();
    return 0;
}
