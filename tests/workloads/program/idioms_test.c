/* Idioms of MPI programs. Each program checks itself against what the standard says. */
#include "tests/workloads/program/support.h"

#define STUDY \
    SMALL_SWITCH "workload: {kind: program, file: p, ranks: 5, args: '-n 7'}\nfigures: []\n"

static outcome attempt(const char *body) {
    assert_string_equal(build_body(body, "").err, "");
    return run_study(STUDY, "--fresh");
}

/* Returns the time in seconds. */
static double passes(const char *body) {
    outcome run = attempt(body);
    assert_contains(fw_format(ARENA, "%s%s%s", run.out, run.err, load("out/output.txt")), "\nok,");
    return 1e-6 * number_in(parse_csv(run.out), 0, "time_us");
}

TEST(every_rank_reads_its_options) {
    passes("assert(getopt(argc, argv, \"n:\") == 'n'); MPI_Barrier(W); assert(*optarg == '7');"
           "assert(getopt(argc, argv, \"n:\") == -1);");
}

TEST(a_fresh_run_replaces_the_stored_one_from_then_on) {
    save("size", "0");
    passes("static char data[9000]; int size;"
           "assert(fscanf(fopen(\"size\", \"r\"), \"%d\", &size) == 1);"
           "if (me == 0) MPI_Send(data, size, MPI_CHAR, 1, 0, W);"
           "if (me == 1) MPI_Recv(data, size, MPI_CHAR, 0, 0, W, MPI_STATUS_IGNORE);");
    const char *options[] = {"--fresh", "", "--set 'sweep={seed: [1, 2]}'"};
    for (int size = 1600; size < 9000; size += 1600) {
        save("size", fw_format(ARENA, "%d", size));
        for (size_t i = 0; i < FW_COUNT_OF(options); i++)
            assert_exactly(1000 * number_in(results_of(STUDY, "%s", options[i]), 0, "time_us"),
                           size + 16 + 2 * 500);
    }
}

TEST(a_static_c_library_is_refused) {
    outcome run = build_body("", "-static");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "leave out -static");
}

TEST(the_address_sanitizer_is_refused) {
    assert_contains(build_body("", "-fsanitize=undefined,address").err, "leave out -fsanitize");
}

TEST(an_empty_group_is_the_predefined_one) {
    passes("MPI_Group all, g[5]; int none = MPI_PROC_NULL, out; MPI_Comm_group(W, &all);"
           "MPI_Group_incl(all, 0, &none, g); MPI_Group_difference(all, all, g + 1);"
           "MPI_Group_excl(all, 5, (int[]){4, 3, 2, 1, 0}, g + 2);"
           "MPI_Group_intersection(all, *g, g + 3); MPI_Group_union(*g, *g, g + 4);"
           "for (int i = 0; i < 5; i++) assert(g[i] == MPI_GROUP_EMPTY);"
           "MPI_Group_translate_ranks(all, 1, &none, all, &out); assert(out == MPI_PROC_NULL);");
}

/* 946,684,800 s after 1970 the year 2000 starts. */
TEST(every_clock_reads_the_simulated_time) {
    passes("struct timeval v; struct timespec s; struct tms t; struct rusage u;"
           "flitwise_compute(me + 0.25); long day = 946684800;"
           "assert(MPI_Wtime() == me + 0.25 && time(0) == day + me);"
           "gettimeofday(&v, 0); assert(v.tv_sec == day + me && v.tv_usec == 250000);"
           "timespec_get(&s, TIME_UTC); assert(s.tv_sec == day + me && s.tv_nsec == 250000000);"
           "clock_gettime(CLOCK_MONOTONIC, &s); assert(s.tv_sec == me && s.tv_nsec == 250000000);"
           "clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &s); assert(s.tv_sec == me);"
           "assert(clock() == (me + 0.25) * CLOCKS_PER_SEC);"
           "assert(times(&t) == (me + 0.25) * sysconf(_SC_CLK_TCK) && t.tms_utime == times(&t));"
           "getrusage(RUSAGE_SELF, &u);"
           "assert(u.ru_utime.tv_sec == me && u.ru_utime.tv_usec == 250000);");
}

TEST(every_sleep_takes_simulated_time) {
    assert_exactly(
        passes("struct timespec s = {1000}; sleep(1000); usleep(1000000000); nanosleep(&s, 0);"
               "thrd_sleep(&s, 0); clock_nanosleep(CLOCK_MONOTONIC, 0, &s, 0);"
               "poll(0, 0, 1000000); select(0, 0, 0, 0, &(struct timeval){1000});"
               "s.tv_sec += time(0); clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &s, 0);"),
        8000);
}

TEST(a_loop_that_waits_for_a_clock_ends) {
    assert_true(passes("for (int i = 0; i < 1000; i++) MPI_Wtime();") < 1e-6);
    double seconds = passes("while (clock() < CLOCKS_PER_SEC / 100) MPI_Comm_rank(W, &me);");
    assert_true(seconds >= 0.01 && seconds < 0.0100002);
}

