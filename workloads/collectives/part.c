/* Chooses a call's algorithm: the caller's own, or that of the machine's first rule that fits, or
 * its hardware's, or its library's. Then cuts the call into lanes. */
#include "workloads/collectives/libraries.h"

#include <math.h>

#define HAS(algorithm) (1U << FW_##algorithm)
#define TREES (HAS(LINEAR) | HAS(BINOMIAL_TREE))
#define SHAPED (HAS(BY_DIMENSION) | HAS(NODE_AWARE) | HAS(NEIGHBOUR_CHAIN))

#define FANS (HAS(BINARY_TREE) | HAS(K_NOMIAL_TREE))
#define ONLY_FOR_ALL (HAS(RECURSIVE_DOUBLING) | HAS(DOUBLE_BINARY_TREE) | HAS(IN_SWITCH))
#define RINGS (HAS(RING) | HAS(PARALLEL_RINGS))

static const uint32_t algorithms_of[FW_COLLECTIVES] = {
    [FW_BARRIER] = TREES | SHAPED | ONLY_FOR_ALL | HAS(DISSEMINATION) | HAS(HARDWARE),
    [FW_BROADCAST] = TREES | FANS | SHAPED | RINGS | HAS(RECURSIVE_DOUBLING) | HAS(MULTICAST),
    [FW_REDUCE] = TREES | FANS | SHAPED | RINGS | HAS(RABENSEIFNER),
    [FW_ALLREDUCE] = TREES | SHAPED | RINGS | ONLY_FOR_ALL | HAS(RABENSEIFNER),
    [FW_GATHER] = TREES,
    [FW_SCATTER] = TREES,
    [FW_ALLGATHER] = RINGS | HAS(RECURSIVE_DOUBLING) | HAS(PAIRWISE) | HAS(BRUCK) |
                     HAS(BY_DIMENSION) | HAS(NODE_AWARE) | HAS(NEIGHBOUR_EXCHANGE),
    [FW_REDUCE_SCATTER] = RINGS | HAS(RECURSIVE_HALVING) | HAS(PAIRWISE) | HAS(BY_DIMENSION),
    [FW_ALLTOALL] = HAS(LINEAR) | HAS(SHUFFLED) | HAS(PAIRWISE) | HAS(BRUCK) | HAS(BY_DIMENSION),
    [FW_ALLTOALLV] = HAS(LINEAR) | HAS(SHUFFLED) | HAS(PAIRWISE),
    [FW_EUREKA] = TREES | SHAPED | HAS(MULTICAST) | HAS(HARDWARE),
    [FW_SCAN] = HAS(RECURSIVE_DOUBLING),
    [FW_EXSCAN] = HAS(RECURSIVE_DOUBLING),
};

bool fw_check_algorithm(fw_context *context, const char *key, const fw_collective_rules *rules,
                        fw_collective collective, fw_algorithm algorithm) {
    if ((algorithm == FW_HARDWARE || algorithm == FW_IN_SWITCH) && !rules)
        return fw_refuse(context, key, "a machine with %s by itself; leave out the algorithm",
                         algorithm == FW_HARDWARE ? "a barrier tree uses it"
                                                  : "switches that reduce uses them");
    if (algorithm == FW_IN_SWITCH && algorithms_of[collective] >> algorithm & 1 &&
        rules->reduce_in_network.delay == FW_AUTO && rules->reduce_in_node.delay == FW_AUTO)
        return fw_refuse(context, key,
                         "this machine's switches do not reduce; set "
                         "machine.collectives.reduce_in_network.delay, or use another algorithm");
    if (algorithm == FW_HARDWARE && algorithms_of[collective] >> algorithm & 1 &&
        rules->tree.delay == FW_AUTO)
        return fw_refuse(context, key,
                         "this machine has no barrier tree; set machine.barrier_tree.delay, or use "
                         "another algorithm");
    if (algorithm == FW_MACHINES_CHOICE || algorithms_of[collective] >> algorithm & 1)
        return true;
    fw_text names = {0};
    for (size_t i = 0; i < FW_ALGORITHMS; i++)
        if (algorithms_of[collective] >> i & 1)
            fw_append(&context->arena, &names, "%s%s", names.count ? ", " : "",
                      fw_algorithm_names[i]);
    return fw_refuse(context, key, "%s has no algorithm '%s'; use one of: %s",
                     fw_collective_names[collective], fw_algorithm_names[algorithm], names.items);
}

/* The algorithm that the caller or a rule asks for, if any. `size` is as in a rule. */
static fw_algorithm asked_for(const fw_part *part, uint64_t size) {
    const fw_call *call = part->data.call;
    if (call->uneven && (part->collective == FW_GATHER || part->collective == FW_SCATTER))
        return FW_LINEAR;
    fw_list rules = part->rules->of[part->collective];
    const fw_collective_rule *rule = rules.items;
    for (size_t i = 0; !call->algorithm && i < rules.count; i++)
        if (size <= (uint64_t)rule[i].max_size &&
            part->data.layout->size <= (uint64_t)rule[i].max_ranks)
            return (fw_algorithm)rule[i].algorithm;
    return call->algorithm;
}

/* MPICH does a barrier, a broadcast and the reductions node by node. So does Open MPI 5, and an
 * allgather too. */
