/* The operations of one rank in one microbatch's forward or backward pass through its stage. */
#ifndef FW_WORKLOADS_TRAINING_PASS_H
#define FW_WORKLOADS_TRAINING_PASS_H

#include "workloads/training/transformer.h"

/* The kinds of group. A copy group has the ranks that hold the same experts. */
typedef enum {
    FW_TENSOR_GROUP,
    FW_EXPERT_GROUP,
    FW_DATA_GROUP,
    FW_COPY_GROUP,
    FW_GROUP_KINDS
} fw_group_kind;

/* What a rank's time is put down to. */
typedef enum {
    FW_FOR_COMPUTING,
    FW_FOR_TENSOR,
    FW_FOR_EXPERT,
    FW_FOR_PIPELINE,
    FW_FOR_DATA,
    FW_PURPOSES
} fw_purpose;

typedef struct {
    fw_operation operation;
    fw_call call; /* a collective's `data` must be pointed at it */
    fw_purpose purpose;
} fw_training_step;

typedef FW_VECTOR(fw_training_step) fw_training_steps;

/* Ranks are numbered by tensor, then data, then pipeline parallelism, the first fastest. */
typedef struct {
    fw_transformer model;
    const fw_platform *platform;
    const uint32_t *nodes;
    const fw_group *groups[FW_GROUP_KINDS]; /* by their first rank */
} fw_training_layout;

void fw_make_groups(fw_arena *arena, fw_training_layout *layout);
/* Appends the steps of the pass with this `number` among the rank's, which has two for each
 * microbatch. */
void fw_add_pass(fw_arena *arena, const fw_training_layout *layout, uint32_t rank, uint32_t number,
                 fw_training_steps *steps);

#endif
