/* What the recorder does at each call. The wrappers are made from the table of calls,
 * mpi/bindings/calls.txt, and so are the names of the arguments below. Each call that the table
 * marks as recorded needs a macro ON_Name here. A blocking form shares that of its non-blocking
 * call, and has a null `request`. */
#include "recorder/preload.h"
#include "recorder/record.h"

/* `call` makes the real call, and sets `error`. */
#define AT_ONCE(call, after) \
    if (!(call))             \
    (after)
#define WAITS(call, before, after) \
    (before);                      \
    FW_UNLOCKED(call);             \
    if (!error)                    \
    (after)
#define NOTHING (void)0
#define THEN(call, after) WAITS(call, NOTHING, after)
#define STARTS(call, lines)          \
    if (request) {                   \
        AT_ONCE(call, lines);        \
    } else {                         \
        WAITS(call, lines, NOTHING); \
    }

#define ON_Init(call) AT_ONCE(call, fw_start_recording())
#define ON_Init_thread ON_Init
#define ON_Finalize(call) WAITS(call, fw_finish_recording(), NOTHING)

/* These write no line, but their time must not pass for computing. */
#define ON_Probe(call) FW_UNLOCKED(call)
#define ON_Iprobe ON_Probe
#define ON_Mrecv ON_Probe
#define ON_Imrecv ON_Probe
#define ON_Request_get_status ON_Probe
#define ON_Buffer_detach ON_Probe
#define ON_Win_lock_all ON_Probe
#define ON_Win_sync ON_Probe

/* Messages */

#define MESSAGE(how, whom, label, size) \
    ((fw_message){.verb = (how), .peer = (whom), .tag = (label), .bytes = (size)})
#define OUT(verb) MESSAGE(verb, to, tag, fw_bytes(count, type))
#define IN(tag) MESSAGE(NULL, from, tag, 0)
#define EXCHANGED(count, type) MESSAGE("send", to, out_tag, fw_bytes(count, type))
#define BUFFER(...) ((fw_buffer){__VA_ARGS__})
#define WATCH(count, requests, statuses) ((statuses) = fw_watch(count, requests, statuses))
#define RECEIVES(call, in_order, before)                \
    if (fw_allows_threads) {                            \
        error = in_order;                               \
    } else {                                            \
        WATCH(0, NULL, status);                         \
        WAITS(call, before, fw_received(status, comm)); \
    }
#define EXCHANGES(call, out, out_count, out_type, in, in_count, in_type)                      \
    RECEIVES(call,                                                                            \
             fw_exchange_in_order(BUFFER(out, out_count, out_type, to, out_tag),              \
                                  BUFFER(in, in_count, in_type, from, in_tag), comm, status), \
             fw_start_exchange(EXCHANGED(out_count, out_type), NULL, comm, NULL))

#define ON_Isend(call) STARTS(call, fw_send(OUT("send"), comm, request))
#define ON_Irsend ON_Isend
#define ON_Issend(call) STARTS(call, fw_send(OUT("ssend"), comm, request))
#define ON_Ibsend(call) STARTS(call, fw_send(OUT("bsend"), comm, request))
#define ON_Send_init(call) AT_ONCE(call, fw_track(OUT("send"), comm, request, true))
#define ON_Rsend_init ON_Send_init
#define ON_Ssend_init(call) AT_ONCE(call, fw_track(OUT("ssend"), comm, request, true))
#define ON_Bsend_init(call) AT_ONCE(call, fw_track(OUT("bsend"), comm, request, true))
#define ON_Irecv(call) AT_ONCE(call, fw_track(IN(tag), comm, request, false))
#define ON_Recv_init(call) AT_ONCE(call, fw_track(IN(tag), comm, request, true))
#define ON_Recv(call)                                                                  \
    RECEIVES(call,                                                                     \
             fw_exchange_in_order(BUFFER(.peer = MPI_PROC_NULL),                       \
                                  BUFFER(data, count, type, from, tag), comm, status), \
             NOTHING)
#define ON_Sendrecv(call) EXCHANGES(call, out, out_count, out_type, in, in_count, in_type)
#define ON_Sendrecv_replace(call) EXCHANGES(call, data, count, type, data, count, type)
#define ON_Isendrecv(call) \
    AT_ONCE(call, fw_start_exchange(EXCHANGED(out_count, out_type), &IN(in_tag), comm, request))
#define ON_Isendrecv_replace(call) \
    AT_ONCE(call, fw_start_exchange(EXCHANGED(count, type), &IN(in_tag), comm, request))
#define ON_Mprobe(call) RECEIVES(call, fw_probe_in_order(from, tag, comm, message, status), NOTHING)
#define ON_Improbe(call)    \
    WATCH(0, NULL, status); \
    AT_ONCE(call, *flag ? fw_received(status, comm) : NOTHING)

