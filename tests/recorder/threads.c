/* An MPI program whose ranks each have three threads. Every thread passes 5 messages of 64 KiB and
 * 5 of 4 bytes round a ring, and calls collectives on a communicator of its own. Odd ranks start
 * their threads in the opposite order, and their calls overlap in any way. */
#include <mpi.h>
#include <pthread.h>

enum { THREADS = 3, ROUNDS = 5, WORDS = 16384 };

static int rank, next, last;

static void *work(void *state) {
    static _Thread_local int data[WORDS];
    MPI_Comm own = *(MPI_Comm *)state;
    for (int round = 0; round < ROUNDS; round++) {
        int sum = 1;
        MPI_Message message;
        MPI_Sendrecv_replace(data, WORDS, MPI_INT, next, 0, last, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
        MPI_Bcast(data, 1, MPI_INT, round % 2, own);
        /* This counts on a short send ending at once, as it does in real libraries. */
        MPI_Send(&sum, 1, MPI_INT, next, 1, MPI_COMM_WORLD);
        MPI_Mprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(&sum, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_MIN, own);
        if (sum != 1)
            MPI_Abort(own, 1);
    }
    return NULL;
}

int main(int argc, char **argv) {
    int level = 0;
    int ranks = 0;
    MPI_Comm comms[THREADS];
    pthread_t threads[THREADS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    if (level != MPI_THREAD_MULTIPLE)
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    next = (rank + 1) % ranks;
    last = (rank + ranks - 1) % ranks;
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &comms[rank % 2 ? THREADS - 1 - i : i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return MPI_Finalize();
}
