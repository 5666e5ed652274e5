/* The engine for cut-through switches with speed-up, as most are today. */
#define VARIANT fw_speedup_variant
#define CERTAIN_FEATURES (WHOLE_PACKETS | TRAINS | OUTPUT_BUFFERS)
#define ALLOWED_FEATURES \
    (CERTAIN_FEATURES | SEVERAL_VCS | SPLIT_FLITS | VOQS | OTHER_MATCHING | CUT_LINKS | WATCHER)

#include "model/fabric/flit/variants/stages.h"
