/* Sending and receiving. A message is copied when its send is called. */
#include "mpi/messages/requests.h"

#include <stdlib.h>

static struct {
    void *start;
    int size;
} attached;

static uint32_t context_of(fw_mpi_transfer t) {
    return t.comm->shared->context + t.is_internal;
}

static void check_send(fw_mpi_transfer t) {
    FW_MPI_REQUIRE(t.tag >= 0, MPI_ERR_TAG, "the tag %d is negative", t.tag);
    if (t.peer == MPI_PROC_NULL)
        return;
    fw_mpi_peer(t.comm, t.peer, "destination");
    fw_mpi_placed(t.buffer);
}

static fw_mpi_request *start_send(fw_mpi_transfer t) {
    const fw_ipc_start *machine = &fw_job_of_ranks->start;
    uint32_t peer = fw_mpi_peer(t.comm, t.peer, "destination");
    size_t bytes = fw_mpi_bytes(fw_mpi_placed(t.buffer));
    FW_MPI_REQUIRE(bytes <= machine->message_limit, FW_MPI_FATAL,
                   "a message of %zu B is over this machine's limit of %llu B; send less, or set "
                   "machine.host.split_messages",
                   bytes, (unsigned long long)machine->message_limit);
    fw_mpi_message *message = malloc(sizeof *message + bytes);
    FW_MPI_REQUIRE(message, FW_MPI_FATAL, "there is no memory for a message of %zu B", bytes);
    fw_mpi_request *r = fw_mpi_open_request();
    r->envelope =
        (fw_mpi_envelope){.source = fw_self.rank, .tag = (uint32_t)t.tag, .context = context_of(t)};
    r->destination = peer;
    r->message = message;
    *message = (fw_mpi_message){
        .envelope = r->envelope, .source = (int)t.comm->rank, .sender = r, .bytes = bytes};
    fw_mpi_pack(t.buffer, message->data);
    fw_mpi_do((fw_operation){.kind = FW_OP_SEND,
                             .peer = peer,
                             .tag = (uint32_t)t.tag,
                             .communicator = context_of(t),
                             .bytes = bytes,
                             .request = (uint32_t)r->handle,
                             .synchronous = t.mode == FW_SYNCHRONOUS,
                             .data = message});
    if (t.mode == FW_BUFFERED || (t.mode != FW_SYNCHRONOUS && (int64_t)bytes <= machine->sure_send))
        fw_mpi_make_certain(r);
    if (t.mode == FW_BUFFERED)
        fw_mpi_set_done(r, true);
    fw_mpi_post_message(r);
    return r;
}

fw_operation fw_mpi_listening(fw_operation_kind kind, fw_mpi_transfer t) {
    FW_MPI_REQUIRE(t.tag >= 0 || t.tag == MPI_ANY_TAG, MPI_ERR_TAG, "the tag %d is negative",
                   t.tag);
    return (fw_operation){.kind = kind,
                          .peer = t.peer == MPI_ANY_SOURCE ? FW_ANY
                                                           : fw_mpi_peer(t.comm, t.peer, "source"),
                          .tag = t.tag == MPI_ANY_TAG ? FW_ANY : (uint32_t)t.tag,
                          .communicator = context_of(t)};
}

/* A matched probe's receive has no buffer yet. */
static fw_mpi_request *start_receive(fw_mpi_transfer t) {
    fw_operation receive = fw_mpi_listening(FW_OP_RECEIVE, t);
    if (t.buffer.type)
        fw_mpi_hold_type(fw_mpi_placed(t.buffer).type);
    fw_mpi_request *r = fw_mpi_open_request();
    r->envelope = (fw_mpi_envelope){
        .source = receive.peer, .tag = receive.tag, .context = receive.communicator};
    r->buffer = t.buffer;
    receive.request = (uint32_t)r->handle;
    fw_mpi_do(receive);
    fw_mpi_post_receive(r);
    return r;
}

fw_mpi_request *fw_mpi_start_transfer(fw_mpi_transfer t) {
    if (t.mode == FW_SYNCHRONOUS || t.mode == FW_READY)
        fw_mpi_need(FW_MPI_SYNCHRONOUS);
    if (t.mode != FW_RECEIVING)
        check_send(t);
    if (t.peer != MPI_PROC_NULL)
        return t.mode == FW_RECEIVING ? start_receive(t) : start_send(t);
    fw_mpi_request *r = fw_mpi_new_request(NULL, NULL);
    r->status = fw_mpi_status_of_nobody;
    return r;
}

static fw_mpi_transfer transfer_of(fw_mpi_mode mode, const void *data, int count, MPI_Datatype type,
                                   int peer, int tag, MPI_Comm comm) {
    const fw_mpi_comm *c = fw_mpi_comm_of(comm);
    return (fw_mpi_transfer){.mode = mode,
                             .buffer = fw_mpi_buffer_of(data, count, type),
                             .peer = peer,
                             .tag = tag,
                             .comm = c};
}

static void start(fw_mpi_transfer t, MPI_Request *request) {
    if (request)
        fw_mpi_need(FW_MPI_NON_BLOCKING);
    fw_mpi_hand_out(fw_mpi_start_transfer(t), request);
}

