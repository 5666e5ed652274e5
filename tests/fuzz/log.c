/* Any text must give benchmarks that keep the promises of log.h, or a refusal with its place. */
#include "analysis/log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds) {
    if (!holds)
        abort();
}

static bool read_log(fw_context *context, void *argument) {
    fw_file file = *(const fw_file *)argument;
    file.text = memcpy(FW_NEW(&context->arena, char, file.size + 1), file.text, file.size);
    fw_log log = {0};
    if (fw_read_log(context, &file, &log))
        require(log.count > 0);
    else
        require(context->status == FW_BAD_INPUT && context->failure.place);
    for (size_t i = 0; i < context->notices.count; i++)
        require(context->notices.items[i].place);
    for (size_t i = 0; i < log.count; i++) {
        const fw_measured *m = &log.items[i];
        require(m->count && m->tables && m->line);
        for (const fw_log_point *p = m->points; p < m->points + m->count; p++)
            require(p->time_us > 0 && isfinite(p->time_us) && p->bytes == floor(p->bytes) &&
                    (p == m->points ? p->bytes >= 0 : p->bytes > p[-1].bytes));
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fw_context context = {0};
    fw_protect(&context, read_log, &(fw_file){"input", (const char *)data, size});
    fw_arena_free(&context.arena);
    return 0;
}
