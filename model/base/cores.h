/* How many things can run at once. */
#ifndef FW_BASE_CORES_H
#define FW_BASE_CORES_H

#include <stddef.h>

/* The cores that this process may run on, as taskset, a cpuset or a batch system has left them. */
size_t fw_count_cores(void);
/* How many of those no other thread, of any process, is using just now. At least one. */
size_t fw_count_idle_cores(void);

#endif
