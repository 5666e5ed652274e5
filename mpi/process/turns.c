/* The process's side of the protocol with the simulator (model/program/ipc.h). It gives the ranks
 * their turns, and sends what they do in batches.
 *
 * A program that is started by itself has no simulator. Its one rank takes only the time that it
 * computes or idles, and a wait whose outcome is not certain would last for ever. */
#include "model/program/channel.h"
#include "mpi/communicators/communicators.h"
#include "mpi/messages/requests.h"
#include "mpi/rank.h"
#include "mpi/windows/windows.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* How far ranks run ahead: the operations of one turn, those that wait in the simulator besides a
 * few for each rank, and the bytes of the messages that wait here. */
enum { LONGEST_TURN = 256, LONGEST_BACKLOG = 8192, BACKLOG_A_RANK = 16, MOST_HELD = 64 << 20 };
enum { STACK_ALONE = 256 << 20, MOST_POLLS_ALONE = 200000000 };

typedef struct {
    enum { UNSTARTED, RUNNING, ENDED } phase;
    bool is_ready;  /* it can go on without the simulator */
    bool is_queued; /* it has a place in `queue`, though it may have run since */
} rank_state;

typedef struct {
    fw_channel channel;
    void (*begin)(void);
    rank_state *ranks;
    uint32_t *queue; /* a ring of the ranks that are ready */
    uint32_t first, queued;
    fw_ipc_request request; /* its backlog grows with each operation */
    bool is_asked;          /* the present turn is the one that the simulator asked for */
    uint32_t turn_length;
    bool is_closing;
} scheduler;

fw_mpi_job *fw_job_of_ranks;
fw_mpi_self fw_self = {.call = ""};

static scheduler *shared;
static fw_time ahead;       /* see fw_mpi_time_ahead */
static fw_time unsent;      /* computing that may yet be added to */
static bool has_unsent;     /* even if it takes no time */
static bool has_operations; /* since the rank caught up */

_Noreturn void fw_mpi_leave_process(int status) {
    for (;;)
        syscall(SYS_exit_group, status);
}

static void give(const void *bytes, size_t size) {
    if (!fw_channel_write(&shared->channel, bytes, size))
        fw_mpi_leave_process(EXIT_FAILURE);
}

static void give_record(uint32_t kind, const void *bytes, size_t size) {
    give(&kind, sizeof kind);
    give(bytes, size);
}

static void take(void *bytes, size_t size) {
    if (!fw_channel_read(&shared->channel, bytes, size))
        fw_mpi_leave_process(EXIT_FAILURE);
}

static void give_operation(const fw_operation *operation) {
    give_record(FW_IPC_OPERATION, operation, sizeof *operation);
    shared->turn_length++;
    shared->request.backlog++;
}

static void give_computing(void) {
    if (has_unsent)
        give_operation(&(fw_operation){.kind = FW_OP_COMPUTE, .time = unsent});
    has_unsent = false;
    unsent = 0;
}

static void require_own_thread(void) {
    if (!fw_is_rank_thread)
        fw_mpi_stop("called %s from another thread than its main one", fw_self.call);
}

void fw_mpi_do(fw_operation operation) {
    require_own_thread();
    if (operation.kind != FW_OP_COMPUTE)
        fw_mpi_charge();
    if (fw_ipc_communicates(&operation))
        fw_mpi_stop_polling();
    if (fw_job_of_ranks->is_alone) {
        fw_self.now += operation.kind == FW_OP_COMPUTE ? operation.time : 0;
        fw_self.now = FW_MIN(fw_self.now, FW_END_OF_TIME);
        return;
    }
    has_operations = true;
    if (operation.kind == FW_OP_COMPUTE) {
        has_unsent = true;
        unsent = FW_MIN(unsent + operation.time, FW_END_OF_TIME);
        ahead = ahead == FW_NEVER ? ahead : unsent;
        return;
    }
    give_computing();
    give_operation(&operation);
    ahead = FW_NEVER;
}

void fw_mpi_do_collective(fw_operation operation, fw_ipc_collective more, const uint32_t *members,
                          const uint64_t *offsets) {
    fw_mpi_do(operation);
    if (fw_job_of_ranks->is_alone)
        return;
    give(&more, sizeof more);
    give(members, more.members * sizeof *members);
    give(offsets, more.offsets * sizeof *offsets);
}

fw_time fw_mpi_time_ahead(void) {
    return ahead;
}

void fw_mpi_wake(uint32_t rank) {
    rank_state *own = &shared->ranks[rank];
    own->is_ready = true;
    if (!own->is_queued)
        shared->queue[(shared->first + shared->queued++) % fw_job_of_ranks->start.ranks] = rank;
    own->is_queued = true;
}

