/* Small random networks, routings and messages, made to provoke ties, stalls and deadlocks. */
#ifndef FW_TESTS_REFERENCE_RANDOM_CASE_H
#define FW_TESTS_REFERENCE_RANDOM_CASE_H

#include "tests/reference/reference.h"

/* What a case may have, so that a test can tell whether its cases leave something out. */
typedef enum {
    FW_CASE_WORMHOLE,
    FW_CASE_CUT_THROUGH,
    FW_CASE_STORE_AND_FORWARD,
    FW_CASE_FITS_SOME_BUFFERS,
    FW_CASE_ONE_VIRTUAL_CHANNEL,
    FW_CASE_FIVE_VIRTUAL_CHANNELS,
    FW_CASE_THREE_HOST_CHANNELS,
    FW_CASE_INTERLEAVED_CHANNELS,
    FW_CASE_SINGLE_SWITCH,
    FW_CASE_SHARED_ROUTER,
    FW_CASE_ROUTE_CHOICE,
    FW_CASE_NARROW_MASK,
    FW_CASE_STRAYING,
    FW_CASE_ROUTES_BY_NODE,
    FW_CASE_HASHED_FLOWS,
    FW_CASE_GROUPS_OF_ONE,
    FW_CASE_GROUPS_OF_TWO,
    FW_CASE_GROUPS_OF_THREE,
    FW_CASE_ONE_FLIT_BUFFER,
    FW_CASE_MIXED_LINK_TYPES,
    FW_CASE_UNLIMITED_LINK,
    FW_CASE_VERY_LONG_LINK,
    FW_CASE_NO_DELAYS,
    FW_CASE_FINITE_BUS,
    FW_CASE_INFINITE_BUS,
    FW_CASE_ADAPTERS_ON_A_BUS,
    FW_CASE_SPLIT_FLITS,
    FW_CASE_HEADER,
    FW_CASE_SHORT_LAST_FLIT,
    FW_CASE_EMPTY_MESSAGE,
    FW_CASE_MESSAGE_TO_SELF,
    FW_CASE_MANY_PACKETS,
    FW_CASE_SIMULTANEOUS_MESSAGES,
    FW_CASE_OLDER_SENT_LATER,
    FW_CASE_TIED_AGES,
    FW_CASE_NO_EXTRAS, /* none of the keys of random_extras.c */
    FW_CASE_FEATURES
} fw_case_feature;

typedef struct {
    fw_net net;
    fw_fabric_config config;
    FW_VECTOR(fw_reference_message) messages; /* sorted by `at` */
    bool has[FW_CASE_FEATURES];
} fw_case;

/* The same seed gives the same case. It lives in the context's arena. NULL on failure. */
const fw_case *fw_random_case(fw_context *context, uint64_t seed);
/* The configuration, the links and the messages, one to a line. */
const char *fw_case_text(fw_arena *arena, const fw_case *test);

#endif
