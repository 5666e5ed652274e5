/* What messages took when they met others, so that one which repeats need not go as packets again.
 * Messages are alike if they have the same ends, size and class, and the same place in a *burst* of
 * such messages, each of which starts before the others have arrived. They take turns at a few
 * samples, so those of one step of a program replay the same earlier step, with all its unevenness.
 * Now and then a sample is taken afresh, as programs drift out of step. */
#include "model/fabric/flow/state.h"

#include <math.h>

/* A source that has sent so many kinds of message forgets them all. */
enum { MOST_KINDS = 1024 };
/* From this place in a burst on, messages have no history. */
enum { LONGEST_BURST = 64 };
/* Samples are steady if the time between two messages is so many times their range. */
enum { STEADY = 16 };

static void forget(fw_flows *all, fw_source *source) {
    for (uint32_t at = source->newest; source->count; source->count--) {
        fw_map_remove(&all->history_of, all->histories.items[at].key);
        FW_GIVE_BACK(all->arena, all->histories, at);
        if (all->histories.items[at].footprint)
            FW_PUSH(all->arena, all->spare_footprints, all->histories.items[at].footprint);
        at = all->histories.items[at].older;
    }
}

static uint64_t key_of(const fw_outgoing *message, uint32_t place) {
    uint64_t key = fw_hash(fw_pair_key(message->source, message->destination), message->bytes);
    uint64_t sort =
        ((message->traffic_class * FW_MESSAGE_CLASSES + message->kind) * 2 + message->in_series) *
            LONGEST_BURST +
        place;
    return fw_hash(key, fw_pair_key(sort, message->repeats));
}

static fw_history *history_of(fw_flows *all, const fw_outgoing *message, uint32_t place) {
    uint64_t key = key_of(message, place);
    uint32_t index = fw_map_get(&all->history_of, key);
    if (index != FW_NONE)
        return &all->histories.items[index];
    fw_source *source = &all->sources[message->source];
    if (source->count == MOST_KINDS)
        forget(all, source);
    index = FW_TAKE(all->arena, all->histories);
    *fw_map_entry(all->arena, &all->history_of, key) = index;
    all->histories.items[index] = (fw_history){.key = key, .older = source->newest};
    source->newest = index;
    source->count++;
    return &all->histories.items[index];
}

/* The first messages find the ranks in step, so each sample is taken twice. Then one is taken after
 * each power of two, and all have their turn. */
static bool is_due_afresh(uint32_t number) {
    uint32_t power = 31 - (uint32_t)__builtin_clz(number | 1);
    return number < 2 * FW_SAMPLES ||
           (number >= 4 * FW_SAMPLES && number == (1U << power) + power % FW_SAMPLES);
}

/* Samples that differ by much of the time between two messages cannot be replayed: their neighbours
 * would drift out of step with them. */
static bool is_steady(const fw_history *history, fw_time period) {
    float least = INFINITY;
    float most = 0;
    for (size_t i = 0; i < FW_SAMPLES; i++) {
        if (history->samples[i].delivered > 0)
            least = fminf(least, history->samples[i].delivered);
        most = fmaxf(most, history->samples[i].delivered);
    }
    return (most - least) * STEADY <= (float)period;
}

const fw_flow_sample *fw_recall_sample(fw_flows *all, fw_flow *flow) {
    fw_history *first = history_of(all, &flow->message, 0);
    all->sources[flow->message.source].sent++;
    first->place = first->on_their_way++ ? FW_MIN(first->place + 1, LONGEST_BURST) : 0;
    flow->place = (uint8_t)first->place;
    if (flow->place == LONGEST_BURST)
        return NULL;
    fw_history *history = flow->place ? history_of(all, &flow->message, flow->place) : first;
    uint32_t number = history->sent++;
    flow->turn = (uint8_t)(number % FW_SAMPLES);
    const fw_flow_sample *sample = &history->samples[flow->turn];
    flow->is_traced = number == 2 * FW_SAMPLES - 1 && !flow->keeps_path;
    all->traced += flow->is_traced;
    fw_time period = all->now - history->last_start;
    history->last_start = all->now;
    return sample->delivered > 0 && is_steady(history, period) && !is_due_afresh(number) ? sample
                                                                                         : NULL;
}

void fw_keep_sample(fw_flows *all, const fw_flow *flow) {
    fw_history *first = history_of(all, &flow->message, 0);
    all->traced -= flow->is_traced;
    first->on_their_way -= first->on_their_way > 0; /* it may have been forgotten */
    if (flow->place == LONGEST_BURST || (!flow->learns && !fw_is_less_crowded(flow)))
        return;
    bool was_alone = flow->phase == FW_STREAMING && !flow->lag;
    fw_flow_sample own = {.injected = (float)(flow->left_at - flow->start),
                          .delivered = (float)(all->now - flow->start),
                          .crowding = was_alone ? FW_ALONE : (float)flow->crowding};
    history_of(all, &flow->message, flow->place)->samples[flow->turn] =
        flow->learns ? own : (fw_flow_sample){0};
}

const fw_footprint *fw_footprint_of(fw_flows *all, const fw_flow *flow) {
    return history_of(all, &flow->message, flow->place)->footprint;
}

static fw_footprint *new_footprint(fw_flows *all) {
    if (!all->spare_footprints.count)
        return FW_NEW(all->arena, fw_footprint, 1);
    fw_footprint *print = all->spare_footprints.items[--all->spare_footprints.count];
    print->sent = 0;
    print->links.count = 0;
    return print;
}

void fw_trace_phits(fw_flows *all, const fw_flow *flow, uint32_t link, double phits) {
    const fw_net *net = all->config.net;
    fw_history *history = history_of(all, &flow->message, flow->place);
    if (!history->footprint)
        history->footprint = new_footprint(all);
    fw_footprint *print = history->footprint;
    if (link >= net->first_injection) {
        print->sent += link < net->first_ejection ? phits : 0;
        return;
    }
    size_t at = 0;
    while (at < print->links.count && print->links.items[at].link != link)
        at++;
    if (at == print->links.count)
        FW_PUSH(all->arena, print->links, (fw_link_phits){.link = link});
    print->links.items[at].phits += (float)phits;
}
