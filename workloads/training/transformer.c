/* The keys of the training workload, the checks on them, and the sizes that follow. */
#include "workloads/training/transformer.h"

#include <inttypes.h>

enum { USUAL_WAYS = 8, MICROBATCHES_A_STAGE = 4, MOST_LAYERS = 1 << 12, MOST_BATCH = 1 << 24 };
enum { MOST_WIDTH = 1 << 24 };

const fw_param fw_transformer_rows[] = {
    {FW_KEY(fw_transformer, layers, COUNT, "8"), .min = 1, .max = MOST_LAYERS,
     .help = "The number of transformer layers."},
    {FW_KEY(fw_transformer, hidden, COUNT, "128"), .min = 1, .max = MOST_WIDTH,
     .help = "The hidden size: the numbers that stand for one token between two layers."},
    {FW_KEY(fw_transformer, feed_forward, COUNT, "auto"), .min = 1, .max = MOST_WIDTH,
     .help = "The inner size of a feed-forward block of two matrices. For a gated one of three, "
             "give 1.5 times its size. Auto is 4 times hidden."},
    {FW_KEY(fw_transformer, sequence, COUNT, "64"), .min = 1, .max = MOST_WIDTH,
     .help = "The number of tokens in a sequence."},
    {FW_KEY(fw_transformer, vocabulary, COUNT, "512"), .max = MOST_WIDTH,
     .help = "The number of different tokens."},
    {FW_KEY(fw_transformer, experts, COUNT, "1"), .min = 1, .max = MOST_LAYERS,
     .help = "The number of feed-forward blocks in each layer. A dense model has one."},
    {FW_KEY(fw_transformer, experts_per_token, COUNT, "auto"), .min = 1, .max = MOST_LAYERS,
     .help = "The number of experts that each token goes to. Auto is 2, or 1 in a dense model."},
    {FW_KEY(fw_transformer, batch, COUNT, "auto"), .min = 1, .max = MOST_BATCH,
     .help = "The number of sequences in a step, over all ranks. Auto gives a pipeline four "
             "microbatches for each of its stages."},
    {FW_KEY(fw_transformer, microbatch, COUNT, "1"), .min = 1, .max = MOST_BATCH,
     .help = "The number of sequences that go through a pipeline together."},
    {FW_KEY(fw_transformer, element, SIZE, "2 B"), .min = 1, .max = 16,
     .help = "The size of an activation or a parameter, as it is sent."},
    {FW_KEY(fw_transformer, gradient_element, SIZE, "auto"), .min = 1, .max = 16,
     .help = "The size of a parameter's gradient, as it is sent. Auto is element."},
    {FW_KEY(fw_transformer, tensor_parallel, COUNT, "auto"), .min = 1, .max = FW_MOST_RANKS,
     .help = "The number of ranks that share each layer. Auto is the most, up to 8, that fit a "
             "node and divide the ranks."},
    {FW_KEY(fw_transformer, pipeline_parallel, COUNT, "auto"), .min = 1, .max = MOST_LAYERS,
     .help = "The number of stages that the layers are cut into. Auto is the most, up to 8, that "
             "divide the layers and the ranks that are left."},
    {FW_KEY(fw_transformer, data_parallel, COUNT, "auto"), .min = 1, .max = FW_MOST_RANKS,
     .help = "The number of copies of the pipeline. Auto takes the ranks that are left."},
    {FW_KEY(fw_transformer, expert_parallel, COUNT, "1"), .min = 1, .max = MOST_LAYERS,
     .help = "The number of data-parallel ranks that share out a layer's experts."},
    {FW_KEY(fw_transformer, sharding, CHOICE, "optimiser"),
     .choices = (const char *const[]){"none", "optimiser", "parameters", NULL},
     .help = "What the data-parallel ranks share out: nothing, as in DDP; the optimiser's state, "
             "as in ZeRO-1; or the parameters too, as in FSDP."},
    {FW_KEY(fw_transformer, overlap, FLAG, "true"),
     .help = "Whether data-parallel collectives go on while other layers are computed."},
    FW_PLACEMENT_KEYS("the product of the tensor, pipeline and data parallelism if data_parallel "
                      "is given, and otherwise all that fit"),
    {FW_TRAFFIC_CLASS_KEY(fw_transformer)},
    {0},
};

static int64_t largest_divisor(int64_t first, int64_t second, int64_t most) {
    while (first % most || second % most)
        most--;
    return most;
}

static int64_t or_else(int64_t given, int64_t otherwise) {
    return given == FW_AUTO ? otherwise : given;
}

static bool divides(fw_context *context, const char *key, int64_t part, int64_t whole,
                    const char *what) {
    return whole % part == 0 ||
           fw_refuse(context, key,
                     "%" PRId64 " does not divide the %" PRId64 " %s; use a number that does", part,
                     whole, what);
}

