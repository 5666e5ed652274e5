/* Running partitions side by side, a window at a time (windows.h). */
#include "model/fabric/flit/partitions/windows.h"

static void take_all_mail(fw_partitioned *whole, fw_mailbox *boxes, uint32_t number) {
    uint32_t count = whole->cut->count;
    for (uint32_t sender = 0; sender < count; sender++)
        fw_take_mail(whole->partitions[number], &boxes[sender * count + number]);
}

static void take_outboxes(fw_partitioned *whole, uint32_t number) {
    fw_fabric *fabric = whole->partitions[number];
    fabric->outboxes = &whole->written[number * whole->cut->count];
    fabric->first_mail = FW_NEVER;
    for (uint32_t receiver = 0; receiver < whole->cut->count; receiver++)
        fw_clear_mail(&fabric->outboxes[receiver]);
}

/* A partition's first job is to make itself, so that its memory is near its core. */
static void run_partition(void *state, uint32_t number) {
    fw_partitioned *whole = state;
    fw_fabric *fabric = whole->partitions[number];
    if (!fabric) {
        whole->partitions[number] = fw_flit_create_partition(fw_crew_arena(whole->crew, number),
                                                             &whole->config, whole->cut, number);
        return;
    }
    take_outboxes(whole, number);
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
    whole->config = *config;
    for (uint32_t number = 1; number < count; number++)
        fw_crew_start(whole->crew, number);
    whole->partitions[0] = fw_flit_create_partition(arena, config, whole->cut, 0);
    fw_crew_finish(whole->crew);
}

void fw_open_window(fw_partitioned *whole, fw_time start, fw_time until) {
    assert(!whole->is_open);
    uint32_t count = whole->cut->count;
    fw_mailbox *full = whole->written;
    whole->written = whole->read;
    whole->read = full;
    whole->end = FW_MIN(until, start + whole->cut->lookahead);
    whole->is_open = true;
    for (uint32_t number = 1; number < count; number++)
        fw_crew_start(whole->crew, number);
    take_outboxes(whole, 0);
}

void fw_close_window(fw_partitioned *whole) {
    if (!whole->is_open)
        return;
    whole->is_open = false;
    fw_crew_finish(whole->crew);
    take_all_mail(whole, whole->written, 0);
    uint64_t most = 0;
    for (uint32_t number = 0; number < whole->cut->count; number++) {
        uint64_t events = whole->partitions[number]->events;
        most = FW_MAX(most, events - whole->events[number]);
        whole->events[number] = events;
    }
    whole->critical_events += most;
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

double fw_partition_balance(const fw_fabric *fabric) {
    const fw_partitioned *whole = (const fw_partitioned *)fabric;
    double all = 0;
    for (uint32_t number = 0; number < whole->cut->count; number++)
        all += (double)whole->events[number];
    return all / (double)whole->critical_events;
}
