/* Making and pricing a plan's designs: each shape with each routing, with and without reduction in
 * its switches; the baseline; and the perfect network that they are measured against. */
#include "commands/plan/plan.h"
#include "commands/plan/shapes.h"

#include <string.h>
#include <strings.h>

typedef struct {
    fw_context *context;
    fw_plan *plan;
    fw_shape_limits limits;
    fw_names unbuilt;
    fw_names unrouted; /* trees of several planes, which the plan did not ask for by number */
    fw_span *span;     /* counts the shapes that are tried */
} search;

/* The plan's machine with this topology, which has room for `slots` nodes. The last slots, which
 * the plan does not fill, are marked as failed nodes. */
static const fw_tree *machine_with(const search *s, const fw_tree *topology, uint32_t slots,
                                   const fw_tree *routing) {
    fw_arena *arena = &s->context->arena;
    const fw_plan *plan = s->plan;
    const fw_tree *machine = plan->settings.machine;
    fw_text absent = {0};
    for (uint32_t node = s->limits.nodes; node < slots; node++)
        fw_append(arena, &absent, "%s%u", absent.count ? ", " : "", node);
    if (absent.count)
        machine = fw_tree_with(arena, machine, "faults",
                               fw_plan_yaml(s->context, "{nodes: [%s]}", absent.items));
    const fw_tree *router = fw_tree_get(machine, "router");
    router = router && (router->kind != FW_SCALAR || router->text)
                 ? router
                 : fw_tree_at(arena, machine, FW_MAP);
    if (router->kind == FW_MAP)
        router = fw_tree_with(arena, router, "virtual_channels",
                              fw_tree_get(plan->resolved, "virtual_channels"));
    machine =
        fw_tree_with(arena, fw_tree_with(arena, machine, "router", router), "routing", routing);
    return fw_tree_with(arena, machine, "topology", topology);
}

/* A NULL `reduction` gives switches that cannot reduce. */
static const fw_tree *with_reduction(const search *s, const fw_tree *machine,
                                     const fw_tree *reduction) {
    fw_arena *arena = &s->context->arena;
    const fw_tree *off =
        fw_plan_yaml(s->context, "{collectives: {reduce_in_network: {delay: auto}}}");
    const fw_tree *collectives = fw_tree_get(off, "collectives");
    if (reduction)
        collectives = fw_tree_with(arena, collectives, "reduce_in_network", reduction);
    return fw_merge(arena, "machine", machine,
                    fw_tree_with(arena, off, "collectives", collectives));
}

static bool can_reduce(fw_arena *arena, const fw_tree *machine) {
    const fw_tree *delay =
        fw_tree_follow(arena, machine, "collectives.reduce_in_network.delay", NULL);
    return delay && delay->text && strcasecmp(delay->text, "auto") != 0;
}

typedef enum { ADDED, CANNOT_BE_BUILT, REFUSED } attempt;

/* Two tapers may round to one tree. */
static bool is_same(const fw_design *a, const fw_design *b) {
    return strcmp(a->name, b->name) == 0 ||
           (a->family == FW_FAT_TREES && b->family == FW_FAT_TREES &&
            a->has_rails == b->has_rails && a->planes == b->planes &&
            strcmp(a->routing, b->routing) == 0 &&
            a->bill.parts[FW_REDUCTION] == b->bill.parts[FW_REDUCTION] &&
            a->bill.leaves == b->bill.leaves && a->bill.cables == b->bill.cables);
}

