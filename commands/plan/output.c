/* The output of a plan: the table of designs, a machine file for each, the figure and the
 * report. */
#include "commands/plan/plan.h"
#include "input/yaml_text.h"
#include "plots/front.h"

#include <math.h>

static void set_bill(fw_arena *arena, fw_table *table, const fw_design *design) {
    const double *parts = design->bill.parts;
    const struct {
        const char *column;
        double number;
    } counts[] = {{.column = "nodes", .number = parts[FW_NODE]},
                  {.column = "switches", .number = parts[FW_SWITCH]},
                  {.column = "leaves", .number = design->bill.leaves},
                  {.column = "spines", .number = parts[FW_SWITCH] - design->bill.leaves},
                  {.column = "adapters", .number = parts[FW_ADAPTER]},
                  {.column = "short_cables", .number = parts[FW_SHORT_CABLE]},
                  {.column = "long_cables", .number = parts[FW_LONG_CABLE]},
                  {.column = "ports_used", .number = design->bill.most_ports},
                  {.column = "cost", .number = design->cost},
                  {.column = "power_kW", .number = design->watts / 1e3}};
    for (size_t i = 0; i < FW_COUNT_OF(counts); i++)
        fw_table_set(arena, table, counts[i].column, fw_cell_exact(counts[i].number));
}

/* Performance and value are percentages of the most that any design has. */
static void set_performance(fw_arena *arena, fw_table *table, const fw_plan *plan,
                            const fw_design *design) {
    double performance = 1;
    double value = 1;
    for (const fw_design *d = plan->designs.items; d < plan->designs.items + plan->designs.count;
         d++) {
        if (d->why_unranked)
            continue;
        double speed = exp(d->log_time - design->log_time);
        performance = fmin(performance, speed);
        value = fmin(value, design->cost > 0 ? speed * d->cost / design->cost : speed);
    }
    fw_table_set(arena, table, FW_COL_TIME_US, fw_cell_estimate(exp(design->log_time)));
    fw_table_set(arena, table, "performance_percent",
                 fw_cell_estimate(fw_tenths(100 * performance)));
    fw_table_set(
        arena, table, "performance_ci_percent",
        fw_cell_estimate(fw_tenths(100 * performance * fw_seed_spread(arena, plan, design, NULL))));
    fw_table_set(arena, table, "value_percent", fw_cell_estimate(fw_tenths(100 * value)));
    for (size_t c = 0; c < FW_CONDITIONS; c++) {
        double log_time = plan->settings.conditions[c] > 0 ? 0 : NAN;
        for (size_t job = 0; job < plan->jobs.count; job++)
            log_time += plan->jobs.items[job].share * design->timings[job][c].log_time;
        fw_table_set(arena, table, fw_format(arena, "%s_us", fw_condition_rows[c].key),
                     fw_cell_estimate(exp(log_time)));
    }
    fw_table_set(
        arena, table, "flit_gap_percent",
        fw_cell_estimate(design->is_checked ? fw_tenths(100 * expm1(design->log_gap)) : NAN));
    fw_table_set(arena, table, "front", fw_cell_text(fw_is_on_front(plan, design) ? "yes" : "no"));
    fw_table_set(arena, table, "bottleneck", fw_cell_text(fw_bottleneck(arena, plan, design)));
    fw_table_set(arena, table, "perfect_gap_percent",
                 fw_cell_estimate(fw_tenths(fw_perfect_gap_percent(plan, design))));
}

fw_table fw_plan_table(fw_arena *arena, const fw_plan *plan) {
    fw_table table = {.name = "designs"};
    for (size_t i = 0; i < plan->designs.count; i++) {
        const fw_design *d = &plan->designs.items[i];
        const char *status =
            d->why_unranked ? d->why_unranked : fw_broken_limit(plan, d, &plan->settings.prices);
        fw_table_add_row(arena, &table);
        fw_table_set(arena, &table, "rank", fw_cell_exact(d->why_unranked ? NAN : (double)i + 1));
        fw_table_set(arena, &table, "design", fw_cell_text(d->name));
        fw_table_set(
            arena, &table, "topology",
            fw_cell_text(d->family == FW_BASELINE ? "baseline" : fw_family_names[d->family]));
        fw_table_set(arena, &table, "status", fw_cell_text(status ? status : "ok"));
        set_bill(arena, &table, d);
        if (!d->why_unranked)
            set_performance(arena, &table, plan, d);
    }
    return table;
}

/* The baseline's graph is copied into the folder, so that its machine file stands alone there. */
static const char graph_copy[] = "baseline-graph.txt";

static const fw_tree *graph_of(const fw_tree *machine) {
    return fw_tree_get(fw_tree_get(machine, "topology"), "file");
}

static bool copy_graph(fw_context *context, const fw_plan *plan, fw_folder *folder) {
    const fw_tree *name = NULL;
    for (size_t i = 0; !name && i < plan->designs.count; i++)
        name = graph_of(plan->designs.items[i].machine);
    if (!name)
        return true;
    fw_inputs inputs = plan->probe.cache.inputs;
    fw_file graph;
    FILE *stream = fw_inputs_read(context, &inputs, name, false, &graph)
                       ? fw_folder_stream(context, folder, graph_copy)
                       : NULL;
    if (stream)
        fwrite(graph.text, 1, graph.size, stream);
    return stream;
}

