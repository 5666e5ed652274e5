/* Records one-sided communication, with the messages that the workload `program` gives it. A window
 * is a communicator of its own in the trace, and its accesses to one target share a request. */
#include "recorder/record.h"

#include <stdlib.h>

enum { POSTED, COMPLETED }; /* the tags */
enum { LOCK_BYTES = 8 };

typedef struct {
    int *items, count;
} rank_list;

typedef struct fw_window {
    fw_comm *comm;
    MPI_Comm for_fences; /* null without threads */
    int number;
    bool has_requests;
    rank_list targets;      /* of MPI_Win_start */
    rank_list open;         /* the targets with accesses that nothing has waited for */
    fw_request completions; /* from the origins of MPI_Win_post */
    struct {
        bool is_open, is_locked;
    } members[];
} window;

static int key, serial;

static int forget(MPI_Win win, int keyval, void *value, void *state) {
    (void)win, (void)keyval, (void)state;
    window *w = value;
    if (w->for_fences != MPI_COMM_NULL)
        PMPI_Comm_free(&w->for_fences);
    fw_release_comm(w->comm);
    free(w->targets.items);
    free(w->open.items);
    free(w);
    return MPI_SUCCESS;
}

void fw_start_windows(void) {
    PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, forget, &key, NULL);
}

void fw_adopt_window(MPI_Comm comm, MPI_Win made) {
    fw_comm *c = fw_declare_like(comm);
    if (!c)
        return;
    window *w = fw_resize(NULL, sizeof *w + (size_t)c->size * sizeof *w->members);
    *w = (window){.comm = c,
                  .for_fences = MPI_COMM_NULL,
                  .number = serial++,
                  .open.items = fw_resize(NULL, (size_t)c->size * sizeof(int))};
    for (int i = 0; i < c->size; i++)
        w->members[i].is_open = w->members[i].is_locked = false;
    (void)snprintf(w->completions.name, sizeof w->completions.name, "w%d", w->number);
    if (fw_allows_threads)
        FW_UNLOCKED(PMPI_Comm_split(comm, 0, 0, &w->for_fences));
    PMPI_Win_set_attr(made, key, w);
}

static window *window_of(MPI_Win win) {
    window *w = NULL;
    int found = 0;
    if (win != MPI_WIN_NULL)
        PMPI_Win_get_attr(win, key, &w, &found);
    if (!found)
        fw_miss(" on an unrecorded window");
    return found ? w : NULL;
}

/* Returns null if there is nothing to record. */
static window *window_with(MPI_Win win, int target) {
    window *w = window_of(win);
    return w && fw_is_peer(w->comm, target) ? w : NULL;
}

static void write_access(window *w, const char *verb, int target, long long bytes,
                         fw_request *request) {
    FILE *file = fw_actions();
    (void)fprintf(file, "%s %d %lld request=", verb, fw_world_rank(w->comm, target), bytes);
    if (request) {
        (void)fprintf(file, "%s\n", fw_join(request));
        request->window = w;
        request->target = target;
        w->has_requests = true;
        return;
    }
    (void)fprintf(file, "w%d_%d\n", w->number, target);
    if (!w->members[target].is_open)
        w->open.items[w->open.count++] = target;
    w->members[target].is_open = true;
}

void fw_access(MPI_Win win, int target, long long put_bytes, long long get_bytes,
               MPI_Request *handle) {
    window *w = window_with(win, target);
    fw_request *request = w && handle ? fw_request_for(handle) : NULL;
    if (w && put_bytes >= 0)
        write_access(w, "iput", target, put_bytes, request);
    if (w && get_bytes >= 0)
        write_access(w, "iget", target, get_bytes, request);
}

void fw_atomic(MPI_Win win, int target, long long bytes) {
    window *w = window_with(win, target);
    if (w)
        write_access(w, "iatomic", target, bytes, NULL);
}

static void flush_request(fw_request *request, void *state) {
    const fw_request *wanted = state;
    if (request->window == wanted->window &&
        (wanted->target == MPI_ANY_SOURCE || wanted->target == request->target))
        fw_await(request);
}

