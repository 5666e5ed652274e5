/* Choices between a direct way and a longer one (selection.h). UGAL is from Singh, "Load-Balanced
 * Routing in Interconnection Networks", and its second decision from Jiang, Kim and Dally,
 * "Indirect Adaptive Routing on Large Scale Interconnection Networks". */
#include "model/fabric/selection.h"

static uint32_t link_of(const fw_head *head, fw_hop hop) {
    return head->net->first_port[head->at.router] + hop.port;
}

/* Misroutes are listed last. Returns the number of the other candidates. */
static uint32_t count_minimal(const fw_hop *hops, uint32_t count) {
    while (count > 1 && hops[count - 1].misroute)
        count--;
    return count;
}

uint32_t fw_pick_hop(const fw_fabric_config *config, const fw_head *head, const fw_hop *hops,
                     uint32_t count) {
    if (config->routing->select)
        return config->routing->select(head, hops, count);
    uint32_t minimal = count_minimal(hops, count);
    uint32_t best = fw_pick_alike(config, head, hops, minimal, head->load);
    if (minimal == count)
        return best;
    uint32_t direct = link_of(head, hops[best]);
    int64_t excess = head->load(head, direct, FW_WHOLE_LINK) - fw_threshold_of(config, direct);
    if (excess <= 0)
        return best;
    uint32_t other =
        minimal + fw_pick_alike(config, head, hops + minimal, count - minimal, head->load);
    return excess > 2 * head->load(head, link_of(head, hops[other]), FW_WHOLE_LINK) ? other : best;
}

/* Puts a head onto its last leg if it is at the end of its detour, and says whether it was. */
static bool end_detour(fw_head *head, uint32_t destination_router) {
    if (!fw_ends_detour(head->net, &head->at))
        return false;
    head->at.target = destination_router;
    head->at.state = 0;
    head->at.detouring = head->at.is_local = false;
    return true;
}

static void take_hop(fw_head *head, fw_hop hop, uint32_t destination_router) {
    head->at.router = head->net->links[link_of(head, hop)].to;
    head->at.state = hop.state;
    head->hops++;
    end_detour(head, destination_router);
}

static fw_hop next_hop(const fw_fabric_config *config, const fw_head *head) {
    fw_hop hops[FW_MOST_HOPS];
    uint32_t count = config->routing->route(head->net, head->at, hops);
    return hops[fw_pick_hop(config, head, hops, count)];
}

/* Turns a head towards an intermediate router. */
static void aim_at(fw_head *head, uint32_t intermediate) {
    const fw_net *net = head->net;
    head->at.target = intermediate;
    head->at.detouring = true;
    head->at.is_local = net->detours_to_groups &&
                        fw_net_same_group(net, intermediate, fw_net_router_of(net, head->source));
}

/* One of the two ways that UGAL compares. */
typedef struct {
    fw_head head;
    fw_hop hop; /* its first */
    uint32_t link;
    int64_t load;   /* of that link or, for global UGAL, of all its links */
    int64_t length; /* in links */
} way;

static way start_way(const fw_fabric_config *config, const fw_head *head, uint32_t intermediate) {
    way w = {.head = *head};
    if (intermediate != FW_NONE) {
        aim_at(&w.head, intermediate);
        w.head.at.state = 0;
    }
    w.hop = next_hop(config, &w.head);
    w.link = link_of(head, w.hop);
    w.load = head->load(head, w.link, FW_WHOLE_LINK);
    return w;
}

/* A router that sees only its own loads measures the way along each router's first candidate. */
static void finish_way(const fw_fabric_config *config, way *w, uint32_t destination_router) {
    fw_head *head = &w->head;
    fw_hop hops[FW_MOST_HOPS];
    for (hops[0] = w->hop;;) {
        take_hop(head, hops[0], destination_router);
        w->length++;
        if (head->at.router == head->at.target)
            return;
        if (config->routing->detour == FW_DETOUR_IF_PATH_BUSY) {
            hops[0] = next_hop(config, head);
            w->load += head->load(head, link_of(head, hops[0]), FW_WHOLE_LINK);
        } else {
            config->routing->route(head->net, head->at, hops);
        }
    }
}

uint32_t fw_measure_way(const fw_fabric_config *config, const fw_head *head, uint32_t intermediate,
                        fw_hop *first) {
    way w = start_way(config, head, intermediate);
    finish_way(config, &w, head->at.target);
    *first = w.hop;
    return (uint32_t)w.length;
}

/* By how many flits the detour is better than the direct way. */
static double advantage(const fw_fabric_config *config, const way *direct, const way *detour) {
    if (config->routing->detour == FW_DETOUR_IF_PATH_BUSY)
        return (double)(direct->load - detour->load);
    return (double)direct->load - (double)(detour->load * detour->length) / (double)direct->length;
}

uint32_t fw_intermediate_at(const fw_fabric_config *config, const fw_position *at, uint32_t place) {
    const fw_net *net = config->net;
    if (fw_detours_locally(config, at)) {
        uint32_t router = at->router - at->router % net->group_routers + place;
        return router != at->router && router < net->routers && net->has_nodes[router] ? router
                                                                                       : FW_NONE;
    }
    uint32_t endpoint = fw_net_drawn_endpoint(net, place);
    uint32_t router = fw_net_router_of(net, endpoint);
    return fw_net_endpoint_works(net, endpoint) && !fw_is_one_place(config, at->router, router)
               ? router
               : FW_NONE;
}

