/* Reads a list of edges between routers. An edge is a cable, and its mirror image is the same
 * cable, so a list may give each once or in both directions. */
#include "topologies/graph.h"
#include "topologies/graph_rows.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* In bytes a second. No real link is outside these, and time stays in range within them. */
#define SLOWEST 1.0
#define FASTEST 1e15

typedef struct {
    fw_source *source;
    const fw_graph_params *params;
    fw_draft *draft;
    fw_edge_rows rows;
    bool numbered; /* every end is a number */
    fw_map router_of;
    /* Links that so far are only the reverse of another wait for their own row, in a stack for each
     * pair of routers. */
    fw_map waiting;
    FW_VECTOR(uint32_t) below; /* for each cable, what lies below its reverse link */
    fw_map joined;             /* the pairs of routers that an earlier row joins */
    fw_cases loops, repeats, mirrors, weights, quantities, bare;
} reader;

/* Any file that is not recognised comes here, and usually fails at once. */
static const char *other_formats(const reader *r, const char *at) {
    return r->params->format != FW_AUTO || at > r->rows.items[0].rest
               ? ""
               : ". The other formats are BookSim's anynet, Slurm's topology.conf and the output "
                 "of ibnetdiscover without --ports";
}

static bool is_name(const char *text) {
    for (; *text; text++)
        if (isalnum((unsigned char)*text) || (unsigned char)*text > 127)
            return true;
    return false;
}

static bool check_ends(reader *r) {
    fw_cases names = {0};
    for (size_t i = 0; i < 2 * r->rows.count; i++) {
        const char *end = r->rows.items[i / 2].ends[i % 2];
        uint64_t number = 0;
        if (!is_name(end))
            return fw_source_refuse(r->source, end,
                                    "expected a router's name or number here; a line of an edge "
                                    "list gives two, as in '0 1' or 'leaf1,spine2', and a comment "
                                    "starts with #%s",
                                    other_formats(r, end));
        if (!fw_is_whole_number(end, &number))
            fw_add_case(&names, end);
    }
    r->numbered = names.count == 0;
    if (names.count && names.count < r->rows.count)
        fw_source_report(r->source, names,
                         fw_format(r->source->arena, "'%s' is a name among numbers",
                                   fw_excerpt(r->source, names.at)),
                         "it is taken as a router of its own, so correct it if it is a slip");
    return true;
}

static uint64_t number_of(const char *end) {
    uint64_t number = 0;
    return fw_is_whole_number(end, &number) ? number : UINT64_MAX;
}

/* Many programs write "ROUTERS EDGES" first, which would pass for an edge. */
static bool check_for_counts(const reader *r) {
    if (!r->numbered || r->rows.count < 4 ||
        number_of(r->rows.items[0].ends[1]) != r->rows.count - 1)
        return true;
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    for (size_t i = 2; i < 2 * r->rows.count; i++) {
        uint64_t number = number_of(r->rows.items[i / 2].ends[i % 2]);
        lowest = FW_MIN(lowest, number);
        highest = FW_MAX(highest, number);
    }
    return number_of(r->rows.items[0].ends[0]) != highest - lowest + 1 ||
           fw_source_refuse(r->source, r->rows.items[0].ends[0],
                            "this may be an edge, or the counts of the routers and edges that "
                            "follow; move an edge further down, or put a # before counts");
}

static uint32_t *router_entry(reader *r, const char *end) {
    return fw_map_entry(r->source->arena, &r->router_of,
                        r->numbered ? number_of(end) : fw_text_key(end));
}

static int compare_routers(const void *a, const void *b) {
    return fw_compare_names(((const fw_draft_router *)a)->name, ((const fw_draft_router *)b)->name);
}

