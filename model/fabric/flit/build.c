/* Builds the flit engine's routers from a network: numbers their inputs, joins each to the output
 * that feeds it, and adds the state that only some routers need. */
#include "model/base/units.h"
#include "model/fabric/flit/adapter.h"
#include "model/fabric/flit/lockstep/lockstep.h"
#include "model/fabric/flit/switch_allocate.h"
#include "model/fabric/flit/traffic_classes.h"
#include "model/fabric/flit/train.h"
#include "model/fabric/flit/voq.h"

#include <math.h>

/* A link with more flits in flight than this keeps them in a pipe, and not as single events. */
enum { LONG_LINK_FLITS = 4096 };

static const fw_switch_port idle_port = {.pick = FW_NONE};

static uint32_t vc_shift(const fw_fabric_config *config) {
    uint32_t shift = 0;
    while (1U << shift < config->virtual_channels)
        shift++;
    return shift;
}

/* There are no more inputs than links: a source takes the place of each link into a node. */
bool fw_fabric_fits(const fw_fabric_config *config) {
    const fw_net *net = config->net;
    return (uint64_t)(net->link_count + net->endpoints * net->channels) << vc_shift(config) <=
           FW_MOST_FABRIC_VCS;
}

double fw_fabric_memory(const fw_fabric_config *config) {
    int64_t lanes =
        FW_MAX(config->router.input_speedup, 1) + FW_MAX(config->router.output_speedup, 1);
    size_t each = sizeof(fw_link) + sizeof(fw_input) + sizeof(fw_output) +
                  (size_t)(lanes - 2) * sizeof(fw_switch_port) +
                  ((sizeof(fw_queue) + sizeof(fw_vc)) << vc_shift(config));
    return (double)config->net->link_count * (double)each;
}

static void set_speedup(const fw_fabric *fabric, const fw_link_type *type, fw_link_timing *timing) {
    const fw_router_settings *router = &fabric->config.router;
    int64_t flits =
        router->output_buffer == FW_AUTO
            ? (int64_t)fabric->config.virtual_channels * type->buffer + router->shared_buffer
            : router->output_buffer;
    if (__builtin_mul_overflow(flits, fabric->flit_phits * type->phit_time,
                               &timing->longest_backlog))
        timing->longest_backlog = FW_NEVER;
    /* Only an unlimited link may take no time, or the speed-up would be unlimited too. */
    timing->crossbar_phit_time =
        FW_MAX(llround((double)type->phit_time / router->internal_speedup), type->phit_time > 0);
}

static void set_timings(fw_fabric *fabric) {
    const fw_router_settings *router = &fabric->config.router;
    double packet_phits =
        (double)fw_packet_flits(&fabric->config, fabric->config.payload) * fabric->flit_phits;
    size_t types = fabric->net.link_types.count;
    uint32_t partitions = fabric->cut ? fabric->cut->count : 0;
    fabric->timings = FW_NEW(fabric->arena, fw_link_timing, types * (1 + partitions));
    for (size_t i = 0; i < types; i++) {
        const fw_link_type *type = &fabric->net.link_types.items[i];
        /* A pipe needs its events in order of time, which several lanes do not keep. */
        bool is_long = !has(fabric, LANES) &&
                       type->buffer + fabric->config.router.shared_buffer > LONG_LINK_FLITS &&
                       type->latency / LONG_LINK_FLITS / fabric->flit_phits > type->phit_time;
        fw_time lag = fabric->config.credit_lags ? fabric->config.credit_lags[i] : 0;
        fabric->timings[i] = (fw_link_timing){
            .phit_time = type->phit_time,
            .latency = type->latency,
            .head_time = type->latency + router->delay + router->routing_delay -
                         fabric->config.spared_routing_delay,
            .credit_time = FW_MAX(type->latency + router->credit_delay + lag, 0),
            .instant_time = FW_MAX(lag, 0),
            .buffer = (int32_t)type->buffer,
            .is_long = is_long,
            .carries_trains = type->phit_time <= UINT32_MAX / fabric->flit_phits &&
                              (double)type->phit_time * packet_phits <= FW_LONGEST};
        set_speedup(fabric, type, &fabric->timings[i]);
    }
    for (size_t i = types; i < types * (1 + partitions); i++) {
        fabric->timings[i] = fabric->timings[i % types];
        fabric->timings[i].is_long = false;
        fabric->timings[i].is_cut = true;
        fabric->timings[i].far_partition = (uint8_t)(i / types - 1);
    }
}

/* The index of the timing of a link whose other end is in the partition `far`. */
static uint32_t timing_index(const fw_fabric *fabric, uint32_t link, uint32_t far) {
    uint32_t type = fabric->net.links[link].type;
    return far == fabric->partition ? type
                                    : type + (1 + far) * (uint32_t)fabric->net.link_types.count;
}

