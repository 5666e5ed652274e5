/* Clocks and sleeps. Every clock reads the simulated time since the program started, and the
 * calendar starts on a fixed day, so that a run repeats. A rank never gives up its processor, so
 * its processor time is that time too. The run-time libraries of C++ and Fortran come through here.
 */
#include "mpi/rank.h"

#include <errno.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

/* A program that reads the same time FREE_READINGS times may be waiting for the clock to move, or
 * only timing many short steps. So each further reading takes a picosecond more than the last. */
enum { FREE_READINGS = 16, LONGEST_READING = 100000 };
enum { NS = 1000, US = 1000 * NS, SECOND_NS = 1000000000 };
static const fw_time second = (fw_time)FW_SECOND;

int fw_mpi_clock_gettime(clockid_t clock, struct timespec *now) FW_REPLACES(clock_gettime);
int fw_mpi_timespec_get(struct timespec *now, int base) FW_REPLACES(timespec_get);
int fw_mpi_gettimeofday(struct timeval *now, struct timezone *zone) FW_REPLACES(gettimeofday);
time_t fw_mpi_time(time_t *now) FW_REPLACES(time);
clock_t fw_mpi_clock(void) FW_REPLACES(clock);
clock_t fw_mpi_times(struct tms *used) FW_REPLACES(times);
int fw_mpi_getrusage(int who, struct rusage *used) FW_REPLACES(getrusage);
int fw_mpi_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                           struct timespec *left) FW_REPLACES(clock_nanosleep);
int fw_mpi_nanosleep(const struct timespec *duration, struct timespec *left) FW_REPLACES(nanosleep);
int fw_mpi_thrd_sleep(const struct timespec *duration, struct timespec *left)
    FW_REPLACES(thrd_sleep);
unsigned fw_mpi_sleep(unsigned seconds) FW_REPLACES(sleep);
int fw_mpi_usleep(useconds_t microseconds) FW_REPLACES(usleep);
int fw_mpi_select(int count, fd_set *in, fd_set *out, fd_set *errors, struct timeval *limit)
    FW_REPLACES(select);
int fw_mpi_poll(struct pollfd *files, nfds_t count, int milliseconds) FW_REPLACES(poll);

static _Thread_local fw_time last_reading;
static _Thread_local unsigned readings; /* how often the present time has been read */
/* Only the rank's own thread can take simulated time. Another one's clock runs ahead by itself. */
static _Thread_local fw_time lead;

int fw_mpi_real_clock(clockid_t clock, struct timespec *now) {
    return FW_ORIGINAL(fw_mpi_clock_gettime, clock_gettime)(clock, now);
}

void fw_mpi_pass_time(fw_time duration) {
    if (fw_is_rank_thread)
        fw_mpi_do((fw_operation){.kind = FW_OP_COMPUTE, .time = duration});
    else
        lead = FW_MIN(lead + duration, FW_END_OF_TIME);
}

static fw_time present(void) {
    fw_time ahead = fw_mpi_time_ahead();
    return fw_self.now + (ahead == FW_NEVER ? 0 : ahead) + lead;
}

/* Where the node forwards, computing may take longer than was asked for, so only the simulator
 * knows the time. A loop that waits need not know it so well. */
static void ask_simulator(void) {
    bool was_inside = fw_mpi_enter_quietly();
    fw_mpi_charge();
    bool waits = readings >= FREE_READINGS && present() == last_reading;
    if (fw_mpi_time_ahead() == FW_NEVER || !(waits || fw_mpi_polls_in_batches()))
        fw_mpi_catch_up();
    fw_mpi_leave(was_inside);
}

static fw_time read_clock(void) {
    if (fw_is_rank_thread && !fw_self.is_inside)
        ask_simulator();
    if (present() != last_reading || (fw_self.has_polled && !fw_self.has_read_clock))
        readings = 0;
    fw_self.has_read_clock = true;
    readings += readings < FREE_READINGS + LONGEST_READING;
    if (readings > FREE_READINGS)
        fw_mpi_pass_time(readings - FREE_READINGS);
    return last_reading = present();
}

double PMPI_Wtime(void) {
    if (fw_is_rank_thread && !fw_self.is_inside)
        fw_self.call = "MPI_Wtime";
    return (double)read_clock() / FW_SECOND;
}

double PMPI_Wtick(void) {
    return 1 / FW_SECOND;
}

double MPI_Wtime(void) __attribute__((weak, alias("PMPI_Wtime")));
double MPI_Wtick(void) __attribute__((weak, alias("PMPI_Wtick")));

static time_t start_of(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI ||
                   clock == CLOCK_REALTIME_ALARM
               ? FW_MPI_FIRST_DAY
               : 0;
}

