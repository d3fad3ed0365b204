# The default GPUs, with stand-ins for old and new compilers.
# Usage: cmake [-DNVCC=PATH] [-DHIPCC=PATH] -P architectures.cmake
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/architectures.cmake)

function(expect vendor script)
  set(compiler ${CMAKE_CURRENT_BINARY_DIR}/stand_in_compiler)
  file(WRITE ${compiler} "#!/bin/sh\n${script}\n")
  file(CHMOD ${compiler} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  cmake_language(CALL nbor_default_${vendor}_architectures chosen ${compiler})
  if(NOT "${chosen}" STREQUAL "${ARGN}")
    message(SEND_ERROR "a compiler that runs `${script}` got ${chosen}, not ${ARGN}")
  endif()
endfunction()

set(lists "test $1 = --list-gpu-code && printf 'sm_%s\\n'")
expect(cuda "${lists} 75 80 90" 75-real 80-real 90)
expect(cuda "${lists} 75 80 90 100 121" 75-real 80-real 90 100-real)
expect(cuda "${lists} 75 80 90 100 103 110 120" 75-real 80-real 90 100-real 120-real)
expect(cuda "exit 1" 75-real 80-real 90)

expect(hip "echo $* | grep -qv offload-arch=gfx942" gfx90a gfx1030)
expect(hip "echo $* | grep -q offload-arch=gfx942" gfx90a gfx1030 gfx942)

# A question that real compilers always denied would quietly drop the newest GPUs.
if(NVCC)
  execute_process(COMMAND ${NVCC} --version OUTPUT_VARIABLE banner)
  nbor_default_cuda_architectures(chosen ${NVCC})
  if(banner MATCHES "release 13" AND NOT chosen MATCHES "100-real;120-real")
    message(SEND_ERROR "CUDA 13 has sm_100 and sm_120, but got ${chosen}")
  endif()
endif()
if(HIPCC)
  nbor_hipcc_knows(real ${HIPCC} gfx90a)
  nbor_hipcc_knows(invented ${HIPCC} gfx1)
  if(NOT real OR invented)
    message(SEND_ERROR "the trial gave ${real} for gfx90a, and ${invented} for gfx1")
  endif()
endif()
