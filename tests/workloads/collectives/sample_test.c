/* Collectives that skip rounds: their samples, their counts, and their times against flit fidelity,
 * which runs every round. */
#include "study/point/cost.h"
#include "tests/support/machine.h"
#include "tests/support/program.h"
#include "workloads/collectives/algorithms.h"
#include "workloads/collectives/sample.h"

#define LINKS                                                              \
    "link: {bandwidth: 10 GB/s, latency: 30 ns}, router: {delay: 50 ns}, " \
    "switching: cut-through, packet: {flit: 256 B, phit: 32 B, payload: 1 KiB, header: 32 B}, "
#define OVERHEADS "send_overhead: 100 ns, receive_overhead: 100 ns"
#define MACHINE(topology, host) "{topology: {" topology "}, " LINKS "host: {" host "}}"
#define TORUS(shape) MACHINE("kind: torus, shape: " shape, OVERHEADS)
#define FAT_TREE(nodes) MACHINE("kind: fat-tree, radix: 64, nodes: " nodes, OVERHEADS)
#define DRAGONFLY                                                                          \
    MACHINE("kind: dragonfly, nodes_per_router: 3, routers_per_group: 6, global_links: 3", \
            OVERHEADS)

static const char *study_of(const char *machine, const char *workload, const char *fidelity) {
    return fw_format(ARENA, "machine: %s\nworkload: {kind: collective, %s}\nfidelity: %s\n",
                     machine, workload, fidelity);
}

static const fw_point *point_of(const char *study) {
    save("study.yaml", study);
    fw_study *loaded = FW_NEW(ARENA, fw_study, 1);
    assert_true(fw_study_load(&scratch, "study.yaml", (fw_names){0}, loaded));
    const fw_point *point = fw_point_prepare(&scratch, loaded, 0);
    assert_non_null(point);
    return point;
}

static const fw_rank_account *accounts_of(const fw_point *point) {
    const fw_rank_account *accounts = run_on(&point->machine, point->job.program);
    assert_non_null(accounts);
    return accounts;
}

static double last_finish(const fw_rank_account *accounts, uint32_t ranks) {
    fw_time last = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        last = FW_MAX(last, accounts[rank].finish);
    return (double)last;
}

static void assert_as_if_whole(const char *machine, const char *workload, double tolerance) {
    const fw_point *whole = point_of(study_of(machine, workload, "flit"));
    const fw_point *sampled = point_of(study_of(machine, workload, "flow"));
    assert_true(fw_point_messages(sampled) < 0.4 * fw_point_messages(whole));
    assert_near(fw_point_flits(sampled), fw_point_flits(whole), 0.05);
    const fw_rank_account *wanted = accounts_of(whole);
    const fw_rank_account *got = accounts_of(sampled);
    uint32_t ranks = whole->job.program.ranks;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        assert_int_equal(got[rank].messages, wanted[rank].messages);
        assert_int_equal(got[rank].bytes, wanted[rank].bytes);
    }
    assert_near(last_finish(got, ranks), last_finish(wanted, ranks), tolerance);
}

TEST(a_sampled_exchange_has_the_counts_and_about_the_time_of_the_whole) {
    const char *alltoall = "operation: alltoall, algorithm: pairwise, size: 1 KiB";
    assert_as_if_whole(TORUS("[8, 8, 4]"), alltoall, 0.08);
    assert_as_if_whole(DRAGONFLY, alltoall, 0.08);
    assert_as_if_whole(FAT_TREE("300"), "operation: allgather, algorithm: pairwise, size: 8", 0.08);
    assert_as_if_whole(MACHINE("kind: fat-tree, radix: 8, nodes: 64",
                               OVERHEADS ", eager_limit: 64, processors: 6, "
                                         "combine_bandwidth: 1 GB/s, "
                                         "shared_memory: {bandwidth: 5 GB/s, latency: 100 ns}"),
                       "operation: reduce-scatter, algorithm: pairwise, size: 500", 0.08);
}