TEST(a_long_array_gives_up_each_request_once) {
    const char *ways[] = {
        "for (int i = N; i--;) MPI_Wait(r + i, 0), seen[i]++;",
        "for (int i; MPI_Waitany(N, r, &i, 0), i != MPI_UNDEFINED;) seen[i]++;",
        "for (int k; MPI_Waitsome(N, r, &k, at, 0), k > 0;) while (k) seen[at[--k]]++;",
        "for (int f = 0; !f;) MPI_Testall(N, r, &f, 0); for (int i = N; i--;) seen[i]++;"};
    for (size_t i = 0; i < FW_COUNT_OF(ways); i++)
        passes(fw_format(
            ARENA,
            "enum { N = 5000 }; static MPI_Request r[N]; static int in[N], seen[N], at[N];"
            "for (int i = N; me == 1 && i--;) MPI_Send(&i, 1, MPI_INT, 0, i, W);"
            "if (me == 0) {"
            "for (int i = 0; i < N; i++) MPI_Irecv(in + i, 1, MPI_INT, 1, i, W, r + i); %s"
            "for (int i = 0; i < N; i++) assert(in[i] == i && seen[i] == 1 && !r[i]); }",
            ways[i]));
}

TEST(a_finished_request_is_found_only_in_the_array_that_holds_it) {
    const int strangers[] = {1, 40};
    for (size_t i = 0; i < FW_COUNT_OF(strangers); i++)
        passes(fw_format(
            ARENA,
            "enum { N = 200, K = %d }; MPI_Request r[N], other[K]; int at;"
            "for (int i = N; me == 1 && i--;) usleep(9), MPI_Send(0, 0, MPI_INT, 0, i, W);"
            "if (me == 0) {"
            "for (int i = 0; i < N; i++) MPI_Irecv(0, 0, MPI_INT, 1, i, W, r + i);"
            "for (int k = 0; k < K; k++)"
            "MPI_Send_init(0, 0, MPI_INT, MPI_PROC_NULL, 0, W, other + k), MPI_Start(other + k);"
            "for (int i = N; i-- > 1;) MPI_Waitany(N, r, &at, 0), assert(at == i);"
            "r[7] = other[0]; MPI_Waitany(N, r, &at, 0); assert(at == 7);"
            "MPI_Waitany(N, r, &at, 0); assert(at == 0); }",
            strangers[i]));
}

TEST(sides_are_as_even_as_they_can_be) {
    passes("int a[2] = {0}, b[3] = {0}, c[3] = {0, 3, 0}, d[3] = {0};"
           "MPI_Dims_create(72, 2, a); MPI_Dims_create(432, 3, b);"
           "MPI_Dims_create(6, 3, c); MPI_Dims_create(7, 3, d);"
           "assert(a[0] == 9 && a[1] == 8 && b[0] == 9 && b[1] == 8 && b[2] == 6);"
           "assert(c[0] == 2 && c[1] == 3 && c[2] == 1 && d[0] == 7 && d[2] == 1);");
}

TEST(bounds_that_were_set_stay) {
    passes("MPI_Datatype t, u; MPI_Aint low, extent;"
           "MPI_Type_create_resized(MPI_DOUBLE, 0, 12, &t);"
           "MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 40}, (MPI_Datatype[]){t, "
           "MPI_INT}, &u);"
           "MPI_Type_get_extent(u, &low, &extent); assert(low == 0 && extent == 12);"
           "MPI_Type_create_resized(MPI_INT, 6, -9, &t); MPI_Type_contiguous(3, t, &u);"
           "MPI_Type_get_extent(u, &low, &extent); assert(low == -12 && extent == 9);");
}

TEST(a_type_may_hold_addresses) {
    passes("static int a; int b = me + 20; MPI_Aint at[2]; MPI_Datatype t; a = me + 10;"
           "MPI_Get_address(&a, at); MPI_Get_address(&b, at + 1);"
           "MPI_Type_create_hindexed(2, (int[]){1, 1}, at, MPI_INT, &t); MPI_Type_commit(&t);"
           "MPI_Bcast(MPI_BOTTOM, 1, t, 3, W); assert(a == 13 && b == 23);");
    assert_contains(attempt("MPI_Bcast(0, 1, MPI_INT, 0, W);").err, "a buffer is null");
}

