/* The process's side of the wire: it runs each rank's main() as a fiber, one turn at a time. */
#include "mpi/library.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <unistd.h>

/* A guard takes one of the process's 65,530 mappings, and splits another. */
enum { MOST_GUARDED = 16384, GUARD_BYTES = 64 << 10, HANDLER_STACK = 64 << 10 };

/* The linker sends the start-up code to the first, in place of the program's main(). */
int start_process(int argc, char **argv) __asm__("__wrap_main");
int start_program(int argc, char **argv, char **variables) __asm__("__real_main");

typedef struct {
    int argc;
    char **argv;
    FILE *in, *out;
    ucontext_t scheduler, *fibers;
    char *stacks;
    size_t guard, each; /* bytes */
    fw_wire_turn turn;
} process;

fw_mpi_job *fw_job_of_ranks;
fw_mpi_self fw_self = {.call = ""};

static process *shared;
static struct {
    fw_operation *items;
    uint32_t count, capacity;
} queued;

void *fw_mpi_alloc(size_t count, size_t size) {
    void *memory = calloc(FW_MAX(count, 1), FW_MAX(size, 1));
    if (!memory)
        fw_mpi_fail("there is no memory for %zu times %zu B", count, size);
    return memory;
}

/* The simulator closes the socket when the run is over. */
static void take(void *bytes, size_t size) {
    if (fread(bytes, 1, size, shared->in) != size) {
        fflush(NULL);
        _exit(EXIT_SUCCESS);
    }
}

static void give(const void *items, size_t count, size_t size) {
    if (count)
        fwrite(items, size, count, shared->out);
}

_Noreturn void fw_mpi_stop(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fw_wire_answer answer = {.text = (uint32_t)strlen(text)};
    give(&answer, 1, sizeof answer);
    give(text, answer.text, 1);
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

void fw_mpi_do(fw_operation operation) {
    if (operation.kind != FW_OP_COMPUTE)
        fw_mpi_charge();
    fw_operation *last = queued.count ? &queued.items[queued.count - 1] : NULL;
    if (last && last->kind == FW_OP_COMPUTE && operation.kind == FW_OP_COMPUTE) {
        last->time = FW_MIN(last->time + operation.time, FW_END_OF_TIME);
        return;
    }
    if (queued.count == queued.capacity) {
        queued.capacity = 2 * queued.capacity + 4;
        queued.items = reallocarray(queued.items, queued.capacity, sizeof operation);
    }
    FW_MPI_REQUIRE(queued.items, "there is no memory left");
    queued.items[queued.count++] = operation;
}

fw_time fw_mpi_time_ahead(void) {
    if (queued.count == 0)
        return 0;
    return queued.count == 1 && queued.items[0].kind == FW_OP_COMPUTE ? queued.items[0].time
                                                                      : FW_NEVER;
}

static void start_turn(void) {
    fw_self.now = shared->turn.now;
    for (uint32_t i = 0; i < shared->turn.completions; i++) {
        fw_completion transfer;
        take(&transfer, sizeof transfer);
        fw_mpi_take_news(&transfer);
    }
}

void fw_mpi_yield(fw_wire_answer answer, const uint32_t *members, const uint64_t *offsets) {
    answer.operations = queued.count;
    strncpy(answer.call, fw_self.call, sizeof answer.call - 1);
    give(&answer, 1, sizeof answer);
    give(queued.items, queued.count, sizeof(fw_operation));
    give(members, answer.members, sizeof *members);
    give(offsets, answer.offsets, sizeof *offsets);
    fflush(shared->out);
    queued.count = 0;
    /* getopt()'s variables may lie in the C library, which is not swapped. */
    int next_argument = optind;
    char *argument = optarg;
    swapcontext(&shared->fibers[fw_self.rank], &shared->scheduler);
    optind = next_argument;
    optarg = argument;
    start_turn();
}

void fw_mpi_catch_up(void) {
    if (queued.count)
        fw_mpi_yield((fw_wire_answer){0}, NULL, NULL);
}

_Noreturn void fw_mpi_end_rank(int status) {
    fw_mpi_run_exit_handlers();
    if (status != 0)
        fw_mpi_stop("ended with the status %d%s%s", status, *fw_self.call ? ", after " : "",
                    fw_self.call);
    if (fw_self.has_started && !fw_self.has_finalized)
        fw_mpi_stop("ended after %s, without MPI_Finalize", fw_self.call);
    fw_mpi_catch_up();
    fw_mpi_yield((fw_wire_answer){0}, NULL, NULL);
    abort();
}

static void run_rank(void) {
    fw_self.rank = shared->turn.rank;
    start_turn();
    char **argv = fw_mpi_alloc((size_t)shared->argc + 1, sizeof *argv);
    for (int i = 0; i < shared->argc; i++)
        argv[i] = strdup(shared->argv[i]);
    optind = 1;
    fw_mpi_end_rank(start_program(shared->argc, argv, environ));
}

/* Its calls are not safe in a handler. If they fail too, the simulator still learns of the signal.
 */
static void report_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    uintptr_t offset =
        (uintptr_t)info->si_addr - (uintptr_t)(shared->stacks + fw_self.rank * shared->each);
    fw_mpi_stop("crashed %s%s: %s%s",
                fw_self.is_inside ? "in "
                : *fw_self.call   ? "in its own code, after "
                                  : "in its own code",
                fw_self.call, strsignal(number),
                number != SIGSEGV ? ""
                : offset < shared->guard
                    ? "; its stack has overflowed, so raise workload.stack_size"
                    : "; if it has large local arrays, raise workload.stack_size");
}

