/* How much work a point is, estimated before it is simulated. */
#ifndef FW_STUDY_POINT_COST_H
#define FW_STUDY_POINT_COST_H

#include "study/point/point.h"

/* Estimates of how many flits, and how many messages, will enter the network. The flits
 * are those of flit fidelity, and the messages leave out those of rounds that are skipped. */
double fw_point_flits(const fw_point *point);
double fw_point_messages(const fw_point *point);

/* Gives a notice if the point will take long, and refuses one that would take weeks. */
bool fw_point_check_cost(fw_context *context, const fw_point *point);

#endif
