/* The training workload: runs each rank's passes, and accounts for its time. */
#include "workloads/collectives/estimate.h"
#include "workloads/training/pass.h"
#include "workloads/workloads.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    fw_training_steps steps; /* of its present pass */
    size_t begun;            /* so many of them */
    uint32_t passes;         /* that it has begun */
    fw_time since;           /* when its latest step began */
} progress;

typedef struct {
    fw_training_layout layout;
    progress *ranks;
    double spent[FW_PURPOSES]; /* picoseconds, summed over the ranks */
} training;

/* A computation is lengthened only by the data-parallel collectives in its background. */
static void account(training *t, const fw_training_step *step, fw_time took) {
    if (step->purpose == FW_FOR_COMPUTING) {
        t->spent[FW_FOR_DATA] += (double)(took - step->operation.time);
        took = step->operation.time;
    }
    t->spent[step->purpose] += (double)took;
}

static fw_operation operation_of(const fw_training_step *step) {
    fw_operation operation = step->operation;
    if (operation.kind == FW_OP_COLLECTIVE)
        operation.data = &step->call;
    return operation;
}

static void next(void *state, uint32_t rank, fw_time now, fw_arena *arena, fw_operations *out) {
    training *t = state;
    progress *own = &t->ranks[rank];
    if (own->begun)
        account(t, &own->steps.items[own->begun - 1], now - own->since);
    own->since = now;
    if (own->begun == own->steps.count) {
        own->begun = own->steps.count = 0;
        if (own->passes == 2 * fw_microbatches(&t->layout.model))
            return;
        fw_add_pass(arena, &t->layout, rank, own->passes++, &own->steps);
    }
    FW_PUSH(arena, *out, operation_of(&own->steps.items[own->begun++]));
}

/* Adds a step's traffic to the job's estimate, as if all the ranks took it so many times. */
static bool estimate_step(fw_context *context, const fw_training_layout *layout,
                          const fw_training_step *step, double times, fw_job *job) {
    uint32_t ranks = fw_training_ranks(&layout->model);
    fw_operation operation = operation_of(step);
    if (operation.kind != FW_OP_SEND && operation.kind != FW_OP_COLLECTIVE)
        return true;
    if ((double)operation.bytes * ranks > FW_MOST_BYTES)
        return fw_refuse(
            context, "workload",
            "the ranks would exchange over 1 PiB at once; use a smaller model or microbatch");
    if (operation.kind == FW_OP_SEND) {
        job->messages += times * ranks;
        job->bytes += times * ranks * (double)operation.bytes;
        return fw_check_size(context, layout->platform, "workload", (int64_t)operation.bytes);
    }
    const fw_group *group = step->call.group;
    uint32_t *nodes = FW_NEW(&context->arena, uint32_t, group->size);
    for (uint32_t place = 0; place < group->size; place++)
        nodes[place] = layout->nodes[fw_group_rank(group, place)];
    fw_estimate_collective(&context->arena, layout->platform, operation, nodes, group->size,
                           times * ranks / group->size, job);
    fw_release(&context->arena, nodes);
    return true;
}

/* A rank of the middle stage stands for all. Its passes between the first and the last are alike,
 * but for their direction. */
static bool estimate(fw_context *context, const fw_training_layout *layout, fw_job *job) {
    const fw_transformer *m = &layout->model;
    uint32_t last = 2 * fw_microbatches(m) - 1;
    uint32_t rank = (uint32_t)(m->pipeline_parallel / 2 * m->tensor_parallel * m->data_parallel);
    const uint32_t passes[] = {0, last, 1, last - 1};
    fw_training_steps steps = {0};
    for (size_t i = 0; i < FW_MIN(FW_COUNT_OF(passes), last + 1); i++) {
        steps.count = 0;
        fw_add_pass(&context->arena, layout, rank, passes[i], &steps);
        for (size_t k = 0; k < steps.count; k++)
            if (!estimate_step(context, layout, &steps.items[k], i < 2 ? 1 : fw_microbatches(m) - 1,
                               job))
                return false;
    }
    return true;
}

static bool prepare(fw_context *context, const void *params, const fw_platform *platform,
                    fw_job *job) {
    training *t = FW_NEW(&context->arena, training, 1);
    fw_training_layout *layout = &t->layout;
    *layout = (fw_training_layout){.model = *(const fw_transformer *)params, .platform = platform};
    if (!fw_divide_training(context, platform, &layout->model))
        return false;
    uint32_t ranks = fw_training_ranks(&layout->model);
    layout->nodes = fw_place(context, platform, &layout->model.placement, ranks);
    if (!layout->nodes)
        return false;
    if (fw_speed_is_unlimited(platform, layout->nodes, ranks))
        fw_notify(context, "machine.host.speed",
                  "computation takes no time, so nothing overlaps it; set machine.host.speed to "
                  "what a GPU sustains");
    fw_make_groups(&context->arena, layout);
    t->ranks = FW_NEW(&context->arena, progress, ranks);
    job->uses |= FW_USES_SPEED;
    job->program = (fw_program){.ranks = ranks, .nodes = layout->nodes, .state = t, .next = next};
    return estimate(context, layout, job);
}

