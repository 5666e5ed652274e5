/* Measuring latency and throughput under open-loop traffic: warm-up, measurement by batch means,
 * and the test for saturation. docs/traffic.md describes the method.
 *
 * A reading is a sample of the backlog: the packets that have been created and have not arrived.
 * Readings are taken at doubling times. The verdict, stable or saturated, comes from how the
 * backlog grows. */
#include "study/point/traffic/load_test.h"

#include "analysis/statistics/backlog.h"
#include "analysis/statistics/batches.h"
#include "model/base/units.h"
#include "model/fabric/partitions.h"
#include "study/point/work_done.h"

#include <math.h>

enum {
    /* The default measurement window, in packets. Long packets get fewer, to keep within
     * USUAL_FLITS. */
    USUAL_PACKETS = 100000,
    FEWEST_PACKETS = 5000,
    USUAL_FLITS = 2000000,
    /* This many packets fix a saturated network's throughput to 0.2%, so a longer window may be cut
     * short. */
    AMPLE_PACKETS = 250000,
    /* A window too short to estimate its error is followed by more observation, unless the default
     * window holds more packets than this. */
    MOST_WATCHED_PACKETS = 1000000,
    /* The warm-up and the measurement may grow to these multiples of their default lengths. */
    WARMUP_GROWTH = 16,
    MEASURE_GROWTH = 64,
};

/* `picoseconds`, rounded up to whole slots and kept within the longest setting. */
static fw_time in_slots(const fw_load_plan *plan, double picoseconds) {
    return (fw_time)ceil(fmin(picoseconds, FW_LONGEST) / (double)plan->slot) * plan->slot;
}

/* The part of a plan that describes the sources. A slot is a flit's time, or less if a packet is
 * shorter than that. */
static fw_load_plan plan_sources(const fw_machine *machine, const fw_traffic *traffic) {
    const fw_fabric_config *config = &machine->fabric;
    const fw_packet_class *end = traffic->classes + traffic->class_count;
    double phit_time = (double)machine->load_phit_time;
    fw_load_plan plan = {.slot_phits = config->flit / config->phit, .is_steady = true};
    double packets = 0; /* in a phit's time, at a load of 1 */
    for (const fw_packet_class *c = traffic->classes; c < end; c++) {
        plan.slot_phits = FW_MIN(plan.slot_phits, fw_packet_phits(config, c->payload));
        if (c->has_reply)
            plan.slot_phits = FW_MIN(plan.slot_phits, fw_packet_phits(config, c->reply_payload));
        packets += fw_packet_rate(config, traffic, c);
    }
    plan.slot = fw_round_time(phit_time * plan.slot_phits);
    for (const fw_packet_class *c = traffic->classes; c < end; c++) {
        uint32_t phits = fw_exchange_phits(config, c);
        uint32_t flits = fw_packet_flits(config, c->payload) +
                         (c->has_reply ? fw_packet_flits(config, c->reply_payload) : 0);
        double load = traffic->load * c->share;
        plan.rate += load * c->matrix.total / (phit_time * phits);
        plan.packet_flits += fw_packet_rate(config, traffic, c) / packets * flits;
        plan.packets += traffic->batch * c->share * c->matrix.total;
        plan.most_phits = FW_MAX(plan.most_phits, phits);
        plan.longest_burst = fmax(plan.longest_burst, (c->burst_length - 1) * (phit_time * phits));
        plan.dispersion = fmax(plan.dispersion, fw_dispersion(c));
        plan.is_steady &= load * plan.slot_phits / phits == 1 || c->share == 0;
    }
    return plan;
}

