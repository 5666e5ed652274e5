/* The fabric: the network interfaces, links and routers. It takes messages between endpoints
 * (net.h), and reports when they have left and arrived. An engine simulates it: flit by flit
 * (flit/state.h), as flows (flow/state.h), or as several fabrics joined by gateways (federation.h).
 *
 * The fabric's driver simulates an instant as one or more rounds, each of three steps:
 *
 *     reports = fw_fabric_advance(fabric, now);   everything due at `now` happens
 *     fw_fabric_send(fabric, ...);                any number of times
 *     fw_fabric_arbitrate(fabric);                flits start to move
 *
 * with `now` no later than fw_fabric_next_time(), and never going back. Counters are read between
 * rounds, and stand as at the last one. */
#ifndef FW_FABRIC_FABRIC_H
#define FW_FABRIC_FABRIC_H

#include "model/base/snapshot.h"
#include "model/fabric/router.h"
#include "model/net/topology.h"

#include <assert.h>

typedef enum { FW_WORMHOLE, FW_CUT_THROUGH, FW_STORE_AND_FORWARD, FW_HYBRID } fw_switching;

/* A reply is what an interface sends in answer to a message. */
typedef enum { FW_REQUEST, FW_REPLY, FW_MESSAGE_CLASSES } fw_message_class;

/* What a driver hands to an endpoint's interface. */
typedef struct {
    uint32_t source, destination; /* endpoints */
    uint64_t bytes;
    fw_time created; /* oldest-first arbitration counts its age from then */
    uint64_t token;  /* comes back in its reports */
    fw_message_class kind;
    uint32_t traffic_class; /* an index into `router.traffic_classes`, or zero */
    /* A control message of one packet goes ahead of its endpoint's other messages, even between two
     * of their packets. */
    bool is_control;
    /* For the flow engine alone: the message stands for `repeats` of its like, and zero means one.
     * They take the links for that many times as long, and are reported once. If they are
     * `in_series`, each would start when the one before has arrived, so their latencies add up too.
     * Messages contend best if their repeats round up to the same power of two. */
    bool is_one_of_many; /* its sender asks for no more than a rough time */
    bool in_series;
    uint32_t repeats;
} fw_outgoing;

/* The most virtual channels in a fabric. Each adapter counts as one more link, and each link's
 * virtual channels are rounded up to a power of two. */
#define FW_MOST_FABRIC_VCS (1 << 28)
/* The longest that a flit of several phits may take on any link, or on the bus: 50 ms. */
#define FW_SLOWEST_SPLIT_FLIT INT64_C(50000000000)

typedef struct {
    const fw_net *net;
    const fw_routing *routing;
    fw_switching switching;
    fw_router_settings router;
    /* What the router's keys of these two names come to, once `auto` is worked out: */
    uint32_t virtual_channels;
    uint32_t detour_threshold[FW_LINK_CLASSES]; /* flits, by the class of the direct link */
    uint32_t flit, phit, header, payload;       /* bytes; a flit is whole phits */
    double bus_bandwidth; /* of each node, in bytes a second; may be infinite */
    uint32_t interleave;  /* the most messages that a host channel sends at once; zero means 1 */
    uint64_t seed;
    const struct fw_engine *engine;         /* NULL is the flit engine */
    const struct fw_federation *federation; /* NULL except for the federated engine */
    /* The driver promises to make rounds only at whole multiples of a host link's flit time, or
     * when the fabric is due, one at a time; and to attach no observer. The flit engine may
     * then run cycle by cycle, which is faster (flit/lockstep/). */
    bool sends_in_lockstep;
    /* For the flow engine's coarse fabrics (flow/enlarge.c), and otherwise zero. By link type, how
     * much longer a credit takes to return; and how much of `routing_delay` a head is spared if it
     * finds no packet ahead of it. */
    const fw_time *credit_lags;
    fw_time spared_routing_delay;
} fw_fabric_config;

static inline uint32_t fw_traffic_classes(const fw_fabric_config *config) {
    return config->router.traffic_classes.count ? (uint32_t)config->router.traffic_classes.count
                                                : 1;
}

/* A virtual network is a share of every link's virtual channels. There is one for each traffic
 * class or, with reply channels, two: the class's requests, and then its replies. */
static inline uint32_t fw_virtual_networks(const fw_fabric_config *config) {
    return fw_traffic_classes(config) * (config->router.reply_channels ? FW_MESSAGE_CLASSES : 1);
}

