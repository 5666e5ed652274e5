/* The state of lockstep (lockstep.h), which is private to this folder.
 *
 * An *active VC* is a queue whose packet holds a VC. Each has a *slot*, and slots are stored field
 * by field, so that a vector holds one field of several. They are packed in no order, so a cycle
 * costs what its traffic does, whatever the size or shape of the network.
 *
 * Each crossbar port has one word, its *arbiter*. With k for `name_bits`, its bits are, from the
 * lowest:
 *
 *     k: the name of its last winner | k: nearness | the rest: the cycle's stamp
 *
 * A request's *name* at a port counts down as round-robin goes round, so its *nearness*, the name
 * less the last winner's modulo 2^k, is greatest for the request whose turn it is. A request's
 * *key* has the arbiter's form, and the arbiter keeps the greatest key that it is offered. */
#ifndef FW_FABRIC_FLIT_LOCKSTEP_STATE_H
#define FW_FABRIC_FLIT_LOCKSTEP_STATE_H

#include "model/fabric/flit/lockstep/lockstep.h"

/* What a flit raises when it arrives, and its credit when it is back. */
typedef enum { READY_FLITS, CREDITS, COUNT_KINDS } count_kind;

/* A *delivery* says how a count is reached from afar: the delay in cycles times COUNT_KINDS plus
 * the count's kind, or BY_MAIL if it is in another partition. */
enum {
    TILE = 8,
    BY_MAIL = 1,
    DELIVERY_BITS = 12,
    EMPTY_SLOT = INT32_MAX, /* as `sent`, which no count exceeds */
};

/* A slot's `notes` are two deliveries, of its flits and above that of their credits, each zero if
 * it is the usual one; and these. */
#define NOTE_DELIVERY(kind) (((1U << DELIVERY_BITS) - 1) << (kind)*DELIVERY_BITS)
#define NOTE_HEAD (1U << 31) /* its head has not gone */
#define NOTE_OVERDUE (1U << 30)
#define NOTE_HELD_BACK (1U << 29) /* another queue of its input is overdue */

/* TILE slots. A count is named by its place in the `counts` of its kind. */
typedef struct {
    uint32_t needs[COUNT_KINDS][TILE]; /* it can move while both these counts exceed `sent` */
    uint32_t sent[TILE], left[TILE];   /* flits since it was settled; those that were left then */
    uint32_t notes[TILE];
    uint32_t ports[SIDES][TILE], names[SIDES][TILE];
    uint32_t raises[COUNT_KINDS][TILE]; /* the counts that a flit and its credit will raise */
} fw_tile;

/* The active VCs of some consecutive routers. Routers do not affect each other within a cycle, so
 * all the passes over one block can be made while it is in the cache. */
typedef struct {
    FW_VECTOR(fw_tile) tiles; /* slots from `count` on are empty */
    uint32_t count;
    uint32_t overdue; /* how many of them are */
    fw_indices holes; /* the slots below `count` that are empty */
} fw_router_block;

/* The keys of a vector of slots, of which some have a request. */
typedef struct {
    uint32_t keys[TILE];
    uint32_t *slots; /* the first one's place in its tile's first field */
    uint32_t first_slot;
} fw_requests;

/* The winners that the passes leave work for, as a bit for each of 64 slots. */
typedef struct {
    uint64_t unusual[COUNT_KINDS]; /* its flit, or its credit, does not take the usual time */
    uint64_t noted;                /* it moved a head, or was overdue */
    uint64_t tails;
} fw_winners;

/* Allocates the switches of a block and moves the winners. Returns whether there were any. */
typedef bool fw_passes(fw_fabric *fabric, const fw_router_block *block);

struct fw_lockstep {
    fw_time length;      /* the time of one cycle */
    uint64_t number;     /* the latest cycle, counted from time zero */
    uint64_t next;       /* before this cycle nothing is due, and only an event can free a flit */
    uint64_t quiet_from; /* the first cycle after which nothing is on its way */
    uint32_t longest;    /* the longest delay, in cycles */

