/* A look into the flit engine. */
#ifndef FW_TESTS_HIDDEN_COUNTERS_H
#define FW_TESTS_HIDDEN_COUNTERS_H

#include "model/fabric/fabric.h"

/* A hash of the counters that only a later draw, or a later starving queue, would show. */
uint64_t hidden_counters(const fw_fabric *fabric);

#endif
