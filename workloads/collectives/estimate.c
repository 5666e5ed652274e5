/* Estimates a collective's traffic by following a few of its ranks. */
#include "workloads/collectives/estimate.h"

#include "workloads/collectives/algorithms.h"
#include "workloads/collectives/sample.h"

enum { MOST_FOLLOWED = 8 };

/* Counts the rank's messages as if `weight` ranks did the same. Every rank but the root receives
 * once from a tree, so those are counted that it receives or, if the stage runs backwards, sends.
 */
static void follow_lane(const fw_part *part, uint32_t lane, bool has_memory, double weight,
                        fw_job *job) {
    const fw_layout *layout = part->data.layout;
    fw_stage stage;
    for (uint32_t index = 0; fw_part_stage(part, lane, index, &stage); index++) {
        job->uses |= stage.combines ? FW_USES_COMBINING : 0;
        fw_sample sample = fw_sample_stage(part, &stage);
        job->uses |= stage.at_once && fw_skips_rounds(sample) ? FW_USES_ROUGH_SAMPLE : 0;
        for (uint32_t number = sample.count; number--;) {
            fw_sampled_round sampled = fw_round_of_sample(&stage, sample, number);
            fw_round r = fw_stage_round(&stage, sampled.round);
            fw_stage_message message = stage.backwards ? r.out : r.in;
            if (message.peer == FW_NONE)
                continue;
            double repeats = (double)sampled.repeats * fw_calls_in(part->data.call);
            job->messages += weight;
            job->skipped_messages += weight * (repeats - 1);
            uint32_t peer = fw_team_place(&stage.team, layout, message.peer);
            uint64_t cargo =
                stage.signals ? 0 : fw_stage_message_bytes(&stage, part->data, message);
            double bytes = weight * repeats * (double)fw_bytes_sent(part, &stage, cargo);
            job->bytes += bytes;
            if (has_memory && layout->node[peer] == layout->node[part->me])
                job->bytes_in_memory += bytes;
        }
    }
}

/* The ranks followed are the first and the last of one node, and some between. That node is a leaf
 * in any tree. The first chunk of each stream stands for the others. */
static void follow_node(fw_part part, bool has_memory, double times, fw_job *job) {
    const fw_layout *layout = part.data.layout;
    uint32_t node = (1U << (31 - __builtin_clz(layout->node_count))) - 1;
    uint32_t ranks = fw_ranks_on(layout, node);
    uint32_t followed = FW_MIN(ranks, MOST_FOLLOWED);
    times *= (double)layout->size / ranks * part.data.slices / part.streams;
    for (uint32_t i = 0; i < followed; i++) {
        bool is_at_end = i == 0 || i + 1 == followed;
        part.me =
            layout->by_node[layout->starts[node] + (i ? i * (ranks - 1) / (followed - 1) : 0)];
        for (uint32_t stream = 0; stream < part.streams; stream++)
            follow_lane(&part, stream, has_memory,
                        times * (is_at_end ? 1 : (double)(ranks - 2) / (followed - 2)), job);
    }
}

fw_algorithm fw_estimate_collective(fw_arena *arena, const fw_platform *platform, fw_operation call,
                                    const uint32_t *nodes, uint32_t ranks, double times,
                                    fw_job *job) {
    uint32_t *packed = FW_NEW(arena, uint32_t, nodes ? 0 : ranks);
    for (uint32_t rank = 0; !nodes && rank < ranks; rank++)
        packed[rank] = rank / platform->processors;
    fw_layout layout = fw_lay_out(arena, platform, nodes ? nodes : packed,
                                  &(fw_group){.size = ranks, .stride = 1});
    const fw_call *given = call.data;
    call.tag = call.peer = 0;
    const fw_collective_rules *rules = &platform->collectives;
    fw_part part = fw_take_part(rules, &call, &layout);
    job->uses |= FW_USES_COLLECTIVES | (given && given->algorithm ? 0 : FW_USES_RULES) |
                 (part.algorithm == FW_HARDWARE ? FW_USES_TREE : 0) |
                 (part.algorithm == FW_IN_SWITCH ? FW_USES_SWITCHES : 0);
    follow_node(part, rules->hardware.has_memory, times, job);
    fw_release_layout(arena, &layout);
    fw_release(arena, packed);
    return part.algorithm;
}
