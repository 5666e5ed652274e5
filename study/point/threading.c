/* Judges whether a job with ranks would gain from threads. */
#include "study/point/threading.h"

#include "study/point/cost.h"

#include <math.h>

/* Only a fabric on one thread can jump, which gains far more than threads do. */
static bool is_likely_to_jump(const fw_point *point, double packets) {
    enum { LEAST_ITERATIONS = 8, LEAST_PACKETS_A_MESSAGE = 256 };
    const fw_routing *routing = point->machine.fabric.routing;
    const fw_loops *loops = point->job.parts ? NULL : point->job.program.loops;
    return !routing->adaptive && !routing->detour &&
           ((loops && loops->iterations >= LEAST_ITERATIONS) ||
            packets >= LEAST_PACKETS_A_MESSAGE * point->job.messages);
}

/* The ranks all run on one thread, so more pay only if a message has several packets. */
fw_threading fw_program_threading(const fw_point *point) {
    enum { LEAST_PACKETS_A_RANK = 16, LEAST_PACKETS = 8, CROSSINGS_A_MESSAGE = 3 };
    const fw_job *job = &point->job;
    const fw_fabric_config *config = &point->machine.fabric;
    uint32_t ranks = job->parts ? 0 : job->program.ranks;
    for (size_t i = 0; job->parts && i < job->part_count; i++)
        ranks += job->parts[i].ranks;
    if (point->threads < 2 || point->machine.parts || point->recording.flits ||
        point->recording.hops)
        return (fw_threading){0};
    double packets = fw_point_flits(point) / fw_packet_flits(config, config->payload);
    if (packets <= LEAST_PACKETS * job->messages || is_likely_to_jump(point, packets))
        return (fw_threading){0};
    double senders = fmin(fmin(ranks, config->net->endpoints), packets / LEAST_PACKETS_A_RANK);
    return (fw_threading){.threads = point->threads,
                          .rate = fw_busy_rate(config, (uint32_t)senders),
                          .driver_cost = CROSSINGS_A_MESSAGE * job->messages / packets};
}
