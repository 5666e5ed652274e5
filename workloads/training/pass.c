/* Writes a pass (pass.h). Passes follow the schedule 1F1B of Narayanan and others,
 * "Memory-Efficient Pipeline-Parallel DNN Training". A layer's parameters are gathered while the
 * layer before it is computed, and its gradients are reduced while the next is.
 *
 * Where collectives may skip what repeats, the layers go in at most three *blocks*, and one call
 * stands for all those of a block. The first and the last block have one layer each, so that as
 * much is left exposed as with single layers. */
#include "workloads/training/pass.h"

#include "model/base/units.h"

#include <math.h>

enum { GATHERS, REDUCTIONS, SENDS, RECEIPT }; /* the requests */
enum { CALLS_A_LAYER = 2, MOST_BLOCKS = 3 };

typedef struct {
    fw_arena *arena;
    const fw_training_layout *layout;
    const fw_transformer *model;
    fw_training_steps *steps;
    uint32_t rank, stage;
    bool is_backward, gathers, reduces;
    uint32_t blocks;
} pass;

static fw_group group_of(const fw_transformer *m, fw_group_kind kind, uint32_t rank) {
    uint32_t tensor = (uint32_t)m->tensor_parallel;
    uint32_t expert = (uint32_t)m->expert_parallel;
    uint32_t data = (uint32_t)m->data_parallel;
    const fw_group shapes[FW_GROUP_KINDS] = {
        [FW_TENSOR_GROUP] = {.size = tensor, .stride = 1},
        [FW_EXPERT_GROUP] = {.size = expert, .stride = tensor},
        [FW_DATA_GROUP] = {.size = data, .stride = tensor},
        [FW_COPY_GROUP] = {.size = data / expert, .stride = tensor * expert}};
    fw_group group = shapes[kind];
    group.first = rank - rank / group.stride % group.size * group.stride;
    return group;
}

void fw_make_groups(fw_arena *arena, fw_training_layout *layout) {
    uint32_t ranks = fw_training_ranks(&layout->model);
    for (fw_group_kind kind = 0; kind < FW_GROUP_KINDS; kind++) {
        fw_group *groups = FW_NEW(arena, fw_group, ranks);
        for (uint32_t rank = 0; rank < ranks; rank++)
            groups[rank] = group_of(&layout->model, kind, rank);
        layout->groups[kind] = groups;
    }
}

static void add(const pass *p, fw_purpose purpose, fw_operation operation) {
    FW_PUSH(p->arena, *p->steps, (fw_training_step){.operation = operation, .purpose = purpose});
}

static uint64_t whole_bytes(double bytes) {
    return (uint64_t)ceil(fmin(bytes, 2 * FW_MOST_BYTES));
}

/* Adds `count` calls on the rank's group. `bytes` are those of a rank's whole buffer. A call is in
 * the background unless its request is FW_NONE. */
static void add_calls(const pass *p, fw_group_kind kind, fw_collective collective, double bytes,
                      uint32_t count, uint32_t request) {
    static const fw_purpose purposes[] = {FW_FOR_TENSOR, FW_FOR_EXPERT, FW_FOR_DATA, FW_FOR_DATA};
    const fw_group *groups = p->layout->groups[kind];
    const fw_group *group = &groups[groups[p->rank].first];
    if (group->size == 1 || bytes == 0)
        return;
    fw_training_step step = {
        .operation = fw_collective_call(
            collective, (p->rank - group->first) / group->stride, 0,
            whole_bytes(collective == FW_ALLREDUCE ? bytes : bytes / group->size), NULL),
        .call = {.group = group,
                 .repeats = p->layout->platform->collectives.skips_rounds ? count : 1,
                 .is_one_of_many = true},
        .purpose = purposes[kind]};
    step.operation.communicator = kind;
    if (request != FW_NONE) {
        step.operation.manner = FW_IN_BACKGROUND;
        step.operation.request = request;
    }
    for (uint32_t made = 0; made < count; made += step.call.repeats)
        FW_PUSH(p->arena, *p->steps, step);
}

static void add_data_calls(const pass *p, fw_collective collective, uint32_t layers) {
    const fw_transformer *m = p->model;
    bool gathers = collective == FW_ALLGATHER;
    double element = (double)(gathers ? m->element : m->gradient_element);
    uint32_t request = !m->overlap ? FW_NONE : gathers ? GATHERS : REDUCTIONS;
    add_calls(p, FW_DATA_GROUP, collective, fw_dense_parameters(m, p->stage) * element, layers,
              request);
    add_calls(p, FW_COPY_GROUP, collective, fw_expert_parameters(m) * element, layers, request);
}

static void add_wait(const pass *p, fw_purpose purpose, uint32_t request) {
    add(p, purpose, (fw_operation){.kind = FW_OP_WAIT, .request = request});
}

/* The layers of a block, or one for the block after the last. */
static uint32_t layers_of(const pass *p, uint32_t block) {
    uint32_t layers = fw_layers_of_a_stage(p->model);
    return block == p->blocks / 2 ? layers - (p->blocks - 1) : 1;
}

