/* Ranking a plan's designs, finding their bottlenecks, and testing the winner against the seeds'
 * spread and changes in price. */
#include "analysis/statistics/batches.h"
#include "commands/plan/plan.h"

#include <gsl/gsl_statistics.h>
#include <math.h>
#include <string.h>

/* The search for a price that changes the winner goes up to this multiple of the costliest
 * part's. */
enum { MOST_PRICE_FACTOR = 100 };

/* The logarithm of what the goal asks for, at these prices. */
static double merit(const fw_plan *plan, const fw_design *design, const fw_part_list *prices) {
    double cost = plan->settings.goal == FW_BEST_VALUE ? fw_bill_total(&design->bill, prices) : 1;
    return -design->log_time - log(fmax(cost, 1e-9));
}

static bool is_eligible(const fw_plan *plan, const fw_design *design, const fw_part_list *prices) {
    return !design->why_unranked && !fw_broken_limit(plan, design, prices);
}

static bool is_better(const fw_plan *plan, const fw_design *a, const fw_design *b,
                      const fw_part_list *prices) {
    if (a->why_unranked || b->why_unranked)
        return !a->why_unranked;
    if (is_eligible(plan, a, prices) != is_eligible(plan, b, prices))
        return is_eligible(plan, a, prices);
    double lead = merit(plan, a, prices) - merit(plan, b, prices);
    return lead != 0 ? lead > 0 : fw_bill_total(&a->bill, prices) < fw_bill_total(&b->bill, prices);
}

/* An insertion sort, which keeps ties in their order. */
void fw_plan_rank(fw_plan *plan) {
    fw_design *designs = plan->designs.items;
    for (size_t i = 1; i < plan->designs.count; i++) {
        fw_design moving = designs[i];
        size_t k = i;
        for (; k && is_better(plan, &moving, &designs[k - 1], &plan->settings.prices); k--)
            designs[k] = designs[k - 1];
        designs[k] = moving;
    }
}

bool fw_is_on_front(const fw_plan *plan, const fw_design *design) {
    for (const fw_design *d = plan->designs.items; d < plan->designs.items + plan->designs.count;
         d++)
        if (!d->why_unranked && d->log_time <= design->log_time && d->cost <= design->cost &&
            (d->log_time < design->log_time || d->cost < design->cost))
            return false;
    return !design->why_unranked;
}

bool fw_is_finalist(const fw_plan *plan, const fw_design *design) {
    return design - plan->designs.items < plan->settings.finalists &&
           is_eligible(plan, design, &plan->settings.prices);
}

/* Designs share their seeds, so differences are taken seed by seed. */
double fw_seed_spread(fw_arena *arena, const fw_plan *plan, const fw_design *design,
                      const fw_design *other) {
    size_t count = (size_t)plan->settings.replications;
    double *values = FW_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = design->log_times[i] - (other ? other->log_times[i] : 0);
    return fw_mean_half_width(values, count);
}

static double percent(double log_ratio) {
    return 100 * expm1(log_ratio);
}

/* Adding zero turns -0 into 0. */
double fw_tenths(double number) {
    return round(10 * number) / 10 + 0.0;
}

double fw_perfect_gap_percent(const fw_plan *plan, const fw_design *design) {
    return plan->perfect.why_unranked ? NAN : percent(design->log_time - plan->perfect.log_time);
}

/* Names what limits a job under a condition. `loss` is the logarithm of its time over that on the
 * fastest design. Designs have the same hosts, so hosts never explain a loss.
 *
 * Among neighbours, the busy and waiting percentages are of the whole mix's run, and so understate
 * what one job meets. If neighbours slow a job, they can do so only on the links. */
static const char *cause_of(fw_arena *arena, const fw_plan *plan, const fw_design *design,
                            size_t job, size_t condition, double loss) {
    static const char *const local_links[FW_FAMILIES] = {
        [FW_FAT_TREES] = "spine", [FW_TORI] = "torus"};
    enum { MOSTLY = 50, LITTLE = 25, SLOWED = 5 };
    const fw_job_timing *timing = &design->timings[job][condition];
    bool is_slowed =
        condition == FW_NEIGHBOURS && plan->settings.conditions[FW_SCATTERED] > 0 &&
        percent(timing->log_time - design->timings[job][FW_SCATTERED].log_time) > SLOWED;
    if (isnan(timing->busiest_percent) ||
        (!is_slowed && percent(loss) <= SLOWED && timing->waiting_percent < MOSTLY))
        return "the hosts";
    if (!is_slowed && timing->busiest_percent < LITTLE * timing->waiting_percent / 100)
        return "latency";
    const char *links = timing->busiest_class;
    /* Jobs share no host link, however busy one is. */
    if (is_slowed && strcmp(links, fw_link_class_name(FW_LINK_HOST)) == 0)
        return "links shared with other jobs";
    if (strcmp(links, fw_link_class_name(FW_LINK_LOCAL)) == 0 && local_links[design->family])
        links = local_links[design->family];
    return fw_format(arena, "%s links, %.0f%% busy", links, timing->busiest_percent);
}