fw_load_plan fw_load_test_plan(const fw_machine *machine, const fw_traffic *traffic) {
    fw_load_plan plan = plan_sources(machine, traffic);
    if (traffic->batch)
        return plan;
    plan.warmup = traffic->warmup;
    plan.measure = traffic->measure;
    double crossing =
        (fw_has_replies(traffic) ? 2 : 1) * (double)fw_crossing_time(&machine->fabric) +
        (double)traffic->reply_delay + plan.longest_burst;
    double rate = plan.rate;
    double gap = rate > 0 ? 1 / rate : 0;
    double usual = USUAL_FLITS / plan.packet_flits;
    double fewest = FEWEST_PACKETS * plan.dispersion;
    usual = fmax(fewest, fmin(USUAL_PACKETS, usual));
    plan.crossing = crossing;
    plan.usual_packets = usual;
    double usual_time = (double)in_slots(&plan, fmax(usual * gap, 20 * crossing));
    plan.usual_measure = (fw_time)usual_time;
    plan.may_watch = usual_time * rate <= MOST_WATCHED_PACKETS * plan.dispersion;
    if (plan.measure == FW_AUTO)
        plan.measure = plan.usual_measure;
    double trial = fmin(usual_time, fmax((double)plan.measure, 2 * fewest * gap)) / 4;
    if (plan.warmup == FW_AUTO) {
        plan.warmup = in_slots(&plan, fmax(trial, 5 * crossing));
        plan.longest_warmup =
            in_slots(&plan, WARMUP_GROWTH * fmax((double)plan.warmup, usual_time / 4));
    }
    if (traffic->precision > 0 && rate > 0)
        plan.longest_measure =
            in_slots(&plan, MEASURE_GROWTH * fmax(usual_time, (double)plan.measure));

    /* The times of the readings double up to the verdict, and there are at least three by then. */
    double ample = fmax(AMPLE_PACKETS * plan.dispersion * gap, 2 * crossing);
    fw_time least = in_slots(&plan, fmax(fmin(8 * crossing, ample), fewest * gap) / 4);
    fw_time end = FW_MAX(plan.warmup + plan.measure, 4 * least);
    int halvings = 2;
    while (end >> (halvings + 1) >= least && halvings < 30)
        halvings++;
    plan.first_reading = ((end - 1) >> halvings) + 1;
    plan.verdict = plan.first_reading << halvings;
    plan.settled = in_slots(&plan, 32 * crossing);
    plan.packets = rate * (double)plan.verdict;
    return plan;
}

/* Packets are made on whole slots, which are a host link's flit times. Replies are too, if their
 * delay is whole slots. A load test reads the fabric's counters as it goes, so it can use threads
 * only if its sources are split among them. */
fw_fabric *fw_load_test_fabric(fw_arena *arena, const fw_machine *machine,
                               const fw_traffic *traffic, bool is_observed, uint32_t threads) {
    fw_fabric_config config = machine->fabric;
    fw_load_plan plan = plan_sources(machine, traffic);
    config.interleave = 1; /* each message is one packet */
    config.sends_in_lockstep = !is_observed && traffic->reply_delay % FW_MAX(plan.slot, 1) == 0;
    bool is_open = !fw_is_closed_loop(traffic);
    return fw_fabric_create_on_threads(
        arena, &config,
        (fw_threading){.threads = !is_observed && (is_open || traffic->batch) ? threads : 1,
                       .splits_driver = is_open,
                       .driver_cost = 0.4,
                       .rate = traffic->batch ? fw_busy_rate(&config, config.net->endpoints)
                               : config.switching == FW_WORMHOLE ? plan.rate * plan.packet_flits
                                                                 : plan.rate});
}

typedef struct {
    uint64_t in_window;  /* its phits that arrived during the window */
    uint64_t in_span[2]; /* those since the last reading, and between the last two */
    fw_sum latencies;
} sender;

typedef struct {
    fw_load_plan plan;
    const fw_traffic *traffic;
    const fw_fabric_config *config;
    const fw_fabric *fabric;
    uint64_t *phits; /* of each link, at the last reading */
    fw_sources *sources;
    double phit_time; /* at a load of 1 */
    sender *senders;
    fw_class_meter *classes, *end_of_classes;
    /* Latencies: in the warm-up by time of arrival, and then from `start` by time of creation. */
    fw_batches series;
    fw_estimate earlier; /* from the series when it was half as long */
    fw_latencies *latencies;
    fw_sum round_trips;
    fw_backlog backlog;
    fw_time now;
    fw_time start, end; /* of the window that is measured */
    fw_time series_end; /* later than `end` if the window is too short to estimate its error */
    uint64_t arrived, created_before, created_in_series, arrived_of_series;
    double travelling; /* packets in the fabric at the last reading */
    enum { WARMING, MEASURING, WATCHING, CLOSED } phase;
    bool keeps_rising; /* the backlog grows, however slowly */
    bool stable;       /* the backlog has been found level */
    bool has_interval;
    bool unsettled; /* the warm-up ended at its limit */
    /* For the progress meter: */
    const fw_arena *arena;
    fw_span *span;   /* in simulated time */
    fw_time reading; /* the next */
    struct {
        double time, arrived;
    } marks[2];           /* the later is at least twice as late as the earlier */
    double overload_rate; /* packets arriving in a picosecond, if fewer than are offered; or 0 */
} load_test;

