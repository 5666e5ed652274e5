/* A transformer, and how one step of its training is divided among ranks. The sizes are those of
 * Narayanan and others, "Efficient Large-Scale Language Model Training on GPU Clusters Using
 * Megatron-LM". docs/training.md gives the formulas. */
#ifndef FW_WORKLOADS_TRAINING_TRANSFORMER_H
#define FW_WORKLOADS_TRAINING_TRANSFORMER_H

#include "workloads/runtime/placement.h"

typedef enum { FW_SHARD_NOTHING, FW_SHARD_OPTIMISER, FW_SHARD_PARAMETERS } fw_sharding;

/* The workload's keys. Once fw_divide_training has succeeded, none is FW_AUTO. */
typedef struct {
    fw_placement placement;
    int64_t layers, hidden, feed_forward, sequence, vocabulary, experts, experts_per_token;
    int64_t batch, microbatch, element, gradient_element;
    int64_t tensor_parallel, pipeline_parallel, data_parallel, expert_parallel;
    int64_t sharding;
    bool overlap;
    const char *traffic_class;
} fw_transformer;

extern const fw_param fw_transformer_rows[];

/* Works out the keys that are auto, and refuses those that do not divide each other. */
bool fw_divide_training(fw_context *context, const fw_platform *platform, fw_transformer *model);

static inline uint32_t fw_training_ranks(const fw_transformer *m) {
    return (uint32_t)(m->tensor_parallel * m->data_parallel * m->pipeline_parallel);
}

static inline uint32_t fw_microbatches(const fw_transformer *m) {
    return (uint32_t)(m->batch / m->data_parallel / m->microbatch);
}

static inline uint32_t fw_layers_of_a_stage(const fw_transformer *m) {
    return (uint32_t)(m->layers / m->pipeline_parallel);
}

/* The bytes that pass between two layers for one microbatch. */
double fw_activation_bytes(const fw_transformer *m);
/* These are one rank's share of a layer of a stage. The embeddings of the first and the last stage
 * are spread over their layers. A backward pass takes twice the flops of a forward one. */
double fw_forward_flops(const fw_transformer *m, uint32_t stage);
double fw_dense_parameters(const fw_transformer *m, uint32_t stage);
double fw_expert_parameters(const fw_transformer *m);

#endif
