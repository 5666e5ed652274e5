/* The proof that a routing is free of deadlock, on its channel dependency graph.
 *
 * A routing is safe if its channels' dependencies have no cycle: Dally and Seitz, "Deadlock-Free
 * Message Routing in Multiprocessor Interconnection Networks". One with adaptive channels is safe
 * if that holds of the others, counting dependencies that pass through adaptive ones: Duato, "A New
 * Theory of Deadlock-Free Adaptive Routing in Wormhole Networks".
 *
 * A channel here is a class of a link's virtual channels, numbered link * classes + class. Each has
 * a row of bits: for the channels out of the next router that a packet in it may ask for or, for
 * Duato's condition, for the destinations whose packets may be in it. */
#include "analysis/network/deadlock.h"

#include "analysis/network/cycle.h"

enum { MOST_WORDS = 1 << 26, MOST_VERTICES = 1 << 28 };
/* One destination in so many is tried first, as a few routes often close a cycle. */
enum { TRIED_FIRST = 16 };

typedef struct {
    fw_arena *arena;
    fw_walk walk;
    bool duato;
    uint32_t classes, masks[FW_MOST_VIRTUAL_CHANNELS];
    uint32_t channels;
    uint64_t *rows;
    size_t *first_word; /* by link: where its rows start */
    /* For routings with detours, by leg. `starts` has a row for each router, of the channels that
     * the leg may start with. `precedes` says of each channel whether the leg may start after it.
     * Any leg is joined to any next one, so the proof holds however intermediate routers are
     * chosen. */
    uint64_t *starts[FW_UNDECIDED_LEG];
    bool *precedes[FW_UNDECIDED_LEG];
    size_t *first_start;
    FW_VECTOR(uint64_t) asked; /* a row for each stop of the walk */
    fw_indices first_asked;
} prover;

static size_t words_at(const prover *p, uint32_t router) {
    const uint32_t *first = p->walk.routed.net->first_port + router;
    return ((p->duato ? p->walk.destinations.count : (size_t)(first[1] - first[0]) * p->classes) +
            63) /
           64;
}

static size_t row_words(const prover *p, uint32_t link) {
    return (p->first_word[link + 1] - p->first_word[link]) / p->classes;
}

static uint64_t *row_of(const prover *p, uint32_t link, uint32_t class_index, size_t words) {
    return p->rows + p->first_word[link] + class_index * words;
}

static void set_bit(uint64_t *row, size_t bit) {
    row[bit / 64] |= UINT64_C(1) << bit % 64;
}

static void add_row(uint64_t *row, const uint64_t *more, size_t words) {
    for (size_t i = 0; i < words; i++)
        row[i] |= more[i];
}

/* Splits the classes until every mask of the walk is made of whole ones. Says whether it had to. */
static bool refine_classes(prover *p) {
    uint32_t before = p->classes;
    for (size_t i = 0; i < p->walk.steps.count; i++) {
        uint32_t mask = p->walk.steps.items[i].virtual_channels;
        for (uint32_t c = 0; c < p->classes; c++) {
            if (!(p->masks[c] & mask) || !(p->masks[c] & ~mask))
                continue;
            p->masks[p->classes++] = p->masks[c] & ~mask;
            p->masks[c] &= mask;
        }
    }
    return p->classes != before;
}

/* Allocates the rows of bits. Returns false if they would take too much memory. */
static bool make_rows(prover *p) {
    const fw_net *net = p->walk.routed.net;
    size_t channels = (size_t)net->first_injection * p->classes;
    p->first_word = FW_NEW(p->arena, size_t, net->first_injection + 1);
    p->first_start = FW_NEW(p->arena, size_t, net->routers + 1);
    for (uint32_t link = 0; link < net->first_injection; link++)
        p->first_word[link + 1] =
            p->first_word[link] +
            (net->links[link].type == FW_NONE ? 0 : p->classes * words_at(p, net->links[link].to));
    for (uint32_t router = 0; router < net->routers; router++)
        p->first_start[router + 1] = p->first_start[router] + words_at(p, router);
    if (p->first_word[net->first_injection] > MOST_WORDS ||
        channels + (p->duato ? net->routers * p->walk.destinations.count : 0) > MOST_VERTICES)
        return false;
    p->channels = (uint32_t)channels;
    p->rows = FW_NEW(p->arena, uint64_t, p->first_word[net->first_injection]);
    for (size_t leg = 0; leg < FW_COUNT_OF(p->starts); leg++) {
        p->starts[leg] = FW_NEW(p->arena, uint64_t, p->first_start[net->routers]);
        p->precedes[leg] = FW_NEW(p->arena, bool, channels);
    }
    return true;
}

