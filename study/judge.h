/* Holding a study's results to what it expects. */
#ifndef FW_STUDY_JUDGE_H
#define FW_STUDY_JUDGE_H

#include "study/gather.h"

/* Fills the outcome's scorecard, with a row for each expectation, and its misses. */
void fw_judge(fw_context *context, fw_survey *survey, fw_outcome *outcome);

#endif
