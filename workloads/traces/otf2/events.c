/* Turns the events of an OTF2 archive into each rank's actions. */
#include "model/base/units.h"
#include "workloads/traces/otf2/import.h"

#include <inttypes.h>

/* The operands of an atomic operation that fit in the request of a get. */
enum { SMALL_OPERANDS = 16, LOCK_BYTES = 8 };

/* Requests and one-sided operations are numbered apart. */
enum { SENDRECV_KEY, REQUEST_KEYS, RMA_KEYS };

/* MPI's tags are below this. Those above it synchronise windows. */
#define FIRST_WINDOW_TAG (UINT32_C(1) << 31)

static uint64_t key_of(uint64_t id, unsigned keys) {
    return id << 2 | keys;
}

static void count_lack(fw_otf2_import *im, const char *name, uint64_t count) {
    size_t i = 0;
    while (i < im->lacks.count && strcmp(im->lacks.items[i].name, name) != 0)
        i++;
    if (i == im->lacks.count)
        FW_PUSH(im->scratch, im->lacks, (fw_otf2_lack){.name = name});
    im->lacks.items[i].count += count;
}

static void add_computation(fw_otf2_import *im) {
    double time = (double)im->location.computed * (1e12 / im->ticks_per_second);
    im->location.computed = 0;
    if (time > FW_LONGEST)
        fw_otf2_fail(im,
                     "rank %u computes for over 100000 s between two calls; record a shorter run",
                     im->location.rank);
    else if (time > 0)
        fw_otf2_append(im, &(fw_otf2_step){
                               {{.kind = FW_DO_COMPUTE, .amount = (uint64_t)fw_round_time(time)}}});
}

static uint32_t add(fw_otf2_import *im, fw_action action) {
    if (action.amount > (uint64_t)FW_MOST_BYTES)
        fw_otf2_refuse_event(im, "has a message of over 1 PiB");
    add_computation(im);
    return fw_otf2_append(im, &(fw_otf2_step){.action = action});
}

static void add_wait(fw_otf2_import *im, uint64_t key) {
    add(im, (fw_action){{.kind = FW_DO_WAIT, .key = key}});
}

static void pass_time(fw_otf2_location *at, uint64_t time) {
    if (at->has_started && !at->has_finalized && !at->is_off && !at->depth && time > at->time)
        at->computed += time - at->time;
    at->time = FW_MAX(at->time, time);
    at->has_started = true;
}

static void enter(fw_otf2_import *im, uint32_t region) {
    fw_otf2_location *at = &im->location;
    uint32_t call = fw_map_get(&im->call_of, region);
    if (call == FW_NONE || at->depth++)
        return;
    at->call = im->calls.items[call];
    at->call_has_record = false;
    if (at->call.role == FW_OTF2_INIT)
        at->computed = 0;
    at->has_finalized |= at->call.role == FW_OTF2_FINALIZE;
}

static void leave(fw_otf2_import *im, uint32_t region) {
    fw_otf2_location *at = &im->location;
    if (!at->depth || fw_map_get(&im->call_of, region) == FW_NONE || --at->depth)
        return;
    if (at->call.role == FW_OTF2_COMMUNICATES && !at->call_has_record)
        count_lack(im, at->call.name, 1);
    if (at->call.role == FW_OTF2_SENDRECV && at->rank != FW_NONE)
        add_wait(im, SENDRECV_KEY);
    at->call.role = FW_OTF2_PLAIN;
}

/* Forgets an open receive or collective, and returns its index in the draft, or FW_NONE. */
static uint32_t close_request(fw_otf2_import *im, uint64_t id) {
    uint32_t index = fw_map_get(&im->location.requests, id);
    if (index != FW_NONE)
        fw_map_remove(&im->location.requests, id);
    return index;
}

/* Adds a receive or a collective that has ended. If it has a request, it started earlier. */
static void add_ended(fw_otf2_import *im, uint64_t id, fw_otf2_step step) {
    uint32_t start = id == FW_OTF2_BLOCKING ? FW_NONE : close_request(im, id);
    if (start == FW_NONE) {
        add_computation(im);
        fw_otf2_append(im, &step);
        return;
    }
    step.action.flags = FW_FILED;
    step.action.key = key_of(id, REQUEST_KEYS);
    fw_otf2_replace(im, start, &step);
    add_wait(im, step.action.key);
}

