/* Starting gnuplot from the PATH. */
#include "plots/gnuplot.h"

#include "model/base/cores.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_FOUND = 127 };

static pid_t start(const char *folder, const char *script) {
    pid_t child = fork();
    if (child == 0) {
        /* Standard output is for results, and a script must not wait for a key. */
        if (chdir(folder) != 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ||
            dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) < 0)
            _exit(1);
        execlp("gnuplot", "gnuplot", "--default-settings", script, (char *)0);
        _exit(NOT_FOUND);
    }
    return child;
}

static fw_drawing finish(pid_t child) {
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return FW_NOT_DRAWN;
    if (child < 0 || !WIFEXITED(status))
        return FW_NOT_DRAWN;
    if (WEXITSTATUS(status) == NOT_FOUND)
        return FW_NO_GNUPLOT;
    return WEXITSTATUS(status) ? FW_NOT_DRAWN : FW_DRAWN;
}

fw_drawing *fw_run_gnuplot(fw_arena *arena, const char *folder, const char *const *names,
                           size_t count) {
    size_t most = fw_count_cores();
    fw_drawing *drawings = FW_NEW(arena, fw_drawing, count);
    pid_t *children = FW_NEW(arena, pid_t, count);
    for (size_t started = 0, finished = 0; finished < count; finished++) {
        for (; started < count && started < finished + most; started++)
            children[started] = start(folder, fw_format(arena, "%s.gp", names[started]));
        drawings[finished] = finish(children[finished]);
    }
    return drawings;
}
