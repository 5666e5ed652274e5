/* A design's bill of materials, its cost and power, and the check against the plan's limits. */
#include "commands/plan/plan.h"

#include <math.h>
#include <string.h>

/* The rack of each switch. Nodes fill a row of racks in order, and a switch stands with its first
 * node. A switch without nodes stands apart, and gets FW_NONE. */
static const uint32_t *rack_switches(fw_arena *arena, const fw_net *net, uint32_t nodes_per_rack) {
    uint32_t *racks = FW_NEW(arena, uint32_t, net->routers);
    for (uint32_t router = 0; router < net->routers; router++)
        racks[router] = FW_NONE;
    for (uint32_t endpoint = net->endpoints; endpoint--;)
        racks[fw_net_home_of(net, endpoint)] = fw_net_node_of(net, endpoint) / nodes_per_rack;
    return racks;
}

fw_bill fw_count_parts(fw_arena *arena, const fw_net *net, uint32_t nodes_per_rack) {
    const uint32_t *racks = rack_switches(arena, net, nodes_per_rack);
    uint32_t *ports = FW_NEW(arena, uint32_t, net->routers);
    fw_bill bill = {.parts[FW_SWITCH] = net->routers};
    for (uint32_t endpoint = 0; endpoint < net->endpoints; endpoint++)
        if (fw_net_has_endpoint(net, endpoint))
            ports[fw_net_home_of(net, endpoint)] += net->channels;
    for (uint32_t node = 0; node < fw_net_node_count(net); node++) {
        uint32_t adapters = fw_net_working_adapters(net, node);
        bill.parts[FW_NODE] += adapters > 0;
        bill.parts[FW_ADAPTER] += adapters * net->channels;
    }
    bill.parts[FW_SHORT_CABLE] = bill.parts[FW_ADAPTER];
    for (const fw_link *link = net->links; link < net->links + net->first_injection; link++) {
        if (link->type == FW_NONE)
            continue;
        ports[link->from]++;
        /* A cable holds a link each way. */
        if (link->from > link->to)
            continue;
        uint32_t near = FW_MIN(racks[link->from], racks[link->to]);
        uint32_t far = FW_MAX(racks[link->from], racks[link->to]);
        bill.parts[far != FW_NONE && far - near <= 1 ? FW_SHORT_CABLE : FW_LONG_CABLE]++;
        bill.cables++;
    }
    for (uint32_t router = 0; router < net->routers; router++) {
        bill.leaves += racks[router] != FW_NONE;
        bill.most_ports = FW_MAX(bill.most_ports, ports[router]);
    }
    return bill;
}

double fw_bill_total(const fw_bill *bill, const fw_part_list *list) {
    double total = 0;
    for (size_t part = 0; part < FW_PARTS; part++)
        total += bill->parts[part] * list->each[part];
    return total;
}

static bool exceeds(double amount, double limit) {
    return limit != FW_AUTO && amount > limit;
}

const char *fw_broken_limit(const fw_plan *plan, const fw_design *design,
                            const fw_part_list *prices) {
    bool is_over_power = exceeds(design->watts, plan->settings.power.limit);
    if (exceeds(fw_bill_total(&design->bill, prices), plan->settings.budget))
        return is_over_power ? "over-budget-and-power" : "over-budget";
    return is_over_power ? "over-power" : NULL;
}

const char *fw_money_text(fw_arena *arena, double amount) {
    if (amount < 1000)
        return fw_format(arena, "%.4g", amount);
    const char *digits = fw_format(arena, "%.0f", amount);
    fw_text text = {0};
    for (size_t left = strlen(digits); left; left--)
        fw_append(arena, &text, "%c%s", *digits++, left > 1 && left % 3 == 1 ? "," : "");
    return text.items;
}

/* The larger of cost over budget and power over its limit, or 0 if the design keeps both limits. */
static double excess(const fw_plan_settings *s, const fw_design *design) {
    return fmax(exceeds(design->cost, s->budget) ? design->cost / fmax(s->budget, 1e-9) : 0,
                exceeds(design->watts, s->power.limit) ? design->watts / fmax(s->power.limit, 1e-9)
                                                       : 0);
}

bool fw_plan_check_limits(fw_context *context, const fw_plan *plan) {
    fw_arena *arena = &context->arena;
    const fw_plan_settings *s = &plan->settings;
    const fw_design *nearest = plan->designs.items;
    for (const fw_design *d = nearest; d < plan->designs.items + plan->designs.count; d++)
        nearest = excess(s, d) < excess(s, nearest) ? d : nearest;
    if (excess(s, nearest) == 0)
        return true;
    bool is_over_budget = exceeds(nearest->cost, s->budget);
    fw_text text = {0};
    fw_append(arena, &text, "%s: it ", nearest->name);
    if (is_over_budget)
        fw_append(arena, &text, "costs %s, which is %s over the budget of %s",
                  fw_money_text(arena, nearest->cost),
                  fw_money_text(arena, nearest->cost - s->budget), fw_money_text(arena, s->budget));
    if (exceeds(nearest->watts, s->power.limit))
        fw_append(arena, &text, "%sdraws %.6g kW, which is %.6g kW over the power limit of %.6g kW",
                  is_over_budget ? ", and " : "", nearest->watts / 1e3,
                  (nearest->watts - s->power.limit) / 1e3, s->power.limit / 1e3);
    fw_set_failure(context, FW_ERROR, NULL,
                   "no design is within the limits. The nearest is %s. Allow that much, or "
                   "plan for fewer nodes",
                   text.items);
    context->failure.place =
        fw_tree_place(arena, fw_tree_follow(arena, plan->resolved,
                                            is_over_budget ? "budget" : "power.limit", NULL));
    return false;
}
