/* The C entry points. Each has its PMPI_ name, and the MPI_ one weakly, so that a profiler can
 * stand in for that. */
#include "mpi/library.h"

#define ANY_TIME(implementation, arguments) fw_MPI_##implementation arguments
#define SUPPORTED(implementation, arguments) \
    (fw_mpi_require_running(), ANY_TIME(implementation, arguments))
#define ABSENT(implementation, arguments) \
    fw_mpi_fail(FW_MPI_FATAL,             \
                "Flitwise's MPI has no parallel I/O, and starts or joins no processes")

#define FW_CALL(kind, name, parameters, arguments, implementation, its_arguments, comm, win) \
    int PMPI_##name parameters {                                                             \
        fw_mpi_call call;                                                                    \
        fw_mpi_enter(&call, "MPI_" #name, comm, win);                                        \
        if (!sigsetjmp(call.on_error, false))                                                \
            kind(implementation, its_arguments);                                             \
        return fw_mpi_return(&call);                                                         \
    }                                                                                        \
    __typeof__(PMPI_##name) MPI_##name __attribute__((weak, alias("PMPI_" #name)));

#pragma GCC diagnostic ignored "-Wunused-parameter" /* those of the calls that are absent */
#include "call_list.h"

static int same_handle(int handle) {
    return handle;
}

#define CONVERSION(name) int name(int) __attribute__((weak, alias("same_handle")));
#define CONVERSIONS(kind)        \
    CONVERSION(MPI_##kind##_c2f) \
    CONVERSION(MPI_##kind##_f2c) CONVERSION(PMPI_##kind##_c2f) CONVERSION(PMPI_##kind##_f2c)
FLITWISE_HANDLES(CONVERSIONS)

__attribute__((weak)) int MPI_Pcontrol(int level, ...) {
    (void)level;
    return MPI_SUCCESS;
}
