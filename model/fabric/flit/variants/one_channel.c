/* The engine for plain cut-through routers with one virtual channel, as in a fat tree. */
#define VARIANT fw_one_channel_variant
#define CERTAIN_FEATURES (WHOLE_PACKETS | TRAINS)
#define ALLOWED_FEATURES (CERTAIN_FEATURES | SPLIT_FLITS | CUT_LINKS | WATCHER)

#include "model/fabric/flit/variants/stages.h"
