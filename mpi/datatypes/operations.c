/* MPI's reduction operations, both predefined and user-defined. */
#include "mpi/datatypes/datatypes.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    MPI_User_function *function;
    bool commutes;
} user_operation;

static fw_mpi_handles users = {.noun = "operation", .code = MPI_ERR_OP, .first = MPI_NO_OP + 1};

/* NOLINTBEGIN(bugprone-macro-parentheses): these take types */
/* Each case sets b to a op b. */
#define CASE(op, type, result)                              \
    case op:                                                \
        for (size_t i = 0; i < bytes / sizeof(type); i++) { \
            type a = ((const type *)earlier)[i];            \
            type b = ((const type *)later)[i];              \
            ((type *)later)[i] = (type)(result);            \
        }                                                   \
        return true;
#define COMPLEX(type) CASE(MPI_SUM, type, a + b) CASE(MPI_PROD, type, (a) * (b))
/* Like MPICH, this takes logical operations on real numbers, which the standard does not. */
#define REAL(type)                         \
    COMPLEX(type)                          \
    CASE(MPI_MAX, type, a > b ? a : b)     \
    CASE(MPI_MIN, type, a < b ? a : b)     \
    CASE(MPI_LAND, type, a != 0 && b != 0) \
    CASE(MPI_LOR, type, a != 0 || b != 0) CASE(MPI_LXOR, type, (a != 0) != (b != 0))
#define INTEGER(type) \
    REAL(type)        \
    CASE(MPI_BAND, type, (a) & (b)) CASE(MPI_BOR, type, a | b) CASE(MPI_BXOR, type, a ^ b)
#define CHARACTER INTEGER
#define OF_ONE(name, type, family)                                                        \
    static bool apply_##name(MPI_Op op, const void *earlier, void *later, size_t bytes) { \
        switch (op) { family(type) default : return false; }                              \
    }
#define OF_TWO(name, value_type, index_type, first, second)                                 \
    static bool apply_##name(MPI_Op op, const void *earlier, void *later, size_t bytes) {   \
        struct __attribute__((packed)) {                                                    \
            value_type value;                                                               \
            index_type index;                                                               \
        } *b = later, *a = (void *)earlier;                                                 \
        for (size_t i = 0; i < bytes / sizeof *a; i++)                                      \
            if (a[i].value == b[i].value ? a[i].index < b[i].index                          \
                                         : (a[i].value > b[i].value) == (op == MPI_MAXLOC)) \
                b[i] = a[i];                                                                \
        return op == MPI_MAXLOC || op == MPI_MINLOC;                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
FW_BASIC_TYPES(OF_ONE)
FW_PAIR_TYPES(OF_TWO)

#define LIST(name, ...) [name] = apply_##name,
/* A function for each named type, which returns false if the type does not take the operation. */
static bool (*const appliers[FW_FIRST_DERIVED])(MPI_Op, const void *, void *, size_t) = {
    FW_BASIC_TYPES(LIST) FW_PAIR_TYPES(LIST)};

fw_mpi_reducer fw_mpi_reducer_of(MPI_Op op, MPI_Datatype type, bool accumulates) {
    fw_mpi_reducer r = {.op = op, .handle = type, .type = fw_mpi_type_of(type)};
    if (op > MPI_MIN)
        fw_mpi_need(FW_MPI_LOGICAL);
    if (op <= MPI_OP_NULL || op > MPI_NO_OP) {
        r.function = ((const user_operation *)fw_mpi_item(&users, op))->function;
        FW_MPI_REQUIRE(!accumulates, MPI_ERR_OP, "only a predefined operation can accumulate");
        return r;
    }
    bool (*apply)(MPI_Op, const void *, void *, size_t) = appliers[r.type->uniform];
    FW_MPI_REQUIRE(op >= MPI_REPLACE ? accumulates
                                     : !r.type->size || (apply && apply(op, NULL, NULL, 0)),
                   MPI_ERR_OP, "this operation is not defined on this datatype");
    return r;
}

/* A program's operation sees its items as they lie in its memory. Returns the block to free. */
static char *spread(fw_mpi_buffer *buffer, const char *packed) {
    const fw_mpi_type *type = buffer->type;
    ptrdiff_t span = fw_mpi_extent(type) * (ptrdiff_t)(buffer->count - 1);
    ptrdiff_t lowest = FW_MIN(type->true_lower, type->lower) + FW_MIN(span, 0);
    ptrdiff_t highest = FW_MAX(type->true_upper, type->upper) + FW_MAX(span, 0);
    lowest &= -(ptrdiff_t) _Alignof(max_align_t);
    char *block = fw_mpi_alloc((size_t)(highest - lowest), 1);
    buffer->start = block - lowest;
    fw_mpi_unpack(*buffer, packed, fw_mpi_bytes(*buffer));
    return block;
}

void fw_mpi_combine(const fw_mpi_reducer *r, const char *earlier, char *later, size_t bytes) {
    if (bytes == 0 || r->op == MPI_REPLACE)
        return;
    if (r->op == MPI_NO_OP) {
        memcpy(later, earlier, bytes);
        return;
    }
    if (!r->function) {
        appliers[r->type->uniform](r->op, earlier, later, bytes);
        return;
    }
    fw_mpi_buffer a = {.count = bytes / r->type->size, .type = r->type};
    fw_mpi_buffer b = a;
    char *blocks[] = {spread(&a, earlier), spread(&b, later)};
    r->function(a.start, b.start, &(int){(int)a.count}, &(MPI_Datatype){r->handle});
    fw_mpi_pack(b, later);
    free(blocks[0]);
    free(blocks[1]);
}

void fw_MPI_Reduce_local(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op) {
    fw_mpi_buffer earlier = fw_mpi_placed(fw_mpi_buffer_of(out, count, type));
    fw_mpi_buffer later = fw_mpi_placed(fw_mpi_buffer_of(in, count, type));
    fw_mpi_reducer reducer = fw_mpi_reducer_of(op, type, false);
    size_t bytes = fw_mpi_bytes(later);
    char *packed = fw_mpi_alloc(2, bytes);
    fw_mpi_pack(earlier, packed);
    fw_mpi_pack(later, packed + bytes);
    fw_mpi_combine(&reducer, packed, packed + bytes, bytes);
    fw_mpi_unpack(later, packed + bytes, bytes);
    free(packed);
}

/* The ranks' data is always combined in their order, whether or not the operation commutes. */
void fw_MPI_Op_create(MPI_User_function *function, int commutes, MPI_Op *op) {
    user_operation made = {.function = function, .commutes = commutes};
    *op = fw_mpi_handle_for(&users, fw_mpi_copy(&made, 1, sizeof made));
}

void fw_MPI_Op_commutative(MPI_Op op, int *commutes) {
    *commutes = op > MPI_OP_NULL && op <= MPI_NO_OP
                    ? op < MPI_REPLACE
                    : ((const user_operation *)fw_mpi_item(&users, op))->commutes;
}

void fw_MPI_Op_free(MPI_Op *op) {
    free(fw_mpi_item(&users, *op));
    fw_mpi_forget(&users, *op);
    *op = MPI_OP_NULL;
}
