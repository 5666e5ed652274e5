/* Jacobi's method for a massive field on a periodic 3-D lattice, with a point source at the origin.
 * Each node has a cube of sites, whose faces cross apeNEXT's own links. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 4, WIDTH = SIDE + 2, FACE = SIDE * SIDE, WORDS = FACE / 2, STEPS = 20 };
enum { X = 1, Y = WIDTH, Z = WIDTH * WIDTH, ORIGIN = X + Y + Z };

static const int strides[3] = {X, Y, Z};
static double field[WIDTH * Z];

/* Site `i` of a layer across the dimension `d`. Layers -1 and SIDE are the halo. */
static int site(int d, int layer, int i) {
    return ORIGIN + layer * strides[d] + i % SIDE * strides[(d + 1) % 3] +
           i / SIDE * strides[(d + 2) % 3];
}

/* Sends are buffered, so every node may send before it receives. */
static void shift(int d, int layer, int to, int halo, int from) {
    double face[FACE];
    for (int i = 0; i < FACE; i++)
        face[i] = field[site(d, layer, i)];
    MPI_APE_Send(face, WORDS, to);
    MPI_APE_Recv(face, WORDS, from);
    for (int i = 0; i < FACE; i++)
        field[site(d, halo, i)] = face[i];
}

/* Returns the largest change. No site ever falls. */
static double relax(double source) {
    double u[WIDTH * Z];
    memcpy(u, field, sizeof u);
    double largest = 0;
    for (int n = 0; n < SIDE * FACE; n++) {
        int i = site(2, n / FACE, n % FACE);
        double around = u[i - X] + u[i + X] + u[i - Y] + u[i + Y] + u[i - Z] + u[i + Z];
        field[i] = (around + (i == ORIGIN ? source : 0)) / 6.25;
        if (field[i] - u[i] > largest)
            largest = field[i] - u[i];
    }
#ifdef FLITWISE
    flitwise_flops(8.0 * SIDE * FACE);
#endif
    return largest;
}

int main(int argc, char **argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int next[3] = {MPI_GetNextNodeX(), MPI_GetNextNodeY(), MPI_GetNextNodeZ()};
    int previous[3] = {MPI_GetPrevNodeX(), MPI_GetPrevNodeY(), MPI_GetPrevNodeZ()};

    double change = 0;
    for (int step = 0; step < STEPS; step++) {
        for (int d = 0; d < 3; d++) {
            shift(d, SIDE - 1, next[d], -1, previous[d]);
            shift(d, 0, previous[d], SIDE, next[d]);
        }
        change = relax(rank == 0);
    }
    double largest = 0;
    MPI_Allreduce(&change, &largest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("Step %d changed a site by at most %.12e\n", STEPS, largest);
    MPI_Finalize();
    return 0;
}
