/* The work that a study's points share, and the work that is left out, by counts. */
#include "study/point/point.h"
#include "tests/support/program.h"
#include "topologies/divisor.h"
#include "topologies/tables/rows.h"

static fw_study *study_of(const char *text) {
    save("study.yaml", text);
    fw_study *study = FW_NEW(ARENA, fw_study, 1);
    assert_true(fw_study_load(&scratch, "study.yaml", (fw_names){0}, study));
    return study;
}

static const fw_machine *machine_at(fw_study *study, size_t index) {
    const fw_point *point = fw_point_prepare(&scratch, study, index);
    assert_non_null(point);
    return &point->machine;
}

TEST(a_file_is_read_once_for_each_way_of_reading_it) {
    save("ring.txt", "0 1\n1 2\n2 3\n3 0\n");
    fw_study *study =
        study_of("machine: {topology: {kind: graph, file: ring.txt}, link: {bandwidth: 1 GB/s}}\n"
                 "workload: ping-pong\n"
                 "sweep:\n"
                 "  machine.topology.nodes_per_router: [1, 2]\n"
                 "  machine.faults.random_links: [1, 0]\n"
                 "  machine.link.latency: [1 ns, 2 ns]\n");
    for (size_t i = 0; i < study->sweep.points; i++) {
        const fw_net *net = &machine_at(study, i)->net;
        assert_int_equal(net->endpoints, i & 4 ? 8 : 4);
        assert_int_equal(net->diameter, i & 2 ? 2 : 3);
        assert_int_equal(net->link_types.items[FW_LINK_LOCAL].latency, i % 2 ? 2000 : 1000);
    }
    assert_int_equal(study->cache.networks.graphs.count, 2);
    assert_int_equal(study->cache.networks.tables.count, 4);
}

TEST(tables_round_faults_are_not_walked) {
    fw_study *study = study_of("machine:\n"
                               "  link: {bandwidth: 1 GB/s}\n"
                               "  topology: {kind: fat-tree, nodes: 2000, radix: 24}\n"
                               "  faults: {random_links: 10}\n"
                               "workload: ping-pong\n");
    assert_int_equal(machine_at(study, 0)->proof.verdict, FW_DEADLOCK_FREE);
    assert_int_equal(study->cache.networks.verdicts.count, 0);
}

/* The targets are searched 64 at a time, so there are two whole words of them and a part of one. */
TEST(tables_hold_the_distances_of_a_torus) {
    enum { WIDTH = 15, HEIGHT = 10 };
    fw_study *study = study_of("machine:\n"
                               "  link: {bandwidth: 1 GB/s}\n"
                               "  topology: {kind: torus, shape: [15, 10]}\n"
                               "  routing: shortest-path\n"
                               "workload: ping-pong\n");
    const fw_route_tables *tables = machine_at(study, 0)->net.tables;
    for (int target = 0; target < WIDTH * HEIGHT; target++) {
        for (int router = 0; router < WIDTH * HEIGHT; router++) {
            int x = abs(router % WIDTH - target % WIDTH);
            int y = abs(router / WIDTH - target / WIDTH);
            assert_int_equal(tables->rows[target][router].links,
                             FW_MIN(x, WIDTH - x) + FW_MIN(y, HEIGHT - y));
        }
    }
}

TEST(a_divisor_gives_exact_quotients) {
    static const uint32_t values[] = {1,         2,       3, 7, 641, 4096, FW_MOST_NODES - 1,
                                      INT32_MAX, 1U << 31};
    for (size_t i = 0; i < FW_COUNT_OF(values); i++) {
        uint32_t by = values[i];
        const uint32_t numbers[] = {0, by - 1, by, UINT32_MAX / by * by - 1, UINT32_MAX};
        for (size_t k = 0; k < FW_COUNT_OF(numbers); k++) {
            assert_int_equal(fw_quotient(numbers[k], fw_divisor_of(by)), numbers[k] / by);
            assert_int_equal(fw_remainder(numbers[k], fw_divisor_of(by)), numbers[k] % by);
        }
    }
}

RUN_TESTS(cmocka_unit_test(a_file_is_read_once_for_each_way_of_reading_it),
          cmocka_unit_test(tables_round_faults_are_not_walked),
          cmocka_unit_test(tables_hold_the_distances_of_a_torus),
          cmocka_unit_test(a_divisor_gives_exact_quotients))
