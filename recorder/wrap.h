/* Standing in for MPI's functions. Each wrapper has both the MPI_ and the PMPI_ name, because Open
 * MPI's Fortran bindings call the second. So one C wrapper serves every language. */
#ifndef FW_RECORDER_WRAP_H
#define FW_RECORDER_WRAP_H

#include <stdbool.h>

typedef void (*fw_function)(void);

/* The MPI library's own function of this name, which is remembered in `known`. */
fw_function fw_real(fw_function *known, const char *name);

/* Whether to record this call: not if MPI or the recorder makes it. If so, fw_leave must follow. */
bool fw_enter(const char *call);
void fw_leave(void);

/* Counts the current call as one that the trace lacks. `why` follows its name. */
void fw_miss(const char *why);

#define FW_REAL(name) ((__typeof__(&PMPI_##name))fw_real(&known, "PMPI_" #name))
#define FW_ALIAS(name) __typeof__(PMPI_##name) MPI_##name __attribute__((alias("PMPI_" #name)));

/* Runs `before`, the call, and then `after` if it succeeded. */
#define FW_AROUND(name, parameters, arguments, before, after) \
    int PMPI_##name parameters {                              \
        static fw_function known;                             \
        __typeof__(&PMPI_##name) real = FW_REAL(name);        \
        if (!fw_enter("MPI_" #name))                          \
            return real arguments;                            \
        before;                                               \
        int error = real arguments;                           \
        if (error)                                            \
            fw_miss(" that failed");                          \
        else {                                                \
            after;                                            \
        }                                                     \
        fw_leave();                                           \
        return error;                                         \
    }                                                         \
    FW_ALIAS(name)

#define FW_WRAP(name, parameters, arguments, after) FW_AROUND(name, parameters, arguments, , after)

#endif
