/* Keeps graphs and routing tables from one point of a study to the next. The first network's are
 * always kept, and others while they fit a budget. Nothing is ever dropped, so a network that was
 * left out once is left out again, and threads that meet it write nothing. */
#include "machine/network_cache.h"

#include <string.h>

/* Some hundreds of megabytes each. A graph keeps what its reader has allocated. */
#define MOST_ENTRIES 5e7
#define MOST_LINKS 2e6

typedef struct fw_kept_graph {
    fw_context context; /* owns the network, and has the notices */
    const fw_topology *topology;
    const void *params; /* they do not last */
    fw_net net;
} kept_graph;

typedef struct fw_kept_tables {
    fw_context context; /* owns the tables */
    const fw_routing *routing;
    fw_net net; /* as `prepare` left it; its other pointers do not last */
} kept_tables;

uint64_t fw_wiring_key(const fw_net *net) {
    uint64_t hash = fw_pair_key(net->routers, net->endpoints);
    /* The terms of a sum do not wait for each other. */
    for (uint32_t i = 0; i < net->link_count; i++)
        hash += fw_mix(fw_pair_key(net->links[i].from, net->links[i].to) + i * FW_GOLDEN);
    for (uint32_t router = 0; router < net->routers; router++)
        hash =
            fw_hash(hash, fw_pair_key(net->first_port[router], fw_net_router_works(net, router)));
    for (uint32_t endpoint = 0; net->lost_endpoints && endpoint < net->endpoints; endpoint++)
        hash = fw_hash(hash,
                       fw_pair_key(fw_net_home_of(net, endpoint), net->lost_endpoints[endpoint]));
    return hash;
}

static uint64_t tables_key(const fw_routing *routing, const fw_net *net) {
    uint64_t hash = fw_hash(fw_wiring_key(net), fw_text_key(routing->about.name));
    return fw_hash(hash, fw_hash(net->class_limit, routing->tables_key(net)));
}

static void free_context(void *context) {
    fw_arena_free(&((fw_context *)context)->arena);
}

/* Does some work in the context `kept`, which then lasts as long as the cache. If the work fails,
 * `context` takes the failure. */
static bool make_lasting(fw_context *context, fw_network_cache *cache, fw_context *kept,
                         bool (*work)(fw_context *, void *), void *argument) {
    *kept = fw_scratch_context(&context->arena);
    fw_close_with(cache->arena, free_context, kept);
    if (fw_protect(kept, work, argument))
        return true;
    fw_set_failure(context, kept->status, fw_copy_text(&context->arena, kept->failure.key), "%s",
                   kept->failure.text);
    context->failure.place = fw_copy_text(&context->arena, kept->failure.place);
    free_context(kept);
    return false;
}

static bool build(fw_context *context, void *argument) {
    kept_graph *kept = argument;
    return kept->topology->build(context, kept->params, &kept->net);
}

/* Assembling a machine changes the links and their types, so each has its own. */
static void copy_graph(fw_context *context, const kept_graph *kept, fw_net *net) {
    fw_arena *arena = &context->arena;
    *net = kept->net;
    net->links = memcpy(FW_NEW(arena, fw_link, net->link_count), kept->net.links,
                        net->link_count * sizeof(fw_link));
    memset(&net->link_types, 0, sizeof net->link_types);
    for (size_t i = 0; i < kept->net.link_types.count; i++)
        FW_PUSH(arena, net->link_types, kept->net.link_types.items[i]);
    for (size_t i = 0; i < kept->context.notices.count; i++)
        FW_PUSH(arena, context->notices, kept->context.notices.items[i]);
}

bool fw_build_network(fw_context *context, fw_network_cache *cache, const fw_topology *topology,
                      const void *params, fw_net *net) {
    if (!topology->build_key)
        return topology->build(context, params, net);
    uint64_t key = fw_hash(fw_hash(fw_text_key(topology->about.name), topology->build_key(params)),
                           fw_pair_key(net->adapters, net->channels));
    uint32_t place = fw_map_get(&cache->graph_places, key);
    if (place == FW_NONE) {
        if (cache->graph_links > MOST_LINKS)
            return topology->build(context, params, net);
        kept_graph *made = FW_NEW(cache->arena, kept_graph, 1);
        *made = (kept_graph){.topology = topology, .params = params, .net = *net};
        if (!make_lasting(context, cache, &made->context, build, made))
            return false;
        place = (uint32_t)cache->graphs.count;
        FW_PUSH(cache->arena, cache->graphs, made);
        *fw_map_entry(cache->arena, &cache->graph_places, key) = place;
        cache->graph_links += made->net.link_count;
    }
    copy_graph(context, cache->graphs.items[place], net);
    return true;
}

static bool prepare(fw_context *context, void *argument) {
    kept_tables *kept = argument;
    return kept->routing->prepare(context, kept->routing, &kept->net);
}

bool fw_prepare_routing(fw_context *context, fw_network_cache *cache, const fw_routing *routing,
                        fw_net *net) {
    if (!routing->tables_key)
        return routing->prepare(context, routing, net);
    uint64_t key = tables_key(routing, net);
    uint32_t place = fw_map_get(&cache->table_places, key);
    if (place == FW_NONE) {
        double entries = (double)net->routers * net->routers;
        if (cache->tables.count && cache->table_entries + entries > MOST_ENTRIES)
            return routing->prepare(context, routing, net);
        kept_tables *made = FW_NEW(cache->arena, kept_tables, 1);
        *made = (kept_tables){.routing = routing, .net = *net};
        if (!make_lasting(context, cache, &made->context, prepare, made))
            return false;
        place = (uint32_t)cache->tables.count;
        FW_PUSH(cache->arena, cache->tables, made);
        *fw_map_entry(cache->arena, &cache->table_places, key) = place;
        cache->table_entries += entries;
    }
    const fw_net *prepared = &cache->tables.items[place]->net;
    net->tables = prepared->tables;
    net->routes_key = prepared->routes_key;
    net->diameter = prepared->diameter;
    net->channel_classes = prepared->channel_classes;
    return true;
}