/* The number of virtual channels in each virtual network. A routing knows of no others. */
static inline uint32_t fw_routed_channels(const fw_fabric_config *config) {
    return config->virtual_channels / fw_virtual_networks(config);
}

static inline uint32_t fw_interleave(const fw_fabric_config *config) {
    return FW_MAX(config->interleave, 1);
}

static inline bool fw_has_output_buffers(const fw_router_settings *router) {
    return router->internal_speedup > 1 || router->output_speedup > 1;
}

/* What `router.starvation_limit` comes to. */
uint32_t fw_starvation_limit(const fw_fabric_config *config);

typedef enum {
    FW_INJECTED,  /* the message's last phit has left its source */
    FW_ARRIVED,   /* one of its packets has arrived, and others are still to come */
    FW_DELIVERED, /* the last of them has arrived */
} fw_report_kind;

typedef struct {
    fw_report_kind kind;
    uint32_t source;
    uint64_t token;
    /* For the packet that arrived: */
    uint32_t index;  /* its number in its message, modulo 2^32 */
    uint32_t hops;   /* the router-to-router links that it crossed */
    fw_time created; /* as its message was given */
} fw_report;

/* A round's reports, in no promised order. They belong to the fabric, but the caller may sort them.
 */
typedef FW_VECTOR(fw_report) fw_reports;

/* One flit's passage over one link. */
typedef struct {
    uint32_t link, virtual_channel;
    uint32_t source, destination; /* endpoints */
    uint32_t message, packet; /* the message's number at its source; the packet's in the message */
    uint32_t flit, flits, phits; /* its number in its packet; the packet's flits; its own phits */
    fw_time created;             /* when its message was */
    fw_time start, end;          /* when its first phit starts, and when its last has left */
} fw_flit_move;

typedef void fw_flit_observer(void *state, const fw_flit_move *move);

/* The flit hops of an engine that does not move flits. */
#define FW_NO_FLITS UINT64_MAX

/* Each engine's state starts with a pointer to its table. */
typedef struct fw_fabric fw_fabric;

/* A way to simulate a fabric. The fw_fabric_ function of the same name, below, calls each operation
 * and says what it must do. */
typedef struct fw_engine {
    fw_fabric *(*create)(fw_arena *arena, const fw_fabric_config *config);
    fw_time (*next_time)(const fw_fabric *fabric);
    fw_reports *(*advance)(fw_fabric *fabric, fw_time now);
    void (*send)(fw_fabric *fabric, const fw_outgoing *message);
    void (*arbitrate)(fw_fabric *fabric);
    bool (*check_drained)(fw_context *context, const fw_fabric *fabric);
    uint64_t (*link_phits)(const fw_fabric *fabric, uint32_t link);
    fw_time (*busy_until)(const fw_fabric *fabric);
    uint64_t (*flit_hops)(const fw_fabric *fabric);
    void (*count_to)(fw_fabric *fabric, fw_time time);
    void (*observe)(fw_fabric *fabric, fw_flit_observer *observer, void *state);
    fw_time (*coast)(fw_fabric *fabric, fw_time until); /* may be NULL */
    /* Describes the fabric between two rounds; `s->now` is the time of the last. It is NULL if the
     * engine cannot. After a jump, rounds go on by the old clock, and counters are by the new. */
    void (*describe)(fw_fabric *fabric, fw_snapshot *s);
} fw_engine;

/* The flow engine reports only whole messages, and never FW_ARRIVED. */
extern const fw_engine fw_flit_engine, fw_flow_engine;

/* The most real packets that one of the flow engine's can stand for: a power of two. */
uint32_t fw_most_flow_factor(const fw_fabric_config *config);

static inline const fw_engine *fw_engine_of(const fw_fabric *fabric) {
    return *(const fw_engine *const *)fabric;
}

/* The fabric lives in `arena`; the network must outlive it. Under cut-through and
 * store-and-forward every buffer must hold a full packet. */
static inline fw_fabric *fw_fabric_create(fw_arena *arena, const fw_fabric_config *config) {
    return (config->engine ? config->engine : &fw_flit_engine)->create(arena, config);
}

/* FW_NEVER if nothing more will happen unless something is sent. */
static inline fw_time fw_fabric_next_time(const fw_fabric *fabric) {
    return fw_engine_of(fabric)->next_time(fabric);
}

/* For a driver that has nothing to do before `until`, unless the fabric reports. The fabric may
 * make rounds before then by itself. Returns when the driver must make the next, if that is before
 * `until`; otherwise any time from `until` on, and FW_NEVER only if the fabric is at rest. */
