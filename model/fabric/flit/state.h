/* The flit engine: virtual-channel routers with credit flow control, as in Dally and Towles,
 * "Principles and Practices of Interconnection Networks", chapters 16 to 19. It is driven by events
 * and not by a clock, so idle routers cost nothing. docs/timing.md specifies it. This header holds
 * its state, which is private to this folder.
 *
 * Records. A router is its inputs, with their queues, and its outputs, with their virtual channels
 * (VCs). It reaches another router only through the timed
 * messages of link.h. A packet's record travels with its head. Flits are never stored, only
 * counted. Each host channel of a node's adapter is like a router with one input, its *source*, and
 * one output, so a packet enters the network by the same code with which it crosses a router.
 *
 * In the code an `output` is a link's number, and an `input` an index into `inputs`. A `channel` is
 * a VC's number on its own link. A `vc` is an output and a channel, and a `buffer` is an input and
 * a channel. A `queue` is a buffer, or one of a buffer's virtual output queues.
 *
 * A packet crosses a router in the steps of docs/concepts.md. Steps 1 and 6 happen in
 * fw_flit_advance, and steps 2 to 5 in `arbitrate` (engine.c).
 *
 *  1. Arrival (events.c). EVENT_HEAD brings the packet, and EVENT_FLIT counts each later flit as
 *     ready. When the packet is at the front of its buffer, the buffer is listed in `heads`.
 *  2. Route computation (route.c). fw_route picks an output among the routing's candidates.
 *  3. VC allocation (vc_allocate.c). The head waits at that output for a VC. fw_take_channel sets
 *     the queue's `out` and the VC's `owner`. Virtual output queues (voq.c) put this off to step 5.
 *  4. Switch allocation (switch_allocate.c). A queue with a flit, a VC and room makes a request
 *     (switch_request.h), and fw_match_requests picks the winners.
 *  5. Switch and link traversal (forward.c). A winner spends credits, crosses the crossbar and any
 *     output buffer, and sends its flit on and its credit back. Body flits skip steps 2 and 3.
 *  6. Credit return (events.c, credits.c). When a tail has left, its VC is freed, and the next
 *     packet comes to the front.
 *
 * Two fast paths give the same results where they apply: train.c times a whole packet at once, and
 * lockstep/ moves body flits in bulk if all links keep one cycle. */
#ifndef FW_FABRIC_FLIT_STATE_H
#define FW_FABRIC_FLIT_STATE_H

#include "model/base/map.h"
#include "model/base/pool.h"
#include "model/event/pipe.h"
#include "model/event/sort.h"
#include "model/fabric/flit/features.h"
#include "model/fabric/flit/partitions/cut.h"
#include "model/fabric/link_sharing.h"

#include <assert.h>

/* An event's word is the index of the record that its comment names first. */
typedef enum {
    EVENT_HEAD, /* a buffer's new head has had both its delays; above VC_BITS, its packet */
    EVENT_FLIT, /* a buffer's flit is ready; above VC_BITS, how much later its last phit comes */
    EVENT_TRAIN_FLIT, /* an input's train, which is going on flit by flit, has a flit ready */
    EVENT_FRONT,      /* a buffer's head, which had to wait for the packet ahead, can be routed */
    EVENT_TAIL, /* a queue's tail has left; without virtual output queues, its VC is above VC_BITS
                 */
    EVENT_LAST_FLIT, /* the tail of a queue's train starts across an unlimited link */
    EVENT_CREDIT,    /* a VC's credit is back */
    EVENT_ROOM,      /* a VC may have the credits that something waits for */
    EVENT_RETRY,     /* a queue's crossbar ports may both be free */
    EVENT_WAKE,      /* a port may be free for the queues that wait for it; see wake_word */
    EVENT_DELIVER,   /* a packet has reached its node */
    EVENT_PIPE,      /* a pipe's first event is due */
    EVENT_FREE,      /* a VC can be allocated again */
    EVENT_PASS,      /* an output's separable VC allocator can make its next pass */
} event_kind;

