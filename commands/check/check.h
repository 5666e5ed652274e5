/* `flitwise check`: describes the networks of a study, proves them free of deadlock, and
 * estimates the cost of its runs. */
#ifndef FW_COMMANDS_CHECK_CHECK_H
#define FW_COMMANDS_CHECK_CHECK_H

#include "study/run/validation.h"

typedef enum { FW_NO_DOT, FW_DOT_NETWORK, FW_DOT_CYCLE } fw_dot_subject;

typedef struct {
    fw_table table;            /* a row for each point */
    fw_names deadlock_reports; /* the remedy and the cycle, for the first few networks that can
                                  deadlock */
    size_t unsafe;             /* how many points can deadlock */
    size_t probes;   /* how many points were simulated, wholly or in part, to estimate costs */
    const char *dot; /* the drawing of the first network or cycle; NULL if there is none */
} fw_checked;

/* A study without a workload is taken to have uniform traffic, and is not probed. */
bool fw_check_study(fw_context *context, fw_study *study, fw_dot_subject subject,
                    fw_checked *checked);

/* These draw a network, and a cycle of channel dependencies, in Graphviz's DOT language. */
const char *fw_network_dot(fw_arena *arena, const fw_net *net);
const char *fw_cycle_dot(fw_arena *arena, const fw_machine *machine);

#endif
