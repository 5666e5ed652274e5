/* Fuzzes the reader of edge lists. */
#include "tests/fuzz/graph.h"

static void try_input(fw_context *context, const fw_file *file) {
    try_graph(context, file, FW_GRAPH_EDGE_LIST);
}
