# The plugin for LAMMPS: a loader, and a module for one version of LAMMPS. The module sees only
# nbor's public headers. Neither links LAMMPS or MPI: they use those of the program that loads them.

include(find_lammps.cmake)
find_package(MPI QUIET COMPONENTS C)
if(NOT (lammps_headers AND MPI_C_FOUND))
  add_custom_target(nbor_lammps_missing VERBATIM
    COMMAND ${CMAKE_COMMAND} -E echo "The plugin needs the headers of LAMMPS and MPI: see docs/lammps.md"
    COMMAND ${CMAKE_COMMAND} -E false)
  add_custom_target(lammps_plugin DEPENDS nbor_lammps_missing)
  return()
endif()

add_library(nbor_lammps_headers INTERFACE)
target_include_directories(nbor_lammps_headers SYSTEM INTERFACE
  ${lammps_headers} missing_headers ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(nbor_lammps_headers INTERFACE
  LAMMPS_${lammps_sizes} OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

add_library(nbor_lammps_module MODULE
  excluded_pairs.cpp force_field.cpp inner_first.cpp install.cpp list_builder.cpp list_choice.cpp
  list_users.cpp nbor_neighbor.cpp pair_styles.cpp style_kernels.cpp tile_rows.cpp tiled_style.cpp
  verify.cpp ${nbor_highway_sources})
target_include_directories(nbor_lammps_module PRIVATE .)
target_link_libraries(nbor_lammps_module PRIVATE
  nbor nbor_lammps_headers hwy::hwy OpenMP::OpenMP_CXX nbor_warnings nbor_exact_math)
# The forces decide no pair, so their arithmetic may be fused.
set_source_files_properties(style_kernels.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
set_target_properties(nbor_lammps_module PROPERTIES OUTPUT_NAME nbor_lammps_${lammps_version})

add_library(nbor_lammps_loader MODULE loader.cpp)
add_dependencies(nbor_lammps_loader nbor_lammps_module)
target_compile_definitions(nbor_lammps_loader PRIVATE
  NBOR_LAMMPS_VERSION=${lammps_version}
  NBOR_LAMMPS_MODULE="$<TARGET_FILE_NAME:nbor_lammps_module>")
target_link_libraries(nbor_lammps_loader PRIVATE nbor_lammps_headers nbor_warnings ${CMAKE_DL_LIBS})
set_target_properties(nbor_lammps_loader PROPERTIES
  OUTPUT_NAME nbor_lammps BUILD_RPATH "$ORIGIN;${CMAKE_CURRENT_BINARY_DIR}")

# LAMMPS's classes keep their default visibility, or the module could not take them from LAMMPS.
set_target_properties(nbor_lammps_loader nbor_lammps_module PROPERTIES
  VISIBILITY_INLINES_HIDDEN ON INSTALL_RPATH "$ORIGIN")

# LAMMPS_PLUGIN_PATH loads the files whose names end in plugin.so.
add_custom_command(TARGET nbor_lammps_loader POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:nbor_lammps_loader> nborplugin.so)

add_custom_target(lammps_plugin DEPENDS nbor_lammps_loader)

# `make install` builds the libraries alone, and installs the plugin if it has been built.
install(TARGETS nbor_lammps_loader nbor_lammps_module
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} OPTIONAL)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/nborplugin.so DESTINATION ${CMAKE_INSTALL_LIBDIR} OPTIONAL)
