/* The network as a graph of routers, endpoints and one-way links. It does not change once built.
 *
 * An endpoint is where packets start and end. On a network of switches it is one of a node's
 * adapters, with one host link each way: adapter i of node n is endpoint n * adapters + i. Where
 * the router is part of the node, the endpoint is the node, and its host links are a pool.
 *
 * Links are numbered so that no table is needed to find them: first the ports of router 0, of
 * router 1 and so on; then the links out of the endpoints, an endpoint's channels together; then
 * the links into the endpoints, in the same order. */
#ifndef FW_NET_NET_H
#define FW_NET_NET_H

#include "model/base/context.h"
#include "model/base/types.h"
#include "model/base/units.h"

enum {
    FW_MOST_NODES = 1 << 22,
    FW_MOST_LINKS = 1 << 26,
    FW_MOST_DIMENSIONS = 22,
    FW_MOST_HOST_CHANNELS = 64,
    FW_MOST_VIRTUAL_CHANNELS = 32
};

typedef enum { FW_LINK_HOST, FW_LINK_LOCAL, FW_LINK_GLOBAL, FW_LINK_CLASSES } fw_link_class;

/* A link's rate, latency and buffer. Many links share one type. */
typedef struct {
    fw_link_class link_class;
    fw_time phit_time; /* zero if the bandwidth is unlimited, which only a host link's may be */
    fw_time latency;
    uint32_t buffer; /* flits for each virtual channel, at the router that the link enters */
    /* What the topology itself says of the type, in place of the settings of its class: */
    double own_bandwidth; /* bytes a second, or zero */
    bool has_own_latency;
    fw_quantity own_latency; /* in picoseconds or in cycles */
} fw_link_type;

/* A lone packet's time is the sum of `head` over its links, plus the largest `tail`. */
typedef struct {
    double head, tail; /* picoseconds */
} fw_passage;

typedef struct {
    uint32_t from, to; /* routers, but for the endpoint at one end of a host link */
    uint32_t type;     /* an index into `link_types`; FW_NONE at a port with nothing plugged in */
} fw_link;

typedef struct {
    uint32_t endpoints;
    uint32_t routers;
    uint32_t adapters; /* endpoints that make a node */
    /* Separate networks, with equally many routers, which are numbered plane by plane. Adapter i is
     * in plane i % planes, and every node that works has a working adapter in each. */
    uint32_t planes;
    uint32_t channels;      /* host links each way between an endpoint and its router */
    uint32_t diameter;      /* router-to-router links on the longest route that makes no detour */
    uint32_t group_routers; /* so many consecutive routers form a group; 1 if there are none */
    bool detours_to_groups; /* a detour ends on reaching its intermediate router's group */
    /* The nodes as a grid, first dimension fastest; a single row if they form none. */
    uint32_t dimensions, shape[FW_MOST_DIMENSIONS];

    uint32_t *first_port; /* by router: the link at its port 0; and one past the last */
    uint32_t first_injection, first_ejection, link_count;
    fw_link *links;
    /* The first types are those of the link classes, in order. Types that differ from their class
     * follow. */
    FW_VECTOR(fw_link_type) link_types;

    const char *const *router_names, *const *node_names; /* NULL if they have only numbers */
    const bool *failed_routers; /* NULL if no router or link has. A failed link is unplugged. */
    /* By endpoint, and NULL if none is: whether it is missing, or has failed with nothing to take
     * its place. */
    const bool *lost_endpoints;
    /* By endpoint, and NULL unless a node or a router has failed: its home, the router that the
     * topology gave it, which a spare need not be on. */
    const uint32_t *homes;
    /* By endpoint, and NULL if every node has as many adapters: whether its node lacks it. A
     * missing endpoint is attached like any other, so that it has a router, but its links are no
     * cables. */
    const bool *missing;

    const void *layout;                     /* the topology's own, for its routings */
    const void *tables;                     /* the routing's own */
    struct fw_routing_state *routing_state; /* only under a routing with a `start` (topology.h) */
    /* A hash of the routes, if the graph and the routing's name do not fix them. */
    uint64_t routes_key;
    /* The classes of virtual channel that the topology's minimal routing needs; and once a routing
     * has been prepared, that it does. */
    uint32_t channel_classes;
    uint32_t last_leg_classes; /* so many of the topology's are of no use on a detour */
    /* For `prepare`: how many classes it may spend on balancing routes. Zero asks for the fewest,
     * with no balancing. */
    uint32_t class_limit;
    /* Only under a routing with detours (topologies/schemes.h): */
    const struct fw_legs *legs;
    const bool *has_nodes; /* as fw_routers_with_nodes */
} fw_net;

/* For topologies: sizes a network whose `adapters` and `channels` are set, with `ports` unplugged
 * ports on each router. Refuses one past the limits. Every node must then be attached. */
bool fw_net_init(fw_context *context, fw_net *net, double nodes, double routers, uint32_t ports);
/* Sizes a network as fw_net_init does, but with a number of ports for each router. */
bool fw_net_init_uneven(fw_context *context, fw_net *net, double nodes, uint32_t routers,
                        const uint32_t *ports);
