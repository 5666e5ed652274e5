/* The life of a request (requests.h): its parts, its handle, and waiting for it. */
#include "mpi/messages/requests.h"

#include <stdlib.h>

static fw_mpi_mailbox *mailbox_of(const fw_mpi_request *r) {
    return &fw_job_of_ranks->mailboxes[r->owner];
}

fw_mpi_request *fw_mpi_new_request(const fw_mpi_request_kind *kind, void *state) {
    fw_mpi_request *r = malloc(sizeof *r);
    FW_MPI_REQUIRE(r, FW_MPI_FATAL, "there is no memory left");
    *r = (fw_mpi_request){.owner = fw_self.rank,
                          .users = 1,
                          .is_active = true,
                          .is_certain = true,
                          .is_done = true,
                          .status = fw_mpi_empty_status,
                          .call = fw_self.call,
                          .comm = fw_mpi_this_call ? fw_mpi_this_call->comm : MPI_COMM_WORLD,
                          .destination = FW_NONE,
                          .kind = kind,
                          .state = state};
    r->handle = fw_mpi_handle_for(&mailbox_of(r)->requests, r);
    return r;
}

fw_mpi_request *fw_mpi_open_request(void) {
    fw_mpi_request *r = fw_mpi_new_request(NULL, NULL);
    r->is_certain = r->is_done = false;
    r->users += !fw_job_of_ranks->is_alone;
    return r;
}

fw_mpi_request *fw_mpi_blocking_request(void) {
    fw_mpi_request *r = fw_mpi_new_request(NULL, NULL);
    r->is_certain = r->is_done = false;
    r->is_blocking = true;
    return r;
}

static void update_list(fw_mpi_request *r) {
    bool belongs = r->is_done && r->is_held && r->is_active;
    if (belongs && !r->is_listed)
        LIST_INSERT_HEAD(&mailbox_of(r)->done, r, among_done);
    else if (!belongs && r->is_listed)
        LIST_REMOVE(r, among_done);
    r->is_listed = belongs;
}

void fw_mpi_set_done(fw_mpi_request *r, bool is_done) {
    bool has_changed = r->is_done != is_done;
    r->is_done = is_done;
    update_list(r);
    if (has_changed && r->whole)
        fw_mpi_set_done(r->whole, (r->whole->open_parts += is_done ? -1U : 1U) == 0);
}

void fw_mpi_add_part(fw_mpi_request *whole, fw_mpi_request *part) {
    *(whole->first_part ? &whole->last_part->next_part : &whole->first_part) = part;
    whole->last_part = part;
    part->whole = whole;
    fw_mpi_set_done(whole, (whole->open_parts += !part->is_done) == 0);
}

void fw_mpi_make_certain(fw_mpi_request *r) {
    r->is_certain = true;
    if (r->is_awaited && --mailbox_of(r)->uncertain == 0)
        fw_mpi_wake(r->owner);
    r->is_awaited = false;
    if (fw_job_of_ranks->is_alone)
        fw_mpi_set_done(r, true);
}

static void drop_parts(fw_mpi_request *r) {
    for (fw_mpi_request *part = r->first_part, *next; part; part = next) {
        next = part->next_part;
        part->whole = NULL;
        fw_mpi_release_request(part);
    }
    r->first_part = NULL;
    r->open_parts = 0;
}

void fw_mpi_release_request(fw_mpi_request *r) {
    if (--r->users)
        return;
    drop_parts(r);
    if (r->message && r->destination != FW_NONE)
        r->message->sender = NULL;
    fw_mpi_forget(&mailbox_of(r)->requests, r->handle);
    free(r);
}

/* Ends the hold of the program, or of the call that made the request. */
static void let_go(fw_mpi_request *r) {
    r->is_held = false;
    update_list(r);
    if (r->kind && r->kind->release)
        r->kind->release(r);
    fw_mpi_release_request(r);
}

fw_mpi_request *fw_mpi_request_of(MPI_Request handle) {
    fw_mpi_request *r = fw_mpi_item(&fw_mpi_own_mailbox()->requests, handle);
    FW_MPI_REQUIRE(r->is_held, MPI_ERR_REQUEST, "the request is not valid");
    return r;
}

