/* The work that a point counts for the meter. */
#include "study/point/point.h"
#include "tests/support/program.h"

static bool simulate(fw_context *context, void *text) {
    fw_study study;
    if (!fw_study_load_built_in(
            context, &(fw_built_in){.folder = "examples", .name = "study", .text = text}, &study))
        return false;
    const fw_point *point = fw_point_prepare(context, &study, 0);
    return point && fw_point_simulate(context, point, &context->arena, &(fw_findings){0});
}

static void assert_meter_ends_full(const char *machine, const char *workload, bool flows,
                                   double factor) {
    fw_meter meter = {0};
    fw_context context = {.arena.meter = &meter};
    char *study = fw_format(ARENA, "machine: %s\nworkload: %s\nfidelity: %s\n", machine, workload,
                            flows ? "flow" : "flit");
    if (!fw_protect(&context, simulate, study))
        fail_msg("%s%s", study, context.failure.text);
    fw_arena_free(&context.arena);
    double share = meter.spans[0].done / meter.spans[0].total;
    if (!(share > 1 / factor && share < factor))
        fail_msg("%sends at %g of its work", study, share);
}

TEST(the_work_that_a_workload_announces_is_the_work_that_it_does) {
    static const char *const workloads[] = {
        "{kind: messages, send: [{from: 0, to: 5, size: 100 KB}]}",
        "{kind: ping-pong, size: 64 KiB, repeats: 3}",
        "{kind: comms1, sizes: [8 B, 1 KiB, 64 KiB]}",
        "{kind: comms2, sizes: [8 B, 1 KiB, 64 KiB]}",
        "{kind: comms3, sizes: [8 B, 1 KiB], ranks: 8}",
        "{kind: stream, repeats: 4}",
        "{kind: stream, transfer: put, repeats: 4}",
        "{kind: stream, transfer: get, repeats: 4}",
        "{kind: ring, ranks: 16}",
        "{kind: shift, ranks: 16}",
        "{kind: permutation, size: 1 KiB}",
        "{kind: halo, ranks: 27}",
        "{kind: collective, operation: alltoall, size: 1 KiB, ranks: 12}",
        "{kind: collective, operation: broadcast, size: 8 KiB, ranks: 12}",
        "{kind: synch1, algorithm: dissemination, ranks: 12}",
        "{kind: atomics, ranks: 8}",
        "{kind: jobs, jobs: [{kind: ring, ranks: 8}, {kind: halo, ranks: 8}]}",
    };
    /* These take one rank for all, or count only their main phase. */
    static const char *const rough[] = {
        "{kind: collective, operation: reduce, size: 8 KiB, ranks: 12}",
        "{kind: collective, operation: gather, size: 1 KiB, ranks: 12}",
        "{kind: collective, operation: allreduce, size: 8 KiB, ranks: 12}",
        "{kind: nas, kernel: cg, ranks: 16, iterations: 2}",
        "{kind: nas, kernel: mg, ranks: 16}",
        "{kind: nas, kernel: lu, ranks: 16, iterations: 4}",
        "{kind: nas, kernel: ft, ranks: 16, iterations: 2}",
        "{kind: nas, kernel: is, ranks: 16}",
        "{kind: nas, kernel: sp, ranks: 16, iterations: 4}",
        "{kind: nas, kernel: bt, ranks: 16, iterations: 4}",
    };
    for (size_t i = 0; i < 2 * FW_COUNT_OF(workloads); i++)
        assert_meter_ends_full("cray-t3d", workloads[i / 2], i % 2, 1.15);
    for (size_t i = 0; i < 2 * FW_COUNT_OF(rough); i++)
        assert_meter_ends_full("cray-t3d", rough[i / 2], i % 2, 2);
    assert_meter_ends_full("ncube-ten", "{kind: ring, ranks: 16, size: 8 KiB}", false, 1.15);
    assert_meter_ends_full("infiniband-hdr", "{kind: ring, ranks: 16, size: 1 MiB}", false, 1.15);
    assert_meter_ends_full("cray-t3d", "{kind: traffic, load: 0.05, measure: 20 us}", false, 1.15);
}

RUN_TESTS(cmocka_unit_test(the_work_that_a_workload_announces_is_the_work_that_it_does))