TEST(persistent_requests_take_the_time_of_plain_ones) {
    double plain = passes("for (int i = 0, in; i < 3; i++) MPI_Sendrecv(&i, 1, MPI_INT, (me + 1) % "
                          "n, 0, &in, 1, MPI_INT, (me + n - 1) % n, 0, W, 0);");
    assert_true(
        plain ==
        passes("int in, out, index; MPI_Request r[2]; MPI_Status s[2];"
               "MPI_Recv_init(&in, 1, MPI_INT, MPI_ANY_SOURCE, 0, W, r);"
               "MPI_Send_init(&out, 1, MPI_INT, (me + 1) % n, 0, W, r + 1);"
               "for (int i = 0; i < 3; i++) {"
               "out = 10 * i + me; MPI_Startall(2, r); MPI_Waitall(2, r, s);"
               "assert(s->MPI_SOURCE == (me + n - 1) % n && in == 10 * i + s->MPI_SOURCE);"
               "}"
               "MPI_Waitany(2, r, &index, s); assert(index == MPI_UNDEFINED && r[0] && r[1]);"
               "MPI_Request_free(r); MPI_Request_free(r + 1);"));
    assert_contains(attempt("MPI_Request r; MPI_Recv_init(0, 0, MPI_INT, 0, 0, W, &r); "
                            "MPI_Start(&r); MPI_Start(&r);")
                        .err,
                    "still active");
}

TEST(groups_combine_and_make_communicators_by_themselves) {
    passes("MPI_Group all, some, rest, g; MPI_Comm c; int is, sum;"
           "MPI_Comm_group(W, &all); MPI_Group_incl(all, 2, (int[]){3, 1}, &some);"
           "MPI_Group_difference(all, some, &rest); MPI_Group_union(some, rest, &g);"
           "MPI_Group_compare(g, all, &is); assert(is == MPI_SIMILAR);"
           "MPI_Group_intersection(some, rest, &g);"
           "MPI_Group_compare(g, MPI_GROUP_EMPTY, &is); assert(is == MPI_IDENT);"
           "for (int i = 0; i < 2; i++) {"
           "MPI_Comm_create_group(W, me % 2 ? some : rest, 0, &c);"
           "MPI_Allreduce(&me, &sum, 1, MPI_INT, MPI_SUM, c); assert(sum == (me % 2 ? 4 : 6));"
           "}"
           "MPI_Comm_compare(c, W, &is); assert(is == MPI_UNEQUAL);"
           "MPI_Comm_dup(W, &c); MPI_Comm_compare(c, W, &is); assert(is == MPI_CONGRUENT);");
}

TEST(late_ranks_and_empty_blocks_lose_no_data) {
    passes("int counts[5] = {0, 2, 0, 0, 1}, at[5] = {0, 0, 2, 2, 2};"
           "for (int late = 0; late < n; late++) {"
           "int out[3] = {me, me, me}, in[3] = {0};"
           "usleep(me == late ? 99 : 0);"
           "MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, W); assert(!counts[me] || *in == "
           "10);"
           "usleep(me == late ? 99 : 0);"
           "MPI_Allgatherv(out, counts[me], MPI_INT, in, counts, at, MPI_INT, W); assert(in[1] == "
           "1 && in[2] == 4);"
           "usleep(me == late ? 99 : 0); in[1] = in[2] = 0;"
           "MPI_Gatherv(out, counts[me], MPI_INT, in, counts, at, MPI_INT, 2, W); assert(me != 2 "
           "|| (in[1] == 1 && in[2] == 4));"
           "usleep(me == late ? 99 : 0);"
           "MPI_Scatterv(out, counts, at, MPI_INT, in, counts[me], MPI_INT, 3, W); "
           "assert(!counts[me] || *in == 3);"
           "usleep(me == late ? 99 : 0);"
           "MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, W); assert(*in == me * (me + 1) / 2);"
           "}");
}

TEST(a_collective_that_the_root_leaves_out_is_an_error) {
    assert_contains(attempt("if (me) MPI_Reduce(&me, &n, 1, MPI_INT, MPI_SUM, 0, W);").err,
                    "only 4 of 5 ranks");
}

RUN_TESTS(cmocka_unit_test(a_collective_that_the_root_leaves_out_is_an_error),
          cmocka_unit_test(every_rank_reads_its_options),
          cmocka_unit_test(a_fresh_run_replaces_the_stored_one_from_then_on),
          cmocka_unit_test(a_static_c_library_is_refused),
          cmocka_unit_test(the_address_sanitizer_is_refused),
          cmocka_unit_test(an_empty_group_is_the_predefined_one),
          cmocka_unit_test(every_clock_reads_the_simulated_time),
          cmocka_unit_test(every_sleep_takes_simulated_time),
          cmocka_unit_test(a_loop_that_waits_for_a_clock_ends),
          cmocka_unit_test(a_long_array_gives_up_each_request_once),
          cmocka_unit_test(a_finished_request_is_found_only_in_the_array_that_holds_it),
          cmocka_unit_test(sides_are_as_even_as_they_can_be),
          cmocka_unit_test(bounds_that_were_set_stay), cmocka_unit_test(a_type_may_hold_addresses),
          cmocka_unit_test(persistent_requests_take_the_time_of_plain_ones),
          cmocka_unit_test(groups_combine_and_make_communicators_by_themselves),
          cmocka_unit_test(late_ranks_and_empty_blocks_lose_no_data))
