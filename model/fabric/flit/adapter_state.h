/* The records of the fabric's endpoints (adapter.h). */
#ifndef FW_FABRIC_FLIT_ADAPTER_STATE_H
#define FW_FABRIC_FLIT_ADAPTER_STATE_H

#include "model/fabric/flit/state.h"

typedef struct {
    uint64_t token, unsent_bytes;
    fw_time created;
    uint32_t destination;
    uint32_t serial;       /* its number among its source's messages */
    uint32_t packets, cut; /* in all, and made so far; both modulo 2^32 */
    uint32_t next;         /* the message behind it in its list */
} fw_message;

typedef struct {
    uint32_t first, last; /* `first` is FW_NONE if the list is empty */
} fw_message_list;

/* The masks have a bit for each of the adapter's host channels. */
typedef struct {
    uint64_t sending;                /* those that are sending a packet */
    uint64_t holding;                /* those with a message that has more packets to be cut */
    fw_message_list control, others; /* messages that have not started */
} fw_outbox;

/* What a host channel is sending in one virtual network. */
typedef struct {
    uint64_t token;        /* of the leaving packet's message */
    uint32_t payload;      /* of the leaving packet */
    fw_message_list turns; /* the messages that it is cutting into packets; the first is next */
    uint32_t messages;     /* those, and one whose last packet is leaving */
    bool ends_message;     /* the leaving packet is the last of its message */
} fw_sender;

typedef struct fw_adapters {
    uint32_t networks;
    fw_outbox *outboxes; /* by node and virtual network */
    fw_sender *senders;  /* by source and virtual network */
    uint32_t *serials;   /* by node: the number of its next message */
    FW_POOL(fw_message) messages;
    fw_map awaited; /* by source and serial: how many packets of a message are still to arrive */
} fw_adapters;

#endif
