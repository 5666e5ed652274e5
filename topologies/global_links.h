/* The links between the groups of a dragonfly or a dragonfly+. A group's global links are numbered
 * from 0, and are dealt to the other groups in turn, for as many whole rounds as fit. */
#ifndef FW_TOPOLOGIES_GLOBAL_LINKS_H
#define FW_TOPOLOGIES_GLOBAL_LINKS_H

#include "topologies/divisor.h"
#include "topologies/topologies.h"

typedef struct {
    uint32_t groups;
    uint32_t each;                 /* links on each router that has any */
    uint32_t rounds;               /* links between two groups */
    fw_divisor by_each, by_others; /* `each`, and `groups` - 1 */
} fw_global_links;

/* Deals the links of groups in which so many `routers` have `each`. `groups` may be FW_AUTO, for
 * the most. Refuses too many groups, and gives a notice of links that are left over. */
bool fw_deal_global_links(fw_context *context, int64_t routers, int64_t each, int64_t groups,
                          fw_global_links *links);

/* Connects the global links of a router of a network whose `group_routers` is set. They take its
 * ports from `first_port` on. In each group, the routers from `first_router` on have such links. */
void fw_connect_global_links(fw_net *net, const fw_global_links *links, uint32_t router,
                             uint32_t first_router, uint32_t first_port);

/* The number, in its own group, of a link to another. */
static inline uint32_t fw_global_link(const fw_global_links *links, uint32_t group, uint32_t other,
                                      uint32_t round) {
    return round * (links->groups - 1) + fw_index_among_others(group, other);
}

/* How many of a router's global links are plugged in. `index` counts the routers that have any. */
static inline uint32_t fw_plugged_global_links(const fw_global_links *links, uint32_t index) {
    uint32_t all = links->rounds * (links->groups - 1);
    return FW_MIN(all - FW_MIN(all, index * links->each), links->each);
}

/* Writes a hop like `model` for each link from that router to another group, and returns their
 * number. The model has the router's first global port. */
static inline uint32_t fw_hops_to_group(const fw_global_links *links, uint32_t group,
                                        uint32_t index, uint32_t other, fw_hop model,
                                        fw_hop hops[FW_MOST_HOPS]) {
    uint32_t others = links->groups - 1;
    uint32_t end = fw_plugged_global_links(links, index);
    uint32_t count = 0;
    uint32_t wanted = fw_index_among_others(group, other);
    uint32_t first = fw_remainder(index * links->each, links->by_others);
    for (uint32_t link = wanted - first + (wanted < first ? others : 0);
         link < end && count < FW_MOST_HOPS; link += others) {
        hops[count] = model;
        hops[count++].port += link;
    }
    return count;
}

#endif
