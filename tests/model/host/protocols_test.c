/* Protocols, regimes, one-sided transfers and shared memory, at both fidelities. */
#include "tests/support/machine.h"
#include "tests/support/program.h"

/* A message of n B takes n + 10 ns, and one without data 20. */
#define CLUSTER                              \
    "machine:\n"                             \
    "  topology: {kind: switch, nodes: 4}\n" \
    "  link: {bandwidth: 1 GB/s}\n"          \
    "  packet: {flit: 10 B, payload: 100 B}\n"

enum { NS = 1000 };

static const uint32_t nodes[] = {3, 2, 1};

TEST(a_message_over_the_eager_limit_takes_a_handshake) {
    const char *study = CLUSTER "  host: {eager_limit: 500 B}\nworkload: ping-pong\n";
    assert_time(study, "--set workload.size=500", 510);
    assert_time(study, "--set workload.size=510", 20 + 20 + 520);
}

TEST(only_a_rendezvous_send_waits_for_its_receive) {
    const fw_machine *machine = machine_of(CLUSTER "  host: {eager_limit: 500 B}\n");
    for (int i = 0; i < 3; i++) {
        uint64_t bytes = i == 1 ? 600 : 500;
        const fw_operation *scripts[] = {
            SCRIPT({.kind = FW_OP_SEND,
                    .peer = 1,
                    .bytes = bytes,
                    .blocking = true,
                    .synchronous = i == 2}),
            SCRIPT({.kind = FW_OP_COMPUTE, .time = 9000000},
                   {.kind = FW_OP_RECEIVE, .peer = 0, .blocking = true})};
        assert_int_equal(run_scripts(machine, 2, nodes, scripts)[0].finish / NS,
                         (i ? 9000 + 20 : 0) + bytes);
    }
}

TEST(costs_follow_the_regime_of_the_size) {
    const char *study = CLUSTER "  host:\n"
                                "    send_overhead: 1 us\n"
                                "    receive_overhead: 2 us\n"
                                "    regimes: [{min_size: 100, send_overhead: 5 us}, {min_size: "
                                "1000, copy_bandwidth: 100 MB/s}]\n"
                                "workload: ping-pong\n";
    assert_time(study, "--set workload.size=90", 3000 + 100);
    assert_time(study, "--set workload.size=100", 7000 + 110);
    assert_time(study, "--set workload.size=1000", 7000 + 2 * 10000 + 1010);
    assert_contains(run_study(study, "--set machine.host.regimes.1.min_size=100").err,
                    "rising min_size");
}

TEST(the_hosts_latency_delays_data_once_and_no_handshake) {
    const char *study =
        CLUSTER "  host: {latency: 1 us, latency_bandwidth: 500 MB/s, eager_limit: 500 B,\n"
                "         regimes: [{min_size: 200 B, latency: 3 us}]}\n"
                "workload: ping-pong\n";
    assert_time(study, "--set workload.size=100", 110 + 1000 + 200);
    assert_time(study, "--set workload.size=200", 210 + 3000 + 400);
    assert_time(study, "--set workload.size=510", 20 + 20 + 520 + 3000 + 1020);
}

/* The messages leave 100 ns apart, and only the last one's latency shows. */
TEST(the_latencies_of_messages_overlap) {
    const fw_machine *machine = machine_of(CLUSTER "  host: {latency: 5 us}\n");
    fw_operation send = {.kind = FW_OP_SEND, .peer = 1, .bytes = 100, .blocking = true};
    fw_operation receive = {.kind = FW_OP_RECEIVE, .peer = 0, .blocking = true};
    const fw_operation *scripts[] = {SCRIPT(send, send, send), SCRIPT(receive, receive, receive)};
    const fw_rank_account *ranks = run_scripts(machine, 2, nodes, scripts);
    assert_int_equal(ranks[0].finish / NS, 300);
    assert_int_equal(ranks[1].finish / NS, 310 + 5000);
}

