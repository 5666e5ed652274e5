/* Switch allocation by levels, and the separable allocators of Dally and Towles, chapter 19.
 *
 * Input-first: each input picks a request, and each output picks one of the inputs that picked it.
 * Output-first, which is McKeown's iSLIP: each output picks one of all the inputs that want it, and
 * each input picks among the outputs that picked it. Further iterations match the ports that are
 * left. An arbiter's round-robin moves on only when its pick wins the first iteration, and a loser
 * of the last sits out for the winner's flit. switch_maximal.c has the other allocators. */
#include "model/fabric/flit/switch_allocate.h"

#include "model/fabric/flit/switch_request.h"
#include "model/fabric/flit/traffic_classes.h"

#include <stdlib.h>

static inline bool ranks_before(const fw_ranked *a, const fw_ranked *b) {
    size_t i = 0;
    while (i + 1 < FW_COUNT_OF(a->keys) && a->keys[i] == b->keys[i])
        i++;
    return a->keys[i] < b->keys[i];
}

static int by_keys(const void *a, const void *b) {
    return ranks_before(b, a) - ranks_before(a, b);
}

/* Most rounds have a few items, for which qsort's calls would cost more than the sorting. */
void fw_sort_ranked(fw_fabric *fabric) {
    enum { FEW = 16 };
    fw_ranked *items = fabric->ranked.items;
    if (fabric->ranked.count > FEW) {
        qsort(items, fabric->ranked.count, sizeof(fw_ranked), by_keys);
        return;
    }
    for (size_t i = 1; i < fabric->ranked.count; i++) {
        fw_ranked item = items[i];
        size_t place = i;
        for (; place > 0 && ranks_before(&item, &items[place - 1]); place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* The requests that take part in an iteration: those listed, or all if there is no list. */
static inline fw_request *nth(const fw_fabric *fabric, const uint32_t *list, size_t n) {
    return &fabric->requests.items[list ? list[n] : n];
}

/* A port's `pick` is the fewest turns that it has been offered. Under oldest-first it is instead
 * the index of its best request so far; the spare place after the last request stands for none. */
static inline const fw_request *best_at(const fw_fabric *fabric, const fw_switch_port *port) {
    return &fabric->requests.items[FW_MIN(port->pick, fabric->requests.count)];
}

static inline void offer(const fw_fabric *fabric, const fw_request *request, side at,
                         bool has_ages) {
    fw_switch_port *port = request->ports[at];
    uint32_t turns = request->turns[at];
    if (!has_ages) {
        port->pick = FW_MIN(port->pick, turns);
        return;
    }
    const fw_request *best = best_at(fabric, port);
    /* Fewer turns count as one picosecond of age, which decides only a tie. */
    bool is_better =
        (turns != FW_NONE) & (request->created - (turns < best->turns[at]) < best->created);
    port->pick ^=
        (port->pick ^ (uint32_t)(request - fabric->requests.items)) & -(uint32_t)is_better;
}

/* Whether a request's port has picked its number of turns. */
static inline bool is_picked(const fw_fabric *fabric, const fw_request *request, side at,
                             bool has_ages) {
    const fw_switch_port *port = request->ports[at];
    return request->turns[at] == (has_ages ? best_at(fabric, port)->turns[at] : port->pick);
}

/* Notes what an iteration's picks mean for a request. `is_general` is false only if there is one
 * iteration. */
static inline __attribute__((always_inline)) void settle(fw_request *request, bool is_kept,
                                                         bool is_general, side first, bool is_first,
                                                         bool is_last) {
    side second = first == IN ? OUT : IN;
    bool was_picked = request->turns[second] != FW_NONE;
    bool wins = was_picked & is_kept;
    fw_request_state lost = was_picked && is_last ? REQUEST_BEATEN : REQUEST_OPEN;
    uint8_t state = (uint8_t)(wins ? (is_first ? REQUEST_WON : REQUEST_WON_LATE) : lost);
    request->state = FW_MAX(request->state, state);
    if (is_general && state != REQUEST_OPEN)
        request->ports[first]->is_matched = true;
    if (is_general && wins)
        request->ports[second]->is_matched = true;
}

/* One iteration, in which the ports on the side `first` pick first. A port picks the oldest
 * request, if it `has_ages`, and then the one with the fewest turns; FW_NONE puts one out of the
 * running. The passes have no branch that depends on the traffic. A packet that keeps its ports is
 * alone at both, and has won already. */
static inline __attribute__((always_inline)) void iterate(fw_fabric *fabric, const uint32_t *list,
                                                          size_t count, side first, bool has_ages,
                                                          bool is_first, bool is_last) {
    side second = first == IN ? OUT : IN;
    if (has_ages)
        fabric->requests.items[fabric->requests.count] =
            (fw_request){.created = FW_NEVER, .turns = {FW_NONE, FW_NONE}};
    for (size_t n = 0; n < count; n++) {
        fw_request *request = nth(fabric, list, n);
        request->turns[first] = turns_at(fabric, first, request);
        if (has_ages)
            request->created = age_rank(fabric, request->queue);
        offer(fabric, request, first, has_ages);
    }
    for (size_t n = 0; n < count; n++) {
        fw_request *request = nth(fabric, list, n);
        request->turns[second] = turns_at(fabric, second, request) |
                                 -(uint32_t)!is_picked(fabric, request, first, has_ages);
        offer(fabric, request, second, has_ages);
    }
    for (size_t n = 0; n < count; n++) {
        fw_request *request = nth(fabric, list, n);
        bool is_kept = is_picked(fabric, request, second, has_ages);
        if (has_ages)
            is_kept &= request->created == best_at(fabric, request->ports[second])->created;
        settle(request, is_kept, list, first, is_first, is_last);
    }
    for (size_t n = 0; n < count; n++)
        nth(fabric, list, n)->ports[IN]->pick = nth(fabric, list, n)->ports[OUT]->pick = FW_NONE;
}

static inline bool is_open(const fw_request *request) {
    return request->state == REQUEST_OPEN && !request->ports[IN]->is_matched &&
           !request->ports[OUT]->is_matched;
}

static void match_separably(fw_fabric *fabric, fw_indices *open) {
    int64_t iterations = fabric->config.router.switch_iterations;
    for (int64_t made = 0; open->count; made++) {
        bool is_last = made + 1 == iterations;
        /* Two calls, so that each is compiled for its own order. */
        if (fabric->config.router.switch_allocator == FW_SWITCH_OUTPUT_FIRST)
            iterate(fabric, open->items, open->count, OUT, by_age(fabric), made == 0, is_last);
        else
            iterate(fabric, open->items, open->count, IN, by_age(fabric), made == 0, is_last);
        size_t count = is_last ? 0 : open->count;
        open->count = 0;
        for (size_t i = 0; i < count; i++)
            if (is_open(&fabric->requests.items[open->items[i]]))
                open->items[open->count++] = open->items[i];
    }
}

/* Lists in `scratch` the open requests whose levels are from `first` to `last`. */
static fw_indices *open_requests(fw_fabric *fabric, uint32_t first, uint32_t last) {
    fabric->scratch.count = 0;
    for (uint32_t i = 0; i < fabric->requests.count; i++) {
        const fw_request *request = &fabric->requests.items[i];
        if (request->level >= first && request->level <= last && is_open(request))
            FW_PUSH(fabric->arena, fabric->scratch, i);
    }
    return &fabric->scratch;
}

static void match_level(fw_fabric *fabric, uint32_t level) {
    fw_indices *open = open_requests(fabric, level, level);
    if (fabric->config.router.switch_allocator == FW_SWITCH_WAVEFRONT)
        fw_match_by_wavefront(fabric, open);
    else if (fabric->config.router.switch_allocator == FW_SWITCH_MAXIMUM_SIZE)
        fw_match_most(fabric, open);
    else
        match_separably(fabric, open);
}

/* Overdue requests are level zero. Each priority then has these levels, in this order. */
enum { HELD, ORDINARY, FROM_NODE, LEVELS_OF_PRIORITY };

static uint32_t level_of(const fw_fabric *fabric, const fw_request *request) {
    const fw_router_settings *router = &fabric->config.router;
    const fw_queue *queue = &fabric->queues[request->queue];
    if (queue->is_overdue)
        return 0;
    uint32_t first =
        1 + (has(fabric, CLASSES) ? LEVELS_OF_PRIORITY * fw_priority_rank(fabric, request) : 0);
    if (router->hold_switch && !queue->at_head &&
        fabric->queue_times[request->queue].flit_left_at == fabric->now)
        return first + HELD;
    if (router->transit_first &&
        leaves_node(fabric, fabric->inputs[port_of(fabric, request->buffer)].link))
        return first + FROM_NODE;
    return first + ORDINARY;
}

bool fw_matches_at_once(const fw_fabric *fabric) {
    const fw_router_settings *router = &fabric->config.router;
    bool has_one_level = !has(fabric, CLASSES) && !router->hold_switch && !router->transit_first;
    return has_one_level && lanes_at(fabric, OUT) == 1 && fw_is_separable(router) &&
           router->switch_iterations == 1;
}

/* Has each request's queue ask again. Each makes at most one request, which goes in a place that
 * has been read. */
__attribute__((noinline)) static void renew_requests(fw_fabric *fabric) {
    size_t count = fabric->requests.count;
    fabric->requests.count = 0;
    for (size_t i = 0; i < count; i++)
        request_again(fabric, fabric->requests.items[i].queue, true);
}

__attribute__((noinline)) static void match_by_levels(fw_fabric *fabric) {
    fw_request *requests = fabric->requests.items;
    size_t count = fabric->requests.count;
    uint64_t levels = 0;
    for (size_t i = 0; i < count; i++) {
        requests[i].level = (uint8_t)level_of(fabric, &requests[i]);
        levels |= UINT64_C(1) << requests[i].level;
    }
    for (uint32_t chosen_to = 0; levels; levels &= levels - 1) {
        uint32_t level = (uint32_t)__builtin_ctzll(levels);
        if (has(fabric, CLASSES) && level > chosen_to) {
            chosen_to = level + (LEVELS_OF_PRIORITY - 1) - (level - 1) % LEVELS_OF_PRIORITY;
            fw_keep_next_classes(fabric, open_requests(fabric, level, chosen_to));
        }
        match_level(fabric, level);
    }
    for (size_t i = 0; i < count; i++)
        requests[i].ports[IN]->is_matched = requests[i].ports[OUT]->is_matched = false;
}

void fw_match_requests(fw_fabric *restrict fabric) {
    if (fabric->has_stale_requests)
        renew_requests(fabric);
    fabric->has_stale_requests = false;
    if (!can_contend(fabric))
        return;
    size_t count = fabric->requests.count;
    int64_t allocator = fabric->config.router.switch_allocator;
    bool is_plain = !has(fabric, OTHER_MATCHING);
    if (count == 1 && (is_plain || fw_is_separable(&fabric->config.router)))
        fabric->requests.items->state = FW_MAX(fabric->requests.items->state, REQUEST_WON);
    else if (!(is_plain || fabric->matches_at_once) || fabric->overdue)
        match_by_levels(fabric);
    else if (!is_plain && allocator == FW_SWITCH_OUTPUT_FIRST)
        iterate(fabric, NULL, count, OUT, by_age(fabric), true, true);
    else if (by_age(fabric))
        iterate(fabric, NULL, count, IN, true, true, true);
    else
        iterate(fabric, NULL, count, IN, false, true, true);
}
