/* How the process starts, and how each rank starts and ends.
 *
 * The images are taken before any constructor has run. The process then goes on starting in the
 * usual way, as the rank with the first turn. Each other rank repeats that start from its image. */
#include "mpi/rank.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { HANDLER_STACK = 64 << 10, STATUS_MASK = 0xff };

int program_main(int argc, char **argv, char **variables) __asm__("main");
/* The program's entry point calls this, once the loader has constructed the libraries. */
_Noreturn void fw_mpi_start_first_rank(void) __asm__("__libc_start_main");
_Noreturn void fw_mpi_exit_at_once(int status) FW_REPLACES(_exit);
_Noreturn void fw_mpi_c_exit_at_once(int status) FW_REPLACES(_Exit);

static int argument_count;
static char **arguments, **variables;

/* Programs write in their arguments, and setenv() and getopt() in the lists. */
static char **copy_of_list(char *const *list, bool copies_texts) {
    size_t count = 0;
    while (list[count])
        count++;
    char **copy = fw_mpi_alloc(count + 1, sizeof *copy);
    for (size_t i = 0; i < count; i++)
        copy[i] = copies_texts ? strdup(list[i]) : list[i];
    return copy;
}

_Noreturn void fw_mpi_exit_at_once(int status) {
    if (!fw_is_rank_thread || fw_job_of_ranks->is_alone)
        fw_mpi_leave_process(status);
    char fault[128] = "";
    if (status & STATUS_MASK)
        snprintf(fault, sizeof fault, "ended with the status %d%s%s", status,
                 *fw_self.call ? ", after " : "", fw_self.call);
    else if (fw_self.has_started && !fw_self.has_finalized)
        snprintf(fault, sizeof fault, "ended after %s, without MPI_Finalize", fw_self.call);
    fw_mpi_end_rank(*fault ? fault : NULL);
}

_Noreturn void fw_mpi_c_exit_at_once(int status) {
    fw_mpi_exit_at_once(status);
}

/* The last of the exit handlers. It keeps exit() from ending the process. */
static void finish_exit(int status, void *unused) {
    (void)unused;
    fw_mpi_run_destructors();
    fflush(NULL);
    fw_mpi_exit_at_once(status);
}

static void run_program(void) {
    on_exit(finish_exit, NULL);
    fw_mpi_construct_program();
    exit(program_main(argument_count, arguments, environ));
}

static void start_other_rank(void) {
    arguments = copy_of_list(arguments, true);
    environ = copy_of_list(variables, false);
    fw_mpi_construct_libraries(argument_count, arguments, false);
    run_program();
}

_Noreturn void fw_mpi_start_first_rank(void) {
    fw_mpi_move_to_stack(run_program);
}

/* This signal handler makes calls that are not async-signal-safe. If they fail too, the simulator
 * still learns of the signal. */
static void report_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    if (!fw_is_rank_thread) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    fw_mpi_stop("crashed %s%s: %s%s",
                fw_self.is_inside ? "in "
                : *fw_self.call   ? "in its own code, after "
                                  : "in its own code",
                fw_self.call, strsignal(number),
                number != SIGSEGV ? ""
                : fw_mpi_is_stack_guard(info->si_addr)
                    ? "; its stack has overflowed, so raise workload.stack_size"
                    : "; if it has large local arrays, raise workload.stack_size");
}

static void catch_crashes(void) {
    sigaltstack(&(stack_t){.ss_sp = fw_mpi_alloc(HANDLER_STACK, 1), .ss_size = HANDLER_STACK},
                NULL);
    struct sigaction action = {.sa_sigaction = report_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < FW_COUNT_OF(signals); i++)
        sigaction(signals[i], &action, NULL);
}

static void become_child(void) {
    fw_is_rank_thread = false;
}

static void prepare_process(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    catch_crashes();
    /* The ranks share one table of descriptors. */
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

/* The simulator runs no program that lacks this text. Reading it keeps the linker from dropping it.
 */
static const char mark[] = FW_IPC_MARK;

static void start_process(int argc, char **argv, char **first_variables) {
    environ = first_variables;
    const char *obstacle = fw_mpi_open_heap();
    if (obstacle) {
        fprintf(stderr, "flitwise: cannot make the ranks' heap: %s\n", obstacle);
        fw_mpi_leave_process(EXIT_FAILURE);
    }
    bool is_alone = !getenv(FW_IPC_VARIABLE) || !*(const char *volatile){mark};
    unsetenv(FW_IPC_VARIABLE);
    pthread_atfork(NULL, NULL, become_child);
    if (!is_alone)
        prepare_process();
    argument_count = argc;
    arguments = copy_of_list(argv, true);
    variables = copy_of_list(environ, false);
    uint32_t first = fw_self.rank = fw_mpi_connect(is_alone);
    fw_mpi_note_kernel_state();
    fw_mpi_note_process_id();
    if (!is_alone)
        fw_mpi_watch_inputs();
    fw_is_rank_thread = true;
    fw_mpi_create_images(fw_job_of_ranks->start.ranks, first);
    fw_mpi_adopt_objects();
    arguments = argv;
    fw_mpi_construct_libraries(argc, argv, true);
    fw_mpi_start_turns(start_other_rank);
}

/* The loader calls this section's functions before the constructors of any library. */
static void (*const before_all)(int argc, char **argv, char **first_variables)
    __attribute__((section(".preinit_array"), used)) = start_process;
