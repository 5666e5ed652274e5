/* The definitions of an OTF2 archive: its ranks, MPI calls, groups, communicators and windows.
 *
 * MPI's group of the type COMM_LOCATIONS lists, in the order of the ranks, the thread of each that
 * has called MPI_Init. The other groups list ranks. */
#include "workloads/traces/otf2/import.h"

#include <inttypes.h>
#include <strings.h>

enum { MEMBERS_PER_RANK = 16 };

void fw_otf2_fail(fw_otf2_import *im, const char *format, ...) {
    if (fw_otf2_failed(im))
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *text = fw_vformat(im->scratch, format, arguments);
    va_end(arguments);
    fw_lines_fail_at(&im->reader->lines, im->reader->lines.text.path, text);
}

void fw_otf2_refuse_event(fw_otf2_import *im, const char *text) {
    const fw_otf2_location *at = &im->location;
    fw_otf2_fail(im, "rank %u %s%s%s; the archive is damaged, so record it again", at->rank, text,
                 at->depth ? ", in " : "", at->depth ? at->call.name : "");
}

void fw_otf2_notify(fw_otf2_import *im, const char *text) {
    fw_trace_reader *reader = im->reader;
    if (!reader->trace->notice.text)
        reader->trace->notice =
            (fw_remark){.key = "workload.file",
                        .text = text,
                        .place = fw_copy_text(reader->lasting, reader->lines.text.path)};
}

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* The first entry that starts the name counts, with or without the I of a non-blocking call. */
static fw_otf2_role role_of(const char *name) {
    static const struct {
        fw_otf2_role role;
        const char *starts[20];
    } roles[] = {
        {FW_OTF2_PLAIN, {"initialized", "finalized", "reduce_local"}},
        {FW_OTF2_INIT, {"init"}},
        {FW_OTF2_FINALIZE, {"finalize"}},
        {FW_OTF2_SYNCHRONOUS, {"ssend"}},
        {FW_OTF2_BUFFERED, {"bsend"}},
        {FW_OTF2_WIN_POST, {"win_post"}},
        {FW_OTF2_WIN_START, {"win_start"}},
        {FW_OTF2_WIN_COMPLETE, {"win_complete"}},
        {FW_OTF2_WIN_WAIT, {"win_wait", "win_test"}},
        {FW_OTF2_COMMUNICATES,
         {"barrier", "bcast", "gather", "scatter", "allgather", "alltoall", "allreduce", "reduce",
          "scan", "exscan", "neighbor_", "mrecv", "isendrecv", "psend", "precv"}},
        {FW_OTF2_COMMUNICATES,
         {"file_read", "file_write", "file_iread", "file_iwrite", "comm_spawn", "comm_accept",
          "comm_connect", "comm_join"}},
        {FW_OTF2_SENDRECV, {"sendrecv"}},
    };
    if (!starts_with(name, "MPI_"))
        return FW_OTF2_PLAIN;
    name += strlen("MPI_");
    const char *blocking = name + starts_with(name, "i");
    for (size_t i = 0; i < FW_COUNT_OF(roles); i++)
        for (const char *const *start = roles[i].starts; *start; start++)
            if (starts_with(name, *start) || starts_with(blocking, *start))
                return roles[i].role;
    return FW_OTF2_PLAIN;
}

static void define_region(fw_otf2_import *im, const fw_otf2_record *r) {
    if (r->tag != OTF2_PARADIGM_MPI)
        return;
    uint32_t string = fw_map_get(&im->string_of, r->peer);
    const char *name = string == FW_NONE ? "an MPI call" : im->strings.items[string];
    *fw_map_entry(im->scratch, &im->call_of, r->ref) = (uint32_t)im->calls.count;
    FW_PUSH(im->scratch, im->calls, (fw_otf2_call){.name = name, .role = role_of(name)});
}

