/* Skipping rounds that repeat. At flow fidelity a stage of many rounds, which is a ring or an
 * exchange among all, runs only a sample of them. The rounds are shared evenly among those of the
 * sample, and each transfer stands for its share (fw_repeats).
 *
 * In the whole stage every member waits for every other, but not so in a sample. A gate makes up
 * for that: a barrier before the stage, which takes no time and counts as no message.
 *
 * A sample depends only on the call and its group, and is the same for a whole team. */
#ifndef FW_WORKLOADS_SAMPLE_H
#define FW_WORKLOADS_SAMPLE_H

#include "workloads/collectives/part.h"

typedef struct {
    uint32_t rounds; /* all that the stage has */
    uint32_t count;  /* those that run */
} fw_sample;

typedef struct {
    uint32_t round;   /* among all of the stage */
    uint32_t repeats; /* those of one sample all round up to the same power of two */
} fw_sampled_round;

fw_sample fw_sample_stage(const fw_part *part, const fw_stage *stage);

static inline bool fw_skips_rounds(fw_sample sample) {
    return sample.count < sample.rounds;
}

/* The round that runs as the sample's `number`, from zero. */
fw_sampled_round fw_round_of_sample(const fw_stage *stage, fw_sample sample, uint32_t number);

/* What the rank would send, exactly, in all the rounds of a stage that skips some. */
uint64_t fw_bytes_of_all_rounds(const fw_part *part, const fw_stage *stage, fw_payload data);

#endif
