/* Reading `expect`, and finding the points that each expectation is about. */
#include "study/expect.h"

#include "study/bind.h"
#include "study/check.h"
#include "study/selection.h"
#include "study/yaml_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    fw_context *context;
    const fw_point *first;
    const fw_study *study;
    const fw_tree *node; /* as written, less the keys that are pinned */
    const fw_tree *whole_where;
    fw_expect_settings settings;
    fw_expectation e;
    fw_target numbers; /* of every target */
    bool left_out;
} reading;

double fw_slack(const fw_expectation *expectation, double value) {
    double tolerance = isnan(expectation->tolerance) ? 0 : expectation->tolerance;
    return expectation->is_share ? tolerance * fabs(value) : tolerance;
}

/* NULL unless the key is written, and not as auto. */
static const fw_tree *given(const reading *r, const char *key) {
    const fw_tree *node = fw_tree_get(r->node, key);
    return node && !(node->text && strcasecmp(node->text, "auto") == 0) ? node : NULL;
}

/* NAN unless the text is a finite number and then `ending`. */
static double number_before(const char *text, const char *ending) {
    char *end = NULL;
    double number = strtod(text, &end);
    return end != text && isfinite(number) && strcmp(end + strspn(end, " "), ending) == 0 ? number
                                                                                          : NAN;
}

static bool read_claim(reading *r) {
    const fw_expect_settings *s = &r->settings;
    r->numbers = (fw_target){.value = s->value ? number_before(s->value, "") : NAN,
                             .low = given(r, "at_least") ? s->at_least : NAN,
                             .high = given(r, "at_most") ? s->at_most : NAN};
    bool bounded = given(r, "at_least") || given(r, "at_most");
    if ((s->value != NULL) + bounded + (s->trend != FW_AUTO) != 1)
        return fw_refuse_at(r->context, r->node,
                            "an expectation needs just one of: a value; at_least, at_most or both; "
                            "a trend");
    if (r->numbers.low > r->numbers.high)
        return fw_refuse_at(r->context, given(r, "at_most"),
                            "at_most is below at_least, so nothing can meet both; swap them");
    if (s->along && s->trend == FW_AUTO)
        return fw_refuse_at(r->context, given(r, "along"),
                            "only a trend runs along a key; add the trend, or remove this");
    if (!s->tolerance)
        return true;
    r->e.is_share = strchr(s->tolerance, '%');
    r->e.tolerance =
        r->e.is_share ? number_before(s->tolerance, "%") / 100 : number_before(s->tolerance, "");
    return r->e.tolerance >= 0 ||
           fw_refuse_at(r->context, given(r, "tolerance"),
                        "'%s' is no tolerance; write a percentage such as 3%%, or a plain number "
                        "in the column's unit, and neither below 0",
                        s->tolerance);
}

static bool refuse_unswept(const reading *r, const fw_tree *name) {
    fw_arena *arena = &r->context->arena;
    fw_names keys = {0};
    for (size_t i = 0; i < r->study->sweep.count; i++)
        FW_PUSH(arena, keys, r->study->sweep.items[i].key->text);
    FW_PUSH(arena, keys, NULL);
    return fw_refuse_at(r->context, name, "'%s' is not swept%s", name->text,
                        keys.count > 1 ? fw_suggest(arena, name->text, keys.items)
                                       : "; sweep it, or leave it out here");
}

/* An expectation about points that sets have taken out of the sweep is no fault of the study. */
static bool lacks_points(reading *r, const fw_tree *place, const char *fault) {
    r->left_out = true;
    return r->study->narrowed || fw_refuse_at(r->context, place, "%s", fault);
}

static size_t count_matches(const reading *r, uint32_t key, const fw_tree *condition) {
    const fw_tree *values = r->study->sweep.items[key].value;
    size_t matches = 0;
    for (size_t i = 0; i < values->members.count; i++)
        matches += fw_meets(&r->context->arena, values->members.items[i].value, condition);
    return matches;
}

/* Each item of a list must select something. Those that sets have taken away are dropped. */
static bool read_items(reading *r, uint32_t key, const fw_tree **condition) {
    fw_arena *arena = &r->context->arena;
    const fw_tree *list = *condition;
    const char *name = r->study->sweep.items[key].key->text;
    if (list->kind != FW_LIST || (r->study->finds_loads && strcmp(name, "workload.load") == 0))
        return true;
    fw_tree *kept = fw_tree_at(arena, list, FW_LIST);
    const fw_tree *stray = NULL;
    for (size_t i = 0; i < list->members.count; i++) {
        const fw_tree *item = list->members.items[i].value;
        if (count_matches(r, key, item))
            fw_tree_add(arena, kept, NULL, item);
        else
            stray = item;
    }
    /* If no item matches, the list may itself be a swept value, such as a shape. */
    if (!stray || !kept->members.count)
        return true;
    *condition = kept;
    return r->study->narrowed ||
           fw_refuse_at(r->context, stray,
                        "%s is not swept over this; name one of its values, or leave this out",
                        name);
}

