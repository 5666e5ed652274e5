/* The one-sided operations. Each is a case of one: fetch the target's data, and combine the
 * origin's into it. */
#include "mpi/windows/windows.h"

#include <stdlib.h>
#include <string.h>

/* The window waits for the request when it is flushed, and the caller may hold it too. */
static fw_mpi_request *time_access(fw_mpi_window *w, fw_operation_kind kind, uint32_t target,
                                   size_t bytes, const void *to_land) {
    FW_MPI_REQUIRE(bytes <= fw_job_of_ranks->start.message_limit, FW_MPI_FATAL,
                   "%zu B are over this machine's limit on messages; move less, or set "
                   "machine.host.split_messages",
                   bytes);
    fw_mpi_request *r = fw_mpi_open_request();
    fw_mpi_do((fw_operation){.kind = kind,
                             .peer = w->comm.shared->members[target],
                             .bytes = bytes,
                             .request = (uint32_t)r->handle,
                             .data = to_land});
    if (!to_land)
        fw_mpi_make_certain(r);
    FW_MPI_PUSH(w->open, (fw_mpi_access){.request = r, .target = target});
    return r;
}

void fw_mpi_time_locking(fw_mpi_window *w, uint32_t target) {
    time_access(w, FW_OP_ATOMIC, target, sizeof(uint64_t), NULL);
}

bool fw_mpi_flush(fw_mpi_window *w, uint32_t target) {
    size_t kept = 0;
    for (size_t i = 0; i < w->open.count; i++) {
        fw_mpi_access access = w->open.items[i];
        if (target != FW_ANY && access.target != target) {
            w->open.items[kept++] = access;
            continue;
        }
        fw_mpi_name_awaited(access.request);
        fw_mpi_release_request(access.request);
    }
    bool had_any = kept < w->open.count;
    w->open.count = kept;
    fw_mpi_await_named();
    return had_any;
}

typedef struct fw_mpi_operation {
    fw_mpi_buffer out, in; /* either may have no type */
    int target;
    MPI_Aint place;
    fw_mpi_buffer there; /* its start is set from `place` */
    fw_mpi_reducer reducer;
    bool is_atomic; /* it is one word, which the network's own operation changes */
    bool compares;  /* the target changes only if it holds `expected` */
    char expected[sizeof(fw_complex128)], *given, *fetched; /* packed */
    size_t bytes;
    uintptr_t lowest, highest; /* the addresses that it touches lie between these */
    fw_mpi_window *window;     /* NULL once its data has moved */
    TAILQ_ENTRY(fw_mpi_operation) under_way;
} operation;

/* Runs with the target's memory in place. */
static void apply(void *state) {
    const operation *o = state;
    if (o->fetched) {
        fw_mpi_pack(o->there, o->fetched);
        if (o->compares && memcmp(o->expected, o->fetched, o->bytes) != 0)
            return;
    }
    if (!o->given)
        return;
    fw_mpi_combine(&o->reducer, o->fetched, o->given, o->bytes);
    fw_mpi_unpack(o->there, o->given, o->bytes);
}

/* Runs with the origin's memory in place. */
static void give_result(void *state) {
    const operation *o = state;
    fw_mpi_unpack(o->in, o->fetched, fw_mpi_bytes(o->there));
}

static void find_place(const fw_mpi_window *w, operation *o) {
    const fw_mpi_exposure *memory = &w->shared->members[o->target];
    const fw_mpi_type *type = o->there.type;
    ptrdiff_t offset = o->place * memory->unit;
    ptrdiff_t span = (ptrdiff_t)(o->there.count - 1) * fw_mpi_extent(type);
    ptrdiff_t lowest = offset + type->true_lower + FW_MIN(span, 0);
    ptrdiff_t highest = offset + type->true_upper + FW_MAX(span, 0);
    FW_MPI_REQUIRE(w->flavour == MPI_WIN_FLAVOR_DYNAMIC || !fw_mpi_bytes(o->there) ||
                       (lowest >= 0 && highest <= memory->size),
                   MPI_ERR_RMA_RANGE,
                   "bytes %td to %td are not within the %td B of rank %d's window", lowest, highest,
                   memory->size, o->target);
    o->there.start = (char *)((uintptr_t)memory->base + (uintptr_t)offset);
    o->lowest = (uintptr_t)memory->base + (uintptr_t)lowest;
    o->highest = (uintptr_t)memory->base + (uintptr_t)highest;
}

