/* Moving data between a program's buffers and packed bytes: as it is, or in the format external32.
 */
#include "mpi/datatypes/datatypes.h"

#include <limits.h>
#include <string.h>

fw_mpi_buffer fw_mpi_buffer_of(const void *start, int count, MPI_Datatype type) {
    fw_mpi_buffer buffer = {.start = (char *)start, .type = fw_mpi_type_of(type)};
    buffer.count = fw_mpi_count(count);
    FW_MPI_REQUIRE(buffer.type->is_committed, MPI_ERR_TYPE,
                   "the datatype needs MPI_Type_commit first");
    return buffer;
}

fw_mpi_buffer fw_mpi_plain_bytes(const void *start, size_t bytes) {
    return (fw_mpi_buffer){
        .start = (char *)start, .count = bytes, .type = fw_mpi_type_of(MPI_BYTE)};
}

bool fw_mpi_has_place(fw_mpi_buffer buffer) {
    enum { LOWEST_ADDRESS = 4096 };
    return buffer.start == MPI_BOTTOM ? buffer.type->true_lower >= LOWEST_ADDRESS
                                      : buffer.start != MPI_IN_PLACE;
}

fw_mpi_buffer fw_mpi_placed(fw_mpi_buffer buffer) {
    FW_MPI_REQUIRE(fw_mpi_has_place(buffer) || !fw_mpi_bytes(buffer), MPI_ERR_BUFFER,
                   "a buffer is %s", buffer.start ? "MPI_IN_PLACE, which it may not be" : "null");
    return buffer;
}

_Noreturn void fw_mpi_fail_truncated(int code, size_t room, size_t bytes, int from) {
    fw_mpi_fail(code,
                "the message is truncated: rank %d has sent %zu B, and the buffer holds %zu B",
                from, bytes, room);
}

typedef struct {
    char *packed;
    size_t left; /* bytes in the program's memory */
    bool packs, converts;
} cursor;

static void copy(cursor *c, char *start, size_t bytes) {
    bytes = FW_MIN(bytes, c->left);
    memcpy(c->packs ? c->packed : start, c->packs ? start : c->packed, bytes);
    c->packed += bytes;
    c->left -= bytes;
}

/* In external32 a long has four bytes, and a wide character two. */
static size_t external_size(const fw_mpi_type *type) {
    if (type->named == MPI_LONG || type->named == MPI_UNSIGNED_LONG || type->named == MPI_WCHAR)
        return type->named == MPI_WCHAR ? 2 : 4;
    FW_MPI_REQUIRE(type->named != MPI_LONG_DOUBLE && type->named != MPI_C_LONG_DOUBLE_COMPLEX &&
                       type->named != MPI_CXX_LONG_DOUBLE_COMPLEX,
                   MPI_ERR_UNSUPPORTED_DATAREP, "long doubles are not converted to external32");
    size_t size = type->blocks.count ? 0 : type->size;
    for (size_t i = 0; i < type->blocks.count; i++)
        size += type->repeats * type->blocks.items[i].length *
                external_size(type->blocks.items[i].type);
    return size;
}

/* Converts one element. Its external form is big-endian. */
static void convert(cursor *c, const fw_mpi_type *type, char *start) {
    size_t parts = type->is_complex ? 2 : 1;
    size_t own = type->size / parts;
    size_t external = external_size(type) / parts;
    for (size_t part = 0; part < parts; part++, start += own, c->packed += external) {
        if (!c->packs)
            memset(start, type->named == MPI_LONG && (signed char)*c->packed < 0 ? -1 : 0, own);
        for (size_t i = 0; i < external; i++) {
            char *byte = &start[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? own - 1 - i : i];
            char *other = &c->packed[external - 1 - i];
            *(c->packs ? other : byte) = *(c->packs ? byte : other);
        }
    }
}

static bool is_one_run(const cursor *c, const fw_mpi_type *type, size_t count) {
    return !c->converts && type->is_dense &&
           (count == 1 || fw_mpi_extent(type) == (ptrdiff_t)type->size);
}

static void walk(cursor *c, const fw_mpi_type *type, char *start, size_t count);

