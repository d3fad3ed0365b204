# The target ptxsim, which takes the place of libcudart.

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp src/ops/*.cpp)
add_library(ptxsim SHARED ${sources})
target_include_directories(ptxsim PUBLIC include PRIVATE src)
target_include_directories(ptxsim SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(ptxsim PRIVATE nbor_warnings nbor_exact_math)

# The loops over lanes must be vectorized. Registers are read as any type, and their integers wrap.
target_compile_options(ptxsim PRIVATE -O3 -fno-strict-aliasing -fwrapv)

# Without these, each fused multiply-add of each lane is a call.
include(CheckCXXSourceRuns)
check_cxx_source_runs([[
  int main() { return !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"); }]]
  NBOR_PTXSIM_AVX2)
if(NBOR_PTXSIM_AVX2)
  target_compile_options(ptxsim PRIVATE -mavx2 -mfma)
endif()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map)
target_link_options(ptxsim PRIVATE LINKER:-z,defs,-z,nodelete,--version-script=${exports})
set_target_properties(ptxsim PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${nbor_BINARY_DIR}/ptx)

# For programs that were linked with -cudart shared.
add_custom_command(TARGET ptxsim POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:ptxsim>
          $<TARGET_FILE_DIR:ptxsim>/libcudart.so.13)
