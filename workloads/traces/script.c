/* Encodes and decodes a script's actions, and checks that the ranks' collectives match. */
#include "workloads/traces/script.h"

#include "model/base/random.h"

#include <inttypes.h>

const fw_action fw_no_action;

fw_script *fw_script_create(fw_trace_reader *reader) {
    fw_trace *trace = reader->trace;
    fw_script *script = FW_NEW(reader->lasting, fw_script, 1);
    *script = (fw_script){.trace = trace,
                          .spill = {.arena = reader->lasting},
                          .spools = FW_NEW(reader->lasting, fw_spool, trace->ranks)};
    fw_script_add_communicator(script, (fw_group){.size = trace->ranks, .first = 0, .stride = 1});
    trace->script = script;
    return script;
}

void fw_script_add_communicator(fw_script *script, fw_group group) {
    fw_arena *arena = script->spill.arena;
    FW_PUSH(arena, script->communicators,
            (fw_communicator){group, FW_NEW(arena, uint64_t, group.size)});
}

/* A hash of what all the callers of a collective must agree on. `sizes` is a hash of the list of
 * sizes. */
static uint64_t signature(const fw_action *call, uint64_t sizes) {
    bool own_sizes = call->collective == FW_ALLTOALLV ||
                     (call->flags & FW_UNEVEN && fw_has_root((fw_collective)call->collective));
    uint64_t hash = fw_hash(fw_hash(call->collective, call->peer), call->algorithm);
    hash = fw_hash(hash, call->flags & FW_FILED);
    return fw_hash(hash, own_sizes ? 0 : fw_hash(call->amount, sizes));
}

static void add_call(fw_script *script, uint32_t rank, const fw_action *call,
                     const uint64_t *sizes) {
    const fw_communicator *communicator = &script->communicators.items[call->communicator];
    fw_call_totals *totals = &script->trace->collectives[call->collective];
    totals->calls++;
    totals->members += communicator->group.size;
    totals->bytes += (double)call->amount;
    uint64_t hash = 0;
    for (size_t i = 0; i < call->size_count; i++) {
        fw_spool_write(&script->spill, &script->spools[rank], &sizes[i], 1);
        hash = fw_hash(hash, sizes[i]);
        totals->bytes += (double)sizes[i] / (double)call->size_count;
    }
    uint64_t *history = &communicator->histories[call->tag];
    *history = fw_hash(*history, signature(call, hash));
}

/* An action is stored as a mask of its fields that are not zero, followed by those fields. */
void fw_script_write(fw_spill *spill, fw_spool *spool, const fw_action *action) {
    uint64_t numbers[1 + FW_ACTION_FIELDS];
    uint64_t mask = 0;
    size_t count = 1;
    size_t fields = action->kind == FW_DO_COLLECTIVE
                        ? FW_ACTION_FIELDS
                        : offsetof(fw_action, collective) / sizeof mask;
    for (size_t i = 0; i < fields; i++) {
        numbers[count] = action->fields[i];
        count += action->fields[i] != 0;
        mask |= (uint64_t)(action->fields[i] != 0) << i;
    }
    numbers[0] = mask;
    fw_spool_write(spill, spool, numbers, count);
}

void fw_script_add(fw_script *script, uint32_t rank, const fw_action *action,
                   const uint64_t *sizes) {
    fw_script_write(&script->spill, &script->spools[rank], action);
    fw_trace *trace = script->trace;
    trace->has_flops |= action->kind == FW_DO_FLOPS && action->amount;
    trace->has_timed_work |= action->kind == FW_DO_COMPUTE && action->amount;
    if (action->kind == FW_DO_COLLECTIVE)
        add_call(script, rank, action, sizes);
    else if (action->kind <= FW_DO_ATOMIC && action->kind != FW_DO_RECEIVE)
        fw_count_message(trace, action->amount);
}

bool fw_script_read(fw_spool_reader *spool, fw_action *action) {
    *action = fw_no_action;
    for (uint64_t mask = fw_spool_read(spool); mask; mask &= mask - 1)
        action->fields[__builtin_ctzll(mask)] = fw_spool_read(spool);
    return action->kind != FW_DO_NOTHING && !spool->error;
}

