/* Fuzzes the reader of edge lists. */
#include "tests/fuzz/graph.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_graph(FW_GRAPH_EDGE_LIST, data, size);
}
