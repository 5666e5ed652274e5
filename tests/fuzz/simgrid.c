/* Fuzzes the reader and the player of SimGrid's traces and their indexes. */
#include "tests/fuzz/trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_trace("\n", data, size);
}
