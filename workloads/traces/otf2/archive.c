/* Reads the files of an OTF2 archive: NAME.otf2, which is its anchor, NAME.def, and for each
 * location NAME/LOCATION.def and NAME/LOCATION.evt.
 *
 * The OTF2 library trusts its input, prints, and has a global error handler. So it runs in a child
 * process, which sends the records through a pipe. */
#include "model/base/meter.h"
#include "workloads/traces/otf2/import.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <otf2/otf2.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child's own kinds of record. */
enum {
    LOCATION_READ =
        FW_OTF2_KINDS, /* id: a hash of all files so far; bytes over received: the progress */
    FAILURE,           /* a text */
    NO_MEMORY,
    END,
};

enum { LONGEST_TEXT = 1023, LONGEST_NAME = 100, BLOCK = 1 << 16 };

/* The child is stopped if it has had this much processor time, as the library may loop for ever. */
enum { LEAST_SECONDS = 10, BYTES_PER_SECOND = 200000 };

typedef struct {
    uint64_t id, events;
} location;

typedef struct {
    fw_arena *arena;
    const char *anchor, *stem;
    FILE *pipe;
    OTF2_Reader *library;
    OTF2_ErrorCode error; /* the library's first */
    FW_VECTOR(location) locations;
    const char *path; /* of the file that is being read */
    uint64_t key, bytes;
} child;

static OTF2_CallbackCode put(void *to, fw_otf2_record record) {
    if (fwrite(&record, sizeof record, 1, ((child *)to)->pipe) != 1)
        _exit(1);
    return OTF2_CALLBACK_SUCCESS;
}

/* A text follows its record, whose `bytes` is its length. */
static OTF2_CallbackCode put_text(child *c, fw_otf2_record record, const char *text, size_t most) {
    record.bytes = strnlen(text, most);
    put(c, record);
    fwrite(text, 1, record.bytes, c->pipe);
    return OTF2_CALLBACK_SUCCESS;
}

static _Noreturn void finish(child *c, uint32_t kind, const char *text) {
    put_text(c, (fw_otf2_record){.kind = kind}, text, LONGEST_TEXT);
    fflush(c->pipe);
    _exit(0);
}

static _Noreturn void refuse_file(child *c, const char *problem) {
    finish(c, FAILURE, fw_format(c->arena, "cannot read %s: %s", c->path, problem));
}

static void require(child *c, bool has_worked) {
    if (!has_worked)
        refuse_file(c, fw_format(c->arena, "it is damaged or cut short%s%s",
                                 c->error ? ". The OTF2 library says: " : "",
                                 c->error ? OTF2_Error_GetDescription(c->error) : ""));
}

