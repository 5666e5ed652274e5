/* Running gnuplot. */
#ifndef FW_PLOTS_GNUPLOT_H
#define FW_PLOTS_GNUPLOT_H

#include "model/base/arena.h"

typedef enum { FW_DRAWN, FW_NOT_DRAWN, FW_NO_GNUPLOT } fw_drawing;

/* Runs each NAME.gp in the folder, with no shell, one on each core, and returns how each went.
 * Gnuplot's own messages go to standard error. Not for when other threads are running. */
fw_drawing *fw_run_gnuplot(fw_arena *arena, const char *folder, const char *const *names,
                           size_t count);

#endif
