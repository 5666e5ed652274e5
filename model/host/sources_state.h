/* The state of the sources (sources.h), for sources.c, which makes their rounds, and sources_run.c,
 * which says when. */
#ifndef FW_HOST_SOURCES_STATE_H
#define FW_HOST_SOURCES_STATE_H

#include "model/base/pool.h"
#include "model/event/calendar.h"
#include "model/fabric/partitions.h"
#include "model/host/injection.h"
#include "model/host/sources.h"

/* What the sources of one class have in common. */
typedef struct {
    fw_packet_class packets;
    fw_bursts bursts;
    double probability; /* of a packet in each slot, at the busiest node */
    /* The first class that shares its queue, and the next one or FW_NONE. */
    uint32_t first_in_queue, next_in_queue;
} process;

/* A bit for each of a node's adapters, or for each channel of its pool, that can take a packet. */
typedef uint64_t idle_links;

typedef struct {
    fw_injection unsent;
    fw_stream destinations;
    idle_links idle; /* for a queue, which only its first source keeps */
    bool has_alarm;  /* in open loop that is the queue's too */
} source;

/* What a closed source has besides. Only the first of a queue keeps the replies. */
typedef struct {
    uint32_t quota;                   /* the packets of its batch */
    uint32_t first_reply, last_reply; /* exchanges, by time of arrival; the first may be FW_NONE */
    idle_links idle_for_replies;
} closed_source;

/* An exchange of closed sources. */
typedef struct {
    fw_time created, started, arrived, reply_started;
    uint64_t serial;
    uint32_t source, destination, packet_class, hops;
    uint32_t next_reply;
} exchange;

/* A packet's token has this bit if it is a reply, and then its class. Below that is its exchange's
 * index or, in open loop, how long it waited at its source. That may be 160 hours, which is longer
 * than any measurement. An alarm's word has the bit if it is for a reply, then a class, and then a
 * node. */
#define IS_REPLY (UINT64_C(1) << 63)
enum { CLASS_SHIFT = 59 };
#define LONGEST_WAIT ((UINT64_C(1) << CLASS_SHIFT) - 1)
_Static_assert(FW_MOST_PACKET_CLASSES <= 1 << (63 - CLASS_SHIFT), "a token has room for its class");

typedef struct {
    fw_report report;
    fw_time time;
} timed_report;

struct fw_sources {
    fw_arena *arena;
    fw_fabric *fabric;
    fw_sources_config config;
    fw_traffic traffic;
    const fw_net *net;
    uint32_t nodes, class_count;
    uint8_t *next_adapters; /* by node; NULL if a node is one endpoint */
    process *classes;
    source *sources; /* by node, and then by class */
    fw_calendar alarms;
    uint64_t begun, completed; /* exchanges */
    fw_indices woken;          /* nodes that may have something to send in this round */
    /* The rest is for closed sources. */
    closed_source *closed; /* beside `sources`; NULL in open loop */
    FW_POOL(exchange) exchanges;
    uint32_t *outstanding; /* by node */
    bool has_reply_channels;
    /* On a fabric that splits its driver, each partition runs a copy of this struct, its *share*,
     * which serves its own nodes. */
    fw_sources **shares; /* by partition, and otherwise NULL */
    bool is_share;
    FW_VECTOR(timed_report) arrivals; /* at a share's nodes, during this window */
};

/* Each of these returns whether the observer wants the run to go on. */
bool fw_sources_make_round(fw_sources *all, fw_time now);
/* Ends the exchange whose last packet has arrived, and tells the observer. */
bool fw_sources_complete(fw_sources *all, const fw_report *report, fw_time now);

#endif
