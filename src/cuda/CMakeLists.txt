# The CUDA runtime is linked statically, so libnbor loads on machines without CUDA or a driver.
find_package(CUDAToolkit 12 REQUIRED GLOBAL)

nbor_add_objects(nbor_cuda backend.cu primitives.cu)
target_compile_options(nbor_cuda PRIVATE --expt-relaxed-constexpr)
nbor_add_backend(CUDA OBJECTS $<TARGET_OBJECTS:nbor_cuda> LIBRARIES CUDA::cudart_static)
