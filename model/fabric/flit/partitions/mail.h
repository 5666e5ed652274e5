/* What crosses a link from one partition to another. It waits in a mailbox until the window ends,
 * and holds no pointer, so it could as well go between computers. */
#ifndef FW_FABRIC_FLIT_MAIL_H
#define FW_FABRIC_FLIT_MAIL_H

#include "model/fabric/flit/train.h"

typedef struct {
    fw_time time;
    uint64_t word;
    event_kind kind;
} fw_mailed_event;

/* A head for a buffer or, if that is FW_NONE, a packet for its node. */
typedef struct {
    fw_packet packet;
    fw_packet_label label;
    fw_time time;
    uint32_t buffer;
} fw_mailed_packet;

typedef struct {
    fw_credit_run run;
    uint32_t vc, lane;
} fw_mailed_run;

typedef struct fw_mailbox {
    _Alignas(64) FW_VECTOR(fw_mailed_event) events;
    FW_VECTOR(fw_mailed_packet) packets;
    FW_VECTOR(fw_timetable) timetables; /* of the heads that come by one, in order */
    FW_VECTOR(fw_mailed_run) runs;
} fw_mailbox;

/* These send over a link that has the given timing. A packet's record leaves this partition. */
void fw_mail_event(fw_fabric *fabric, const fw_link_timing *timing, fw_time time, event_kind kind,
                   uint64_t word);
void fw_mail_packet(fw_fabric *fabric, const fw_link_timing *timing, fw_time time, uint32_t buffer,
                    uint32_t packet);
void fw_mail_run(fw_fabric *fabric, const fw_link_timing *timing, uint32_t vc, uint32_t lane,
                 const fw_credit_run *run);
/* The receiver of a mailbox reads it once, and its sender empties it before it is used again. */
void fw_take_mail(fw_fabric *fabric, const fw_mailbox *box);
void fw_clear_mail(fw_mailbox *box);

#endif
