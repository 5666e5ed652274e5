/* Tables alone crowd the links near the root of their ranking, so after a fault they carry only the
 * packets that meet it. Those move to virtual channels of their own and never come back, which
 * keeps two safe routings safe together. */
#include "topologies/tables.h"

enum { BYPASSING = 1 };

typedef struct {
    const fw_routing *own, *tables;
    fw_net plain, tabled; /* the network as each of them sees it */
} bypass;

static uint32_t route(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const bypass *b = net->tables;
    uint32_t reserved = FW_MIN(b->tabled.channel_classes, at.virtual_channels);
    uint32_t others = at.virtual_channels - reserved;
    bool bypassing = at.state & BYPASSING;
    at.state /= 2;
    at.virtual_channels = FW_MAX(others, 1);
    uint32_t offered = bypassing ? 0 : b->own->route(&b->plain, at, hops);
    uint32_t count = 0;
    for (uint32_t i = 0; i < offered; i++) {
        hops[i].state *= 2;
        if (net->links[net->first_port[at.router] + hops[i].port].wire != FW_NONE)
            hops[count++] = hops[i];
    }
    if (count)
        return count;
    at.state = bypassing ? at.state : 0;
    at.virtual_channels = reserved;
    count = b->tables->route(&b->tabled, at, hops);
    for (uint32_t i = 0; i < count; i++) {
        hops[i].virtual_channels <<= others;
        hops[i].state = 2 * hops[i].state + BYPASSING;
    }
    return count;
}

const fw_routing *fw_bypass(fw_arena *arena, const fw_routing *own, const fw_net *plain,
                            const fw_routing *tables, fw_net *net) {
    bypass *b = FW_NEW(arena, bypass, 1);
    *b = (bypass){own, tables, *plain, *net};
    net->tables = b;
    net->diameter = FW_MAX(net->diameter, plain->diameter);
    net->channel_classes += plain->channel_classes;
    fw_routing *both = FW_NEW(arena, fw_routing, 1);
    *both = (fw_routing){{fw_format(arena, "%s+%s", own->about.name, tables->about.name)},
                         route,
                         .adaptive = own->adaptive,
                         .prepare = tables->prepare};
    return both;
}
