/* Fuzzes the reader of OTF2 archives, from the records that the OTF2 library hands it. The library
 * trusts its input, so it runs in a process of its own and is not fuzzed. A line is a record: its
 * kind, ref, peer, tag, id, bytes, received and time, and then a string's text. */
#include "tests/fuzz/trace.h"
#include "workloads/traces/otf2/import.h"

static void take_line(fw_otf2_import *im, char *line) {
    uint64_t n[8];
    for (size_t i = 0; i < FW_COUNT_OF(n); i++)
        n[i] = strtoull(line, &line, 10);
    fw_otf2_record record = {.kind = (uint32_t)n[0],
                             .ref = (uint32_t)n[1],
                             .peer = (uint32_t)n[2],
                             .tag = (uint32_t)n[3],
                             .id = n[4],
                             .bytes = n[5],
                             .received = n[6],
                             .time = n[7]};
    fw_otf2_take(im, &record, line + strspn(line, " "));
}

static void try_input(fw_context *context, const fw_file *file) {
    fw_trace trace = {0};
    fw_trace_reader reader = {.lines.text = {.context = context, .path = file->path},
                              .lasting = &context->arena,
                              .most_ranks = 64,
                              .most_actions = 20000,
                              .processors = 60,
                              .trace = &trace};
    fw_otf2_import *im = fw_otf2_begin(&reader);
    char *rest = fw_copy_text(&context->arena, file->text);
    for (char *line; (line = strsep(&rest, "\n"));)
        if (*line)
            take_line(im, line);
    fw_otf2_end(im);
    check_trace(context, fw_otf2_failed(im) ? NULL : &trace);
}