TEST(a_sampled_ring_has_the_counts_and_about_the_time_of_the_whole) {
    assert_as_if_whole(FAT_TREE("1030"), "operation: allreduce, algorithm: ring, size: 5000", 0.03);
    assert_as_if_whole(
        "dgx-h100", "operation: allgather, algorithm: parallel-rings, size: 3, ranks: 1024", 0.03);
}

/* Follows every round of one rank's stages, on a group too large to simulate whole. */
static void check_stage(const fw_part *part, const fw_stage *stage) {
    fw_sample sample = fw_sample_stage(part, stage);
    uint32_t stood_for = 0;
    uint32_t earliest = 0;
    uint32_t first_repeats = fw_round_of_sample(stage, sample, 0).repeats;
    for (uint32_t number = 0; number < sample.count; number++) {
        fw_sampled_round sampled = fw_round_of_sample(stage, sample, number);
        assert_in_range(sampled.round, earliest, sample.rounds - 1);
        assert_exactly(ceil(log2(sampled.repeats)), ceil(log2(first_repeats)));
        earliest = sampled.round + 1;
        stood_for += sampled.repeats;
    }
    assert_int_equal(stood_for, sample.rounds);
    uint64_t bytes = 0;
    for (uint32_t round = 0; round < sample.rounds; round++)
        bytes += fw_bytes_sent(
            part, stage,
            fw_stage_message_bytes(stage, part->data, fw_stage_round(stage, round).out));
    assert_int_equal(fw_bytes_of_all_rounds(part, stage, part->data), bytes);
}

/* Returns how many of the rank's stages skip rounds. */
static uint32_t check_call(const fw_machine *machine, const fw_layout *layout, fw_operation call) {
    fw_part part = fw_take_part(&machine->platform.collectives, &call, layout);
    uint32_t count = 0;
    fw_stage stage;
    for (uint32_t index = 0; fw_part_stage(&part, 0, index, &stage); index++) {
        if (!fw_skips_rounds(fw_sample_stage(&part, &stage)))
            continue;
        check_stage(&part, &stage);
        count++;
    }
    return count;
}

static fw_layout packed(const fw_machine *machine, uint32_t ranks, uint32_t on_a_node) {
    uint32_t *nodes = FW_NEW(ARENA, uint32_t, ranks);
    for (uint32_t rank = 0; rank < ranks; rank++)
        nodes[rank] = rank / on_a_node;
    return fw_lay_out(ARENA, &machine->platform, nodes, &(fw_group){.size = ranks, .stride = 1});
}

#define LARGE_MACHINE                                                                            \
    "machine: " MACHINE("kind: fat-tree, radix: 64, nodes: 16384", "channels: 2") "\nfidelity: " \
                                                                                  "flow"

TEST(a_sample_stands_for_each_round_and_each_byte_once) {
    const fw_machine *machine = machine_of(LARGE_MACHINE);
    uint32_t sampled = 0;
    for (uint64_t trial = 0; trial < 40; trial++) {
        uint32_t ranks = 200 + (uint32_t)(fw_hash(trial, 0) % 9000);
        fw_layout layout = packed(machine, ranks, (uint32_t[]){1, 2, 7, 100}[trial % 4]);
        uint32_t element = trial % 3 ? 1 : 8;
        uint64_t bytes = element * (fw_hash(trial, 1) % (UINT64_C(2) << trial % 28));
        for (fw_collective collective = 0; collective < FW_COLLECTIVES; collective++) {
            for (fw_algorithm algorithm = 0; algorithm < FW_ALGORITHMS; algorithm++) {
                fw_call call = {.algorithm = algorithm, .element = element};
                if (fw_check_algorithm(&scratch, NULL, &machine->platform.collectives, collective,
                                       algorithm))
                    sampled += check_call(machine, &layout,
                                          fw_collective_call(collective,
                                                             (uint32_t)(fw_hash(trial, 2) % ranks),
                                                             5, bytes, &call));
            }
        }
    }
    assert_true(sampled > 400);
}

