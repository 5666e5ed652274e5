/* The sources of the stages, for a variant of the engine (model/fabric/flit/features.h). */
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "model/fabric/flit/adapter.c"
#include "model/fabric/flit/credits.c"
#include "model/fabric/flit/engine.c"
#include "model/fabric/flit/events.c"
#include "model/fabric/flit/forward.c"
#include "model/fabric/flit/route.c"
#include "model/fabric/flit/switch_allocate.c"
#include "model/fabric/flit/switch_request.c"
#include "model/fabric/flit/train.c"
#include "model/fabric/flit/vc_allocate.c"
#include "model/fabric/flit/voq.c"
/* NOLINTEND(bugprone-suspicious-include) */
