/* What the programs that check MPI's calls share. They pass under any MPI. */
#ifndef FW_TESTS_MPI_PROGRAMS_CHECK_H
#define FW_TESTS_MPI_PROGRAMS_CHECK_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define W MPI_COMM_WORLD
#define CHECK(condition) check(condition, #condition, __LINE__)

enum { MOST_RANKS = 16 };

static int me, n, before, after;

static inline void check(int holds, const char *text, int line) {
    if (holds)
        return;
    printf("rank %d, line %d: %s\n", me, line, text);
    MPI_Abort(W, 1);
    abort();
}

/* `checks` ends with NULL. */
static inline int run_checks(void (*const *checks)(void)) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(W, &me);
    MPI_Comm_size(W, &n);
    CHECK(n <= MOST_RANKS);
    before = (me + n - 1) % n;
    after = (me + 1) % n;
    for (; *checks; checks++) {
        (*checks)();
        MPI_Barrier(W);
    }
    if (me == 0)
        printf("%d ranks conform\n", n);
    return MPI_Finalize();
}

#endif
