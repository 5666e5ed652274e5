/* The time of what MPI 2 and 3 add, and that running ahead changes no time. */
#include "tests/workloads/program/support.h"

#include <stdlib.h>

static double time_of(const char *machine, const char *workload) {
    return number_in(results_of(fw_format(ARENA, "machine: %s\nworkload: {%s}\nfigures: []\n",
                                          machine, workload),
                                "-q"),
                     0, "time_us");
}

/* What the body prints first, in microseconds. */
static double printed_by(const char *body, int ranks) {
    output_of(build_body(body, ""));
    time_of("infiniband-hdr", fw_format(ARENA, "kind: program, file: p, ranks: %d", ranks));
    return 1e6 * strtod(load("out/output.txt"), NULL);
}

#define TIMED(calls) \
    "double t = MPI_Wtime(); " calls " if (!me) printf(\"%.12f\", MPI_Wtime() - t);"

TEST(a_rank_that_runs_ahead_receives_and_ends_as_one_that_is_held_back) {
    static const char *const machines[] = {
        "infiniband-hdr", "cray-t3d",
        "{base: slingshot, host: {processors: 3, eager_limit: 1 KiB}}",
        "{base: infiniband-ndr, host: {buffer: {size: 40 KiB, when_full: wait}}}"};
    build(MPICC " -O2", "tests/mpi/programs/random_traffic", "random");
    for (size_t seed = 0; seed < 12; seed++) {
        const char *outputs[2];
        for (size_t held = 0; held < 2; held++) {
            time_of(machines[seed % FW_COUNT_OF(machines)],
                    fw_format(ARENA, "kind: program, file: random, ranks: %zu, args: %zu %s",
                              2 + seed, seed, held ? "held" : ""));
            outputs[held] = load("out/output.txt");
        }
        assert_contains(outputs[0], " 0.0");
        assert_string_equal(outputs[0], outputs[1]);
    }
}

TEST(a_collective_in_the_background_overlaps_computing) {
#define ALLREDUCE                                                                                \
    "static double x[50000]; MPI_Request r; MPI_Iallreduce(MPI_IN_PLACE, x, 50000, MPI_DOUBLE, " \
    "MPI_SUM, W, &r);"
    double alone = printed_by(TIMED(ALLREDUCE "MPI_Wait(&r, 0);"), 8);
    double both = printed_by(TIMED(ALLREDUCE "flitwise_compute(1e-3); MPI_Wait(&r, 0);"), 8);
    assert_near(alone, time_of("infiniband-hdr", "kind: collective, ranks: 8, size: 400000 B"),
                0.05);
    assert_true(both >= 1000 && both < 1000 + 0.75 * alone);
}

TEST(a_get_takes_the_time_of_one_in_a_trace) {
    double own = printed_by(
        "static char x[100000]; MPI_Win w; MPI_Win_create(x, sizeof x, 1, MPI_INFO_NULL, W, &w);"
        "MPI_Win_lock_all(0, w); if (me) sleep(1);" TIMED(
            "if (!me) MPI_Get(x, sizeof x, MPI_BYTE, 1, 0, sizeof x, MPI_BYTE, w), "
            "MPI_Win_flush(1, w);") "MPI_Win_unlock_all(w); MPI_Win_free(&w);",
        2);
    save("get.trace", "flitwise-trace 1\nranks 2\nrank 0\nget 1 100000\n");
    assert_near(own, time_of("infiniband-hdr", "kind: trace, file: get.trace"), 1e-6);
}

/* The put and its acknowledgement take the time of a trace's. The target sees the data sooner by
 * the acknowledgement's way back, which is under a microsecond. */
