# The Python extension alone, for package.sh. It links a finished libnbor, so that another Python
# costs no second compilation of the kernels.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(nbor_extension CXX)

get_filename_component(nbor_SOURCE_DIR ../.. ABSOLUTE)
include(${nbor_SOURCE_DIR}/cmake/flags.cmake)

add_library(nbor SHARED IMPORTED)
set_target_properties(nbor PROPERTIES
  IMPORTED_LOCATION ${NBOR_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${nbor_SOURCE_DIR}/include)
add_subdirectory(${nbor_SOURCE_DIR}/python python)
