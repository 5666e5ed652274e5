/* Fills routing tables by breadth-first searches from the targets, against the links. Each of 64
 * searches is one bit of a word, so they all cross a link in one operation.
 *
 * A packet that has just gone down may go up only by a turn. Under `up-down` there are no turns, so
 * a router is reached once for rising packets and once for descending ones. Under `shortest-path`
 * it is reached once, and the arrivals at one distance spread in order of their turns, so the first
 * to reach a router has the fewest. A descending packet needs as many if such a path starts
 * downwards, and otherwise one more. */
#include "topologies/tables/search.h"

#include "model/base/meter.h"

#include <string.h>

enum { AT_ONCE = 64 };

/* Some searches' arrival at a router. */
typedef struct {
    uint32_t router, turns;
    uint64_t targets[2]; /* by FW_DESCENDING: those that a packet reaches from here with `turns` */
} arrival;

typedef FW_VECTOR(arrival) arrivals;

typedef struct {
    fw_arena *arena;
    const fw_route_tables *tables;
    /* The routers that have a link to a router. Those whose link leads up start in `senders` at
     * first_in[2 * router], and those whose link leads down follow. */
    uint32_t *first_in;
    uint16_t *senders;
    fw_table_entry *rows[AT_ONCE];
    /* Each has two sets of targets for every router. `seen` is by FW_DESCENDING, and `offered` by
     * whether the first link leads down. */
    uint64_t (*seen)[2], (*offered)[2];
    uint32_t *touched, touched_count; /* the routers that have offers */
    arrivals front, next;             /* at one distance and the next, in order of their turns */
    uint64_t pairs; /* of a target and a router with nodes that is known to reach it */
    fw_search_summary summary;
} search;

static void list_senders(search *s, const fw_net *net) {
    const uint16_t *neighbours = s->tables->neighbours;
    s->first_in = FW_NEW(s->arena, uint32_t, 2 * net->routers + 2);
    s->senders = FW_NEW(s->arena, uint16_t, net->first_injection);
    for (uint32_t link = 0; link < net->first_injection; link++)
        s->first_in[neighbours[link] + 2] += net->links[link].type != FW_NONE;
    for (uint32_t i = 0; i < 2 * net->routers; i++)
        s->first_in[i + 2] += s->first_in[i + 1];
    for (uint32_t link = 0; link < net->first_injection; link++)
        if (net->links[link].type != FW_NONE)
            s->senders[s->first_in[neighbours[link] + 1]++] = (uint16_t)net->links[link].from;
}

/* Offers some targets to the routers whose link to `router` leads up, or down. */
static void offer(search *s, uint32_t router, uint32_t down, uint64_t targets) {
    if (!targets)
        return;
    uint32_t count = s->touched_count;
    const uint16_t *end = s->senders + s->first_in[2 * router + down + 1];
    for (const uint16_t *in = s->senders + s->first_in[2 * router + down]; in < end; in++) {
        uint64_t *offered = s->offered[*in];
        s->touched[count] = *in;
        count += !(offered[0] | offered[1]);
        offered[down] |= targets;
    }
    s->touched_count = count;
}

static void write_entries(search *s, const arrival *a, uint32_t links) {
    if (s->tables->is_up_down) {
        for (uint32_t down = 0; down < 2; down++)
            for (uint64_t left = a->targets[down]; left; left &= left - 1)
                s->rows[__builtin_ctzll(left)][a->router].cost[down] = (uint16_t)links;
        return;
    }
    for (uint64_t left = a->targets[0]; left; left &= left - 1) {
        int target = __builtin_ctzll(left);
        s->rows[target][a->router] = (fw_table_entry){
            .cost = {(uint16_t)a->turns, (uint16_t)(a->turns + (~a->targets[1] >> target & 1))},
            .links = (uint16_t)links};
    }
}

