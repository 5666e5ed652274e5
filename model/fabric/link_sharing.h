/* What lets several fabrics of the flit engine take turns on the same links. Their owner is told of
 * all that starts across a link, and may make a link or a bus busy for longer. */
#ifndef FW_FABRIC_LINK_SHARING_H
#define FW_FABRIC_LINK_SHARING_H

#include "model/fabric/fabric.h"

/* A flit, or a whole packet, that has won a link. */
typedef struct {
    uint32_t link, phits;
    bool ends_message;   /* it is the end of its message's last packet */
    fw_time start, time; /* when it starts, and how much of the link's time it needs */
    uint64_t token;
} fw_link_use;

typedef void fw_link_watcher(void *state, const fw_link_use *use);

/* The watcher is told of the links that are true in `links`, or of all if that is NULL. A NULL
 * watcher stops the watching. A fabric that runs in lockstep cannot be watched. */
void fw_watch_links(fw_fabric *fabric, fw_link_watcher *watcher, void *state, const bool *links);
/* When a link, or a node's bus, will have carried all that has won it. A time that is still to come
 * may be made later. There is a bus only if its bandwidth is finite. */
fw_time *fw_link_free_at(fw_fabric *fabric, uint32_t link);
fw_time *fw_bus_free_at(fw_fabric *fabric, uint32_t node);
/* The queues of a router that want one of its links to another. */
uint32_t fw_queues_for(const fw_fabric *fabric, uint32_t link);
/* The flits that wait for a link, and those that wait in the buffers at its far end. */
int64_t fw_flits_before(const fw_fabric *fabric, uint32_t link);
int64_t fw_flits_beyond(const fw_fabric *fabric, uint32_t link);
/* Makes a message that has begun to leave end with its next packet. Returns the bytes that it then
 * lacks, which may be none. */
uint64_t fw_recall_bytes(fw_fabric *fabric, uint32_t source, uint64_t token);

#endif
