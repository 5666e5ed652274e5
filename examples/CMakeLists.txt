# Users build these with flitwise-mpicc, or against the library. Here they are only held to the project's warnings.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(examples OBJECT ${sources})
target_link_libraries(examples PRIVATE fw_options Flitwise::flitwise fw_mpi_headers)
