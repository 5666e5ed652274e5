/* What the interfaces do with an operation once its processor has paid for it: the eager,
 * rendezvous, one-sided and atomic protocols, and the signals of a barrier tree. */
#ifndef FW_HOST_TRANSPORT_H
#define FW_HOST_TRANSPORT_H

#include "model/event/sort.h"
#include "model/host/buffers.h"
#include "model/host/delivery/carrier.h"
#include "model/host/matching.h"
#include "model/host/observer.h"

typedef struct {
    fw_arena *arena;
    const fw_host_costs *costs;
    const fw_driver *driver;
    fw_time now;
    fw_carrier carrier;
    fw_matching matching;
    fw_envelopes *ready;         /* by rank: messages for its processor to take in */
    FW_VECTOR(uint32_t) woken;   /* ranks that have news; the caller empties it */
    bool has_latency;            /* some message may have a fw_host_latency */
    fw_heap alarms;              /* envelopes whose leg is, or ends with, a delay */
    fw_words delivered, scratch; /* tokens, in this round */
    fw_buffer_use *buffers;      /* by rank; NULL if all are unlimited */
    uint64_t packets_held;       /* so far, in `buffers`, ahead of the rest of their messages */
    fw_time *atomics_free_at;    /* by rank; NULL until it is needed */
    bool *is_probing;            /* by rank; NULL until it is needed */
    fw_map words;                /* the words that atomic operations act on, each less one */
    const fw_rank_observer *observer; /* may be NULL */
} fw_transport;

/* The transport must not be moved afterwards. */
void fw_transport_init(fw_transport *t, fw_arena *arena, fw_fabric *fabric,
                       const fw_host_costs *costs, const fw_driver *driver);
/* When something is next due outside the fabric. */
fw_time fw_transport_next_alarm(const fw_transport *t);
/* The first step of a round. The caller ends it with fw_fabric_arbitrate. */
void fw_transport_advance(fw_transport *t, fw_time now);
void fw_transport_start(fw_transport *t, uint32_t rank, const fw_instruction *instruction);
/* Completes a receive, once its processor has taken in the message. */
void fw_transport_finish(fw_transport *t, uint32_t index);

/* Whether a message that nothing has matched still holds up its sender. */
bool fw_awaits_receive(const fw_envelope *message);
bool fw_is_signal(const fw_envelope *message);

#endif
