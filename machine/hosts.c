/* Derives from a machine's settings the hosts' software costs (fw_host_costs) and the description
 * of the machine that workloads see (fw_platform). docs/hosts.md describes the model. */
#include "machine/machine.h"

#include "machine/traffic_classes.h"
#include "model/host/buffers.h"

#include <math.h>
#include <string.h>

/* Lists `count` working nodes in the order of the topology's ring. Returns false if the topology
 * has rings, but these nodes do not close one. */
static bool ring_of_nodes(fw_arena *arena, const fw_platform *platform, uint32_t count,
                          uint32_t *nodes) {
    const fw_machine *machine = platform->owner;
    bool all_work = platform->working_count == platform->nodes;
    uint32_t length = all_work ? count : platform->nodes;
    uint32_t *order = FW_NEW(arena, uint32_t, length);
    for (uint32_t i = 0; i < length; i++)
        order[i] = i;
    bool closed =
        !machine->topology->ring || (machine->topology->ring(arena, &machine->net, length, order) &&
                                     all_work && !machine->net.homes);
    for (uint32_t i = 0, taken = 0; taken < count; i++)
        if (!platform->failed[order[i]])
            nodes[taken++] = order[i];
    return closed;
}

static bool are_neighbours(const fw_platform *platform, uint32_t a, uint32_t b) {
    const fw_net *net = &((const fw_machine *)platform->owner)->net;
    uint32_t from = fw_net_first_router(net, a);
    uint32_t to = fw_net_first_router(net, b);
    return from == to || fw_net_has_link(net, from, to);
}

static uint32_t router_of(const fw_platform *platform, uint32_t node) {
    return fw_net_first_home(&((const fw_machine *)platform->owner)->net, node);
}

static void linked_routers(fw_arena *arena, const fw_platform *platform, uint32_t router,
                           fw_indices *out) {
    const fw_net *net = &((const fw_machine *)platform->owner)->net;
    for (uint32_t link = net->first_port[router]; link < net->first_port[router + 1]; link++)
        if (net->links[link].type != FW_NONE)
            FW_PUSH(arena, *out, net->links[link].to);
}

static bool describe_platform(fw_context *context, const fw_host_settings *host,
                              fw_machine *machine) {
    const fw_net *net = &machine->net;
    uint32_t nodes = fw_net_node_count(net);
    bool *failed = FW_NEW(&context->arena, bool, nodes);
    uint32_t *working = FW_NEW(&context->arena, uint32_t, nodes);
    uint32_t count = 0;
    uint32_t group = 0;
    for (uint32_t node = 0; node < nodes; node++) {
        failed[node] = fw_net_working_endpoint(net, node, 0) == FW_NONE;
        if (!failed[node])
            working[count++] = node;
        group += fw_net_same_group(net, fw_net_first_home(net, 0), fw_net_first_home(net, node));
    }
    machine->platform = (fw_platform){
        .nodes = nodes,
        .processors = (uint32_t)host->processors,
        .failed = failed,
        .working = working,
        .working_count = count,
        .group_nodes = group,
        .group_routers = net->group_routers,
        .dimensions = net->dimensions,
        .shape = net->shape,
        .message_limit = host->message_limit == FW_AUTO || host->split_messages
                             ? (int64_t)FW_MOST_BYTES
                             : host->message_limit,
        .seed = machine->fabric.seed,
        .ring = ring_of_nodes,
        .are_neighbours = are_neighbours,
        .router_of = router_of,
        .linked_routers = linked_routers,
        .owner = machine,
    };
    return count ||
           fw_refuse(context, "machine.faults", "no node is left; fail fewer nodes or routers");
}

#define BY_PACKET "nodes forward packet by packet; set machine.host.forwarding.by to router"

static void leave_out_adapter_keys(fw_context *context, fw_adapter_settings *adapter) {
    fw_no_effect(context, "machine.host.adapter.interleave", BY_PACKET);
    fw_no_effect(context, "machine.host.adapter.message_rate", BY_PACKET);
    fw_no_effect(context, "machine.host.adapter.stripe_size", BY_PACKET);
    adapter->message_rate = FW_AUTO;
    adapter->stripe_size = FW_AUTO;
}

static fw_regime inherit(fw_regime own, const fw_regime *below) {
    return (fw_regime){
        .min_size = own.min_size,
        .send_overhead = own.send_overhead == FW_AUTO ? below->send_overhead : own.send_overhead,
        .receive_overhead =
            own.receive_overhead == FW_AUTO ? below->receive_overhead : own.receive_overhead,
        .copy_bandwidth =
            own.copy_bandwidth == FW_AUTO ? below->copy_bandwidth : own.copy_bandwidth,
        .latency = own.latency == FW_AUTO ? below->latency : own.latency,
        .latency_bandwidth =
            own.latency_bandwidth == FW_AUTO ? below->latency_bandwidth : own.latency_bandwidth,
        .sustained_bandwidth = own.sustained_bandwidth == FW_AUTO ? below->sustained_bandwidth
                                                                  : own.sustained_bandwidth};
}