static void show_call(void) {
    fw_channel_memory *memory = shared->channel.memory;
    if (memory)
        strncpy(memory->call, fw_self.call, sizeof memory->call - 1);
}

static void start_turn(void) {
    show_call();
    if (shared->is_asked) {
        fw_self.now = shared->request.now;
        ahead = 0;
        has_operations = false;
    }
    fw_mpi_apply_landed();
    fw_mpi_take_news();
}

static uint32_t next_turn(void);

static void pause_turn(bool has_given_up) {
    require_own_thread();
    int error = errno;
    fw_ipc_pause record = {.has_given_up = has_given_up};
    strncpy(record.call, fw_self.call, sizeof record.call - 1);
    give_computing();
    give_record(FW_IPC_PAUSE, &record, sizeof record);
    fw_mpi_switch(next_turn);
    start_turn();
    errno = error;
}

void fw_mpi_catch_up(void) {
    while (has_operations)
        pause_turn(false);
}

void fw_mpi_stop_running_ahead(void) {
    if (ahead == FW_NEVER)
        fw_mpi_catch_up();
}

static _Noreturn void fail_for_ever(void) {
    fw_mpi_fail(FW_MPI_FATAL, "nothing can end this wait");
}

void fw_mpi_idle(fw_time time, bool has_given_up) {
    if (!fw_job_of_ranks->is_alone)
        fw_mpi_do((fw_operation){.kind = FW_OP_IDLE,
                                 .time = time < FW_END_OF_TIME ? fw_self.now + time : time});
    else if (time == FW_NEVER)
        fail_for_ever();
    else
        fw_mpi_do((fw_operation){.kind = FW_OP_COMPUTE, .time = time});
    while (has_operations)
        pause_turn(has_given_up);
}

void fw_mpi_await(const uint32_t *uncertain) {
    const fw_mpi_job *job = fw_job_of_ranks;
    while (has_operations && (*uncertain || !job->start.runs_ahead || job->bytes_held > MOST_HELD))
        pause_turn(false);
    if (has_operations && shared->turn_length >= LONGEST_TURN) {
        fw_mpi_wake(fw_self.rank);
        pause_turn(false);
    }
    show_call();
}

/* Sends the simulator a rank's last record. It allocates nothing, as the heap may be what has
 * failed. */
_Noreturn static void give_end(const char *fault, bool stops_all) {
    if (fault)
        fflush(NULL);
    if (!fw_job_of_ranks || fw_job_of_ranks->is_alone) {
        dprintf(STDERR_FILENO, "flitwise: rank 0 %s\n", fault);
        fw_mpi_leave_process(EXIT_FAILURE);
    }
    bool can_go_on = fw_is_rank_thread && !shared->is_closing && shared->begin;
    fw_ipc_end record = {.text = fault ? (uint32_t)strlen(fault) : 0,
                         .stops_all = stops_all || !can_go_on};
    give_record(FW_IPC_END, &record, sizeof record);
    give(fault, record.text);
    if (record.stops_all)
        fw_channel_hand_over(&shared->channel);
    if (!can_go_on)
        fw_mpi_leave_process(EXIT_FAILURE);
    shared->is_closing = stops_all;
    shared->ranks[fw_self.rank].phase = ENDED;
    fw_mpi_discard_image();
    fw_mpi_switch(next_turn);
    abort();
}

/* After MPI_Finalize no other rank depends on this one. */
_Noreturn void fw_mpi_stop(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    give_end(text, !fw_self.has_finalized);
}

_Noreturn void fw_mpi_end_rank(const char *fault) {
    fw_mpi_catch_up();
    give_end(fault, false);
}

/* Ends the process, with what the ranks have printed so far. */
_Noreturn static void close_down(void) {
    shared->is_closing = true;
    for (uint32_t rank = 0; rank < fw_job_of_ranks->start.ranks; rank++) {
        if (shared->ranks[rank].phase != RUNNING)
            continue;
        fw_mpi_swap_image(rank);
        fw_mpi_restore_kernel_state();
        fflush(NULL);
    }
    fw_mpi_leave_process(EXIT_SUCCESS);
}

static void announce_turn(uint32_t rank, bool is_asked) {
    shared->ranks[rank].phase = RUNNING;
    shared->ranks[rank].is_ready = false;
    shared->is_asked = is_asked;
    shared->turn_length = 0;
    fw_channel_memory *memory = shared->channel.memory;
    atomic_store_explicit(&memory->rank, rank, memory_order_relaxed);
    atomic_store_explicit(&memory->turns, memory->turns + 1, memory_order_relaxed);
    give_record(FW_IPC_TURN, &rank, sizeof rank);
}

