/* Nodes with several adapters on networks of switches: ports, rails, faults and traffic. */
#include "tests/support/machine.h"
#include "tests/support/program.h"

#define LINK "link: {bandwidth: 1 GB/s, latency: 10 ns}"

static const char *study_of(const char *topology, unsigned adapters, const char *workload) {
    return fw_format(ARENA,
                     "machine: {topology: {%s}, host: {channels: %u}, " LINK "}\n"
                     "workload: {kind: %s}\n",
                     topology, adapters, workload);
}

static const char *tree(unsigned nodes, unsigned radix, bool rails) {
    return fw_format(ARENA, "kind: fat-tree, nodes: %u, radix: %u, rails: %s", nodes, radix,
                     rails ? "true" : "false");
}

static outcome check(const char *study, const char *options) {
    save("study.yaml", study);
    return shell("flitwise check study.yaml --format csv %s", options);
}

static double checked(const char *study, const char *options, const char *column) {
    outcome run = check(study, options);
    assert_int_equal(run.status, 0);
    return number_in(parse_csv(run.out), 0, column);
}

static double bytes_on(const char *from, const char *to) {
    csv links = parse_csv(load("out/links.csv"));
    double sum = 0;
    for (size_t row = 0; row < row_count(links); row++)
        if (strstr(text_in(links, row, "from"), from) && strstr(text_in(links, row, "to"), to))
            sum += number_in(links, row, "bytes");
    return sum;
}

static uint32_t most_ports(const fw_net *net) {
    uint32_t *ports = FW_NEW(ARENA, uint32_t, net->routers);
    uint32_t most = 0;
    for (const fw_link *link = net->links; link < net->links + net->first_ejection; link++)
        if (link->type != FW_NONE && ++ports[link->to] > most)
            most++;
    return most;
}

/* 1,024 adapters fill 32 leaves, whose 1,024 links up fill 16 spines. */
TEST(a_tree_of_128_nodes_with_8_adapters_has_48_switches_of_64_ports) {
    for (int rails = 0; rails < 2; rails++) {
        const char *study = study_of(tree(128, 64, rails), 8, "ping-pong");
        assert_exactly(checked(study, "", "nodes"), 128);
        assert_exactly(checked(study, "", "routers"), 48);
        assert_exactly(checked(study, "", "links"), 2 * 1024);
        assert_exactly(checked(study, "", "bisection_GBps"), 1024);
        /* A leaf has 32 of the nodes on rails, and 4 without. */
        assert_exactly(checked(study, "", "mean_hops"), 2 * (1 - (rails ? 32.0 : 4.0) / 128));
    }
}

TEST(every_adapter_takes_a_port) {
    for (unsigned adapters = 2; adapters <= 5; adapters++) {
        for (unsigned nodes = 1; nodes * adapters <= 100; nodes += 3) {
            for (int rails = 0; rails < 2; rails++) {
                const fw_net *net =
                    &machine_of(study_of(tree(nodes, 8, rails), adapters, "traffic, load: 0.1"))
                         ->net;
                assert_in_range(most_ports(net), 1, 8);
                for (uint32_t e = 0; rails && e < net->endpoints; e++)
                    assert_int_equal(fw_net_router_of(net, e) % adapters, e % adapters);
            }
        }
    }
}

static const fw_net *tapered_tree(unsigned nodes, unsigned adapters, unsigned taper) {
    const char *topology = fw_format(ARENA, "%s, taper: %u", tree(nodes, 12, false), taper);
    return &machine_of(study_of(topology, adapters, "traffic, load: 0.1"))->net;
}

static uint32_t cabled_links(const fw_net *net) {
    uint32_t count = 0;
    for (uint32_t link = 0; link < net->link_count; link++)
        count += net->links[link].type != FW_NONE;
    return count;
}

/* These trees have one, two and three levels. */
TEST(without_rails_an_adapter_costs_the_switches_and_cables_of_a_node) {
    for (unsigned taper = 1; taper <= 5; taper++) {
        for (unsigned adapters = 2; adapters <= 8; adapters++) {
            for (unsigned nodes = 1; nodes * adapters <= 300; nodes += 1 + nodes / 2) {
                const fw_net *several = tapered_tree(nodes, adapters, taper);
                const fw_net *single = tapered_tree(nodes * adapters, 1, taper);
                assert_int_equal(several->routers, single->routers);
                assert_int_equal(cabled_links(several), cabled_links(single));
            }
        }
    }
}

