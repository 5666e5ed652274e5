/* The first step of a calibration: fitting links and hosts to the ping-pong between two nodes.
 *
 * The network accounts for as much of each measured time as it can. First the base machine's links
 * are made as fast as the log, and then the processors' overheads are fitted to the remainder. A
 * stream shows how much of that is latency instead (overlap.c). */
#include "commands/calibrate/host_lines.h"

#include "model/base/names.h"
#include "model/base/units.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

/* The mean and worst errors that calibration aims for, in percent. The search ends once both errors
 * are within the share GOOD_ENOUGH of these. */
#define MEAN_ERROR 4
#define WORST_ERROR 15
#define GOOD_ENOUGH 0.7
enum { SHORT_BYTES = 64, SHORTEST_RENDEZVOUS = 1024, PROBE_BYTES = 1 << 20 };

static const char *time_text(fw_draft *d, double us) {
    return fw_format(&d->context->arena, "%.0f ns", 1000 * us);
}

static const char *rate_text(fw_draft *d, double MBps) {
    return fw_MBps_text(&d->context->arena, MBps);
}

static double stream_MBps(const fw_draft *d) {
    return d->evidence->stream ? d->evidence->stream->fit.peak_MBps : 0;
}

/* Without short messages in the log, the base's costs hold below the log's first size. */
static bool keeps_short_messages(const fw_draft *d) {
    return isnan(d->evidence->ping_pong->fit.model.t0_us);
}

/* Makes the log's sizes cost the processors nothing, so that a trial times the network alone. */
static void clear_costs(fw_draft *d) {
    double first = keeps_short_messages(d) ? d->evidence->ping_pong->fit.samples.bytes[0] : 0;
    fw_write_host_lines(d, &(fw_host_line){.min_size = first}, 1);
    if (keeps_short_messages(d)) {
        fw_draft_note(
            d, fw_format(&d->context->arena,
                         "the log has no short messages, so those below %.0f B keep the base's "
                         "costs",
                         first));
        return;
    }
    fw_draft_set(d, "host.eager_limit", "auto", "assumed: the log shows no handshake");
}

static void lift_message_limit(fw_draft *d) {
    const fw_host_settings *host = &d->base->settings.machine.host;
    fw_samples s = d->evidence->ping_pong->fit.samples;
    if (host->message_limit == FW_AUTO || s.bytes[s.count - 1] <= (double)host->message_limit)
        return;
    fw_draft_set(d, "host.message_limit", "auto",
                 "assumed: the log has longer messages than the base takes");
    if (host->buffer.size != FW_AUTO)
        fw_draft_set(d, "host.buffer.size", "auto", "assumed, for the same reason");
    fw_draft_note(d, "the log has messages over the base's message_limit, which is lifted");
}

static uint32_t host_links_of_first_router(const fw_net *net) {
    uint32_t count = 0;
    for (uint32_t endpoint = 0; endpoint < net->endpoints; endpoint++)
        count += fw_net_router_of(net, endpoint) == fw_net_router_of(net, 0);
    return count;
}

/* How many times as many adapters a router has as it would with one on each node. On a fat tree
 * that is 1, as more adapters bring more switches. */
static double crowding(fw_draft *d) {
    fw_arena *arena = &d->context->arena;
    if (d->base->machine.net.adapters == 1)
        return 1;
    fw_overlay single = fw_overlay_copy(arena, &d->machine);
    fw_overlay_set(arena, &single, (fw_override_line){.key = "host.channels", .value = "1"});
    fw_overlay_set(arena, &single,
                   (fw_override_line){.key = "host.adapter.per_rank", .value = "auto"});
    const fw_point *point = fw_trial_machine(d->context, &single, NULL);
    if (!point) {
        d->context->status = FW_OK;
        return 1;
    }
    return (double)host_links_of_first_router(&d->base->machine.net) /
           host_links_of_first_router(&point->machine.net);
}

/* Cables that stayed faster than the hosts' would make any taper look free. They keep their
 * proportion to what a router's nodes can send. */
