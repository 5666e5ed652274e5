/* The ranks' fibers: their stacks, and switching between them and the scheduler. */
#include "mpi/rank.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

/* A guard takes one of the process's 65,530 mappings, and splits another. */
enum { MOST_GUARDED = 16384, GUARD_BYTES = 64 << 10, SCHEDULER_STACK = 256 << 10 };

typedef struct {
    ucontext_t scheduler;
    ucontext_t *ranks;
    char *stacks;
    size_t guard, each; /* bytes */
} fibers;

static fibers *shared;

void fw_mpi_make_fibers(void) {
    uint32_t ranks = fw_job_of_ranks->start.ranks;
    size_t stack_bytes = fw_job_of_ranks->start.stack_bytes;
    shared = fw_mpi_alloc(1, sizeof *shared);
    shared->guard = ranks <= MOST_GUARDED ? GUARD_BYTES : 0;
    shared->each = shared->guard + (stack_bytes + GUARD_BYTES - 1) / GUARD_BYTES * GUARD_BYTES;
    shared->ranks = fw_mpi_alloc(ranks, sizeof(ucontext_t));
    shared->stacks = mmap(NULL, ranks * shared->each, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (shared->stacks == MAP_FAILED)
        fw_mpi_stop(
            "cannot start: there is no room for the ranks' stacks; lower workload.stack_size");
    madvise(shared->stacks, ranks * shared->each, MADV_NOHUGEPAGE);
}

static void aim(ucontext_t *context, stack_t stack, void (*function)(void)) {
    getcontext(context);
    context->uc_stack = stack;
    makecontext(context, function, 0);
}

static void aim_fiber(uint32_t rank, void (*function)(void)) {
    char *stack = shared->stacks + rank * shared->each;
    mprotect(stack, shared->guard, PROT_NONE);
    aim(&shared->ranks[rank],
        (stack_t){.ss_sp = stack + shared->guard, .ss_size = shared->each - shared->guard},
        function);
}

_Noreturn void fw_mpi_move_to_stack(void (*function)(void)) {
    aim_fiber(fw_self.rank, function);
    setcontext(&shared->ranks[fw_self.rank]);
    abort();
}

bool fw_mpi_is_stack_guard(const void *address) {
    return (uintptr_t)address - (uintptr_t)(shared->stacks + fw_self.rank * shared->each) <
           shared->guard;
}

void fw_mpi_aim_fibers(void (*begin)(void), void (*schedule)(void)) {
    for (uint32_t rank = 0; rank < fw_job_of_ranks->start.ranks; rank++)
        aim_fiber(rank, begin);
    aim(&shared->scheduler,
        (stack_t){.ss_sp = fw_mpi_alloc(SCHEDULER_STACK, 1), .ss_size = SCHEDULER_STACK}, schedule);
}

void fw_mpi_switch_to(uint32_t rank) {
    fw_mpi_swap_image(rank);
    fw_self.rank = rank;
    fw_mpi_restore_kernel_state();
    fw_mpi_resume_threads();
    swapcontext(&shared->scheduler, &shared->ranks[rank]);
}

void fw_mpi_switch_back(void) {
    fw_mpi_suspend_threads();
    fw_mpi_save_kernel_state();
    swapcontext(&shared->ranks[fw_self.rank], &shared->scheduler);
}

/* The heap and the stacks are always in place, but static variables only in their rank's image. */
void fw_mpi_visit(uint32_t rank, const void *address, void (*function)(void *state), void *state) {
    uint32_t own = fw_self.rank;
    if (rank == own || !fw_mpi_is_in_images(address)) {
        function(state);
        return;
    }
    fw_mpi_suspend_threads();
    fw_mpi_swap_image(rank);
    function(state);
    fw_mpi_swap_image(own);
    fw_mpi_resume_threads();
}
