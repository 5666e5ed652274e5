/* Traffic classes at the crossbar: strict priorities, and among the classes of one priority the
 * start-time fair queueing of Goyal, Vin and Cheng. */
#ifndef FW_FABRIC_FLIT_TRAFFIC_CLASSES_H
#define FW_FABRIC_FLIT_TRAFFIC_CLASSES_H

#include "model/fabric/flit/state.h"

/* NULL if there is only one class. */
struct fw_classes *fw_classes_create(const fw_fabric *fabric);
/* How many classes have a higher priority than a request's. */
uint32_t fw_priority_rank(const fw_fabric *fabric, const fw_request *request);
/* Of some requests of one priority, puts beyond every level those whose class is not next at their
 * output. */
void fw_keep_next_classes(fw_fabric *fabric, const fw_indices *open);
/* Charges a request's class for the phits that it sends. */
void fw_charge_class(fw_fabric *fabric, const fw_request *request, uint32_t phits);
/* By class: how far each is ahead of its share of an output. */
const uint64_t *fw_class_leads(const fw_fabric *fabric, uint32_t output);

#endif
