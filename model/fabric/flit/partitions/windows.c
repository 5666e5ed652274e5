/* Running partitions side by side, a window at a time (windows.h). */
#include "model/fabric/flit/partitions/windows.h"

static void take_all_mail(fw_partitioned *whole, fw_mailbox *boxes, uint32_t number) {
    uint32_t count = whole->cut->count;
    for (uint32_t sender = 0; sender < count; sender++)
        fw_take_mail(whole->partitions[number], &boxes[sender * count + number]);
}

static void run_partition(void *state, uint32_t number) {
    fw_partitioned *whole = state;
    fw_fabric *fabric = whole->partitions[number];
    take_all_mail(whole, whole->read, number);
    if (whole->drive) {
        whole->drive(whole->state, number, whole->end);
        return;
    }
    for (fw_time now; (now = fw_fabric_coast(fabric, whole->end)) < whole->end;
         fw_fabric_arbitrate(fabric))
        fw_fabric_advance(fabric, now);
}

void fw_make_partitions(fw_partitioned *whole, fw_arena *arena, const fw_fabric_config *config) {
    size_t count = whole->cut->count;
    whole->crew = fw_crew_create(arena, whole->cut->count, run_partition, whole);
    whole->written = fw_alloc_lines(arena, count * count, sizeof(fw_mailbox));
    whole->read = fw_alloc_lines(arena, count * count, sizeof(fw_mailbox));
    for (uint32_t number = 0; number < count; number++)
        whole->partitions[number] = fw_flit_create_partition(
            number ? fw_crew_arena(whole->crew, number) : arena, config, whole->cut, number);
}

void fw_open_window(fw_partitioned *whole, fw_time start, fw_time until) {
    assert(!whole->is_open);
    uint32_t count = whole->cut->count;
    fw_mailbox *full = whole->written;
    whole->written = whole->read;
    whole->read = full;
    whole->end = FW_MIN(until, start + whole->cut->lookahead);
    whole->is_open = true;
    for (uint32_t number = 0; number < count; number++) {
        whole->partitions[number]->outboxes = &whole->written[number * count];
        whole->partitions[number]->first_mail = FW_NEVER;
        if (number)
            fw_crew_start(whole->crew, number);
    }
}

void fw_close_window(fw_partitioned *whole) {
    if (!whole->is_open)
        return;
    whole->is_open = false;
    fw_crew_finish(whole->crew);
    take_all_mail(whole, whole->written, 0);
}

void fw_run_window(fw_fabric *fabric, fw_time start, fw_time until, fw_window_driver *drive,
                   void *state) {
    fw_partitioned *whole = (fw_partitioned *)fabric;
    whole->drive = drive;
    whole->state = state;
    fw_open_window(whole, start, until);
    drive(state, 0, whole->end);
    fw_close_window(whole);
    whole->drive = NULL;
}