/* Two levels of 8 ports have 8 leaves of 4 adapters, which make two sets of three rails. */
TEST(a_refusal_counts_nodes_and_its_advice_works) {
    static const char *const most[] = {"at most 10 nodes of 3 adapters with",
                                       "at most 8 nodes of 3 adapters on rails"};
    for (int rails = 0; rails < 2; rails++) {
        const char *study = study_of(tree(11, 8, rails), 3, "ping-pong");
        outcome run = check(study, "--set machine.topology.levels=2");
        assert_int_equal(run.status, 2);
        assert_contains(run.err, most[rails]);
        assert_contains(run.err, "a radix of 9");
        assert_exactly(checked(study,
                               "--set machine.topology.levels=2 --set machine.topology.radix=9",
                               "nodes"),
                       11);
    }
}

/* The most routes on one link when every adapter sends to its like, `shift` nodes on. */
static uint32_t most_routes(const fw_machine *machine, uint32_t shift) {
    const fw_net *net = &machine->net;
    uint32_t *routes = FW_NEW(ARENA, uint32_t, net->first_injection);
    uint32_t most = 0;
    for (uint32_t source = 0; source < net->endpoints; source++) {
        uint32_t destination = (source + shift * net->adapters) % net->endpoints;
        fw_position at = {.router = fw_net_router_of(net, source),
                          .target = fw_net_router_of(net, destination),
                          .virtual_channels = 1,
                          .destination = destination};
        for (fw_hop hops[FW_MOST_HOPS]; at.router != at.target;) {
            machine->fabric.routing->route(net, at, hops);
            uint32_t link = net->first_port[at.router] + hops[0].port;
            most = ++routes[link] > most ? most + 1 : most;
            at.router = net->links[link].to;
        }
    }
    return most;
}

/* Zahavi's theorem, on trees of two and three levels. A k-ary n-tree's leaves have a link up for
 * each node, which its adapters share. */
TEST(d_mod_k_routes_every_shift_without_contention) {
    static const unsigned cases[][3] = {
        {16, 8, 2}, {8, 8, 2}, {64, 8, 2}, {32, 8, 4}, {128, 64, 8}};
    for (size_t i = 0; i < 2 * FW_COUNT_OF(cases); i++) {
        const unsigned *c = cases[i / 2];
        const fw_machine *machine =
            machine_of(study_of(tree(c[0], c[1], i % 2), c[2], "ping-pong"));
        for (uint32_t shift = 1; shift < c[0]; shift++)
            assert_int_equal(most_routes(machine, shift), 1);
    }
    const fw_machine *n_tree =
        machine_of(study_of("kind: k-ary-n-tree, arity: 4, levels: 3", 2, "ping-pong"));
    for (uint32_t shift = 1; shift < 64; shift++)
        assert_in_range(most_routes(n_tree, shift), 1, 2);
}

TEST(a_job_within_one_set_of_leaves_uses_no_spine_on_rails) {
    for (int rails = 0; rails < 2; rails++) {
        results_of(study_of(tree(8, 8, rails), 4, "shift, ranks: 4, size: 4 KiB"), "-q");
        assert_true(bytes_on("node", "router") >= 4 * 4096);
        assert_int_equal(bytes_on("router", "router") > 0, !rails);
    }
}

/* With 16 ports a leaf has 8 nodes, so one set of leaves serves 64 GPUs. */
TEST(a_ring_allreduce_uses_no_spine_under_any_routing_until_it_outgrows_a_set_of_leaves) {
    const char *study = "machine: {base: dgx-h100, topology: {nodes: 16, radix: 16}}\n"
                        "workload: {kind: collective, algorithm: parallel-rings, size: 64 KiB}\n";
    const fw_topology *topology = machine_of(study)->topology;
    for (const fw_routing *const *routing = topology->routings; *routing; routing++) {
        for (int nodes = 8; nodes <= 9; nodes++) {
            results_of(study, "-q --set machine.routing=%s --set workload.ranks=%d",
                       (*routing)->about.name, 8 * nodes);
            assert_true(bytes_on("node 7 adapter 7", "router") > 0);
            assert_int_equal(bytes_on("router", "router") > 0, nodes > 8);
        }
    }
}

static const char *in_planes(unsigned nodes, unsigned planes, bool rails) {
    return fw_format(ARENA, "%s, planes: %u", tree(nodes, 8, rails), planes);
}