/* The library's callbacks take many arguments that are of no use here. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static OTF2_ErrorCode on_error(void *to, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments) {
    child *c = to;
    if (!c->error && code > OTF2_SUCCESS)
        c->error = code;
    return code;
}

static OTF2_CallbackCode on_clock(void *to, uint64_t rate, uint64_t offset, uint64_t length,
                                  uint64_t date) {
    return put(to, (fw_otf2_record){.kind = FW_OTF2_CLOCK, .bytes = rate});
}

static OTF2_CallbackCode on_string(void *to, OTF2_StringRef self, const char *text) {
    return put_text(to, (fw_otf2_record){.kind = FW_OTF2_STRING, .ref = self}, text, LONGEST_NAME);
}

static OTF2_CallbackCode on_location(void *to, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef process) {
    child *c = to;
    FW_PUSH(c->arena, c->locations, (location){.id = self, .events = events});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *to, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line) {
    return put(
        to, (fw_otf2_record){.kind = FW_OTF2_REGION, .ref = self, .peer = name, .tag = paradigm});
}

static OTF2_CallbackCode on_group(void *to, OTF2_GroupRef self, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members) {
    put(to, (fw_otf2_record){
                .kind = FW_OTF2_GROUP, .ref = self, .peer = type, .tag = paradigm, .id = flags});
    for (uint32_t i = 0; i < count; i++)
        put(to, (fw_otf2_record){.kind = FW_OTF2_MEMBER, .id = members[i]});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_intercommunicator(void *to, OTF2_CommRef self, OTF2_StringRef name,
                                              OTF2_GroupRef first, OTF2_GroupRef second,
                                              OTF2_CommRef parent, OTF2_CommFlag flags) {
    return put(to, (fw_otf2_record){
                       .kind = FW_OTF2_COMMUNICATOR, .ref = self, .peer = first, .tag = second});
}

static OTF2_CallbackCode on_communicator(void *to, OTF2_CommRef self, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent,
                                         OTF2_CommFlag flags) {
    return on_intercommunicator(to, self, name, group, FW_NONE, parent, flags);
}

static OTF2_CallbackCode on_window(void *to, OTF2_RmaWinRef self, OTF2_StringRef name,
                                   OTF2_CommRef communicator, OTF2_RmaWinFlag flags) {
    return put(to, (fw_otf2_record){.kind = FW_OTF2_WINDOW, .ref = self, .peer = communicator});
}

/* Each event that is read: its name in OTF2, its arguments, and the record that it becomes. */
#define EVENTS(EVENT)                                                                              \
    EVENT(Enter, (uint32_t region), FW_OTF2_ENTER, .ref = region)                                  \
    EVENT(Leave, (uint32_t region), FW_OTF2_LEAVE, .ref = region)                                  \
    EVENT(BufferFlush, (uint64_t end), FW_OTF2_FLUSH, .id = end)                                   \
    EVENT(MeasurementOnOff, (uint8_t mode), FW_OTF2_RECORDING, .tag = mode)                        \
    EVENT(MpiSend, (MESSAGE), FW_OTF2_SEND, MESSAGE_FIELDS, .id = FW_OTF2_BLOCKING)                \
    EVENT(MpiRecv, (MESSAGE), FW_OTF2_RECEIVE, MESSAGE_FIELDS, .id = FW_OTF2_BLOCKING)             \
    EVENT(MpiIsend, (MESSAGE, uint64_t id), FW_OTF2_SEND, MESSAGE_FIELDS, .id = id)                \
    EVENT(MpiIrecv, (MESSAGE, uint64_t id), FW_OTF2_RECEIVE, MESSAGE_FIELDS, .id = id)             \
    EVENT(MpiIrecvRequest, (uint64_t id), FW_OTF2_REQUEST, .id = id)                               \
    EVENT(MpiIsendComplete, (uint64_t id), FW_OTF2_COMPLETE, .id = id)                             \
    EVENT(MpiRequestTest, (uint64_t id), FW_OTF2_TEST, .id = id)                                   \
    EVENT(MpiRequestCancelled, (uint64_t id), FW_OTF2_CANCEL, .id = id)                            \
    EVENT(MpiCollectiveEnd, (CALL), FW_OTF2_COLLECTIVE, CALL_FIELDS, .id = FW_OTF2_BLOCKING)       \
    EVENT(NonBlockingCollectiveRequest, (uint64_t id), FW_OTF2_REQUEST, .id = id)                  \
    EVENT(NonBlockingCollectiveComplete, (CALL, uint64_t id), FW_OTF2_COLLECTIVE, CALL_FIELDS,     \
          .id = id)                                                                                \
    EVENT(RmaPut, (TARGET, uint64_t bytes, uint64_t id), FW_OTF2_PUT, TARGET_FIELDS,               \
          .bytes = bytes, .id = id)                                                                \
    EVENT(RmaGet, (TARGET, uint64_t bytes, uint64_t id), FW_OTF2_GET, TARGET_FIELDS,               \
          .received = bytes, .id = id)                                                             \
    EVENT(RmaAtomic, (TARGET, uint8_t type, uint64_t sent, uint64_t received, uint64_t id),        \
          FW_OTF2_ATOMIC, TARGET_FIELDS, .bytes = sent, .received = received, .id = id)            \
    EVENT(RmaOpCompleteBlocking, (uint32_t window, uint64_t id), FW_OTF2_RMA_COMPLETE, .id = id)   \
    EVENT(RmaOpCompleteNonBlocking, (uint32_t window, uint64_t id), FW_OTF2_RMA_COMPLETE,          \
          .id = id)                                                                                \
    EVENT(RmaOpCompleteRemote, (uint32_t window, uint64_t id), FW_OTF2_RMA_COMPLETE, .id = id)     \
    EVENT(RmaOpTest, (uint32_t window, uint64_t id), FW_OTF2_RMA_TEST, .id = id)                   \
    EVENT(RmaCollectiveEnd,                                                                        \
          (uint8_t operation, uint32_t level, TARGET, uint64_t sent, uint64_t received),           \
          FW_OTF2_FENCE, .ref = window, .tag = level)                                              \
    EVENT(RmaGroupSync, (uint32_t level, TARGET), FW_OTF2_GROUP_SYNC, TARGET_FIELDS, .tag = level) \
    EVENT(RmaRequestLock, (TARGET, uint64_t lock, uint8_t type), FW_OTF2_LOCK, TARGET_FIELDS)      \
    EVENT(RmaReleaseLock, (TARGET, uint64_t lock), FW_OTF2_UNLOCK, TARGET_FIELDS)

