/* Recording and comparing the words and counters of a snapshot. */
#include "model/base/snapshot.h"

#include <math.h>
#include <string.h>

void fw_begin_pass(fw_snapshot *s, fw_snapshot_pass pass) {
    s->pass = pass;
    s->holds = true;
    s->most = UINT64_MAX;
    s->spare = s->periods = s->cost = s->word = s->counter = 0;
    if (pass == FW_RECORDING)
        s->words.count = s->counters.count = 0;
    if (s->met.count) {
        memset(s->met.slots, 0, s->met.capacity * sizeof *s->met.slots);
        s->cost += s->met.capacity / 4;
    }
    s->met.count = 0;
}

void fw_note(fw_snapshot *s, uint64_t word) {
    s->cost++;
    if (s->pass == FW_RECORDING)
        FW_PUSH(s->arena, s->words, word);
    else if (s->pass == FW_COMPARING)
        s->holds &= s->word < s->words.count && s->words.items[s->word++] == word;
}

uint64_t fw_growth(fw_snapshot *s, uint64_t counter) {
    s->cost++;
    if (s->pass == FW_RECORDING) {
        FW_PUSH(s->arena, s->counters, counter);
        return 0;
    }
    s->holds &= s->counter < s->counters.count;
    return s->holds ? counter - s->counters.items[s->counter++] : 0;
}

bool fw_meet(fw_snapshot *s, uint32_t kind, uint32_t index) {
    enum { COST_OF_SEARCH = 8 };
    uint32_t *number = fw_map_entry(s->arena, &s->met, fw_pair_key(kind, index));
    bool is_new = *number == FW_NONE;
    if (is_new)
        *number = (uint32_t)s->met.count;
    s->cost += COST_OF_SEARCH;
    fw_note_two(s, kind, *number);
    return is_new;
}

double fw_count_sum(fw_snapshot *s, double sum) {
    const double exact = 0x1p53;
    bool is_whole = sum >= 0 && sum <= exact && sum == floor(sum);
    fw_require(s, is_whole);
    return is_whole ? (double)fw_count_within(s, (uint64_t)sum, (uint64_t)(exact - sum)) : sum;
}
