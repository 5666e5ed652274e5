/* A global sum on apeNEXT's own links: partial sums go round the ring in X, then Y, then Z. */
#include <mpi.h>
#include <stdio.h>

enum { TERMS = 10000 };

/* A word is 16 B: a number, and the rank that it set out from. All have been round once a node's
 * own comes back. */
static long long ring_sum(long long own, int rank, int next, int previous) {
    long long word[2] = {own, rank};
    long long sum = 0;
    do {
        MPI_APE_Send(word, 1, next);
        MPI_APE_Recv(word, 1, previous);
        sum += word[0];
    } while (word[1] != rank);
    return sum;
}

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

    sum = ring_sum(sum, rank, MPI_GetNextNodeX(), MPI_GetPrevNodeX());
    sum = ring_sum(sum, rank, MPI_GetNextNodeY(), MPI_GetPrevNodeY());
    sum = ring_sum(sum, rank, MPI_GetNextNodeZ(), MPI_GetPrevNodeZ());
    if (rank == 0)
        printf("The sum is %lld\n", sum);
    MPI_Finalize();
    return 0;
}
