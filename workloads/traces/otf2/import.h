/* The reader of OTF2 archives, as Score-P writes them. It works in three steps:
 *
 * 1. archive.c has the OTF2 library read the files, and hands on their records.
 * 2. definitions.c and events.c turn the records into a draft of each rank's actions (draft.c).
 * 3. collectives.c finds each collective's sizes from all its members' byte counts, and copies the
 *    drafts into the script. */
#ifndef FW_TRACES_OTF2_IMPORT_H
#define FW_TRACES_OTF2_IMPORT_H

#include "model/base/map.h"
#include "workloads/traces/script.h"

#include <otf2/OTF2_Definitions.h>
#include <otf2/OTF2_Events.h>

/* The kinds of record, with the fields that each uses. Every event also has a `time`. */
typedef enum {
    FW_OTF2_CLOCK,        /* bytes: ticks a second */
    FW_OTF2_STRING,       /* ref, and a text */
    FW_OTF2_REGION,       /* ref; peer: its name; tag: its paradigm */
    FW_OTF2_GROUP,        /* ref; peer: its type; tag: its paradigm; id: its flags */
    FW_OTF2_MEMBER,       /* id: the next member of the last group */
    FW_OTF2_COMMUNICATOR, /* ref; peer: its group; tag: an intercommunicator's second, or FW_NONE */
    FW_OTF2_WINDOW,       /* ref; peer: its communicator */
    FW_OTF2_INCOMPLETE,   /* the archive says that some MPI calls were not recorded */
    FW_OTF2_LOCATION,     /* id: whose events follow. All definitions come before the first. */

    FW_OTF2_ENTER,        /* ref: the region */
    FW_OTF2_LEAVE,        /* ref: the region */
    FW_OTF2_FLUSH,        /* id: the time at which the recorder has emptied its buffer */
    FW_OTF2_RECORDING,    /* tag: whether it is switched on or off */
    FW_OTF2_REQUEST,      /* id: a receive or a collective starts, which its completion describes */
    FW_OTF2_COMPLETE,     /* id: a send's request */
    FW_OTF2_TEST,         /* id: a request that has failed a test */
    FW_OTF2_CANCEL,       /* id: a request that has been cancelled */
    FW_OTF2_RMA_COMPLETE, /* id */
    FW_OTF2_RMA_TEST,     /* id */

    /* In these, ref is a communicator, and id is a request or FW_OTF2_BLOCKING. */
    FW_OTF2_SEND,       /* peer, tag, bytes */
    FW_OTF2_RECEIVE,    /* peer, tag */
    FW_OTF2_COLLECTIVE, /* peer: the root; tag: the operation; bytes, received */

    /* In these, ref is a window. */
    FW_OTF2_PUT,        /* peer, bytes, id */
    FW_OTF2_GET,        /* peer, received, id */
    FW_OTF2_ATOMIC,     /* peer, bytes, received, id */
    FW_OTF2_FENCE,      /* tag: the level of synchronisation */
    FW_OTF2_GROUP_SYNC, /* peer: the group; tag: the level of synchronisation */
    FW_OTF2_LOCK,       /* peer, or FW_NONE for all */
    FW_OTF2_UNLOCK,     /* peer, or FW_NONE for all */
    FW_OTF2_KINDS
} fw_otf2_kind;

#define FW_OTF2_BLOCKING UINT64_MAX

typedef struct {
    uint32_t kind, ref, peer, tag;
    uint64_t id, bytes, received, time;
} fw_otf2_record;

/* What the name of an MPI call says that its records do not. */
typedef enum {
    FW_OTF2_PLAIN,
    FW_OTF2_INIT,
    FW_OTF2_FINALIZE,
    FW_OTF2_SYNCHRONOUS,
    FW_OTF2_BUFFERED,
    FW_OTF2_SENDRECV,
    FW_OTF2_WIN_POST,
    FW_OTF2_WIN_START,
    FW_OTF2_WIN_COMPLETE,
    FW_OTF2_WIN_WAIT,
    FW_OTF2_COMMUNICATES, /* if it has no record, the trace lacks its traffic */
} fw_otf2_role;

typedef struct {
    const char *name;
    fw_otf2_role role;
} fw_otf2_call;

typedef struct {
    uint32_t type, paradigm;
    bool is_global; /* events name peers by their ranks in the whole program */
    fw_indices ranks;
} fw_otf2_group;

/* A communicator of the script. An intercommunicator is one of its two groups after the other. */
typedef struct {
    uint32_t second_group; /* the place at which it starts, or zero in an intracommunicator */
    bool is_global;
    fw_spool *calls; /* by place: the collectives, as fw_otf2_share */
    fw_spool agreed; /* the collectives, with their sizes */
    fw_spool_reader cursor;
    uint32_t cursor_rank;
} fw_otf2_communicator;

/* What one member has recorded of a collective. The root is a place, or FW_NONE. */
typedef union {
    struct {
        uint64_t is_present, operation, flags, root, sent, received;
    };
    uint64_t fields[6];
} fw_otf2_share;

/* An action in a draft. A collective has OTF2's number for its operation, and the bytes sent as its
 * amount. */
