/* Cartesian topologies. The last dimension varies fastest, and ranks are never reordered. */
#include "mpi/communicators/communicators.h"

#include <stdlib.h>

static int stride_of(const fw_mpi_topology *grid, size_t dimension) {
    int stride = 1;
    for (size_t d = dimension + 1; d < grid->sides.count; d++)
        stride *= grid->sides.items[d];
    return stride;
}

static int coordinate_of(const fw_mpi_topology *grid, int rank, size_t dimension) {
    return rank / stride_of(grid, dimension) % grid->sides.items[dimension];
}

/* The coordinate, wrapped round if the dimension is periodic. It is negative if it is off the edge.
 */
static int wrapped(const fw_mpi_topology *grid, size_t dimension, int64_t coordinate) {
    int size = grid->sides.items[dimension];
    if (grid->periodic.items[dimension])
        return (int)((coordinate % size + size) % size);
    return coordinate >= 0 && coordinate < size ? (int)coordinate : -1;
}

static int moved(const fw_mpi_topology *grid, int rank, size_t dimension, int64_t distance) {
    int here = coordinate_of(grid, rank, dimension);
    int there = wrapped(grid, dimension, here + distance);
    return there < 0 ? MPI_PROC_NULL : rank + (there - here) * stride_of(grid, dimension);
}

/* Finds sides of at most `longest`, in descending order, each as short as those before it allow. */
static bool balance(int number, int longest, int *sides, int count) {
    if (number == 1 || count == 0)
        return number == 1;
    for (int64_t side = count == 1 ? number : 2; side <= FW_MIN(number, longest); side++) {
        if (number % side == 0 && balance(number / (int)side, (int)side, sides + 1, count - 1)) {
            *sides = (int)side;
            return true;
        }
    }
    return false;
}

void fw_MPI_Dims_create(int ranks, int count, int *sides) {
    FW_MPI_REQUIRE(ranks > 0 && count >= 0, MPI_ERR_DIMS, "%d ranks cannot have %d dimensions",
                   ranks, count);
    int *open = fw_mpi_alloc((size_t)count, sizeof *open);
    int open_count = 0;
    for (int d = 0; d < count; d++) {
        FW_MPI_REQUIRE(sides[d] == 0 || (sides[d] > 0 && ranks % sides[d] == 0), MPI_ERR_DIMS,
                       "the side %d does not divide the ranks", sides[d]);
        if (sides[d])
            ranks /= sides[d];
        else
            open[open_count++] = 1;
    }
    FW_MPI_REQUIRE(open_count || ranks == 1, MPI_ERR_DIMS, "the sides hold too few ranks");
    balance(ranks, ranks, open, open_count);
    for (int d = 0, next = 0; d < count; d++)
        sides[d] = sides[d] ? sides[d] : open[next++];
    free(open);
}

static void add_side(fw_mpi_topology *grid, int size, bool is_periodic) {
    FW_MPI_PUSH(grid->sides, size);
    FW_MPI_PUSH(grid->periodic, is_periodic);
}

static MPI_Comm split_as(fw_mpi_comm *comm, int colour, fw_mpi_topology *grid) {
    MPI_Comm made = fw_mpi_split(comm, colour, 0, grid);
    for (size_t i = 0; made != MPI_COMM_NULL && i < 2 * grid->sides.count; i++) {
        int neighbour = moved(grid, (int)fw_mpi_comm_of(made)->rank, i / 2, i % 2 ? 1 : -1);
        FW_MPI_PUSH(grid->sources, neighbour);
        FW_MPI_PUSH(grid->destinations, neighbour);
    }
    return made;
}

void fw_MPI_Cart_map(MPI_Comm comm, int count, const int *sides, const int *periodic, int *rank) {
    (void)periodic;
    const fw_mpi_comm *c = fw_mpi_intracomm_of(comm);
    FW_MPI_REQUIRE(count >= 0, MPI_ERR_DIMS, "the number of dimensions is %d", count);
    int64_t ranks = 1;
    for (int d = 0; d < count; d++) {
        ranks *= sides[d];
        FW_MPI_REQUIRE(ranks > 0 && ranks <= c->local.size, MPI_ERR_DIMS,
                       "the sides must be positive, and hold at most the communicator's %u ranks",
                       c->local.size);
    }
    *rank = c->rank < ranks ? (int)c->rank : MPI_UNDEFINED;
}

