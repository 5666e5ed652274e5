/* Reads Slurm's topology.conf, as topology.conf(5) describes it for the tree and block plugins.
 * Every host list is counted before any is expanded, so a huge one is refused at once. */
#include "topologies/graph.h"
#include "topologies/graph_host_list.h"

#include <ctype.h>
#include <string.h>

typedef enum { SWITCH_NAME, BLOCK_NAME, NODES, SWITCHES, LINK_SPEED, BLOCK_SIZES, KEYS } key;

static const char *const key_names[KEYS] = {"SwitchName", "BlockName", "Nodes",
                                            "Switches",   "LinkSpeed", "BlockSizes"};

/* A switch or a block. It has the index of its router. */
typedef struct {
    const char *nodes, *switches; /* host lists, or NULL */
    FW_VECTOR(uint32_t) children;
    enum { UNSEEN, OPEN, MEASURED } visit;
} entry;

typedef struct {
    fw_source *source;
    fw_draft *draft;
    FW_VECTOR(entry) entries;
    fw_map entry_of; /* by name */
    double nodes, children;
    const char *block_sizes;
    fw_cases switches, blocks, speeds, repeats, empties;
} reader;

/* What follows "NAME=", or NULL. */
static char *after_key(const char *text, const char *name) {
    const char *end = fw_after(text, name);
    end = end ? fw_after(fw_skip_blanks(end), "=") : NULL;
    return end ? fw_skip_blanks(end) : NULL;
}

bool fw_is_slurm_line(const char *line) {
    return after_key(line, key_names[SWITCH_NAME]) || after_key(line, key_names[BLOCK_NAME]) ||
           after_key(line, "RingName");
}

/* Without comments, and with the lines that continue it. Blanks take the place of what is removed,
 * so that the rest keeps its place in the file. */
static char *whole_line(fw_source *source) {
    char *first = fw_source_line(source);
    for (char *line = first; line;) {
        line[strcspn(line, "#")] = '\0';
        fw_trim(line);
        char *end = line + strlen(line);
        if (end == line || end[-1] != '\\')
            break;
        end[-1] = '\0';
        line = fw_source_line(source);
        if (line)
            memset(end - 1, ' ', (size_t)(line - end + 1));
    }
    return first;
}

static bool starts_setting(const char *text) {
    while (isalpha((unsigned char)*text))
        text++;
    return *fw_skip_blanks(text) == '=';
}

/* Blanks next to a comma do not end a value, so a list may go on in an indented line. */
static char *end_of_value(char *value) {
    for (char *next = value;;) {
        char *end = next + strcspn(next, FW_BLANKS);
        if (starts_setting(next))
            return next;
        next = fw_skip_blanks(end);
        if (!*next || (end[-1] != ',' && *next != ',') || starts_setting(next))
            return end;
    }
}

static bool take_setting(const reader *r, char **text, char *values[KEYS]) {
    char *at = *text;
    key k = 0;
    char *value = NULL;
    while (k < KEYS && !(value = after_key(at, key_names[k])))
        k++;
    if (!value)
        return fw_source_refuse(r->source, at,
                                "cannot read '%s'; give SwitchName= with Nodes=, Switches= or "
                                "LinkSpeed=, or BlockName= with Nodes=, or BlockSizes=%s",
                                fw_excerpt(r->source, at),
                                fw_after(at, "include") ? ", and paste in included files" : "");
    if (values[k])
        return fw_source_refuse(r->source, at, "%s is given twice in one line; keep one",
                                key_names[k]);
    char *end = *value == '"' ? strchr(++value, '"') : end_of_value(value);
    if (!end || end == value)
        return fw_source_refuse(r->source, at, "%s has no %s; add one", key_names[k],
                                end ? "value" : "closing quote");
    *text = fw_skip_blanks(end + (*end != '\0'));
    *end = '\0';
    values[k] = value;
    return true;
}

static bool add_entry(reader *r, const char *line, const char *name, entry e) {
    if (strchr(name, '='))
        return fw_source_refuse(r->source, name,
                                "the name '%s' runs into the next setting; put a space before that "
                                "setting, outside any quotes",
                                fw_excerpt(r->source, name));
    if (!e.nodes && !e.switches)
        fw_add_case(&r->empties, line);
    uint32_t *index = fw_map_entry(r->source->arena, &r->entry_of, fw_text_key(name));
    if (*index != FW_NONE)
        return fw_source_refuse(
            r->source, name, "%s is already defined in line %zu; merge the two, or rename one",
            fw_excerpt(r->source, name),
            fw_source_line_number(r->source, r->draft->routers.items[*index].at));
    *index = (uint32_t)r->entries.count;
    FW_PUSH(r->source->arena, r->entries, e);
    if (e.nodes && !(fw_host_list_count(r->source, e.nodes, &r->nodes) &&
                     fw_draft_check_size(r->draft, e.nodes, 0, r->nodes, 0)))
        return false;
    if (e.switches &&
        !(fw_host_list_count(r->source, e.switches, &r->children) &&
          fw_draft_check_size(r->draft, e.switches, 0, 0, 2 * r->children * r->draft->tree_cables)))
        return false;
    return fw_draft_add_router(r->draft, line, name);
}

