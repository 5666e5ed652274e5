/* One cycle of lockstep: flits and credits arrive, the passes (passes.h) move the next ones, and
 * what they leave is finished here, one winner at a time. */
#include "model/fabric/flit/forward.h"
#include "model/fabric/flit/lockstep/state.h"
#include "model/fabric/flit/starvation.h"
#include "model/fabric/flit/switch_request.h"

/* So few slots leave many lanes of the widest vectors empty. */
enum { FEW_SLOTS = 12 };

void fw_lockstep_watch(fw_fabric *fabric, uint32_t vc) {
    uint32_t output = port_of(fabric, vc);
    bool has_events = timing_of(fabric, output)->is_cut && output < fabric->net.first_ejection;
    if (!has_events)
        FW_PUSH(fabric->arena, fabric->lockstep->watched, vc);
}

fw_time fw_lockstep_next_time(const fw_lockstep *step) {
    uint64_t next = FW_MAX(step->next, step->number + 1);
    return next <= step->quiet_from ? (fw_time)next * step->length : FW_NEVER;
}

static inline void raise_counts(uint32_t *counts, fw_indices *due) {
    const uint32_t *places = due->items;
#pragma GCC unroll 4
    for (size_t i = 0, count = due->count; i < count; i++)
        counts[places[i]]++;
    due->count = 0;
}

/* Gives the memory of a list that has been emptied to the one that is filled next. Fewer lists then
 * grow large, and they stay in the cache. */
static inline void hand_on_list(fw_indices *emptied, fw_indices *next) {
    if (next->count)
        return;
    fw_indices unused = *next;
    *next = *emptied;
    *emptied = unused;
}

void fw_lockstep_advance(fw_fabric *fabric) {
    fw_lockstep *step = fabric->lockstep;
    assert(fabric->now % step->length == 0);
    step->number = (uint64_t)(fabric->now / step->length);
    for (count_kind kind = READY_FLITS; kind < COUNT_KINDS; kind++) {
        raise_counts(step->counts[kind], due_after(step, kind));
        hand_on_list(due_after(step, kind), due_after(step, step->usual[kind]));
    }
    size_t watched = step->watched.count;
    step->watched.count = 0;
    for (size_t i = 0; i < watched; i++) {
        uint32_t vc = step->watched.items[i];
        if (fabric->vcs[vc].credits >= fabric->vcs[vc].wake_at)
            fw_calendar_post(&fabric->calendar, fabric->now, EVENT_ROOM, vc);
        else
            step->watched.items[step->watched.count++] = vc;
    }
}

/* Whether a slot has moved a head towards a router, whose arrival is an event and not a count. */
static inline bool sends_head(const fw_fabric *fabric, const uint32_t *place) {
    return *FIELD(place, notes) & NOTE_HEAD &&
           *FIELD(place, ports[OUT]) < fabric->net.first_ejection;
}

/* Sends a flit, or its credit, that does not take the usual time. Here and below, the flit has left
 * its router at `left`. */
static inline void send_unusual(fw_fabric *fabric, const uint32_t *place, count_kind kind,
                                fw_time left) {
    uint32_t delivery = (*FIELD(place, notes) & NOTE_DELIVERY(kind)) >> kind * DELIVERY_BITS;
    fw_indices *due = due_after(fabric->lockstep, delivery);
    if (kind == READY_FLITS && sends_head(fabric, place))
        return;
    if (delivery != BY_MAIL)
        FW_PUSH(fabric->arena, *due, FIELD(place, raises)[kind * TILE]);
    else if (kind == READY_FLITS)
        send_flit(fabric, fabric->queues[queue_in(place)].out, left, left);
    else
        send_credit(fabric, queue_in(place), left);
}

__attribute__((noinline)) static void end_overdue(fw_fabric *fabric, uint32_t queue) {
    fw_request request = request_of(fabric, queue);
    fw_end_overdue(fabric, &request);
    fw_lockstep_note_overdue(fabric, port_of(fabric, queue));
}

static inline void noted_flit_went(fw_fabric *fabric, uint32_t *place, fw_time left) {
    fw_queue *queue = &fabric->queues[queue_in(place)];
    if (sends_head(fabric, place))
        send_head_flit(fabric, queue, left, left);
    queue->at_head = false;
    *FIELD(place, notes) &= ~NOTE_HEAD;
    if (*FIELD(place, notes) & NOTE_OVERDUE)
        end_overdue(fabric, queue_in(place));
}

