/* Worms that move on a common beat. If every link takes the same time for a flit, and all else is a
 * whole number of those, every input and output is free at every beat. None then needs an alarm,
 * and rule 9 becomes a few passes over the lanes that hold a virtual channel. The passes have no
 * branch that depends on the traffic: a list is kept by always writing, and counting only what
 * stays. */
#include "model/fabric/state.h"

enum { MOST_BEATS = 4096, MOST_WIRES = 16 };
/* What a link that is of no wire has in its place. */
enum { NO_WIRE = 2 * MOST_WIRES, ROUTES };

typedef struct {
    uint32_t *lanes;
    size_t count, capacity;
} list;

/* What arrives at a beat. */
typedef struct {
    list flits, credits;
} slot;

/* Where the flits of a link arrive, or its credits. */
typedef struct {
    uint32_t beats;
    bool is_credit;
} route;

struct fw_beat {
    fw_time length, last; /* of a beat; the time of the latest */
    uint32_t index, mask; /* its slot */
    slot *slots;
    size_t on_way; /* in them */
    list held, nowhere;
    FW_VECTOR(fw_pick) picks;
    uint32_t route_count;
    route ahead[ROUTES], back[ROUTES];
    uint8_t used[ROUTES];
};

/* A link into a node has no flit to bring, and gets its own credit back. */
static uint32_t route_of(const fw_fabric *fabric, uint32_t link) {
    uint32_t wire = fabric->links[link].wire;
    bool is_special = link >= fabric->net.first_ejection || link >= fabric->first_instant;
    return wire == FW_NONE ? NO_WIRE : wire + (is_special ? MOST_WIRES : 0);
}

static bool keeps_beat(const fw_fabric_config *c) {
    const fw_net *net = c->net;
    fw_time beat = net->wires.items[FW_LINK_HOST].phit_time;
    if (!c->sends_on_beat || !beat || c->switching != FW_WORMHOLE || c->flit != c->phit ||
        c->arbitration == FW_OLDEST_FIRST || c->wait_for_tail_credit || c->routing->has_optional ||
        net->wires.count > MOST_WIRES)
        return false;
    bool keeps = (c->delay % beat | c->routing_delay % beat | c->credit_delay % beat |
                  c->release_delay % beat) == 0;
    for (const fw_wire *wire = net->wires.items; wire < net->wires.items + net->wires.count; wire++)
        keeps &= wire->phit_time == beat && wire->latency % beat == 0 &&
                 (2 * wire->latency + c->delay + c->credit_delay) / beat + 2 < MOST_BEATS;
    return keeps;
}

void fw_beat_start(fw_fabric *fabric) {
    const fw_fabric_config *c = &fabric->config;
    if (fabric->has_bus || !keeps_beat(c))
        return;
    fw_beat *b = fabric->beat = FW_NEW(fabric->arena, fw_beat, 1);
    b->length = fabric->timings[FW_LINK_HOST].phit_time;
    uint32_t longest = 0;
    for (uint32_t i = 0; i < fabric->net.wires.count; i++) {
        fw_time latency = fabric->timings[i].latency;
        uint32_t flit = 1 + (uint32_t)((latency + c->delay) / b->length);
        uint32_t credit = 1 + (uint32_t)((latency + c->credit_delay) / b->length);
        b->ahead[i] = (route){flit};
        b->ahead[i + MOST_WIRES] = (route){c->sink_credits ? flit + credit : 1, true};
        b->back[i] = (route){credit, true};
        b->back[i + MOST_WIRES] = (route){1, true};
        longest = FW_MAX(longest, flit + credit);
    }
    while (b->mask < longest)
        b->mask = 2 * b->mask + 1;
    b->slots = FW_NEW(fabric->arena, slot, b->mask + 1);
    bool is_used[ROUTES] = {0};
    for (uint32_t link = 0;
         link < fabric->net.link_count + fabric->net.nodes * fabric->net.channels; link++) {
        fw_link_state *state = &fabric->links[link];
        uint32_t back = route_of(fabric, link);
        uint32_t ahead = link < fabric->net.first_ejection ? state->wire : back;
        state->ahead = (uint8_t)(state->wire == FW_NONE ? NO_WIRE : ahead);
        state->back = (uint8_t)back;
        state->best_at_input = state->best_at_output = UINT64_MAX;
        is_used[state->ahead] = is_used[back] = true;
    }
    for (uint32_t i = 0; i < NO_WIRE; i++)
        if (is_used[i])
            b->used[b->route_count++] = (uint8_t)i;
}