    uint32_t *counts[COUNT_KINDS];     /* the fabric's queues and VCs, as words */
    uint32_t spare[COUNT_KINDS][TILE]; /* counts that are raised in vain, to save a branch */
    fw_indices *due;                   /* a timing wheel: by cycle and kind, the counts to raise */
    uint32_t due_mask;
    uint32_t usual[COUNT_KINDS]; /* the deliveries of the commonest link type */
    fw_indices watched;          /* VCs for whose credits something waits */

    uint32_t *arbiters[SIDES]; /* by port; TILE more from `spare_port` on are written in vain */
    uint32_t spare_port;
    side first_side; /* the one that picks first */
    uint32_t name_bits;
    /* The bits of a name. Under `round-robin-by-output` an input's have two fields, with a gap. */
    uint32_t name_masks[SIDES];
    uint32_t stamp, last_stamp; /* in place in a key */

    fw_router_block *blocks;
    uint32_t block_count;
    fw_passes *widest_passes;
    /* Scratch for one block, with room for so many tiles: */
    size_t room;
    fw_requests *requests;
    fw_winners *winners;
};

/* One source, passes.h, compiled for any processor and for those with AVX2. */
fw_passes fw_portable_passes, fw_avx2_passes;

/* Fills in the `lockstep` of each port, and makes the blocks and the timing wheel. */
void fw_lockstep_wire(fw_fabric *fabric, fw_lockstep *step);
/* Moves a block's last slots into its holes. */
void fw_lockstep_pack(const fw_fabric *fabric, fw_router_block *block);

/* The bits that the numbers below `count` need. */
static inline uint32_t bits_for(uint64_t count) {
    return count > 1 ? 64 - (uint32_t)__builtin_clzll(count - 1) : 0;
}

static inline uint32_t ready_count(uint32_t queue) {
    return (uint32_t)((queue * sizeof(fw_queue) + offsetof(fw_queue, ready)) / sizeof(uint32_t));
}

static inline uint32_t credit_count(uint32_t vc) {
    return (uint32_t)((vc * sizeof(fw_vc) + offsetof(fw_vc, credits)) / sizeof(uint32_t));
}

/* A slot's place in the first field of its tile, from which FIELD finds the others. */
static inline uint32_t *place_of(const fw_router_block *block, size_t slot) {
    return (uint32_t *)&block->tiles.items[slot / TILE] + slot % TILE;
}

#define FIELD(place, field) ((place) + offsetof(fw_tile, field) / sizeof(uint32_t))

static inline uint32_t queue_in(const uint32_t *place) {
    return *FIELD(place, needs[READY_FLITS]) / (uint32_t)(sizeof(fw_queue) / sizeof(uint32_t));
}

/* Charges the routers' records with the flits that a slot has sent. */
static inline void settle(const fw_fabric *fabric, fw_queue *queue, uint32_t *place) {
    uint32_t sent = *FIELD(place, sent);
    uint32_t output = *FIELD(place, ports[OUT]);
    fw_output *out = &fabric->outputs[output];
    fw_vc *vc = &fabric->vcs[queue->out];
    assert(sent <= queue->ready && sent <= queue->left && (int32_t)sent <= vc->credits);
    vc->credits -= output < fabric->first_uncredited ? (int32_t)sent : 0;
    *FIELD(place, sent) = 0;
    *FIELD(place, left) = queue->left -= sent;
    queue->ready -= sent;
    out->phits += sent;
    out->backlog -= sent;
    if (sent)
        queue->marks = 0;
}

/* The list of the counts that are raised by what is sent in this cycle. */
static inline fw_indices *due_after(const fw_lockstep *step, uint32_t delivery) {
    return &step->due[(step->number * COUNT_KINDS + delivery) & step->due_mask];
}

/* Stamps start again from here, so the arbiters in use must then be cleared of theirs. */
static inline uint32_t first_stamp(const fw_lockstep *step) {
    return 1U << 2 * step->name_bits;
}

#endif