/* Leaves only swept keys in `*conditions`. A pinned key holds for all points or for none. */
static bool read_conditions(reading *r, const char *name, const fw_tree **conditions) {
    fw_arena *arena = &r->context->arena;
    const fw_tree *written = *conditions;
    if (written->kind == FW_LIST || written->text)
        return fw_refuse_at(r->context, written,
                            "%s takes a map of swept keys, as in {workload.size: 512 B}", name);
    for (size_t i = 0; i < written->members.count; i++) {
        const fw_member *m = &written->members.items[i];
        const fw_tree *pinned = fw_pinned_value(r->study, m->key->text);
        if (!fw_check_condition(r->context, m->value))
            return false;
        uint32_t key = fw_swept_key(r->study, m->key->text);
        if (key != FW_NONE && conditions != &r->settings.where && !m->value->text &&
            count_matches(r, key, m->value) > 1)
            return fw_refuse_at(r->context, m->value,
                                "this names several values of %s; give relative_to one value",
                                m->key->text);
        const fw_tree *kept = key == FW_NONE ? NULL : m->value;
        if (kept && !read_items(r, key, &kept))
            return false;
        if (kept == m->value)
            continue;
        if (!kept && (!pinned || !r->study->narrowed))
            return refuse_unswept(r, m->key);
        if (!kept)
            r->left_out |= !fw_meets(arena, pinned, m->value) || conditions != &r->settings.where;
        *conditions = fw_tree_with(arena, *conditions, m->key->text, kept);
        r->node = fw_tree_with(arena, r->node, name, *conditions);
    }
    return true;
}

/* The loads of `load: auto` are not known before the run. */
static const fw_tree *without_auto_load(const reading *r, const fw_tree *conditions) {
    return r->study->finds_loads && conditions->kind == FW_MAP
               ? fw_tree_with(&r->context->arena, conditions, "workload.load", NULL)
               : conditions;
}

static bool select_points(reading *r, const fw_tree *where) {
    fw_arena *arena = &r->context->arena;
    const fw_tree *relative_to = r->settings.relative_to;
    size_t model = 0;
    while (model < r->study->points && !fw_point_meets(arena, r->study, model, relative_to))
        model++;
    if (model == r->study->points)
        return lacks_points(r, relative_to,
                            "no point has these values; give each key one that it is swept over");
    r->e.targets.count = 0;
    for (size_t point = 0; point < r->study->points; point++) {
        if (!fw_point_meets(arena, r->study, point, where))
            continue;
        fw_target target = r->numbers;
        target.point = point;
        target.reference = relative_to->members.count
                               ? fw_counterpart(r->study, point, model, relative_to)
                               : FW_NONE;
        /* A trend may start from the point that it is relative to. Else that says nothing. */
        if (target.reference != point || r->e.trend != FW_AUTO)
            FW_PUSH(arena, r->e.targets, target);
    }
    return true;
}

typedef struct {
    size_t line;
    double amount;
    fw_target target;
} placed_target;

static int by_line_and_amount(const void *a, const void *b) {
    const placed_target *p = a;
    const placed_target *q = b;
    if (p->line != q->line)
        return p->line < q->line ? -1 : 1;
    if (p->amount != q->amount)
        return p->amount < q->amount ? -1 : 1;
    return (p->target.point > q->target.point) - (p->target.point < q->target.point);
}

/* Quantities go in rising order, and names as they are swept. */
static void sort_into_lines(reading *r) {
    fw_targets *targets = &r->e.targets;
    placed_target *placed = FW_NEW(&r->context->arena, placed_target, targets->count);
    for (size_t i = 0; i < targets->count; i++) {
        size_t point = targets->items[i].point;
        placed[i] = (placed_target){
            fw_point_along(r->study, point, r->e.along, 0),
            fmin(fw_amount(fw_study_swept_value(r->study, r->e.along, point)), INFINITY),
            targets->items[i]};
    }
    qsort(placed, targets->count, sizeof *placed, by_line_and_amount);
    for (size_t i = 0; i < targets->count; i++)
        targets->items[i] = placed[i].target;
}

