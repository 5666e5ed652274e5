/* Holds the reference simulator against closed forms, and the engine against the reference.
 *
 * FLITWISE_TEST_CASES sets the number of random cases, and FLITWISE_TEST_SEED the first seed. */
#include "model/fabric/flit/state.h"
#include "tests/reference/compare.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum { NS = 1000, DEFAULT_CASES = 12000, SURVEYED_CASES = 12000, TELLING_CASES = 10 };

static void run_protected(bool (*work)(fw_context *, void *), void *argument) {
    fw_context context = {0};
    bool done = fw_protect(&context, work, argument);
    if (!done) /* cmocka's own printing cuts long messages short */
        fprintf(stderr, "%s\n", context.failure.text);
    fw_arena_free(&context.arena);
    assert_true(done);
}

/* The reference alone, on a line of five routers with a node each. */

enum { LINE_NODES = 5, MOST_LINE_MESSAGES = 2 };

typedef struct {
    fw_fabric_config config;
    fw_link_type host, local;
    fw_reference_message messages[MOST_LINE_MESSAGES];
    size_t message_count;
    /* Results: */
    fw_time injected[MOST_LINE_MESSAGES];
    fw_packet_outcome last_packet[MOST_LINE_MESSAGES];
    uint64_t flit_hops, first_link_phits, events, rounds;
} line;

static uint32_t route_along_line(const fw_net *net, fw_position position,
                                 fw_hop hops[FW_MOST_HOPS]) {
    (void)net;
    hops[0] = (fw_hop){.port = position.target > position.router ? 0 : 1,
                       .virtual_channels = fw_first_channels(position.virtual_channels)};
    return 1;
}

/* The example of docs/timing.md: P = 64, p = 4, B = 1 GB/s, w = 2 ns and r = 3 ns. */
static line documented_line(fw_switching switching) {
    static const fw_routing routing = {.route = route_along_line};
    return (line){
        .config = {.routing = &routing,
                   .switching = switching,
                   .virtual_channels = 1,
                   .router = {.delay = 2 * NS, .routing_delay = 1 * NS},
                   .flit = 8,
                   .phit = 4,
                   .payload = 64,
                   .bus_bandwidth = INFINITY},
        .host = {.link_class = FW_LINK_HOST, .phit_time = 4 * NS, .latency = 2 * NS, .buffer = 16},
        .local = {.link_class = FW_LINK_LOCAL,
                  .phit_time = 4 * NS,
                  .latency = 2 * NS,
                  .buffer = 16},
        .messages = {{.source = 0, .destination = 4, .bytes = 64}},
        .message_count = 1};
}

static bool build_line(fw_context *context, const line *l, fw_net *net) {
    if (!fw_net_init(context, net, LINE_NODES, LINE_NODES, 2))
        return false;
    for (size_t i = 0; i < net->link_types.count; i++)
        net->link_types.items[i] = i == FW_LINK_HOST ? l->host : l->local;
    for (uint32_t router = 0; router < LINE_NODES; router++)
        fw_net_attach(net, router, router);
    for (uint32_t router = 1; router < LINE_NODES; router++) {
        fw_net_connect(net, router - 1, 0, router, FW_LINK_LOCAL);
        fw_net_connect(net, router, 1, router - 1, FW_LINK_LOCAL);
    }
    return true;
}

static bool simulate_line(fw_context *context, void *argument) {
    line *l = argument;
    fw_net net = {.channels = 1};
    if (!build_line(context, l, &net))
        return false;
    fw_fabric_config config = l->config;
    config.net = &net;
    fw_outcome outcome = fw_reference_run(&context->arena, &config, l->messages, l->message_count);
    for (size_t m = 0; m < l->message_count; m++) {
        l->injected[m] = outcome.messages[m].injected;
        l->last_packet[m] = outcome.messages[m].packets[outcome.messages[m].packet_count - 1];
    }
    l->flit_hops = outcome.flit_hops;
    l->first_link_phits = outcome.link_phits[0];
    return true;
}

static fw_time arrival_on(line l) {
    run_protected(simulate_line, &l);
    return l.last_packet[0].arrived;
}

static void a_stored_and_forwarded_packet_takes_411_ns(void **state) {
    (void)state;
    assert_int_equal(arrival_on(documented_line(FW_STORE_AND_FORWARD)), 411 * NS);
}

