/* The workload that runs a real MPI program. Its ranks are fibers in a process of their own, which
 * moves the data; here their calls only take their time. */
#include "model/base/map.h"
#include "model/program/ipc.h"
#include "workloads/program/process.h"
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
     .help = "The program to run, which flitwise-mpicc must have built."},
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
    FW_VECTOR(fw_completion) completions;
    FW_VECTOR(uint64_t) offsets;
    fw_call call;
    char name[FW_IPC_NAME];
    int64_t quiet_ns; /* the real time of its turns since it last communicated */
    bool has_ended, has_given_up;
} rank_state;

typedef struct {
    const program_params *params;
    const fw_platform *platform;
    const uint32_t *nodes;
    uint32_t count;
    fw_arena *arena;
    fw_process *process;
    rank_state *ranks;
    FW_VECTOR(const fw_group *) groups; /* by communicator */
    fw_text turn;
    const char *fault; /* the first failure */
    bool is_stopped;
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
    r->arena = arena;
    r->ranks = FW_NEW(arena, rank_state, r->count);
    r->process = fw_process_start(arena, arguments(arena, params), params->timeout);
    if (!r->process) {
        r->fault = fw_format(arena, "cannot start %s: %s", params->file.path, strerror(errno));
        r->is_stopped = true;
        return;
    }
    fw_ipc_start *start = FW_NEW(arena, fw_ipc_start, 1);
    *start = (fw_ipc_start){
        .ranks = r->count,
        .lacks = platform->mpi_lacks,
        .shape = {1, 1, 1},
        .stack_bytes = params->stack_size == FW_AUTO
                           ? FW_MIN(FW_MAX(ALL_STACKS / r->count, SMALLEST_STACK), LARGEST_STACK)
                           : (uint64_t)params->stack_size,
        .message_limit = (uint64_t)platform->message_limit,
        .max_polls = (uint64_t)params->max_polls,
        .compute_scale = params->compute == MEASURED ? params->compute_scale : 0};
    for (uint32_t d = 0; d < platform->dimensions; d++)
        start->shape[FW_MIN(d, FW_IPC_DIMENSIONS - 1)] *= platform->shape[d];
    fw_ipc_rank *ranks = FW_NEW(arena, fw_ipc_rank, r->count);
    for (uint32_t rank = 0; rank < r->count; rank++) {
        ranks[rank].node = r->nodes[rank];
        ranks[rank].speed = fw_home_of(platform, r->nodes[rank])->rates.speed;
    }
    if (fw_process_send(r->process, start, sizeof *start))
        fw_process_send(r->process, ranks, r->count * sizeof *ranks);
}

static bool give_turn(run *r, uint32_t rank, fw_time now) {
    rank_state *own = &r->ranks[rank];
    fw_ipc_turn turn = {.rank = rank, .completions = (uint32_t)own->completions.count, .now = now};
    size_t size = sizeof turn + own->completions.count * sizeof(fw_completion);
    while (r->turn.capacity < size)
        r->turn.items = fw_grow(r->arena, r->turn.items, &r->turn.capacity, 1);
    memcpy(r->turn.items, &turn, sizeof turn);
    if (own->completions.count)
        memcpy(r->turn.items + sizeof turn, own->completions.items, size - sizeof turn);
    own->completions.count = 0;
    return fw_process_send(r->process, r->turn.items, size);
}

/* The program may have written over its own library, so nothing that it says is trusted. */
static bool is_sound(const run *r, const fw_operation *o) {
    if (o->kind == FW_OP_COMPUTE || o->kind == FW_OP_IDLE)
        return o->time >= 0;
    bool takes_any = o->kind == FW_OP_RECEIVE || o->kind == FW_OP_PROBE;
    return (takes_any || o->kind == FW_OP_SEND || o->kind == FW_OP_WAIT ||
            o->kind == FW_OP_COLLECTIVE) &&
           (o->peer < r->count || (takes_any && o->peer == FW_ANY)) &&
           o->request < FW_MOST_HANDLES && o->communicator < FW_MOST_HANDLES &&
           o->bytes <= (uint64_t)FW_MOST_BYTES && !o->manner && o->collective < FW_COLLECTIVES;
}