static bool varies(const reading *r, uint32_t key) {
    const fw_target *targets = r->e.targets.items;
    for (size_t i = 1; i < r->e.targets.count; i++)
        if (fw_study_swept_value(r->study, key, targets[i].point) !=
            fw_study_swept_value(r->study, key, targets[0].point))
            return true;
    return false;
}

/* Whether sets have left one value to a key after `along`, which the trend may have been meant to
 * run along. */
static bool is_overtaken(const reading *r) {
    const fw_study *study = r->study;
    const char *along = study->sweep.items[r->e.along].key->text;
    for (size_t i = study->whole_sweep->members.count; study->narrowed && i-- > 0;) {
        const fw_member *m = &study->whole_sweep->members.items[i];
        const char *key = strcmp(m->key->text, "variants") == 0 ? "variant" : m->key->text;
        const fw_tree *condition = fw_tree_get(r->whole_where, key);
        if (strcmp(key, along) == 0 || fw_tree_get(m->value, along))
            return false;
        if (fw_tree_get(study->written_sweep, m->key->text) != m->value &&
            !(condition && condition->text))
            return true;
    }
    return false;
}

static bool find_trend_key(reading *r) {
    const char *along = r->settings.along;
    r->e.along = along ? fw_swept_key(r->study, along) : FW_NONE;
    if (along && r->e.along == FW_NONE && !fw_pinned_value(r->study, along))
        return refuse_unswept(r, given(r, "along"));
    for (uint32_t key = 0; !along && key < r->study->sweep.count; key++) {
        if (!varies(r, key))
            continue;
        /* A key that a set has added does not take the trend over, now or in the results folder. */
        const char *name = r->study->sweep.items[key].key->text;
        if (r->e.along != FW_NONE && fw_tree_get(r->study->written_sweep, name) &&
            !fw_tree_get(r->study->whole_sweep, name))
            r->node = fw_tree_with(&r->context->arena, r->node, "along",
                                   r->study->sweep.items[r->e.along].key);
        else
            r->e.along = key;
    }
    if (r->e.along != FW_NONE && varies(r, r->e.along) && (along || !is_overtaken(r)))
        return true;
    return lacks_points(r, given(r, along ? "along" : "trend"),
                        "a trend needs two points or more along its key; sweep more values, or "
                        "widen `where`");
}

static bool find_targets(reading *r) {
    const fw_tree *where = r->settings.where;
    const fw_tree *relative_to = r->settings.relative_to;
    if (without_auto_load(r, relative_to)->members.count < relative_to->members.count)
        return fw_refuse_at(r->context, relative_to,
                            "with load: auto no load is known beforehand; sweep workload.load "
                            "over a list to compare with one");
    if (!select_points(r, without_auto_load(r, where)))
        return false;
    if (!r->left_out && r->e.targets.count == 0)
        return lacks_points(
            r, where->members.count ? where : relative_to,
            relative_to->members.count
                ? "this selects no point but those that it is relative to; name "
                  "other values that the keys are swept over"
                : "this selects no point; name values that the keys are swept over");
    if (r->left_out || (r->e.trend != FW_AUTO && !find_trend_key(r)))
        return r->left_out && r->study->narrowed;
    if (r->study->finds_loads && !select_points(r, where))
        return false;
    if (r->e.trend != FW_AUTO && !r->left_out)
        sort_into_lines(r);
    return true;
}

static bool find_column(reading *r, const fw_names *measures) {
    static const char *const of_names[] = {"status", "busiest_link", "routing", "deadlock_free"};
    fw_arena *arena = &r->context->arena;
    fw_names names = {0};
    FW_PUSH(arena, names, "status");
    for (size_t i = 0; i < measures->count; i++)
        FW_PUSH(arena, names, measures->items[i]);
    size_t of_results = names.count;
    fw_add_check_columns(arena, r->first, &names);
    size_t index = 0;
    while (index < names.count && strcasecmp(names.items[index], r->settings.column) != 0)
        index++;
    FW_PUSH(arena, names, NULL);
    if (!names.items[index])
        return fw_refuse_at(r->context, fw_tree_get(r->node, "column"),
                            "neither the results nor `flitwise check` have a column '%s'%s",
                            r->settings.column, fw_suggest(arena, r->settings.column, names.items));
    r->e.column = names.items[index];
    r->e.of_check = index >= of_results;
    bool holds_names = false;
    for (size_t i = 0; i < FW_COUNT_OF(of_names); i++)
        holds_names |= strcmp(of_names[i], r->e.column) == 0;
    if (!holds_names)
        return !r->settings.value || !isnan(r->numbers.value) ||
               fw_refuse_at(r->context, given(r, "value"),
                            "'%s' is not a plain number; write it in the unit of %s, without the "
                            "unit",
                            r->settings.value, r->e.column);
    r->e.word = r->settings.value;
    r->numbers.value = NAN;
    return (r->e.word && isnan(number_before(r->e.word, "")) && !r->settings.tolerance &&
            r->e.scale == 1 && !r->settings.relative_to->members.count) ||
           fw_refuse_at(r->context, r->node,
                        "%s holds names, so expect one as the value, without tolerance, scale or "
                        "relative_to",
                        r->e.column);
}