static void a_pipelined_packet_takes_111_ns_whatever_its_flits(void **state) {
    (void)state;
    for (uint32_t flit = 4; flit <= 20; flit += 4) {
        line l = documented_line(FW_WORMHOLE);
        l.config.flit = flit;
        assert_int_equal(arrival_on(l), 111 * NS);
        l.config.switching = FW_CUT_THROUGH;
        assert_int_equal(arrival_on(l), 111 * NS);
    }
}

static void headers_and_padding_are_carried_and_counted(void **state) {
    (void)state;
    line l = documented_line(FW_WORMHOLE);
    l.config.header = 9; /* 73 bytes: 19 phits, in 10 flits */
    run_protected(simulate_line, &l);
    assert_int_equal(l.injected[0], 19 * 4 * NS);
    assert_int_equal(l.last_packet[0].arrived, (6 * (4 + 2) + 5 * 3 + 18 * 4) * NS);
    assert_int_equal(l.last_packet[0].hops, 4);
    assert_int_equal(l.first_link_phits, 19);
    assert_int_equal(l.flit_hops, 4 * 10);
}

static void an_empty_message_to_self_is_one_phit_on_two_links(void **state) {
    (void)state;
    line l = documented_line(FW_WORMHOLE);
    l.messages[0] = (fw_reference_message){.source = 2, .destination = 2, .at = 5 * NS};
    assert_int_equal(arrival_on(l), (5 + 2 * (4 + 2) + 3) * NS);
}

static void a_buffer_of_one_flit_passes_one_flit_each_credit_loop(void **state) {
    (void)state;
    line l = documented_line(FW_WORMHOLE);
    l.config.flit = 4;
    l.config.router.routing_delay = 0;
    l.config.router.credit_delay = 5 * NS;
    l.local.buffer = 1;
    /* Out and across, through the router, out again, and the credit's way back. */
    int loop = (4 + 2) + 2 + 4 + (2 + 5);
    assert_int_equal(arrival_on(l), (6 * (4 + 2) + 5 * 2 + 15 * loop) * NS);
}

static void a_slow_bus_sets_the_pace_and_overlaps_the_wire(void **state) {
    (void)state;
    line l = documented_line(FW_WORMHOLE);
    l.config.bus_bandwidth = 0.25e9;
    l.messages[0].bytes = 640;
    run_protected(simulate_line, &l);
    assert_int_equal(l.injected[0], 640 * 4 * NS);
}

/* Two packets meet at router 2. Each would arrive in 4 (4 + 2) + 3 * 3 + 60 = 93 ns alone. */
static void only_wormhole_packets_share_a_link_flit_by_flit(void **state) {
    (void)state;
    line l = documented_line(FW_CUT_THROUGH);
    l.config.virtual_channels = 2;
    l.messages[0].destination = 2;
    l.messages[1] = (fw_reference_message){.source = 4, .destination = 2, .bytes = 64};
    l.message_count = 2;
    run_protected(simulate_line, &l);
    assert_int_equal(l.last_packet[0].arrived, 93 * NS);
    assert_int_equal(l.last_packet[1].arrived, (93 + 64) * NS);
    l.config.switching = FW_WORMHOLE;
    run_protected(simulate_line, &l);
    assert_int_equal(l.last_packet[0].arrived, (93 + 64 - 8) * NS);
    assert_int_equal(l.last_packet[1].arrived, (93 + 64) * NS);
}

/* The reference alone, on one switch. A flit is a byte and takes 1 ns on every link, and there are
 * no delays. So a lone packet of n flits that is sent at t starts to cross the switch at t + 1,
 * and arrives at t + 1 + n. */

enum { SWITCH_NODES = 4, MOST_SWITCH_MESSAGES = 8 };

typedef struct {
    fw_fabric_config config;
    uint32_t buffer;
    fw_reference_message messages[MOST_SWITCH_MESSAGES];
    size_t message_count;
    /* Results, in nanoseconds: */
    fw_time injected[MOST_SWITCH_MESSAGES], arrived[MOST_SWITCH_MESSAGES];
} one_switch;

static one_switch plain_switch(fw_switching switching, uint32_t packet_flits) {
    static const fw_routing routing = {.route = route_along_line};
    return (one_switch){.config = {.routing = &routing,
                                   .switching = switching,
                                   .virtual_channels = 1,
                                   .router = {.output_buffer = FW_AUTO},
                                   .flit = 1,
                                   .phit = 1,
                                   .payload = packet_flits,
                                   .bus_bandwidth = INFINITY},
                        .buffer = 1000};
}

