# The tables of calls and of constants make the headers, the entry points and the Fortran module.
add_executable(fw_mpi_generate bindings/generate.c bindings/table.c)
set(made include/mpi_calls.h include/mpif.h implementations.h call_list.h recorder_list.h fortran_list.h
  error_names.h mpi.f90)
set(tables ${CMAKE_CURRENT_SOURCE_DIR}/bindings/calls.txt ${CMAKE_CURRENT_SOURCE_DIR}/include/mpi_constants.h)
add_custom_command(OUTPUT ${made} COMMAND fw_mpi_generate ${tables} . DEPENDS fw_mpi_generate ${tables} VERBATIM)
add_custom_target(fw_mpi_bindings DEPENDS ${made})
foreach(header mpi.h mpi_constants.h vertex.h)
  configure_file(include/${header} include/${header} COPYONLY)
endforeach()
configure_file(include/mpif-special.h.in include/mpif-special.h @ONLY)

# What a file that includes mpi.h, or the list of calls, needs.
add_library(fw_mpi_headers INTERFACE)
add_dependencies(fw_mpi_headers fw_mpi_bindings)
target_include_directories(fw_mpi_headers INTERFACE ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/include)

# Build systems link the library plainly, so all of it is one member of its archive. The start is
# another, which only a program takes, and a shared library does not.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(bindings/generate|bindings/table|process/start)[.]c$")
add_library(fw_mpi_parts OBJECT ${sources})
add_custom_command(OUTPUT parts.o DEPENDS fw_mpi_parts $<TARGET_OBJECTS:fw_mpi_parts> COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o parts.o $<TARGET_OBJECTS:fw_mpi_parts>)
add_library(flitwise-mpi STATIC process/start.c parts.o)

# The library goes into users' programs, so it is never built with the sanitizers.
foreach(target fw_mpi_generate fw_mpi_parts flitwise-mpi)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE FW_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE ${warnings})
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
endforeach()
# It defines functions of the C library, so it must not inline their fortified forms. dlopen() needs
# the optimiser's tail call, and calls must not go through a table that is being swapped.
foreach(target fw_mpi_parts flitwise-mpi)
  target_link_libraries(${target} PRIVATE fw_mpi_headers)
  target_compile_options(${target} PRIVATE -fwrapv -U_FORTIFY_SOURCE -O2 -fno-plt -ftls-model=initial-exec
    -fno-semantic-interposition)
endforeach()

# One script is the wrapper of each language that has a compiler here.
configure_file(exports.list exports.list COPYONLY)
set(wrappers flitwise-mpicc)
find_program(FLITWISE_CXX_COMPILER c++)
if(FLITWISE_CXX_COMPILER)
  list(APPEND wrappers flitwise-mpicxx)
endif()
find_program(FLITWISE_FORTRAN_COMPILER gfortran)
if(FLITWISE_FORTRAN_COMPILER)
  list(APPEND wrappers flitwise-mpifort)
  add_custom_command(OUTPUT include/mpi.mod DEPENDS fw_mpi_bindings mpi.f90 ${CMAKE_CURRENT_BINARY_DIR}/include/mpif-special.h VERBATIM
    COMMAND ${FLITWISE_FORTRAN_COMPILER} -fsyntax-only -Iinclude -Jinclude mpi.f90
    COMMAND ${CMAKE_COMMAND} -E touch include/mpi.mod)
  add_custom_target(fw_mpi_module DEPENDS include/mpi.mod)
  add_dependencies(flitwise-mpi fw_mpi_module)
endif()
foreach(wrapper IN LISTS wrappers)
  configure_file(flitwise-mpicc ${PROJECT_BINARY_DIR}/${wrapper} COPYONLY)
endforeach()
set(mpi_wrappers ${wrappers} PARENT_SCOPE)
