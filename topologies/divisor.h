/* Division by a number that is fixed when a network is built, as a multiplication. Routing
 * functions run at every hop, and a division takes several times as long. */
#ifndef FW_TOPOLOGIES_DIVISOR_H
#define FW_TOPOLOGIES_DIVISOR_H

#include <stdint.h>

typedef struct {
    uint64_t reciprocal; /* 2^63 / value, rounded up */
    uint32_t value;
} fw_divisor;

/* `value` is at most 2^31. Zero stands for 1. */
static inline fw_divisor fw_divisor_of(uint32_t value) {
    value += !value;
    return (fw_divisor){.reciprocal = (uint64_t)INT64_MAX / value + 1, .value = value};
}

/* The rounding adds less than 2^32 / 2^63 to the true ratio, which is at least 1 / value short of
 * the next whole number. So the quotient is exact. */
static inline uint32_t fw_quotient(uint32_t number, fw_divisor by) {
    __extension__ typedef unsigned __int128 product;
    return (uint32_t)((product)(2 * (uint64_t)number) * by.reciprocal >> 64);
}

static inline uint32_t fw_remainder(uint32_t number, fw_divisor by) {
    return number - fw_quotient(number, by) * by.value;
}

#endif