TEST(a_target_that_polls_sees_a_put_when_it_arrives) {
    double seen = printed_by(
        "static char x[1000000]; MPI_Win w; MPI_Win_create(x, sizeof x, 1, MPI_INFO_NULL, W, &w);"
        "MPI_Win_lock_all(0, w); x[0] = me;" TIMED(
            "if (me) MPI_Put(x, sizeof x, MPI_BYTE, 0, 0, sizeof x, MPI_BYTE, w);"
            "while (!*(volatile char *)x) MPI_Win_sync(w);") "MPI_Win_unlock_all(w); "
                                                             "MPI_Win_free(&w);",
        2);
    save("put.trace", "flitwise-trace 1\nranks 2\nrank 1\nput 0 1000000\n");
    double acknowledged = time_of("infiniband-hdr", "kind: trace, file: put.trace");
    assert_true(seen < acknowledged && seen > acknowledged - 1);
}

/* Each reader holds the lock for 100 us at a time, and they overlap. One turn is under way when the
 * writer asks, and eight more may overtake it, seven at a time. */
TEST(readers_that_poll_do_not_keep_a_writer_from_its_lock) {
    double wait = printed_by(
        "static int flag; int seen = 0; MPI_Win w; MPI_Win_create(&flag, 4, 4, MPI_INFO_NULL, W, "
        "&w);"
        "flitwise_compute(me ? me * 14e-6 : 1e-3);"
        "for (int i = 0; me && !seen && i < 1000; i++) { MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w);"
        "MPI_Get(&seen, 1, MPI_INT, 0, 0, 1, MPI_INT, w); flitwise_compute(1e-4); "
        "MPI_Win_unlock(0, w); }" TIMED("if (!me) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w), flag "
                                        "= 1, MPI_Win_unlock(0, w);") "MPI_Win_free(&w);",
        8);
    assert_true(wait > 0 && wait < 400);
}

/* Rank 1 takes ten times as long over a ticket, and so gets one in eleven. */
TEST(a_shared_counter_deals_work_by_simulated_time) {
    assert_near(
        printed_by("static int next; int own = 0, t; MPI_Win w; MPI_Win_create(&next, 4, 4, "
                   "MPI_INFO_NULL, W, &w);"
                   "MPI_Win_lock_all(0, w); for (;; own++) { MPI_Fetch_and_op(&(int){1}, &t, "
                   "MPI_INT, 0, 0, MPI_SUM, w);"
                   "MPI_Win_flush(0, w); if (t >= 110) break; flitwise_compute(me ? 1e-2 : 1e-3); }"
                   "MPI_Win_unlock_all(w); MPI_Win_free(&w); if (me) printf(\"%de-6\", own);",
                   2),
        10, 0.11);
}

/* One message is eager and one synchronous, and each is either on its way or has arrived. */
TEST(a_cancelled_send_is_never_received) {
    assert_exactly(
        printed_by(
            "int flag, x = 0; for (int i = 0; !me && i < 4; i++) { MPI_Request r; MPI_Status s;"
            "(i % 2 ? MPI_Isend : MPI_Issend)(&i, 1, MPI_INT, 1, 0, W, &r); if (i / 2) usleep(50);"
            "MPI_Cancel(&r); MPI_Wait(&r, &s); MPI_Test_cancelled(&s, &flag); assert(flag); }"
            "MPI_Barrier(W); if (!me) MPI_Send(&(int){9}, 1, MPI_INT, 1, 0, W);"
            "else MPI_Recv(&x, 1, MPI_INT, MPI_ANY_SOURCE, 0, W, 0), printf(\"%de-6\", x);",
            2),
        9);
}

RUN_TESTS(cmocka_unit_test(a_rank_that_runs_ahead_receives_and_ends_as_one_that_is_held_back),
          cmocka_unit_test(a_collective_in_the_background_overlaps_computing),
          cmocka_unit_test(a_get_takes_the_time_of_one_in_a_trace),
          cmocka_unit_test(a_target_that_polls_sees_a_put_when_it_arrives),
          cmocka_unit_test(readers_that_poll_do_not_keep_a_writer_from_its_lock),
          cmocka_unit_test(a_shared_counter_deals_work_by_simulated_time),
          cmocka_unit_test(a_cancelled_send_is_never_received))
