/* What the fuzz targets of the trace readers share. Any input must give a refusal with its place,
 * or a program that ends and sends what the reader counted. */
#ifndef FW_TESTS_FUZZ_TRACE_H
#define FW_TESTS_FUZZ_TRACE_H

#include "tests/fuzz/fuzz.h"
#include "workloads/collectives/part.h"
#include "workloads/traces/trace.h"

#include <errno.h>

/* Form feeds part an input into files. The first is the trace, and the others are what an index
 * names, in turn, so that no real file is ever opened. */
static struct { char *rest, *end; } input;

static inline FILE *open_next(const char *path) {
    (void)path;
    errno = ENOENT;
    if (input.rest >= input.end)
        return NULL;
    char *text = input.rest;
    char *end = memchr(text + 1, '\f', (size_t)(input.end - text - 1));
    input.rest = (end ? end : input.end) + 1;
    return fmemopen(text, (size_t)(input.rest - 1 - text), "r");
}

static inline void check_collective(const fw_operation *operation, uint32_t rank) {
    static const fw_collective_rules rules = {.tree = {.arity = 2, .delay = FW_AUTO},
                                              .reduce_in_network.delay = FW_AUTO};
    const fw_group *group = ((const fw_call *)operation->data)->group;
    require(operation->peer < group->size && operation->tag < group->size);
    require(fw_group_rank(group, operation->tag) == rank);
    fw_take_part(&rules, operation,
                 &(fw_layout){.size = group->size, .node_count = group->size, .most_on_a_node = 1});
}

/* Every transfer closes at once. Returns how many of them sent something. */
static inline double play_rank(fw_arena *arena, const fw_program *program, uint32_t rank) {
    fw_operations out = {0};
    fw_time now = 0;
    double messages = 0;
    do {
        out.count = 0;
        program->next(program->state, rank, now, arena, &out);
        for (size_t i = 0; i < out.count; i++) {
            const fw_operation *o = &out.items[i];
            if (o->kind == FW_OP_COLLECTIVE) {
                check_collective(o, rank);
                if (o->manner & FW_IN_BACKGROUND)
                    program->completed(program->state, rank,
                                       &(fw_completion){.kind = o->kind, .request = o->request},
                                       now);
            } else if (o->kind >= FW_OP_SEND && o->kind <= FW_OP_GET) {
                bool receives = o->kind == FW_OP_RECEIVE;
                require(o->peer < program->ranks || (receives && o->peer == FW_ANY));
                require(o->bytes <= (uint64_t)FW_MOST_BYTES && (receives || o->tag != FW_ANY));
                messages += !receives;
                program->completed(program->state, rank,
                                   &(fw_completion){.kind = o->kind, .request = o->request}, now);
            } else if (o->time != FW_NEVER) {
                require(o->time >= 0);
                now = o->kind == FW_OP_COMPUTE ? now + o->time : FW_MAX(now, o->time);
            }
            if (now >= FW_END_OF_TIME)
                return -1;
        }
    } while (out.count);
    return messages;
}

/* `trace` is NULL if it was refused. */
static inline void check_trace(fw_context *context, const fw_trace *trace) {
    if (!trace) {
        require_placed_refusal(context);
        return;
    }
    static const fw_platform platform = {.rates.speed = 1e9};
    static const uint32_t nodes[64];
    fw_program program = (trace->script ? fw_play_script : fw_play_schedule)(
        &context->arena, trace,
        (fw_replay_options){.computes = true, .platform = &platform, .nodes = nodes});
    double messages = 0;
    for (uint32_t rank = 0; rank < program.ranks; rank++) {
        double sent = play_rank(&context->arena, &program, rank);
        if (sent < 0)
            return;
        messages += sent;
    }
    require(messages == trace->messages);
}

/* `start`, which gives the format, goes before the input and must not be empty. */
static inline void try_trace(fw_context *context, const fw_file *file, const char *start) {
    size_t length = strlen(start);
    input.rest = FW_NEW(&context->arena, char, length + file->size + 1);
    input.end = input.rest + length + file->size;
    memcpy(stpcpy(input.rest, start), file->text, file->size);
    FILE *stream = open_next(file->path);
    static const uint32_t versions[] = {0, 0, 325, 328, 329, 332};
    fw_trace_reader reader = {.lines.text.context = context,
                              .lasting = &context->arena,
                              .most_ranks = 64,
                              .most_actions = 20000,
                              .open = open_next,
                              .processors = 60,
                              .simgrid_version = versions[file->size % FW_COUNT_OF(versions)]};
    const fw_trace *trace = fw_read_trace(&reader, stream, file->path);
    fclose(stream);
    check_trace(context, trace);
}

#endif
