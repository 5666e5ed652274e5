/* Starts the process of a real program, talks to it over its channel, and ends it. Several threads
 * may each have one. */
#define _GNU_SOURCE /* NOLINT: for pipe2 and memfd_create */
#include "workloads/program/process.h"

#include "model/program/channel.h"
#include "model/program/ipc.h"
#include "workloads/program/notes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 64 << 20 };

struct fw_process {
    fw_channel channel; /* first, as its `sleep` is given its address */
    fw_arena *arena;
    pid_t id;            /* zero once it has been waited for */
    int printed, status; /* it prints into a pipe, which no rank can truncate or rewind */
    int64_t patience_ns;
    bool is_silent, has_printed_too_much;
    fw_text output;
    FILE *notes;
};

static void end(fw_process *p) {
    if (p->id && kill(p->id, SIGKILL) == 0)
        waitpid(p->id, &p->status, 0);
    p->id = 0;
}

static void close_if_open(int descriptor) {
    if (descriptor >= 0)
        close(descriptor);
}

static void close_process(void *resource) {
    fw_process *p = resource;
    end(p);
    if (p->channel.memory)
        munmap(p->channel.memory, sizeof *p->channel.memory);
    close_if_open(p->channel.socket);
    close_if_open(p->printed);
    if (p->notes)
        fclose(p->notes);
}

/* The process's environment. A rank has one processor, so OpenMP and the BLAS libraries get one
 * thread, unless the user has set OMP_NUM_THREADS. Threads that spin would slow each change of
 * turn. */
static char **environment(fw_arena *arena) {
    FW_VECTOR(char *) all = {0};
    for (char **variable = environ; *variable; variable++)
        FW_PUSH(arena, all, *variable);
    if (!getenv("OMP_NUM_THREADS"))
        FW_PUSH(arena, all, "OMP_NUM_THREADS=1");
    if (!getenv("OMP_WAIT_POLICY"))
        FW_PUSH(arena, all, "OMP_WAIT_POLICY=passive");
    FW_PUSH(arena, all, FW_IPC_VARIABLE "=1");
    FW_PUSH(arena, all, NULL);
    return all.items;
}

/* Starts the process, with `given` as its file descriptors from 1 on. Returns zero or an errno. */
static int spawn(fw_process *p, char *const *arguments, char *const *variables,
                 const int given[FW_IPC_MEMORY]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int copies[FW_IPC_MEMORY]; /* numbered above the process's own descriptors */
    int error = 0;
    for (int i = 0; i < FW_IPC_MEMORY; i++) {
        copies[i] = fcntl(given[i], F_DUPFD_CLOEXEC, FW_IPC_MEMORY + 1);
        if (!error)
            error = copies[i] < 0 ? errno
                                  : posix_spawn_file_actions_adddup2(&actions, copies[i], i + 1);
    }
    if (!error)
        error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    pid_t id = 0;
    if (!error)
        error = posix_spawn(&id, arguments[0], &actions, NULL, arguments, variables);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < FW_IPC_MEMORY; i++)
        close_if_open(copies[i]);
    p->id = error ? 0 : id;
    return error;
}

/* Reads what the process has printed, and says whether there was anything. */
static bool take_output(fw_process *p) {
    char block[1 << 16];
    ssize_t got = read(p->printed, block, sizeof block);
    if (got == 0) {
        close(p->printed);
        p->printed = -1;
    }
    if (got <= 0)
        return false;
    size_t kept = FW_MIN((size_t)got, MOST_OUTPUT - p->output.count);
    p->has_printed_too_much |= kept < (size_t)got;
    for (size_t i = 0; i < kept; i++)
        FW_PUSH(p->arena, p->output, block[i] ? block[i] : '?');
    return true;
}

/* Takes what the process prints until the socket has a byte or is closed, or a turn has taken too
 * long. The wait is cut in pieces, so that it sees when a turn began. */
static bool await_answer(fw_channel *channel) {
    enum { MILLISECOND_NS = 1000000, PIECES = 8 };
    fw_process *p = (fw_process *)channel;
    int piece_ms = (int)FW_MIN(p->patience_ns / PIECES / MILLISECOND_NS + 1, INT_MAX);
    uint32_t turns = channel->memory->turns;
    for (int64_t since = fw_channel_nanoseconds(channel); !p->is_silent;) {
        struct pollfd files[] = {{.fd = channel->socket, .events = POLLIN},
                                 {.fd = p->printed, .events = POLLIN}};
        poll(files, 2, piece_ms);
        if (files[1].revents)
            take_output(p);
        char bells[16];
        if (files[0].revents)
            return recv(channel->socket, bells, sizeof bells, 0) > 0;
        int64_t now = fw_channel_nanoseconds(channel);
        since = turns == channel->memory->turns ? since : now;
        turns = channel->memory->turns;
        p->is_silent = now - since > p->patience_ns;
    }
    return false;
}

