/* A global sum on a hypercube: in each dimension, half of the nodes that are left hand on theirs.
 */
#include <stdio.h>
#include <vertex.h>

enum { TERMS = 10000, PARTIAL_SUM = 1 };

int main(void) {
    int node = vertex_node();
    int nodes = vertex_nodes();

    long long sum = 0;
    for (long long i = node + 1; i <= TERMS; i += nodes)
        sum += i * i;
#ifdef FLITWISE
    flitwise_flops(2.0 * TERMS / nodes);
#endif

    for (int bit = 1; bit < nodes; bit *= 2) {
        if (node & bit) {
            nwrite(sizeof sum, &sum, node - bit, PARTIAL_SUM, NULL, NULL);
            return 0;
        }
        long long other = 0;
        if (node + bit < nodes)
            nread(sizeof other, &other, node + bit, PARTIAL_SUM, NULL, NULL);
        sum += other;
    }
    printf("The sum is %lld\n", sum);
    return 0;
}
