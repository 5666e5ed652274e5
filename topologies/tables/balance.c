/* Balances shortest-path routes for uniform traffic. Packets split evenly among their candidates at
 * each router, so loads change only with the candidates. Two things are tried, and each is kept
 * only if it relieves the busiest link:
 *
 *  1. More classes of virtual channels allow paths with more turns. In a symmetric graph an even
 *     split among all the shortest paths is as good as any routing.
 *  2. The routes to one target after another leave out the hops that lead over busy links. That is
 *     coordinate descent on the sum of (load / capacity)^9 over the links. */
#include "topologies/tables/rows.h"
#include "topologies/tables/tables.h"

#include "model/base/map.h"
#include "model/base/meter.h"

#include <math.h>
#include <string.h>

enum { MOST_CLASSES = 4, MOST_PASSES = 4 };

/* Routers times links. One pass over so many takes a few tenths of a second. */
#define MOST_WORK 5e7
/* The factors by which a further class, and leaving out hops, must relieve the busiest link. Hops
 * that are left out are lost to other traffic patterns too, so that needs the larger gain. */
#define CLASS_GAIN 1.02
#define AVOIDING_GAIN 1.05
/* A hop is kept while its price is within this factor of the least. */
#define TOLERANCE 1.25

/* A hop on a shortest path to the present target. */
typedef struct {
    uint32_t link;
    uint16_t neighbour; /* as in fw_route_tables */
    uint16_t turns;     /* the fewest after it */
} way;

typedef struct {
    const fw_net *net;
    fw_route_tables *tables;
    double *nodes;         /* by router */
    double *costs, *loads; /* by link: the utilisation for one pair of nodes, and for all */
    uint32_t *order;       /* the routers that reach the present target, nearest first */
    uint32_t *firsts;      /* by distance: where it starts in `order` */
    uint64_t *marks;       /* by target: `words` words, as mark_ways sets them */
    uint32_t words;
    way *ways;          /* in the order of their links */
    uint32_t *end_way;  /* by router: one past its last */
    double *best_loads; /* by link: with the best number of classes so far */
    double *flows;      /* by router and state */
    double *prices;     /* by router: the mean of its kept ways to the target */
    uint32_t states;
} balancer;

/* Fills `order`, by a counting sort, and returns its length. */
static uint32_t sort_by_distance(balancer *b, uint32_t target) {
    const fw_table_entry *row = b->tables->rows[target];
    uint32_t routers = b->net->routers;
    memset(b->firsts, 0, (routers + 1) * sizeof *b->firsts);
    for (uint32_t router = 0; router < routers; router++)
        if (row[router].links != FW_UNREACHED)
            b->firsts[row[router].links + 1]++;
    for (uint32_t distance = 0; distance < routers; distance++)
        b->firsts[distance + 1] += b->firsts[distance];
    for (uint32_t router = 0; router < routers; router++)
        if (row[router].links != FW_UNREACHED)
            b->order[b->firsts[row[router].links]++] = router;
    return b->firsts[routers];
}

/* Sets a bit for each link that leads nearer to a target. */
static void mark_ways(const balancer *b, const fw_table_entry *row, uint64_t *words) {
    const uint16_t *neighbours = b->tables->neighbours;
    uint64_t word = 0;
    for (uint32_t router = 0, link = 0; router < b->net->routers; router++) {
        uint32_t nearer = row[router].links - 1U;
        for (uint32_t end = b->net->first_port[router + 1]; link < end; link++) {
            word |= (uint64_t)(row[neighbours[link] / 2].links == nearer) << link % 64;
            if (link % 64 == 63) {
                *words++ = word;
                word = 0;
            }
        }
    }
    *words = word;
}

/* Fills `order` and `ways`, and returns the number of routers in `order`. */
static uint32_t list_ways(balancer *b, uint32_t target) {
    const fw_table_entry *row = b->tables->rows[target];
    const uint64_t *words = b->marks + (size_t)target * b->words;
    uint32_t count = 0;
    memset(b->end_way, 0, b->net->routers * sizeof *b->end_way);
    for (uint32_t word = 0; word < b->words; word++) {
        for (uint64_t left = words[word]; left; left &= left - 1) {
            uint32_t link = 64 * word + (uint32_t)__builtin_ctzll(left);
            uint16_t neighbour = b->tables->neighbours[link];
            b->ways[count++] = (way){.link = link,
                                     .neighbour = neighbour,
                                     .turns = row[neighbour / 2].cost[neighbour & FW_DESCENDING]};
            b->end_way[b->net->links[link].from] = count;
        }
    }
    for (uint32_t router = 1; router < b->net->routers; router++)
        b->end_way[router] = FW_MAX(b->end_way[router], b->end_way[router - 1]);
    return sort_by_distance(b, target);
}

static const way *first_way(const balancer *b, uint32_t router) {
    return b->ways + (router ? b->end_way[router - 1] : 0);
}

