/* Counter-based random numbers. A stream is named by seed, purpose and entity, so what one
 * entity draws never depends on when the others draw. */
#ifndef FW_BASE_RANDOM_H
#define FW_BASE_RANDOM_H

#include <gsl/gsl_rng.h>
#include <stdint.h>

typedef enum {
    FW_DRAW_GAP = 1,
    FW_DRAW_DESTINATION,
    FW_DRAW_PERMUTATION,
    FW_DRAW_ROUTE,
    FW_DRAW_FAULT,
    FW_DRAW_PLACEMENT,
    FW_DRAW_FLOW_HASH
} fw_purpose;

typedef struct {
    uint64_t counter;
} fw_stream;

/* The output function of SplitMix64: Steele, Lea and Flood, "Fast Splittable Pseudorandom
 * Number Generators", with Stafford's constants. */
static inline uint64_t fw_mix(uint64_t x) {
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

#define FW_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

/* The hash of a sequence, from that of its start and its next word. */
static inline uint64_t fw_hash(uint64_t so_far, uint64_t word) {
    return fw_mix(so_far + FW_GOLDEN + word);
}

/* The stream's draw number `index`, without moving it. */
static inline uint64_t fw_stream_at(fw_stream stream, uint64_t index) {
    return fw_mix(stream.counter + (index + 1) * FW_GOLDEN);
}

/* An independent stream for the part `index` of what `stream` belongs to. */
static inline fw_stream fw_substream(fw_stream stream, uint64_t index) {
    return (fw_stream){fw_stream_at(stream, index)};
}

static inline fw_stream fw_stream_for(uint64_t seed, fw_purpose purpose, uint64_t entity) {
    return fw_substream(fw_substream((fw_stream){fw_mix(seed)}, purpose), entity);
}

/* A GSL generator that draws from `stream`, which must outlive it. There is nothing to free. */
gsl_rng fw_stream_rng(fw_stream *stream);

#endif