static bool has_latency(const fw_regime *regimes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (regimes[i].latency > 0 || isfinite(regimes[i].latency_bandwidth))
            return true;
    return false;
}

static bool set_costs(fw_context *context, const fw_host_settings *host, fw_machine *machine) {
    fw_regime *regimes = FW_NEW(&context->arena, fw_regime, host->regimes.count + 1);
    regimes[0] = (fw_regime){.min_size = 0,
                             .send_overhead = host->send_overhead,
                             .receive_overhead = host->receive_overhead,
                             .copy_bandwidth = host->copy_bandwidth,
                             .latency = host->latency,
                             .latency_bandwidth = host->latency_bandwidth,
                             .sustained_bandwidth = INFINITY};
    for (size_t i = 0; i < host->regimes.count; i++) {
        fw_regime given = ((const fw_regime *)host->regimes.items)[i];
        if (given.min_size <= regimes[i].min_size)
            return fw_refuse(
                context, fw_format(&context->arena, "machine.host.regimes.%zu", i),
                "each regime must start above the one before; list them by rising min_size");
        regimes[i + 1] = inherit(given, &regimes[i]);
        if (host->forwarding.by != FW_BY_ROUTER && given.sustained_bandwidth != FW_AUTO)
            fw_no_effect(
                context,
                fw_format(&context->arena, "machine.host.regimes.%zu.sustained_bandwidth", i),
                BY_PACKET);
    }
    const fw_memory_regime *within = host->shared_memory.regimes.items;
    for (size_t i = 1; i < host->shared_memory.regimes.count; i++)
        if (within[i].min_size <= within[i - 1].min_size)
            return fw_refuse(
                context, fw_format(&context->arena, "machine.host.shared_memory.regimes.%zu", i),
                "each regime must start above the one before; list them by rising min_size");
    if (host->adapter.per_rank > host->channels)
        return fw_refuse(context, "machine.host.adapter.per_rank",
                         "a node has only %d; use fewer, or raise machine.host.channels",
                         (int)host->channels);
    if (host->shared_memory.bandwidth == FW_AUTO)
        fw_no_effect(context, "machine.host.shared_memory",
                     "it has no bandwidth; set machine.host.shared_memory.bandwidth as well");
    machine->costs = (fw_host_costs){.settings = *host,
                                     .regimes = regimes,
                                     .regime_count = host->regimes.count + 1,
                                     .has_latency = has_latency(regimes, host->regimes.count + 1),
                                     .network = &machine->fabric,
                                     .nodes = machine->platform.nodes,
                                     .failed = machine->platform.failed};
    if (host->forwarding.by != FW_BY_ROUTER)
        leave_out_adapter_keys(context, &machine->costs.settings.adapter);
    return true;
}

/* An eager limit of this many bytes or more is taken to mean that every message is eager. */
enum { ALWAYS_EAGER = 1 << 24 };

static fw_size_scales scales_of(const fw_host_costs *costs, double payload) {
    const fw_message_buffer *buffer = &costs->settings.buffer;
    double room =
        buffer->size == FW_AUTO || buffer->direct_receive ? INFINITY : (double)buffer->size;
    if (buffer->slot != FW_AUTO)
        room = floor(room / (double)buffer->slot) * payload;
    bool overflows = buffer->when_full == FW_OVERFLOWS;
    double eager = fmin((double)(uint64_t)costs->settings.eager_limit, overflows ? INFINITY : room);
    double last = fmax((double)costs->regimes[costs->regime_count - 1].min_size,
                       eager < ALWAYS_EAGER ? eager : 0);
    bool may_wait = !overflows && fw_buffer_is_limited(buffer);
    return (fw_size_scales){
        .payload = payload,
        .last_protocol = last,
        .sure_room = overflows ? room : INFINITY,
        .sure_send =
            may_wait ? -1
                     : (int64_t)fmin((double)(uint64_t)costs->settings.eager_limit, FW_MOST_BYTES)};
}

static bool check_forwarding(fw_context *context, const fw_machine *machine) {
    const fw_net *net = &machine->net;
    const char *key = "machine.host.forwarding.by";
    if (machine->costs.settings.forwarding.by == FW_BY_ROUTER)
        return true;
    bool is_direct = net->adapters == 1 && net->endpoints == net->routers;
    for (uint32_t node = 0; is_direct && node < net->endpoints; node++)
        is_direct =
            fw_net_router_of(net, node) == node &&
            fw_net_endpoint_works(net, node) == !(net->failed_routers && net->failed_routers[node]);
    const fw_routing *routing = machine->fabric.routing;
    if (routing->adaptive || routing->has_escape)
        fw_notify(context, "machine.routing",
                  "nodes that forward in software see no load, so programs' messages take shortest "
                  "routes at random");
    return is_direct ||
           fw_refuse(context, key,
                     "nodes can forward only where each router has its own working node, as on a "
                     "hypercube or a torus; use such a network, or set %s to router",
                     key);
}

