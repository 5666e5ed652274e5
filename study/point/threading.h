/* How a point that has ranks uses its threads. */
#ifndef FW_STUDY_POINT_THREADING_H
#define FW_STUDY_POINT_THREADING_H

#include "model/fabric/partitions.h"
#include "study/point/point.h"

fw_threading fw_program_threading(const fw_point *point);

#endif
