/* Building a type from blocks, with the bounds that MPI gives it; the predefined types; and the
 * handles of all. */
#include "mpi/datatypes/datatypes.h"

#include <stdlib.h>

static fw_mpi_handles derived = {
    .noun = "datatype", .code = MPI_ERR_TYPE, .first = FW_FIRST_DERIVED};
static fw_mpi_type **predefined; /* by handle, each made at its first use */

fw_mpi_type *fw_mpi_new_type(size_t repeats, ptrdiff_t stride) {
    fw_mpi_type *type = fw_mpi_alloc(1, sizeof *type);
    *type = (fw_mpi_type){
        .alignment = 1, .is_dense = true, .repeats = repeats, .stride = stride, .users = 1};
    return type;
}

/* Takes in one bound of a block. `sign` is -1 for a lower one. Bounds that are set count alone. */
static void widen(ptrdiff_t *bound, bool *is_set, bool had_data, ptrdiff_t other, bool other_is_set,
                  int sign) {
    if (*is_set && !other_is_set)
        return;
    if ((other_is_set ? !*is_set : !had_data) || sign * other > sign * *bound)
        *bound = other;
    *is_set = other_is_set;
}

static void add_data(fw_mpi_type *type, fw_mpi_block block, ptrdiff_t span) {
    const fw_mpi_type *old = block.type;
    ptrdiff_t lower = block.offset + old->true_lower + FW_MIN(span, 0);
    ptrdiff_t upper = block.offset + old->true_upper + FW_MAX(span, 0);
    type->is_dense &= old->is_dense &&
                      (block.length == 1 || fw_mpi_extent(old) == (ptrdiff_t)old->size) &&
                      (!type->size || lower == type->true_upper);
    type->uniform = !type->size || type->uniform == old->uniform ? old->uniform : MPI_DATATYPE_NULL;
    type->true_lower = type->size ? FW_MIN(type->true_lower, lower) : lower;
    type->true_upper = type->size ? FW_MAX(type->true_upper, upper) : upper;
    type->size += block.length * old->size;
    type->elements += block.length * old->elements;
    type->alignment = FW_MAX(type->alignment, old->alignment);
    fw_mpi_hold_type(block.type);
    FW_MPI_PUSH(type->blocks, block);
}

void fw_mpi_add_block(fw_mpi_type *type, fw_mpi_type *old, int64_t length, ptrdiff_t offset) {
    FW_MPI_REQUIRE(length >= 0, MPI_ERR_ARG, "the length %lld is negative", (long long)length);
    if (length == 0 || type->repeats == 0)
        return;
    ptrdiff_t span = (length - 1) * fw_mpi_extent(old);
    if (old->size || old->is_lower_set)
        widen(&type->lower, &type->is_lower_set, type->size, offset + old->lower + FW_MIN(span, 0),
              old->is_lower_set, -1);
    if (old->size || old->is_upper_set)
        widen(&type->upper, &type->is_upper_set, type->size, offset + old->upper + FW_MAX(span, 0),
              old->is_upper_set, 1);
    if (old->size)
        add_data(type, (fw_mpi_block){.offset = offset, .length = (size_t)length, .type = old},
                 span);
}

/* So far the type has described its blocks once. */
fw_mpi_type *fw_mpi_end_type(fw_mpi_type *type) {
    if (type->repeats <= 1 || !(type->size || type->is_lower_set || type->is_upper_set))
        return type;
    ptrdiff_t span = (ptrdiff_t)(type->repeats - 1) * type->stride;
    type->is_dense &= type->stride == (ptrdiff_t)type->size;
    type->lower += FW_MIN(span, 0);
    type->upper += FW_MAX(span, 0);
    type->true_lower += type->size ? FW_MIN(span, 0) : 0;
    type->true_upper += type->size ? FW_MAX(span, 0) : 0;
    type->size *= type->repeats;
    type->elements *= type->repeats;
    return type;
}