static bool take_collective(run *r, rank_state *own, const fw_ipc_answer *answer,
                            fw_operation *call) {
    if (answer->members > r->count || answer->offsets > r->count + 1)
        return false;
    while (r->groups.count <= call->communicator)
        FW_PUSH(r->arena, r->groups, NULL);
    if (answer->members) {
        uint32_t *members = FW_NEW(r->arena, uint32_t, answer->members);
        if (!fw_process_receive(r->process, members, answer->members * sizeof *members))
            return false;
        for (uint32_t i = 0; i < answer->members; i++)
            if (members[i] >= r->count)
                return false;
        fw_group *group = FW_NEW(r->arena, fw_group, 1);
        *group = (fw_group){.size = answer->members, .members = members};
        r->groups.items[call->communicator] = group;
    }
    while (own->offsets.capacity < answer->offsets)
        own->offsets.items =
            fw_grow(r->arena, own->offsets.items, &own->offsets.capacity, sizeof(uint64_t));
    const fw_group *group = r->groups.items[call->communicator];
    own->call = (fw_call){.group = group,
                          .uneven = answer->uneven,
                          .runs_whole = true,
                          .offsets = answer->offsets ? own->offsets.items : NULL};
    call->data = &own->call;
    return group && call->peer < group->size && call->tag < group->size &&
           (!answer->offsets || answer->offsets == group->size + 1) &&
           fw_process_receive(r->process, own->offsets.items, answer->offsets * sizeof(uint64_t));
}

static bool take_answer(run *r, uint32_t rank, fw_time now, fw_operations *out) {
    enum { LONGEST_TEXT = 4096 };
    rank_state *own = &r->ranks[rank];
    fw_ipc_answer answer;
    if (!fw_process_receive(r->process, &answer, sizeof answer))
        return false;
    snprintf(own->name, sizeof own->name, "%.*s", FW_IPC_NAME - 1, answer.call);
    own->has_ended = answer.operations == 0;
    own->has_given_up = answer.has_given_up;
    if (answer.text) {
        char text[LONGEST_TEXT + 1] = "";
        if (answer.text > LONGEST_TEXT || !fw_process_receive(r->process, text, answer.text))
            return false;
        if (!r->fault)
            r->fault = fw_format(r->arena, "rank %u %s", rank, text);
        return !answer.stops_all;
    }
    for (uint32_t i = 1; i <= answer.operations; i++) {
        fw_operation o;
        if (!fw_process_receive(r->process, &o, sizeof o) || !is_sound(r, &o) ||
            (o.kind == FW_OP_COLLECTIVE &&
             (i < answer.operations || !take_collective(r, own, &answer, &o))))
            return false;
        if (o.kind == FW_OP_IDLE && o.time < FW_END_OF_TIME)
            o.time += now;
        if (fw_ipc_communicates(&o))
            own->quiet_ns = 0;
        FW_PUSH(r->arena, *out, o);
    }
    return true;
}

/* Lets a rank run until its next operations. Returns false if the run cannot go on. */
static bool take_turn(run *r, uint32_t rank, fw_time now, fw_operations *out) {
    rank_state *own = &r->ranks[rank];
    if (own->quiet_ns > r->params->timeout / (fw_time)FW_NS) {
        if (!r->fault)
            r->fault = fw_format(r->arena,
                                 "rank %u ran for longer than workload.timeout without sending or "
                                 "receiving, and was stopped in %s",
                                 rank, *own->name ? own->name : "its own code");
        return false;
    }
    int64_t start = fw_ipc_nanoseconds(clock_gettime);
    bool goes_on = give_turn(r, rank, now) && take_answer(r, rank, now, out);
    own->quiet_ns += fw_ipc_nanoseconds(clock_gettime) - start;
    if (!goes_on && !r->fault)
        r->fault =
            fw_format(r->arena, "rank %u %s%s%s", rank, fw_process_fate(r->arena, r->process),
                      *own->name ? ", after " : "", own->name);
    return goes_on;
}

static void next(void *state, uint32_t rank, fw_time now, fw_arena *arena, fw_operations *out) {
    run *r = state;
    if (!r->ranks)
        launch(r, arena);
    r->is_stopped = r->is_stopped || !take_turn(r, rank, now, out);
    if (r->is_stopped)
        out->count = 0;
}

static void completed(void *state, uint32_t rank, const fw_completion *transfer, fw_time now) {
    (void)now;
    run *r = state;
    FW_PUSH(r->arena, r->ranks[rank].completions, *transfer);
    if (transfer->kind != FW_OP_PROBE)
        r->ranks[rank].quiet_ns = 0;
}

static const char *fault(const void *state, fw_arena *arena) {
    (void)arena;
    return ((const run *)state)->fault;
}

static const char *call(const void *state, uint32_t rank) {
    const run *r = state;
    const rank_state *own = &r->ranks[rank];
    if (own->has_given_up)
        return fw_format(r->arena,
                         "%s, with which it has polled up to workload.max_polls; raise that if its "
                         "loop would end by itself",
                         own->name);
    return own->has_ended ? "a request that it left open at its end" : own->name;
}

static const char *output(void *state, fw_arena *arena) {
    run *r = state;
    return r->process ? fw_process_output(arena, r->process) : NULL;
}

static void inputs(void *state, fw_arena *arena, fw_program_inputs *all) {
    run *r = state;
    if (r->process)
        fw_process_inputs(arena, r->process, all);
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
    *r = (run){.params = params, .platform = platform, .nodes = nodes, .count = ranks};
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
