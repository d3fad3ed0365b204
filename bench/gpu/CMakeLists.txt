# What needs no CUDA, so that a test can run it on the emulator.
add_library(nbor_bench_gpu_host STATIC
  answer.cpp baseline_plan.cpp jobs.cpp liquid.cpp workloads.cpp)
target_link_libraries(nbor_bench_gpu_host PUBLIC nbor_bench_common nbor_warnings)

if(NBOR_CUDA)
  find_package(CUDAToolkit REQUIRED)
  add_executable(nbor_bench_gpu
    baseline.cu compare.cpp device.cpp digest.cu main.cpp sweep.cpp trial.cpp)
  target_link_libraries(nbor_bench_gpu PRIVATE nbor_bench_gpu_host nbor::nbor CUDA::cudart_static)
endif()

if(NBOR_TESTS AND NBOR_EMULATED)
  find_package(GTest CONFIG REQUIRED)
  add_executable(test_gpu_baselines test_baselines.cpp)
  target_include_directories(test_gpu_baselines PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(test_gpu_baselines
    PRIVATE nbor_bench_gpu_host nbor_emulated nbor_lanes GTest::gtest_main)
  add_test(NAME emulated.baselines COMMAND test_gpu_baselines)
endif()