_Static_assert((int)EVENT_PASS < (int)FW_EVENT_KINDS, "the calendar has room for every kind");

/* The index of a VC or of a buffer fits in so many bits. */
enum { VC_BITS = 28 };

/* So many queues and VCs follow the last, for lockstep to count in where it has nothing to count.
 */
enum { SPARE_RECORDS = FW_MOST_VIRTUAL_CHANNELS };

/* The two sides of a crossbar. */
typedef enum { IN, OUT, SIDES } side;

/* One virtual channel of a link, at the sending end. */
typedef struct {
    int32_t
        credits; /* below zero, it has borrowed from the shared buffer; see also count_credits */
    int32_t wake_at;  /* the fewest credits for which something waits, or INT32_MAX */
    uint32_t owner;   /* the queue whose packet holds it, or FW_NONE */
    bool is_draining; /* it has no owner, but is not free until all its credits are back */
} fw_vc;

/* Packets that wait in order at an input. Under virtual output queues, voq.c gives a router's
 * buffers' fields other meanings. */
typedef struct {
    uint32_t ready;  /* flits whose delay has passed */
    uint32_t left;   /* flits of the first packet still to go; zero until it holds `out` */
    uint32_t out;    /* the VC that the first packet holds, or that the last one held */
    uint32_t packet; /* the first, or FW_NONE; its record is gone once its head has been sent on */
    uint32_t last;   /* the end of a circular list of the packets behind it, or FW_NONE */
    union {
        uint32_t next_waiter; /* the next queue that waits for a VC of the same output */
        uint32_t slot;        /* in lockstep, while it holds a VC */
    };
    union {
        fw_time next_head_at; /* without a packet: the earliest time at which one can be routed */
        struct {
            union {
                uint32_t losses;     /* before it holds a VC: the picks that it has lost */
                uint32_t tail_phits; /* after that */
            };
            uint8_t marks;  /* what its ports have seen since it last moved (starvation.h) */
            bool is_listed; /* it has a request in this round, or EVENT_RETRY is due */
            bool is_overdue : 1;
            bool at_head : 1;     /* its head has not started */
            bool moves_whole : 1; /* it is no worm */
            bool keeps : 1;       /* it keeps its crossbar ports between flits */
            bool keeps_all : 1;   /* it keeps its output's other crossbar ports too */
            bool picks_late : 1;  /* its head takes a VC only when it wins the crossbar */
        };
    };
} fw_queue;

/* What only some routers need to know about a queue's first packet. */
typedef struct {
    fw_time created;      /* under oldest-first */
    fw_time flit_left_at; /* under `hold_switch`: when its latest flit has crossed the crossbar */
} fw_queue_times;

/* What lockstep (lockstep/state.h) notes at each port, to fill a slot with few steps. */
typedef struct {
    uint32_t count;  /* what a flit of the first channel raises at the link's far end */
    uint32_t notes;  /* how that is delivered */
    uint32_t block;  /* of an input */
    uint16_t stride; /* from one channel's count to the next's */
    uint16_t name;   /* for the arbiters across the crossbar, of its first channel */
} fw_lockstep_port;

/* One port of a crossbar. With input or output speed-up, a link has several: its *lanes*. */
typedef struct {
    union {
        struct {
            fw_time free_at; /* it is busy, or sits out, until then */
            uint32_t
                next_turn; /* round-robin starts at this output, or at this lane of the inputs */
            uint32_t pick; /* scratch for one step of allocation, which says what it holds; FW_NONE
                              between steps */
        };
        fw_lockstep_port lockstep;
    };
    uint32_t overdue;     /* at an input: how many of its queues are */
    uint8_t next_channel; /* at an input: round-robin among its VCs starts here */
    uint8_t keepers;      /* the packets that keep it between their flits */
    bool is_matched;      /* only during switch allocation */
    bool is_alarmed;      /* EVENT_WAKE is due, no later than `free_at` */
} fw_switch_port;

