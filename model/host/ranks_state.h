/* The state of the processors, which is private to ranks.c and jumps/. */
#ifndef FW_HOST_RANKS_STATE_H
#define FW_HOST_RANKS_STATE_H

#include "model/event/agenda.h"
#include "model/host/prices.h"
#include "model/host/ranks.h"
#include "model/host/transport.h"

typedef enum { ACTIVE, SENDING, RECEIVING, IDLE, SETTLING, ENDED } fw_rank_phase;

typedef struct {
    fw_instruction instruction; /* the last one that the driver gave it */
    fw_time busy_until, alarm;
    fw_time computing_since; /* if it is idle because it computes in the background */
    uint32_t message;        /* the message that it is receiving */
    fw_rank_phase phase;
} fw_rank_state;

typedef struct {
    fw_transport transport;
    fw_rank_account *accounts;
    fw_rank_state *ranks;
    uint32_t settling, ended;
    uint32_t *first_on; /* by node: a rank plus one. NULL until it is needed. */
    fw_agenda due;      /* ranks to wake. Waking one for nothing does no harm. */
    fw_last_prices prices;
    fw_time skipped; /* how far jumps over iterations have left the clock behind */
} fw_host;

/* When something is next due outside the fabric. */
static inline fw_time fw_host_next_alarm(const fw_host *h) {
    fw_time next = fw_transport_next_alarm(&h->transport);
    return FW_MIN(next, fw_agenda_next_time(&h->due));
}

#endif
