/* Separable switch allocation and traversal for a block of routers, a vector of slots at a time.
 * passes_portable.c and passes_avx2.c each compile it for their own instruction set.
 *
 * Requests offer their keys to the arbiters on one side. Those whose keys are kept offer keys to
 * the other side, and those that are kept there too have won. Only the test for a vector with no
 * request is a branch that depends on the traffic. Each pass either reads the arbiters or writes
 * them, because a load that may depend on a recent store stalls the processor. */
#ifndef FW_FABRIC_FLIT_LOCKSTEP_PASSES_H
#define FW_FABRIC_FLIT_LOCKSTEP_PASSES_H

#include "model/fabric/flit/lockstep/lanes.h"
#include "model/fabric/flit/lockstep/state.h"

#define SIDE_FIELD(slots, field, at) (FIELD(slots, field) + (size_t)(at)*TILE)

#define PASS static inline __attribute__((always_inline))

/* Overdue requests are allocated first, and the others then among the ports that are left. */
typedef enum { ONLY_LEVEL, OVERDUE_LEVEL, LATER_LEVEL } level;

/* The ports on one side. It is a copy, which the compiler can keep in registers. */
typedef struct {
    side at;
    uint32_t *arbiters;
    uint32_t name_bits, name_mask, stamp;
} stage;

static inline stage stage_at(const fw_lockstep *step, side at) {
    return (stage){.at = at,
                   .arbiters = step->arbiters[at],
                   .name_bits = step->name_bits,
                   .name_mask = step->name_masks[at],
                   .stamp = step->stamp};
}

static inline lanes last_winners(stage s, const uint32_t *ports) {
    return gather(s.arbiters, ports) & s.name_mask;
}

/* A key, but for its lowest field. Names have ones in their gaps, which stop a borrow. */
static inline lanes rank(stage s, lanes names, lanes last) {
    return ((names - last) & s.name_mask) << s.name_bits | s.stamp;
}

/* Which of some requests have the key that their arbiter has kept. Zero is no request. */
static inline lanes are_picked(stage s, const uint32_t *ports, const fw_requests *r) {
    lanes keys = load(r->keys);
    return equal(gather(s.arbiters, ports), keys) & ~is_zero(keys);
}

/* Which slots take part in a level. An input that has an overdue queue holds back all its others,
 * and an output that has been offered a key in this cycle has a winner or sits out. */
PASS lanes take_part(const fw_lockstep *step, const uint32_t *slots, level among) {
    if (among == ONLY_LEVEL)
        return ~(lanes){0};
    lanes notes = load(FIELD(slots, notes));
    if (among == OVERDUE_LEVEL)
        return ~is_zero(notes & NOTE_OVERDUE);
    lanes outputs = gather(step->arbiters[OUT], SIDE_FIELD(slots, ports, OUT));
    return is_zero(notes & (NOTE_OVERDUE | NOTE_HELD_BACK)) & (lanes)(outputs < step->stamp);
}

/* Lists the vectors in which some slot has a flit and a credit, and returns the list's end. Their
 * keys leave the last winner as it is, because a pick at the first side may yet lose. */
PASS fw_requests *request(const fw_lockstep *step, const fw_router_block *block, stage first,
                          level among) {
    fw_tile *tiles = block->tiles.items;
    const uint32_t *ready = step->counts[READY_FLITS];
    const uint32_t *credits = step->counts[CREDITS];
    fw_requests *r = step->requests;
    for (size_t slot = 0, count = block->count; slot < count; slot += WIDTH) {
        uint32_t *slots = (uint32_t *)&tiles[slot / TILE] + slot % TILE / WIDTH * WIDTH;
        lanes sent = load(FIELD(slots, sent));
        lanes asks = exceeds(gather(ready, FIELD(slots, needs[READY_FLITS])), sent) &
                     exceeds(gather(credits, FIELD(slots, needs[CREDITS])), sent) &
                     take_part(step, slots, among);
        if (!bits_of(asks))
            continue;
        lanes last = last_winners(first, SIDE_FIELD(slots, ports, first.at));
        lanes names = load(SIDE_FIELD(slots, names, first.at));
        store(r->keys, (rank(first, names, last) | last) & asks);
        r->slots = slots;
        r++->first_slot = (uint32_t)slot;
    }
    return r;
}

PASS void offer(const fw_requests *r, const fw_requests *end, stage s) {
    for (; r < end; r++) {
        const uint32_t *ports = SIDE_FIELD(r->slots, ports, s.at);
#pragma GCC unroll 8
        for (size_t lane = 0; lane < WIDTH; lane++)
            s.arbiters[ports[lane]] = FW_MAX(s.arbiters[ports[lane]], r->keys[lane]);
    }
}

/* Gives the first side's picks their keys for the second. The key that is kept there wins, so each
 * names its own request as the last winner. */
PASS void pass_on(fw_requests *r, const fw_requests *end, stage first, stage second) {
    for (; r < end; r++) {
        lanes picked = are_picked(first, SIDE_FIELD(r->slots, ports, first.at), r);
        lanes last = last_winners(second, SIDE_FIELD(r->slots, ports, second.at));
        lanes names = load(SIDE_FIELD(r->slots, names, second.at));
        store(r->keys, (rank(second, names, last) | (names & second.name_mask)) & picked);
    }
}

