/* The workload that runs a real MPI program. Its ranks are fibers in a process of their own, which
 * moves the data; here their calls only take their time. */
#include "model/base/map.h"
#include "model/program/ipc.h"
#include "workloads/program/batches.h"
#include "workloads/runtime/placement.h"
#include "workloads/workloads.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { DECLARED, MEASURED };
enum {
    MOST_RANKS = 1 << 17,
    LARGEST_STACK = 8 << 20,
    SMALLEST_STACK = 128 << 10,
    ALL_STACKS = 1 << 30
};

const char *const fw_mpi_part_names[] = {"communicators",
                                         "non-blocking",
                                         "synchronous-sends",
                                         "characters",
                                         "logical-operations",
                                         "most-collectives",
                                         NULL};

typedef struct {
    fw_placement placement;
    fw_file file;
    fw_list args;
    int64_t compute, stack_size, max_polls;
    double compute_scale;
    fw_time timeout;
    const char *traffic_class;
} program_params;

static const fw_param rows[] = {
    {FW_KEY(program_params, file, STREAM, NULL),
     .help = "The program to run, which flitwise-mpicc, -mpicxx or -mpifort must have built."},
    {FW_KEY(program_params, args, TEXT, "[]"), .most = 4096,
     .help = "The program's arguments. A single text is split at its spaces."},
    {FW_KEY(program_params, compute, CHOICE, "declared"),
     .choices = (const char *const[]){"declared", "measured", NULL},
     .help = "How computation is timed. Declared counts only the time that the program declares. "
             "Measured adds the time that it takes on this computer, which is not reproducible."},
    {FW_KEY(program_params, compute_scale, NUMBER, "1"), .min = 1e-9, .max = 1e9,
     .help = "The factor by which measured compute times are multiplied."},
    {FW_KEY(program_params, stack_size, SIZE, "auto"), .min = 32 << 10, .max = 0x1p36,
     .help =
         "The size of each rank's stack. Auto is an equal share of 1 GiB, from 128 KiB to 8 MiB."},
    {FW_KEY(program_params, timeout, TIME, "600 s"), .min = 1e9, .max = FW_LONGEST,
     .help = "The real time for which a rank may run without sending or receiving."},
    {FW_KEY(program_params, max_polls, COUNT, "200000000"), .min = 1, .max = 1e15,
     .help = "How many tests and probes in a row may find nothing, shared among the ranks that "
             "poll. After that they wait for a message, so that a deadlock shows."},
    FW_PLACEMENT_KEYS("all that fit"),
    {FW_TRAFFIC_CLASS_KEY(program_params)},
    {0},
};

typedef struct {
    const program_params *params;
    const fw_platform *platform;
    const uint32_t *nodes;
    fw_batches batches;
} run;

static char **arguments(fw_arena *arena, const program_params *params) {
    FW_VECTOR(char *) all = {0};
    FW_PUSH(
        arena, all,
        fw_format(arena, "%s%s", strchr(params->file.path, '/') ? "" : "./", params->file.path));
    for (size_t i = 0; i < params->args.count; i++) {
        char *text = fw_copy_text(arena, ((const char *const *)params->args.items)[i]);
        char *rest = NULL;
        if (params->args.count > 1)
            FW_PUSH(arena, all, text);
        else
            for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
                FW_PUSH(arena, all, word);
    }
    FW_PUSH(arena, all, NULL);
    return all.items;
}

static void launch(run *r, fw_arena *arena) {
    const program_params *params = r->params;
    const fw_platform *platform = r->platform;
    fw_process *process = fw_process_start(arena, arguments(arena, params), params->timeout);
    const char *reason = process ? NULL : strerror(errno);
    fw_batches_start(arena, &r->batches, process, params->timeout);
    if (!process) {
        r->batches.fault = fw_format(arena, "cannot start %s: %s", params->file.path, reason);
        return;
    }
    uint32_t count = r->batches.count;
    fw_ipc_start *start = FW_NEW(arena, fw_ipc_start, 1);
    *start = (fw_ipc_start){
        .ranks = count,
        .lacks = platform->mpi_lacks,
        .shape = {1, 1, 1},
        .stack_bytes = params->stack_size == FW_AUTO
                           ? FW_MIN(FW_MAX(ALL_STACKS / count, SMALLEST_STACK), LARGEST_STACK)
                           : (uint64_t)params->stack_size,
        .message_limit = (uint64_t)platform->message_limit,
        .max_polls = (uint64_t)params->max_polls,
        .sure_send = platform->scales.sure_send,
        .compute_scale = params->compute == MEASURED ? params->compute_scale : 0,
        /* A send beyond the machine's reach is refused by the name of its call. */
        .runs_ahead = platform->reach == FW_REACH_ANY};
    for (uint32_t d = 0; d < platform->dimensions; d++)
        start->shape[FW_MIN(d, FW_IPC_DIMENSIONS - 1)] *= platform->shape[d];
    fw_ipc_rank *ranks = FW_NEW(arena, fw_ipc_rank, count);
    for (uint32_t rank = 0; rank < count; rank++) {
        ranks[rank].node = r->nodes[rank];
        ranks[rank].speed = fw_home_of(platform, r->nodes[rank])->rates.speed;
    }
    if (fw_process_send(process, start, sizeof *start))
        fw_process_send(process, ranks, count * sizeof *ranks);
}

