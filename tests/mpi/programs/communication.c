/* Checks cancelling, matched probes, non-blocking and neighbour collectives, and
 * intercommunicators. */
#include "check.h"

static void a_cancelled_receive_takes_no_message(void) {
    int numbers[2] = {-1, -1};
    int flag = 0;
    MPI_Request request;
    MPI_Status status;
    MPI_Irecv(&numbers[0], 1, MPI_INT, before, 0, W, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &flag);
    MPI_Barrier(W);
    MPI_Sendrecv(&me, 1, MPI_INT, after, 0, &numbers[1], 1, MPI_INT, before, 0, W, &status);
    CHECK(flag && numbers[0] == -1 && numbers[1] == before);
}

static void a_matched_message_is_hidden_from_later_receives(void) {
    int numbers[2];
    MPI_Message message;
    for (int i = 0; i < 2; i++)
        MPI_Send(&i, 1, MPI_INT, after, 0, W);
    MPI_Mprobe(MPI_ANY_SOURCE, 0, W, &message, MPI_STATUS_IGNORE);
    MPI_Recv(&numbers[1], 1, MPI_INT, before, 0, W, MPI_STATUS_IGNORE);
    MPI_Mrecv(&numbers[0], 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    CHECK(numbers[0] == 0 && numbers[1] == 1 && message == MPI_MESSAGE_NULL);
}

static void collectives_overlap_and_end_in_any_order(void) {
    int sum = 0;
    int root = me;
    int all[MOST_RANKS];
    MPI_Comm copy;
    MPI_Request requests[4];
    MPI_Iallreduce(&me, &sum, 1, MPI_INT, MPI_SUM, W, &requests[0]);
    MPI_Ibcast(&root, 1, MPI_INT, n - 1, W, &requests[1]);
    MPI_Comm_idup(W, &copy, &requests[2]);
    MPI_Iallgather(&after, 1, MPI_INT, all, 1, MPI_INT, W, &requests[3]);
    MPI_Barrier(W);
    for (int i = 0, index = 0; i < 4; i++) {
        if (me % 2)
            /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it lacks MPI_Comm_idup */
            MPI_Wait(&requests[3 - i], MPI_STATUS_IGNORE);
        else
            MPI_Waitany(4, requests, &index, MPI_STATUS_IGNORE);
    }
    CHECK(sum == n * (n - 1) / 2 && root == n - 1 && all[before] == me);
    MPI_Barrier(copy);
    MPI_Comm_free(&copy);
}

static void neighbours_exchange_their_blocks(void) {
    MPI_Comm ring;
    int in[2] = {-1, -1};
    MPI_Cart_create(W, 1, &n, &(int){0}, 0, &ring);
    MPI_Neighbor_alltoall((int[]){10 * me, 10 * me + 1}, 1, MPI_INT, in, 1, MPI_INT, ring);
    CHECK(in[0] == (me ? 10 * before + 1 : -1) && in[1] == (after ? 10 * after : -1));
    MPI_Comm_free(&ring);
    /* Each rank knows only the edge from the rank after it. */
    int next = (after + 1) % n;
    MPI_Dist_graph_create(W, 1, &after, &(int){1}, &next, &(int){7}, MPI_INFO_NULL, 0, &ring);
    MPI_Neighbor_allgather(&me, 1, MPI_INT, in, 1, MPI_INT, ring);
    CHECK(in[0] == before);
    MPI_Comm_free(&ring);
}

static void two_groups_hear_from_each_other(void) {
    if (n == 1)
        return;
    MPI_Comm half;
    MPI_Comm inter;
    MPI_Comm merged;
    int odd = me % 2;
    int numbers[2] = {0, me};
    int expected = 0;
    for (int rank = !odd; rank < n; rank += 2)
        expected += rank;
    MPI_Comm_split(W, odd, me, &half);
    MPI_Intercomm_create(half, 0, W, !odd, 5, &inter);
    MPI_Allreduce(&me, &numbers[0], 1, MPI_INT, MPI_SUM, inter);
    int own_side = me == 1 ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Bcast(&numbers[1], 1, MPI_INT, odd ? own_side : 0, inter);
    CHECK(numbers[0] == expected && numbers[1] == (odd ? me : 1));
    MPI_Intercomm_merge(inter, !odd, &merged);
    MPI_Comm_rank(merged, &numbers[0]);
    CHECK(numbers[0] == me / 2 + (odd ? 0 : n / 2));
    MPI_Comm_free(&merged);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

int main(void) {
    return run_checks((void (*const[])(void)){
        a_cancelled_receive_takes_no_message, a_matched_message_is_hidden_from_later_receives,
        collectives_overlap_and_end_in_any_order, neighbours_exchange_their_blocks,
        two_groups_hear_from_each_other, NULL});
}
