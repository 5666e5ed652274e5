/* The features that a fabric's routers may have, and the *variants* of the engine.
 *
 * The stages of a round are written once, for all features, and compiled several times (variants/).
 * Each variant lists the features that it allows for and those that it can count on, so the
 * compiler drops the tests of the others. A fabric runs in the first variant that fits it. All keep
 * the same records. A key that is read without a feature is obeyed by every variant. */
#ifndef FW_FABRIC_FLIT_FEATURES_H
#define FW_FABRIC_FLIT_FEATURES_H

#include "model/fabric/fabric.h"

typedef enum {
    SEVERAL_VCS = 1 << 0,
    SPLIT_FLITS = 1 << 1,   /* a flit is several phits */
    WHOLE_PACKETS = 1 << 2, /* the switching is not wormhole */
    STORING = 1 << 3,       /* it is store-and-forward */
    TRAINS = 1 << 4,
    LOCKSTEP = 1 << 5,
    ESCAPES = 1 << 6, /* the routing has escape channels */
    VOQS = 1 << 7,
    OUTPUT_BUFFERS = 1 << 8,
    LANES = 1 << 9,
    SHARED_BUFFER = 1 << 10,
    CLASSES = 1 << 11,
    AGES = 1 << 12, /* arbitration is oldest-first */
    HELD_SWITCH = 1 << 13,
    /* Switch allocation is not one input-first iteration of round-robin among VCs. */
    OTHER_MATCHING = 1 << 14,
    VC_PASSES = 1 << 15,  /* VC allocation is separable */
    LATE_FREES = 1 << 16, /* a VC may not be free as soon as its tail has left */
    SINK_CREDITS = 1 << 17,
    HOST_POOLS = 1 << 18, /* an endpoint has several host channels */
    BUS = 1 << 19,
    LONG_LINKS = 1 << 20,
    CUT_LINKS = 1 << 21,
    WATCHER = 1 << 22,
    OBSERVER = 1 << 23,
    UNLIMITED_LINKS = 1 << 24,
    /* What a router may have whose inputs are plain first-in, first-out buffers. */
    FIFO_FEATURES = SEVERAL_VCS | SPLIT_FLITS | ESCAPES | AGES | OTHER_MATCHING | VC_PASSES |
                    LATE_FREES | SINK_CREDITS | HOST_POOLS | BUS | LONG_LINKS | CUT_LINKS |
                    WATCHER | UNLIMITED_LINKS,
    ALL_FEATURES = (1 << 25) - 1
} fw_feature;

typedef struct {
    fw_engine engine;
    unsigned allowed, certain;
} fw_variant;

/* Notes a fabric's features, and gives it its variant. Call it whenever they may have changed. */
void fw_choose_variant(fw_fabric *fabric);

/* A variant defines the first two before it includes anything. Its copies of the stages are private
 * to it, and it inlines those that are INLINED. The files by themselves make the engine that allows
 * for everything. */
#ifdef ALLOWED_FEATURES
#define STAGE static __attribute__((unused))
#define INLINED inline __attribute__((always_inline))
#else
#define ALLOWED_FEATURES ALL_FEATURES
#define CERTAIN_FEATURES 0
#define VARIANT fw_general_variant
#define STAGE
#define INLINED
#endif

#endif
