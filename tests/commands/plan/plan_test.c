/* Planning: bills of materials, limits, the verdict and the results folder. */
#include "tests/support/program.h"

#include <stdlib.h>

static const char small[] =
    "machine: {link: {bandwidth: 1 GB/s}, packet: {flit: 256 B, payload: 1 KiB}}\n"
    "nodes: 30\nradix: 12\nnodes_per_rack: 8\ntapers: [1, 3]\n"
    "prices: {switch: 1000, adapter: 100, short_cable: 10, long_cable: 50}\n"
    "power: {switch: 0.1 kW, adapter: 10 W, long_cable: 2}\n"
    "jobs:\n"
    "  - {name: a, weight: 3, workload: {kind: shift, ranks: 14, offset: 7, size: 8 KiB}}\n"
    "  - {name: b, workload: {kind: collective, ranks: 8}}\n";

static outcome plan(const char *options) {
    save("plan.yaml", small);
    return shell("flitwise plan plan.yaml -o out --format csv %s", options);
}

static csv designs_of(const char *options) {
    outcome run = plan(options);
    assert_int_equal(run.status, 0);
    return parse_csv(run.out);
}

static size_t row_of(csv table, const char *design) {
    size_t row = 0;
    while (row < row_count(table) && strcmp(text_in(table, row, "design"), design) != 0)
        row++;
    assert_true(row < row_count(table));
    return row;
}

/* 64 ports make 42 down and 21 up, and 2,048 nodes need 49 such leaves. */
TEST(a_two_to_one_tree_for_2048_nodes_has_49_leaves_and_21_spines) {
    csv t = designs_of("--set nodes=2048 --set radix=64 --set topologies=fat-tree --set tapers=2 "
                       "--set 'conditions={neighbours: 0, faults: 0}' --set finalists=0");
    assert_exactly(number_in(t, 0, "leaves"), 49);
    assert_exactly(number_in(t, 0, "spines"), 21);
    assert_exactly(number_in(t, 0, "short_cables"), 2048);
    assert_exactly(number_in(t, 0, "long_cables"), 49 * 21);
    assert_exactly(number_in(t, 0, "cost"), 70 * 1000 + 2048 * 110 + 49 * 21 * 50);
    assert_exactly(number_in(t, 0, "power_kW"), (70 * 100 + 2048 * 10 + 49 * 21 * 2) / 1e3);
}

/* 2,048 adapters fill 64 leaves, whose 2,048 links up fill 32 spines. */
TEST(a_tree_for_1024_nodes_of_two_adapters_has_96_switches) {
    csv t = designs_of("--set nodes=1024 --set radix=64 --set topologies=fat-tree --set tapers=1 "
                       "--set machine.host.channels=2 --set finalists=0 "
                       "--set 'conditions={neighbours: 0, faults: 0}'");
    assert_exactly(number_in(t, row_of(t, "fat-tree-2-planes-1to1"), "switches"), 96);
    assert_exactly(number_in(t, 0, "switches"), 96);
    assert_exactly(number_in(t, 0, "adapters"), 2048);
    assert_exactly(number_in(t, 0, "long_cables"), 2048);
    assert_exactly(number_in(t, 0, "ports_used"), 64);
}

static void check_bills(int adapters, int radix) {
    csv t = designs_of(
        fw_format(ARENA,
                  "--set 'topologies=[fat-tree, dragonfly, torus, dragonfly-plus, hyperx]' --set "
                  "machine.host.channels=%d --set radix=%d --set replications=2",
                  adapters, radix));
    assert_contains(load("out/designs.csv"), ",dragonfly-plus,ok");
    assert_contains(load("out/designs.csv"), ",hyperx,ok");
    assert_true(row_count(t) >= 8);
    for (size_t row = 0; row < row_count(t); row++) {
        const char *name = text_in(t, row, "design");
        outcome check = shell("flitwise check --machine out/%s.yaml --format csv", name);
        assert_int_equal(check.status, 0);
        csv graph = parse_csv(check.out);
        assert_exactly(number_in(t, row, "switches"), number_in(graph, 0, "routers"));
        assert_exactly(number_in(t, row, "adapters"), 30 * adapters);
        assert_exactly(number_in(t, row, "short_cables") + number_in(t, row, "long_cables") -
                           30 * adapters,
                       number_in(graph, 0, "links") / 2);
        assert_true(number_in(t, row, "ports_used") <= radix);
    }
}

