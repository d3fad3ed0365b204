add_executable(melt_cuda melt.cu)
target_link_libraries(melt_cuda PRIVATE nbor::nbor nbor_warnings)
add_executable(melt_loop_cuda melt_loop.cu)
target_link_libraries(melt_loop_cuda PRIVATE nbor::nbor nbor_warnings)

if(NBOR_TESTS)
  add_test(NAME hardware.melt_loop
    COMMAND ${nbor_SOURCE_DIR}/examples/cpp/test_melt.sh $<TARGET_FILE:melt_loop_cuda> 8 300)
  add_test(NAME hardware.melt COMMAND melt_cuda 8 300)
  set_tests_properties(hardware.melt hardware.melt_loop PROPERTIES SKIP_RETURN_CODE 77)
endif()