static void flush(window *w, int target) {
    int kept = 0;
    for (int i = 0; i < w->open.count; i++) {
        int open = w->open.items[i];
        w->members[open].is_open = target != MPI_ANY_SOURCE && target != open;
        if (w->members[open].is_open)
            w->open.items[kept++] = open;
        else
            (void)fprintf(fw_actions(), "wait w%d_%d\n", w->number, open);
    }
    w->open.count = kept;
    if (w->has_requests)
        fw_visit_requests(flush_request, &(fw_request){.window = w, .target = target});
    w->has_requests &= target != MPI_ANY_SOURCE;
}

void fw_flush(MPI_Win win, int target) {
    window *w = window_of(win);
    if (w)
        flush(w, target);
}

/* A real fence need not wait for the others. With threads it must, as the trace's barrier does. */
void fw_fence(MPI_Win win) {
    window *w = window_of(win);
    if (!w)
        return;
    flush(w, MPI_ANY_SOURCE);
    fw_barrier(w->comm, NULL);
    if (w->for_fences != MPI_COMM_NULL)
        FW_UNLOCKED(PMPI_Barrier(w->for_fences));
}

void fw_lock_target(MPI_Win win, int target, int promises) {
    window *w = window_with(win, target);
    if (!w || promises & MPI_MODE_NOCHECK)
        return;
    w->members[target].is_locked = true;
    write_access(w, "iatomic", target, LOCK_BYTES, NULL);
    flush(w, target);
}

void fw_unlock_target(MPI_Win win, int target) {
    window *w = window_with(win, target);
    if (!w)
        return;
    flush(w, target);
    if (w->members[target].is_locked)
        write_access(w, "iatomic", target, LOCK_BYTES, NULL);
    w->members[target].is_locked = false;
}

/* The caller frees the items. */
static rank_list ranks_in(MPI_Win win, MPI_Group group) {
    rank_list ranks = {0};
    MPI_Group all;
    PMPI_Group_size(group, &ranks.count);
    ranks.items = fw_resize(NULL, ((size_t)ranks.count + 1) * sizeof(int));
    PMPI_Win_get_group(win, &all);
    for (int i = 0; i < ranks.count; i++)
        PMPI_Group_translate_ranks(group, 1, &i, all, &ranks.items[i]);
    PMPI_Group_free(&all);
    return ranks;
}

/* Only the rank's end waits for the request of this name. */
static fw_request unawaited = {.name = "end"};

static void tell(const window *w, rank_list ranks, unsigned tag) {
    for (int i = 0; i < ranks.count; i++)
        fw_post_send(&unawaited, w->comm, ranks.items[i], FW_WINDOW_TAGS + tag, 0);
}

static void hear(const window *w, rank_list ranks, unsigned tag, fw_request *request) {
    for (int i = 0; i < ranks.count; i++)
        fw_post_receive(request, w->comm, ranks.items[i], FW_WINDOW_TAGS + tag);
}

void fw_post(MPI_Win win, MPI_Group origins, int promises) {
    window *w = window_of(win);
    if (!w)
        return;
    rank_list ranks = ranks_in(win, origins);
    hear(w, ranks, COMPLETED, &w->completions);
    if (!(promises & MPI_MODE_NOCHECK))
        tell(w, ranks, POSTED);
    free(ranks.items);
}

/* A real start need not wait for the posts, so with threads the trace's must not. */
void fw_start_epoch(MPI_Win win, MPI_Group targets, int promises) {
    window *w = window_of(win);
    if (!w)
        return;
    free(w->targets.items);
    w->targets = ranks_in(win, targets);
    if (!(promises & MPI_MODE_NOCHECK))
        hear(w, w->targets, POSTED, fw_allows_threads ? &unawaited : fw_request_for(NULL));
}

void fw_complete_epoch(MPI_Win win) {
    window *w = window_of(win);
    if (!w)
        return;
    flush(w, MPI_ANY_SOURCE);
    tell(w, w->targets, COMPLETED);
}

void fw_await_origins(MPI_Win win) {
    window *w = window_of(win);
    if (w)
        fw_await(&w->completions);
}
