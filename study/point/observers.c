/* Choosing what a point records, from its `record` keys and the views among its figures. */
#include "study/point/observers.h"

#include "study/point/network_map.h"

#include <string.h>

enum { MOST_RANKS = 4096, USUAL_ROUTERS = 256 };

const char *const fw_view_names[] = {[FW_VIEW_NETWORK] = "network",
                                     [FW_VIEW_SPACE_TIME] = "space-time",
                                     [FW_VIEW_TIMELINE] = "timeline",
                                     [FW_VIEW_RANKS] = "ranks"};

static const char no_flits[] = "flow fidelity has no flits or packets; use `fidelity: flit`";
static const char no_ranks[] = "traffic has no ranks";

fw_view fw_view_of(const fw_tree *node) {
    const char *kind = fw_tree_get(node, "kind")->text;
    fw_view v = 0;
    while (v < FW_NO_VIEW && (!kind || strcmp(fw_view_names[v], kind) != 0))
        v++;
    return v;
}

/* Why this view of the point cannot be drawn, or NULL if it can. */
static const char *why_not_drawable(fw_arena *arena, const fw_point *point, fw_view v) {
    const fw_job *job = &point->job;
    if (v == FW_VIEW_NETWORK)
        return fw_why_not_mappable(arena, &point->machine.net);
    if (v == FW_VIEW_SPACE_TIME)
        return point->settings.fidelity == FW_FLOW ? no_flits : NULL;
    if (job->is_open_loop)
        return no_ranks;
    size_t ranks = job->parts ? 0 : job->program.ranks;
    for (size_t i = 0; job->parts && i < job->part_count; i++)
        ranks += job->parts[i].ranks;
    return ranks > MOST_RANKS
               ? fw_format(arena, "there are %zu ranks, and the limit is %d", ranks, MOST_RANKS)
               : NULL;
}

/* A benchmark that fits a curve has figures of its own, and gets no view by default. */
bool fw_view_is_usual(fw_arena *arena, const fw_point *point, fw_view v) {
    return !fw_is_among(FW_COL_R_INF_MBPS, point->workload->columns) &&
           point->study->sweep.points == 1 &&
           fw_tree_get(point->resolved, "figures")->kind != FW_LIST &&
           (v != FW_VIEW_NETWORK || point->machine.net.routers <= USUAL_ROUTERS) &&
           !why_not_drawable(arena, point, v);
}

static bool take_keys(fw_context *context, fw_point *point) {
    const fw_record_settings *asked = &point->settings.record;
    bool follows = asked->packet.from != FW_AUTO;
    bool has_flits = point->settings.fidelity != FW_FLOW;
    bool has_ranks = !point->job.is_open_loop;
    if (follows &&
        !fw_check_node(context, &point->machine.platform, "record.packet.from", asked->packet.from))
        return false;
    if (!follows && (asked->packet.message || asked->packet.index))
        return fw_refuse(context, "record.packet",
                         "record.packet needs `from`, the node that sends it");
    if (asked->end != FW_AUTO && asked->end <= asked->start)
        return fw_refuse(context, "record.end", "record.end must be later than record.start");
    if ((asked->flits || follows) && !has_flits)
        fw_notify(context, "record", "flits and hops are not recorded, as %s", no_flits);
    if (asked->ranks && !has_ranks)
        fw_notify(context, "record.ranks", "ranks are not recorded, as %s", no_ranks);
    point->recording =
        (fw_recording){.flits = asked->flits && has_flits,
                       .ranks = fw_asks_for_messages(point) && has_ranks,
                       .hops = follows && has_flits,
                       .network = fw_view_is_usual(&context->arena, point, FW_VIEW_NETWORK)};
    if (point->recording.hops)
        point->recording.packet = asked->packet;
    return true;
}

bool fw_asks_for_messages(const fw_point *point) {
    const fw_tree *list = fw_tree_get(point->resolved, "figures");
    for (size_t i = 0; i < list->members.count; i++)
        if (fw_view_of(list->members.items[i].value) == FW_VIEW_TIMELINE)
            return true;
    return point->settings.record.ranks;
}

bool fw_choose_recording(fw_context *context, fw_point *point) {
    if (!take_keys(context, point))
        return false;
    fw_recording *recording = &point->recording;
    const fw_tree *list = fw_tree_get(point->resolved, "figures");
    for (size_t i = 0; i < list->members.count; i++) {
        const fw_tree *node = list->members.items[i].value;
        fw_view v = fw_view_of(node);
        const char *why = v == FW_NO_VIEW ? NULL : why_not_drawable(&context->arena, point, v);
        if (why)
            return fw_refuse_at(context, node, "a %s figure cannot be drawn, as %s",
                                fw_view_names[v], why);
        recording->network |= v == FW_VIEW_NETWORK;
        recording->flits |= v == FW_VIEW_SPACE_TIME;
    }
    if (!recording->flits && !recording->ranks)
        return true;
    const fw_record_settings *asked = &point->settings.record;
    recording->start = asked->start;
    recording->end = asked->end == FW_AUTO ? FW_NEVER : asked->end;
    recording->rows = asked->max_rows;
    if (point->study->sweep.points > FW_MOST_TRACED_POINTS)
        fw_notify(context, "record", "there is no trace.json for a sweep of more than %d points",
                  FW_MOST_TRACED_POINTS);
    return true;
}
