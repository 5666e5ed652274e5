/* MPI's environment: initialising and finalising, memory, and charging the time that a rank
 * computes. */
#include "model/base/units.h"
#include "mpi/communicators/communicators.h"
#include "mpi/rank.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int thread_level;
static double left_at; /* processor seconds, when the last call ended */
static double unpaid;  /* seconds that were measured, and are not yet queued */

static double processor_seconds(void) {
    struct timespec now;
    fw_mpi_real_clock(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void fw_mpi_need(fw_mpi_part part) {
    static const char *const names[] = {"communicators but MPI_COMM_WORLD",
                                        "non-blocking calls",
                                        "synchronous or ready sends",
                                        "datatypes of characters",
                                        "operations but sums, products, minima and maxima",
                                        "collectives but barrier, broadcast and allreduce"};
    FW_MPI_REQUIRE(!(fw_job_of_ranks->start.lacks >> part & 1), FW_MPI_FATAL,
                   "this machine's MPI has no %s (machine.mpi_lacks)", names[part]);
}

/* A call that the library itself makes is part of the outer one. */
bool fw_mpi_enter_quietly(void) {
    if (fw_self.is_inside)
        return true;
    if (fw_job_of_ranks->start.compute_scale > 0 && fw_self.has_started && !fw_self.has_finalized)
        unpaid += processor_seconds() - left_at;
    fw_self.is_inside = true;
    return false;
}

void fw_mpi_leave(bool was_inside) {
    fw_self.is_inside = was_inside;
    if (!was_inside && fw_job_of_ranks->start.compute_scale > 0)
        left_at = processor_seconds();
}

void fw_mpi_require_running(void) {
    FW_MPI_REQUIRE(fw_self.has_started, FW_MPI_FATAL, "MPI_Init has not been called");
    FW_MPI_REQUIRE(!fw_self.has_finalized, FW_MPI_FATAL, "MPI_Finalize has been called");
}

void flitwise_compute(double seconds) {
    if (!(seconds >= 0))
        fw_mpi_stop("declared that it computes for %g s", seconds);
    fw_mpi_pass_time(fw_round_time(seconds * FW_SECOND));
}

void flitwise_flops(double count) {
    if (isinf(fw_job_of_ranks->ranks[fw_self.rank].speed) && !fw_job_of_ranks->has_noted_speed) {
        fputs("flitwise: notice: flops take no time, as machine.host.speed is unlimited\n", stderr);
        fw_job_of_ranks->has_noted_speed = true;
    }
    flitwise_compute(count < 0 ? count : count / fw_job_of_ranks->ranks[fw_self.rank].speed);
}

void fw_mpi_charge(void) {
    if (unpaid > 0)
        flitwise_compute(unpaid * fw_job_of_ranks->start.compute_scale);
    unpaid = 0;
}

void fw_MPI_Init(int *argc __attribute__((unused)), char ***argv __attribute__((unused))) {
    FW_MPI_REQUIRE(!fw_self.has_started, FW_MPI_FATAL, "it has been called before");
    fw_self.has_started = true;
}

void fw_MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    fw_MPI_Init(argc, argv);
    *provided = thread_level = FW_MIN(required, MPI_THREAD_FUNNELED);
}

void fw_MPI_Query_thread(int *provided) {
    *provided = thread_level;
}

void fw_MPI_Is_thread_main(int *flag) {
    *flag = fw_is_rank_thread;
}

void fw_MPI_Initialized(int *flag) {
    *flag = fw_self.has_started;
}

void fw_MPI_Finalize(void) {
    fw_mpi_clear_labels(fw_mpi_labels_of_comm(MPI_COMM_SELF), MPI_COMM_SELF);
    fw_mpi_clear_labels(fw_mpi_labels_of_comm(MPI_COMM_WORLD), MPI_COMM_WORLD);
    fw_mpi_charge();
    fw_mpi_catch_up();
    if (++fw_job_of_ranks->finalized == fw_job_of_ranks->start.ranks)
        fw_mpi_check_collectives_complete(fw_job_of_ranks->world);
    fw_self.has_finalized = true;
}

void fw_MPI_Finalized(int *flag) {
    *flag = fw_self.has_finalized;
}

void fw_MPI_Abort(MPI_Comm comm, int code) {
    (void)comm;
    fw_mpi_stop("called MPI_Abort with the code %d", code);
}

void fw_MPI_Get_version(int *version, int *subversion) {
    *version = MPI_VERSION;
    *subversion = MPI_SUBVERSION;
}

void fw_MPI_Get_library_version(char *text, int *length) {
    *length = sprintf(text, "Flitwise %s", FW_VERSION);
}

void fw_MPI_Get_processor_name(char *name, int *length) {
    *length = sprintf(name, "node%u", fw_job_of_ranks->ranks[fw_self.rank].node);
}

void fw_MPI_Comm_get_parent(MPI_Comm *parent) {
    *parent = MPI_COMM_NULL;
}

void fw_MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *base) {
    (void)info;
    void *memory = size < 0 ? NULL : calloc(FW_MAX((size_t)size, 1), 1);
    FW_MPI_REQUIRE(memory, size < 0 ? MPI_ERR_ARG : MPI_ERR_NO_MEM, "there is no room for %td B",
                   size);
    *(void **)base = memory;
}

void fw_MPI_Free_mem(void *base) {
    free(base);
}
