/* A fabric in partitions (model/fabric/partitions.h), and the running of its windows. */
#ifndef FW_FABRIC_FLIT_WINDOWS_H
#define FW_FABRIC_FLIT_WINDOWS_H

#include "model/base/crew.h"
#include "model/fabric/flit/partitions/cut.h"
#include "model/fabric/flit/partitions/mail.h"

typedef struct {
    const fw_engine *engine;
    fw_fabric_config config;
    const fw_cut *cut;
    bool splits_driver;
    fw_fabric *partitions[FW_MOST_PARTITIONS];
    fw_crew
        *crew; /* its first member is idle, as the first partition runs on the driver's thread */
    /* By sender and receiver. One set is written in a window, while the other is read. */
    fw_mailbox *written, *read;
    fw_time end; /* of the latest window */
    /* The events that each partition had handled when the last window ended, and the sum over the
     * windows of the most that any handled. */
    uint64_t events[FW_MOST_PARTITIONS], critical_events;
    bool is_open;            /* other threads may still be running it */
    fw_window_driver *drive; /* NULL if only the first partition has a driver */
    void *state;
} fw_partitioned;

void fw_make_partitions(fw_partitioned *whole, fw_arena *arena, const fw_fabric_config *config);
/* Starts a window in all partitions but the first, which the caller runs. The last must be closed.
 */
void fw_open_window(fw_partitioned *whole, fw_time start, fw_time until);
/* Waits for the other partitions, and gives the first its mail. */
void fw_close_window(fw_partitioned *whole);

#endif
