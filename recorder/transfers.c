/* Records sends, receives and requests. A receive's line is written when it is posted, and its
 * wildcards are overwritten when it ends. */
#include "recorder/record.h"

#include <sched.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static void *requests;     /* a tree, by handle */
static fw_request *spares; /* kept for their names, as each new name costs a replay memory */
static long names;

static _Thread_local fw_request own_request;

/* The requests that the current wait or test was given. */
static _Thread_local struct {
    fw_request **items;
    MPI_Status *statuses;
    int count, room;
} watched;

static int by_handle(const void *a, const void *b) {
    uintptr_t x = (uintptr_t)((const fw_request *)a)->handle;
    uintptr_t y = (uintptr_t)((const fw_request *)b)->handle;
    return (x > y) - (x < y);
}

static fw_request *find(MPI_Request handle) {
    fw_request **found = tfind(&(fw_request){.handle = handle}, &requests, by_handle);
    return found ? *found : NULL;
}

static void give_name(fw_request *r) {
    (void)snprintf(r->name, sizeof r->name, "r%ld", names++);
}

/* MPI may reuse a handle before the thread that ended its last request has recorded that. The new
 * request then takes the place of the old in the tree. */
static fw_request *add_request(MPI_Request handle) {
    fw_request fresh = {.handle = handle};
    fw_request *r = spares;
    if (r) {
        spares = r->next_spare;
        memcpy(fresh.name, r->name, sizeof fresh.name);
    } else {
        r = fw_resize(NULL, sizeof *r);
        give_name(&fresh);
    }
    *r = fresh;
    *(fw_request **)tsearch(r, &requests, by_handle) = r;
    return r;
}

static int empty_status(void *state, MPI_Status *status) {
    (void)state;
    PMPI_Status_set_elements(status, MPI_BYTE, 0);
    return PMPI_Status_set_cancelled(status, 0);
}

static int free_nothing(void *state) {
    return (void)state, MPI_SUCCESS;
}

static int cancel_nothing(void *state, int done) {
    return (void)state, (void)done, MPI_SUCCESS;
}

/* MPI may give one handle to all the requests that end at once. This gives each its own. */
static void make_distinct(MPI_Request *handle) {
    int done = 0;
    PMPI_Test(handle, &done, MPI_STATUS_IGNORE);
    if (done && !PMPI_Grequest_start(empty_status, free_nothing, cancel_nothing, NULL, handle))
        PMPI_Grequest_complete(*handle);
}

fw_request *fw_request_for(MPI_Request *handle) {
    if (handle) {
        make_distinct(handle);
        return add_request(*handle);
    }
    if (!*own_request.name)
        (void)snprintf(own_request.name, sizeof own_request.name, "t%d", fw_thread_number());
    return &own_request;
}

const char *fw_join(fw_request *request) {
    request->is_active = true;
    return request->name;
}

void fw_await(fw_request *request) {
    if (request->is_active)
        (void)fprintf(fw_actions(), "wait %s\n", request->name);
    request->is_active = false;
}

void fw_post_send(fw_request *r, const fw_comm *c, int peer, unsigned tag, long long bytes) {
    if (fw_is_peer(c, peer))
        (void)fprintf(fw_actions(), "isend %d %lld tag=%u request=%s%s\n", fw_world_rank(c, peer),
                      bytes, tag, fw_join(r), c->option);
}

void fw_post_receive(fw_request *r, const fw_comm *c, int peer, unsigned tag) {
    if (fw_is_peer(c, peer))
        (void)fprintf(fw_actions(), "irecv %d tag=%u request=%s%s\n", fw_world_rank(c, peer), tag,
                      fw_join(r), c->option);
}

static bool is_wild(const fw_message *m) {
    return m->peer == MPI_ANY_SOURCE || m->tag == MPI_ANY_TAG;
}

/* Writes the start of a receive's line. With wildcards it has a fixed width, so that it can be
 * overwritten in place. */
static void write_receive(FILE *file, const fw_comm *c, const fw_message *m, bool is_padded) {
    char from[12] = "any";
    char label[12] = "any";
    int width = is_padded ? 10 : 0;
    if (m->peer != MPI_ANY_SOURCE)
        (void)snprintf(from, sizeof from, "%d", fw_world_rank(c, m->peer));
    if (m->tag != MPI_ANY_TAG)
        (void)snprintf(label, sizeof label, "%d", m->tag);
    (void)fprintf(file, "irecv %-*s tag=%-*s", width, from, width, label);
}

