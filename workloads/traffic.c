/* Synthetic traffic: who sends to whom. The patterns are those of Dally and Towles, "Principles
 * and Practices of Interconnection Networks". */
#include "model/base/random.h"
#include "workloads/workloads.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

typedef enum {
    UNIFORM,
    TRANSPOSE,
    BIT_COMPLEMENT,
    BIT_REVERSE,
    SHUFFLE,
    TORNADO,
    NEIGHBOR,
    HOTSPOT,
    RANDOM_PERMUTATION,
    SHIFT,
} pattern_kind;

static const char *const patterns[] = {
    "uniform",  "transpose", "bit-complement",     "bit-reverse", "shuffle", "tornado",
    "neighbor", "hotspot",   "random-permutation", "shift",       NULL};

typedef struct {
    int64_t pattern;
    double load;
    fw_time warmup, measure;
    fw_list hotspots;
    double hotspot_fraction;
    int64_t offset;
} traffic_params;

static const fw_param rows[] = {
    {FW_KEY(traffic_params, pattern, CHOICE, "uniform"), .choices = patterns,
     .help = "Where packets go."},
    {FW_KEY(traffic_params, load, NUMBER, "0.1"), .max = 1,
     .help = "What each node offers, as a fraction of its host link's bandwidth, or of "
             "link.bandwidth where that is unlimited."},
    {FW_KEY(traffic_params, warmup, TIME, "auto"), .max = FW_LONGEST,
     .help = "Packets created before this are not measured. Auto is a quarter of `measure`, and at "
             "least 5 crossings of the network."},
    {FW_KEY(traffic_params, measure, TIME, "auto"), .min = 1, .max = FW_LONGEST,
     .help = "How long packets are measured for. Auto is up to 100,000 packets, and at least 20 "
             "crossings of the network."},
    {FW_KEY(traffic_params, hotspots, COUNT, "[0]"), .max = UINT32_MAX, .fewest = 1, .most = 65536,
     .help = "The hot nodes of the hotspot pattern."},
    {FW_KEY(traffic_params, hotspot_fraction, NUMBER, "0.1"), .max = 1,
     .help = "The share of packets that go to a hot node. The rest are uniform."},
    {FW_KEY(traffic_params, offset, COUNT, "auto"), .max = UINT32_MAX,
     .help = "The shift pattern sends to the node so many further on. Auto is to the next group of "
             "a dragonfly, and otherwise to the next router."},
    {0},
};

typedef struct {
    const traffic_params *params;
    const fw_platform *platform;
} population;

static uint32_t below(uint64_t draw, size_t count) {
    return (uint32_t)((draw >> 32) * count >> 32);
}

static uint32_t to_anyone(const void *state, uint32_t source, uint64_t draw) {
    (void)source;
    const fw_platform *platform = ((const population *)state)->platform;
    return platform->working[below(draw, platform->working_count)];
}

static uint32_t to_hotspots(const void *state, uint32_t source, uint64_t draw) {
    const traffic_params *params = ((const population *)state)->params;
    const int64_t *hot = params->hotspots.items;
    if ((double)(uint32_t)draw * 0x1p-32 < params->hotspot_fraction)
        return (uint32_t)hot[below(draw, params->hotspots.count)];
    return to_anyone(state, source, draw);
}

static uint32_t to_partner(const void *state, uint32_t source, uint64_t draw) {
    (void)draw;
    return ((const uint32_t *)state)[source];
}

static uint32_t reversed(uint32_t source, uint32_t nodes) {
    uint32_t result = 0;
    for (uint32_t bit = 1; bit < nodes; bit *= 2)
        result = 2 * result + ((source & bit) != 0);
    return result;
}

static uint32_t shifted(const fw_platform *platform, uint32_t source, bool halfway) {
    uint32_t result = 0;
    uint32_t stride = 1;
    for (uint32_t d = 0; d < platform->dimensions; d++) {
        uint32_t side = platform->shape[d];
        result += (source / stride + (halfway ? (side + 1) / 2 - 1 : 1)) % side * stride;
        stride *= side;
    }
    return result;
}

static uint32_t square_side(uint32_t nodes) {
    return (uint32_t)sqrt(nodes);
}

static uint32_t partner(const fw_platform *platform, const traffic_params *params,
                        uint32_t source) {
    uint32_t nodes = platform->nodes;
    pattern_kind pattern = (pattern_kind)params->pattern;
    switch (pattern) {
    case TRANSPOSE:
        return source / square_side(nodes) + source % square_side(nodes) * square_side(nodes);
    case BIT_COMPLEMENT:
        return nodes - 1 - source;
    case BIT_REVERSE:
        return reversed(source, nodes);
    case SHUFFLE:
        return 2 * source % nodes + 2 * source / nodes;
    case TORNADO:
    case NEIGHBOR:
        return shifted(platform, source, pattern == TORNADO);
    case SHIFT:
        return (uint32_t)((source +
                           (params->offset == FW_AUTO ? platform->group_nodes : params->offset)) %
                          nodes);
    case RANDOM_PERMUTATION:
        return source;
    default:
        return FW_ANYONE;
    }
}

