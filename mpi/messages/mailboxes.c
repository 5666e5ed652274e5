/* Which receive a message goes to. The simulator decides that, and says so when the receive
 * completes. But messages between two ranks do not overtake each other, so while a rank's receives
 * all name their sources, the outcome does not depend on time. It is then foreseen here, as soon as
 * both sides have been called.
 *
 * A mailbox goes *blind* at a receive from any source, at a cancel, and when a search grows long.
 * It then foresees nothing until the simulator has matched all its receives. */
#include "mpi/messages/requests.h"

#include <stdlib.h>

enum { LONGEST_SEARCH = 128 };

void fw_mpi_make_mailboxes(void) {
    uint32_t ranks = fw_job_of_ranks->start.ranks;
    fw_mpi_mailbox *all = fw_job_of_ranks->mailboxes = fw_mpi_alloc(ranks, sizeof *all);
    for (fw_mpi_mailbox *box = all; box < all + ranks; box++) {
        box->requests = (fw_mpi_handles){.noun = "request", .code = MPI_ERR_REQUEST, .first = 1};
        TAILQ_INIT(&box->messages);
        TAILQ_INIT(&box->posted);
        TAILQ_INIT(&box->arrived);
    }
}

/* A source is FW_ANY here only in a program that runs by itself, where there is one. */
static bool fits(fw_mpi_envelope receive, fw_mpi_envelope message) {
    return (receive.source == message.source || receive.source == FW_ANY) &&
           receive.context == message.context &&
           (receive.tag == message.tag || receive.tag == FW_ANY);
}

static bool can_see(fw_mpi_mailbox *box) {
    box->is_blind &= !TAILQ_EMPTY(&box->posted) || box->withdrawals;
    return !box->is_blind || fw_job_of_ranks->is_alone;
}

/* Counts a step of a search, and says whether it may go on. */
static bool may_go_on(fw_mpi_mailbox *box, int *steps) {
    box->is_blind |= ++*steps > LONGEST_SEARCH;
    return !box->is_blind || fw_job_of_ranks->is_alone;
}

static void take_out(fw_mpi_mailbox *box, fw_mpi_message *message) {
    TAILQ_REMOVE(&box->messages, message, in_mailbox);
    if (message->sender) {
        message->sender->message = NULL;
        fw_mpi_make_certain(message->sender);
    }
}

static void free_message(fw_mpi_message *message) {
    fw_job_of_ranks->bytes_held -= message->bytes;
    free(message);
}

/* The receive's hold as one that is posted becomes that of one that has arrived. */
static void match(fw_mpi_mailbox *box, fw_mpi_request *receive, fw_mpi_message *message) {
    take_out(box, message);
    TAILQ_REMOVE(&box->posted, receive, in_mailbox);
    TAILQ_INSERT_TAIL(&box->arrived, receive, in_mailbox);
    receive->is_posted = false;
    receive->message = message;
    fw_mpi_make_certain(receive);
}

void fw_mpi_post_message(fw_mpi_request *send) {
    fw_mpi_mailbox *box = &fw_job_of_ranks->mailboxes[send->destination];
    fw_mpi_message *message = send->message;
    fw_job_of_ranks->bytes_held += message->bytes;
    TAILQ_INSERT_TAIL(&box->messages, message, in_mailbox);
    int steps = 0;
    for (fw_mpi_request *receive = can_see(box) ? TAILQ_FIRST(&box->posted) : NULL;
         receive && may_go_on(box, &steps); receive = TAILQ_NEXT(receive, in_mailbox)) {
        if (fits(receive->envelope, message->envelope)) {
            match(box, receive, message);
            return;
        }
    }
}

static fw_mpi_message *first_fit(fw_mpi_mailbox *box, fw_mpi_envelope receive) {
    int steps = 0;
    for (fw_mpi_message *message = TAILQ_FIRST(&box->messages); message && may_go_on(box, &steps);
         message = TAILQ_NEXT(message, in_mailbox))
        if (fits(receive, message->envelope))
            return message;
    return NULL;
}

void fw_mpi_post_receive(fw_mpi_request *receive) {
    fw_mpi_mailbox *box = fw_mpi_own_mailbox();
    box->is_blind = !can_see(box) || receive->envelope.source == FW_ANY;
    TAILQ_INSERT_TAIL(&box->posted, receive, in_mailbox);
    receive->is_posted = true;
    receive->users++;
    fw_mpi_message *message = first_fit(box, receive->envelope);
    if (message)
        match(box, receive, message);
}