/* Plugs a one-way link into a port. `type` is a link class, or the index of another link type. */
void fw_net_connect(fw_net *net, uint32_t router, uint32_t port, uint32_t to, uint32_t type);
/* Joins all of a node's adapters to a router. */
void fw_net_attach(fw_net *net, uint32_t node, uint32_t router);
/* Joins an endpoint to a router, by `channels` host links each way. */
void fw_net_attach_endpoint(fw_net *net, uint32_t endpoint, uint32_t router);

static inline uint32_t fw_net_node_count(const fw_net *net) {
    return net->endpoints / net->adapters;
}

static inline uint32_t fw_net_endpoint(const fw_net *net, uint32_t node, uint32_t adapter) {
    return node * net->adapters + adapter;
}

static inline uint32_t fw_net_node_of(const fw_net *net, uint32_t endpoint) {
    return net->adapters > 1 ? endpoint / net->adapters : endpoint;
}

static inline uint32_t fw_net_injection(const fw_net *net, uint32_t endpoint) {
    return net->first_injection + endpoint * net->channels;
}

static inline uint32_t fw_net_ejection(const fw_net *net, uint32_t endpoint) {
    return net->first_ejection + endpoint * net->channels;
}

static inline uint32_t fw_net_router_of(const fw_net *net, uint32_t endpoint) {
    return net->links[fw_net_injection(net, endpoint)].to;
}

/* Where a node is, if only one router can be named: at that of its first adapter. */
static inline uint32_t fw_net_first_router(const fw_net *net, uint32_t node) {
    return fw_net_router_of(net, fw_net_endpoint(net, node, 0));
}

static inline uint32_t fw_net_home_of(const fw_net *net, uint32_t endpoint) {
    return net->homes ? net->homes[endpoint] : fw_net_router_of(net, endpoint);
}

static inline uint32_t fw_net_first_home(const fw_net *net, uint32_t node) {
    return fw_net_home_of(net, fw_net_endpoint(net, node, 0));
}

static inline bool fw_net_router_works(const fw_net *net, uint32_t router) {
    return !net->failed_routers || !net->failed_routers[router];
}

static inline bool fw_net_endpoint_works(const fw_net *net, uint32_t endpoint) {
    return !net->lost_endpoints || !net->lost_endpoints[endpoint];
}

static inline bool fw_net_has_endpoint(const fw_net *net, uint32_t endpoint) {
    return !net->missing || !net->missing[endpoint];
}

/* The endpoint that a random draw of this one stands for, so that all nodes are equally likely: a
 * missing one stands for the next that its node has. */
static inline uint32_t fw_net_drawn_endpoint(const fw_net *net, uint32_t endpoint) {
    while (!fw_net_has_endpoint(net, endpoint))
        endpoint = fw_net_endpoint(net, endpoint / net->adapters, (endpoint + 1) % net->adapters);
    return endpoint;
}

static inline uint32_t fw_net_plane_of(const fw_net *net, uint32_t router) {
    return net->planes > 1 ? router / (net->routers / net->planes) : 0;
}

static inline bool fw_net_same_plane(const fw_net *net, uint32_t a, uint32_t b) {
    return fw_net_plane_of(net, a) == fw_net_plane_of(net, b);
}

static inline bool fw_net_same_group(const fw_net *net, uint32_t a, uint32_t b) {
    return a / net->group_routers == b / net->group_routers;
}

/* So many consecutive routers count as one place for a detour to go to. */
static inline uint32_t fw_net_detour_routers(const fw_net *net) {
    return net->detours_to_groups ? net->group_routers : 1;
}

/* Whether a detour to `intermediate` is over at `router`. */
static inline bool fw_net_ends_detour(const fw_net *net, uint32_t router, uint32_t intermediate) {
    return net->detours_to_groups ? fw_net_same_group(net, router, intermediate)
                                  : router == intermediate;
}

/* The endpoint of a node's adapter or, if that does not work, of the next in turn in its plane
 * that does. FW_NONE if the node has failed. */
uint32_t fw_net_working_endpoint(const fw_net *net, uint32_t node, uint32_t adapter);
uint32_t fw_net_working_adapters(const fw_net *net, uint32_t node);
/* For each router, whether it works and is the home of an endpoint. */
bool *fw_routers_with_nodes(fw_arena *arena, const fw_net *net);
uint32_t fw_net_failed_routers(const fw_net *net);
bool fw_net_has_link(const fw_net *net, uint32_t from, uint32_t to);
/* Whether the topology gives any latency in cycles. */
bool fw_net_counts_cycles(const fw_net *net);
/* Whether every link between routers has one that comes back. */
bool fw_net_is_two_way(const fw_net *net);

/* "node 3", or "router 3 (leaf01)" if it has a name. */
const char *fw_net_name(fw_arena *arena, const fw_net *net, bool is_node, uint32_t number);
/* The name of an endpoint's node, and after it "adapter 1" if nodes have several. */
const char *fw_net_endpoint_name(fw_arena *arena, const fw_net *net, uint32_t endpoint);
/* The name of the endpoint or router at one end of a link. */
const char *fw_net_end_name(fw_arena *arena, const fw_net *net, uint32_t link, bool far_end);
const char *fw_link_class_name(fw_link_class link_class);

#endif
