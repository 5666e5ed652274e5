/* Fuzzes the reader and the player of Flitwise's own traces. */
#include "tests/fuzz/trace.h"

static void try_input(fw_context *context, const fw_file *file) {
    try_trace(context, file, "flitwise-trace 1\n");
}