static inline fw_time fw_fabric_coast(fw_fabric *fabric, fw_time until) {
    const fw_engine *engine = fw_engine_of(fabric);
    return engine->coast ? engine->coast(fabric, until) : engine->next_time(fabric);
}

/* Starts a round. The reports are valid until the next one. */
static inline fw_reports *fw_fabric_advance(fw_fabric *fabric, fw_time now) {
    assert(now <= fw_fabric_next_time(fabric));
    return fw_engine_of(fabric)->advance(fabric, now);
}

/* Hands a message to its source's interface. An endpoint's control messages start in the order of
 * these calls, and so do its other messages; that holds for each virtual network apart. */
static inline void fw_fabric_send(fw_fabric *fabric, const fw_outgoing *message) {
    fw_engine_of(fabric)->send(fabric, message);
}

/* Ends a round: whatever can start to move does. */
static inline void fw_fabric_arbitrate(fw_fabric *fabric) {
    fw_engine_of(fabric)->arbitrate(fabric);
}

/* Checks a fabric in which nothing more will happen. True if every message was delivered and every
 * credit is back. Otherwise fails with FW_DEADLOCK, saying which packets hold what and wait for
 * whom. */
static inline bool fw_fabric_check_drained(fw_context *context, const fw_fabric *fabric) {
    return fw_engine_of(fabric)->check_drained(context, fabric);
}

/* Phits that have started across a link. */
static inline uint64_t fw_fabric_link_phits(const fw_fabric *fabric, uint32_t link) {
    return fw_engine_of(fabric)->link_phits(fabric, link);
}

/* The latest time at which a packet arrived or a link finishes a flit. */
static inline fw_time fw_fabric_busy_until(const fw_fabric *fabric) {
    return fw_engine_of(fabric)->busy_until(fabric);
}

/* Flits that have started across a router-to-router link, or FW_NO_FLITS. */
static inline uint64_t fw_fabric_flit_hops(const fw_fabric *fabric) {
    return fw_engine_of(fabric)->flit_hops(fabric);
}

/* Brings the counters up to `time`. No round may be due before it, or be made before it later. */
static inline void fw_fabric_count_to(fw_fabric *fabric, fw_time time) {
    fw_engine_of(fabric)->count_to(fabric, time);
}

/* Has `observer` told of each flit as it wins a link, so never by an engine that moves no flits.
 * Call it before anything is sent. */
static inline void fw_fabric_observe(fw_fabric *fabric, fw_flit_observer *observer, void *state) {
    fw_engine_of(fabric)->observe(fabric, observer, state);
}

/* The events that a fabric of fw_flit_engine has handled. Tests measure its work by them. */
uint64_t fw_flit_engine_events(const fw_fabric *fabric);

typedef FW_VECTOR(uint32_t) fw_path;

/* Writes the routers after its first that a node's message passes, by draws alone and blind to
 * load. With FW_NONE for the message's number there is no detour. */
void fw_draw_path(fw_arena *arena, const fw_fabric_config *config, uint32_t source,
                  uint32_t destination, uint32_t message, fw_path *path);

/* Sizes and times that follow from a configuration. */

/* The size of a packet with `payload` bytes, header and padding included. */
uint32_t fw_packet_phits(const fw_fabric_config *config, uint32_t payload);
uint32_t fw_packet_flits(const fw_fabric_config *config, uint32_t payload);
/* How many flits a link of this type can carry in the time that a credit takes to come back. */
double fw_credit_loop_flits(const fw_fabric_config *config, const fw_link_type *type);
/* Bytes a second on one virtual channel whose buffer does not cover the credit loop. */
double fw_credit_limited_rate(const fw_fabric_config *config, const fw_link_type *type);
/* The buffer with which one virtual channel never waits for credits on an idle path. */
double fw_ample_buffer_flits(const fw_fabric_config *config, const fw_link_type *type);
/* The time that a full packet takes on one link of an idle network. */
fw_passage fw_idle_passage(const fw_fabric_config *config, uint32_t link);
/* Bytes of memory that the fabric takes while it is empty. */
double fw_fabric_memory(const fw_fabric_config *config);
/* A generous estimate of a full packet's time on the longest path of an idle network. */
fw_time fw_crossing_time(const fw_fabric_config *config);
/* Whether the configuration is within FW_MOST_FABRIC_VCS. */
bool fw_fabric_fits(const fw_fabric_config *config);

#endif
