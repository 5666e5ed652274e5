/* Making and writing JSON values. */
#include "study/json.h"

#include "model/base/table.h"

#include <errno.h>

json_t *fw_json_text(fw_arena *arena, const char *text) {
    errno = 0;
    json_t *value = json_string(text);
    if (value || errno == ENOMEM)
        return value;
    char *copy = fw_format(arena, "%s", text);
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c > 127)
            *c = '?';
    return json_string(copy);
}

void fw_json_write(fw_arena *arena, FILE *stream, json_t *value, size_t flags) {
    bool failed = json_dumpf(value, stream, flags | JSON_REAL_PRECISION(FW_EXACT_DIGITS)) != 0;
    json_decref(value);
    if (failed && !ferror(stream))
        fw_out_of_memory(arena);
}