static void list_asked(prover *p) {
    const fw_walk *walk = &p->walk;
    p->asked.count = p->first_asked.count = 0;
    for (const fw_stop *stop = walk->stops.items; stop < walk->stops.items + walk->stops.count;
         stop++) {
        size_t first = p->asked.count;
        FW_PUSH(p->arena, p->first_asked, (uint32_t)first);
        for (size_t words = words_at(p, stop->router); words; words--)
            FW_PUSH(p->arena, p->asked, 0);
        for (uint32_t i = stop->first_step; i < stop->end_step; i++) {
            const fw_step *step = &walk->steps.items[i];
            size_t port = step->link - walk->routed.net->first_port[stop->router];
            for (uint32_t c = 0; c < p->classes; c++)
                if (step->virtual_channels & p->masks[c])
                    set_bit(p->asked.items + first, port * p->classes + c);
        }
    }
    FW_PUSH(p->arena, p->first_asked, (uint32_t)p->asked.count);
}

static void add_dependencies(prover *p, fw_leg leg) {
    const fw_walk *walk = &p->walk;
    list_asked(p);
    const uint32_t *first = p->first_asked.items;
    for (size_t i = 0; i < walk->steps.count; i++) {
        const fw_step *step = &walk->steps.items[i];
        const fw_stop *next = &walk->stops.items[step->next];
        size_t words = first[step->next + 1] - first[step->next];
        for (uint32_t c = 0; c < p->classes; c++) {
            if (!(step->virtual_channels & p->masks[c]))
                continue;
            add_row(row_of(p, step->link, c, words), p->asked.items + first[step->next], words);
            if (leg == FW_DETOUR_LEG && next->first_step == next->end_step)
                p->precedes[FW_LAST_LEG][step->link * p->classes + c] = true;
            if (leg == FW_UNDECIDED_LEG && walk->routed.routing->progressive &&
                i < walk->stops.items[walk->homes.count - 1].end_step)
                p->precedes[FW_DETOUR_LEG][step->link * p->classes + c] = true;
        }
    }
    for (size_t i = 0;
         leg < FW_UNDECIDED_LEG && walk->routed.routing->detour && i < walk->homes.count; i++)
        add_row(p->starts[leg] + p->first_start[walk->homes.items[i]], p->asked.items + first[i],
                first[i + 1] - first[i]);
}

static void add_users(prover *p, size_t destination) {
    const fw_step *steps = p->walk.steps.items;
    size_t words = words_at(p, 0);
    for (size_t i = 0; i < p->walk.steps.count; i++)
        for (uint32_t c = 0; !steps[i].adaptive && c < p->classes; c++)
            if (steps[i].virtual_channels & p->masks[c])
                set_bit(row_of(p, steps[i].link, c, words), destination);
}

/* Adds to the rows the dependencies of the routes to `count` destinations, which are spread over
 * the network if they are not all. It starts again whenever the classes are split, which seldom
 * happens after the first walk. Returns false if a route fails to arrive or the network is too
 * large. */
static bool fill_rows(prover *p, size_t count) {
    const fw_indices *destinations = &p->walk.destinations;
    size_t legs = fw_legs_of(&p->walk.routed);
    FW_SPAN(span, p->arena, .activity = "deadlock proof", .total = (double)(count * legs));
    for (size_t i = 0; i < count * legs;) {
        fw_span_reach(span, (double)i);
        size_t index = fw_sampled(i / legs, count, destinations->count);
        if (!fw_walk_to(&p->walk, destinations->items[index], (fw_leg)(i % legs)) ||
            (i == 0 && (double)(destinations->count * legs) > fw_walks_affordable(&p->walk)))
            return false;
        if (refine_classes(p) || !p->rows) {
            if (!make_rows(p))
                return false;
            i = 0;
            continue;
        }
        if (p->duato)
            add_users(p, index);
        else
            add_dependencies(p,
                             i % legs == FW_LOCAL_DETOUR_LEG ? FW_DETOUR_LEG : (fw_leg)(i % legs));
        i++;
    }
    return true;
}

/* For Duato's condition, a vertex beyond the channels is a packet at a router. */
static uint32_t packet_vertex(const prover *p, size_t destination, uint32_t router) {
    return p->channels + (uint32_t)destination * p->walk.routed.net->routers + router;
}