TEST(each_design_is_a_machine_file_whose_graph_has_the_parts_of_its_bill) {
    check_bills(1, 12);
    check_bills(3, 20);
    const char *report = load("out/report.html");
    assert_contains(report, "Bottlenecks");
    assert_contains(report, "long cable");
    assert_contains(load("out/front.gp"), "the front");
}

#define QUICK                                                                                      \
    "--set finalists=0 --set replications=2 --set 'conditions={random: 0, neighbours: 0, faults: " \
    "0}' "

/* At 4:1 a leaf has 48 adapters and 12 uplinks: 43 leaves and 12 spines. */
TEST(nodes_of_several_adapters_get_trees_with_and_without_rails) {
    csv t = designs_of(QUICK "--set nodes=1024 --set radix=64 --set topologies=fat-tree --set "
                             "tapers=4 --set machine.host.channels=2");
    assert_exactly(number_in(t, row_of(t, "fat-tree-4to1"), "switches"), 43 + 12);
    t = designs_of(QUICK "--set nodes=128 --set radix=64 --set topologies=fat-tree --set tapers=1 "
                         "--set machine.host.channels=8");
    assert_exactly(number_in(t, row_of(t, "fat-tree-1to1"), "switches"), 32 + 16);
    assert_exactly(number_in(t, row_of(t, "fat-tree-rails-1to1"), "switches"), 32 + 16);
    assert_contains(load("out/fat-tree-rails-1to1.yaml"), "rails: true");
}

/* Two levels of 12 ports hold 72 adapters. So 120 need a third, but not in two planes, each of
 * which has 10 leaves and 6 spines. */
TEST(planes_can_save_a_level_of_switches) {
    csv t =
        designs_of(QUICK "--set topologies=fat-tree --set tapers=1 --set machine.host.channels=4"
                         " --set 'planes=[1, 2]'");
    assert_int_equal(row_count(t), 4);
    assert_exactly(number_in(t, row_of(t, "fat-tree-2-planes-1to1"), "switches"), 2 * (10 + 6));
    assert_true(number_in(t, row_of(t, "fat-tree-1to1"), "switches") > 20 + 20);
    assert_contains(plan("--set planes=2").err, "2 planes cannot share");
}

/* The log is a straight line but for one size, so the fit has a small error that is not zero. */
TEST(the_verdict_quotes_the_error_of_the_calibration) {
    save("log.txt", "bytes,time_us\n1,2\n64,2.06\n512,2.6\n4096,6.1\n32768,34.8\n262144,264\n");
    assert_int_equal(
        shell("flitwise calibrate log.txt --machine infiniband-hdr > site.yaml").status, 0);
    const char *said = strstr(load("site.yaml"), "is within ");
    assert_non_null(said);
    double error = strtod(said + strlen("is within "), NULL);
    assert_true(error > 0);
    assert_contains(plan(QUICK "--set topologies=fat-tree --set machine.base=site.yaml").err,
                    fw_format(ARENA, "calibrated on within %.1f%% on average", error));
    assert_contains(plan(QUICK "--set topologies=fat-tree").err, "states no error");
}

