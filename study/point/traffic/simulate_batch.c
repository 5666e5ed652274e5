/* Runs a batch of packets until the last has arrived or been answered, and sets its columns. */
#include "model/fabric/partitions.h"
#include "study/point/network_map.h"
#include "study/point/simulate.h"
#include "study/point/traffic/load_test.h"

#include <math.h>

typedef struct {
    fw_latencies *latencies;
    fw_sum round_trips;
    fw_time finish;
} tally;

typedef struct {
    const fw_point *point;
    tally all, *classes;
    fw_time *finishes;       /* by node; FW_NEVER if it sends nothing */
    double *phits;           /* by class: those that have arrived */
    uint64_t size, finished; /* packets, not counting replies */
    fw_span *span;
} batch_run;

static void add_to(tally *t, const fw_arrival *packet) {
    fw_add_latency(t->latencies, packet);
    fw_add_round_trip(&t->round_trips, packet);
    t->finish = fw_completed(packet);
}

static bool arrived(void *observer, const fw_arrival *packet) {
    batch_run *run = observer;
    const fw_packet_class *c = &run->point->job.traffic.classes[packet->packet_class];
    add_to(&run->all, packet);
    add_to(&run->classes[packet->packet_class], packet);
    run->finishes[packet->source] = fw_completed(packet);
    run->phits[packet->packet_class] += fw_exchange_phits(&run->point->machine.fabric, c);
    fw_span_reach(run->span, (double)++run->finished);
    return run->finished < run->size;
}

static void report(fw_context *context, const batch_run *run, fw_arena *keep,
                   fw_findings *findings) {
    const fw_traffic *traffic = &run->point->job.traffic;
    const fw_machine *machine = &run->point->machine;
    double phits = 0; /* from a node that has a load of 1 in every class */
    for (uint32_t i = 0; i < traffic->class_count; i++) {
        phits += run->phits[i] / traffic->classes[i].matrix.total;
        if (!traffic->lists_classes)
            continue;
        fw_set_result(keep, findings, fw_class_column(keep, i, FW_COL_TIME_US),
                      run->phits[i] > 0 ? fw_cell_us(run->classes[i].finish) : fw_cell_exact(NAN));
        fw_set_result(
            keep, findings, fw_class_column(keep, i, FW_COL_LATENCY_NS),
            fw_cell_estimate(fw_latencies_summary(run->classes[i].latencies).mean / FW_NS));
        if (traffic->classes[i].has_reply)
            fw_set_result(keep, findings, fw_class_column(keep, i, FW_COL_ROUND_TRIP_NS),
                          fw_cell_estimate(fw_mean_of(run->classes[i].round_trips) / FW_NS));
    }
    fw_latency_summary latency = fw_latencies_summary(run->all.latencies);
    double load = phits * (double)machine->load_phit_time / (double)run->all.finish;
    const fw_named_cell cells[] = {
        {FW_COL_TIME_US, fw_cell_us(run->all.finish)},
        {FW_COL_ACCEPTED_LOAD, fw_cell_estimate(isfinite(load) ? load : NAN)},
        {FW_COL_LATENCY_NS, fw_cell_estimate(latency.mean / FW_NS)},
        {FW_COL_LATENCY_P99_NS, fw_cell_exact(latency.p99 / FW_NS)},
        {FW_COL_LATENCY_MAX_NS, fw_cell_exact(latency.max / FW_NS)},
        {FW_COL_MEAN_HOPS, fw_cell_estimate(latency.mean_hops)},
        {0},
    };
    fw_table_set_all(keep, &findings->summary, cells);
    if (fw_has_replies(traffic))
        fw_set_result(keep, findings, FW_COL_ROUND_TRIP_NS,
                      fw_cell_estimate(fw_mean_of(run->all.round_trips) / FW_NS));
    fw_table table = {.name = "finishes"};
    for (uint32_t node = 0; node < machine->platform.nodes; node++) {
        if (run->finishes[node] == FW_NEVER)
            continue;
        if (!fw_add_sender_row(context, keep, &table, node))
            break;
        fw_table_set(keep, &table, FW_COL_TIME_US, fw_cell_us(run->finishes[node]));
    }
    FW_PUSH(keep, findings->details, table);
}

static batch_run *start_run(fw_arena *arena, const fw_point *point) {
    uint32_t classes = point->job.traffic.class_count;
    batch_run *run = FW_NEW(arena, batch_run, 1);
    *run = (batch_run){.point = point,
                       .all.latencies = fw_latencies_create(arena),
                       .classes = FW_NEW(arena, tally, classes),
                       .finishes = FW_NEW(arena, fw_time, point->machine.platform.nodes),
                       .phits = FW_NEW(arena, double, classes)};
    for (uint32_t i = 0; i < classes; i++)
        run->classes[i].latencies = fw_latencies_create(arena);
    for (uint32_t node = 0; node < point->machine.platform.nodes; node++)
        run->finishes[node] = FW_NEVER;
    return run;
}

bool fw_simulate_batch(fw_context *context, const fw_point *point, fw_recorder *recorder,
                       fw_arena *keep, fw_findings *findings) {
    fw_arena *arena = &context->arena;
    const fw_traffic *traffic = &point->job.traffic;
    fw_fabric *fabric =
        fw_load_test_fabric(arena, &point->machine, traffic,
                            point->recording.flits || point->recording.hops, point->threads);
    findings->was_partitioned = fw_partition_count(fabric) > 1;
    fw_record_flits(recorder, fabric);
    batch_run *run = start_run(arena, point);
    fw_sources *sources =
        fw_sources_create(arena, fabric, &point->machine.fabric, traffic,
                          &(fw_sources_config){.arrived = arrived, .observer = run});
    run->size = fw_sources_batch_size(sources);
    FW_SPAN(span, arena, .activity = "simulating", .is_main = true, .total = (double)run->size);
    run->span = span;
    /* Sources that come to rest before their end are deadlocked, which draining reports. */
    for (fw_time next;
         run->finished < run->size && (next = fw_sources_next_time(sources)) != FW_NEVER;) {
        if (!fw_check_clock(context, next))
            return false;
        fw_sources_run(sources, next + FW_MIN(next, FW_END_OF_TIME - next) + 1, true);
    }
    if (!fw_sources_drain(context, sources))
        return false;
    fw_report_links(context, keep, &point->machine, fabric, run->all.finish, findings);
    fw_map_network(arena, keep, point, fabric, run->all.finish, findings);
    report(context, run, keep, findings);
    return true;
}