static void add_member(fw_otf2_import *im, uint64_t member) {
    fw_otf2_group *group = im->groups.count ? &im->groups.items[im->groups.count - 1] : NULL;
    if (!group || group->paradigm != OTF2_PARADIGM_MPI)
        return;
    uint32_t ranks = (uint32_t)im->rank_of.count;
    if (group->type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
        uint32_t *rank = fw_map_entry(im->scratch, &im->rank_of, member);
        if (*rank != FW_NONE)
            fw_otf2_fail(im, "the definitions give location %" PRIu64 " two ranks", member);
        *rank = ranks;
    } else if (group->type == OTF2_GROUP_TYPE_COMM_GROUP) {
        if (member >= ranks)
            fw_otf2_fail(im, "the definitions have %u ranks, but a group with rank %" PRIu64, ranks,
                         member);
        FW_PUSH(im->scratch, group->ranks, (uint32_t)member);
    }
}

void fw_otf2_define(fw_otf2_import *im, const fw_otf2_record *r, const char *text) {
    fw_arena *arena = im->scratch;
    switch (r->kind) {
    case FW_OTF2_CLOCK:
        im->ticks_per_second = (double)r->bytes;
        break;
    case FW_OTF2_STRING:
        *fw_map_entry(arena, &im->string_of, r->ref) = (uint32_t)im->strings.count;
        FW_PUSH(arena, im->strings, fw_copy_text(arena, text));
        break;
    case FW_OTF2_REGION:
        define_region(im, r);
        break;
    case FW_OTF2_GROUP:
        *fw_map_entry(arena, &im->group_of, r->ref) = (uint32_t)im->groups.count;
        FW_PUSH(arena, im->groups,
                (fw_otf2_group){.type = r->peer,
                                .paradigm = r->tag,
                                .is_global = r->id & OTF2_GROUP_FLAG_GLOBAL_MEMBERS});
        break;
    case FW_OTF2_MEMBER:
        add_member(im, r->id);
        break;
    case FW_OTF2_COMMUNICATOR:
        *fw_map_entry(arena, &im->definition_of, r->ref) = (uint32_t)im->definitions.count;
        FW_PUSH(arena, im->definitions, *r);
        break;
    default:
        *fw_map_entry(arena, &im->windows, r->ref) = r->peer;
    }
}

void fw_otf2_create_script(fw_otf2_import *im) {
    fw_trace_reader *reader = im->reader;
    size_t ranks = im->rank_of.count;
    if (!ranks)
        fw_otf2_fail(im, "this archive has no MPI ranks; record an MPI program, with Score-P");
    else if (ranks > reader->most_ranks)
        fw_otf2_fail(im, "this archive has %zu ranks, and a trace may have %u", ranks,
                     reader->most_ranks);
    else if (ranks > reader->processors)
        fw_otf2_fail(im,
                     "%zu ranks do not fit on this machine's %" PRIu64
                     " processors; use a larger machine",
                     ranks, reader->processors);
    else if (im->ticks_per_second == 0)
        fw_otf2_fail(im, "the definitions do not give the rate of the clock");
    if (fw_otf2_failed(im))
        return;
    reader->trace->ranks = (uint32_t)ranks;
    im->script = fw_script_create(reader);
    im->drafts = FW_NEW(im->scratch, fw_spool, ranks);
    im->is_read = FW_NEW(im->scratch, bool, ranks);
    FW_PUSH(im->scratch, im->communicators, (fw_otf2_communicator){0});
}

const fw_otf2_group *fw_otf2_find_group(fw_otf2_import *im, uint32_t ref) {
    uint32_t index = fw_map_get(&im->group_of, ref);
    if (index != FW_NONE)
        return &im->groups.items[index];
    fw_otf2_fail(im, "group %u is used, but not defined; the archive is damaged", ref);
    return NULL;
}

const fw_otf2_group *fw_otf2_first_group(fw_otf2_import *im, uint32_t communicator_ref) {
    uint32_t index = fw_map_get(&im->definition_of, communicator_ref);
    if (index != FW_NONE)
        return fw_otf2_find_group(im, im->definitions.items[index].peer);
    fw_otf2_fail(im, "a communicator or window is used, but not defined; the archive is damaged");
    return NULL;
}

