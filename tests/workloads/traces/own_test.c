/* Flitwise's own trace format. */
#include "tests/workloads/traces/support.h"

TEST(sections_recur_and_repeats_nest) {
    csv table = replay("flitwise-trace 1\nranks 4\nrepeat 3\n rank 0\n send 1 1 KiB # out\n"
                       " rank 1\n recv 0\n repeat 2\n rank 0 2-3\n compute 1 ns\n end\nend\n"
                       "repeat 0\nbarrier\nend\nrank 3\ncompute 0.5us\ncompute 2 kflop\n",
                       "");
    assert_exactly(number_in(table, 0, "p2p_bytes"), 3 * 1024);
    assert_exactly(finish_ns(1), 2 * (1024 + 2) + FLIGHT(1024));
    assert_exactly(finish_ns(2), 6);
    assert_exactly(finish_ns(3), 2506);
}

TEST(relative_peers_wrap_round_their_communicator) {
    assert_exactly(time_ns("ranks 5\nirecv -1\nsend +6 10\nwait\n", ""), FLIGHT(10));
    replay("ranks 6\ncommunicator c 5 0-1\nrank 1\nsend +1 10 comm=c\nrank 5\nrecv 1 comm=c\n", "");
}

TEST(tags_and_communicators_keep_messages_apart) {
    const char *const receives[] = {"0 tag=7 comm=c", "any comm=c tag=any", "0 tag=7", "0 comm=c"};
    for (size_t i = 0; i < FW_COUNT_OF(receives); i++) {
        const char *trace = fw_format(
            ARENA, "ranks 2\ncommunicator c all\nrank 0\nsend 1 8 tag=7 comm=c\nrank 1\nrecv %s\n",
            receives[i]);
        assert_int_equal(attempt(trace, "").status, i >= 2);
    }
}

static double time_of_waiting(const char *lines) {
    return time_ns(
               fw_format(
                   ARENA,
                   "ranks 2\nrank 0\nsend 1 10\nsleep 5 us\nsend 1 10\nrank 1\n%s\ncompute 9 us\n",
                   lines),
               "") -
           9000;
}

TEST(a_wait_is_for_all_the_transfers_of_its_requests) {
    double second = 10 + 5000 + FLIGHT(10);
    assert_exactly(time_of_waiting("irecv 0 request=a\nirecv 0 request=b\nwait a"), FLIGHT(10));
    assert_exactly(time_of_waiting("irecv 0 request=a\nirecv 0 request=b\nwait a b"), second);
    assert_exactly(time_of_waiting("irecv 0 request=a\nirecv 0 request=a\nwait a"), second);
    assert_exactly(time_of_waiting("irecv 0 request=a\nirecv 0\nwait"), second);
    assert_exactly(time_of_waiting("repeat 2\nwait a\nirecv 0 request=a\nend"), FLIGHT(10));
    assert_exactly(time_of_waiting("irecv 0 request=a\ntest a\ncompute 1 ns"), 1);
    assert_exactly(time_of_waiting("irecv 0\nirecv 0\nidle"), FLIGHT(10));
    assert_exactly(time_of_waiting("irecv 0\ncompute 1 ns\nidle 20 ns"), 21);
    assert_exactly(time_of_waiting("compute 1 us\nsleep until 3 us\nsleep until 2 us"), 3000);
}

TEST(a_synchronous_send_waits_for_its_receive) {
    assert_int_equal(attempt("ranks 2\nssend +1 8\nrecv +1\n", "").status, 1);
    assert_int_equal(attempt("ranks 2\nissend +1 8\nwait\nrecv +1\n", "").status, 1);
    replay("ranks 2\nissend +1 8\nrecv +1\nwait\nbsend +1 8\nwait\nrecv +1\n",
           "--set machine.host.eager_limit=0");
}

/* An empty message is one phit. */
TEST(a_put_or_a_get_takes_a_round_trip) {
    double trip = FLIGHT(100) + FLIGHT(1);
    assert_exactly(time_ns("ranks 2\nrank 0\nput 1 100\nget 1 100\n", ""), 2 * trip);
    assert_exactly(
        time_ns("ranks 3\nrank 0\niput 1 100\ncompute 1 us\nwait\niget 2 100\ncompute 1 us\n", ""),
        2 * trip);
}

TEST(an_atomic_operation_takes_a_round_trip) {
    assert_exactly(time_ns("ranks 2\nrank 0\natomic 1 8\n", ""), 2 * FLIGHT(8));
    assert_exactly(time_ns("ranks 2\nrank 0\niatomic 1 8\ncompute 1 ns\n", ""), 2 * FLIGHT(8));
}

