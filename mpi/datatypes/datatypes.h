/* Datatypes, the buffers that they describe, and the operations that combine those.
 *
 * A type is a tree, as its constructors made it, so it takes no more memory than their arguments
 * did. Messages hold their data packed. */
#ifndef FW_MPI_DATATYPES_H
#define FW_MPI_DATATYPES_H

#include "mpi/library.h"

__extension__ typedef __int128 fw_int128;
__extension__ typedef _Complex float __attribute__((mode(TC))) fw_complex128;
__extension__ typedef float __attribute__((mode(TF))) fw_real128;

/* Each named type of one element, with its C type and which operations it takes. */
#define FW_BASIC_TYPES(TYPE)                                         \
    TYPE(MPI_CHAR, char, CHARACTER)                                  \
    TYPE(MPI_SIGNED_CHAR, signed char, CHARACTER)                    \
    TYPE(MPI_UNSIGNED_CHAR, unsigned char, CHARACTER)                \
    TYPE(MPI_WCHAR, wchar_t, CHARACTER)                              \
    TYPE(MPI_PACKED, char, CHARACTER)                                \
    TYPE(MPI_CHARACTER, char, CHARACTER)                             \
    TYPE(MPI_BYTE, unsigned char, INTEGER)                           \
    TYPE(MPI_SHORT, short, INTEGER)                                  \
    TYPE(MPI_UNSIGNED_SHORT, unsigned short, INTEGER)                \
    TYPE(MPI_INT, int, INTEGER)                                      \
    TYPE(MPI_UNSIGNED, unsigned, INTEGER)                            \
    TYPE(MPI_LONG, long, INTEGER)                                    \
    TYPE(MPI_UNSIGNED_LONG, unsigned long, INTEGER)                  \
    TYPE(MPI_LONG_LONG, long long, INTEGER)                          \
    TYPE(MPI_UNSIGNED_LONG_LONG, unsigned long long, INTEGER)        \
    TYPE(MPI_INT8_T, int8_t, INTEGER)                                \
    TYPE(MPI_INT16_T, int16_t, INTEGER)                              \
    TYPE(MPI_INT32_T, int32_t, INTEGER)                              \
    TYPE(MPI_INT64_T, int64_t, INTEGER)                              \
    TYPE(MPI_UINT8_T, uint8_t, INTEGER)                              \
    TYPE(MPI_UINT16_T, uint16_t, INTEGER)                            \
    TYPE(MPI_UINT32_T, uint32_t, INTEGER)                            \
    TYPE(MPI_UINT64_T, uint64_t, INTEGER)                            \
    TYPE(MPI_AINT, MPI_Aint, INTEGER)                                \
    TYPE(MPI_OFFSET, MPI_Offset, INTEGER)                            \
    TYPE(MPI_COUNT, MPI_Count, INTEGER)                              \
    TYPE(MPI_C_BOOL, unsigned char, INTEGER)                         \
    TYPE(MPI_CXX_BOOL, unsigned char, INTEGER)                       \
    TYPE(MPI_LOGICAL, int, INTEGER)                                  \
    TYPE(MPI_INTEGER, int, INTEGER)                                  \
    TYPE(MPI_INTEGER1, int8_t, INTEGER)                              \
    TYPE(MPI_INTEGER2, int16_t, INTEGER)                             \
    TYPE(MPI_INTEGER4, int32_t, INTEGER)                             \
    TYPE(MPI_INTEGER8, int64_t, INTEGER)                             \
    TYPE(MPI_INTEGER16, fw_int128, INTEGER)                          \
    TYPE(MPI_FLOAT, float, REAL)                                     \
    TYPE(MPI_DOUBLE, double, REAL)                                   \
    TYPE(MPI_LONG_DOUBLE, long double, REAL)                         \
    TYPE(MPI_REAL, float, REAL)                                      \
    TYPE(MPI_DOUBLE_PRECISION, double, REAL)                         \
    TYPE(MPI_REAL4, float, REAL)                                     \
    TYPE(MPI_REAL8, double, REAL)                                    \
    TYPE(MPI_REAL16, fw_real128, REAL)                               \
    TYPE(MPI_C_FLOAT_COMPLEX, float _Complex, COMPLEX)               \
    TYPE(MPI_C_DOUBLE_COMPLEX, double _Complex, COMPLEX)             \
    TYPE(MPI_C_LONG_DOUBLE_COMPLEX, long double _Complex, COMPLEX)   \
    TYPE(MPI_CXX_FLOAT_COMPLEX, float _Complex, COMPLEX)             \
    TYPE(MPI_CXX_DOUBLE_COMPLEX, double _Complex, COMPLEX)           \
    TYPE(MPI_CXX_LONG_DOUBLE_COMPLEX, long double _Complex, COMPLEX) \
    TYPE(MPI_COMPLEX, float _Complex, COMPLEX)                       \
    TYPE(MPI_DOUBLE_COMPLEX, double _Complex, COMPLEX)               \
    TYPE(MPI_COMPLEX8, float _Complex, COMPLEX)                      \
    TYPE(MPI_COMPLEX16, double _Complex, COMPLEX)                    \
    TYPE(MPI_COMPLEX32, fw_complex128, COMPLEX)

