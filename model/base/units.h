/* Quantities as people write them: "2.5 us", "400 Gb/s", "8 flits". */
#ifndef FW_BASE_UNITS_H
#define FW_BASE_UNITS_H

#include "model/base/context.h"
#include "model/base/types.h"

typedef enum {
    FW_PLAIN,
    FW_PICOSECONDS,
    FW_CYCLES,
    FW_BYTES,
    FW_FLITS,
    FW_BYTES_PER_SECOND,
    FW_HERTZ,
    FW_FLOPS_PER_SECOND,
    FW_WATTS,
} fw_unit;

typedef struct {
    double value;
    fw_unit unit;
} fw_quantity;

/* Returns NULL, or what is wrong with `text` as a phrase that can follow it. */
const char *fw_quantity_parse(const char *text, fw_quantity *quantity);
/* Text that fw_quantity_parse reads back. */
const char *fw_quantity_text(fw_arena *arena, fw_quantity quantity);
/* For messages: the largest unit that fits, and four digits. */
const char *fw_time_text(fw_arena *arena, fw_time time);
const char *fw_rate_text(fw_arena *arena, double bytes_per_second);

/* The whole time nearest to one that is not negative, or FW_END_OF_TIME if that is sooner. */
static inline fw_time fw_round_time(double picoseconds) {
    if (!(picoseconds < (double)FW_END_OF_TIME))
        return FW_END_OF_TIME;
    fw_time whole = (fw_time)picoseconds;
    return whole + (picoseconds - (double)whole >= 0.5);
}

/* How long `bytes` take; zero at an infinite rate. */
static inline fw_time fw_transfer_time(double bytes, double bytes_per_second) {
    return fw_round_time(bytes * FW_SECOND / bytes_per_second);
}

/* Fails if a run's clock has passed FW_END_OF_TIME. */
bool fw_check_clock(fw_context *context, fw_time now);

#endif
