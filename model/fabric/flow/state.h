/* The flow engine: the flit engine's answers for less work. It has no router of its own.
 * docs/flow.md gives the model and its errors.
 *
 * A message whose time is known is a *stream*, and only claims its links (streams.c, claims.c). It
 * is known if the message has its path to itself (lone_times.c), or if its like has been sent
 * before (history.c). Any other message is cut into a few dozen large packets, and goes through a
 * flit engine whose routers are enlarged to match (enlarge.c). There is one for each *scale* of
 * packet (scales.c). Where streams and scales meet on a link, they share its time (sharing.c).
 * engine.c starts the messages in order, and reports.
 *
 * Every choice goes by the message and by the links that it crosses, so messages that share no link
 * cannot change each other's times. */
#ifndef FW_FABRIC_FLOW_STATE_H
#define FW_FABRIC_FLOW_STATE_H

#include "model/base/map.h"
#include "model/event/agenda.h"
#include "model/fabric/link_sharing.h"

typedef struct fw_flows fw_flows;

/* At this grain a scale takes a twentieth of the flit engine's time, or less. */
enum { FW_QUICK_GRAIN = 32 };

/* A packet stands for `grain` packets of a message, in each of its repeats. That is `factor`
 * packets in all. Both are powers of two. It has so many `flits`, unless small buffers need more.
 */
typedef struct {
    uint32_t grain, factor, flits;
} fw_coarseness;

/* The scale that has the machine's own packets and routers. */
enum { FW_EXACT_SCALE };

/* A flit engine for packets of one coarseness. */
typedef struct {
    fw_flows *all;
    uint16_t index;
    fw_coarseness is;
    bool cuts_through; /* although the real routers store and forward */
    bool in_round;
    fw_net net;
    fw_fabric_config config;
    fw_fabric *fabric;  /* NULL until a message needs it */
    fw_time next;       /* when that is due */
    fw_time owes_until; /* sharing has made none of its links busy for longer than this */
    size_t messages;    /* on their way through it */
} fw_scale;

typedef enum {
    FW_WAITING,    /* in its outbox */
    FW_STREAMING,  /* `injected` and `delivered` say when it will be */
    FW_DISTURBED,  /* a stream that packets have met, and that becomes packets in the next round */
    FW_IN_PACKETS, /* in its scale's fabric */
    FW_ARRIVING,   /* its packets have arrived, and it is delivered after its `lag` */
} fw_flow_phase;

typedef struct {
    fw_outgoing message;
    fw_time start, left_at;      /* when it began to leave its node, and when it had */
    fw_time span;                /* a stream leaves its node in this time, and its `lag` */
    fw_time injected, delivered; /* when a stream would, but for its `lag` */
    fw_time latencies;           /* those of its repeats after the first, if they are in series */
    fw_time lag;                 /* by so much it is later than those times, or than its packets */
    fw_time due;                 /* the time of its entry in the agenda; any others are stale */
    fw_time storing;             /* what store-and-forward adds to its path's latency */
    /* See claims.c: its own crowding; its sample's, and how far they may differ; and how much of
     * the sample's time that explains. */
    fw_time crowding, usual_crowding, leeway, explained;
    uint64_t unsent; /* the phits that it has still to hand to a fabric */
    uint32_t next;   /* the flow behind it in its outbox */
    uint32_t serial; /* names it in its claims; zero if it has none */
    uint32_t hops;
    uint16_t scale;
    uint8_t phase;            /* a fw_flow_phase */
    uint8_t host_channels[2]; /* those that it claims, at its source and at its destination */
    uint8_t parts;            /* the fabrics in which it has packets */
    uint8_t place;            /* in its burst (history.c) */
    uint8_t turn;             /* which of its history's samples it replays, or takes */
    bool learns;              /* it takes that sample */
    bool replays;    /* as a stream, it has that sample's times, and not those of a lone message */
    bool keeps_path; /* its packets take its idle path under any load */
    bool is_traced;  /* the links that they take are noted, for its replays to count on */
    bool has_left;   /* FW_INJECTED has been reported */
} fw_flow;

/* An endpoint's messages in one virtual network. Control messages need none. */
typedef struct {
    uint32_t first, last; /* `first` is the index of a flow plus one, or zero */
    uint32_t sending;     /* flows that have started, and not yet left */
} fw_flow_outbox;

/* A flow's time on a link, or on a node's bus: its own `span`, and the crowding. */
typedef struct {
    fw_time from, until, span;
    uint32_t flow, serial;
    uint32_t next; /* the index plus one of the link's next older claim, or zero */
} fw_claim;

