/* How much of a program's traffic has been simulated, for the progress meter. */
#ifndef FW_STUDY_POINT_WORK_DONE_H
#define FW_STUDY_POINT_WORK_DONE_H

#include "model/base/meter.h"
#include "model/host/ranks.h"
#include "study/point/point.h"

/* The work is a unit for each message and a weight for each byte. A point may run several programs,
 * one after the other. */
typedef struct {
    const fw_point *point;
    double earlier; /* the work of the runs that have ended */
    /* The state of the present run. `accounts` is NULL between runs. */
    const fw_fabric *fabric;
    const fw_rank_account *accounts;
    uint32_t ranks;
} fw_work_done;

/* The plan of the progress span that covers the point's simulation. `work` must outlast the
 * span. */
fw_span_plan fw_program_span(fw_work_done *work);
/* Adds the present run's work to `earlier`. Call it before the run's memory is freed. The meter may
 * be NULL. */
void fw_count_ended_run(fw_work_done *work, fw_meter *meter);

/* Tells a probe, if one reads the span, that the fabric has made this share of its flit-hops. */
void fw_expect_flit_hops(fw_span *span, const fw_fabric *fabric, double share);

#endif