static inline void tail_went(fw_fabric *fabric, fw_router_block *block, size_t slot, fw_time left) {
    uint32_t *place = place_of(block, slot);
    uint32_t queue = queue_in(place);
    settle(fabric, &fabric->queues[queue], place);
    *FIELD(place, sent) = EMPTY_SLOT;
    send_tail(fabric, queue, *FIELD(place, ports[OUT]), left, left);
    FW_PUSH(fabric->arena, block->holes, (uint32_t)slot);
}

static inline size_t lowest_slot(size_t first, uint64_t bits) {
    return first + (uint32_t)__builtin_ctzll(bits);
}

static void finish_winners(fw_fabric *restrict fabric, fw_router_block *block) {
    fw_winners *winners = fabric->lockstep->winners;
    fw_time left = fabric->now + fabric->lockstep->length;
    for (size_t first = 0; first < block->count; first += 64, winners++) {
        for (uint64_t bits = winners->unusual[READY_FLITS]; bits; bits &= bits - 1)
            send_unusual(fabric, place_of(block, lowest_slot(first, bits)), READY_FLITS, left);
        for (uint64_t bits = winners->unusual[CREDITS]; bits; bits &= bits - 1)
            send_unusual(fabric, place_of(block, lowest_slot(first, bits)), CREDITS, left);
        for (uint64_t bits = winners->noted; bits; bits &= bits - 1)
            noted_flit_went(fabric, place_of(block, lowest_slot(first, bits)), left);
        for (uint64_t bits = winners->tails; bits; bits &= bits - 1)
            tail_went(fabric, block, lowest_slot(first, bits), left);
        *winners = (fw_winners){0};
    }
}

static void make_room(fw_arena *arena, fw_lockstep *step, size_t tiles) {
    fw_release(arena, step->requests);
    fw_release(arena, step->winners);
    step->room = tiles;
    step->requests = FW_NEW(arena, fw_requests, 2 * tiles); /* a vector may be half a tile */
    step->winners = FW_NEW(arena, fw_winners, tiles * TILE / 64 + 1);
}

/* An arbiter that is not in use is cleared when a slot is filled that uses it. */
static void clear_stamps(const fw_lockstep *step, const fw_router_block *block) {
    for (side at = IN; at < SIDES; at++)
        for (uint32_t slot = 0; slot < block->count; slot++)
            step->arbiters[at][block->tiles.items[slot / TILE].ports[at][slot % TILE]] &=
                step->name_masks[at];
}

static void move_block(fw_fabric *fabric, fw_router_block *block) {
    fw_lockstep *step = fabric->lockstep;
    if (block->holes.count)
        fw_lockstep_pack(fabric, block);
    if (step->room < block->tiles.count)
        make_room(fabric->arena, step, block->tiles.capacity);
    if (step->stamp == first_stamp(step))
        clear_stamps(step, block);
    if (!(block->count <= FEW_SLOTS ? fw_portable_passes : step->widest_passes)(fabric, block))
        return;
    step->next = step->number + 1;
    step->quiet_from = step->number + step->longest;
    fabric->busy_until = fabric->now + step->length;
    finish_winners(fabric, block);
}

static bool has_any_due(const fw_lockstep *step, uint32_t cycles_on) {
    return due_after(step, cycles_on * COUNT_KINDS + READY_FLITS)->count ||
           due_after(step, cycles_on * COUNT_KINDS + CREDITS)->count;
}

void fw_lockstep_move(fw_fabric *fabric) {
    fw_lockstep *step = fabric->lockstep;
    step->stamp = (step->stamp == step->last_stamp ? 0 : step->stamp) + first_stamp(step);
    for (fw_router_block *block = step->blocks; block < step->blocks + step->block_count; block++)
        if (block->count)
            move_block(fabric, block);
    /* If no flit moved, none will until something arrives, which on long links may be far off. */
    if (step->next <= step->number) {
        step->next = step->number + 1;
        while (step->next <= step->quiet_from &&
               !has_any_due(step, (uint32_t)(step->next - step->number)))
            step->next++;
    }
}
