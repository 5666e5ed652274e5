/* A placement file: a line for each rank, with its node's number or name. # starts a comment. */
#include "workloads/placement.h"

#include "model/base/map.h"
#include "model/base/units.h"

#include <math.h>
#include <string.h>

#define BLANKS " \t\r\"',;"

typedef struct {
    const char *next, *word;
    size_t length, line;
} reader;

static reader start_reading(const fw_file *file) {
    return (reader){file->text + (strncmp(file->text, "\ufeff", 3) == 0 ? 3 : 0)};
}

/* The word is all of the next line that has anything. */
static bool read_line(reader *r) {
    for (r->length = 0; *r->next && r->length == 0; r->line++) {
        r->word = r->next + strspn(r->next, BLANKS);
        r->length = strcspn(r->word, "#\r\n");
        r->next = r->word + r->length + strcspn(r->word + r->length, "\r\n");
        r->next += *r->next == '\r';
        r->next += *r->next == '\n';
        while (r->length && strchr(BLANKS, r->word[r->length - 1]))
            r->length--;
    }
    return r->length;
}

uint32_t fw_placement_lines(const fw_file *file) {
    uint32_t count = 0;
    for (reader r = start_reading(file); read_line(&r);)
        count++;
    return count;
}

/* NumPy writes 3 as 3.000e+00. */
static bool read_number(const char *word, uint32_t *node) {
    fw_quantity q;
    if (fw_quantity_parse(word, &q) || q.unit != FW_PLAIN || q.value < 0 || q.value >= FW_NONE ||
        q.value != floor(q.value))
        return false;
    *node = (uint32_t)q.value;
    return true;
}

static bool place_rank(fw_context *context, const fw_platform *platform, const fw_map *names,
                       const char *word, uint32_t *node) {
    *node = fw_map_get(names, fw_text_key(word));
    if (*node == FW_NONE && !read_number(word, node))
        return fw_refuse(context, NULL,
                         "'%.40s' is not a node; give each rank a line with only its node's "
                         "number%s, and start other lines with #",
                         word, names->count ? " or name" : "");
    return fw_check_node(context, platform, NULL, *node);
}

bool fw_place_from_file(fw_context *context, const fw_platform *platform, const fw_file *file,
                        uint32_t ranks, uint32_t most_each, uint32_t *nodes) {
    fw_arena *arena = &context->arena;
    if (!file->path)
        return fw_refuse(context, "workload.placement",
                         "this placement needs a file; add workload.placement_file");
    if (strlen(file->text) < file->size)
        return fw_refuse(context, "workload.placement_file",
                         "%s is not plain text; save it as UTF-8", file->path);
    fw_map names = {0};
    for (uint32_t node = 0; platform->node_names && node < platform->nodes; node++)
        *fw_map_entry(arena, &names, fw_text_key(platform->node_names[node])) = node;
    uint32_t *seated = FW_NEW(arena, uint32_t, platform->nodes);
    reader r = start_reading(file);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        if (!read_line(&r))
            return fw_refuse(context, "workload.placement_file",
                             "%s places %u ranks, and there are %u; add a line for each",
                             file->path, rank, ranks);
        if (place_rank(context, platform, &names, fw_format(arena, "%.*s", (int)r.length, r.word),
                       &nodes[rank]) &&
            (++seated[nodes[rank]] <= fw_seats_on(platform, nodes[rank], most_each) ||
             fw_refuse(context, NULL,
                       "node %u has room for only %u of the ranks; use another, or raise "
                       "machine.host.processors",
                       nodes[rank], seated[nodes[rank]] - 1)))
            continue;
        context->failure.place = fw_format(arena, "%s:%zu:1", file->path, r.line);
        return false;
    }
    if (read_line(&r))
        fw_notify(context, "workload.placement_file", "%s has more lines than the %u ranks use",
                  file->path, ranks);
    return true;
}
