/* Finds the keys that a point's workload or fidelity does not use, and keeps only the notices about
 * keys that the user has set. */
#include "study/point/notices.h"

#include "input/bind.h"
#include "input/yaml_text.h"

#include <string.h>
#include <strings.h>

static bool shares_a_node(fw_arena *arena, const fw_point *point) {
    const fw_job *job = &point->job;
    bool *used =
        FW_NEW(arena, bool, point->machine.platform.nodes + point->machine.platform.io_nodes);
    for (size_t i = 0; i < FW_MAX(job->part_count, 1); i++) {
        const fw_program *program = job->parts ? &job->parts[i] : &job->program;
        for (uint32_t rank = 0; rank < program->ranks; used[program->nodes[rank++]] = true)
            if (used[program->nodes[rank]])
                return true;
    }
    return false;
}

static void note_keys_unused_by_workload(fw_context *context, const fw_point *point) {
    fw_arena *arena = &context->arena;
    const char *without = "traffic is made without the processors";
    for (const fw_param *row = fw_host_params.rows; point->job.is_open_loop && row->key; row++)
        if (strcmp(row->key, "channels") != 0 && strcmp(row->key, "bus_bandwidth") != 0)
            fw_no_effect(context, fw_format(arena, "machine.host.%s", row->key), without);
    static const struct {
        unsigned use;
        const char *key;
    } optional[] = {{.use = FW_USES_SPEED, .key = "machine.host.speed"},
                    {.use = FW_USES_SPEED, .key = "machine.host.node_speed"},
                    {.use = FW_USES_KERNELS, .key = "machine.host.nas_speeds"},
                    {.use = FW_USES_RULES | FW_USES_COLLECTIVES, .key = "machine.collectives"},
                    {.use = FW_USES_SWITCHES, .key = "machine.collectives.reduce_in_network"},
                    {.use = FW_USES_SWITCHES, .key = "machine.collectives.reduce_in_node"},
                    {.use = FW_USES_TREE, .key = "machine.barrier_tree"},
                    {.use = FW_USES_MPI, .key = "machine.mpi_lacks"},
                    {.use = FW_USES_COMBINING, .key = "machine.host.combine_bandwidth"},
                    {.use = FW_USES_ONE_SIDED, .key = "machine.host.one_sided_overhead"},
                    {.use = FW_USES_ONE_SIDED, .key = "machine.host.block_transfer"},
                    {.use = FW_USES_ATOMICS, .key = "machine.host.atomic_time"}};
    for (size_t i = 0; i < FW_COUNT_OF(optional); i++)
        if (!(point->job.uses & optional[i].use) &&
            (!point->job.is_open_loop || !strstr(optional[i].key, ".host.")))
            fw_no_effect(context, optional[i].key, "this workload does not use it");
    bool is_forced = point->job.uses & FW_USES_COLLECTIVES && !(point->job.uses & FW_USES_RULES);
    for (size_t i = 0; is_forced && i <= FW_EUREKA; i++)
        fw_no_effect(context,
                     fw_format(arena, "machine.collectives.%s", fw_collective_params.rows[i].key),
                     "this workload does not use it");
    if (!point->job.is_open_loop && !shares_a_node(arena, point))
        fw_no_effect(context, "machine.host.processors", "this workload uses one on each node");
}

/* Notes that keys of the router have no effect, unless that has been said for another reason. */
static void note_router_keys(fw_context *context, const char *const *names, const char *reason) {
    for (; *names; names++) {
        const char *key = fw_format(&context->arena, "machine.router.%s", *names);
        bool is_noted = false;
        for (size_t i = 0; i < context->notices.count; i++)
            is_noted |=
                context->notices.items[i].if_set && strcmp(context->notices.items[i].key, key) == 0;
        if (!is_noted)
            fw_no_effect(context, key, reason);
    }
}

