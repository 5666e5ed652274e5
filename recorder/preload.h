/* What the preloaded library (preload.c) and the recorder of each MPI share. */
#ifndef FW_RECORDER_PRELOAD_H
#define FW_RECORDER_PRELOAD_H

#include <stdint.h>

/* All the arguments of MPI's calls are integers or pointers, 13 at most, and Linux's calling
 * conventions let a function be passed more than it takes. So one signature forwards any call of
 * any MPI. */
#define FW_WORDS                                                                                \
    (uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g, \
     uintptr_t h, uintptr_t i, uintptr_t j, uintptr_t k, uintptr_t l, uintptr_t m)
#define FW_SAME_WORDS (a, b, c, d, e, f, g, h, i, j, k, l, m)

typedef void (*fw_function)(void);

/* The MPI library's own function of this name, which is remembered in `known`. */
fw_function fw_real(_Atomic fw_function *known, const char *name);

#endif
