/* Running the points of a surveyed study on several threads. */
#ifndef FW_STUDY_RUNNER_H
#define FW_STUDY_RUNNER_H

#include "study/folder.h"
#include "study/survey.h"

typedef struct {
    fw_table results;
    FW_VECTOR(fw_table) details; /* those that figures use, each row after its swept keys */
    fw_names failures;           /* of the first few points that failed */
    size_t failed;
} fw_outcome;

/* The results or a table of details. It is empty if no point has made it. */
const fw_table *fw_outcome_table(const fw_outcome *outcome, const char *name);

/* Points are recorded in order, whatever the number of workers. Their detail tables go to the
 * folder as they come, and their notices to the context. A point that fails stops nothing. */
bool fw_run_points(fw_context *context, fw_survey *survey, fw_folder *folder, size_t workers,
                   fw_outcome *outcome);

#endif
