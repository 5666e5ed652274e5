/* Each call of a collective has one instance on the heap, where every member leaves its
 * contribution. The simulator plays the algorithm's messages only for their time. Any data that
 * those messages could have brought a member is in the instance before that member's part is over.
 * Once all have come, every part is certain to end. */
#include "mpi/collectives/collectives.h"

#include <stdlib.h>
#include <string.h>

const fw_mpi_signature fw_mpi_making = {.collective = FW_ALLGATHER, .bytes = 2 * sizeof(int)};

static void check_signature(const fw_mpi_instance *m, fw_mpi_signature own) {
    const fw_mpi_signature *first = &m->signature;
    FW_MPI_REQUIRE(strcmp(m->call, fw_self.call) == 0, FW_MPI_FATAL,
                   "the collectives do not match: rank %u has called %s in its place", m->first,
                   m->call);
    FW_MPI_REQUIRE(own.root == first->root, FW_MPI_FATAL,
                   "the collectives do not match: its root is %u, and rank %u's is %u", own.root,
                   m->first, first->root);
    FW_MPI_REQUIRE(own.uneven || own.bytes == first->bytes, FW_MPI_FATAL,
                   "the collectives do not match: it has %llu B, and rank %u has %llu B",
                   (unsigned long long)own.bytes, m->first, (unsigned long long)first->bytes);
    FW_MPI_REQUIRE(own.op == first->op && own.uniform == first->uniform, FW_MPI_FATAL,
                   "the collectives do not match: rank %u has another operation or datatype",
                   m->first);
}

fw_mpi_membership *fw_mpi_join_instance(fw_mpi_comm *comm, fw_mpi_signature signature,
                                        fw_mpi_contribution contribution) {
    fw_mpi_communicator *shared = comm->shared;
    size_t index = comm->calls - shared->first_instance;
    if (index == shared->instances.count) {
        fw_mpi_instance *made = fw_mpi_alloc(sizeof *made + shared->size * sizeof contribution, 1);
        *made = (fw_mpi_instance){.number = comm->calls,
                                  .call = fw_self.call,
                                  .first = fw_self.rank,
                                  .signature = signature};
        FW_MPI_PUSH(shared->instances, made);
    }
    fw_mpi_membership own = {.shared = shared,
                             .instance = shared->instances.items[index],
                             .place = fw_mpi_place(comm),
                             .signature = signature};
    check_signature(own.instance, signature);
    own.instance->contributions[own.place] = contribution;
    comm->calls++;
    return fw_mpi_copy(&own, 1, sizeof own);
}

/* The list is closed up when half of it has ended. */
static void end_instance(fw_mpi_communicator *shared, fw_mpi_instance *m) {
    fw_mpi_instance **all = shared->instances.items;
    all[m->number - shared->first_instance] = NULL;
    for (uint32_t i = 0; i < shared->size; i++) {
        free(m->contributions[i].data);
        free(m->contributions[i].offsets);
    }
    free(m);
    while (shared->ended < shared->instances.count && !all[shared->ended])
        shared->ended++;
    if (2 * shared->ended < shared->instances.count)
        return;
    shared->instances.count -= shared->ended;
    memmove((void *)all, (void *)(all + shared->ended),
            shared->instances.count * sizeof(fw_mpi_instance *));
    shared->first_instance += shared->ended;
    shared->ended = 0;
}

static void take_once(fw_mpi_request *r) {
    fw_mpi_membership *own = r->state;
    void (*take)(const fw_mpi_membership *self) = own->take;
    own->take = NULL;
    if (take)
        take(own);
}

static void leave(fw_mpi_request *r) {
    fw_mpi_membership *own = r->state;
    own->instance->contributions[own->place].request = NULL;
    if (++own->instance->left == own->shared->size)
        end_instance(own->shared, own->instance);
    free(own);
}

static void refuse_cancel(fw_mpi_request *r) {
    (void)r;
    fw_mpi_fail(MPI_ERR_REQUEST, "a collective cannot be cancelled");
}

fw_mpi_request *fw_mpi_time_instance(fw_mpi_membership *own, const uint64_t *offsets,
                                     bool is_in_background) {
    static const fw_mpi_request_kind kind = {
        .finish = take_once, .release = leave, .cancel = refuse_cancel};
    fw_mpi_communicator *shared = own->shared;
    const fw_mpi_signature *s = &own->signature;
    if (s->collective != FW_BARRIER && s->collective != FW_BROADCAST &&
        s->collective != FW_ALLREDUCE)
        fw_mpi_need(FW_MPI_MOST_COLLECTIVES);
    if (is_in_background)
        fw_mpi_need(FW_MPI_NON_BLOCKING);
    fw_mpi_request *r = is_in_background ? fw_mpi_open_request() : fw_mpi_blocking_request();
    r->kind = &kind;
    r->state = own;
    fw_operation call = fw_collective_call(s->collective, own->place, s->root, s->bytes, NULL);
    call.communicator = shared->context;
    call.request = (uint32_t)r->handle;
    call.manner = is_in_background ? FW_IN_BACKGROUND : 0;
    fw_mpi_do_collective(call,
                         (fw_ipc_collective){.members = shared->is_announced ? 0 : shared->size,
                                             .offsets = offsets ? shared->size + 1 : 0,
                                             .uneven = s->uneven || offsets},
                         shared->members, offsets);
    shared->is_announced = true;
    fw_mpi_contribution *all = own->instance->contributions;
    all[own->place].request = r;
    bool is_last = ++own->instance->come == shared->size;
    for (uint32_t i = 0; is_last && i < shared->size; i++)
        if (all[i].request)
            fw_mpi_make_certain(all[i].request);
    return r;
}

typedef struct {
    void *own;
    size_t size;
    fw_mpi_decision *decide;
} agreement;

static void take_decision(const fw_mpi_membership *self) {
    const agreement *a = self->state;
    fw_mpi_instance *m = self->instance;
    if (!m->combined++) {
        void **all = (void **)fw_mpi_alloc(self->shared->size, sizeof *all);
        for (uint32_t i = 0; i < self->shared->size; i++)
            all[i] = m->contributions[i].data;
        a->decide(self->shared, all);
        free((void *)all);
    }
    memcpy(a->own, m->contributions[self->place].data, a->size);
}

void fw_mpi_agree(fw_mpi_comm *comm, void *own, size_t size, fw_mpi_decision *decide) {
    fw_mpi_need(FW_MPI_COMMUNICATORS);
    agreement a = {.own = own, .size = size, .decide = decide};
    fw_mpi_membership *part = fw_mpi_join_instance(
        comm, fw_mpi_making, (fw_mpi_contribution){.data = fw_mpi_copy(own, size, 1)});
    part->take = decide ? take_decision : NULL;
    part->state = &a;
    fw_mpi_wait(fw_mpi_time_instance(part, NULL, false), MPI_STATUS_IGNORE);
}

void fw_mpi_check_collectives_complete(const fw_mpi_communicator *shared) {
    for (size_t i = 0; i < shared->instances.count; i++) {
        const fw_mpi_instance *m = shared->instances.items[i];
        FW_MPI_REQUIRE(!m || m->come == shared->size, FW_MPI_FATAL,
                       "the collectives do not match: only %u of %u ranks have joined rank %u's %s",
                       m->come, shared->size, m->first, m->call);
    }
}