static void add_pipes(fw_fabric *fabric, uint32_t link) {
    if (!fabric->pipes_of)
        fabric->pipes_of = FW_NEW(fabric->arena, uint32_t, fabric->net.first_ejection);
    fabric->pipes_of[link] = (uint32_t)fabric->pipes.count;
    for (uint32_t pipe = 0; pipe < PIPES; pipe++)
        FW_PUSH(fabric->arena, fabric->pipes,
                (fw_pipe){.alarm_kind = EVENT_PIPE, .alarm_word = fabric->pipes_of[link] + pipe});
}

/* Counts each router's ports, and gives it its place among the inputs. */
static fw_router *count_ports(fw_fabric *fabric) {
    const fw_net *net = &fabric->net;
    fw_router *routers = FW_NEW(fabric->arena, fw_router, net->routers);
    for (uint32_t link = 0; link < net->first_ejection; link++)
        if (net->links[link].type != FW_NONE)
            routers[net->links[link].to].inputs++;
    for (uint32_t router = 0; router < net->routers; router++) {
        routers[router].first_input = fabric->first_source;
        fabric->first_source += routers[router].inputs;
        routers[router].inputs = 0; /* add_link counts them again as it numbers them */
    }
    return routers;
}

static void add_input(fw_fabric *fabric, uint32_t input, fw_input record) {
    record.port = idle_port;
    fabric->inputs[input] = record;
    for (uint32_t channel = 0; channel < fabric->config.virtual_channels; channel++)
        fabric->queues[index_of(fabric, input, channel)] =
            (fw_queue){.out = FW_NONE, .packet = FW_NONE, .last = FW_NONE};
}

static void add_output(fw_fabric *fabric, uint32_t link, uint32_t type, uint32_t peer) {
    fabric->outputs[link] = (fw_output){.port = idle_port,
                                        .peer = peer,
                                        .type = type,
                                        .free_channels = fabric->all_channels,
                                        .last_waiter = FW_NONE,
                                        .joining = FW_NONE};
    /* A link that needs no credits has more than any packet could want, and never spends them. */
    bool has_credits = link < fabric->first_uncredited && type != FW_NONE;
    for (uint32_t channel = 0; channel < fabric->config.virtual_channels; channel++)
        fabric->vcs[index_of(fabric, link, channel)] =
            (fw_vc){.credits = has_credits ? fabric->timings[type].buffer : INT32_MAX,
                    .wake_at = INT32_MAX,
                    .owner = FW_NONE};
    if (leaves_node(fabric, link))
        add_input(fabric, fabric->first_source + link - fabric->net.first_injection,
                  (fw_input){.link = FW_NONE, .type = FW_NONE, .router = FW_NONE});
}

static void add_link(fw_fabric *fabric, fw_router *routers, uint32_t link) {
    const fw_net *net = &fabric->net;
    fw_link ends = net->links[link];
    bool is_cut = fabric->cut && ends.type != FW_NONE;
    uint32_t sender = is_cut ? fw_partition_sending(fabric->cut, net, link) : fabric->partition;
    uint32_t receiver = is_cut ? fw_partition_receiving(fabric->cut, net, link) : fabric->partition;
    bool has_input = ends.type != FW_NONE && link < net->first_ejection;
    uint32_t peer = has_input ? routers[ends.to].first_input + routers[ends.to].inputs++ : FW_NONE;
    if (sender == fabric->partition)
        add_output(fabric, link, timing_index(fabric, link, receiver), peer);
    if (!has_input || receiver != fabric->partition)
        return;
    add_input(
        fabric, peer,
        (fw_input){.link = link, .type = timing_index(fabric, link, sender), .router = ends.to});
    if (fabric->timings[fabric->inputs[peer].type].is_long)
        add_pipes(fabric, link);
}

static void number_outputs(fw_fabric *fabric) {
    const fw_net *net = &fabric->net;
    fabric->output_numbers = FW_NEW(fabric->arena, uint32_t, net->link_count);
    for (uint32_t router = 0; router < net->routers; router++)
        for (uint32_t link = net->first_port[router]; link < net->first_port[router + 1]; link++)
            fabric->output_numbers[link] = fabric->routers[router].outputs++;
    for (uint32_t link = net->first_ejection; link < net->link_count; link++)
        if (net->links[link].type != FW_NONE)
            fabric->output_numbers[link] = fabric->routers[net->links[link].from].outputs++;
}

static uint32_t input_count(const fw_fabric *fabric) {
    return fabric->first_source + fabric->net.endpoints * fabric->net.channels;
}

static void connect_routers(fw_fabric *fabric) {
    fw_arena *arena = fabric->arena;
    const fw_router_settings *router = &fabric->config.router;
    uint32_t links = fabric->net.link_count;
    fw_router *routers = fabric->routers = count_ports(fabric);
    fabric->first_voq = index_of(fabric, input_count(fabric), 0);
    fabric->inputs = fw_alloc_lines(arena, input_count(fabric), sizeof(fw_input));
    fabric->outputs = fw_alloc_lines(arena, links, sizeof(fw_output));
    fabric->queues = (router->virtual_output_queues ? fw_alloc : fw_alloc_lines)(
        arena, fabric->first_voq + SPARE_RECORDS, sizeof(fw_queue));
    fabric->vcs = fw_alloc_lines(arena, index_of(fabric, links, 0) + SPARE_RECORDS, sizeof(fw_vc));
    for (uint32_t link = 0; link < links; link++)
        add_link(fabric, routers, link);
    if (has(fabric, LANES) || !fw_is_separable(router) ||
        router->arbitration == FW_ROUND_ROBIN_BY_OUTPUT)
        number_outputs(fabric);
}