static void after_packet(const prover *p, uint32_t packet, fw_arena *arena, fw_indices *out) {
    const fw_routed_net *routed = &p->walk.routed;
    const fw_net *net = routed->net;
    uint32_t node = p->walk.destinations.items[packet / net->routers];
    fw_position at = {.router = packet % net->routers,
                      .target = fw_net_router_of(net, node),
                      .state = 0,
                      .virtual_channels = routed->virtual_channels,
                      .destination = node};
    fw_hop hops[FW_MOST_HOPS];
    uint32_t count = at.router == at.target ? 0 : routed->routing->route(net, at, hops);
    for (const fw_hop *hop = hops; hop < hops + count; hop++) {
        uint32_t link = net->first_port[at.router] + hop->port;
        if (hop->adaptive)
            FW_PUSH(arena, *out, packet_vertex(p, packet / net->routers, net->links[link].to));
        for (uint32_t c = 0; !hop->adaptive && c < p->classes; c++)
            if (hop->virtual_channels & p->masks[c])
                FW_PUSH(arena, *out, link * p->classes + c);
    }
}

static void successors(const void *self, uint32_t vertex, fw_arena *arena, fw_indices *out) {
    const prover *p = self;
    const fw_net *net = p->walk.routed.net;
    if (vertex >= p->channels) {
        after_packet(p, vertex - p->channels, arena, out);
        return;
    }
    uint32_t link = vertex / p->classes;
    uint32_t router = net->links[link].to;
    size_t words = row_words(p, link);
    const uint64_t *row = row_of(p, link, vertex % p->classes, words);
    for (uint32_t i = 0; i < words; i++) {
        uint64_t bits = row[i];
        for (size_t leg = 0; leg < FW_COUNT_OF(p->starts); leg++)
            bits |= p->precedes[leg][vertex] ? p->starts[leg][p->first_start[router] + i] : 0;
        for (; bits; bits &= bits - 1) {
            uint32_t bit = 64 * i + (uint32_t)__builtin_ctzll(bits);
            FW_PUSH(arena, *out,
                    p->duato ? packet_vertex(p, bit, router)
                             : net->first_port[router] * p->classes + bit);
        }
    }
}

static fw_indices find_cycle(const prover *p) {
    uint32_t vertices = packet_vertex(p, p->duato ? p->walk.destinations.count : 0, 0);
    return fw_find_cycle(p->arena, &(fw_digraph){.vertices = vertices,
                                                 .roots = p->channels,
                                                 .successors = successors,
                                                 .self = p});
}

typedef struct {
    fw_routed_net routed;
    fw_cycle_wanted wanted;
    fw_proof proof;
} attempt;

static bool prove(fw_context *scratch, void *argument) {
    attempt *a = argument;
    fw_arena *arena = &scratch->arena;
    prover p = {.arena = arena,
                .walk = fw_walk_create(arena, a->routed),
                .duato = a->routed.routing->has_escape,
                .classes = 1,
                .masks = {fw_first_channels(a->routed.virtual_channels)}};
    a->proof.verdict = FW_TOO_LARGE_TO_PROVE;
    size_t all = p.walk.destinations.count;
    fw_indices cycle = {0};
    if (a->wanted == FW_ANY_CYCLE && all >= 4 * (size_t)TRIED_FIRST) {
        if (!fill_rows(&p, all / TRIED_FIRST))
            return true;
        cycle = find_cycle(&p);
    }
    if (!cycle.count) {
        if (!fill_rows(&p, all))
            return true;
        cycle = find_cycle(&p);
    }
    a->proof.verdict = cycle.count ? FW_CAN_DEADLOCK : FW_DEADLOCK_FREE;
    for (size_t i = 0; i < cycle.count; i++)
        FW_PUSH(arena, a->proof.cycle,
                (fw_channel_set){.link = cycle.items[i] / p.classes,
                                 .virtual_channels = p.masks[cycle.items[i] % p.classes]});
    return true;
}

fw_proof fw_prove(fw_arena *arena, fw_routed_net routed, fw_cycle_wanted wanted) {
    fw_context scratch = fw_scratch_context(arena);
    attempt a = {.routed = routed, .wanted = wanted};
    bool had_memory = fw_protect(&scratch, prove, &a);
    fw_proof proof = {.verdict = a.proof.verdict};
    for (size_t i = 0; i < a.proof.cycle.count; i++)
        FW_PUSH(arena, proof.cycle, a.proof.cycle.items[i]);
    fw_arena_free(&scratch.arena);
    if (!had_memory)
        fw_out_of_memory(arena);
    return proof;
}
