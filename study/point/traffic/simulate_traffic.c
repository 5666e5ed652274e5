/* Measures open-loop traffic at one load, and sets its result columns. */
#include "model/fabric/partitions.h"
#include "study/point/network_map.h"
#include "study/point/simulate.h"
#include "study/point/traffic/load_test.h"

#include <math.h>

bool fw_add_sender_row(fw_context *context, fw_arena *keep, fw_table *table, uint32_t node) {
    enum { MOST_SENDERS = 65536 };
    if (table->rows.count == MOST_SENDERS) {
        fw_notify(context, "machine.topology", "%s.csv lists only the first %d senders",
                  table->name, MOST_SENDERS);
        return false;
    }
    fw_table_add_row(keep, table);
    fw_table_set(keep, table, "node", fw_cell_exact(node));
    return true;
}

static void report_senders(fw_context *context, fw_arena *keep, const fw_sender_result *senders,
                           uint32_t nodes, fw_findings *findings) {
    fw_table table = {.name = "sources"};
    for (uint32_t node = 0; node < nodes; node++) {
        if (isnan(senders[node].accepted_load))
            continue;
        if (!fw_add_sender_row(context, keep, &table, node))
            break;
        fw_table_set(keep, &table, FW_COL_ACCEPTED_LOAD,
                     fw_cell_estimate(senders[node].accepted_load));
        fw_table_set(keep, &table, FW_COL_LATENCY_NS,
                     fw_cell_estimate(senders[node].latency / FW_NS));
    }
    FW_PUSH(keep, findings->details, table);
}

/* A latency that is NAN leaves the cells empty. */
static void set_latency(fw_arena *keep, fw_table *table, const fw_latency_summary *latency) {
    const fw_named_cell cells[] = {
        {FW_COL_MEAN_HOPS, fw_cell_estimate(latency->mean_hops)},
        {FW_COL_LATENCY_NS, fw_cell_estimate(latency->mean / FW_NS)},
        {FW_COL_LATENCY_CI_NS, fw_cell_estimate(latency->half_width / FW_NS)},
        {FW_COL_LATENCY_P99_NS, fw_cell_exact(latency->p99 / FW_NS)},
        {FW_COL_LATENCY_P50_NS, fw_cell_exact(latency->p50 / FW_NS)},
        {FW_COL_LATENCY_P95_NS, fw_cell_exact(latency->p95 / FW_NS)},
        {FW_COL_LATENCY_MAX_NS, fw_cell_exact(latency->max / FW_NS)},
        {FW_COL_QUEUEING_NS, fw_cell_estimate(latency->queueing / FW_NS)},
        {FW_COL_NETWORK_NS, fw_cell_estimate((latency->mean - latency->queueing) / FW_NS)},
        {0},
    };
    fw_table_set_all(keep, table, cells);
}

static void report_classes(fw_arena *keep, const fw_point *point, const fw_class_result *results,
                           fw_findings *findings) {
    const fw_traffic *traffic = &point->job.traffic;
    const char *const *names = point->machine.platform.traffic_classes;
    fw_table table = {.name = "classes"};
    for (uint32_t i = 0; i < traffic->class_count; i++) {
        const fw_packet_class *c = &traffic->classes[i];
        const fw_class_result *own = &results[i];
        const fw_named_cell cells[] = {
            {"class", fw_cell_exact(i)},
            {"traffic_class",
             names[0] ? fw_cell_text(fw_copy_text(keep, names[c->traffic_class])) : (fw_cell){0}},
            {FW_COL_STATUS, fw_cell_text(fw_status_name(own->saturated ? FW_SATURATED : FW_OK))},
            {FW_COL_OFFERED_LOAD, fw_cell_estimate(traffic->load * c->share)},
            {FW_COL_ACCEPTED_LOAD, fw_cell_estimate(own->accepted_load)},
            {0},
        };
        fw_table_add_row(keep, &table);
        fw_table_set_all(keep, &table, cells);
        set_latency(keep, &table, &own->latency);
        fw_set_result(keep, findings, fw_class_column(keep, i, FW_COL_ACCEPTED_LOAD),
                      fw_cell_estimate(own->accepted_load));
        fw_set_result(keep, findings, fw_class_column(keep, i, FW_COL_LATENCY_NS),
                      fw_cell_estimate(own->latency.mean / FW_NS));
        if (c->has_reply)
            fw_set_result(keep, findings, fw_class_column(keep, i, FW_COL_ROUND_TRIP_NS),
                          fw_cell_estimate(own->round_trip / FW_NS));
    }
    FW_PUSH(keep, findings->details, table);
}

bool fw_simulate_traffic(fw_context *context, const fw_point *point, fw_recorder *recorder,
                         fw_arena *keep, fw_findings *findings) {
    fw_fabric *fabric =
        fw_load_test_fabric(&context->arena, &point->machine, &point->job.traffic,
                            point->recording.flits || point->recording.hops, point->threads);
    findings->was_partitioned = fw_partition_count(fabric) > 1;
    fw_record_flits(recorder, fabric);
    fw_set_result(keep, findings, FW_COL_OFFERED_LOAD, fw_cell_exact(point->job.traffic.load));
    fw_load_result result;
    fw_sources *sources =
        fw_load_test_run(context, fabric, &point->machine, &point->job.traffic, &result);
    if (!sources)
        return false;
    fw_report_links(context, keep, &point->machine, fabric, 0, findings);
    fw_map_network(&context->arena, keep, point, fabric, 0, findings);
    /* Only draining tells a network that is stuck from one that is slow. */
    if (!fw_sources_drain(context, sources))
        return false;
    fw_set_result(keep, findings, FW_COL_ACCEPTED_LOAD, fw_cell_estimate(result.accepted_load));
    fw_set_result(keep, findings, FW_COL_FAIRNESS, fw_cell_estimate(result.fairness));
    fw_set_result(keep, findings, FW_COL_WORST_ACCEPTED_LOAD,
                  fw_cell_estimate(result.worst_accepted_load));
    report_senders(context, keep, result.senders, point->machine.platform.nodes, findings);
    if (point->job.traffic.lists_classes)
        report_classes(keep, point, result.classes, findings);
    if (result.saturated) {
        context->status = FW_SATURATED;
        return true;
    }
    set_latency(keep, &findings->summary, &result.latency);
    if (fw_has_replies(&point->job.traffic))
        fw_set_result(keep, findings, FW_COL_ROUND_TRIP_NS,
                      fw_cell_estimate(result.round_trip / FW_NS));
    fw_set_result(keep, findings, FW_COL_WARMUP_NS, fw_cell_exact((double)result.warmup / FW_NS));
    fw_set_result(keep, findings, FW_COL_MEASURE_NS, fw_cell_exact((double)result.measure / FW_NS));
    return true;
}
