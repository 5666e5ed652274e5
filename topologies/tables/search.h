/* Breadth-first searches that fill the rows of routing tables, for 64 targets at a time. */
#ifndef FW_TOPOLOGIES_TABLES_SEARCH_H
#define FW_TOPOLOGIES_TABLES_SEARCH_H

#include "topologies/tables/rows.h"

/* Over the routes between routers that have nodes. */
typedef struct {
    bool joins_all; /* every such router reaches all the others in its plane */
    uint32_t most_links, most_turns;
} fw_search_summary;

/* Fills every row that `tables` has, from their `neighbours` and `is_up_down`. */
fw_search_summary fw_fill_rows(fw_arena *arena, const fw_net *net, fw_route_tables *tables);

#endif
