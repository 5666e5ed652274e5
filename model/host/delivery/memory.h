/* Copies that share a rate: between the ranks of a node, or on the channels of an I/O node. Those
 * of a queue go one after the other. While n queues are busy at a node, a copy goes at the lesser
 * of its regime's `bandwidth` and `total_bandwidth` / n. Its receiver takes in one copy at a time,
 * at `receive_bandwidth`, as the output port of a switch does. */
#ifndef FW_HOST_DELIVERY_MEMORY_H
#define FW_HOST_DELIVERY_MEMORY_H

#include "model/host/costs.h"
#include "model/program/program.h"

/* The regime of a message: zero for the memory's own costs, and otherwise its place in `regimes`
 * plus one. */
uint32_t fw_memory_regime_of(const fw_shared_memory *costs, uint64_t bytes);
/* A regime's costs, with what it inherits filled in. Only the overheads may still be FW_AUTO. */
fw_memory_regime fw_memory_costs(const fw_shared_memory *costs, uint32_t regime);

typedef struct fw_memory fw_memory;

typedef struct {
    uint32_t node;     /* its costs are always the same */
    uint32_t queue;    /* of that node; FW_NONE for a control message, which waits for nothing */
    uint32_t receiver; /* a queue of that node, or FW_NONE if the receiver sets no limit */
    uint64_t bytes;
    fw_repeats repeats;
    uint64_t token; /* below 2^62 */
} fw_copy;

fw_memory *fw_memory_create(fw_arena *arena, uint32_t queues, uint32_t nodes);
void fw_memory_send(fw_memory *memory, const fw_shared_memory *costs, fw_copy copy, fw_time now);
fw_time fw_memory_next_time(const fw_memory *memory);
/* Adds to the reports, as a fabric would make them. */
void fw_memory_advance(fw_memory *memory, fw_time now, fw_reports *reports);
/* For a snapshot that has a `describe_token`. */
void fw_memory_describe(fw_memory *memory, fw_snapshot *s);

#endif
