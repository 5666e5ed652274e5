/* Dealing a network's routers and nodes to partitions (model/fabric/partitions.h). */
#ifndef FW_FABRIC_FLIT_CUT_H
#define FW_FABRIC_FLIT_CUT_H

#include "model/fabric/partitions.h"

typedef struct {
    uint32_t count;
    uint8_t *of_router, *of_node;
    fw_time lookahead;
} fw_cut;

/* NULL if the fabric cannot be cut, or would gain nothing. */
const fw_cut *fw_cut_fabric(fw_arena *arena, const fw_fabric_config *config,
                            fw_threading threading);

static inline uint32_t fw_partition_sending(const fw_cut *cut, const fw_net *net, uint32_t link) {
    uint32_t from = net->links[link].from;
    return link >= net->first_injection && link < net->first_ejection
               ? cut->of_node[fw_net_node_of(net, from)]
               : cut->of_router[from];
}

static inline uint32_t fw_partition_receiving(const fw_cut *cut, const fw_net *net, uint32_t link) {
    uint32_t to = net->links[link].to;
    return link >= net->first_ejection ? cut->of_node[fw_net_node_of(net, to)] : cut->of_router[to];
}

#endif