#define MESSAGE uint32_t peer, uint32_t communicator, uint32_t tag, uint64_t bytes
#define MESSAGE_FIELDS .ref = communicator, .peer = peer, .tag = tag, .bytes = bytes
#define CALL \
    uint8_t operation, uint32_t communicator, uint32_t root, uint64_t sent, uint64_t received
#define CALL_FIELDS \
    .ref = communicator, .peer = root, .tag = operation, .bytes = sent, .received = received
#define TARGET uint32_t window, uint32_t peer
#define TARGET_FIELDS .ref = window, .peer = peer

#define LIST(...) __VA_ARGS__
#define DEFINE_CALLBACK(name, arguments, ...)                                            \
    static OTF2_CallbackCode on_##name(OTF2_LocationRef where, OTF2_TimeStamp time,      \
                                       uint64_t position, void *to,                      \
                                       OTF2_AttributeList *attributes, LIST arguments) { \
        return put(to, (fw_otf2_record){.time = time, .kind = __VA_ARGS__});             \
    }
EVENTS(DEFINE_CALLBACK)

/* NOLINTEND(misc-unused-parameters) */
#pragma GCC diagnostic pop

static void limit_time(const child *c) {
    struct rlimit limit;
    getrlimit(RLIMIT_CPU, &limit);
    limit.rlim_cur = FW_MIN(limit.rlim_max, LEAST_SECONDS + c->bytes / BYTES_PER_SECOND);
    setrlimit(RLIMIT_CPU, &limit);
}

/* The library would read on past the end of a file that is cut short. A whole one, other than the
 * anchor, ends with the bytes 2 and 1, to which a tool for text may have added a newline. */
static bool has_end_mark(FILE *file) {
    char end[3];
    return fseeko(file, -3, SEEK_END) == 0 && fread(end, 1, 3, file) == 3 &&
           (memcmp(end + 1, "\2\1", 2) == 0 || memcmp(end, "\2\1\n", 3) == 0);
}

/* Hashes a file and makes it the current one. Returns its size, or zero if it is missing and not
 * needed. */
static uint64_t check_file(child *c, const char *path, bool is_needed) {
    c->path = path;
    c->error = OTF2_SUCCESS;
    struct stat about;
    bool exists = stat(path, &about) == 0;
    if (!exists && !is_needed)
        return 0;
    if (exists && !S_ISREG(about.st_mode))
        refuse_file(c, "it is not a regular file");
    FILE *file = exists ? fopen(path, "rb") : NULL;
    if (!file)
        refuse_file(
            c, fw_format(c->arena, "%s; keep all of an archive's files together", strerror(errno)));
    c->bytes += (uint64_t)about.st_size;
    limit_time(c);
    char block[BLOCK];
    for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;)
        c->key = fw_bytes_key(c->key, block, count);
    require(c, !ferror(file));
    require(c, path == c->anchor || has_end_mark(file));
    fclose(file);
    return (uint64_t)about.st_size;
}

