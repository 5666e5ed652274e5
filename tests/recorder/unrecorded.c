/* An MPI program whose traffic is all in calls that the recorder leaves out. */
#include <mpi.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows no persistent collective
int main(int argc, char **argv) {
    static double data[8];
    MPI_Request request;
    MPI_File file;
    MPI_Init(&argc, &argv);
#if MPI_VERSION >= 4
    MPI_Bcast_c(data, 8, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    MPI_Bcast_init(data, 8, MPI_DOUBLE, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
#else
    MPIX_Bcast_init(data, 8, MPI_DOUBLE, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
#endif
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);

    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_all(file, data, 8, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return MPI_Finalize();
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
