/* The fabric's endpoints. An endpoint queues messages, has each of its host channels cut one
 * message into packets, one packet at a time, and counts the packets that arrive. A message's
 * record stays at its source; all that the destination needs travels in the packets. */
#ifndef FW_FABRIC_FLIT_ADAPTER_H
#define FW_FABRIC_FLIT_ADAPTER_H

#include "model/fabric/flit/state.h"

STAGE struct fw_adapters *fw_adapters_create(const fw_fabric *fabric);
/* Called when the tail of the packet in a source's queue has left. */
STAGE void fw_source_tail_left(fw_fabric *fabric, uint32_t queue);
/* The payload bytes of the packet in a source's queue. */
STAGE uint32_t fw_source_payload(const fw_fabric *fabric, uint32_t queue);
STAGE void fw_packet_arrived(fw_fabric *fabric, uint32_t index);
/* As fw_recall_bytes. */
STAGE uint64_t fw_shorten_message(fw_fabric *fabric, uint32_t source, uint64_t token);

#endif
