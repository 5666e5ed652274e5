/* Fuzzes the reader and the player of Flitwise's own traces. */
#include "tests/fuzz/trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_trace("flitwise-trace 1\n", data, size);
}
