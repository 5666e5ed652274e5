/* Sending and taking in the mail between partitions (mail.h). */
#include "model/fabric/flit/partitions/mail.h"

#include "model/base/crew.h"
#include "model/fabric/flit/credits.h"

static inline fw_mailbox *box_for(fw_fabric *fabric, const fw_link_timing *timing, fw_time time) {
    fabric->first_mail = FW_MIN(fabric->first_mail, time);
    return &fabric->outboxes[timing->far_partition];
}

void fw_mail_event(fw_fabric *fabric, const fw_link_timing *timing, fw_time time, event_kind kind,
                   uint64_t word) {
    fw_mailbox *box = box_for(fabric, timing, time);
    FW_PUSH(fabric->arena, box->events,
            (fw_mailed_event){.time = time, .word = word, .kind = kind});
}

static bool has_timetable(const fw_mailed_packet *mailed) {
    return mailed->packet.coming == COMES_BY_TIMETABLE && mailed->buffer != FW_NONE;
}

void fw_mail_packet(fw_fabric *fabric, const fw_link_timing *timing, fw_time time, uint32_t buffer,
                    uint32_t packet) {
    fw_mailbox *box = box_for(fabric, timing, time);
    FW_PUSH(fabric->arena, box->packets,
            (fw_mailed_packet){.packet = fabric->packets.items[packet],
                               .label = fabric->labels.items[packet],
                               .time = time,
                               .buffer = buffer});
    if (has_timetable(&box->packets.items[box->packets.count - 1]))
        FW_PUSH(fabric->arena, box->timetables, fabric->trains->timetables.items[packet]);
    FW_GIVE_BACK(fabric->arena, fabric->packets, packet);
}

void fw_mail_run(fw_fabric *fabric, const fw_link_timing *timing, uint32_t vc, uint32_t lane,
                 const fw_credit_run *run) {
    fw_mailbox *box = box_for(fabric, timing, run->first);
    FW_PUSH(fabric->arena, box->runs, (fw_mailed_run){.run = *run, .vc = vc, .lane = lane});
}

static void take_packets(fw_fabric *fabric, const fw_mailbox *box) {
    const fw_timetable *timetable = box->timetables.items;
    for (size_t i = 0; i < box->packets.count; i++) {
        const fw_mailed_packet *mailed = &box->packets.items[i];
        uint32_t index = new_packet(fabric);
        fabric->packets.items[index] = mailed->packet;
        fabric->labels.items[index] = mailed->label;
        if (has_timetable(mailed))
            *fw_timetable_place(fabric, index) = *timetable++;
        if (mailed->buffer == FW_NONE)
            fw_calendar_post(&fabric->calendar, mailed->time, EVENT_DELIVER, index);
        else
            fw_calendar_post(&fabric->calendar, mailed->time, EVENT_HEAD,
                             mailed->buffer | (uint64_t)index << VC_BITS);
    }
}

void fw_take_mail(fw_fabric *fabric, const fw_mailbox *box) {
    fw_fetch_shared(box->packets.items, box->packets.count * sizeof *box->packets.items);
    fw_fetch_shared(box->runs.items, box->runs.count * sizeof *box->runs.items);
    take_packets(fabric, box);
    for (size_t i = 0; i < box->events.count; i++) {
        const fw_mailed_event *event = &box->events.items[i];
        fw_calendar_post(&fabric->calendar, event->time, event->kind, event->word);
    }
    for (size_t i = 0; i < box->runs.count; i++) {
        const fw_mailed_run *mailed = &box->runs.items[i];
        if (i + AHEAD < box->runs.count) {
            __builtin_prefetch(train_lane(fabric, port_of(fabric, mailed[AHEAD].vc), 0));
            __builtin_prefetch(&fabric->vcs[mailed[AHEAD].vc]);
        }
        fw_receive_run(fabric, mailed->vc, mailed->lane, &mailed->run);
    }
}

void fw_clear_mail(fw_mailbox *box) {
    FW_CLEAR_SHARED(box->events);
    FW_CLEAR_SHARED(box->packets);
    FW_CLEAR_SHARED(box->timetables);
    FW_CLEAR_SHARED(box->runs);
}
