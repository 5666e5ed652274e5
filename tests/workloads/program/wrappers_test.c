/* The compiler wrappers, as build systems use them. */
#include "tests/workloads/program/support.h"

#define WRAPPER "'" FLITWISE_PROGRAM "'-mpi"
#define SUM "'" FLITWISE_SOURCE "/examples/mpi/sum.c'"

static void assert_sums(const char *program) {
    results_of(
        fw_format(ARENA, SMALL_SWITCH "workload: {kind: program, file: %s, ranks: 3}", program),
        "-q");
    assert_contains(load("out/output.txt"), "The sum is 333383335000");
}

TEST(show_prints_a_command_that_builds_the_program) {
    output_of(shell("$(" MPICC " -show " SUM " -o shown)"));
    assert_sums("shown");
    assert_contains(output_of(shell(MPICC " -show")), "-lflitwise-mpi");
    assert_lacks(output_of(shell(MPICC " -show -c a.c")), "-lflitwise-mpi");
}

TEST(a_program_that_runs_by_itself_has_its_input_and_status) {
    output_of(build_body(
        "int x = 0; scanf(\"%d\", &x); printf(\"%d of %d\", x, n); MPI_Finalize(); return x;", ""));
    outcome run = shell("echo 7 | ./p");
    assert_int_equal(run.status, 7);
    assert_string_equal(run.out, "7 of 1");
    output_of(build_body("MPI_Recv(&me, 1, MPI_INT, 0, 0, W, 0);", ""));
    assert_contains(shell("./p").err, "failed in MPI_Recv: nothing can end this wait");
}

TEST(cmake_finds_mpi_in_three_languages_and_links_it_into_a_shared_library) {
    need_tool("cmake --version && c++ --version && gfortran --version");
    save("CMakeLists.txt",
         "cmake_minimum_required(VERSION 3.21)\nproject(P C CXX Fortran)\n"
         "find_package(MPI 3.1 REQUIRED)\n"
         "if(NOT MPI_Fortran_HAVE_F90_MODULE)\n  message(FATAL_ERROR module)\nendif()\n"
         "add_library(sum SHARED ${SUM})\ntarget_link_libraries(sum MPI::MPI_C)\n"
         "target_compile_definitions(sum PRIVATE main=sum)\n"
         "add_executable(p p.cc)\ntarget_link_libraries(p sum MPI::MPI_CXX)\n");
    save("p.cc",
         "#include <mpi.h>\nextern \"C\" int sum(int, char **);\n"
         "int main(int c, char **v) { int f = 0; sum(c, v); MPI_Finalized(&f); return !f; }\n");
    output_of(shell("cmake -B b -DSUM=" SUM " -DMPI_C_COMPILER=" WRAPPER
                    "cc -DMPI_CXX_COMPILER=" WRAPPER "cxx -DMPI_Fortran_COMPILER=" WRAPPER
                    "fort && cmake --build b"));
    assert_sums("b/p");
}

RUN_TESTS(cmocka_unit_test(show_prints_a_command_that_builds_the_program),
          cmocka_unit_test(a_program_that_runs_by_itself_has_its_input_and_status),
          cmocka_unit_test(cmake_finds_mpi_in_three_languages_and_links_it_into_a_shared_library))
