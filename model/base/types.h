/* Simulated time and 32-bit indices. */
#ifndef FW_BASE_TYPES_H
#define FW_BASE_TYPES_H

#include <stdbool.h>
#include <stdint.h>

/* Picoseconds. */
typedef int64_t fw_time;

#define FW_NS 1e3
#define FW_US 1e6
#define FW_SECOND 1e12

/* No setting is longer than FW_LONGEST (28 hours), and a run fails once its clock passes
 * FW_END_OF_TIME (46 days), so the clock plus any few durations cannot overflow. */
#define FW_LONGEST 1e17
#define FW_END_OF_TIME INT64_C(4000000000000000000)
#define FW_NEVER INT64_MAX

/* The index of nothing. */
#define FW_NONE UINT32_MAX

#endif
