# A user's project. installed.sh adds the manual's samples to a copy of this folder.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES ${LANGUAGE})

if(LANGUAGE STREQUAL C)
  find_package(nbor REQUIRED COMPONENTS mpi)
  add_executable(with_cmake sample.c)
  target_link_libraries(with_cmake PRIVATE nbor::mpi)
else()
  find_package(nbor REQUIRED COMPONENTS mpi_fortran)
  add_executable(with_cmake sample.f90)
  target_link_libraries(with_cmake PRIVATE nbor::mpi_fortran)
endif()
