/* The engine for plain routers that move whole packets. */
#define VARIANT fw_train_variant
#define CERTAIN_FEATURES (WHOLE_PACKETS | TRAINS)
#define ALLOWED_FEATURES                                                                     \
    (CERTAIN_FEATURES | SEVERAL_VCS | SPLIT_FLITS | ESCAPES | HOST_POOLS | UNLIMITED_LINKS | \
     CUT_LINKS | WATCHER)

#include "model/fabric/flit/variants/stages.h"
