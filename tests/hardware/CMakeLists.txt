# Tests that need a real CUDA GPU.
find_package(cmocka CONFIG REQUIRED)
find_package(CUDAToolkit REQUIRED)

add_library(nbor_test_rig STATIC rig.c)
target_link_libraries(nbor_test_rig PUBLIC
  nbor_test_support nbor::nbor CUDA::cudart_static ${CMOCKA_LIBRARIES} nbor_warnings)

foreach(topic devices graphs streams)
  add_executable(test_${topic} ${topic}.c)
  target_link_libraries(test_${topic} PRIVATE nbor_test_rig)
  add_test(NAME hardware.${topic} COMMAND test_${topic})
  set_tests_properties(hardware.${topic} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