/* A ring of four switches with eight nodes each, of which the plan fills 30 places. */
TEST(the_baseline_is_priced_from_its_graph_and_compared_with_the_winner) {
    save("ring.txt", "0 1\n1 2\n2 3\n3 0\n");
    outcome run = plan(QUICK "--set topologies=fat-tree --set goal=performance --set "
                             "'baseline={file: ring.txt, nodes_per_router: 8}'");
    assert_int_equal(run.status, 0);
    csv t = parse_csv(run.out);
    assert_exactly(number_in(t, row_of(t, "baseline"), "cost"), 4 * 1000 + 30 * 110 + 3 * 10 + 50);
    assert_contains(run.err, "less time than baseline, and costs 12,800 against its 7,380");
    assert_contains(plan("--set baseline=ring.txt").err, "the baseline has 4 nodes");
    assert_int_equal(
        shell("rm ring.txt && mv out moved && flitwise check --machine moved/baseline.yaml").status,
        0);
}

TEST(each_routing_is_tried_with_and_without_reduction_at_its_price) {
    csv t = designs_of(
        QUICK "--set topologies=fat-tree --set tapers=1 --set 'routings.fat_tree=[d-mod-k, "
              "random]' --set 'reduction={delay: 1 ns}' --set prices.reduction=70");
    assert_int_equal(row_count(t), 4);
    size_t plain = row_of(t, "fat-tree-1to1-random");
    size_t reducing = row_of(t, "fat-tree-1to1-random-reducing");
    assert_exactly(number_in(t, reducing, "cost") - number_in(t, plain, "cost"), 8 * 70);
    assert_true(number_in(t, reducing, "time_us") < number_in(t, plain, "time_us"));
    assert_contains(load("out/fat-tree-1to1-d-mod-k.yaml"), "routing: d-mod-k");
}

TEST(the_verdict_flips_at_the_node_price_that_it_names) {
    const char *options =
        QUICK "--set topologies=fat-tree --set routings.fat_tree=d-mod-k --set "
              "prices.switch=100000 --set jobs.0.weight=0.3 --set jobs.1.workload.ranks=4 --set "
              "'jobs.0.workload={ranks: 18, offset: 9}'";
    const char *said = strstr(plan(options).err, "if a node costs over ");
    assert_non_null(said);
    assert_contains(said, "fat-tree-1to1 comes first");
    double price = 0;
    for (const char *c = said + strlen("if a node costs over "); *c != ' ' && *c != '.'; c++)
        price = *c == ',' ? price : 10 * price + (*c - '0');
    for (int above = 0; above < 2; above++) {
        csv t = designs_of(
            fw_format(ARENA, "%s --set prices.node=%g", options, price * (above ? 1.01 : 0.99)));
        assert_string_equal(text_in(t, 0, "design"), above ? "fat-tree-1to1" : "fat-tree-3to1");
    }
}

TEST(the_whole_front_is_spot_checked) {
    csv t = designs_of("--set finalists=1");
    size_t front = 0;
    for (size_t row = 0; row < row_count(t); row++)
        front += strcmp(text_in(t, row, "front"), "yes") == 0;
    assert_true(front > 1);
    assert_int_equal(row_count(parse_csv(load("out/spot_checks.csv"))), 2 * front);
}

/* With 64 ports, the tree for 30 nodes is one switch. */
TEST(the_perfect_network_is_one_switch) {
    csv one = designs_of(QUICK "--set topologies=fat-tree --set tapers=1 --set radix=64");
    assert_exactly(number_in(one, 0, "perfect_gap_percent"), 0);
    csv t = designs_of(QUICK "--set topologies=fat-tree --set tapers=3");
    assert_near(1 + number_in(t, 0, "perfect_gap_percent") / 100,
                number_in(t, 0, "time_us") / number_in(one, 0, "time_us"), 1e-3);
}

