/* The engine for the heads and tails of plain wormhole routers in lockstep. */
#define VARIANT fw_lockstep_variant
#define CERTAIN_FEATURES (LOCKSTEP)
#define ALLOWED_FEATURES (CERTAIN_FEATURES | SEVERAL_VCS | ESCAPES | CUT_LINKS)

#include "model/fabric/flit/variants/stages.h"