static attempt try_design(search *s, fw_design design) {
    fw_arena *arena = &s->context->arena;
    fw_plan *plan = s->plan;
    const fw_point *point = fw_plan_probe(s->context, plan, design.machine, NULL, 0);
    if (!point) {
        const char *key = plan->scratch.failure.key;
        /* One plane is tried first, and has accepted the routing. */
        if (design.planes > 1 && !s->limits.planes.count && plan->designs.count && key &&
            strcmp(key, "machine.routing") == 0) {
            FW_PUSH(arena, s->unrouted, design.name);
            return ADDED;
        }
        return key && strstr(key, "machine.topology") ? CANNOT_BE_BUILT : REFUSED;
    }
    design.bill = fw_count_parts(&plan->scratch.arena, &point->machine.net,
                                 (uint32_t)plan->settings.nodes_per_rack);
    if (design.bill.most_ports > s->limits.radix && design.family != FW_BASELINE)
        return CANNOT_BE_BUILT;
    fw_plan_pass_notices(s->context, plan);
    if (can_reduce(arena, design.machine))
        design.bill.parts[FW_REDUCTION] = design.bill.parts[FW_SWITCH];
    design.cost = fw_bill_total(&design.bill, &plan->settings.prices);
    design.watts = fw_bill_total(&design.bill, &plan->settings.power);
    for (size_t i = 0; i < plan->designs.count; i++)
        if (is_same(&plan->designs.items[i], &design))
            return ADDED;
    FW_PUSH(arena, plan->designs, design);
    return ADDED;
}

static const fw_tree *routings_of(const fw_plan *plan, fw_family family) {
    return fw_tree_get(fw_tree_get(plan->resolved, "routings"), fw_routing_rows[family].key);
}

/* Tries a topology with each routing of its family, and each of those with and without reduction.
 * `model` has the name, the family and the rails. */
static attempt try_variants(search *s, fw_design model, const fw_tree *topology, uint32_t slots) {
    fw_arena *arena = &s->context->arena;
    const fw_tree *routings = routings_of(s->plan, model.family);
    const fw_tree *reduction = model.family == FW_BASELINE ? NULL : s->plan->settings.reduction;
    attempt result = ADDED;
    for (size_t i = 0; result == ADDED && i < routings->members.count; i++) {
        const fw_tree *routing = routings->members.items[i].value;
        const fw_tree *machine = machine_with(s, topology, slots, routing);
        fw_design design = model;
        design.routing = routing->text;
        if (routings->members.count > 1)
            design.name = fw_format(arena, "%s-%s", model.name, routing->text);
        design.machine = reduction ? with_reduction(s, machine, NULL) : machine;
        result = try_design(s, design);
        if (result != ADDED || !reduction)
            continue;
        design.name = fw_format(arena, "%s-reducing", design.name);
        design.machine = with_reduction(s, machine, reduction);
        result = try_design(s, design);
    }
    return result;
}

static bool add_family(search *s, fw_family family) {
    fw_arena *arena = &s->context->arena;
    const char *kind = fw_family_names[family];
    size_t before = s->plan->designs.count + s->unbuilt.count;
    fw_shapes shapes = fw_shapes_of(arena, family, &s->limits);
    for (size_t i = 0; i < shapes.count; i++) {
        const fw_shape *shape = &shapes.items[i];
        fw_design model = {.name = fw_format(arena, "%s-%s", kind, shape->name),
                           .family = family,
                           .has_rails = shape->has_rails,
                           .planes = shape->planes};
        attempt result = try_variants(
            s, model, fw_plan_yaml(s->context, "{kind: %s, %s}", kind, shape->keys), shape->slots);
        fw_span_finish_item(s->span, 1);
        if (result == REFUSED)
            return fw_plan_pass_refusal(s->context, s->plan);
        if (result == CANNOT_BE_BUILT && family == FW_FAT_TREES)
            FW_PUSH(arena, s->unbuilt, model.name);
    }
    if (s->plan->designs.count + s->unbuilt.count == before)
        FW_PUSH(arena, s->unbuilt, fw_format(arena, "any %s", kind));
    return true;
}

static fw_family family_at(const search *s, size_t index) {
    return (fw_family)((const int64_t *)s->plan->settings.topologies.items)[index];
}

static size_t count_shapes(const search *s) {
    size_t count = 0;
    for (size_t i = 0; i < s->plan->settings.topologies.count; i++)
        count += fw_shapes_of(&s->context->arena, family_at(s, i), &s->limits).count;
    return count;
}