/* Each named pair of a value and an index, with their C types and their own datatypes. */
#define FW_PAIR_TYPES(PAIR)                                               \
    PAIR(MPI_FLOAT_INT, float, int, MPI_FLOAT, MPI_INT)                   \
    PAIR(MPI_DOUBLE_INT, double, int, MPI_DOUBLE, MPI_INT)                \
    PAIR(MPI_LONG_INT, long, int, MPI_LONG, MPI_INT)                      \
    PAIR(MPI_2INT, int, int, MPI_INT, MPI_INT)                            \
    PAIR(MPI_SHORT_INT, short, int, MPI_SHORT, MPI_INT)                   \
    PAIR(MPI_LONG_DOUBLE_INT, long double, int, MPI_LONG_DOUBLE, MPI_INT) \
    PAIR(MPI_2INTEGER, int, int, MPI_INTEGER, MPI_INTEGER)                \
    PAIR(MPI_2REAL, float, float, MPI_REAL, MPI_REAL)                     \
    PAIR(MPI_2DOUBLE_PRECISION, double, double, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION)

enum { FW_FIRST_DERIVED = MPI_UB + 1 };

/* So many items of a type, one after another from an offset. */
typedef struct {
    ptrdiff_t offset;
    size_t length;
    struct fw_mpi_type *type;
} fw_mpi_block;

/* The arguments of a type's constructor, as MPI_Type_get_contents gives them. */
typedef struct {
    int combiner;
    FW_VECTOR(int) integers;
    FW_VECTOR(MPI_Aint) addresses;
    FW_VECTOR(struct fw_mpi_type *) types;
} fw_mpi_contents;

typedef struct fw_mpi_type {
    size_t size, elements, alignment;
    ptrdiff_t lower, upper;           /* the bounds that space its items */
    ptrdiff_t true_lower, true_upper; /* those of its data */
    bool is_lower_set, is_upper_set;  /* by resizing, or by MPI_LB and MPI_UB */
    bool is_dense;                    /* an item's data has no gaps, and is in order */
    bool is_complex, is_committed;
    MPI_Datatype named;   /* its own handle if it is predefined, and otherwise null */
    MPI_Datatype uniform; /* the named type that all its data is of, or null */
    /* An item is `repeats` times the blocks, each time `stride` further on. A type of one element
     * has none. */
    FW_VECTOR(fw_mpi_block) blocks;
    size_t repeats;
    ptrdiff_t stride;
    fw_mpi_contents contents;
    fw_mpi_labels labels;
    unsigned users, handles;
} fw_mpi_type;

static inline ptrdiff_t fw_mpi_extent(const fw_mpi_type *type) {
    return type->upper - type->lower;
}

/* types.c */
fw_mpi_type *fw_mpi_type_of(MPI_Datatype handle) __attribute__((returns_nonnull));
/* A type is built in three steps, and then has one user: the caller, or else its handle. */
fw_mpi_type *fw_mpi_new_type(size_t repeats, ptrdiff_t stride);
void fw_mpi_add_block(fw_mpi_type *type, fw_mpi_type *old, int64_t length, ptrdiff_t offset);
fw_mpi_type *fw_mpi_end_type(fw_mpi_type *type);
MPI_Datatype fw_mpi_type_handle(fw_mpi_type *type);
void fw_mpi_set_bounds(fw_mpi_type *type, ptrdiff_t lower, ptrdiff_t extent);
void fw_mpi_release_type(fw_mpi_type *type);

static inline fw_mpi_type *fw_mpi_hold_type(fw_mpi_type *type) {
    type->users++;
    return type;
}

/* constructors.c */
void fw_mpi_note_integers(fw_mpi_type *type, int count, const int *integers);
/* Ends a type that has been made of one other, and returns its handle. */
MPI_Datatype fw_mpi_hand_out_type(fw_mpi_type *type, int combiner, MPI_Datatype old);

/* packing.c */
/* `count` items of a committed type, in the program's memory. */
typedef struct {
    char *start;
    size_t count;
    fw_mpi_type *type;
} fw_mpi_buffer;

fw_mpi_buffer fw_mpi_buffer_of(const void *start, int count, MPI_Datatype type);
fw_mpi_buffer fw_mpi_plain_bytes(const void *start, size_t bytes);
/* False for MPI_IN_PLACE, and for null unless the type holds addresses. */
bool fw_mpi_has_place(fw_mpi_buffer buffer);
/* Fails unless the buffer has a place, or is empty. */
fw_mpi_buffer fw_mpi_placed(fw_mpi_buffer buffer);
/* These two take a buffer that has a place, and never fail. `bytes` must fit it. */
void fw_mpi_pack(fw_mpi_buffer buffer, char *packed);
void fw_mpi_unpack(fw_mpi_buffer buffer, const char *packed, size_t bytes);
/* Fails as a buffer has too little room for what rank `from` has sent. */
_Noreturn void fw_mpi_fail_truncated(int code, size_t room, size_t bytes, int from);

static inline size_t fw_mpi_bytes(fw_mpi_buffer buffer) {
    return buffer.count * buffer.type->size;
}

/* operations.c */
/* An operation on a type. It stays good if the program frees the operation. */
typedef struct {
    MPI_Op op;
    MPI_User_function *function; /* NULL if it is predefined */
    MPI_Datatype handle;
    fw_mpi_type *type;
} fw_mpi_reducer;

/* Fails unless the operation takes the type. Only an accumulate may replace or do nothing. */
fw_mpi_reducer fw_mpi_reducer_of(MPI_Op op, MPI_Datatype type, bool accumulates);
/* Sets `later` to `earlier` op `later`. Both hold so many bytes of packed items. */
void fw_mpi_combine(const fw_mpi_reducer *reducer, const char *earlier, char *later, size_t bytes);

#endif
