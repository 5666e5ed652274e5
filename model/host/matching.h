/* Matching messages with receives, by MPI's rules: a message goes to the earliest posted receive
 * that fits, a receive takes the earliest message that fits, and messages between two ranks do not
 * overtake each other, whatever order the network delivers them in. */
#ifndef FW_HOST_MATCHING_H
#define FW_HOST_MATCHING_H

#include "model/base/map.h"
#include "model/base/pool.h"
#include "model/program/program.h"

/* A message or a receive. */
typedef struct {
    uint64_t bytes;
    uint64_t serial; /* of a receive, among all that were posted */
    uint32_t source, destination, tag, communicator;
    uint32_t next;
    uint32_t earlier, later; /* among its destination's unexpected messages */
    bool arrived;
} fw_envelope;

typedef struct {
    uint32_t first, last;
} fw_envelopes;

/* What is open between two ranks. It exists only while something is. */
typedef struct {
    fw_envelopes in_flight, unexpected, posted;
} fw_pair;

typedef struct {
    fw_envelopes from_anyone; /* receives */
    fw_envelopes unexpected;  /* messages from all ranks, as they came */
    fw_envelopes matched;     /* messages that the processor has yet to take in */
} fw_mailbox;

typedef struct {
    fw_arena *arena;
    FW_POOL(fw_envelope) envelopes;
    FW_POOL(fw_pair) pairs;
    fw_map pair_of;
    fw_mailbox *mailboxes;
    uint64_t receives;
} fw_matching;

void fw_matching_init(fw_matching *matching, fw_arena *arena, uint32_t ranks);
/* Returns the index of the message's envelope, which is valid until the message is taken. */
uint32_t fw_matching_send(fw_matching *matching, uint32_t rank, const fw_operation *send);
void fw_matching_arrive(fw_matching *matching, uint32_t envelope);
void fw_matching_post(fw_matching *matching, uint32_t rank, const fw_operation *receive);
/* Takes the rank's first matched message, if it has one. */
bool fw_matching_take(fw_matching *matching, uint32_t rank, fw_envelope *message);
/* Writes, for each rank, one of its receives that nothing has matched, or NULL. */
void fw_matching_unmatched(const fw_matching *matching, uint32_t ranks, const fw_envelope **out);

#endif
