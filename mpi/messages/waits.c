/* Waiting for and testing the program's requests: one, all, any or some. */
#include "mpi/messages/requests.h"

#include <wchar.h>

/* MPI_Waitany and the like search an array of at most this many requests from its start. */
enum { SHORT_ARRAY = 64 };
/* Looking through an array for up to this many handles is cheaper than indexing it. */
enum { MOST_LOOKED_FOR = 16 };

static int last_found; /* the index at which the last search of an array stopped */

/* NULL for a null handle or an inactive request. */
static fw_mpi_request *active(MPI_Request handle) {
    fw_mpi_request *r = handle == MPI_REQUEST_NULL ? NULL : fw_mpi_request_of(handle);
    return r && r->is_active ? r : NULL;
}

/* Only a call on several requests sets a status's MPI_ERROR, unless the status is empty. */
static void finish(MPI_Request *handle, MPI_Status *status, bool is_one_of_several,
                   fw_mpi_failure *failure) {
    fw_mpi_request *r = active(*handle);
    MPI_Status own = fw_mpi_empty_status;
    if (r && fw_mpi_collect(r, &own, failure))
        *handle = MPI_REQUEST_NULL;
    fw_mpi_give_status(status, own);
    if (status && (is_one_of_several || !r))
        status->MPI_ERROR = own.MPI_ERROR;
}

static void wait_for_all(int count, MPI_Request *requests, MPI_Status *statuses, bool are_several) {
    for (size_t i = 0; i < fw_mpi_count(count); i++)
        active(requests[i]);
    for (int i = 0; i < count; i++)
        if (active(requests[i]))
            fw_mpi_name_awaited(active(requests[i]));
    fw_mpi_await_named();
    fw_mpi_failure failure = {0};
    for (int i = 0; i < count; i++)
        finish(&requests[i], statuses ? &statuses[i] : NULL, are_several, &failure);
    fw_mpi_raise(&failure, are_several);
}

void fw_MPI_Waitall(int count, MPI_Request *requests, MPI_Status *statuses) {
    wait_for_all(count, requests, statuses, true);
}

void fw_MPI_Wait(MPI_Request *request, MPI_Status *status) {
    wait_for_all(1, request, status, false);
}

/* The search goes round from where the last one stopped, so that a loop over one array does not
 * pass its finished requests again and again. */
static bool has_open(int count, const MPI_Request *requests) {
    for (int left = count, i = last_found; left > 0; left--, i++) {
        i = i < count ? i : 0;
        const fw_mpi_request *r = active(requests[i]);
        if (r && !r->is_done) {
            last_found = i;
            return true;
        }
    }
    return false;
}

static bool are_all_done(int count, const MPI_Request *requests) {
    if (has_open(count, requests))
        fw_mpi_stop_running_ahead();
    if (has_open(count, requests))
        fw_mpi_charge_failed_poll();
    fw_mpi_take_news();
    return !has_open(count, requests);
}

void fw_MPI_Testall(int count, MPI_Request *requests, int *flag, MPI_Status *statuses) {
    if ((*flag = are_all_done(count, requests)))
        wait_for_all(count, requests, statuses, true);
}

void fw_MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
    if ((*flag = are_all_done(1, request)))
        wait_for_all(1, request, status, false);
}

void fw_MPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status) {
    *flag = are_all_done(1, &request);
    if (*flag && active(request))
        fw_mpi_give_status(status, fw_mpi_status_of(active(request)));
    else if (*flag && status)
        *status = fw_mpi_empty_status;
}

/* Tells each request its index, and puts those that are done first in their list, in order. */
static void index_array(int count, const MPI_Request *requests) {
    for (int i = count; i-- > 0;) {
        fw_mpi_request *r = active(requests[i]);
        if (r)
            r->index = i;
        if (r && r->is_listed) {
            LIST_REMOVE(r, among_done);
            LIST_INSERT_HEAD(&fw_mpi_own_mailbox()->done, r, among_done);
        }
    }
}

