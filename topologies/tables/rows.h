/* The tables behind `shortest-path` and `up-down`, which search.c fills and balance.c tunes. */
#ifndef FW_TOPOLOGIES_TABLES_ROWS_H
#define FW_TOPOLOGIES_TABLES_ROWS_H

#include "model/net/topology.h"

enum { FW_UNREACHED = UINT16_MAX, FW_DESCENDING = 1 };

/* The entry for one router and one target. A packet's state is twice its class of virtual channels,
 * plus FW_DESCENDING if its last hop was down. */
typedef struct {
    uint16_t cost[2]; /* by FW_DESCENDING: links to go (up-down), or fewest turns (shortest-path) */
    uint16_t links;   /* on a shortest path */
} fw_table_entry;

typedef struct {
    bool is_up_down;
    /* By link: twice the router that it leads to, plus FW_DESCENDING if it leads down. A port with
     * nothing plugged in leads to its own router, and so is on no route. */
    uint16_t *neighbours;
    fw_table_entry **rows; /* by target; NULL for a router without nodes */
    uint32_t classes;      /* of virtual channels */
    /* A packet may take any shortest path whose turns fit the classes, and not only those with the
     * fewest. */
    bool spends_classes;
    /* By target and router, or NULL: a bit for each of the first 32 ports on a shortest path, which
     * is set if packets avoid it where they can. */
    uint32_t **avoided;
} fw_route_tables;

/* The most turns that a packet in `state` may yet make, at a router with this entry. */
static inline uint32_t fw_turns_left(const fw_route_tables *tables, fw_table_entry here,
                                     uint32_t state) {
    uint32_t fewest = state & FW_DESCENDING ? here.cost[1] : here.cost[0];
    return tables->spends_classes && tables->classes > state / 2 + fewest
               ? tables->classes - 1 - state / 2
               : fewest;
}

/* The state of a packet after a hop, which is `down` or not. */
static inline uint32_t fw_state_after(uint32_t state, uint32_t down) {
    return state + (down ^ (state & FW_DESCENDING));
}

/* Whether tables that have not been balanced offer `hop->port`. If so, fills in the rest of it. */
bool fw_tables_allow(const fw_net *net, const fw_position *at, fw_hop *hop);

/* Evens out the loads that uniform traffic puts on the links under `shortest-path`, with at most
 * the network's `class_limit` classes, or the fewest if that is more. `tables` are the network's.
 * In a tree no shortest path turns. */
void fw_balance_routes(fw_arena *arena, fw_net *net, fw_route_tables *tables, bool is_tree);
/* A hash of all that balancing reads besides the wiring. */
uint64_t fw_hash_link_rates(const fw_net *net);

#endif