/* At 100 MB/s, messages of 100 B start 1,000 ns apart. */
TEST(a_sustained_bandwidth_spaces_messages_and_slows_none) {
    const fw_machine *machine = machine_of(
        CLUSTER "  host: {regimes: [{min_size: 50 B, sustained_bandwidth: 100 MB/s}]}\n");
    for (uint64_t bytes = 40; bytes <= 100; bytes += 60) {
        fw_operation send = {.kind = FW_OP_SEND, .peer = 1, .bytes = bytes, .blocking = true};
        fw_operation receive = {.kind = FW_OP_RECEIVE, .peer = 0, .blocking = true};
        const fw_operation *scripts[] = {SCRIPT(send, send, send),
                                         SCRIPT(receive, receive, receive)};
        assert_int_equal(run_scripts(machine, 2, nodes, scripts)[1].finish / NS,
                         bytes == 40 ? 3 * 40 + 10 : 2 * 1000 + 110);
    }
}

TEST(an_unexpected_message_is_copied_once_more) {
    const fw_machine *machine = machine_of(CLUSTER "  host: {unexpected_bandwidth: 100 MB/s}\n");
    const fw_operation work = {.kind = FW_OP_COMPUTE, .time = 500000};
    const fw_operation receive = {.kind = FW_OP_RECEIVE, .peer = 0};
    const fw_operation *scripts[] = {SCRIPT({.kind = FW_OP_SEND, .peer = 1, .bytes = 100},
                                            {.kind = FW_OP_SEND, .peer = 2, .bytes = 100}),
                                     SCRIPT(work, receive), SCRIPT(receive, work)};
    const fw_rank_account *accounts = run_scripts(machine, 3, nodes, scripts);
    assert_int_equal(accounts[1].finish / NS, 500 + 1000);
    assert_int_equal(accounts[2].finish / NS, 500);
}

TEST(a_wait_is_for_its_own_request) {
    const fw_operation *scripts[] = {
        SCRIPT({.kind = FW_OP_RECEIVE, .peer = 1, .request = 1},
               {.kind = FW_OP_RECEIVE, .peer = FW_ANY, .tag = 7, .request = 2},
               {.kind = FW_OP_WAIT, .request = 2}, {.kind = FW_OP_SEND, .peer = 1},
               {.kind = FW_OP_WAIT, .request = FW_ANY}),
        SCRIPT({.kind = FW_OP_RECEIVE, .peer = 0, .blocking = true},
               {.kind = FW_OP_SEND, .peer = 0}),
        SCRIPT({.kind = FW_OP_SEND, .peer = 0, .tag = 7})};
    assert_int_equal(run_scripts(machine_of(CLUSTER), 3, nodes, scripts)[0].finish / NS, 3 * 20);
}

TEST(puts_and_gets_take_nothing_from_the_other_processor) {
    const char *study = CLUSTER
        "  host: {send_overhead: 1 us, receive_overhead: 50 us, one_sided_overhead: 300 ns}\n"
        "workload: {kind: stream, window: 1, size: 1000}\n";
    assert_time(study, "--set workload.transfer=put", 300 + 1010 + 20);
    assert_time(study, "--set workload.transfer=get", 300 + 20 + 1010);
    assert_time(study, "--set workload.transfer=send", 1000 + 1010 + 50000);
}

TEST(the_ranks_of_a_node_share_its_memory) {
    const char *study = CLUSTER "  host:\n"
                                "    processors: 4\n"
                                "    send_overhead: 1 us\n"
                                "    shared_memory: {bandwidth: 10 GB/s, total_bandwidth: 20 GB/s, "
                                "latency: 7 ns, send_overhead: 50 ns}\n"
                                "workload: {kind: ping-pong, size: 1000}\n";
    assert_time(study, "--set 'workload.between=[1, 1]'", 50 + 100 + 7);
    assert_time(study, "--set 'workload.between=[1, 2]'", 1000 + 1010);
    assert_time(study, "--set workload.kind=shift --set workload.ranks=4", 50 + 4 * 50 + 7);
}

