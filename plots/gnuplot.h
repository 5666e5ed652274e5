/* Running gnuplot. */
#ifndef FW_PLOTS_GNUPLOT_H
#define FW_PLOTS_GNUPLOT_H

typedef enum { FW_DRAWN, FW_NOT_DRAWN, FW_NO_GNUPLOT } fw_drawing;

/* Runs a script in its folder, with no shell. Gnuplot's own messages go to standard error. Not for
 * when other threads are running. */
fw_drawing fw_run_gnuplot(const char *folder, const char *script);

#endif