static void add_block(const pass *p, uint32_t block) {
    const fw_transformer *m = p->model;
    uint32_t layers = layers_of(p, block);
    if (p->gathers) {
        add_wait(p, FW_FOR_DATA, GATHERS);
        if (block + 1 < p->blocks)
            add_data_calls(p, FW_ALLGATHER, layers);
    }
    double speed = fw_home_of(p->layout->platform, p->layout->nodes[p->rank])->rates.speed;
    double flops = fw_forward_flops(m, p->stage) * (p->is_backward ? 2 : 1);
    add(p, FW_FOR_COMPUTING,
        (fw_operation){.kind = FW_OP_COMPUTE,
                       .time = fw_repeated_time(fw_transfer_time(flops, speed), layers)});
    double tokens =
        fw_activation_bytes(m) * (double)m->experts_per_token / (double)m->tensor_parallel;
    add_calls(p, FW_EXPERT_GROUP, FW_ALLTOALL, tokens, CALLS_A_LAYER * layers, FW_NONE);
    add_calls(p, FW_TENSOR_GROUP, FW_ALLREDUCE, fw_activation_bytes(m), CALLS_A_LAYER * layers,
              FW_NONE);
    if (p->reduces)
        add_data_calls(p, m->sharding == FW_SHARD_NOTHING ? FW_ALLREDUCE : FW_REDUCE_SCATTER,
                       layers_of(p, block + 1));
}

/* Adds a transfer to or from the next stage or the one before, if there is one. */
static void add_transfer(const pass *p, fw_operation_kind kind) {
    const fw_transformer *m = p->model;
    bool is_next = (kind == FW_OP_SEND) != p->is_backward;
    if (is_next ? p->stage + 1 == m->pipeline_parallel : p->stage == 0)
        return;
    uint32_t apart = (uint32_t)(m->tensor_parallel * m->data_parallel);
    bool streams = kind == FW_OP_SEND && p->layout->platform->collectives.library == FW_NCCL;
    add(p, FW_FOR_PIPELINE,
        (fw_operation){.kind = kind,
                       .peer = is_next ? p->rank + apart : p->rank - apart,
                       .bytes = whole_bytes(fw_activation_bytes(m) / (double)m->tensor_parallel),
                       .request = kind == FW_OP_SEND ? SENDS : RECEIPT,
                       .blocking = kind == FW_OP_RECEIVE,
                       .is_one_of_many = true,
                       .manner = streams ? FW_STREAMED : 0});
}

/* A stage makes a forward pass for each stage after it, then takes turns, and ends going backward.
 */
static bool goes_backward(const fw_transformer *m, uint32_t stage, uint32_t number) {
    uint32_t count = fw_microbatches(m);
    uint32_t ahead = FW_MIN((uint32_t)m->pipeline_parallel - 1 - stage, count);
    return number >= 2 * count - ahead || (number >= ahead && (number - ahead) % 2);
}

void fw_add_pass(fw_arena *arena, const fw_training_layout *layout, uint32_t rank, uint32_t number,
                 fw_training_steps *steps) {
    const fw_transformer *m = &layout->model;
    pass p = {.arena = arena,
              .layout = layout,
              .model = m,
              .steps = steps,
              .rank = rank,
              .stage = rank / (uint32_t)(m->tensor_parallel * m->data_parallel),
              .blocks = fw_layers_of_a_stage(m)};
    p.is_backward = goes_backward(m, p.stage, number);
    bool is_last = number + 1 == 2 * fw_microbatches(m);
    bool is_sharded = m->sharding == FW_SHARD_PARAMETERS;
    p.gathers =
        m->data_parallel > 1 && (is_sharded || (m->sharding == FW_SHARD_OPTIMISER && number == 0));
    p.reduces = m->data_parallel > 1 && p.is_backward && (is_sharded || is_last);
    /* A stage that must wait for its first microbatch gathers all its layers meanwhile. */
    bool gathers_ahead = p.gathers && !is_sharded && p.stage > 0;
    if (p.gathers)
        add_data_calls(&p, FW_ALLGATHER, gathers_ahead ? fw_layers_of_a_stage(m) : 1);
    if (p.reduces)
        add_wait(&p, FW_FOR_DATA, REDUCTIONS);
    p.gathers &= !gathers_ahead;
    if (layout->platform->collectives.skips_rounds)
        p.blocks = FW_MIN(p.blocks, p.gathers || p.reduces ? MOST_BLOCKS : 1);
    add_transfer(&p, FW_OP_RECEIVE);
    if (gathers_ahead)
        add_wait(&p, FW_FOR_DATA, GATHERS);
    for (uint32_t block = 0; block < p.blocks; block++)
        add_block(&p, block);
    add_transfer(&p, FW_OP_SEND);
    if (is_last) {
        add_wait(&p, FW_FOR_DATA, REDUCTIONS);
        add_wait(&p, FW_FOR_PIPELINE, SENDS);
    }
}
