/* Random steps of messages and collectives, from a seed. With a second argument it looks for a file
 * after each call, which takes no time but keeps a rank from running ahead. Each rank prints a hash
 * of all that it received, in order, and when it ended. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define W MPI_COMM_WORLD

enum { STEPS = 60, MOST_MESSAGES = 150, LONGEST = 6000 };

static int me, n, is_held_back;
static uint64_t state, hash;
static int out[LONGEST];

/* All ranks draw the same numbers. */
static int draw(int below) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (uint64_t)below);
}

/* A file is looked for at the rank's simulated time. */
static void called(int result) {
    hash = hash * 1000003 + (uint64_t)result;
    FILE *none = is_held_back ? fopen("", "r") : NULL;
    if (none)
        fclose(none);
}

static void finish(int count, MPI_Request *requests) {
    int manner = draw(6);
    for (int i = 0, index = 0, flag = 0; i < count && manner < 3; i++) {
        if (manner == 0)
            called(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
        else if (manner == 1)
            called(MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE));
        else
            called(MPI_Test(&requests[i], &flag, MPI_STATUS_IGNORE));
        called(2 * index + flag);
    }
    called(MPI_Waitall(count, requests, MPI_STATUSES_IGNORE));
}

/* Each message is a shift, and its receive may name no source. */
static void exchange(int step) {
    int count = draw(8) ? 1 + draw(4) : draw(MOST_MESSAGES);
    int takes_any = !draw(4);
    int length = draw(3) ? 1 + draw(8) : 1 + draw(LONGEST);
    int *in = calloc((size_t)count * (size_t)length + 1, sizeof *in);
    MPI_Request requests[2 * MOST_MESSAGES];
    for (int i = 0; i < count; i++) {
        int shift = draw(n);
        out[0] = me * MOST_MESSAGES + i;
        called(MPI_Irecv(in + (size_t)i * (size_t)length, length, MPI_INT,
                         takes_any ? MPI_ANY_SOURCE : (me + n - shift) % n, step, W, &requests[i]));
        called((draw(5) ? MPI_Isend : MPI_Issend)(out, length, MPI_INT, (me + shift) % n, step, W,
                                                  &requests[count + i]));
    }
    finish(2 * count, requests);
    for (int i = 0; i < count; i++)
        called(in[(size_t)i * (size_t)length]);
    free(in);
}

static void combine(void) {
    int sum = me;
    MPI_Request request = MPI_REQUEST_NULL;
    if (draw(2))
        called(MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, W, &request));
    else
        called(MPI_Bcast(&sum, 1, MPI_INT, draw(n), W));
    finish(1, &request);
    called(sum);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    MPI_Comm_size(W, &n);
    state = strtoull(argv[1], NULL, 10);
    is_held_back = argc > 2;
    for (int step = 0; step < STEPS; step++) {
        flitwise_compute(1e-7 * ((draw(50) + me) % 7));
        if (draw(4))
            exchange(step);
        else
            combine();
    }
    double own[] = {(double)(hash >> 12), MPI_Wtime()};
    double *all = calloc(2 * (size_t)n, sizeof *all);
    MPI_Gather(own, 2, MPI_DOUBLE, all, 2, MPI_DOUBLE, 0, W);
    for (int i = 0; me == 0 && i < 2 * n; i += 2)
        printf("%.0f %.12f\n", all[i], all[i + 1]);
    free(all);
    return MPI_Finalize();
}
