/* The child simulates with its progress meter in shared memory. The parent samples that meter and
 * the child's processor clock, and kills the child once it knows enough. */
#include "commands/check/probe.h"

#include "study/point/point.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A probe lasts at least so many seconds, and covers this share of the run, if it has the time. */
#define LEAST_SECONDS 0.3
#define LEAST_SHARE 0.2
/* By the wall clock, a child that gets no processor time is given up after so many seconds. */
#define PATIENCE 20

/* Memory that the child shares with its parent. */
typedef struct {
    fw_meter meter;
    fw_study *study;
    size_t index;
    _Atomic double began; /* the child's clock when the point was prepared; NAN until then */
    fw_probed ended;      /* set if the simulation reached its end */
} board;

static double seconds_of(clockid_t clock) {
    struct timespec now;
    return clock_gettime(clock, &now) == 0 ? (double)now.tv_sec + (double)now.tv_nsec / 1e9 : NAN;
}

double fw_thread_seconds(void) {
    return seconds_of(CLOCK_THREAD_CPUTIME_ID);
}

static bool simulate(fw_context *context, void *argument) {
    board *b = argument;
    const fw_point *point = fw_point_prepare(context, b->study, b->index);
    fw_findings findings = {0};
    b->began = fw_thread_seconds();
    if (!point || !fw_point_simulate(context, point, &context->arena, &findings))
        return false;
    fw_cell hops =
        fw_table_get(&findings.summary, 0, fw_table_find(&findings.summary, FW_COL_FLIT_HOPS));
    b->ended.flit_hops = hops.kind == FW_CELL_NUMBER ? hops.number : NAN;
    b->ended.seconds = fw_thread_seconds() - b->began;
    return true;
}

/* The child prints nothing, runs none of its parent's signal handlers, and dies with it. */
static _Noreturn void work_in_child(board *b, pid_t parent) {
    sigset_t blocked;
    sigfillset(&blocked);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    if (getppid() == parent)
        fw_protect(&(fw_context){.arena.meter = &b->meter}, simulate, b);
    _exit(0);
}

/* The index of the first sample that shows progress, or `count`. */
static size_t first_move(const fw_probe_sample *samples, size_t count) {
    size_t first = 0;
    while (first < count && samples[first].done <= 0)
        first++;
    return first;
}

/* Whether progress has been seen for at least half of the time. */
static bool has_pace(const fw_probe_sample *samples, size_t count) {
    size_t first = first_move(samples, count);
    return first < count && samples[first].seconds <= samples[count - 1].seconds / 2;
}

/* The first third is left out of the pace, as memory is fresh and the network empty then. */
double fw_extrapolate(const fw_probe_sample *samples, size_t count) {
    size_t first = first_move(samples, count);
    if (first == count)
        return NAN;
    fw_probe_sample last = samples[count - 1];
    while (samples[first].seconds < last.seconds / 3)
        first++;
    fw_probe_sample from = samples[first];
    if (!has_pace(samples, count) || from.done >= last.done)
        from = (fw_probe_sample){0};
    double pace = (last.seconds - from.seconds) / (last.done - from.done);
    return last.seconds + fmax(last.total - last.done, 0) * pace;
}

/* A run that is nearly over is left to end. */
static bool knows_enough(const fw_probe_sample *samples, size_t count) {
    if (!has_pace(samples, count))
        return false;
    double spent = samples[count - 1].seconds;
    double whole = fw_extrapolate(samples, count);
    return spent >= fmax(LEAST_SECONDS, LEAST_SHARE * whole) && whole > 1.5 * spent;
}

/* Returns when the child has ended, or should be stopped. It is not reaped. A count takes a pass
 * over the network, so samples become rarer as time goes on. */
static fw_probed watch(board *b, pid_t child, clockid_t clock, double longest) {
    enum { MOST_SAMPLES = 1024 };
    fw_probe_sample samples[MOST_SAMPLES];
    size_t count = 0;
    const fw_span *span = b->meter.spans;
    double deadline = seconds_of(CLOCK_MONOTONIC) + PATIENCE;
    double spent = 0;
    siginfo_t end = {0};
    while (spent < longest && count < MOST_SAMPLES && !knows_enough(samples, count) &&
           seconds_of(CLOCK_MONOTONIC) < deadline &&
           waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && !end.si_pid) {
        b->meter.news_wanted = true;
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * fmin(0.001 + spent / 40, 0.1))}, NULL);
        double before = spent;
        spent = fmax(spent, seconds_of(clock));
        if (spent > before && spent > b->began && b->meter.depth && span->is_main)
            samples[count++] = (fw_probe_sample){
                .seconds = spent - b->began, .done = span->done, .total = span->total};
    }
    if (end.si_pid)
        return (fw_probed){.seconds = NAN, .flit_hops = NAN, .spent = spent};
    return (fw_probed){.seconds = fw_extrapolate(samples, count),
                       .at_least = fmax(spent - b->began, 0),
                       .flit_hops = b->meter.expected_flit_hops,
                       .spent = spent};
}

static fw_probed run_child(board *b, double longest) {
    fw_probed found = b->ended;
    pid_t parent = getpid();
    pid_t child = fork();
    if (child < 0)
        return found;
    if (child == 0)
        work_in_child(b, parent);
    clockid_t clock;
    if (clock_getcpuclockid(child, &clock) == 0)
        found = watch(b, child, clock, longest);
    if (waitpid(child, NULL, WNOHANG) == 0)
        kill(child, SIGKILL);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    b->ended.spent = found.spent;
    return isnan(b->ended.seconds) ? found : b->ended;
}

fw_probed fw_probe_point(fw_arena *arena, fw_study *study, size_t index, double longest) {
    board *b = mmap(NULL, sizeof *b, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (b == MAP_FAILED)
        fw_out_of_memory(arena);
    *b = (board){.meter = {.is_probe = true, .expected_flit_hops = NAN},
                 .study = study,
                 .index = index,
                 .began = NAN,
                 .ended = {.seconds = NAN, .flit_hops = NAN}};
    fw_probed found = run_child(b, longest);
    munmap(b, sizeof *b);
    return found;
}