static void reserve(fw_arena *arena, list *l, size_t more) {
    while (l->count + more > l->capacity)
        l->lanes = fw_grow(arena, l->lanes, &l->capacity, sizeof *l->lanes);
}

void fw_beat_hold(fw_fabric *fabric, uint32_t lane) {
    list *held = &fabric->beat->held;
    reserve(fabric->arena, held, 1);
    held->lanes[held->count++] = lane;
}

fw_time fw_beat_next_time(const fw_beat *beat) {
    return beat->on_way ? beat->last + beat->length : FW_NEVER;
}

void fw_beat_advance(fw_fabric *fabric) {
    fw_beat *b = fabric->beat;
    b->last = fabric->now;
    slot *due = &b->slots[b->index = (b->index + 1) & b->mask];
    fw_lane *lanes = fabric->lanes;
    fw_link_state *links = fabric->links;
    const uint32_t shift = fabric->shift;
    const uint32_t *credits = due->credits.lanes;
    for (size_t i = 0, count = due->credits.count; i < count; i++)
        lanes[credits[i]].credits++;
    uint32_t *flits = due->flits.lanes;
    size_t heads = 0;
    for (size_t i = 0, count = due->flits.count; i < count; i++) {
        uint32_t lane = flits[i];
        lanes[lane].ready++;
        flits[heads] = lane;
        heads += ~links[lane >> shift].engaged >> (lane & ((1U << shift) - 1)) & 1;
    }
    for (size_t i = 0; i < heads; i++)
        head_came_to_front(fabric, flits[i]);
    b->on_way -= due->flits.count + due->credits.count;
    due->flits.count = due->credits.count = 0;
}

/* Of an input's lanes, and of an output's, the one with the least key goes. */
static inline uint64_t key_at_input(const fw_fabric *fabric, fw_pick pick, uint32_t shift,
                                    bool by_output) {
    uint32_t input = pick.lane >> shift;
    uint64_t turn = ((pick.lane & ((1U << shift) - 1)) - fabric->links[input].last_channel - 1) %
                    FW_MOST_VIRTUAL_CHANNELS;
    return by_output ? (uint64_t)(pick.output - fabric->next_output[input]) << 8 | turn : turn;
}

static inline uint64_t key_at_output(const fw_link_state *links, fw_pick pick, uint32_t shift) {
    return (uint32_t)((pick.lane >> shift) - links[pick.output].last_input - 1);
}

/* Leaves the winners in `picks`, and returns their number. */
static inline __attribute__((always_inline)) size_t choose(fw_fabric *fabric, fw_pick *picks,
                                                           bool by_output) {
    const fw_lane *lanes = fabric->lanes;
    fw_link_state *links = fabric->links;
    const uint32_t shift = fabric->shift;
    list *held = &fabric->beat->held;
    uint32_t *holding = held->lanes;
    size_t count = 0;
    for (size_t i = 0, all = held->count; i < all; i++) {
        const fw_lane *lane = &lanes[holding[i]];
        picks[count] = (fw_pick){holding[i], lane->out >> shift};
        count += (size_t)((lane->ready > 0) & (lanes[lane->out].credits > 0));
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t *best = &links[picks[i].lane >> shift].best_at_input;
        uint64_t key = key_at_input(fabric, picks[i], shift, by_output);
        *best = FW_MIN(*best, key);
    }
    size_t picked = 0;
    for (size_t i = 0; i < count; i++) {
        fw_pick pick = picks[i];
        uint64_t *best = &links[pick.lane >> shift].best_at_input;
        uint64_t is_best = *best == key_at_input(fabric, pick, shift, by_output);
        *best |= -is_best;
        picks[picked] = pick;
        picked += is_best;
        uint64_t key = key_at_output(links, pick, shift) | (is_best - 1);
        links[pick.output].best_at_output = FW_MIN(links[pick.output].best_at_output, key);
    }
    size_t winners = 0;
    for (size_t i = 0; i < picked; i++) {
        fw_pick pick = picks[i];
        uint64_t is_best = links[pick.output].best_at_output == key_at_output(links, pick, shift);
        links[pick.output].best_at_output |= -is_best;
        picks[winners] = pick;
        winners += is_best;
    }
    return winners;
}