static bool is_world(const fw_otf2_import *im, const fw_indices *ranks) {
    size_t place = 0;
    while (place < ranks->count && ranks->items[place] == place)
        place++;
    return place == im->reader->trace->ranks;
}

uint32_t fw_otf2_add_communicator(fw_otf2_import *im, const fw_indices *ranks) {
    uint32_t index = 0;
    if (!im->has_world && is_world(im, ranks)) {
        im->has_world = true;
    } else {
        uint32_t *members = FW_NEW(im->reader->lasting, uint32_t, ranks->count);
        for (size_t place = 0; place < ranks->count; place++)
            members[place] = ranks->items[place];
        index = (uint32_t)im->communicators.count;
        fw_script_add_communicator(im->script,
                                   (fw_group){.size = (uint32_t)ranks->count, .members = members});
        FW_PUSH(im->scratch, im->communicators, (fw_otf2_communicator){0});
    }
    size_t most = (size_t)MEMBERS_PER_RANK * im->reader->most_ranks;
    if (im->places.count + ranks->count > most)
        fw_otf2_fail(im, "communicators may have %zu members in all; use fewer", most);
    for (uint32_t place = 0; place < ranks->count; place++) {
        uint32_t rank = ranks->items[place];
        uint32_t *known = fw_map_entry(im->scratch, &im->places, fw_pair_key(index, rank));
        if (*known != FW_NONE)
            fw_otf2_fail(im, "the definitions put rank %u in a communicator twice", rank);
        *known = place;
    }
    return index;
}

static void list_ranks(fw_otf2_import *im, const fw_otf2_group *group, fw_indices *ranks) {
    if (group && group->type == OTF2_GROUP_TYPE_COMM_SELF)
        FW_PUSH(im->scratch, *ranks, im->location.rank);
    for (size_t i = 0; group && i < group->ranks.count; i++)
        FW_PUSH(im->scratch, *ranks, group->ranks.items[i]);
}

static uint32_t start_using(fw_otf2_import *im, const fw_otf2_group *first, uint32_t second) {
    fw_indices ranks = {0};
    list_ranks(im, first, &ranks);
    size_t first_size = ranks.count;
    if (second != FW_NONE)
        list_ranks(im, fw_otf2_find_group(im, second), &ranks);
    uint32_t index = fw_otf2_add_communicator(im, &ranks);
    im->communicators.items[index] =
        (fw_otf2_communicator){.second_group = ranks.count > first_size ? (uint32_t)first_size : 0,
                               .is_global = first->is_global,
                               .cursor_rank = FW_NONE};
    fw_release(im->scratch, ranks.items);
    return index;
}

uint32_t fw_otf2_use_communicator(fw_otf2_import *im, uint32_t ref) {
    const fw_otf2_group *first = fw_otf2_first_group(im, ref);
    uint32_t rank = im->location.rank;
    uint32_t second = im->definitions.items[fw_map_get(&im->definition_of, ref)].tag;
    uint64_t key = fw_pair_key(ref, first->type == OTF2_GROUP_TYPE_COMM_SELF ? rank : FW_NONE);
    uint32_t *index = fw_map_entry(im->scratch, &im->in_use, key);
    if (*index == FW_NONE)
        *index = start_using(im, first, second);
    if (fw_otf2_place(im, *index, rank) == FW_NONE)
        fw_otf2_refuse_event(im, "uses a communicator of which it is no member");
    return *index;
}

uint32_t fw_otf2_place_of_peer(fw_otf2_import *im, uint32_t communicator, uint32_t peer) {
    const fw_otf2_communicator *c = &im->communicators.items[communicator];
    uint64_t place = peer;
    uint32_t end = fw_otf2_members(im, communicator)->size;
    if (c->is_global)
        place = fw_otf2_place(im, communicator, peer);
    else if (fw_otf2_place(im, communicator, im->location.rank) < c->second_group)
        place += c->second_group;
    else if (c->second_group)
        end = c->second_group;
    if (place < end)
        return (uint32_t)place;
    fw_otf2_refuse_event(im, "names a peer or a root that is not in the communicator");
    return 0;
}