/* All that decides in which of an output's VCs a head could start. */
typedef struct {
    uint32_t allowed, adaptive;
    uint32_t size; /* its flits, twice, and one more for a worm; FW_NONE if it has reserved room */
} fw_needs;

/* Where a virtual output queue belongs. It exists only while it has packets. */
typedef struct {
    fw_switch_port *ports[SIDES];
    uint32_t buffer, output;
    uint32_t before[SIDES], after[SIDES]; /* in the lists of its input's and its output's queues */
    fw_needs needs; /* of a head that `picks_late`; otherwise `size` is zero */
    uint8_t lanes[SIDES];
    bool lacks_channel; /* its head has found no VC to start in, and only its output can change that
                         */
} fw_voq;

typedef struct {
    fw_switch_port port; /* its first lane */
    fw_time whole_at;    /* when the last phit of its `unfinished` flit arrives */
    uint32_t link;       /* the link that feeds it; FW_NONE at a source */
    uint32_t type;       /* that link's: an index into `timings` */
    uint32_t router;     /* FW_NONE at a source */
    uint16_t tails;      /* counts up to the starvation limit */
    uint8_t
        unfinished; /* 1 + the channel of the last flit that was ready before all its phits came */
    bool is_wanted; /* a queue waits for it with no alarm set */
} fw_input;

typedef struct {
    fw_switch_port port;    /* its first lane */
    uint64_t phits;         /* sent so far */
    int64_t backlog;        /* flits that are bound for it and have not spent a credit */
    uint32_t peer;          /* the input that it feeds; FW_NONE if it enters a node */
    uint32_t type;          /* an index into `timings` */
    uint32_t free_channels; /* a mask of the VCs that can be allocated */
    uint32_t last_waiter;   /* the end of a circular list of the queues that want a VC here */
    uint32_t joining;       /* a list of the queues that start to wait in this round */
    uint16_t tails;         /* counts up to the starvation limit */
    uint8_t next_lane;      /* of a round's winners at one level, this lane's starts first */
    bool is_wanted;         /* a queue waits for it with no alarm set */
} fw_output;

/* How a packet is crossing the link to the router that has its record. */
typedef enum {
    COMES_WHOLE,        /* all of it is there when its head is ready */
    COMES_BY_FLITS,     /* each flit is a message; `time` is when the head's last phit arrives */
    COMES_AS_TRAIN,     /* at the link's full rate; `time` is when its head started */
    COMES_BY_TIMETABLE, /* held up by a slower link before; its timetable is in `trains` */
} fw_coming;

/* What a head carries for the routers on its way. */
typedef struct {
    fw_time time;                   /* see fw_coming */
    uint32_t next;                  /* the packet behind it in its queue */
    uint32_t source, serial, index; /* a node, the message's number there, and its own in that */
    uint32_t destination, target;   /* a node, and that node's router */
    uint32_t flits, tail_phits;
    uint32_t route_state, hops;
    uint32_t intermediate; /* the router that it is detouring to, or FW_NONE */
    /* Masks of the VCs that its head may take at the output that it has been routed to. It may
     * take an adaptive one only if it need not wait behind another packet there. */
    uint32_t allowed, adaptive;
    uint8_t first_channel; /* the lowest VC of its virtual network */
    uint8_t coming;        /* a fw_coming */
    bool is_worm;          /* its head has taken a VC without room for the whole packet */
    bool has_reserved;     /* under virtual output queues: credits of its one `allowed` VC */
} fw_packet;

/* The rest of what a head carries, which is read at the end of its way. */
typedef struct {
    uint64_t token;
    fw_time created;
    uint32_t packets; /* in its message, modulo 2^32 */
    uint32_t payload; /* bytes */
} fw_packet_label;

_Static_assert(sizeof(fw_vc) == 16 && sizeof(fw_queue) == 32 && sizeof(fw_output) == 64 &&
                   sizeof(fw_packet) == 64,
               "cache lines");