void fw_mpi_deliver(fw_mpi_request *receive) {
    fw_mpi_message *message = receive->message;
    size_t bytes = FW_MIN(message->bytes, fw_mpi_bytes(receive->buffer));
    fw_mpi_unpack(receive->buffer, message->data, bytes);
    fw_mpi_release_type(receive->buffer.type);
    receive->status = fw_mpi_message_status(message, bytes);
    receive->excess = message->bytes - bytes;
    receive->message = NULL;
    free_message(message);
}

void fw_mpi_take_news(void) {
    fw_mpi_mailbox *box = fw_mpi_own_mailbox();
    if (box->has_completion)
        fw_mpi_stop_polling();
    else if (box->has_arrival)
        fw_mpi_interrupt_polling();
    box->has_completion = box->has_arrival = false;
    for (fw_mpi_request *receive; (receive = TAILQ_FIRST(&box->arrived));) {
        TAILQ_REMOVE(&box->arrived, receive, in_mailbox);
        if (receive->buffer.type)
            fw_mpi_deliver(receive);
        fw_mpi_release_request(receive);
    }
}

void fw_mpi_take_completion(uint32_t rank, const fw_completion *transfer) {
    fw_mpi_mailbox *box = &fw_job_of_ranks->mailboxes[rank];
    if (transfer->has_only_landed) {
        FW_MPI_PUSH(fw_job_of_ranks->landed, transfer->data);
        return;
    }
    if (transfer->kind == FW_OP_PROBE) {
        box->has_arrival = true;
        box->probed = transfer->peer == FW_ANY ? box->probed : transfer->data;
        return;
    }
    if (transfer->kind == FW_OP_CANCEL) {
        box->has_cancelled = transfer->tag;
        return;
    }
    fw_mpi_request *r = fw_mpi_item(&box->requests, (MPI_Request)transfer->request);
    if (r->is_posted && transfer->peer != FW_ANY)
        match(box, r, (fw_mpi_message *)transfer->data);
    box->has_completion = true;
    fw_mpi_make_certain(r);
    fw_mpi_set_done(r, true);
    fw_mpi_release_request(r);
}

const fw_mpi_message *fw_mpi_look_for(const fw_operation *probe) {
    fw_mpi_mailbox *box = fw_mpi_own_mailbox();
    if (fw_job_of_ranks->is_alone)
        return first_fit(
            box,
            (fw_mpi_envelope){.source = FW_ANY, .tag = probe->tag, .context = probe->communicator});
    box->probed = NULL;
    fw_mpi_do(*probe);
    fw_mpi_catch_up();
    return box->probed;
}

/* Says whether the simulator has withdrawn a transfer. Meanwhile nothing may be foreseen for it. */
static bool withdraw(fw_mpi_mailbox *box, const fw_mpi_request *transfer) {
    bool sends = transfer->destination != FW_NONE;
    box->is_blind = true;
    box->withdrawals++;
    fw_mpi_do((fw_operation){.kind = FW_OP_CANCEL,
                             .peer = sends ? transfer->destination : transfer->envelope.source,
                             .tag = transfer->envelope.tag,
                             .communicator = transfer->envelope.context,
                             .request = (uint32_t)transfer->handle,
                             .data = transfer->message});
    fw_mpi_catch_up();
    box->withdrawals--;
    return fw_job_of_ranks->is_alone || fw_mpi_own_mailbox()->has_cancelled;
}

/* A transfer whose partner has been called may be foreseen to match it, and then goes on. */
void fw_mpi_cancel_transfer(fw_mpi_request *transfer) {
    bool sends = transfer->destination != FW_NONE;
    fw_mpi_mailbox *box = &fw_job_of_ranks->mailboxes[sends ? transfer->destination : fw_self.rank];
    if (!(sends ? transfer->message != NULL : transfer->is_posted) || !withdraw(box, transfer))
        return;
    transfer->status.flitwise_is_cancelled = true;
    if (sends) {
        fw_mpi_message *message = transfer->message;
        take_out(box, message);
        free_message(message);
        return;
    }
    TAILQ_REMOVE(&box->posted, transfer, in_mailbox);
    transfer->is_posted = false;
    transfer->users--;
    fw_mpi_release_type(transfer->buffer.type);
    fw_mpi_make_certain(transfer);
}
