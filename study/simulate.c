/* Simulating a point, and putting what happened into tables. */
#include "study/point.h"

#include "analysis/hockney.h"
#include "study/load_test.h"

#include <math.h>

const char *const fw_size_columns[] = {"size_bytes",  "counted_bytes", "time_us",       "rate_MBps",
                                       "fit_time_us", "fit_rate_MBps", "error_percent", NULL};

/* Links that carried nothing are left out. */
static void report_links(fw_arena *keep, const fw_point *point, const fw_fabric *fabric,
                         fw_time end, fw_findings *findings) {
    const fw_net *net = &point->machine.net;
    fw_table table = {.name = "links"};
    end = FW_MAX(end, fw_fabric_busy_until(fabric));
    for (uint32_t link = 0; link < net->link_count; link++) {
        uint64_t phits = fw_fabric_link_phits(fabric, link);
        if (!phits)
            continue;
        const fw_wire *wire = &net->wires.items[net->links[link].wire];
        fw_time busy = (fw_time)phits * wire->phit_time;
        fw_table_add_row(keep, &table);
        fw_table_set(keep, &table, "from", fw_cell_text(fw_net_end_name(keep, net, link, false)));
        fw_table_set(keep, &table, "to", fw_cell_text(fw_net_end_name(keep, net, link, true)));
        fw_table_set(keep, &table, "class", fw_cell_text(fw_link_class_name(wire->link_class)));
        fw_table_set(keep, &table, "bytes",
                     fw_cell_exact((double)phits * point->machine.fabric.phit));
        fw_table_set(keep, &table, "busy_us", fw_cell_us(busy));
        fw_table_set(keep, &table, "utilisation", fw_cell_estimate((double)busy / (double)end));
    }
    FW_PUSH(keep, findings->details, table);
    fw_table_set(keep, &findings->summary, "flit_hops",
                 fw_cell_exact((double)fw_fabric_flit_hops(fabric)));
}

/* Returns when the last rank finished. */
static fw_time report_ranks(fw_arena *keep, const fw_program *program,
                            const fw_rank_account *accounts, fw_findings *findings) {
    fw_table table = {.name = "ranks"};
    fw_time end = 0;
    for (uint32_t rank = 0; rank < program->ranks; rank++) {
        const fw_rank_account *account = &accounts[rank];
        fw_table_add_row(keep, &table);
        fw_table_set(keep, &table, "rank", fw_cell_exact(rank));
        fw_table_set(keep, &table, "node", fw_cell_exact(program->nodes[rank]));
        fw_table_set(keep, &table, "messages_sent", fw_cell_exact((double)account->messages));
        fw_table_set(keep, &table, "bytes_sent", fw_cell_exact((double)account->bytes));
        fw_table_set(keep, &table, "computing_us", fw_cell_us(account->computing));
        fw_table_set(keep, &table, "overhead_us", fw_cell_us(account->overhead));
        fw_table_set(keep, &table, "waiting_us",
                     fw_cell_us(account->finish - account->computing - account->overhead));
        fw_table_set(keep, &table, "finish_us", fw_cell_us(account->finish));
        end = FW_MAX(end, account->finish);
    }
    FW_PUSH(keep, findings->details, table);
    return end;
}