typedef enum {
    REQUEST_OPEN,   /* it has not won, so far */
    REQUEST_BEATEN, /* one of its ports picked it, and sits out for the other's winner */
    REQUEST_WON,
    REQUEST_WON_LATE, /* it moves no round-robin position among ports */
    REQUEST_STARTED,
} fw_request_state;

/* A queue that asks for the crossbar in this round. */
typedef struct {
    fw_switch_port *ports[SIDES];
    uint32_t queue, buffer, output;
    uint8_t lanes[SIDES];
    uint8_t state;   /* a fw_request_state */
    uint8_t level;   /* lower levels are allocated first */
    fw_time created; /* during a separable allocation under oldest-first: see age_rank */
    union {
        uint32_t turns[SIDES]; /* during a separable allocation: see turns_at */
        fw_time flit_end;      /* once started: when its first flit has crossed the crossbar */
    };
} fw_request;

/* A sort key: a request, or a queue whose head is routed in this round. */
typedef struct {
    uint64_t keys[4];
    uint32_t index;
} fw_ranked;

typedef struct {
    fw_time phit_time, latency;
    fw_time head_time;    /* from when a head has left until it can be routed at the far end */
    fw_time credit_time;  /* from when a flit has left the far end until its credit is back */
    fw_time instant_time; /* the same, for a credit that `instant_source_credits` applies to */
    /* Where a link has an output buffer: a phit's time across the crossbar, and how far ahead of
     * the link the crossbar may run. */
    fw_time crossbar_phit_time, longest_backlog;
    int32_t buffer; /* flits for each VC */
    bool is_cut;    /* its other end is in another partition */
    uint8_t far_partition;
    bool is_long;        /* so many flits can be in flight that they are kept in pipes */
    bool carries_trains; /* a flit's time on it fits 32 bits, and a packet's cannot overflow */
} fw_link_timing;

/* What is on its way along a long link. The first two belong to its sending end. */
typedef enum { PIPE_OF_HEADS, PIPE_OF_FLITS, PIPE_OF_CREDITS, PIPES } fw_pipe_kind;

/* When an output's separable VC allocator can run. */
typedef struct {
    fw_time next_pass; /* the earliest time for its next pass */
    bool alarmed;      /* EVENT_PASS is due at that time */
} fw_vc_passes;

/* How busy one of several links into a node is. */
typedef struct {
    fw_time drained_at; /* when its output buffer is rid of the packets whose tails have left */
    uint32_t packets;   /* under virtual output queues: those that have picked it and not left */
} fw_ejection;

/* A router's numbering of its ports, for the allocators that go by it. */
typedef struct {
    uint32_t first_input, inputs, outputs;
    uint32_t next_turn; /* the position of a wavefront or maximum-size allocator */
} fw_router;

/* A node's messages in one virtual network. */
typedef struct {
    uint32_t node, network;
} fw_outbox_name;

/* A train on an unlimited link, whose tail starts after so many more rounds of this instant. */
typedef struct {
    uint32_t queue, rounds;
} fw_countdown;

typedef struct fw_lockstep fw_lockstep;

