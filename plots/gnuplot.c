/* Starting gnuplot from the PATH. */
#include "plots/gnuplot.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_FOUND = 127 };

fw_drawing fw_run_gnuplot(const char *folder, const char *script) {
    pid_t child = fork();
    if (child == 0) {
        /* Standard output is for results, and a script must not wait for a key. */
        if (chdir(folder) != 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ||
            dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) < 0)
            _exit(1);
        execlp("gnuplot", "gnuplot", "--default-settings", script, (char *)0);
        _exit(NOT_FOUND);
    }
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
