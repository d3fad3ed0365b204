# What gets built. As a subproject, only the libraries are.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(CheckLanguage)

# An option that is on by default where a compiler for the language is found.
function(nbor_language_option name language description)
  set(found OFF)
  if(NOT DEFINED ${name})
    check_language(${language})
    if(CMAKE_${language}_COMPILER)
      set(found ON)
    endif()
  endif()
  option(${name} "${description}" ${found})
endfunction()

nbor_language_option(NBOR_CUDA CUDA "Build the CUDA backend")
option(NBOR_HIP "Build the HIP backend" OFF)
option(NBOR_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(NBOR_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(NBOR_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(NBOR_EMULATED "Build emulated/libnbor.so, which runs the GPU kernels on the CPU"
       ${NBOR_TESTS})
option(NBOR_FORTRAN "Build the Fortran module" ${PROJECT_IS_TOP_LEVEL})
option(NBOR_MPI "Build libnbor_mpi" ${PROJECT_IS_TOP_LEVEL})
option(NBOR_WERROR "Treat compiler warnings as errors" OFF)
set(NBOR_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=, such as address,undefined")