static void arrive(search *s, arrival a, uint32_t links) {
    write_entries(s, &a, links);
    s->seen[a.router][0] |= a.targets[0];
    s->seen[a.router][1] |= a.targets[s->tables->is_up_down];
    FW_PUSH(s->arena, s->next, a);
    if (a.targets[0] && s->tables->rows[a.router]) {
        s->pairs += (uint64_t)__builtin_popcountll(a.targets[0]);
        s->summary.most_links = FW_MAX(s->summary.most_links, links);
        s->summary.most_turns = FW_MAX(s->summary.most_turns, a.turns);
    }
}

/* Turns the offers of targets that are new to their routers into arrivals. */
static void take_offers(search *s, uint32_t links, uint32_t turns) {
    for (uint32_t i = 0; i < s->touched_count; i++) {
        uint32_t router = s->touched[i];
        uint64_t *offered = s->offered[router];
        arrival a = {.router = router,
                     .turns = turns,
                     .targets = {(offered[0] | offered[1]) & ~s->seen[router][0],
                                 offered[1] & ~s->seen[router][1]}};
        offered[0] = offered[1] = 0;
        if (a.targets[0] | a.targets[1])
            arrive(s, a, links);
    }
    s->touched_count = 0;
}

/* Takes the searches one link further. */
static void spread(search *s, uint32_t links) {
    const arrival *a = s->front.items;
    const arrival *end = a + s->front.count;
    const arrival *turning = s->tables->is_up_down ? end : a;
    for (uint32_t turns = a->turns; a < end || turning < end; turns++) {
        for (; turning < end && turning->turns < turns; turning++)
            offer(s, turning->router, 1, turning->targets[0] & ~turning->targets[1]);
        for (; a < end && a->turns == turns; a++) {
            offer(s, a->router, 0, a->targets[0]);
            offer(s, a->router, 1, a->targets[1]);
        }
        take_offers(s, links, turns);
    }
}

static void search_from(search *s, uint32_t routers, const uint32_t *targets, size_t count) {
    memset(s->seen, 0, routers * sizeof *s->seen);
    for (size_t i = 0; i < count; i++) {
        s->rows[i] = memset(s->tables->rows[targets[i]], 0xff, routers * sizeof(fw_table_entry));
        uint64_t bit = UINT64_C(1) << i;
        arrive(s, (arrival){.router = targets[i], .targets = {bit, bit}}, 0);
    }
    for (uint32_t links = 1; s->next.count; links++) {
        arrivals spent = s->front;
        s->front = s->next;
        s->next = spent;
        s->next.count = 0;
        spread(s, links);
    }
}

fw_search_summary fw_fill_rows(fw_arena *arena, const fw_net *net, fw_route_tables *tables) {
    search s = {.arena = arena,
                .tables = tables,
                .seen = fw_alloc(arena, net->routers, sizeof *s.seen),
                .offered = fw_alloc(arena, net->routers, sizeof *s.offered),
                .touched = FW_NEW(arena, uint32_t, net->routers + 1)};
    list_senders(&s, net);
    fw_indices targets = {0};
    uint64_t *in_plane = FW_NEW(arena, uint64_t, net->planes);
    uint64_t pairs = 0;
    for (uint32_t router = 0; router < net->routers; router++) {
        if (!tables->rows[router])
            continue;
        FW_PUSH(arena, targets, router);
        pairs += 2 * in_plane[fw_net_plane_of(net, router)]++ + 1;
    }
    FW_SPAN(span, arena, .activity = "routing tables", .total = (double)targets.count);
    for (size_t i = 0; i < targets.count; i += AT_ONCE) {
        fw_span_reach(span, (double)i);
        search_from(&s, net->routers, targets.items + i, FW_MIN(targets.count - i, AT_ONCE));
    }
    fw_release(arena, s.front.items);
    fw_release(arena, s.next.items);
    fw_release(arena, s.senders);
    s.summary.joins_all = s.pairs == pairs;
    return s.summary;
}