static bool wraps_round(const fw_machine *machine) {
    const char *name = machine->topology->about.name;
    return strcmp(name, "torus") == 0 || strcmp(name, "hypercube") == 0;
}

static void note_unused_keys(fw_context *context, const fw_machine_settings *settings) {
    const fw_host_settings *host = &settings->host;
    bool is_bypassed = host->buffer.direct_receive && !host->buffer.buffered_send;
    const char *forwards = "the routers forward; set machine.host.forwarding.by as well";
    const struct {
        bool is_unused;
        const char *key, *reason;
    } keys[] = {
        {.is_unused = host->forwarding.by == FW_BY_ROUTER,
         .key = "host.forwarding.overhead",
         .reason = forwards},
        {.is_unused = host->forwarding.by == FW_BY_ROUTER,
         .key = "host.forwarding.bandwidth",
         .reason = forwards},
        {.is_unused = host->forwarding.by == FW_BY_ROUTER,
         .key = "host.forwarding.max_inputs",
         .reason = forwards},
        {.is_unused = host->buffer.size == FW_AUTO,
         .key = "host.buffer.slot",
         .reason = "the buffer has no size; set machine.host.buffer.size as well"},
        {.is_unused = host->buffer.size == FW_AUTO && host->buffer.messages == FW_AUTO,
         .key = "host.buffer.when_full",
         .reason = "the buffer has no limit; set machine.host.buffer.size as well"},
        {.is_unused = is_bypassed, .key = "host.buffer.bandwidth", .reason = "nothing is copied"},
        {.is_unused = is_bypassed, .key = "host.buffer.messages", .reason = "nothing is copied"},
        {.is_unused = is_bypassed && host->forwarding.by == FW_BY_ROUTER,
         .key = "host.buffer.size",
         .reason = "nothing is copied"},
        {.is_unused = host->buffer.direct_receive,
         .key = "host.unexpected_bandwidth",
         .reason = "messages are received directly"},
        {.is_unused = host->buffer.direct_receive,
         .key = "host.shared_memory.receive_overhead",
         .reason = "messages are received directly"},
        {.is_unused = host->buffer.direct_receive,
         .key = "host.receive_overhead",
         .reason = "messages are received directly"},
        {.is_unused = host->block_transfer.min_size == FW_AUTO,
         .key = "host.block_transfer.overhead",
         .reason = "there is no engine; set machine.host.block_transfer.min_size as well"},
        {.is_unused = fw_channels_of_a_rank(host) == 1,
         .key = "host.adapter.stripe_size",
         .reason = "a rank has one adapter; raise machine.host.channels or host.adapter.per_rank"},
        {.is_unused = isfinite(host->speed),
         .key = "host.node_speed",
         .reason = "host.speed is given; set that instead"},
        {.is_unused = host->message_limit == FW_AUTO,
         .key = "host.split_messages",
         .reason = "there is no limit; set machine.host.message_limit as well"},
        {.is_unused = settings->barrier_tree.delay == FW_AUTO,
         .key = "barrier_tree.arity",
         .reason = "there is no tree; set machine.barrier_tree.delay as well"},
    };
    for (size_t i = 0; i < FW_COUNT_OF(keys); i++)
        if (keys[i].is_unused)
            fw_no_effect(context, fw_format(&context->arena, "machine.%s", keys[i].key),
                         keys[i].reason);
}

bool fw_machine_set_hosts(fw_context *context, const fw_machine_settings *settings,
                          fw_machine *machine) {
    const fw_host_settings *host = &settings->host;
    fw_platform *platform = &machine->platform;
    if (!describe_platform(context, host, machine) || !set_costs(context, host, machine))
        return false;
    platform->traffic_classes = fw_traffic_class_names(&context->arena, &settings->router);
    platform->node_names = machine->net.node_names;
    platform->scales = scales_of(&machine->costs, (double)settings->packet.payload);
    double speed = isinf(host->speed) ? host->node_speed / (double)host->processors : host->speed;
    platform->rates =
        (fw_compute_rates){.speed = speed, .combine_bandwidth = host->combine_bandwidth};
    memcpy(platform->rates.kernels, host->nas_speeds, sizeof host->nas_speeds);
    for (size_t i = 0; i < settings->mpi_lacks.count; i++)
        platform->mpi_lacks |= 1U << ((const int64_t *)settings->mpi_lacks.items)[i];
    platform->reach = (fw_reach_kind)settings->reach;
    note_unused_keys(context, settings);
    if (!check_forwarding(context, machine) || !fw_machine_set_io(context, settings->io, machine))
        return false;
    if (platform->reach == FW_REACH_SHIFTS && !wraps_round(machine))
        return fw_refuse(context, "machine.reach",
                         "homogeneous shifts need a torus or a hypercube; use neighbours or any");
    return fw_machine_set_collectives(context, settings, machine);
}