/* The hops that `shortest-path` offers at a router, of those that are not `avoided`. */
static uint32_t choose_ways(const balancer *b, uint32_t router, uint32_t state, uint32_t turns_left,
                            uint32_t avoided, way chosen[FW_MOST_HOPS]) {
    uint32_t count = 0;
    const way *end = b->ways + b->end_way[router];
    for (const way *w = first_way(b, router); w < end && count < FW_MOST_HOPS; w++) {
        uint32_t turns = w->turns + (state & ~(uint32_t)w->neighbour & FW_DESCENDING);
        chosen[count] = *w;
        count += (turns <= turns_left) & ~avoided;
        avoided >>= 1;
    }
    return count;
}

/* Splits the flow at a router and state evenly among its hops, and adds it `sign` times. */
static void pass_on(balancer *b, uint32_t target, uint32_t router, uint32_t state, double sign) {
    const fw_route_tables *t = b->tables;
    uint32_t turns_left = fw_turns_left(t, t->rows[target][router], state);
    way chosen[FW_MOST_HOPS];
    uint32_t count = choose_ways(b, router, state, turns_left,
                                 t->avoided ? t->avoided[target][router] : 0, chosen);
    count = count ? count : choose_ways(b, router, state, turns_left, 0, chosen);
    double share = b->flows[(size_t)router * b->states + state] / count;
    for (const way *w = chosen; w < chosen + count; w++) {
        b->loads[w->link] += sign * share * b->costs[w->link];
        b->flows[w->neighbour / 2 * b->states +
                 fw_state_after(state, w->neighbour & FW_DESCENDING)] += share;
    }
}

/* Adds the traffic for a target to the loads, `sign` times. `order` holds `count` routers. */
static void add_traffic(balancer *b, uint32_t target, uint32_t count, double sign) {
    for (uint32_t i = count; i--;) {
        uint32_t router = b->order[i];
        double *flows = b->flows + (size_t)router * b->states;
        flows[0] += b->nodes[router] * b->nodes[target];
        for (uint32_t state = 0; state < b->states; flows[state++] = 0)
            if (i && flows[state] > 0)
                pass_on(b, target, router, state, sign);
    }
}

static double busiest(const balancer *b) {
    double most = 0;
    for (uint32_t link = 0; link < b->net->first_injection; link++)
        most = fmax(most, b->loads[link]);
    return most;
}

/* Works out all the loads afresh, and returns the highest. */
static double measure(balancer *b) {
    memset(b->loads, 0, b->net->first_injection * sizeof *b->loads);
    for (uint32_t target = 0; target < b->net->routers; target++)
        if (b->nodes[target] > 0)
            add_traffic(b, target, list_ways(b, target), 1);
    return busiest(b);
}

/* The load of every link if all were alike. No choice among shortest paths does better. */
static double even_load(const balancer *b) {
    double traffic = 0;
    double capacity = 0;
    for (uint32_t link = 0; link < b->net->first_injection; link++) {
        traffic += b->costs[link] > 0 ? b->loads[link] / b->costs[link] : 0;
        capacity += b->costs[link] > 0 ? 1 / b->costs[link] : 0;
    }
    return traffic / capacity;
}

static void use_classes(fw_route_tables *tables, uint32_t classes, bool spends_classes) {
    tables->classes = classes;
    tables->spends_classes = spends_classes;
}

/* Returns the highest load with the classes that it has chosen, and leaves them in `best_loads`. */
static double choose_classes(balancer *b, uint32_t most) {
    fw_route_tables best = *b->tables;
    double least = measure(b);
    double even = even_load(b);
    size_t size = b->net->first_injection * sizeof *b->loads;
    memcpy(b->best_loads, b->loads, size);
    for (uint32_t classes = FW_MAX(best.classes, 2); classes <= most && least > CLASS_GAIN * even;
         classes++) {
        use_classes(b->tables, classes, true);
        double load = measure(b);
        if (load * CLASS_GAIN < least) {
            least = load;
            best = *b->tables;
            memcpy(b->best_loads, b->loads, size);
        }
    }
    *b->tables = best;
    return least;
}

/* What a little more traffic on a link adds to the sum that is minimised, up to a factor. */
static double price_of(const balancer *b, uint32_t link, double added, double scale) {
    double x = (b->loads[link] + added * b->costs[link]) / scale;
    x *= x;
    x *= x;
    return x * x * b->costs[link];
}

/* Chooses the hops that a router avoids, once the routers nearer to the target have their prices.
 */
static void avoid_dear_hops(balancer *b, uint32_t router, uint32_t target, double scale) {
    const way *ways = first_way(b, router);
    double prices[32];
    uint32_t count = FW_MIN(b->end_way[router] - (uint32_t)(ways - b->ways), FW_COUNT_OF(prices));
    double added = b->nodes[router] * b->nodes[target] / 2;
    double least = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        prices[i] = b->prices[ways[i].neighbour / 2] + price_of(b, ways[i].link, added, scale);
        least = FW_MIN(least, prices[i]);
    }
    uint32_t avoided = 0;
    uint32_t kept = 0;
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t is_dear = prices[i] > TOLERANCE * least;
        avoided |= is_dear << i;
        kept += !is_dear;
        sum += (const double[]){prices[i], 0}[is_dear]; /* a branch would often be mispredicted */
    }
    b->tables->avoided[target][router] = avoided;
    b->prices[router] = count ? sum / kept : 0;
}