static bool is_finished(const load_test *test) {
    return test->stable && test->phase == CLOSED &&
           test->arrived_of_series == test->created_in_series;
}

static uint64_t count_created(const load_test *test, fw_time time) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < test->traffic->class_count; i++)
        count += fw_sources_created(test->sources, i, time);
    return count;
}

static bool arrived(void *observer, const fw_arrival *packet) {
    load_test *test = observer;
    sender *from = &test->senders[packet->source];
    fw_class_meter *meter = &test->classes[packet->packet_class];
    fw_time created = packet->trips[0].created;
    bool is_in_series =
        test->phase != WARMING && created >= test->start && created < test->series_end;
    bool is_measured = created >= test->start && created < test->end;
    fw_span_reach(test->span, (double)fw_completed(packet));
    fw_pulse(test->arena);
    test->arrived++;
    meter->arrived++;
    from->in_span[0] += meter->phits;
    if (test->phase == MEASURING) {
        meter->in_window++;
        from->in_window += meter->phits;
    }
    if (test->phase == WARMING) {
        fw_add_to_series(&test->series, fw_completed(packet), packet);
    } else if (is_in_series) {
        fw_add_to_series(&test->series, created - test->start, packet);
        test->arrived_of_series++;
    }
    if (is_measured) {
        fw_add_latency(test->latencies, packet);
        fw_add_round_trip(&test->round_trips, packet);
        from->latencies.count += packet->trip_count;
        for (uint32_t i = 0; i < packet->trip_count; i++)
            from->latencies.sum += (uint64_t)(packet->trips[i].arrived - packet->trips[i].created);
    }
    if (test->traffic->lists_classes)
        fw_class_meter_time(meter, packet, is_in_series ? created - test->start : FW_NEVER,
                            is_measured);
    return !is_finished(test);
}

/* Ends the warm-up, or doubles it. A transient that seems to end in the second half of what has
 * been seen may not have ended. */
static void end_or_double_warmup(load_test *test) {
    test->unsettled = test->plan.longest_warmup && fw_batches_transient(&test->series) > 0.5;
    if (test->unsettled && 2 * test->start <= test->plan.longest_warmup) {
        fw_batches_double(&test->series);
        test->series_end = test->end += test->start;
        test->start *= 2;
        return;
    }
    test->created_before = count_created(test, test->start);
    test->series = fw_batches_over(test->plan.measure);
    test->phase = MEASURING;
}

/* Ends the measurement, or doubles it. A calm stretch looks independent and precise, so stopping at
 * the first good estimate would favour narrow intervals. The estimate before must agree. */
static void end_or_double_series(load_test *test) {
    const fw_load_plan *plan = &test->plan;
    fw_time length = test->series_end - test->start;
    fw_estimate so_far = fw_batches_estimate(&test->series);
    /* Batches that are shorter than a packet's latency look independent whether or not they are. */
    test->has_interval = length > plan->usual_measure / 4 * 3 ||
                         (!so_far.correlated && !test->earlier.correlated &&
                          (double)length >= 2 * FW_BATCHES * so_far.mean &&
                          (double)so_far.count >= FEWEST_PACKETS * plan->dispersion);
    double half_width = fmax(
        fw_half_width(&so_far, so_far.mean),
        length > plan->measure ? fw_half_width(&test->earlier, test->earlier.mean) / M_SQRT2 : 0);
    test->earlier = so_far;
    /* The 5% is for the packets that are still on their way. */
    bool precise = test->has_interval && !so_far.drifts &&
                   half_width <= 0.95 * test->traffic->precision * so_far.mean;
    if (!precise && 2 * length <= plan->longest_measure) {
        test->end += length;
    } else if (!test->has_interval && plan->may_watch) {
        test->phase = WATCHING;
    } else {
        test->created_in_series = count_created(test, test->series_end) - test->created_before;
        test->phase = CLOSED;
        return;
    }
    fw_batches_double(&test->series);
    for (fw_class_meter *meter = test->classes; meter < test->end_of_classes; meter++)
        fw_batches_double(&meter->window.series);
    test->series_end += length;
}

