/* Routings from tables, for any network: one read from a file, or one with faults. Their `prepare`
 * also sets the network's diameter, and refuses it if some nodes cannot reach others. */
#ifndef FW_TOPOLOGIES_TABLES_H
#define FW_TOPOLOGIES_TABLES_H

#include "model/net/topology.h"

enum { FW_MOST_TABLE_ROUTERS = 16384 };

extern const fw_routing fw_shortest_path, fw_up_down;

/* A routing that follows `own` until a packet meets a fault, and `tables` from there on. `net` has
 * nodes on every router and is prepared for the tables; `plain` is a copy from before that. `own`
 * has no detours or optional hops. */
const fw_routing *fw_bypass(fw_arena *arena, const fw_routing *own, const fw_net *plain,
                            const fw_routing *tables, fw_net *net);

#endif
