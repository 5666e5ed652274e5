/* Deadlock avoidance: chooses the fewest virtual channels with which the routing cannot deadlock,
 * and refuses a network that can. The proof itself, a search for a cycle of channel dependencies,
 * is in analysis/network/deadlock.h. Traffic classes and reply channels divide the virtual channels
 * into virtual networks, which are all alike, so a proof counts the channels of only one. */
#include "machine/machine.h"
#include "machine/traffic_classes.h"
#include "model/fabric/selection.h"

enum { MOST_SHOWN = 12 };

static const char key[] = "machine.router.virtual_channels";

/* Hashes all that a proof depends on, except the number of virtual channels. */
static uint64_t fingerprint(const fw_machine *machine) {
    const fw_net *net = &machine->net;
    uint64_t hash = fw_hash(fw_text_key(machine->topology->about.name),
                            fw_text_key(machine->fabric.routing->about.name));
    hash = fw_hash(fw_hash(hash, net->channel_classes), net->routes_key);
    hash = fw_hash(hash, fw_has_local_detours(&machine->fabric));
    return fw_hash(hash, fw_wiring_key(net));
}

typedef struct {
    fw_context *context;
    fw_machine *machine;
    fw_network_cache *known;
    uint64_t fingerprint;
    const fw_net *reduced; /* a reduced instance of the network, without faults; or NULL */
} deadlock_check;

static const fw_net *build_reduced(fw_context *context, const fw_machine *machine) {
    const fw_topology *topology = machine->topology;
    if (machine->net.routers <= FW_REDUCED_ROUTERS || !topology->reduced ||
        machine->fabric.routing->prepare)
        return NULL;
    fw_net *net = FW_NEW(&context->arena, fw_net, 1);
    *net = (fw_net){.channels = 1, .channel_classes = 1};
    size_t notices = context->notices.count;
    bool built = topology->build(context, topology->reduced(&context->arena, &machine->net), net);
    context->notices.count = notices;
    net->legs = machine->net.legs;
    return built ? net : NULL;
}

static fw_proof prove_on(const deadlock_check *q, const fw_net *net, uint32_t channels,
                         fw_cycle_wanted wanted) {
    const fw_fabric_config *fabric = &q->machine->fabric;
    return fw_prove(&q->context->arena,
                    (fw_routed_net){.net = net,
                                    .routing = fabric->routing,
                                    .virtual_channels = channels,
                                    .local_detours = fw_has_local_detours(fabric)},
                    wanted);
}

static fw_verdict verdict_on(const deadlock_check *q, const fw_net *net, uint32_t channels) {
    uint64_t case_key = fw_hash(q->fingerprint, 2 * channels + (net == q->reduced));
    uint32_t verdict = fw_map_get(&q->known->verdicts, case_key);
    if (verdict == FW_NONE) {
        verdict = prove_on(q, net, channels, FW_ANY_CYCLE).verdict;
        *fw_map_entry(q->known->arena, &q->known->verdicts, case_key) = verdict;
    }
    return (fw_verdict)verdict;
}

/* Decides whether the network can deadlock with this many virtual channels. A routing that orders
 * its channels cannot, and is walked only on a small network and if `thorough`.
 *
 * Unless `thorough`, a reduced instance settles the question if it can deadlock, or if it cannot
 * and the network has no faults. Failed nodes and spares are no faults here: they add no route
 * between routers. */
static fw_verdict verdict_with(const deadlock_check *q, uint32_t channels, bool thorough) {
    const fw_net *net = &q->machine->net;
    const fw_routing *routing = q->machine->fabric.routing;
    if (routing->orders_channels && channels >= net->channel_classes + routing->further_classes) {
        bool is_walked = thorough && net->routers <= FW_REDUCED_ROUTERS;
        return is_walked && verdict_on(q, net, channels) == FW_CAN_DEADLOCK ? FW_CAN_DEADLOCK
                                                                            : FW_DEADLOCK_FREE;
    }
    fw_verdict small = q->reduced ? verdict_on(q, q->reduced, channels) : FW_TOO_LARGE_TO_PROVE;
    bool settled = small == FW_CAN_DEADLOCK || (small == FW_DEADLOCK_FREE && !net->failed_routers);
    fw_verdict whole = settled && !thorough ? small : verdict_on(q, net, channels);
    return whole == FW_TOO_LARGE_TO_PROVE && settled ? small : whole;
}

