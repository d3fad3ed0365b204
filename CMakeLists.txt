cmake_minimum_required(VERSION 3.25)

file(STRINGS include/nbor.h version_lines REGEX "^#define NBOR_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" version_numbers "${version_lines}")
list(JOIN version_numbers . version)
project(nbor VERSION ${version} DESCRIPTION "Exact neighbor lists for particle codes"
        LANGUAGES C CXX)

include(cmake/options.cmake)
include(cmake/architectures.cmake)

# Before the language standards are set, which its trial compilation would inherit.
if(NBOR_CUDA)
  nbor_enable_cuda()
endif()

include(cmake/flags.cmake)
include(cmake/library.cmake)
include(cmake/install.cmake)

if(NBOR_FORTRAN)
  enable_language(Fortran)
endif()
if(NBOR_TESTS)
  enable_testing()
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS lib/*.cpp capi/*.cpp src/cpu/*.cpp)
list(REMOVE_ITEM core_sources ${PROJECT_SOURCE_DIR}/capi/backends.cpp)
nbor_add_objects(nbor_core ${core_sources} ${nbor_highway_sources})
target_link_libraries(nbor_core PRIVATE OpenMP::OpenMP_CXX hwy::hwy)
# Stages are values of a few hundred bytes. GCC would copy them with `rep movs`, which is slow to
# start, and costs a build of a few atoms a twentieth of its time.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(src/cpu/backend.cpp PROPERTIES
    COMPILE_OPTIONS -mstringop-strategy=libcall)
endif()

nbor_add_library(nbor SHARED)
nbor_add_library(nbor_static STATIC)
add_library(nbor::nbor ALIAS nbor)
add_library(nbor::static ALIAS nbor_static)
set_target_properties(nbor_static PROPERTIES EXPORT_NAME static)

# Optional parts: GPU backends, the Fortran module, libnbor_mpi.
if(NBOR_CUDA)
  add_subdirectory(src/cuda)
endif()
if(NBOR_HIP)
  add_subdirectory(src/hip)
endif()
if(NBOR_FORTRAN)
  add_subdirectory(capi/fortran)
endif()
if(NBOR_MPI)
  add_subdirectory(src/mpi)
endif()

# After the backends, which add to what the static library needs.
nbor_install_core()

if(NBOR_LAMMPS)
  add_subdirectory(src/lammps lammps)
endif()
if(NBOR_CHECK)
  add_subdirectory(check)
endif()
if(NBOR_PYTHON)
  add_subdirectory(python)
endif()

if(NBOR_EXAMPLES)
  add_subdirectory(examples)
endif()
if(NBOR_BENCH)
  add_subdirectory(bench)
  add_subdirectory(bench/python)
endif()
if(NBOR_TESTS AND CMAKE_CROSSCOMPILING)
  # The other tests need this machine's own compilers, libraries and Python.
  add_subdirectory(tests/support)
  add_subdirectory(tests/api)
elseif(NBOR_TESTS)
  add_subdirectory(tests)
  add_subdirectory(tests/check)
  add_subdirectory(tests/python)
  add_subdirectory(tests/compat)
endif()
if(NBOR_TESTS AND NBOR_BENCH AND NOT CMAKE_CROSSCOMPILING)
  # The kit itself takes the name gpu-kit in the build directory.
  add_subdirectory(gpu-kit packing)
endif()