/* Sends are searched for. A list of the open ones would grow with every request that the program
 * frees, as that leaves no record. */
static void cancel(fw_otf2_import *im, uint64_t id) {
    if (close_request(im, id) != FW_NONE)
        return;
    for (uint32_t index = im->draft.count; index-- > 0;) {
        fw_action a = fw_otf2_step_at(im, index).action;
        if (a.kind == FW_DO_SEND && a.key == key_of(id, REQUEST_KEYS)) {
            fw_otf2_replace(im, index, &(fw_otf2_step){0});
            return;
        }
    }
    fw_otf2_refuse_event(im, "cancels a request that it has not started");
}

static uint32_t rank_of_peer(fw_otf2_import *im, uint32_t communicator, uint32_t peer) {
    return fw_group_rank(fw_otf2_members(im, communicator),
                         fw_otf2_place_of_peer(im, communicator, peer));
}

static void add_message(fw_otf2_import *im, const fw_otf2_record *r, uint32_t communicator) {
    fw_action a = {{.kind = FW_DO_RECEIVE,
                    .peer = rank_of_peer(im, communicator, r->peer),
                    .tag = r->tag,
                    .communicator = communicator}};
    if (r->tag >= FIRST_WINDOW_TAG)
        fw_otf2_refuse_event(im, "has a negative tag");
    if (r->kind == FW_OTF2_RECEIVE) {
        add_ended(im, r->id, (fw_otf2_step){.action = a});
        return;
    }
    fw_otf2_role role = im->location.call.role;
    a.kind = FW_DO_SEND;
    a.amount = r->bytes;
    a.key = r->id == FW_OTF2_BLOCKING ? SENDRECV_KEY : key_of(r->id, REQUEST_KEYS);
    a.flags = (r->id != FW_OTF2_BLOCKING || role == FW_OTF2_SENDRECV ? FW_FILED : 0) |
              (role == FW_OTF2_SYNCHRONOUS ? FW_SYNCHRONOUS : 0) |
              (role == FW_OTF2_BUFFERED ? FW_BUFFERED : 0);
    add(im, a);
}

static fw_otf2_step collective_step(fw_otf2_import *im, uint32_t communicator, uint32_t operation) {
    return (fw_otf2_step){{{.kind = FW_DO_COLLECTIVE,
                            .collective = operation,
                            .peer = FW_NONE,
                            .tag = fw_otf2_place(im, communicator, im->location.rank),
                            .communicator = communicator}}};
}

static void add_collective(fw_otf2_import *im, const fw_otf2_record *r, uint32_t communicator) {
    fw_otf2_step step = collective_step(im, communicator, r->tag);
    step.action.amount = r->bytes;
    step.received = r->received;
    bool has_root = r->tag == OTF2_COLLECTIVE_OP_REDUCE ||
                    (r->tag >= OTF2_COLLECTIVE_OP_BCAST && r->tag <= OTF2_COLLECTIVE_OP_SCATTERV);
    if (has_root && r->peer == OTF2_COLLECTIVE_ROOT_SELF)
        step.action.peer = step.action.tag;
    else if (has_root && r->peer < OTF2_COLLECTIVE_ROOT_THIS_GROUP)
        step.action.peer = fw_otf2_place_of_peer(im, communicator, r->peer);
    add_ended(im, r->id, step);
}

/* An accumulate is a put of its operands, and a get of its result if it has one. If they are a word
 * or two, that is one atomic operation. */
static void add_access(fw_otf2_import *im, const fw_otf2_record *r, uint32_t communicator) {
    fw_action a = {{.peer = rank_of_peer(im, communicator, r->peer),
                    .key = key_of(r->id, RMA_KEYS),
                    .flags = FW_FILED | FW_JOINS}};
    bool gets = r->kind == FW_OTF2_GET || r->received;
    if (!gets || r->bytes > SMALL_OPERANDS) {
        a.kind = FW_DO_PUT;
        a.amount = r->bytes;
        add(im, a);
    }
    if (gets) {
        a.kind = r->kind == FW_OTF2_GET || r->bytes > SMALL_OPERANDS ? FW_DO_GET : FW_DO_ATOMIC;
        a.amount = r->received;
        add(im, a);
    }
}

