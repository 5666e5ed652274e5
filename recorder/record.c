/* The start and end of a recording. Each rank writes to temporary files, which rank 0 joins. */
#include "recorder/record.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { CHUNK = 1 << 16, MOST_MISSES = 512, LONGEST_PATH = 4096 };

typedef struct {
    char call[96];
    long long count;
} miss;

bool fw_allows_threads;

static FILE *trace, *actions, *declarations;
static const char *path;
static int rank, ranks, miss_count, thread_count;
static miss misses[MOST_MISSES];
static long long written_ns; /* when the last call that wrote a line ended, or else began */
static _Atomic bool is_recording;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local struct {
    const char *call; /* null between calls */
    int number;       /* from one */
    long long entered_ns, left_ns, computed_ns;
    bool has_written;
} thread;

static _Noreturn void fail(const char *what, const char *name, const char *remedy) {
    (void)fprintf(stderr, "flitwise-record: cannot %s %s: %s; %s\n", what, name, strerror(errno),
                  remedy);
    PMPI_Abort(MPI_COMM_WORLD, 2);
    _Exit(2);
}

void *fw_resize(void *memory, size_t bytes) {
    void *resized = realloc(memory, bytes);
    if (!resized)
        fail("allocate", "memory", "run fewer ranks on each host");
    return resized;
}

static long long now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

void fw_lock(void) {
    pthread_mutex_lock(&lock);
}

void fw_unlock(void) {
    pthread_mutex_unlock(&lock);
}

bool fw_enter(const char *call) {
    if (thread.call || (!is_recording && strncmp(call, "MPI_Init", strlen("MPI_Init")) != 0))
        return false;
    thread.call = call;
    thread.entered_ns = now_ns();
    thread.computed_ns += thread.entered_ns - thread.left_ns;
    fw_lock();
    if (!thread.number)
        thread.number = ++thread_count;
    return true;
}

void fw_leave(int error) {
    if (error)
        fw_miss(" that failed");
    fw_end_call();
    thread.left_ns = now_ns();
    if (thread.has_written)
        written_ns = thread.left_ns;
    thread.has_written = false;
    thread.call = NULL;
    fw_unlock();
}

int fw_thread_number(void) {
    return thread.number;
}

/* Threads compute side by side, so only the time since any of them last wrote counts. */
FILE *fw_actions(void) {
    long long since_ns = thread.entered_ns - written_ns;
    if (thread.computed_ns && since_ns > 0) {
        (void)fprintf(actions, "compute %lld ns\n",
                      since_ns < thread.computed_ns ? since_ns : thread.computed_ns);
        written_ns = thread.entered_ns;
    }
    thread.computed_ns = 0;
    thread.has_written = true;
    return actions;
}

FILE *fw_declarations(void) {
    return declarations;
}

static void add_miss(const miss *more) {
    int i = 0;
    while (i < miss_count && strcmp(misses[i].call, more->call) != 0)
        i++;
    if (i < miss_count)
        misses[i].count += more->count;
    else if (i < MOST_MISSES)
        misses[miss_count++] = *more;
}

void fw_miss(const char *why) {
    miss one = {.count = 1};
    (void)snprintf(one.call, sizeof one.call, "%s%s", thread.call, why);
    add_miss(&one);
}

static FILE *temporary(void) {
    const char *folder = getenv("TMPDIR");
    char name[LONGEST_PATH];
    (void)snprintf(name, sizeof name, "%s/flitwise-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkstemp(name);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!file)
        fail("create", name, "set TMPDIR to a writable folder");
    unlink(name);
    return file;
}

/* Spawned processes have a world of their own, which would overwrite the trace. */
void fw_start_recording(void) {
    MPI_Comm parent = MPI_COMM_NULL;
    int level = MPI_THREAD_SINGLE;
    if (is_recording || PMPI_Comm_get_parent(&parent) || parent != MPI_COMM_NULL)
        return;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    path = getenv("FLITWISE_TRACE");
    path = strdup(path && *path ? path : "flitwise.trace");
    if (rank == 0 && !(trace = fopen(path, "w")))
        fail("write", path, "name another file with -o or FLITWISE_TRACE");
    actions = temporary();
    declarations = temporary();
    (void)fprintf(actions, "\nrank %d\n", rank);
    fw_start_communicators();
    fw_start_windows();
    PMPI_Query_thread(&level);
    PMPI_Allreduce(MPI_IN_PLACE, &level, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    fw_allows_threads = level == MPI_THREAD_MULTIPLE;
    thread.computed_ns = 0;
    thread.has_written = true;
    is_recording = true;
}

/* Adds every rank's file to the trace. Rank 0 asks for each in turn, so that none piles up. */
static void join(FILE *file, MPI_Comm comm) {
    static char chunk[CHUNK];
    if (fflush(file) || ferror(file) || fseek(file, 0, SEEK_SET))
        fail("write", "a temporary file", "set TMPDIR to a folder with more room");
    if (rank)
        PMPI_Recv(NULL, 0, MPI_CHAR, 0, 0, comm, MPI_STATUS_IGNORE);
    for (int from = 0; from < (rank ? 1 : ranks); from++) {
        if (from)
            PMPI_Send(NULL, 0, MPI_CHAR, from, 0, comm);
        for (int length = CHUNK; length == CHUNK;) {
            MPI_Status status;
            if (from) {
                PMPI_Recv(chunk, CHUNK, MPI_CHAR, from, 0, comm, &status);
                PMPI_Get_count(&status, MPI_CHAR, &length);
            } else {
                length = (int)fread(chunk, 1, CHUNK, file);
            }
            if (rank)
                PMPI_Ssend(chunk, length, MPI_CHAR, 0, 0, comm);
            else
                (void)fwrite(chunk, 1, (size_t)length, trace);
        }
    }
    (void)fclose(file);
}

static void report_misses(MPI_Comm comm) {
    static miss theirs[MOST_MISSES];
    if (rank) {
        PMPI_Ssend(misses, miss_count * (int)sizeof(miss), MPI_BYTE, 0, 0, comm);
        return;
    }
    for (int from = 1; from < ranks; from++) {
        MPI_Status status;
        int bytes = 0;
        PMPI_Recv(theirs, sizeof theirs, MPI_BYTE, from, 0, comm, &status);
        PMPI_Get_count(&status, MPI_BYTE, &bytes);
        for (int i = 0; i < bytes / (int)sizeof(miss); i++)
            add_miss(&theirs[i]);
    }
    /* The reader of traces looks for these lines, and refuses a trace that lacks traffic. */
    for (const miss *m = misses; m < misses + miss_count; m++) {
        (void)fprintf(trace, "# not recorded: %lld x %s\n", m->count, m->call);
        (void)fprintf(stderr, "flitwise-record: not recorded: %lld x %s\n", m->count, m->call);
    }
}

void fw_finish_recording(void) {
    MPI_Comm comm;
    fw_actions();
    is_recording = false;
    PMPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm);
    PMPI_Allreduce(MPI_IN_PLACE, &thread_count, 1, MPI_INT, MPI_MAX, comm);
    if (rank == 0)
        (void)fprintf(trace, "flitwise-trace 1\nranks %d\n%s", ranks,
                      fw_allows_threads && thread_count > 1 ? "threads\n" : "");
    report_misses(comm);
    join(declarations, comm);
    join(actions, comm);
    PMPI_Comm_free(&comm);
    if (rank)
        return;
    if (ferror(trace) || fclose(trace))
        fail("write", path, "name another file with -o or FLITWISE_TRACE");
    (void)fprintf(stderr, "flitwise-record: wrote the trace of %d ranks to %s\n", ranks, path);
}