TEST(the_mix_is_the_weighted_geometric_mean_of_ordinary_runs) {
    csv t = designs_of("--set topologies=fat-tree --set 'conditions={random: 0, neighbours: 0, "
                       "faults: 0}' --set routings.fat_tree=d-mod-k "
                       "--set 'jobs.0.workload={ranks: 18, offset: 9}'");
    const char *machine = "machine: out/fat-tree-3to1.yaml\nfidelity: flow\nfigures: []\n";
    double times[2];
    const char *jobs[] = {"{kind: shift, ranks: 18, offset: 9, size: 8 KiB}",
                          "{kind: collective, ranks: 8}"};
    save("one.yaml", machine);
    for (size_t i = 0; i < 2; i++)
        times[i] = number_in(
            parse_csv(shell("flitwise run one.yaml --format csv --set 'workload=%s'", jobs[i]).out),
            0, "time_us");
    size_t tapered = row_of(t, "fat-tree-3to1");
    assert_near(number_in(t, tapered, "time_us"), pow(times[0], 0.75) * pow(times[1], 0.25), 1e-6);
    assert_true(number_in(t, row_of(t, "fat-tree-1to1"), "time_us") <
                number_in(t, tapered, "time_us"));
    assert_contains(text_in(t, tapered, "bottleneck"), "spine links");
    assert_int_equal(row_count(parse_csv(load("out/spot_checks.csv"))), 2 * 2);
}

/* The full tree has 30 long cables and 8 switches, and so meets the budget at (14300 - 11300) / 30.
 */
TEST(the_verdict_flips_at_the_price_that_it_names) {
    const char *options = "--set topologies=fat-tree --set goal=performance --set budget=14300";
    outcome run = plan(options);
    assert_string_equal(text_in(parse_csv(run.out), 0, "design"), "fat-tree-1to1");
    assert_contains(run.err, "above 100, fat-tree-3to1 comes first");
    run = plan(fw_format(ARENA, "%s --set prices.long_cable=101", options));
    assert_contains(run.err, "Recommended: fat-tree-3to1");
    assert_contains(run.err, "Reused: 72 of 72");
    assert_string_equal(text_in(parse_csv(run.out), 1, "status"), "over-budget");
}

TEST(designs_that_run_a_job_alike_are_too_close_to_call) {
    assert_contains(plan("--set topologies=fat-tree --set goal=performance "
                         "--set 'jobs=[{workload: ping-pong}]'")
                        .err,
                    "too close to call");
}

TEST(neighbours_and_failed_links_slow_a_tapered_tree) {
    csv t = designs_of(
        "--set topologies=fat-tree --set tapers=3 --set failed_links=2 --set "
        "jobs.0.workload.ranks=12 --set 'jobs.1.workload={kind: shift, ranks: 18, size: 64 KiB}'");
    assert_true(number_in(t, 0, "neighbours_us") > number_in(t, 0, "random_us"));
    assert_true(number_in(t, 0, "faults_us") > number_in(t, 0, "random_us"));
    outcome run = plan("--set topologies=fat-tree --set failed_links=11");
    assert_contains(run.err, "fat-tree-3to1 is not ranked");
}

/* Across the spine, the same two hosts take longer than on neighbouring routers of a torus. */
TEST(the_hosts_are_not_blamed_for_a_loss_to_another_design) {
    csv t = designs_of("--set machine.base=infiniband-ndr --set nodes=16 --set radix=8 "
                       "--set 'conditions={packed: 0, neighbours: 0, faults: 0}' "
                       "--set 'jobs=[{workload: {kind: collective, ranks: 2}}]'");
    size_t tree = row_of(t, "fat-tree-1to1");
    assert_true(number_in(t, tree, "performance_percent") < 95);
    assert_lacks(text_in(t, tree, "bottleneck"), "the hosts");
}

TEST(stand_ins_and_idle_keys_are_named_and_one_design_is_drawn_without_a_warning) {
    save("bare.yaml", "machine: {link: {bandwidth: 1 GB/s}}\nnodes: 4\ntopologies: fat-tree\n"
                      "power: {limit: 9 kW, adapter: 5 W}\nfinalists: 0\nspot_check_flits: 5\n"
                      "jobs: [{workload: ping-pong}]\n");
    outcome run = shell("flitwise plan bare.yaml -o bare");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "power.switch is not given, so an illustrative 750 W");
    assert_lacks(run.err, "power.adapter");
    assert_contains(run.out, "kW, at illustrative power ratings.");
    assert_contains(run.err, "spot_check_flits has no effect");
    assert_lacks(run.err, "Warning");
}

