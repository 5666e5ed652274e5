/* The training workload, against the closed forms of Narayanan and others, "Efficient Large-Scale
 * Language Model Training on GPU Clusters Using Megatron-LM", and of Rajbhandari and others, "ZeRO:
 * Memory Optimizations Toward Training Trillion Parameter Models". */
#include "tests/support/program.h"

/* Layers, hidden size, sequence, vocabulary, sequences in a microbatch and a step, and bytes. */
static const double L = 8, h = 64, s = 32, V = 128, b = 2, B = 16, w = 2;

#define MODEL "layers: 8, hidden: 64, sequence: 32, vocabulary: 128, microbatch: 2, batch: 16"
#define RINGS "allreduce: ring, allgather: ring, reduce_scatter: ring, alltoall: pairwise"

/* A row for each fidelity, on links of this rate and processors of 1 Gflop/s. */
static csv train(const char *rate, int tensor, int pipeline, int data, const char *more) {
    return results_of(
        fw_format(ARENA,
                  "machine: {topology: {kind: switch, nodes: 16}, switching: cut-through, link: "
                  "{bandwidth: %s}, host: {speed: 1 Gflop/s}, collectives: {" RINGS "}}\n"
                  "workload: {kind: training, " MODEL ", tensor_parallel: %d, pipeline_parallel: "
                  "%d, data_parallel: %d, %s}\nsweep: {fidelity: [flit, flow]}\nfigures: []\n",
                  rate, tensor, pipeline, data, more),
        "-q");
}

static void assert_rank_0_sends(double bytes) {
    csv ranks = parse_csv(load("out/ranks.csv"));
    assert_exactly(number_in(ranks, 0, "sent_bytes"), bytes);
    assert_exactly(number_in(ranks, row_count(ranks) / 2, "sent_bytes"), bytes);
}

TEST(each_kind_of_parallelism_sends_the_bytes_of_its_closed_form) {
    double microbatches = B / b;
    double parameters = 12 * L * h * h + 2 * V * h;
    train("1 GB/s", 4, 1, 1, "");
    assert_rank_0_sends(microbatches * L * 8 * b * s * h * 3 / 4 * w);
    train("1 GB/s", 1, 4, 1, "");
    assert_rank_0_sends(microbatches * b * s * h * w);
    train("1 GB/s", 1, 1, 4, "sharding: none");
    assert_rank_0_sends(2 * parameters * 3 / 4 * w);
    train("1 GB/s", 1, 1, 4, "sharding: optimiser");
    assert_rank_0_sends(2 * parameters * 3 / 4 * w);
    train("1 GB/s", 1, 1, 8, "sharding: parameters");
    assert_rank_0_sends(3 * parameters * 7 / 8 * w);
    /* Four all-to-alls a layer of each token's two copies; and only attention has replicas. */
    train("1 GB/s", 1, 1, 4, "experts: 8, expert_parallel: 4");
    assert_rank_0_sends(
        (microbatches / 4 * L * 4 * 2 * b * s * h + 2 * (4 * L * h * h + 2 * V * h)) * 3 / 4 * w);
}

TEST(one_rank_computes_the_flops_of_the_closed_form) {
    csv table = train("1 GB/s", 1, 1, 1, "");
    double flops = 72 * B * s * L * h * h * (1 + s / (6 * h) + V / (12 * L * h));
    assert_near(number_in(table, 0, "time_us"), flops / 1000, 1e-9);
    assert_near(number_in(table, 1, "gpu_utilisation_percent"), 100, 1e-9);
    assert_near(number_in(table, 1, "tokens_per_s"), B * s / flops * 1e9, 1e-6);
}

TEST(on_a_free_network_a_pipeline_loses_only_its_bubble) {
    csv table = results_of("machine: {topology: {kind: switch, nodes: 4}, link: {bandwidth: 1000 "
                           "GB/s}, host: {speed: 1 Gflop/s}}\n"
                           "workload: {kind: training, layers: 8, hidden: 64, sequence: 32, "
                           "vocabulary: 0, pipeline_parallel: 4}\n"
                           "sweep: {workload.batch: [1, 2, 4, 13]}\n",
                           "-q");
    for (size_t row = 0; row < row_count(table); row++) {
        double m = number_in(table, row, "workload.batch");
        double step = number_in(table, row, "time_us");
        assert_near(number_in(table, row, "gpu_utilisation_percent"), 100 * m / (m + 3), 1e-4);
        assert_near(number_in(table, row, "bubble_us"), step * 3 / (m + 3), 1e-4);
        assert_true(number_in(table, row, "exposed_pipeline_us") < 1e-4 * step);
    }
}

