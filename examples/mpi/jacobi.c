/* Jacobi's method for Laplace's equation on a square plate, whose top edge is held at 1 and the
 * others at 0. Each rank has a block. Usage: jacobi [POINTS_ON_A_SIDE [STEPS]] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static MPI_Comm grid;
static MPI_Datatype column;
static int rows, columns, width; /* the width takes in a halo on either side */

/* Sends `count` items each way along a dimension, in which points lie `stride` apart. */
static void exchange(double *u, int dimension, int length, int stride, int count,
                     MPI_Datatype type) {
    int before = 0;
    int after = 0;
    MPI_Cart_shift(grid, dimension, 1, &before, &after);
    double *first = u + width + 1;
    double *last = first + (length - 1) * stride;
    MPI_Sendrecv(last, count, type, after, 0, first - stride, count, type, before, 0, grid,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(first, count, type, before, 1, last + stride, count, type, after, 1, grid,
                 MPI_STATUS_IGNORE);
}

/* Returns the largest change. No point ever cools. */
static double relax(const double *u, double *next) {
    double largest = 0;
    for (int row = 1; row <= rows; row++)
        for (int i = row * width + 1; i <= row * width + columns; i++) {
            next[i] = (u[i - width] + u[i + width] + u[i - 1] + u[i + 1]) / 4;
            if (next[i] - u[i] > largest)
                largest = next[i] - u[i];
        }
#ifdef FLITWISE
    flitwise_flops(5.0 * rows * columns);
#endif
    return largest;
}

int main(int argc, char **argv) {
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int side = argc > 1 ? atoi(argv[1]) : 64;
    int steps = argc > 2 ? atoi(argv[2]) : 100;

    int shape[2] = {0, 0};
    int place[2];
    MPI_Dims_create(ranks, 2, shape);
    MPI_Cart_create(MPI_COMM_WORLD, 2, shape, (int[]){0, 0}, 0, &grid);
    MPI_Comm_rank(grid, &rank);
    MPI_Cart_coords(grid, rank, 2, place);
    if (side < shape[0]) {
        fprintf(stderr, "These ranks need at least %d points on a side\n", shape[0]);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    rows = (side + place[0]) / shape[0];
    columns = (side + place[1]) / shape[1];
    width = columns + 2;
    MPI_Type_vector(rows, 1, width, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);

    size_t points = (size_t)(rows + 2) * (size_t)width;
    double *both = calloc(2 * points, sizeof *both);
    if (!both)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    double *u[2] = {both, both + points};
    for (int i = 0; place[0] == 0 && i < width; i++)
        u[0][i] = u[1][i] = 1;

    double change = 0;
    for (int step = 0; step < steps; step++) {
        exchange(u[step % 2], 0, rows, width, columns, MPI_DOUBLE);
        exchange(u[step % 2], 1, columns, 1, 1, column);
        change = relax(u[step % 2], u[1 - step % 2]);
    }
    MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, grid);
    if (rank == 0)
        printf("Step %d changed a point by at most %.12e\n", steps, change);

    free(both);
    MPI_Type_free(&column);
    MPI_Comm_free(&grid);
    MPI_Finalize();
    return 0;
}
