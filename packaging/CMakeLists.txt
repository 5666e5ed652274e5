# What `cmake --install` and CPack lay out.
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
set(CMAKE_INSTALL_DOCDIR ${CMAKE_INSTALL_DATAROOTDIR}/doc/flitwise)

install(TARGETS flitwise)
install(FILES flitwise.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME flitwise
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
  ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples ${PROJECT_SOURCE_DIR}/include TYPE DOC
  REGEX "examples/CMakeLists.txt$" EXCLUDE)

file(READ ${PROJECT_SOURCE_DIR}/LICENSE licence)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/copyright "${licence}
flitwise and libflitwise link the GNU Scientific Library, and so are conveyed
under the GNU General Public License, version 3 or later. On Debian its text
is in /usr/share/common-licenses/GPL-3.
")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/copyright TYPE DOC)

add_custom_command(OUTPUT flitwise.schema.json DEPENDS flitwise
  COMMAND flitwise list schema > flitwise.schema.json)
add_custom_target(flitwise-schema ALL DEPENDS flitwise.schema.json)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/flitwise.schema.json
  DESTINATION ${CMAKE_INSTALL_DATADIR}/flitwise)

# A script looks for its parts beside itself, so it lives with them, and bin has a link to it.
set(private ${CMAKE_INSTALL_LIBDIR}/flitwise)
file(RELATIVE_PATH bin_to_private ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/flitwise)
function(install_script path component)
  get_filename_component(name ${path} NAME)
  set(link ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(CREATE_LINK ${bin_to_private}/${name} ${link} SYMBOLIC)
  file(CREATE_LINK flitwise.1 ${link}.1 SYMBOLIC)
  install(PROGRAMS ${path} DESTINATION ${private} COMPONENT ${component})
  install(FILES ${link} TYPE BIN COMPONENT ${component})
  install(FILES ${link}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${component})
endfunction()

foreach(wrapper IN LISTS mpi_wrappers)
  install_script(${PROJECT_BINARY_DIR}/${wrapper} main)
endforeach()
install(TARGETS flitwise-mpi DESTINATION ${private}/mpi)
install(FILES ${PROJECT_SOURCE_DIR}/mpi/exports.list DESTINATION ${private}/mpi)
install(DIRECTORY ${PROJECT_BINARY_DIR}/mpi/include DESTINATION ${private}/mpi)
if(TARGET flitwise-record AND NOT FLITWISE_SANITIZE AND NOT FLITWISE_FUZZ)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright
    DESTINATION ${CMAKE_INSTALL_DOCDIR}-recorder COMPONENT recorder)
  install_script(${PROJECT_SOURCE_DIR}/recorder/flitwise-record recorder)
  install(TARGETS flitwise-record ${recorders} DESTINATION ${private} COMPONENT recorder)
endif()

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Flitwise)
install(TARGETS flitwise-library EXPORT Flitwise)
install(FILES ${PROJECT_SOURCE_DIR}/include/flitwise.h TYPE INCLUDE)
install(EXPORT Flitwise NAMESPACE Flitwise:: FILE FlitwiseConfig.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(FlitwiseConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/FlitwiseConfigVersion.cmake DESTINATION ${cmake_folder})
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(flitwise.pc.in flitwise.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/flitwise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The recorder has a package of its own, as only it needs an MPI.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME flitwise)
set(CPACK_PACKAGE_CONTACT "The Flitwise developers" CACHE STRING "The packages' maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME flitwise)
set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot")
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev")
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The program, the MPI wrappers and the library. They link GSL, and so are\nconveyed under the GNU GPL, version 3 or later. The source is under the MIT licence.")
set(CPACK_DEBIAN_RECORDER_PACKAGE_DEPENDS "flitwise (= ${PROJECT_VERSION}), openmpi-bin | mpich")
set(CPACK_DEBIAN_RECORDER_DESCRIPTION "flitwise-record, which makes a trace of a program under Open MPI or MPICH.")
include(CPack)
