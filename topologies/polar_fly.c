/* The PolarFly of Lakhotia and others, "PolarFly: A Cost-Effective and Flexible Low-Diameter
 * Topology": the Erdos-Renyi polarity graph, of diameter 2. Its routers are the points of the
 * projective plane over GF(q), and two are joined if their dot product is zero. The point (1, a, b)
 * is router a q + b, (0, 1, b) is q^2 + b, and (0, 0, 1) is the last. The q + 1 quadrics, which
 * would be joined to themselves, have that port unplugged. */
#include "topologies/diameter_two.h"
#include "topologies/finite_field.h"
#include "topologies/schemes.h"
#include "topologies/tables/tables.h"
#include "topologies/topologies.h"

#include <assert.h>

typedef struct {
    int64_t q, nodes_per_router;
} polar_fly_params;

static const fw_param rows[] = {
    {FW_KEY(polar_fly_params, q, COUNT, NULL), .min = 2, .max = FW_LARGEST_FIELD,
     .help = "A prime power. There are q^2 + q + 1 routers, each with q + 1 ports to others."},
    {FW_KEY(polar_fly_params, nodes_per_router, COUNT, "auto"), .min = 1, .max = 4096,
     .help = "The number of nodes on each router (p). Auto is half of q + 1, rounded up."},
    {0},
};

/* Any multiple of a point is the same point. */
typedef struct {
    uint32_t x[3];
} point;

static point point_of(const fw_field *f, uint32_t router) {
    uint32_t q = f->order;
    assert(q > 0);
    if (router < q * q)
        return (point){.x = {1, router / q, router % q}};
    return router < q * q + q ? (point){.x = {0, 1, router - q * q}} : (point){.x = {0, 0, 1}};
}

/* The index of the first coordinate that is not zero. */
static uint32_t leading(point p) {
    return p.x[0] ? 0 : p.x[1] ? 1 : 2;
}

static uint32_t router_at(const fw_field *f, point p) {
    uint32_t q = f->order;
    if (p.x[0])
        return fw_field_over(f, p.x[1], p.x[0]) * q + fw_field_over(f, p.x[2], p.x[0]);
    return q * q + (p.x[1] ? fw_field_over(f, p.x[2], p.x[1]) : q);
}

static uint32_t dot(const fw_field *f, point a, point b) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < 3; i++)
        sum = fw_field_plus(f, sum, fw_field_times(f, a.x[i], b.x[i]));
    return sum;
}

/* The one point that is joined to both of two others. */
static point cross(const fw_field *f, point a, point b) {
    point product;
    for (uint32_t i = 0; i < 3; i++)
        product.x[i] = fw_field_minus(f, fw_field_times(f, a.x[(i + 1) % 3], b.x[(i + 2) % 3]),
                                      fw_field_times(f, a.x[(i + 2) % 3], b.x[(i + 1) % 3]));
    return product;
}

/* A neighbour's coordinate at the router's leading index follows from its other two. Their ratio
 * numbers the port, with q for infinity. */
static uint32_t port_to(const fw_field *f, point from, point neighbour) {
    uint32_t first = neighbour.x[(leading(from) + 1) % 3];
    return first ? fw_field_over(f, neighbour.x[(leading(from) + 2) % 3], first) : f->order;
}

static point neighbour_at(const fw_field *f, point from, uint32_t port) {
    assert(f->order > 1);
    uint32_t lead = leading(from);
    point neighbour = {.x = {0}};
    neighbour.x[(lead + 1) % 3] = port < f->order;
    neighbour.x[(lead + 2) % 3] = port < f->order ? port : 1;
    neighbour.x[lead] = fw_field_minus(f, 0, dot(f, from, neighbour));
    return neighbour;
}

static void wire_router(fw_net *net, const fw_field *f, uint32_t router) {
    point from = point_of(f, router);
    for (uint32_t port = 0; port <= f->order; port++) {
        uint32_t to = router_at(f, neighbour_at(f, from, port));
        if (to != router)
            fw_net_connect(net, router, port, to, FW_LINK_LOCAL);
    }
}

static bool build(fw_context *context, const void *params, fw_net *net) {
    const polar_fly_params *p = params;
    uint32_t q = (uint32_t)p->q;
    uint32_t each = p->nodes_per_router == FW_AUTO ? q / 2 + 1 : (uint32_t)p->nodes_per_router;
    double routers = q * q + q + 1;
    fw_field *f = FW_NEW(&context->arena, fw_field, 1);
    if (!fw_field_init(context, "machine.topology.q", q, f) ||
        !fw_net_init(context, net, routers * each, routers, q + 1))
        return false;
    net->layout = f;
    net->diameter = net->channel_classes = 2;
    for (uint32_t node = 0; node < fw_net_node_count(net); node++)
        fw_net_attach(net, node, node / each);
    for (uint32_t router = 0; router < net->routers; router++)
        wire_router(net, f, router);
    return true;
}

static uint32_t route_minimal(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const fw_field *f = net->layout;
    point from = point_of(f, at.router);
    point to = point_of(f, at.target);
    bool arrives = dot(f, from, to) == 0;
    hops[0] = fw_one_of_two_hops(at, port_to(f, from, arrives ? to : cross(f, from, to)), arrives);
    return 1;
}

static const fw_routing minimal = {.about = {.name = "minimal", .summary = FW_TWO_HOPS_SUMMARY},
                                   .route = route_minimal,
                                   .orders_channels = true};

/* In every PolarFly a channel of the first class waits only for one of the second. */
static const void *reduced(fw_arena *arena, const fw_net *net) {
    (void)net;
    polar_fly_params *p = FW_NEW(arena, polar_fly_params, 1);
    *p = (polar_fly_params){.q = 5, .nodes_per_router = 1};
    return p;
}

static double mean_hops(const fw_net *net) {
    const fw_field *f = net->layout;
    return fw_mean_of_two_hops(net->routers, net->first_injection - (f->order + 1));
}

/* There is only one shortest path between two routers, so `adaptive` is the same as `minimal`. */
const fw_topology fw_polar_fly = {
    .about = {.name = "polar-fly",
              .summary =
                  "An Erdos-Renyi polarity graph: one path of at most two hops joins any two "
                  "routers.",
              .params = {.rows = rows, .size = sizeof(polar_fly_params)}},
    .routings = (const fw_routing *const[]){&minimal, &fw_minimal_adaptive, FW_COMMON_SCHEMES,
                                            &fw_shortest_path, &fw_up_down, NULL},
    .build = build,
    .reduced = reduced,
    .mean_hops = mean_hops};