void fw_mpi_set_bounds(fw_mpi_type *type, ptrdiff_t lower, ptrdiff_t extent) {
    type->lower = lower;
    type->upper = lower + extent;
    type->is_lower_set = type->is_upper_set = true;
}

void fw_mpi_release_type(fw_mpi_type *type) {
    if (--type->users)
        return;
    for (size_t i = 0; i < type->blocks.count; i++)
        fw_mpi_release_type(type->blocks.items[i].type);
    for (size_t i = 0; i < type->contents.types.count; i++)
        fw_mpi_release_type(type->contents.types.items[i]);
    free(type->blocks.items);
    free(type->contents.integers.items);
    free(type->contents.addresses.items);
    free((void *)type->contents.types.items);
    free(type);
}

enum { CHARACTER, INTEGER, REAL, COMPLEX, PAIR };

#define BASIC(handle, type, kind) \
    [handle] = {                  \
        .name = #handle, .size = sizeof(type), .alignment = _Alignof(type), .family = (kind)},
#define OF_TWO(handle, value, index, first, second) \
    [handle] = {.name = #handle,                    \
                .size = sizeof(union {              \
                    value a;                        \
                    index b;                        \
                }),                                 \
                .family = PAIR,                     \
                .parts = {first, second}},

/* A pair's `size` is that of the room for each of its parts. */
static const struct {
    const char *name;
    size_t size, alignment;
    int family;
    MPI_Datatype parts[2];
} descriptions[FW_FIRST_DERIVED] = {[MPI_LB] = {.name = "MPI_LB", .family = INTEGER},
                                    [MPI_UB] = {.name = "MPI_UB", .family = INTEGER},
                                    FW_BASIC_TYPES(BASIC) FW_PAIR_TYPES(OF_TWO)};

static fw_mpi_type *make_predefined(MPI_Datatype handle) {
    const __typeof__(*descriptions) *own = &descriptions[handle];
    if (own->family == CHARACTER)
        fw_mpi_need(FW_MPI_CHARACTERS);
    fw_mpi_type *type = fw_mpi_new_type(1, 0);
    ptrdiff_t size = (ptrdiff_t)own->size;
    if (own->family == PAIR) {
        for (ptrdiff_t i = 0; i < 2; i++)
            fw_mpi_add_block(type, fw_mpi_type_of(own->parts[i]), 1, i * size);
        type->upper = 2 * size;
    } else {
        type->size = own->size;
        type->elements = size > 0;
        type->alignment = FW_MAX(own->alignment, 1);
        type->upper = type->true_upper = size;
    }
    type->is_lower_set = handle == MPI_LB;
    type->is_upper_set = handle == MPI_UB;
    type->is_complex = own->family == COMPLEX;
    type->is_committed = true;
    type->named = type->uniform = handle;
    type->contents.combiner = MPI_COMBINER_NAMED;
    fw_mpi_set_name(&type->labels, own->name);
    return type;
}

fw_mpi_type *fw_mpi_type_of(MPI_Datatype handle) {
    if (handle <= MPI_DATATYPE_NULL || handle >= FW_FIRST_DERIVED)
        return fw_mpi_item(&derived, handle);
    if (!predefined)
        predefined = (fw_mpi_type **)fw_mpi_alloc(FW_FIRST_DERIVED, sizeof(fw_mpi_type *));
    if (!predefined[handle])
        predefined[handle] = make_predefined(handle);
    return predefined[handle];
}

MPI_Datatype fw_mpi_type_handle(fw_mpi_type *type) {
    type->handles++;
    return fw_mpi_handle_for(&derived, type);
}

void fw_MPI_Type_commit(MPI_Datatype *type) {
    fw_mpi_type_of(*type)->is_committed = true;
}

void fw_MPI_Type_free(MPI_Datatype *type) {
    fw_mpi_type *own = fw_mpi_item(&derived, *type);
    if (own->handles == 1)
        fw_mpi_clear_labels(&own->labels, *type);
    own->handles--;
    fw_mpi_release_type(own);
    fw_mpi_forget(&derived, *type);
    *type = MPI_DATATYPE_NULL;
}
