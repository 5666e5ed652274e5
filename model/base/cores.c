/* Counting the cores of the affinity mask. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "model/base/cores.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

size_t fw_count_cores(void) {
    enum { MOST_CORES = 16384 };
    cpu_set_t allowed[MOST_CORES / CPU_SETSIZE];
    return sched_getaffinity(0, sizeof allowed, allowed) == 0
               ? (size_t)CPU_COUNT_S(sizeof allowed, allowed)
               : 1;
}

/* The threads of the whole computer that run, or wait for a core. This one is among them. */
static long count_running(void) {
    char text[128] = "";
    FILE *file = fopen("/proc/loadavg", "re");
    const char *slash = file && fgets(text, sizeof text, file) ? strchr(text, '/') : NULL;
    if (file)
        fclose(file);
    while (slash && slash > text && slash[-1] != ' ')
        slash--;
    return slash ? strtol(slash, NULL, 10) : 1;
}

/* A thread that runs only for a moment is not there at every look. */
size_t fw_count_idle_cores(void) {
    enum { LOOKS = 4, NS_BETWEEN = 500000 };
    long allowed = (long)fw_count_cores();
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    long most = 1;
    for (int look = 0; look < LOOKS && most < allowed; look++) {
        if (look)
            nanosleep(&(struct timespec){.tv_nsec = NS_BETWEEN}, NULL);
        long idle = online - count_running() + 1;
        most = idle > most ? idle : most;
    }
    return (size_t)(most < allowed ? most : allowed);
}