/* How long the test will last, for the progress meter. A test lasts to its verdict and the end of
 * its window, and to the next reading unless it has been found stable. An overloaded one lasts to
 * the first reading that can show saturation, which is the third at the soonest. */
static double expected_length(const load_test *test) {
    const fw_load_plan *plan = &test->plan;
    fw_time end = FW_MAX(plan->verdict, test->series_end);
    if (test->stable || test->overload_rate == 0)
        return (double)(test->stable ? end : FW_MAX(end, test->reading));
    double ample = 2 * AMPLE_PACKETS * plan->dispersion / test->overload_rate;
    double least = fmax((double)plan->settled, fmin((double)plan->verdict, ample));
    double length = fmax((double)test->reading, 4 * (double)plan->first_reading);
    return length * exp2(fmax(ceil(log2(least / length)), 0));
}

/* Foresees saturation, for the meter alone, from the arrivals since the network has filled. */
static void count_progress(void *state, fw_span *span) {
    load_test *test = state;
    double now = span->done;
    if (now >= 2 * test->marks[1].time) {
        test->marks[0] = test->marks[1];
        test->marks[1].time = now;
        test->marks[1].arrived = (double)test->arrived;
    }
    double time = now - test->marks[0].time;
    double offered = test->plan.rate * time;
    double accepted = (double)test->arrived - test->marks[0].arrived;
    bool lags = test->marks[0].time >= test->plan.crossing / 2 &&
                offered - accepted > 0.02 * offered + 3 * sqrt(test->plan.dispersion * offered);
    test->overload_rate = lags ? accepted / time : 0;
    fw_span_set_total(span, expected_length(test));
    fw_expect_flit_hops(span, test->fabric, now / span->total);
}

static void run_sources(load_test *test, fw_time until, fw_time reading) {
    test->reading = reading;
    fw_span_set_total(test->span, expected_length(test));
    fw_sources_run(test->sources, until, test->stable && test->phase == CLOSED);
}

/* Runs to `time`, stopping on the way at the edges of the window. */
static void run_to(load_test *test, fw_time time) {
    while (test->phase == WARMING && test->start <= time) {
        run_sources(test, test->start, time);
        end_or_double_warmup(test);
    }
    while (test->phase != CLOSED && test->series_end <= time) {
        run_sources(test, test->series_end, time);
        end_or_double_series(test);
    }
    if (!is_finished(test))
        run_sources(test, time, time);
    test->now = time;
}

/* Whether some link was so busy since the last reading that chance cannot tell it from full. A
 * slight overload of one link hides for long in the backlog of the whole network. Under a routing
 * that spills over, only the nodes' own links count. */
static bool a_link_is_nearly_full(load_test *test) {
    const fw_net *net = test->config->net;
    double packet_phits = test->plan.most_phits;
    bool found = false;
    bool spills = fw_spills_over(test->config->routing);
    for (uint32_t link = spills ? net->first_injection : 0; link < net->link_count; link++) {
        uint64_t before = test->phits[link];
        test->phits[link] = fw_fabric_link_phits(test->fabric, link);
        double phits = (double)(test->phits[link] - before);
        if (phits == 0)
            continue;
        double busy = phits * (double)net->link_types.items[net->links[link].type].phit_time /
                      ((double)test->now / 2);
        found |=
            busy > 0.9 && busy * (1 + 2.5 * sqrt(test->plan.dispersion * packet_phits / phits)) > 1;
    }
    return found;
}

/* Takes a reading of each class and of the whole. Returns whether one of several classes has a
 * growing backlog, which the noise of the whole may hide. */
static bool take_reading(load_test *test) {
    for (sender *s = test->senders; s < test->senders + fw_net_node_count(test->config->net); s++) {
        s->in_span[1] = s->in_span[0];
        s->in_span[0] = 0;
    }
    uint64_t created = 0;
    bool grows = false;
    for (uint32_t i = 0; i < test->traffic->class_count; i++) {
        fw_class_meter *meter = &test->classes[i];
        fw_class_meter_read(meter, fw_sources_created(test->sources, i, test->now), test->now);
        created += meter->backlog.created;
        grows |= meter->backlog.steep;
    }
    fw_backlog_read(&test->backlog, created, test->arrived, test->plan.dispersion);
    return grows && test->traffic->class_count > 1;
}