TEST(a_long_copy_holds_up_no_other_rank) {
    const fw_machine *machine = machine_of(
        CLUSTER "  host: {shared_memory: {bandwidth: 1 GB/s, total_bandwidth: 1 GB/s}}\n");
    const fw_operation *scripts[] = {
        SCRIPT({.kind = FW_OP_SEND, .peer = 0, .bytes = 5000}, {.kind = FW_OP_RECEIVE, .peer = 0}),
        SCRIPT({.kind = FW_OP_SEND, .peer = 1, .bytes = 10}, {.kind = FW_OP_RECEIVE, .peer = 1})};
    const fw_rank_account *accounts = run_scripts(machine, 2, (const uint32_t[]){0, 0}, scripts);
    assert_int_equal(accounts[0].finish, 5010 * NS);
    assert_int_equal(accounts[1].finish, 20 * NS);
}

TEST(shared_memory_follows_the_regime_of_the_size) {
    const char *study =
        CLUSTER "  host:\n"
                "    processors: 4\n"
                "    shared_memory:\n"
                "      bandwidth: 1 GB/s\n"
                "      send_overhead: 10 ns\n"
                "      receive_overhead: 20 ns\n"
                "      regimes: [{min_size: 100, send_overhead: 300 ns, bandwidth: 10 GB/s},\n"
                "                {min_size: 1000, total_bandwidth: 20 GB/s}]\n"
                "workload: {kind: shift, ranks: 4}\n";
    assert_time(study, "--set workload.size=99", 10 + 99 + 20);
    assert_time(study, "--set workload.size=100", 300 + 10 + 20);
    assert_time(study, "--set workload.size=990", 300 + 99 + 20);
    assert_time(study, "--set workload.size=1000", 300 + 4 * 50 + 20);
    assert_contains(run_study(study, "--set machine.host.shared_memory.regimes.1.min_size=100").err,
                    "rising min_size");
}

/* While both copy, each has half the time, at its own regime's rate. The short one takes 2 x 100
 * ns, which costs the long one 100 ns. */
TEST(copies_of_different_regimes_share_the_memorys_time) {
    const fw_machine *machine =
        machine_of(CLUSTER "  host: {shared_memory: {bandwidth: 1 TB/s, total_bandwidth: 1 GB/s,\n"
                           "         regimes: [{min_size: 1000, total_bandwidth: 4 GB/s}]}}\n");
    const fw_operation *scripts[] = {
        SCRIPT({.kind = FW_OP_SEND, .peer = 0, .bytes = 8000}, {.kind = FW_OP_RECEIVE, .peer = 0}),
        SCRIPT({.kind = FW_OP_SEND, .peer = 1, .bytes = 100}, {.kind = FW_OP_RECEIVE, .peer = 1})};
    const fw_rank_account *accounts = run_scripts(machine, 2, (const uint32_t[]){0, 0}, scripts);
    assert_int_equal(accounts[0].finish, (2000 + 100) * NS);
    assert_int_equal(accounts[1].finish, 200 * NS);
}

/* A node's switch has a port for each rank. Only ranks that send to the same one meet. */
TEST(a_rank_takes_in_no_more_than_its_receive_bandwidth) {
    const char *study =
        CLUSTER "  host: {processors: 4, shared_memory: {bandwidth: 1 GB/s}}\n"
                "workload: {kind: collective, operation: gather, algorithm: linear, "
                "ranks: 4, size: 1000}\n";
    const char *limit = "--set machine.host.shared_memory.receive_bandwidth=";
    assert_time(study, "", 1000);
    assert_time(study, fw_format(ARENA, "%s1GB/s", limit), 3 * 1000);
    assert_time(study, fw_format(ARENA, "%s2GB/s", limit), 3 * 500);
    assert_time(study, fw_format(ARENA, "%s1GB/s --set workload.operation=alltoall", limit),
                3 * 1000);
}