static bool add_designs(search *s) {
    for (size_t i = 0; i < s->plan->settings.topologies.count; i++)
        if (!add_family(s, family_at(s, i)))
            return false;
    return true;
}

static bool fail_for_radix(search *s) {
    fw_arena *arena = &s->context->arena;
    const fw_plan *plan = s->plan;
    uint32_t given = s->limits.radix;
    while (!plan->designs.count && s->limits.radix++ < FW_MOST_RADIX)
        if (!add_designs(s))
            return false;
    fw_set_failure(s->context, FW_ERROR, NULL, "with a radix of %u, no design joins %u nodes. %s",
                   given, s->limits.nodes,
                   plan->designs.count
                       ? fw_format(arena, "The nearest is %s, which needs a radix of %u",
                                   plan->designs.items[0].name, s->limits.radix)
                       : "Nor does one with any other: try more topologies, or lower tapers");
    s->context->failure.place = fw_tree_place(arena, fw_tree_get(plan->resolved, "radix"));
    return false;
}

/* What a study calls machine.topology, a plan calls baseline. */
static void name_baseline_keys(fw_arena *arena, fw_remark *remark) {
    static const char key[] = "machine.topology";
    for (const char *at; (at = strstr(remark->text, key));)
        remark->text = fw_format(arena, "%.*sbaseline%s", (int)(at - remark->text), remark->text,
                                 at + strlen(key));
}

static bool add_baseline(search *s) {
    fw_context *context = s->context;
    fw_plan *plan = s->plan;
    const fw_tree *given = plan->settings.baseline;
    if (given->kind == FW_LIST || fw_tree_get(given, "kind"))
        return fw_refuse_at(context, given,
                            "baseline must be one graph file, or a graph's keys without `kind`, as "
                            "in {file: topology.conf, parallel_links: 2}");
    const fw_tree *topology =
        fw_tree_with(&context->arena, fw_scalar_as_map(&context->arena, given, "file"), "kind",
                     fw_plan_yaml(context, "graph"));
    const fw_tree *routing = routings_of(plan, FW_BASELINE)->members.items[0].value;
    const fw_point *point =
        fw_plan_probe(context, plan, machine_with(s, topology, 0, routing), NULL, 0);
    if (!point)
        return fw_plan_pass_refusal(context, plan);
    uint32_t slots = fw_net_node_count(&point->machine.net);
    if (slots < s->limits.nodes)
        return fw_refuse_at(context, given,
                            "the baseline has %u nodes, and the plan %u; designs are compared on "
                            "the same nodes, so set nodes to %u",
                            slots, s->limits.nodes, slots);
    if (try_variants(s, (fw_design){.name = "baseline", .family = FW_BASELINE}, topology, slots) !=
        ADDED)
        return fw_plan_pass_refusal(context, plan);
    const fw_bill *bill = &plan->designs.items[plan->designs.count - 1].bill;
    if (bill->parts[FW_ADAPTER] != (double)s->limits.nodes * s->limits.channels)
        fw_notify(context, NULL,
                  "the baseline's nodes have %.0f adapters in all, and each new design's %.0f; set "
                  "machine.host.channels to compare like nodes",
                  bill->parts[FW_ADAPTER], (double)s->limits.nodes * s->limits.channels);
    uint32_t ports = bill->most_ports;
    if (ports > s->limits.radix)
        fw_notify(context, NULL,
                  "the baseline has a switch with %u cables, which is priced as one of %u ports",
                  ports, s->limits.radix);
    return true;
}