static void slow_cables(fw_draft *d, double adapter_MBps) {
    fw_arena *arena = &d->context->arena;
    double raw_MBps = adapter_MBps * fmax(crowding(d), 1);
    const fw_machine_settings *base = &d->base->settings.machine;
    const struct {
        const char *key;
        double base_value;
    } cables[] = {{.key = "link.bandwidth", .base_value = base->link.bandwidth},
                  {.key = "links.local.bandwidth", .base_value = base->links.local.bandwidth},
                  {.key = "links.global.bandwidth", .base_value = base->links.global.bandwidth}};
    double host =
        base->links.host.bandwidth == FW_AUTO ? base->link.bandwidth : base->links.host.bandwidth;
    for (size_t i = 0; raw_MBps < 0.8 * host / 1e6 && i < FW_COUNT_OF(cables); i++) {
        const char *key = fw_format(arena, "machine.%s", cables[i].key);
        if (cables[i].base_value != host || fw_overlay_has(d->given, cables[i].key))
            continue;
        fw_draft_set(d, cables[i].key, rate_text(d, raw_MBps),
                     "assumed: like the hosts' links, as in the base");
        fw_draft_note(
            d, fw_format(arena,
                         "the log is slower than the base's links, so %s is lowered to the hosts' "
                         "%s; if your switches' cables are faster, give their rate with --set %s",
                         cables[i].key, fw_rate_text(arena, 1e6 * raw_MBps), key));
    }
}

/* Sets the bandwidths so that long messages carry `MBps` of payload, headers not counted. */
static void set_rates(fw_draft *d, double MBps) {
    fw_arena *arena = &d->context->arena;
    const fw_machine_settings *base = &d->base->settings.machine;
    const fw_fabric_config *fabric = &d->base->machine.fabric;
    if (base->host.adapter.stripe_size != FW_AUTO)
        MBps /= fw_channels_of_a_rank(&base->host);
    double raw = MBps * fw_packet_phits(fabric, fabric->payload) * fabric->phit / fabric->payload /
                 base->link.efficiency;
    /* Control processors handle every packet, even between neighbours. */
    bool controlled = base->host.forwarding.by == FW_BY_CONTROL_PROCESSOR;
    if (controlled && 2 * (double)base->host.forwarding.overhead / FW_US > fabric->payload / MBps) {
        fw_draft_set(d, "host.forwarding.overhead", "0 ns",
                     "assumed: the base's is too long for the log's rate");
        fw_draft_note(
            d, "the base's host.forwarding.overhead cannot sustain the log's rate, and is removed");
    }
    const struct {
        const char *key;
        double base_value, least, needs;
    } rates[] = {
        {.key = "link.bandwidth", .base_value = base->link.bandwidth, .least = raw, .needs = raw},
        {.key = "links.local.bandwidth",
         .base_value = base->links.local.bandwidth,
         .least = raw,
         .needs = raw},
        {.key = "links.global.bandwidth",
         .base_value = base->links.global.bandwidth,
         .least = raw,
         .needs = raw},
        {.key = "host.bus_bandwidth",
         .base_value = base->host.bus_bandwidth,
         .least = 1.05 * MBps,
         .needs = 2 * MBps},
        {.key = "host.buffer.bandwidth",
         .base_value = base->host.buffer.bandwidth,
         .least = MBps,
         .needs = INFINITY},
        {.key = "host.forwarding.bandwidth",
         .base_value = base->host.forwarding.bandwidth,
         .least = controlled ? raw : 0,
         .needs = INFINITY}};
    for (size_t i = 0; i < FW_COUNT_OF(rates); i++) {
        if (rates[i].base_value == FW_AUTO || rates[i].base_value / 1e6 >= 0.995 * rates[i].least)
            continue;
        fw_draft_set(d, rates[i].key, rate_text(d, rates[i].needs),
                     "fitted: raised, as the log exceeds the base's");
        fw_draft_note(
            d,
            fw_format(arena, "the log needs more than the base's %s of %s, which is raised to %s",
                      rates[i].key, fw_rate_text(arena, rates[i].base_value),
                      isinf(rates[i].needs) ? "unlimited"
                                            : fw_rate_text(arena, 1e6 * rates[i].needs)));
    }
    slow_cables(d, raw);
    fw_draft_set(d, "links.host.bandwidth", rate_text(d, raw),
                 stream_MBps(d) > d->evidence->ping_pong->fit.model.r_inf_MBps
                     ? "fitted to the rate of long messages in a stream"
                     : "fitted to the rate of long messages");
}

