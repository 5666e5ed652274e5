/* Building and running real MPI programs, for tests. */
#ifndef FW_TESTS_PROGRAM_SUPPORT_H
#define FW_TESTS_PROGRAM_SUPPORT_H

#include "tests/support/program.h"

#define MPICC "'" FLITWISE_PROGRAM "-mpicc'"

static inline const char *output_of(outcome run) {
    if (run.status)
        fail_msg("status %d: %s%s", run.status, run.out, run.err);
    return run.out;
}

/* Builds a C file of the project, unless `program` is there already. */
static inline void build(const char *compiler, const char *source, const char *program) {
    if (!exists(program))
        output_of(shell("%s '" FLITWISE_SOURCE "/%s.c' -o %s", compiler, source, program));
}

#endif