/* A crossbar carries more as its virtual output queues fill, and a routing spills over only once
 * full buffers have told it to. Either can take long. So a backlog that grows mostly in the
 * network, and not at the sources, may yet level off. */
static bool queues_are_filling(load_test *test) {
    double before = test->travelling;
    test->travelling = (double)fw_sources_travelling(test->sources);
    return (test->config->router.virtual_output_queues || fw_spills_over(test->config->routing)) &&
           test->travelling - before > test->backlog.growth / 2;
}

static bool reading_shows_saturation(load_test *test) {
    const fw_load_plan *plan = &test->plan;
    fw_backlog *backlog = &test->backlog;
    uint64_t in_span = test->arrived - backlog->arrived;
    bool stuck = in_span == 0;
    bool doubtful = take_reading(test);
    bool is_filling = queues_are_filling(test);
    test->keeps_rising = backlog->rising >= 4 && !is_filling;
    /* Sources that send in every slot leave nothing to chance, so they can fill a link safely. */
    doubtful |= !test->traffic->is_sustained && a_link_is_nearly_full(test) &&
                !(plan->is_steady && backlog->growth <= 0);
    bool may_end = test->now >= plan->verdict;
    test->stable =
        (may_end && backlog->level && !doubtful) || (test->stable && test->phase != CLOSED);
    double ample = AMPLE_PACKETS * plan->dispersion;
    bool may_spill = is_filling && fw_spills_over(test->config->routing);
    if (backlog->linear && test->now >= plan->settled && !may_spill &&
        (may_end || stuck || (double)in_span >= ample))
        return true;
    fw_time due = FW_MAX(plan->verdict, plan->settled);
    fw_time overtime = test->now / (test->stable ? FW_MAX(due, test->series_end) : due);
    bool tried_enough = overtime >= 32 && (!doubtful || (double)test->arrived >= ample);
    return !is_finished(test) && (tried_enough || (overtime >= 8 && test->keeps_rising));
}

/* The share of the traffic's load that a node offers. */
static double offered_by(const fw_traffic *traffic, uint32_t node) {
    double offered = 0;
    for (uint32_t i = 0; i < traffic->class_count; i++)
        offered += traffic->classes[i].share * traffic->classes[i].matrix.loads[node];
    return offered;
}

/* Sets the senders' results. Their fairness and their least accepted load are as if each offered as
 * much as the busiest. */
static void add_senders(fw_arena *arena, const load_test *test, const fw_measured_time *time,
                        fw_load_result *result) {
    double phit_load = test->phit_time / time->length;
    uint32_t nodes = fw_net_node_count(test->config->net);
    fw_sender_result *senders = FW_NEW(arena, fw_sender_result, nodes);
    uint32_t count = 0;
    double sum = 0;
    double squares = 0;
    result->worst_accepted_load = NAN;
    for (uint32_t node = 0; node < nodes; node++) {
        const sender *s = &test->senders[node];
        double offered = offered_by(test->traffic, node);
        double load = (double)(time->is_last_span ? s->in_span[1] : s->in_window) * phit_load;
        senders[node] =
            (fw_sender_result){.accepted_load = offered > 0 ? load : NAN,
                               .latency = result->saturated ? NAN : fw_mean_of(s->latencies)};
        if (offered == 0)
            continue;
        count++;
        sum += load / offered;
        squares += (load / offered) * (load / offered);
        result->worst_accepted_load = fmin(result->worst_accepted_load, load / offered);
    }
    result->senders = senders;
    result->fairness = sum * sum / (count * squares);
}

/* A saturated network's rates are from the second half of the run, unless the window is more. */
static fw_load_result result_of(fw_arena *arena, const load_test *test, bool saturated) {
    fw_time measure = test->end - test->start;
    bool by_span = saturated && (test->phase <= MEASURING || measure < test->now / 2);
    const fw_measured_time time = {.is_last_span = by_span,
                                   .length = by_span ? (double)test->now / 2 : (double)measure,
                                   .phit_time = test->phit_time,
                                   .has_interval = test->has_interval};
    fw_load_result result = {
        .saturated = saturated,
        .latency = fw_summarise_latency(test->latencies, &test->series, test->has_interval),
        .round_trip = fw_mean_of(test->round_trips),
        .warmup = test->start,
        .measure = measure,
        .classes =
            fw_class_results(arena, test->classes, test->traffic->class_count, &time, saturated)};
    for (uint32_t i = 0; i < test->traffic->class_count; i++)
        result.accepted_load += result.classes[i].accepted_load;
    add_senders(arena, test, &time, &result);
    return result;
}

