/* The engine for routers that move whole packets, with one queue to a buffer and a crossbar without
 * speed-up. */
#define VARIANT fw_any_train_variant
#define CERTAIN_FEATURES (WHOLE_PACKETS | TRAINS)
#define ALLOWED_FEATURES (CERTAIN_FEATURES | STORING | FIFO_FEATURES)

#include "model/fabric/flit/variants/stages.h"
