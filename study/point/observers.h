/* What a point must observe as it runs. A view is a picture of one run, and needs a recording of
 * it. */
#ifndef FW_STUDY_POINT_OBSERVERS_H
#define FW_STUDY_POINT_OBSERVERS_H

#include "study/point/point.h"

typedef enum {
    FW_VIEW_NETWORK,
    FW_VIEW_SPACE_TIME,
    FW_VIEW_TIMELINE,
    FW_VIEW_RANKS,
    FW_NO_VIEW
} fw_view;

/* The name of each view, as its `kind` in a study's `figures`. */
extern const char *const fw_view_names[];

/* The view that an item of the resolved `figures` asks for, or FW_NO_VIEW. */
fw_view fw_view_of(const fw_tree *node);
/* Whether the point gets the view without asking for it. */
bool fw_view_is_usual(fw_arena *arena, const fw_point *point, fw_view v);

/* Whether the study asks to see the ranks' messages one by one. It needs no job yet. */
bool fw_asks_for_messages(const fw_point *point);
/* Fills in the point's `recording`, and refuses a view that the point cannot give. */
bool fw_choose_recording(fw_context *context, fw_point *point);

#endif
