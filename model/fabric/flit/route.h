/* Route computation, for the allocators. */
#ifndef FW_FABRIC_FLIT_ROUTE_H
#define FW_FABRIC_FLIT_ROUTE_H

#include "model/fabric/flit/state.h"

typedef struct {
    uint32_t output;  /* for a node with several links, the first */
    bool is_adaptive; /* the packet's `allowed` are adaptive VCs that are available now */
} fw_route_choice;

/* Routes a head in a buffer, and sets the VCs that it may take. */
STAGE fw_route_choice fw_route(fw_fabric *fabric, uint32_t buffer, fw_packet *packet);

#endif
