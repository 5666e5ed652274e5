/* Fault-tolerant routing that combines a topology's own routing with tables, so that packets keep
 * their usual routes wherever they can. */
#include "topologies/tables/rows.h"
#include "topologies/tables/tables.h"

enum { BYPASSING = 1 };

typedef struct {
    const fw_routing *own, *tables;
    fw_net plain, tabled; /* the network as `own` sees it, and as `tables` does */
} routing_pair;

/* A packet that meets a fault moves to separate virtual channels until the end of its leg. So two
 * routings that are each free of deadlock stay so together. */
static uint32_t bypass(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const routing_pair *p = net->tables;
    uint32_t classes = p->tabled.channel_classes;
    uint32_t others = at.virtual_channels - classes;
    bool bypassing = at.state & BYPASSING;
    uint32_t state = at.state / 2;
    uint32_t offered =
        bypassing ? 0
                  : p->own->route(&p->plain, FW_POSITION_WITH(at, at.router, state, others), hops);
    uint32_t count = 0;
    for (uint32_t i = 0; i < offered; i++) {
        hops[i].state *= 2;
        if (net->links[net->first_port[at.router] + hops[i].port].type != FW_NONE)
            hops[count++] = hops[i];
    }
    if (count)
        return count;
    count = p->tables->route(&p->tabled,
                             FW_POSITION_WITH(at, at.router, bypassing ? state : 0, classes), hops);
    for (uint32_t i = 0; i < count; i++) {
        hops[i].virtual_channels <<= others;
        hops[i].state = 2 * hops[i].state + BYPASSING;
    }
    return count;
}

/* Offers the tables' hops that the topology's routing would also take, or all of them if there is
 * none. A subset of a deadlock-free routing's hops is free of deadlock too. Hops are offered in the
 * order of their ports, and a preferred one that is out of that order is left out. */
static uint32_t prefer(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]) {
    const routing_pair *p = net->tables;
    uint32_t preferred =
        p->own->route(&p->plain, FW_POSITION_WITH(at, at.router, 0, at.virtual_channels), hops);
    uint32_t count = 0;
    for (uint32_t i = 0, lowest = 0; i < preferred; i++) {
        if (hops[i].port < lowest)
            continue;
        lowest = hops[i].port + 1;
        hops[count].port = hops[i].port;
        count += fw_tables_allow(&p->tabled, &at, &hops[count]);
    }
    return count ? count : p->tables->route(&p->tabled, at, hops);
}

const fw_routing *fw_with_tables(fw_arena *arena, const fw_routing *own, const fw_net *plain,
                                 const fw_routing *tables, bool bypasses, fw_net *net) {
    routing_pair *p = FW_NEW(arena, routing_pair, 1);
    *p = (routing_pair){.own = own, .tables = tables, .plain = *plain, .tabled = *net};
    net->tables = p;
    if (bypasses)
        net->channel_classes += plain->channel_classes;
    else
        net->last_leg_classes = 0;
    fw_routing *both = FW_NEW(arena, fw_routing, 1);
    *both = (fw_routing){.about = own->about,
                         .route = bypasses ? bypass : prefer,
                         .adaptive = own->adaptive,
                         .prefers_first = own->prefers_first,
                         .by_node = own->by_node,
                         .orders_channels = !bypasses || own->orders_channels,
                         .further_classes = bypasses ? own->further_classes : 0,
                         .prepare = tables->prepare};
    return both;
}
