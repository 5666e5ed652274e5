/* The Slim Fly of Besta and Hoefler, "Slim Fly: A Cost Effective Low-Diameter Network Topology":
 * the graph of McKay, Miller and Siran, of diameter 2. Its routers are the triples (0, x, y) and
 * (1, m, c) over GF(q). With the generator sets X and X', these are joined:
 *
 *     (0, x, y) and (0, x, y')  if y - y' is in X
 *     (1, m, c) and (1, m, c')  if c - c' is in X'
 *     (0, x, y) and (1, m, c)   if y = m x + c
 *
 * The q routers that share their first two coordinates are a subgroup. The paper packs the
 * subgroups (0, x) and (1, x) in one rack, and routers are numbered by rack: (s, x, y) is (2 x + s)
 * q + y. A router's ports lead within its subgroup, by generator, and then to each subgroup of the
 * other half. */
#include "topologies/diameter_two.h"
#include "topologies/finite_field.h"
#include "topologies/schemes.h"
#include "topologies/tables/tables.h"
#include "topologies/topologies.h"

typedef struct {
    int64_t q, nodes_per_router;
} slim_fly_params;

static const fw_param rows[] = {
    {FW_KEY(slim_fly_params, q, COUNT, NULL), .min = 3, .max = FW_LARGEST_FIELD,
     .help = "A prime power, 4 w + d with d of -1, 0 or 1. There are 2 q^2 routers, each with "
             "(3 q - d) / 2 links to others."},
    {FW_KEY(slim_fly_params, nodes_per_router, COUNT, "auto"), .min = 1, .max = 4096,
     .help = "The number of nodes on each router (p). Auto is half of its links to other routers, "
             "rounded up."},
    {0},
};

typedef struct {
    fw_field field;
    uint32_t generator_count;
    /* By half: X or X'; and each element's index there, or FW_NONE. */
    uint32_t generators[2][FW_LARGEST_FIELD / 2], port_of[2][FW_LARGEST_FIELD];
} slim_fly;

typedef struct {
    uint32_t half, subgroup, place;
} triple;

static triple triple_of(const slim_fly *s, uint32_t router) {
    uint32_t q = s->field.order;
    return (triple){.half = router / q % 2, .subgroup = router / q / 2, .place = router % q};
}

static uint32_t router_at(const slim_fly *s, triple t) {
    return (2 * t.subgroup + t.half) * s->field.order + t.place;
}

/* X is the even powers of a primitive element; but if q = 4 w - 1, only the first w of those, and
 * then their negatives, which are odd powers. X' is X times the primitive element. */
static void set_generators(slim_fly *s) {
    uint32_t q = s->field.order;
    s->generator_count = q % 4 == 3 ? (q + 1) / 2 : q / 2;
    for (uint32_t half = 0; half < 2; half++) {
        for (uint32_t element = 0; element < q; element++)
            s->port_of[half][element] = FW_NONE;
        for (uint32_t i = 0; i < s->generator_count; i++) {
            uint32_t exponent = 2 * i - (q % 4 == 3 && 2 * i >= s->generator_count);
            s->generators[half][i] = s->field.power[exponent + half];
            s->port_of[half][s->generators[half][i]] = i;
        }
    }
}

/* The place of a router's one neighbour in a subgroup of the other half. */
static uint32_t place_across(const slim_fly *s, triple from, uint32_t subgroup) {
    uint32_t product = fw_field_times(&s->field, from.subgroup, subgroup);
    return from.half ? fw_field_plus(&s->field, from.place, product)
                     : fw_field_minus(&s->field, from.place, product);
}

/* Links between racks are global. */
static void wire_router(fw_net *net, const slim_fly *s, uint32_t router) {
    triple from = triple_of(s, router);
    for (uint32_t i = 0; i < s->generator_count; i++) {
        triple to = from;
        to.place = fw_field_plus(&s->field, from.place, s->generators[from.half][i]);
        fw_net_connect(net, router, i, router_at(s, to), FW_LINK_LOCAL);
    }
    for (uint32_t i = 0; i < s->field.order; i++) {
        triple to = {.half = !from.half, .subgroup = i, .place = place_across(s, from, i)};
        fw_net_connect(net, router, s->generator_count + i, router_at(s, to),
                       i == from.subgroup ? FW_LINK_LOCAL : FW_LINK_GLOBAL);
    }
}

