/* Fuzzes the reader and the player of SimGrid's traces and their indexes. */
#include "tests/fuzz/trace.h"

static void try_input(fw_context *context, const fw_file *file) {
    try_trace(context, file, "\n");
}