/* Two threads of each rank have made these calls side by side. */
TEST(the_calls_of_one_thread_do_not_hold_up_another) {
    const char *const bodies[] = {
        "ssend +1 8\nrecv +1\n",
        "rank 0\nbarrier thread=a\nbarrier comm=c thread=b\n"
        "rank 1\nbarrier comm=c thread=b\nbarrier thread=a\nrank all\nwait a b\n",
        "rank 0\nbroadcast 8 thread=a\nwait a\nbroadcast 8 root=1 comm=c thread=b\nwait b\n"
        "rank 1\nbroadcast 8 root=1 comm=c thread=b\nwait b\nbroadcast 8 thread=a\nwait a\n"};
    for (size_t i = 0; i < 2 * FW_COUNT_OF(bodies); i++) {
        const char *trace = fw_format(ARENA, "ranks 2\n%scommunicator c all\n%s",
                                      i % 2 ? "" : "threads\n", bodies[i / 2]);
        assert_int_equal(attempt(trace, "--set machine.host.eager_limit=0").status, i % 2);
    }
    assert_int_equal(attempt("ranks 2\nbarrier\nthreads\n", "").status, 2);
}

TEST(a_thread_waits_for_a_collective_that_synchronises) {
    const char *trace =
        "ranks 2\nthreads\nrank 0\ncompute 5 us\nrank all\nallreduce 8 thread=a\nwait a\n"
        "rank 1\ncompute 9 us\n";
    assert_exactly(time_ns(trace, ""), 14000 + FLIGHT(8));
}

TEST(collectives_take_the_time_of_their_benchmark) {
    const char *const calls[][3] = {
        {"barrier", "", ""},
        {"broadcast", "300 root=5", ", size: 300, root: 5"},
        {"reduce", "300 algorithm=ring", ", size: 300, algorithm: ring"},
        {"allreduce", "300", ", size: 300"},
        {"gather", "30", ", size: 30"},
        {"scatter", "30", ", size: 30"},
        {"allgather", "30", ", size: 30"},
        {"reduce-scatter", "30", ", size: 30"},
        {"alltoall", "30", ", size: 30"},
        {"alltoallv", "30", ", size: 30"},
        {"scan", "30", ", size: 30"},
        {"exscan", "30", ", size: 30"}};
    for (size_t i = 0; i < FW_COUNT_OF(calls); i++) {
        double traced = time_ns(fw_format(ARENA, "ranks 8\n%s %s\n", calls[i][0], calls[i][1]), "");
        csv direct =
            results_of(STUDY, "--set 'workload={kind: collective, repeats: 1, operation: %s%s}'",
                       calls[i][0], calls[i][2]);
        assert_exactly(traced, 1000 * number_in(direct, 0, "time_us"));
    }
}

TEST(lists_follow_the_order_of_the_communicator) {
    const char *const calls[] = {"gatherv 1 KB 7 root=1", "scatterv 1 KB 7 root=1",
                                 "allgatherv 1000 7", "reduce-scatter 1000 7"};
    for (size_t i = 0; i < FW_COUNT_OF(calls); i++)
        assert_exactly(
            time_ns(
                fw_format(ARENA, "ranks 4\ncommunicator c 3 1\nrank 1 3\n%s comm=c\n", calls[i]),
                ""),
            FLIGHT(1000));
    assert_exactly(time_ns("ranks 2\nrank 0\nalltoallv 9000 20\nrank 1\nalltoallv 50 9000\n", ""),
                   FLIGHT(50));
    assert_exactly(time_ns("ranks 2\nrank 0\ngatherv 9 20\nrank 1\ngatherv 20\n", ""), FLIGHT(20));
}

TEST(a_collective_of_all_follows_one_of_some) {
    double alone = time_ns("ranks 8\nallgather 8\n", "");
    assert_true(time_ns("ranks 8\ncommunicator top 4-7\nrank 4-7\nallreduce 8 comm=top\nrank "
                        "all\nallgather 8\n",
                        "") >= alone + 2 * FLIGHT(8));
}

TEST(a_long_expansion_is_made_once) {
    assert_exactly(time_ns("ranks 2\nsend +1 8\nrecv +1\nrepeat 600000\ncompute 1 ns\nend\n", ""),
                   FLIGHT(8) + 600000);
}

TEST(spelling_makes_no_difference) {
    check_spelling_is_free(
        "flitwise-trace 1\nranks 2\ncommunicator c all\nirecv any tag = any request=r\n"
        "send +1 2 kb\nwait R\ncompute 2 Mflop\nsleep 1 ms\nallreduce 1KiB comm=C "
        "algorithm=ring\n");
    assert_contains(load(".stdout"), ",2,4000,");
}

