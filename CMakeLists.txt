cmake_minimum_required(VERSION 3.21)
project(Flitwise VERSION 1.0.0 LANGUAGES C
  DESCRIPTION "A flit-level simulator of interconnection networks")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()
include(GNUInstallDirs)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
find_library(CSV_LIBRARY csv)
include(CMakeDependentOption)
cmake_dependent_option(FLITWISE_TESTS "Build the tests, which need cmocka and libcsv" ON
  "PROJECT_IS_TOP_LEVEL;CMOCKA_FOUND;CSV_LIBRARY" OFF)
option(FLITWISE_WERROR "Treat compiler warnings as errors" OFF)
set(FLITWISE_SANITIZE "" CACHE STRING "The sanitizers to build with, as -fsanitize names them")
option(FLITWISE_FUZZ "Link the fuzz targets with libFuzzer, which needs clang" OFF)

find_package(GSL REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(OTF2 REQUIRED IMPORTED_TARGET otf2>=3.0)
find_path(METIS_INCLUDE_DIR metis.h PATH_SUFFIXES metis REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)

add_library(fw_options INTERFACE)
target_include_directories(fw_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(fw_options INTERFACE _XOPEN_SOURCE=700 _DEFAULT_SOURCE FW_VERSION="${PROJECT_VERSION}")
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
  -Wmissing-prototypes -Wformat=2 -Wvla -Wno-missing-field-initializers
  $<$<BOOL:${FLITWISE_WERROR}>:-Werror>)
# Fused multiply-adds would make results differ between processors.
target_compile_options(fw_options INTERFACE -ffp-contract=off ${warnings})
# A project that fetches this one may have no build type.
target_compile_options(fw_options INTERFACE "$<$<CONFIG:>:-O2;-DNDEBUG>")
if(FLITWISE_SANITIZE)
  set(sanitizers -fsanitize=${FLITWISE_SANITIZE} -fno-sanitize-recover=all)
  target_compile_options(fw_options INTERFACE ${sanitizers} -fno-omit-frame-pointer)
  target_link_options(fw_options INTERFACE ${sanitizers})
  target_compile_definitions(fw_options INTERFACE FW_SANITIZED)
endif()

if(FLITWISE_FUZZ)
  target_compile_options(fw_options INTERFACE -fsanitize=fuzzer-no-link)
  target_link_options(fw_options INTERFACE -fsanitize=fuzzer-no-link)
endif()

# A layer is every C file under its folder, and the libraries that it may use.
set(layer_folders "")
function(fw_layer name folder)
  set(layer_folders ${layer_folders} ${folder} PARENT_SCOPE)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(fw_${name} STATIC ${sources})
  target_link_libraries(fw_${name} PUBLIC fw_options ${ARGN})
  set_target_properties(fw_${name} PROPERTIES C_VISIBILITY_PRESET hidden)
endfunction()

fw_layer(base model/base GSL::gsl PkgConfig::JANSSON Threads::Threads m)
fw_layer(event model/event fw_base)
fw_layer(net model/net fw_base)
fw_layer(program model/program fw_base)
fw_layer(fabric model/fabric fw_event fw_net)
# Records here are written field by field and read soon after. Copying two fields as one vector then
# waits for both stores, which costs a tenth of the flit engine's time.
target_compile_options(fw_fabric PRIVATE -fno-tree-slp-vectorize)
target_compile_options(fw_event PRIVATE -fno-tree-slp-vectorize)
# These run only where the processor is found to have AVX2.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mavx2 FLITWISE_HAS_AVX2_FLAG)
if(FLITWISE_HAS_AVX2_FLAG)
  set_source_files_properties(model/fabric/flit/lockstep/passes_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
fw_layer(host model/host fw_fabric fw_program)
fw_layer(topologies topologies fw_net PkgConfig::YAML)
fw_layer(workloads workloads fw_event fw_program PkgConfig::OTF2)
fw_layer(analysis analysis fw_net ${METIS_LIBRARY})
target_include_directories(fw_analysis SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
fw_layer(plots plots fw_base)
fw_layer(input input fw_base PkgConfig::YAML)
fw_layer(machine machine fw_host fw_topologies fw_workloads fw_analysis)
fw_layer(results results fw_program)
fw_layer(study study fw_input fw_machine fw_results fw_plots Threads::Threads)
fw_layer(commands commands fw_study)

# The functions of flitwise.h are in the library and, for the objects that --load takes, in the program.
file(GLOB api_sources CONFIGURE_DEPENDS api/*.c)
add_library(fw_api OBJECT ${api_sources})
target_link_libraries(fw_api PUBLIC fw_study)
set_target_properties(fw_api PROPERTIES C_VISIBILITY_PRESET hidden)
list(APPEND layer_folders api)

# Stored runs are reused only by a build of the same sources, so their key covers every layer.
list(TRANSFORM layer_folders APPEND /*.[ch] OUTPUT_VARIABLE layer_patterns)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS configs/*.yaml ${layer_patterns})
string(JOIN , folder_list ${layer_folders})
add_custom_command(OUTPUT built_ins.c DEPENDS ${embedded} cmake/embed.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDERS=${folder_list} -DOUTPUT=built_ins.c
    -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
target_sources(fw_study PRIVATE built_ins.c)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(flitwise ${cli_sources})
target_link_libraries(flitwise PRIVATE fw_api fw_commands ${CMAKE_DL_LIBS})
set_target_properties(flitwise PROPERTIES ENABLE_EXPORTS ON C_VISIBILITY_PRESET hidden)
# With the library's soname, the program stands in for it: an object that was linked with -lflitwise
# loads even where the library cannot be found.
set(library_version 1)
target_link_options(flitwise PRIVATE LINKER:-soname,libflitwise.so.${library_version})

add_library(flitwise-library SHARED)
add_library(Flitwise::flitwise ALIAS flitwise-library)
target_link_libraries(flitwise-library PRIVATE fw_api)
target_include_directories(flitwise-library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(flitwise-library PROPERTIES OUTPUT_NAME flitwise EXPORT_NAME flitwise
  VERSION ${PROJECT_VERSION} SOVERSION ${library_version})

add_subdirectory(mpi)
add_dependencies(flitwise flitwise-mpi)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(recorder)
  add_subdirectory(packaging)
endif()

if(FLITWISE_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
