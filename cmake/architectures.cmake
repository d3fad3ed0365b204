# The GPUs to compile for by default. The newest are left out where the compiler lacks them.

# The PTX is for sm_90, since a driver can compile it only for that GPU and later ones, and some of
# those, such as sm_110, have no machine code here.
function(nbor_default_cuda_architectures result nvcc)
  set(architectures 75-real 80-real 90)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE listing ERROR_QUIET)
  string(REGEX MATCHALL "sm_[0-9a-z]+" known "${listing}")
  foreach(number 100 120)
    if(sm_${number} IN_LIST known)
      list(APPEND architectures ${number}-real)
    endif()
  endforeach()
  set(${result} ${architectures} PARENT_SCOPE)
endfunction()

# Where nobody named GPUs, the cache keeps CMake's own default, for a parent project's sake, and
# nbor's choice holds in this directory and below.
macro(nbor_enable_cuda)
  if(DEFINED ENV{CUDAARCHS} OR DEFINED CMAKE_CUDA_ARCHITECTURES)
    enable_language(CUDA)
  else()
    enable_language(CUDA)
    # It is spelled out, so that a user who later names that same GPU is heard.
    set(nbor_unnamed_gpus ${CMAKE_CUDA_ARCHITECTURES}-real ${CMAKE_CUDA_ARCHITECTURES}-virtual
        CACHE INTERNAL "")
    set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY VALUE "${nbor_unnamed_gpus}")
  endif()
  if(DEFINED nbor_unnamed_gpus AND CMAKE_CUDA_ARCHITECTURES STREQUAL nbor_unnamed_gpus)
    if(NBOR_ALL_GPUS)
      nbor_default_cuda_architectures(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_COMPILER})
    elseif(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
      set(CMAKE_CUDA_ARCHITECTURES native)
    else()
      # Its PTX serves every supported GPU.
      set(CMAKE_CUDA_ARCHITECTURES 75)
    endif()
  endif()
endmacro()

# hipcc lists no GPUs, and needs device libraries for each, so only a trial compilation tells.
function(nbor_hipcc_knows result hipcc gpu)
  set(trial ${CMAKE_CURRENT_BINARY_DIR}/${gpu}_trial)
  file(WRITE ${trial}.hip "#include <hip/hip_runtime.h>\n__global__ void kernel() {}\n")
  execute_process(COMMAND ${hipcc} -x hip --offload-arch=${gpu} -c ${trial}.hip -o ${trial}.o
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  file(REMOVE ${trial}.hip ${trial}.o)
  string(COMPARE EQUAL "${status}" 0 known)
  set(${result} ${known} PARENT_SCOPE)
endfunction()

function(nbor_default_hip_architectures result hipcc)
  set(architectures gfx90a gfx1030)
  nbor_hipcc_knows(known ${hipcc} gfx942)
  if(known)
    list(APPEND architectures gfx942)
  endif()
  set(${result} ${architectures} PARENT_SCOPE)
endfunction()
