/* Writing a run's tables, study, figures and report into its folder. */
#ifndef FW_STUDY_PUBLISH_H
#define FW_STUDY_PUBLISH_H

#include "study/gather.h"

/* Commits the folder. `drawn` gets the paths of the figures' PNG files. A figure that gnuplot does
 * not draw is a notice, and no failure. */
bool fw_publish(fw_context *context, const fw_survey *survey, const fw_outcome *outcome,
                fw_folder *folder, fw_names *drawn);

/* Runs the scripts of a results folder as they now stand. Fails if one cannot be drawn. */
bool fw_redraw(fw_context *context, const char *path, fw_names *drawn);

#endif