static void open_archive(child *c) {
    check_file(c, c->anchor, true);
    c->library = OTF2_Reader_Open(c->anchor);
    require(c, c->library && !OTF2_Reader_SetSerialCollectiveCallbacks(c->library));
    OTF2_FileSubstrate substrate = OTF2_SUBSTRATE_UNDEFINED;
    OTF2_Reader_GetFileSubstrate(c->library, &substrate);
    if (substrate != OTF2_SUBSTRATE_POSIX)
        refuse_file(c, "its events are not in plain files; record it with "
                       "SCOREP_TRACING_USE_SION=false");
    bool is_complete = true;
    if (!OTF2_Reader_GetBoolProperty(c->library, "OTF2::MPI_COMMUNICATION_COMPLETE",
                                     &is_complete) &&
        !is_complete)
        put(c, (fw_otf2_record){.kind = FW_OTF2_INCOMPLETE});
}

/* A file cannot hold as many records as bytes, so that bounds each reading. */
static void read_definitions(child *c) {
    uint64_t size = check_file(c, fw_format(c->arena, "%s.def", c->stem), true);
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(c->library);
    OTF2_GlobalDefReaderCallbacks *calls = OTF2_GlobalDefReaderCallbacks_New();
    require(c, reader && calls);
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(calls, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(calls, on_string);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(calls, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(calls, on_region);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(calls, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(calls, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(calls, on_intercommunicator);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(calls, on_window);
    uint64_t count = 0;
    uint64_t expected = 0;
    require(c, !OTF2_Reader_RegisterGlobalDefCallbacks(c->library, reader, calls, c) &&
                   !OTF2_Reader_GetNumberOfGlobalDefinitions(c->library, &expected) &&
                   !OTF2_Reader_ReadGlobalDefinitions(c->library, reader, size, &count) &&
                   count == expected);
    OTF2_Reader_CloseGlobalDefReader(c->library, reader);
}

static uint64_t check_file_of(child *c, const location *l, const char *ending, bool is_needed) {
    return check_file(c, fw_format(c->arena, "%s/%" PRIu64 ".%s", c->stem, l->id, ending),
                      is_needed);
}

/* A location's own definitions map its references and its clock to the global ones. The library
 * applies them to its events. */
static void read_mappings(child *c, const location *l, bool are_needed) {
    uint64_t size = check_file_of(c, l, "def", are_needed);
    if (!size)
        return;
    OTF2_DefReader *reader = OTF2_Reader_GetDefReader(c->library, l->id);
    uint64_t count = 0;
    require(c, reader && !OTF2_Reader_ReadLocalDefinitions(c->library, reader, size, &count) &&
                   count < size);
    OTF2_Reader_CloseDefReader(c->library, reader);
}

static void read_events(child *c, const location *l, const OTF2_EvtReaderCallbacks *calls) {
    uint64_t size = check_file_of(c, l, "evt", l->events > 0);
    put(c, (fw_otf2_record){.kind = FW_OTF2_LOCATION, .id = l->id});
    if (!size)
        return;
    OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(c->library, l->id);
    uint64_t count = 0;
    require(c, reader && !OTF2_Reader_RegisterEvtCallbacks(c->library, reader, calls, c) &&
                   !OTF2_Reader_ReadLocalEvents(c->library, reader, size, &count) &&
                   count >= l->events && count < size);
    OTF2_Reader_CloseEvtReader(c->library, reader);
}

static void read_locations(child *c) {
    OTF2_EvtReaderCallbacks *calls = OTF2_EvtReaderCallbacks_New();
#define SET_CALLBACK(name, ...) OTF2_EvtReaderCallbacks_Set##name##Callback(calls, on_##name);
    EVENTS(SET_CALLBACK)
    for (size_t i = 0; i < c->locations.count; i++)
        require(c, !OTF2_Reader_SelectLocation(c->library, c->locations.items[i].id));
    char *creator = NULL;
    require(c, !OTF2_Reader_OpenDefFiles(c->library) && !OTF2_Reader_OpenEvtFiles(c->library) &&
                   !OTF2_Reader_GetCreator(c->library, &creator));
    bool has_mappings = creator && strstr(creator, "Score-P");
    for (size_t i = 0; i < c->locations.count; i++) {
        const location *l = &c->locations.items[i];
        read_mappings(c, l, has_mappings && l->events > 0);
        read_events(c, l, calls);
        put(c, (fw_otf2_record){.kind = LOCATION_READ,
                                .id = c->key,
                                .bytes = i + 1,
                                .received = c->locations.count});
    }
}

static bool read_archive(fw_context *context, void *argument) {
    child *c = argument;
    c->arena = &context->arena;
    c->stem = fw_format(c->arena, "%.*s", (int)(strlen(c->anchor) - strlen(".otf2")), c->anchor);
    OTF2_Error_RegisterCallback(on_error, c);
    open_archive(c);
    read_definitions(c);
    read_locations(c);
    finish(c, END, "");
}

static _Noreturn void run_child(const char *anchor, const int ends[2]) {
    close(ends[0]);
    child c = {.anchor = anchor, .pipe = fdopen(fcntl(ends[1], F_DUPFD, STDERR_FILENO + 1), "wb")};
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (!c.pipe)
        _exit(1);
    fw_protect(&(fw_context){0}, read_archive, &c);
    finish(&c, NO_MEMORY, "");
}

/* The parent's hold on the child. */
typedef struct {
    pid_t id;
    FILE *pipe;
} process;

static void stop_child(void *argument) {
    process *p = argument;
    if (p->id > 0 && waitpid(p->id, NULL, WNOHANG) == 0) {
        kill(p->id, SIGKILL);
        while (waitpid(p->id, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    if (p->pipe)
        fclose(p->pipe);
    *p = (process){0};
}

static bool start_child(process *p, const char *anchor) {
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    p->pipe = fdopen(ends[0], "rb");
    p->id = p->pipe ? fork() : -1;
    if (p->id == 0)
        run_child(anchor, ends);
    int reason = errno;
    close(ends[1]);
    if (!p->pipe)
        close(ends[0]);
    errno = reason;
    return p->id > 0;
}

static bool get(FILE *pipe, fw_otf2_record *record, char text[LONGEST_TEXT + 1]) {
    if (fread(record, sizeof *record, 1, pipe) != 1)
        return false;
    size_t length = record->kind == FW_OTF2_STRING || record->kind == FAILURE ? record->bytes : 0;
    if (length > LONGEST_TEXT)
        return false;
    text[length] = '\0';
    return !length || fread(text, 1, length, pipe) == length;
}

static void take_records(fw_otf2_import *im, FILE *pipe) {
    FW_SPAN(span, im->scratch, .activity = "reading the trace", .total = 1);
    fw_otf2_record record = {0};
    char text[LONGEST_TEXT + 1];
    while (record.kind != END && !fw_otf2_failed(im)) {
        if (!get(pipe, &record, text)) {
            fw_otf2_fail(im, "the OTF2 library has failed on this archive, which is probably "
                             "damaged; check it with otf2-print");
        } else if (record.kind == LOCATION_READ) {
            im->reader->lines.text.key = record.id;
            fw_span_reach(span, (double)record.bytes / (double)record.received);
        } else if (record.kind == FAILURE) {
            fw_otf2_fail(im, "%s", text);
        } else if (record.kind == NO_MEMORY) {
            fw_out_of_memory(im->scratch);
        } else {
            fw_otf2_take(im, &record, text);
        }
    }
}

void fw_read_otf2(fw_trace_reader *reader) {
    fw_otf2_import *im = fw_otf2_begin(reader);
    const char *anchor = reader->lines.text.path;
    const char *ending = strrchr(anchor, '.');
    if (!ending || strcmp(ending, ".otf2") != 0) {
        fw_otf2_fail(im, "this is part of an OTF2 archive; name its anchor file, such as "
                         "traces.otf2, and keep the names of its files");
        return;
    }
    process *p = FW_NEW(im->scratch, process, 1);
    fw_close_with(im->scratch, stop_child, p);
    if (start_child(p, anchor))
        take_records(im, p->pipe);
    else if (errno == ENOMEM)
        fw_out_of_memory(im->scratch);
    else
        fw_otf2_fail(im, "cannot start a process to read this archive: %s", strerror(errno));
    stop_child(p);
    fw_otf2_end(im);
}
