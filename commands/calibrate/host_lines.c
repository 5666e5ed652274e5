/* Writes the hosts' fitted costs as the keys of a machine file. */
#include "commands/calibrate/host_lines.h"

#include "model/base/units.h"

enum { KEYS = 5, LATENCY_KEYS = 2 };

static const struct {
    const char *name, *comment;
} keys[KEYS] = {{.name = "send_overhead", .comment = "fitted, together with the next"},
                {.name = "receive_overhead", .comment = "fitted; the even split is assumed"},
                {.name = "copy_bandwidth", .comment = "fitted"},
                {.name = "latency", .comment = "fitted: what the messages of a stream overlap"},
                {.name = "latency_bandwidth", .comment = "fitted: likewise"}};

/* In the order of `keys`. */
typedef struct {
    const char *of[KEYS];
    double sustained_MBps; /* which only regimes have */
} values;

static const char *time_text(fw_arena *arena, double us) {
    return fw_format(arena, "%.0f ns", 1000 * us);
}

static const char *rate_text(fw_arena *arena, double us_per_byte) {
    return fw_MBps_text(arena, us_per_byte > 0 ? 1 / us_per_byte : INFINITY);
}

static values of_line(fw_arena *arena, const fw_host_line *line) {
    const char *overhead = time_text(arena, line->processor.us);
    return (values){
        .of = {overhead, overhead, rate_text(arena, line->processor.us_per_byte),
               time_text(arena, line->latency.us), rate_text(arena, line->latency.us_per_byte)},
        .sustained_MBps = line->gap_us_per_byte > 0 ? 1 / line->gap_us_per_byte : INFINITY};
}

static values of_regime(fw_arena *arena, const fw_regime *r) {
    return (values){.of = {time_text(arena, (double)r->send_overhead / FW_US),
                           time_text(arena, (double)r->receive_overhead / FW_US),
                           fw_MBps_text(arena, r->copy_bandwidth / 1e6),
                           time_text(arena, (double)r->latency / FW_US),
                           fw_MBps_text(arena, r->latency_bandwidth / 1e6)},
                    .sustained_MBps = r->sustained_bandwidth / 1e6};
}

typedef struct {
    fw_text text;
    size_t key_count;
    bool is_limited; /* the last regime has a sustained_bandwidth, which the next would inherit */
} regime_list;

static void add_regime(fw_arena *arena, regime_list *list, double min_size, values v,
                       const char *provenance) {
    fw_append(arena, &list->text, "\n- {min_size: %.0f B", min_size);
    for (size_t i = 0; i < list->key_count; i++)
        fw_append(arena, &list->text, ", %s: %s", keys[i].name, v.of[i]);
    if (list->is_limited || isfinite(v.sustained_MBps))
        fw_append(arena, &list->text, ", sustained_bandwidth: %s",
                  fw_MBps_text(arena, v.sustained_MBps));
    list->is_limited = isfinite(v.sustained_MBps);
    fw_append(arena, &list->text, "} # %s", provenance);
}

void fw_write_host_lines(fw_draft *d, const fw_host_line *lines, size_t count) {
    fw_arena *arena = &d->context->arena;
    const fw_host_costs *base = &d->base->machine.costs;
    size_t key_count = d->evidence->stream || base->has_latency ? KEYS : KEYS - LATENCY_KEYS;
    regime_list list = {.key_count = key_count};
    for (const fw_regime *r = base->regimes + 1; r < base->regimes + base->regime_count; r++)
        if ((double)r->min_size < lines->min_size)
            add_regime(arena, &list, (double)r->min_size, of_regime(arena, r),
                       "assumed: the base's");
    for (const fw_host_line *line = lines; line < lines + count; line++) {
        values v = of_line(arena, line);
        if (line->min_size > 0)
            add_regime(arena, &list, line->min_size, v, "fitted");
        for (size_t i = 0; line->min_size == 0 && i < key_count; i++)
            fw_draft_set(d, fw_format(arena, "host.%s", keys[i].name), v.of[i], keys[i].comment);
    }
    fw_draft_set(d, "host.regimes", list.text.count ? list.text.items : "[]",
                 list.text.count ? "fitted" : "fitted: one is enough");
}