static void give_classes(one_switch *s, const fw_traffic_class *classes, uint32_t count) {
    s->config.router.traffic_classes = (fw_list){.items = classes, .count = count};
    s->config.virtual_channels = count;
}

static void add_message(one_switch *s, fw_reference_message message) {
    s->messages[s->message_count++] = message;
}

static bool simulate_switch(fw_context *context, void *argument) {
    one_switch *s = argument;
    fw_net net = {.channels = 1};
    if (!fw_net_init(context, &net, SWITCH_NODES, 1, 0))
        return false;
    net.link_types.items[FW_LINK_HOST] =
        (fw_link_type){.link_class = FW_LINK_HOST, .phit_time = NS, .buffer = s->buffer};
    for (uint32_t node = 0; node < SWITCH_NODES; node++)
        fw_net_attach(&net, node, 0);
    fw_fabric_config config = s->config;
    config.net = &net;
    fw_outcome outcome = fw_reference_run(&context->arena, &config, s->messages, s->message_count);
    for (size_t m = 0; m < s->message_count; m++) {
        const fw_message_outcome *message = &outcome.messages[m];
        s->injected[m] = message->injected / NS;
        s->arrived[m] = message->packets[message->packet_count - 1].arrived / NS;
    }
    return outcome.drained || fw_fail(context, FW_ERROR, "the switch does not drain");
}

static fw_time arrival_at_switch(one_switch s, size_t message) {
    run_protected(simulate_switch, &s);
    return s.arrived[message];
}

/* Nodes 0 and 1 each send `flits` to node 3, each in the class of its own number if there is one.
 */
static void add_rivals(one_switch *s, uint64_t flits) {
    for (uint32_t node = 0; node < 2; node++)
        add_message(s,
                    (fw_reference_message){.source = node,
                                           .destination = 3,
                                           .bytes = flits,
                                           .traffic_class = node % fw_traffic_classes(&s->config)});
}

/* A flit of class 1 gives it a lead just above that of three flits of class 0. So the link goes
 * 0 1 0 0 0, and then 1 0 0 0 over and over: 100 flits of class 1 come before class 0's 300th. */
static void classes_with_weights_of_3_and_1_share_a_link_so(void **state) {
    (void)state;
    static const fw_traffic_class classes[] = {{.weight = 3}, {.weight = 1}};
    one_switch s = plain_switch(FW_WORMHOLE, 300);
    give_classes(&s, classes, 2);
    add_rivals(&s, 300);
    assert_int_equal(arrival_at_switch(s, 0), 1 + 300 + 100);
    assert_int_equal(arrival_at_switch(s, 1), 1 + 600);
}

/* Node 0's packet is marked when the urgent stream's 4th tail leaves, and overdue at its 8th. */
static void a_packet_that_priority_starves_goes_at_the_second_look(void **state) {
    (void)state;
    static const fw_traffic_class classes[] = {{.weight = 1}, {.priority = 1, .weight = 1}};
    one_switch s = plain_switch(FW_CUT_THROUGH, 5);
    give_classes(&s, classes, 2);
    add_rivals(&s, 20 * 5);
    s.messages[0].bytes = 5;
    assert_int_equal(arrival_at_switch(s, 0), 1 + 20 * 5 + 5);
    s.config.router.starvation_limit = 4;
    assert_int_equal(arrival_at_switch(s, 0), 1 + 2 * 4 * 5 + 5);
}

static void hold_switch_keeps_worms_from_taking_turns(void **state) {
    (void)state;
    one_switch s = plain_switch(FW_WORMHOLE, 10);
    s.config.virtual_channels = 2;
    add_rivals(&s, 10);
    assert_int_equal(arrival_at_switch(s, 0), 1 + 19);
    s.config.router.hold_switch = true;
    assert_int_equal(arrival_at_switch(s, 0), 1 + 10);
    assert_int_equal(arrival_at_switch(s, 1), 1 + 20);
}

/* Node 1's first packet waits for node 0's. Its second is for an idle output, and is at the switch
 * at 1 + 4. */
static one_switch blocked_head_of_line(fw_switching switching) {
    one_switch s = plain_switch(switching, 20);
    add_rivals(&s, 20);
    s.messages[1].bytes = 4;
    add_message(&s, (fw_reference_message){.source = 1, .destination = 2, .bytes = 4});
    return s;
}