/* What a persistent request does each time. Its communicator's handle may be freed first. */
typedef struct {
    fw_mpi_transfer transfer;
    fw_mpi_comm comm;
} persistent;

static void start_again(fw_mpi_request *r) {
    fw_mpi_request *part = fw_mpi_start_transfer(((const persistent *)r->state)->transfer);
    part->comm = r->comm;
    fw_mpi_add_part(r, part);
}

static void release_persistent(fw_mpi_request *r) {
    fw_mpi_release_type(((persistent *)r->state)->transfer.buffer.type);
    free(r->state);
}

static void persist(fw_mpi_transfer t, MPI_Request *request) {
    static const fw_mpi_request_kind kind = {.start = start_again, .release = release_persistent};
    fw_mpi_need(FW_MPI_NON_BLOCKING);
    persistent *kept = fw_mpi_copy(&(persistent){.transfer = t, .comm = *t.comm}, 1, sizeof *kept);
    kept->transfer.comm = &kept->comm;
    fw_mpi_hold_type(t.buffer.type);
    fw_mpi_request *r = fw_mpi_new_request(&kind, kept);
    r->is_active = false;
    fw_mpi_hand_out(r, request);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it takes a type and a name */
#define TRANSFERS(immediate, lasting, mode, pointer, peer)                                 \
    void fw_MPI_##immediate(pointer data, int count, MPI_Datatype type, int peer, int tag, \
                            MPI_Comm comm, MPI_Request *request) {                         \
        start(transfer_of(mode, data, count, type, peer, tag, comm), request);             \
    }                                                                                      \
    void fw_MPI_##lasting(pointer data, int count, MPI_Datatype type, int peer, int tag,   \
                          MPI_Comm comm, MPI_Request *request) {                           \
        persist(transfer_of(mode, data, count, type, peer, tag, comm), request);           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

TRANSFERS(Isend, Send_init, FW_STANDARD, const void *, to)
TRANSFERS(Issend, Ssend_init, FW_SYNCHRONOUS, const void *, to)
TRANSFERS(Ibsend, Bsend_init, FW_BUFFERED, const void *, to)
TRANSFERS(Irsend, Rsend_init, FW_READY, const void *, to)
TRANSFERS(Irecv, Recv_init, FW_RECEIVING, void *, from)

void fw_MPI_Recv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                 MPI_Status *status) {
    fw_mpi_wait(
        fw_mpi_start_transfer(transfer_of(FW_RECEIVING, data, count, type, from, tag, comm)),
        status);
}

/* Nothing is unpacked before the next wait or test, so the two may share their buffer. A bad send
 * must fail before the receive is posted. */
static fw_mpi_request *exchange(fw_mpi_transfer out, fw_mpi_transfer in) {
    check_send(out);
    fw_mpi_request *both = fw_mpi_new_request(NULL, NULL);
    fw_mpi_add_part(both, fw_mpi_start_transfer(in));
    fw_mpi_add_part(both, fw_mpi_start_transfer(out));
    return both;
}

void fw_MPI_Sendrecv(const void *out, int out_count, MPI_Datatype out_type, int to, int out_tag,
                     void *in, int in_count, MPI_Datatype in_type, int from, int in_tag,
                     MPI_Comm comm, MPI_Status *status) {
    fw_mpi_wait(exchange(transfer_of(FW_STANDARD, out, out_count, out_type, to, out_tag, comm),
                         transfer_of(FW_RECEIVING, in, in_count, in_type, from, in_tag, comm)),
                status);
}

void fw_MPI_Isendrecv(const void *out, int out_count, MPI_Datatype out_type, int to, int out_tag,
                      void *in, int in_count, MPI_Datatype in_type, int from, int in_tag,
                      MPI_Comm comm, MPI_Request *request) {
    fw_mpi_need(FW_MPI_NON_BLOCKING);
    fw_mpi_hand_out(exchange(transfer_of(FW_STANDARD, out, out_count, out_type, to, out_tag, comm),
                             transfer_of(FW_RECEIVING, in, in_count, in_type, from, in_tag, comm)),
                    request);
}

void fw_MPI_Sendrecv_replace(void *data, int count, MPI_Datatype type, int to, int out_tag,
                             int from, int in_tag, MPI_Comm comm, MPI_Status *status) {
    fw_MPI_Sendrecv(data, count, type, to, out_tag, data, count, type, from, in_tag, comm, status);
}

void fw_MPI_Isendrecv_replace(void *data, int count, MPI_Datatype type, int to, int out_tag,
                              int from, int in_tag, MPI_Comm comm, MPI_Request *request) {
    fw_MPI_Isendrecv(data, count, type, to, out_tag, data, count, type, from, in_tag, comm,
                     request);
}

void fw_MPI_Buffer_attach(void *buffer, int size) {
    attached.start = buffer;
    attached.size = size;
}

/* Fortran has no use for the address. */
void fw_MPI_Buffer_detach(void *buffer, int *size) {
    if (!fw_mpi_this_call->is_fortran)
        *(void **)buffer = attached.start;
    *size = attached.size;
    fw_MPI_Buffer_attach(NULL, 0);
}
