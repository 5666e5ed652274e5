/* The passes of lockstep for processors with AVX2. On x86, CMakeLists.txt compiles this file alone
 * for them; elsewhere it is not used. */
#include "model/fabric/flit/lockstep/passes.h"

bool fw_avx2_passes(fw_fabric *fabric, const fw_router_block *block) {
    return make_passes(fabric, block);
}
