/* Vectors of 32-bit lanes, as wide as the instruction set that the file is compiled for. A
 * comparison gives a *mask*, whose lanes are all ones or zero. */
#ifndef FW_FABRIC_FLIT_LOCKSTEP_LANES_H
#define FW_FABRIC_FLIT_LOCKSTEP_LANES_H

#include <stdint.h>
#include <string.h>

#ifdef __AVX2__
enum { WIDTH = 8 };
#define EACH_LANE(of) of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)
#else
enum { WIDTH = 4 };
#define EACH_LANE(of) of(0), of(1), of(2), of(3)
#endif

typedef uint32_t lanes __attribute__((vector_size(4 * WIDTH)));
typedef int32_t signed_lanes __attribute__((vector_size(4 * WIDTH)));
typedef float float_lanes __attribute__((vector_size(4 * WIDTH)));

static inline lanes load(const uint32_t *from) {
    lanes vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

static inline void store(uint32_t *to, lanes vector) {
    memcpy(to, &vector, sizeof vector);
}

/* On most processors, single loads are as fast as an instruction that gathers. */
static inline lanes gather(const uint32_t *words, const uint32_t *places) {
#define WORD(lane) words[places[lane]]
    return (lanes){EACH_LANE(WORD)};
#undef WORD
}

static inline lanes lane_numbers(void) {
    return (lanes){EACH_LANE()};
}

static inline lanes equal(lanes a, lanes b) {
    return (lanes)(a == b);
}

static inline lanes is_zero(lanes a) {
    return (lanes)(a == 0);
}

/* For lanes up to INT32_MAX. */
static inline lanes exceeds(lanes a, lanes b) {
    return (lanes)((signed_lanes)a > (signed_lanes)b);
}

static inline lanes choose(lanes mask, lanes where_set, lanes elsewhere) {
    return (mask & where_set) | (~mask & elsewhere);
}

/* A bit for each lane of a mask. */
static inline uint64_t bits_of(lanes mask) {
#if defined __AVX2__
    return (uint32_t)__builtin_ia32_movmskps256((float_lanes)mask);
#elif defined __SSE__
    return (uint32_t)__builtin_ia32_movmskps((float_lanes)mask);
#else
    return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
#endif
}

#endif
