/* Checks a machine's traffic classes: their names, and whether their priorities and weights can be
 * obeyed. */
#include "machine/traffic_classes.h"

#include "model/base/names.h"

#include <strings.h>

static const char key[] = "machine.router.traffic_classes";

const char *const *fw_traffic_class_names(fw_arena *arena, const fw_router_settings *router) {
    const fw_traffic_class *classes = router->traffic_classes.items;
    const char **names = FW_NEW(arena, const char *, router->traffic_classes.count + 1);
    for (size_t i = 0; i < router->traffic_classes.count; i++)
        names[i] = classes[i].name;
    return names;
}

static void note_unused_keys(fw_context *context, fw_list list, size_t index) {
    const fw_traffic_class *classes = list.items;
    size_t equals = 0;
    for (size_t i = 0; i < list.count; i++)
        equals += classes[i].priority == classes[index].priority;
    if (equals == 1)
        fw_no_effect(context, fw_format(&context->arena, "%s.%zu.weight", key, index),
                     "no other class has the same priority");
    if (equals == list.count)
        fw_no_effect(context, fw_format(&context->arena, "%s.%zu.priority", key, index),
                     "no class has another priority");
}

bool fw_check_traffic_classes(fw_context *context, const fw_router_settings *router) {
    const fw_traffic_class *classes = router->traffic_classes.items;
    for (size_t i = 0; i < router->traffic_classes.count; i++) {
        const char *name_key = fw_format(&context->arena, "%s.%zu.name", key, i);
        if (!*classes[i].name)
            return fw_refuse(context, name_key, "a traffic class needs a name");
        if (strcasecmp(classes[i].name, "auto") == 0)
            return fw_refuse(context, name_key,
                             "`auto` stands for the first traffic class; give it another name");
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcasecmp(classes[earlier].name, classes[i].name) == 0)
                return fw_refuse(context, name_key,
                                 "there is a traffic class '%s' already; give it another name",
                                 classes[earlier].name);
        note_unused_keys(context, router->traffic_classes, i);
    }
    return true;
}

static bool classes_differ(const fw_router_settings *router) {
    const fw_traffic_class *classes = router->traffic_classes.items;
    for (size_t i = 1; i < router->traffic_classes.count; i++)
        if (classes[i].priority != classes->priority || classes[i].weight != classes->weight)
            return true;
    return false;
}

void fw_keep_classes_competing(fw_fabric_config *fabric) {
    if (fabric->router.output_buffer == FW_AUTO && fw_has_output_buffers(&fabric->router) &&
        classes_differ(&fabric->router))
        fabric->router.output_buffer = fw_packet_flits(fabric, fabric->payload);
}

bool fw_classes_need_spare_channels(const fw_router_settings *router) {
    return classes_differ(router) && (router->release_delay || router->wait_for_tail_credit ||
                                      (router->routing_delay && !router->virtual_output_queues));
}

void fw_note_if_classes_cannot_compete(fw_context *context, const fw_fabric_config *fabric) {
    const fw_router_settings *router = &fabric->router;
    if (fw_classes_need_spare_channels(router) && fw_routed_channels(fabric) == 1)
        fw_notify(context, "machine.router.virtual_channels",
                  "a class's one virtual channel rests between packets, and another class then "
                  "takes the link whatever its priority or weight; use at least %u",
                  2 * fabric->virtual_channels);
    const fw_link_type *local = &fabric->net->link_types.items[FW_LINK_LOCAL];
    if (classes_differ(router) && fw_has_output_buffers(router) &&
        router->output_buffer >= local->buffer + router->shared_buffer)
        fw_notify(context, "machine.router.output_buffer",
                  "a class's credits cannot fill an output buffer of this size, so its priority "
                  "and weight count for little; use auto, or a larger machine.router.buffer");
}

bool fw_check_cluster_classes(fw_context *context, const fw_router_settings *whole,
                              const fw_router_settings *cluster) {
    fw_arena *arena = &context->arena;
    const char *wanted = fw_join(arena, fw_traffic_class_names(arena, whole));
    return !whole->traffic_classes.count || !cluster->traffic_classes.count ||
           strcasecmp(wanted, fw_join(arena, fw_traffic_class_names(arena, cluster))) == 0 ||
           fw_refuse(context, key,
                     "the traffic classes must be those of the whole machine, in the same order; "
                     "list %s, or none",
                     wanted);
}

bool fw_check_flow_classes(fw_context *context, const fw_machine *machine, uint32_t used) {
    for (size_t i = 0; i < machine->part_count; i++)
        if (!fw_check_flow_classes(context, &machine->parts[i], used))
            return false;
    fw_list list = machine->fabric.router.traffic_classes;
    const fw_traffic_class *first = NULL;
    for (size_t i = 0; i < list.count; i++) {
        const fw_traffic_class *own = (const fw_traffic_class *)list.items + i;
        if (!(used >> i & 1))
            continue;
        first = first ? first : own;
        if (own->priority != first->priority || own->weight != first->weight)
            return fw_refuse(context, "fidelity",
                             "at flow fidelity short and long messages share links equally, but "
                             "the traffic classes %s and %s differ "
                             "in %s; use flit fidelity, or put all the traffic in one class",
                             first->name, own->name,
                             own->priority != first->priority ? "priority" : "weight");
    }
    return true;
}
