/* Parts the processors' time from the latency, as LogGP parts o from L.
 *
 * A ping-pong gives only their sum. In a stream, a window of W messages pays the whole one-way time
 * P(n) once, the time c(n) of one processor for each further message, and then a short reply:
 *
 *     S(n) = max(S0(n), ((W - 1) c(n) + P(n) + P(reply)) / W)
 *
 * S0 is the stream's time with idle processors, which is simulated. Within each of the ping-pong's
 * regimes, c is fitted as one or more lines by least absolute relative error, and the breaks
 * between them are found by dynamic programming.
 *
 * A stream that is slower than the processors could make it gets a gap between its messages as
 * well. The gap is over within a round trip, so no ping-pong waits for it. */
#include "commands/calibrate/host_lines.h"
#include "commands/calibrate/replay.h"

/* The sum of relative errors that a further regime must save; that a gap, or a regime of one size,
 * must; and that a line must, to replace one that was tried before it. */
#define WORTH_A_REGIME 0.06
#define WORTH_AN_ODDITY 0.25
#define WORTH_A_LINE 0.002
enum { MOST_SIZES = 48, REPLY_BYTES = 4 };

typedef struct {
    double bytes, measured_us;
    double idle_us;    /* S0 */
    double one_way_us; /* P */
    double wanted_us;  /* the c that gives the measured time */
} sample;

typedef struct {
    sample *samples;
    size_t count;
    double share; /* (W - 1) / W */
    bool may_have_gap;
} stream;

typedef struct {
    fw_linear_cost cost;
    double gap_us_per_byte;
    double error;
} choice;

static double error_of(stream s, fw_linear_cost c, double gap_us_per_byte) {
    double sum = 0;
    for (const sample *p = s.samples; p < s.samples + s.count; p++) {
        double busy_us =
            p->measured_us + s.share * (c.us + c.us_per_byte * p->bytes - p->wanted_us);
        busy_us = fmax(busy_us, gap_us_per_byte * p->bytes);
        sum += fabs(fmax(p->idle_us, busy_us) / p->measured_us - 1);
    }
    return sum;
}

/* Tries the line of this slope through a sample, as far as `most` allows. */
static void try_line(stream s, fw_linear_cost most, const sample *p, double slope, choice *best) {
    fw_linear_cost c = {.us_per_byte = fmax(fmin(slope, most.us_per_byte), 0)};
    c.us = fmax(fmin(p->wanted_us - c.us_per_byte * p->bytes, most.us), 0);
    double error = error_of(s, c, 0);
    if (error < best->error - WORTH_A_LINE)
        *best = (choice){.cost = c, .error = error};
}

static void try_gaps(stream s, choice *best) {
    double most = INFINITY;
    for (const sample *p = s.samples; p < s.samples + s.count; p++)
        most = fmin(most, 2 * p->one_way_us / fmax(p->bytes, 1));
    for (const sample *p = s.samples; p < s.samples + s.count; p++) {
        double gap = fmin(p->measured_us / fmax(p->bytes, 1), most);
        double error = error_of(s, best->cost, gap) + WORTH_AN_ODDITY;
        if (error < best->error)
            *best = (choice){.cost = best->cost, .gap_us_per_byte = gap, .error = error};
    }
}

/* A line of least absolute error passes through two samples, or through one and along a bound. The
 * processors keep all the time unless the stream says otherwise. */
static choice best_line(stream s, fw_linear_cost most) {
    choice best = {.cost = most, .error = error_of(s, most, 0)};
    for (const sample *p = s.samples; p < s.samples + s.count; p++) {
        try_line(s, most, p, most.us_per_byte, &best);
        try_line(s, most, p, 0, &best);
        try_line(s, most, p, (p->wanted_us - most.us) / fmax(p->bytes, 1), &best);
        try_line(s, most, p, p->wanted_us / fmax(p->bytes, 1), &best);
        for (const sample *q = s.samples; q < p; q++)
            try_line(s, most, p, (p->wanted_us - q->wanted_us) / (p->bytes - q->bytes), &best);
    }
    if (s.may_have_gap)
        try_gaps(s, &best);
    return best;
}

static stream part_of(stream s, size_t first, size_t end) {
    s.samples += first;
    s.count = end - first;
    return s;
}