static void report_fit(fw_context *context, fw_arena *keep, fw_findings *findings) {
    const fw_curve *curve = &findings->curve;
    fw_hockney model =
        fw_hockney_fit(keep, curve->bytes, curve->times_us, curve->count, curve->ordinary);
    if (isnan(model.r_inf_MBps))
        fw_notify(context, "workload.sizes",
                  "these sizes' times do not rise, so they give no r_inf; add larger sizes");
    fw_table *summary = &findings->summary;
    fw_table_set(keep, summary, "t0_us", fw_cell_estimate(model.t0_us));
    fw_table_set(keep, summary, "r_inf_MBps", fw_cell_estimate(model.r_inf_MBps));
    fw_table_set(keep, summary, "n_half_bytes", fw_cell_estimate(model.n_half_bytes));
    fw_table_set(keep, summary, "half_rate_bytes", fw_cell_estimate(model.half_rate_bytes));
    fw_table_set(keep, summary, "max_error_percent", fw_cell_estimate(model.max_error_percent));

    fw_table table = {.name = "sizes"};
    for (size_t i = 0; i < curve->count; i++) {
        double bytes = curve->bytes[i];
        double time_us = curve->times_us[i];
        double fit_us = fw_hockney_time_us(&model, bytes);
        const fw_cell cells[] = {fw_cell_exact((double)curve->sizes[i]),
                                 fw_cell_exact(bytes),
                                 fw_cell_exact(time_us),
                                 fw_cell_estimate(bytes / time_us),
                                 fw_cell_estimate(fit_us),
                                 fw_cell_estimate(bytes / fit_us),
                                 fw_cell_estimate(round(1e8 * (fit_us / time_us - 1)) / 1e6)};
        fw_table_add_row(keep, &table);
        for (size_t column = 0; column < FW_COUNT_OF(cells); column++)
            fw_table_set(keep, &table, fw_size_columns[column], cells[column]);
    }
    FW_PUSH(keep, findings->details, table);
}

static bool run_program(fw_context *context, const fw_point *point, fw_fabric *fabric,
                        fw_arena *keep, fw_findings *findings) {
    const fw_program *program = &point->job.program;
    fw_rank_account *accounts = FW_NEW(&context->arena, fw_rank_account, program->ranks);
    if (!fw_run_ranks(context, fabric, &point->machine.costs, program, accounts))
        return false;
    point->workload->report(keep, program->state, findings);
    if (findings->curve.count)
        report_fit(context, keep, findings);
    report_links(keep, point, fabric, report_ranks(keep, program, accounts, findings), findings);
    return true;
}

static bool run_traffic(fw_context *context, const fw_point *point, fw_fabric *fabric,
                        fw_arena *keep, fw_findings *findings) {
    fw_table *summary = &findings->summary;
    fw_table_set(keep, summary, "offered_load", fw_cell_exact(point->job.traffic.load));
    fw_load_result result;
    fw_sources *sources =
        fw_load_test_run(context, fabric, &point->machine, &point->job.traffic, &result);
    if (!sources)
        return false;
    report_links(keep, point, fabric, 0, findings);
    /* Only draining tells a network that is stuck from one that is slow. */
    if (!fw_sources_drain(context, sources))
        return false;
    const fw_latency_summary *latency = &result.latency;
    fw_table_set(keep, summary, "accepted_load", fw_cell_estimate(result.accepted_load));
    if (result.saturated) {
        context->status = FW_SATURATED;
        return true;
    }
    if (isnan(latency->mean) && point->job.traffic.load > 0)
        fw_notify(context, "workload.measure",
                  "no packet was created in the measurement, so there is no latency; lengthen it");
    if (latency->drifts)
        fw_notify(context, "workload.measure",
                  "at a load of %g the latency drifts for much of the measurement, so its interval "
                  "may be too narrow; lengthen workload.measure",
                  point->job.traffic.load);
    fw_table_set(keep, summary, "mean_hops", fw_cell_estimate(latency->mean_hops));
    fw_table_set(keep, summary, "latency_ns", fw_cell_estimate(latency->mean / FW_NS));
    fw_table_set(keep, summary, "latency_ci_ns", fw_cell_estimate(latency->half_width / FW_NS));
    fw_table_set(keep, summary, "latency_p99_ns", fw_cell_exact(latency->p99 / FW_NS));
    return true;
}

bool fw_point_simulate(fw_context *context, const fw_point *point, fw_arena *keep,
                       fw_findings *findings) {
    fw_table_add_row(keep, &findings->summary);
    fw_fabric *fabric = fw_fabric_create(&context->arena, &point->machine.fabric);
    return (point->job.traffic.destination ? run_traffic : run_program)(context, point, fabric,
                                                                        keep, findings);
}