/* Checks an operation, and takes from the origin all that it needs. */
static operation *prepare(fw_mpi_window *w, operation *o) {
    size_t room = fw_mpi_bytes(o->there);
    find_place(w, o);
    o->bytes = o->out.type ? fw_mpi_bytes(fw_mpi_placed(o->out)) : room;
    if (o->bytes > room)
        fw_mpi_fail_truncated(MPI_ERR_TRUNCATE, room, o->bytes, (int)w->comm.rank);
    if (o->in.type && fw_mpi_bytes(fw_mpi_placed(o->in)) < room)
        fw_mpi_fail_truncated(MPI_ERR_TRUNCATE, fw_mpi_bytes(o->in), room, o->target);
    o->given = o->out.type ? fw_mpi_alloc(o->bytes, 1) : NULL;
    o->fetched = o->in.type || o->reducer.op != MPI_REPLACE ? fw_mpi_alloc(room, 1) : NULL;
    if (o->given)
        fw_mpi_pack(o->out, o->given);
    fw_mpi_hold_type(o->there.type);
    if (o->in.type)
        fw_mpi_hold_type(o->in.type);
    o->window = w;
    o = fw_mpi_copy(o, 1, sizeof *o);
    TAILQ_INSERT_TAIL(&w->under_way, o, under_way);
    return o;
}

static operation *earlier_at_same_place(operation *o) {
    operation *other = TAILQ_FIRST(&o->window->under_way);
    while (other != o && (other->target != o->target || other->highest <= o->lowest ||
                          other->lowest >= o->highest))
        other = TAILQ_NEXT(other, under_way);
    return other == o ? NULL : other;
}

/* An origin's operations on one place take effect in order, even if the network has changed that.
 */
static void move_data(operation *o) {
    for (operation *earlier; (earlier = earlier_at_same_place(o));)
        move_data(earlier);
    const fw_mpi_comm *comm = &o->window->comm;
    fw_mpi_visit(comm->shared->members[o->target], (const void *)o->lowest, apply, o);
    if (o->in.type) {
        fw_mpi_visit(comm->shared->members[comm->rank], o->in.start + o->in.type->true_lower,
                     give_result, o);
        fw_mpi_release_type(o->in.type);
    }
    fw_mpi_release_type(o->there.type);
    free(o->given);
    free(o->fetched);
    TAILQ_REMOVE(&o->window->under_way, o, under_way);
    o->window = NULL;
}

static void land(operation *o) {
    if (o->window)
        move_data(o);
    free(o);
}

void fw_mpi_apply_landed(void) {
    fw_mpi_job *job = fw_job_of_ranks;
    for (size_t i = 0; i < job->landed.count; i++)
        land((operation *)job->landed.items[i]);
    job->landed.count = 0;
}

/* One that both gives and fetches is a put and a get. It lands with the get, which comes second. */
static fw_mpi_request *time_operation(fw_mpi_window *w, const operation *o, const void *to_land) {
    uint32_t target = (uint32_t)o->target;
    if (o->is_atomic)
        return time_access(w, FW_OP_ATOMIC, target, o->bytes, to_land);
    if (!o->in.type)
        return time_access(w, FW_OP_PUT, target, o->bytes, to_land);
    if (o->out.type)
        time_access(w, FW_OP_PUT, target, o->bytes, NULL);
    return time_access(w, FW_OP_GET, target, fw_mpi_bytes(o->there), to_land);
}

/* Where an operation both gives and fetches, what it finds depends on when it comes, in any epoch.
 */
