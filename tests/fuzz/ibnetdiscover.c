/* Fuzzes the reader of ibnetdiscover's output. */
#include "tests/fuzz/graph.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_graph(FW_GRAPH_IBNETDISCOVER, data, size);
}