TEST(a_part_of_the_host_that_the_workload_does_not_use_gets_a_notice) {
    outcome run =
        run_study(CLUSTER "  host: {speed: 1 Gflop/s, one_sided_overhead: 1 us}\n  collectives: "
                          "{alltoall: bruck}\nworkload: comms3\nfigures: []\n",
                  "");
    assert_contains(run.err, "speed has no effect");
    assert_contains(run.err, "one_sided_overhead has no effect");
    assert_contains(run.err, "collectives.alltoall has no effect");
}

TEST(a_collective_sends_what_is_over_the_limit_in_pieces) {
    assert_time(CLUSTER
                "  host: {send_overhead: 1 us, message_limit: 400}\n"
                "workload: {kind: collective, operation: broadcast, ranks: 2, size: 1000}\n",
                "", 3 * 1000 + 1010);
}

TEST(ranks_that_wait_for_ever_are_named_with_what_they_wait_for) {
    const fw_operation *scripts[] = {
        SCRIPT({.kind = FW_OP_SEND, .peer = 1, .tag = 3, .synchronous = true}),
        SCRIPT({.kind = FW_OP_RECEIVE, .peer = 0, .tag = 4}),
        SCRIPT(fw_collective_call(FW_BROADCAST, 2, 0, 8, NULL))};
    assert_null(run_scripts(machine_of(CLUSTER), 3, nodes, scripts));
    assert_int_equal(scratch.status, FW_DEADLOCK);
    assert_contains(scratch.failure.text,
                    "rank 0 on node 3 waits for rank 1 to receive its message with tag 3");
    assert_contains(scratch.failure.text,
                    "rank 1 on node 2 waits for a message from rank 0 with tag 4");
    assert_contains(scratch.failure.text,
                    "rank 2 on node 1 waits for a message from rank 0 in broadcast");
}

TEST(a_message_that_nobody_receives_gets_a_notice) {
    const fw_operation *scripts[] = {SCRIPT({.kind = FW_OP_SEND, .peer = 1, .tag = 3}),
                                     SCRIPT({.kind = FW_OP_COMPUTE})};
    assert_non_null(run_scripts(machine_of(CLUSTER), 2, nodes, scripts));
    assert_contains(scratch.notices.items[scratch.notices.count - 1].text,
                    "1 message was never received");
}

RUN_TESTS(cmocka_unit_test(a_message_over_the_eager_limit_takes_a_handshake),
          cmocka_unit_test(only_a_rendezvous_send_waits_for_its_receive),
          cmocka_unit_test(costs_follow_the_regime_of_the_size),
          cmocka_unit_test(the_hosts_latency_delays_data_once_and_no_handshake),
          cmocka_unit_test(the_latencies_of_messages_overlap),
          cmocka_unit_test(a_sustained_bandwidth_spaces_messages_and_slows_none),
          cmocka_unit_test(an_unexpected_message_is_copied_once_more),
          cmocka_unit_test(a_wait_is_for_its_own_request),
          cmocka_unit_test(puts_and_gets_take_nothing_from_the_other_processor),
          cmocka_unit_test(the_ranks_of_a_node_share_its_memory),
          cmocka_unit_test(a_long_copy_holds_up_no_other_rank),
          cmocka_unit_test(shared_memory_follows_the_regime_of_the_size),
          cmocka_unit_test(copies_of_different_regimes_share_the_memorys_time),
          cmocka_unit_test(a_rank_takes_in_no_more_than_its_receive_bandwidth),
          cmocka_unit_test(a_part_of_the_host_that_the_workload_does_not_use_gets_a_notice),
          cmocka_unit_test(a_collective_sends_what_is_over_the_limit_in_pieces),
          cmocka_unit_test(ranks_that_wait_for_ever_are_named_with_what_they_wait_for),
          cmocka_unit_test(a_message_that_nobody_receives_gets_a_notice))