/* Requests */

#define ENDS(call, count, requests, statuses, ended, indices) \
    WAITS(call, WATCH(count, requests, statuses), fw_ended(ended, indices, statuses))

#define ON_Start(call) AT_ONCE(call, fw_start_requests(1, request))
#define ON_Startall(call) AT_ONCE(call, fw_start_requests(count, requests))
#define ON_Wait(call) ENDS(call, 1, request, status, 1, NULL)
#define ON_Test(call) ENDS(call, 1, request, status, *flag != 0, NULL)
#define ON_Waitall(call) ENDS(call, count, requests, statuses, count, NULL)
#define ON_Testall(call) ENDS(call, count, requests, statuses, *flag ? count : 0, NULL)
#define ON_Waitany(call) ENDS(call, count, requests, status, 1, index)
#define ON_Testany(call) ENDS(call, count, requests, status, *flag != 0, index)
#define ON_Waitsome(call) ENDS(call, count, requests, statuses, *done, indices)
#define ON_Testsome ON_Waitsome
#define ON_Cancel(call) WAITS(call, fw_cancel(*request), NOTHING)
#define ON_Request_free(call) WAITS(call, fw_free_request(*request), NOTHING)

/* Collectives */

#define ONE(n, t) ((fw_blocks){.count = (n), .type = (t)})
#define EACH(ns, t) ((fw_blocks){.counts = (ns), .type = (t)})
#define TYPED(ns, ts) ((fw_blocks){.counts = (ns), .types = (ts)})
#define VECTOR ONE(count, type)
#define ONE_OUT ONE(out_count, out_type)
#define ONE_IN ONE(in_count, in_type)
#define EACH_OUT EACH(out_counts, out_type)
#define EACH_IN EACH(in_counts, in_type)
#define COLLECTIVE(call, ...) \
    STARTS(call, fw_record_collective((fw_collective){__VA_ARGS__}, comm, request))
#define ALL_TO_ALL(call, sent, received) \
    COLLECTIVE(call, "alltoallv", FW_AMONG_ALL, out == MPI_IN_PLACE ? (received) : (sent))
#define NEIGHBOURS(call, sent) STARTS(call, fw_neighbours(sent, comm, request))

#define ON_Ibarrier(call) STARTS(call, fw_barrier(fw_comm_of(comm), request))
#define ON_Ibcast(call) COLLECTIVE(call, "broadcast", FW_FROM_ROOT, VECTOR, VECTOR, root)
#define ON_Igather(call) COLLECTIVE(call, "gather", FW_TO_ROOT, ONE_OUT, ONE_IN, root)
#define ON_Igatherv(call) COLLECTIVE(call, "gatherv", FW_TO_ROOT, ONE_OUT, EACH_IN, root)
#define ON_Iscatter(call) COLLECTIVE(call, "scatter", FW_FROM_ROOT, ONE_OUT, ONE_IN, root)
#define ON_Iscatterv(call) COLLECTIVE(call, "scatterv", FW_FROM_ROOT, EACH_OUT, ONE_IN, root)
#define ON_Iallgather(call) COLLECTIVE(call, "allgather", FW_AMONG_ALL, ONE_OUT, ONE_IN)
#define ON_Iallgatherv(call) COLLECTIVE(call, "allgatherv", FW_AMONG_ALL, ONE_OUT, EACH_IN)
#define ON_Ialltoall(call) COLLECTIVE(call, "alltoall", FW_AMONG_ALL, ONE_OUT, ONE_IN)
#define ON_Ialltoallv(call) ALL_TO_ALL(call, EACH_OUT, EACH_IN)
#define ON_Ialltoallw(call) \
    ALL_TO_ALL(call, TYPED(out_counts, out_types), TYPED(in_counts, in_types))
#define ON_Ireduce(call) COLLECTIVE(call, "reduce", FW_TO_ROOT, VECTOR, VECTOR, root)
#define ON_Iallreduce(call) COLLECTIVE(call, "allreduce", FW_AMONG_ALL, VECTOR, VECTOR)
#define ON_Ireduce_scatter(call) \
    COLLECTIVE(call, "reduce-scatter", FW_SCATTERED_SUM, EACH(counts, type))
#define ON_Ireduce_scatter_block(call) \
    COLLECTIVE(call, "reduce-scatter", FW_SCATTERED_SUM, VECTOR, VECTOR)
#define ON_Iscan(call) COLLECTIVE(call, "scan", FW_AMONG_ALL, VECTOR, VECTOR)
#define ON_Iexscan(call) COLLECTIVE(call, "exscan", FW_AMONG_ALL, VECTOR, VECTOR)
#define ON_Ineighbor_allgather(call) NEIGHBOURS(call, ONE_OUT)
#define ON_Ineighbor_allgatherv ON_Ineighbor_allgather
#define ON_Ineighbor_alltoall ON_Ineighbor_allgather
#define ON_Ineighbor_alltoallv(call) NEIGHBOURS(call, EACH_OUT)
#define ON_Ineighbor_alltoallw(call) NEIGHBOURS(call, TYPED(out_counts, out_types))