TEST(overlap_leaves_only_the_last_layers_reduction_exposed) {
    double all_us = 2 * (12 * L * h * h + 2 * V * h) * 3 / 4 * w / 100;
    csv plain = train("100 MB/s", 1, 1, 4, "sharding: none, overlap: false");
    csv overlapped = train("100 MB/s", 1, 1, 4, "sharding: none");
    for (size_t row = 0; row < 2; row++) {
        assert_near(number_in(plain, row, "exposed_data_us"), all_us, 0.01);
        assert_near(number_in(overlapped, row, "exposed_data_us"), all_us / L, 0.01);
    }
}

TEST(with_all_four_kinds_the_fidelities_agree_and_the_parts_add_up) {
    static const char *const parts[] = {"exposed_tensor_us", "exposed_pipeline_us",
                                        "exposed_data_us", "exposed_expert_us", "bubble_us"};
    static const char *const shardings[] = {"none", "optimiser", "parameters"};
    for (size_t i = 0; i < FW_COUNT_OF(shardings); i++) {
        csv table =
            train("10 MB/s", 2, 2, 4,
                  fw_format(ARENA, "experts: 4, expert_parallel: 2, sharding: %s", shardings[i]));
        double step = number_in(table, 1, "time_us");
        double sum = step * number_in(table, 1, "gpu_utilisation_percent") / 100;
        for (size_t k = 0; k < FW_COUNT_OF(parts); k++)
            sum += number_in(table, 1, parts[k]);
        assert_near(sum, step, 1e-6);
        assert_near(step, number_in(table, 0, "time_us"), 0.05);
    }
}

/* Rings of 16 ranks, of which flow fidelity runs two rounds. The links are all that takes time. */
TEST(a_sample_of_a_rings_rounds_sends_and_takes_what_all_of_them_do) {
    csv table =
        results_of("machine: {topology: {kind: fat-tree, nodes: 32, radix: 8, taper: 3}, "
                   "switching: cut-through, link: {bandwidth: 1 GB/s}, collectives: {" RINGS "}}\n"
                   "workload: {kind: training, layers: 4, hidden: 256, pipeline_parallel: 2, "
                   "placement: random}\nsweep: {fidelity: [flit, flow]}\nfigures: []\n",
                   "-q");
    assert_near(number_in(table, 1, "time_us"), number_in(table, 0, "time_us"), 0.1);
    csv ranks = parse_csv(load("out/ranks.csv"));
    assert_exactly(number_in(ranks, 32, "sent_bytes"), number_in(ranks, 0, "sent_bytes"));
}

TEST(parallelism_that_does_not_divide_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"pipeline_parallel: 5", "5 does not divide the 8 layers"},
        {"tensor_parallel: 8, data_parallel: 4", "needs 32 ranks, and there are 16"},
        {"ranks: 15, tensor_parallel: 2", "make 14 ranks"},
        {"data_parallel: 4, batch: 6", "use a multiple of 4"},
        {"expert_parallel: 2", "2 does not divide the 1 experts"},
        {"experts_per_token: 2", "has 1 experts"},
        {"hidden: 16777216, layers: 1", "over 1 PiB"}};
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        outcome run = run_study(
            fw_format(ARENA,
                      "machine: {topology: {kind: switch, nodes: 16}, link: {bandwidth: 1 GB/s}}\n"
                      "workload: {kind: training, %s}\n",
                      cases[i][0]),
            "");
        assert_int_equal(run.status, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

RUN_TESTS(cmocka_unit_test(a_sample_of_a_rings_rounds_sends_and_takes_what_all_of_them_do),
          cmocka_unit_test(each_kind_of_parallelism_sends_the_bytes_of_its_closed_form),
          cmocka_unit_test(one_rank_computes_the_flops_of_the_closed_form),
          cmocka_unit_test(on_a_free_network_a_pipeline_loses_only_its_bubble),
          cmocka_unit_test(overlap_leaves_only_the_last_layers_reduction_exposed),
          cmocka_unit_test(with_all_four_kinds_the_fidelities_agree_and_the_parts_add_up),
          cmocka_unit_test(parallelism_that_does_not_divide_is_refused_by_name))