static fw_host_line with_choice(fw_host_line whole, choice chosen) {
    fw_linear_cost c = chosen.cost;
    return (fw_host_line){
        .min_size = whole.min_size,
        .processor = c,
        .gap_us_per_byte = chosen.gap_us_per_byte,
        .latency = {.us = whole.latency.us + 2 * (whole.processor.us - c.us),
                    .us_per_byte = whole.latency.us_per_byte +
                                   2 * (whole.processor.us_per_byte - c.us_per_byte)}};
}

/* Appends the lines that replace `whole`, whose samples are `s`. */
static void split_line(fw_arena *arena, stream s, fw_host_line whole, fw_host_lines *out) {
    choice
        from[MOST_SIZES + 1]; /* the first line from a sample on, and the error of all the rest */
    size_t ends[MOST_SIZES + 1];
    for (size_t first = s.count + 1; first--;) {
        from[first] = best_line(part_of(s, first, s.count), whole.processor);
        ends[first] = s.count;
        for (size_t end = first + 1; end < s.count; end++) {
            choice own = best_line(part_of(s, first, end), whole.processor);
            bool leaves_one_size = end == first + 1 || end + 1 == s.count;
            own.error += (leaves_one_size ? WORTH_AN_ODDITY : WORTH_A_REGIME) + from[end].error;
            if (own.error < from[first].error) {
                from[first] = own;
                ends[first] = end;
            }
        }
    }
    FW_PUSH(arena, *out, with_choice(whole, from[0]));
    for (size_t first = ends[0]; first < s.count; first = ends[first]) {
        whole.min_size = s.samples[first - 1].bytes + 1;
        FW_PUSH(arena, *out, with_choice(whole, from[first]));
    }
}

/* Simulates the stream and the ping-pong at the stream's sizes, with all the lines' time as
 * latency. */
static bool observe(fw_draft *d, const fw_host_lines *lines, stream *s) {
    fw_arena *arena = &d->context->arena;
    const fw_evidence *e = d->evidence;
    fw_host_line *idle = FW_NEW(arena, fw_host_line, lines->count);
    for (size_t i = 0; i < lines->count; i++)
        idle[i] = with_choice(lines->items[i], (choice){0});
    fw_write_host_lines(d, idle, lines->count);
    double reply_us = 0;
    FW_VECTOR(fw_replay) replays = {0};
    FW_PUSH(arena, replays,
            (fw_replay){.series = e->ping_pong, .bytes = REPLY_BYTES, .time_us = &reply_us});
    fw_samples log = e->stream->fit.samples;
    for (size_t i = 0; i < log.count; i += (log.count - 1) / MOST_SIZES + 1) {
        sample *p = &s->samples[s->count++];
        *p = (sample){.bytes = log.bytes[i], .measured_us = log.times_us[i]};
        FW_PUSH(arena, replays,
                (fw_replay){.series = e->stream, .bytes = p->bytes, .time_us = &p->idle_us});
        FW_PUSH(arena, replays,
                (fw_replay){.series = e->ping_pong, .bytes = p->bytes, .time_us = &p->one_way_us});
    }
    const fw_point *point = fw_trial_machine(d->context, &d->machine, NULL);
    if (!point || !fw_run_replays(d->context, &point->machine, replays.items, replays.count))
        return false;
    for (sample *p = s->samples; p < s->samples + s->count; p++)
        p->wanted_us = (p->measured_us - (1 - s->share) * (p->one_way_us + reply_us)) / s->share;
    return true;
}

bool fw_split_by_stream(fw_draft *d, fw_host_lines *lines) {
    fw_arena *arena = &d->context->arena;
    stream s = {.samples = FW_NEW(arena, sample, MOST_SIZES),
                .share = 1 - 1.0 / d->evidence->stream->timing.window};
    if (s.share == 0) /* a window of one message overlaps nothing */
        return true;
    if (!observe(d, lines, &s))
        return false;
    const fw_host_settings *host = &d->base->settings.machine.host;
    bool has_one_adapter = host->forwarding.by == FW_BY_ROUTER && fw_channels_of_a_rank(host) == 1;
    fw_host_lines split = {0};
    size_t first = 0;
    for (size_t k = 0; k < lines->count; k++) {
        while (first < s.count && s.samples[first].bytes < lines->items[k].min_size)
            first++;
        size_t end = first;
        while (end < s.count &&
               (k + 1 == lines->count || s.samples[end].bytes < lines->items[k + 1].min_size))
            end++;
        s.may_have_gap = lines->items[k].min_size > 0 && has_one_adapter;
        split_line(arena, part_of(s, first, end), lines->items[k], &split);
    }
    *lines = split;
    return true;
}
