/* OTF2 archives, written here with the OTF2 library as Score-P would write them. Each must replay
 * as the same job does in Flitwise's own format. */
#include "tests/workloads/traces/support.h"

#include <otf2/otf2.h>
#include <stdio.h>

enum { RANKS = 4, THREAD = RANKS, LOCATIONS };

/* Each communicator but the last has the group of its number. Each window has the communicator of
 * its number. ODD is 3 1, and PAIR is 2 0 but its events name global ranks. BRIDGE joins EVEN,
 * which is 0 2, to ODD. */
enum { WORLD, SELF, EVEN, ODD, PAIR, COPY, GPU, BRIDGE };
enum { FIRST_RANK_GROUP = BRIDGE };

#define ARCHIVE "--set workload.file=a/traces.otf2 "
#define NO_ROOT OTF2_COLLECTIVE_ROOT_NONE

/* A tick is half a nanosecond. */
static struct {
    OTF2_Archive *archive;
    OTF2_EvtWriter *writer;
    uint64_t now;
    fw_names regions;
} out;

static uint32_t region_named(const char *name) {
    uint32_t region = 0;
    while (region < out.regions.count && strcmp(out.regions.items[region], name) != 0)
        region++;
    if (region == out.regions.count)
        FW_PUSH(ARENA, out.regions, name);
    return region;
}

#define EVENT(name, ...) OTF2_EvtWriter_##name(out.writer, NULL, out.now, __VA_ARGS__)

/* Time passes in every call, and must not be replayed. */
static void enter(const char *name) {
    EVENT(Enter, region_named(name));
    out.now += strncmp(name, "MPI_", 4) == 0 ? 777 : 0;
}

static void leave(const char *name) {
    EVENT(Leave, region_named(name));
}