static fw_algorithm choice_of_mpi(const fw_part *part) {
    const fw_collective_rules *rules = part->rules;
    const fw_layout *layout = part->data.layout;
    uint32_t has = algorithms_of[part->collective];
    if (has & HAS(IN_SWITCH) && rules->reduce_in_network.delay != FW_AUTO && layout->node_count > 1)
        return FW_IN_SWITCH;
    if (has & HAS(NODE_AWARE) && fw_has_two_levels(layout) &&
        (part->collective != FW_ALLGATHER || rules->library == FW_OPEN_MPI))
        return FW_NODE_AWARE;
    return fw_flat_choice_of(rules)(part->collective, part->data.bytes, layout->size);
}

/* Two algorithms have conditions, and give way to others where these do not hold. */
static fw_algorithm that_fits(const fw_part *part) {
    const fw_layout *layout = part->data.layout;
    fw_algorithm algorithm = part->algorithm;
    if (algorithm == FW_NODE_AWARE && part->collective == FW_ALLGATHER &&
        !(layout->is_packed && fw_is_even(layout)))
        algorithm = fw_flat_choice_of(part->rules)(FW_ALLGATHER, part->data.bytes, layout->size);
    return algorithm == FW_NEIGHBOUR_EXCHANGE && layout->size % 2 ? FW_RING : algorithm;
}

/* A stream has at least LEAST_CHUNK bytes, and so has each of its chunks. A pipeline takes as long
 * to fill as its depth in chunks does to pass, so it gets CHUNKS_A_LEVEL chunks for each level. A
 * tree's chunks all stay open until they have come down again, which is why it has fewer. */
enum { LEAST_CHUNK = 32 << 10, CHUNKS_A_LEVEL = 8, MOST_LANES_IN_TREES = 512 };
/* The chunks in flight fill NCCL's buffer for a connection, which has so many bytes and slots. */
enum { BUFFER = 4 << 20, SLOTS = 8 };

static void cut_into_lanes(fw_part *part) {
    const fw_layout *layout = part->data.layout;
    uint64_t streams = layout->node_count > 1 ? fw_channels_of(part) : 1;
    double depth = 0;
    double most = MOST_LANES_IN_TREES;
    if (part->algorithm == FW_PARALLEL_RINGS) {
        depth = fw_has_root(part->collective) ? layout->size - 1 : 0;
        most = FW_MOST_LANES;
    } else if (part->algorithm == FW_DOUBLE_BINARY_TREE) {
        streams *= 2;
        depth = 2 * (layout->most_on_a_node - 1 + ceil(log2(layout->node_count)));
    } else if (part->algorithm == FW_IN_SWITCH && layout->node_count > 1) {
        streams = 2;
        depth = part->rules->reduce_in_network.delay == FW_AUTO
                    ? 2 + 2 * ceil(log2(layout->node_count))
                    : 3;
    } else {
        return;
    }
    uint64_t chunks = FW_MAX(part->data.bytes / LEAST_CHUNK, 1);
    if (part->algorithm == FW_IN_SWITCH)
        chunks = FW_MAX(chunks / layout->most_on_a_node, 1);
    part->streams = (uint32_t)FW_MIN(streams, chunks);
    double each = fmin(fmin((double)chunks, most) / part->streams, CHUNKS_A_LEVEL * depth);
    part->data.slices = part->streams * (uint32_t)fmax(each, 1);
    double chunk = (double)chunks * LEAST_CHUNK / part->data.slices;
    part->window = (uint32_t)fmin(fmax(BUFFER / chunk, 2), SLOTS);
}

fw_part fw_take_part(const fw_collective_rules *rules, const fw_operation *call,
                     const fw_layout *layout) {
    static const fw_call plain;
    fw_part part = {.rules = rules,
                    .collective = call->collective,
                    .me = call->tag,
                    .root = call->peer,
                    .data = {.call = call->data ? call->data : &plain,
                             .bytes = fw_has_data(call->collective) ? call->bytes : 0,
                             .layout = layout,
                             .slices = 1},
                    .streams = 1,
                    .window = 1};
    uint64_t size = part.data.bytes;
    if (part.collective >= FW_GATHER && part.collective <= FW_ALLTOALLV)
        part.data.bytes *= layout->size;
    if (part.data.call->offsets) {
        part.data.bytes = part.data.call->offsets[layout->size];
        size = part.data.bytes / layout->size;
    }
    part.algorithm = asked_for(&part, size);
    if (!part.algorithm && rules->tree.delay != FW_AUTO &&
        algorithms_of[part.collective] & HAS(HARDWARE))
        part.algorithm = FW_HARDWARE;
    if (rules->library == FW_NCCL && part.algorithm != FW_HARDWARE)
        fw_choose_as_nccl(&part);
    if (!part.algorithm)
        part.algorithm = choice_of_mpi(&part);
    part.algorithm = that_fits(&part);
    cut_into_lanes(&part);
    return part;
}

uint64_t fw_bytes_sent(const fw_part *part, const fw_stage *stage, uint64_t cargo) {
    double growth =
        (stage->load > 0 ? stage->load : 1) / (part->protocol ? part->protocol->efficiency : 1);
    return growth == 1 ? cargo : (uint64_t)fmin(ceil((double)cargo * growth), 0x1p62);
}