/* The bottleneck is sought in the job and condition where the design loses most to the fastest
 * design or, if it loses nowhere, in the one with the most weight. */
const char *fw_bottleneck(fw_arena *arena, const fw_plan *plan, const fw_design *design) {
    size_t worst_job = 0;
    size_t worst_condition = 0;
    double worst = 0;
    double worst_loss = 0;
    for (size_t job = 0; job < plan->jobs.count; job++) {
        for (size_t c = 0; c < FW_CONDITIONS; c++) {
            double loss = 0;
            for (size_t i = 0; i < plan->designs.count && !plan->designs.items[i].why_unranked; i++)
                loss = fmax(loss, design->timings[job][c].log_time -
                                      plan->designs.items[i].timings[job][c].log_time);
            double weighted =
                (loss + 1e-9) * plan->jobs.items[job].share * plan->settings.conditions[c];
            if (weighted <= worst)
                continue;
            worst = weighted;
            worst_loss = loss;
            worst_job = job;
            worst_condition = c;
        }
    }
    return fw_format(arena, "%s: %s (%s)",
                     cause_of(arena, plan, design, worst_job, worst_condition, worst_loss),
                     plan->jobs.items[worst_job].name, fw_condition_rows[worst_condition].key);
}

/* The best design if one part had this price, or NULL if none is within the limits. */
static const fw_design *winner_at(const fw_plan *plan, fw_bill_part part, double price) {
    fw_part_list prices = plan->settings.prices;
    prices.each[part] = price;
    const fw_design *best = plan->designs.items;
    for (const fw_design *d = best; d < plan->designs.items + plan->designs.count; d++)
        best = is_better(plan, d, best, &prices) ? d : best;
    return is_eligible(plan, best, &prices) ? best : NULL;
}

/* The nearest price of a part, on the way to `end`, at which the first design loses its place; or
 * NAN. Costs are linear in the price, so that happens only where a design's cost meets the budget,
 * or its value meets the first design's. */
static double flip_price(const fw_plan *plan, fw_bill_part part, double end,
                         const fw_design **winner) {
    const fw_plan_settings *s = &plan->settings;
    const fw_design *first = plan->designs.items;
    double now = s->prices.each[part];
    double flip = NAN;
    for (const fw_design *d = first; d < first + plan->designs.count && !d->why_unranked; d++) {
        double slower = exp(d->log_time - first->log_time);
        double slope = slower * d->bill.parts[part] - first->bill.parts[part];
        const double changes[] = {slope != 0 ? (first->cost - slower * d->cost) / slope : NAN,
                                  s->budget != FW_AUTO && d->bill.parts[part] > 0
                                      ? (s->budget - d->cost) / d->bill.parts[part]
                                      : NAN};
        for (size_t i = 0; i < FW_COUNT_OF(changes); i++) {
            double price = now + changes[i];
            if (!(price >= fmin(now, end) && price <= fmax(now, end)))
                continue;
            const fw_design *beyond = winner_at(plan, part, price + 1e-9 * (end - price));
            if (beyond == first)
                continue;
            flip = end = price;
            *winner = beyond;
        }
    }
    return flip;
}

static const char *flip_sentence(fw_arena *arena, const fw_plan *plan, fw_bill_part part) {
    const double *prices = plan->settings.prices.each;
    const char *what = part == FW_LONG_CABLE ? "long" : "short";
    const double ends[] = {0, MOST_PRICE_FACTOR * fmax(gsl_stats_max(prices, 1, FW_NODE), 1)};
    fw_text text = {0};
    for (size_t up = 0; up < 2; up++) {
        const fw_design *winner = NULL;
        double price = flip_price(plan, part, ends[up], &winner);
        if (!isnan(price))
            fw_append(arena, &text, "%s%s %s, %s %s", text.count ? "; " : "",
                      up ? "above" : "below", fw_money_text(arena, price),
                      winner ? winner->name : "no design",
                      winner ? "comes first" : "is within the budget");
    }
    if (!text.count)
        return fw_format(arena, "No price of a %s cable from 0 to %s flips the verdict.", what,
                         fw_money_text(arena, ends[1]));
    return fw_format(arena, "The verdict flips with the price of a %s cable, now %s: %s.", what,
                     fw_money_text(arena, prices[part]), text.items);
}

