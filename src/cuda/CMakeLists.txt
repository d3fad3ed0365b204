# The CUDA runtime is linked statically, so libnbor loads on machines without CUDA or a driver.
find_package(CUDAToolkit 12 REQUIRED GLOBAL)

function(nbor_add_cuda_objects target)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  nbor_add_objects(${target} ${folder}/backend.cu ${folder}/device.cu ${folder}/primitives.cu)
  # By default only PTX is compressed, and each architecture adds megabytes of machine code.
  target_compile_options(${target} PRIVATE --expt-relaxed-constexpr -Xfatbin=-compress-all)
  # The architectures are compiled side by side.
  target_compile_options(${target} PRIVATE --threads=0)
endfunction()

nbor_add_cuda_objects(nbor_cuda)
nbor_add_backend(CUDA OBJECTS $<TARGET_OBJECTS:nbor_cuda> LIBRARIES CUDA::cudart_static)