struct fw_fabric {
    const fw_engine *engine;
    unsigned features;
    fw_arena *arena;
    fw_fabric_config config; /* its speed-ups and iterations are at least one */
    fw_net net;              /* a copy of `*config.net`, which saves a load */
    fw_time now, busy_until;
    uint64_t flit_hops, events;
    /* For snapshots (snapshot/), which must know of every field that affects a result: */
    uint64_t draws;      /* among several routes, so far */
    fw_time skipped;     /* how far jumps have left `now` behind the simulated time */
    bool glances;        /* ports look out for long waits (starvation.h) */
    bool has_long_waits; /* they have seen one */
    uint32_t
        shift; /* a VC is output << shift | channel, and a buffer is input << shift | channel */
    uint32_t flit_phits;
    uint32_t all_channels;     /* the mask of all the VCs of a link */
    uint32_t routed_channels;  /* the number of VCs in each virtual network */
    uint32_t network_channels; /* the mask of the first network's */
    uint32_t first_source;     /* the inputs from this one on are sources, in their links' order */
    uint32_t first_voq;        /* the queues from this one on are virtual output queues */
    uint32_t first_uncredited; /* links from this one on need no credits */
    uint32_t first_instant;    /* the credits of links from this one on take no time */
    uint32_t first_on_bus;     /* links from this one on also take their node's bus */
    uint32_t lanes[SIDES];
    uint32_t starvation_limit;
    bool matches_at_once; /* switch allocation is one separable iteration, unless a queue is overdue
                           */
    bool outgrows_cache;  /* see fetch.h */
    bool picks_by_output; /* an input's round-robin goes by output, and then by VC */
    fw_lockstep *lockstep;      /* NULL unless all flits move on one cycle */
    struct fw_trains *trains;   /* NULL if all packets go flit by flit */
    struct fw_classes *classes; /* NULL if there is one traffic class */
    struct fw_voqs *voqs;       /* NULL without virtual output queues */
    struct fw_adapters *adapters;
    fw_flit_observer *observer; /* may be NULL */
    void *observer_state;
    fw_link_watcher *watcher; /* may be NULL */
    void *watcher_state;
    const bool *watched; /* by link; NULL stands for all */

    fw_router *routers; /* their `outputs` are counted only with `output_numbers` */
    fw_input *inputs;   /* router by router, in the order of their links; then the sources */
    fw_output *outputs;
    fw_queue *queues; /* virtual output queues make it move */
    fw_vc *vcs;
    /* By link type; then, for each partition, by the type of a link that leads to or from it. */
    fw_link_timing *timings;
    FW_POOL(fw_packet) packets;
    FW_VECTOR(fw_packet_label) labels; /* by packet */

    /* Each of these is NULL unless the routers need it. */
    fw_queue_times *queue_times;       /* by queue */
    fw_switch_port *more_lanes[SIDES]; /* by port, its lanes after the first */
    uint32_t *output_numbers;          /* by output: its number in its router */
    fw_time *output_buffers;           /* see output_buffer.h */
    fw_ejection *ejections;            /* by link into a node */
    fw_time *bus_free_at;              /* by node */
    fw_time
        *youngest[SIDES];  /* by port: the latest creation among its tails since it last looked */
    fw_vc_passes *passes;  /* by output */
    uint32_t *next_holder; /* by VC: 1 + the queue that a separable allocator last gave it to */
    uint32_t *pipes_of;    /* by link, for long ones: the first of its PIPES */
    FW_VECTOR(fw_pipe) pipes;

    /* For a partition of a larger fabric. It has room for all the records, but touches only its
     * own. */
    const fw_cut *cut; /* NULL if the fabric is whole */
    uint32_t partition;
    struct fw_mailbox *outboxes; /* by partition */
    fw_time first_mail;          /* the earliest that anything in them is due */

    /* The work of this round. */
    FW_VECTOR(fw_outbox_name) starters; /* those that may start a packet */
    fw_indices checking[SIDES];         /* ports that look for starving queues */
    fw_indices heads;                   /* buffers with heads to be routed */
    fw_indices promoted;                /* virtual output queues that start to wait for a VC */
    FW_VECTOR(fw_countdown) countdowns;
    fw_indices served;              /* outputs that may be able to allocate a VC */
    FW_VECTOR(fw_request) requests; /* it always has room for one more */
    bool has_begun_round;           /* while coasting, and its reports wait for the driver */
    bool has_stale_requests;        /* something that they were checked against has changed */
    uint32_t overdue;               /* how many queues are */
    FW_VECTOR(fw_ranked) ranked;
    fw_indices scratch;
    fw_words sorted[2]; /* for fw_sort_words */
    fw_reports reports;

    fw_calendar calendar;
};

