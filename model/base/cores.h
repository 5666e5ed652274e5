/* How many things can run at once. */
#ifndef FW_BASE_CORES_H
#define FW_BASE_CORES_H

#include <stddef.h>
#include <unistd.h>

static inline size_t fw_count_cores(void) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores > 1 ? (size_t)cores : 1;
}

#endif
