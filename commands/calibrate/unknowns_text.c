/* Writes the values of a calibration's unknowns as the keys of a machine file. */
#include "commands/calibrate/unknowns.h"

#include "model/base/units.h"

typedef struct {
    fw_arena *arena;
    const fw_point *start;
    const fw_unknowns *unknowns;
    const fw_overlay *given;
    fw_overlay *machine;
} writer;

static bool is_new(const fw_unknown *u) {
    return u->is_settled || u->value != u->original;
}

/* The hosts' regimes are the ping-pong's, even if the joint fit has left them alone. */
static bool is_fitted(const fw_unknown *u) {
    return u->is_free || u->is_from_a_line ||
           (u->kind >= FW_HOST_OVERHEAD && u->kind <= FW_HOST_GAP);
}

static const char *standing(const fw_unknown *u) {
    return u->is_settled  ? "fitted"
           : is_fitted(u) ? "fitted, but only loosely"
                          : "assumed: the logs do not settle it";
}

static const char *value_text(const writer *w, const fw_unknown *u) {
    switch (u->kind) {
    case FW_MESSAGE_RATE:
        return u->value > 0 ? fw_format(w->arena, "%.4ge6", fmin(1 / u->value, 9999)) : "auto";
    case FW_ADAPTER_RATE:
    case FW_HOST_COPY:
    case FW_HOST_GAP:
    case FW_HOST_BYTE_LATENCY:
    case FW_MEMORY_RATE:
    case FW_MEMORY_TOTAL:
    case FW_COMBINING:
    case FW_STAGING_COPY:
        return fw_MBps_text(w->arena, u->value > 0 ? 1 / u->value : INFINITY);
    case FW_NODE_REDUCTION:
    case FW_NETWORK_REDUCTION:
        return fw_format(w->arena, "%.4g", fmax(fmin(1 / u->value, 1), 0.01));
    default:
        return fw_us_text(w->arena, u->value);
    }
}

static void set(const writer *w, const char *key, const char *value, const char *comment) {
    if (!fw_overlay_has(w->given, key))
        fw_overlay_set(w->arena, w->machine,
                       (fw_override_line){.key = key, .value = value, .comment = comment});
}

/* The names of a kind's fields in a regime. An overhead is the same at both ends. */
static const char *const fields[FW_UNKNOWN_KINDS][2] = {
    [FW_HOST_OVERHEAD] = {"send_overhead", "receive_overhead"},
    [FW_HOST_COPY] = {"copy_bandwidth"},
    [FW_HOST_LATENCY] = {"latency"},
    [FW_HOST_BYTE_LATENCY] = {"latency_bandwidth"},
    [FW_HOST_GAP] = {"sustained_bandwidth"},
    [FW_MEMORY_OVERHEAD] = {"send_overhead", "receive_overhead"},
    [FW_MEMORY_RATE] = {"bandwidth"},
    [FW_MEMORY_TOTAL] = {"total_bandwidth"},
    [FW_STAGING_OVERHEAD] = {"overhead"},
    [FW_STAGING_COPY] = {"bandwidth"}};

/* Consecutive unknowns. */
typedef struct {
    const fw_unknown *first, *end;
} span;

static span of_kinds(const writer *w, fw_unknown_kind low, fw_unknown_kind high) {
    span s = {w->unknowns->items, w->unknowns->items + w->unknowns->count};
    while (s.first < s.end && (s.first->kind < low || s.first->kind > high))
        s.first++;
    while (s.end > s.first && (s.end[-1].kind < low || s.end[-1].kind > high))
        s.end--;
    return s;
}

static bool has_new(span s) {
    while (s.first < s.end && !is_new(s.first))
        s.first++;
    return s.first < s.end;
}

/* The first regime of a span: the unknowns of one range of sizes. */
static span first_regime(span s) {
    const fw_unknown *end = s.first;
    while (end < s.end && end->shortest == s.first->shortest)
        end++;
    return (span){s.first, end};
}

/* Appends an entry to a YAML list. */
static void add_entry(const writer *w, fw_text *list, const char *opening, span s) {
    fw_text doubts = {0};
    bool has_fitted = false;
    fw_append(w->arena, list, "\n- {%s", opening);
    for (const fw_unknown *u = s.first; u < s.end; u++) {
        for (size_t i = 0; i < 2 && fields[u->kind][i]; i++)
            fw_append(w->arena, list, ", %s: %s", fields[u->kind][i], value_text(w, u));
        has_fitted |= is_fitted(u);
        if (!is_fitted(u) && u->value > 0)
            fw_append(w->arena, &doubts, "%s%s", doubts.count ? ", " : "",
                      fields[u->kind][1] ? "overheads" : fields[u->kind][0]);
    }
    fw_append(w->arena, list, "} # %s%s%s", has_fitted ? "fitted" : "assumed",
              has_fitted && doubts.count ? "; assumed: " : "",
              has_fitted && doubts.count ? doubts.items : "");
}

/* The first regime's values are the keys of `group` itself, and the others its `regimes`. */
static void write_regimes(const writer *w, const char *group, span all) {
    if (!has_new(all))
        return;
    span regime = first_regime(all);
    for (const fw_unknown *u = regime.first; u < regime.end; u++)
        for (size_t i = 0; i < 2 && fields[u->kind][i] && is_new(u); i++)
            set(w, fw_format(w->arena, "%s.%s", group, fields[u->kind][i]), value_text(w, u),
                standing(u));
    fw_text list = {0};
    for (all.first = regime.end; all.first < all.end; all.first = regime.end) {
        regime = first_regime(all);
        add_entry(
            w, &list,
            fw_format(w->arena, "min_size: %llu B", (unsigned long long)regime.first->shortest),
            regime);
    }
    if (list.count)
        set(w, fw_format(w->arena, "%s.regimes", group), list.items, "fitted");
}