static void set_time(fw_arena *arena, fw_findings *findings, const char *column, double time) {
    fw_set_result(arena, findings, column, fw_cell_estimate(round(time) / FW_US));
}

/* What is left of the step, beside the other purposes, goes to the pipeline: first to the bubble
 * that it would have with a free network, and then to its communication. */
static void report(fw_arena *arena, const void *state, fw_findings *findings) {
    const training *t = state;
    const fw_transformer *m = &t->layout.model;
    double step = (double)findings->tallies->finish;
    double mean[FW_PURPOSES];
    for (size_t i = 0; i < FW_PURPOSES; i++)
        mean[i] = t->spent[i] / fw_training_ranks(m);
    double busy = mean[FW_FOR_COMPUTING] + mean[FW_FOR_TENSOR] + mean[FW_FOR_EXPERT];
    double idle = m->pipeline_parallel > 1 ? fmax(step - busy - mean[FW_FOR_DATA], 0) : 0;
    double bubble = fmin(busy * (double)(m->pipeline_parallel - 1) / fw_microbatches(m), idle);
    fw_report_tally(arena, findings);
    fw_set_result(arena, findings, FW_COL_GPU_UTILISATION_PERCENT,
                  fw_cell_estimate(100 * mean[FW_FOR_COMPUTING] / step));
    fw_set_result(arena, findings, FW_COL_TOKENS_PER_S,
                  fw_cell_estimate((double)m->batch * (double)m->sequence * FW_SECOND / step));
    set_time(arena, findings, FW_COL_EXPOSED_TENSOR_US, mean[FW_FOR_TENSOR]);
    set_time(arena, findings, FW_COL_EXPOSED_PIPELINE_US, idle - bubble);
    set_time(arena, findings, FW_COL_EXPOSED_DATA_US, mean[FW_FOR_DATA]);
    set_time(arena, findings, FW_COL_EXPOSED_EXPERT_US, mean[FW_FOR_EXPERT]);
    set_time(arena, findings, FW_COL_BUBBLE_US, bubble);
}

/* A stage keeps one layer, and a pipeline the microbatches that fill it. Then the widths halve. */
static const char *reduced(fw_arena *arena, const void *state, uint32_t step) {
    enum { LEAST_HIDDEN = 16 };
    const fw_transformer *m = &((const training *)state)->layout.model;
    if (step && m->hidden >> step < LEAST_HIDDEN)
        return NULL;
    int64_t microbatches = FW_MIN(fw_microbatches(m), m->pipeline_parallel);
    return fw_format(arena,
                     "{tensor_parallel: %" PRId64 ", pipeline_parallel: %" PRId64
                     ", layers: %" PRId64 ", batch: %" PRId64 ", hidden: %" PRId64
                     ", feed_forward: %" PRId64 ", sequence: %" PRId64 ", vocabulary: %" PRId64 "}",
                     m->tensor_parallel, m->pipeline_parallel, m->pipeline_parallel,
                     microbatches * m->microbatch * m->data_parallel, m->hidden >> step,
                     FW_MAX(m->feed_forward >> step, 1), FW_MAX(m->sequence >> step, 1),
                     m->vocabulary / fw_layers_of_a_stage(m) >> step);
}

const fw_workload fw_training = {
    .about = {.name = "training",
              .summary = "One step of training a transformer, with data, tensor, pipeline and "
                         "expert parallelism.",
              .params = {.rows = fw_transformer_rows, .size = sizeof(fw_transformer)}},
    .columns =
        (const char *const[]){FW_COL_TIME_US, FW_COL_GPU_UTILISATION_PERCENT, FW_COL_TOKENS_PER_S,
                              FW_COL_EXPOSED_TENSOR_US, FW_COL_EXPOSED_PIPELINE_US,
                              FW_COL_EXPOSED_DATA_US, FW_COL_EXPOSED_EXPERT_US, FW_COL_BUBBLE_US,
                              FW_COL_P2P_MESSAGES, FW_COL_P2P_BYTES, NULL},
    .drawn = (const char *const[]){FW_COL_TIME_US, NULL},
    .prepare = prepare,
    .report = report,
    .reduced = reduced,
};
