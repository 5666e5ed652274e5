/* Starting, hearing and ending a process. Several threads may each have one. */
#include "workloads/process.h"

#include "model/program/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 64 << 20 };

extern char **environ;

struct fw_process {
    pid_t id; /* zero once it has been waited for */
    int socket, status;
    bool is_silent;
    FILE *output;
    size_t start, end; /* of what is unread in */
    char buffer[BUFSIZ];
};

static void end(fw_process *p) {
    if (p->id && kill(p->id, SIGKILL) == 0)
        waitpid(p->id, &p->status, 0);
    p->id = 0;
}

static void close_process(void *resource) {
    fw_process *p = resource;
    end(p);
    if (p->socket >= 0)
        close(p->socket);
    if (p->output)
        fclose(p->output);
}

static char **environment(fw_arena *arena) {
    size_t count = 0;
    while (environ[count])
        count++;
    char **all = FW_NEW(arena, char *, count + 2);
    memcpy(all, environ, count * sizeof *all);
    all[count] = FW_WIRE_VARIABLE "=1";
    return all;
}

fw_process *fw_process_start(fw_arena *arena, char *const *arguments, fw_time patience) {
    char **variables = environment(arena);
    fw_process *p = FW_NEW(arena, fw_process, 1);
    p->socket = -1;
    fw_close_with(arena, close_process, p);
    int ends[2];
    p->output = tmpfile();
    if (!p->output || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    p->socket = ends[0];
    fw_time microseconds = patience / (fw_time)FW_US;
    struct timeval limit = {microseconds / 1000000, microseconds % 1000000};
    setsockopt(p->socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    bool arranged =
        posix_spawn_file_actions_adddup2(&actions, fileno(p->output), STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, fileno(p->output), STDERR_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, ends[1], FW_WIRE_SOCKET) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0;
    pid_t id = 0;
    int error =
        arranged ? posix_spawn(&id, arguments[0], &actions, NULL, arguments, variables) : ENOMEM;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    p->id = error ? 0 : id;
    errno = error;
    return error ? NULL : p;
}

bool fw_process_send(fw_process *process, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(process->socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent < 0 ? 0 : (size_t)sent;
    }
    return true;
}

bool fw_process_receive(fw_process *process, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        if (process->start == process->end) {
            fw_wire_linger(process->socket);
            ssize_t got = recv(process->socket, process->buffer, sizeof process->buffer, 0);
            process->is_silent = got < 0 && errno == EAGAIN;
            if (got == 0 || (got < 0 && errno != EINTR))
                return false;
            process->start = 0;
            process->end = got < 0 ? 0 : (size_t)got;
        }
        size_t part = FW_MIN(size - done, process->end - process->start);
        memcpy((char *)bytes + done, process->buffer + process->start, part);
        process->start += part;
        done += part;
    }
    return true;
}

/* The socket closes when the process has gone, or it has been silent for too long. */
static void let_end(fw_process *p) {
    shutdown(p->socket, SHUT_WR);
    for (char byte; !p->is_silent && fw_process_receive(p, &byte, 1);)
        continue;
    end(p);
}

const char *fw_process_fate(fw_arena *arena, fw_process *process) {
    let_end(process);
    if (process->is_silent)
        return "ran for longer than workload.timeout without an MPI call, and was stopped";
    if (WIFSIGNALED(process->status))
        return fw_format(arena, "was ended by the signal '%s'",
                         strsignal(WTERMSIG(process->status)));
    return fw_format(arena, "ended the whole process, with the status %d",
                     WEXITSTATUS(process->status));
}

const char *fw_process_output(fw_arena *arena, fw_process *process) {
    let_end(process);
    fseek(process->output, 0, SEEK_END);
    long all = ftell(process->output);
    size_t size = (size_t)FW_MIN(FW_MAX(all, 0), MOST_OUTPUT);
    char *text = FW_NEW(arena, char, size + 1);
    rewind(process->output);
    size = fread(text, 1, size, process->output);
    for (char *zero = text; (zero = memchr(zero, '\0', size - (size_t)(zero - text)));)
        *zero = '?';
    return fw_format(arena, "%s%s%s", text, size && text[size - 1] != '\n' ? "\n" : "",
                     all > MOST_OUTPUT ? "[The rest is over the limit of 64 MiB.]\n" : "");
}
