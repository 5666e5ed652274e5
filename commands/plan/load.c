/* Loading a plan, and assembling its machines and workloads to check them before any simulation. */
#include "commands/plan/plan.h"
#include "input/bind.h"
#include "input/yaml_text.h"
#include "study/spec/cluster_trees.h"

#include <string.h>
#include <strings.h>

static const fw_origin planner = {.kind = FW_BUILT_IN, .name = "the planner", .folder = ""};

const fw_tree *fw_plan_yaml(fw_context *context, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = fw_vformat(&context->arena, format, arguments);
    va_end(arguments);
    return fw_yaml_parse(context, &planner, text, strlen(text));
}

const fw_point *fw_plan_probe(fw_context *context, fw_plan *plan, const fw_tree *machine,
                              const fw_tree *workload, size_t replication) {
    fw_context *scratch = &plan->scratch;
    fw_arena *arena = &scratch->arena;
    fw_arena_free(arena);
    *scratch = fw_scratch_context(&context->arena);
    arena->out_of_memory = context->arena.out_of_memory;
    const fw_tree *root = fw_plan_yaml(scratch, "{fidelity: flow, workload: ping-pong, seed: %lld}",
                                       (long long)plan->settings.seed);
    root = fw_tree_with(arena, root, "machine", machine);
    plan->probe.root = workload ? fw_tree_with(arena, root, "workload", workload) : root;
    return fw_point_replicate(scratch, &plan->probe, 0, replication);
}

bool fw_plan_pass_refusal(fw_context *context, const fw_plan *plan) {
    const fw_remark *failure = &plan->scratch.failure;
    fw_set_failure(context, plan->scratch.status, NULL, "%s", failure->text);
    context->failure.place = fw_copy_text(&context->arena, failure->place);
    return false;
}

/* Notices that a machine key has no effect are dropped, as a key that one job or topology does not
 * use may be used by another. */
void fw_plan_pass_notices(fw_context *context, fw_plan *plan) {
    for (size_t i = 0; i < plan->scratch.notices.count; i++) {
        const fw_remark *notice = &plan->scratch.notices.items[i];
        if (!(notice->place && strstr(notice->place, planner.name)) &&
            !(notice->if_set && strncmp(notice->key, "machine", strlen("machine")) == 0))
            fw_pass_on_notices(context, &plan->said, notice, 1);
    }
}

static bool is_own(const fw_plan *plan, const fw_tree *node) {
    return node && (node->origin == plan->resolved->origin || node->origin->kind == FW_FROM_OPTION);
}

/* Takes out of the machine all that belongs to the network which it had. */
static bool strip_network(fw_context *context, fw_plan *plan) {
    static const char *const keys[] = {"topology",    "routing", "cables", "faults",
                                       "spare_nodes", "io",      "reach",  "gateway"};
    fw_arena *arena = &context->arena;
    const fw_tree **machine = &plan->settings.machine;
    if ((*machine)->kind != FW_MAP || fw_cluster_trees(arena, *machine))
        return fw_refuse_at(context, *machine,
                            "a plan needs one machine to start from, and not several; name one, "
                            "as in machine: site.yaml");
    for (size_t i = 0; i <= FW_COUNT_OF(keys); i++) {
        const char *key = i < FW_COUNT_OF(keys) ? keys[i] : "router.virtual_channels";
        const fw_tree *node = fw_tree_follow(arena, *machine, key, NULL);
        if (is_own(plan, node))
            FW_PUSH(arena, context->notices,
                    (fw_remark){.text = fw_format(arena,
                                                  "machine.%s has no effect, as each design has a "
                                                  "network of its own; see 'flitwise list plan'",
                                                  key),
                                .place = fw_tree_place(arena, node)});
        *machine = fw_tree_with(arena, *machine, key, NULL);
    }
    const fw_tree *rate = fw_tree_follow(arena, *machine, "links.host.bandwidth", NULL);
    if (!rate || !rate->text || strcasecmp(rate->text, "unlimited") != 0)
        return true;
    fw_notify(context, NULL,
              "a cable joins each node to its switch, so host links have link.bandwidth and are "
              "not unlimited");
    *machine = fw_merge(arena, "machine", *machine,
                        fw_plan_yaml(context, "{links: {host: {bandwidth: auto}}}"));
    return true;
}

static bool check_weights(fw_context *context, fw_plan *plan) {
    double *weights = plan->settings.conditions;
    double sum = 0;
    for (size_t i = 0; i < FW_CONDITIONS; i++)
        sum += weights[i];
    if (sum == 0)
        return fw_refuse_at(context, fw_tree_get(plan->resolved, "conditions"),
                            "no condition has any weight; give one of them more than 0");
    for (size_t i = 0; i < FW_CONDITIONS; i++)
        weights[i] /= sum;
    return true;
}