TEST(each_plane_is_the_tree_for_its_share_of_the_adapters) {
    static const char *const summed[] = {"routers", "links", "bisection_GBps"};
    static const char *const alike[] = {"diameter", "mean_hops"};
    for (unsigned i = 0; i < 12; i++) {
        unsigned nodes = (const unsigned[]){4, 16, 24}[i % 3];
        unsigned planes = i / 3 % 2 ? 4 : 2;
        const char *whole = study_of(in_planes(nodes, planes, i / 6), 4, "ping-pong");
        const char *one = study_of(tree(nodes, 8, i / 6), 4 / planes, "ping-pong");
        csv of_whole = parse_csv(check(whole, "").out);
        csv of_one = parse_csv(check(one, "").out);
        for (size_t k = 0; k < FW_COUNT_OF(summed); k++)
            assert_near(number_in(of_whole, 0, summed[k]), planes * number_in(of_one, 0, summed[k]),
                        1e-9);
        for (size_t k = 0; k < FW_COUNT_OF(alike); k++)
            assert_near(number_in(of_whole, 0, alike[k]), number_in(of_one, 0, alike[k]), 1e-9);
    }
}

/* Each of a node's two ranks has an adapter, so half of an all-to-all is between planes. A leaf is
 * router 0, and a spine router 4. */
TEST(ranks_in_different_planes_reach_each_other_under_any_minimal_routing_and_faults) {
    static const char *const options[] = {
        "routing=d-mod-k",  "routing=adaptive",      "routing=ecmp",
        "routing=up-down",  "routing=shortest-path", "faults.random_links=2",
        "faults.routers=4", "faults.nodes=0",        "collectives.library=nccl"};
    const char *study = study_of(in_planes(16, 2, false), 2,
                                 "collective, operation: alltoall, ranks: 24, size: 1 KiB");
    for (size_t i = 0; i < FW_COUNT_OF(options); i++) {
        results_of(study, "-q --set machine.host.processors=2 --set machine.%s", options[i]);
        assert_true(bytes_on("router", "node") >= 24 * 22 * 1024);
        assert_exactly(bytes_on("adapter 1", "router"), bytes_on("router", "adapter 1"));
    }
    assert_contains(check(study, "--set machine.faults.routers=0").err,
                    "node 0 is cut off from plane 0");
    assert_contains(check(study, "--set machine.routing=valiant").err, "takes no detours");
    assert_contains(check(study, "--set machine.host.channels=3").err, "2 planes cannot share");
}

TEST(every_switched_topology_keeps_its_nodes_and_routers) {
    static const char *const topologies[] = {
        "kind: switch, nodes: 6",
        "kind: k-ary-n-tree, arity: 3, levels: 2",
        "kind: dragonfly, nodes_per_router: 2, routers_per_group: 2, global_links: 1",
        "kind: dragonfly-plus, leaves_per_group: 2, nodes_per_router: 2, global_links: 1",
        "kind: hyperx, shape: [3, 2], nodes_per_router: [2, 1]",
        "kind: slim-fly, q: 3, nodes_per_router: 2",
        "kind: polar-fly, q: 2, nodes_per_router: 2"};
    for (size_t i = 0; i < FW_COUNT_OF(topologies); i++) {
        const fw_net *one = &machine_of(study_of(topologies[i], 1, "ping-pong"))->net;
        const fw_machine *three = machine_of(study_of(topologies[i], 3, "ping-pong"));
        assert_int_equal(three->platform.nodes, one->endpoints);
        assert_int_equal(three->net.endpoints, 3 * one->endpoints);
        for (uint32_t endpoint = 0; endpoint < three->net.endpoints; endpoint++)
            assert_int_equal(fw_net_router_of(&three->net, endpoint),
                             fw_net_router_of(one, endpoint / 3));
    }
}

/* Each of 8 nodes offers half of one link's rate, and deals it to its 4 adapters. */
TEST(traffic_is_offered_by_nodes_and_keeps_to_its_rail) {
    const char *study = study_of(tree(8, 8, true), 4, "traffic, load: 0.5, measure: 200 us");
    csv table = results_of(study, "-q");
    assert_near(number_in(table, 0, "accepted_load"), 0.5, 0.03);
    assert_near(number_in(table, 0, "mean_hops"), 1, 0.03);
    assert_near(bytes_on("adapter 3", "router"), bytes_on("node", "router") / 4, 0.01);
    assert_near(bytes_on("router", "adapter 3"), bytes_on("node", "router") / 4, 0.01);
}

