/* Adds a user's routing or scheme to one topology of a study, or to all of them. */
#include "api/routing.h"

#include "topologies/multi_cluster.h"
#include "topologies/topologies.h"

typedef struct {
    flitwise_study *study;
    const char *topology; /* NULL for all */
    const flitwise_routing *routing;
    const flitwise_scheme *scheme;
} request;

/* Whether the request is for this topology. The routings of a multi-cluster are its clusters'. */
static bool is_for(const request *r, const fw_plugin *topology) {
    return r->topology ? topology == fw_find_plugin(r->study, fw_topologies, r->topology)
                       : topology != &fw_multi_cluster.about;
}

static bool check_topologies(fw_context *context, const request *r, const char *name) {
    const fw_plugin *const *all = fw_extended(r->study->extensions, fw_topologies);
    if (r->topology && !fw_find_plugin(r->study, fw_topologies, r->topology))
        return fw_refuse(
            context, NULL, "there is no topology '%s'%s", r->topology,
            fw_suggest(&context->arena, r->topology, fw_plugin_names(&context->arena, all)));
    if (is_for(r, &fw_multi_cluster.about))
        return fw_refuse(context, NULL, "add the routing to the topology of a cluster");
    for (; *all; all++)
        if (is_for(r, *all) && fw_routing_named((const fw_topology *)*all, name))
            return fw_refuse(context, NULL, "a %s has a routing '%s' already; give it another name",
                             (*all)->name, name);
    return true;
}

static void give_routing(flitwise_study *study, const fw_topology *old, const fw_routing *routing) {
    fw_arena *arena = &study->lasting;
    FW_VECTOR(const fw_routing *) routings = {0};
    for (const fw_routing *const *other = old->routings; *other; other++)
        FW_PUSH(arena, routings, *other);
    FW_PUSH(arena, routings, routing);
    FW_PUSH(arena, routings, NULL);
    fw_topology *topology = FW_NEW(arena, fw_topology, 1);
    *topology = *old;
    topology->routings = routings.items;
    fw_put_plugin(study, fw_topologies, &topology->about);
}

static bool add(fw_context *context, const request *r, const flitwise_scheme *scheme,
                uint32_t channel_classes) {
    flitwise_study *study = r->study;
    if (!fw_check_added_name(context, scheme->name) || !check_topologies(context, r, scheme->name))
        return false;
    fw_added_routing *added = FW_NEW(&study->lasting, fw_added_routing, 1);
    *added = (fw_added_routing){
        .routing = {.about = {.name = scheme->name,
                              .summary = scheme->help ? scheme->help : FW_ADDED_SUMMARY},
                    .route = scheme->route ? fw_added_route : NULL,
                    .detour = scheme->intermediate ? FW_OWN_DETOUR : FW_NO_DETOUR,
                    .progressive = scheme->progressive != 0,
                    .adaptive = scheme->adaptive != 0,
                    .has_escape = scheme->has_optional != 0,
                    .intermediate = scheme->intermediate ? fw_added_intermediate : NULL,
                    .select = scheme->select ? fw_added_select : NULL,
                    .start = fw_added_start,
                    .prepare = scheme->route ? fw_added_prepare : NULL,
                    .tables_key = scheme->route ? fw_added_tables_key : NULL},
        .scheme = *scheme,
        .channel_classes = channel_classes};
    if (!fw_make_added_params(context, &(fw_addition){.study = study, .keys = scheme->keys},
                              &added->routing.about.params))
        return false;
    for (const fw_plugin *const *all = fw_extended(study->extensions, fw_topologies); *all; all++)
        if (is_for(r, *all))
            give_routing(study, (const fw_topology *)*all, &added->routing);
    if (!r->topology)
        FW_PUSH(&study->lasting, study->routings_of_all, &added->routing);
    return true;
}

static bool add_routing(fw_context *context, void *argument) {
    const request *r = argument;
    const flitwise_routing *routing = r->routing;
    if (!routing || !routing->route || routing->channel_classes > FW_MOST_VIRTUAL_CHANNELS)
        return fw_refuse(context, NULL,
                         "a routing needs its function `route`, and at most %d channel classes",
                         FW_MOST_VIRTUAL_CHANNELS);
    const flitwise_scheme scheme = {.name = routing->name,
                                    .route = routing->route,
                                    .adaptive = routing->adaptive,
                                    .has_optional = routing->has_optional,
                                    .data = routing->data};
    return add(context, r, &scheme, FW_MAX(routing->channel_classes, 1));
}

static bool add_scheme(fw_context *context, void *argument) {
    const request *r = argument;
    const flitwise_scheme *scheme = r->scheme;
    if (!scheme)
        return fw_refuse(context, NULL, "there is no scheme to add: the argument is NULL");
    if (scheme->progressive && !scheme->intermediate)
        return fw_refuse(context, NULL, "a progressive scheme needs its function `intermediate`");
    if (scheme->has_optional && (!scheme->route || scheme->intermediate))
        return fw_refuse(context, NULL,
                         "a scheme with optional hops needs `route`, and takes no `intermediate`");
    return add(context, r, scheme, 0);
}

flitwise_status flitwise_add_routing(flitwise_study *study, const char *topology,
                                     const flitwise_routing *routing) {
    return fw_api_call(study, add_routing,
                       &(request){.study = study, .topology = topology, .routing = routing});
}

flitwise_status flitwise_add_scheme(flitwise_study *study, const char *topology,
                                    const flitwise_scheme *scheme) {
    return fw_api_call(study, add_scheme,
                       &(request){.study = study, .topology = topology, .scheme = scheme});
}
