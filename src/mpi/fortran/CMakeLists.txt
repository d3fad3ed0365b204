# The modules nbor_mpi and nbor_c_mpi. Static, like nbor_fortran.

find_package(MPI REQUIRED COMPONENTS Fortran)

# Each file comes after those it uses.
set(sources c_binding.f90 arrays.f90 nbor_mpi.f90)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)

add_library(nbor_mpi_fortran STATIC ${sources})
add_library(nbor::mpi_fortran ALIAS nbor_mpi_fortran)
target_include_directories(nbor_mpi_fortran INTERFACE $<BUILD_INTERFACE:${modules}>)
target_compile_options(nbor_mpi_fortran PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-std=f2018>)
target_link_libraries(nbor_mpi_fortran
  PUBLIC nbor_fortran nbor_mpi MPI::MPI_Fortran PRIVATE $<BUILD_INTERFACE:nbor_warnings>)
set_target_properties(nbor_mpi_fortran PROPERTIES
  EXPORT_NAME mpi_fortran Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