/* All 16 nodes send to one, which has 4 links. */
TEST(a_hot_node_takes_in_what_all_its_adapters_can) {
    const char *study = study_of("kind: switch, nodes: 16", 4,
                                 "traffic, pattern: hotspot, hotspot_fraction: 1, load: 0.2");
    assert_exactly(checked(study, "", "throughput_bound"), 4.0 / 16);
    assert_near(number_in(results_of(study, "-q"), 0, "accepted_load"), 0.2, 0.05);
}

/* A leaf of 8 ports tapered 7:1 has one link up. Half of what its 7 adapters send leaves it, and
 * each sends 1/2 of its node's load. */
TEST(the_bound_counts_each_adapters_part_of_the_load) {
    const char *study = study_of("kind: fat-tree, nodes: 14, radix: 8, taper: 7, rails: true", 2,
                                 "traffic, load: 1, measure: 300 us");
    double bound = 1 / (7 * 0.5 * 0.5);
    assert_near(checked(study, "", "throughput_bound"), bound, 1e-5);
    outcome run = run_study(study, "-q");
    assert_in_range(100 * number_in(parse_csv(run.out), 0, "accepted_load") / bound, 85, 102);
}

TEST(a_nodes_adapters_share_its_bus) {
    const char *study = study_of(
        tree(4, 8, true), 4,
        "messages, send: [{from: 0, to: 1, size: 100 kB}, {from: 0, to: 2, size: 100 kB}]");
    for (int flow = 0; flow < 2; flow++) {
        const char *fidelity = flow ? "flow" : "flit";
        double apart = number_in(results_of(study, "--set fidelity=%s", fidelity), 0, "time_us");
        csv shared = results_of(
            study, "--set fidelity=%s --set 'machine.host.bus_bandwidth=1 GB/s'", fidelity);
        assert_in_range(apart, 1, 100);
        assert_near(number_in(shared, 0, "time_us"), 200, 0.01);
    }
}

TEST(a_failed_leaf_costs_its_nodes_one_adapter) {
    const char *fail = "--set 'machine.faults.routers=[0]'";
    const char *study = study_of(tree(8, 8, true), 4, "traffic, load: 0.5");
    assert_exactly(checked(study, fail, "nodes"), 8);
    assert_near(number_in(results_of(study, "%s", fail), 0, "accepted_load"), 0.5, 0.05);
    assert_exactly(bytes_on("node 1 adapter 0", "router") + bytes_on("router", "node 1 adapter 0"),
                   0);
    assert_true(bytes_on("node 5 adapter 0", "router") > 0);
    results_of(study_of(tree(8, 8, true), 4, "collective, operation: alltoall"), "%s", fail);
    assert_true(bytes_on("router", "node 0 adapter") > 0);
    assert_exactly(checked(study, "--set 'machine.faults.routers=[0, 1, 2, 3]'", "nodes"), 4);
    assert_exactly(checked(study_of(tree(8, 8, false), 4, "traffic, load: 0.1"), fail, "nodes"), 7);
}

TEST(a_spare_on_rails_has_an_adapter_on_each_leaf_of_its_set) {
    const fw_machine *machine = machine_of(
        "machine: {topology: {kind: fat-tree, nodes: 8, radix: 8, rails: true}, " LINK ",\n"
        "  host: {channels: 4}, faults: {nodes: [1, 2]}, spare_nodes: [6]}\n"
        "workload: {kind: traffic, load: 0.1}\n");
    assert_int_equal(machine->platform.working_count, 7);
    assert_true(machine->platform.failed[2]);
    for (uint32_t adapter = 0; adapter < 4; adapter++)
        assert_int_equal(
            fw_net_router_of(&machine->net, fw_net_endpoint(&machine->net, 1, adapter)),
            4 + adapter);
}

TEST(clusters_keep_their_own_numbers_of_adapters) {
    const char *study =
        "machine:\n  " LINK "\n  topology:\n    kind: multi-cluster\n    clusters:\n"
        "    - {topology: {kind: torus, shape: [3]}, host: {channels: 2}, " LINK "}\n"
        "    - {topology: {kind: switch, nodes: 4}, host: {channels: 3}, " LINK "}\n"
        "workload: {kind: messages, send: [{from: 1, to: 6, size: 1024}]}\n";
    assert_exactly(checked(study, "", "nodes"), 7);
    results_of(study, "-q");
    assert_exactly(bytes_on("node 1", "router"), 1024);
    assert_exactly(bytes_on("router", "node 6"), 1024);
    assert_exactly(bytes_on("node 3", "router"), 1024);
}

