/* The passes of lockstep for any processor. */
#include "model/fabric/flit/lockstep/passes.h"

bool fw_portable_passes(fw_fabric *fabric, const fw_router_block *block) {
    return make_passes(fabric, block);
}
