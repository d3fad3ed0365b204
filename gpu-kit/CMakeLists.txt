set_directory_properties(PROPERTIES LABELS long)

set(tools CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR} CXX=${CMAKE_CXX_COMPILER})

if(NBOR_PYTHON)
  add_test(NAME gpu-kit.package
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_package.sh $<TARGET_FILE:nbor> ${Python_EXECUTABLE})
  set_tests_properties(gpu-kit.package PROPERTIES ENVIRONMENT "${tools}")
endif()

if(NOT NBOR_CUDA OR NOT NBOR_EXAMPLES OR NOT NBOR_CHECK)
  add_custom_target(gpu_kit VERBATIM
    COMMAND ${CMAKE_COMMAND} -E echo
            "The GPU kit needs nvcc, NBOR_CUDA=ON, NBOR_EXAMPLES=ON and NBOR_CHECK=ON"
    COMMAND ${CMAKE_COMMAND} -E false)
  return()
endif()

set(programs
  nbor-check nbor_api_tests test_devices test_graphs test_streams nbor_loop_cuda melt_cuda
  nbor_bench_gpu)
list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
if(NBOR_PYTHON)
  list(APPEND programs nbor_python)
  set(own_python ${Python_EXECUTABLE})
  set(own_package $<TARGET_FILE_DIR:nbor_python>)
endif()

set(python ${CMAKE_CURRENT_BINARY_DIR}/python)
add_custom_target(gpu_kit VERBATIM USES_TERMINAL DEPENDS ${programs}
  COMMAND ${CMAKE_COMMAND} -E env ${tools} ${CMAKE_CURRENT_SOURCE_DIR}/package.sh
          ${python} $<TARGET_FILE:nbor> ${own_python} ${own_package}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pack.sh ${PROJECT_BINARY_DIR}/gpu-kit ${files} ${python}/nbor)
add_test(NAME gpu-kit COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh ${files} ${own_package})
# The uncompressed code and line tables that ptxsim reads add about 28 MB, which no real kit has.
if(CMAKE_CUDA_FLAGS MATCHES "--compress-mode=none")
  set_tests_properties(gpu-kit PROPERTIES ENVIRONMENT NBOR_KIT_MOST_BYTES=68000000)
endif()