static bool build(fw_context *context, const void *params, fw_net *net) {
    const slim_fly_params *p = params;
    uint32_t q = (uint32_t)p->q;
    slim_fly *s = FW_NEW(&context->arena, slim_fly, 1);
    if (!fw_field_init(context, "machine.topology.q", q, &s->field))
        return false;
    set_generators(s);
    uint32_t ports = s->generator_count + q;
    uint32_t each =
        p->nodes_per_router == FW_AUTO ? (ports + 1) / 2 : (uint32_t)p->nodes_per_router;
    if (!fw_net_init(context, net, 2.0 * q * q * each, 2 * q * q, ports))
        return false;
    net->layout = s;
    net->diameter = net->channel_classes = 2;
    for (uint32_t node = 0; node < fw_net_node_count(net); node++)
        fw_net_attach(net, node, node / each);
    for (uint32_t router = 0; router < net->routers; router++)
        wire_router(net, s, router);
    return true;
}

/* The port between two places of one subgroup, or FW_NONE if they are not joined. */
static uint32_t port_within(const slim_fly *s, uint32_t half, uint32_t from, uint32_t to) {
    return s->port_of[half][fw_field_minus(&s->field, to, from)];
}

/* The port that leads straight to a router, or FW_NONE. */
static uint32_t direct_port(const slim_fly *s, triple from, triple to) {
    if (from.half != to.half)
        return place_across(s, from, to.subgroup) == to.place ? s->generator_count + to.subgroup
                                                              : FW_NONE;
    return from.subgroup == to.subgroup ? port_within(s, from.half, from.place, to.place) : FW_NONE;
}

/* Writes the ports of all the paths of two hops between routers that are not joined. */
static uint32_t first_hops(const slim_fly *s, triple from, triple to, fw_hop hops[FW_MOST_HOPS]) {
    const fw_field *f = &s->field;
    uint32_t count = 0;
    if (from.half != to.half) {
        uint32_t port = port_within(s, from.half, from.place, place_across(s, to, from.subgroup));
        if (port != FW_NONE)
            hops[count++].port = port;
        if (port_within(s, to.half, place_across(s, from, to.subgroup), to.place) != FW_NONE)
            hops[count++].port = s->generator_count + to.subgroup;
    } else if (from.subgroup != to.subgroup) {
        /* Two points are on one line, and two lines that are not parallel meet at one point. */
        uint32_t slope = fw_field_over(f, fw_field_minus(f, from.place, to.place),
                                       fw_field_minus(f, from.subgroup, to.subgroup));
        hops[count++].port = s->generator_count + (from.half ? fw_field_minus(f, 0, slope) : slope);
    } else {
        for (uint32_t i = 0; i < s->generator_count; i++) {
            uint32_t via = fw_field_plus(f, from.place, s->generators[from.half][i]);
            if (port_within(s, from.half, via, to.place) != FW_NONE)
                hops[count++].port = i;
        }
    }
    return count;
}

static uint32_t route_minimal(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const slim_fly *s = net->layout;
    triple from = triple_of(s, at.router);
    triple to = triple_of(s, at.target);
    hops[0].port = direct_port(s, from, to);
    bool arrives = hops[0].port != FW_NONE;
    uint32_t count = arrives ? 1 : first_hops(s, from, to, hops);
    for (uint32_t i = 0; i < count; i++)
        hops[i] = fw_one_of_two_hops(at, hops[i].port, arrives);
    return count;
}

static const fw_routing minimal = {.about = {.name = "minimal", .summary = FW_TWO_HOPS_SUMMARY},
                                   .route = route_minimal,
                                   .orders_channels = true};

/* In every Slim Fly a channel of the first class waits only for one of the second. */
static const void *reduced(fw_arena *arena, const fw_net *net) {
    (void)net;
    slim_fly_params *p = FW_NEW(arena, slim_fly_params, 1);
    *p = (slim_fly_params){.q = 5, .nodes_per_router = 1};
    return p;
}

static double mean_hops(const fw_net *net) {
    return fw_mean_of_two_hops(net->routers, net->first_injection);
}

const fw_topology fw_slim_fly = {
    .about = {.name = "slim-fly",
              .summary = "A McKay-Miller-Siran graph: any two routers are at most two hops apart.",
              .params = {.rows = rows, .size = sizeof(slim_fly_params)}},
    .routings = (const fw_routing *const[]){&minimal, &fw_minimal_adaptive, FW_COMMON_SCHEMES,
                                            &fw_shortest_path, &fw_up_down, NULL},
    .build = build,
    .reduced = reduced,
    .mean_hops = mean_hops};
