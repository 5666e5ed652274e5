/* The constructors of datatypes, but for those of arrays. */
#include "mpi/datatypes/datatypes.h"

#include <float.h>

void fw_mpi_note_integers(fw_mpi_type *type, int count, const int *integers) {
    for (int i = 0; i < count; i++)
        FW_MPI_PUSH(type->contents.integers, integers[i]);
}

static void note_addresses(fw_mpi_type *type, int count, const MPI_Aint *addresses) {
    for (int i = 0; i < count; i++)
        FW_MPI_PUSH(type->contents.addresses, addresses[i]);
}

static void note_type(fw_mpi_type *type, MPI_Datatype old) {
    FW_MPI_PUSH(type->contents.types, fw_mpi_hold_type(fw_mpi_type_of(old)));
}

MPI_Datatype fw_mpi_hand_out_type(fw_mpi_type *type, int combiner, MPI_Datatype old) {
    type->contents.combiner = combiner;
    note_type(type, old);
    return fw_mpi_type_handle(fw_mpi_end_type(type));
}

static fw_mpi_type *strided(int count, int length, MPI_Aint stride, MPI_Datatype old) {
    fw_mpi_type *type = fw_mpi_new_type(fw_mpi_count(count), stride);
    fw_mpi_add_block(type, fw_mpi_type_of(old), length, 0);
    return type;
}

void fw_MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype *made) {
    fw_mpi_type *type = strided(1, (int)fw_mpi_count(count), 0, old);
    fw_mpi_note_integers(type, 1, &count);
    *made = fw_mpi_hand_out_type(type, MPI_COMBINER_CONTIGUOUS, old);
}

void fw_MPI_Type_vector(int count, int length, int stride, MPI_Datatype old, MPI_Datatype *made) {
    fw_mpi_type *type = strided(count, length, stride * fw_mpi_extent(fw_mpi_type_of(old)), old);
    fw_mpi_note_integers(type, 3, (int[]){count, length, stride});
    *made = fw_mpi_hand_out_type(type, MPI_COMBINER_VECTOR, old);
}

void fw_MPI_Type_create_hvector(int count, int length, MPI_Aint stride, MPI_Datatype old,
                                MPI_Datatype *made) {
    fw_mpi_type *type = strided(count, length, stride, old);
    fw_mpi_note_integers(type, 2, (int[]){count, length});
    note_addresses(type, 1, &stride);
    *made = fw_mpi_hand_out_type(type, MPI_COMBINER_HVECTOR, old);
}

/* Blocks have one length or each its own, and either places, which count items, or offsets. */
typedef struct {
    int combiner, count;
    const int *lengths, *places;
    const MPI_Aint *offsets;
} listing;

static MPI_Datatype indexed(listing l, MPI_Datatype old) {
    bool are_alike =
        l.combiner == MPI_COMBINER_INDEXED_BLOCK || l.combiner == MPI_COMBINER_HINDEXED_BLOCK;
    fw_mpi_type *item = fw_mpi_type_of(old);
    fw_mpi_type *type = fw_mpi_new_type(1, 0);
    for (size_t i = 0; i < fw_mpi_count(l.count); i++)
        fw_mpi_add_block(type, item, l.lengths[are_alike ? 0 : i],
                         l.places ? l.places[i] * fw_mpi_extent(item) : l.offsets[i]);
    fw_mpi_note_integers(type, 1, &l.count);
    fw_mpi_note_integers(type, are_alike ? 1 : l.count, l.lengths);
    fw_mpi_note_integers(type, l.places ? l.count : 0, l.places);
    note_addresses(type, l.offsets ? l.count : 0, l.offsets);
    return fw_mpi_hand_out_type(type, l.combiner, old);
}

void fw_MPI_Type_indexed(int count, const int *lengths, const int *places, MPI_Datatype old,
                         MPI_Datatype *made) {
    *made = indexed(
        (listing){
            .combiner = MPI_COMBINER_INDEXED, .count = count, .lengths = lengths, .places = places},
        old);
}

void fw_MPI_Type_create_hindexed(int count, const int *lengths, const MPI_Aint *offsets,
                                 MPI_Datatype old, MPI_Datatype *made) {
    *made = indexed((listing){.combiner = MPI_COMBINER_HINDEXED,
                              .count = count,
                              .lengths = lengths,
                              .offsets = offsets},
                    old);
}

void fw_MPI_Type_create_indexed_block(int count, int length, const int *places, MPI_Datatype old,
                                      MPI_Datatype *made) {
    *made = indexed((listing){.combiner = MPI_COMBINER_INDEXED_BLOCK,
                              .count = count,
                              .lengths = &length,
                              .places = places},
                    old);
}

