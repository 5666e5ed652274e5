/* Requests, and the mailboxes in which messages meet receives.
 *
 * A request is *done* when the simulator says so, and tests go by that. It is *certain* as soon as
 * the library can tell how it will end, and a wait goes by that, so that the rank can run ahead.
 * The simulator and other ranks change a rank's requests between its turns, so they are on the
 * heap. */
#ifndef FW_MPI_REQUESTS_H
#define FW_MPI_REQUESTS_H

#include "mpi/communicators/communicators.h"
#include "mpi/datatypes/datatypes.h"

#include <sys/queue.h>

typedef struct {
    uint32_t source, tag, context; /* a receive's first two may be FW_ANY */
} fw_mpi_envelope;

typedef struct fw_mpi_message {
    TAILQ_ENTRY(fw_mpi_message) in_mailbox;
    fw_mpi_envelope envelope;
    int source;                    /* in the communicator */
    struct fw_mpi_request *sender; /* NULL once that has gone */
    size_t bytes;
    _Alignas(max_align_t) char data[];
} fw_mpi_message;

/* What a kind of request does besides its transfers. Any may be NULL. */
typedef struct {
    void (*start)(struct fw_mpi_request *request);   /* only a persistent one has this */
    void (*finish)(struct fw_mpi_request *request);  /* when the program learns that it is done */
    void (*release)(struct fw_mpi_request *request); /* when the program lets go of it */
    void (*cancel)(struct fw_mpi_request *request);
} fw_mpi_request_kind;

/* A request is one operation of the simulator, whose number is its handle; or it is made of parts,
 * and is done when they are. */
typedef struct fw_mpi_request {
    MPI_Request handle;
    uint32_t owner;
    unsigned users; /* such as its maker, the simulator and the list `arrived` */
    bool is_held;   /* the program has its handle */
    bool is_active; /* false only for a persistent one that has not been started */
    bool is_certain, is_done, is_awaited, is_listed, is_blocking;
    MPI_Status status;
    const char *call;
    MPI_Comm comm; /* whose handler gets its error */
    fw_mpi_envelope envelope;
    uint32_t destination;    /* of a send, and otherwise FW_NONE */
    fw_mpi_message *message; /* a send's until it is matched; a receive's until it is unpacked */
    bool is_posted;          /* it is a receive that no message is known to match */
    fw_mpi_buffer buffer;    /* of a receive; it has no type until the program has given it */
    size_t excess;           /* the bytes of its message that did not fit */
    struct fw_mpi_request *whole, *first_part, *last_part, *next_part;
    uint32_t open_parts;
    const fw_mpi_request_kind *kind; /* may be NULL */
    void *state;
    int index; /* where it was last seen in an array */
    LIST_ENTRY(fw_mpi_request) among_done;
    TAILQ_ENTRY(fw_mpi_request) in_mailbox;
} fw_mpi_request;

typedef struct fw_mpi_mailbox {
    fw_mpi_handles requests;
    LIST_HEAD(, fw_mpi_request) done; /* those that the program holds, and has yet to collect */
    uint32_t uncertain;               /* of those that the rank waits for */
    TAILQ_HEAD(, fw_mpi_message) messages; /* unmatched, as they were sent */
    TAILQ_HEAD(, fw_mpi_request) posted;   /* unmatched receives, in order */
    TAILQ_HEAD(, fw_mpi_request) arrived;  /* matched receives, to be unpacked in the rank's turn */
    bool is_blind;                         /* see mailboxes.c */
    uint32_t withdrawals;                  /* sends to it that are being cancelled */
    /* The simulator's news since the rank's last turn, and its answers to probes and cancels. */
    bool has_completion, has_arrival, has_cancelled;
    const fw_mpi_message *probed;
} fw_mpi_mailbox;

static inline fw_mpi_mailbox *fw_mpi_own_mailbox(void) {
    return &fw_job_of_ranks->mailboxes[fw_self.rank];
}

