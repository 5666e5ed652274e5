/* Generalised requests, which the program completes itself. */
#include "mpi/messages/requests.h"

#include <stdlib.h>

typedef struct {
    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *release;
    MPI_Grequest_cancel_function *cancel;
    void *extra;
} callbacks;

static void check(int code) {
    FW_MPI_REQUIRE(code == MPI_SUCCESS, MPI_ERR_OTHER, "a request's callback returned %d", code);
}

static void ask_status(fw_mpi_request *r) {
    const callbacks *own = r->state;
    check(own->query(own->extra, &r->status));
}

/* One that is freed before it is complete stays until then. */
static void release_if_done(fw_mpi_request *r) {
    if (!r->is_done || r->is_held)
        return;
    callbacks own = *(const callbacks *)r->state;
    free(r->state);
    check(own.release(own.extra));
}

static void pass_cancel(fw_mpi_request *r) {
    const callbacks *own = r->state;
    check(own->cancel(own->extra, r->is_done));
}

static const fw_mpi_request_kind kind = {
    .finish = ask_status, .release = release_if_done, .cancel = pass_cancel};

void fw_MPI_Grequest_start(MPI_Grequest_query_function *query, MPI_Grequest_free_function *release,
                           MPI_Grequest_cancel_function *cancel, void *extra,
                           MPI_Request *request) {
    callbacks own = {.query = query, .release = release, .cancel = cancel, .extra = extra};
    fw_mpi_request *r = fw_mpi_new_request(&kind, fw_mpi_copy(&own, 1, sizeof own));
    r->is_certain = r->is_done = false;
    r->users++;
    fw_mpi_hand_out(r, request);
}

void fw_MPI_Grequest_complete(MPI_Request request) {
    fw_mpi_request *r = fw_mpi_item(&fw_mpi_own_mailbox()->requests, request);
    FW_MPI_REQUIRE(r->kind == &kind && !r->is_done, MPI_ERR_REQUEST,
                   "it is no open generalised request");
    fw_mpi_make_certain(r);
    fw_mpi_set_done(r, true);
    release_if_done(r);
    fw_mpi_release_request(r);
}