void fw_MPI_Type_create_hindexed_block(int count, int length, const MPI_Aint *offsets,
                                       MPI_Datatype old, MPI_Datatype *made) {
    *made = indexed((listing){.combiner = MPI_COMBINER_HINDEXED_BLOCK,
                              .count = count,
                              .lengths = &length,
                              .offsets = offsets},
                    old);
}

void fw_MPI_Type_create_struct(int count, const int *lengths, const MPI_Aint *offsets,
                               const MPI_Datatype *olds, MPI_Datatype *made) {
    fw_mpi_type *type = fw_mpi_new_type(1, 0);
    for (size_t i = 0; i < fw_mpi_count(count); i++) {
        fw_mpi_add_block(type, fw_mpi_type_of(olds[i]), lengths[i], offsets[i]);
        note_type(type, olds[i]);
    }
    if (!type->is_lower_set && !type->is_upper_set)
        type->upper += -fw_mpi_extent(type) & (ptrdiff_t)(type->alignment - 1);
    fw_mpi_note_integers(type, 1, &count);
    fw_mpi_note_integers(type, count, lengths);
    note_addresses(type, count, offsets);
    type->contents.combiner = MPI_COMBINER_STRUCT;
    *made = fw_mpi_type_handle(fw_mpi_end_type(type));
}

void fw_MPI_Type_create_resized(MPI_Datatype old, MPI_Aint lower, MPI_Aint extent,
                                MPI_Datatype *made) {
    fw_mpi_type *type = strided(1, 1, 0, old);
    fw_mpi_set_bounds(type, lower, extent);
    note_addresses(type, 2, (MPI_Aint[]){lower, extent});
    *made = fw_mpi_hand_out_type(type, MPI_COMBINER_RESIZED, old);
}

void fw_MPI_Type_dup(MPI_Datatype old, MPI_Datatype *made) {
    fw_mpi_type *type = strided(1, 1, 0, old);
    type->is_committed = fw_mpi_type_of(old)->is_committed;
    *made = MPI_DATATYPE_NULL;
    fw_mpi_copy_attributes(&fw_mpi_type_of(old)->labels, old, &type->labels);
    *made = fw_mpi_hand_out_type(type, MPI_COMBINER_DUP, old);
}

void fw_MPI_Type_match_size(int family, int size, MPI_Datatype *type) {
    static const MPI_Datatype sized[][6] = {
        [MPI_TYPECLASS_INTEGER] = {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8,
                                   MPI_INTEGER16},
        [MPI_TYPECLASS_REAL] = {MPI_REAL4, MPI_REAL8, MPI_REAL16},
        [MPI_TYPECLASS_COMPLEX] = {MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32}};
    const MPI_Datatype *each = sized[(size_t)family < FW_COUNT_OF(sized) ? family : 0];
    while (*each && fw_mpi_type_of(*each)->size != (size_t)size)
        each++;
    FW_MPI_REQUIRE(*each, MPI_ERR_ARG, "no datatype of that class has %d B", size);
    *type = *each;
}

/* The types of Fortran's kinds are given as the named ones of the same size. */
void fw_MPI_Type_create_f90_integer(int range, MPI_Datatype *made) {
    static const int most_digits[] = {2, 4, 9, 18, 38};
    size_t kind = 0;
    while (kind < FW_COUNT_OF(most_digits) && range > most_digits[kind])
        kind++;
    fw_MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 1 << kind, made);
}

/* Which of float, double and long double Fortran's selected_real_kind() takes. 3 is quadruple. */
static size_t real_kind(int precision, int range) {
    static const int most[][2] = {{FLT_DIG, -FLT_MIN_10_EXP},
                                  {DBL_DIG, -DBL_MIN_10_EXP},
                                  {LDBL_DIG, -LDBL_MIN_10_EXP},
                                  {33, 4931}};
    size_t kind = 0;
    while (kind < FW_COUNT_OF(most) && (precision > most[kind][0] || range > most[kind][1]))
        kind++;
    FW_MPI_REQUIRE(kind < FW_COUNT_OF(most), MPI_ERR_ARG,
                   "no real type has that precision and range");
    return kind;
}

void fw_MPI_Type_create_f90_real(int precision, int range, MPI_Datatype *made) {
    *made = (const MPI_Datatype[]){MPI_REAL4, MPI_REAL8, MPI_LONG_DOUBLE,
                                   MPI_REAL16}[real_kind(precision, range)];
}

void fw_MPI_Type_create_f90_complex(int precision, int range, MPI_Datatype *made) {
    *made = (const MPI_Datatype[]){MPI_COMPLEX8, MPI_COMPLEX16, MPI_C_LONG_DOUBLE_COMPLEX,
                                   MPI_COMPLEX32}[real_kind(precision, range)];
}
