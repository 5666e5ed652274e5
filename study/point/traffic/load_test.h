/* Running open-loop traffic until its latency is measured, or the network is found saturated. */
#ifndef FW_STUDY_POINT_LOAD_TEST_H
#define FW_STUDY_POINT_LOAD_TEST_H

#include "machine/machine.h"
#include "study/point/traffic/class_meter.h"

/* Here a request and its reply count as one packet. */
typedef struct {
    fw_time slot;            /* packets are created at multiples of this */
    uint32_t slot_phits;     /* the phits that a load of 1 offers in a slot */
    double rate;             /* packets a picosecond, from all the nodes */
    double packet_flits;     /* the mean size of a packet */
    uint32_t most_phits;     /* the size of the largest packet */
    double longest_burst;    /* the mean time from a burst's first packet to its last */
    bool is_steady;          /* every source creates a packet in every slot */
    double dispersion;       /* a bound on the variance of a count of packets, over its mean */
    double crossing;         /* a generous time for a burst to cross the idle network */
    double usual_packets;    /* in the default measurement, unless the network is large */
    fw_time warmup, measure; /* initial lengths; the run may double each */
    fw_time longest_warmup, longest_measure;
    fw_time usual_measure; /* the default length of the measurement */
    /* whether to go on observing after a window too short to estimate its error */
    bool may_watch;
    /* when the backlog is first sampled, and the soonest that the run may end */
    fw_time first_reading, verdict;
    fw_time settled; /* growth before this may be only the network filling */
    double packets;  /* how many are offered by the time `verdict` */
} fw_load_plan;

/* One sender's accepted load, and its mean latency in picoseconds. Both are NAN for a node that
 * sends nothing. */
typedef struct {
    double accepted_load, latency;
} fw_sender_result;

/* The result of a load test. If the network saturated, only the accepted loads and their fairness
 * mean anything. */
typedef struct {
    bool saturated;
    double accepted_load;
    fw_latency_summary latency;
    double round_trip;               /* the mean, in picoseconds; NAN without replies */
    double fairness;                 /* Jain's index of the senders' accepted loads */
    double worst_accepted_load;      /* the least of them */
    fw_time warmup, measure;         /* their final lengths */
    const fw_sender_result *senders; /* by node, in the context's arena */
    const fw_class_result *classes;  /* by class, likewise */
} fw_load_result;

/* Creates the fabric for a load test. It may be given an observer only if `is_observed` is set. */
fw_fabric *fw_load_test_fabric(fw_arena *arena, const fw_machine *machine,
                               const fw_traffic *traffic, bool is_observed, uint32_t threads);

/* For a batch, only `packets` and what describes the sources are set. */
fw_load_plan fw_load_test_plan(const fw_machine *machine, const fw_traffic *traffic);

/* Runs the test. Returns the sources, with packets still on their way, or NULL if the run
 * failed. */
fw_sources *fw_load_test_run(fw_context *context, fw_fabric *fabric, const fw_machine *machine,
                             const fw_traffic *traffic, fw_load_result *result);

#endif
