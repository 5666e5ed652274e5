/* Measuring the progress of a program's simulation. A message counts once it has been received. So
 * that a long message shows progress in flight, the bytes counted are at least those that have left
 * the fabric. */
#include "study/point/work_done.h"
#include "study/point/cost.h"

#include <math.h>

static double total_work(const fw_point *point) {
    return point->settings.fidelity == FW_FLOW ? fw_point_messages(point) : fw_point_flits(point);
}

static double ejected_bytes(const fw_work_done *work) {
    const fw_fabric_config *config = &work->point->machine.fabric;
    const fw_net *net = &work->point->machine.net;
    double phits = 0;
    for (uint32_t link = net->first_ejection; link < net->link_count; link++)
        phits += (double)fw_fabric_link_phits(work->fabric, link);
    return phits * config->payload / fw_packet_phits(config, config->payload);
}

static double work_so_far(const fw_work_done *work) {
    const fw_job *job = &work->point->job;
    if (!work->accounts)
        return work->earlier;
    double messages = 0;
    double bytes = 0;
    double bytes_begun = 0;
    for (const fw_rank_account *a = work->accounts; a < work->accounts + work->ranks; a++) {
        messages += (double)a->messages_done;
        bytes += (double)a->bytes_received;
        bytes_begun += (double)a->bytes + (double)a->bytes_fetched;
    }
    /* Padding, and software that forwards, eject more bytes than were sent. */
    bytes = fmax(bytes, fmin(ejected_bytes(work), bytes_begun));
    double byte_weight =
        job->bytes > 0 ? (total_work(work->point) - job->messages) / job->bytes : 0;
    return work->earlier + messages + byte_weight * bytes;
}

void fw_expect_flit_hops(fw_span *span, const fw_fabric *fabric, double share) {
    if (!span->meter->is_probe || !(share > 0))
        return;
    uint64_t hops = fw_fabric_flit_hops(fabric);
    if (hops != FW_NO_FLITS)
        span->meter->expected_flit_hops = (double)hops / fmin(share, 1);
}

/* Jobs that are first timed alone do all their work twice, and only the second time is reported. */
static void count(void *state, fw_span *span) {
    const fw_work_done *work = state;
    double done = work_so_far(work);
    fw_span_reach(span, done);
    if (work->accounts)
        fw_expect_flit_hops(span, work->fabric,
                            (done - work->earlier) / span->total *
                                (work->point->job.alone ? 2 : 1));
}

fw_span_plan fw_program_span(fw_work_done *work) {
    return (fw_span_plan){.activity = "simulating",
                          .total = total_work(work->point),
                          .is_main = true,
                          .count = count,
                          .state = work};
}

void fw_count_ended_run(fw_work_done *work, fw_meter *meter) {
    if (!meter)
        return;
    work->earlier = work_so_far(work);
    work->accounts = NULL;
    fw_meter_count(meter);
}
