/* Real MPI programs: their time, their own state, their output and their errors. */
#include "tests/workloads/program/support.h"

#include <stdlib.h>

static const char *study_of(const char *machine, const char *workload, const char *sweep) {
    build(MPICC, "tests/mpi/programs/modes", "modes");
    return fw_format(ARENA,
                     "machine: %s\nworkload: {kind: program, file: modes, %s}\nsweep: {%s}\n"
                     "figures: []\n",
                     machine, workload, sweep);
}

TEST(a_ping_pong_in_mpi_measures_the_time_of_the_built_in_one) {
    const char *machines[] = {"infiniband-hdr", "ncube-ten", "apenext"};
    for (size_t m = 0; m < FW_COUNT_OF(machines); m++)
        for (int bytes = 4; bytes <= 40000; bytes *= 100) {
            const char *own = fw_format(ARENA, "ranks: 2, args: [ping-pong, %d]", bytes);
            csv program = results_of(study_of(machines[m], own, ""), "-q");
            const char *printed = strstr(load("out/output.txt"), "half ");
            assert_non_null(printed);
            csv built_in = results_of(
                fw_format(ARENA,
                          "machine: %s\nworkload: {kind: ping-pong, size: %d B, between: [0, 1]}",
                          machines[m], bytes),
                "-q");
            assert_exactly(strtod(printed + 5, NULL), number_in(built_in, 0, "time_us"));
            assert_exactly(number_in(program, 0, "p2p_messages"), 2);
            assert_exactly(number_in(program, 0, "p2p_bytes"), 2 * bytes);
        }
}

TEST(each_rank_has_its_own_globals_and_rand) {
    build(MPICC " -DSTATIC_WORDS=1000000", "tests/mpi/programs/modes", "large");
    for (int large = 0; large < 2; large++) {
        results_of(study_of("infiniband-hdr", "ranks: 5, args: globals", ""),
                   "-q --set workload.file=%s", large ? "large" : "modes");
        for (int rank = 0; rank < 5; rank++) {
            srand((unsigned)rank + 1);
            int first = rand();
            assert_contains(load("out/output.txt"),
                            fw_format(ARENA, "rank %d: %d %d %d %d\n", rank, 7 + rank,
                                      rank * (large ? 1000000 : 4), first, rand()));
        }
    }
}

TEST(declared_compute_takes_its_time) {
    csv table = results_of(study_of("infiniband-hdr", "ranks: 2, args: declare", ""),
                           "-q --set 'machine.host.speed=2 Gflop/s'");
    assert_exactly(number_in(table, 0, "time_us"), 1000 + 4e6 / 2e3 + 500 + 100e6);
    assert_string_equal(text_in(table, 0, "reproducible"), "yes");
}

/* The program works until it has used 10 ms of the processor, however busy this computer is. */
TEST(other_compute_is_free_unless_it_is_measured) {
    const char *study = study_of("infiniband-hdr", "ranks: 1, args: work", "");
    assert_true(number_in(results_of(study, "-q"), 0, "time_us") == 0);
    outcome run = run_study(study, "--set workload.compute=measured "
                                   "--set workload.compute_scale=1000");
    csv table = parse_csv(output_of(run));
    assert_true(number_in(table, 0, "time_us") > 9e6);
    assert_string_equal(text_in(table, 0, "reproducible"), "no");
    assert_contains(run.err, "not reproducible");
}

TEST(output_goes_to_a_file_and_with_a_table_to_the_terminal) {
    const char *sweeps[] = {"", "workload.ranks: [1, 3]"};
    for (int i = 0; i < 2; i++) {
        const char *study = study_of("infiniband-hdr", "ranks: 3, args: [say, a b]", sweeps[i]);
        assert_lacks(output_of(run_study(study, "")), "says");
        const char *file = load("out/output.txt");
        const char *terminal = output_of(shell("flitwise run study.yaml -o out --format table"));
        assert_string_equal(load("out/output.txt"), file);
        assert_contains(file, "rank 2 says 'a b'\n");
        assert_contains(terminal, "rank 2 says 'a b'\n");
    }
    assert_contains(load("out/output.txt"), "ranks = 1: seed 1 <==\nrank 0 says 'a b'\n==> ");
}

TEST(parallel_io_fails_by_name_whatever_the_handler) {
    output_of(build_body("MPI_File file; MPI_Comm_set_errhandler(W, MPI_ERRORS_RETURN);"
                         "MPI_File_open(W, \"f\", MPI_MODE_CREATE, MPI_INFO_NULL, &file);",
                         ""));
    outcome run = run_study(SMALL_SWITCH "workload: {kind: program, file: p, ranks: 2}", "");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "rank 0 failed in MPI_File_open: Flitwise's MPI has no parallel I/O");
}

