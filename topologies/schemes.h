/* The routings that every topology has. Each is a scheme that is built on the topology's minimal
 * routing: it chooses among that routing's hops by load or by a hash, or sends a packet along it
 * twice, first to an intermediate router and then on. Each leg has its own classes of virtual
 * channels, above those of the leg before, so the whole is free of deadlock if the minimal routing
 * is. */
#ifndef FW_TOPOLOGIES_SCHEMES_H
#define FW_TOPOLOGIES_SCHEMES_H

#include "model/net/topology.h"

extern const fw_routing fw_minimal_adaptive, fw_ecmp, fw_valiant, fw_ugal, fw_ugal_global,
    fw_progressive;

/* For a topology's list of routings. */
#define FW_COMMON_SCHEMES &fw_ecmp, &fw_valiant, &fw_ugal, &fw_ugal_global, &fw_progressive

/* The routing that gives the hops of each leg of `routing`. It may be `routing` itself. */
const fw_routing *fw_leg_routing(const fw_topology *topology, const fw_routing *routing);

/* The classes of virtual channels that each leg of a routing can have, out of `channels`. */
uint32_t fw_classes_for_a_leg(const fw_routing *routing, uint32_t channels);
/* The classes that a routing needs, if each leg needs `each`. */
uint32_t fw_classes_for_all_legs(const fw_routing *routing, uint32_t each);

/* Returns the routing that packets follow, and sets the network's `legs` and `channel_classes`.
 * The network has been prepared for `leg`, which is what became of fw_leg_routing. */
const fw_routing *fw_join_legs(fw_arena *arena, const fw_routing *routing, const fw_routing *leg,
                               fw_net *net);

#endif
