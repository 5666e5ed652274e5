/* The data of a collective within one group. A member packs what it sends into its contribution,
 * and later unpacks what it receives from the others'. In a reduction each contribution is replaced
 * by the result over the ranks up to its own. */
#include "mpi/collectives/collectives.h"

#include <stdlib.h>

/* What a member is to receive: a block from each of `count` members from `first` on, or the share
 * of a reduction. The program may free its types before the call is over, so they are held here. */
typedef struct {
    uint32_t first, count;
    uint32_t index;         /* of the block that it takes from each contribution */
    fw_mpi_buffer buffer;   /* the first of its even blocks */
    fw_mpi_buffer *buffers; /* or else all of them */
    fw_mpi_reducer reducer; /* without a type if it does not reduce */
    size_t vector_bytes, share_start;
} receipt;

static void take_block(fw_mpi_buffer buffer, const fw_mpi_contribution *from, uint32_t place,
                       uint32_t index) {
    uint64_t start = from->offsets ? from->offsets[index] : index * from->bytes;
    uint64_t bytes = from->offsets ? from->offsets[index + 1] - start : from->bytes;
    if (bytes > fw_mpi_bytes(buffer))
        fw_mpi_fail_truncated(MPI_ERR_TRUNCATE, fw_mpi_bytes(buffer), bytes, (int)place);
    fw_mpi_unpack(buffer, from->data + start, bytes);
}

static void take_blocks(const fw_mpi_membership *self) {
    receipt *r = self->state;
    fw_mpi_buffer even = r->buffer;
    for (uint32_t i = 0; i < r->count; i++) {
        take_block(r->buffers ? r->buffers[i] : even, &self->instance->contributions[r->first + i],
                   r->first + i, r->index);
        if (r->buffers)
            fw_mpi_release_type(r->buffers[i].type);
        else
            even.start += fw_mpi_extent(even.type) * (ptrdiff_t)even.count;
    }
    if (!r->buffers)
        fw_mpi_release_type(even.type);
    free(r->buffers);
    free(r);
}

static void take_result(const fw_mpi_membership *self) {
    receipt *r = self->state;
    fw_mpi_instance *m = self->instance;
    for (; m->combined + 1 < r->count; m->combined++)
        fw_mpi_combine(&r->reducer, m->contributions[m->combined].data,
                       m->contributions[m->combined + 1].data, r->vector_bytes);
    fw_mpi_unpack(r->buffer, m->contributions[r->count - 1].data + r->share_start,
                  fw_mpi_bytes(r->buffer));
    fw_mpi_release_type(r->buffer.type);
    free(r);
}

/* One member's part, before it joins the instance. */
typedef struct {
    fw_mpi_signature signature;
    fw_mpi_contribution contribution;
    receipt receipt;   /* it takes nothing if the count is zero */
    uint64_t *offsets; /* for the simulator, where they are not the contribution's */
} part;

static uint64_t *offsets_of(const fw_mpi_blocks *all, uint32_t count) {
    uint64_t *offsets = all->is_uneven ? fw_mpi_alloc(count + 1, sizeof *offsets) : NULL;
    for (uint32_t i = 0; offsets && i < count; i++)
        offsets[i + 1] = offsets[i] + fw_mpi_bytes(fw_mpi_block_of(all, i));
    return offsets;
}

static fw_mpi_contribution contribution_of(fw_mpi_buffer buffer) {
    size_t bytes = fw_mpi_bytes(fw_mpi_placed(buffer));
    fw_mpi_contribution contribution = {.data = fw_mpi_alloc(bytes, 1), .bytes = bytes};
    fw_mpi_pack(buffer, contribution.data);
    return contribution;
}

/* Packs a block for each member into one contribution, whose `bytes` are those of the first block.
 */
static fw_mpi_contribution contribution_of_all(const fw_mpi_blocks *all, uint32_t count) {
    fw_mpi_contribution c = {.bytes = fw_mpi_bytes(fw_mpi_block_of(all, 0)),
                             .offsets = offsets_of(all, count)};
    c.data = fw_mpi_alloc(c.offsets ? c.offsets[count] : count * c.bytes, 1);
    for (uint32_t i = 0; i < count; i++)
        fw_mpi_pack(fw_mpi_placed(fw_mpi_block_of(all, i)),
                    c.data + (c.offsets ? c.offsets[i] : i * c.bytes));
    return c;
}

static receipt receipt_of(const fw_mpi_blocks *in, uint32_t first, uint32_t count, uint32_t index) {
    receipt r = {.first = first, .count = count, .index = index};
    r.buffers = in->is_uneven ? fw_mpi_alloc(count, sizeof *r.buffers) : NULL;
    for (uint32_t i = 0; i < (r.buffers ? count : 1); i++) {
        fw_mpi_buffer *buffer = r.buffers ? &r.buffers[i] : &r.buffer;
        *buffer = fw_mpi_placed(fw_mpi_block_of(in, i));
        fw_mpi_hold_type(buffer->type);
    }
    return r;
}

