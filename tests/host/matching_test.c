/* MPI's matching rules. A message is known by its size. */
#include "model/host/matching.h"
#include "tests/support/check.h"

enum { RECEIVER = 0, NOTHING = 0 };

static fw_matching matching;

static uint32_t send(uint32_t source, uint32_t tag, uint32_t communicator, uint64_t bytes) {
    uint32_t envelope = fw_matching_wrap(
        &matching, source, &(fw_operation){FW_OP_SEND, RECEIVER, tag, communicator, {bytes}});
    fw_matching_send(&matching, envelope);
    return envelope;
}

static void deliver(uint32_t source, uint32_t tag, uint64_t bytes) {
    fw_matching_arrive(&matching, send(source, tag, 0, bytes));
}

static uint64_t taken(void) {
    if (matching.matched.first == FW_NONE)
        return NOTHING;
    uint32_t index = fw_envelopes_take(&matching, &matching.matched);
    FW_GIVE_BACK(ARENA, matching.envelopes, index);
    return matching.envelopes.items[index].bytes;
}

static uint64_t receive(uint32_t source, uint32_t tag, uint32_t communicator) {
    fw_matching_post(&matching, RECEIVER,
                     &(fw_operation){FW_OP_RECEIVE, source, tag, communicator});
    return taken();
}

TEST(a_receive_takes_the_earliest_message_that_fits) {
    fw_matching_init(&matching, ARENA, 3);
    deliver(2, 7, 10);
    deliver(1, 8, 20);
    deliver(1, 7, 30);
    deliver(2, 8, 40);
    assert_int_equal(receive(1, 7, 0), 30);
    assert_int_equal(receive(FW_ANY, 8, 0), 20);
    assert_int_equal(receive(2, FW_ANY, 0), 10);
    assert_int_equal(receive(FW_ANY, FW_ANY, 0), 40);
    assert_int_equal(matching.pair_of.count + FW_IN_USE(matching.pairs), 0);
    assert_int_equal(FW_IN_USE(matching.envelopes), 0);
}

TEST(a_message_goes_to_the_earliest_receive_that_fits) {
    fw_matching_init(&matching, ARENA, 3);
    receive(FW_ANY, 7, 0);
    receive(1, 7, 0);
    deliver(1, 7, 10);
    deliver(2, 7, 20);
    assert_int_equal(taken(), 10);
    assert_int_equal(taken(), NOTHING);

    receive(FW_ANY, 9, 0);
    receive(1, FW_ANY, 0);
    receive(FW_ANY, 8, 0);
    deliver(1, 8, 30);
    deliver(2, 8, 40);
    assert_int_equal(taken(), 30);
    assert_int_equal(taken(), 40);
}

TEST(messages_between_two_ranks_do_not_overtake) {
    fw_matching_init(&matching, ARENA, 3);
    uint32_t first = send(1, 0, 0, 10);
    fw_matching_arrive(&matching, send(1, 0, 0, 20));
    assert_int_equal(receive(1, 0, 0), NOTHING);
    fw_matching_arrive(&matching, first);
    assert_int_equal(taken(), 10);
    assert_int_equal(receive(1, 0, 0), 20);
}

TEST(communicators_keep_their_messages_apart) {
    fw_matching_init(&matching, ARENA, 3);
    fw_matching_arrive(&matching, send(1, 0, 5, 10));
    assert_int_equal(receive(FW_ANY, FW_ANY, 0), NOTHING);
    assert_int_equal(receive(1, 0, 5), 10);
}

RUN_TESTS(cmocka_unit_test(a_receive_takes_the_earliest_message_that_fits),
          cmocka_unit_test(a_message_goes_to_the_earliest_receive_that_fits),
          cmocka_unit_test(messages_between_two_ranks_do_not_overtake),
          cmocka_unit_test(communicators_keep_their_messages_apart))