void fw_MPI_Cart_create(MPI_Comm comm, int count, const int *sides, const int *periodic,
                        int reorder, MPI_Comm *made) {
    (void)reorder;
    int rank = 0;
    fw_MPI_Cart_map(comm, count, sides, periodic, &rank);
    fw_mpi_topology *grid = fw_mpi_new_topology(MPI_CART);
    for (int d = 0; d < count; d++)
        add_side(grid, sides[d], periodic[d]);
    *made = split_as(fw_mpi_comm_of(comm), FW_MIN(rank, 0), grid);
}

void fw_MPI_Cart_sub(MPI_Comm comm, const int *kept, MPI_Comm *made) {
    const fw_mpi_topology *grid = fw_mpi_topology_of(comm, MPI_CART);
    fw_mpi_comm *c = fw_mpi_comm_of(comm);
    fw_mpi_topology *part = fw_mpi_new_topology(MPI_CART);
    int colour = 0;
    for (size_t d = 0; d < grid->sides.count; d++) {
        if (kept[d])
            add_side(part, grid->sides.items[d], grid->periodic.items[d]);
        else
            colour = colour * grid->sides.items[d] + coordinate_of(grid, (int)c->rank, d);
    }
    *made = split_as(c, colour, part);
}

void fw_MPI_Cart_coords(MPI_Comm comm, int rank, int count, int *coordinates) {
    const fw_mpi_topology *grid = fw_mpi_topology_of(comm, MPI_CART);
    fw_mpi_check_rank(fw_mpi_comm_of(comm), rank, "argument");
    for (size_t d = 0; d < FW_MIN(fw_mpi_count(count), grid->sides.count); d++)
        coordinates[d] = coordinate_of(grid, rank, d);
}

void fw_MPI_Cart_get(MPI_Comm comm, int count, int *sides, int *periodic, int *coordinates) {
    const fw_mpi_topology *grid = fw_mpi_topology_of(comm, MPI_CART);
    fw_mpi_give_integers(grid->sides, count, sides);
    fw_mpi_give_integers(grid->periodic, count, periodic);
    fw_MPI_Cart_coords(comm, (int)fw_mpi_comm_of(comm)->rank, count, coordinates);
}

void fw_MPI_Cartdim_get(MPI_Comm comm, int *count) {
    *count = (int)fw_mpi_topology_of(comm, MPI_CART)->sides.count;
}

void fw_MPI_Cart_rank(MPI_Comm comm, const int *coordinates, int *rank) {
    const fw_mpi_topology *grid = fw_mpi_topology_of(comm, MPI_CART);
    *rank = 0;
    for (size_t d = 0; d < grid->sides.count; d++) {
        int coordinate = wrapped(grid, d, coordinates[d]);
        FW_MPI_REQUIRE(coordinate >= 0, MPI_ERR_ARG,
                       "the coordinate %d is off the edge of dimension %zu", coordinates[d], d);
        *rank = *rank * grid->sides.items[d] + coordinate;
    }
}

void fw_MPI_Cart_shift(MPI_Comm comm, int dimension, int distance, int *from, int *to) {
    const fw_mpi_topology *grid = fw_mpi_topology_of(comm, MPI_CART);
    int rank = (int)fw_mpi_comm_of(comm)->rank;
    FW_MPI_REQUIRE((size_t)dimension < grid->sides.count, MPI_ERR_ARG,
                   "there is no dimension %d in a grid of %zu", dimension, grid->sides.count);
    *from = moved(grid, rank, (size_t)dimension, -(int64_t)distance);
    *to = moved(grid, rank, (size_t)dimension, distance);
}
