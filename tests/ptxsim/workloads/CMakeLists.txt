# Budgets of instructions, and the comparison with the benchmarks' baselines.

set(gpu_bench ${nbor_SOURCE_DIR}/bench/gpu)
add_library(ptx_workloads STATIC counted.cpp counted_lists.cpp counted_trees.cpp)
target_include_directories(ptx_workloads PUBLIC ${gpu_bench})
target_link_libraries(ptx_workloads PUBLIC nbor_bench_gpu_host)

add_executable(nbor_counts main.cpp)
target_link_libraries(nbor_counts PRIVATE ptx_workloads nbor_ptx)

add_executable(nbor_count_baselines baselines.cpp ${gpu_bench}/baseline.cu ${gpu_bench}/device.cpp)
nbor_compile_for_ptxsim(nbor_count_baselines)
target_link_libraries(nbor_count_baselines PRIVATE ptx_workloads nbor_ptx)

add_executable(nbor_count_forces force_kernels.cu ${gpu_bench}/device.cpp)
nbor_compile_for_ptxsim(nbor_count_forces)
target_include_directories(nbor_count_forces PRIVATE ${nbor_SOURCE_DIR})
target_link_libraries(nbor_count_forces PRIVATE ptx_workloads nbor_ptx)

set_target_properties(nbor_counts nbor_count_baselines nbor_count_forces PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${nbor_BINARY_DIR}/ptx)
nbor_add_ptx_test(budgets nbor_counts)
nbor_add_ptx_test(baselines nbor_count_baselines)
nbor_add_ptx_test(forces nbor_count_forces)
# Looking for races would double the time of these large builds, and the other tests do it.
set_tests_properties(ptx.budgets ptx.baselines ptx.forces PROPERTIES ENVIRONMENT PTXSIM_STRICT=1)