static bool check_node_count(fw_context *context, pattern_kind pattern, uint32_t nodes) {
    uint32_t side = square_side(nodes);
    uint32_t power = 1U << (31 - __builtin_clz(nodes));
    if (pattern == TRANSPOSE && side * side != nodes)
        return fw_refuse(context, "workload.pattern",
                         "transpose needs a square number of nodes, and this network has %u; use "
                         "%u or %u nodes, or another pattern",
                         nodes, side * side, (side + 1) * (side + 1));
    if ((pattern == BIT_REVERSE || pattern == SHUFFLE) && power != nodes)
        return fw_refuse(context, "workload.pattern",
                         "%s needs a number of nodes that is a power of two, and this network has "
                         "%u; use %u or %u nodes, or another pattern",
                         patterns[pattern], nodes, power, 2 * power);
    return true;
}

/* A node is silent if it or its partner has failed. */
static bool find_partners(fw_context *context, const traffic_params *params,
                          const fw_platform *platform, fw_traffic *traffic) {
    uint32_t count = platform->working_count;
    uint32_t *chosen = FW_NEW(&context->arena, uint32_t, count);
    uint32_t *partners = FW_NEW(&context->arena, uint32_t, platform->nodes);
    for (uint32_t i = 0; i < count; i++)
        chosen[i] = partner(platform, params, platform->working[i]);
    if (params->pattern == RANDOM_PERMUTATION) {
        fw_stream stream = fw_stream_for(platform->seed, FW_DRAW_PERMUTATION, 0);
        gsl_rng rng = fw_stream_rng(&stream);
        gsl_ran_shuffle(&rng, chosen, count, sizeof *chosen);
    }
    memset(partners, 0xff, platform->nodes * sizeof *partners);
    bool leaves_home = false;
    for (uint32_t i = 0; i < count; i++) {
        if (chosen[i] != FW_ANYONE && platform->failed[chosen[i]])
            continue;
        partners[platform->working[i]] = chosen[i];
        leaves_home |= chosen[i] != platform->working[i];
        traffic->senders++;
    }
    traffic->partners = partners;
    const char *name = patterns[params->pattern];
    if (traffic->senders == 0)
        return fw_refuse(context, "workload.pattern",
                         "under %s every partner has failed; use another pattern", name);
    if (!leaves_home)
        fw_notify(context, "workload.pattern", "on this network, %s has every node send to itself",
                  name);
    return true;
}

static const double *find_shares(fw_arena *arena, const traffic_params *params,
                                 const fw_platform *platform) {
    double *shares = FW_NEW(arena, double, platform->nodes);
    double hot = params->pattern == HOTSPOT ? params->hotspot_fraction : 0;
    for (uint32_t i = 0; i < platform->working_count; i++)
        shares[platform->working[i]] = (1 - hot) / platform->working_count;
    for (size_t i = 0; hot > 0 && i < params->hotspots.count; i++)
        shares[((const int64_t *)params->hotspots.items)[i]] +=
            hot / (double)params->hotspots.count;
    return shares;
}

static bool check_hotspots(fw_context *context, const traffic_params *params,
                           const fw_platform *platform) {
    if (params->pattern != HOTSPOT) {
        fw_no_effect(context, "workload.hotspots", "the pattern is not hotspot");
        fw_no_effect(context, "workload.hotspot_fraction", "the pattern is not hotspot");
        return true;
    }
    for (size_t i = 0; i < params->hotspots.count; i++)
        if (!fw_check_node(context, platform, "workload.hotspots",
                           ((const int64_t *)params->hotspots.items)[i]))
            return false;
    return true;
}

static bool prepare(fw_context *context, const void *untyped, const fw_platform *platform,
                    fw_job *job) {
    const traffic_params *params = untyped;
    pattern_kind pattern = (pattern_kind)params->pattern;
    if (!check_node_count(context, pattern, platform->nodes) ||
        !check_hotspots(context, params, platform))
        return false;
    if (params->load == 0)
        fw_notify(context, "workload.load", "at a load of 0 this workload sends nothing");
    job->traffic = (fw_traffic){params->load, params->warmup, params->measure};
    if (!find_partners(context, params, platform, &job->traffic))
        return false;
    if (pattern != SHIFT)
        fw_no_effect(context, "workload.offset", "the pattern is not shift");
    if (pattern == UNIFORM || pattern == HOTSPOT) {
        job->traffic.shares = find_shares(&context->arena, params, platform);
        population *everyone = FW_NEW(&context->arena, population, 1);
        *everyone = (population){params, platform};
        job->traffic.state = everyone;
        job->traffic.destination = pattern == UNIFORM ? to_anyone : to_hotspots;
    } else {
        job->traffic.state = job->traffic.partners;
        job->traffic.destination = to_partner;
    }
    return true;
}

const fw_workload fw_synthetic_traffic = {
    {"traffic",
     "Every node makes packets at random, at a given load and in a given pattern.",
     {rows, sizeof(traffic_params)}},
    (const char *const[]){"offered_load", "accepted_load", "latency_ns", "latency_ci_ns",
                          "latency_p99_ns", "mean_hops", NULL},
    (const char *const[]){"latency_ns", "accepted_load", NULL},
    prepare,
};
