/* The machine of a coarse scale. Each of its packets stands for F real ones, where F is the scale's
 * factor. Links keep their rates and latencies, so an idle path takes as long as before. All that a
 * router spends once for each packet grows F times, so that each takes the same share of the time:
 *
 *     pause between packets  = F * (routing_delay, release_delay)
 *     buffer / credit loop   = real buffer / real credit loop
 *
 * The second is kept by making credits late. A head that finds no packet ahead of it is spared all
 * but one real routing delay, which its credits make up for.
 *
 * Buffers of as many packets as the real ones would swallow whole messages, and congestion would
 * never spread. So they shrink towards their real size in bytes, but keep room for a packet to come
 * while one leaves, and for one more where routers store and forward. */
#include "model/fabric/flow/state.h"

#include "model/fabric/idle_timing.h"

#include <math.h>
#include <string.h>

enum { FEWEST_BUFFERED_FLITS = 4 };

typedef struct {
    const fw_fabric_config *real;
    fw_fabric_config *own;
    uint32_t real_flits, flits; /* of a full packet */
    double merged;              /* real_flits / flits */
    double shrink;              /* how many times fewer packets a buffer holds */
    uint32_t joined;            /* the real phits in one of its own */
} enlargement;

static bool has_one_rate(const fw_net *net) {
    fw_time seen = 0;
    for (size_t i = 0; i < net->link_types.count; i++) {
        fw_time own = net->link_types.items[i].phit_time;
        if (own && seen && own != seen)
            return false;
        seen = own ? own : seen;
    }
    return true;
}

static uint32_t least_buffer(const fw_net *net) {
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < net->link_types.count; i++)
        least = FW_MIN(least, net->link_types.items[i].buffer);
    return least;
}

static int64_t divided(int64_t flits, double by) {
    return flits > 0 ? FW_MAX(llround((double)flits / by), 1) : flits;
}

/* Packets that only stand for repeats keep their buffers, as each repeat would find them. Buffers
 * that must be empty before they are used again hold one packet whatever their size. */
static void choose_flits(enlargement *e, const fw_scale *scale) {
    uint32_t grain = scale->is.grain;
    double buffered = (double)least_buffer(e->real->net) / e->real_flits;
    double wanted = fmax(scale->is.flits, ceil(FEWEST_BUFFERED_FLITS / buffered));
    double kept = grain < FW_QUICK_GRAIN ? 2 : 1.5;
    if (e->own->switching == FW_STORE_AND_FORWARD)
        kept += 1;
    e->flits = (uint32_t)fmin(wanted, e->real_flits);
    e->merged = (double)e->real_flits / e->flits;
    e->shrink = e->real->router.wait_for_tail_credit ? 1 : fmax(fmin(grain, buffered / kept), 1);
}

/* Headers count as payload. Phits stay small, so that a head crosses a router in its real time. But
 * a worm cannot outrun its phits on a slower link behind it, so there they grow with the flits. */
static void enlarge_packets(enlargement *e, uint32_t factor, bool one_rate) {
    const fw_fabric_config *real = e->real;
    fw_fabric_config *own = e->own;
    uint32_t real_flit = real->flit / real->phit;
    uint32_t packet = fw_packet_phits(real, real->payload);
    uint32_t flit = e->flits == e->real_flits ? factor * real_flit
                                              : (factor * packet + e->flits - 1) / e->flits;
    bool has_worms = real->switching == FW_WORMHOLE || real->switching == FW_HYBRID;
    e->joined = has_worms && !one_rate ? FW_MAX(flit / real_flit, 1) : 1;
    flit = (flit + e->joined - 1) / e->joined * e->joined;
    own->phit = real->phit * e->joined;
    own->flit = real->phit * flit;
    own->header = 0;
    own->payload = e->flits == e->real_flits ? factor * packet * real->phit : e->flits * own->flit;
    own->bus_bandwidth *= (double)packet * real->phit / real->payload;
}

