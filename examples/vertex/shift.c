/* A shift round a ring that a Gray code lays on a hypercube, so that each step crosses one link.
 * Node 0 prints the places whose numbers pass. */
#include <stdio.h>
#include <vertex.h>

enum { SHIFTED = 1 };

static int node_at(int place) {
    return place ^ (place >> 1);
}

int main(void) {
    int nodes = vertex_nodes();
    if (nodes & (nodes - 1)) {
        fputs("The nodes must be a power of two\n", stderr);
        return 1;
    }
    int place = 0;
    for (int bits = vertex_node(); bits; bits >>= 1)
        place ^= bits;

    int held = place;
    for (int step = 1; step <= nodes; step++) {
        nwrite(sizeof held, &held, node_at((place + 1) % nodes), SHIFTED, NULL, NULL);
        nread(sizeof held, &held, VERTEX_ANY, SHIFTED, NULL, NULL);
        if (place == 0)
            printf("After shift %d, rank 0 holds %d\n", step, held);
    }
    return 0;
}