/* A send blocks if it has no request. A buffered one needs none. */
static void write_message(const fw_comm *c, const fw_message *m, fw_request *r) {
    FILE *file = fw_actions();
    if (r)
        r->offset = ftell(file);
    if (m->verb && strcmp(m->verb, "bsend") == 0)
        r = NULL;
    if (m->verb)
        (void)fprintf(file, "%s%s %d %lld tag=%d", r ? "i" : "", m->verb, fw_world_rank(c, m->peer),
                      m->bytes, m->tag);
    else
        write_receive(file, c, m, is_wild(m));
    if (r)
        (void)fprintf(file, " request=%s", fw_join(r));
    (void)fprintf(file, "%s\n", c->option);
}

static void begin(fw_request *r) {
    if (!r)
        fw_miss(" of a request that is not recorded");
    if (!r || !r->comm)
        return;
    r->is_cancelled = false;
    write_message(r->comm, &r->message, r);
}

void fw_start_requests(int count, const MPI_Request *handles) {
    for (int i = 0; i < count; i++)
        begin(find(handles[i]));
}

/* A persistent request for MPI_PROC_NULL is kept too, so that starting it does not count as a miss.
 */
void fw_track(fw_message message, MPI_Comm comm, MPI_Request *handle, bool is_persistent) {
    fw_comm *c = NULL;
    if (message.peer == MPI_PROC_NULL ? !is_persistent : !(c = fw_comm_of(comm)))
        return;
    fw_request *r = message.verb && !is_persistent ? fw_request_for(handle) : add_request(*handle);
    r->message = message;
    r->is_persistent = is_persistent;
    if ((r->comm = c))
        c->users++;
    if (!is_persistent)
        begin(r);
}

void fw_send(fw_message out, MPI_Comm comm, MPI_Request *handle) {
    if (handle) {
        fw_track(out, comm, handle, false);
        return;
    }
    const fw_comm *c = fw_comm_of(comm);
    if (c && fw_is_peer(c, out.peer))
        write_message(c, &out, NULL);
}

void fw_received(const MPI_Status *status, MPI_Comm comm) {
    const fw_comm *c = fw_comm_of(comm);
    if (c && fw_is_peer(c, status->MPI_SOURCE))
        (void)fprintf(fw_actions(), "recv %d tag=%d%s\n", fw_world_rank(c, status->MPI_SOURCE),
                      status->MPI_TAG, c->option);
}

/* The wildcards of MPI_Isendrecv stay, because MPICH 4.0 gives its request no status. */
void fw_start_exchange(fw_message out, const fw_message *in, MPI_Comm comm,
                       const MPI_Request *handle) {
    const fw_comm *c = fw_comm_of(comm);
    if (!c)
        return;
    fw_request *r = handle ? add_request(*handle) : fw_request_for(NULL);
    if (in && in->peer != MPI_PROC_NULL)
        write_message(c, in, r);
    if (fw_is_peer(c, out.peer))
        write_message(c, &out, r);
}

/* Returns a packed copy of the data, which the caller frees, and makes the buffer describe it. */
static void *pack(fw_buffer *buffer, MPI_Comm comm) {
    int room = 0;
    int size = 0;
    PMPI_Pack_size(buffer->count, buffer->type, comm, &room);
    void *copy = fw_resize(NULL, (size_t)room + 1);
    PMPI_Pack(buffer->data, buffer->count, buffer->type, copy, room, &size, comm);
    buffer->data = copy;
    buffer->count = size;
    buffer->type = MPI_PACKED;
    return copy;
}

int fw_exchange_in_order(fw_buffer out, fw_buffer in, MPI_Comm comm, MPI_Status *status) {
    MPI_Request handle;
    fw_message sent = {
        .verb = "send", .peer = out.peer, .tag = out.tag, .bytes = fw_bytes(out.count, out.type)};
    void *copy = sent.bytes && out.data == in.data ? pack(&out, comm) : NULL;
    int error = PMPI_Irecv((void *)in.data, in.count, in.type, in.peer, in.tag, comm, &handle);
    if (!error)
        fw_track((fw_message){.peer = in.peer, .tag = in.tag}, comm, &handle, false);
    if (!error && out.peer != MPI_PROC_NULL) {
        fw_start_exchange(sent, NULL, comm, NULL);
        FW_UNLOCKED(error = PMPI_Send(out.data, out.count, out.type, out.peer, out.tag, comm));
    }
    free(copy);
    if (error)
        return error;
    status = fw_watch(1, &handle, status);
    FW_UNLOCKED(error = PMPI_Wait(&handle, status));
    fw_ended(!error, NULL, status);
    return error;
}