static void scale_delays(fw_draft *d, double factor) {
    const fw_machine_settings *base = &d->base->settings.machine;
    const struct {
        const char *key;
        fw_time base_value;
    } delays[] = {{.key = "link.latency", .base_value = base->link.latency},
                  {.key = "links.host.latency", .base_value = base->links.host.latency},
                  {.key = "links.local.latency", .base_value = base->links.local.latency},
                  {.key = "links.global.latency", .base_value = base->links.global.latency},
                  {.key = "router.delay", .base_value = base->router.delay},
                  {.key = "router.routing_delay", .base_value = base->router.routing_delay}};
    for (size_t i = 0; i < FW_COUNT_OF(delays); i++)
        if (delays[i].base_value > 0)
            fw_draft_set(d, delays[i].key,
                         time_text(d, factor * (double)delays[i].base_value / FW_US),
                         "assumed: the base's, shortened to fit within the log's latency");
}

static void free_buffers(fw_draft *d) {
    static const char *const keys[] = {"router.buffer",      "router.hybrid_buffer",
                                       "link.buffer",        "links.host.buffer",
                                       "links.local.buffer", "links.global.buffer"};
    const fw_machine_settings *base = &d->base->settings.machine;
    const int64_t base_value[] = {base->router.buffer,      base->router.hybrid_buffer,
                                  base->link.buffer,        base->links.host.buffer,
                                  base->links.local.buffer, base->links.global.buffer};
    size_t before = d->machine.count;
    for (size_t i = 0; i < FW_COUNT_OF(keys); i++)
        if (base_value[i] != FW_AUTO)
            fw_draft_set(d, keys[i], "auto", "assumed: the base's is too small for the log's rate");
    if (d->machine.count > before)
        fw_draft_note(d, "the base's buffers cannot sustain the log's rate, and are enlarged");
}

static double slowest_short_us(fw_samples s) {
    double most = 0;
    for (size_t i = 0; i < s.count && s.bytes[i] <= SHORT_BYTES; i++)
        most = fmax(most, s.times_us[i]);
    return most;
}

/* Fits the link and router latencies. A streaming benchmark shows how long a short message occupies
 * a processor, and the rest of the message's time is put down to the adapter. */
static void set_latencies(fw_draft *d, double network_us) {
    const fw_machine_settings *base = &d->base->settings.machine;
    const fw_path_fit *stream = d->evidence->stream ? &d->evidence->stream->fit : NULL;
    fw_samples s = d->evidence->ping_pong->fit.samples;
    double quickest = gsl_stats_min(s.times_us, 1, s.count);
    if (network_us > 0.95 * quickest) {
        scale_delays(d, 0.5 * quickest / network_us);
        fw_draft_note(
            d, fw_format(&d->context->arena,
                         "the base's network alone takes %.3g us, which leaves nothing of the "
                         "log's %.3g us, so its delays are shortened",
                         network_us, quickest));
    } else if (stream && base->host.forwarding.by == FW_BY_ROUTER &&
               stream->samples.bytes[0] <= SHORT_BYTES) {
        double spare = quickest - network_us - 2 * slowest_short_us(stream->samples);
        fw_time base_value =
            base->links.host.latency == FW_AUTO ? base->link.latency : base->links.host.latency;
        if (spare > 0)
            fw_draft_set(d, "links.host.latency",
                         time_text(d, (double)base_value / FW_US + spare / 2),
                         "fitted: what the stream shows to be no processor's time");
    }
}

static bool speed_up_network(fw_draft *d, double MBps) {
    set_rates(d, MBps);
    fw_samples s = d->evidence->ping_pong->fit.samples;
    double longest = fmin(s.bytes[s.count - 1], fmax(PROBE_BYTES, 2 * s.bytes[0]));
    const double probes[] = {0, fmax(floor(longest / 2), s.bytes[0]), longest};
    const double *times = fw_trial_ping_pong(d->context, &d->machine, probes, 3);
    if (!times)
        return false;
    if (!keeps_short_messages(d))
        set_latencies(d, times[0]);
    times = fw_trial_ping_pong(d->context, &d->machine, probes, 3);
    if (times && (probes[2] - probes[1]) / (times[2] - times[1]) < 0.98 * MBps)
        free_buffers(d);
    return times;
}

/* The regime at which the rendezvous protocol starts, or `fit->count` if there is none. The
 * candidates are the long-message regimes from which on every start-up time has room for a
 * handshake, and the one with the largest jump in start-up time wins. */
static size_t first_with_handshake(const fw_regimes *fit, fw_samples s, double handshake_us) {
    const fw_line_fit *lines = fit->lines;
    size_t best = fit->count;
    double most = 0;
    for (size_t k = fit->count - 1; k && s.bytes[lines[k].first] > SHORTEST_RENDEZVOUS &&
                                    lines[k].t0_us - handshake_us >= lines[0].t0_us;
         k--) {
        double jump = lines[k].t0_us / lines[k - 1].t0_us;
        best = jump > most ? k : best;
        most = fmax(most, jump);
    }
    return best;
}

