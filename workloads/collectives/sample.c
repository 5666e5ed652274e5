/* Chooses the rounds that stand for a long stage (sample.h). docs/collectives.md has the errors. */
#include "workloads/collectives/sample.h"

/* A sample has from one to two times the rounds that it aims at. It aims at enough for its
 * pattern, or at as few as FEWEST_ROUNDS if the group cannot afford them. */
enum { FEWEST_ROUNDS = 32, EXCHANGE_ROUNDS = 64, RING_ROUNDS = 256, FEWEST_REPEATS = 4 };
/* What a group can afford in one stage: about 0.5 GB if posted at once, and half a minute. The flow
 * engine cuts a long message into a dozen packets or two. */
enum { MOST_MESSAGES = 1 << 21, MOST_PACKETS = 1 << 22, PACKETS_OF_LONG_MESSAGE = 16 };
/* Messages that are posted at once mix in the routers' buffers, which a sample shows only roughly.
 * So teams up to this size skip none, and larger ones as few as they can afford. */
enum { LARGEST_WHOLE_TEAM = 2048 };
enum { LONGEST_BURST = 8, FEWEST_BURSTS = 8 };
/* A ring goes at the rate of its busiest link, which so many rounds show. They do for a call that
 * is one of many, where the rest of the error averages out. */
enum { FEW_ROUNDS = 2 };

static bool is_ring(const fw_stage *stage) {
    return stage->pattern == FW_CHAIN || stage->pattern == FW_ALTERNATE_NEIGHBOURS;
}

static bool may_skip(const fw_part *part, const fw_stage *stage) {
    const fw_call *call = part->data.call;
    if (call->buffer || call->runs_whole || call->uneven || part->collective == FW_ALLTOALLV ||
        stage->signals || (stage->at_once && stage->team.size <= LARGEST_WHOLE_TEAM))
        return false;
    return is_ring(stage) || stage->pattern == FW_ALL_SHIFTS || stage->pattern == FW_EXCHANGE;
}

/* A ring needs more rounds than an exchange, as a sample makes too much of a rare long hop. An
 * exchange needs a burst for each rank of a node, to keep the share of peers within the node. */
static uint32_t enough_rounds(const fw_part *part, const fw_stage *stage) {
    if (stage->at_once)
        return stage->team.size / FEWEST_REPEATS;
    return is_ring(stage)
               ? RING_ROUNDS
               : FW_MAX(EXCHANGE_ROUNDS, LONGEST_BURST * part->data.layout->most_on_a_node);
}

static uint32_t rounds_aimed_at(const fw_part *part, const fw_stage *stage) {
    uint64_t bytes = part->data.bytes / part->data.slices / stage->team.size;
    uint64_t packets =
        FW_MIN((FW_MAX(bytes, 1) - 1) / part->rules->hardware.payload + 1, PACKETS_OF_LONG_MESSAGE);
    uint64_t affordable = FW_MIN(MOST_MESSAGES, MOST_PACKETS / packets) / part->data.layout->size;
    return (uint32_t)FW_MAX(FW_MIN(affordable, enough_rounds(part, stage)), FEWEST_ROUNDS);
}

/* A sample has a multiple of so many rounds. A ring's pieces then move within and between nodes in
 * the true proportion, and messages posted at once load a rank's channels evenly. */
static uint32_t period_of(const fw_part *part, const fw_stage *stage) {
    const fw_layout *layout = part->data.layout;
    if (stage->at_once)
        return part->rules->hardware.channels_of_a_rank;
    return is_ring(stage) && stage->team.size == layout->size && fw_has_two_levels(layout)
               ? layout->most_on_a_node
               : 1;
}