/* Returns the memory's descriptor, or -1. The process cannot cut it short. */
static int share_memory(fw_channel *channel) {
    int file = memfd_create("flitwise", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    void *memory =
        file < 0 || ftruncate(file, sizeof *channel->memory) != 0 ||
                fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) != 0
            ? MAP_FAILED
            : mmap(NULL, sizeof *channel->memory, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    channel->memory = memory == MAP_FAILED ? NULL : memory;
    return file;
}

fw_process *fw_process_start(fw_arena *arena, char *const *arguments, fw_time patience) {
    char **variables = environment(arena);
    fw_process *p = FW_NEW(arena, fw_process, 1);
    *p = (fw_process){.channel = {.side = FW_SIMULATOR_SIDE,
                                  .socket = -1,
                                  .clock = clock_gettime,
                                  .sleep = await_answer,
                                  .holds = true},
                      .arena = arena,
                      .printed = -1,
                      .patience_ns = patience / (fw_time)FW_NS};
    fw_close_with(arena, close_process, p);
    int sockets[2] = {-1, -1};
    int pipes[2] = {-1, -1};
    int memory = share_memory(&p->channel);
    p->notes = p->channel.memory ? tmpfile() : NULL;
    bool is_ready = p->notes && fcntl(fileno(p->notes), F_SETFL, O_APPEND) == 0 &&
                    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
                    pipe2(pipes, O_CLOEXEC) == 0 && fcntl(pipes[0], F_SETFL, O_NONBLOCK) == 0;
    int error = is_ready ? spawn(p, arguments, variables,
                                 (int[]){pipes[1], pipes[1], sockets[1], fileno(p->notes), memory})
                         : errno;
    p->channel.socket = sockets[0];
    p->printed = pipes[0];
    close_if_open(sockets[1]);
    close_if_open(pipes[1]);
    close_if_open(memory);
    errno = error;
    return error ? NULL : p;
}

bool fw_process_send(fw_process *process, const void *bytes, size_t size) {
    return fw_channel_write(&process->channel, bytes, size);
}

bool fw_process_receive(fw_process *process, void *bytes, size_t size) {
    return fw_channel_read(&process->channel, bytes, size);
}

int64_t fw_process_nanoseconds(const fw_process *process) {
    return fw_channel_nanoseconds(&process->channel);
}

/* Waits until the process has closed its socket, or has been silent for too long, and then ends
 * it. */
static void let_end(fw_process *p) {
    shutdown(p->channel.socket, SHUT_WR);
    while (await_answer(&p->channel))
        continue;
    end(p);
}

static const char *manner_of_end(fw_arena *arena, const fw_process *process) {
    if (process->is_silent)
        return "ran for longer than workload.timeout without an MPI call, and was stopped";
    if (WIFSIGNALED(process->status))
        return fw_format(arena, "was ended by the signal '%s'",
                         strsignal(WTERMSIG(process->status)));
    return fw_format(arena, "ended the whole process, with the status %d",
                     WEXITSTATUS(process->status));
}

const char *fw_process_fate(fw_arena *arena, fw_process *process) {
    let_end(process);
    const fw_channel_memory *memory = process->channel.memory;
    return fw_format(arena, "rank %u %s%s%.*s", memory->rank, manner_of_end(arena, process),
                     *memory->call ? ", after " : "", (int)sizeof memory->call, memory->call);
}

const char *fw_process_output(fw_arena *arena, fw_process *process) {
    let_end(process);
    while (!process->has_printed_too_much && take_output(process))
        continue;
    const fw_text *text = &process->output;
    return fw_format(arena, "%.*s%s%s", (int)text->count, text->count ? text->items : "",
                     text->count && text->items[text->count - 1] != '\n' ? "\n" : "",
                     process->has_printed_too_much ? "[The rest is over the limit of 64 MiB.]\n"
                                                   : "");
}

void fw_process_inputs(fw_arena *arena, fw_process *process, fw_program_inputs *inputs) {
    let_end(process);
    fw_read_program_notes(arena, process->notes, inputs);
}