void fw_mpi_hand_out(fw_mpi_request *r, MPI_Request *handle) {
    if (!handle) {
        fw_mpi_wait(r, MPI_STATUS_IGNORE);
        return;
    }
    r->is_held = true;
    update_list(r);
    *handle = r->handle;
}

void fw_mpi_name_awaited(fw_mpi_request *r) {
    for (fw_mpi_request *part = r->first_part; part; part = part->next_part)
        fw_mpi_name_awaited(part);
    if (r->first_part || r->is_done || r->is_awaited)
        return;
    if (!r->is_blocking)
        fw_mpi_do((fw_operation){.kind = FW_OP_WAIT, .request = (uint32_t)r->handle});
    r->is_awaited = !r->is_certain;
    mailbox_of(r)->uncertain += r->is_awaited;
}

void fw_mpi_await_named(void) {
    const uint32_t *uncertain = &fw_mpi_own_mailbox()->uncertain;
    fw_mpi_await(uncertain);
    FW_MPI_REQUIRE(!*uncertain, FW_MPI_FATAL, "nothing can end this wait");
    fw_mpi_take_news();
}

MPI_Status fw_mpi_status_of(fw_mpi_request *r) {
    if (!r->kind || !r->kind->finish)
        return r->first_part ? fw_mpi_status_of(r->first_part) : r->status;
    r->kind->finish(r);
    return r->status;
}

static int find_failure(const fw_mpi_request *r, fw_mpi_failure *failure) {
    int code = r->excess ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
    size_t room = fw_mpi_status_bytes(&r->status);
    if (code && !failure->code)
        *failure = (fw_mpi_failure){.code = code,
                                    .source = r->status.MPI_SOURCE,
                                    .room = room,
                                    .bytes = room + r->excess,
                                    .call = r->call,
                                    .comm = r->comm};
    for (const fw_mpi_request *part = r->first_part; part && !code; part = part->next_part)
        code = find_failure(part, failure);
    return code;
}

bool fw_mpi_collect(fw_mpi_request *r, MPI_Status *status, fw_mpi_failure *failure) {
    *status = r->is_active ? fw_mpi_status_of(r) : fw_mpi_empty_status;
    status->MPI_ERROR = find_failure(r, failure);
    if (!r->kind || !r->kind->start) {
        let_go(r);
        return true;
    }
    drop_parts(r);
    r->is_active = false;
    fw_mpi_set_done(r, true);
    return false;
}

void fw_mpi_raise(const fw_mpi_failure *failure, bool is_in_status) {
    if (!failure->code)
        return;
    fw_self.call = failure->call;
    fw_mpi_this_call->comm = failure->comm;
    fw_mpi_fail_truncated(is_in_status ? MPI_ERR_IN_STATUS : failure->code, failure->room,
                          failure->bytes, failure->source);
}

void fw_mpi_wait(fw_mpi_request *r, MPI_Status *status) {
    fw_mpi_failure failure = {0};
    MPI_Status own;
    fw_mpi_name_awaited(r);
    if (r->is_blocking) {
        fw_mpi_await(&mailbox_of(r)->uncertain);
        fw_mpi_make_certain(r);
    }
    fw_mpi_await_named();
    fw_mpi_collect(r, &own, &failure);
    fw_mpi_give_status(status, own);
    fw_mpi_raise(&failure, false);
}

void fw_MPI_Startall(int count, MPI_Request *requests) {
    for (int i = 0; i < count; i++) {
        fw_mpi_request *r = fw_mpi_request_of(requests[i]);
        FW_MPI_REQUIRE(!r->is_active, MPI_ERR_REQUEST, "the request is %s",
                       r->kind && r->kind->start ? "still active; wait for it first"
                                                 : "not persistent");
        r->is_active = true;
        r->kind->start(r);
    }
}

void fw_MPI_Start(MPI_Request *request) {
    fw_MPI_Startall(1, request);
}

void fw_MPI_Request_free(MPI_Request *request) {
    let_go(fw_mpi_request_of(*request));
    *request = MPI_REQUEST_NULL;
}

void fw_MPI_Cancel(MPI_Request *request) {
    fw_mpi_request *r = fw_mpi_request_of(*request);
    if (r->kind && r->kind->cancel)
        r->kind->cancel(r);
    else
        fw_mpi_cancel_transfer(r->kind && r->kind->start && r->first_part ? r->first_part : r);
}
