/* The engine for plain routers whose nodes have a bus, and whose packets are whole where they fit.
 */
#define VARIANT fw_bus_variant
#define CERTAIN_FEATURES (WHOLE_PACKETS | TRAINS | SEVERAL_VCS | SPLIT_FLITS | BUS)
#define ALLOWED_FEATURES (CERTAIN_FEATURES | WATCHER)

#include "model/fabric/flit/variants/stages.h"