static void catch_crashes(void) {
    sigaltstack(&(stack_t){.ss_sp = fw_mpi_alloc(HANDLER_STACK, 1), .ss_size = HANDLER_STACK},
                NULL);
    struct sigaction action = {.sa_sigaction = report_crash,
                               .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)};
    const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < FW_COUNT_OF(signals); i++)
        sigaction(signals[i], &action, NULL);
}

static void make_fiber(uint32_t rank) {
    ucontext_t *fiber = &shared->fibers[rank];
    char *stack = shared->stacks + rank * shared->each;
    mprotect(stack, shared->guard, PROT_NONE);
    getcontext(fiber);
    fiber->uc_stack =
        (stack_t){.ss_sp = stack + shared->guard, .ss_size = shared->each - shared->guard};
    makecontext(fiber, run_rank, 0);
}

static void make_fibers(uint32_t ranks, size_t stack_bytes) {
    shared->guard = ranks <= MOST_GUARDED ? GUARD_BYTES : 0;
    shared->each = shared->guard + (stack_bytes + GUARD_BYTES - 1) / GUARD_BYTES * GUARD_BYTES;
    shared->fibers = fw_mpi_alloc(ranks, sizeof(ucontext_t));
    shared->stacks = mmap(NULL, ranks * shared->each, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (shared->stacks == MAP_FAILED)
        fw_mpi_stop(
            "cannot start: there is no room for the ranks' stacks; lower workload.stack_size");
    madvise(shared->stacks, ranks * shared->each, MADV_NOHUGEPAGE);
    for (uint32_t rank = 0; rank < ranks; rank++)
        make_fiber(rank);
}

int start_process(int argc, char **argv) {
    if (!getenv(FW_WIRE_VARIABLE)) {
        fprintf(stderr,
                "This program runs on a simulated machine (%s), as in:\n"
                "  flitwise run --machine infiniband-hdr --workload program --set workload.file=%s "
                "--set workload.ranks=4\n",
                (const char *volatile){FW_WIRE_MARK}, argv[0]);
        return 2;
    }
    unsetenv(FW_WIRE_VARIABLE);
    fcntl(FW_WIRE_SOCKET, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    process *p = shared = fw_mpi_alloc(1, sizeof *p);
    *p = (process){argc, argv, fdopen(FW_WIRE_SOCKET, "re"), fdopen(FW_WIRE_SOCKET, "we")};
    if (!p->in || !p->out)
        return EXIT_FAILURE;
    fw_mpi_job *job = fw_job_of_ranks = fw_mpi_alloc(1, sizeof *job);
    take(&job->start, sizeof job->start);
    uint32_t ranks = job->start.ranks;
    job->ranks = fw_mpi_alloc(ranks, sizeof *job->ranks);
    take(job->ranks, ranks * sizeof *job->ranks);
    job->world = fw_mpi_new_communicator(ranks);
    for (uint32_t rank = 0; rank < ranks; rank++)
        job->world->members[rank] = rank;
    make_fibers(ranks, job->start.stack_bytes);
    catch_crashes();
    fw_mpi_globals *globals = fw_mpi_globals_create(ranks);
    for (;;) {
        fw_wire_linger(FW_WIRE_SOCKET);
        take(&p->turn, sizeof p->turn);
        fw_mpi_globals_swap(globals, p->turn.rank);
        swapcontext(&p->scheduler, &p->fibers[p->turn.rank]);
    }
}
