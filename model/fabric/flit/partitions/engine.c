/* A fabric in partitions as a fw_engine. The driver's rounds are those of the first partition. When
 * one falls beyond the window, the next window starts with it. */
#include "model/fabric/flit/partitions/windows.h"

#define EACH_PARTITION(own, whole)                      \
    for (fw_fabric *const *(own) = (whole)->partitions; \
         (own) < (whole)->partitions + (whole)->cut->count; (own)++)

/* Even a question may have to wait for the other threads, though it changes nothing that is
 * simulated. */
static fw_partitioned *closed(const fw_fabric *fabric) {
    fw_partitioned *whole = (fw_partitioned *)fabric;
    fw_close_window(whole);
    return whole;
}

/* The driver's last round must be when the last partition has come to rest. A driver that is split
 * has made that round in its share there, and would never make one in the first partition. */
static fw_time next_time(const fw_fabric *fabric) {
    const fw_partitioned *whole = (const fw_partitioned *)fabric;
    fw_time next = fw_fabric_next_time(whole->partitions[0]);
    if (next < whole->end)
        return next;
    whole = closed(fabric);
    fw_time latest = 0;
    EACH_PARTITION (own, whole) {
        fw_time due = fw_fabric_next_time(*own);
        next = FW_MIN(next, FW_MIN(due, (*own)->first_mail));
        latest = FW_MAX(latest, (*own)->now);
    }
    bool owes_round = !whole->splits_driver && latest > whole->partitions[0]->now;
    return next == FW_NEVER && owes_round ? latest : next;
}

static fw_time coast(fw_fabric *fabric, fw_time until) {
    fw_partitioned *whole = (fw_partitioned *)fabric;
    fw_time next = fw_fabric_coast(whole->partitions[0], FW_MIN(until, whole->end));
    return next < whole->end ? next : next_time(fabric);
}

static fw_reports *advance(fw_fabric *fabric, fw_time now) {
    fw_partitioned *whole = (fw_partitioned *)fabric;
    if (now >= whole->end)
        fw_open_window(closed(fabric), now, FW_NEVER);
    return fw_fabric_advance(whole->partitions[0], now);
}

static void send(fw_fabric *fabric, const fw_outgoing *message) {
    assert(!fw_splits_driver(fabric));
    fw_fabric_send(fw_partition(fabric, 0), message);
}

static void arbitrate(fw_fabric *fabric) {
    fw_fabric_arbitrate(fw_partition(fabric, 0));
}

static bool check_drained(fw_context *context, const fw_fabric *fabric) {
    const fw_partitioned *whole = closed(fabric);
    EACH_PARTITION (own, whole)
        if (FW_IN_USE((*own)->packets))
            return fw_fail(context, FW_DEADLOCK, "the network deadlocked");
    EACH_PARTITION (own, whole)
        if (!fw_fabric_check_drained(context, *own))
            return false;
    return true;
}

static uint64_t link_phits(const fw_fabric *fabric, uint32_t link) {
    const fw_partitioned *whole = closed(fabric);
    const fw_net *net = &whole->partitions[0]->net;
    if (net->links[link].type == FW_NONE)
        return 0;
    return fw_fabric_link_phits(whole->partitions[fw_partition_sending(whole->cut, net, link)],
                                link);
}

static fw_time busy_until(const fw_fabric *fabric) {
    const fw_partitioned *whole = closed(fabric);
    fw_time latest = 0;
    EACH_PARTITION (own, whole) {
        fw_time until = fw_fabric_busy_until(*own);
        latest = FW_MAX(latest, until);
    }
    return latest;
}

static uint64_t flit_hops(const fw_fabric *fabric) {
    const fw_partitioned *whole = closed(fabric);
    uint64_t sum = 0;
    EACH_PARTITION (own, whole)
        sum += fw_fabric_flit_hops(*own);
    return sum;
}

static void count_to(fw_fabric *fabric, fw_time time) {
    const fw_partitioned *whole = closed(fabric);
    EACH_PARTITION (own, whole)
        fw_fabric_count_to(*own, time);
}

/* It is made only by the function below, and never observed. */
static const fw_engine engine = {.next_time = next_time,
                                 .advance = advance,
                                 .coast = coast,
                                 .send = send,
                                 .arbitrate = arbitrate,
                                 .check_drained = check_drained,
                                 .link_phits = link_phits,
                                 .busy_until = busy_until,
                                 .flit_hops = flit_hops,
                                 .count_to = count_to};

fw_fabric *fw_fabric_create_on_threads(fw_arena *arena, const fw_fabric_config *config,
                                       fw_threading threading) {
    const fw_cut *cut = fw_cut_fabric(arena, config, threading);
    if (!cut)
        return fw_fabric_create(arena, config);
    fw_partitioned *whole = FW_NEW(arena, fw_partitioned, 1);
    *whole =
        (fw_partitioned){.engine = &engine, .cut = cut, .splits_driver = threading.splits_driver};
    fw_make_partitions(whole, arena, config);
    return (fw_fabric *)whole;
}

uint32_t fw_partition_count(const fw_fabric *fabric) {
    return fw_engine_of(fabric) == &engine ? ((const fw_partitioned *)fabric)->cut->count : 1;
}

bool fw_splits_driver(const fw_fabric *fabric) {
    return fw_partition_count(fabric) > 1 && ((const fw_partitioned *)fabric)->splits_driver;
}

uint32_t fw_partition_of_node(const fw_fabric *fabric, uint32_t node) {
    return ((const fw_partitioned *)fabric)->cut->of_node[node];
}

fw_fabric *fw_partition(fw_fabric *fabric, uint32_t number) {
    return ((fw_partitioned *)fabric)->partitions[number];
}

fw_arena *fw_partition_arena(fw_fabric *fabric, uint32_t number) {
    return fw_partition(fabric, number)->arena;
}