static void broadcast(const fw_mpi_comm *c, const fw_mpi_collective *call, part *p) {
    fw_mpi_buffer buffer = fw_mpi_block_of(&call->out, 0);
    p->signature.bytes = fw_mpi_bytes(buffer);
    if (c->rank == p->signature.root)
        p->contribution = contribution_of(buffer);
    else
        p->receipt = receipt_of(&call->out, p->signature.root, 1, 0);
}

static void gather(const fw_mpi_comm *c, const fw_mpi_collective *call, part *p) {
    bool takes = call->kind == FW_ALLGATHER || c->rank == p->signature.root;
    bool is_in_place = takes && call->out.start == MPI_IN_PLACE;
    p->contribution = contribution_of(is_in_place ? fw_mpi_block_of(&call->in, c->rank)
                                                  : fw_mpi_block_of(&call->out, 0));
    p->signature.bytes = p->contribution.bytes;
    if (!takes)
        return;
    p->offsets = offsets_of(&call->in, c->local.size);
    p->receipt = receipt_of(&call->in, 0, c->local.size, 0);
}

static void scatter(const fw_mpi_comm *c, const fw_mpi_collective *call, part *p) {
    bool is_root = c->rank == p->signature.root;
    if (is_root)
        p->contribution = contribution_of_all(&call->out, c->local.size);
    p->signature.bytes =
        is_root ? p->contribution.bytes : fw_mpi_bytes(fw_mpi_block_of(&call->in, 0));
    if (!is_root || call->in.start != MPI_IN_PLACE)
        p->receipt = receipt_of(&call->in, p->signature.root, 1, c->rank);
}

static void exchange(const fw_mpi_comm *c, const fw_mpi_collective *call, part *p) {
    p->contribution = contribution_of_all(call->out.start == MPI_IN_PLACE ? &call->in : &call->out,
                                          c->local.size);
    p->signature.bytes = p->contribution.bytes;
    p->receipt = receipt_of(&call->in, 0, c->local.size, c->rank);
}

/* How many members' vectors are in this rank's result. */
static uint32_t members_combined(const fw_mpi_comm *c, fw_collective kind, uint32_t root) {
    if (kind == FW_SCAN || kind == FW_EXSCAN)
        return c->rank + (kind == FW_SCAN);
    return kind != FW_REDUCE || c->rank == root ? c->local.size : 0;
}

static void reduce(const fw_mpi_comm *c, const fw_mpi_collective *call, part *p) {
    receipt *r = &p->receipt;
    fw_mpi_buffer vector = fw_mpi_vector_of(call, c, &r->share_start);
    r->count = members_combined(c, call->kind, p->signature.root);
    r->reducer = fw_mpi_reducer_of(call->op, call->out.type, false);
    r->buffer = fw_mpi_share_of(call, c);
    if (vector.start == MPI_IN_PLACE && (r->count || call->kind == FW_EXSCAN))
        vector.start = r->buffer.start;
    if (r->count)
        fw_mpi_hold_type(fw_mpi_placed(r->buffer).type);
    p->contribution = contribution_of(vector);
    p->offsets = offsets_of(&call->in, c->local.size);
    r->vector_bytes = p->contribution.bytes;
    p->signature.uneven = false;
    p->signature.bytes = p->offsets ? r->vector_bytes : fw_mpi_bytes(r->buffer);
    p->signature.op = FW_MIN(call->op, MPI_NO_OP + 1);
    p->signature.uniform = vector.type->named;
}

fw_mpi_request *fw_mpi_start_within(fw_mpi_comm *comm, const fw_mpi_collective *call,
                                    bool is_in_background) {
    static void (*const preparations[FW_COLLECTIVES])(const fw_mpi_comm *,
                                                      const fw_mpi_collective *, part *) = {
        [FW_BROADCAST] = broadcast, [FW_GATHER] = gather,     [FW_ALLGATHER] = gather,
        [FW_SCATTER] = scatter,     [FW_ALLTOALL] = exchange, [FW_ALLTOALLV] = exchange,
        [FW_REDUCE] = reduce,       [FW_ALLREDUCE] = reduce,  [FW_REDUCE_SCATTER] = reduce,
        [FW_SCAN] = reduce,         [FW_EXSCAN] = reduce};
    part p = {.signature = {
                  .collective = call->kind,
                  .root = fw_has_root(call->kind) ? fw_mpi_check_rank(comm, call->root, "root") : 0,
                  .uneven = call->out.is_uneven || call->in.is_uneven}};
    if (preparations[call->kind])
        preparations[call->kind](comm, call, &p);
    fw_mpi_membership *own = fw_mpi_join_instance(comm, p.signature, p.contribution);
    if (p.receipt.count) {
        own->take = fw_mpi_reduces(call->kind) ? take_result : take_blocks;
        own->state = fw_mpi_copy(&p.receipt, 1, sizeof p.receipt);
    }
    fw_mpi_request *r =
        fw_mpi_time_instance(own, p.offsets ? p.offsets : p.contribution.offsets, is_in_background);
    free(p.offsets);
    return r;
}