static uint32_t draw_intermediate(const fw_fabric_config *config, const fw_head *head,
                                  uint32_t candidate) {
    uint32_t places =
        fw_detours_locally(config, &head->at) ? head->net->group_routers : head->net->endpoints;
    uint32_t place = fw_head_draw(head, fw_detour_draw(head->hops, candidate), places);
    return fw_intermediate_at(config, &head->at, place);
}

static uint32_t ugal(const fw_fabric_config *config, const fw_head *head) {
    way direct = start_way(config, head, FW_NONE);
    double best = (double)fw_threshold_of(config, direct.link);
    if (config->routing->detour == FW_DETOUR_IF_BUSY && (double)direct.load <= best)
        return FW_NONE;
    finish_way(config, &direct, head->at.target);
    uint32_t chosen = FW_NONE;
    int64_t wanted = FW_MAX(config->router.detour_candidates, 1);
    for (uint32_t i = 0, end = FW_DRAWS_A_CANDIDATE * (uint32_t)wanted; i < end && wanted; i++) {
        uint32_t intermediate = draw_intermediate(config, head, i);
        if (intermediate == FW_NONE)
            continue;
        way detour = start_way(config, head, intermediate);
        /* It would wait in the very queue that it is meant to avoid. */
        if (detour.link == direct.link)
            continue;
        wanted--;
        finish_way(config, &detour, head->at.target);
        double gain = advantage(config, &direct, &detour);
        if (gain > best) {
            best = gain;
            chosen = intermediate;
        }
    }
    return chosen;
}

static uint32_t choose_intermediate(const fw_fabric_config *config, const fw_head *head) {
    const fw_net *net = head->net;
    const fw_position *at = &head->at;
    if (config->routing->detour == FW_OWN_DETOUR) {
        uint32_t router = config->routing->intermediate(head);
        return router == FW_NONE || fw_net_ends_detour(net, at->router, router) ? FW_NONE : router;
    }
    if (!fw_may_detour(config, at))
        return FW_NONE;
    if (config->routing->detour == FW_ALWAYS_DETOUR)
        return draw_intermediate(config, head, 0);
    return at->router == at->target ? FW_NONE : ugal(config, head);
}

static bool decides_here(const fw_fabric_config *config, const fw_head *head) {
    const fw_net *net = head->net;
    if (head->hops != 1 || !config->routing->progressive)
        return head->hops == 0;
    return net->has_nodes[head->at.router] &&
           (net->group_routers == 1 ||
            fw_net_same_group(net, head->at.router, fw_net_router_of(net, head->source)));
}

void fw_choose_leg(const fw_fabric_config *config, fw_head *head, uint32_t *intermediate) {
    fw_position *at = &head->at;
    if (*intermediate == FW_NONE) {
        *intermediate = decides_here(config, head) ? choose_intermediate(config, head) : FW_NONE;
        at->undecided =
            fw_detours_by_load(config->routing) && head->hops == 0 && *intermediate == FW_NONE;
        at->state = *intermediate == FW_NONE ? at->state : 0;
    }
    if (*intermediate == FW_NONE)
        return;
    uint32_t destination_router = at->target;
    aim_at(head, *intermediate);
    if (end_detour(head, destination_router))
        *intermediate = FW_NONE;
}

static int64_t no_load(const fw_head *head, uint32_t link, uint32_t channels) {
    (void)head, (void)link, (void)channels;
    return 0;
}

fw_idle_walk fw_start_walk(const fw_fabric_config *config, uint32_t source, uint32_t destination,
                           uint32_t message) {
    const fw_net *net = config->net;
    uint32_t end = fw_net_router_of(net, destination);
    fw_idle_walk walk = {.head = {.net = net,
                                  .at = {.router = fw_net_router_of(net, source),
                                         .target = end,
                                         .virtual_channels = fw_routed_channels(config),
                                         .destination = destination},
                                  .seed = config->seed,
                                  .source = source,
                                  .message = message,
                                  .load = no_load},
                         .end = end};
    if (message != FW_NONE && config->routing->detour)
        fw_choose_leg(config, &walk.head, &(uint32_t){FW_NONE});
    return walk;
}

bool fw_walk_on(const fw_fabric_config *config, fw_idle_walk *walk) {
    fw_head *head = &walk->head;
    if (head->at.router == head->at.target)
        return false;
    fw_hop hops[FW_MOST_HOPS];
    uint32_t count = config->routing->route(head->net, head->at, hops);
    fw_hop hop = hops[count > 1 ? fw_pick_hop(config, head, hops, count) : 0];
    walk->link = link_of(head, hop);
    walk->virtual_channels = 0;
    for (uint32_t i = 0; i < count; i++)
        if (hops[i].port == hop.port)
            walk->virtual_channels |= hops[i].virtual_channels;
        else
            walk->had_choice |= !hops[i].misroute && !config->routing->prefers_first &&
                                !config->routing->hashes_flows;
    take_hop(head, hop, walk->end);
    return true;
}

void fw_draw_path(fw_arena *arena, const fw_fabric_config *config, uint32_t source,
                  uint32_t destination, uint32_t message, fw_path *path) {
    fw_idle_walk walk = fw_start_walk(config, source, destination, message);
    for (path->count = 0; fw_walk_on(config, &walk);)
        FW_PUSH(arena, *path, walk.head.at.router);
}