#define CALL(name, ...) (enter("MPI_" name), __VA_ARGS__, leave("MPI_" name))
#define SILENT_CALL(name) (enter("MPI_" name), leave("MPI_" name))
#define COLLECTIVE(operation, ...) \
    CALL(#operation, EVENT(MpiCollectiveEnd, OTF2_COLLECTIVE_OP_##operation, __VA_ARGS__))

static void compute(uint64_t ns) {
    enter("solve");
    out.now += 2 * ns;
    leave("solve");
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final) {
    (void)data, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

/* Locations are not in the order of the ranks. */
static uint64_t location_of(uint32_t rank) {
    return rank == THREAD ? UINT64_C(1) << 32 : RANKS - 1 - rank;
}

static void write_groups(OTF2_GlobalDefWriter *w) {
    static const struct {
        uint32_t count;
        uint64_t ranks[RANKS];
    } groups[] = {[WORLD] = {4, {0, 1, 2, 3}},  [EVEN] = {2, {0, 2}},       [ODD] = {2, {3, 1}},
                  [PAIR] = {2, {2, 0}},         [COPY] = {4, {0, 1, 2, 3}}, [GPU] = {1, {0}},
                  [FIRST_RANK_GROUP] = {1, {0}}};
    OTF2_GlobalDefWriter_WriteGroup(w, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0,
                                    RANKS, (const uint64_t[]){3, 2, 1, 0});
    for (uint32_t i = 0; i < FW_COUNT_OF(groups); i++)
        OTF2_GlobalDefWriter_WriteGroup(
            w, 1 + i, 0, i == SELF ? OTF2_GROUP_TYPE_COMM_SELF : OTF2_GROUP_TYPE_COMM_GROUP,
            i == GPU ? OTF2_PARADIGM_CUDA : OTF2_PARADIGM_MPI,
            i == PAIR ? OTF2_GROUP_FLAG_GLOBAL_MEMBERS : 0, groups[i].count, groups[i].ranks);
    for (uint32_t i = 0; i < BRIDGE; i++) {
        OTF2_GlobalDefWriter_WriteComm(w, i, 0, 1 + i, OTF2_UNDEFINED_COMM, 0);
        OTF2_GlobalDefWriter_WriteRmaWin(w, i, 0, i, 0);
    }
    OTF2_GlobalDefWriter_WriteInterComm(w, BRIDGE, 0, 1 + EVEN, 1 + ODD, WORLD, 0);
}

static void write_definitions(const uint64_t *events) {
    OTF2_GlobalDefWriter *w = OTF2_Archive_GetGlobalDefWriter(out.archive);
    OTF2_GlobalDefWriter_WriteClockProperties(w, 2000000000, 0, out.now, OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t i = 0; i < out.regions.count; i++) {
        const char *name = out.regions.items[i];
        OTF2_GlobalDefWriter_WriteString(w, i, name);
        OTF2_GlobalDefWriter_WriteRegion(
            w, i, i, i, 0, OTF2_REGION_ROLE_FUNCTION,
            strncmp(name, "MPI_", 4) == 0 ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_COMPILER, 0, 0, 0, 0);
    }
    for (uint32_t rank = 0; rank < LOCATIONS; rank++)
        OTF2_GlobalDefWriter_WriteLocation(w, location_of(rank), 0, OTF2_LOCATION_TYPE_CPU_THREAD,
                                           events[rank], rank % RANKS);
    write_groups(w);
}

typedef void job(uint32_t rank);

/* Writes a/traces.otf2. Rank 0 has a second thread, which computes, and then does `thread`. */
static void record_with_thread(job *ranks, job *thread) {
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    shell("rm -rf a");
    out.regions.count = 0;
    out.archive =
        OTF2_Archive_Open("a", "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(out.archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(out.archive);
    OTF2_Archive_SetCreator(out.archive, "Score-P");
    OTF2_Archive_OpenEvtFiles(out.archive);
    OTF2_Archive_OpenDefFiles(out.archive);
    uint64_t events[LOCATIONS];
    for (uint32_t rank = 0; rank < LOCATIONS; rank++) {
        out.writer = OTF2_Archive_GetEvtWriter(out.archive, location_of(rank));
        out.now = 1000 * (uint64_t)rank;
        compute(1000000);
        if (rank < RANKS) {
            SILENT_CALL("Init");
            ranks(rank);
            SILENT_CALL("Finalize");
        } else if (thread) {
            thread(0);
        }
        compute(1000000);
        OTF2_EvtWriter_GetNumberOfEvents(out.writer, &events[rank]);
        OTF2_Archive_CloseEvtWriter(out.archive, out.writer);
        OTF2_Archive_CloseDefWriter(out.archive,
                                    OTF2_Archive_GetDefWriter(out.archive, location_of(rank)));
    }
    write_definitions(events);
    assert_int_equal(OTF2_Archive_Close(out.archive), OTF2_SUCCESS);
}

static void record(job *ranks) {
    record_with_thread(ranks, NULL);
}

static void assert_replays_as(job *ranks, const char *lines) {
    const char *options = "--set fidelity=flow --set machine.host.send_overhead=70ns ";
    outcome own = attempt(fw_format(ARENA,
                                    "ranks 4\ncommunicator even 0 2\ncommunicator odd 3 1\n"
                                    "communicator copy 0-3\ncommunicator bridge 0 2 3 1\n%s",
                                    lines),
                          options);
    assert_contains(own.out, "\nok,");
    const char *own_ranks = load("out/ranks.csv");
    record(ranks);
    outcome archive = run_study(STUDY, fw_format(ARENA, ARCHIVE "%s", options));
    assert_int_equal(archive.status, 0);
    assert_string_equal(archive.out, own.out);
    assert_string_equal(load("out/ranks.csv"), own_ranks);
}

static void assert_refused(const char *options, const char *reason) {
    outcome run = run_study(STUDY, fw_format(ARENA, ARCHIVE "%s", options));
    assert_contains(run.err, reason);
    assert_contains(run.err, "a/traces.");
    assert_lacks(run.err, "[OTF2]");
    assert_int_equal(run.status, 2);
}

static void one_message(uint32_t rank) {
    if (rank == 0) {
        compute(200);
        SILENT_CALL("Comm_rank");
        EVENT(BufferFlush, out.now + 5000);
        out.now += 5000;
        EVENT(MeasurementOnOff, OTF2_MEASUREMENT_OFF);
        out.now += 3000;
        EVENT(MeasurementOnOff, OTF2_MEASUREMENT_ON);
        compute(100);
        CALL("Send", EVENT(MpiSend, 1, WORLD, 7, 500));
    } else if (rank == 1) {
        CALL("Recv", EVENT(MpiRecv, 0, WORLD, 7, 500));
        compute(40);
    }
}

TEST(the_time_between_mpi_calls_is_computation) {
    record(one_message);
    assert_exactly(time_ns("", ARCHIVE), 300 + FLIGHT(500) + 40);
    assert_exactly(time_ns("", ARCHIVE "--set workload.compute=false"), FLIGHT(500));
}

static void transfers(uint32_t rank) {
    uint32_t left = (rank + 3) % RANKS;
    uint32_t right = (rank + 1) % RANKS;
    CALL("Irecv", EVENT(MpiIrecvRequest, 1));
    CALL("Irecv", EVENT(MpiIrecvRequest, 2));
    CALL("Isend", EVENT(MpiIsend, left, WORLD, 9, 9999, 3));
    compute(900 * (uint64_t)rank);
    CALL("Issend", EVENT(MpiIsend, right, WORLD, 5, 3000, 4));
    CALL("Test", EVENT(MpiRequestTest, 1));
    CALL("Waitall", EVENT(MpiRequestCancelled, 2), EVENT(MpiRequestCancelled, 3),
         EVENT(MpiIsendComplete, 4), EVENT(MpiIrecv, left, WORLD, 5, 3000, 1));
    CALL("Sendrecv", EVENT(MpiSend, left, WORLD, 1, 5000), EVENT(MpiRecv, right, WORLD, 1, 5000));
    CALL("Bsend", EVENT(MpiSend, right, WORLD, 2, 800));
    compute(3000);
    CALL("Start", EVENT(MpiIrecvRequest, 1));
    CALL("Wait", EVENT(MpiIrecv, left, WORLD, 2, 800, 1));
}

TEST(sends_keep_their_modes_and_cancelled_requests_vanish) {
    assert_replays_as(transfers, "irecv -1 tag=5 request=a\n"
                                 "rank 1\ncompute 900 ns\nrank 2\ncompute 1800 ns\n"
                                 "rank 3\ncompute 2700 ns\nrank all\n"
                                 "issend +1 3000 tag=5 request=b\ntest a\nwait b a\n"
                                 "isend -1 5000 tag=1\nrecv +1 tag=1\nwait\n"
                                 "bsend +1 800 tag=2\ncompute 3 us\nrecv -1 tag=2\n");
}

static void communicators(uint32_t rank) {
    COLLECTIVE(BARRIER, WORLD, NO_ROOT, 0, 0);
    CALL("Comm_dup",
         EVENT(MpiCollectiveEnd, OTF2_COLLECTIVE_OP_CREATE_HANDLE, WORLD, NO_ROOT, 0, 0));
    CALL("Sendrecv", EVENT(MpiSend, 0, SELF, 0, 64), EVENT(MpiRecv, 0, SELF, 0, 64));
    if (rank == 0) {
        CALL("Send", EVENT(MpiSend, 2, PAIR, 0, 100));
        CALL("Send", EVENT(MpiSend, 2, COPY, 0, 9000));
        CALL("Send", EVENT(MpiSend, 0, BRIDGE, 0, 300));
    } else if (rank == 2) {
        CALL("Recv", EVENT(MpiRecv, 0, COPY, 0, 9000));
        compute(500);
        CALL("Recv", EVENT(MpiRecv, 0, PAIR, 0, 100));
    } else if (rank == 3) {
        CALL("Recv", EVENT(MpiRecv, 0, BRIDGE, 0, 300));
    }
    COLLECTIVE(BCAST, rank % 2 ? ODD : EVEN, 0, rank % 3 ? 0 : 1400, 700);
}

TEST(peers_and_roots_are_places_in_their_communicators) {
    assert_replays_as(
        communicators,
        "barrier\nisend +0 64\nrecv +0\nwait\n"
        "rank 0\nsend 2 100 comm=even\nsend 2 9000 comm=copy\nsend 3 300\n"
        "rank 2\nrecv 0 comm=copy\ncompute 500 ns\nrecv 0 comm=even\nrank 3\nrecv 0\n"
        "rank 0 2\nbroadcast 700 comm=even\nrank 1 3\nbroadcast 700 comm=odd root=3\n");
}

/* `own` is 1 if a rank's block for itself is counted, and 0 if the calls are in place. */
static void collectives(uint32_t rank, uint64_t own) {
    uint64_t n = RANKS - 1 + own;
    uint64_t block = 100 * (rank + UINT64_C(1));
    uint64_t all = 1000 - (1 - own) * block;
    bool is_root = rank == 2;
    uint64_t kept = is_root ? own : 1;
    COLLECTIVE(REDUCE, WORLD, 2, kept * 600, is_root * n * 600);
    COLLECTIVE(GATHER, WORLD, 2, kept * 50, is_root * n * 50);
    COLLECTIVE(SCATTER, WORLD, 2, is_root * n * 70, kept * 70);
    COLLECTIVE(GATHERV, WORLD, 2, kept * block, is_root * all);
    COLLECTIVE(SCATTERV, WORLD, 2, is_root * all, kept * block);
    COLLECTIVE(ALLREDUCE, WORLD, NO_ROOT, n * 8, n * 8);
    COLLECTIVE(ALLGATHER, WORLD, NO_ROOT, n * 120, n * 120);
    COLLECTIVE(ALLTOALL, WORLD, NO_ROOT, n * 35, n * 35);
    COLLECTIVE(ALLGATHERV, WORLD, NO_ROOT, n * block, all);
    COLLECTIVE(REDUCE_SCATTER, WORLD, NO_ROOT, all, n * block);
    COLLECTIVE(REDUCE_SCATTER_BLOCK, WORLD, NO_ROOT, n * 40, n * 40);
    COLLECTIVE(SCAN, WORLD, NO_ROOT, (n - rank) * 90, (rank + own) * 90);
    COLLECTIVE(EXSCAN, WORLD, NO_ROOT, (3 - rank) * UINT64_C(20), rank * UINT64_C(20));
}

static void plain_collectives(uint32_t rank) {
    collectives(rank, 1);
}

static void collectives_in_place(uint32_t rank) {
    collectives(rank, 0);
}

TEST(collectives_get_their_sizes_from_the_byte_counts) {
    const char *lines = "reduce 600 root=2\ngather 50 root=2\nscatter 70 root=2\n"
                        "gatherv 100 200 300 400 root=2\nscatterv 100 200 300 400 root=2\n"
                        "allreduce 8\nallgather 120\nalltoall 35\nallgatherv 100 200 300 400\n"
                        "reduce-scatter 100 200 300 400\nreduce-scatter 40\nscan 90\nexscan 20\n";
    assert_replays_as(plain_collectives, lines);
    assert_replays_as(collectives_in_place, lines);
}

/* Rank i sends 100 (i + 1) j bytes to rank j. */
static void overlapped(uint32_t rank) {
    CALL("Ialltoallv", EVENT(NonBlockingCollectiveRequest, 1));
    CALL("Ibcast", EVENT(NonBlockingCollectiveRequest, 2));
    compute(2000);
    CALL("Wait", EVENT(NonBlockingCollectiveComplete, OTF2_COLLECTIVE_OP_BCAST, WORLD, 1,
                       rank == 1 ? 256 : 0, 64, 2));
    COLLECTIVE(BARRIER, WORLD, NO_ROOT, 0, 0);
    CALL("Wait", EVENT(NonBlockingCollectiveComplete, OTF2_COLLECTIVE_OP_ALLTOALLV, WORLD, NO_ROOT,
                       600 * (rank + UINT64_C(1)), 1000 * (uint64_t)rank, 1));
}

TEST(non_blocking_collectives_start_at_their_requests) {
    assert_replays_as(overlapped, "rank 0\nialltoallv 0 100 200 300 request=a\n"
                                  "rank 1\nialltoallv 0 200 400 600 request=a\n"
                                  "rank 2\nialltoallv 0 300 600 900 request=a\n"
                                  "rank 3\nialltoallv 0 400 800 1200 request=a\nrank all\n"
                                  "ibroadcast 64 root=1 request=b\ncompute 2 us\nwait b\n"
                                  "barrier\nwait a\n");
    assert_contains(run_study(STUDY, ARCHIVE).err, "MPI_Alltoallw are estimates");
}

static void across_the_bridge(uint32_t rank) {
    uint32_t root = rank == 1 ? OTF2_COLLECTIVE_ROOT_SELF : OTF2_COLLECTIVE_ROOT_THIS_GROUP;
    uint64_t block = rank % 2 ? 0 : 100 * (rank + UINT64_C(1));
    COLLECTIVE(GATHERV, BRIDGE, rank % 2 ? root : 1, block, rank == 1 ? 400 : 0);
    COLLECTIVE(ALLREDUCE, BRIDGE, NO_ROOT, 160, 160);
    COLLECTIVE(ALLGATHER, BRIDGE, NO_ROOT, rank % 2 ? 100 : 600, rank % 2 ? 600 : 100);
}

TEST(collectives_on_an_intercommunicator_go_between_its_groups) {
    assert_replays_as(across_the_bridge,
                      "communicator rooted 1 0 2\nrank 0-2\ngatherv 0 100 300 comm=rooted\n"
                      "rank all\nallreduce 80 comm=bridge\n"
                      "rank 0 2\nalltoallv 0 0 300 300 comm=bridge\n"
                      "rank 1 3\nalltoallv 50 50 0 0 comm=bridge\n");
}

static void one_sided(uint32_t rank) {
    const uint32_t both = OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY;
    uint32_t right = (rank + 1) % RANKS;
    CALL("Put", EVENT(RmaPut, WORLD, right, 2000, 1));
    CALL("Accumulate", EVENT(RmaAtomic, WORLD, right, OTF2_RMA_ATOMIC_TYPE_ACCUMULATE, 80, 0, 1));
    EVENT(RmaPut, GPU, 0, 1000000, 2);
    CALL("Win_fence", EVENT(RmaOpCompleteNonBlocking, WORLD, 1),
         EVENT(RmaCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER, both, WORLD, NO_ROOT, 0, 0));
    if (rank == 0) {
        CALL("Win_start", EVENT(RmaGroupSync, OTF2_RMA_SYNC_LEVEL_PROCESS, WORLD, 1 + ODD));
        CALL("Get", EVENT(RmaGet, WORLD, 3, 900, 3));
        CALL("Win_complete", EVENT(RmaOpCompleteNonBlocking, WORLD, 3),
             EVENT(RmaGroupSync, both, WORLD, 1 + ODD));
    } else if (rank == 2) {
        CALL("Win_lock", EVENT(RmaRequestLock, EVEN, 0, 0, OTF2_LOCK_EXCLUSIVE));
        CALL("Fetch_and_op",
             EVENT(RmaAtomic, EVEN, 0, OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ADD, 8, 8, 3));
        CALL("Win_unlock", EVENT(RmaOpCompleteRemote, EVEN, 3), EVENT(RmaReleaseLock, EVEN, 0, 0));
    } else {
        CALL("Win_post",
             EVENT(RmaGroupSync, OTF2_RMA_SYNC_LEVEL_PROCESS, WORLD, 1 + FIRST_RANK_GROUP));
        CALL("Win_test",
             EVENT(RmaGroupSync, OTF2_RMA_SYNC_LEVEL_NONE, WORLD, 1 + FIRST_RANK_GROUP));
        CALL("Win_wait", EVENT(RmaGroupSync, both, WORLD, 1 + FIRST_RANK_GROUP));
    }
}

TEST(one_sided_calls_keep_their_synchronisation) {
    assert_replays_as(one_sided, "iput +1 2000\niput +1 80\nwait\nbarrier\n"
                                 "rank 0\nrecv 3\nrecv 1\nget 3 900\nbsend 3 0\nbsend 1 0\n"
                                 "rank 2\natomic 0 8\natomic 0 8\natomic 0 8\n"
                                 "rank 1 3\nbsend 0 0\nrecv 0\n");
}

/* Its requests stay open over many chunks of the archive, and past what a draft keeps in memory. */
static void long_requests(uint32_t rank) {
    CALL("Irecv", EVENT(MpiIrecvRequest, 1));
    CALL("Isend", EVENT(MpiIsend, rank, WORLD, 0, 1, 2));
    for (int i = 0; i < 6000; i++) {
        compute(1);
        CALL("Test", EVENT(MpiRequestTest, 1));
        COLLECTIVE(ALLGATHERV, SELF, NO_ROOT, 8, 8);
    }
    CALL("Ssend", EVENT(MpiSend, rank ^ 1, WORLD, 0, 100));
    CALL("Waitall", EVENT(MpiRequestCancelled, 2), EVENT(MpiIrecv, rank ^ 1, WORLD, 0, 100, 1));
}

TEST(a_request_may_complete_long_after_its_start) {
    record(long_requests);
    csv results = replay("", ARCHIVE);
    assert_exactly(number_in(results, 0, "p2p_bytes"), RANKS * 100);
    assert_exactly(1000 * number_in(results, 0, "time_us"),
                   6000 + time_ns("ranks 2\nirecv +1\nssend +1 100\n", ""));
    shell("truncate -s %d a/traces/2.evt", (int)OTF2_CHUNK_SIZE_MIN);
    assert_refused("", "a/traces/2.evt: it is damaged or cut short");
}

static void unrecorded(uint32_t rank) {
    one_message(rank);
    SILENT_CALL("Ineighbor_alltoall");
    SILENT_CALL("Reduce_local");
    if (rank == 3)
        SILENT_CALL("Ibarrier");
}

static void second_sender(uint32_t rank) {
    CALL("Send", EVENT(MpiSend, rank + 2, WORLD, 0, 8));
}

TEST(calls_without_records_are_refused_by_name) {
    record_with_thread(unrecorded, second_sender);
    assert_refused("", "4 x MPI_Ineighbor_alltoall, 1 x MPI_Ibarrier, 1 x an MPI call by a second "
                       "thread. ");
    assert_exactly(time_ns("", ARCHIVE "--set workload.allow_incomplete=true"), 340 + FLIGHT(500));
}

static void switched_off(uint32_t rank) {
    if (rank == 0)
        OTF2_Archive_SetBoolProperty(out.archive, "OTF2::MPI_COMMUNICATION_COMPLETE", false, true);
}

static void different_roots(uint32_t rank) {
    COLLECTIVE(BCAST, WORLD, rank / 3, 0, 8);
}

static void no_such_peer(uint32_t rank) {
    CALL("Send", EVENT(MpiSend, rank + 1, WORLD, 0, 8));
}

static void no_member(uint32_t rank) {
    CALL("Send", EVENT(MpiSend, 0, rank == 1 ? EVEN : WORLD, 0, 8));
}

TEST(events_that_make_no_sense_are_refused) {
    record(switched_off);
    assert_refused("", "while recording was off");
    assert_refused("--set machine.topology.nodes=3", "4 ranks do not fit");
    record(different_roots);
    assert_refused("", "rank 0 has bcast with root 0, but rank 3 has bcast with root 1");
    record(no_such_peer);
    assert_refused("",
                   "rank 3 names a peer or a root that is not in the communicator, in MPI_Send");
    record(no_member);
    assert_refused("", "rank 1 uses a communicator of which it is no member");
}

TEST(every_file_must_be_there_and_whole) {
    static const char *const files[] = {"traces.otf2", "traces.def", "traces/3.evt",
                                        "traces/3.def"};
    record(one_message);
    assert_refused("--set workload.file=a/traces.def", "name its anchor file");
    shell("echo >>a/traces.def");
    assert_exactly(time_ns("", ARCHIVE), 340 + FLIGHT(500));
    shell("mv a whole");
    for (size_t i = 0; i < FW_COUNT_OF(files); i++) {
        shell("rm -rf a; cp -r whole a; truncate -s 15 a/%s", files[i]);
        assert_refused("", fw_format(ARENA, "%s: it is damaged or cut short", files[i]));
        shell("rm a/%s", files[i]);
        assert_refused("", fw_format(ARENA, "%s: No such file", files[i]));
    }
}

TEST(damage_at_random_never_gets_past_the_reader) {
    record(communicators);
    shell("mv a sound");
    uint32_t random = 1;
    for (int round = 0; round < 24; round++) {
        shell("rm -rf a; cp -r sound a");
        FILE *file = fopen(round % 2 ? "a/traces.def" : "a/traces/3.evt", "r+b");
        assert_non_null(file);
        fseek(file, 0, SEEK_END);
        random = random * 1664525 + 1013904223;
        fseek(file, (long)(random >> 8) % ftell(file), SEEK_SET);
        fputc((int)(random >> 24), file);
        fclose(file);
        outcome run = run_study(STUDY, ARCHIVE "--set fidelity=flow");
        assert_in_range(run.status, 0, 2);
        assert_lacks(run.err, "[OTF2]");
    }
}

static void one_message_and_more(uint32_t rank) {
    one_message(rank);
    out.now += rank == 1 ? 120 : 0;
}

TEST(a_stored_run_is_not_reused_once_an_event_file_has_changed) {
    record(one_message_and_more);
    shell("cp a/traces/2.evt later.evt");
    record(one_message);
    double before = time_ns("", ARCHIVE);
    shell("cp later.evt a/traces/2.evt");
    assert_exactly(time_ns("", ARCHIVE), before + 60);
}

RUN_TESTS(cmocka_unit_test(the_time_between_mpi_calls_is_computation),
          cmocka_unit_test(sends_keep_their_modes_and_cancelled_requests_vanish),
          cmocka_unit_test(peers_and_roots_are_places_in_their_communicators),
          cmocka_unit_test(collectives_get_their_sizes_from_the_byte_counts),
          cmocka_unit_test(non_blocking_collectives_start_at_their_requests),
          cmocka_unit_test(collectives_on_an_intercommunicator_go_between_its_groups),
          cmocka_unit_test(one_sided_calls_keep_their_synchronisation),
          cmocka_unit_test(a_request_may_complete_long_after_its_start),
          cmocka_unit_test(calls_without_records_are_refused_by_name),
          cmocka_unit_test(events_that_make_no_sense_are_refused),
          cmocka_unit_test(every_file_must_be_there_and_whole),
          cmocka_unit_test(damage_at_random_never_gets_past_the_reader),
          cmocka_unit_test(a_stored_run_is_not_reused_once_an_event_file_has_changed))