static void next(void *state, uint32_t rank, fw_time now, fw_arena *arena, fw_operations *out) {
    run *r = state;
    if (!r->batches.ranks)
        launch(r, arena);
    fw_batches_next(&r->batches, rank, now, out);
}

static void completed(void *state, uint32_t rank, const fw_completion *transfer, fw_time now) {
    (void)now;
    fw_batches_complete(&((run *)state)->batches, rank, transfer);
}

static const char *fault(const void *state, fw_arena *arena) {
    (void)arena;
    return ((const run *)state)->batches.fault;
}

static const char *call(const void *state, uint32_t rank) {
    return fw_batches_call(&((const run *)state)->batches, rank);
}

static const char *output(void *state, fw_arena *arena) {
    run *r = state;
    return r->batches.process ? fw_process_output(arena, r->batches.process) : NULL;
}

static void inputs(void *state, fw_arena *arena, fw_program_inputs *all) {
    run *r = state;
    if (r->batches.process)
        fw_process_inputs(arena, r->batches.process, all);
}

/* Checks that the file has FW_IPC_MARK, without which nothing is run, and leaves the hash of its
 * contents as its digest. */
static bool inspect(fw_context *context, const fw_file *file) {
    static const char mark[] = FW_IPC_MARK;
    uint64_t *key = FW_NEW(file->lasting, uint64_t, 1);
    FILE *stream = fw_unless_out_of_memory(&context->arena, fopen(file->path, "rb"));
    if (!stream)
        return fw_refuse(context, "workload.file", "cannot read %s: %s", file->path,
                         strerror(errno));
    size_t matched = 0;
    char block[BUFSIZ];
    for (size_t size; (size = fread(block, 1, sizeof block, stream));) {
        *key = fw_bytes_key(*key, block, size);
        for (size_t i = 0; i < size && matched < sizeof mark; i++)
            matched = block[i] == mark[matched] ? matched + 1 : block[i] == mark[0];
    }
    fclose(stream);
    if (matched < sizeof mark)
        return fw_refuse(context, "workload.file",
                         "%s was not built by this version's flitwise-mpicc; build it, as in "
                         "'flitwise-mpicc -O2 solver.c -o solver'",
                         file->path);
    *file->digest = key;
    return access(file->path, X_OK) == 0 ||
           fw_refuse(context, "workload.file", "%s may not be run; allow that with chmod +x",
                     file->path);
}

static bool prepare(fw_context *context, const void *untyped, const fw_platform *platform,
                    fw_job *job) {
    const program_params *params = untyped;
    if (!*params->file.digest && !inspect(context, &params->file))
        return false;
    uint32_t ranks = fw_ranks_wanted(platform, &params->placement);
    if (ranks > MOST_RANKS)
        return fw_refuse(
            context, "workload.ranks",
            "a program runs on at most %d ranks, and this would be %u; set workload.ranks",
            MOST_RANKS, ranks);
    const uint32_t *nodes = fw_place(context, platform, &params->placement, ranks);
    if (!nodes)
        return false;
    if (params->compute == MEASURED)
        fw_notify(
            context, "workload.compute",
            "compute times are measured on this computer, so the results are not reproducible");
    else
        fw_no_effect(context, "workload.compute_scale", "compute times are not measured");
    run *r = FW_NEW(&context->arena, run, 1);
    *r = (run){.params = params, .platform = platform, .nodes = nodes, .batches.count = ranks};
    job->program = (fw_program){.ranks = ranks,
                                .nodes = nodes,
                                .state = r,
                                .next = next,
                                .completed = completed,
                                .fault = fault,
                                .call = call,
                                .output = output,
                                .inputs = inputs};
    job->streamed = *(const uint64_t *)*params->file.digest;
    job->uses = FW_USES_SPEED | FW_USES_RULES | FW_USES_SWITCHES | FW_USES_COMBINING |
                FW_USES_TREE | FW_USES_MPI;
    return true;
}

static void report(fw_arena *arena, const void *state, fw_findings *findings) {
    fw_report_tally(arena, findings);
    fw_set_result(arena, findings, FW_COL_REPRODUCIBLE,
                  fw_cell_text(((const run *)state)->params->compute == MEASURED ? "no" : "yes"));
}

const fw_workload fw_real_program = {
    .about = {.name = "program",
              .summary =
                  "Runs a real MPI program, built with flitwise-mpicc. Its data really moves.",
              .params = {.rows = rows, .size = sizeof(program_params)}},
    .columns = (const char *const[]){FW_COL_TIME_US, FW_COL_P2P_MESSAGES, FW_COL_P2P_BYTES,
                                     FW_COL_REPRODUCIBLE, NULL},
    .drawn = (const char *const[]){FW_COL_TIME_US, NULL},
    .prepare = prepare,
    .report = report,
};
