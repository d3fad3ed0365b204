# The CUDA runtime is linked statically, so libnbor loads on machines without CUDA or a driver.
find_package(CUDAToolkit 12 REQUIRED GLOBAL)

function(nbor_add_cuda_objects target)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  nbor_add_objects(${target} ${folder}/backend.cu ${folder}/device.cu ${folder}/primitives.cu)
  target_compile_options(${target} PRIVATE --expt-relaxed-constexpr)
endfunction()

nbor_add_cuda_objects(nbor_cuda)
nbor_add_backend(CUDA OBJECTS $<TARGET_OBJECTS:nbor_cuda> LIBRARIES CUDA::cudart_static)