static double reroute_all(balancer *b) {
    double scale = busiest(b);
    for (uint32_t target = 0; target < b->net->routers; target++) {
        if (b->nodes[target] == 0)
            continue;
        uint32_t count = list_ways(b, target);
        add_traffic(b, target, count, -1);
        for (uint32_t i = 0; i < count; i++)
            avoid_dear_hops(b, b->order[i], target, scale);
        add_traffic(b, target, count, 1);
    }
    return busiest(b);
}

static void avoid_busy_links(fw_arena *arena, balancer *b, double before) {
    uint32_t routers = b->net->routers;
    uint32_t *masks = FW_NEW(arena, uint32_t, (size_t)routers * routers);
    b->tables->avoided = FW_NEW(arena, uint32_t *, routers);
    for (uint32_t target = 0; target < routers; target++)
        b->tables->avoided[target] = masks + (size_t)target * routers;
    FW_SPAN(span, arena, .activity = "balancing routes", .total = MOST_PASSES);
    b->loads = b->best_loads;
    double load = before;
    double last = INFINITY;
    for (uint32_t pass = 0; pass < MOST_PASSES && load * CLASS_GAIN < last; pass++) {
        last = load;
        load = reroute_all(b);
        fw_span_reach(span, pass + 1);
    }
    if (load * AVOIDING_GAIN < before)
        return;
    fw_release(arena, masks);
    b->tables->avoided = NULL;
}

/* A link's time for a phit, as a multiple of the first link's. */
static double cost_of(const fw_net *net, uint32_t link, double *unit) {
    if (net->links[link].type == FW_NONE)
        return 0;
    double time = (double)net->link_types.items[net->links[link].type].phit_time;
    *unit = *unit > 0 ? *unit : time;
    return time / *unit;
}

uint64_t fw_hash_link_rates(const fw_net *net) {
    uint64_t hash = 0;
    double unit = 0;
    for (uint32_t link = 0; net->class_limit && link < net->first_injection; link++) {
        double cost = cost_of(net, link, &unit);
        uint64_t bits;
        memcpy(&bits, &cost, sizeof bits);
        hash += fw_hash(link, bits);
    }
    return hash;
}

static balancer make_balancer(fw_arena *arena, const fw_net *net, fw_route_tables *tables,
                              uint32_t classes) {
    balancer b = {.net = net,
                  .tables = tables,
                  .nodes = FW_NEW(arena, double, net->routers),
                  .costs = FW_NEW(arena, double, net->first_injection),
                  .loads = FW_NEW(arena, double, net->first_injection),
                  .order = FW_NEW(arena, uint32_t, net->routers),
                  .firsts = FW_NEW(arena, uint32_t, net->routers + 1),
                  .ways = FW_NEW(arena, way, net->first_injection),
                  .end_way = FW_NEW(arena, uint32_t, net->routers),
                  .words = net->first_injection / 64 + 1,
                  .best_loads = FW_NEW(arena, double, net->first_injection),
                  .flows = FW_NEW(arena, double, (size_t)net->routers * 2 * classes),
                  .prices = FW_NEW(arena, double, net->routers),
                  .states = 2 * classes};
    /* Nodes count at their homes, so that failing one changes no route. */
    for (uint32_t endpoint = 0; endpoint < net->endpoints; endpoint++) {
        uint32_t home = fw_net_home_of(net, endpoint);
        b.nodes[home] += fw_net_has_endpoint(net, endpoint) && tables->rows[home];
    }
    double unit = 0;
    for (uint32_t link = 0; link < net->first_injection; link++)
        b.costs[link] = cost_of(net, link, &unit);
    b.marks = FW_NEW(arena, uint64_t, (size_t)net->routers * b.words);
    for (uint32_t target = 0; target < net->routers; target++)
        if (b.nodes[target] > 0)
            mark_ways(&b, tables->rows[target], b.marks + (size_t)target * b.words);
    return b;
}

void fw_balance_routes(fw_arena *arena, fw_net *net, fw_route_tables *tables, bool is_tree) {
    /* A turn takes a link down and one up. */
    uint32_t useful = is_tree ? 1 : FW_MIN(net->diameter / 2 + 1, MOST_CLASSES);
    uint32_t most = FW_MAX(tables->classes, FW_MIN(net->class_limit, useful));
    if (net->diameter < 2)
        return;
    if ((double)net->routers * net->first_injection > MOST_WORK) {
        use_classes(tables, most, true);
    } else {
        balancer b = make_balancer(arena, net, tables, most);
        double load = choose_classes(&b, most);
        if (load > AVOIDING_GAIN * even_load(&b))
            avoid_busy_links(arena, &b, load);
        fw_release(arena, b.marks);
    }
    net->channel_classes = tables->classes;
    net->routes_key = fw_hash(fw_hash(fw_hash_link_rates(net), most), tables->classes);
}
