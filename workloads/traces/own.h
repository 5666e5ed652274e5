/* The parser of Flitwise's own trace format: what own_file.c and own_actions.c share. */
#ifndef FW_TRACES_OWN_H
#define FW_TRACES_OWN_H

#include "model/base/map.h"
#include "model/base/units.h"
#include "workloads/traces/script.h"

/* An action as it is written, for any number of ranks. Its `line` and `column` are always set. */
typedef struct {
    fw_action action;
    bool is_relative; /* the peer is an offset from the rank, as in +1 */
} fw_statement;

typedef struct {
    size_t line, column; /* where the name is first used */
    bool started;        /* some transfer has this request */
} fw_request_name;

typedef struct {
    fw_trace_reader *reader;
    fw_lines *lines;
    fw_arena *scratch;
    fw_script *script;
    fw_map communicators; /* by name */
    fw_map places;        /* by communicator and rank */
    fw_map keys;          /* of requests, by name */
    FW_VECTOR(fw_request_name) names;
    FW_VECTOR(uint64_t) sizes; /* a statement's are the last ones when it is added */
    struct {
        uint64_t key;
        fw_quantity value;
    } units[16]; /* a cache of parsed units */
    struct fw_expansion *expansion;
    bool has_threads; /* each rank's lines are those of several threads, merged */
} fw_own_reader;

/* A rank's place in a communicator, or FW_NONE if it is not a member. */
static inline uint32_t fw_own_place(const fw_own_reader *o, uint64_t communicator, uint64_t rank) {
    return communicator ? fw_map_get(&o->places, fw_pair_key(communicator, rank)) : (uint32_t)rank;
}

/* Takes a line that is an action, and adds its statements. False if it is none. */
bool fw_own_action(fw_own_reader *o);
void fw_own_add(fw_own_reader *o, const fw_statement *statement);

#endif
