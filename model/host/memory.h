/* Messages between the ranks of a node. Each rank's are copied one after the other, and the copies
 * of a node share its memory's rate evenly. */
#ifndef FW_HOST_MEMORY_H
#define FW_HOST_MEMORY_H

#include "model/fabric/fabric.h"
#include "model/host/costs.h"
#include "model/program/program.h"

typedef struct fw_memory fw_memory;

fw_memory *fw_memory_create(fw_arena *arena, const fw_shared_memory *costs,
                            const fw_driver *driver);
/* The token must be below 2^62. */
void fw_memory_send(fw_memory *memory, uint32_t rank, uint64_t bytes, uint64_t token, fw_time now);
fw_time fw_memory_next_time(const fw_memory *memory);
/* Adds to the reports, as a fabric would make them. */
void fw_memory_advance(fw_memory *memory, fw_time now, fw_reports *reports);

#endif