static void virtual_output_queues_let_a_packet_pass_a_blocked_one(void **state) {
    (void)state;
    one_switch s = blocked_head_of_line(FW_CUT_THROUGH);
    assert_int_equal(arrival_at_switch(s, 2), 1 + 20 + 4 + 4);
    s.config.router.virtual_output_queues = true;
    assert_int_equal(arrival_at_switch(s, 2), 1 + 4 + 4);
    assert_int_equal(arrival_at_switch(s, 1), 1 + 20 + 4);
}

/* The two worms cross side by side. Their ports take turns to be first on the link, so node 1's
 * four flits are its second, third, sixth and seventh. */
static void output_speedup_moves_a_blocked_worm_out_of_the_way(void **state) {
    (void)state;
    one_switch s = blocked_head_of_line(FW_WORMHOLE);
    s.config.virtual_channels = 2;
    s.config.router.output_speedup = 2;
    assert_int_equal(arrival_at_switch(s, 1), 1 + 7);
    assert_int_equal(arrival_at_switch(s, 2), 1 + 4 + 4);
    assert_int_equal(arrival_at_switch(s, 0), 1 + 20 + 4);
}

/* Node 1's worm waits at the switch until 1 + 20. If 4 + 6 flits of it fit there, all have left the
 * node by then. Otherwise its last needs the credit of its first. */
static void a_blocked_worm_fills_its_reserve_and_the_shared_buffer(void **state) {
    (void)state;
    one_switch s = plain_switch(FW_WORMHOLE, 20);
    s.buffer = 4;
    add_rivals(&s, 20);
    s.messages[1].bytes = 10;
    s.config.router.shared_buffer = 6;
    run_protected(simulate_switch, &s);
    assert_int_equal(s.injected[1], 10);
    s.config.router.shared_buffer = 5;
    run_protected(simulate_switch, &s);
    assert_int_equal(s.injected[1], 1 + 20 + 1 + 1);
}

/* The engine against the reference. */

static fw_outcome run_reference(fw_arena *arena, const fw_case *test) {
    return fw_reference_run(arena, &test->config, test->messages.items, test->messages.count);
}

static bool compare_case(fw_context *context, void *argument) {
    const uint64_t *seed = argument;
    const fw_case *test = fw_random_case(context, *seed);
    if (!test)
        return false;
    fw_outcome reference = run_reference(&context->arena, test);
    fw_outcome engine;
    if (fw_case_run_engine(context, test, &engine) &&
        fw_case_same_outcome(context, test, &reference, &engine))
        return true;
    return fw_fail(context, FW_ERROR, "%sFLITWISE_TEST_SEED=%" PRIu64 ": %s",
                   fw_case_text(&context->arena, test), *seed, context->failure.text);
}

static uint64_t setting(const char *name, uint64_t fallback) {
    const char *text = getenv(name);
    if (!text || !*text)
        return fallback;
    char *end;
    uint64_t value = strtoull(text, &end, 10);
    if (*end || *text == '-')
        fail_msg("%s must be a whole number, not \"%s\"", name, text);
    return value;
}

static void the_engine_agrees_with_the_reference_on_random_cases(void **state) {
    (void)state;
    uint64_t seed = setting("FLITWISE_TEST_SEED", 0);
    for (uint64_t left = setting("FLITWISE_TEST_CASES", DEFAULT_CASES); left > 0; left--, seed++)
        run_protected(compare_case, &seed);
}

/* The engine's events and rounds for the first message, along the line. */
static bool count_events(fw_context *context, void *argument) {
    line *l = argument;
    fw_net net = {.channels = 1};
    if (!build_line(context, l, &net))
        return false;
    fw_fabric_config config = l->config;
    config.net = &net;
    fw_fabric *fabric = fw_fabric_create(&context->arena, &config);
    fw_fabric_advance(fabric, 0);
    fw_fabric_send(fabric,
                   &(fw_outgoing){.destination = LINE_NODES - 1, .bytes = l->messages[0].bytes});
    for (fw_fabric_arbitrate(fabric); fw_fabric_next_time(fabric) != FW_NEVER;
         fw_fabric_arbitrate(fabric)) {
        fw_fabric_advance(fabric, fw_fabric_next_time(fabric));
        l->rounds++;
    }
    l->events = fw_flit_engine_events(fabric);
    return fw_fabric_check_drained(context, fabric);
}

static line line_in_lockstep(void) {
    line l = documented_line(FW_WORMHOLE);
    l.config.flit = l.config.phit;
    l.config.sends_in_lockstep = true;
    l.host.phit_time = l.local.phit_time = NS;
    return l;
}