static void add_perfect_network(search *s) {
    fw_plan *plan = s->plan;
    const fw_tree *machine = machine_with(
        s, fw_plan_yaml(s->context, "{kind: switch, nodes: %u}", s->limits.nodes), 0, NULL);
    if (plan->settings.reduction)
        machine = with_reduction(s, machine, plan->settings.reduction);
    plan->perfect = (fw_design){.name = "perfect", .machine = machine};
    if (fw_plan_probe(s->context, plan, machine, NULL, 0))
        return;
    plan->perfect.why_unranked = "error";
    fw_notify(s->context, NULL, "the designs are not compared with a perfect network, as %s",
              plan->scratch.failure.text);
}

/* Checks the machine and the reduction on their own, and finds how many ports a node takes. */
static bool check_machine(search *s) {
    fw_context *context = s->context;
    const fw_tree *reduction = s->plan->settings.reduction;
    const fw_tree *machine =
        machine_with(s, fw_plan_yaml(context, "{kind: switch, nodes: 2}"), 0, NULL);
    if (reduction) {
        if (!fw_plan_probe(context, s->plan, machine, NULL, 0))
            return fw_plan_pass_refusal(context, s->plan);
        if (can_reduce(&context->arena, machine))
            fw_notify(context, NULL,
                      "the machine's own delay of reduction in switches holds for no new design, "
                      "as reduction is given");
        machine = with_reduction(s, with_reduction(s, machine, NULL), reduction);
        if (!can_reduce(&context->arena, machine))
            return fw_refuse_at(context, reduction,
                                "reduction needs the switches' delay, as in {delay: 2 us}");
    }
    const fw_point *point = fw_plan_probe(context, s->plan, machine, NULL, 0);
    if (!point)
        return fw_plan_pass_refusal(context, s->plan);
    s->limits.channels = point->machine.net.adapters * point->machine.net.channels;
    s->plan->calibration = point->settings.machine.calibration;
    if (s->plan->settings.prices.each[FW_REDUCTION] > 0 && !can_reduce(&context->arena, machine))
        fw_notify(context, NULL, "prices.reduction has no effect, as reduction is not given");
    return true;
}

static bool check_planes(const search *s) {
    for (size_t i = 0; i < s->limits.planes.count; i++) {
        uint32_t planes = (uint32_t)((const int64_t *)s->limits.planes.items)[i];
        if (s->limits.channels % planes)
            return fw_refuse_at(
                s->context, fw_tree_get(s->plan->resolved, "planes"),
                "%u planes cannot share a node's adapters evenly, as it has %u; use "
                "a number that divides machine.host.channels",
                planes, s->limits.channels);
    }
    return true;
}

bool fw_plan_design(fw_context *context, fw_plan *plan) {
    search s = {.context = context,
                .plan = plan,
                .limits = {.nodes = (uint32_t)plan->settings.nodes,
                           .radix = (uint32_t)plan->settings.radix,
                           .tapers = plan->settings.tapers,
                           .planes = plan->settings.planes}};
    if (!check_machine(&s) || !check_planes(&s))
        return false;
    FW_SPAN(span, &context->arena, .activity = "pricing the designs",
            .total = (double)count_shapes(&s));
    s.span = span;
    if (!add_designs(&s))
        return false;
    if (!plan->designs.count)
        return fail_for_radix(&s);
    FW_PUSH(&context->arena, s.unbuilt, NULL);
    if (s.unbuilt.items[0])
        fw_notify(context, NULL, "a radix of %u is too small to join %u nodes as: %s",
                  s.limits.radix, s.limits.nodes, fw_join(&context->arena, s.unbuilt.items));
    FW_PUSH(&context->arena, s.unrouted, NULL);
    if (s.unrouted.items[0])
        fw_notify(context, NULL, "planes take no detours, so these are left out: %s",
                  fw_join(&context->arena, s.unrouted.items));
    add_perfect_network(&s);
    if (!plan->settings.baseline)
        return true;
    size_t said = context->notices.count;
    bool is_added = add_baseline(&s);
    for (size_t i = said; i < context->notices.count; i++)
        name_baseline_keys(&context->arena, &context->notices.items[i]);
    if (!is_added)
        name_baseline_keys(&context->arena, &context->failure);
    return is_added;
}