static bool divide_ranks(fw_context *context, const fw_platform *platform, fw_transformer *m) {
    int64_t room = fw_ranks_wanted(platform, &m->placement);
    double given = (double)or_else(m->tensor_parallel, 1) *
                   (double)or_else(m->pipeline_parallel, 1) * (double)or_else(m->data_parallel, 1);
    if (given > (double)room)
        return fw_refuse(context, "workload",
                         "this parallelism needs %.0f ranks, and there are %" PRId64
                         "; use less of it, or more ranks",
                         given, room);
    int64_t left = room / (int64_t)given;
    int64_t on_a_node =
        FW_MIN(platform->processors, or_else(m->placement.ranks_per_node, USUAL_WAYS));
    if (m->tensor_parallel == FW_AUTO)
        left /= m->tensor_parallel = largest_divisor(left, left, FW_MIN(on_a_node, USUAL_WAYS));
    if (m->pipeline_parallel == FW_AUTO)
        left /= m->pipeline_parallel = largest_divisor(left, m->layers, USUAL_WAYS);
    m->data_parallel = or_else(m->data_parallel, left);
    return m->placement.ranks == FW_AUTO || fw_training_ranks(m) == room ||
           fw_refuse(context, "workload.ranks",
                     "tensor, pipeline and data parallelism of %" PRId64 ", %" PRId64
                     " and %" PRId64 " make %u ranks; use that many, or leave ranks out",
                     m->tensor_parallel, m->pipeline_parallel, m->data_parallel,
                     fw_training_ranks(m));
}

bool fw_divide_training(fw_context *context, const fw_platform *platform, fw_transformer *m) {
    m->feed_forward = or_else(m->feed_forward, 4 * m->hidden);
    m->gradient_element = or_else(m->gradient_element, m->element);
    m->experts_per_token = or_else(m->experts_per_token, FW_MIN(m->experts, 2));
    if (m->experts_per_token > m->experts)
        return fw_refuse(context, "workload.experts_per_token",
                         "the model has %" PRId64
                         " experts; use at most that many, or set workload.experts",
                         m->experts);
    if (!divide_ranks(context, platform, m))
        return false;
    int64_t round = m->data_parallel * m->microbatch;
    m->batch = or_else(m->batch, round * m->pipeline_parallel * MICROBATCHES_A_STAGE);
    if (m->batch % round)
        return fw_refuse(context, "workload.batch",
                         "%" PRId64 " pipelines take microbatches of %" PRId64
                         "; use a multiple of %" PRId64,
                         m->data_parallel, m->microbatch, round);
    if (m->data_parallel == 1) {
        fw_no_effect(context, "workload.sharding", "there is no data parallelism");
        fw_no_effect(context, "workload.overlap", "there is no data parallelism");
        fw_no_effect(context, "workload.gradient_element", "there is no data parallelism");
    }
    return divides(context, "workload.pipeline_parallel", m->pipeline_parallel, m->layers,
                   "layers") &&
           divides(context, "workload.expert_parallel", m->expert_parallel, m->experts,
                   "experts") &&
           divides(context, "workload.expert_parallel", m->expert_parallel, m->data_parallel,
                   "data-parallel ranks");
}

static double tokens(const fw_transformer *m) {
    return (double)m->microbatch * (double)m->sequence;
}

static double block_parameters(const fw_transformer *m) {
    return 2 * (double)m->hidden * (double)m->feed_forward;
}

static double attention_parameters(const fw_transformer *m) {
    return 4 * (double)m->hidden * (double)m->hidden;
}

/* One embedding's parameters, for each layer of its stage. */
static double embedding(const fw_transformer *m) {
    return (double)m->vocabulary * (double)m->hidden / fw_layers_of_a_stage(m);
}

double fw_activation_bytes(const fw_transformer *m) {
    return tokens(m) * (double)m->hidden * (double)m->element;
}

double fw_forward_flops(const fw_transformer *m, uint32_t stage) {
    double used = attention_parameters(m) + (double)m->experts_per_token * block_parameters(m) +
                  (stage + 1 == m->pipeline_parallel ? embedding(m) : 0);
    double scores = 4 * (double)m->sequence * (double)m->hidden;
    return tokens(m) * (2 * used + scores) / (double)m->tensor_parallel;
}

double fw_dense_parameters(const fw_transformer *m, uint32_t stage) {
    double ends = (stage == 0) + (stage + 1 == m->pipeline_parallel);
    double blocks = m->expert_parallel == 1 ? (double)m->experts : 0;
    return (attention_parameters(m) + blocks * block_parameters(m) + ends * embedding(m)) /
           (double)m->tensor_parallel;
}

double fw_expert_parameters(const fw_transformer *m) {
    double blocks = m->expert_parallel == 1 ? 0 : (double)m->experts / (double)m->expert_parallel;
    return blocks * block_parameters(m) / (double)m->tensor_parallel;
}
