// The search kernels as the backend launches them, without the other stages, for check.py.
#if defined(__HIPCC__)
#include "src/hip/runtime.hpp"
#else
#include "src/cuda/runtime.hpp"
#endif

#include "src/gpu/backend.hpp"

#if defined(__HIPCC__)
template class nbor::gpu::WarpSearch<nbor::hip::Runtime<32>>;
template class nbor::gpu::WarpSearch<nbor::hip::Runtime<64>>;
#else
template class nbor::gpu::WarpSearch<nbor::cuda::Runtime>;
#endif
