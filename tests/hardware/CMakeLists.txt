# Tests that need a CUDA GPU, or ptxsim in its place.
find_package(cmocka CONFIG REQUIRED)
find_package(CUDAToolkit REQUIRED)

add_library(nbor_test_rig STATIC rig.c)
target_link_libraries(nbor_test_rig PUBLIC
  nbor_test_support CUDA::toolkit ${CMOCKA_LIBRARIES} nbor_warnings)

foreach(topic devices graphs streams)
  add_library(nbor_test_${topic} OBJECT ${topic}.c)
  target_link_libraries(nbor_test_${topic} PUBLIC nbor_test_rig)

  add_executable(test_${topic})
  # The rig is named so that it comes before the static runtime that it calls.
  target_link_libraries(test_${topic}
    PRIVATE nbor_test_${topic} nbor_test_rig nbor::nbor CUDA::cudart_static)
  add_test(NAME hardware.${topic} COMMAND test_${topic})
  set_tests_properties(hardware.${topic} PROPERTIES SKIP_RETURN_CODE 77)

  if(TARGET nbor_ptx)
    add_executable(ptx_${topic})
    target_link_libraries(ptx_${topic} PRIVATE nbor_test_${topic} nbor_ptx)
    nbor_add_ptx_test(${topic} ptx_${topic})
    set_property(TEST ptx.${topic} APPEND PROPERTY ENVIRONMENT PTXSIM_DEVICES=2)
  endif()
endforeach()
