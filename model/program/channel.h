/* A stream of bytes, both ways, between the simulator and a program's process.
 *
 * The two share one buffer, and take turns to hold it. A side hands it over when it has filled it,
 * or needs to read. The other side spins for a moment and then sleeps on a socket, which serves
 * only to wake it, and to tell it that its partner has gone. */
#ifndef FW_PROGRAM_CHANNEL_H
#define FW_PROGRAM_CHANNEL_H

#include "model/base/arena.h"
#include "model/base/types.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

enum { FW_CHANNEL_BYTES = 256 << 10, FW_SIMULATOR_SIDE = 0, FW_PROCESS_SIDE = 1 };

typedef struct {
    char bytes[FW_CHANNEL_BYTES];
    _Atomic uint32_t holder, size;
    _Atomic bool sleeps[2];
    char gap[64]; /* keeps what follows out of the cache line on which the other side spins */
    /* Whose turn the process is running, how many it has begun, and the MPI call that the rank last
     * waited in. These explain a process that hangs or is killed. */
    _Atomic uint32_t rank, turns;
    char call[32];
} fw_channel_memory;

/* One side's end. The simulator's starts as holding the buffer. */
typedef struct fw_channel {
    fw_channel_memory *memory;
    uint32_t side;
    int socket;
    int (*clock)(clockid_t clock, struct timespec *now);
    /* Sleeps until the socket has a byte, and takes it. False if the partner will not answer. */
    bool (*sleep)(struct fw_channel *self);
    bool holds, is_writing;
    size_t at, end; /* in the buffer */
    uint32_t backoff, sleeps_left;
} fw_channel;

static inline int64_t fw_channel_nanoseconds(const fw_channel *c) {
    struct timespec now;
    c->clock(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline bool fw_channel_has_come(const fw_channel *c) {
    return c->memory->holder == c->side;
}

/* A short turn takes less time than waking a core does. Spinning is wasted on long ones, and while
 * the partner has no core, so after each failure it is skipped for twice as many waits. */
static inline bool fw_channel_spin(fw_channel *c) {
    enum { SPIN_NS = 30000, LOOKS_A_READING = 64, LONGEST_BACKOFF = 1024 };
    if (c->sleeps_left) {
        c->sleeps_left--;
        return false;
    }
    /* If it has come at once, the partner may have run on this very core, which shows nothing. */
    if (fw_channel_has_come(c))
        return true;
    int64_t end = fw_channel_nanoseconds(c) + SPIN_NS;
    for (uint32_t looks = 1; !fw_channel_has_come(c); looks++) {
        if (looks % LOOKS_A_READING == 0 && fw_channel_nanoseconds(c) > end) {
            c->sleeps_left = c->backoff;
            c->backoff = FW_MIN(2 * c->backoff + 1, LONGEST_BACKOFF);
            return false;
        }
    }
    c->backoff = c->backoff * 7 / 8;
    return true;
}

static inline void fw_channel_hand_over(fw_channel *c) {
    if (!c->holds)
        return;
    c->memory->size = c->is_writing ? (uint32_t)c->at : 0;
    c->holds = c->is_writing = false;
    c->at = c->end = 0;
    c->memory->holder = !c->side;
    if (atomic_exchange(&c->memory->sleeps[!c->side], false))
        send(c->socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Hands the buffer over and waits for it to come back. */
static inline bool fw_channel_exchange(fw_channel *c) {
    fw_channel_hand_over(c);
    for (bool answers = !fw_channel_spin(c); answers;) {
        c->memory->sleeps[c->side] = true;
        answers = !fw_channel_has_come(c) && c->sleep(c);
        c->memory->sleeps[c->side] = false;
    }
    c->holds = fw_channel_has_come(c);
    size_t size = c->memory->size;
    c->end = c->holds ? FW_MIN(size, FW_CHANNEL_BYTES) : 0;
    return c->holds;
}

/* Writing and reading return false once the partner has gone. A side writes only after it has read
 * all that was sent to it. */
static inline bool fw_channel_write(fw_channel *c, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        if ((!c->holds || (c->is_writing && c->at == FW_CHANNEL_BYTES)) && !fw_channel_exchange(c))
            return false;
        c->at = c->is_writing ? c->at : 0;
        c->is_writing = true;
        size_t part = FW_MIN(size - done, FW_CHANNEL_BYTES - c->at);
        memcpy(c->memory->bytes + c->at, (const char *)bytes + done, part);
        c->at += part;
        done += part;
    }
    return true;
}

static inline bool fw_channel_read(fw_channel *c, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        if ((c->is_writing || c->at == c->end) && !fw_channel_exchange(c))
            return false;
        size_t part = FW_MIN(size - done, c->end - c->at);
        memcpy((char *)bytes + done, c->memory->bytes + c->at, part);
        c->at += part;
        done += part;
    }
    return true;
}

#endif