/* A design that takes r < 1 times as long as the first has the same value when n nodes cost p each:
 * r (cost + n p) = first's cost + n p. The budget is taken to cover the network alone. */
static const char *node_price_sentence(fw_arena *arena, const fw_plan *plan) {
    const fw_design *first = plan->designs.items;
    const fw_design *winner = NULL;
    double flip = INFINITY;
    for (const fw_design *d = first + 1;
         d < first + plan->designs.count && is_eligible(plan, d, &plan->settings.prices); d++) {
        double r = exp(d->log_time - first->log_time);
        double price = r < 1 - 1e-9
                           ? (r * d->cost - first->cost) / ((1 - r) * first->bill.parts[FW_NODE])
                           : INFINITY;
        winner = price < flip ? d : winner;
        flip = fmin(flip, price);
    }
    if (!winner)
        return "The nodes have no price, and none would flip the verdict.";
    return fw_format(arena,
                     "The nodes have no price, which favours cheap networks: if a node costs over "
                     "%s, %s comes first. Give prices.node%s.",
                     fw_money_text(arena, flip), winner->name,
                     plan->settings.budget == FW_AUTO ? "" : ", and add the nodes to the budget");
}

static const char *time_against(fw_arena *arena, double longer_percent) {
    if (fw_tenths(longer_percent) == 0)
        return "as much time as";
    return fw_format(arena, "%.1f%% %s time than", fabs(longer_percent),
                     longer_percent < 0 ? "less" : "more");
}

/* The best of the baseline's designs, one for each routing, or the best of the others. */
static const fw_design *best_of(const fw_plan *plan, bool is_baseline) {
    const fw_design *best = plan->designs.items;
    while ((best->family == FW_BASELINE) != is_baseline)
        best++;
    return best;
}

static const char *baseline_sentence(fw_arena *arena, const fw_plan *plan) {
    const fw_design *baseline = best_of(plan, true);
    const fw_design *other = best_of(plan, false);
    if (baseline->why_unranked)
        return strcmp(baseline->why_unranked, "error") == 0
                   ? "The baseline is not ranked, as one of its runs failed."
                   : "The baseline is not ranked, as failed cables split it. To compare with it, "
                     "set conditions.faults to 0.";
    if (other->why_unranked)
        return "No new design is ranked beside the baseline.";
    const char *lead =
        other < baseline ? ""
        : is_eligible(plan, other, &plan->settings.prices)
            ? "No new design ranks above the baseline, priced as if bought new. The best of them, "
            : "No new design is within the limits. The best of them, ";
    return fw_format(
        arena, "%s%s%s takes %s %s, and costs %s against its %s.", lead, other->name,
        *lead ? "," : "", time_against(arena, percent(other->log_time - baseline->log_time)),
        baseline->name, fw_money_text(arena, other->cost), fw_money_text(arena, baseline->cost));
}

/* The designs share their hosts and links, and so most of this error. It is no part of a margin. */
static const char *calibration_sentence(fw_arena *arena, const fw_calibration_settings *errors) {
    if (errors->mean_error_percent == FW_AUTO)
        return "The machine states no error against measurements; 'flitwise calibrate' makes one "
               "that does.";
    return fw_format(arena,
                     "The machine meets the logs that it was calibrated on within %.1f%% on "
                     "average%s. Trust no time further; all designs share that error.",
                     errors->mean_error_percent,
                     errors->max_error_percent == FW_AUTO
                         ? ""
                         : fw_format(arena, ", and %.1f%% at worst", errors->max_error_percent));
}

/* How far one design is ahead of another. Each field is the logarithm of a ratio. */
typedef struct {
    double lead;   /* in merit */
    double spread; /* the half-width of the 95% interval over the seeds */
    double gap;    /* how differently flit fidelity changes the two designs' times */
} margin;

/* The first design's margin over a rival. An error of the flow model that two designs share changes
 * nothing between them. For a design that was not checked, the largest difference among the
 * finalists stands in. */
static margin margin_over(fw_arena *arena, const fw_plan *plan, const fw_design *rival) {
    const fw_design *first = plan->designs.items;
    const fw_part_list *prices = &plan->settings.prices;
    margin m = {.lead = merit(plan, first, prices) - merit(plan, rival, prices),
                .spread = fw_seed_spread(arena, plan, first, rival)};
    for (const fw_design *d = first; d < first + plan->designs.count; d++)
        if (d->is_checked && !d->why_unranked &&
            (rival->is_checked ? d == rival : fw_is_finalist(plan, d)))
            m.gap = fmax(m.gap, fabs(d->log_gap - first->log_gap));
    return m;
}