/* Room for a count from each lane of some vectors, in the list of the usual delivery. */
static inline uint32_t *append_due(fw_fabric *fabric, count_kind kind, size_t vectors) {
    fw_indices *due = due_after(fabric->lockstep, fabric->lockstep->usual[kind]);
    due->count += vectors * WIDTH;
    while (due->count > due->capacity)
        due->items = fw_grow(fabric->arena, due->items, &due->capacity, sizeof(uint32_t));
    return due->items + due->count - vectors * WIDTH;
}

/* Moves the winners' flits, and sends them and their credits if they take the usual time. Leaves in
 * place of each key the winner's port at the first side, or a spare one. */
PASS void traverse(fw_fabric *fabric, const fw_requests *end, stage first, stage second) {
    const fw_lockstep *step = fabric->lockstep;
    fw_requests *r = step->requests;
    fw_winners *all_winners = step->winners;
    uint32_t *flits = append_due(fabric, READY_FLITS, (size_t)(end - r));
    uint32_t *credits = append_due(fabric, CREDITS, (size_t)(end - r));
    const lanes no_flits = load(step->spare[READY_FLITS]);
    const lanes no_credits = load(step->spare[CREDITS]);
    const lanes no_ports = lane_numbers() + step->spare_port;
    const lanes first_host_link = (lanes){0} + fabric->net.first_injection;
    lanes hops = {0};
    for (; r < end; r++, flits += WIDTH, credits += WIDTH) {
        size_t slot = r->first_slot;
        uint32_t *slots = r->slots;
        lanes won = are_picked(second, SIDE_FIELD(slots, ports, second.at), r);
        lanes sent = load(FIELD(slots, sent)) - won;
        lanes notes = load(FIELD(slots, notes));
        lanes usual_flits = is_zero(notes & NOTE_DELIVERY(READY_FLITS));
        lanes usual_credits = is_zero(notes & NOTE_DELIVERY(CREDITS));
        lanes bodies = won & is_zero(notes & (NOTE_DELIVERY(READY_FLITS) | NOTE_HEAD));
        store(FIELD(slots, sent), sent);
        store(flits, choose(bodies, load(FIELD(slots, raises[READY_FLITS])), no_flits));
        store(credits,
              choose(won & usual_credits, load(FIELD(slots, raises[CREDITS])), no_credits));
        store(r->keys, choose(won, load(SIDE_FIELD(slots, ports, first.at)), no_ports));
        hops -= won & exceeds(first_host_link, load(FIELD(slots, ports[OUT])));
        fw_winners *winners = &all_winners[slot / 64];
        winners->unusual[READY_FLITS] |= bits_of(won & ~usual_flits) << slot % 64;
        winners->unusual[CREDITS] |= bits_of(won & ~usual_credits) << slot % 64;
        winners->noted |= bits_of(won & ~is_zero(notes & (NOTE_HEAD | NOTE_OVERDUE))) << slot % 64;
        winners->tails |= bits_of(won & equal(sent, load(FIELD(slots, left)))) << slot % 64;
    }
    for (size_t lane = 0; lane < WIDTH; lane++)
        fabric->flit_hops += hops[lane];
}

/* Tells the first side's arbiters who won. A name has no bit as high as a stamp. */
PASS void take_turns(const fw_requests *r, const fw_requests *end, stage first, level among) {
    uint32_t stamp = among == OVERDUE_LEVEL ? first.stamp : 0;
    for (; r < end; r++) {
        const uint32_t *names = SIDE_FIELD(r->slots, names, first.at);
#pragma GCC unroll 8
        for (size_t lane = 0; lane < WIDTH; lane++)
            first.arbiters[r->keys[lane]] = names[lane] | stamp;
    }
}

PASS bool allocate(fw_fabric *fabric, const fw_router_block *block, side first_side, level among) {
    const fw_lockstep *step = fabric->lockstep;
    stage first = stage_at(step, first_side);
    stage second = stage_at(step, first_side == IN ? OUT : IN);
    fw_requests *requests = step->requests;
    const fw_requests *end = request(step, block, first, among);
    if (end == requests)
        return false;
    offer(requests, end, first);
    pass_on(requests, end, first, second);
    offer(requests, end, second);
    traverse(fabric, end, first, second);
    take_turns(requests, end, first, among);
    return true;
}

/* The calls with constants are each compiled for their own case. */
static inline bool make_passes(fw_fabric *fabric, const fw_router_block *block) {
    side first = fabric->lockstep->first_side;
    if (!block->overdue)
        return first == IN ? allocate(fabric, block, IN, ONLY_LEVEL)
                           : allocate(fabric, block, OUT, ONLY_LEVEL);
    bool has_winners = false;
    for (level among = OVERDUE_LEVEL; among <= LATER_LEVEL; among++)
        has_winners |= allocate(fabric, block, first, among);
    return has_winners;
}

#endif