static void number_routers(reader *r) {
    fw_draft_router *routers = r->draft->routers.items;
    uint32_t count = (uint32_t)r->draft->routers.count;
    qsort(routers, count, sizeof *routers, compare_routers);
    bool kept = r->numbered && number_of(routers[count - 1].name) == count - 1;
    for (uint32_t router = 0; router < count; router++) {
        *router_entry(r, routers[router].name) = router;
        if (kept)
            routers[router].name = NULL;
    }
    if (!kept)
        fw_source_notify(r->source, NULL,
                         "the routers are numbered in order, without gaps: %s is router 0, and "
                         "%s is router %u",
                         fw_excerpt(r->source, routers[0].name),
                         fw_excerpt(r->source, routers[count - 1].name), count - 1);
}

static bool add_routers(reader *r) {
    for (size_t i = 0; i < 2 * r->rows.count; i++) {
        const char *end = r->rows.items[i / 2].ends[i % 2];
        uint32_t *entry = router_entry(r, end);
        if (*entry != FW_NONE)
            continue;
        *entry = 0;
        const char *name =
            r->numbered ? fw_format(r->source->arena, "%" PRIu64, number_of(end)) : end;
        if (!fw_draft_add_router(r->draft, end, name) ||
            !fw_draft_check_size(
                r->draft, end, 0,
                (double)r->draft->routers.count * (double)r->params->nodes_per_router, 0))
            return false;
    }
    number_routers(r);
    for (uint32_t router = 0; router < r->draft->routers.count; router++)
        for (int64_t i = 0; i < r->params->nodes_per_router; i++)
            FW_PUSH(r->source->arena, r->draft->nodes, (fw_draft_node){NULL, router, FW_LINK_HOST});
    return true;
}

static bool check_range(const reader *r, const char *at, bool inside, const char *range) {
    return inside || fw_source_refuse(r->source, at, "'%s' is out of range; use %s",
                                      fw_excerpt(r->source, at), range);
}

static bool read_quantity(const reader *r, const char *at, fw_quantity q, fw_wire *wire) {
    if (q.unit == FW_BYTES_PER_SECOND) {
        wire->own_bandwidth = q.value;
        return check_range(r, at, q.value >= SLOWEST && q.value <= FASTEST, "1 B/s to 1 PB/s");
    }
    wire->has_own_latency = true;
    wire->own_latency = q;
    if (q.unit == FW_CYCLES)
        return check_range(r, at, q.value >= 0 && q.value <= FW_MOST_LATENCY_CYCLES,
                           "0 to 10^9 cycles");
    return check_range(r, at, q.value >= 0 && q.value <= FW_SECOND, "0 to 1 s");
}

/* A unit says what the third column is. A bare number needs the key. */
static bool read_rest(reader *r, const char *rest, fw_wire *wire, uint32_t *cables) {
    int64_t weights = r->params->weights;
    if (!*rest) {
        fw_add_case(&r->bare, rest);
        return true;
    }
    if (weights == FW_WEIGHTS_IGNORE) {
        fw_add_case(&r->weights, rest);
        return true;
    }
    fw_quantity q;
    const char *problem = fw_quantity_parse(rest, &q);
    const char *mark = rest + strspn(rest, FW_DIGITS);
    if (mark > rest && *mark == ',' && strspn(mark + 1, FW_DIGITS))
        return fw_source_refuse(r->source, rest, "'%s' %s, or set %s to ignore",
                                fw_excerpt(r->source, rest), problem, FW_GRAPH_KEY("weights"));
    if (problem || !(q.unit == FW_PLAIN || q.unit == FW_PICOSECONDS || q.unit == FW_CYCLES ||
                     q.unit == FW_BYTES_PER_SECOND))
        return fw_source_refuse(r->source, rest,
                                "in an edge list, the two routers may be followed by one number, "
                                "latency (5 ns) or bandwidth (100 Gbit/s), but '%s' is none; "
                                "remove it, put a # before a title, or set %s to ignore%s",
                                fw_excerpt(r->source, rest), FW_GRAPH_KEY("weights"),
                                other_formats(r, rest));
    if (q.unit != FW_PLAIN) {
        fw_add_case(&r->quantities, rest);
        return read_quantity(r, rest, q, wire);
    }
    fw_add_case(&r->weights, rest);
    if (weights == FW_WEIGHTS_REFUSE)
        return fw_source_refuse(r->source, rest,
                                "this third column could mean several things; give it a unit (5 "
                                "ns, 100 Gbit/s), or set %s to cables, cycles or ignore",
                                FW_GRAPH_KEY("weights"));
    if (weights == FW_WEIGHTS_CYCLES)
        return read_quantity(r, rest, (fw_quantity){q.value, FW_CYCLES}, wire);
    uint64_t count = number_of(rest);
    *cables = (uint32_t)count;
    return check_range(r, rest, count >= 1 && count <= FW_MOST_PARALLEL_CABLES,
                       "1 to 256 whole cables");
}

