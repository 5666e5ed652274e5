/* One fabric on several threads. Its routers are dealt to *partitions*, each a flit engine with its
 * own memory, and they meet only through the messages that cross links. None of those takes effect
 * sooner than the *lookahead*, so all partitions can simulate a *window* of that length at once,
 * and then exchange their mail: the conservative method of Nicol, "The cost of conservative
 * synchronization in parallel discrete event simulations". Every packet arrives when it would on
 * one thread.
 *
 * A driver can use such a fabric in two ways. If it keeps all the nodes, they are in the first
 * partition, which runs on the driver's thread, and the fabric is like any other, except that its
 * counters are exact only when it is at rest, and that it does not explain a deadlock. A driver
 * that can be split gives each partition's nodes their own share of it, and runs those by windows.
 */
#ifndef FW_FABRIC_PARTITIONS_H
#define FW_FABRIC_PARTITIONS_H

#include "model/fabric/fabric.h"

enum { FW_MOST_PARTITIONS = 64 };

typedef struct {
    uint32_t threads; /* the most to use */
    bool splits_driver;
    /* How many packets or, for worms, flits are expected to leave the nodes in a picosecond. Each
     * thread must have enough to do in a window. */
    double rate;
    double driver_cost; /* if it is not split: its work for each packet, in crossings of a link */
} fw_threading;

/* A guess at the `rate` of so many nodes that send all the time, into a network that takes half. */
double fw_busy_rate(const fw_fabric_config *config, uint32_t nodes);
/* A fabric on as many threads as it can use. That may be one, and it is then fw_fabric_create's. */
fw_fabric *fw_fabric_create_on_threads(fw_arena *arena, const fw_fabric_config *config,
                                       fw_threading threading);
/* One if the fabric is whole. */
uint32_t fw_partition_count(const fw_fabric *fabric);
/* For one that is not whole: all the events so far, over those of each window's busiest partition.
 * No speed-up can be higher. */
double fw_partition_balance(const fw_fabric *fabric);

/* The rest is for a driver that is split, on a fabric that is. */

bool fw_splits_driver(const fw_fabric *fabric);
uint32_t fw_partition_of_node(const fw_fabric *fabric, uint32_t node);
/* A partition is a fabric that serves its own nodes. Its share of the driver uses its arena. */
fw_fabric *fw_partition(fw_fabric *fabric, uint32_t number);
fw_arena *fw_partition_arena(fw_fabric *fabric, uint32_t number);

/* Makes all of a partition's rounds that are due before `end`. */
typedef void fw_window_driver(void *state, uint32_t partition, fw_time end);
/* Runs one window in all partitions. It starts at `start`, before which nothing is due, and ends at
 * `until` or sooner. */
void fw_run_window(fw_fabric *fabric, fw_time start, fw_time until, fw_window_driver *drive,
                   void *state);

#endif