/* The operations of fw_flit_engine that are not in engine.c. */
fw_fabric *fw_flit_create_partition(fw_arena *arena, const fw_fabric_config *config,
                                    const fw_cut *cut, uint32_t number);
STAGE fw_reports *fw_flit_advance(fw_fabric *fabric, fw_time now);
STAGE void fw_flit_send(fw_fabric *fabric, const fw_outgoing *outgoing);
void fw_flit_observe(fw_fabric *fabric, fw_flit_observer *observer, void *state);
void fw_flit_describe(fw_fabric *fabric, fw_snapshot *s);
bool fw_flit_check_drained(fw_context *context, const fw_fabric *fabric);

/* The steps of fw_fabric_arbitrate, in order: injection; the search for starving queues; route
 * computation and VC allocation; switch allocation and traversal. */
STAGE void fw_start_messages(fw_fabric *fabric);
void fw_find_overdue(fw_fabric *fabric);
STAGE void fw_allocate_channels(fw_fabric *fabric);
STAGE void fw_move_flits(fw_fabric *fabric);
STAGE void fw_count_down(fw_fabric *fabric);

/* Sorts `ranked` by its keys. */
STAGE void fw_sort_ranked(fw_fabric *fabric);

/* Tells the observer of the flit that a queue has just counted as gone. */
__attribute__((cold)) void fw_tell_observer(const fw_fabric *fabric, const fw_queue *queue,
                                            fw_time start, fw_time end);

/* Tells the watcher of what a queue has just counted as gone. */
void fw_tell_watcher(fw_fabric *fabric, const fw_queue *queue, fw_link_use use);

static inline bool has(const fw_fabric *fabric, fw_feature feature) {
    return feature & ALLOWED_FEATURES && feature & (CERTAIN_FEATURES | fabric->features);
}

/* These five are constants in the variants that lack a feature. */

static inline uint32_t shift_of(const fw_fabric *fabric) {
    return ALLOWED_FEATURES & SEVERAL_VCS ? fabric->shift : 0;
}

static inline uint32_t flit_phits(const fw_fabric *fabric) {
    return ALLOWED_FEATURES & SPLIT_FLITS ? fabric->flit_phits : 1;
}

static inline uint32_t lanes_at(const fw_fabric *fabric, side at) {
    return ALLOWED_FEATURES & LANES ? fabric->lanes[at] : 1;
}

static inline uint32_t host_channels(const fw_fabric *fabric) {
    return ALLOWED_FEATURES & HOST_POOLS ? fabric->net.channels : 1;
}

static inline bool is_on_bus(const fw_fabric *fabric, uint32_t link) {
    return ALLOWED_FEATURES & BUS && link >= fabric->first_on_bus;
}

static inline bool is_cut(const fw_fabric *fabric, const fw_link_timing *timing) {
    return has(fabric, CUT_LINKS) && timing->is_cut;
}

/* The input of a buffer, or the output of a VC. */
static inline uint32_t port_of(const fw_fabric *fabric, uint32_t index) {
    return index >> shift_of(fabric);
}

static inline uint32_t channel_of(const fw_fabric *fabric, uint32_t index) {
    return index & ((1U << shift_of(fabric)) - 1);
}

/* A buffer of an input, or a VC of an output. */
static inline uint32_t index_of(const fw_fabric *fabric, uint32_t port, uint32_t channel) {
    return port << shift_of(fabric) | channel;
}

/* The buffer in an event's word that has more above VC_BITS. */
static inline uint32_t buffer_in(uint64_t word) {
    return (uint32_t)word & ((1U << VC_BITS) - 1);
}

static inline fw_packet *first_packet(const fw_fabric *fabric, uint32_t queue) {
    return &fabric->packets.items[fabric->queues[queue].packet];
}

static inline const fw_link_timing *timing_of(const fw_fabric *fabric, uint32_t output) {
    return &fabric->timings[fabric->outputs[output].type];
}