/* A post tells the origins that they may start, and a complete tells the targets that they may stop
 * waiting. */
static void synchronise_group(fw_otf2_import *im, const fw_otf2_record *r, uint32_t communicator) {
    fw_otf2_role role = im->location.call.role;
    const fw_otf2_group *group = fw_otf2_find_group(im, r->peer);
    if (!group || r->tag == OTF2_RMA_SYNC_LEVEL_NONE)
        return;
    if (role < FW_OTF2_WIN_POST || role > FW_OTF2_WIN_WAIT) {
        count_lack(im, "a window's synchronisation in an unknown call", 1);
        return;
    }
    bool sends = role == FW_OTF2_WIN_POST || role == FW_OTF2_WIN_COMPLETE;
    fw_action a = {{.kind = sends ? FW_DO_SEND : FW_DO_RECEIVE,
                    .tag = FIRST_WINDOW_TAG + 2 * (r->ref % (FIRST_WINDOW_TAG / 4)) +
                           (role >= FW_OTF2_WIN_COMPLETE),
                    .flags = sends ? FW_BUFFERED : 0,
                    .communicator = communicator}};
    bool is_self = group->type == OTF2_GROUP_TYPE_COMM_SELF;
    for (size_t i = 0; i < (is_self ? 1 : group->ranks.count); i++) {
        a.peer = is_self ? im->location.rank : group->ranks.items[i];
        add(im, a);
    }
}

static void add_traffic(fw_otf2_import *im, const fw_otf2_record *r, uint32_t communicator) {
    switch (r->kind) {
    case FW_OTF2_SEND:
    case FW_OTF2_RECEIVE:
        add_message(im, r, communicator);
        break;
    case FW_OTF2_COLLECTIVE:
        add_collective(im, r, communicator);
        break;
    case FW_OTF2_FENCE:
        if (r->tag & OTF2_RMA_SYNC_LEVEL_PROCESS)
            add(im, collective_step(im, communicator, OTF2_COLLECTIVE_OP_BARRIER).action);
        break;
    case FW_OTF2_GROUP_SYNC:
        synchronise_group(im, r, communicator);
        break;
    case FW_OTF2_LOCK:
    case FW_OTF2_UNLOCK:
        if (r->peer != FW_NONE)
            add(im, (fw_action){{.kind = FW_DO_ATOMIC,
                                 .amount = LOCK_BYTES,
                                 .peer = rank_of_peer(im, communicator, r->peer)}});
        break;
    default:
        add_access(im, r, communicator);
    }
}

/* Takes an event on a communicator or a window. Score-P also records the making of communicators as
 * collectives, and copies to and from a GPU as one-sided operations. Those are left out. */
static void take_traffic(fw_otf2_import *im, const fw_otf2_record *r) {
    if (r->kind == FW_OTF2_COLLECTIVE && r->tag >= OTF2_COLLECTIVE_OP_CREATE_HANDLE) {
        close_request(im, r->id);
        return;
    }
    bool is_one_sided = r->kind >= FW_OTF2_PUT;
    uint32_t ref = is_one_sided ? fw_map_get(&im->windows, r->ref) : r->ref;
    const fw_otf2_group *group = fw_otf2_first_group(im, ref);
    if (!group)
        return;
    if (group->paradigm != OTF2_PARADIGM_MPI) {
        if (!is_one_sided || group->paradigm == OTF2_PARADIGM_SHMEM)
            count_lack(im, "a transfer by another library than MPI", 1);
    } else if (im->location.rank == FW_NONE) {
        count_lack(im, "an MPI call by a second thread", 1);
    } else {
        uint32_t communicator = fw_otf2_use_communicator(im, ref);
        if (!fw_otf2_failed(im))
            add_traffic(im, r, communicator);
    }
}

static void take_request(fw_otf2_import *im, const fw_otf2_record *r) {
    bool is_test = r->kind == FW_OTF2_TEST || r->kind == FW_OTF2_RMA_TEST;
    uint64_t key = key_of(r->id, r->kind >= FW_OTF2_RMA_COMPLETE ? RMA_KEYS : REQUEST_KEYS);
    if (r->kind == FW_OTF2_REQUEST) {
        uint32_t index = add(im, fw_no_action);
        *fw_map_entry(im->scratch, &im->location.requests, r->id) = index;
    } else if (r->kind == FW_OTF2_CANCEL) {
        cancel(im, r->id);
    } else {
        add(im, (fw_action){{.kind = is_test ? FW_DO_TEST : FW_DO_WAIT, .key = key}});
    }
}

