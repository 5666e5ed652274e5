/* The selection function. A routing (model/net/topology.h) gives a head its candidate hops, and
 * these functions choose among them, and decide on the detours of Valiant's routing and of UGAL.
 * They know loads only through the head's gauge, so they serve every engine. docs/timing.md
 * specifies them. */
#ifndef FW_FABRIC_SELECTION_H
#define FW_FABRIC_SELECTION_H

#include "model/fabric/fabric.h"

static inline int64_t fw_threshold_of(const fw_fabric_config *config, uint32_t link) {
    const fw_net *net = config->net;
    return config->detour_threshold[net->link_types.items[net->links[link].type].link_class];
}

/* Whether two routers are one place to a packet that considers a detour. For UGAL a group always
 * is: a way by the source's own group would leave it on the very link that is to be avoided. */
static inline bool fw_is_one_place(const fw_fabric_config *config, uint32_t a, uint32_t b) {
    return fw_is_ugal(config->routing) ? fw_net_same_group(config->net, a, b)
                                       : fw_net_ends_detour(config->net, a, b);
}

/* Whether `router.local_detours` is set and applies to this routing and network. */
static inline bool fw_has_local_detours(const fw_fabric_config *config) {
    return config->router.local_detours && fw_is_ugal(config->routing) &&
           config->net->detours_to_groups;
}

/* Whether a packet that makes no detour yet would make one within its router's group. */
static inline bool fw_detours_locally(const fw_fabric_config *config, const fw_position *at) {
    return fw_has_local_detours(config) && fw_net_same_group(config->net, at->router, at->target);
}

/* Whether a packet draws intermediate routers at all. */
static inline bool fw_may_detour(const fw_fabric_config *config, const fw_position *at) {
    if (fw_detours_locally(config, at))
        return at->router != at->target;
    return config->router.always_detour || !fw_is_one_place(config, at->router, at->target);
}

/* The intermediate router of a drawn place: one of the group's routers for a local detour, and
 * otherwise one of all endpoints. FW_NONE if it has failed or would make no detour. */
uint32_t fw_intermediate_at(const fw_fabric_config *config, const fw_position *at, uint32_t place);

/* The index of a random candidate, drawn for the packet or hashed for its flow. */
static inline uint32_t fw_pick_at_random(const fw_routing *routing, const fw_head *head,
                                         uint32_t count) {
    if (routing->hashes_flows)
        return fw_flow_hash(head->seed, head->source, head->at.destination, head->at.router, count);
    return fw_head_draw(head, head->hops, count);
}

/* The index of a random candidate or, under an adaptive routing, of the least loaded from a random
 * one on. A routing that prefers its first starts there, and leaves it only for one that is better
 * by a threshold. `load` is the head's own gauge; an engine passes it to have it inlined. */
static inline __attribute__((always_inline)) uint32_t
fw_pick_alike(const fw_fabric_config *config, const fw_head *head, const fw_hop *hops,
              uint32_t count, fw_load_gauge *load) {
    const fw_routing *routing = config->routing;
    if (count <= 1)
        return 0;
    uint32_t first = routing->prefers_first ? 0 : fw_pick_at_random(routing, head, count);
    if (!routing->adaptive)
        return first;
    uint32_t first_link = head->net->first_port[head->at.router];
    uint32_t best = first;
    int64_t least = load(head, first_link + hops[first].port, FW_WHOLE_LINK);
    if (routing->prefers_first)
        least -= fw_threshold_of(config, first_link + hops[first].port);
    for (uint32_t i = 1; i < count && least > 0; i++) {
        uint32_t index = first + i < count ? first + i : first + i - count;
        int64_t other = load(head, first_link + hops[index].port, FW_WHOLE_LINK);
        if (other < least) {
            least = other;
            best = index;
        }
    }
    return best;
}

/* Whether fw_pick_alike is all that a routing needs. */
static inline bool fw_hops_are_alike(const fw_routing *routing) {
    return !routing->select && !routing->misroutes;
}

/* The index of the candidate that a head takes, under any routing. */
uint32_t fw_pick_hop(const fw_fabric_config *config, const fw_head *head, const fw_hop *hops,
                     uint32_t count);

/* Returns the number of links on a head's way by `intermediate`, or on its direct way if that is
 * FW_NONE, as UGAL counts them. `first` receives the hop that it would take now. */
uint32_t fw_measure_way(const fw_fabric_config *config, const fw_head *head, uint32_t intermediate,
                        fw_hop *first);

/* Brings the position of a head, whose target is its destination's router, onto the right leg of
 * its route. A detour may begin or end here. `intermediate` is the packet's own, and is FW_NONE
 * while it makes no detour. */
void fw_choose_leg(const fw_fabric_config *config, fw_head *head, uint32_t *intermediate);

/* A message's first packet, on its way through an idle network. */
typedef struct {
    fw_head head;
    uint32_t end; /* the destination's router */
    uint32_t link,
        virtual_channels; /* the last that it crossed, and a mask of those it could take */
    bool had_choice;      /* another packet may have taken another link */
} fw_idle_walk;

/* With FW_NONE for the message's number there is no detour. */
fw_idle_walk fw_start_walk(const fw_fabric_config *config, uint32_t source, uint32_t destination,
                           uint32_t message);
/* Crosses the next link between routers, or returns false at the end. */
bool fw_walk_on(const fw_fabric_config *config, fw_idle_walk *walk);

#endif