typedef struct {
    uint32_t link, channels; /* how many of its virtual channels a packet may take */
    fw_time reached;         /* how long after the start a head comes to it */
} fw_path_link;

typedef struct {
    FW_VECTOR(fw_path_link) links; /* with the first of each pool of host links */
    fw_time latency;               /* what it adds to the time that a message takes to leave */
    fw_time storing;               /* how much of that is due to store-and-forward */
    fw_time phit_time;             /* of its slowest link */
    bool is_kept_alone, is_kept;   /* all packets keep to it if they are alone; or under any load */
} fw_flow_path;

typedef struct {
    uint32_t place; /* an index into `first_claims` */
    fw_time from;
} fw_want;

/* A message's times on an idle path, from its start. `span` is how long it keeps the slowest link
 * from the next message. */
typedef struct {
    fw_time injected, delivered, span;
} fw_lone_times;

/* When each of a stream's first packets leaves its node and arrives, on one kind of path. */
typedef struct {
    FW_VECTOR(fw_lone_times) packets;
    uint32_t enough; /* so many packets show the rate at which it settles */
} fw_timed_path;

enum { FW_SAMPLES = 4 };

/* The crowding in the sample of a stream that had its path to itself. */
#define FW_ALONE (-1)

/* Picoseconds from a message's start. All are zero until it is taken. */
typedef struct {
    float injected, delivered, crowding;
} fw_flow_sample;

typedef struct {
    uint32_t link;
    float phits;
} fw_link_phits;

/* Where one message's packets went between routers, and how many phits they had. */
typedef struct {
    double sent;
    FW_VECTOR(fw_link_phits) links;
} fw_footprint;

/* Messages that are alike. */
typedef struct {
    uint64_t key;
    uint32_t older; /* the history that its source began before it */
    fw_time last_start;
    fw_footprint *footprint; /* NULL unless one of them has been traced */
    uint32_t sent;
    uint32_t on_their_way,
        place; /* for the first of a burst: its messages, and the latest one's place */
    fw_flow_sample samples[FW_SAMPLES];
} fw_history;

/* What an endpoint has sent, beyond short messages. */
typedef struct {
    uint64_t sent;
    uint32_t newest, count; /* its list of histories */
} fw_source;

struct fw_flows {
    const fw_engine *engine;
    fw_arena *arena;
    fw_fabric_config config;
    fw_time now, busy_until;
    uint32_t packet_phits, packet_flits; /* of a real packet that is full */
    uint32_t most_factor;                /* of a scale */
    bool has_bus;

    FW_POOL(fw_flow) flows;
    fw_flow_outbox *outboxes;     /* by endpoint and virtual network */
    FW_VECTOR(uint32_t) starters; /* outboxes that may be able to start a message */
    fw_agenda events;             /* of flows */
    fw_reports reports;
    FW_VECTOR(fw_scale *) scales;
    /* The scales from fine to coarse. They act in this order, which no other job can change. */
    FW_VECTOR(fw_scale *) by_size;

    /* The four arrays are NULL until a flow has claimed its path. */
    uint32_t *first_claims; /* by link, and then by node for the buses; as a claim's `next` */
    bool *may_have_stream;  /* alike; always true of a host link that has a bus */
    uint64_t *stream_phits; /* by link */
    fw_source *sources;     /* by endpoint */
    FW_POOL(fw_claim) claims;
    size_t traced;                 /* flows that are being traced */
    size_t streams;                /* flows that are streams now */
    uint32_t serial;               /* the latest flow's */
    fw_flow_path path;             /* of the flow in hand */
    FW_VECTOR(fw_want) wants;      /* of that flow */
    FW_VECTOR(uint32_t) disturbed; /* flows that go on as packets, or in a new scale */

    fw_map history_of; /* by its key */
    FW_POOL(fw_history) histories;
    FW_VECTOR(fw_footprint *) spare_footprints;

    fw_map timed_path_of; /* by a hash of the path's link types and channels */
    FW_VECTOR(fw_timed_path) timed_paths;
    fw_arena probe; /* for the flit engine, while it times a path */
};

static inline uint64_t fw_packets_of(const fw_flows *all, uint64_t bytes) {
    return bytes > all->config.payload ? (bytes - 1) / all->config.payload + 1 : 1;
}

/* The phits of one message, with its headers. */
static inline uint64_t fw_phits_of(const fw_flows *all, uint64_t bytes) {
    uint64_t full = fw_packets_of(all, bytes) - 1;
    return full * all->packet_phits +
           fw_packet_phits(&all->config, (uint32_t)(bytes - full * all->config.payload));
}

