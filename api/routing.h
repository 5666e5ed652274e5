/* What the files that adapt a user's routing share. routing.c adds it to topologies, view.c shows
 * it the network, route.c takes candidates from its `route`, and packet.c takes its choices. */
#ifndef FW_API_ROUTING_H
#define FW_API_ROUTING_H

#include "api/handle.h"

/* A flitwise_routing is kept as the scheme that equals it. */
typedef struct {
    fw_routing routing;
    flitwise_scheme scheme;
    uint32_t channel_classes; /* zero if they are as many as the hops name */
} fw_added_routing;

/* What the user's functions are shown of one machine. It is the network's `routing_state`. */
typedef struct {
    fw_routing_state state;
    const fw_added_routing *added;
    const fw_fabric_config *fabric;
    flitwise_position common; /* the fields that are the same at every router */
    uint32_t *neighbours;     /* each router's list starts at the index of its first port */
    uint32_t *neighbour_counts;
    uint32_t *port_routers;  /* by link */
    bool *has_working_nodes; /* by router */
    /* By router: NULL until the user asks for a distance from it. Those that `route` asks for move
     * to the network's `tables`. */
    uint16_t **distances;
    uint32_t *queue; /* for finding those */
    bool is_out_of_memory;
    char failure[400];
} fw_routing_view;

static inline fw_routing_view *fw_view_of(const fw_net *net) {
    return (fw_routing_view *)net->routing_state;
}

static inline flitwise_position fw_public_position(const fw_net *net, const fw_position *at) {
    const fw_routing_view *view = fw_view_of(net);
    flitwise_position position = view->common;
    position.router = at->router;
    position.target = at->target;
    position.state = at->state;
    position.neighbours = view->neighbours + net->first_port[at->router];
    position.neighbour_count = view->neighbour_counts[at->router];
    return position;
}

static inline bool fw_is_listed(const uint32_t *routers, uint32_t count, uint32_t router) {
    while (count && routers[count - 1] != router)
        count--;
    return count;
}

/* Voids the run for what the user's code did at a router, unless it is void already. The engines
 * cannot stop, so they go on with the usual choices, and the user's are no longer asked for. */
void fw_fail_routing(fw_routing_view *view, uint32_t router, const char *format, ...)
    FW_PRINTF(3, 4);

/* The members of fw_routing of the same names. */
fw_routing_state *fw_added_start(fw_arena *arena, const fw_routing *self, const void *params,
                                 const fw_machine *machine);
bool fw_added_prepare(fw_context *context, const fw_routing *self, fw_net *net);
uint64_t fw_added_tables_key(const fw_net *net);
uint32_t fw_added_route(const fw_net *net, fw_position at, fw_hop hops[FW_MOST_HOPS]);
uint32_t fw_added_intermediate(const fw_head *head);
uint32_t fw_added_select(const fw_head *head, const fw_hop *hops, uint32_t count);

#endif