/* The router's delays are left to overruled.c, which names the key to set in their place. */
static void note_if_router_is_bypassed(fw_context *context, const fw_point *point) {
    static const char *const names[] = {
        "traffic_classes", "shared_buffer",    "virtual_output_queues", "input_speedup",
        "output_speedup",  "internal_speedup", "output_buffer",         "arbitration",
        "vc_allocator",    "vc_iterations",    "switch_allocator",      "switch_iterations",
        "hold_switch",     "transit_first",    "starvation_limit",      NULL};
    if (point->machine.platform.nodes == 1 && !point->job.is_open_loop &&
        point->settings.machine.host.shared_memory.bandwidth != FW_AUTO)
        note_router_keys(context, names, "the machine is one node, whose ranks share its memory");
}

/* Notes each shared object of the study's record that is not loaded now. */
static void note_additions(fw_context *context, const fw_point *point) {
    const fw_addition_settings *recorded = point->settings.additions.items;
    const fw_additions *loaded = &point->study->additions;
    for (size_t i = 0; i < point->settings.additions.count; i++) {
        bool is_loaded = false;
        for (size_t k = 0; k < loaded->files.count; k++)
            is_loaded |= strcasecmp(loaded->files.items[k].checksum, recorded[i].checksum) == 0;
        if (!is_loaded)
            fw_notify(context, "additions",
                      "this study last ran with %s, which is not loaded or has changed",
                      recorded[i].file);
    }
}

void fw_note_unused_keys(fw_context *context, const fw_point *point, bool used_clock) {
    if (!point->study->lacks_workload)
        note_keys_unused_by_workload(context, point);
    note_if_router_is_bypassed(context, point);
    if (point->settings.fidelity == FW_FLOW && point->machine.proof.verdict == FW_CAN_DEADLOCK)
        fw_notify(context, "fidelity",
                  "this network can deadlock, and only flit fidelity shows whether it does");
    const fw_figure_settings *figures = point->settings.figures.items;
    for (size_t i = 0; i < point->settings.figures.count; i++)
        used_clock |= figures[i].time_unit == FW_IN_CYCLES;
    if (!used_clock && (point->machine.parts || !fw_net_counts_cycles(&point->machine.net)))
        fw_no_effect(context, "machine.router.clock", "no time is given in cycles");
    const char *version = point->settings.version;
    if (version && strcmp(version, FW_VERSION) != 0)
        fw_notify(context, "version", "this study last ran with version %s, and this is %s",
                  version, FW_VERSION);
    note_additions(context, point);
}

const char *fw_place_of_key(fw_arena *arena, const fw_tree *resolved, const char *key) {
    char *path = fw_copy_text(arena, key);
    for (;;) {
        const fw_tree *node = NULL;
        fw_tree_follow(arena, resolved, path, &node);
        if (!fw_is_default(node))
            return fw_tree_place(arena, node);
        char *dot = strrchr(path, '.');
        *(dot ? dot : path) = '\0';
    }
}

/* A swept key counts as set even at the point where it has its default. A value that is neither
 * the user's nor the default is added to `inherited`. */
static bool is_set(fw_arena *arena, const fw_point *point, const char *key, fw_names *inherited) {
    for (size_t i = 0; i < point->study->sweep.axes.count; i++)
        if (fw_is_under(point->study->sweep.axes.items[i].key->text, key))
            return true;
    const fw_tree *node = fw_tree_follow(arena, point->resolved, key, NULL);
    if (!node || !fw_was_set(arena, node, true))
        return false;
    const char *setting =
        fw_format(arena, "%s=%s", key, node->text ? node->text : fw_yaml_text(arena, node, true));
    if (fw_was_set(arena, node, false) &&
        !fw_has_name(point->settings.inherited.items, point->settings.inherited.count, setting))
        return true;
    FW_PUSH(arena, *inherited, setting);
    return false;
}

fw_names fw_point_place_notices(fw_context *context, const fw_point *point) {
    fw_arena *arena = &context->arena;
    fw_names inherited = {0};
    size_t kept = 0;
    for (size_t i = 0; i < context->notices.count; i++) {
        fw_remark notice = context->notices.items[i];
        if (notice.if_set && !is_set(arena, point, notice.key, &inherited))
            continue;
        if (notice.key && !notice.place)
            notice.place = fw_place_of_key(arena, point->resolved, notice.key);
        context->notices.items[kept++] = notice;
    }
    context->notices.count = kept;
    return inherited;
}
