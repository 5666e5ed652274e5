/* The datatypes of a part of an array: a subarray, and one rank's share of a distributed array.
 * Each is built from its fastest dimension out. */
#include "mpi/datatypes/datatypes.h"

/* The indices that are taken along a dimension of `size`: runs of `length` that start `period`
 * apart from `first`, up to `end`, which may cut the last one short. */
typedef struct {
    int64_t size, first, length, period, end;
} selection;

/* Takes the caller's hold on `inner`. */
static fw_mpi_type *along(fw_mpi_type *inner, selection s) {
    ptrdiff_t extent = fw_mpi_extent(inner);
    int64_t whole = s.first + s.length > s.end ? 0 : (s.end - s.first - s.length) / s.period + 1;
    int64_t rest = s.first + whole * s.period;
    fw_mpi_type *runs = fw_mpi_new_type((size_t)whole, s.period * extent);
    fw_mpi_add_block(runs, inner, s.length, 0);
    fw_mpi_type *type = fw_mpi_new_type(1, 0);
    fw_mpi_add_block(type, fw_mpi_end_type(runs), 1, s.first * extent);
    fw_mpi_add_block(type, inner, FW_MAX(s.end - rest, 0), rest * extent);
    fw_mpi_set_bounds(type, 0, s.size * extent);
    fw_mpi_release_type(runs);
    fw_mpi_release_type(inner);
    return type;
}

/* The dimension that is the `step`th fastest. */
static int dimension_at(int step, int count, int order) {
    return order == MPI_ORDER_FORTRAN ? step : count - 1 - step;
}

static fw_mpi_type *start_array(int count, int order, MPI_Datatype old) {
    FW_MPI_REQUIRE(count > 0, MPI_ERR_ARG, "the array has %d dimensions", count);
    FW_MPI_REQUIRE(order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN, MPI_ERR_ARG,
                   "the order is not valid");
    return fw_mpi_hold_type(fw_mpi_type_of(old));
}

void fw_MPI_Type_create_subarray(int count, const int *sizes, const int *lengths, const int *starts,
                                 int order, MPI_Datatype old, MPI_Datatype *made) {
    fw_mpi_type *type = start_array(count, order, old);
    for (int step = 0; step < count; step++) {
        int d = dimension_at(step, count, order);
        int64_t end = (int64_t)starts[d] + lengths[d];
        FW_MPI_REQUIRE(starts[d] >= 0 && lengths[d] >= 0 && end <= sizes[d], MPI_ERR_ARG,
                       "the part is not within the array in dimension %d", d);
        type = along(type, (selection){.size = sizes[d],
                                       .first = starts[d],
                                       .length = lengths[d],
                                       .period = FW_MAX(lengths[d], 1),
                                       .end = end});
    }
    fw_mpi_note_integers(type, 1, &count);
    fw_mpi_note_integers(type, count, sizes);
    fw_mpi_note_integers(type, count, lengths);
    fw_mpi_note_integers(type, count, starts);
    fw_mpi_note_integers(type, 1, &order);
    *made = fw_mpi_hand_out_type(type, MPI_COMBINER_SUBARRAY, old);
}

static int64_t run_length(int distribution, int given, int size, int side) {
    if (distribution == MPI_DISTRIBUTE_NONE)
        return size;
    if (given != MPI_DISTRIBUTE_DFLT_DARG)
        return given;
    return distribution == MPI_DISTRIBUTE_CYCLIC ? 1 : ((int64_t)size + side - 1) / side;
}

void fw_MPI_Type_create_darray(int ranks, int rank, int count, const int *sizes,
                               const int *distributions, const int *lengths, const int *sides,
                               int order, MPI_Datatype old, MPI_Datatype *made) {
    fw_mpi_type *type = start_array(count, order, old);
    for (int d = 0; d < count; d++)
        FW_MPI_REQUIRE(sizes[d] > 0 && sides[d] > 0, MPI_ERR_ARG, "dimension %d is empty", d);
    for (int step = 0; step < count; step++) {
        int d = dimension_at(step, count, order);
        int place = rank;
        for (int later = d + 1; later < count; later++)
            place /= sides[later];
        int64_t length = run_length(distributions[d], lengths[d], sizes[d], sides[d]);
        FW_MPI_REQUIRE(length > 0, MPI_ERR_ARG, "the blocks of dimension %d are empty", d);
        type = along(type, (selection){.size = sizes[d],
                                       .first = place % sides[d] * length,
                                       .length = length,
                                       .period = sides[d] * length,
                                       .end = sizes[d]});
    }
    fw_mpi_note_integers(type, 3, (int[]){ranks, rank, count});
    fw_mpi_note_integers(type, count, sizes);
    fw_mpi_note_integers(type, count, distributions);
    fw_mpi_note_integers(type, count, lengths);
    fw_mpi_note_integers(type, count, sides);
    fw_mpi_note_integers(type, 1, &order);
    *made = fw_mpi_hand_out_type(type, MPI_COMBINER_DARRAY, old);
}