static struct timeval in_microseconds(fw_time time) {
    return (struct timeval){.tv_sec = time / second, .tv_usec = time % second / US};
}

int fw_mpi_clock_gettime(clockid_t clock, struct timespec *now) {
    if (clock > CLOCK_TAI) {
        errno = EINVAL;
        return -1;
    }
    fw_time time = read_clock();
    *now =
        (struct timespec){.tv_sec = start_of(clock) + time / second, .tv_nsec = time % second / NS};
    return 0;
}

int fw_mpi_timespec_get(struct timespec *now, int base) {
    fw_mpi_clock_gettime(base == TIME_UTC ? CLOCK_REALTIME : CLOCK_MONOTONIC, now);
    return base;
}

int fw_mpi_gettimeofday(struct timeval *now, struct timezone *zone) {
    if (zone)
        *zone = (struct timezone){0};
    if (now) {
        *now = in_microseconds(read_clock());
        now->tv_sec += FW_MPI_FIRST_DAY;
    }
    return 0;
}

time_t fw_mpi_time(time_t *now) {
    time_t seconds = FW_MPI_FIRST_DAY + read_clock() / second;
    if (now)
        *now = seconds;
    return seconds;
}

clock_t fw_mpi_clock(void) {
    return read_clock() / (second / CLOCKS_PER_SEC);
}

clock_t fw_mpi_times(struct tms *used) {
    clock_t ticks = read_clock() / (second / sysconf(_SC_CLK_TCK));
    if (used)
        *used = (struct tms){.tms_utime = ticks};
    return ticks;
}

int fw_mpi_getrusage(int who, struct rusage *used) {
    *used = (struct rusage){.ru_utime = in_microseconds(who == RUSAGE_CHILDREN ? 0 : read_clock())};
    return 0;
}

static fw_time duration_of(time_t seconds, long nanoseconds) {
    return seconds < 0 ? 0 : FW_MIN(seconds, FW_END_OF_TIME / second) * second + nanoseconds * NS;
}

fw_time fw_mpi_time_until(clockid_t clock, const struct timespec *deadline) {
    fw_time left =
        duration_of(deadline->tv_sec - start_of(clock), deadline->tv_nsec) - read_clock();
    return FW_MAX(left, 0);
}

int fw_mpi_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                           struct timespec *left) {
    (void)left;
    if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= SECOND_NS)
        return EINVAL;
    fw_time duration = flags & TIMER_ABSTIME ? fw_mpi_time_until(clock, time)
                                             : duration_of(time->tv_sec, time->tv_nsec);
    fw_mpi_pass_time(duration);
    struct timespec real = {.tv_sec = duration / second, .tv_nsec = duration % second / NS};
    while (!fw_is_rank_thread && FW_ORIGINAL(fw_mpi_nanosleep, nanosleep)(&real, &real) != 0)
        continue;
    return 0;
}

int fw_mpi_nanosleep(const struct timespec *duration, struct timespec *left) {
    int error = fw_mpi_clock_nanosleep(CLOCK_MONOTONIC, 0, duration, left);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

int fw_mpi_thrd_sleep(const struct timespec *duration, struct timespec *left) {
    return fw_mpi_nanosleep(duration, left) ? -2 : 0;
}

static int sleep_microseconds(int64_t count) {
    enum { SECOND_US = 1000000, US_NS = 1000 };
    return fw_mpi_nanosleep(
        &(struct timespec){.tv_sec = count / SECOND_US, .tv_nsec = count % SECOND_US * US_NS},
        NULL);
}

unsigned fw_mpi_sleep(unsigned seconds) {
    return (unsigned)fw_mpi_nanosleep(&(struct timespec){.tv_sec = seconds}, NULL);
}

int fw_mpi_usleep(useconds_t microseconds) {
    return sleep_microseconds(microseconds);
}

/* With no file to wait for, select() and poll() are sleeps. */
int fw_mpi_select(int count, fd_set *in, fd_set *out, fd_set *errors, struct timeval *limit) {
    if (!limit || (count && (in || out || errors)))
        return FW_ORIGINAL(fw_mpi_select, select)(count, in, out, errors, limit);
    int result = sleep_microseconds(limit->tv_sec * (second / US) + limit->tv_usec);
    *limit = (struct timeval){0};
    return result;
}

int fw_mpi_poll(struct pollfd *files, nfds_t count, int milliseconds) {
    if (count || milliseconds < 0)
        return FW_ORIGINAL(fw_mpi_poll, poll)(files, count, milliseconds);
    return sleep_microseconds(milliseconds * INT64_C(1000));
}
