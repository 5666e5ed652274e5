/* Dealing and connecting the links between groups (global_links.h). */
#include "topologies/global_links.h"

#include <inttypes.h>

bool fw_deal_global_links(fw_context *context, int64_t routers, int64_t each, int64_t groups,
                          fw_global_links *links) {
    int64_t all = routers * each;
    groups = groups == FW_AUTO ? all + 1 : groups;
    if (groups > all + 1)
        return fw_refuse(context, "machine.topology.groups",
                         "each group needs a link to every other, and has %" PRId64
                         " global links; use at most %" PRId64 " groups, or more global_links",
                         all, all + 1);
    *links = (fw_global_links){.groups = (uint32_t)groups,
                               .each = (uint32_t)each,
                               .rounds = (uint32_t)(groups > 1 ? all / (groups - 1) : 0),
                               .by_each = fw_divisor_of((uint32_t)each),
                               .by_others = fw_divisor_of((uint32_t)groups - 1)};
    if (links->rounds * (groups - 1) < all)
        fw_notify(context, "machine.topology.global_links",
                  "%" PRId64 " of each group's %" PRId64
                  " global links are left unplugged, so that all pairs of groups have as many",
                  all - links->rounds * (groups - 1), all);
    return true;
}

void fw_connect_global_links(fw_net *net, const fw_global_links *links, uint32_t router,
                             uint32_t first_router, uint32_t first_port) {
    uint32_t group = router / net->group_routers;
    uint32_t index = router % net->group_routers - first_router;
    for (uint32_t port = 0; port < fw_plugged_global_links(links, index); port++) {
        uint32_t link = index * links->each + port;
        uint32_t far_group = link % (links->groups - 1);
        far_group += far_group >= group;
        uint32_t far_link = fw_global_link(links, far_group, group, link / (links->groups - 1));
        fw_net_connect(net, router, first_port + port,
                       far_group * net->group_routers + first_router + far_link / links->each,
                       FW_LINK_GLOBAL);
    }
}