static bool is_at_its_index(const fw_mpi_request *r, int count, const MPI_Request *requests) {
    return r && r->index < count && requests[r->index] == r->handle;
}

static bool holds(int count, const MPI_Request *requests, MPI_Request handle) {
    _Static_assert(sizeof(wchar_t) == sizeof handle, "wmemchr() is the fast search for an int");
    return count > 0 && wmemchr((const wchar_t *)requests, handle, (size_t)count);
}

/* A request of the array that is done, or NULL. The array is indexed anew only if it holds one that
 * is not where it was last seen, or if many that are done belong elsewhere. */
static const fw_mpi_request *find_done(int count, const MPI_Request *requests) {
    const fw_mpi_request *r = LIST_FIRST(&fw_mpi_own_mailbox()->done);
    for (int looked = 0; r && !is_at_its_index(r, count, requests); looked++) {
        if (looked == MOST_LOOKED_FOR || holds(count, requests, r->handle)) {
            index_array(count, requests);
            r = LIST_FIRST(&fw_mpi_own_mailbox()->done);
            return is_at_its_index(r, count, requests) ? r : NULL;
        }
        r = LIST_NEXT(r, among_done);
    }
    return r;
}

/* A call that finishes any of an array's requests, or some. */
typedef struct {
    int count;
    MPI_Request *requests;
    bool waits, takes_several;
    int *indices, *done;
    MPI_Status *statuses;
} choice;

/* Finishes the requests that are done, or the first. Fortran counts their indices from one. */
static void finish_done(const choice *c) {
    fw_mpi_take_news();
    if (c->count <= SHORT_ARRAY && !LIST_EMPTY(&fw_mpi_own_mailbox()->done))
        index_array(c->count, c->requests);
    fw_mpi_failure failure = {0};
    int done = 0;
    for (const fw_mpi_request *r;
         (c->takes_several || !done) && (r = find_done(c->count, c->requests)); done++) {
        c->indices[done] = r->index + fw_mpi_this_call->is_fortran;
        finish(&c->requests[r->index], c->statuses ? &c->statuses[done] : NULL, c->takes_several,
               &failure);
    }
    *c->done = done;
    fw_mpi_raise(&failure, c->takes_several);
}

/* Idles first if none is done. It counts MPI_UNDEFINED if all are null. */
static void finish_some(choice c) {
    fw_mpi_stop_running_ahead();
    for (bool has_idled = false;; has_idled = true) {
        finish_done(&c);
        if (*c.done || (has_idled && !c.waits))
            return;
        if (!has_open(c.count, c.requests)) {
            *c.done = MPI_UNDEFINED;
            return;
        }
        if (c.waits)
            fw_mpi_idle(FW_NEVER, false);
        else
            fw_mpi_charge_failed_poll();
    }
}

static void finish_any(int count, MPI_Request *requests, bool waits, int *index, int *flag,
                       MPI_Status *status) {
    *index = MPI_UNDEFINED;
    finish_some((choice){.count = count,
                         .requests = requests,
                         .waits = waits,
                         .indices = index,
                         .done = flag,
                         .statuses = status});
    if (*flag == MPI_UNDEFINED && status)
        *status = fw_mpi_empty_status;
    *flag = *flag != 0;
}

void fw_MPI_Waitany(int count, MPI_Request *requests, int *index, MPI_Status *status) {
    finish_any(count, requests, true, index, &(int){0}, status);
}

void fw_MPI_Testany(int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status) {
    finish_any(count, requests, false, index, flag, status);
}

void fw_MPI_Waitsome(int count, MPI_Request *requests, int *done, int *indices,
                     MPI_Status *statuses) {
    finish_some((choice){.count = count,
                         .requests = requests,
                         .waits = true,
                         .takes_several = true,
                         .indices = indices,
                         .done = done,
                         .statuses = statuses});
}

void fw_MPI_Testsome(int count, MPI_Request *requests, int *done, int *indices,
                     MPI_Status *statuses) {
    finish_some((choice){.count = count,
                         .requests = requests,
                         .takes_several = true,
                         .indices = indices,
                         .done = done,
                         .statuses = statuses});
}
