/* Fuzzes the reader of Slurm's topology.conf. */
#include "tests/fuzz/graph.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_graph(FW_GRAPH_SLURM, data, size);
}
