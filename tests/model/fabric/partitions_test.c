/* A fabric on several threads gives what it does on one. FLITWISE_TEST_SEED sets the first seed. */
#include "model/fabric/partitions.h"
#include "results/store.h"
#include "study/point/point.h"
#include "study/point/traffic/load_test.h"
#include "tests/reference/compare.h"
#include "tests/support/program.h"

#include <inttypes.h>

#ifdef FW_SANITIZED
enum { CASES = 300, STUDIES = 12 };
#else
enum { CASES = 2000, STUDIES = 32 };
#endif

static uint64_t first_seed(void) {
    const char *text = getenv("FLITWISE_TEST_SEED");
    return text ? strtoull(text, NULL, 10) : 0;
}

typedef struct {
    uint64_t seed;
    uint32_t threads;
    const char *study;
    fw_text stored;
    bool was_partitioned;
    double balance;
    fw_time end;
    uint64_t arrivals;
} trial;

static void run(bool (*work)(fw_context *, void *), trial *t) {
    fw_context context = {0};
    if (!fw_protect(&context, work, t))
        fail_msg("seed %" PRIu64 " on %u threads: %s", t->seed, t->threads, context.failure.text);
    fw_arena_free(&context.arena);
}

static bool compare_with_reference(fw_context *context, void *argument) {
    trial *t = argument;
    const fw_case *test = fw_random_case(context, t->seed);
    fw_outcome engine;
    if (!test || !fw_case_run_in_partitions(context, test, &t->threads, &engine))
        return false;
    if (t->threads == 1)
        return true;
    fw_outcome reference = fw_reference_run(&context->arena, &test->config, test->messages.items,
                                            test->messages.count);
    return fw_case_same_outcome(context, test, &reference, &engine);
}

TEST(partitions_agree_with_the_reference_on_random_cases) {
    size_t partitioned = 0;
    for (uint32_t i = 0; i < CASES; i++) {
        trial t = {.seed = first_seed() + i, .threads = i % 32 ? 2 + i % 3 : 16};
        run(compare_with_reference, &t);
        partitioned += t.threads > 1;
    }
    assert_true(partitioned > CASES / 10);
}

static fw_point *prepare(fw_context *context, const char *text) {
    fw_study *study = FW_NEW(&context->arena, fw_study, 1);
    const fw_built_in file = {.folder = "examples", .name = "study", .text = text};
    return fw_study_load_built_in(context, &file, study) ? fw_point_prepare(context, study, 0)
                                                         : NULL;
}

static bool simulate(fw_context *context, void *argument) {
    trial *t = argument;
    fw_point *point = prepare(context, t->study);
    if (!point)
        return false;
    point->threads = t->threads;
    fw_stored_run record = {0};
    bool ended = fw_point_simulate(context, point, &context->arena, &record.findings);
    record.status = context->status;
    record.failure = ended ? NULL : context->failure.text;
    t->was_partitioned = record.findings.was_partitioned;
    t->stored = fw_stored_run_encode(ARENA, &record);
    return true;
}

/* Returns whether the threads were used. */
static bool assert_same_on(uint32_t threads, uint64_t seed, const char *study) {
    trial one = {.seed = seed, .threads = 1, .study = study};
    trial several = {.seed = seed, .threads = threads, .study = study};
    run(simulate, &one);
    run(simulate, &several);
    if (one.stored.count != several.stored.count ||
        memcmp(one.stored.items, several.stored.items, one.stored.count) != 0)
        fail_msg("%sdiffers on %u threads", study, threads);
    return several.was_partitioned;
}

#define ONE_OF(...)    \
    ((const char *[]){ \
        __VA_ARGS__})[fw_hash(seed, __LINE__) % FW_COUNT_OF(((const char *[]){__VA_ARGS__}))]

/* The links are long, so that even these small networks have enough to do in a window. */
static const char *random_study(uint64_t seed) {
    const char *network =
        ONE_OF("topology: {kind: torus, shape: [6, 6]}, routing: adaptive",
               "topology: {kind: fat-tree, nodes: 32, radix: 8}, routing: adaptive",
               "topology: {kind: torus, shape: [5, 5]}, faults: {random_links: 2}",
               "topology: {kind: fat-tree, nodes: 16, radix: 8, rails: true}, host: {channels: 2}",
               ("topology: {kind: dragonfly, nodes_per_router: 1, routers_per_group: 4, "
                "global_links: 2}, routing: ugal"));
    const char *router =
        ONE_OF("", "virtual_output_queues: true", "internal_speedup: 2",
               "arbitration: oldest-first", "output_speedup: 2", "reply_channels: true");
    const char *switching = ONE_OF("wormhole", "cut-through", "store-and-forward");
    const char *workload =
        ONE_OF("traffic, load: 0.2, warmup: 20 us, measure: 20 us",
               "traffic, load: 0.3, pattern: tornado, measure: 10 us", "batch, packets: 100",
               "halo, size: 8 KiB", "collective, operation: alltoall, size: 2 KiB",
               "collective, operation: allreduce, size: 16 KiB");
    const char *latency = ONE_OF("1000 ns", "1037 ns");
    return fw_format(
        ARENA,
        "machine: {%s, switching: %s, router: {%s}, packet: {flit: 64 B, payload: 128 "
        "B}, link: {bandwidth: 2 GB/s, latency: %s}}\nworkload: {kind: %s}\nseed: %" PRIu64 "\n",
        network, switching, router, latency, workload, seed);
}