TEST(calls_with_real_data_or_uneven_blocks_run_whole) {
    const fw_machine *machine = machine_of(LARGE_MACHINE);
    fw_layout layout = packed(machine, 4096, 1);
    char buffer;
    fw_call calls[] = {{0}, {.buffer = &buffer}, {.runs_whole = true}, {.uneven = true}};
    for (size_t i = 0; i < FW_COUNT_OF(calls); i++) {
        calls[i].algorithm = FW_RING;
        assert_int_equal(
            check_call(machine, &layout, fw_collective_call(FW_ALLGATHER, 0, 0, 8, &calls[i])), !i);
    }
}

TEST(a_late_rank_holds_up_all_the_others) {
    enum { RANKS = 1024, LATE = 700 };
    fw_call ring = {.algorithm = FW_RING};
    uint32_t nodes[RANKS];
    const fw_operation *scripts[RANKS];
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        fw_operation *script = FW_NEW(ARENA, fw_operation, 3);
        script[0] = (fw_operation){.kind = FW_OP_COMPUTE,
                                   .time = rank == LATE ? fw_round_time(5000 * FW_US) : 0};
        script[1] = fw_collective_call(FW_ALLGATHER, rank, 0, 8, &ring);
        script[2].kind = SCRIPT_END;
        scripts[nodes[rank] = rank] = script;
    }
    const fw_rank_account *wanted =
        run_scripts(machine_of("machine: " FAT_TREE("1024")), RANKS, nodes, scripts);
    const fw_rank_account *got = run_scripts(
        machine_of("machine: " FAT_TREE("1024") "\nfidelity: flow"), RANKS, nodes, scripts);
    fw_time last = (fw_time)last_finish(wanted, RANKS);
    assert_true(got[LATE].messages_done < RANKS / 3);
    for (uint32_t rank = 0; rank < RANKS; rank++)
        assert_in_range(got[rank].finish, wanted[rank].finish * 99 / 100, last * 101 / 100);
}

/* The processors are the bottleneck: each has 2,099 sends and as many receives, of 100 ns each. */
TEST(a_sample_posted_at_once_takes_the_overheads_of_all_and_says_that_it_is_rough) {
    const char *study =
        study_of(FAT_TREE("2100"), "operation: alltoall, algorithm: linear, size: 8", "flow");
    outcome run = run_study(study, "--set 'figures=[]'");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "its time is rough");
    assert_near(number_in(parse_csv(run.out), 0, "time_us"), 2099 * 0.2, 0.01);
    const fw_point *smaller = point_of(
        study_of(FAT_TREE("2048"), "operation: alltoall, algorithm: linear, size: 8", "flow"));
    assert_exactly(fw_point_messages(smaller), 2048 * 2047);
}

TEST(the_limit_on_messages_leaves_out_those_that_are_skipped) {
    const char *ring = "operation: allreduce, algorithm: ring, size: 1 MiB, repeats: 2000";
    save("study.yaml", study_of(FAT_TREE("16384"), ring, "flow"));
    assert_int_equal(shell("flitwise check study.yaml").status, 0);
    outcome recorded = shell("flitwise check study.yaml --set record.ranks=true");
    assert_int_not_equal(recorded.status, 0);
    assert_contains(recorded.err, "about 1e+12 messages");
}

RUN_TESTS(
    cmocka_unit_test(a_sampled_exchange_has_the_counts_and_about_the_time_of_the_whole),
    cmocka_unit_test(a_sampled_ring_has_the_counts_and_about_the_time_of_the_whole),
    cmocka_unit_test(a_sample_stands_for_each_round_and_each_byte_once),
    cmocka_unit_test(calls_with_real_data_or_uneven_blocks_run_whole),
    cmocka_unit_test(a_late_rank_holds_up_all_the_others),
    cmocka_unit_test(a_sample_posted_at_once_takes_the_overheads_of_all_and_says_that_it_is_rough),
    cmocka_unit_test(the_limit_on_messages_leaves_out_those_that_are_skipped))
