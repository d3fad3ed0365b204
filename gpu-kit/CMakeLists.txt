if(NOT NBOR_CUDA OR NOT NBOR_EXAMPLES)
  add_custom_target(gpu_kit VERBATIM
    COMMAND ${CMAKE_COMMAND} -E echo "The GPU kit needs nvcc, NBOR_CUDA=ON and NBOR_EXAMPLES=ON"
    COMMAND ${CMAKE_COMMAND} -E false)
  return()
endif()

set(programs nbor_api_tests test_devices test_graphs test_streams melt_cuda nbor_bench_gpu)
list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
if(NBOR_PYTHON)
  list(APPEND programs nbor_python)
  list(APPEND files $<TARGET_FILE_DIR:nbor_python>)
endif()

add_custom_target(gpu_kit VERBATIM DEPENDS ${programs}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pack.sh ${PROJECT_BINARY_DIR}/gpu-kit ${files})
add_test(NAME gpu-kit COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh ${files})
