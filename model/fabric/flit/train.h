/* A fast path for virtual cut-through and store-and-forward, which times packets and not flits. A
 * train is a packet whose whole passage over a link is worked out when its head starts. That takes
 * a packet that keeps its output, whose flits' arrivals are known, and a link with no bus. It is
 * decided at each hop: a train can go on flit by flit, and flits that have gathered in a buffer can
 * go on as a train. The results are the same either way. */
#ifndef FW_FABRIC_FLIT_TRAIN_H
#define FW_FABRIC_FLIT_TRAIN_H

#include "model/fabric/flit/state.h"

/* When a first phit starts across a crossbar or a link, and when a last one has crossed. */
typedef struct {
    fw_time start, end;
} fw_crossing;

/* The way of a flit, or of a whole train, out of a router. */
typedef struct {
    uint32_t flits, phits;
    fw_crossing crossbar, link;
    fw_time first_flit_end; /* across the crossbar */
    fw_time tail_start;     /* of a train on an unlimited link */
} fw_passing;

enum { MOST_LINES = 4 };

typedef enum { START, END, EDGES } edge;

typedef struct {
    fw_time flit_time;
    fw_time at[EDGES]; /* flit zero */
} line;

/* The times of a train's flits (train.c). */
typedef struct fw_timetable {
    fw_time tail_end; /* not on the lines, if the last flit is short */
    uint32_t flits, count;
    line lines[MOST_LINES]; /* from the fastest */
} fw_timetable;

/* A train that has reached an input, and whose flits become ready one by one. */
typedef struct fw_uncoupling {
    uint32_t buffer, next_flit;
    fw_timetable table; /* on the link */
} fw_uncoupling;

/* Credits for one of a link's VCs. They are evenly spaced, except that a short tail's comes sooner.
 */
typedef struct {
    fw_time first, last;
    uint32_t gap, count;
    uint32_t
        next; /* the lane's next run, in `later_runs`; zero if there is none, else 1 + its index */
    uint8_t channel;
} fw_credit_run;

/* What an output knows of the trains on one lane of the crossbars at its link's two ends. */
typedef struct {
    fw_credit_run run;         /* the first from the lane ahead; there is none if `count` is zero */
    fw_time start, link_start; /* of the latest train to cross the output's own lane */
    uint32_t flits, tail_phits;
    uint32_t last_run;  /* an index into `later_runs`, if `run` has a next one */
    bool has_timetable; /* that train was held up on the crossbar, as `crossings` says */
} fw_train_lane;

typedef struct fw_trains {
    fw_time last_home;    /* when the last credit of any run is back; zero before the first */
    uint64_t started;     /* trains so far; tests read it */
    fw_train_lane *lanes; /* by output and lane */
    struct fw_timetable *crossings;            /* by output and lane */
    struct fw_uncoupling **uncouplings;        /* by input; each is NULL until it is needed */
    FW_VECTOR(struct fw_timetable) timetables; /* by packet, if it COMES_BY_TIMETABLE */
    FW_POOL(fw_credit_run) later_runs;
} fw_trains;

STAGE fw_trains *fw_trains_create(const fw_fabric *fabric);

/* The most on either side. */
static inline uint32_t lanes_of_link(const fw_fabric *fabric) {
    return FW_MAX(lanes_at(fabric, IN), lanes_at(fabric, OUT));
}

static inline fw_train_lane *train_lane(const fw_fabric *fabric, uint32_t output, uint32_t lane) {
    return &fabric->trains->lanes[(size_t)output * lanes_of_link(fabric) + lane];
}

/* Where the timetable of a packet that comes by one is kept. */
STAGE fw_timetable *fw_timetable_place(fw_fabric *fabric, uint32_t packet);

/* These three are for a queue whose first packet came as a train, and whose head has not started.
 */

/* Whether all its flits are ready, and its last phit has arrived. */
STAGE bool fw_train_is_whole(const fw_fabric *fabric, const fw_request *request);
/* Whether its timetable has room for the rates of one more hop. */
STAGE bool fw_train_can_go_on(const fw_fabric *fabric, const fw_request *request);
/* Takes back the flits that are not yet ready, which then come one by one, and returns how many. */
STAGE uint32_t fw_uncouple_train(fw_fabric *fabric, const fw_request *request);

/* Handles EVENT_TRAIN_FLIT. Returns the word of the EVENT_FLIT that it stands for. */
STAGE uint64_t fw_next_train_flit(fw_fabric *fabric, uint32_t input);

/* Times a winner's packet as a train that starts now, and may take the link from `link_free_at`.
 * Notes in the packet how it comes to the next router, and sends the credits that it frees. */
STAGE void fw_time_train(fw_fabric *fabric, const fw_request *request, fw_time link_free_at,
                         fw_passing *passing);

/* A link's counters take in a whole train as it starts. This is how far its trains really are. */
typedef struct {
    uint64_t flits_to_start, phits_to_start; /* across the crossbar */
    fw_time busy_until; /* when the flits that have started will have left by the link */
} fw_train_position;

STAGE fw_train_position fw_train_progress(const fw_fabric *fabric, uint32_t link);

#endif