static const fw_tree *with_copied_graph(fw_arena *arena, const fw_tree *machine) {
    if (!graph_of(machine))
        return machine;
    return fw_tree_with(arena, machine, "topology",
                        fw_tree_with(arena, fw_tree_get(machine, "topology"), "file",
                                     fw_scalar_at(arena, machine, graph_copy)));
}

static bool write_machine(fw_context *context, fw_folder *folder, const fw_design *design) {
    fw_arena *arena = &context->arena;
    const char *description = fw_format(arena, "%.0f nodes on the planned network %s",
                                        design->bill.parts[FW_NODE], design->name);
    const fw_tree *machine =
        fw_tree_with(arena, with_copied_graph(arena, design->machine), "description",
                     fw_scalar_at(arena, design->machine, description));
    const char *note = fw_tree_get(machine, "faults")
                           ? "# The nodes under `faults` are places that the plan leaves empty.\n"
                           : "";
    return fw_write_text(context, folder, fw_format(arena, "%s.yaml", design->name),
                         fw_format(arena, "%s%s", note, fw_yaml_text(arena, machine, false)));
}

static void add_columns(fw_page *report, const char *heading, const fw_table *table,
                        const char *const *columns) {
    fw_table shown = fw_table_select(report->arena, table, columns);
    fw_report_table(report, heading, &shown);
}

static void list_additions(fw_arena *arena, fw_page *report, const fw_additions *additions) {
    fw_names lines = {0};
    for (size_t i = 0; i < additions->files.count; i++)
        FW_PUSH(arena, lines,
                fw_format(arena, "%s, with the checksum %s", additions->files.items[i].file,
                          additions->files.items[i].checksum));
    fw_report_list(report, "Shared objects", lines.items, lines.count);
}

static fw_page make_report(fw_context *context, const fw_plan *plan, const fw_table *designs,
                           const fw_names *figures) {
    fw_arena *arena = &context->arena;
    fw_page report = fw_report_start(arena, plan->settings.title);
    fw_names verdict = fw_plan_verdict(arena, plan);
    fw_report_list(&report, "Verdict", verdict.items, verdict.count);
    fw_report_figures(&report, "The cost-performance front", figures->items, figures->count);
    fw_report_text(
        &report, "p",
        "Performance is the inverse of the mix's weighted geometric mean time, and value is "
        "performance over cost. Both are percentages of the best. A design is on the front "
        "if no other is both as cheap and faster. Each is saved here as a machine file.");
    add_columns(&report, "Ranking", designs,
                (const char *const[]){"rank", "design", "status", "cost", "performance_percent",
                                      "value_percent", "perfect_gap_percent", "front", NULL});
    add_columns(&report, "Bottlenecks", designs,
                (const char *const[]){"design", "bottleneck", NULL});
    add_columns(&report, "Bills of materials", designs,
                (const char *const[]){"design", "switches", "leaves", "spines", "adapters",
                                      "short_cables", "long_cables", "cost", "power_kW", NULL});
    add_columns(&report, "The mix's time under each condition", designs,
                (const char *const[]){"design", "packed_us", "random_us", "neighbours_us",
                                      "faults_us", NULL});
    fw_report_table(&report, "The finalists and the front at flit fidelity", &plan->spot_checks);
    fw_report_list(&report, "Failures", plan->failures.items, plan->failures.count);
    fw_names notices = {0};
    for (size_t i = 0; i < context->notices.count; i++)
        FW_PUSH(arena, notices, context->notices.items[i].text);
    fw_report_list(&report, "Notices", notices.items, notices.count);
    list_additions(arena, &report, &plan->probe.additions);
    fw_report_text(&report, "h2", "Settings");
    fw_report_text(
        &report, "pre",
        fw_yaml_text(arena, fw_tree_with(arena, plan->resolved, "machine", plan->settings.machine),
                     false));
    return report;
}

bool fw_plan_publish(fw_context *context, const fw_plan *plan, fw_folder *folder,
                     fw_gallery *gallery) {
    fw_arena *arena = &context->arena;
    fw_table designs = fw_plan_table(arena, plan);
    fw_table drawn = fw_plan_table(arena, plan);
    fw_table_set(arena, &drawn, "budget", fw_cell_exact(plan->settings.budget));
    const fw_figure front = {.name = "front", .title = plan->settings.title, .draw = fw_draw_front};
    if (!fw_write_table(context, folder, &designs) ||
        !fw_write_table(context, folder, &plan->runs) ||
        !fw_write_table(context, folder, &plan->spot_checks) ||
        !copy_graph(context, plan, folder) ||
        !fw_write_figure(context, folder, &front, &drawn, gallery))
        return false;
    for (size_t i = 0; i < plan->designs.count; i++)
        if (!write_machine(context, folder, &plan->designs.items[i]))
            return false;
    fw_page report = make_report(context, plan, &designs, &gallery->names);
    return fw_finish_folder(context, folder, &report, gallery);
}
