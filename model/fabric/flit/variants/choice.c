/* Finds a fabric's features, and the variant of the engine that fits them (features.h). */
#include "model/fabric/flit/state.h"

extern const fw_variant fw_lockstep_variant, fw_worm_variant, fw_one_channel_variant,
    fw_plain_train_variant, fw_train_variant, fw_bus_variant, fw_speedup_variant,
    fw_any_worm_variant, fw_any_train_variant, fw_general_variant;

static const fw_variant *const variants[] = {
    &fw_lockstep_variant,  &fw_worm_variant,   &fw_one_channel_variant, &fw_plain_train_variant,
    &fw_train_variant,     &fw_bus_variant,    &fw_speedup_variant,     &fw_any_worm_variant,
    &fw_any_train_variant, &fw_general_variant};

static bool has_unlimited_links(const fw_net *net) {
    bool found = false;
    for (size_t i = 0; i < net->link_types.count; i++)
        found |= !net->link_types.items[i].phit_time;
    return found;
}

static unsigned features_of(const fw_fabric *fabric) {
    const fw_fabric_config *config = &fabric->config;
    const fw_router_settings *router = &config->router;
    const struct {
        fw_feature feature;
        bool is_there;
    } all[] = {
        {SEVERAL_VCS, config->virtual_channels > 1},
        {SPLIT_FLITS, fabric->flit_phits > 1},
        {WHOLE_PACKETS, config->switching != FW_WORMHOLE},
        {STORING, config->switching == FW_STORE_AND_FORWARD},
        {TRAINS, fabric->trains},
        {LOCKSTEP, fabric->lockstep},
        {ESCAPES, config->routing->has_escape},
        {VOQS, router->virtual_output_queues},
        {OUTPUT_BUFFERS, fw_has_output_buffers(router)},
        {LANES, fabric->lanes[IN] > 1 || fabric->lanes[OUT] > 1},
        {SHARED_BUFFER, router->shared_buffer > 0},
        {CLASSES, fw_traffic_classes(config) > 1},
        {AGES, router->arbitration == FW_OLDEST_FIRST},
        {HELD_SWITCH, router->hold_switch},
        {OTHER_MATCHING, !fabric->matches_at_once || fabric->picks_by_output ||
                             router->switch_allocator != FW_SWITCH_INPUT_FIRST},
        {VC_PASSES, fabric->passes},
        {LATE_FREES, router->wait_for_tail_credit || router->release_delay},
        {SINK_CREDITS, router->sink_credits},
        {HOST_POOLS, fabric->net.channels > 1},
        {BUS, fabric->first_on_bus != FW_NONE},
        {UNLIMITED_LINKS, has_unlimited_links(&fabric->net)},
        {LONG_LINKS, fabric->pipes_of},
        {CUT_LINKS, fabric->cut},
        {WATCHER, fabric->watcher},
        {OBSERVER, fabric->observer},
    };
    unsigned features = 0;
    for (size_t i = 0; i < FW_COUNT_OF(all); i++)
        features |= all[i].is_there ? all[i].feature : 0;
    return features;
}

void fw_choose_variant(fw_fabric *fabric) {
    unsigned features = fabric->features = features_of(fabric);
    const fw_variant *const *variant = variants;
    while (features & ~(*variant)->allowed || (*variant)->certain & ~features)
        variant++;
    fabric->engine = &(*variant)->engine;
}
