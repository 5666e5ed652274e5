/* The schedule of a load test, and its verdict. docs/workloads.md describes both. */
#include "study/load_test.h"

#include "analysis/backlog.h"
#include "model/base/units.h"

#include <math.h>

enum {
    /* The default window, in packets: fewer if they are so long that the flits would be more. */
    USUAL_PACKETS = 100000,
    FEWEST_PACKETS = 5000,
    USUAL_FLITS = 2000000,
    /* These fix a saturated network's throughput to 0.2%, so a longer window may be cut short. */
    AMPLE_PACKETS = 250000,
};

/* `picoseconds`, rounded up to whole slots and kept within the longest setting. */
static fw_time in_slots(const fw_load_plan *plan, double picoseconds) {
    return (fw_time)ceil(fmin(picoseconds, FW_LONGEST) / (double)plan->slot) * plan->slot;
}

fw_load_plan fw_load_test_plan(const fw_machine *machine, const fw_traffic *traffic) {
    const fw_fabric_config *config = &machine->fabric;
    fw_time phit_time = machine->load_phit_time;
    uint32_t phits = fw_packet_phits(config, config->payload);
    uint32_t slot_phits = FW_MIN(phits, config->flit / config->phit);
    fw_load_plan plan = {.slot = fw_round_time((double)phit_time * slot_phits),
                         .probability = traffic->load * slot_phits / phits,
                         .packet_time = (double)phit_time * phits,
                         .warmup = traffic->warmup,
                         .measure = traffic->measure};
    double crossing = (double)fw_crossing_time(config);
    double rate = traffic->load * traffic->senders / plan.packet_time;
    double gap = rate > 0 ? 1 / rate : 0;
    double usual = USUAL_FLITS / (double)fw_packet_flits(config, config->payload);
    usual = fmax(FEWEST_PACKETS, fmin(USUAL_PACKETS, usual));
    if (plan.measure == FW_AUTO)
        plan.measure = in_slots(&plan, fmax(usual * gap, 20 * crossing));
    if (plan.warmup == FW_AUTO)
        plan.warmup = in_slots(&plan, fmax((double)plan.measure / 4, 5 * crossing));

    /* Readings double up to the verdict, and there are at least three by then. */
    fw_time least = in_slots(&plan, fmax(2 * crossing, FEWEST_PACKETS * gap / 4));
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

typedef struct {
    fw_load_plan plan;
    const fw_fabric_config *config;
    const fw_fabric *fabric;
    uint64_t *phits; /* of each link, at the last reading */
    fw_sources *sources;
    fw_latencies *latencies;
    fw_backlog backlog;
    fw_time now;
    uint64_t arrived, arrived_in_window;
    uint64_t created_before, created_in_window;
    bool finishing;   /* nothing is left to do but wait for the window's packets */
    double span_rate; /* arrivals a picosecond between the last two readings */
} load_test;

static bool is_finished(const load_test *test) {
    return test->finishing && fw_latencies_count(test->latencies) == test->created_in_window;
}

static bool arrived(void *observer, fw_time created, fw_time now, uint32_t hops) {
    load_test *test = observer;
    const fw_load_plan *plan = &test->plan;
    test->arrived++;
    test->arrived_in_window += now >= plan->warmup && now - plan->warmup < plan->measure;
    if (created >= plan->warmup && created - plan->warmup < plan->measure)
        fw_latencies_add(test->latencies, created - plan->warmup, now - created, hops);
    return !test->finishing || !is_finished(test);
}

/* Runs to `time`, stopping on the way at the edges of the window to count what was created. */
static void run_to(load_test *test, fw_time time) {
    const fw_time edges[] = {test->plan.warmup, test->plan.warmup + test->plan.measure};
    for (size_t i = 0; i < FW_COUNT_OF(edges); i++) {
        if (edges[i] <= test->now || edges[i] > time)
            continue;
        fw_sources_run(test->sources, edges[i]);
        *(i ? &test->created_in_window : &test->created_before) =
            fw_sources_created(test->sources, edges[i]) - test->created_before;
    }
    fw_sources_run(test->sources, time);
    test->now = time;
}

/* Whether some link was so busy since the last reading that chance cannot tell it from full. A
 * slight overload of one link hides for long in the backlog of the whole network. */
static bool a_link_is_nearly_full(load_test *test) {
    const fw_net *net = test->config->net;
    double packet_phits = fw_packet_phits(test->config, test->config->payload);
    bool found = false;
    for (uint32_t link = 0; link < net->link_count; link++) {
        uint64_t before = test->phits[link];
        test->phits[link] = fw_fabric_link_phits(test->fabric, link);
        double phits = (double)(test->phits[link] - before);
        if (phits == 0)
            continue;
        double busy = phits * (double)net->wires.items[net->links[link].wire].phit_time /
                      ((double)test->now / 2);
        found |= busy > 0.9 && busy * (1 + 2.5 / sqrt(phits / packet_phits)) > 1;
    }
    return found;
}

static bool reading_shows_saturation(load_test *test) {
    const fw_load_plan *plan = &test->plan;
    fw_backlog *backlog = &test->backlog;
    uint64_t in_span = test->arrived - backlog->arrived;
    test->span_rate = 2 * (double)in_span / (double)test->now;
    bool stuck = in_span == 0;
    fw_backlog_read(backlog, fw_sources_created(test->sources, test->now), test->arrived);
    /* Sources that send in every slot leave nothing to chance, so they can fill a link safely. */
    bool doubtful =
        a_link_is_nearly_full(test) && !(plan->probability == 1 && backlog->growth <= 0);
    bool may_end = test->now >= plan->verdict;
    test->finishing = may_end && backlog->level && !doubtful;
    if (backlog->linear && test->now >= plan->settled &&
        (may_end || stuck || in_span >= AMPLE_PACKETS))
        return true;
    fw_time overtime = test->now / FW_MAX(plan->verdict, plan->settled);
    bool tried_enough = overtime >= 32 && (!doubtful || test->arrived >= AMPLE_PACKETS);
    return !is_finished(test) && (tried_enough || (overtime >= 8 && backlog->rising >= 4));
}

fw_sources *fw_load_test_run(fw_context *context, fw_fabric *fabric, const fw_machine *machine,
                             const fw_traffic *traffic, fw_load_result *result) {
    fw_arena *arena = &context->arena;
    load_test *test = FW_NEW(arena, load_test, 1);
    const fw_load_plan *plan = &test->plan;
    const fw_fabric_config *config = &machine->fabric;
    test->plan = fw_load_test_plan(machine, traffic);
    test->config = config;
    test->fabric = fabric;
    test->phits = FW_NEW(arena, uint64_t, config->net->link_count);
    test->latencies = fw_latencies_create(arena, plan->measure);
    test->sources =
        fw_sources_create(arena, fabric, config, traffic,
                          &(fw_sources_config){plan->slot, plan->probability, arrived, test});
    bool saturated = false;
    for (fw_time reading = plan->first_reading; !saturated && !is_finished(test); reading *= 2) {
        if (!fw_check_clock(context, reading))
            return NULL;
        run_to(test, reading);
        saturated = !is_finished(test) && reading_shows_saturation(test);
    }
    bool cut_short = test->now < plan->verdict;
    if (cut_short && test->span_rate > 0)
        fw_notify(context, "workload.measure",
                  "the network was plainly saturated by %s, so the measurement ended there",
                  fw_time_text(arena, test->now));
    double rate = (double)test->arrived_in_window / (double)plan->measure;
    if (saturated && (cut_short || plan->measure < test->now / 2))
        rate = test->span_rate;
    *result = (fw_load_result){saturated, rate * plan->packet_time / traffic->senders,
                               fw_latencies_summary(test->latencies)};
    return test->sources;
}