static void events_for_each_packet_and_link_do_not_grow_with_its_flits(void **state) {
    (void)state;
    enum { PACKETS = 100, LINKS = LINE_NODES + 1, MOST_EVENTS = 8 };
    for (uint32_t flits = 16; flits <= 65536; flits *= 16)
        for (int variant = 0; variant < 5; variant++) {
            line l = variant == 4
                         ? line_in_lockstep()
                         : documented_line(variant % 2 ? FW_CUT_THROUGH : FW_STORE_AND_FORWARD);
            l.config.payload = flits * l.config.flit;
            l.host.buffer = l.local.buffer = 2 * flits;
            l.local.phit_time *= 1 + variant / 2 % 2;
            l.messages[0].bytes = (uint64_t)PACKETS * l.config.payload;
            run_protected(count_events, &l);
            assert_in_range(l.events, PACKETS * LINKS, MOST_EVENTS * PACKETS * LINKS);
        }
}

static void lockstep_skips_the_time_that_flits_spend_on_long_links(void **state) {
    (void)state;
    enum { FLITS = 16, LINKS = LINE_NODES + 1, MOST_ROUNDS = 6 };
    line l = line_in_lockstep();
    l.local.latency = 400 * NS;
    l.local.buffer = 1;
    l.messages[0].bytes = (uint64_t)FLITS * l.config.flit;
    run_protected(count_events, &l);
    assert_in_range(l.rounds, FLITS, MOST_ROUNDS * FLITS * LINKS);
}

/* What the first cases cover. Their number is fixed, so that a short comparison still passes. */

/* What a case may add to the plain router and routing. A set of them is a mask. */
enum {
    ADAPTIVE,
    ADAPTIVE_HOPS,
    ALWAYS_DETOUR,
    UGAL,
    OLDEST_FIRST,
    BY_OUTPUT,
    WAIT_FOR_TAIL_CREDIT,
    RELEASE_DELAY,
    INSTANT_SOURCE_CREDITS,
    WITH_SINK_CREDITS,
    BLIND_ALLOCATION,
    REPLY_CHANNELS,
    SOURCE_WAITS_FOR_ROOM,
    SINK_KEEPS_CHANNEL,
    VC_INPUT_FIRST,
    VC_OUTPUT_FIRST,
    SWITCH_OUTPUT_FIRST,
    INTERNAL_SPEEDUP,
    OUTPUT_BUFFER,
    INPUT_SPEEDUP,
    OUTPUT_SPEEDUP,
    WITH_SHARED_BUFFER,
    VIRTUAL_OUTPUT_QUEUES,
    SWITCH_ITERATIONS,
    WAVEFRONT,
    MAXIMUM_SIZE,
    PRIORITIES,
    WEIGHTS,
    HOLD_SWITCH,
    TRANSIT_FIRST,
    STARVATION_LIMIT,
    DETOURS_FROM_HOME,
    LOCAL_DETOURS,
    VC_ITERATIONS,
    OPTIONS
};
enum { SWITCHINGS = FW_HYBRID + 1 };

/* Makes every class like the first in priority or in weight. True if that changes any. */
static bool level_classes(fw_arena *arena, fw_router_settings *router, uint32_t option) {
    const fw_traffic_class *given = router->traffic_classes.items;
    fw_traffic_class *classes = FW_NEW(arena, fw_traffic_class, router->traffic_classes.count);
    bool changed = false;
    for (size_t c = 0; c < router->traffic_classes.count; c++) {
        classes[c] = given[c];
        if (option == PRIORITIES)
            classes[c].priority = given[0].priority;
        else
            classes[c].weight = given[0].weight;
        changed |= classes[c].priority != given[c].priority || classes[c].weight != given[c].weight;
    }
    router->traffic_classes.items = classes;
    return changed;
}

static bool clear_flag(bool *flag) {
    bool was_set = *flag;
    *flag = false;
    return was_set;
}