/* Returns the fewest virtual channels for each virtual network, from `from` on, that are not known
 * to deadlock; or zero if there is no such number. */
static uint32_t fewest_channels(const deadlock_check *q, uint32_t from) {
    const fw_net *net = &q->machine->net;
    if (net->routers > FW_REDUCED_ROUTERS || net->failed_routers)
        from = FW_MAX(from, net->channel_classes);
    uint32_t most = FW_MOST_VIRTUAL_CHANNELS / fw_virtual_networks(&q->machine->fabric);
    for (uint32_t channels = from; channels <= most; channels++)
        if (verdict_with(q, channels, false) != FW_CAN_DEADLOCK)
            return channels;
    return 0;
}

const char *fw_channel_set_name(fw_arena *arena, uint32_t mask) {
    fw_text text = {0};
    fw_append(arena, &text, "virtual channel%s", mask & (mask - 1) ? "s" : "");
    for (const char *gap = " "; mask; mask &= mask - 1, gap = ", ")
        fw_append(arena, &text, "%s%d", gap, __builtin_ctz(mask));
    return text.items;
}

static const char *cycle_text(fw_arena *arena, const fw_machine *machine) {
    const fw_net *net = machine->cycle_net;
    size_t length = machine->proof.cycle.count;
    fw_text text = {0};
    fw_append(arena, &text, "%s these %zu channels can wait for each other in a cycle:",
              net == &machine->net
                  ? "Packets in"
                  : fw_format(arena, "In a smaller one of %u routers, packets in", net->routers),
              length);
    for (size_t i = 0; i < FW_MIN(length, MOST_SHOWN); i++) {
        fw_channel_set set = machine->proof.cycle.items[i];
        fw_append(arena, &text, "\n  %s -> %s (%s)", fw_net_end_name(arena, net, set.link, false),
                  fw_net_end_name(arena, net, set.link, true),
                  fw_channel_set_name(arena, set.virtual_channels));
    }
    if (length > MOST_SHOWN)
        fw_append(arena, &text, "\n  and %zu more", length - MOST_SHOWN);
    return text.items;
}

/* What the virtual channels are divided among, if there are several virtual networks. */
static const char *name_networks(fw_arena *arena, const fw_fabric_config *fabric) {
    const char *classes = fw_format(arena, "%u traffic classes", fw_traffic_classes(fabric));
    if (!fabric->router.reply_channels)
        return classes;
    return fw_traffic_classes(fabric) == 1
               ? "requests and replies"
               : fw_format(arena, "the requests and replies of %s", classes);
}

/* Whether the routing needs more virtual channels than there can be, only because they are
 * divided. */
static bool has_too_many_networks(const deadlock_check *q) {
    uint32_t networks = fw_virtual_networks(&q->machine->fabric);
    return networks > 1 && !fewest_channels(q, 1) &&
           verdict_with(q, FW_MOST_VIRTUAL_CHANNELS, false) != FW_CAN_DEADLOCK;
}

/* The remedy for virtual channels that are too few. `needed` is for each virtual network, or zero.
 */
static const char *remedy_for(const deadlock_check *q, uint32_t needed) {
    fw_arena *arena = &q->context->arena;
    if (needed)
        return fw_format(arena, "use at least %u",
                         needed * fw_virtual_networks(&q->machine->fabric));
    if (has_too_many_networks(q))
        return fw_format(arena, "a link has at most %d, so use %s or another routing",
                         FW_MOST_VIRTUAL_CHANNELS,
                         fw_traffic_classes(&q->machine->fabric) > 1 ? "fewer traffic classes"
                                                                     : "no reply channels");
    return "use another routing";
}

static_assert(FW_MOST_TRAFFIC_CLASSES * FW_MESSAGE_CLASSES <= FW_MOST_VIRTUAL_CHANNELS,
              "every virtual network can have a virtual channel");

