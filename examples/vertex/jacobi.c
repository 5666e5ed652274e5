/* Jacobi's method for Laplace's equation on a square plate, whose top edge is held at 1 and the
 * others at 0. Each node has a strip of rows, and a Gray code puts adjacent strips on neighbours.
 */
#include <stdio.h>
#include <vertex.h>

enum { SIDE = 64, STEPS = 100, ROW_BYTES = SIDE * sizeof(double) };
enum { HALO = 1, CHANGE };

static double plates[2][SIDE + 2][SIDE + 2];

static int node_at(int strip) {
    return strip ^ (strip >> 1);
}

/* Of two neighbours the even one writes first, so that no message needs a buffer. */
static void swap(int strip, int other, const double *edge, double *halo) {
    if (strip % 2 == 0)
        nwrite(ROW_BYTES, edge + 1, node_at(other), HALO, NULL, NULL);
    nread(ROW_BYTES, halo + 1, node_at(other), HALO, NULL, NULL);
    if (strip % 2 == 1)
        nwrite(ROW_BYTES, edge + 1, node_at(other), HALO, NULL, NULL);
}

/* Returns the largest change. No point ever cools. */
static double relax(int rows, double (*u)[SIDE + 2], double (*next)[SIDE + 2]) {
    double largest = 0;
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j <= SIDE; j++) {
            next[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4;
            if (next[i][j] - u[i][j] > largest)
                largest = next[i][j] - u[i][j];
        }
#ifdef FLITWISE
    flitwise_flops(5.0 * rows * SIDE);
#endif
    return largest;
}

int main(void) {
    int node = vertex_node();
    int nodes = vertex_nodes();
    if (SIDE % nodes) {
        fprintf(stderr, "The nodes must be a power of two, up to %d\n", SIDE);
        return 1;
    }
    int rows = SIDE / nodes;
    int strip = 0;
    for (int bits = node; bits; bits >>= 1)
        strip ^= bits;
    for (int j = 1; strip == 0 && j <= SIDE; j++)
        plates[0][0][j] = plates[1][0][j] = 1;

    double change = 0;
    for (int step = 0; step < STEPS; step++) {
        double(*u)[SIDE + 2] = plates[step % 2];
        for (int turn = strip; turn < strip + 2; turn++)
            if (turn % 2 == 0 && strip + 1 < nodes)
                swap(strip, strip + 1, u[rows], u[rows + 1]);
            else if (turn % 2 == 1 && strip > 0)
                swap(strip, strip - 1, u[1], u[0]);
        change = relax(rows, u, plates[1 - step % 2]);
    }

    for (int bit = 1; bit < nodes; bit *= 2) {
        if (node & bit) {
            nwrite(sizeof change, &change, node - bit, CHANGE, NULL, NULL);
            return 0;
        }
        double other = 0;
        nread(sizeof other, &other, node + bit, CHANGE, NULL, NULL);
        if (other > change)
            change = other;
    }
    printf("Step %d changed a point by at most %.12e\n", STEPS, change);
    return 0;
}