/* The next rank that can run ahead, or FW_NONE. */
static uint32_t next_ready(scheduler *s) {
    uint32_t ranks = fw_job_of_ranks->start.ranks;
    while (s->queued && s->request.backlog < LONGEST_BACKLOG + (uint64_t)BACKLOG_A_RANK * ranks) {
        uint32_t rank = s->queue[s->first];
        s->first = (s->first + 1) % ranks;
        s->queued--;
        s->ranks[rank].is_queued = false;
        if (s->ranks[rank].is_ready && s->ranks[rank].phase != ENDED)
            return rank;
    }
    return FW_NONE;
}

/* Ends the batch, and returns the rank that the simulator asks for. It closes the socket instead
 * when the run is over. */
static uint32_t next_asked(scheduler *s) {
    give_record(FW_IPC_OVER, NULL, 0);
    if (!fw_channel_read(&s->channel, &s->request, sizeof s->request))
        close_down();
    for (uint32_t i = 0; i < s->request.completions; i++) {
        fw_ipc_completion done;
        take(&done, sizeof done);
        fw_mpi_take_completion(done.rank, &done.transfer);
    }
    return s->request.rank;
}

static uint32_t next_turn(void) {
    scheduler *s = shared;
    if (s->is_closing)
        close_down();
    uint32_t ready = next_ready(s);
    uint32_t rank = ready == FW_NONE ? next_asked(s) : ready;
    announce_turn(rank, ready == FW_NONE);
    return rank;
}

static void begin_rank(void) {
    start_turn();
    errno = 0;
    shared->begin();
}

void fw_mpi_start_turns(void (*begin)(void)) {
    fw_mpi_aim_fibers(begin_rank);
    shared->begin = begin;
    errno = 0;
}

static bool sleep_on_socket(fw_channel *channel) {
    char bells[16];
    ssize_t got = recv(channel->socket, bells, sizeof bells, 0);
    return got > 0 || (got < 0 && errno == EINTR);
}

static void meet_simulator(fw_mpi_job *job) {
    void *memory =
        mmap(NULL, sizeof(fw_channel_memory), PROT_READ | PROT_WRITE, MAP_SHARED, FW_IPC_MEMORY, 0);
    if (memory == MAP_FAILED)
        fw_mpi_leave_process(errno);
    syscall(SYS_close, FW_IPC_MEMORY);
    fcntl(FW_IPC_SOCKET, F_SETFD, FD_CLOEXEC);
    /* Spinning reads the clock, which before glibc 2.31 crashes until the library's constructors
     * have run. */
    shared->channel = (fw_channel){.memory = memory,
                                   .side = FW_PROCESS_SIDE,
                                   .socket = FW_IPC_SOCKET,
                                   .clock = fw_mpi_real_clock,
                                   .sleep = sleep_on_socket,
                                   .sleeps_left = UINT32_MAX};
    take(&job->start, sizeof job->start);
    job->ranks = fw_mpi_alloc(job->start.ranks, sizeof *job->ranks);
    take(job->ranks, job->start.ranks * sizeof *job->ranks);
    take(&shared->request, sizeof shared->request);
    shared->channel.sleeps_left = 0;
}

static void stand_alone(fw_mpi_job *job) {
    job->is_alone = job->has_noted_speed = true;
    job->start = (fw_ipc_start){.ranks = 1,
                                .shape = {1, 1, 1},
                                .stack_bytes = STACK_ALONE,
                                .message_limit = UINT64_MAX,
                                .max_polls = MOST_POLLS_ALONE,
                                .sure_send = INT64_MAX};
    job->ranks = fw_mpi_copy(&(fw_ipc_rank){.speed = INFINITY}, 1, sizeof *job->ranks);
}

uint32_t fw_mpi_connect(bool is_alone) {
    shared = fw_mpi_alloc(1, sizeof *shared);
    fw_mpi_job *job = fw_job_of_ranks = fw_mpi_alloc(1, sizeof *job);
    (is_alone ? stand_alone : meet_simulator)(job);
    uint32_t ranks = job->start.ranks;
    shared->ranks = fw_mpi_alloc(ranks, sizeof *shared->ranks);
    shared->queue = fw_mpi_alloc(ranks, sizeof *shared->queue);
    for (uint32_t rank = 0; job->start.runs_ahead && rank < ranks; rank++)
        fw_mpi_wake(rank);
    if (!is_alone)
        announce_turn(shared->request.rank, true);
    fw_mpi_make_mailboxes();
    fw_mpi_make_world();
    fw_mpi_make_fibers();
    return shared->request.rank;
}
