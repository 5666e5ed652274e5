/* One rank's part in a collective call, and the choice of the call's algorithm.
 *
 * A call runs as one or more lanes, side by side. Each lane takes a slice of the data through a
 * series of stages (algorithms.h). Lane i is chunk i / streams of stream i % streams, where a
 * stream is one of the parallel rings or trees, and its chunks follow each other as in a pipeline.
 */
#ifndef FW_WORKLOADS_PART_H
#define FW_WORKLOADS_PART_H

#include "workloads/collectives/stage.h"

enum { FW_MOST_LANES = 1 << 12 };

typedef struct {
    const fw_collective_rules *rules;
    fw_collective collective;
    fw_algorithm algorithm;
    uint32_t me, root;
    fw_payload data; /* its `slices` are the lanes */
    uint32_t streams;
    uint32_t window;                        /* so many chunks of a stream start together */
    const fw_collective_protocol *protocol; /* NULL under an MPI library */
} fw_part;

/* Refuses `key` if the collective has no such algorithm, or the machine cannot run it. `rules` is
 * NULL while the machine is unknown. */
bool fw_check_algorithm(fw_context *context, const char *key, const fw_collective_rules *rules,
                        fw_collective collective, fw_algorithm algorithm);

/* Works out the caller's part in a call by the group of this layout. All its ranks get the same
 * algorithm, protocol and lanes. */
fw_part fw_take_part(const fw_collective_rules *rules, const fw_operation *call,
                     const fw_layout *layout);

/* The size of a stage's message whose cargo has so many bytes. */
uint64_t fw_bytes_sent(const fw_part *part, const fw_stage *stage, uint64_t cargo);

/* How many rails the group's ranks on a node reach. */
static inline uint32_t fw_rails_of(const fw_part *part) {
    const fw_layout *layout = part->data.layout;
    return layout->node_count == 1 ? 1
                                   : FW_MIN(layout->most_on_a_node, part->rules->hardware.channels);
}

/* How many of a node's channels the group's ranks send on. */
static inline uint32_t fw_channels_of(const fw_part *part) {
    const fw_library_hardware *hardware = &part->rules->hardware;
    return FW_MIN(part->data.layout->most_on_a_node * hardware->channels_of_a_rank,
                  hardware->channels);
}

#endif
