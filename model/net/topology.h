/* What a topology and a routing provide. They only connect and route: the router is the fabric's.
 */
#ifndef FW_NET_TOPOLOGY_H
#define FW_NET_TOPOLOGY_H

#include "model/base/param.h"
#include "model/base/random.h"
#include "model/net/net.h"

/* Where a packet's head is. A route is one leg, or two if it goes by an intermediate router. The
 * routing is not asked at the end of a leg. */
typedef struct {
    uint32_t router;
    uint32_t target;           /* the router that this leg heads for */
    uint32_t state;            /* the routing's own; zero at the start of a leg */
    uint32_t virtual_channels; /* how many there are on each link */
    uint32_t destination;      /* the endpoint; only a routing that is `by_node` may look at it */
    bool detouring;            /* this is the leg to an intermediate router */
    bool is_local;  /* that router is in the source's group, and so does not stand for the group */
    bool undecided; /* this is the first hop of a packet that loads have kept from a detour */
} fw_position;

/* The same place with another router, state and number of virtual channels. Changing a copy's
 * fields and then passing it on would stall the processor, which cannot read narrow stores as one.
 */
#define FW_POSITION_WITH(at, new_router, new_state, channels)                               \
    (fw_position) {                                                                         \
        .router = (new_router), .target = (at).target, .state = (new_state),                \
        .virtual_channels = (channels), .destination = (at).destination,                    \
        .detouring = (at).detouring, .is_local = (at).is_local, .undecided = (at).undecided \
    }

/* Whether a packet is at the end of a detour. */
static inline bool fw_ends_detour(const fw_net *net, const fw_position *at) {
    return at->detouring && (at->is_local ? at->router == at->target
                                          : fw_net_ends_detour(net, at->router, at->target));
}

/* A candidate for a packet's next hop. */
typedef struct {
    uint32_t port;
    uint32_t virtual_channels; /* a mask of the ones that the packet may take */
    uint32_t state;            /* the routing's state at the next router */
    bool adaptive;             /* not an escape channel, so taken only if that needs no waiting */
    bool misroute; /* not on a minimal route, so taken only if those are far more loaded */
} fw_hop;

enum { FW_MOST_HOPS = 256 };

typedef struct fw_head fw_head;

enum { FW_WHOLE_LINK = 0 };

/* The load of a link between routers, in flits (docs/timing.md). `channels` is FW_WHOLE_LINK, or a
 * mask of virtual channels as in fw_hop; then only the flits in their buffers count. */
typedef int64_t fw_load_gauge(const fw_head *head, uint32_t link, uint32_t channels);

/* A packet's head, as those see it that choose its way. */
struct fw_head {
    const fw_net *net;
    fw_position at;
    uint64_t seed;
    /* Its endpoint; how many messages that was given before; and its place in the message. */
    uint32_t source, message, packet;
    uint32_t hops; /* the router-to-router links that it has crossed */
    fw_load_gauge *load;
    void *engine;           /* for `load` */
    uint32_t first_channel; /* for `load`: the lowest of the packet's virtual network */
    uint64_t *draws;        /* counts its draws that have more than one outcome; may be NULL */
};

/* Whether a packet first goes to an intermediate router, and how it finds one. */
typedef enum {
    FW_NO_DETOUR,
    FW_ALWAYS_DETOUR,       /* Valiant's: the router of a random node */
    FW_DETOUR_IF_BUSY,      /* that, if the first links' loads favour it */
    FW_DETOUR_IF_PATH_BUSY, /* that, if the loads along both ways favour it */
    FW_OWN_DETOUR,          /* the routing's `intermediate` says */
} fw_detour;

/* The start of what an added routing keeps for one machine. It belongs to that machine's thread. */
typedef struct fw_routing_state {
    /* Why the run is void, or NULL: the user's code has given an answer that cannot be obeyed. */
    const char *failure;
} fw_routing_state;

struct fw_machine;

typedef struct fw_routing {
    fw_plugin about;
    /* A pure function. Writes the candidates and returns their number. At least one is neither
     * `adaptive` nor a `misroute`, and misroutes come last. With detours it routes any one leg, and
     * topologies/schemes.h gives each leg its virtual channels. NULL stands for the topology's
     * minimal routing. */
    uint32_t (*route)(const fw_net *net, fw_position position, fw_hop hops[FW_MOST_HOPS]);
    fw_detour detour;
    bool progressive;   /* a packet that makes no detour decides again at its second router */
    bool adaptive;      /* loads count: the least loaded candidate is picked, not a random one */
    bool prefers_first; /* an adaptive routing keeps to its first candidate, up to a threshold */
    bool hashes_flows;  /* fw_flow_hash stands for each packet's draw among the candidates */
    bool has_escape;    /* some hops are `adaptive` (Duato); there is no state, and no detour */
    bool misroutes;     /* some hops are misroutes; there is no escape, and no detour */
    bool by_node;       /* routes depend on the destination endpoint, and not only on its router */
    /* Given the network's `channel_classes` and `further_classes` more, every route takes its
     * channels in one global order, so it is free of deadlock by construction and needs no walk. */
    bool orders_channels;
    uint8_t further_classes;
    /* These two are pure functions of the head and of its router's loads, which they may read only
     * if the routing is `adaptive`. The proof of freedom from deadlock allows for any answer. */
    /* Under FW_OWN_DETOUR: returns a router of `net->has_nodes`, or FW_NONE for no detour. */
    uint32_t (*intermediate)(const fw_head *head);
    /* Returns the index of the candidate to take, in place of the usual rule. May be NULL. */
    uint32_t (*select)(const fw_head *head, const fw_hop *hops, uint32_t count);
    /* For a routing that a program adds: makes the network's `routing_state`, before `prepare`.
     * `params` are the values of its keys. */
    fw_routing_state *(*start)(fw_arena *arena, const struct fw_routing *self, const void *params,
                               const struct fw_machine *machine);
    /* Fills in the network's `tables` once its faults are known. May be NULL. */
    bool (*prepare)(fw_context *context, const struct fw_routing *self, fw_net *net);
    /* A hash of all that `prepare` reads besides the wiring. If this is not NULL, networks with
     * equal hashes share their tables, which may then point at nothing of the network's. */
    uint64_t (*tables_key)(const fw_net *net);
    /* For a routing with no `prepare`: tries to fill in `tables` so that it avoids the faults. */
    bool (*avoid_faults)(fw_arena *arena, fw_net *net);
} fw_routing;

