/* A point is one combination of a study's swept values. It is checked and assembled, and then
 * simulated. */
#ifndef FW_STUDY_POINT_POINT_H
#define FW_STUDY_POINT_POINT_H

#include "model/base/names.h"
#include "study/point/accounts.h"
#include "study/spec/study.h"

typedef struct {
    const fw_study *study;
    const fw_tree *resolved;
    fw_settings settings;
    fw_machine machine;
    const fw_workload *workload;
    fw_job job;
    fw_recording recording;
    uint32_t threads;   /* the most that its simulation may use; zero means one */
    fw_jumps *jumps;    /* for tests to forbid or count them; NULL allows all */
    fw_names inherited; /* as KEY=VALUE, the settings without effect that are not the user's */
} fw_point;

/* Checks and assembles a point in the context's arena. NULL if refused. The failure and the notices
 * get their places, and notices about keys that the user has not set are dropped. */
fw_point *fw_point_prepare(fw_context *context, fw_study *study, size_t index);

/* Prepares a point as fw_point_prepare does, with the seed of one of its replications, which count
 * from 0. */
fw_point *fw_point_replicate(fw_context *context, fw_study *study, size_t index,
                             size_t replication);

/* Simulates the point once. Saturation is a success that leaves FW_SATURATED in the context. The
 * findings are put in `keep`, and outlive the point. */
bool fw_point_simulate(fw_context *context, const fw_point *point, fw_arena *keep,
                       fw_findings *findings);

/* The highest load that the point's traffic is found to sustain, to about 1%. */
double fw_point_saturation(fw_context *context, const fw_point *point);

/* The columns of the table of sizes that a point with a curve leaves, ending with NULL. */
extern const char *const fw_size_columns[];

#endif
