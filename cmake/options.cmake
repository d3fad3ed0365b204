# What gets built. As a subproject, only the libraries are.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(CheckLanguage)

# An option that is on by default if the named variable holds a path or is true.
function(nbor_option_if_found name description found)
  set(default OFF)
  if(${found})
    set(default ON)
  endif()
  option(${name} "${description}" ${default})
endfunction()

if(NOT DEFINED NBOR_CUDA)
  check_language(CUDA)
endif()
# As a subproject, Fortran and MPI are built if the parent has enabled or found them.
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED NBOR_FORTRAN)
  check_language(Fortran)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED NBOR_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()

function(nbor_has_nanobind result python)
  execute_process(RESULT_VARIABLE failed ERROR_QUIET COMMAND ${python} -c [[
import nanobind, numpy, os, sysconfig
assert nanobind.__version__.startswith("3.")
assert os.path.exists(sysconfig.get_path("include") + "/Python.h")]])
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
# `make setup` fills .venv. A sanitized extension would not load into Python.
if(PROJECT_IS_TOP_LEVEL AND NOT NBOR_SANITIZE AND NOT CMAKE_CROSSCOMPILING
   AND (NBOR_PYTHON OR NOT DEFINED NBOR_PYTHON))
  find_program(Python_EXECUTABLE python3 HINTS ${nbor_SOURCE_DIR}/.venv/bin
    VALIDATOR nbor_has_nanobind)
  set(nbor_python_found ${Python_EXECUTABLE})
endif()

nbor_option_if_found(NBOR_CUDA "Build the CUDA backend" CMAKE_CUDA_COMPILER)
nbor_option_if_found(NBOR_FORTRAN "Build the Fortran module" CMAKE_Fortran_COMPILER)
nbor_option_if_found(NBOR_MPI "Build libnbor_mpi" MPI_FOUND)
nbor_option_if_found(NBOR_PYTHON "Build the Python package" nbor_python_found)
option(NBOR_ALL_GPUS "Compile CUDA for all supported GPUs, not only this machine's" ON)
option(NBOR_HIP "Build the HIP backend" OFF)
option(NBOR_CHECK "Build and install nbor-check" ${PROJECT_IS_TOP_LEVEL})
option(NBOR_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(NBOR_LONG_TESTS "Build ptxsim, and the other tests that are slow to compile" ${NBOR_TESTS})
option(NBOR_LAMMPS "Build the plugin for LAMMPS, where its headers are" ${NBOR_TESTS})
option(NBOR_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(NBOR_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(NBOR_EMULATED "Build emulated/libnbor.so, which runs the GPU kernels on the CPU"
       ${NBOR_TESTS})
option(NBOR_WERROR "Treat compiler warnings as errors" OFF)
set(NBOR_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=, such as address,undefined")
