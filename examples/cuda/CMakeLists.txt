add_executable(melt_cuda melt.cu)
target_link_libraries(melt_cuda PRIVATE nbor::nbor nbor_warnings)

if(NBOR_TESTS)
  add_test(NAME hardware.melt COMMAND melt_cuda 8 300)
  set_tests_properties(hardware.melt PROPERTIES SKIP_RETURN_CODE 77)
endif()
