/* What a program may ask of a datatype, or attach to it. */
#include "mpi/datatypes/datatypes.h"

#include <limits.h>

void fw_MPI_Type_size(MPI_Datatype type, int *size) {
    size_t bytes = fw_mpi_type_of(type)->size;
    *size = bytes <= INT_MAX ? (int)bytes : MPI_UNDEFINED;
}

void fw_MPI_Type_size_x(MPI_Datatype type, MPI_Count *size) {
    *size = (MPI_Count)fw_mpi_type_of(type)->size;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it takes a type */
#define EXTENTS(suffix, integer)                                                                   \
    void fw_MPI_Type_get_extent##suffix(MPI_Datatype type, integer *lower, integer *extent) {      \
        *lower = fw_mpi_type_of(type)->lower;                                                      \
        *extent = fw_mpi_extent(fw_mpi_type_of(type));                                             \
    }                                                                                              \
    void fw_MPI_Type_get_true_extent##suffix(MPI_Datatype type, integer *lower, integer *extent) { \
        *lower = fw_mpi_type_of(type)->true_lower;                                                 \
        *extent = fw_mpi_type_of(type)->true_upper - *lower;                                       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
EXTENTS(, MPI_Aint)
EXTENTS(_x, MPI_Count)

void fw_MPI_Type_extent(MPI_Datatype type, MPI_Aint *extent) {
    *extent = fw_mpi_extent(fw_mpi_type_of(type));
}

void fw_MPI_Type_lb(MPI_Datatype type, MPI_Aint *lower) {
    *lower = fw_mpi_type_of(type)->lower;
}

void fw_MPI_Type_ub(MPI_Datatype type, MPI_Aint *upper) {
    *upper = fw_mpi_type_of(type)->upper;
}

void fw_MPI_Get_address(const void *location, MPI_Aint *address) {
    *address = (MPI_Aint)location;
}

void fw_MPI_Type_get_envelope(MPI_Datatype type, int *integer_count, int *address_count,
                              int *type_count, int *combiner) {
    const fw_mpi_contents *contents = &fw_mpi_type_of(type)->contents;
    *integer_count = (int)contents->integers.count;
    *address_count = (int)contents->addresses.count;
    *type_count = (int)contents->types.count;
    *combiner = contents->combiner;
}

void fw_MPI_Type_get_contents(MPI_Datatype type, int integer_count, int address_count,
                              int type_count, int *integers, MPI_Aint *addresses,
                              MPI_Datatype *types) {
    const fw_mpi_contents *c = &fw_mpi_type_of(type)->contents;
    FW_MPI_REQUIRE(c->combiner != MPI_COMBINER_NAMED, MPI_ERR_TYPE, "the datatype is predefined");
    FW_MPI_REQUIRE(c->integers.count <= fw_mpi_count(integer_count) &&
                       c->addresses.count <= fw_mpi_count(address_count) &&
                       c->types.count <= fw_mpi_count(type_count),
                   MPI_ERR_ARG, "an array is shorter than MPI_Type_get_envelope says");
    for (size_t i = 0; i < c->integers.count; i++)
        integers[i] = c->integers.items[i];
    for (size_t i = 0; i < c->addresses.count; i++)
        addresses[i] = c->addresses.items[i];
    for (size_t i = 0; i < c->types.count; i++) {
        fw_mpi_type *old = c->types.items[i];
        types[i] = old->named ? old->named : fw_mpi_type_handle(fw_mpi_hold_type(old));
    }
}

void fw_MPI_Type_set_attr(MPI_Datatype type, int key, void *attribute) {
    fw_mpi_set_attribute(&fw_mpi_type_of(type)->labels, type, key, attribute);
}

void fw_MPI_Type_get_attr(MPI_Datatype type, int key, void *place, int *flag) {
    fw_mpi_get_attribute(&fw_mpi_type_of(type)->labels, key, place, flag);
}

void fw_MPI_Type_delete_attr(MPI_Datatype type, int key) {
    fw_mpi_delete_attribute(&fw_mpi_type_of(type)->labels, type, key);
}

void fw_MPI_Type_set_name(MPI_Datatype type, const char *name) {
    fw_mpi_set_name(&fw_mpi_type_of(type)->labels, name);
}

void fw_MPI_Type_get_name(MPI_Datatype type, char *name, int *length) {
    fw_mpi_get_name(&fw_mpi_type_of(type)->labels, name, length);
}