static inline bool fw_is_ugal(const fw_routing *routing) {
    return routing->detour == FW_DETOUR_IF_BUSY || routing->detour == FW_DETOUR_IF_PATH_BUSY;
}

static inline bool fw_detours_by_load(const fw_routing *routing) {
    return fw_is_ugal(routing) || routing->progressive ||
           (routing->detour == FW_OWN_DETOUR && routing->adaptive);
}

/* Whether it may keep a link full, and send what that cannot carry another way. */
static inline bool fw_spills_over(const fw_routing *routing) {
    return fw_detours_by_load(routing) || routing->misroutes || routing->prefers_first;
}

enum { FW_REDUCED_ROUTERS = 256 };

typedef struct {
    fw_plugin about;
    /* Its own routing first; ends with NULL. */
    const fw_routing *const *routings;
    /* Connects `net`, starting with fw_net_init. */
    bool (*build)(fw_context *context, const void *params, fw_net *net);
    /* Writes `count` different nodes, starting with node 0, and says whether each is a neighbour
     * of the one before and the first of the last. NULL if the nodes' own order is as good as any.
     */
    bool (*ring)(fw_arena *arena, const fw_net *net, uint32_t count, uint32_t *nodes);
    /* The parameters of a reduced instance: a network of at most FW_REDUCED_ROUTERS that, by
     * symmetry, has every kind of dependency between channels that this one has. NULL for an
     * irregular topology. */
    const void *(*reduced)(fw_arena *arena, const fw_net *net);
    /* The mean hops of shortest routes over all pairs of endpoints, in closed form. May be NULL. */
    double (*mean_hops)(const fw_net *net);
    /* The routing that schemes build on (topologies/schemes.h); NULL is the first of `routings`.
     * It needs the network's `channel_classes`, and must work from any router that has nodes. */
    const fw_routing *minimal;
    /* A router is part of its nodes, so `host.channels` are a pool of links and not adapters. */
    bool pools_channels;
    /* A hash of all that `build` reads of its parameters. If this is not NULL, building is slow,
     * and a study does it once for equal hashes. The network may then point at no parameter. */
    uint64_t (*build_key)(const void *params);
} fw_topology;

/* Which of `count` candidates a packet takes after `hops` router-to-router links. `message` counts
 * the messages that its source node was given before, and `packet` its place in the message. With
 * fw_detour_draw for `hops`, it draws for the packet's intermediate router. */
static inline uint32_t fw_route_draw(uint64_t seed, uint32_t source, uint32_t message,
                                     uint32_t packet, uint32_t hops, uint32_t count) {
    fw_stream stream = fw_substream(fw_stream_for(seed, FW_DRAW_ROUTE, source), message);
    return (uint32_t)(fw_stream_at(fw_substream(stream, packet), hops) % count);
}

static inline uint32_t fw_head_draw(const fw_head *head, uint32_t hops, uint32_t count) {
    if (head->draws)
        *head->draws += count > 1;
    return fw_route_draw(head->seed, head->source, head->message, head->packet, hops, count);
}

/* Which of `count` candidates all packets between two endpoints take at a router. Each router has
 * its own hash function, so that one's choice says nothing about the next one's. */
static inline uint32_t fw_flow_hash(uint64_t seed, uint32_t source, uint32_t destination,
                                    uint32_t router, uint32_t count) {
    fw_stream flow = fw_substream(fw_stream_for(seed, FW_DRAW_FLOW_HASH, source), destination);
    return (uint32_t)(fw_stream_at(flow, router) % count);
}

enum { FW_MOST_DETOUR_DRAWS = 64, FW_DRAWS_A_CANDIDATE = 4 };

/* The number of a packet's draw for a detour: its `index`th, after `hops` links. */
static inline uint32_t fw_detour_draw(uint32_t hops, uint32_t index) {
    return FW_NONE - (hops * FW_MOST_DETOUR_DRAWS + index);
}

/* The mask of virtual channels 0 to count - 1. */
static inline uint32_t fw_first_channels(uint32_t count) {
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

/* The mask of one of `classes` even shares of `count` virtual channels. If there are too few,
 * neighbouring classes share one. */
static inline uint32_t fw_channel_class(uint32_t count, uint32_t classes, uint32_t index) {
    uint32_t first = index * count / classes;
    return 1U << first |
           (fw_first_channels((index + 1) * count / classes) & ~fw_first_channels(first));
}

#endif
