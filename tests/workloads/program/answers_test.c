/* The examples and the conformance program, here and under Open MPI. */
#include "tests/workloads/program/support.h"

#define MPIRUN "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca pml ob1"
#define RECORD FLITWISE_PROGRAM "-record"

static const char *const names[] = {"sum", "shift", "jacobi"};
enum { SUM, SHIFT, JACOBI };

typedef struct {
    const char *folder, *machine;
    int ranks;
    const char *header; /* what another MPI needs */
} library;

static const library libraries[] = {
    {.folder = "mpi", .machine = "infiniband-hdr", .ranks = 8, .header = ""},
    {.folder = "vertex",
     .machine = "ncube-ten",
     .ranks = 8,
     .header = "-idirafter '" FLITWISE_SOURCE "/mpi/include'"},
    {.folder = "apenext",
     .machine = "{base: apenext, topology: {shape: [3, 2, 2]}}",
     .ranks = 12,
     .header = "-include '" FLITWISE_SOURCE "/tests/mpi/programs/apenext.h'"},
};
enum { PLAIN, VERTEX, APENEXT };

static void need_open_mpi(void) {
    need_tool("mpicc --showme:version && mpirun --version");
}

static csv simulate(const char *machine, const char *program, int ranks) {
    return results_of(fw_format(ARENA,
                                "machine: %s\nworkload: {kind: program, file: %s, ranks: %d}",
                                machine, program, ranks),
                      "-q");
}

static const char *built_example(const char *compiler, const char *prefix, const library *l,
                                 int name) {
    const char *program = fw_format(ARENA, "%s%s-%s", prefix, l->folder, names[name]);
    build(compiler, fw_format(ARENA, "examples/%s/%s", l->folder, names[name]), program);
    return program;
}

static csv simulate_example(const library *l, int name) {
    return simulate(l->machine, built_example(MPICC, "", l, name), l->ranks);
}

static const char *answer(const library *l, int name) {
    simulate_example(l, name);
    return load("out/output.txt");
}

TEST(the_examples_give_the_answers_of_formulas_and_of_each_other) {
    const char *sum = fw_format(ARENA, "The sum is %lld\n", 10000LL * 10001 * 20001 / 6);
    for (size_t i = 0; i < FW_COUNT_OF(libraries); i++)
        assert_string_equal(answer(&libraries[i], SUM), sum);
    assert_contains(answer(&libraries[PLAIN], SHIFT), "After shift 3, rank 0 holds 5\n");
    assert_string_equal(answer(&libraries[APENEXT], SHIFT),
                        "Node (0, 0, 0) heard from (2, 1, 1)\n");
    for (int name = SHIFT; name <= JACOBI; name++)
        assert_string_equal(answer(&libraries[VERTEX], name), answer(&libraries[PLAIN], name));
    const char *alone =
        answer(&(library){.folder = "mpi", .machine = "infiniband-hdr", .ranks = 1}, JACOBI);
    assert_string_equal(
        answer(&(library){.folder = "mpi", .machine = "infiniband-hdr", .ranks = 35}, JACOBI),
        alone);
}

/* On 4 by 2 ranks, 3 cuts cross the plate one way and 1 the other. */
TEST(jacobi_sends_each_cut_both_ways_in_each_step) {
    csv table = simulate_example(&libraries[PLAIN], JACOBI);
    assert_exactly(number_in(table, 0, "p2p_messages"), 100 * 2 * (3 * 2 + 1 * 4));
    assert_exactly(number_in(table, 0, "p2p_bytes"), 100 * 2 * (3 + 1) * 64 * 8);
}

static void assert_replay_counts(const library *l, csv direct) {
    csv replay = results_of(
        fw_format(ARENA, "machine: %s\nworkload: {kind: trace, file: real.trace}", l->machine),
        "-q");
    assert_string_equal(text_in(replay, 0, "p2p_messages"), text_in(direct, 0, "p2p_messages"));
    assert_string_equal(text_in(replay, 0, "p2p_bytes"), text_in(direct, 0, "p2p_bytes"));
}

/* A build with sanitizers has no recorder, so there only the answers are compared. */
TEST(the_examples_print_and_send_what_they_do_under_open_mpi) {
    need_open_mpi();
#ifdef FW_SANITIZED
    bool records = false;
#else
    bool records = true;
    need_tool("test -f '" RECORD "'");
#endif
    for (const library *l = libraries; l < libraries + FW_COUNT_OF(libraries); l++)
        for (int name = SUM; name <= JACOBI; name++) {
            const char *real =
                built_example(fw_format(ARENA, "mpicc %s", l->header), "real-", l, name);
            const char *printed =
                output_of(shell("timeout 120 %s " MPIRUN " -n %d ./%s",
                                records ? "'" RECORD "' -o real.trace" : "", l->ranks, real));
            csv direct = simulate_example(l, name);
            assert_string_equal(load("out/output.txt"), printed);
            if (records)
                assert_replay_counts(l, direct);
        }
}

static const int sizes[] = {1, 2, 5, 8};

/* The programs that check the calls, with their languages and options. */
static const char *const checks[][3] = {
    {"conformance.c", "cc", ""},   {"objects.c", "cc", ""},
    {"communication.c", "cc", ""}, {"windows.c", "cc", ""},
    {"bindings.F90", "fort", ""},  {"bindings.F90", "fort", "-DINCLUDED"}};

static void build_check(const char *prefix, size_t index) {
    const char *const *own = checks[index];
    output_of(shell("%s%s %s %s '" FLITWISE_SOURCE "/tests/mpi/programs/%s' -o check", prefix,
                    own[1], own[2], *own[2] ? "-fallow-argument-mismatch" : "", own[0]));
}

static const char *conforming(int ranks) {
    return fw_format(ARENA, "%d ranks conform\n", ranks);
}

TEST(every_call_conforms_on_each_machine_and_in_a_program_that_runs_by_itself) {
    need_tool("gfortran --version");
    const char *machines[] = {"{base: infiniband-hdr, host: {processors: 3}}", "ncube-ten"};
    for (size_t c = 0; c < FW_COUNT_OF(checks); c++) {
        build_check("'" FLITWISE_PROGRAM "'-mpi", c);
        assert_string_equal(output_of(shell("./check")), conforming(1));
        for (size_t i = 0; i < FW_COUNT_OF(machines) * FW_COUNT_OF(sizes); i++) {
            simulate(machines[i % 2], "check", sizes[i / 2]);
            assert_string_equal(load("out/output.txt"), conforming(sizes[i / 2]));
        }
    }
}

TEST(open_mpi_passes_the_same_checks) {
    need_open_mpi();
    need_tool("gfortran --version");
    for (size_t c = 0; c < FW_COUNT_OF(checks); c++) {
        build_check("mpi", c);
        for (size_t i = c ? 2 : 0; i < (c ? 3 : FW_COUNT_OF(sizes)); i++)
            assert_string_equal(output_of(shell("timeout 120 " MPIRUN " -n %d ./check", sizes[i])),
                                conforming(sizes[i]));
    }
}

RUN_TESTS(
    cmocka_unit_test(the_examples_give_the_answers_of_formulas_and_of_each_other),
    cmocka_unit_test(jacobi_sends_each_cut_both_ways_in_each_step),
    cmocka_unit_test(the_examples_print_and_send_what_they_do_under_open_mpi),
    cmocka_unit_test(every_call_conforms_on_each_machine_and_in_a_program_that_runs_by_itself),
    cmocka_unit_test(open_mpi_passes_the_same_checks))