TEST(a_point_stores_the_same_bytes_on_any_number_of_threads) {
    size_t partitioned = 0;
    for (uint64_t i = 0, seed = first_seed(); i < STUDIES; i++, seed++)
        partitioned += assert_same_on(i % 4 ? 1 + i % 4 : 16, seed, random_study(seed));
    assert_true(partitioned > STUDIES / 2);
}

static bool count_arrival(void *count, const fw_arrival *arrival) {
    (void)arrival;
    ++*(uint64_t *)count;
    return true;
}

/* Runs a study's sources until the trial's `end`, with no load test to decide when they stop. */
static bool run_sources(fw_context *context, void *argument) {
    trial *t = argument;
    const fw_point *point = prepare(context, t->study);
    if (!point)
        return false;
    const fw_traffic *traffic = &point->job.traffic;
    fw_load_plan plan = fw_load_test_plan(&point->machine, traffic);
    fw_fabric *fabric =
        fw_load_test_fabric(&context->arena, &point->machine, traffic, false, t->threads);
    const fw_sources_config config = {.slot = plan.slot,
                                      .slot_phits = plan.slot_phits,
                                      .arrived = count_arrival,
                                      .observer = &t->arrivals};
    fw_sources_run(
        fw_sources_create(&context->arena, fabric, &point->machine.fabric, traffic, &config),
        t->end, false);
    t->threads = fw_partition_count(fabric);
    t->balance = t->threads > 1 ? fw_partition_balance(fabric) : 1;
    return true;
}

/* The bursts often lie several windows apart. */
TEST(sources_on_threads_go_on_after_the_network_has_been_at_rest) {
    const char *study = "machine: {topology: {kind: mesh, shape: [2]}, switching: cut-through, "
                        "packet: {payload: 16 B}, link: {bandwidth: 16 GB/s, latency: 1 us}, "
                        "links: {host: {latency: 1 ns}}}\n"
                        "workload: {kind: traffic, load: 0.02, burst_length: 200}\n";
    trial one = {.threads = 1, .study = study, .end = (fw_time)(200 * FW_US)};
    trial two = {.threads = 2, .study = study, .end = one.end};
    run(run_sources, &one);
    run(run_sources, &two);
    assert_true(one.arrivals > 0 && two.threads == 2);
    assert_int_equal(two.arrivals, one.arrivals);
}

/* docs/performance.md has the figures that this prints. */
TEST(uniform_traffic_keeps_the_partitions_about_equally_busy) {
#ifdef FW_SANITIZED
    skip();
#endif
    const char *dragonfly = "slingshot, topology: {nodes_per_router: 16, routers_per_group: 16, "
                            "global_links: 8, groups: 16}";
    const char *const machines[] = {"infiniband-ndr, topology: {nodes: 1024}",
                                    "infiniband-ndr, topology: {nodes: 10240}", dragonfly};
    const uint32_t threads[] = {2, 16, 64};
    for (size_t i = 0; i < FW_COUNT_OF(machines) * FW_COUNT_OF(threads); i++) {
        const char *machine = machines[i / FW_COUNT_OF(threads)];
        trial t = {.threads = threads[i % FW_COUNT_OF(threads)],
                   .study =
                       fw_format(ARENA, "machine: {base: %s}\nworkload: {kind: traffic, load: 0.3}",
                                 machine)};
        t.end = (fw_time)(3 * FW_US);
        run(run_sources, &t);
        print_message("%.1f of %u: %s\n", t.balance, t.threads, machine);
        assert_true(t.threads > 1 && t.balance > (t.threads == 2 ? 1.8 : t.threads / 3.0));
    }
}

TEST(a_deadlock_is_explained_as_on_one_thread) {
    const char *study =
        "machine: {topology: {kind: torus, shape: [64]}, allow_deadlock: true, router: "
        "{virtual_channels: 1, buffer: 2 flits}, link: {bandwidth: 1 GB/s, latency: 1.037 us}}\n"
        "workload: {kind: collective, operation: alltoall, algorithm: linear, size: 4 KiB}\n";
    const char *alone = run_study(study, "-j 1 --fresh").err;
    assert_contains(alone, "in a cycle");
    assert_string_equal(run_study(study, "-j 2 --fresh").err, alone);
}

RUN_TESTS(cmocka_unit_test(partitions_agree_with_the_reference_on_random_cases),
          cmocka_unit_test(a_point_stores_the_same_bytes_on_any_number_of_threads),
          cmocka_unit_test(sources_on_threads_go_on_after_the_network_has_been_at_rest),
          cmocka_unit_test(uniform_traffic_keeps_the_partitions_about_equally_busy),
          cmocka_unit_test(a_deadlock_is_explained_as_on_one_thread))