typedef struct {
    uint32_t rank;
    fw_spool_reader spool;
    fw_action call; /* FW_DO_NOTHING once there are no more calls */
    uint64_t signature, listed_bytes;
} caller;

static void next_call(caller *c, size_t communicator) {
    c->signature = 0;
    while (fw_script_read(&c->spool, &c->call)) {
        uint64_t hash = c->listed_bytes = 0;
        for (size_t i = 0; i < c->call.size_count; i++) {
            uint64_t size = fw_spool_read(&c->spool);
            hash = fw_hash(hash, size);
            c->listed_bytes += size;
        }
        if (c->call.kind == FW_DO_COLLECTIVE && c->call.communicator == communicator) {
            c->signature = signature(&c->call, hash);
            return;
        }
    }
}

static const char *describe(fw_arena *arena, const caller *c, const fw_group *group) {
    const fw_action *call = &c->call;
    fw_text text = {0};
    fw_append(arena, &text, "%s%s", call->flags & FW_FILED ? "i" : "",
              fw_collective_names[call->collective]);
    if (fw_has_data((fw_collective)call->collective))
        fw_append(arena, &text, " of %" PRIu64 " B%s", call->amount + c->listed_bytes,
                  call->flags & FW_UNEVEN ? " in uneven blocks" : "");
    if (fw_has_root((fw_collective)call->collective))
        fw_append(arena, &text, " with root %u", fw_group_rank(group, (uint32_t)call->peer));
    if (call->algorithm)
        fw_append(arena, &text, " by %s", fw_algorithm_names[call->algorithm]);
    return text.items;
}

/* Reports the first collective in which two ranks differ. The hashes say only that they do, so
 * their actions are read again. */
static void refuse_mismatch(fw_trace_reader *reader, size_t communicator, uint32_t place,
                            const char *const *paths, const char *advice) {
    const fw_script *script = reader->trace->script;
    const fw_group *group = &script->communicators.items[communicator].group;
    fw_lines *lines = &reader->lines;
    fw_arena *arena = &lines->text.context->arena;
    caller pair[] = {{.rank = fw_group_rank(group, 0)}, {.rank = fw_group_rank(group, place)}};
    for (caller *c = pair; c < pair + 2; c++)
        c->spool = fw_spool_open(arena, &script->spill, &script->spools[c->rank]);
    size_t count = 0;
    do {
        next_call(&pair[0], communicator);
        next_call(&pair[1], communicator);
        count++;
    } while (pair[0].signature == pair[1].signature && pair[0].call.kind);
    const caller *odd = &pair[pair[1].call.kind != FW_DO_NOTHING];
    const caller *other = &pair[odd == pair];
    const char *others = "has no more";
    if (other->call.kind)
        others = fw_format(arena, "has %s at %s:%" PRIu64, describe(arena, other, group),
                           paths ? paths[other->rank] : lines->text.path, other->call.line);
    fw_lines_fail(lines, NULL, "collective %zu of rank %u is %s, but rank %u %s; %s", count,
                  odd->rank, describe(arena, odd, group), other->rank, others, advice);
    lines->text.context->failure.place =
        fw_format(arena, "%s:%" PRIu64 ":%" PRIu64, paths ? paths[odd->rank] : lines->text.path,
                  odd->call.line, odd->call.column);
}

void fw_script_finish(fw_trace_reader *reader, const char *const *paths, const char *advice) {
    const fw_script *script = reader->trace->script;
    if (script->spill.error)
        fw_lines_fail(&reader->lines, NULL,
                      "cannot keep this trace in a temporary file: %s; make room in " P_tmpdir,
                      strerror(script->spill.error));
    for (size_t i = 0; i < script->communicators.count; i++) {
        const fw_communicator *c = &script->communicators.items[i];
        for (uint32_t place = 1; !reader->lines.text.failed && place < c->group.size; place++)
            if (c->histories[place] != c->histories[0])
                refuse_mismatch(reader, i, place, paths, advice);
    }
}