typedef struct {
    fw_action action;
    uint64_t received;
} fw_otf2_step;

/* The current rank's actions, which may still be changed. The last ones are in memory, and the rest
 * in a temporary file. */
typedef struct {
    FILE *file;
    fw_otf2_step *last;
    uint32_t count, in_file;
} fw_otf2_draft;

/* Where the current location has got to. Times are in ticks. */
typedef struct {
    uint32_t rank;     /* FW_NONE if the location is not a rank's MPI thread */
    uint64_t depth;    /* of MPI regions */
    fw_otf2_call call; /* the outermost of them */
    bool has_started, has_finalized, is_off, call_has_record;
    uint64_t time, computed; /* `computed` is not yet in the draft */
    fw_map requests;         /* the steps that wait for their description, by request */
} fw_otf2_location;

typedef struct {
    const char *name;
    uint64_t count;
} fw_otf2_lack;

typedef struct {
    fw_trace_reader *reader;
    fw_arena *scratch;
    fw_script *script; /* NULL until the definitions have ended */
    uint64_t actions;

    double ticks_per_second;
    fw_names strings;
    FW_VECTOR(fw_otf2_call) calls;
    FW_VECTOR(fw_otf2_group) groups;
    FW_VECTOR(fw_otf2_record) definitions; /* of communicators */
    /* Indices of the four vectors above, by OTF2's references. */
    fw_map string_of, call_of, group_of, definition_of;
    fw_map windows; /* each one's communicator, as a reference */
    fw_map rank_of; /* by location */

    FW_VECTOR(fw_otf2_communicator) communicators; /* numbered as in the script */
    fw_map in_use;  /* by reference and, if each rank has its own, rank */
    fw_map rooted;  /* by intercommunicator and root: the root and the other group */
    fw_map places;  /* by communicator and rank */
    bool has_world; /* the script's first communicator is taken */

    fw_otf2_location location;
    fw_otf2_draft draft;
    fw_spill spill;
    fw_spool *drafts; /* by rank */
    bool *is_read;    /* by rank */
    FW_VECTOR(fw_otf2_lack) lacks;
} fw_otf2_import;

fw_otf2_import *fw_otf2_begin(fw_trace_reader *reader);
/* Takes the next record, which may hold any values. Only a string has a text. */
void fw_otf2_take(fw_otf2_import *im, const fw_otf2_record *record, const char *text);
/* Completes the reader's trace, unless it has been refused. */
void fw_otf2_end(fw_otf2_import *im);

/* definitions.c */
void fw_otf2_fail(fw_otf2_import *im, const char *format, ...) FW_PRINTF(2, 3);
/* Refuses the current rank's events. The text goes on from "rank 3 ". */
void fw_otf2_refuse_event(fw_otf2_import *im, const char *text);
void fw_otf2_notify(fw_otf2_import *im, const char *text);
void fw_otf2_define(fw_otf2_import *im, const fw_otf2_record *record, const char *text);
/* Ends the definitions, and makes the script. */
void fw_otf2_create_script(fw_otf2_import *im);
/* These two refuse a reference that is not defined, and then return NULL. */
const fw_otf2_group *fw_otf2_find_group(fw_otf2_import *im, uint32_t ref);
const fw_otf2_group *fw_otf2_first_group(fw_otf2_import *im, uint32_t communicator_ref);
/* The script's number for an MPI communicator, of which the current rank must be a member. */
uint32_t fw_otf2_use_communicator(fw_otf2_import *im, uint32_t ref);
/* Adds a communicator to the script, and returns its number. `ranks` is copied. */
uint32_t fw_otf2_add_communicator(fw_otf2_import *im, const fw_indices *ranks);
/* The place of the peer or root that an event of the current rank names. */
uint32_t fw_otf2_place_of_peer(fw_otf2_import *im, uint32_t communicator, uint32_t peer);

/* draft.c */
/* Returns the step's index. A step that does nothing keeps a place for a later one. */
uint32_t fw_otf2_append(fw_otf2_import *im, const fw_otf2_step *step);
void fw_otf2_replace(fw_otf2_import *im, uint32_t index, const fw_otf2_step *step);
fw_otf2_step fw_otf2_step_at(fw_otf2_import *im, uint32_t index);
/* Moves the draft into the rank's spool, and its collectives into their communicators' too. */
void fw_otf2_close_draft(fw_otf2_import *im);
/* Counts actions, and says whether the trace is still within its limit. */
bool fw_otf2_count_actions(fw_otf2_import *im, uint64_t count);

/* collectives.c */
void fw_otf2_write_script(fw_otf2_import *im);

static inline bool fw_otf2_failed(const fw_otf2_import *im) {
    return im->reader->lines.text.failed;
}

static inline const fw_group *fw_otf2_members(const fw_otf2_import *im, uint64_t communicator) {
    return &im->script->communicators.items[communicator].group;
}

/* A rank's place in a communicator, or FW_NONE. */
static inline uint32_t fw_otf2_place(const fw_otf2_import *im, uint64_t communicator,
                                     uint32_t rank) {
    return fw_map_get(&im->places, fw_pair_key(communicator, rank));
}

#endif