static inline void walk_or_copy(cursor *c, const fw_mpi_type *type, char *start, size_t count) {
    if (is_one_run(c, type, count))
        copy(c, start + type->true_lower, count * type->size);
    else
        walk(c, type, start, count);
}

static void walk(cursor *c, const fw_mpi_type *type, char *start, size_t count) {
    const fw_mpi_block *end = type->blocks.items + type->blocks.count;
    for (; count && c->left; count--, start += fw_mpi_extent(type)) {
        if (!type->blocks.count)
            convert(c, type, start);
        char *repeat = start;
        for (size_t i = 0; i < type->repeats && c->left; i++, repeat += type->stride)
            for (const fw_mpi_block *block = type->blocks.items; block < end; block++)
                walk_or_copy(c, block->type, repeat + block->offset, block->length);
    }
}

static void transfer(fw_mpi_buffer buffer, cursor c) {
    if (c.left)
        walk_or_copy(&c, buffer.type, buffer.start, buffer.count);
}

void fw_mpi_pack(fw_mpi_buffer buffer, char *packed) {
    transfer(buffer, (cursor){.packed = packed, .left = fw_mpi_bytes(buffer), .packs = true});
}

void fw_mpi_unpack(fw_mpi_buffer buffer, const char *packed, size_t bytes) {
    transfer(buffer, (cursor){.packed = (char *)packed, .left = bytes});
}

/* Moves a whole buffer at a position in `size` packed bytes, and returns the position after it. */
static MPI_Aint move_at(fw_mpi_buffer buffer, cursor c, MPI_Aint size, MPI_Aint position) {
    size_t bytes = c.converts ? buffer.count * external_size(buffer.type) : fw_mpi_bytes(buffer);
    FW_MPI_REQUIRE(position >= 0 && position <= size && bytes <= (size_t)(size - position),
                   MPI_ERR_TRUNCATE, "%zu B from position %td do not fit in a buffer of %td B",
                   bytes, position, size);
    c.packed += position;
    c.left = fw_mpi_bytes(buffer);
    transfer(fw_mpi_placed(buffer), c);
    return position + (MPI_Aint)bytes;
}

void fw_MPI_Pack(const void *data, int count, MPI_Datatype type, void *packed, int size,
                 int *position, MPI_Comm comm) {
    (void)comm;
    *position = (int)move_at(fw_mpi_buffer_of(data, count, type),
                             (cursor){.packed = packed, .packs = true}, size, *position);
}

void fw_MPI_Unpack(const void *packed, int size, int *position, void *data, int count,
                   MPI_Datatype type, MPI_Comm comm) {
    (void)comm;
    *position = (int)move_at(fw_mpi_buffer_of(data, count, type),
                             (cursor){.packed = (char *)packed}, size, *position);
}

void fw_MPI_Pack_size(int count, MPI_Datatype type, MPI_Comm comm, int *size) {
    (void)comm;
    size_t bytes = fw_mpi_count(count) * fw_mpi_type_of(type)->size;
    *size = bytes <= INT_MAX ? (int)bytes : MPI_UNDEFINED;
}

static bool is_external(const char *format) {
    FW_MPI_REQUIRE(strcmp(format, "external32") == 0, MPI_ERR_UNSUPPORTED_DATAREP,
                   "the format is not external32");
    return true;
}

void fw_MPI_Pack_external(const char *format, const void *data, int count, MPI_Datatype type,
                          void *packed, MPI_Aint size, MPI_Aint *position) {
    *position = move_at(fw_mpi_buffer_of(data, count, type),
                        (cursor){.packed = packed, .packs = true, .converts = is_external(format)},
                        size, *position);
}

void fw_MPI_Unpack_external(const char *format, const void *packed, MPI_Aint size,
                            MPI_Aint *position, void *data, int count, MPI_Datatype type) {
    *position = move_at(fw_mpi_buffer_of(data, count, type),
                        (cursor){.packed = (char *)packed, .converts = is_external(format)}, size,
                        *position);
}

void fw_MPI_Pack_external_size(const char *format, int count, MPI_Datatype type, MPI_Aint *size) {
    is_external(format);
    *size = (MPI_Aint)(fw_mpi_count(count) * external_size(fw_mpi_type_of(type)));
}