fw_sample fw_sample_stage(const fw_part *part, const fw_stage *stage) {
    uint32_t rounds = fw_stage_rounds(stage);
    fw_sample whole = {.rounds = rounds, .count = rounds};
    if (!part->rules->skips_rounds || rounds <= FEW_ROUNDS || !may_skip(part, stage))
        return whole;
    bool needs_few = is_ring(stage) && part->data.call->is_one_of_many;
    uint32_t period = period_of(part, stage);
    uint32_t most = (rounds + 1) / (needs_few ? FEW_ROUNDS : rounds_aimed_at(part, stage));
    uint32_t least = needs_few ? 2 : FEWEST_REPEATS;
    for (uint32_t repeats = 1U << (31 - __builtin_clz(most | 1)); repeats >= least; repeats /= 2) {
        uint32_t count = ((rounds - 1) / repeats / period + 1) * period;
        if (rounds / count > repeats / 2)
            return (fw_sample){.rounds = rounds, .count = count};
    }
    return whole;
}

/* How many of the stage's rounds the first `count` of the sample stand for. */
static uint32_t stood_for(fw_sample sample, uint32_t count) {
    return (uint32_t)((uint64_t)count * sample.rounds / sample.count);
}

/* Consecutive rounds of an exchange wait for the same links, so the sample has them in bursts. A
 * ring's rounds are all alike, and a shuffled exchange spreads its own. */
static uint32_t burst_of(const fw_stage *stage, fw_sample sample) {
    return is_ring(stage) || stage->leap ? sample.count
                                         : FW_MIN(sample.count / FEWEST_BURSTS, LONGEST_BURST);
}

/* Stratified sampling: each burst lies among the rounds that it stands for. Its place there steps
 * by the golden section, and so keeps in step with no side of the machine. */
fw_sampled_round fw_round_of_sample(const fw_stage *stage, fw_sample sample, uint32_t number) {
    if (!fw_skips_rounds(sample))
        return (fw_sampled_round){.round = number, .repeats = 1};
    uint32_t burst = burst_of(stage, sample);
    uint32_t first = number - number % burst;
    uint32_t end = FW_MIN(first + burst, sample.count);
    uint32_t places = stood_for(sample, end) - stood_for(sample, first) - (end - first) + 1;
    uint32_t fraction = number / burst * 0x9E3779B9U + 0x80000000U; /* of 2^32 */
    uint32_t place = (uint32_t)((uint64_t)fraction * places >> 32);
    return (fw_sampled_round){.round = stood_for(sample, first) + place + number - first,
                              .repeats = stood_for(sample, number + 1) - stood_for(sample, number)};
}

typedef struct {
    const fw_part *part;
    const fw_stage *stage;
    fw_payload data;
} sender;

static uint64_t size_of(const sender *s, fw_stage_message message) {
    return fw_bytes_sent(s->part, s->stage, fw_stage_message_bytes(s->stage, s->data, message));
}

static uint64_t size_of_piece(const sender *s, uint32_t member) {
    return size_of(s, (fw_stage_message){.first = member, .count = 1});
}

/* Pieces have at most three sizes, and the longer come first, so bisection soon adds them up. */
static uint64_t sum_of_pieces(const sender *s, uint32_t first, uint32_t count) {
    uint64_t longest = size_of_piece(s, first);
    if (longest == size_of_piece(s, first + count - 1))
        return longest * count;
    return sum_of_pieces(s, first, count / 2) +
           sum_of_pieces(s, first + count / 2, count - count / 2);
}

uint64_t fw_bytes_of_all_rounds(const fw_part *part, const fw_stage *stage, fw_payload data) {
    sender s = {.part = part, .stage = stage, .data = data};
    if (stage->pattern == FW_ALTERNATE_NEIGHBOURS ||
        (stage->pattern == FW_ALL_SHIFTS && !stage->backwards))
        return size_of(&s, fw_stage_round(stage, 0).out) +
               size_of(&s, fw_stage_round(stage, 1).out) * (fw_stage_rounds(stage) - 1);
    /* The others send every piece but one. */
    bool keeps_next = stage->pattern == FW_CHAIN && !stage->backwards;
    uint64_t kept = size_of_piece(&s, (stage->team.me + keeps_next) % stage->team.size);
    fw_stage in_order = *stage;
    in_order.cargo = FW_PIECES;
    s.stage = &in_order;
    return sum_of_pieces(&s, 0, stage->team.size) - kept;
}