static void add_to_ports(fw_fabric *fabric, side at, size_t ports) {
    if (by_age(fabric))
        fabric->youngest[at] = FW_NEW(fabric->arena, fw_time, ports);
    size_t lanes = ports * (fabric->lanes[at] - 1);
    if (lanes)
        fabric->more_lanes[at] = FW_NEW(fabric->arena, fw_switch_port, lanes);
    for (size_t lane = 0; lane < lanes; lane++)
        fabric->more_lanes[at][lane] = idle_port;
}

static void add_optional_state(fw_fabric *fabric) {
    fw_arena *arena = fabric->arena;
    const fw_net *net = &fabric->net;
    const fw_router_settings *router = &fabric->config.router;
    add_to_ports(fabric, IN, input_count(fabric));
    add_to_ports(fabric, OUT, net->link_count);
    if (by_age(fabric) || router->hold_switch)
        fabric->queue_times = FW_NEW(arena, fw_queue_times, fabric->first_voq);
    if (fw_has_output_buffers(router))
        fabric->output_buffers =
            FW_NEW(arena, fw_time, (size_t)net->link_count * (fabric->lanes[OUT] + 1));
    if (net->channels > 1)
        fabric->ejections = FW_NEW(arena, fw_ejection, net->link_count - net->first_ejection);
    if (fabric->first_on_bus != FW_NONE)
        fabric->bus_free_at = FW_NEW(arena, fw_time, fw_net_node_count(net));
    if (router->virtual_output_queues) {
        fabric->voqs = fw_voqs_create(fabric);
    } else if (router->vc_allocator != FW_VC_QUEUE) {
        fabric->passes = FW_NEW(arena, fw_vc_passes, net->link_count);
        fabric->next_holder = FW_NEW(arena, uint32_t, index_of(fabric, net->link_count, 0));
    }
    fabric->classes = fw_classes_create(fabric);
    fabric->matches_at_once = fw_matches_at_once(fabric);
}

static void read_config(fw_fabric *fabric, const fw_fabric_config *config) {
    const fw_net *net = config->net;
    fabric->config = *config;
    fabric->net = *net;
    fw_router_settings *router = &fabric->config.router;
    router->internal_speedup = fmax(router->internal_speedup, 1);
    router->input_speedup = FW_MAX(router->input_speedup, 1);
    router->output_speedup = FW_MAX(router->output_speedup, 1);
    router->vc_iterations = FW_MAX(router->vc_iterations, 1);
    router->switch_iterations = FW_MAX(router->switch_iterations, 1);
    fabric->shift = vc_shift(config);
    fabric->flit_phits = config->flit / config->phit;
    fabric->all_channels = fw_first_channels(config->virtual_channels);
    fabric->routed_channels = fw_routed_channels(config);
    fabric->network_channels = fw_first_channels(fabric->routed_channels);
    fabric->first_uncredited = router->sink_credits ? net->link_count : net->first_ejection;
    fabric->first_instant = router->instant_source_credits ? net->first_injection : net->link_count;
    fabric->first_on_bus = isfinite(config->bus_bandwidth) ? net->first_injection : FW_NONE;
    fabric->lanes[IN] = (uint32_t)router->input_speedup;
    fabric->lanes[OUT] = (uint32_t)router->output_speedup;
    fabric->picks_by_output =
        router->virtual_output_queues || router->arbitration == FW_ROUND_ROBIN_BY_OUTPUT;
    fabric->starvation_limit = fw_starvation_limit(config);
}

fw_fabric *fw_flit_create_partition(fw_arena *arena, const fw_fabric_config *config,
                                    const fw_cut *cut, uint32_t number) {
    fw_fabric *fabric = fw_alloc_lines(arena, 1, sizeof(fw_fabric));
    fabric->cut = cut;
    fabric->partition = number;
    fabric->first_mail = FW_NEVER;
    fabric->arena = arena;
    read_config(fabric, config);
    fw_choose_variant(fabric); /* for the features that follow from the configuration */
    fw_calendar_init(&fabric->calendar, arena);
    fabric->requests.items = fw_grow(arena, NULL, &fabric->requests.capacity, sizeof(fw_request));
    set_timings(fabric);
    connect_routers(fabric);
    add_optional_state(fabric);
    fabric->adapters = fw_adapters_create(fabric);
    fw_lockstep_start(fabric);
    if (config->switching != FW_WORMHOLE)
        fabric->trains = fw_trains_create(fabric);
    fw_choose_variant(fabric);
    return fabric;
}

static fw_fabric *create(fw_arena *arena, const fw_fabric_config *config) {
    return fw_flit_create_partition(arena, config, NULL, 0);
}

/* A fabric that it makes has the operations of its variant. */
const fw_engine fw_flit_engine = {.create = create};
