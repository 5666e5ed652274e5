/* Fuzzes the reader and the player of GOAL schedules. */
#include "tests/fuzz/trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_trace("//\n", data, size);
}
