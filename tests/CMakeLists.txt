file(GLOB support CONFIGURE_DEPENDS support/*.c reference/*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC fw_commands PkgConfig::CMOCKA ${CSV_LIBRARY})
target_compile_definitions(test_support PUBLIC
  FLITWISE_PROGRAM="$<TARGET_FILE:flitwise>" FLITWISE_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(test_support flitwise)

# Each FOLDER/NAME_test.c is the test FOLDER.NAME, with dots for slashes.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
foreach(program IN LISTS programs)
  string(REPLACE "_test.c" "" name ${program})
  string(REPLACE "/" "." name ${name})
  add_executable(${name} ${program})
  target_link_libraries(${name} PRIVATE test_support)
  if(name MATCHES "api")
    target_link_libraries(${name} PRIVATE Flitwise::flitwise)
  endif()
  add_test(NAME ${name} COMMAND ${name})
endforeach()

if(TARGET flitwise-record AND NOT FLITWISE_SANITIZE AND NOT FLITWISE_FUZZ)
  add_dependencies(workloads.program.answers flitwise-record)
endif()

target_sources(api.schemes PRIVATE ${PROJECT_SOURCE_DIR}/examples/library/ugal.c)
target_compile_definitions(api.load PRIVATE LIBRARY="$<TARGET_LINKER_FILE:flitwise-library>")

add_library(failing_allocator MODULE support/preload/failing_allocator.c)
target_link_libraries(failing_allocator PRIVATE fw_options)
add_executable(library_user api/user.c)
target_link_libraries(library_user PRIVATE fw_options Flitwise::flitwise)
add_dependencies(cli.out_of_memory failing_allocator library_user)
target_compile_definitions(cli.out_of_memory PRIVATE
  FAILING_ALLOCATOR="$<TARGET_FILE:failing_allocator>" LIBRARY_USER="$<TARGET_FILE:library_user>")

# flitwise-mpicc or smpicc builds these programs. Here they are only held to the warnings.
file(GLOB mpi_programs CONFIGURE_DEPENDS mpi/programs/*.c data/simgrid/*.c)
add_library(test_programs OBJECT ${mpi_programs})
target_link_libraries(test_programs PRIVATE fw_options fw_mpi_headers)

# Each fuzz/NAME.c is the libFuzzer target fuzz.NAME. Other builds only compile it.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.c)
foreach(fuzzer IN LISTS fuzzers)
  get_filename_component(name ${fuzzer} NAME_WE)
  if(FLITWISE_FUZZ)
    add_executable(fuzz.${name} ${fuzzer})
    target_link_options(fuzz.${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz.${name} OBJECT ${fuzzer})
  endif()
  target_link_libraries(fuzz.${name} PRIVATE fw_commands)
endforeach()

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers ${PROJECT_BINARY_DIR}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_test(NAME slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm $<TARGET_FILE:flitwise>)
set_tests_properties(slurm PROPERTIES SKIP_RETURN_CODE 77)

# A sanitized library cannot be preloaded, so those builds have no recorder.
if(NOT FLITWISE_SANITIZE AND NOT FLITWISE_FUZZ)
  foreach(family openmpi mpich)
    add_test(NAME recorder.${family} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/recorder/run $<TARGET_FILE:flitwise> ${family})
    set_tests_properties(recorder.${family} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()

if(NOT FLITWISE_SANITIZE)
  file(GLOB tutorials CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/tutorials/*.md)
  foreach(page IN LISTS tutorials)
    get_filename_component(name ${page} NAME_WE)
    add_test(NAME tutorial.${name}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial $<TARGET_FILE:flitwise> ${page})
  endforeach()
  add_test(NAME tutorial.readme
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial $<TARGET_FILE:flitwise>
            ${PROJECT_SOURCE_DIR}/README.md "Start here")
endif()
