/* The building blocks of collectives. A collective is a series of stages. In a stage, a team of its
 * ranks follows one pattern of rounds, and in a round a rank sends at most one message and receives
 * at most one. */
#ifndef FW_WORKLOADS_STAGE_H
#define FW_WORKLOADS_STAGE_H

#include "workloads/collectives/team.h"

/* The patterns. Run forwards, the first five spread data from the root: a binomial tree, a star, a
 * line and two more trees. The next five are allgathers: recursive doubling, a ring, Bruck's
 * algorithm, pairwise sends and neighbour exchange. FW_PREFIX and FW_NEXT make scans. */
typedef enum {
    FW_TREE,
    FW_STAR,
    FW_LINE,         /* from the root both ways, each member to the next; never round the end */
    FW_BINARY_FAN,   /* a binary tree in order, in which the odd members are the leaves */
    FW_FOURFOLD_FAN, /* a k-nomial tree of radix 4 */
    FW_BUTTERFLY,
    FW_CHAIN,
    FW_DOUBLING_SHIFTS,
    FW_ALL_SHIFTS,
    FW_ALTERNATE_NEIGHBOURS, /* for an even team: two pieces a round, left and right in turn */
    FW_EXCHANGE, /* all-to-all: a piece to each other member, into a second set of blocks */
    FW_BY_BITS,  /* Bruck's all-to-all: a piece moves once for each bit of its distance */
    FW_PREFIX,
    FW_NEXT,
    FW_ROTATION /* each member to the next, and the last to the first */
} fw_pattern;

/* What a stage's messages carry. */
typedef enum {
    FW_PIECES,          /* the pieces of the members that the pattern names */
    FW_PIECES_BY_PLACE, /* the same, but a member's piece is the block of its place */
    FW_ONE_BLOCK,       /* the block `first_block` */
    FW_WHOLE            /* all the data */
} fw_cargo;

typedef struct {
    fw_pattern pattern;
    fw_cargo cargo;
    fw_team team;
    uint32_t root;
    bool backwards; /* the rounds run in reverse, and each message the other way */
    bool combines;
    bool only_moves; /* it does not combine, even if it is reversed */
    bool in_place;   /* staged data stays in the library's buffers, and is not copied out */
    bool at_once;    /* no round waits for the one before */
    bool signals;    /* its messages take no link and no processor, and arrive after `delay` */
    bool is_gate;    /* it is half of the barrier before a stage that skips rounds (sample.h) */
    fw_time delay;
    /* If not zero, its messages only load the links: they carry no data, and are this many times as
     * long as their cargo. */
    double load;
    uint32_t
        leap; /* if not zero, an exchange's distance goes up by this each round, and wraps round */
    /* If not zero, so many consecutive members share a node, and an exchange steps round the nodes
     * and round each node's members apart. */
    uint32_t node_size;
    /* The data is `blocks` blocks. Member i's piece is `unit` of them from first_block + i * unit,
     * and as many again after each whole set of pieces, `repeats` times in all. */
    uint32_t blocks, first_block, unit, repeats;
} fw_stage;

/* One message of a round. It carries the pieces of `count` members from `first` on, wrapping round
 * the team. If `bit` is set, it carries only the pieces of the members whose distance from `first`
 * has that bit. */
typedef struct {
    uint32_t peer; /* a member, or FW_NONE for no message */
    uint32_t first, count, bit;
} fw_stage_message;

typedef struct {
    fw_stage_message out, in;
} fw_round;

uint32_t fw_stage_rounds(const fw_stage *stage);
/* How many rounds go together, from this one on. */
uint32_t fw_stage_rounds_together(const fw_stage *stage, uint32_t round);
fw_round fw_stage_round(const fw_stage *stage, uint32_t round);

/* The data of one lane of a call. If there are several lanes, each message is one piece or the
 * whole, and a lane carries its own slice of that. */
typedef struct {
    const fw_call *call;
    uint64_t bytes; /* the size of the vector, or of all the blocks if they are even */
    const fw_layout *layout;
    uint32_t slice, slices;
} fw_payload;

/* How many separate blocks a message of FW_BY_BITS carries. */
uint32_t fw_scattered_blocks(const fw_stage *stage, fw_stage_message message);
uint64_t fw_stage_message_bytes(const fw_stage *stage, fw_payload data, fw_stage_message message);
/* Packing, unpacking and finishing move real data, so they need a call that has a buffer. */
void fw_stage_pack(const fw_stage *stage, fw_payload data, fw_stage_message message, char *packed);
void fw_stage_unpack(const fw_stage *stage, fw_payload data, fw_stage_message message,
                     const char *packed);
void fw_stage_finish(const fw_stage *stage, fw_payload data);

#endif