TEST(faults_are_refused_with_their_place) {
    const refusal cases[] = {
        {.trace = "flitwise-trace 2\n", .place = "t:1:16", .reason = "version"},
        {.trace = "rank 0\n", .place = "t:1:1", .reason = "'ranks 8'"},
        {.trace = "ranks 0\n", .place = "t:1:7", .reason = "from 1 to 1048576"},
        {.trace = "ranks 2\nrank 0-2\n", .place = "t:2:6", .reason = "a rank from 0 to 1"},
        {.trace = "ranks 2\nrank 1 1\n", .place = "t:2:8", .reason = "each once"},
        {.trace = "ranks 2\nsend 2 8\n", .place = "t:2:6", .reason = "a rank from 0 to 1"},
        {.trace = "ranks 2\nsend any 8\n", .place = "t:2:6", .reason = "not 'any'"},
        {.trace = "ranks 2\nsend 1\n", .place = "t:2:7", .reason = "add a size"},
        {.trace = "ranks 2\nsend 1 1,024\n", .place = "t:2:8", .reason = "'1,024'"},
        {.trace = "ranks 2\nsend 1 4 us\n", .place = "t:2:8", .reason = "not '4 us'"},
        {.trace = "ranks 2\nsend 1 0.5\n", .place = "t:2:8", .reason = "whole bytes"},
        {.trace = "ranks 2\nsend 1 8 request=a\n",
         .place = "t:2:10",
         .reason = "tag=, comm=, or the end"},
        {.trace = "ranks 2\nsend 1 8 tag=1 tag=2\n",
         .place = "t:2:16",
         .reason = "comm=, or the end"},
        {.trace = "ranks 2\nrecv 1 8\n", .place = "t:2:8", .reason = "the size of its message"},
        {.trace = "ranks 2\ncompute 5\n", .place = "t:2:9", .reason = "such as 5 us"},
        {.trace = "ranks 2\nsleep 5 flop\n", .place = "t:2:7", .reason = "such as 5 us"},
        {.trace = "ranks 2\nirecv 1 request=a\nwait a b\n",
         .place = "t:3:8",
         .reason = "no transfer has this request"},
        {.trace = "ranks 2\nbarrier comm=c\n", .place = "t:2:14", .reason = "'communicator' line"},
        {.trace = "ranks 2\ncommunicator c 0\n barrier comm=c\n",
         .place = "t:3:2",
         .reason = "also for rank 1"},
        {.trace = "ranks 2\ncommunicator c 0\nrank 0\nsend 1 8 comm=c\n",
         .place = "t:4:1",
         .reason = "rank 1 is not in"},
        {.trace = "ranks 2\ncommunicator c 0 all\n",
         .place = "t:2:18",
         .reason = "already a member"},
        {.trace = "ranks 2\ncommunicator c 0\ncommunicator c 1\n",
         .place = "t:3:14",
         .reason = "already a communicator"},
        {.trace = "ranks 2\nbarrier algorithm=ring\n",
         .place = "t:2:19",
         .reason = "use one of: linear"},
        {.trace = "ranks 2\nbarrier algorithm=best\n",
         .place = "t:2:19",
         .reason = "one of auto, linear"},
        {.trace = "ranks 2\ngatherv 1 2 algorithm=binomial-tree\n",
         .place = "t:2:23",
         .reason = "always linear"},
        {.trace = "ranks 2\nalltoallv 1 2 3\n", .place = "t:2:11", .reason = "each of the 2 ranks"},
        {.trace = "ranks 2\ngather 1 2\n", .place = "t:2:8", .reason = "gatherv"},
        {.trace = "ranks 2\nrank 0\nbarrier\nrank 1\nscan 8\n",
         .place = "t:5:1",
         .reason = "rank 0 has barrier at t:3"},
        {.trace = "ranks 2\nrank 0\ngather 8\nrank 1\ngatherv 8\n",
         .place = "t:5:1",
         .reason = "the same calls"},
        {.trace = "ranks 2\nrank 0\nallgatherv 1 2\nrank 1\nallgatherv 2 1\n",
         .place = "t:5:1",
         .reason = "the same calls"},
        {.trace = "ranks 2\nrepeat 2\nbarrier\n", .place = "t:2:1", .reason = "never ends"},
        {.trace = "ranks 2\nend\n", .place = "t:2:1", .reason = "no repeat"},
        {.trace = "ranks 2\nrepeat 1e9\nrepeat 1e9\nend\nend\n",
         .place = "t:3:1",
         .reason = "limit of 1000000000 actions"},
        {.trace = "ranks 8\nrepeat 1e8\nbarrier\nend\nrepeat 1e8\nbarrier\nend\n",
         .place = "t:6:1",
         .reason = "limit of"},
        {.trace = "ranks 2\nbcast 8\n", .place = "t:2:1", .reason = "broadcast"},
    };
    check_refusals(cases, FW_COUNT_OF(cases));
}

RUN_TESTS(cmocka_unit_test(sections_recur_and_repeats_nest),
          cmocka_unit_test(relative_peers_wrap_round_their_communicator),
          cmocka_unit_test(tags_and_communicators_keep_messages_apart),
          cmocka_unit_test(a_wait_is_for_all_the_transfers_of_its_requests),
          cmocka_unit_test(a_synchronous_send_waits_for_its_receive),
          cmocka_unit_test(a_put_or_a_get_takes_a_round_trip),
          cmocka_unit_test(an_atomic_operation_takes_a_round_trip),
          cmocka_unit_test(the_calls_of_one_thread_do_not_hold_up_another),
          cmocka_unit_test(a_thread_waits_for_a_collective_that_synchronises),
          cmocka_unit_test(collectives_take_the_time_of_their_benchmark),
          cmocka_unit_test(lists_follow_the_order_of_the_communicator),
          cmocka_unit_test(a_collective_of_all_follows_one_of_some),
          cmocka_unit_test(a_long_expansion_is_made_once),
          cmocka_unit_test(spelling_makes_no_difference),
          cmocka_unit_test(faults_are_refused_with_their_place))
