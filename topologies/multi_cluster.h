/* Clusters joined by their gateways. The topology wires only the network between those, whose node
 * and router i stand for the gateway of cluster i; the study assembles the clusters themselves. */
#ifndef FW_TOPOLOGIES_MULTI_CLUSTER_H
#define FW_TOPOLOGIES_MULTI_CLUSTER_H

#include "model/net/topology.h"

typedef struct {
    fw_list clusters;
} fw_multi_cluster_params;

extern const fw_topology fw_multi_cluster;

#endif
