/* The hosts' costs between nodes during a calibration, as straight lines in the message size. */
#ifndef FW_COMMANDS_CALIBRATE_HOST_LINES_H
#define FW_COMMANDS_CALIBRATE_HOST_LINES_H

#include "commands/calibrate/draft.h"

typedef struct {
    double us, us_per_byte;
} fw_linear_cost;

/* One regime. A message takes 2 * processor + latency, beside its time in the network. */
typedef struct {
    double min_size;
    fw_linear_cost processor; /* at each end */
    fw_linear_cost latency;
    double gap_us_per_byte; /* between the starts of messages: 1 / sustained_bandwidth */
} fw_host_line;

typedef FW_VECTOR(fw_host_line) fw_host_lines;

/* Sets the draft's regimes. Sizes below the first line keep the base's costs. */
void fw_write_host_lines(fw_draft *d, const fw_host_line *lines, size_t count);

/* Moves time from the processors to the latency, and divides lines, until the stream in the logs is
 * met. No message's total changes. The draft's regimes must be written again afterwards. */
bool fw_split_by_stream(fw_draft *d, fw_host_lines *lines);

#endif
