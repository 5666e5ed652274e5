/* `flitwise check`: a row for each point, the networks that can deadlock, and their drawings. */
#include "commands/check/check.h"

#include "commands/check/estimates.h"
#include "commands/check/probe.h"
#include "study/pipeline.h"
#include "study/run/inspect.h"

#include <string.h>

enum { MOST_DEADLOCK_REPORTS = 3 };

typedef struct {
    fw_arena *arena;
    fw_validation validation;
    fw_dot_subject subject;
    fw_checked *checked;
    fw_prior_cost *priors; /* by point */
    /* Processor seconds. A run prepares a point twice: to validate it, and to simulate it. */
    double validating_one, point_began;
} checking;

static void add_findings(void *state, const fw_point *point, size_t index, fw_arena *scratch) {
    checking *c = state;
    const fw_machine *machine = &point->machine;
    fw_checked *checked = c->checked;
    c->priors[index] =
        fw_prior_cost_of(point, c->validating_one + fw_thread_seconds() - c->point_began);
    if (machine->deadlock_report && checked->unsafe++ < MOST_DEADLOCK_REPORTS)
        FW_PUSH(c->arena, checked->deadlock_reports,
                fw_format(c->arena, "%s%s", fw_point_name(scratch, &c->validation, index),
                          machine->deadlock_report));
    if (!checked->dot && c->subject == FW_DOT_NETWORK)
        checked->dot = fw_network_dot(c->arena, &machine->net);
    else if (!checked->dot && c->subject == FW_DOT_CYCLE && machine->deadlock_report)
        checked->dot = fw_cycle_dot(c->arena, machine);
}

static bool names_workload(const fw_study *study) {
    bool named = fw_tree_get(study->root, "workload");
    for (size_t i = 0; i < study->sets.count + study->sweep.axes.count; i++) {
        const char *key = (i < study->sets.count ? study->sets.items[i]
                                                 : study->sweep.axes.items[i - study->sets.count])
                              .key->text;
        named |= strcmp(key, "workload") == 0 || strcmp(key, "workload.kind") == 0;
    }
    return named;
}

static fw_table inspect_points(fw_context *context, checking *c) {
    size_t points = c->validation.study->sweep.points;
    FW_SPAN(span, c->arena, .activity = "checking", .total = (double)points, .items = points,
            .noun = "points");
    fw_descriptions descriptions = {.arena = c->arena};
    const fw_inspection inspection = {.context = context,
                                      .validation = &c->validation,
                                      .descriptions =
                                          c->subject == FW_NO_DOT ? &descriptions : NULL,
                                      .look = add_findings,
                                      .state = c};
    c->priors = FW_NEW(c->arena, fw_prior_cost, points);
    for (size_t index = 0; index < points; index++) {
        c->point_began = fw_thread_seconds();
        fw_inspect_point(&inspection, index);
        fw_span_finish_item(span, 1);
    }
    return descriptions.table;
}

bool fw_check_study(fw_context *context, fw_study *study, fw_dot_subject subject,
                    fw_checked *checked) {
    fw_arena *arena = &context->arena;
    *checked = (fw_checked){0};
    study->cache.networks.checking = true;
    study->lacks_workload = !names_workload(study);
    if (study->lacks_workload)
        study->root = fw_tree_with(arena, study->root, "workload",
                                   fw_scalar_at(arena, study->root, "traffic"));
    checking c = {.arena = arena, .subject = subject, .checked = checked};
    double began = fw_thread_seconds();
    if (!fw_prepare_study(context, study, &c.validation))
        return false;
    c.validating_one = (fw_thread_seconds() - began) / (double)c.validation.runs.count;
    checked->table = inspect_points(context, &c);
    if (subject == FW_NO_DOT && !study->lacks_workload)
        checked->probes = fw_measure_costs(arena, &c.validation, c.priors, &checked->table);
    return true;
}
