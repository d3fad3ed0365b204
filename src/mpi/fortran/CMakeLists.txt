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

# The modules lie beside nbor's, and the source, for other compilers, beside nbor.f90.
install(DIRECTORY ${modules}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nbor-fortran)
install(FILES ${sources} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nbor-mpi-source)
nbor_install_library(nbor_mpi_fortran COMPONENT mpi_fortran)
nbor_install_pkg_config(nbor-mpi-fortran DESCRIPTION "The Fortran module of libnbor_mpi"
  REQUIRES nbor-fortran nbor-mpi LIBS -lnbor_mpi_fortran)