/* The nodes may be counted in one of cost and power alone. */
static const char *bill_text(fw_arena *arena, const fw_plan *plan, const fw_design *design) {
    bool prices_nodes = plan->settings.prices.each[FW_NODE] > 0;
    bool powers_nodes = plan->settings.power.each[FW_NODE] > 0;
    static const char *const scopes[] = {" without the nodes", " with the nodes"};
    return fw_format(arena, "costs %s%s and draws %s kW%s%s", fw_money_text(arena, design->cost),
                     prices_nodes != powers_nodes ? scopes[prices_nodes] : "",
                     fw_money_text(arena, design->watts / 1e3),
                     prices_nodes || powers_nodes ? scopes[powers_nodes] : "",
                     plan->has_illustrative_power ? ", at illustrative power ratings" : "");
}

static void add_recommendation(fw_arena *arena, const fw_plan *plan, fw_names *sentences) {
    const fw_design *first = plan->designs.items;
    const char *goal =
        plan->settings.goal == FW_BEST_VALUE ? "performance for its cost" : "performance";
    fw_text close = {0};
    const fw_design *rival = NULL; /* the best that is too close, or else the second */
    for (const fw_design *d = first + 1;
         d < first + plan->designs.count && is_eligible(plan, d, &plan->settings.prices); d++) {
        margin m = margin_over(arena, plan, d);
        bool is_close = m.lead <= m.spread + m.gap;
        rival = !rival || (is_close && !close.count) ? d : rival;
        if (is_close)
            fw_append(arena, &close, " or %s", d->name);
    }
    FW_PUSH(arena, *sentences,
            close.count ? fw_format(arena, "The verdict is too close to call: %s%s.", first->name,
                                    close.items)
                        : fw_format(arena, "Recommended: %s, which %s.", first->name,
                                    bill_text(arena, plan, first)));
    if (!rival) {
        FW_PUSH(arena, *sentences, "It is the only ranked design within the limits.");
        return;
    }
    margin m = margin_over(arena, plan, rival);
    FW_PUSH(
        arena, *sentences,
        fw_format(
            arena, "%s has %.1f%% more %s than %s. The seeds leave %.1f%% in doubt, and %s.",
            first->name, percent(m.lead), goal, rival->name, percent(m.spread),
            first->is_checked &&
                    (rival->is_checked || (fw_is_finalist(plan, first + 1) && first[1].is_checked))
                ? fw_format(arena, "the gap between flow and flit fidelity %.1f%%", percent(m.gap))
                : "they were not compared at flit fidelity"));
    if (close.count && m.lead > m.gap)
        FW_PUSH(arena, *sentences,
                fw_format(arena, "More than %lld replications would narrow the seeds' doubt.",
                          (long long)plan->settings.replications));
}

fw_names fw_plan_verdict(fw_arena *arena, const fw_plan *plan) {
    fw_names sentences = {0};
    const fw_design *first = plan->designs.items;
    if (!is_eligible(plan, first, &plan->settings.prices)) {
        FW_PUSH(arena, sentences,
                "There is no verdict: no design within the limits ran the whole mix.");
        return sentences;
    }
    add_recommendation(arena, plan, &sentences);
    if (plan->settings.baseline)
        FW_PUSH(arena, sentences, baseline_sentence(arena, plan));
    if (!plan->perfect.why_unranked)
        FW_PUSH(arena, sentences,
                fw_format(arena, "%s takes %s a perfect network.", first->name,
                          time_against(arena, fw_perfect_gap_percent(plan, first))));
    if (plan->settings.goal == FW_BEST_VALUE && plan->settings.prices.each[FW_NODE] == 0)
        FW_PUSH(arena, sentences, node_price_sentence(arena, plan));
    fw_text gaps = {0};
    for (const fw_design *d = first; d < first + plan->designs.count; d++)
        if (d->is_checked && !d->why_unranked)
            fw_append(arena, &gaps, "%s%+.1f%% on %s", gaps.count ? ", " : "",
                      fw_tenths(percent(d->log_gap)), d->name);
    if (gaps.count)
        FW_PUSH(arena, sentences,
                fw_format(arena, "In the spot checks, flit fidelity changes the time by %s.",
                          gaps.items));
    FW_PUSH(arena, sentences, calibration_sentence(arena, &plan->calibration));
    FW_PUSH(arena, sentences, flip_sentence(arena, plan, FW_LONG_CABLE));
    FW_PUSH(arena, sentences, flip_sentence(arena, plan, FW_SHORT_CABLE));
    return sentences;
}
