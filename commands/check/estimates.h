/* The estimated costs of a study's points. A few points are probed, and each of the others is
 * scaled from the probed point that is most like it, by their counted work. */
#ifndef FW_COMMANDS_CHECK_ESTIMATES_H
#define FW_COMMANDS_CHECK_ESTIMATES_H

#include "study/run/validation.h"

/* What is known of a point's cost before it is probed. Times are in seconds. */
typedef struct {
    double preparation; /* measured */
    double setting_up;  /* counted: to create the fabric and report on it */
    bool may_be_probed;
} fw_prior_cost;

fw_prior_cost fw_prior_cost_of(const fw_point *point, double preparation);

/* Replaces the counted estimates in `table`, which describes each point, by measured ones. `priors`
 * has an item for each point too. Returns how many points it has probed. */
size_t fw_measure_costs(fw_arena *arena, const fw_validation *validation,
                        const fw_prior_cost *priors, fw_table *table);

#endif
