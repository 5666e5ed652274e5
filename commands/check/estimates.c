/* Points to probe are chosen by farthest-first traversal: each is the one least like all that have
 * been probed (Gonzalez's method for k centres). */
#include "commands/check/estimates.h"

#include "commands/check/probe.h"

#include <math.h>
#include <string.h>

/* Seconds of processor time: for all of a study's probes, and the least that one is allowed. */
#define BUDGET 2.0
#define LEAST_ALLOWANCE 0.4
/* A point that needs more than this is not probed. */
#define MOST_PREPARATION 1.5
#define MOST_MB 2000

enum { MOST_PROBES = 32 };

typedef struct {
    double seconds, flit_hops; /* as counted */
    bool is_candidate;
    double distance;                /* to the nearest point whose probe gave a time */
    double time_factor, hop_factor; /* that point's measured cost over its counted cost */
    double own_hops;                /* measured, or NAN */
} estimate;

typedef struct {
    const fw_table *labels;
    estimate *points;
    size_t count;
} sweep;

fw_prior_cost fw_prior_cost_of(const fw_point *point, double preparation) {
    const double seconds_a_point = 2e-4;
    const double seconds_a_link = 1e-6;
    return (fw_prior_cost){
        .preparation = preparation,
        .setting_up = seconds_a_point + seconds_a_link * point->machine.net.link_count,
        .may_be_probed = !(point->job.uses & FW_USES_MPI) && preparation < MOST_PREPARATION};
}

static fw_cell *cell_in(fw_table *table, size_t row, const char *column) {
    return &table->rows.items[row].items[fw_table_find(table, column)];
}

static double number_of(const fw_cell *cell) {
    return cell->kind == FW_CELL_NUMBER ? cell->number : NAN;
}

/* Two words, such as routings or fidelities, are further apart than any two numbers. */
static double difference(fw_cell a, fw_cell b) {
    const double of_words = 4;
    if (a.kind != b.kind)
        return of_words;
    if (a.kind == FW_CELL_NUMBER)
        return a.number == b.number ? 0
                                    : fabs(a.number - b.number) / (fabs(a.number) + fabs(b.number));
    return a.kind == FW_CELL_TEXT && strcmp(a.text, b.text) != 0 ? of_words : 0;
}

static double distance_between(const sweep *s, size_t a, size_t b) {
    double sum = fabs(log(s->points[a].seconds / s->points[b].seconds)) / 2;
    for (size_t key = 0; key < s->labels->columns.count; key++)
        sum += difference(fw_table_get(s->labels, a, key), fw_table_get(s->labels, b, key));
    return sum;
}

/* The point to probe next, or `count`. Of equals, as all are at first, it is the costliest. */
static size_t farthest(const sweep *s) {
    const estimate *best = NULL;
    for (const estimate *e = s->points; e < s->points + s->count; e++)
        if (e->is_candidate && e->distance > 0 &&
            (!best || e->distance > best->distance ||
             (e->distance == best->distance && e->seconds > best->seconds)))
            best = e;
    return best ? (size_t)(best - s->points) : s->count;
}

static void learn_from(sweep *s, size_t index, fw_probed found) {
    estimate *probed = &s->points[index];
    probed->own_hops = found.flit_hops;
    double hop_factor = found.flit_hops / probed->flit_hops;
    for (size_t i = 0; i < s->count; i++) {
        estimate *e = &s->points[i];
        double distance = distance_between(s, i, index);
        if ((!e->is_candidate && i != index) || distance >= e->distance)
            continue;
        e->distance = distance;
        e->time_factor = found.seconds / probed->seconds;
        e->hop_factor = isfinite(hop_factor) ? hop_factor : 1;
    }
}

static size_t probe_some(fw_arena *arena, fw_study *study, sweep *s) {
    FW_SPAN(span, arena, .activity = "estimating the cost", .total = BUDGET);
    double allowance = fmax(BUDGET / (double)s->count, LEAST_ALLOWANCE);
    double spent = 0;
    size_t probes = 0;
    for (size_t next; probes < MOST_PROBES && spent < BUDGET && (next = farthest(s)) < s->count;
         probes++) {
        fw_probed found = fw_probe_point(arena, study, next, allowance);
        s->points[next].is_candidate = false;
        /* A probe that saw no progress can only show that the count is too low. */
        if (found.at_least > fmax(found.seconds, 0) &&
            (!isnan(found.seconds) || found.at_least > s->points[next].seconds))
            found.seconds = found.at_least;
        if (!isnan(found.seconds))
            learn_from(s, next, found);
        spent += found.spent;
        fw_span_reach(span, spent);
    }
    return probes;
}

size_t fw_measure_costs(fw_arena *arena, const fw_validation *validation,
                        const fw_prior_cost *priors, fw_table *table) {
    sweep s = {.labels = &validation->labels,
               .points = FW_NEW(arena, estimate, table->rows.count),
               .count = table->rows.count};
    for (size_t i = 0; i < s.count; i++)
        s.points[i] = (estimate){
            .seconds =
                priors[i].setting_up + fmax(number_of(cell_in(table, i, "estimated_time_s")), 0),
            .flit_hops = number_of(cell_in(table, i, "estimated_flit_hops")),
            .is_candidate = priors[i].may_be_probed &&
                            number_of(cell_in(table, i, "estimated_memory_MB")) <= MOST_MB,
            .distance = INFINITY,
            .time_factor = 1,
            .hop_factor = 1,
            .own_hops = NAN};
    size_t probes = probe_some(arena, validation->study, &s);
    for (size_t i = 0; i < s.count; i++) {
        const estimate *e = &s.points[i];
        *cell_in(table, i, "estimated_time_s") =
            fw_cell_rough(priors[i].preparation + e->seconds * e->time_factor);
        *cell_in(table, i, "estimated_flit_hops") =
            fw_cell_rough(isnan(e->own_hops) ? e->flit_hops * e->hop_factor : e->own_hops);
    }
    return probes;
}