TEST(a_machine_that_is_checked_alone_has_no_idle_host_keys) {
    save("site.yaml", "base: infiniband-ndr\nhost: {speed: 1 GFlop/s, processors: 2}\n");
    outcome run = shell("flitwise check --machine site.yaml");
    assert_int_equal(run.status, 0);
    assert_lacks(run.err, "no effect");
}

/* Each rank of the shift sends 32 flits of payload. */
TEST(a_spot_check_with_fewer_ranks_says_so) {
    assert_contains(
        plan("--set topologies=fat-tree --set jobs.0.workload.offset=1 --set spot_check_flits=400")
            .err,
        "the job a is checked at flit fidelity with 7 of its 14 ranks");
}

TEST(training_is_spot_checked_on_all_its_ranks_with_a_smaller_model) {
    outcome run = plan(
        "--set topologies=fat-tree --set spot_check_flits=1e5 --set machine.host.speed=1Tflop/s "
        "--set 'conditions={random: 0, neighbours: 0, faults: 0}' --set 'jobs=[{workload: "
        "{kind: training, ranks: 16, pipeline_parallel: 2, hidden: 512}}]'");
    assert_contains(run.err,
                    "with 16 of its 16 ranks, as {tensor_parallel: 1, pipeline_parallel: 2, "
                    "layers: 2, batch: 16, hidden: 128,");
    assert_true(fabs(number_in(parse_csv(load("out/spot_checks.csv")), 0, "flit_gap_percent")) <
                15);
}

/* The mix fills 30 nodes as a, b, b. */
TEST(among_neighbours_a_job_takes_the_mean_time_of_its_copies) {
    designs_of("--set topologies=fat-tree --set tapers=3 --set finalists=0 "
               "--set 'conditions={packed: 0, random: 0, faults: 0}'");
    csv runs = parse_csv(load("out/runs.csv"));
    save("one.yaml", "machine: out/fat-tree-3to1.yaml\nfidelity: flow\nfigures: []\n"
                     "workload:\n  kind: jobs\n  jobs:\n"
                     "  - {kind: shift, ranks: 14, offset: 7, size: 8 KiB, placement: random}\n"
                     "  - {kind: collective, ranks: 8, placement: random}\n"
                     "  - {kind: collective, ranks: 8, placement: random}\n");
    assert_int_equal(shell("flitwise run one.yaml -o one").status, 0);
    csv jobs = parse_csv(load("one/jobs.csv"));
    assert_near(number_in(runs, 0, "time_us"), number_in(jobs, 0, "time_us"), 1e-9);
    assert_near(number_in(runs, 3, "time_us"),
                sqrt(number_in(jobs, 1, "time_us") * number_in(jobs, 2, "time_us")), 1e-9);
}

TEST(an_impossible_plan_names_its_limit_and_what_comes_nearest) {
    static const char *const cases[][2] = {
        {"--set budget=100", "over the budget of 100"},
        {"--set power.limit=1W", "over the power limit of 0.001 kW"},
        /* Three levels of k ports join k^3 / 4 nodes. */
        {"--set radix=4 --set tapers=1", "needs a radix of 6"}};
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        outcome run = plan(fw_format(ARENA, "--set topologies=fat-tree %s", cases[i][0]));
        assert_int_equal(run.status, 1);
        assert_contains(run.err, cases[i][1]);
        assert_contains(run.err, "The nearest is fat-tree-");
    }
}