/* Takes an option that is a flag or a whole number out of a router. True if the router had it. */
static bool reset_key(fw_router_settings *r, uint32_t option) {
    bool *const flags[OPTIONS] = {[WAIT_FOR_TAIL_CREDIT] = &r->wait_for_tail_credit,
                                  [INSTANT_SOURCE_CREDITS] = &r->instant_source_credits,
                                  [WITH_SINK_CREDITS] = &r->sink_credits,
                                  [SINK_KEEPS_CHANNEL] = &r->sink_keeps_channel,
                                  [BLIND_ALLOCATION] = &r->blind_allocation,
                                  [SOURCE_WAITS_FOR_ROOM] = &r->source_waits_for_room,
                                  [VIRTUAL_OUTPUT_QUEUES] = &r->virtual_output_queues,
                                  [HOLD_SWITCH] = &r->hold_switch,
                                  [TRANSIT_FIRST] = &r->transit_first,
                                  [DETOURS_FROM_HOME] = &r->always_detour,
                                  [LOCAL_DETOURS] = &r->local_detours};
    const struct {
        bool is_set;
        int64_t *key, plain;
    } numbers[OPTIONS] = {
        [OLDEST_FIRST] = {r->arbitration == FW_OLDEST_FIRST, &r->arbitration, FW_ROUND_ROBIN},
        [BY_OUTPUT] = {r->arbitration == FW_ROUND_ROBIN_BY_OUTPUT, &r->arbitration, FW_ROUND_ROBIN},
        [RELEASE_DELAY] = {r->release_delay > 0, &r->release_delay, 0},
        [VC_INPUT_FIRST] = {r->vc_allocator == FW_VC_INPUT_FIRST, &r->vc_allocator, FW_VC_QUEUE},
        [VC_OUTPUT_FIRST] = {r->vc_allocator == FW_VC_OUTPUT_FIRST, &r->vc_allocator, FW_VC_QUEUE},
        [SWITCH_OUTPUT_FIRST] = {r->switch_allocator == FW_SWITCH_OUTPUT_FIRST,
                                 &r->switch_allocator, FW_SWITCH_INPUT_FIRST},
        [WAVEFRONT] = {r->switch_allocator == FW_SWITCH_WAVEFRONT, &r->switch_allocator,
                       FW_SWITCH_INPUT_FIRST},
        [MAXIMUM_SIZE] = {r->switch_allocator == FW_SWITCH_MAXIMUM_SIZE, &r->switch_allocator,
                          FW_SWITCH_WAVEFRONT},
        [OUTPUT_BUFFER] = {r->output_buffer != FW_AUTO, &r->output_buffer, FW_AUTO},
        [INPUT_SPEEDUP] = {r->input_speedup > 1, &r->input_speedup, 1},
        [OUTPUT_SPEEDUP] = {r->output_speedup > 1, &r->output_speedup, 1},
        [WITH_SHARED_BUFFER] = {r->shared_buffer > 0, &r->shared_buffer, 0},
        [SWITCH_ITERATIONS] = {r->switch_iterations > 1, &r->switch_iterations, 1},
        [STARVATION_LIMIT] = {r->starvation_limit > 0, &r->starvation_limit, FW_AUTO},
        [VC_ITERATIONS] = {r->vc_iterations > 1, &r->vc_iterations, 1}};
    if (flags[option])
        return clear_flag(flags[option]);
    if (numbers[option].is_set)
        *numbers[option].key = numbers[option].plain;
    return numbers[option].is_set;
}

/* Takes an option out of a configuration. True if the configuration had it. */
static bool take_out(fw_arena *arena, fw_fabric_config *config, uint32_t option) {
    const fw_fabric_config given = *config;
    fw_routing *routing = FW_NEW(arena, fw_routing, 1);
    *routing = *given.routing;
    config->routing = routing;
    switch (option) {
    case ADAPTIVE:
        return clear_flag(&routing->adaptive);
    case ADAPTIVE_HOPS: /* the hops stay adaptive; all that goes is the first serving of the queues
                         */
        return clear_flag(&routing->has_escape);
    case ALWAYS_DETOUR:
    case UGAL:
        routing->detour = FW_NO_DETOUR;
        routing->progressive = false;
        return option == UGAL ? fw_is_ugal(given.routing)
                              : given.routing->detour == FW_ALWAYS_DETOUR;
    case REPLY_CHANNELS:
        config->virtual_channels = fw_routed_channels(&given) * fw_traffic_classes(&given);
        return clear_flag(&config->router.reply_channels);
    case INTERNAL_SPEEDUP:
        config->router.internal_speedup = 1;
        return given.router.internal_speedup > 1;
    case PRIORITIES:
    case WEIGHTS:
        return level_classes(arena, &config->router, option);
    default:
        return reset_key(&config->router, option);
    }
}

