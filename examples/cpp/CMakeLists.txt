# The pair loop takes its vectors from the compiler's flags, and needs only Highway's headers.
add_executable(melt_loop melt.cpp)
target_compile_options(melt_loop PRIVATE -march=native)
target_link_libraries(melt_loop PRIVATE nbor::nbor hwy::hwy OpenMP::OpenMP_CXX nbor_warnings)

if(NBOR_TESTS)
  add_test(NAME melt_loop
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_melt.sh $<TARGET_FILE:melt_loop> 10 500)
endif()