static list *arrivals(fw_fabric *fabric, route r, size_t most) {
    fw_beat *b = fabric->beat;
    slot *s = &b->slots[(b->index + r.beats) & b->mask];
    list *l = r.is_credit ? &s->credits : &s->flits;
    reserve(fabric->arena, l, 2 * most);
    return l;
}

/* Leaves those that were tails in `picks`, and returns their number. */
static size_t move(fw_fabric *fabric, fw_pick *picks, size_t count) {
    fw_beat *b = fabric->beat;
    list *ahead[ROUTES];
    list *back[ROUTES];
    for (uint32_t i = 0; i < b->route_count; i++) {
        ahead[b->used[i]] = arrivals(fabric, b->ahead[b->used[i]], count);
        back[b->used[i]] = arrivals(fabric, b->back[b->used[i]], count);
    }
    b->nowhere.count = 0;
    reserve(fabric->arena, back[NO_WIRE] = &b->nowhere, count);
    fw_lane *lanes = fabric->lanes;
    fw_link_state *links = fabric->links;
    const uint32_t shift = fabric->shift;
    const uint32_t first_injection = fabric->net.first_injection;
    size_t tails = 0;
    uint64_t hops = 0;
    for (size_t i = 0; i < count; i++) {
        fw_pick pick = picks[i];
        fw_lane *lane = &lanes[pick.lane];
        fw_link_state *in = &links[pick.lane >> shift];
        fw_link_state *out = &links[pick.output];
        list *flits = ahead[out->ahead];
        list *credits = back[in->back];
        uint32_t next = lane->out;
        lane->ready--;
        picks[tails] = pick;
        tails += --lane->left == 0;
        lanes[next].credits--;
        in->last_channel = (uint8_t)(pick.lane & ((1U << shift) - 1));
        out->last_input = pick.lane >> shift;
        out->phits++;
        hops += pick.output < first_injection;
        flits->lanes[flits->count++] = next;
        credits->lanes[credits->count++] = pick.lane;
    }
    fabric->flit_hops += hops;
    b->on_way += 2 * count - b->nowhere.count;
    return tails;
}

static void drop_finished(fw_fabric *fabric) {
    list *held = &fabric->beat->held;
    size_t kept = 0;
    for (size_t i = 0, count = held->count; i < count; i++) {
        uint32_t lane = held->lanes[kept] = held->lanes[i];
        kept += fabric->lanes[lane].left > 0;
    }
    held->count = kept;
}

void fw_beat_move(fw_fabric *fabric) {
    fw_beat *b = fabric->beat;
    while (b->held.count >= b->picks.capacity)
        b->picks.items =
            fw_grow(fabric->arena, b->picks.items, &b->picks.capacity, sizeof(fw_pick));
    fw_pick *picks = b->picks.items;
    size_t count = fabric->next_output ? choose(fabric, picks, true) : choose(fabric, picks, false);
    if (count == 0)
        return;
    for (size_t i = 0; fabric->next_output && i < count; i++)
        fabric->next_output[link_of(fabric, picks[i].lane)] = picks[i].output + 1;
    fw_time end = fabric->busy_until = fabric->now + b->length;
    size_t tails = move(fabric, picks, count);
    for (size_t i = 0; i < tails; i++)
        finish_packet(fabric, picks[i], end,
                      fabric->timings[fabric->links[picks[i].output].wire].latency);
    if (tails)
        drop_finished(fabric);
}