static void give_notices(fw_context *context, const load_test *test, const fw_load_result *result) {
    const fw_traffic *traffic = test->traffic;
    const fw_latency_summary *latency = &result->latency;
    if (result->saturated) {
        if (test->now < test->plan.verdict && result->accepted_load > 0)
            fw_notify(context, "workload.measure",
                      "the network was plainly saturated by %s, so the measurement ended there",
                      fw_time_text(&context->arena, test->now));
        else if (!test->backlog.steep && !test->keeps_rising)
            fw_notify(context, "workload.measure",
                      "a load of %g is so near the limit that the run could not tell whether it is "
                      "carried, so it counts as saturated; a longer workload.measure may tell",
                      traffic->load);
        return;
    }
    if (isnan(latency->mean) && traffic->load > 0)
        fw_notify(context, "workload.measure",
                  "no packet was created in the measurement, so there is no latency; lengthen it");
    if (!test->has_interval)
        fw_notify(context, "workload.measure",
                  "the measurement is too short to show its own error in so large a network, so "
                  "the latency has no interval; for one, measure for %s",
                  fw_time_text(&context->arena, test->plan.usual_measure));
    else if (fw_batches_estimate(&test->series).drifts)
        fw_notify(context, "workload.measure",
                  "at a load of %g the latency drifts for much of the measurement, so its interval "
                  "may be too narrow; lengthen workload.measure",
                  traffic->load);
    if (test->unsettled)
        fw_notify(context, "workload.warmup",
                  "at a load of %g the latency had not settled by %s; set a longer workload.warmup",
                  traffic->load, fw_time_text(&context->arena, test->start));
    if (traffic->precision > 0 && latency->half_width > traffic->precision * latency->mean)
        fw_notify(context, "workload.precision",
                  "at a load of %g the precision is only %.3g after %s; ask for less, or start "
                  "from a longer workload.measure",
                  traffic->load, latency->half_width / latency->mean,
                  fw_time_text(&context->arena, result->measure));
}

fw_sources *fw_load_test_run(fw_context *context, fw_fabric *fabric, const fw_machine *machine,
                             const fw_traffic *traffic, fw_load_result *result) {
    fw_arena *arena = &context->arena;
    load_test *test = FW_NEW(arena, load_test, 1);
    const fw_load_plan *plan = &test->plan;
    const fw_fabric_config *config = &machine->fabric;
    test->plan = fw_load_test_plan(machine, traffic);
    test->start = plan->warmup;
    test->series_end = test->end = plan->warmup + plan->measure;
    test->series = fw_batches_over(FW_MAX(plan->warmup, 1));
    test->traffic = traffic;
    test->senders = FW_NEW(arena, sender, fw_net_node_count(config->net));
    test->classes = fw_class_meters(arena, config, traffic, plan->measure);
    test->end_of_classes = test->classes + traffic->class_count;
    test->phit_time = (double)machine->load_phit_time;
    test->config = config;
    test->fabric = fabric;
    test->phits = FW_NEW(arena, uint64_t, config->net->link_count);
    test->latencies = fw_latencies_create(arena);
    FW_SPAN(span, arena, .activity = "simulating", .is_main = true, .count = count_progress,
            .state = test);
    test->arena = arena;
    test->span = span;
    test->sources = fw_sources_create(arena, fabric, config, traffic,
                                      &(fw_sources_config){.slot = plan->slot,
                                                           .slot_phits = plan->slot_phits,
                                                           .arrived = arrived,
                                                           .observer = test});
    bool saturated = false;
    for (fw_time reading = plan->first_reading; !saturated && !is_finished(test); reading *= 2) {
        if (!fw_check_clock(context, reading))
            return NULL;
        run_to(test, reading);
        saturated = !is_finished(test) && reading_shows_saturation(test);
    }
    test->span = NULL;
    *result = result_of(arena, test, saturated);
    give_notices(context, test, result);
    return test->sources;
}