/* Whether a default stands in for some part of the list. With `notifies`, each is named. */
static bool has_stand_ins(fw_context *context, const fw_plan *plan, const char *key,
                          const fw_part_list *list, bool notifies) {
    const fw_member *parts = fw_tree_get(plan->resolved, key)->members.items;
    bool has = false;
    for (size_t i = 0; i < FW_PARTS; i++) {
        if (!fw_is_default(parts[i].value) || list->each[i] == 0)
            continue;
        has = true;
        if (notifies)
            fw_notify(context, NULL, "%s.%s is not given, so an illustrative %s stands in", key,
                      parts[i].key->text, parts[i].value->text);
    }
    return has;
}

static void note_unused_keys(fw_context *context, fw_plan *plan) {
    const fw_plan_settings *s = &plan->settings;
    has_stand_ins(context, plan, "prices", &s->prices, true);
    plan->has_illustrative_power =
        has_stand_ins(context, plan, "power", &s->power, s->power.limit != FW_AUTO);
    if (!s->finalists && !fw_is_default(fw_tree_get(plan->resolved, "spot_check_flits")))
        fw_notify(context, NULL, "spot_check_flits has no effect, as finalists is 0");
    if (s->failed_links != FW_AUTO && s->conditions[FW_FAULTS] == 0)
        fw_notify(context, NULL, "failed_links has no effect, as conditions.faults is 0");
    bool tried[FW_FAMILIES] = {[FW_BASELINE] = s->baseline != NULL};
    for (size_t i = 0; i < s->topologies.count; i++)
        tried[((const int64_t *)s->topologies.items)[i]] = true;
    for (size_t i = 0; i < FW_FAMILIES; i++)
        if (!tried[i] &&
            (s->routings[i].count > 1 ||
             strcmp(*(const char *const *)s->routings[i].items, fw_routing_rows[i].fallback) != 0))
            fw_notify(context, NULL, "routings.%s has no effect, as %s %s", fw_routing_rows[i].key,
                      i == FW_BASELINE ? "the plan has no" : "topologies lacks",
                      i == FW_BASELINE ? "baseline" : fw_family_names[i]);
    if (s->reduction &&
        fw_is_default(fw_tree_get(fw_tree_get(plan->resolved, "prices"), "reduction")))
        fw_notify(context, NULL, "prices.reduction is not given, so switches reduce at no cost");
    static const char *const of_trees[] = {"tapers", "planes"};
    for (size_t i = 0; !tried[FW_FAT_TREES] && i < FW_COUNT_OF(of_trees); i++)
        if (!fw_is_default(fw_tree_get(plan->resolved, of_trees[i])))
            fw_notify(context, NULL, "%s has no effect, as topologies lacks fat-tree", of_trees[i]);
}

static const fw_tree *unless_auto(const fw_tree *node) {
    return node->text && strcasecmp(node->text, "auto") == 0 ? NULL : node;
}

static void free_scratch(void *plan) {
    fw_arena_free(&((fw_plan *)plan)->scratch.arena);
}

fw_plan *fw_plan_load(fw_context *context, const char *path, fw_names sets) {
    fw_arena *arena = &context->arena;
    fw_plan *plan = FW_NEW(arena, fw_plan, 1);
    fw_close_with(arena, free_scratch, plan);
    fw_study written;
    if (!fw_study_load(context, path, sets, &written))
        return NULL;
    if (written.sweep.axes.count || written.expect) {
        fw_set_refusal_at(context,
                          written.expect ? written.expect : written.sweep.axes.items[0].key,
                          "a plan takes no sweep or expect; remove it or, if this is a study, use "
                          "'flitwise run'");
        return NULL;
    }
    const fw_tree *tree = fw_study_point_tree(context, &written, 0);
    fw_binder binder = {.context = context,
                        .clock_hertz = &(double){0},
                        .flit_bytes = &(int64_t){0},
                        .used_clock = &(bool){false},
                        .inputs = &written.cache.inputs,
                        .whole = "the plan"};
    plan->resolved = tree ? fw_bind(&binder, tree, &fw_plan_params, &plan->settings, "") : NULL;
    if (!plan->resolved || !strip_network(context, plan) || !check_weights(context, plan) ||
        !fw_study_from_tree(context, fw_tree_at(arena, tree, FW_MAP), (fw_names){0}, &plan->probe))
        return NULL;
    plan->name = strcmp(written.name, "study") == 0 ? "plan" : written.name;
    plan->settings.title = plan->settings.title ? plan->settings.title : plan->name;
    plan->settings.baseline = unless_auto(plan->settings.baseline);
    plan->settings.reduction = unless_auto(plan->settings.reduction);
    note_unused_keys(context, plan);
    return plan;
}