static bool read_line(reader *r, char *line) {
    char *values[KEYS] = {0};
    for (char *text = fw_skip_blanks(line); *text;)
        if (!take_setting(r, &text, values))
            return false;
    if (values[BLOCK_SIZES] && r->block_sizes)
        return fw_source_refuse(r->source, line, "BlockSizes is given twice; keep one");
    if (values[BLOCK_SIZES])
        r->block_sizes = values[BLOCK_SIZES];
    if (values[LINK_SPEED])
        fw_add_case(&r->speeds, values[LINK_SPEED]);
    if (values[SWITCH_NAME] || values[SWITCHES])
        fw_add_case(&r->switches, line);
    if (values[BLOCK_NAME] || values[BLOCK_SIZES])
        fw_add_case(&r->blocks, line);
    if (r->switches.count && r->blocks.count)
        return fw_source_refuse(r->source, line,
                                "this file has both switches and blocks; keep those of the plugin "
                                "that the cluster uses");
    const char *name = values[SWITCH_NAME] ? values[SWITCH_NAME] : values[BLOCK_NAME];
    if (name)
        return add_entry(r, line, name, (entry){values[NODES], values[SWITCHES]});
    return !(values[NODES] || values[SWITCHES] || values[LINK_SPEED]) ||
           fw_source_refuse(r->source, line,
                            "this line has no SwitchName or BlockName; add one, or end the line "
                            "before with a backslash");
}

static bool hang_children(reader *r, uint32_t parent, fw_map *hung) {
    fw_arena *arena = r->source->arena;
    entry *e = &r->entries.items[parent];
    fw_names names = fw_host_list_expand(arena, e->switches ? e->switches : "");
    for (size_t i = 0; i < names.count; i++) {
        uint32_t child = *fw_map_entry(arena, &r->entry_of, fw_text_key(names.items[i]));
        if (child == FW_NONE)
            return fw_source_refuse(r->source, e->switches,
                                    "no line defines switch %s; add SwitchName=%s, or take it out "
                                    "of this list",
                                    names.items[i], names.items[i]);
        uint32_t *seen = fw_map_entry(arena, hung, fw_pair_key(parent, child));
        if (*seen != FW_NONE) {
            fw_add_case(&r->repeats, e->switches);
            continue;
        }
        *seen = 1;
        FW_PUSH(arena, e->children, child);
        if (!fw_draft_hang(r->draft, e->switches, parent, child))
            return false;
    }
    return true;
}

static bool measure_height(reader *r, uint32_t index) {
    entry *e = &r->entries.items[index];
    fw_draft_router *routers = r->draft->routers.items;
    if (e->visit == OPEN)
        return fw_source_refuse(r->source, e->switches,
                                "switch %s is below itself; list only children under Switches, "
                                "and not parents",
                                routers[index].name);
    if (e->visit == MEASURED)
        return true;
    e->visit = OPEN;
    for (size_t i = 0; i < e->children.count; i++) {
        uint32_t child = e->children.items[i];
        if (!measure_height(r, child))
            return false;
        routers[index].height = FW_MAX(routers[index].height, routers[child].height + 1);
    }
    e->visit = MEASURED;
    return true;
}

static bool link_switches(reader *r) {
    fw_map hung = {0};
    for (uint32_t index = 0; index < r->entries.count; index++)
        if (!hang_children(r, index, &hung))
            return false;
    for (uint32_t index = 0; index < r->entries.count; index++)
        if (!measure_height(r, index))
            return false;
    return true;
}

/* Puts a new switch over every `fan` of the routers from `*first` on, and moves `*first` to the new
 * ones. Each is named after its level and its place in it. */
static bool add_level(reader *r, uint32_t *first, uint64_t fan) {
    fw_draft *draft = r->draft;
    uint32_t end = (uint32_t)draft->routers.count;
    uint32_t height = draft->routers.items[*first].height + 1;
    if (end - *first == 1)
        return true;
    for (uint32_t child = *first; child < end; child++) {
        uint32_t place = (uint32_t)((child - *first) / fan);
        if (end + place == draft->routers.count) {
            const char *name = fan >= end - *first
                                   ? "(root)"
                                   : fw_format(r->source->arena, "(level%u-%u)", height, place);
            if (!fw_draft_add_router(draft, r->blocks.at, name))
                return false;
            draft->routers.items[end + place].height = height;
        }
        if (!fw_draft_hang(draft, r->blocks.at, end + place, child))
            return false;
    }
    *first = end;
    return true;
}

