# The library goes into users' programs, so it is never built with the sanitizers.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(flitwise-mpi STATIC ${sources})
set_target_properties(flitwise-mpi PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(flitwise-mpi PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(flitwise-mpi PRIVATE _GNU_SOURCE)
target_compile_options(flitwise-mpi PRIVATE ${warnings} -fwrapv)

configure_file(flitwise-mpicc ${PROJECT_BINARY_DIR}/flitwise-mpicc COPYONLY)
foreach(header mpi.h vertex.h)
  configure_file(include/${header} include/${header} COPYONLY)
endforeach()
