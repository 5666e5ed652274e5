/* `flitwise plan`: prices candidate networks, simulates a job mix on them, and ranks them. */
#include "commands/plan/plan.h"
#include "cli/cli.h"

static void print_designs(fw_context *context, fw_invocation *call, const fw_plan *plan) {
    static const char *const brief[] = {"rank",
                                        "design",
                                        "status",
                                        "switches",
                                        "cost",
                                        "power_kW",
                                        "performance_percent",
                                        "value_percent",
                                        "perfect_gap_percent",
                                        "front",
                                        "bottleneck",
                                        NULL};
    fw_arena *arena = &context->arena;
    fw_table designs = fw_plan_table(arena, plan);
    bool is_table = call->format == FW_FORMAT_TABLE;
    fw_table shown = is_table ? fw_table_select(arena, &designs, brief) : designs;
    fw_print_table(context, call, &shown);
    /* With CSV or JSON the verdict goes to standard error, to keep it out of the data. */
    fw_names verdict = fw_plan_verdict(arena, plan);
    for (size_t i = 0; (is_table || !call->quiet) && i < verdict.count; i++)
        fprintf(is_table ? stdout : stderr, "%s%s\n", is_table && i == 0 ? "\n" : "",
                verdict.items[i]);
    fflush(stdout);
}

bool fw_command_plan(fw_context *context, fw_invocation *call) {
    if (!call->operand)
        return fw_refuse(context, NULL,
                         "plan needs a file; 'flitwise example plan' prints one to start from");
    fw_plan *plan = fw_plan_load(context, call->operand, call->sets);
    if (!plan)
        return false;
    plan->probe.additions = call->additions;
    if (!fw_plan_design(context, plan) || !fw_plan_read_jobs(context, plan))
        return false;
    fw_print_notices(context, call);
    fw_source source = fw_source_of_tree(&context->arena, plan->name, plan->resolved);
    if (!fw_plan_check_limits(context, plan) ||
        !fw_open_results(context, &source, call->output, &call->folder))
        return false;
    fw_print_notices(context, call);
    const char *path = call->folder.path;
    fw_store *store = fw_store_open(context, path);
    size_t reused = 0;
    if (!store || !fw_plan_simulate(context, plan, store, &call->running, &reused))
        return false;
    if (reused && !call->quiet)
        fprintf(stderr, "Reused: %zu of %zu runs, which %s has stored\n", reused,
                plan->runs.rows.count, path);
    fw_store_lock(store);
    fw_folder_refresh(&context->arena, &call->folder);
    fw_gallery gallery = {0};
    bool published = fw_plan_publish(context, plan, &call->folder, &gallery);
    fw_print_notices(context, call);
    fw_print_failures(call, &plan->failures, plan->failures.count);
    const fw_design *first = plan->designs.items;
    call->points_failed |=
        first->why_unranked || fw_broken_limit(plan, first, &plan->settings.prices);
    print_designs(context, call, plan);
    if (published && !call->quiet)
        fprintf(stderr, "Results: %s\nReport: %s/report.html\n", path, path);
    fw_name_figures(call, path, &gallery);
    return published;
}
