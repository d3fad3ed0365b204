add_library(nbor_md_modules STATIC arguments.f90 atoms.f90 dynamics.f90 lennard_jones.f90)
target_include_directories(nbor_md_modules INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(nbor_md_modules PUBLIC nbor::fortran nbor_warnings)

add_executable(nbor_md_fortran md.f90)
target_link_libraries(nbor_md_fortran PRIVATE nbor_md_modules)
set_target_properties(nbor_md_fortran PROPERTIES OUTPUT_NAME md)

if(NBOR_MPI)
  add_executable(nbor_md_mpi_fortran md_mpi.f90)
  target_link_libraries(nbor_md_mpi_fortran PRIVATE nbor_md_modules nbor::mpi_fortran)
  set_target_properties(nbor_md_mpi_fortran PROPERTIES OUTPUT_NAME md_mpi)
endif()
