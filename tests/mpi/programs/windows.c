/* Checks one-sided communication. */
#include "check.h"

/* A static variable is in another rank's image. */
static int cells[4];

static MPI_Win expose(int value) {
    MPI_Win win;
    for (int i = 0; i < 4; i++)
        cells[i] = value;
    MPI_Win_create(cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, W, &win);
    return win;
}

static void fences_complete_puts_gets_and_sums(void) {
    MPI_Win win = expose(me);
    int got = -1;
    MPI_Win_fence(0, win);
    MPI_Put(&me, 1, MPI_INT, after, 0, 1, MPI_INT, win);
    MPI_Get(&got, 1, MPI_INT, after, 1, 1, MPI_INT, win);
    MPI_Accumulate(&me, 1, MPI_INT, 0, 2, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    CHECK(cells[0] == before && got == after && cells[2] == (me ? me : n * (n - 1) / 2));
    MPI_Win_free(&win);
}

static MPI_Group only(int rank) {
    MPI_Group all;
    MPI_Group one;
    MPI_Comm_group(W, &all);
    MPI_Group_incl(all, 1, &rank, &one);
    MPI_Group_free(&all);
    return one;
}

static void a_posted_window_waits_for_its_origins(void) {
    MPI_Win win = expose(-1);
    MPI_Group groups[] = {only(before), only(after)};
    for (int step = 0; step < 3; step++) {
        int value = me + step;
        MPI_Win_post(groups[0], 0, win);
        MPI_Win_start(groups[1], 0, win);
        MPI_Put(&value, 1, MPI_INT, after, 3, 1, MPI_INT, win);
        MPI_Win_complete(win);
        MPI_Win_wait(win);
        CHECK(cells[3] == before + step);
    }
    MPI_Group_free(&groups[0]);
    MPI_Group_free(&groups[1]);
    MPI_Win_free(&win);
}

static void locks_and_atomics_lose_no_increment(void) {
    enum { TIMES = 5 };
    MPI_Win win = expose(0);
    int tickets = 0;
    for (int i = 0, value = 0; i < TIMES; i++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        MPI_Get(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
        MPI_Win_flush(0, win);
        value++;
        MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
        MPI_Win_unlock(0, win);
        MPI_Win_lock_all(0, win);
        MPI_Fetch_and_op(&(int){1}, &value, MPI_INT, 0, 1, MPI_SUM, win);
        MPI_Win_unlock_all(win);
        tickets += value;
    }
    MPI_Allreduce(MPI_IN_PLACE, &tickets, 1, MPI_INT, MPI_SUM, W);
    MPI_Win_free(&win);
    CHECK(tickets == TIMES * n * (TIMES * n - 1) / 2 && (me || cells[0] == TIMES * n));
}

static void a_nodes_ranks_share_memory(void) {
    MPI_Comm node;
    MPI_Win win;
    MPI_Aint size = 0;
    int numbers[2];
    int *own = NULL;
    int *first = NULL;
    MPI_Comm_split_type(W, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &numbers[0]);
    MPI_Win_allocate_shared(sizeof *own, sizeof *own, MPI_INFO_NULL, node, (void *)&own, &win);
    MPI_Win_shared_query(win, 0, &size, &numbers[1], (void *)&first);
    *own = me;
    MPI_Win_fence(0, win);
    CHECK(own == first + numbers[0] && *first == me - numbers[0]);
    MPI_Win_free(&win);
    MPI_Comm_free(&node);
}

int main(void) {
    return run_checks((void (*const[])(void)){
        fences_complete_puts_gets_and_sums, a_posted_window_waits_for_its_origins,
        locks_and_atomics_lose_no_increment, a_nodes_ranks_share_memory, NULL});
}
