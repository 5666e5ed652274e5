/* Probes. A matched probe posts the receive of the message that it finds, and the handle of that
 * message is the receive's. */
#include "mpi/messages/requests.h"

/* Returns whether a message has arrived, and if so sets the status. */
static bool probe(fw_mpi_transfer wanted, bool waits, MPI_Status *status) {
    if (!waits)
        fw_mpi_need(FW_MPI_NON_BLOCKING);
    if (wanted.peer == MPI_PROC_NULL) {
        fw_mpi_give_status(status, fw_mpi_status_of_nobody);
        return true;
    }
    fw_operation operation = fw_mpi_listening(FW_OP_PROBE, wanted);
    do {
        if (waits || !fw_mpi_probe_must_fail(&operation)) {
            const fw_mpi_message *found = fw_mpi_look_for(&operation);
            if (found) {
                fw_mpi_give_status(status, fw_mpi_message_status(found, found->bytes));
                return true;
            }
            fw_mpi_note_failed_probe(&operation);
        }
        if (waits)
            fw_mpi_idle(FW_NEVER, false);
        else
            fw_mpi_charge_failed_poll();
    } while (waits);
    return false;
}

static fw_mpi_transfer wanted_as(int from, int tag, MPI_Comm comm) {
    return (fw_mpi_transfer){
        .mode = FW_RECEIVING, .peer = from, .tag = tag, .comm = fw_mpi_comm_of(comm)};
}

void fw_MPI_Probe(int from, int tag, MPI_Comm comm, MPI_Status *status) {
    probe(wanted_as(from, tag, comm), true, status);
}

void fw_MPI_Iprobe(int from, int tag, MPI_Comm comm, int *flag, MPI_Status *status) {
    *flag = probe(wanted_as(from, tag, comm), false, status);
}

static bool probe_and_match(int from, int tag, MPI_Comm comm, bool waits, MPI_Message *message,
                            MPI_Status *status) {
    MPI_Status found;
    if (!probe(wanted_as(from, tag, comm), waits, &found))
        return false;
    fw_mpi_give_status(status, found);
    *message =
        from == MPI_PROC_NULL
            ? MPI_MESSAGE_NO_PROC
            : fw_mpi_start_transfer(wanted_as(found.MPI_SOURCE, found.MPI_TAG, comm))->handle;
    return true;
}

void fw_MPI_Mprobe(int from, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status) {
    probe_and_match(from, tag, comm, true, message, status);
}

void fw_MPI_Improbe(int from, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                    MPI_Status *status) {
    *flag = probe_and_match(from, tag, comm, false, message, status);
}

static fw_mpi_request *receive_matched(fw_mpi_buffer buffer, MPI_Message *message) {
    MPI_Message handle = *message;
    *message = MPI_MESSAGE_NULL;
    if (handle == MPI_MESSAGE_NO_PROC)
        return fw_mpi_start_transfer(wanted_as(MPI_PROC_NULL, MPI_ANY_TAG, MPI_COMM_WORLD));
    fw_mpi_take_news();
    fw_mpi_request *r = fw_mpi_find(&fw_mpi_own_mailbox()->requests, handle);
    FW_MPI_REQUIRE(r && !r->buffer.type && r->destination == FW_NONE &&
                       (r->is_posted || r->message),
                   MPI_ERR_REQUEST, "the message is %s", handle ? "not valid" : "null");
    r->buffer = fw_mpi_placed(buffer);
    r->call = fw_self.call;
    fw_mpi_hold_type(buffer.type);
    if (r->message)
        fw_mpi_deliver(r);
    return r;
}

void fw_MPI_Mrecv(void *data, int count, MPI_Datatype type, MPI_Message *message,
                  MPI_Status *status) {
    fw_mpi_wait(receive_matched(fw_mpi_buffer_of(data, count, type), message), status);
}

void fw_MPI_Imrecv(void *data, int count, MPI_Datatype type, MPI_Message *message,
                   MPI_Request *request) {
    fw_mpi_hand_out(receive_matched(fw_mpi_buffer_of(data, count, type), message), request);
}
