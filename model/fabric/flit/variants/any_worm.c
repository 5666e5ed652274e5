/* The engine for wormhole routers with one queue to a buffer and a crossbar without speed-up. */
#define VARIANT fw_any_worm_variant
#define CERTAIN_FEATURES 0
#define ALLOWED_FEATURES (FIFO_FEATURES)

#include "model/fabric/flit/variants/stages.h"
