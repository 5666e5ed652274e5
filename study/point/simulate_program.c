/* Runs a job's ranks to their end, and has its workload report. */
#include "model/host/delivery/forwarder.h"
#include "study/point/curve_report.h"
#include "study/point/measures.h"
#include "study/point/network_map.h"
#include "study/point/simulate.h"
#include "study/point/threading.h"
#include "study/point/work_done.h"
#include "workloads/runtime/runtime.h"

typedef struct {
    const fw_machine *machine;
    const fw_program *programs;
    size_t count;
    fw_tally *tallies;
    fw_recorder *recorder; /* may be NULL */
    fw_driver driver;
    fw_fabric *fabric;
    fw_rank_account *accounts;
    fw_work_done *work;
    fw_threading threading;
    fw_jumps jumps;
} execution;

static bool run_ranks(fw_context *context, execution *e) {
    fw_arena *arena = &context->arena;
    fw_fabric_config config = fw_program_fabric(arena, &e->machine->fabric, &e->machine->costs);
    e->fabric = fw_fabric_create_on_threads(arena, &config, e->threading);
    e->driver = fw_runtime_create(arena, &e->machine->platform, e->programs, e->count, e->tallies);
    e->accounts = FW_NEW(arena, fw_rank_account, e->driver.ranks);
    fw_record_flits(e->recorder, e->fabric);
    e->work->fabric = e->fabric;
    e->work->accounts = e->accounts;
    e->work->ranks = e->driver.ranks;
    return fw_run_ranks(context, e->fabric, &e->machine->costs, &e->driver,
                        fw_record_ranks(e->recorder, e->driver.ranks), e->accounts, &e->jumps);
}

static bool execute(fw_context *context, void *argument) {
    execution *e = argument;
    fw_arena *arena = &context->arena;
    bool ended = run_ranks(context, e);
    if (e->jumps.must_run_again) {
        e->programs->loops->restart(e->programs->loops->state);
        *e->tallies = (fw_tally){.finish_alone = e->tallies->finish_alone};
        e->jumps.in_loops = false;
        context->status = FW_OK;
        ended = run_ranks(context, e);
    }
    fw_count_ended_run(e->work, arena->meter);
    for (const fw_program *program = e->programs; program < e->programs + e->count; program++) {
        const char *fault = program->fault ? program->fault(program->state, arena) : NULL;
        if (fault)
            return fw_fail(context, FW_ERROR, "%s", fault);
    }
    return ended;
}

static fw_jumps jumps_of(const fw_point *point) {
    return point->jumps ? *point->jumps : (fw_jumps){.in_messages = true, .in_loops = true};
}

/* Times one part of the job with the machine to itself. The run frees its memory before the next
 * starts. */
static bool time_alone(fw_context *context, const fw_point *point, size_t part, fw_work_done *work,
                       fw_time *finish) {
    fw_context own = fw_scratch_context(&context->arena);
    fw_tally tally = {0};
    bool ended = fw_protect(&own, execute,
                            &(execution){.machine = &point->machine,
                                         .programs = &point->job.alone[part],
                                         .count = 1,
                                         .tallies = &tally,
                                         .work = work,
                                         .jumps = jumps_of(point)});
    if (!ended)
        fw_set_failure(context, own.status, NULL, "in job %zu, %s", part, own.failure.text);
    fw_arena_free(&own.arena);
    *finish = tally.finish;
    return ended;
}

static void keep_output(fw_arena *keep, const execution *e, fw_findings *findings) {
    fw_table table = {.name = "output"};
    for (const fw_program *program = e->programs; program < e->programs + e->count; program++) {
        const char *text = program->output ? program->output(program->state, keep) : NULL;
        if (program->inputs)
            program->inputs(program->state, keep, &findings->inputs);
        if (!text)
            continue;
        fw_table_add_row(keep, &table);
        fw_table_set(keep, &table, "text", fw_cell_text(text));
    }
    if (table.rows.count)
        FW_PUSH(keep, findings->details, table);
}

bool fw_simulate_program(fw_context *context, const fw_point *point, fw_recorder *recorder,
                         fw_arena *keep, fw_findings *findings) {
    const fw_job *job = &point->job;
    fw_work_done work = {.point = point};
    FW_PLANNED_SPAN(span, &context->arena, fw_program_span(&work));
    execution e = {.machine = &point->machine,
                   .programs = job->parts ? job->parts : &job->program,
                   .count = FW_MAX(job->part_count, 1),
                   .recorder = recorder,
                   .work = &work,
                   .jumps = jumps_of(point),
                   .threading = fw_program_threading(point)};
    findings->tallies = e.tallies = FW_NEW(&context->arena, fw_tally, e.count);
    for (size_t i = 0; job->alone && i < job->part_count; i++) {
        if (time_alone(context, point, i, &work, &e.tallies[i].finish_alone))
            continue;
        /* The list of inputs that the program read was freed with that run's memory. */
        if (job->alone[i].inputs)
            FW_PUSH(keep, findings->inputs,
                    (fw_program_input){.kind = FW_INPUT_UNKNOWN, .name = ""});
        return false;
    }
    bool ended = execute(context, &e);
    findings->was_partitioned = fw_partition_count(e.fabric) > 1;
    if (point->jumps)
        *point->jumps = e.jumps;
    keep_output(keep, &e, findings);
    if (!ended) {
        fw_map_network(&context->arena, keep, point, e.fabric, 0, findings);
        return false;
    }
    uint32_t silent = 0;
    while (silent < e.driver.ranks && e.accounts[silent].messages == 0)
        silent++;
    if (silent == e.driver.ranks)
        fw_notify(context, "workload", "this workload sends nothing");
    point->workload->report(keep, job->program.state, findings);
    if (findings->curve.count)
        fw_report_curve(context, keep, findings);
    fw_time end = fw_report_ranks(keep, &e.driver, e.accounts, findings);
    fw_report_links(context, keep, &point->machine, e.fabric, end, findings);
    fw_map_network(&context->arena, keep, point, e.fabric, end, findings);
    return true;
}
