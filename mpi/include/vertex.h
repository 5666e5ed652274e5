/* The calls of the NCUBE/ten's VERTEX, as Hayes et al., "Architecture of a Hypercube
 * Supercomputer", give them, over any MPI. A node is a rank. The first call starts MPI. */
#ifndef FLITWISE_VERTEX_H
#define FLITWISE_VERTEX_H

#include <mpi.h>
#include <stdlib.h>

enum { VERTEX_ANY = -1 };

static inline void vertex_end(void) {
    MPI_Finalize();
}

static inline void vertex_start(void) {
    int started = 0;
    MPI_Initialized(&started);
    if (!started) {
        MPI_Init(NULL, NULL);
        atexit(vertex_end);
    }
}

/* These two are not in the paper: the node's own number, and how many there are. */
static inline int vertex_node(void) {
    int node = 0;
    vertex_start();
    MPI_Comm_rank(MPI_COMM_WORLD, &node);
    return node;
}

static inline int vertex_nodes(void) {
    int nodes = 0;
    vertex_start();
    MPI_Comm_size(MPI_COMM_WORLD, &nodes);
    return nodes;
}

/* Returns once the message has left its buffer, and then sets `*status` to 1 and `*error` to 0.
 * Either may be NULL. */
static inline int nwrite(int length, const void *message, int destination, int type, int *status,
                         int *error) {
    vertex_start();
    int result = MPI_Send(message, length, MPI_BYTE, destination, type, MPI_COMM_WORLD);
    if (status)
        *status = 1;
    if (error)
        *error = result;
    return length;
}

/* The source and the type may be -1, for any. Returns the message's length, and sets `*status` to
 * its source. */
static inline int nread(int length, void *message, int source, int type, int *status, int *error) {
    MPI_Status found;
    vertex_start();
    int result = MPI_Recv(message, length, MPI_BYTE, source == VERTEX_ANY ? MPI_ANY_SOURCE : source,
                          type == VERTEX_ANY ? MPI_ANY_TAG : type, MPI_COMM_WORLD, &found);
    MPI_Get_count(&found, MPI_BYTE, &length);
    if (status)
        *status = found.MPI_SOURCE;
    if (error)
        *error = result;
    return length;
}

#endif
