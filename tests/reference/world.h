/* The state of the reference simulator. Rule numbers are those of docs/timing.md. */
#ifndef FW_TESTS_REFERENCE_WORLD_H
#define FW_TESTS_REFERENCE_WORLD_H

#include "tests/reference/reference.h"

typedef struct {
    uint32_t source, destination;
    uint32_t message, index; /* the message's number at its node, and this packet's in it */
    uint32_t flits;
    uint32_t hops, routing_state;
    fw_packet_outcome *outcome;
} ref_packet;

typedef struct ref_flit {
    ref_packet *packet;
    bool head, tail;
    uint32_t phits, payload_bytes;
    fw_time *arrival;      /* of each phit, at the far end of the last link that the flit won */
    struct ref_flit *next; /* in its buffer */
} ref_flit;

/* The buffer of one virtual channel, and the way on of the packet at its front. A flit is in it
 * from when it wins the link in until it wins the link out. */
typedef struct {
    uint32_t input, virtual_channel;
    ref_flit *first, *last;
    enum { UNROUTED, QUEUED, FORWARDING } stage;
    uint32_t wanted_link, allowed;  /* when QUEUED; a node's first link stands for them all */
    uint32_t out_link, out_channel; /* of the latest packet to be given a virtual channel */
    fw_time tail_left;              /* of the latest packet to leave */
} ref_buffer;

/* The far end of a link into a router, or a node's channel. */
typedef struct {
    ref_buffer *buffers;
    uint32_t buffer_count;
    uint32_t next_turn;        /* the virtual channel after its last grant */
    bool busy;                 /* with a flit */
    const ref_buffer *kept_by; /* the buffer whose packet keeps it between flits */
    fw_time sits_out_until;
    ref_buffer *pick;            /* in this round */
    fw_message_outcome *sending; /* a channel's message; NULL when it is idle */
} ref_input;

/* The near end of a link. */
typedef struct {
    bool held[FW_MOST_VIRTUAL_CHANNELS];
    uint32_t credits[FW_MOST_VIRTUAL_CHANNELS];
    uint32_t next_turn;        /* the input after its last grant */
    const ref_buffer *kept_by; /* the buffer whose packet keeps it between flits */
    const ref_flit *flit;      /* that is leaving; NULL if none is */
    ref_buffer *from;          /* where that flit was */
    fw_time left;              /* when its last phit has left */
} ref_output;

typedef struct {
    uint32_t link, virtual_channel;
    fw_time arrival;
} ref_credit;

typedef struct {
    FW_VECTOR(size_t) given; /* its messages so far, as places in the list */
    uint32_t started;        /* how many of them */
    fw_time bus_free;
} ref_node;

typedef struct {
    fw_arena *arena;
    const fw_fabric_config *config;
    const fw_net *net;
    const fw_reference_message *messages;
    size_t message_count, handed_over;
    fw_outcome outcome;
    fw_time now;

    ref_node *nodes;
    ref_output *outputs; /* by link */
    /* By link, up to the links into the nodes; then the nodes' channels, in their links' order. */
    ref_input *inputs;
    uint32_t input_count;
    FW_VECTOR(ref_credit) credits; /* on their way back */
    /* The queues of all outputs in one: a head contends only with those bound the same way. */
    FW_VECTOR(ref_buffer *) queue;
} ref_world;

static inline const fw_wire *ref_wire(const ref_world *world, uint32_t link) {
    return &world->net->wires.items[world->net->links[link].wire];
}

static inline bool ref_is_channel(const ref_world *world, uint32_t input) {
    return input >= world->net->first_ejection;
}

static inline void ref_append(ref_buffer *buffer, ref_flit *flit) {
    flit->next = NULL;
    if (buffer->first)
        buffer->last->next = flit;
    else
        buffer->first = flit;
    buffer->last = flit;
}

/* When the buffer's first flit is ready; FW_NEVER if there is none, or that is not yet known. */
fw_time fw_reference_ready_time(const ref_world *world, const ref_buffer *buffer);
/* Step 4 of a round. */
void fw_reference_allocate(ref_world *world);
/* Step 5 of a round. True if any flit started. */
bool fw_reference_switch(ref_world *world);

#endif