TEST(an_error_names_the_rank_and_call_and_spares_the_other_points) {
    static const struct {
        const char *mode, *status, *call, *cause;
    } faults[] = {
        {"block", "deadlock", "in MPI_Recv", "from rank 0 with tag 0"},
        {"poll", "deadlock", "in MPI_Iprobe", "waits"},
        {"truncate", "error", "in MPI_Recv", "truncated"},
        {"other-collective", "error", "in MPI_Barrier", "rank 0 has called MPI_Bcast"},
        {"other-root", "error", "in MPI_Bcast", "its root is 1"},
        {"other-size", "error", "in MPI_Bcast", "it has 8 B"},
        {"bad-rank", "error", "in MPI_Send", "rank 99"},
        {"abort", "error", "MPI_Abort", "42"},
        {"segfault", "error", "after MPI_Recv", "Segmentation fault"},
        {"overflow", "error", "after MPI_Recv", "stack has overflowed"},
        {"exit", "error", "MPI_Recv", "status 3"},
        {"unfinished", "error", "MPI_Recv", "MPI_Finalize"},
        {"spin", "error", "after MPI_Recv", "workload.timeout"},
    };
    for (size_t i = 0; i < FW_COUNT_OF(faults); i++) {
        const char *mode = faults[i].mode;
        const char *sweep = fw_format(ARENA, "workload.args: [fault a, fault %s, fault b]", mode);
        const char *own =
            strcmp(mode, "spin") == 0 ? "ranks: 2, timeout: 1 s" : "ranks: 2, max_polls: 10000";
        outcome run = run_study(study_of("infiniband-hdr", own, sweep), "");
        assert_int_equal(run.status, 1);
        assert_contains(run.err, "rank 1 ");
        assert_contains(run.err, faults[i].call);
        assert_contains(run.err, faults[i].cause);
        for (size_t row = 0; row < 3; row++)
            assert_string_equal(text_in(parse_csv(run.out), row, "status"),
                                row == 1 ? faults[i].status : "ok");
        assert_contains(load("out/output.txt"), fw_format(ARENA, "before %s\n", mode));
    }
}

TEST(apenext_refuses_what_its_library_and_links_cannot_do) {
    static const struct {
        const char *use, *error;
        bool is_the_machines;
    } uses[] = {
        {"communicators", "MPI_Comm_dup: this machine's MPI has no communicators", true},
        {"non-blocking", "MPI_Isend: this machine's MPI has no non-blocking", true},
        {"synchronous-sends", "MPI_Ssend: this machine's MPI has no synchronous", true},
        {"characters", "MPI_Send: this machine's MPI has no datatypes of characters", true},
        {"logical-operations", "MPI_Allreduce: this machine's MPI has no operations", true},
        {"most-collectives", "MPI_Reduce: this machine's MPI has no collectives", true},
        {"far", "cannot send to node 2 at (2, 0, 0)", true},
        {"far-link", "MPI_APE_Send: rank 2 is not on a neighbouring node", false},
        {"long", "MPI_APE_Send: the hardware takes up to 64 words", false},
    };
    for (size_t i = 0; i < FW_COUNT_OF(uses); i++) {
        const char *own = fw_format(ARENA, "ranks: 4, args: [use, %s]", uses[i].use);
        outcome run =
            run_study(study_of("apenext", own, ""), "--set 'machine.topology.shape=[4, 2, 2]'");
        assert_int_equal(run.status, 1);
        assert_contains(run.err, uses[i].error);
        if (uses[i].is_the_machines)
            results_of(study_of("infiniband-hdr", own, ""), "-q");
    }
}

TEST(a_file_that_is_no_such_program_is_refused_and_not_run) {
    save("script", "#!/bin/sh\ntouch ran\n");
    const char *study = study_of("infiniband-hdr", "ranks: 2", "");
    output_of(shell("chmod +x script && cp modes locked && chmod -x locked"));
    const char *files[][2] = {{"script", "flitwise-mpicc"},
                              {"/bin/true", "flitwise-mpicc"},
                              {"locked", "chmod +x"},
                              {"absent", "absent"}};
    for (size_t i = 0; i < FW_COUNT_OF(files); i++) {
        outcome run = run_study(study, fw_format(ARENA, "--set workload.file=%s", files[i][0]));
        assert_int_equal(run.status, 2);
        assert_contains(run.err, files[i][1]);
    }
    assert_false(exists("ran"));
}

RUN_TESTS(cmocka_unit_test(a_ping_pong_in_mpi_measures_the_time_of_the_built_in_one),
          cmocka_unit_test(each_rank_has_its_own_globals_and_rand),
          cmocka_unit_test(declared_compute_takes_its_time),
          cmocka_unit_test(other_compute_is_free_unless_it_is_measured),
          cmocka_unit_test(output_goes_to_a_file_and_with_a_table_to_the_terminal),
          cmocka_unit_test(parallel_io_fails_by_name_whatever_the_handler),
          cmocka_unit_test(an_error_names_the_rank_and_call_and_spares_the_other_points),
          cmocka_unit_test(apenext_refuses_what_its_library_and_links_cannot_do),
          cmocka_unit_test(a_file_that_is_no_such_program_is_refused_and_not_run))
