/* Priorities and weights (traffic_classes.h). Fair queueing's virtual time is kept at zero, so a
 * class's finish tag is its lead over the class that was served last. */
#include "model/fabric/flit/traffic_classes.h"

enum { COST_OF_PHIT = 1 << 20 }; /* at a weight of one */

typedef struct fw_classes {
    uint32_t count;
    uint8_t of_channel[FW_MOST_VIRTUAL_CHANNELS]; /* in a router's buffer, or on a link */
    uint8_t
        of_source[FW_MOST_VIRTUAL_CHANNELS]; /* a source has a buffer for each virtual network */
    uint8_t ranks[FW_MOST_TRAFFIC_CLASSES];
    uint64_t costs[FW_MOST_TRAFFIC_CLASSES]; /* of a phit */
    uint64_t *leads;                         /* by output and class */
} fw_classes;

fw_classes *fw_classes_create(const fw_fabric *fabric) {
    uint32_t count = fw_traffic_classes(&fabric->config);
    if (count == 1)
        return NULL;
    const fw_traffic_class *given = fabric->config.router.traffic_classes.items;
    fw_classes *classes = FW_NEW(fabric->arena, fw_classes, 1);
    classes->count = count;
    classes->leads = FW_NEW(fabric->arena, uint64_t, (size_t)fabric->net.link_count * count);
    for (uint32_t channel = 0; channel < fabric->config.virtual_channels; channel++) {
        classes->of_channel[channel] = (uint8_t)(channel * count / fabric->config.virtual_channels);
        classes->of_source[channel / fabric->routed_channels] = classes->of_channel[channel];
    }
    for (uint32_t i = 0; i < count; i++) {
        classes->costs[i] = (uint64_t)(COST_OF_PHIT / given[i].weight);
        for (uint32_t other = 0; other < count; other++)
            if (given[other].priority > given[i].priority)
                classes->ranks[i]++;
    }
    return classes;
}

static uint32_t class_of(const fw_fabric *fabric, const fw_request *request) {
    const fw_classes *classes = fabric->classes;
    bool is_source = port_of(fabric, request->buffer) >= fabric->first_source;
    return (is_source ? classes->of_source
                      : classes->of_channel)[channel_of(fabric, request->buffer)];
}

static uint64_t *leads_at(const fw_fabric *fabric, uint32_t output) {
    return &fabric->classes->leads[(size_t)output * fabric->classes->count];
}

const uint64_t *fw_class_leads(const fw_fabric *fabric, uint32_t output) {
    return leads_at(fabric, output);
}

uint32_t fw_priority_rank(const fw_fabric *fabric, const fw_request *request) {
    return fabric->classes->ranks[class_of(fabric, request)];
}

/* The `pick` of an output's first lane holds the output's next class meanwhile. */
void fw_keep_next_classes(fw_fabric *fabric, const fw_indices *open) {
    fw_request *requests = fabric->requests.items;
    for (size_t i = 0; i < open->count; i++) {
        const fw_request *request = &requests[open->items[i]];
        const uint64_t *leads = leads_at(fabric, request->output);
        uint32_t own = class_of(fabric, request);
        uint32_t *best = &fabric->outputs[request->output].port.pick;
        if (*best == FW_NONE || leads[own] < leads[*best] ||
            (leads[own] == leads[*best] && own < *best))
            *best = own;
    }
    for (size_t i = 0; i < open->count; i++) {
        fw_request *request = &requests[open->items[i]];
        if (fabric->outputs[request->output].port.pick != class_of(fabric, request))
            request->level = UINT8_MAX;
    }
    for (size_t i = 0; i < open->count; i++)
        fabric->outputs[requests[open->items[i]].output].port.pick = FW_NONE;
}

void fw_charge_class(fw_fabric *fabric, const fw_request *request, uint32_t phits) {
    const fw_classes *classes = fabric->classes;
    uint64_t *leads = leads_at(fabric, request->output);
    uint32_t own = class_of(fabric, request);
    uint64_t lead = leads[own];
    for (uint32_t other = 0; other < classes->count; other++)
        if (classes->ranks[other] == classes->ranks[own])
            leads[other] -= FW_MIN(leads[other], lead);
    leads[own] = phits * classes->costs[own];
}