/* Loops over scattered records prefetch them so many steps before they are needed. */
#define AHEAD ((size_t)8)

static inline bool by_age(const fw_fabric *fabric) {
    return has(fabric, AGES);
}

/* When the message of a queue's first packet was created, where that matters; else zero. */
static inline fw_time age_rank(const fw_fabric *fabric, uint32_t queue) {
    return by_age(fabric) ? fabric->queue_times[queue].created : 0;
}

static inline uint32_t lowest_bit(uint32_t mask) {
    return (uint32_t)__builtin_ctz(mask);
}

/* Round-robin: the first bit of a mask that is not empty, starting after bit `last`. */
static inline uint32_t next_bit(uint32_t mask, uint32_t last) {
    uint32_t later = mask & (~1U << last);
    return lowest_bit(later ? later : mask);
}

static inline bool leaves_node(const fw_fabric *fabric, uint32_t link) {
    return link >= fabric->net.first_injection && link < fabric->net.first_ejection;
}

/* Whether a link is one of several into a node. It is one comparison, which is easier for the
 * processor to predict than two. */
static inline bool is_shared_ejection(const fw_fabric *fabric, uint32_t link) {
    return ALLOWED_FEATURES & HOST_POOLS &&
           link >= (fabric->net.channels > 1 ? fabric->net.first_ejection : FW_NONE);
}

static inline bool owns_output(const fw_fabric *fabric, uint32_t link) {
    return !fabric->cut ||
           fw_partition_sending(fabric->cut, &fabric->net, link) == fabric->partition;
}

/* The index of a record and a label that are yet to be filled in. */
static inline uint32_t new_packet(fw_fabric *fabric) {
    uint32_t index = FW_TAKE(fabric->arena, fabric->packets);
    if (index == fabric->labels.count) {
        enum { CACHED_PACKETS = 1000 }; /* with the records on their ways, in a core's own cache */
        FW_PUSH(fabric->arena, fabric->labels, (fw_packet_label){0});
        fabric->outgrows_cache = index > CACHED_PACKETS;
    }
    return index;
}

/* Appends a packet to the circular list that ends at `*last`. */
static inline void push_packet(fw_fabric *fabric, uint32_t *last, uint32_t packet) {
    fw_packet *packets = fabric->packets.items;
    uint32_t before = *last == FW_NONE ? packet : *last;
    packets[packet].next = packets[before].next;
    packets[before].next = packet;
    *last = packet;
}

/* Removes the first packet of the circular list that ends at `*last`, which is not empty. */
static inline uint32_t pop_packet(fw_fabric *fabric, uint32_t *last) {
    fw_packet *packets = fabric->packets.items;
    uint32_t first = packets[*last].next;
    packets[*last].next = packets[first].next;
    if (first == *last)
        *last = FW_NONE;
    return first;
}

/* Makes a packet the first of a queue. */
static inline void put_at_front(fw_fabric *fabric, uint32_t index, uint32_t packet) {
    fw_queue *queue = &fabric->queues[index];
    queue->packet = packet;
    queue->next_head_at = 0; /* which clears the fields that share its place */
    queue->at_head = true;
    if (by_age(fabric))
        fabric->queue_times[index].created = fabric->labels.items[packet].created;
}

/* Notes when the last phit of a buffer's newest ready flit arrives. A link carries one flit at a
 * time, so no other can still be arriving. */
static inline void note_last_phit(fw_fabric *fabric, uint32_t buffer, fw_time whole_at) {
    if (whole_at <= fabric->now)
        return;
    fw_input *in = &fabric->inputs[port_of(fabric, buffer)];
    in->unfinished = (uint8_t)(channel_of(fabric, buffer) + 1);
    in->whole_at = whole_at;
}

/* How many of a packet's flits count as ready with its head. A train's all do, because its
 * timetable allows for those that come later. */
static inline uint32_t flits_with_head(const fw_packet *packet) {
    return packet->coming == COMES_BY_FLITS ? 1 : packet->flits;
}

#endif
