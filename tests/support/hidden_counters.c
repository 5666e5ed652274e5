/* Reads the flit engine's records, whose names clash with those of a study. */
#include "tests/support/hidden_counters.h"

#include "model/base/random.h"
#include "model/fabric/flit/adapter_state.h"

uint64_t hidden_counters(const fw_fabric *fabric) {
    uint64_t hash = 0;
    for (uint32_t input = 0; input < port_of(fabric, fabric->first_voq); input++)
        hash = fw_hash(hash, fabric->inputs[input].tails);
    for (uint32_t link = 0; link < fabric->net.link_count; link++)
        hash = fw_hash(hash, fabric->outputs[link].tails);
    for (uint32_t node = 0; node < fabric->net.endpoints; node++)
        hash = fw_hash(hash, fabric->adapters->serials[node]);
    return hash;
}
