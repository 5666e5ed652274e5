/* Counts a point's flits and messages from its job, and holds them to the limits. */
#include "study/point/cost.h"

#include "model/base/units.h"
#include "study/point/traffic/load_test.h"

#include <math.h>

/* A workload that injects more than MANY_FLITS (about a minute's work) gets a notice, and one with
 * more than MOST_FLITS (weeks) is refused. */
#define MANY_FLITS 1e8
#define MOST_FLITS 5e12
/* At flow fidelity, a workload with more than MANY_MESSAGES gets a notice, and one with more than
 * MOST_MESSAGES is refused. */
#define MANY_MESSAGES 3e7
#define MOST_MESSAGES 5e11

/* Counts flits as if all traffic went through the part that needs the most flits for a byte. */
static double flits_in_clusters(const fw_point *point) {
    double most = 0;
    for (size_t i = 0; i < point->machine.part_count; i++) {
        const fw_fabric_config *fabric = &point->machine.parts[i].fabric;
        most = FW_MAX(most, (double)fw_packet_flits(fabric, fabric->payload) / fabric->payload);
    }
    return point->job.bytes * most + point->job.messages;
}

double fw_point_flits(const fw_point *point) {
    const fw_fabric_config *fabric = &point->machine.fabric;
    const fw_job *job = &point->job;
    if (point->machine.parts)
        return flits_in_clusters(point);
    if (!job->is_open_loop)
        return fmax(job->bytes - job->bytes_in_memory, 0) / fabric->payload *
                   fw_packet_flits(fabric, fabric->payload) +
               job->messages + job->skipped_messages;
    fw_load_plan plan = fw_load_test_plan(&point->machine, &job->traffic);
    return plan.packets * plan.packet_flits;
}

double fw_point_messages(const fw_point *point) {
    const fw_job *job = &point->job;
    if (job->is_open_loop)
        return fw_load_test_plan(&point->machine, &job->traffic).packets *
               (fw_has_replies(&job->traffic) ? 2 : 1);
    /* Software forwards each packet as a message. */
    const fw_machine *parts = point->machine.parts ? point->machine.parts : &point->machine;
    double packets = 0;
    for (size_t i = 0; i < FW_MAX(point->machine.part_count, 1); i++)
        if (parts[i].costs.settings.forwarding.by)
            packets = FW_MAX(packets, job->bytes / parts[i].fabric.payload);
    return job->messages + packets;
}

static bool check_flows(fw_context *context, const fw_point *point) {
    double messages = fw_point_messages(point);
    if (messages > MOST_MESSAGES)
        return fw_refuse(
            context, "workload",
            "this workload sends about %.1g messages, and the limit is %.1g; send fewer", messages,
            MOST_MESSAGES);
    if (messages > MANY_MESSAGES)
        fw_notify(context, "workload", "this can take long: the workload sends about %.1g messages",
                  messages);
    if (point->job.uses & FW_USES_ROUGH_SAMPLE)
        fw_notify(context, "workload",
                  "only a sample is simulated of an alltoall that so many ranks post at once, so "
                  "its time is rough if the network holds it up; a pairwise one is far closer");
    return true;
}

bool fw_point_check_cost(fw_context *context, const fw_point *point) {
    const char *span = "";
    if (point->job.is_open_loop && point->machine.parts)
        return point->study->lacks_workload ||
               fw_refuse(context, "workload",
                         "traffic is made without processors, and a multi-cluster's gateways need "
                         "them to pass messages on; use a program, such as collective or halo, or "
                         "run the traffic on one cluster alone");
    if (point->job.is_open_loop && !point->job.traffic.batch) {
        fw_load_plan plan = fw_load_test_plan(&point->machine, &point->job.traffic);
        span =
            fw_format(&context->arena, " in %s, as %s", fw_time_text(&context->arena, plan.verdict),
                      plan.verdict / 2 > plan.warmup + plan.measure
                          ? "a shorter run could not tell whether it saturates"
                          : "its warm-up and measurement take that long");
    }
    if (point->settings.fidelity == FW_FLOW)
        return check_flows(context, point);
    double flits = fw_point_flits(point);
    if (flits > MOST_FLITS)
        return fw_refuse(
            context, "workload",
            "this workload sends about %.1g flits%s, and the limit is %.1g; send less, "
            "or use larger flits or flow fidelity",
            flits, span, MOST_FLITS);
    if (flits > MANY_FLITS)
        fw_notify(context, "workload",
                  "this can take long%s: the workload sends about %.1g flits%s",
                  point->job.is_open_loop ? "" : ", unless it repeats exactly and can be skipped",
                  flits, *span ? span : "; flow fidelity is often far faster");
    return true;
}