/* Takes the place of a link that waits for this row, if there is one. */
static bool mirrors_earlier(reader *r, fw_link link) {
    uint32_t *top = fw_map_entry(r->source->arena, &r->waiting, fw_pair_key(link.from, link.to));
    if (*top == FW_NONE)
        return false;
    r->draft->links.items[*top] = link;
    *top = r->below.items[*top / 2];
    return true;
}

static bool add_new(reader *r, const char *at, fw_link link) {
    if (r->params->one_way)
        return fw_draft_add_link(r->draft, at, link);
    uint32_t *top = fw_map_entry(r->source->arena, &r->waiting, fw_pair_key(link.to, link.from));
    FW_PUSH(r->source->arena, r->below, *top);
    *top = (uint32_t)r->draft->links.count + 1;
    return fw_draft_add_cable(r->draft, at, link);
}

static bool add_edge(reader *r, const fw_edge_row *row) {
    const char *at = row->ends[0];
    fw_wire wire = {FW_LINK_LOCAL};
    uint32_t cables = 1;
    if (!read_rest(r, row->rest, &wire, &cables))
        return false;
    fw_link link = {.wire = fw_draft_wire(r->draft, wire)};
    link.from = *router_entry(r, row->ends[0]);
    link.to = *router_entry(r, row->ends[1]);
    if (link.from == link.to) {
        fw_add_case(&r->loops, at);
        return true;
    }
    uint32_t *joined = fw_map_entry(r->source->arena, &r->joined, fw_pair_key(link.from, link.to));
    if (*joined != FW_NONE)
        fw_add_case(&r->repeats, at);
    *joined = 1;
    for (uint32_t cable = 0; cable < cables; cable++) {
        if (mirrors_earlier(r, link))
            fw_add_case(&r->mirrors, at);
        else if (!add_new(r, at, link))
            return false;
    }
    return true;
}

static void report(const reader *r) {
    fw_source_report(r->source, r->loops, "a router is joined to itself",
                     "such edges are left out");
    fw_source_report(r->source, r->repeats, "an edge is repeated",
                     "each repeat is a parallel cable");
    fw_source_report(r->source, r->mirrors, "an edge is the reverse of an earlier one",
                     fw_format(r->source->arena,
                               "the two are one cable, and every edge goes both ways unless %s is "
                               "true",
                               FW_GRAPH_KEY("one_way")));
    fw_source_report(r->source, r->quantities, "an edge has its own latency or bandwidth",
                     "that takes the place of the one in machine.link");
    if (r->quantities.count || (r->weights.count && r->params->weights != FW_WEIGHTS_IGNORE))
        fw_source_report(r->source, r->bare, "an edge has no third column, though others do",
                         "it is one cable, as machine.link describes it");
    if (r->weights.count == 0)
        fw_no_effect(r->source->context, FW_GRAPH_KEY("weights"), "no edge has a weight");
}

bool fw_read_edge_list(fw_source *source, const fw_graph_params *params, fw_draft *draft) {
    reader r = {source, params, draft};
    if (!fw_split_edge_rows(source, params->one_way, &r.rows))
        return false;
    if (r.rows.count == 0)
        return true;
    if (!check_ends(&r) || !check_for_counts(&r) || !add_routers(&r))
        return false;
    for (size_t i = 0; i < r.rows.count; i++)
        if (!add_edge(&r, &r.rows.items[i]))
            return false;
    report(&r);
    return true;
}
