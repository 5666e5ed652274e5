/* The steps of a calibration, and its report. The logs are sorted (evidence.c), the nodes are given
 * their shape (nodes.c), the path between two nodes is fitted to the ping-pong (path.c), and then
 * all costs are fitted to all benchmarks (joint.c). */
#include "commands/calibrate/calibrate.h"

#include "commands/calibrate/joint.h"
#include "model/base/meter.h"

/* A benchmark with a mean error above this is poorly met. */
#define POOR_PERCENT 25

static bool check_inputs(const fw_draft *d) {
    const fw_evidence *e = d->evidence;
    if (d->base->machine.part_count || d->base->machine.platform.working_count < 2)
        return fw_refuse(
            d->context, NULL,
            "the base must be one network of at least two nodes; calibrate each cluster by itself");
    for (size_t i = 0; i < e->series.count; i++)
        if (e->series.items[i].kind != FW_LOG_STREAM || e->series.items[i].nodes == 1)
            return true;
    fw_set_failure(d->context, FW_BAD_INPUT, NULL,
                   "a stream gives no latency; add the log of a ping-pong, such as osu_latency's");
    d->context->failure.place = e->series.items->fit.place;
    return false;
}

static bool check_sets(const fw_draft *d) {
    const char *key = fw_replaced_key(d);
    return !key ||
           fw_refuse(d->context, NULL,
                     "calibration fits machine.%s to the log, and would replace your --set; leave "
                     "that out, and set the key on top of the printed machine",
                     key);
}

static void record_errors(fw_draft *d, double mean_percent, double max_percent) {
    fw_arena *arena = &d->context->arena;
    fw_draft_set(d, "calibration.mean_error_percent", fw_format(arena, "%.1f", mean_percent),
                 "fitted: the error that the fit leaves");
    fw_draft_set(d, "calibration.max_error_percent", fw_format(arena, "%.1f", max_percent),
                 "fitted: likewise");
}

static void report_path(fw_draft *d, const fw_path_match *match, fw_text *head) {
    fw_arena *arena = &d->context->arena;
    fw_samples s = d->evidence->ping_pong->fit.samples;
    const char *outliers = fw_outlier_sizes(arena, s, match->regimes.is_outlier);
    const char *agreement = fw_format(arena,
                                      "between nodes 0 and 1 the machine is within %.1f%% of the "
                                      "log on average, and %.1f%% at worst",
                                      match->misfit.mean_percent, match->misfit.max_percent);
    fw_notify(d->context, NULL, "%s%s%s%s", agreement,
              outliers ? ", apart from the outliers at " : "", outliers ? outliers : "",
              match->is_poor ? "; that is a poor match: the log is noisy, or the base has costs "
                               "that the log does not"
                             : "");
    fw_append(arena, head,
              "# Calibrated on a ping-pong of %zu sizes, from %.15g B to %.15g B:\n# %s.\n",
              s.count, s.bytes[0], s.bytes[s.count - 1], agreement);
    if (outliers)
        fw_append(arena, head, "# Single outliers, which are left out: %s.\n", outliers);
    record_errors(d, match->misfit.mean_percent, match->misfit.max_percent);
}

/* The recorded errors then cover both benchmarks. */
static bool report_stream(fw_draft *d, const fw_path_match *match, fw_text *head) {
    const double *errors = fw_measure_errors(d);
    if (!errors)
        return false;
    fw_arena *arena = &d->context->arena;
    double error = errors[d->evidence->stream - d->evidence->series.items];
    const char *agreement = fw_format(arena, "stream's mean error is %.1f%%", error);
    record_errors(d, (match->misfit.mean_percent + error) / 2,
                  fmax(match->misfit.max_percent, error));
    fw_notify(d->context, NULL, "the %s", agreement);
    fw_append(arena, head, "# The %s.\n", agreement);
    return true;
}