/* Appends the base's entries for an operation, and says whether it has any. */
static bool keep_staging(const writer *w, fw_text *list, fw_collective operation) {
    fw_list all = w->start->machine.platform.collectives.staging;
    size_t before = list->count;
    for (size_t i = 0; i < all.count; i++) {
        const fw_staging *s = (const fw_staging *)all.items + i;
        if (s->operation == operation)
            fw_append(w->arena, list,
                      "\n- {operation: %s%s, overhead: %s, bandwidth: %s} # assumed: the base's",
                      fw_collective_names[operation],
                      s->max_size == FW_AUTO
                          ? ""
                          : fw_format(w->arena, ", max_size: %lld B", (long long)s->max_size),
                      fw_us_text(w->arena, (double)s->overhead / FW_US),
                      fw_MBps_text(w->arena, s->bandwidth / 1e6));
    }
    return list->count > before;
}

/* Each operation has three unknowns: its overhead, and the rates of short and of long messages. An
 * allreduce is a reduction and a broadcast, and a barrier is one of nothing, so those that were not
 * measured are assumed to go through its buffers, unless the base has entries for them. */
static void write_staging(const writer *w, span all) {
    enum { EACH = 3 };
    fw_text list = {0};
    for (const fw_unknown *own = all.first; own < all.end; own += EACH) {
        if (!is_new(own) && keep_staging(w, &list, own->operation))
            continue;
        const char *operation =
            fw_format(w->arena, "operation: %s", fw_collective_names[own->operation]);
        bool borrows = !is_new(own) && own->operation < FW_ALLREDUCE;
        fw_unknown u[EACH];
        for (size_t i = 0; i < EACH; i++) {
            u[i] = (borrows ? all.first + (size_t)EACH * FW_ALLREDUCE : own)[i];
            u[i].is_free &= !borrows;
        }
        if (!is_new(u))
            continue;
        if (u[1].value != u[2].value && fw_has_data(own->operation))
            add_entry(w, &list,
                      fw_format(w->arena, "%s, max_size: %llu B", operation,
                                (unsigned long long)u[1].longest),
                      (span){u, u + 2});
        u[1] = u[2];
        add_entry(w, &list, operation, (span){u, u + 1 + fw_has_data(own->operation)});
    }
    if (has_new(all))
        set(w, "collectives.staging", list.items, "fitted");
}

const char *fw_key_of_unknown(fw_arena *arena, const fw_unknown *u) {
    if (u->kind != FW_NODE_STEP && u->kind != FW_NETWORK_STEP)
        return fw_traits[u->kind].key;
    return fw_format(arena, "collectives.protocols.%s.%s_latency", fw_protocol_names[u->protocol],
                     u->kind == FW_NODE_STEP ? "node" : "network");
}

/* Cables are never left slower than the adapters, if they were not before. */
static void raise_cables(const writer *w, const fw_unknown *adapter) {
    const fw_machine_settings *s = &w->start->settings.machine;
    const struct {
        const char *key;
        double rate;
    } cables[] = {{.key = "link.bandwidth", .rate = s->link.bandwidth},
                  {.key = "links.local.bandwidth", .rate = s->links.local.bandwidth},
                  {.key = "links.global.bandwidth", .rate = s->links.global.bandwidth}};
    for (size_t i = 0; i < FW_COUNT_OF(cables); i++)
        if (cables[i].rate * adapter->prior > 0.995e6 && cables[i].rate * adapter->value < 0.995e6)
            set(w, cables[i].key, value_text(w, adapter), "assumed: as fast as the adapters");
}

/* A switch within the node takes data in as fast as any regime sends it. */
static void write_receiving(const writer *w) {
    const fw_shared_memory *memory = &w->start->settings.machine.host.shared_memory;
    span all = of_kinds(w, FW_MEMORY_RATE, FW_MEMORY_RATE);
    const fw_unknown *fastest = all.first;
    for (const fw_unknown *u = all.first; u < all.end; u++)
        fastest = u->kind == FW_MEMORY_RATE && u->value < fastest->value ? u : fastest;
    if (all.first < all.end && is_new(fastest) && memory->receive_bandwidth == memory->bandwidth)
        set(w, "host.shared_memory.receive_bandwidth", value_text(w, fastest),
            "assumed: a switch, whose ports are alike both ways");
}

void fw_write_unknowns(fw_arena *arena, const fw_point *start, const fw_unknowns *unknowns,
                       const fw_overlay *given, fw_overlay *machine) {
    const writer w = {
        .arena = arena, .start = start, .unknowns = unknowns, .given = given, .machine = machine};
    for (const fw_unknown *u = unknowns->items; u < unknowns->items + unknowns->count; u++) {
        if (!is_new(u))
            continue;
        if (!fields[u->kind][0])
            set(&w, fw_key_of_unknown(arena, u), value_text(&w, u), standing(u));
        if (u->kind == FW_ADAPTER_RATE)
            raise_cables(&w, u);
    }
    write_receiving(&w);
    write_regimes(&w, "host", of_kinds(&w, FW_HOST_OVERHEAD, FW_HOST_GAP));
    write_regimes(&w, "host.shared_memory", of_kinds(&w, FW_MEMORY_OVERHEAD, FW_MEMORY_TOTAL));
    write_staging(&w, of_kinds(&w, FW_STAGING_OVERHEAD, FW_STAGING_COPY));
}
