/* Fuzzes the reader of BookSim's anynet files. */
#include "tests/fuzz/graph.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_graph(FW_GRAPH_ANYNET, data, size);
}
