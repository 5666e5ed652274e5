/* A global sum: the ranks share out the first 10,000 squares. */
#include <mpi.h>
#include <stdio.h>

enum { TERMS = 10000 };

int main(int argc, char **argv) {
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    long long sum = 0;
    for (long long i = rank + 1; i <= TERMS; i += ranks)
        sum += i * i;
#ifdef FLITWISE
    flitwise_flops(2.0 * TERMS / ranks);
#endif

    long long total = 0;
    MPI_Reduce(&sum, &total, 1, MPI_LONG_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("The sum is %lld\n", total);
    MPI_Finalize();
    return 0;
}