static void take_event(fw_otf2_import *im, const fw_otf2_record *r) {
    fw_otf2_location *at = &im->location;
    pass_time(at, r->time);
    at->call_has_record |= r->kind >= FW_OTF2_REQUEST;
    if (r->kind == FW_OTF2_ENTER)
        enter(im, r->ref);
    else if (r->kind == FW_OTF2_LEAVE)
        leave(im, r->ref);
    else if (r->kind == FW_OTF2_FLUSH)
        at->time = FW_MAX(at->time, r->id);
    else if (r->kind == FW_OTF2_RECORDING)
        at->is_off = r->tag == OTF2_MEASUREMENT_OFF;
    else if (r->kind >= FW_OTF2_SEND)
        take_traffic(im, r);
    else if (at->rank != FW_NONE)
        take_request(im, r);
}

static void end_location(fw_otf2_import *im) {
    fw_otf2_location *at = &im->location;
    if (!im->script)
        fw_otf2_create_script(im);
    if (at->rank == FW_NONE || fw_otf2_failed(im))
        return;
    if (at->depth)
        fw_otf2_refuse_event(im, "stops before its end");
    if (at->requests.count)
        fw_otf2_notify(im, "some receives are left out, as they never completed and so the trace "
                           "does not name their senders");
    fw_release(im->scratch, at->requests.slots);
    add_computation(im);
    fw_otf2_close_draft(im);
}

static void start_location(fw_otf2_import *im, uint64_t location) {
    end_location(im);
    uint32_t rank = fw_map_get(&im->rank_of, location);
    im->location = (fw_otf2_location){.rank = rank};
    if (rank == FW_NONE || fw_otf2_failed(im))
        return;
    if (im->is_read[rank])
        fw_otf2_refuse_event(im, "is defined twice");
    im->is_read[rank] = true;
}

fw_otf2_import *fw_otf2_begin(fw_trace_reader *reader) {
    fw_arena *scratch = &reader->lines.text.context->arena;
    fw_otf2_import *im = FW_NEW(scratch, fw_otf2_import, 1);
    *im = (fw_otf2_import){
        .reader = reader, .scratch = scratch, .location.rank = FW_NONE, .spill.arena = scratch};
    return im;
}

void fw_otf2_take(fw_otf2_import *im, const fw_otf2_record *record, const char *text) {
    if (fw_otf2_failed(im) || record->kind >= FW_OTF2_KINDS)
        return;
    if (record->kind == FW_OTF2_INCOMPLETE)
        count_lack(im, "any MPI calls made while recording was off", 0);
    else if (record->kind == FW_OTF2_LOCATION)
        start_location(im, record->id);
    else if (record->kind < FW_OTF2_LOCATION && !im->script)
        fw_otf2_define(im, record, text);
    else if (record->kind > FW_OTF2_LOCATION && im->script)
        take_event(im, record);
}

static void list_lacks(fw_otf2_import *im) {
    fw_trace_reader *reader = im->reader;
    fw_text text = {0};
    for (size_t i = 0; i < im->lacks.count; i++) {
        const fw_otf2_lack *lack = &im->lacks.items[i];
        fw_append(reader->lasting, &text, "%s", i ? ", " : "");
        if (lack->count)
            fw_append(reader->lasting, &text, "%" PRIu64 " x ", lack->count);
        fw_append(reader->lasting, &text, "%.100s", lack->name);
    }
    reader->trace->lacks = text.items;
    reader->trace->lacks_place = fw_copy_text(reader->lasting, reader->lines.text.path);
}

void fw_otf2_end(fw_otf2_import *im) {
    end_location(im);
    for (uint32_t rank = 0; !fw_otf2_failed(im) && rank < im->reader->trace->ranks; rank++)
        if (!im->is_read[rank])
            fw_otf2_fail(im, "rank %u has no location; the archive is damaged", rank);
    if (fw_otf2_failed(im))
        return;
    list_lacks(im);
    fw_otf2_write_script(im);
}
