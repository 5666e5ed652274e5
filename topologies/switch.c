/* The `switch` topology: every node is attached to one crossbar. */
#include "topologies/schemes.h"
#include "topologies/topologies.h"

typedef struct {
    int64_t nodes;
} switch_params;

static const fw_param rows[] = {
    {FW_KEY(switch_params, nodes, COUNT, NULL), .min = 1, .max = FW_MOST_NODES,
     .help = "The number of nodes on the switch."},
    {0},
};

static bool build(fw_context *context, const void *params, fw_net *net) {
    if (!fw_net_init(context, net, (double)((const switch_params *)params)->nodes, 1, 0))
        return false;
    for (uint32_t node = 0; node < fw_net_node_count(net); node++)
        fw_net_attach(net, node, 0);
    return true;
}

/* Every packet starts at its target router, so none is ever routed. */
static const fw_routing direct = {
    .about = {.name = "direct", .summary = "Packets go straight through the one switch."},
};

const fw_topology fw_switch = {
    .about = {.name = "switch",
              .summary = "A cluster on one crossbar.",
              .params = {.rows = rows, .size = sizeof(switch_params)}},
    .routings = (const fw_routing *const[]){&direct, &fw_minimal_adaptive, FW_COMMON_SCHEMES, NULL},
    .build = build,
};
