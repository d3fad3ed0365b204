# libnbor_mpi. It sees only the public headers and capi/shared. libnbor itself links no MPI.

find_package(MPI 3.0 REQUIRED COMPONENTS C)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(nbor_mpi SHARED ${sources})
add_library(nbor::mpi ALIAS nbor_mpi)
target_include_directories(nbor_mpi PRIVATE ${nbor_SOURCE_DIR}/capi/shared)
# MPI's C interface serves C++ too; without these its header pulls in the removed C++ bindings.
target_compile_definitions(nbor_mpi
  PUBLIC $<$<COMPILE_LANGUAGE:CXX,CUDA>:OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX>)
target_link_libraries(nbor_mpi PUBLIC nbor MPI::MPI_C
  PRIVATE $<BUILD_INTERFACE:nbor_warnings> $<BUILD_INTERFACE:nbor_exact_math>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(nbor_mpi PRIVATE LINKER:--version-script=${exports})
set_target_properties(nbor_mpi PROPERTIES
  EXPORT_NAME mpi CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  VERSION ${nbor_VERSION} SOVERSION ${nbor_VERSION_MAJOR} LINK_DEPENDS ${exports})

install(FILES ${nbor_SOURCE_DIR}/include/nbor_mpi.h TYPE INCLUDE)
nbor_install_library(nbor_mpi COMPONENT mpi)
# MPI's own flags come from mpicc.
nbor_install_pkg_config(nbor-mpi DESCRIPTION "Domains and ghosts for nbor, over MPI"
  REQUIRES nbor LIBS -lnbor_mpi)

if(TARGET nbor_fortran)
  add_subdirectory(fortran)
endif()