/* Communicators */

#define AGREE fw_agree(fw_comm_of(comm), NULL)

#define ON_Comm_split(call) WAITS(call, AGREE, fw_adopt(*made))
#define ON_Comm_split_type ON_Comm_split
#define ON_Comm_dup_with_info ON_Comm_split
#define ON_Comm_create ON_Comm_split
#define ON_Intercomm_merge ON_Comm_split
#define ON_Cart_create ON_Comm_split
#define ON_Cart_sub ON_Comm_split
#define ON_Graph_create ON_Comm_split
#define ON_Dist_graph_create_adjacent ON_Comm_split
#define ON_Dist_graph_create ON_Comm_split
#define ON_Comm_idup(call)                                  \
    if (request) {                                          \
        AT_ONCE(call, fw_start_copy(comm, *made, request)); \
    } else {                                                \
        ON_Comm_split(call);                                \
    }
#define ON_Comm_create_group(call) THEN(call, fw_adopt_group(*made))
#define ON_Intercomm_create(call)                                    \
    WAITS(call, fw_meet_leader(comm, leader, bridge, remote_leader), \
          fw_adopt_intercomm(comm, leader, *made))

/* One-sided communication */

#define ACCESS(call, put_bytes, get_bytes) \
    THEN(call, fw_access(win, target, put_bytes, get_bytes, request))

#define ON_Win_create(call) WAITS(call, AGREE, fw_adopt_window(comm, *made))
#define ON_Win_allocate ON_Win_create
#define ON_Win_allocate_shared ON_Win_create
#define ON_Win_create_dynamic ON_Win_create
#define ON_Win_free(call) WAITS(call, fw_fence(*win), NOTHING)
#define ON_Win_fence(call) WAITS(call, fw_fence(win), NOTHING)
#define ON_Win_post(call) WAITS(call, fw_post(win, group, promises), NOTHING)
#define ON_Win_start(call) THEN(call, fw_start_epoch(win, group, promises))
#define ON_Win_complete(call) WAITS(call, fw_complete_epoch(win), NOTHING)
#define ON_Win_wait(call) THEN(call, fw_await_origins(win))
#define ON_Win_test(call) THEN(call, *flag ? fw_await_origins(win) : NOTHING)
#define ON_Win_lock(call) THEN(call, fw_lock_target(win, rank, promises))
#define ON_Win_unlock(call) THEN(call, fw_unlock_target(win, rank))
#define ON_Win_flush(call) THEN(call, fw_flush(win, rank))
#define ON_Win_flush_all(call) THEN(call, fw_flush(win, MPI_ANY_SOURCE))
#define ON_Win_unlock_all ON_Win_flush_all
#define ON_Rput(call) ACCESS(call, fw_bytes(out_count, out_type), -1)
#define ON_Raccumulate ON_Rput
#define ON_Rget(call) ACCESS(call, -1, fw_bytes(count, type))
#define ON_Rget_accumulate(call) \
    ACCESS(call, op == MPI_NO_OP ? -1 : fw_bytes(out_count, out_type), fw_bytes(count, type))
#define ON_Fetch_and_op(call) THEN(call, fw_atomic(win, target, fw_bytes(1, type)))
#define ON_Compare_and_swap ON_Fetch_and_op

/* The wrappers have names of their own, so it does not matter how an MPI declares a call, or
 * whether it has the call at all. */
// NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters cannot be put in more
#define WRAPPER(name, parameters, arguments, declaration, treatment)               \
    int fw_record_##name parameters;                                               \
    int fw_record_##name parameters {                                              \
        static _Atomic fw_function known;                                          \
        int(*real) parameters = (int(*) parameters)fw_real(&known, "PMPI_" #name); \
        if (!fw_enter("MPI_" #name))                                               \
            return real arguments;                                                 \
        int error = MPI_SUCCESS;                                                   \
        declaration;                                                               \
        treatment((error = real arguments));                                       \
        fw_leave(error);                                                           \
        return error;                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define MISS(call) THEN(call, fw_miss(""))

#define FW_RECORDED(name, like, parameters, arguments) \
    WRAPPER(name, parameters, arguments, NOTHING, ON_##like)
#define FW_BLOCKING_FORM(name, like, parameters, arguments) \
    WRAPPER(name, parameters, arguments, MPI_Request *request = NULL, ON_##like)
#define FW_MISSED(name) WRAPPER(name, FW_WORDS, FW_SAME_WORDS, NOTHING, MISS)
#include "recorder_list.h"
