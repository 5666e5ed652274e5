/* How the ranks of one process are kept apart.
 *
 * A rank is a fiber with a process image of its own: the static and thread-local variables of the
 * program and of every library, the C library's included. The image is swapped with the rank, and
 * each rank runs the constructors and the exit handlers itself. So nothing here knows a language's
 * run-time library, or lists the C library's hidden state.
 *
 * Three things are outside the image. The heap and the dynamic loader's tables are shared. What the
 * kernel keeps for a process is exchanged by kernel_state.c and threads.c. Clocks and the process
 * ID are answered by clocks.c and process_id.c. */
#ifndef FW_MPI_RANK_H
#define FW_MPI_RANK_H

#include "mpi/library.h"

#include <dlfcn.h>
#include <link.h>

/* Ends the declaration of a function that stands in for the C library's `name`, in the program and
 * in all its libraries. A program's own definition comes first. */
#define FW_REPLACES(name) __asm__(#name) __attribute__((weak))

/* The C library's own `name`, with the type of `stand_in`. */
#define FW_ORIGINAL(stand_in, name)                                     \
    __extension__({                                                     \
        static __typeof__(stand_in) *original;                          \
        if (!original)                                                  \
            original = (__typeof__(stand_in) *)dlsym(RTLD_NEXT, #name); \
        original;                                                       \
    })

/* Defines a stand-in that does `action`, and then calls the original. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own */
#define FW_BEFORE(type, name, parameters, arguments, action)      \
    type fw_mpi_before_##name parameters FW_REPLACES(name);       \
    type fw_mpi_before_##name parameters {                        \
        action;                                                   \
        return FW_ORIGINAL(fw_mpi_before_##name, name) arguments; \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* False in the threads and the child processes that a rank starts. */
extern _Thread_local bool fw_is_rank_thread;

/* heap.c */
/* Opens the shared heap, before any allocation. Returns why that cannot be done, or NULL. */
const char *fw_mpi_open_heap(void);

/* image.c */
void fw_mpi_create_images(uint32_t ranks, uint32_t resident);
/* Makes the memory part of every rank's image. Each starts from what it holds now. */
void fw_mpi_add_to_images(char *start, size_t bytes);
bool fw_mpi_is_in_images(const void *address);
void fw_mpi_swap_image(uint32_t rank);
/* The resident rank has ended, and will not be swapped in again. */
void fw_mpi_discard_image(void);

/* objects.c */
/* Adds the variables of the program and of the libraries that are new to the images. */
void fw_mpi_adopt_objects(void);
/* Unless the dynamic loader has done so, runs this rank's constructors of the libraries. */
void fw_mpi_construct_libraries(int argc, char **argv, bool loader_has);
void fw_mpi_construct_program(void);
void fw_mpi_run_destructors(void);

/* fibers.c */
void fw_mpi_make_fibers(void);
/* Returns as the rank whose turn it is. Each other rank starts in `begin`. */
void fw_mpi_aim_fibers(void (*begin)(void));
/* Gives way to the chosen rank, with its image and all else that it has to itself. It returns when
 * this rank is chosen. */
void fw_mpi_switch(uint32_t (*choose_rank)(void));
/* Leaves the process's own stack for the rank's. */
_Noreturn void fw_mpi_move_to_stack(void (*function)(void));
bool fw_mpi_is_stack_guard(const void *address);

/* turns.c */
/* Connects to the simulator if there is one, and returns the rank whose turn is the first. */
uint32_t fw_mpi_connect(bool is_alone);
/* Returns as the first rank, in its first turn. Each other rank starts in `begin`. */
void fw_mpi_start_turns(void (*begin)(void));
/* Ends this rank, while the others go on. `fault` is NULL, or continues a sentence that starts
 * "rank 3 ". */
_Noreturn void fw_mpi_end_rank(const char *fault);

/* kernel_state.c */
void fw_mpi_note_kernel_state(void);
/* The kernel's state is saved as a rank's turn ends, and restored as its next turn starts. */
void fw_mpi_save_kernel_state(void);
void fw_mpi_restore_kernel_state(void);
/* Call this before anything that may close or replace the descriptor. */
void fw_mpi_touch_descriptor(int descriptor);

/* process_id.c */
/* Records the real process ID. Call it before the images are taken. */
void fw_mpi_note_process_id(void);

/* threads.c */
/* A rank's threads are suspended as its turn ends, and resumed as its next turn starts. */
void fw_mpi_suspend_threads(void);
void fw_mpi_resume_threads(void);
/* Between these two calls a thread may hold a lock that all ranks need, so it is not suspended. */
void fw_mpi_enter_shared(void);
void fw_mpi_leave_shared(void);

/* clocks.c */
/* Where the calendar starts: 2000-01-01 00:00:00 UTC. */
enum { FW_MPI_FIRST_DAY = 946684800 };
/* The simulated time until a deadline on the given clock, or zero if it has passed. */
fw_time fw_mpi_time_until(clockid_t clock, const struct timespec *deadline);
void fw_mpi_pass_time(fw_time duration);

/* inputs.c */
void fw_mpi_watch_inputs(void);
/* Tells the simulator of an input that the program has read, unless it knows already. */
void fw_mpi_note_input(fw_input_kind kind, const char *name);

#endif