enum { FLIT_BY_FLIT, IN_LOCKSTEP, ONLY_TRAINS, SOME_TRAINS, METHODS };

/* How the engine runs a case that drains. */
static size_t method_of(fw_context *context, const fw_case *test) {
    fw_outcome outcome;
    assert_true(fw_case_run_engine(context, test, &outcome));
    uint64_t crossings = 0;
    for (size_t m = 0; m < test->messages.count; m++)
        for (uint32_t p = 0; p < outcome.messages[m].packet_count; p++)
            crossings += outcome.messages[m].packets[p].hops + 2;
    if (outcome.trains)
        return outcome.trains == crossings ? ONLY_TRAINS : SOME_TRAINS;
    return test->config.sends_in_lockstep ? IN_LOCKSTEP : FLIT_BY_FLIT;
}

typedef struct {
    uint64_t seed;
    uint32_t drained_by[METHODS];
    uint32_t drained_with[FW_CASE_FEATURES];
    struct {
        uint32_t count;
        uint64_t options[SURVEYED_CASES];
    } drained[SWITCHINGS];
    /* Cases that end otherwise without the option: */
    uint32_t changed_by[SWITCHINGS][OPTIONS], changed_in_lockstep_by[OPTIONS];
    uint32_t deadlocks[SWITCHINGS];
} coverage;

/* Returns the case's set of options. */
static uint64_t survey_options(fw_context *context, coverage *s, const fw_case *test,
                               const fw_outcome *outcome) {
    uint64_t set = 0;
    for (uint32_t option = 0; option < OPTIONS; option++) {
        fw_fabric_config config = test->config;
        if (!take_out(&context->arena, &config, option))
            continue;
        set |= 1ULL << option;
        uint32_t *changed = &s->changed_by[config.switching][option];
        uint32_t *in_lockstep = &s->changed_in_lockstep_by[option];
        if (*(config.sends_in_lockstep ? in_lockstep : changed) >= TELLING_CASES)
            continue;
        fw_outcome without =
            fw_reference_run(&context->arena, &config, test->messages.items, test->messages.count);
        if (!fw_case_same_outcome(context, test, outcome, &without)) {
            *changed += 1;
            *in_lockstep += config.sends_in_lockstep;
        }
    }
    return set;
}

static bool survey_case(fw_context *context, void *argument) {
    coverage *s = argument;
    const fw_case *test = fw_random_case(context, s->seed);
    if (!test)
        return false;
    fw_switching switching = test->config.switching;
    fw_outcome outcome = run_reference(&context->arena, test);
    if (!outcome.drained) {
        s->deadlocks[switching]++;
        return true;
    }
    for (size_t feature = 0; feature < FW_CASE_FEATURES; feature++)
        s->drained_with[feature] += test->has[feature];
    s->drained_by[method_of(context, test)]++;
    s->drained[switching].options[s->drained[switching].count++] =
        survey_options(context, s, test, &outcome);
    return true;
}

/* The options from `first` to `last`. */
static uint64_t options_between(uint32_t first, uint32_t last) {
    return (2ULL << last) - (1ULL << first);
}

/* A routing has at most one of adaptive hops and the two kinds of detour, and a router one
 * arbitration and one switch allocator. */
static bool can_combine(uint64_t set) {
    return __builtin_popcountll(set & options_between(ADAPTIVE_HOPS, UGAL)) <= 1 &&
           __builtin_popcountll(set & options_between(OLDEST_FIRST, BY_OUTPUT)) <= 1 &&
           __builtin_popcountll(set & options_between(VC_INPUT_FIRST, VC_OUTPUT_FIRST)) <= 1 &&
           __builtin_popcountll(
               set & (1ULL << SWITCH_OUTPUT_FIRST | options_between(WAVEFRONT, MAXIMUM_SIZE))) <= 1;
}

/* Asserts that a case drained that has just `set` of the options in `among`, if one can. */
static void assert_covered(const coverage *s, size_t switching, uint64_t set, uint64_t among) {
    for (uint32_t c = 0; c < s->drained[switching].count; c++)
        if ((s->drained[switching].options[c] & among) == set)
            return;
    if (can_combine(set))
        fail_msg("no case with switching %zu and options %#" PRIx64 " of %#" PRIx64 " drains",
                 switching, set, among);
}

/* Every mix within each group; every pair; and each option from INPUT_SPEEDUP on without the rest
 * of those. */