/* requests.c */
/* A request without parts, which is done, and which the caller holds. */
fw_mpi_request *fw_mpi_new_request(const fw_mpi_request_kind *kind, void *state);
/* A request for an operation, which is yet to be given to the simulator with its `handle`. */
fw_mpi_request *fw_mpi_open_request(void);
/* One for an operation that blocks, and so has no completion: it is over when the rank catches up.
 */
fw_mpi_request *fw_mpi_blocking_request(void);
/* The whole takes the caller's hold on the part. */
void fw_mpi_add_part(fw_mpi_request *whole, fw_mpi_request *part);
void fw_mpi_set_done(fw_mpi_request *request, bool is_done);
void fw_mpi_make_certain(fw_mpi_request *request);
void fw_mpi_release_request(fw_mpi_request *request);
fw_mpi_request *fw_mpi_request_of(MPI_Request handle) __attribute__((returns_nonnull));
/* Gives the request to the program or, if `handle` is NULL, waits for it and ends it. */
void fw_mpi_hand_out(fw_mpi_request *request, MPI_Request *handle);
/* The three steps of a wait: each request is named, all are waited for, and each is collected. */
void fw_mpi_name_awaited(fw_mpi_request *request);
void fw_mpi_await_named(void);
/* Ends a request that is certain, or makes a persistent one inactive. Returns whether it has gone.
 * A message that was truncated is noted in `*failure`, if that is not already. */
typedef struct {
    int code, source;
    size_t room, bytes;
    const char *call;
    MPI_Comm comm;
} fw_mpi_failure;
bool fw_mpi_collect(fw_mpi_request *request, MPI_Status *status, fw_mpi_failure *failure);
/* Fails the call if there has been a failure: with its own code, or MPI_ERR_IN_STATUS. */
void fw_mpi_raise(const fw_mpi_failure *failure, bool is_in_status);
/* All three steps, for a request that the program does not hold. */
void fw_mpi_wait(fw_mpi_request *request, MPI_Status *status);
/* A request's status is that of its first part, if it has no kind that finishes it. */
MPI_Status fw_mpi_status_of(fw_mpi_request *request);

/* mailboxes.c */
void fw_mpi_make_mailboxes(void);
void fw_mpi_post_message(fw_mpi_request *send);
void fw_mpi_post_receive(fw_mpi_request *receive);
/* Takes a completion from the simulator. It runs between turns. */
void fw_mpi_take_completion(uint32_t rank, const fw_completion *transfer);
/* Acts on what has come for this rank: unpacks messages, and stops its polling. */
void fw_mpi_take_news(void);
void fw_mpi_deliver(fw_mpi_request *receive);
/* The message that a receive would take now, or NULL. */
const fw_mpi_message *fw_mpi_look_for(const fw_operation *probe);
void fw_mpi_cancel_transfer(fw_mpi_request *transfer);

/* messages.c */
typedef enum { FW_STANDARD, FW_SYNCHRONOUS, FW_BUFFERED, FW_READY, FW_RECEIVING } fw_mpi_mode;

/* A send or a receive. The library's own messages have a context apart from the program's. */
typedef struct {
    fw_mpi_mode mode;
    fw_mpi_buffer buffer;
    int peer, tag;
    const fw_mpi_comm *comm;
    bool is_internal;
} fw_mpi_transfer;

fw_mpi_request *fw_mpi_start_transfer(fw_mpi_transfer transfer);
/* A receive's or a probe's operation, without its request. */
fw_operation fw_mpi_listening(fw_operation_kind kind, fw_mpi_transfer transfer);

/* statuses.c */
extern const MPI_Status fw_mpi_empty_status, fw_mpi_status_of_nobody;
MPI_Status fw_mpi_message_status(const fw_mpi_message *message, size_t bytes);
size_t fw_mpi_status_bytes(const MPI_Status *status);
/* Sets all of a status, which may be ignored, but its MPI_ERROR. */
void fw_mpi_give_status(MPI_Status *to, MPI_Status from);

#endif
