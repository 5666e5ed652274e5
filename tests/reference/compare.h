/* Holds the engine against the reference simulator on one case. */
#ifndef FW_TESTS_REFERENCE_COMPARE_H
#define FW_TESTS_REFERENCE_COMPARE_H

#include "tests/reference/random_case.h"

/* Fails if the engine's reports contradict each other. A deadlock is an outcome like any other. */
bool fw_case_run_engine(fw_context *context, const fw_case *test, fw_outcome *outcome);
/* The same on up to `*threads` threads. Sets that to how many it used; if one, it has run nothing.
 */
bool fw_case_run_in_partitions(fw_context *context, const fw_case *test, uint32_t *threads,
                               fw_outcome *outcome);
/* Fails with a description of one difference, if there is any. */
bool fw_case_same_outcome(fw_context *context, const fw_case *test, const fw_outcome *reference,
                          const fw_outcome *engine);

#endif
