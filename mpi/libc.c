/* The parts of the C library whose state a rank would have to itself, if it were a process; and
 * sleeping, which takes simulated time. A program's own definitions come before these. */
#include "mpi/library.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Each stands in for the function with this name. */
#define REPLACES(name) __asm__(#name) __attribute__((weak))

_Noreturn void fw_mpi_exit(int status) REPLACES(__wrap_exit);
int fw_mpi_atexit(void (*handler)(void)) REPLACES(__wrap_atexit);
void fw_mpi_srandom(unsigned seed) REPLACES(srandom);
void fw_mpi_srand(unsigned seed) REPLACES(srand);
long fw_mpi_random(void) REPLACES(random);
int fw_mpi_rand(void) REPLACES(rand);
void fw_mpi_srand48(long seed) REPLACES(srand48);
double fw_mpi_drand48(void) REPLACES(drand48);
long fw_mpi_lrand48(void) REPLACES(lrand48);
long fw_mpi_mrand48(void) REPLACES(mrand48);
char *fw_mpi_strtok(char *text, const char *separators) REPLACES(strtok);
unsigned fw_mpi_sleep(unsigned seconds) REPLACES(sleep);
int fw_mpi_usleep(useconds_t microseconds) REPLACES(usleep);
int fw_mpi_nanosleep(const struct timespec *duration, struct timespec *left) REPLACES(nanosleep);

static void (*exit_handlers[32])(void);
static size_t exit_handler_count;

_Noreturn void fw_mpi_exit(int status) {
    fw_mpi_end_rank(status);
}

int fw_mpi_atexit(void (*handler)(void)) {
    if (exit_handler_count == FW_COUNT_OF(exit_handlers))
        return -1;
    exit_handlers[exit_handler_count++] = handler;
    return 0;
}

void fw_mpi_run_exit_handlers(void) {
    while (exit_handler_count)
        exit_handlers[--exit_handler_count]();
}

/* With a state of this size, the numbers are those of random() itself. */
static int32_t random_state[32];
static struct random_data randomness;
static struct drand48_data randomness48;

void fw_mpi_srandom(unsigned seed) {
    initstate_r(seed, (char *)random_state, sizeof random_state, &randomness);
}

void fw_mpi_srand(unsigned seed) {
    fw_mpi_srandom(seed);
}

long fw_mpi_random(void) {
    int32_t number = 0;
    if (!randomness.state)
        fw_mpi_srandom(1);
    random_r(&randomness, &number);
    return number;
}

int fw_mpi_rand(void) {
    return (int)fw_mpi_random();
}

void fw_mpi_srand48(long seed) {
    srand48_r(seed, &randomness48);
}

double fw_mpi_drand48(void) {
    double number = 0;
    drand48_r(&randomness48, &number);
    return number;
}

long fw_mpi_lrand48(void) {
    long number = 0;
    lrand48_r(&randomness48, &number);
    return number;
}

long fw_mpi_mrand48(void) {
    long number = 0;
    mrand48_r(&randomness48, &number);
    return number;
}

char *fw_mpi_strtok(char *text, const char *separators) {
    static char *rest;
    return strtok_r(text, separators, &rest);
}

unsigned fw_mpi_sleep(unsigned seconds) {
    flitwise_compute(seconds);
    return 0;
}

int fw_mpi_usleep(useconds_t microseconds) {
    flitwise_compute(1e-6 * microseconds);
    return 0;
}

int fw_mpi_nanosleep(const struct timespec *duration, struct timespec *left) {
    (void)left;
    flitwise_compute((double)duration->tv_sec + 1e-9 * (double)duration->tv_nsec);
    return 0;
}