static void append_conditions(fw_arena *arena, fw_text *text, const char *lead,
                              const fw_tree *conditions) {
    for (size_t i = 0; i < conditions->members.count; i++) {
        const fw_member *m = &conditions->members.items[i];
        fw_append(arena, text, "%s%s = %s", i ? ", " : lead, m->key->text,
                  m->value->text ? m->value->text : fw_yaml_text(arena, m->value, true));
    }
}

static const char *name_of(const reading *r) {
    fw_arena *arena = &r->context->arena;
    fw_text name = {0};
    fw_append(arena, &name, "%s", r->settings.quantity ? r->settings.quantity : r->settings.column);
    if (!r->settings.quantity) {
        append_conditions(arena, &name, " at ", r->settings.where);
        append_conditions(arena, &name, " relative to ", r->settings.relative_to);
    }
    return name.items;
}

static const char *claim_of(const reading *r) {
    fw_arena *arena = &r->context->arena;
    const fw_tree *low = given(r, "at_least");
    const fw_tree *high = given(r, "at_most");
    const char *claim = r->settings.value;
    if (r->e.trend != FW_AUTO)
        claim = fw_format(arena, "%s along %s", given(r, "trend")->text,
                          r->study->sweep.items[r->e.along].key->text);
    else if (low && high)
        claim = fw_format(arena, "%s to %s", low->text, high->text);
    else if (low || high)
        claim = fw_format(arena, "at %s %s", low ? "least" : "most", (low ? low : high)->text);
    return r->settings.tolerance ? fw_format(arena, "%s within %s", claim, r->settings.tolerance)
                                 : claim;
}

static bool read_one(reading *r, const fw_names *measures) {
    fw_expect_settings *s = &r->settings;
    fw_binder binder = {r->context, .flit_bytes = &r->first->settings.machine.packet.flit};
    const fw_tree *bound = fw_bind(&binder, r->node, &fw_expect_params, s, "expect");
    if (!bound)
        return false;
    r->e = (fw_expectation){.basis = fw_tree_get(bound, "basis")->text,
                            .source = s->source,
                            .note = s->note,
                            .place = fw_tree_place(&r->context->arena, r->node),
                            .trend = s->trend,
                            .scale = s->scale,
                            .tolerance = NAN};
    r->whole_where = s->where;
    if (!read_claim(r) || !read_conditions(r, "where", &s->where) ||
        !read_conditions(r, "relative_to", &s->relative_to) || (!r->left_out && !find_targets(r)))
        return false;
    r->e.quantity = name_of(r);
    if (r->left_out)
        return true;
    r->e.claim = claim_of(r);
    return find_column(r, measures);
}

bool fw_read_expectations(fw_context *context, const fw_point *first, const fw_names *measures,
                          fw_expectations *expectations) {
    fw_arena *arena = &context->arena;
    const fw_tree *list = first->study->expect;
    if (!list)
        return true;
    size_t count = list->kind == FW_LIST ? list->members.count : list->kind == FW_MAP || list->text;
    if (count > FW_MOST_EXPECTATIONS)
        return fw_refuse_at(context, list, "a study may have %d expectations; split it",
                            FW_MOST_EXPECTATIONS);
    fw_tree *kept = fw_tree_at(arena, list, FW_LIST);
    for (size_t i = 0; i < count; i++) {
        reading r = {context, first, first->study,
                     list->kind == FW_LIST ? list->members.items[i].value : list};
        if (!read_one(&r, measures))
            return false;
        if (r.left_out) {
            FW_PUSH(arena, expectations->left_out,
                    fw_format(arena,
                              "the expectation '%s' is left out, as what is set leaves the sweep "
                              "without its points",
                              r.e.quantity));
            continue;
        }
        FW_PUSH(arena, expectations->all, r.e);
        fw_tree_add(arena, kept, NULL, r.node);
        expectations->written = kept;
    }
    return true;
}
