/* Traces: reading one from a file, and replaying it. A trace that has been read does not depend on
 * the machine, and no run changes it. */
#ifndef FW_TRACES_TRACE_H
#define FW_TRACES_TRACE_H

#include "model/program/workload.h"
#include "workloads/traces/lines.h"

enum { FW_MOST_TRACE_RANKS = 1 << 20, FW_MOST_ACTIONS = 1000000000, FW_OLDEST_SIMGRID = 320 };

#define FW_MOST_TAG (FW_ANY - 1)

typedef struct {
    double calls, bytes, members; /* summed over the callers */
} fw_call_totals;

typedef struct {
    uint32_t ranks;
    uint64_t key; /* a hash of its files' contents */
    /* A trace has either a script or a schedule. */
    const struct fw_script *script;
    const struct fw_schedule *schedule;

    double messages, bytes;
    fw_call_totals collectives[FW_COLLECTIVES];
    uint64_t largest; /* the size of the largest message */
    bool has_flops, has_timed_work;
    fw_remark notice; /* a notice for the user, if its text is not NULL */
    /* The calls that its recorder left out, as in "4 x MPI_Put, 8 x MPI_Ibcast", or NULL; and the
     * place that says so. */
    const char *lacks, *lacks_place;
    bool is_simgrid;
    uint32_t simgrid_version; /* as the reader was told */
} fw_trace;

typedef struct {
    fw_lines lines;    /* the caller sets the context of its text, whose arena is for scratch */
    fw_arena *lasting; /* holds the trace */
    uint32_t most_ranks;
    uint64_t most_actions;
    /* Opens a file that an index names, or sets errno. */
    FILE *(*open)(const char *path);
    uint64_t processors;      /* the machine's, so that a trace which cannot fit is not expanded */
    uint32_t simgrid_version; /* such as 332 for 3.32, or 0 if it is not known */
    fw_trace *trace;
} fw_trace_reader;

/* Reads a trace, whose format it tells from the content. Returns NULL if it is refused. The caller
 * closes the file. */
const fw_trace *fw_read_trace(fw_trace_reader *reader, FILE *file, const char *path);

/* The parsers of the formats. Each starts at the top of the file, and fills in `trace` or refuses a
 * line. */
void fw_read_simgrid(fw_trace_reader *reader);
void fw_read_simgrid_index(fw_trace_reader *reader);
void fw_read_goal(fw_trace_reader *reader);
void fw_read_own_trace(fw_trace_reader *reader);
void fw_read_otf2(fw_trace_reader *reader);

/* Takes the number of ranks from the current line. */
bool fw_take_rank_count(fw_trace_reader *reader);
/* Refuses a trace for having more than `most_actions` actions. */
void fw_refuse_length(fw_trace_reader *reader, const fw_word *word);
/* Gives the trace a notice about a word. Only the first notice is kept. */
void fw_trace_notify(fw_trace_reader *reader, const fw_word *word, const char *text);

static inline void fw_count_message(fw_trace *trace, uint64_t bytes) {
    trace->messages++;
    trace->bytes += (double)bytes;
    trace->largest = FW_MAX(trace->largest, bytes);
}

/* How a run treats computation. */
typedef struct {
    bool computes;
    const fw_platform *platform;
    const uint32_t *nodes; /* by rank */
} fw_replay_options;

/* Make a program that replays the trace once. The caller sets the program's nodes. */
fw_program fw_play_script(fw_arena *arena, const fw_trace *trace, fw_replay_options options);
fw_program fw_play_schedule(fw_arena *arena, const fw_trace *trace, fw_replay_options options);

#endif
