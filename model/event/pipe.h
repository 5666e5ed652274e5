/* A delay line in front of a calendar. It keeps evenly spaced repeats of one event as a single
 * run, so that a long link needs no memory for each of the flits or credits on it. */
#ifndef FW_EVENT_PIPE_H
#define FW_EVENT_PIPE_H

#include "model/event/calendar.h"

typedef struct {
    fw_time first, period;
    uint64_t word;
    uint32_t kind, count;
} fw_pipe_run;

/* Zeroed but for its alarm, a pipe is empty. */
typedef struct {
    FW_VECTOR(fw_pipe_run) runs;
    size_t front;
    /* The event that tells the pipe's owner to call fw_pipe_release. */
    uint32_t alarm_kind;
    uint64_t alarm_word;
} fw_pipe;

/* Times must not decrease from one call to the next. */
void fw_pipe_post(fw_pipe *pipe, fw_calendar *calendar, fw_time time, uint32_t kind, uint64_t word);
/* Hands the pipe's first event to the calendar, and sets the alarm for the next. */
void fw_pipe_release(fw_pipe *pipe, fw_calendar *calendar);

#endif