static void perform(MPI_Win win, operation o, MPI_Request *request) {
    fw_mpi_window *w = fw_mpi_window_of(win);
    fw_mpi_request *r = NULL;
    if (o.target != MPI_PROC_NULL) {
        uint32_t target = fw_mpi_check_rank(&w->comm, o.target, "target");
        bool is_locked = w->locks_all || (w->locks && w->locks[target]);
        FW_MPI_REQUIRE(is_locked || w->is_fenced || w->has_started, MPI_ERR_RMA_SYNC,
                       "no fence, start or lock has opened an epoch for rank %d", o.target);
        bool lands_later = (is_locked || (o.in.type && o.out.type)) && !fw_job_of_ranks->is_alone;
        operation *started = prepare(w, &o);
        r = time_operation(w, started, lands_later ? started : NULL);
        if (!lands_later)
            land(started);
    }
    if (request && r)
        r->users++;
    if (request)
        fw_mpi_hand_out(r ? r : fw_mpi_new_request(NULL, NULL), request);
}

static operation on(int target, MPI_Aint place, int count, MPI_Datatype type, MPI_Op op) {
    return (operation){.target = target,
                       .place = place,
                       .there = fw_mpi_buffer_of(NULL, count, type),
                       .reducer = fw_mpi_reducer_of(op, type, true)};
}

void fw_MPI_Raccumulate(const void *out, int out_count, MPI_Datatype out_type, int target,
                        MPI_Aint place, int count, MPI_Datatype type, MPI_Op op, MPI_Win win,
                        MPI_Request *request) {
    operation o = on(target, place, count, type, op);
    o.out = fw_mpi_buffer_of(out, out_count, out_type);
    perform(win, o, request);
}

void fw_MPI_Rput(const void *out, int out_count, MPI_Datatype out_type, int target, MPI_Aint place,
                 int count, MPI_Datatype type, MPI_Win win, MPI_Request *request) {
    fw_MPI_Raccumulate(out, out_count, out_type, target, place, count, type, MPI_REPLACE, win,
                       request);
}

void fw_MPI_Rget_accumulate(const void *out, int out_count, MPI_Datatype out_type, void *in,
                            int in_count, MPI_Datatype in_type, int target, MPI_Aint place,
                            int count, MPI_Datatype type, MPI_Op op, MPI_Win win,
                            MPI_Request *request) {
    operation o = on(target, place, count, type, op);
    o.in = fw_mpi_buffer_of(in, in_count, in_type);
    if (op != MPI_NO_OP)
        o.out = fw_mpi_buffer_of(out, out_count, out_type);
    perform(win, o, request);
}

void fw_MPI_Rget(void *in, int in_count, MPI_Datatype in_type, int target, MPI_Aint place,
                 int count, MPI_Datatype type, MPI_Win win, MPI_Request *request) {
    fw_MPI_Rget_accumulate(NULL, 0, in_type, in, in_count, in_type, target, place, count, type,
                           MPI_NO_OP, win, request);
}

static operation on_word(const void *out, void *in, MPI_Datatype type, int target, MPI_Aint place,
                         MPI_Op op) {
    operation o = on(target, place, 1, type, op);
    FW_MPI_REQUIRE(o.there.type->named, MPI_ERR_TYPE, "it takes only a predefined datatype");
    o.is_atomic = true;
    o.in = fw_mpi_buffer_of(in, 1, type);
    if (op != MPI_NO_OP)
        o.out = fw_mpi_buffer_of(out, 1, type);
    return o;
}

void fw_MPI_Fetch_and_op(const void *out, void *in, MPI_Datatype type, int target, MPI_Aint place,
                         MPI_Op op, MPI_Win win) {
    perform(win, on_word(out, in, type, target, place, op), NULL);
}

void fw_MPI_Compare_and_swap(const void *out, const void *expected, void *in, MPI_Datatype type,
                             int target, MPI_Aint place, MPI_Win win) {
    operation o = on_word(out, in, type, target, place, MPI_REPLACE);
    fw_mpi_pack(fw_mpi_placed(fw_mpi_buffer_of(expected, 1, type)), o.expected);
    o.compares = true;
    perform(win, o, NULL);
}