/* A regime starts just after the last size of the one before, as limits are most often powers of
 * two. */
static bool set_costs(fw_draft *d, const fw_regimes *regimes, fw_samples s, double handshake_us) {
    size_t rendezvous =
        keeps_short_messages(d) ? regimes->count : first_with_handshake(regimes, s, handshake_us);
    fw_host_lines lines = {0};
    for (size_t k = 0; k < regimes->count; k++) {
        const fw_line_fit *line = &regimes->lines[k];
        bool copies =
            line->us_per_byte * s.bytes[line->end - 1] > 0.002 * s.times_us[line->end - 1];
        fw_host_line own = {
            .min_size = k                         ? s.bytes[line->first - 1] + 1
                        : keeps_short_messages(d) ? s.bytes[0]
                                                  : 0,
            .processor = {.us = (line->t0_us - (k >= rendezvous ? handshake_us : 0)) / 2,
                          .us_per_byte = copies ? line->us_per_byte / 2 : 0}};
        FW_PUSH(&d->context->arena, lines, own);
        if (k == rendezvous)
            fw_draft_set(d, "host.eager_limit",
                         fw_format(&d->context->arena, "%.0f B", own.min_size - 1),
                         "assumed: from here on the times have room for a handshake");
    }
    if (d->evidence->stream && !fw_split_by_stream(d, &lines))
        return false;
    fw_write_host_lines(d, lines.items, lines.count);
    return true;
}

static bool fit_hosts(fw_draft *d, fw_path_match *match) {
    fw_samples s = d->evidence->ping_pong->fit.samples;
    const double *empty = fw_trial_ping_pong(d->context, &d->machine, (const double[]){0, 1}, 2);
    s.known_us = empty ? fw_trial_ping_pong(d->context, &d->machine, s.bytes, s.count) : NULL;
    if (!s.known_us)
        return false;
    match->regimes = fw_fit_regimes(&d->context->arena, s);
    if (!set_costs(d, &match->regimes, s, 2 * empty[0]))
        return false;
    const double *times = fw_trial_ping_pong(d->context, &d->machine, s.bytes, s.count);
    if (times)
        match->misfit = fw_misfit_of(s, times, match->regimes.is_outlier);
    return times;
}

/* The error as a share of the target error: above 1, it misses the target. */
static double error_ratio(const fw_path_match *match) {
    return fmax(match->misfit.mean_percent / MEAN_ERROR, match->misfit.max_percent / WORST_ERROR);
}

bool fw_calibrate_path(fw_draft *d, fw_path_match *match) {
    const fw_path_fit *fit = &d->evidence->ping_pong->fit;
    if (!(fit->model.r_inf_MBps > 0) || fit->samples.bytes[fit->samples.count - 1] < 4) {
        fw_set_failure(d->context, FW_BAD_INPUT, NULL,
                       "this ping-pong cannot give r_inf; measure it from a few bytes to a "
                       "megabyte or more");
        d->context->failure.place = fit->place;
        return false;
    }
    /* The link rates to try, as multiples of the measured rate. A faster link leaves the regimes
     * more freedom, but charges the processors with time that may be the network's. */
    static const double margins[] = {1, 1.1, 1.5, 3};
    double rate = fmax(fit->model.r_inf_MBps, stream_MBps(d));
    const fw_draft start = *d;
    for (size_t i = 0; i < FW_COUNT_OF(margins) && (!i || error_ratio(match) > GOOD_ENOUGH); i++) {
        fw_draft attempt = start;
        fw_path_match own;
        attempt.machine = fw_overlay_copy(&d->context->arena, &start.machine);
        attempt.changes = (fw_names){0};
        for (size_t k = 0; k < start.changes.count; k++)
            fw_draft_note(&attempt, start.changes.items[k]);
        clear_costs(&attempt);
        lift_message_limit(&attempt);
        if (!speed_up_network(&attempt, margins[i] * rate) || !fit_hosts(&attempt, &own))
            return false;
        if (!i || (error_ratio(&own) < 0.85 * error_ratio(match) && !fw_replaced_key(&attempt))) {
            *d = attempt;
            *match = own;
        }
    }
    match->is_poor = error_ratio(match) > 1;
    return true;
}