static void assert_mixes_are_covered(const coverage *s, size_t switching) {
    const uint64_t groups[] = {options_between(ADAPTIVE, WAIT_FOR_TAIL_CREDIT),
                               options_between(WAIT_FOR_TAIL_CREDIT, BLIND_ALLOCATION),
                               options_between(INPUT_SPEEDUP, VIRTUAL_OUTPUT_QUEUES)};
    for (size_t g = 0; g < FW_COUNT_OF(groups); g++) {
        assert_covered(s, switching, 0, groups[g]);
        for (uint64_t set = groups[g]; set; set = (set - 1) & groups[g])
            assert_covered(s, switching, set, groups[g]);
    }
    for (uint32_t a = 0; a < OPTIONS; a++)
        for (uint32_t b = 0; b < a; b++)
            assert_covered(s, switching, 1ULL << a | 1ULL << b, 1ULL << a | 1ULL << b);
    for (uint32_t option = INPUT_SPEEDUP; option < OPTIONS; option++)
        assert_covered(s, switching, 1ULL << option, options_between(INPUT_SPEEDUP, OPTIONS - 1));
}

static void assert_options_matter(const coverage *s, size_t switching) {
    bool has_worms = switching == FW_WORMHOLE || switching == FW_HYBRID;
    for (uint32_t option = 0; option < OPTIONS; option++)
        if (option == HOLD_SWITCH && !has_worms)
            assert_int_equal(s->changed_by[switching][option], 0);
        else if (s->changed_by[switching][option] < TELLING_CASES)
            fail_msg("option %u changes only %u cases with switching %zu", option,
                     s->changed_by[switching][option], switching);
}

static void the_random_cases_have_every_feature_and_a_few_deadlock(void **state) {
    (void)state;
#ifdef FW_SANITIZED
    skip(); /* it surveys the cases, and runs no code that comparing them does not */
#endif
    static coverage s; /* too large for the stack */
    for (s.seed = 0; s.seed < SURVEYED_CASES; s.seed++)
        run_protected(survey_case, &s);
    for (size_t feature = 0; feature < FW_CASE_FEATURES; feature++)
        if (s.drained_with[feature] < SURVEYED_CASES / 20)
            fail_msg("only %u cases with feature %zu drain", s.drained_with[feature], feature);
    for (size_t method = 0; method < METHODS; method++)
        if (s.drained_by[method] < SURVEYED_CASES / 40)
            fail_msg("only %u cases drain by method %zu", s.drained_by[method], method);
    for (size_t switching = 0; switching < SWITCHINGS; switching++) {
        assert_in_range(s.deadlocks[switching], 1, SURVEYED_CASES / 10);
        assert_mixes_are_covered(&s, switching);
        assert_options_matter(&s, switching);
    }
    for (uint32_t option = STARVATION_LIMIT; option <= VC_ITERATIONS; option++)
        assert_int_equal(s.changed_in_lockstep_by[option], TELLING_CASES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stored_and_forwarded_packet_takes_411_ns),
        cmocka_unit_test(a_pipelined_packet_takes_111_ns_whatever_its_flits),
        cmocka_unit_test(headers_and_padding_are_carried_and_counted),
        cmocka_unit_test(an_empty_message_to_self_is_one_phit_on_two_links),
        cmocka_unit_test(a_buffer_of_one_flit_passes_one_flit_each_credit_loop),
        cmocka_unit_test(a_slow_bus_sets_the_pace_and_overlaps_the_wire),
        cmocka_unit_test(only_wormhole_packets_share_a_link_flit_by_flit),
        cmocka_unit_test(classes_with_weights_of_3_and_1_share_a_link_so),
        cmocka_unit_test(a_packet_that_priority_starves_goes_at_the_second_look),
        cmocka_unit_test(hold_switch_keeps_worms_from_taking_turns),
        cmocka_unit_test(virtual_output_queues_let_a_packet_pass_a_blocked_one),
        cmocka_unit_test(output_speedup_moves_a_blocked_worm_out_of_the_way),
        cmocka_unit_test(a_blocked_worm_fills_its_reserve_and_the_shared_buffer),
        cmocka_unit_test(the_random_cases_have_every_feature_and_a_few_deadlock),
        cmocka_unit_test(events_for_each_packet_and_link_do_not_grow_with_its_flits),
        cmocka_unit_test(lockstep_skips_the_time_that_flits_spend_on_long_links),
        cmocka_unit_test(the_engine_agrees_with_the_reference_on_random_cases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