static bool refuse_uneven(const deadlock_check *q, uint32_t given) {
    fw_arena *arena = &q->context->arena;
    const fw_fabric_config *fabric = &q->machine->fabric;
    uint32_t networks = fw_virtual_networks(fabric);
    uint32_t each = FW_MAX(fewest_channels(q, 1), given / networks + 1);
    return fw_refuse(q->context, key,
                     "the virtual channels are divided equally among %s, so their number must be "
                     "%s; use %u",
                     name_networks(arena, fabric),
                     networks == 2 ? "even" : fw_format(arena, "a multiple of %u", networks),
                     networks * FW_MIN(each, FW_MOST_VIRTUAL_CHANNELS / networks));
}

/* Finds the dependency cycle, and returns a message that shows it and gives the remedy. */
static const char *explain_deadlock(const deadlock_check *q, uint32_t needed, bool allowed) {
    fw_arena *arena = &q->context->arena;
    fw_machine *machine = q->machine;
    const fw_fabric_config *fabric = &machine->fabric;
    bool whole = verdict_on(q, &machine->net, fw_routed_channels(fabric)) == FW_CAN_DEADLOCK;
    machine->cycle_net = whole || !q->reduced ? &machine->net : q->reduced;
    machine->proof = prove_on(q, machine->cycle_net, fw_routed_channels(fabric), FW_SHORT_CYCLE);
    return fw_format(
        arena, "with %u virtual channel%s%s, %s routing on this %s can deadlock; %s%s%s. %s",
        fabric->virtual_channels, fabric->virtual_channels > 1 ? "s" : "",
        fw_virtual_networks(fabric) > 1
            ? fw_format(arena, " divided among %s", name_networks(arena, fabric))
            : "",
        fabric->routing->about.name, machine->topology->about.name, remedy_for(q, needed),
        fabric->routing->prepare && fw_net_is_two_way(&machine->net) ? ", or up-down routing" : "",
        allowed ? "" : ", or set machine.allow_deadlock to true", cycle_text(arena, machine));
}

bool fw_machine_make_safe(fw_context *context, const fw_machine_settings *settings,
                          fw_network_cache *known, fw_machine *machine) {
    fw_fabric_config *fabric = &machine->fabric;
    deadlock_check q = {.context = context,
                        .machine = machine,
                        .known = known,
                        .fingerprint = fingerprint(machine),
                        .reduced = build_reduced(context, machine)};
    int64_t given = settings->router.virtual_channels;
    uint32_t networks = fw_virtual_networks(fabric);
    if (given != FW_AUTO && given % networks)
        return refuse_uneven(&q, (uint32_t)given);
    uint32_t each = given == FW_AUTO ? fewest_channels(&q, 1) : (uint32_t)given / networks;
    /* A routing that needs only one may still split two into classes, as on a ring of three. */
    if (given == FW_AUTO && each && fw_classes_need_spare_channels(&fabric->router))
        each = FW_MAX(each, FW_MIN(FW_MAX(2 * each, 4), FW_MOST_VIRTUAL_CHANNELS / networks));
    fabric->virtual_channels = networks * (each ? each : FW_MOST_VIRTUAL_CHANNELS / networks);
    if (!fw_fabric_fits(fabric))
        return fw_refuse(context, key,
                         "this network's links have more than %d virtual channels in all; use "
                         "fewer, or a smaller network",
                         FW_MOST_FABRIC_VCS);
    uint32_t routed = fw_routed_channels(fabric);
    bool may_deadlock = verdict_with(&q, routed, false) == FW_CAN_DEADLOCK;
    machine->proof.verdict = verdict_with(&q, routed, known->checking || may_deadlock);
    if (machine->proof.verdict == FW_DEADLOCK_FREE) {
        fw_no_effect(context, "machine.allow_deadlock", "this network cannot deadlock");
    } else if (machine->proof.verdict == FW_TOO_LARGE_TO_PROVE) {
        fw_notify(context, "machine.topology",
                  "this network is too large to be proved free of deadlock; a run that does "
                  "deadlock ends and says so");
    } else if (known->checking || !settings->allow_deadlock) {
        machine->deadlock_report =
            explain_deadlock(&q, fewest_channels(&q, routed + 1), settings->allow_deadlock);
        return known->checking || fw_refuse(context, key, "%s", machine->deadlock_report);
    } else {
        fw_notify(context, NULL,
                  "%s routing on this %s can deadlock, and a run that does ends and says so; "
                  "'flitwise check' shows the cycle",
                  fabric->routing->about.name, machine->topology->about.name);
    }
    return true;
}