TEST(bad_input_is_refused_at_its_place) {
    static const char *const cases[][2] = {
        {"--set budgte=1", "unknown key 'budgte' in the plan; did you mean 'budget'?"},
        {"--set jobs.0.workload=traffic", "gives no time_us"},
        {"--set reduction=true", "reduction needs the switches' delay"},
        {"--set reduction.delay=1us --set machine.collectives=3", "machine.collectives"},
        {"--set baseline=absent.txt", "absent.txt"},
        {"--set nodes=10", "plan.yaml:9:"},
        {"--set routings.torus=d-mod-k", "--set routings.torus=d-mod-k: a torus has no routing"},
        {"--set 'sweep.seed=[1, 2]'", "takes no sweep"},
        {"--set 'power.limit=5 mW'", "could mean milliwatts"}};
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        outcome run = plan(cases[i][0]);
        assert_int_equal(run.status, 2);
        assert_contains(run.err, cases[i][1]);
    }
    assert_contains(shell("flitwise run plan.yaml").err, "use 'flitwise plan'");
}

/* A budget of nothing ends it once every design is built and every job is checked. */
TEST(the_examples_are_sound_plans) {
    for (int gpu = 0; gpu < 2; gpu++) {
        outcome run =
            shell("flitwise example plan%s | flitwise plan - --set budget=0", gpu ? "-gpu" : "");
        assert_int_equal(run.status, 1);
        assert_lacks(run.err, "notice");
        assert_contains(run.err, "The nearest is");
    }
}

/* The tree has 5 switches, 30 adapters and 12 long cables: 824 W. */
TEST(the_recommendation_says_whether_its_cost_and_power_count_the_nodes) {
    static const char *const cases[][2] = {
        {"", "costs 8,900 and draws 0.824 kW.\n"},
        {"--set prices.node=10",
         "costs 9,200 with the nodes and draws 0.824 kW without the nodes."},
        {"--set prices.node=10 --set power.node=1MW",
         "costs 9,200 and draws 30,001 kW with the nodes."}};
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++)
        assert_contains(
            plan(fw_format(ARENA, QUICK "--set topologies=fat-tree --set tapers=3 %s", cases[i][0]))
                .err,
            cases[i][1]);
}

TEST(a_close_call_and_a_missing_node_price_name_their_remedies) {
    const char *said = plan("--set finalists=0 --set replications=2 --set budget=1e6").err;
    assert_contains(said, "More than 2 replications would narrow");
    assert_contains(said, "Give prices.node, and add the nodes to the budget.");
}

TEST(a_baseline_is_explained_in_the_terms_of_the_plan) {
    save("tree.conf", "SwitchName=a Nodes=n[1-15]\nSwitchName=b Nodes=n[16-30]\n"
                      "SwitchName=s Switches=a,b\n");
    const char *options = "--set topologies=fat-tree --set tapers=1 --set baseline=tree.conf";
    const char *said = plan(fw_format(ARENA, QUICK "%s", options)).err;
    assert_contains(said, "set baseline.parallel_links");
    assert_contains(said, "No new design ranks above the baseline");
    assert_contains(said, "time than baseline, and costs 12,800 against its 6,400");
    assert_lacks(said, "adapters in all");
    assert_contains(plan(options).err, "as failed cables split it");
    assert_contains(plan("--set baseline.parallel_links=2").err, "baseline.file is missing");
    save("twice.conf", "SwitchName=a Nodes=n[1-30]\nSwitchName=b Nodes=n[1-30]\n"
                       "SwitchName=s Switches=a,b\n");
    assert_contains(plan(QUICK "--set 'baseline={file: twice.conf, multihomed: all}'").err,
                    "have 60 adapters in all, and each new design's 30");
}

TEST(a_routing_with_detours_leaves_out_only_the_planes_that_were_not_asked_for) {
    const char *options = QUICK "--set topologies=fat-tree --set tapers=1 --set "
                                "machine.host.channels=2 --set 'routings.fat_tree=[valiant, ecmp]'";
    outcome run = plan(options);
    assert_contains(run.err, "left out: fat-tree-2-planes-1to1-valiant\n");
    assert_int_equal(row_count(parse_csv(run.out)), 5);
    assert_int_equal(plan(fw_format(ARENA, "%s --set planes=2", options)).status, 2);
}

