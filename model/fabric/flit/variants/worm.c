/* The engine for plain wormhole routers. */
#define VARIANT fw_worm_variant
#define CERTAIN_FEATURES (SEVERAL_VCS)
#define ALLOWED_FEATURES (CERTAIN_FEATURES | ESCAPES | UNLIMITED_LINKS | CUT_LINKS | WATCHER)

#include "model/fabric/flit/variants/stages.h"
