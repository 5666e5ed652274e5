/* Matching messages with receives, by MPI's rules: a message goes to the earliest posted receive
 * that fits, a receive takes the earliest message that fits, and messages between two ranks do not
 * overtake each other, whatever order the network delivers them in. Each step takes constant time,
 * averaged over a run, however many messages and receives are waiting. */
#ifndef FW_HOST_MATCHING_H
#define FW_HOST_MATCHING_H

#include "model/host/match_index.h"

/* A message or a receive. */
typedef struct {
    uint64_t bytes; /* for a receive, its number among all that were posted */
    const void *data;
    uint32_t source, destination, tag, communicator;
    uint32_t send_request, receive_request;
    union {
        uint32_t next;  /* in a list */
        uint32_t entry; /* in an index */
    };
    uint32_t pair;
    uint32_t earlier, later; /* among its destination's unexpected messages */
    bool arrived : 1, unexpected : 1;
    bool is_withdrawn : 1; /* it goes to `matched` without a receive */
    /* Used only by the transport: */
    bool is_one_of_many : 1;
    bool has_closed : 1; /* its sender has been told that it is complete */
    uint8_t leg;
    bool is_buffered; /* it was copied into its sender's buffer */
    uint8_t manner;   /* of its send */
    bool in_series;   /* with `repeats`, its send's fw_repeats */
    uint32_t repeats;
    uint32_t held; /* packets, in its receiver's buffer */
} fw_envelope;

typedef struct {
    uint32_t first, last;
} fw_envelopes;

#define FW_NO_ENVELOPES ((fw_envelopes){FW_NONE, FW_NONE})

/* What is open between two ranks. It exists only while something is. */
typedef struct {
    fw_envelopes in_flight, unexpected, posted;
} fw_pair;

enum { FW_NEAR_PAIRS = 8 };

/* A search of a list gives up after so many envelopes, and the list goes into an index. */
enum { FW_LONGEST_SEARCH = 32 };

/* A rank seldom hears from many at once. Its first few pairs are listed here, which saves a miss in
 * the cache for each; the others are in the map. */
typedef struct {
    fw_envelopes from_anyone; /* receives from any source */
    fw_envelopes unexpected;  /* messages from all ranks, as they came */
    uint32_t far_count;
    uint8_t near_count;
    uint8_t receive_shapes; /* the shapes of receive that have ever gone into the index */
    bool indexes_messages;  /* all its unexpected messages are in the index, and none in a pair */
    struct {
        uint32_t source, pair;
    } near[FW_NEAR_PAIRS];
} fw_mailbox;

typedef struct {
    fw_arena *arena;
    FW_POOL(fw_envelope) envelopes;
    FW_POOL(fw_pair) pairs;
    fw_map pair_of;
    fw_mailbox *mailboxes;
    fw_match_index indexed_messages, indexed_receives;
    fw_envelopes matched; /* messages, in the order of matching; the caller takes them out */
    uint64_t receives;
    uint64_t passed_over; /* envelopes that searches have looked at in vain */
} fw_matching;

void fw_matching_init(fw_matching *matching, fw_arena *arena, uint32_t ranks);
/* Returns the index of an envelope for the operation, which the caller gives back to the pool. */
uint32_t fw_matching_wrap(fw_matching *matching, uint32_t rank, const fw_operation *operation);
void fw_matching_send(fw_matching *matching, uint32_t envelope);
void fw_matching_arrive(fw_matching *matching, uint32_t envelope);
void fw_matching_post(fw_matching *matching, uint32_t rank, const fw_operation *receive);
/* The message that such a receive would take at once, or NULL. */
const fw_envelope *fw_matching_probe(fw_matching *matching, uint32_t rank,
                                     const fw_operation *probe);
/* These undo FW_OP_CANCEL's receive or message. The first says whether it was unmatched, and the
 * second returns its envelope if so, and otherwise FW_NONE. */
bool fw_matching_cancel_receive(fw_matching *matching, uint32_t rank, const fw_operation *cancel);
uint32_t fw_matching_withdraw(fw_matching *matching, uint32_t rank, const fw_operation *cancel);
/* Writes, for each rank, one of its receives that nothing has matched, or NULL. */
void fw_matching_unmatched(const fw_matching *matching, uint32_t ranks, const fw_envelope **out);

void fw_envelopes_append(fw_matching *matching, fw_envelopes *list, uint32_t index);
/* The list must not be empty. */
uint32_t fw_envelopes_take(fw_matching *matching, fw_envelopes *list);

#endif