/* What enters a node by its eight links has come by the four between two routers. */
TEST(the_first_link_of_a_pool_is_not_taken_for_the_bottleneck) {
    save("gpu.yaml",
         "machine: dgx-h100\nnodes: 18\nradix: 32\ntopologies: torus\njobs: [{workload: "
         "{kind: collective, operation: allgather, ranks: 32, size: 1 MiB}}]\n");
    csv t = parse_csv(shell("flitwise plan gpu.yaml -o gpu --format csv " QUICK).out);
    assert_contains(text_in(t, row_of(t, "torus-3x3"), "bottleneck"), "torus links");
}

/* The routing is of no matter on one switch, so the two marks coincide. */
TEST(designs_at_one_place_in_the_figure_share_a_label) {
    outcome run = plan(QUICK "--set topologies=fat-tree --set radix=64 --set "
                             "'routings.fat_tree=[d-mod-k, random]'");
    assert_contains(run.err, "takes as much time as a perfect network");
    assert_contains(load("out/front.gp"), " 100 \"1, 2\"\nEND");
}

RUN_TESTS(
    cmocka_unit_test(the_recommendation_says_whether_its_cost_and_power_count_the_nodes),
    cmocka_unit_test(a_close_call_and_a_missing_node_price_name_their_remedies),
    cmocka_unit_test(a_baseline_is_explained_in_the_terms_of_the_plan),
    cmocka_unit_test(a_routing_with_detours_leaves_out_only_the_planes_that_were_not_asked_for),
    cmocka_unit_test(the_first_link_of_a_pool_is_not_taken_for_the_bottleneck),
    cmocka_unit_test(designs_at_one_place_in_the_figure_share_a_label),
    cmocka_unit_test(nodes_of_several_adapters_get_trees_with_and_without_rails),
    cmocka_unit_test(the_baseline_is_priced_from_its_graph_and_compared_with_the_winner),
    cmocka_unit_test(each_routing_is_tried_with_and_without_reduction_at_its_price),
    cmocka_unit_test(the_verdict_flips_at_the_node_price_that_it_names),
    cmocka_unit_test(the_whole_front_is_spot_checked),
    cmocka_unit_test(the_perfect_network_is_one_switch),
    cmocka_unit_test(a_two_to_one_tree_for_2048_nodes_has_49_leaves_and_21_spines),
    cmocka_unit_test(a_tree_for_1024_nodes_of_two_adapters_has_96_switches),
    cmocka_unit_test(each_design_is_a_machine_file_whose_graph_has_the_parts_of_its_bill),
    cmocka_unit_test(the_mix_is_the_weighted_geometric_mean_of_ordinary_runs),
    cmocka_unit_test(the_verdict_flips_at_the_price_that_it_names),
    cmocka_unit_test(designs_that_run_a_job_alike_are_too_close_to_call),
    cmocka_unit_test(neighbours_and_failed_links_slow_a_tapered_tree),
    cmocka_unit_test(the_hosts_are_not_blamed_for_a_loss_to_another_design),
    cmocka_unit_test(stand_ins_and_idle_keys_are_named_and_one_design_is_drawn_without_a_warning),
    cmocka_unit_test(a_machine_that_is_checked_alone_has_no_idle_host_keys),
    cmocka_unit_test(a_spot_check_with_fewer_ranks_says_so),
    cmocka_unit_test(an_impossible_plan_names_its_limit_and_what_comes_nearest),
    cmocka_unit_test(bad_input_is_refused_at_its_place),
    cmocka_unit_test(the_examples_are_sound_plans),
    cmocka_unit_test(planes_can_save_a_level_of_switches),
    cmocka_unit_test(the_verdict_quotes_the_error_of_the_calibration),
    cmocka_unit_test(training_is_spot_checked_on_all_its_ranks_with_a_smaller_model),
    cmocka_unit_test(among_neighbours_a_job_takes_the_mean_time_of_its_copies))
