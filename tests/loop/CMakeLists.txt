# The pair loops of include/nbor, on each form of lanes. Their users may have only C++17.

function(nbor_add_loop_tests target source)
  add_executable(${target} ${source})
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17 CUDA_STANDARD 17)
  target_link_libraries(${target} PRIVATE nbor_loop_cases nbor_warnings ${ARGN})
endfunction()

add_library(nbor_loop_cases STATIC cases.cpp)
target_include_directories(nbor_loop_cases PUBLIC ${nbor_SOURCE_DIR}/include)
target_link_libraries(nbor_loop_cases PRIVATE nbor_test_support nbor_warnings)

foreach(flags native baseline)
  nbor_add_loop_tests(nbor_loop_${flags} cpu.cpp nbor hwy::hwy)
  add_test(NAME loop.${flags} COMMAND nbor_loop_${flags})
endforeach()
target_compile_options(nbor_loop_native PRIVATE -march=native)
target_link_libraries(nbor_loop_native PRIVATE OpenMP::OpenMP_CXX)

if(TARGET nbor_ptx)
  nbor_add_loop_tests(ptx_loop gpu.cu nbor_ptx)
  nbor_compile_for_ptxsim(ptx_loop)
  nbor_add_ptx_test(loop ptx_loop)
endif()

if(NBOR_CUDA)
  nbor_add_loop_tests(nbor_loop_cuda gpu.cu nbor)
  add_test(NAME hardware.loop COMMAND nbor_loop_cuda)
  set_tests_properties(hardware.loop PROPERTIES SKIP_RETURN_CODE 77)
endif()

if(NBOR_HIP)
  get_target_property(compile nbor_hip NBOR_COMMAND)
  add_test(NAME loop.compiles-for-hip COMMAND ${compile} -std=c++17 --offload-arch=gfx90a
    -c ${CMAKE_CURRENT_SOURCE_DIR}/gpu.cu -o gpu.hip.o)
  nbor_mark_long(loop.compiles-for-hip)
endif()
