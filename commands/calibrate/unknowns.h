/* The physical values of a node, its adapters and its library that a calibration solves for.
 *
 * Each is held as a cost, to which times are proportional: microseconds, microseconds for a byte or
 * a message, or an inverse efficiency. So a rate is held as its inverse, and a cost of zero is none
 * at all. */
#ifndef FW_COMMANDS_CALIBRATE_UNKNOWNS_H
#define FW_COMMANDS_CALIBRATE_UNKNOWNS_H

#include "commands/calibrate/draft.h"
#include "commands/calibrate/replay.h"

typedef enum {
    FW_ADAPTER_RATE,
    FW_ADAPTER_LATENCY,
    FW_MESSAGE_RATE,
    FW_HOST_OVERHEAD, /* by regime, as are the next four */
    FW_HOST_COPY,
    FW_HOST_LATENCY,
    FW_HOST_BYTE_LATENCY,
    FW_HOST_GAP,
    FW_MEMORY_LATENCY,
    FW_MEMORY_OVERHEAD, /* by regime, as are the next two */
    FW_MEMORY_RATE,
    FW_MEMORY_TOTAL,
    FW_COMBINING,
    FW_CALL_OVERHEAD,
    FW_BLOCK_OVERHEAD,
    FW_STAGING_OVERHEAD, /* by operation */
    FW_STAGING_COPY,     /* by operation and regime */
    FW_NODE_STEP,        /* the latencies of NCCL's protocols, by protocol */
    FW_NETWORK_STEP,
    FW_NODE_REDUCTION, /* inverse efficiencies */
    FW_NETWORK_REDUCTION,
    FW_UNKNOWN_KINDS
} fw_unknown_kind;

typedef struct {
    const char *key; /* in a machine file; a list's, for what stands in its entries */
    /* A bottleneck costs nothing until it is the tightest. The other costs add up. */
    bool is_bottleneck;
    bool is_for_a_message; /* it is a time that a message takes, whatever its size */
    double spread; /* how far it may be expected to be from its prior, as a natural logarithm */
    const char *settled_by; /* the benchmark that shows it; NULL if it is no loss not to know */
} fw_unknown_traits;

extern const fw_unknown_traits fw_traits[FW_UNKNOWN_KINDS];

typedef struct {
    fw_unknown_kind kind;
    fw_collective operation;
    uint32_t protocol;
    uint64_t shortest, longest; /* the messages that it applies to */
    double value, prior;
    double original; /* the machine's own; it is written out only if it differs, or is settled */
    double resting;  /* what it goes back to, unless the logs need another value */
    double most;     /* a bound that some benchmark sets on a bottleneck; zero for none */
    bool is_free; /* some observation depends on it, and it has been neither given nor put back */
    bool is_from_a_line; /* it rests at a value from the ping-pong within a node */
    bool is_settled;     /* the logs hold it within narrow bounds */
} fw_unknown;

typedef FW_VECTOR(fw_unknown) fw_unknowns;

/* One size of one benchmark. */
typedef struct {
    const fw_series *series;
    double bytes, measured_us;
    double weight;
    double cost; /* as fw_replay_cost */
    /* As last simulated: */
    double time_us;
    fw_footprint footprint;
    double *slopes; /* by unknown: how the time grows with its value */
} fw_observation;

typedef FW_VECTOR(fw_observation) fw_observations;

/* Lists the unknowns, with the machine's values as their priors. The observations must have their
 * footprints on that machine. */
fw_unknowns fw_list_unknowns(const fw_draft *d, const fw_point *machine,
                             const fw_observations *observations);
const char *fw_key_of_unknown(fw_arena *arena, const fw_unknown *u);
bool fw_depends_on(const fw_observation *o, const fw_unknown *u);

/* Sets the keys of the unknowns that have moved or are settled, but none that is `given`. `start`
 * is the machine of fw_list_unknowns. */
void fw_write_unknowns(fw_arena *arena, const fw_point *start, const fw_unknowns *unknowns,
                       const fw_overlay *given, fw_overlay *machine);

#endif