int fw_probe_in_order(int from, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status) {
    int error = MPI_SUCCESS;
    int found = 0;
    status = fw_watch(0, NULL, status);
    while (!(error = PMPI_Improbe(from, tag, comm, &found, message, status)) && !found)
        FW_UNLOCKED(sched_yield());
    if (!error)
        fw_received(status, comm);
    return error;
}

/* Overwrites a receive's line with its real source and tag. Without a status, the line becomes a
 * comment. */
static void rewrite(const fw_request *r, const MPI_Status *status) {
    FILE *file = fw_actions();
    (void)fseek(file, r->offset, SEEK_SET);
    if (status)
        write_receive(file, r->comm,
                      &(fw_message){.peer = status->MPI_SOURCE, .tag = status->MPI_TAG}, true);
    else
        (void)fputc('#', file);
    (void)fseek(file, 0, SEEK_END);
}

/* Forgets a request. One that is still under way keeps its name, so that no later wait refers to
 * it. */
static void drop(fw_request *r) {
    if (r->is_active && r->is_cancelled && !r->message.verb)
        rewrite(r, NULL);
    if (find(r->handle) == r)
        tdelete(r, &requests, by_handle);
    if (r->comm)
        fw_release_comm(r->comm);
    if (r->is_active)
        give_name(r);
    r->next_spare = spares;
    spares = r;
}

void fw_free_request(MPI_Request handle) {
    fw_request *r = find(handle);
    if (r && !r->is_watched)
        drop(r);
}

void fw_cancel(MPI_Request handle) {
    fw_request *r = find(handle);
    if (r && r->comm)
        r->is_cancelled = true;
}

static void end(fw_request *r, const MPI_Status *status) {
    int was_cancelled = 0;
    if (r->is_cancelled)
        PMPI_Test_cancelled(status, &was_cancelled);
    if (r->is_active && (was_cancelled || (r->comm && is_wild(&r->message))))
        rewrite(r, was_cancelled ? NULL : status);
    r->is_active &= !was_cancelled;
    r->is_watched = false;
    fw_await(r);
    fw_attach(r->made, r->copy);
    if (!r->is_persistent)
        drop(r);
}

/* A request that another thread watches has ended, and its handle now means an untracked one. */
MPI_Status *fw_watch(int count, const MPI_Request *handles, MPI_Status *given) {
    if (count >= watched.room) {
        watched.room = count + 1;
        watched.items = fw_resize(watched.items, (size_t)watched.room * sizeof(fw_request *));
        watched.statuses = fw_resize(watched.statuses, (size_t)watched.room * sizeof(MPI_Status));
    }
    for (watched.count = 0; watched.count < count; watched.count++) {
        fw_request *r = find(handles[watched.count]);
        watched.items[watched.count] = r && !r->is_watched ? r : NULL;
        if (r)
            r->is_watched = true;
    }
    return given == MPI_STATUS_IGNORE ? watched.statuses : given;
}

void fw_ended(int count, const int *indices, const MPI_Status *statuses) {
    for (int i = 0; count != MPI_UNDEFINED && i < count; i++) {
        int index = indices ? indices[i] : i;
        if (index == MPI_UNDEFINED || !watched.items[index])
            continue;
        end(watched.items[index], &statuses[i]);
        watched.items[index] = NULL;
    }
}

void fw_end_call(void) {
    for (; watched.count; watched.count--)
        if (watched.items[watched.count - 1])
            watched.items[watched.count - 1]->is_watched = false;
    fw_await(&own_request);
}

typedef struct {
    void (*visit)(fw_request *request, void *state);
    void *state;
} visitor;

static void visit_node(const void *node, VISIT when, void *state) {
    const visitor *v = state;
    if (when == postorder || when == leaf)
        v->visit(*(fw_request *const *)node, v->state);
}

void fw_visit_requests(void (*visit)(fw_request *request, void *state), void *state) {
    twalk_r(requests, visit_node, &(visitor){.visit = visit, .state = state});
}