TEST(drawings_and_records_name_nodes) {
    const char *study =
        study_of(tree(4, 8, true), 2, "messages, send: [{from: 3, to: 1, size: 16}]");
    save("study.yaml", study);
    const char *dot = shell("flitwise check study.yaml --dot network").out;
    assert_contains(dot, "r0 -- n3;\n  r1 -- n3;");
    assert_lacks(dot, "n4");
    results_of(study, "--set 'record={flits: true, packet: {from: 3}}'");
    csv flits = parse_csv(load("out/flits.csv"));
    assert_exactly(number_in(flits, 0, "source"), 3);
    assert_exactly(number_in(flits, 0, "destination"), 1);
    assert_int_equal(row_count(parse_csv(load("out/hops.csv"))), 2);
}

/* Node a has an adapter on each of three switches, and b and c have one. */
static const char uneven[] = "SwitchName=s0 Nodes=a,b\nSwitchName=s1 Nodes=a\n"
                             "SwitchName=s2 Nodes=a,c\nSwitchName=top Switches=s[0-2]\n";

TEST(a_file_gives_the_adapters_unless_the_machine_does) {
    save("uneven.conf", uneven);
    const char *graph = "kind: graph, file: uneven.conf, multihomed: all";
    const fw_machine *own = machine_of(study_of(graph, 1, "ping-pong"));
    const fw_machine *set = machine_of(study_of(graph, 2, "ping-pong"));
    assert_int_equal(own->costs.settings.channels, 3);
    for (uint32_t node = 0; node < 3; node++) {
        assert_int_equal(fw_net_working_adapters(&own->net, node), node ? 1 : 3);
        assert_int_equal(fw_net_working_adapters(&set->net, node), 2);
    }
}

/* Each node is drawn a third of the time, though b and c have few adapters. A packet from b to c
 * goes by s1 if it draws a's adapter there, and that adds two hops. */
TEST(valiant_draws_every_node_alike) {
    save("uneven.conf", uneven);
    save("pair.csv", "source,destination,weight\n1,2,1\n");
    const char *study =
        study_of("kind: graph, file: uneven.conf, multihomed: all", 1,
                 "traffic, pattern: matrix, matrix: pair.csv, load: 0.2, measure: 2 ms");
    csv table = results_of(study, "--set machine.routing=valiant");
    assert_near(number_in(table, 0, "mean_hops"), 2 + 2.0 / 9, 0.01);
}

RUN_TESTS(cmocka_unit_test(each_plane_is_the_tree_for_its_share_of_the_adapters),
          cmocka_unit_test(
              ranks_in_different_planes_reach_each_other_under_any_minimal_routing_and_faults),
          cmocka_unit_test(a_tree_of_128_nodes_with_8_adapters_has_48_switches_of_64_ports),
          cmocka_unit_test(every_adapter_takes_a_port),
          cmocka_unit_test(without_rails_an_adapter_costs_the_switches_and_cables_of_a_node),
          cmocka_unit_test(a_refusal_counts_nodes_and_its_advice_works),
          cmocka_unit_test(d_mod_k_routes_every_shift_without_contention),
          cmocka_unit_test(a_job_within_one_set_of_leaves_uses_no_spine_on_rails),
          cmocka_unit_test(
              a_ring_allreduce_uses_no_spine_under_any_routing_until_it_outgrows_a_set_of_leaves),
          cmocka_unit_test(every_switched_topology_keeps_its_nodes_and_routers),
          cmocka_unit_test(traffic_is_offered_by_nodes_and_keeps_to_its_rail),
          cmocka_unit_test(a_hot_node_takes_in_what_all_its_adapters_can),
          cmocka_unit_test(the_bound_counts_each_adapters_part_of_the_load),
          cmocka_unit_test(a_nodes_adapters_share_its_bus),
          cmocka_unit_test(a_failed_leaf_costs_its_nodes_one_adapter),
          cmocka_unit_test(a_spare_on_rails_has_an_adapter_on_each_leaf_of_its_set),
          cmocka_unit_test(clusters_keep_their_own_numbers_of_adapters),
          cmocka_unit_test(drawings_and_records_name_nodes),
          cmocka_unit_test(a_file_gives_the_adapters_unless_the_machine_does),
          cmocka_unit_test(valiant_draws_every_node_alike))
