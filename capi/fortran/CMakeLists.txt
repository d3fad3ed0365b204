# The modules nbor and nbor_c. Static, since the code belongs to one compiler and its .mod files.

# Each file comes after those it uses.
set(sources c_constants.f90 c_structs.f90 c_functions.f90 errors.f90 array_views.f90 systems.f90
            system_arrays.f90 batches.f90 option_sets.f90 results.f90 octrees.f90 handles.f90
            tiles.f90 analysis.f90 matrix_export.f90 contexts.f90 queries.f90 nbor.f90)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)

add_library(nbor_fortran STATIC ${sources})
add_library(nbor::fortran ALIAS nbor_fortran)
target_include_directories(nbor_fortran INTERFACE
  $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/nbor-fortran>)
target_compile_options(nbor_fortran PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-std=f2018>)
target_link_libraries(nbor_fortran PUBLIC nbor PRIVATE $<BUILD_INTERFACE:nbor_warnings>)
set_target_properties(nbor_fortran PROPERTIES
  EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)

# For other compilers, all of it as one file.
add_custom_command(OUTPUT joined/nbor.f90 DEPENDS ${sources}
  COMMAND ${CMAKE_COMMAND} -E cat ${sources} > ${CMAKE_CURRENT_BINARY_DIR}/joined/nbor.f90
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/joined)
add_custom_target(nbor_fortran_source ALL DEPENDS joined/nbor.f90)
add_dependencies(nbor_libraries nbor_fortran_source)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/joined/nbor.f90 TYPE INCLUDE)

# A folder of their own: pkg-config drops -I/usr/include, where gfortran looks for no modules.
install(DIRECTORY ${modules}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nbor-fortran)
nbor_install_library(nbor_fortran)
nbor_install_pkg_config(nbor-fortran DESCRIPTION "The Fortran module of nbor"
  REQUIRES nbor CFLAGS "-I\${includedir}/nbor-fortran" LIBS -lnbor_fortran)