static bool report_errors(fw_draft *d, fw_text *head) {
    fw_arena *arena = &d->context->arena;
    const double *errors = fw_measure_errors(d);
    if (!errors)
        return false;
    fw_text list = {0};
    double sum = 0;
    double worst = 0;
    double count = 0;
    fw_append(arena, head,
              "# Calibrated on these benchmarks, with this mean error over their sizes:\n");
    for (size_t i = 0; i < d->evidence->series.count; i++) {
        if (isnan(errors[i]))
            continue;
        const char *line = fw_format(
            arena, "%5.1f%%  %s%s", errors[i], d->evidence->series.items[i].label,
            errors[i] > POOR_PERCENT ? ": a poor match, so trust its predictions little" : "");
        fw_append(arena, head, "# %s\n", line);
        fw_append(arena, &list, "\n  %s", line);
        sum += errors[i];
        worst = fmax(worst, errors[i]);
        count++;
    }
    record_errors(d, sum / fmax(count, 1), worst);
    fw_notify(d->context, NULL, "the machine meets the logs with these mean errors:%s",
              list.count ? list.items : "");
    return true;
}

/* Names the kinds of unknown of which the logs settle none, each with the benchmark that would. */
static void report_unsettled(const fw_draft *d, const fw_unknowns *unknowns, fw_text *head) {
    fw_arena *arena = &d->context->arena;
    bool is_present[FW_UNKNOWN_KINDS] = {0};
    bool is_settled[FW_UNKNOWN_KINDS] = {0};
    for (const fw_unknown *u = unknowns->items; u < unknowns->items + unknowns->count; u++) {
        is_present[u->kind] = true;
        is_settled[u->kind] |= u->is_settled;
    }
    fw_text list = {0};
    for (size_t kind = 0; kind < FW_UNKNOWN_KINDS; kind++) {
        const fw_unknown_traits *traits = &fw_traits[kind];
        if (!is_present[kind] || is_settled[kind] || !traits->settled_by ||
            fw_overlay_has(d->given, traits->key))
            continue;
        if (!list.count)
            fw_append(arena, head,
                      "# The logs do not settle these values. Each names what would:\n");
        fw_append(arena, head, "#   %s: %s\n", traits->key, traits->settled_by);
        fw_append(arena, &list, "\n  %s: %s", traits->key, traits->settled_by);
    }
    if (list.count)
        fw_notify(d->context, NULL, "the logs do not settle these values; each names what would:%s",
                  list.items);
}

static const char *write_file(fw_draft *d, const fw_path_match *path, const fw_unknowns *unknowns) {
    fw_arena *arena = &d->context->arena;
    for (size_t i = 0; i < d->changes.count; i++)
        fw_notify(d->context, NULL, "%s", d->changes.items[i]);
    fw_text text = {0};
    if (fw_is_only_path(d->evidence)) {
        report_path(d, path, &text);
        if (d->evidence->stream && !report_stream(d, path, &text))
            return NULL;
    } else if (!report_errors(d, &text)) {
        return NULL;
    }
    report_unsettled(d, unknowns, &text);
    fw_append(
        arena, &text,
        "# That is calibration, and no prediction. Test it on another log with `expect`.\n"
        "# Two nodes show little of the network: make `topology` and the switches your own.\n%s",
        fw_overlay_text(arena, &d->machine, 0));
    return text.items;
}

const char *fw_calibrate(fw_context *context, fw_log_paths paths, fw_names sets) {
    fw_arena *arena = &context->arena;
    fw_overlay given = {0};
    fw_evidence evidence;
    size_t notices = context->notices.count;
    fw_draft d = {.context = context,
                  .evidence = &evidence,
                  .base = fw_trial_base(context, sets, &given),
                  .given = &given};
    context->notices.count = notices;
    if (!d.base || !fw_gather_evidence(context, paths, &d.base->settings.machine.host, &evidence) ||
        !check_inputs(&d))
        return NULL;
    FW_SPAN(span, arena, .activity = "calibrating");
    d.machine = fw_overlay_copy(arena, &given);
    if (!fw_overlay_has(&given, "description"))
        fw_draft_set(&d, "description", "Calibrated on measured benchmarks", NULL);
    fw_path_match path = {0};
    fw_unknowns unknowns;
    if (!fw_shape_nodes(&d) || (evidence.ping_pong && !fw_calibrate_path(&d, &path)) ||
        !check_sets(&d) || !fw_fit_jointly(&d, &unknowns))
        return NULL;
    const char *text = write_file(&d, &path, &unknowns);
    for (size_t i = 0; i < evidence.on_rows.count; i++)
        FW_PUSH(arena, context->notices, evidence.on_rows.items[i]);
    return text;
}
