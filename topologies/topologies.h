/* Every topology. */
#ifndef FW_TOPOLOGIES_TOPOLOGIES_H
#define FW_TOPOLOGIES_TOPOLOGIES_H

#include "model/net/topology.h"

extern const fw_topology fw_hypercube, fw_mesh, fw_torus, fw_switch, fw_fat_tree, fw_k_ary_n_tree,
    fw_dragonfly, fw_graph;

/* Each is the start of an fw_topology. The list ends with NULL. */
extern const fw_plugin *const fw_topologies[];

#endif
