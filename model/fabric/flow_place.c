/* Putting a flow on its links. Programs send the same messages again and again, so routes are
 * remembered. */
#include "model/fabric/flow.h"

enum { MOST_USES = 64 };

static void remember(fw_flows *all, const fw_flow *flow, fw_habit *habit) {
    const fw_use *uses = all->uses.items;
    for (uint32_t i = flow->first_use; i; i = uses[i].next) {
        fw_use use = uses[i];
        use.from = 0;
        for (uint32_t k = i; uses[i].from && k != uses[i].from; k = uses[k].next)
            use.from++;
        if (habit->uses.count == MOST_USES) {
            habit->uses.count = 0;
            return;
        }
        FW_PUSH(all->arena, habit->uses, use);
    }
}

static void repeat(fw_flows *all, uint32_t index, const fw_habit *habit) {
    uint32_t made[MOST_USES];
    for (size_t i = habit->uses.count; i--;) {
        fw_use use = habit->uses.items[i];
        use.flow = index;
        use.from = use.from ? made[i + use.from] : 0;
        made[i] = fw_flow_add_use(all, use);
        all->resources[use.resource].crowd += use.moving;
    }
}

static fw_flow_pace route(fw_flows *all, uint32_t index) {
    const fw_flow *flow = &all->flows.items[index];
    uint64_t key = fw_hash(fw_mix((uint64_t)flow->source << 32 | flow->destination), flow->bytes);
    fw_habit *habit = &all->habits[key % FW_HABITS];
    if (habit->key == key && habit->uses.count) {
        repeat(all, index, habit);
        return habit->pace;
    }
    habit->uses.count = 0;
    if (fw_flow_route(all, index, &habit->pace) && habit->key == key)
        remember(all, flow, habit);
    habit->key = key;
    return habit->pace;
}

/* Half of its share of the buffers on its way, as those beyond the bottleneck stay empty. */
static double room_of(const fw_flows *all, const fw_flow *flow) {
    const fw_fabric_config *config = &all->config;
    const fw_net *net = config->net;
    const fw_wire *wires = net->wires.items;
    double flits = (double)config->virtual_channels *
                   wires[net->links[fw_net_injection(net, flow->source)].wire].buffer;
    for (const fw_use *u = &all->uses.items[flow->first_use]; u != all->uses.items;
         u = &all->uses.items[u->next])
        if (u->resource < net->first_injection)
            flits += (double)u->share * u->channels * wires[net->links[u->resource].wire].buffer *
                     u->moving / all->resources[u->resource].crowd;
    return flits / 2 * config->flit / config->phit;
}

void fw_flow_place(fw_flows *all, uint32_t index, bool is_new) {
    fw_flow_pace pace = route(all, index);
    fw_flow *flow = &all->flows.items[index];
    flow->tail = pace.tail;
    flow->fastest = pace.fastest;
    flow->hops = pace.hops;
    if (!is_new)
        return;
    all->phits[fw_net_injection(all->config.net, flow->source)] += pace.phits;
    all->phits[fw_net_ejection(all->config.net, flow->destination)] += pace.phits;
    flow->counted = flow->left = flow->phits = pace.phits;
    flow->injected = all->now + pace.injected;
    flow->released = all->now + pace.released;
    flow->soonest = flow->released + flow->tail;
    flow->room = room_of(all, flow);
}