static bool link_blocks(reader *r) {
    uint32_t first = 0;
    uint64_t below = 0;
    for (const char *text = r->block_sizes; text && *text;) {
        uint64_t size = 0;
        const char *end = fw_after_number(text, &size);
        uint64_t fan = below && size % below == 0 ? size / below : 0;
        if (!end || size == 0 || (below && (fan < 2 || (fan & (fan - 1)))))
            return fw_source_refuse(r->source, text,
                                    "BlockSizes takes counts of nodes, each a power of two times "
                                    "the one before; write them as in 18,36,144");
        if (below && !add_level(r, &first, fan))
            return false;
        below = size;
        text = end + strspn(end, "," FW_BLANKS);
    }
    if (!add_level(r, &first, UINT32_MAX))
        return false;
    if (r->entries.count > 1)
        fw_source_notify(r->source, r->blocks.at,
                         "blocks say nothing of the wiring, so each block is taken as a switch, as "
                         "is each larger block of BlockSizes, with one root over them all");
    return true;
}

/* Each node with each switch that lists it, in the order of the file. */
static bool list_nodes(reader *r) {
    for (uint32_t router = 0; router < r->entries.count; router++) {
        const char *list = r->entries.items[router].nodes;
        fw_names names = fw_host_list_expand(r->source->arena, list ? list : "");
        for (size_t i = 0; i < names.count; i++)
            if (!fw_draft_add_node(r->draft, list,
                                   (fw_draft_node){names.items[i], router, FW_LINK_HOST}))
                return false;
    }
    return true;
}

/* Leaves one listing of each node. */
static void settle_homes(reader *r, int64_t multihomed) {
    fw_arena *arena = r->source->arena;
    fw_draft_node *nodes = r->draft->nodes.items;
    const fw_draft_router *routers = r->draft->routers.items;
    fw_map home = {0};
    fw_cases shared = {0};
    const char *example = NULL;
    for (uint32_t i = 0; i < r->draft->nodes.count; i++) {
        uint32_t *kept = fw_map_entry(arena, &home, fw_text_key(nodes[i].name));
        if (*kept == FW_NONE) {
            *kept = i;
            continue;
        }
        bool moves = nodes[*kept].router != nodes[i].router;
        fw_add_case(moves ? &shared : &r->repeats, r->entries.items[nodes[i].router].nodes);
        if (moves && !example)
            example = fw_format(arena, "node %s is under both %s and %s", nodes[i].name,
                                routers[nodes[*kept].router].name, routers[nodes[i].router].name);
        uint32_t dropped = moves && multihomed == FW_MULTIHOMED_LAST ? *kept : i;
        *kept = dropped == i ? *kept : i;
        nodes[dropped].router = FW_NONE;
    }
    size_t count = 0;
    for (size_t i = 0; i < r->draft->nodes.count; i++)
        if (nodes[i].router != FW_NONE)
            nodes[count++] = nodes[i];
    r->draft->nodes.count = count;
    if (shared.count == 0)
        fw_no_effect(r->source->context, FW_GRAPH_KEY("multihomed"),
                     "no node is under two switches");
    else if (multihomed == FW_AUTO)
        fw_source_report(r->source, shared, example,
                         "a node has one switch, so the first keeps it; set " FW_GRAPH_KEY(
                             "multihomed") " to first or last");
}

static void report(const reader *r, const fw_graph_params *params) {
    fw_source_report(r->source, r->repeats, "a list repeats a name", "it counts once");
    fw_source_report(r->source, r->empties, "this line has neither Nodes nor Switches",
                     "it is kept as a switch with nothing below it");
    fw_source_report(r->source, r->speeds, "LinkSpeed has no unit",
                     "it is not used, and links have machine.link.bandwidth");
    if (r->entries.count == 1)
        fw_no_effect(r->source->context, FW_GRAPH_KEY("parallel_links"), "there is one switch");
    else if (params->parallel_links == FW_AUTO)
        fw_source_notify(r->source, NULL,
                         "Slurm does not count cables, so one is assumed between a switch and each "
                         "of its parents; set %s to the real number",
                         FW_GRAPH_KEY("parallel_links"));
}

bool fw_read_slurm(fw_source *source, const fw_graph_params *params, fw_draft *draft) {
    reader r = {source, draft};
    draft->tree_cables = params->parallel_links == FW_AUTO ? 1 : (uint32_t)params->parallel_links;
    for (char *line; (line = whole_line(source));)
        if (!read_line(&r, line))
            return false;
    if (r.entries.count == 0)
        return true;
    if (!(r.blocks.count ? link_blocks(&r) : link_switches(&r)) || !list_nodes(&r))
        return false;
    settle_homes(&r, params->multihomed);
    report(&r, params);
    return true;
}
