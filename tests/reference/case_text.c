/* Describes a random case, so that a failure can be followed by hand. */
#include "tests/reference/random_case.h"

#include <inttypes.h>

static void describe_link(fw_arena *arena, fw_text *text, const fw_net *net, uint32_t link) {
    const fw_link_type *type = &net->link_types.items[net->links[link].type];
    fw_append(arena, text,
              "link %u, %s to %s: phit time %" PRId64 ", latency %" PRId64 ", buffer %u\n", link,
              fw_net_end_name(arena, net, link, false), fw_net_end_name(arena, net, link, true),
              type->phit_time, type->latency, type->buffer);
}

static void describe_rules(fw_arena *arena, fw_text *text, const fw_fabric_config *config) {
    static const char *const detours[] = {"no detours", "always detours", "UGAL", "global UGAL"};
    static const char *const arbitrations[] = {"round-robin", "oldest-first",
                                               "round-robin-by-output"};
    const fw_routing *routing = config->routing;
    fw_append(arena, text, "%s picks%s%s, %s, groups of %u, detour_threshold %u and %u\n",
              routing->adaptive       ? "adaptive"
              : routing->hashes_flows ? "hashed"
                                      : "random",
              routing->by_node ? ", by node" : "", routing->has_escape ? ", adaptive hops" : "",
              detours[routing->detour], config->net->group_routers,
              config->detour_threshold[FW_LINK_LOCAL], config->detour_threshold[FW_LINK_GLOBAL]);
    fw_append(arena, text, "detour_candidates %" PRId64 "%s%s%s\n",
              config->router.detour_candidates, routing->progressive ? ", progressive" : "",
              routing->misroutes ? ", misroutes" : "",
              config->net->detours_to_groups ? ", detours to groups" : "");
    fw_append(arena, text, "%s%s%s%s%s%s%s%s%s%s\n", arbitrations[config->router.arbitration],
              config->router.always_detour ? ", always_detour" : "",
              config->router.local_detours ? ", local_detours" : "",
              config->router.reply_channels ? ", reply_channels" : "",
              config->router.wait_for_tail_credit ? ", wait_for_tail_credit" : "",
              config->router.instant_source_credits ? ", instant_source_credits" : "",
              config->router.source_waits_for_room ? ", source_waits_for_room" : "",
              config->router.sink_credits ? ", sink_credits" : "",
              config->router.sink_keeps_channel ? ", sink_keeps_channel" : "",
              config->router.blind_allocation ? ", blind_allocation" : "");
}

static void describe_crossbar(fw_arena *arena, fw_text *text, const fw_router_settings *router) {
    static const char *const vc_allocators[] = {"queue", "input-first", "output-first"};
    static const char *const switch_allocators[] = {"input-first", "output-first", "wavefront",
                                                    "maximum-size"};
    fw_append(arena, text, "vc_allocator %s, vc_iterations %" PRId64 "\n",
              vc_allocators[router->vc_allocator], router->vc_iterations);
    fw_append(arena, text, "switch_allocator %s, switch_iterations %" PRId64 "%s%s\n",
              switch_allocators[router->switch_allocator], router->switch_iterations,
              router->hold_switch ? ", hold_switch" : "",
              router->transit_first ? ", transit_first" : "");
    fw_append(arena, text,
              "internal_speedup %g, input_speedup %" PRId64 ", output_speedup %" PRId64 "\n",
              router->internal_speedup, router->input_speedup, router->output_speedup);
    fw_append(arena, text,
              "output_buffer %" PRId64 ", shared_buffer %" PRId64 ", starvation_limit %" PRId64
              "%s\n",
              router->output_buffer, router->shared_buffer, router->starvation_limit,
              router->virtual_output_queues ? ", virtual_output_queues" : "");
    const fw_traffic_class *classes = router->traffic_classes.items;
    for (size_t c = 0; c < router->traffic_classes.count; c++)
        fw_append(arena, text, "class %zu: priority %" PRId64 ", weight %" PRId64 "\n", c,
                  classes[c].priority, classes[c].weight);
}

const char *fw_case_text(fw_arena *arena, const fw_case *test) {
    static const char *const switchings[] = {"wormhole", "cut-through", "store-and-forward",
                                             "hybrid"};
    const fw_fabric_config *config = &test->config;
    fw_text text = {0};
    fw_append(arena, &text, "%s, %u virtual channels, %u adapters of %u channels, bus %.17g B/s\n",
              switchings[config->switching], config->virtual_channels, test->net.adapters,
              test->net.channels, config->bus_bandwidth);
    fw_append(arena, &text, "interleave %u\n", fw_interleave(config));
    describe_rules(arena, &text, config);
    describe_crossbar(arena, &text, &config->router);
    fw_append(arena, &text, "bytes: phit %u, flit %u, header %u, payload %u\n", config->phit,
              config->flit, config->header, config->payload);
    fw_append(arena, &text,
              "picoseconds: delay %" PRId64 ", routing_delay %" PRId64 ", credit_delay %" PRId64
              ", release_delay %" PRId64 "\n",
              config->router.delay, config->router.routing_delay, config->router.credit_delay,
              config->router.release_delay);
    for (uint32_t link = 0; link < test->net.link_count; link++)
        if (test->net.links[link].type != FW_NONE)
            describe_link(arena, &text, &test->net, link);
    for (size_t m = 0; m < test->messages.count; m++) {
        const fw_reference_message *message = &test->messages.items[m];
        fw_append(arena, &text,
                  "%s%s %zu, class %u, node %u to %u: %" PRIu64 " bytes at %" PRId64
                  ", created at %" PRId64 "\n",
                  message->is_control ? "control " : "",
                  message->kind == FW_REPLY ? "reply" : "request", m, message->traffic_class,
                  message->source, message->destination, message->bytes, message->at,
                  message->created);
    }
    return text.items;
}
