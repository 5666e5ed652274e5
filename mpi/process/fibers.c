/* The ranks' fibers: their stacks, and switching between them. */
#include "mpi/rank.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

/* A guard takes one of the process's 65,530 mappings, and splits another. */
enum { MOST_GUARDED = 16384, GUARD_BYTES = 64 << 10 };

typedef struct {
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

static void aim_fiber(uint32_t rank, void (*function)(void)) {
    char *stack = shared->stacks + rank * shared->each;
    ucontext_t *context = &shared->ranks[rank];
    mprotect(stack, shared->guard, PROT_NONE);
    getcontext(context);
    context->uc_stack =
        (stack_t){.ss_sp = stack + shared->guard, .ss_size = shared->each - shared->guard};
    makecontext(context, function, 0);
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

void fw_mpi_aim_fibers(void (*begin)(void)) {
    for (uint32_t rank = 0; rank < fw_job_of_ranks->start.ranks; rank++)
        aim_fiber(rank, begin);
}

void fw_mpi_switch(uint32_t (*choose_rank)(void)) {
    uint32_t own = fw_self.rank;
    fw_mpi_suspend_threads();
    fw_mpi_save_kernel_state();
    uint32_t rank = choose_rank();
    fw_mpi_swap_image(rank);
    fw_self.rank = rank;
    fw_mpi_restore_kernel_state();
    fw_mpi_resume_threads();
    if (rank != own)
        swapcontext(&shared->ranks[own], &shared->ranks[rank]);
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