static void enlarge_router(const enlargement *e, uint32_t factor) {
    fw_fabric_config *own = e->own;
    fw_router_settings *router = &own->router;
    router->routing_delay *= factor;
    router->release_delay *= factor;
    own->spared_routing_delay = router->routing_delay - e->real->router.routing_delay;
    router->shared_buffer = divided(router->shared_buffer, e->merged * e->shrink);
    router->output_buffer = divided(router->output_buffer, e->merged * e->shrink);
    /* A threshold of a packet or more stays one, or a packet's own flits would pass it. */
    for (uint32_t *at = own->detour_threshold; at < own->detour_threshold + FW_LINK_CLASSES; at++)
        *at = (uint32_t)FW_MAX(divided(*at, e->merged * e->shrink),
                               FW_MIN(divided(*at, e->merged), e->flits));
}

static fw_link_type enlarged_link(const enlargement *e, const fw_link_type *real) {
    fw_link_type own = *real;
    own.phit_time *= e->joined;
    own.buffer = (uint32_t)divided(real->buffer, e->merged * e->shrink);
    if (real->buffer < e->real_flits)
        own.buffer = FW_MAX(FW_MIN(own.buffer, e->flits - 1), 1);
    own.latency = FW_MAX(own.latency - (own.phit_time - real->phit_time), 0);
    return own;
}

/* How late a link's credits must be, for its credit loop to have the length that it should. */
static fw_time credit_lag(const enlargement *e, const fw_link_type *real, const fw_link_type *own) {
    const fw_router_settings *router = &e->real->router;
    double stretch =
        (double)e->own->payload / (fw_packet_phits(e->real, e->real->payload) * e->real->phit);
    double routing = (double)router->routing_delay;
    if (!router->wait_for_tail_credit)
        routing *= fmin((double)real->buffer / e->real_flits, 1);
    double loop = (fw_credit_loop(e->real, real) + routing) * stretch;
    if (!router->wait_for_tail_credit)
        loop *= e->merged * (double)(own->buffer + e->own->router.shared_buffer) /
                (double)(real->buffer + router->shared_buffer);
    else if (fw_carries_worms(e->real, real) && real->buffer >= e->real_flits)
        /* The loop holds one flit's time, which is not stretched alike if flits have merged. */
        loop += (double)real->phit_time * (e->own->flit - stretch * e->real->flit) / e->real->phit;
    return (fw_time)floor(loop - routing - fw_credit_loop(e->own, own));
}

void fw_enlarge(fw_arena *arena, const fw_fabric_config *real, fw_scale *scale) {
    const fw_link_type *types = real->net->link_types.items;
    size_t count = real->net->link_types.count;
    bool one_rate = has_one_rate(real->net);
    enlargement e = {
        .real = real, .own = &scale->config, .real_flits = fw_packet_flits(real, real->payload)};
    /* Storing a coarse packet at each router would take far too long. The engine adds a real one's
     * time in the end. But only storing lets a packet cross from a slow link to a fast one. */
    scale->cuts_through =
        real->switching == FW_STORE_AND_FORWARD && one_rate && scale->is.grain > 1;
    if (scale->cuts_through)
        scale->config.switching = FW_CUT_THROUGH;
    choose_flits(&e, scale);
    enlarge_packets(&e, scale->is.factor, one_rate);
    enlarge_router(&e, scale->is.factor);
    memset(&scale->net.link_types, 0, sizeof scale->net.link_types);
    for (size_t i = 0; i < count; i++)
        FW_PUSH(arena, scale->net.link_types, enlarged_link(&e, &types[i]));
    fw_time *lags = FW_NEW(arena, fw_time, count);
    for (size_t i = 0; i < count; i++)
        lags[i] = credit_lag(&e, &types[i], &scale->net.link_types.items[i]);
    scale->config.credit_lags = lags;
}