/* The phits of a flow, with all its repeats. */
static inline uint64_t fw_flow_phits(const fw_flows *all, const fw_flow *flow) {
    return fw_phits_of(all, flow->message.bytes) * flow->message.repeats;
}

static inline fw_flow *fw_flow_at(const fw_flows *all, uint32_t index) {
    return &all->flows.items[index];
}

static inline const fw_link_type *fw_type_of(const fw_flows *all, uint32_t link) {
    return &all->config.net->link_types.items[all->config.net->links[link].type];
}

/* The place of an endpoint's bus among `first_claims`. */
static inline uint32_t fw_bus_of(const fw_net *net, uint32_t endpoint) {
    return net->link_count + fw_net_node_of(net, endpoint);
}

/* The first claim that lasts beyond a time, from this `link` of a list on; or NULL. */
fw_claim *fw_claim_from(fw_flows *all, uint32_t *link, fw_time time);

#define FW_EACH_CLAIM(claim, all, place, time)                                                \
    for (fw_claim * (claim) = fw_claim_from(all, &(all)->first_claims[place], time); (claim); \
         (claim) = fw_claim_from(all, &(claim)->next, time))

/* Whether a scale may have a link or a bus now. */
static inline bool fw_scale_is_busy(const fw_flows *all, const fw_scale *scale) {
    return scale->messages || scale->owes_until > all->now;
}

static inline void fw_flow_post(fw_flows *all, uint32_t index, fw_time time) {
    fw_flow_at(all, index)->due = time;
    fw_agenda_add(all->arena, &all->events, time, index);
}

/* Gives a new scale's net and config, which are copies of the real ones, its larger packets. */
void fw_enlarge(fw_arena *arena, const fw_fabric_config *real, fw_scale *scale);

void fw_add_exact_scale(fw_flows *all);
/* The index of the scale for a message, which is added if it is new. */
uint16_t fw_scale_for(fw_flows *all, const fw_outgoing *message);
/* Moves what is left of a flow to a scale that it has met, if that is coarser and leaves it enough
 * packets. If it has packets already, the rest is `unsent` until its next one has left. */
void fw_join_scale(fw_flows *all, uint32_t index, uint16_t scale);
/* Hands a flow's unsent phits to its scale's fabric. */
void fw_send_packets(fw_flows *all, uint32_t index);

/* Finds `all->path`. */
void fw_find_path(fw_flows *all, const fw_flow *flow);
/* Counts a flow in its history, and gives it its turn. Returns that sample, which lasts until the
 * next call, or NULL if the flow must take it. */
const fw_flow_sample *fw_recall_sample(fw_flows *all, fw_flow *flow);
/* Takes or drops the sample of a flow that is being delivered, if there is cause to. */
void fw_keep_sample(fw_flows *all, const fw_flow *flow);

/* The footprint of a flow's like, or NULL; and what adds to it. */
const fw_footprint *fw_footprint_of(fw_flows *all, const fw_flow *flow);
void fw_trace_phits(fw_flows *all, const fw_flow *flow, uint32_t link, double phits);

/* Writes `all->wants`: the links and buses of `all->path`, with the times at which a flow comes to
 * them. If it finds only the last of others in its way, it follows them, and the wait is returned.
 */
fw_time fw_list_wants(fw_flows *all, fw_flow *flow);
/* Whether what a flow finds at `all->wants` lets it be a stream. */
bool fw_may_stream(fw_flows *all, const fw_flow *flow);
/* Claims them, each for `span`. The flow may turn out to have to learn, or to go as packets. */
void fw_claim_wants(fw_flows *all, uint32_t index, fw_time span);

/* Starts a flow, as a stream if it can be one. */
void fw_flow_start(fw_flows *all, uint32_t index);
/* Whether a flow has met so much less than its sample did that the sample no longer holds. */
bool fw_is_less_crowded(const fw_flow *flow);
/* A flow wants a link that a stream has. Returns true if the two must go on as packets and can do
 * so in one scale, and then lists the stream as disturbed. */
bool fw_meet_stream(fw_flows *all, uint32_t index, uint32_t stream);
/* Sends what is left of the disturbed flows as packets. No fabric may be due. */
void fw_resend_disturbed(fw_flows *all);

/* The times of a message alone on `all->path`. False if it is too long for them to be known. */
bool fw_time_alone(fw_flows *all, const fw_outgoing *message, fw_lone_times *times);

/* The flits of a scale that wait for a link, or in the buffers at its far end. */
double fw_flits_around(const fw_flows *all, const fw_scale *scale, uint32_t link);
/* The watcher of a scale's links, whose state is that scale. */
fw_link_watcher fw_share_link;

#endif
